"""What was measured, and its tables in Markdown."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Race:
    """One piece of work on one shape of data, beside the peers."""

    work: str
    shape: str
    ours: str
    peers: str
    """The fastest peer that gave our answer, and any that was faster with another."""
    ratio: float
    """The fastest peer's time over ours; NaN if none finished."""
    aim: float
    """The least ratio that will do; 0 where only the answer must agree."""
    agrees: bool

    @property
    def met(self) -> bool:
        return self.agrees and self.ratio >= self.aim

    def cells(self) -> list[str]:
        work = f"{self.work}, {self.shape}"
        return [
            work,
            self.ours,
            self.peers,
            _times(self.ratio),
            _times(self.aim) if self.aim else "",
        ]


@dataclass(frozen=True)
class Figure:
    """A figure with no peer, against its limit."""

    work: str
    value: str
    limit: str
    met: bool

    def cells(self) -> list[str]:
        return [self.work, self.value, self.limit]


def line(result: Race | Figure) -> str:
    return _row([*result.cells(), _verdict(result.met)])


def tables(results: list[Race | Figure]) -> str:
    """Give each work one row: its first shape in full, and the worst of its others."""
    works: dict[str, list[Race]] = {}
    for result in results:
        if isinstance(result, Race):
            works.setdefault(result.work, []).append(result)
    races = [
        _row([*first.cells(), _worst(others), _verdict(all(x.met for x in [first, *others]))])
        for first, *others in works.values()
    ]
    figures = [line(result) for result in results if isinstance(result, Figure)]
    header = ["Work", "Typologia", "Fastest peer", "Ratio", "Aim", "Worst other shape", ""]
    parts = _table(header, races), _table(["Work", "Typologia", "Limit", ""], figures)
    return "\n\n".join(filter(None, parts))


def _worst(races: list[Race]) -> str:
    if not races:
        return ""
    worst = min(races, key=lambda race: (race.met, race.ratio))
    return f"{_times(worst.ratio)}: {worst.shape}{', another answer' * (not worst.agrees)}"


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _table(header: list[str], rows: list[str]) -> str:
    return "\n".join([_row(header), "|---" * len(header) + "|", *rows]) if rows else ""


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
