"""Where the rows of a long or spell table fall on a common axis of time."""

from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
import pandas as pd

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.periods import (
    DateOrder,
    Unit,
    Window,
    calendar_names,
    calendar_origin,
    check_size,
    first_ticks,
    numbered_position,
    periods_of,
    window_ends,
)
from analysis_lib.data.sequences.times import Times, date_span, read_times
from analysis_lib.errors import InputError, listing, look_up


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's stretch of time, in ticks (see `Times`), cut to the positions that are kept."""

    case_index: CaseIndex
    rows: pd.Index
    starts: Indices
    stops: Indices
    """The tick that follows each stretch."""
    origins: Indices
    """The tick at which each case's period 0 begins."""
    unit: Unit
    """The length of a period; whole numbers behave as days do."""
    first: int
    """The period of the first position."""
    positions: list[str]
    are_dates: bool
    date_order: DateOrder | None

    @classmethod
    def read(
        cls,
        case_index: CaseIndex,
        columns: dict[str, pd.Series],
        stated: Flags,
        unit: Unit | None = None,
        date_order: DateOrder | None = None,
        positions: Window = None,
        end_included: bool = True,
    ) -> Self:
        """Read the columns `time`, or `start` and `end`, and any `origin` (one row per case).

        Only the rows that are `stated`, which have a state, must have a time.
        """
        if unit is not None:
            look_up(dict.fromkeys(get_args(Unit)), unit, "unit")
        times, are_dates, date_order = read_times(columns, unit, date_order)
        keys = ("time", "time") if "time" in columns else ("start", "end")
        start, end, rows = times[keys[0]], times[keys[1]], columns[keys[0]].index
        lowest, highest = window_ends(positions)
        _refuse_empty(columns, keys[0], stated & ~start.known)
        if highest is None:
            advice = "Fill it in, or let open spells run to the last position: positions: {to}."
            _refuse_empty(columns, keys[1], stated & ~end.known, advice)
        _refuse_backward(columns, start.known & end.known & (end.stops <= start.starts))
        if not (timed := np.flatnonzero(start.known)).size:
            raise InputError("No row has a time and a state. Check the columns.", keys[0])

        precision = _precision(start, end) if are_dates else "day"
        if are_dates and unit is None and precision == "day":
            raise InputError(
                "The times are dates. Say what one position is: unit: year, month, week or day.",
                "unit",
            )
        unit = unit or precision
        is_dated = are_dates and "origin" not in columns
        origins = np.full(len(case_index), calendar_origin(unit))
        if origin := times.get("origin"):
            is_timed = np.bincount(case_index.of_row, start.known) > 0
            _refuse_empty(columns, "origin", is_timed & ~origin.known)
            # Spells known only to the month must not straddle two ages.
            origins = first_ticks(periods_of(origin.starts, 0, precision), 0, precision)

        own, stops = origins[case_index.of_row], end.stops if end_included else end.starts
        firsts = periods_of(start.starts[timed], own[timed], unit)
        lasts = periods_of(np.where(end.known, stops - 1, start.starts)[timed], own[timed], unit)
        dating = (unit, date_order) if is_dated else None
        first = int(firsts.min()) if lowest is None else _period(lowest, dating, is_last=False)
        last = int(lasts.max()) if highest is None else _period(highest, dating, is_last=True)

        def names(periods: Any) -> list[str]:
            return calendar_names(periods, unit) if is_dated else list(map(str, periods))

        since = lowest or f"{names([first])[0]} (row {rows[timed[firsts.argmin()]]})"
        until = highest or f"{names([last])[0]} (row {rows[timed[lasts.argmax()]]})"
        check_size(len(case_index), first, last, f"Time runs from {since} to {until}")
        opens, closes = (
            first_ticks(x, origins, unit)[case_index.of_row] for x in (first, last + 1)
        )
        starts = start.starts.clip(opens, closes)
        stops = np.where(end.known, stops, closes).clip(opens, closes)
        labels = names(range(first, last + 1))
        return cls(
            case_index, rows, starts, stops, origins, unit, first, labels, are_dates, date_order
        )

    def place_of(self, ticks: Indices, cases: Indices) -> Indices:
        """Return the position, from 0, in which each tick falls for its case."""
        return periods_of(ticks, self.origins[cases], self.unit) - self.first

    def opening(self, places: Any, cases: Indices) -> Indices:
        """Return the tick at which each position begins for its case."""
        return first_ticks(places + self.first, self.origins[cases], self.unit)


def _precision(*columns: Times) -> Unit:
    """Tell whether the finest dates name a day, a month or a year."""
    shortest = min((x.stops - x.starts)[x.known].min(initial=366) for x in columns)
    return "day" if shortest == 1 else "month" if shortest <= 31 else "year"


def _period(text: str, dating: tuple[Unit, DateOrder | None] | None, is_last: bool) -> int:
    """Read one end of the window: a date on calendar time, and otherwise a whole number."""
    if dating is None:
        return numbered_position(text)
    unit, order = dating
    spans = {date_span(text, each) for each in ([order] if order else get_args(DateOrder))}
    if len(found := [span for span in spans if span]) != 1:
        raise InputError(
            f'"{text}" is not a clear date. Write it as 2020, 2020-03 or 2020-03-25.', "positions"
        )
    start, stop = found[0]
    return int(periods_of(stop - 1 if is_last else start, calendar_origin(unit), unit))


def _refuse_empty(
    columns: dict[str, pd.Series], key: str, empty: Flags, advice: str = "Fill it in."
) -> None:
    if empty.any():
        rows = listing(columns[key].index[empty], quote=False)
        raise InputError(f'Column "{columns[key].name}" is empty in row {rows}. {advice}', key)


def _refuse_backward(columns: dict[str, pd.Series], backward: Flags) -> None:
    if backward.any():
        start, end = columns["start"][backward], columns["end"][backward]
        others = listing(start.index[1:], quote=False)
        raise InputError(
            f"The spell in row {start.index[0]} ends ({end.iloc[0]}) before it starts "
            f"({start.iloc[0]}). {f'So does row {others}. ' if others else ''}Correct the times.",
            "end",
        )
