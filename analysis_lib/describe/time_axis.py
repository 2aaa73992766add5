"""How the time of sequences is told, in ticks, in prose and as durations."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor
from typing import NamedTuple

from analysis_lib.data.sequences.clock import clock_name

_PARTS = {"year": ("month", 12), "hour": ("minute", 60)}
_STRIDES = (1, 2, 3, 4, 6, 12, 24, 36, 60, 120, 240, 600, 1200, 2400, 12_000)
_ROUND_STRIDES = tuple(digit * 10**power for power in range(7) for digit in (1, 2, 5))
_HOUR_STRIDES = (1, 2, 3, 4, 6, 8, 12, 24, 48, 96, 168, 336, 672, 1344, 12_000)

Tick = tuple[float, str]


class Ruler(NamedTuple):
    """A scale of years or hours, whose round values fall between positions."""

    start: float
    step: float
    is_clock: bool = False

    def ticks(self, count: int, stride: int) -> list[Tick]:
        ends = self.start / stride, (self.start + count * self.step) / stride
        values = range(ceil(ends[0] - 1e-9) * stride, floor(ends[1] + 1e-9) * stride + 1, stride)
        return [((value - self.start) / self.step, self._name(value, stride)) for value in values]

    def _name(self, value: int, stride: int) -> str:
        if not self.is_clock:
            return str(value)
        return f"Day {value // 24 + 1}" if stride >= 24 else clock_name(3600 * value)


@dataclass(frozen=True)
class TimeAxis:
    """The positions of some sequences, in the terms in which their readers count time."""

    label: str
    """The title of the axis."""
    names: tuple[str, ...]
    """Each position in short: 31.25, 2020-03, 09:30."""
    moments: tuple[str, ...]
    """Each position in prose: age 31 years 3 months, March 2020, position 159."""
    unit: str = "position"
    """What durations are counted in."""
    step: float = 1
    """The length of a position, in that unit."""
    preposition: str = "at"
    ruler: Ruler | None = None

    def __len__(self) -> int:
        return len(self.names)

    @property
    def noun(self) -> str:
        """What one position is called: a month, an event, or just a time."""
        return self.unit if self.step == 1 else "time"

    @property
    def one_by_one(self) -> str:
        return f"{self.unit} by {self.unit}" if self.step == 1 else "over time"

    def at(self, place: int) -> str:
        """Say when a position is: "at 09:30", "in March 2020"."""
        return f"{self.preposition} {self.moments[place]}"

    def duration(self, positions: float) -> str:
        """Say how long some positions last: "22 months", "5 hours 30 minutes"."""
        return in_words(positions * self.step, self.unit)

    def brief(self, positions: int) -> str:
        """Abbreviate a duration for the name of a sequence: 22, 1y10m, 5h30.

        Where a position is one unit, that goes without saying.
        """
        length = positions * self.step
        if self.step == 1 or not (parts := _in_parts(length, self.unit)):
            return short_number(length) + self.unit[0] * (self.step != 1)
        whole, rest = parts
        if self.unit == "hour":
            return f"{whole}h" + f"{rest:02}" * bool(rest)
        return f"{whole}y" * bool(whole) + f"{rest}m" * bool(rest)

    @property
    def extent(self) -> str:
        """Say how long the sequences are, and from when to when."""
        steps = f" in steps of {self.duration(1)}" * (self.step != 1)
        ends = self.moments if self.unit != "position" else self.names
        return f"{self.duration(len(self))}{steps}, from {ends[0]} to {ends[-1]}"

    @property
    def ends(self) -> tuple[str, str]:
        """The marks at the two ends of a small picture."""
        if self.ruler and not self.ruler.is_clock and self.unit in _PARTS:
            start, step, _ = self.ruler
            return short_number(start), short_number(start + len(self) * step)
        return self.names[0], self.names[-1]

    def ticks(self, room: Callable[[list[str]], float]) -> list[Tick]:
        """Place marks on an axis from 0 to the number of positions.

        `room` tells how many marks as wide as the given ones would fit.
        """
        if ruler := self.ruler:
            for stride in _HOUR_STRIDES if self.unit == "hour" else _ROUND_STRIDES:
                if (count := len(self) * ruler.step / stride) < 100:
                    if len(ticks := ruler.ticks(len(self), stride)) < 2:
                        break
                    if count <= room([name for _, name in ticks]):
                        return ticks
        most = room(list(self.names))
        stride = next((x for x in _STRIDES if len(self) / x <= most), len(self))
        return [(place + 0.5, self.names[place]) for place in range(0, len(self), stride)]


def short_number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def in_words(length: float, unit: str) -> str:
    """Spell a length of time, with months after years and minutes after hours."""
    if (parts := _in_parts(length, unit)) and parts[1]:
        rest = in_words(parts[1], _PARTS[unit][0])
        return f"{in_words(parts[0], unit)} {rest}" if parts[0] else rest
    number = f"{length:,.2f}".rstrip("0").rstrip(".")
    return f"{number} {unit}{'s' * (number != '1')}"


def _in_parts(length: float, unit: str) -> tuple[int, int] | None:
    """Split years into years and whole months, or hours into hours and whole minutes."""
    if unit not in _PARTS or length < 0:
        return None
    per_unit = _PARTS[unit][1]
    count = round(length * per_unit)
    return divmod(count, per_unit) if abs(count - length * per_unit) < 1e-6 else None
