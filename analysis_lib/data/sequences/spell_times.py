"""The starts and the ends of spells, where a file gives only starts, or durations."""

from typing import Literal

import numpy as np
import pandas as pd

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.files.numbers import parse_numbers
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.clock import DAY, split_stamps
from analysis_lib.data.sequences.periods import SECONDS, DateOrder, Period, first_ticks, read_period
from analysis_lib.data.sequences.times import ReadTimes, Scale, Times, read_times
from analysis_lib.errors import InputError, listing

_LONGEST = 10**9


def spell_columns(
    start: str | Literal[False], end: str | Literal[False], duration: str | None, order: str | None
) -> dict[str, str]:
    """Return, by key, the columns that tell when spells are. A duration stands for the end."""
    if not (start or duration):
        raise InputError("Spells without a start need a duration. Name its column.", "duration")
    if start and order:
        raise InputError("order goes with start: false. Remove one of the two keys.", "order")
    named = {"start": start, "end": not duration and end, "duration": duration, "order": order}
    return {key: name for key, name in named.items() if name}


def read_spell_times(
    case_index: CaseIndex,
    columns: dict[str, pd.Series],
    stated: Flags,
    unit: str | None,
    date_order: DateOrder | None,
    day_start: int | None,
) -> ReadTimes:
    """Read spells that have no column of ends. Each then stops just before its `end`."""
    if "start" not in columns:
        return _end_to_end(case_index.of_row, columns, stated, unit, day_start)
    timed = {key: column for key, column in columns.items() if key != "duration"}
    times, scale, date_order = read_times(timed, unit, date_order)
    start = times["start"]
    if "duration" in columns:
        stops, known = _after(start, scale, columns["duration"])
    else:
        stops, known = _next_starts(start, scale, case_index.of_row, "origin" in columns)
    end = Times(stops, stops + start.stops - start.starts, known & start.known)
    return ReadTimes(times | {"end": end}, scale, date_order)


def precision_of(*columns: Times) -> Period:
    """Tell whether the finest dates name a day, a month, a quarter or a year."""
    shortest = min((x.stops - x.starts)[x.known].min(initial=366) for x in columns)
    names = {1: "day", 31: "month", 92: "quarter", 366: "year"}
    return read_period(next(name for days, name in names.items() if shortest <= days))


def refuse_empty(
    columns: dict[str, pd.Series], key: str, empty: Flags, advice: str = "Fill it in."
) -> None:
    if empty.any():
        rows = listing(columns[key].index[empty], quote=False)
        raise InputError(f'Column "{columns[key].name}" is empty in row {rows}. {advice}', key)


def read_durations(column: pd.Series, is_by_clock: bool) -> tuple[Indices, Flags]:
    """Return durations, and which are known: whole numbers or, by the clock, seconds."""
    stamps = split_stamps(column)
    is_plain = ~(stamps.has_clock & is_by_clock)
    counts = _numbers(column.astype(str).where(is_plain, ""), "duration")
    if is_by_clock:
        counts = np.rint(np.where(is_plain, 60 * counts, stamps.seconds))
    known = ~np.isnan(counts)
    if (odd := known & ((counts != np.rint(counts)) | (counts < 0) | (counts > _LONGEST))).any():
        wanted = "minutes, or hours and minutes as in 1:30" if is_by_clock else "a whole number"
        raise InputError(f"{stamps.cell(odd)}, which is no duration. Give {wanted}.", "duration")
    return np.where(known, counts, 0).astype(np.intp), known


def _numbers(column: pd.Series, key: str) -> np.ndarray:
    try:
        return parse_numbers(column.astype(str).fillna("").str.strip()).to_numpy()
    except InputError as error:
        raise InputError(str(error), key) from None


def _after(start: Times, scale: Scale, column: pd.Series) -> tuple[Indices, Flags]:
    """Beside dates, a duration counts what they name: days, months, quarters or years."""
    counts, known = read_durations(column, scale in ("clock", "stamps"))
    if scale == "dates":
        unit, size = precision_of(start)
        return first_ticks(counts * size, start.starts, unit), known
    return start.starts + (counts.clip(max=DAY) if scale == "clock" else counts), known


def _next_starts(
    start: Times, scale: Scale, owners: Indices, has_origin: bool
) -> tuple[Indices, Flags]:
    """Return each row's next later start. In a diary, the last episode fills up the day."""
    stops, rows = start.starts.copy(), np.flatnonzero(start.known)
    ticks = start.starts[rows] % DAY if scale == "clock" else start.starts[rows]
    starts = pd.DataFrame({"case": owners[rows], "tick": ticks})
    distinct = starts.drop_duplicates().sort_values(["case", "tick"])
    by_case = distinct.groupby("case")["tick"]
    lengths = by_case.shift(-1) - distinct["tick"]
    if scale in ("clock", "stamps") and not has_origin:
        lengths = lengths.fillna(DAY - (distinct["tick"] - by_case.transform("min")) % DAY)
    lengths = starts.merge(distinct.assign(length=lengths), "left")["length"]
    stops[rows] += lengths.fillna(0).to_numpy(np.intp)
    return stops, stops > start.starts


def _end_to_end(
    owners: Indices,
    columns: dict[str, pd.Series],
    stated: Flags,
    unit: str | None,
    day_start: int | None,
) -> ReadTimes:
    """Lay each case's spells one after another, from position 1 or from the start of the day."""
    column = columns["duration"]
    is_by_clock = (
        unit in SECONDS or day_start is not None or bool(split_stamps(column).has_clock.any())
    )
    if "origin" in columns:
        raise InputError("Spells without a start have no origin. Remove it.", "origin")
    if unit is not None and unit not in (SECONDS if is_by_clock else [""]):
        wanted = "such as 10 minutes" if is_by_clock else "that is a bare number, or remove it"
        raise InputError(f"These spells have no dates. Give a unit {wanted}.", "unit")
    counts, known = read_durations(column, is_by_clock)
    refuse_empty(columns, "duration", stated & ~known)
    order = _in_order(owners, columns, known)
    stops = np.empty_like(counts)
    stops[order] = pd.Series(counts[order]).groupby(owners[order]).cumsum()
    scale: Scale = "numbers"
    if is_by_clock:  # a last night's sleep may overrun the day, and makes no second one
        scale = "clock" if (stops - counts)[counts > 0].max(initial=0) < DAY else "stamps"
    starts = stops - counts + ((day_start or 0) if is_by_clock else 1)
    stops = starts + (counts.clip(max=DAY) if scale == "clock" else counts)
    times = {"start": Times(starts, starts + 1, known), "end": Times(stops, stops + 1, known)}
    return ReadTimes(times, scale, None)


def _in_order(owners: Indices, columns: dict[str, pd.Series], known: Flags) -> Indices:
    if "order" not in columns:
        return np.arange(len(owners))
    numbers = _numbers(column := columns["order"], "order")
    refuse_empty(columns, "order", known & np.isnan(numbers))
    order = np.lexsort((numbers, owners))
    if len(ties := np.flatnonzero((np.diff(owners[order]) == 0) & (np.diff(numbers[order]) == 0))):
        rows = listing(column.index[order[ties[0] : ties[0] + 2]], quote=False)
        raise InputError(
            f'Rows {rows} have the same id and the same "{column.name}". Number each spell.',
            "order",
        )
    return order
