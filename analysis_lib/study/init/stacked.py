"""Guesses of sequences that take several rows each: panels, spells, diaries and logs of events."""

import re
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.clock import DAY
from analysis_lib.data.sequences.spell_times import read_durations
from analysis_lib.data.sequences.states import MOST_STATES
from analysis_lib.data.sequences.times import Times
from analysis_lib.data.text import BLANKS
from analysis_lib.errors import InputError
from analysis_lib.study.init.columns import ID, LASTING, Column, agreement
from analysis_lib.study.init.guess import Guess
from analysis_lib.study.init.timing import add_timing

_CASE = re.compile(rf"{ID.pattern}|user|customer|client|individual|trace|case concept name|diary")
_TIME = re.compile(
    r"t|(.* )?s?(time(stamp)?|date|year|quarter|month|week|day|wave|round|period|step|order|slot"
    r"|position|seq|année|jahr|welle)( .*)?"
)
_RANK = re.compile(r"(.* )?(step|order|seq)( .*)?")
_AGE = re.compile(r"(.* )?[aâ]ge( .*)?")
_START = re.compile(r".*(start|beg[aiu]n|début|debut|anfang).*|from")
_END = re.compile(r".*(\bend|stop|until|finish).*|to|fin")
_DURATION = re.compile(r".*(dur(ation|ée|ee)?\d*\b|dauer|length|minutes|mins).*")
_STATE = re.compile(r".*(stat(e|us)|activit|event|action|page|[eé]tat\b).*|act|concept name")
_FEWEST_CASES = 10
_FEWEST_SPELLS, _FEWEST_ROWS = 1.2, 2  # of a case, on average


@dataclass(frozen=True, eq=False)
class _Stack:
    """A file's rows, gathered by a column that may be the id."""

    id: Column
    cases: CaseIndex
    varying: list[Column]
    constant: list[Column]

    def ticks(self, column: Column) -> Times:
        assert column.times
        return column.times.columns["time"]

    def pairs(self, ticks: Any, known: Any) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([self.cases.of_row[known], ticks[known]])

    def order(self, time: Column | None) -> Any:
        """List the rows by case and time; without a time, a case's rows stay as they come."""
        ticks = [self.ticks(time).starts] if time else []
        return np.lexsort((*ticks, self.cases.of_row))

    def persistence(self, state: Column, time: Column | None) -> float:
        rows = self.order(time)[:20_000]
        cells, goes_on = (
            np.array(state.cells.iloc[rows], str),
            np.diff(self.cases.of_row[rows]) == 0,
        )
        return agreement(cells[:-1][goes_on], cells[1:][goes_on])


def as_stacked(columns: list[Column]) -> list[Guess]:
    """Look for an id that is repeated, times that differ within it, and a state."""
    named = [column for column in columns if column.name]
    ids = [column for column in named if column.is_called(_CASE) and not column.is_called(_STATE)]
    if not ids and len(named[0].states) >= _FEWEST_CASES and not named[0].is_dated:
        ids = named[:1]
    found = [x for column in ids if (stack := _stack(column, columns)) and (x := _read(stack))]
    # Among a household, a person and a spell, the case is the one that makes times unique.
    return max(found, key=lambda x: (x[0].is_likely, x[0].n_cases), default=[])


def _stack(id_column: Column, columns: list[Column]) -> _Stack | None:
    is_blank = id_column.cells.isin(BLANKS)
    if len(id_column.values) < 2 or is_blank.mean() > 0.5:
        return None
    cases = CaseIndex.from_ids(id_column.cells.astype(str).mask(is_blank, "?"))
    if len(id_column.sheet) < _FEWEST_SPELLS * len(cases):
        return None
    varying, constant = [], []
    for column in columns:
        try:
            cases.constant(column.cells)
            constant.append(column)
        except InputError:
            varying.append(column)
    return _Stack(id_column, cases, varying, [x for x in constant if x is not id_column])


