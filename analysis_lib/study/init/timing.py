"""Guesses of how time is counted in a long, spell or event file."""

from contextlib import suppress
from typing import Any, get_args

import numpy as np
import pandas as pd

from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.clock import DAY, clock_name
from analysis_lib.data.sequences.diaries import slot_seconds
from analysis_lib.data.sequences.episodes import lay_out
from analysis_lib.data.sequences.events import StateColumn, read_events
from analysis_lib.data.sequences.periods import DateOrder, Period
from analysis_lib.data.sequences.spell_times import read_durations, read_spell_times
from analysis_lib.data.sequences.states import EMPTY, encode_states
from analysis_lib.data.sequences.timeline import Timeline
from analysis_lib.data.sequences.times import Scale, Times, read_times
from analysis_lib.describe.time_units import BIRTH
from analysis_lib.errors import InputError
from analysis_lib.study.init.columns import Column
from analysis_lib.study.init.guess import Entries, Guess

_DAYS = {"year": 365.25, "month": 30.44, "week": 7, "day": 1}
_FEWEST_POSITIONS = 24
_OPEN_END = r"(?:^|\D)9999(?:\D|$)"
_OPTIONS = ("unit", "date_order", "positions", "end_included", "day_start")


def add_timing(
    guess: Guess,
    layout: str,
    cases: CaseIndex,
    times: dict[str, Column],
    strands: dict[Column, Entries],
    constant: list[Column],
) -> list[Column]:
    """Set the keys that these times need, and return the constant columns that they do not use."""
    cells = {key: column.cells for key, column in times.items()}
    scale, start, end = _read(guess, layout, cases, times)
    is_open = start.known & ~end.known
    if "end" in times:
        is_open |= start.known & cells["end"].astype(str).str.contains(_OPEN_END).to_numpy()
    end = Times(*(np.where(is_open, *pair) for pair in zip(start, end, strict=True)))
    if "end" in times and scale in ("numbers", "dates") and _end_is_next_start(cases, start, end):
        guess.keys["end_included"] = False, "a spell's end is the next one's start"
    if layout != "events" and (unit := _unit(layout, scale, cases, start, end)):
        guess.keys["unit"] = unit, "the length of one position"
        guess.tell("One position", [str(unit)])
    births = [x for x in constant if BIRTH.search(f"{x.name} {x.variable.label}") and x.times]
    if births and layout != "events" and scale in ("numbers", "dates"):
        is_taken = not is_open.any() and _are_cohorts(cases, start, scale, births[0])
        (guess.keys if is_taken else guess.offers)["origin"] = births[0].name, "positions are ages"
        if is_taken:
            cells["origin"] = cases.constant(births[0].cells)
            guess.tell("Time counted from", [births[0].name])
            constant = [x for x in constant if x is not births[0] or x.numbers is not None]
    if is_open.any():  # until the last position is known, an open spell ends as it starts
        ends = cells.get("end", cells["start"]).astype(str)
        cells["end"] = ends.mask(is_open, cells["start"].astype(str))
    timeline = _settle(guess, layout, cases, cells, strands, start)
    if timeline and is_open.any():
        guess.keys["positions"] = (
            {"to": timeline.positions[-1]},
            "spells without an end run to here",
        )
    return constant


def _read(
    guess: Guess, layout: str, cases: CaseIndex, times: dict[str, Column]
) -> tuple[Scale, Times, Times]:
    """Return the scale of the times, and when each row starts and ends."""
    cells = {key: column.cells for key, column in times.items()}
    timed = {key: x for key, x in times.items() if key not in ("duration", "order")}
    scale = next((x.times.scale for x in timed.values() if x.times), None)
    unit = "second" if scale in ("clock", "stamps") else None
    read = [_ticks(column) for column in timed.values()]
    if scale in ("dates", "stamps"):
        with suppress(InputError):  # the check of the study will tell the fault
            read = _read_dates(guess, {key: cells[key] for key in timed}, unit)
    if scale and (layout != "spells" or "end" in times):
        return scale, read[0], read[-1]
    if not timed:
        seconds = np.bincount(cases.of_row, read_durations(cells["duration"], True)[0])
        if not np.median(seconds) % DAY:
            unit = "second"
            _decide(guess, "day_start", "04:00", "the file does not say when the day begins")
    order = guess.keys.get("date_order", [None])[0]
    stated = np.zeros(len(cases.of_row), bool)
    found = read_spell_times(cases, cells, stated, unit, order, None)
    return found.scale, found.columns["start"], found.columns["end"]


def _ticks(column: Column) -> Times:
    assert column.times
    return column.times.columns["time"]


