"""From the times in a table's rows to stretches of ticks, on a calendar, a clock or a count."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.clock import DAY, clock_name
from analysis_lib.data.sequences.diaries import (
    Stretches,
    day_start_of,
    durations_of,
    first_midnights,
    read_clock,
    slot_seconds,
    within_the_day,
)
from analysis_lib.data.sequences.periods import (
    SECONDS,
    DateOrder,
    Period,
    Unit,
    calendar_origin,
    first_ticks,
    periods_of,
    read_period,
)
from analysis_lib.data.sequences.spell_times import precision_of, read_spell_times, refuse_empty
from analysis_lib.data.sequences.time_scales import Calendar, Clock, Naming, Numbered
from analysis_lib.data.sequences.times import Scale, read_times
from analysis_lib.errors import InputError, listing


class Placed(NamedTuple):
    """The rows that have a time, and how that time is counted."""

    stretches: Stretches
    is_open: Any
    """Flags the stretches without an end."""
    origins: Indices
    """The tick from which each case's time is counted."""
    scale: Scale
    period: Period
    """One position, as users would give it."""
    step: Period
    """The same, in the unit that the `naming` counts."""
    naming: Naming
    grid: int | None
    """A unit at which a position begins, if the earliest row is not to decide that."""
    settled: dict[str, Any]
    notes: list[str]


def place_rows(
    case_index: CaseIndex,
    columns: dict[str, pd.Series],
    stated: Flags,
    unit: Unit | None,
    date_order: DateOrder | None,
    window: list[str | None],
    end_included: bool | None,
    day_start: str | None,
) -> Placed:
    """See `Timeline.read`. A date or a number covers its end by default; a time of day does not."""
    period = None if unit is None else read_period(unit)
    keys = ("time", "time") if "time" in columns else ("start", "end")
    begins = None if day_start is None else read_clock(day_start, "day_start") % DAY
    if keys[1] in columns:
        times, scale, date_order = read_times(columns, period and period.unit, date_order)
    else:
        reading = period and period.unit, date_order, begins
        times, scale, date_order = read_spell_times(case_index, columns, stated, *reading)
        end_included = False
    start, end = times[keys[0]], times[keys[1]]
    refuse_empty(columns, keys[0], stated & ~start.known)
    if scale == "clock" or window[1] is None:
        _refuse_open(columns, stated & ~end.known, scale)
    if not (rows := np.flatnonzero(start.known & (end.known | stated))).size:
        raise InputError("No row has a time and a state. Check the columns.", keys[0])
    is_by_clock = scale in ("clock", "stamps")
    if begins is not None and (not is_by_clock or "origin" in columns):
        raise InputError("This is for times of day without an origin. Remove it.", "day_start")
    if is_by_clock and keys[0] == "start":
        stops = end.starts + 60 * bool(end_included)
    else:
        stops = end.starts if end_included is False else end.stops

    backward = start.known & end.known & (end.stops <= start.starts)
    if scale == "stamps" and not np.ptp(np.r_[start.starts[rows], end.starts[rows]] // DAY):
        scale = "clock" if backward.any() else scale  # R gives today's date to a time of day
    if scale != "clock":
        _refuse_backward(columns, backward)
    elif "origin" in columns:
        raise InputError("Times of day have no origin. Remove it, or set day_start.", "origin")
    stretches = Stretches(rows, start.starts[rows], stops[rows])
    if is_by_clock and "origin" not in columns:
        notes = []
        if begins is None and scale == "clock":
            begins = _day_start(case_index, stretches, columns)
            notes = [f"The diaries’ day was taken to begin at {clock_name(begins)}."]
        options = scale, period, window[0], begins or 0, keys[0] == "time"
        placed = _on_the_clock(case_index, stretches, *options)
        is_open = scale == "stamps" and ~end.known[rows]
        settled = placed.settled | {"date_order": date_order}
        return placed._replace(is_open=is_open, settled=settled, notes=notes)

    precision = precision_of(start, end) if scale == "dates" else Period("")
    if period is None and precision.unit == "day":
        raise InputError(
            "The times are dates. Say what one position is: unit: year, month, week, day or, say, "
            "10 minutes." + " For events in their order, set layout: events." * ("time" in columns),
            "unit",
        )
    period = period or precision
    origins = np.full(len(case_index), calendar_origin(period.unit))
    if origin := times.get("origin"):
        is_timed = np.bincount(case_index.of_row, start.known) > 0
        refuse_empty(columns, "origin", is_timed & ~origin.known)
        # Spells known only to the month must not straddle two ages.
        origins = first_ticks(periods_of(origin.starts, 0, precision.unit), 0, precision.unit)
    is_dated = scale == "dates" and not origin
    naming = Calendar(period.unit, date_order) if is_dated else Numbered()
    grid = 0 if origin or (period.unit == "month" and 12 % period.size == 0) else None
    settled = {"date_order": date_order}
    return Placed(
        stretches, ~end.known[rows], origins, scale, period, period, naming, grid, settled, []
    )


def _on_the_clock(
    case_index: CaseIndex,
    stretches: Stretches,
    scale: Scale,
    period: Period | None,
    since: str | None,
    begins: int,
    are_slots: bool,
) -> Placed:
    """Line diaries up by the time of day, whichever date each was kept on."""
    rows, starts, stops = stretches
    owners = case_index.of_row[rows]
    slot = slot_seconds(starts, DAY) if are_slots else slot_seconds(starts)
    period = period or Period("minute", slot // 60)
    if scale == "stamps":
        origins = first_midnights(starts, owners, len(case_index), begins)
    else:
        durations = durations_of(starts, stops, owners)
        stretches = within_the_day(rows, starts, durations, owners, begins)
        origins = np.zeros(len(case_index), np.intp)
    step, naming = Period("second", period.size * SECONDS[period.unit]), Clock(begins, since)
    settled = {"day_start": clock_name(begins)}
    return Placed(stretches, False, origins, scale, period, step, naming, begins, settled, [])


def _day_start(case_index: CaseIndex, stretches: Stretches, columns: dict[str, pd.Series]) -> int:
    rows, starts, stops = stretches
    owners = case_index.of_row[rows]
    if "time" in columns:
        return day_start_of(starts, np.full(len(rows), slot_seconds(starts, DAY)), owners)
    if "start" in columns:
        return day_start_of(starts, durations_of(starts, stops, owners), owners)
    return 0


def _refuse_open(columns: dict[str, pd.Series], is_open: Flags, scale: Scale) -> None:
    advice = "Fill it in, or let open spells run to the last position: positions: {to}."
    if key := next((key for key in ("end", "duration") if key in columns), None):
        refuse_empty(columns, key, is_open, "Fill it in." if scale == "clock" else advice)
    elif is_open.any():
        raise InputError(
            "Each case's last spell has no end. Say how far they run, with positions: {to}.",
            "positions",
        )


def _refuse_backward(columns: dict[str, pd.Series], backward: Flags) -> None:
    if backward.any():
        start, end = columns["start"][backward], columns["end"][backward]
        others = listing(start.index[1:], quote=False)
        raise InputError(
            f"The spell in row {start.index[0]} ends ({end.iloc[0]}) before it starts "
            f"({start.iloc[0]}). {f'So does row {others}. ' if others else ''}Correct the times.",
            "end",
        )