def _read(stack: _Stack) -> list[Guess]:
    """Return the readings with this id, the likeliest first."""
    timed = [column for column in stack.varying if column.name and column.times]
    if spell := _spell_columns(stack, timed):
        return _guesses(stack, {"spells": True}, dict(zip(("start", "end"), spell, strict=True)))
    lengths = [x for x in stack.varying if x.is_called(_DURATION) and not x.is_called(_START)]
    timed = [column for column in timed if _uniqueness(stack, column) >= 0.5]
    if times := _episode_columns(stack, [x for x in timed if x not in lengths], lengths):
        as_log = {"time": times["start"]} if "start" in times else {}
        spells = _guesses(stack, {"spells": True}, times)
        return spells + (_guesses(stack, {"events": False}, as_log) if as_log else [])
    if not timed or len(stack.id.sheet) < _FEWEST_ROWS * len(stack.cases):
        return []

    def merit(column: Column) -> tuple[Any, ...]:
        is_named = column.is_called(_TIME) or column.is_dated
        return (
            is_named or column.is_called(_AGE),
            _is_panel(stack, column),
            is_named,
            column.is_dated,
        )

    time = max(timed, key=merit)
    is_told, is_panel, is_named, _ = merit(time)
    if not is_panel:
        return _guesses(stack, {"events": time.is_dated}, {"time": time}) if is_named else []
    if time.is_called(_RANK):  # a journey that has no further step has ended, and is not missing
        return _guesses(stack, {"events": True}, {"time": time})
    layouts = {"long": is_told} | ({"events": False} if time.is_dated else {})
    return _guesses(stack, layouts, {"time": time})


def _spell_columns(stack: _Stack, timed: list[Column]) -> tuple[Column, Column] | None:
    """Find a start and an end: by their names, or because one spell opens as another closes."""
    merits = {}
    for pair in permutations(timed[:12], 2):
        start, end = map(stack.ticks, pair)
        scales = {column.times.scale for column in pair if column.times}
        known = start.known & end.known
        lengths = (end.starts - start.starts)[known]
        if len(scales) > 1 or not lengths.any():
            continue
        is_named = pair[0].is_called(_START) and pair[1].is_called(_END)
        if (lengths >= 0).mean() < (0.5 if is_named or "clock" in scales else 0.95):
            continue
        opened = stack.pairs(start.starts, start.known)
        follows = [
            stack.pairs(ticks, known).isin(opened).sum() for ticks in (end.starts, end.stops)
        ]
        is_chained = max(follows) >= 0.8 * (known.sum() - len(stack.cases)) > 0
        is_chained &= lengths.std() > 0 and _uniqueness(stack, pair[0]) > 0.9
        if is_named or (is_chained and min(follows) < max(follows) / 2):
            merits[pair] = is_named, pair[0].is_dated, max(follows)
    return max(merits, key=merits.__getitem__, default=None)


def _episode_columns(
    stack: _Stack, timed: list[Column], lengths: list[Column]
) -> dict[str, Column] | None:
    """Find spells without an end: starts, perhaps with durations, or durations alone."""
    for start in timed:
        if _are_starts(stack, start):
            fitting = [{"duration": x} for x in lengths if _is_duration(stack, start, x)]
            return {"start": start} | next(iter(fitting), {})
    for duration in lengths:
        if not any(x.is_dated for x in timed) and _fill_one_period(stack, duration):
            ranks = [x for x in timed if _uniqueness(stack, x) == 1 and _is_panel(stack, x)]
            return ({"order": ranks[0]} if ranks else {}) | {"duration": duration}
    return None


def _are_starts(stack: _Stack, time: Column) -> bool:
    """Unlike a log, diaries mostly have a row at one same time of day: that at which they begin."""
    assert time.times
    scale, ticks, is_named = time.times.scale, stack.ticks(time), time.is_called(_START)
    if not (is_named or scale == "clock") or _is_panel(stack, time):
        return False
    if scale in ("numbers", "dates"):
        return True
    sharing = stack.pairs(ticks.starts % DAY, ticks.known).unique().get_level_values(1)
    is_shared = 2 * sharing.value_counts().max() > len(stack.cases)
    return bool(is_shared or (is_named and scale == "clock"))


def _is_duration(stack: _Stack, start: Column, duration: Column) -> bool:
    """Beside times of day, durations count minutes if they lead to the next start."""
    assert start.times
    ticks, scale = stack.ticks(start), start.times.scale
    try:
        lengths, known = read_durations(duration.cells, scale in ("clock", "stamps"))
    except InputError:
        return False
    if scale in ("numbers", "dates"):
        return True
    ends = stack.pairs((ticks.starts + lengths) % DAY, known)
    return bool(ends.isin(stack.pairs(ticks.starts % DAY, ticks.known)).mean() >= 0.5)


def _fill_one_period(stack: _Stack, duration: Column) -> bool:
    """Whether most cases' durations add up to the same, as those of diaries do to a day."""
    try:
        totals = np.bincount(stack.cases.of_row, read_durations(duration.cells, True)[0])
    except InputError:
        return False
    return bool(2 * np.unique(totals, return_counts=True)[1].max() > len(totals) > 1)