def _read_dates(guess: Guess, cells: dict[str, pd.Series], unit: str | None) -> list[Times]:
    """Read all the dates in one order. If both fit, take that with fewer days of the month or,
    where there are times of day, with the dates closer together."""
    try:
        return [*read_times(cells, unit, None).columns.values()]
    except InputError as error:
        if error.key != "date_order":
            raise
    readings = {x: [*read_times(cells, unit, x).columns.values()] for x in get_args(DateOrder)}

    def scatter(order: DateOrder) -> int:
        ticks = np.concatenate([each.starts[each.known] for each in readings[order]])
        return np.ptp(ticks) if unit else pd.to_datetime(ticks, unit="D").day.nunique()

    taken, other = sorted(readings, key=scatter)
    _decide(guess, "date_order", taken, f"the dates leave it open: or {other}")
    return readings[taken]


def _decide(guess: Guess, key: str, value: str, why: str) -> None:
    guess.keys[key] = value, why
    guess.remarks.append(f"  Took {key}: {value} ({why}).")


def _end_is_next_start(cases: CaseIndex, start: Times, end: Times) -> bool:
    rows = np.lexsort((end.starts, start.starts, cases.of_row))
    goes_on, following = np.diff(cases.of_row[rows]) == 0, start.starts[rows[1:]]
    at_end, after = ((x[rows[:-1]] == following)[goes_on].sum() for x in (end.starts, end.stops))
    return bool(at_end > after)


def _unit(layout: str, scale: str, cases: CaseIndex, start: Times, end: Times) -> Any:
    """Choose the usual gap between a panel's dates, or a unit that cuts spells finely enough."""
    known = start.known
    frame = pd.DataFrame({"case": cases.of_row, "start": start.starts, "stop": end.stops})
    by_case = frame[known].sort_values("start").groupby("case")
    span = (by_case["stop"].max() - by_case["start"].min()).median()
    if scale == "numbers":
        step = int(np.gcd.reduce(start.starts[known] - start.starts[known].min()))
        return (
            step if layout == "spells" and step > 1 and span >= _FEWEST_POSITIONS * step else None
        )
    if scale == "dates" and (end.stops - end.starts)[known].min() > 1:
        return None  # months or years are their own unit
    gap = by_case["start"].diff().median()
    per_day = 1 if scale == "dates" else DAY
    if scale == "clock" or (scale == "stamps" and (gap if layout == "long" else span / 14) < DAY):
        minutes = slot_seconds(start.starts[known], DAY if layout == "long" else 3600) // 60
        least = 1 if layout == "long" else 60 if scale == "stamps" and span > 3 * DAY else 10
        return Period(
            "minute", minutes if minutes >= min(least, 5) and least < 60 else least
        ).written
    if layout == "long":
        name = next((name for name, days in _DAYS.items() if gap / per_day >= 0.8 * days), "day")
        return Period(name, max(round(gap / per_day / _DAYS[name]), 1)).written
    long_enough = (
        x for x in ("month", "week") if span / per_day >= _FEWEST_POSITIONS * _DAYS[x] - 1
    )
    return next(long_enough, "day")


def _are_cohorts(cases: CaseIndex, start: Times, scale: str, birth: Column) -> bool:
    """Whether cases begin at more nearly the same age than at the same date."""
    assert birth.times
    born = _ticks(birth)
    frame = pd.DataFrame({"start": start.starts, "born": born.starts}).where(
        np.c_[start.known, born.known]
    )
    firsts = frame.groupby(cases.of_row).min()
    if birth.times.scale != scale or firsts["born"].isna().any():
        return False
    return bool((firsts["start"] - firsts["born"]).std() < firsts["start"].std())


def _settle(
    guess: Guess,
    layout: str,
    cases: CaseIndex,
    cells: dict[str, pd.Series],
    strands: dict[Column, Entries],
    start: Times,
) -> Timeline | None:
    """Read the times as the study will, and make each choice that they leave open, saying so."""
    encoded = {
        column: encode_states(column.cells.to_frame(), list(own["states"][0]))
        for column, own in strands.items()
    }
    stated = np.any([codes[:, 0] != EMPTY for codes, _ in encoded.values()], axis=0)
    while True:
        options: dict[str, Any] = {x: guess.keys[x][0] for x in _OPTIONS if x in guess.keys}
        try:
            if layout == "events":
                channels = [StateColumn(codes[:, 0], states) for codes, states in encoded.values()]
                read_events(cases, cells["time"], channels, **options)
                return None
            timeline = Timeline.read(cases, cells, stated, **options)
            break
        except InputError as error:
            if error.key != "day_start" or "day_start" in options:
                return None  # the check of the study will tell the fault
            first = clock_name(start.starts[start.known][0])
            _decide(guess, "day_start", first, "when the day begins, as in the first row")
    if timeline.scale == "clock" and "day_start" not in guess.keys:
        guess.keys["day_start"] = timeline.settled["day_start"], "when a diary's day begins"
    for column, (codes, states) in encoded.items():
        try:
            lay_out(timeline, codes[:, 0], states)
        except InputError:
            rarest = np.argsort(
                np.bincount(codes[codes != EMPTY], minlength=len(states)), kind="stable"
            )
            why = "some rows overlap: put first the states that should win"
            strands[column]["priority"] = [states[code] for code in rarest], why
            guess.remarks.append("  Some rows overlap in time. The rarer state wins; see priority.")
    return timeline
