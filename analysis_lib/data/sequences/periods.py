"""Time cut into the positions of sequences: so many years, days or minutes from an origin."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from analysis_lib.arrays import Indices
from analysis_lib.data.text import as_label
from analysis_lib.errors import InputError, suggestion

Unit = str | int
"""One position as users give it: "month", "10 minutes", or a step between whole numbers."""
DateOrder = Literal["dmy", "mdy"]
Window = Mapping[str, Any] | Sequence[Any] | None
"""The first and the last position, as `from` and `to`, of which either may be left to the data;
or the waves of a panel, one by one."""

MOST_POSITIONS = 10_000
SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_MOST_CELLS = 500_000_000
_MONTHS = {"year": 12, "month": 1}
_TICKS = {"week": 7, "day": 1, "": 1} | SECONDS
_NUMPY_UNITS = {"year": "Y", "month": "M", "week": "D", "day": "D"}
_UNITS = ("year", "quarter", "month", "week", "day", *SECONDS)


class Period(NamedTuple):
    """The length of a position. Where times are whole numbers, it has no unit."""

    unit: str
    size: int = 1

    @property
    def written(self) -> Unit:
        if not self.unit:
            return self.size
        return self.unit if self.size == 1 else f"{self.size} {self.unit}s"


class Counting(NamedTuple):
    """What the numbers of positions count: months since the column `born`, say, or events."""

    unit: str
    origin: str | None = None


def read_period(written: Unit) -> Period:
    """Read a length of time, such as "month", "2 years", "10 min" or 5."""
    parts = re.fullmatch(r"([1-9]\d{0,8})?[ -]?([a-z]*?)s?", as_label(written).lower())
    size, word = parts.groups() if parts else (None, as_label(written))
    unit = {"min": "minute", "sec": "second", "h": "hour"}.get(word, word)
    if unit not in _UNITS and (unit or not size):
        raise InputError(
            f'"{written}" is not a length of time. {suggestion(word, _UNITS)} '
            "A whole number may come first, as in 10 minutes.",
            "unit",
        )
    count = int(size or 1)
    return Period("month", 3 * count) if unit == "quarter" else Period(unit, count)


def calendar_origin(unit: str) -> int:
    """Return the day on which period 0 begins: 1 January 1970, or the Monday before."""
    return -3 if unit == "week" else 0


def first_ticks(periods: Any, origins: Any, unit: str) -> Indices:
    """Return the tick at which each period begins. A birthday that a month lacks comes after it."""
    if unit not in _MONTHS:
        return origins + periods * _TICKS[unit]
    born = _month_of(origins)
    months = born + periods * _MONTHS[unit]
    return np.minimum(_first_day(months) + origins - _first_day(born), _first_day(months + 1))


def periods_of(ticks: Any, origins: Any, unit: str) -> Indices:
    """Count the periods completed between the origins and the ticks."""
    if unit not in _MONTHS:
        return (ticks - origins) // _TICKS[unit]
    periods = (_month_of(ticks) - _month_of(origins)) // _MONTHS[unit]
    return periods - (ticks < first_ticks(periods, origins, unit))


def calendar_names(periods: Any, unit: str) -> list[str]:
    """Name periods as 2020, 2020-03 or 2020-03-25; a week goes by its Monday."""
    days = first_ticks(np.asarray(periods), calendar_origin(unit), unit).astype("datetime64[D]")
    return days.astype(f"datetime64[{_NUMPY_UNITS[unit]}]").astype(str).tolist()


def window_ends(window: Window) -> list[str | None]:
    """Return the first and the last position as they are written."""
    if window and not isinstance(window, Mapping):
        return [as_label(window[0]), as_label(window[-1])]
    for key in (window := dict(window or {})):
        if key not in (known := ("from", "to")):
            raise InputError(f'positions has no key "{key}". {suggestion(key, known)}', "positions")
    return [None if window.get(end) is None else as_label(window[end]) for end in ("from", "to")]


def numbered_position(text: str) -> int:
    """Read an end of the window, where positions are counted rather than dated."""
    if not text.removeprefix("-").isdecimal() or len(text) > 12:
        raise InputError(
            f'"{text}" is not a position here. Give a whole number: a time, or an age.', "positions"
        )
    return int(text)


def check_size(n_cases: int, first: int, last: int, extent: str) -> None:
    """Refuse a time axis that is empty or too long, before any memory is spent on it."""
    if last < first:
        raise InputError(f"{extent}, which leaves no position. Check from and to.", "positions")
    most = min(MOST_POSITIONS, _MOST_CELLS // max(n_cases, 1))
    if (count := last - first + 1) > most:
        raise InputError(
            f"{extent}. That makes {count:,} positions, and the limit is {most:,}. Correct any "
            "slip there, count in longer periods, or keep a part with positions: {from, to}.",
            "positions",
        )


def _month_of(days: Any) -> Any:
    return np.asarray(days).astype("datetime64[D]").astype("datetime64[M]").astype(np.intp)


def _first_day(months: Any) -> Any:
    return np.asarray(months).astype("datetime64[M]").astype("datetime64[D]").astype(np.intp)