def _uniqueness(stack: _Stack, time: Column) -> float:
    ticks = stack.ticks(time)
    return stack.pairs(ticks.starts, ticks.known).nunique() / len(ticks.known)


def _is_panel(stack: _Stack, time: Column) -> bool:
    """Whether cases are seen once at a time, mostly at the same interval, or at the same waves."""
    assert time.times
    ticks, rows = stack.ticks(time), stack.order(time)
    rows = rows[ticks.known[rows]]
    gaps = np.diff(ticks.starts[rows])[np.diff(stack.cases.of_row[rows]) == 0]
    if not gaps.any() or (gaps == 0).mean() > 0.1:
        return False
    if len(rows) >= 0.5 * len(stack.cases) * len(np.unique(ticks.starts[rows])):
        return True
    usual = np.median(gaps)
    days = {"dates": usual, "stamps": usual / DAY}.get(time.times.scale, 0)
    leeway = usual / 4 if days >= 28 else 0  # interviews are not held on a fixed day
    return bool((abs(gaps - usual) <= leeway).mean() >= 0.6)


def _guesses(stack: _Stack, layouts: dict[str, bool], times: dict[str, Column]) -> list[Guess]:
    """`layouts` says of each whether the times alone speak for it, or need the state to."""
    time = next((column for key, column in times.items() if key != "duration"), None)
    others = [x for x in stack.varying if x.name and x not in times.values() and not x.is_dated]
    lasting = {
        x: stack.persistence(x, time)
        for x in others
        if 2 <= len(x.states) <= min(MOST_STATES, len(x.sheet) / 2) and not _counts_rows(stack, x)
    }
    if not lasting:
        return []

    def merit(column: Column) -> tuple[Any, ...]:
        return column.is_called(_STATE), column.numbers is None, lasting[column]

    state, *rivals = sorted(lasting, key=merit, reverse=True)
    is_plain = state.is_called(_STATE) or lasting[state] >= LASTING
    is_plain |= len(others) <= 3 and (state.numbers is None or len(others) == 1)
    guesses = []
    for layout, is_told in layouts.items():
        guesses.append(guess := _guess(stack, layout, times, [state]))
        is_telling = lasting[state] >= LASTING if layout == "long" else state.numbers is None
        is_backed = stack.id.is_called(_CASE) and is_telling and len(state.states) > 2
        guess.is_likely = is_plain and (is_told or is_backed)
        guess.is_doubtful = not (is_told and state.is_called(_STATE))
    if strands := [x for x in rivals if lasting[x] >= LASTING and len(x.states) <= 12][:2]:
        guesses.insert(1, _guess(stack, next(iter(layouts)), times, [state, *strands]))
        guesses[1].is_likely = False
    return guesses


def _counts_rows(stack: _Stack, column: Column) -> bool:
    """Whether a column numbers a case's rows, or measures them, and so holds no states."""
    if column.numbers is None or column.is_called(_STATE):
        return False
    return len(column.states) > 30 or (bool(column.times) and _uniqueness(stack, column) > 0.98)


def _guess(stack: _Stack, layout: str, times: dict[str, Column], states: list[Column]) -> Guess:
    what = {"long": "a row for each case and time", "spells": "spells", "events": "a log of events"}
    guess = Guess("sequences", f"sequences, as {what[layout]}", n_cases=len(stack.cases))
    guess.keys["layout"] = layout, ""
    rest = guess.add_id(stack.id, stack.constant)
    for key, column in times.items():
        guess.keys[key] = column.name, ""
        guess.tell(key.title(), [column.name])
    if layout == "spells" and "start" not in times:
        guess.keys["start"] = False, "each spell starts as the one before it ends"
    elif layout == "spells" and len(times) == 1:
        guess.keys["end"] = False, "each spell lasts until the next starts"
    guess.tell("State", [column.name for column in states])
    strands = {x.name: {"state": (x.name, "")} | guess.states_of([x]) for x in states}
    rest = add_timing(
        guess, layout, stack.cases, times, dict(zip(states, strands.values(), strict=True)), rest
    )
    guess.add_strands(strands)
    guess.add_covariates(rest)
    for column in stack.varying:
        if column not in (*states, *times.values()):
            guess.leave_out(column, "not the same in all the rows of a case")
    return guess
