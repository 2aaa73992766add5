"""Time cut into the positions of sequences: years, months, weeks or days from an origin."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from analysis_lib.arrays import Indices
from analysis_lib.data.text import as_label
from analysis_lib.errors import InputError, suggestion

Unit = Literal["year", "month", "week", "day"]
DateOrder = Literal["dmy", "mdy"]
Window = Mapping[str, Any] | None
"""The first and the last position, as `from` and `to`; either may be left to the data."""

MOST_POSITIONS = 10_000
_MOST_CELLS = 500_000_000
_MONTHS = {"year": 12, "month": 1}
_NUMPY_UNITS = {"year": "Y", "month": "M", "week": "D", "day": "D"}


def calendar_origin(unit: Unit) -> int:
    """Return the day on which period 0 begins: 1 January 1970, or the Monday before."""
    return -3 if unit == "week" else 0


def first_ticks(periods: Any, origins: Any, unit: Unit) -> Indices:
    """Return the tick at which each period begins. A birthday that a month lacks comes after it."""
    if unit not in _MONTHS:
        return origins + periods * (7 if unit == "week" else 1)
    born = _month_of(origins)
    months = born + periods * _MONTHS[unit]
    return np.minimum(_first_day(months) + origins - _first_day(born), _first_day(months + 1))


def periods_of(ticks: Any, origins: Any, unit: Unit) -> Indices:
    """Count the periods completed between the origins and the ticks."""
    if unit not in _MONTHS:
        return (ticks - origins) // (7 if unit == "week" else 1)
    periods = (_month_of(ticks) - _month_of(origins)) // _MONTHS[unit]
    return periods - (ticks < first_ticks(periods, origins, unit))


def calendar_names(periods: Any, unit: Unit) -> list[str]:
    """Name periods as 2020, 2020-03 or 2020-03-25; a week goes by its Monday."""
    days = first_ticks(np.asarray(periods), calendar_origin(unit), unit).astype("datetime64[D]")
    return days.astype(f"datetime64[{_NUMPY_UNITS[unit]}]").astype(str).tolist()


def window_ends(window: Window) -> list[str | None]:
    """Return the first and the last position as they are written."""
    for key in (window := window or {}):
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
