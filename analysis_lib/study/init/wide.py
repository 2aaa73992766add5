"""Guesses of sequences that have a row each: in columns, as strings, or as a TraMineR object."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from analysis_lib.data.sequences.states import NO_STATES
from analysis_lib.data.sequences.strings import spells_in
from analysis_lib.data.sequences.times import MONTH_NAMES
from analysis_lib.data.text import as_label
from analysis_lib.describe.time_units import time_axis
from analysis_lib.errors import InputError
from analysis_lib.reading.traminer import styles_in
from analysis_lib.study.init.columns import (
    LASTING,
    MOST_STATES,
    Column,
    agreement,
    id_among,
    names_of,
    span_of,
    words_of,
)
from analysis_lib.study.init.guess import Guess

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTH_NAMES)
_COUNTER = re.compile(rf"(?i)\d+|(?<![a-z])(?:{_MONTH})(?![a-z])")
_OF_TIME = re.compile(
    r"[tmy]|.*\b(time|year|quarter|month|week|day|hour|slot|wave|age|step|period)\b.*"
)
_ARROWS = ("->", ">", "→")
_SEPARATORS = (*_ARROWS, "-", "/", "|", ";", ",", " ", "")
_FEWEST_POSITIONS, _SURE_POSITIONS, _MOST_MINGLED = 3, 6, 4
_SAMPLE = 2000

Run = list[Column]


def as_columns(columns: list[Column]) -> Guess | None:
    """Look for runs of columns that differ by a number or a month, and that share their values."""
    if not (runs := _runs(columns)):
        return None
    main = runs[0]
    if _agreements(main)[0] < LASTING and not _is_named_in_time(main):
        return None
    guess = Guess("sequences", "sequences of states", n_cases=len(main[0].sheet))
    used = {column for run in runs for column in run}
    guess.is_likely = all(map(_is_in_time, runs)) and 4 * len(used) >= len(columns)
    guess.is_doubtful = len(main) < _SURE_POSITIONS or not _is_named_in_time(main)
    rest = [column for column in columns if column not in used]
    rest = guess.add_id(id_among(rest) if rest else None, rest)
    strands = {}
    for run in runs:
        guess.remarks.append(f"  Positions: {len(run)}, from {run[0].name} to {run[-1].name}")
        own = {"columns": (span_of(run), f"{len(run)} positions")} | guess.states_of(run)
        strands[_stem(run[0].name) or run[0].name] = own
    guess.add_strands(strands)
    _add_time(guess, main)
    if main[-1].cells.isin(NO_STATES).any():
        entries = guess.keys if _stem(main[0].name) == "step" else guess.offers
        entries["missing"] = (
            {"right": "delete"},
            "if the sequences that stop early have really ended",
        )
    guess.add_covariates(rest)
    return guess


def _stem(name: str) -> str:
    return words_of(_COUNTER.sub(" ", name))


def _runs(columns: list[Column]) -> list[Run]:
    """Return the likeliest run and those in step with it, by names, by labels or else by shapes."""
    found = _runs_by(columns, lambda x: x.name) or _runs_by(columns, lambda x: x.variable.label)
    # Names such as janv93, fevr93 have only their shape in common.
    shaped = [list(run) for shape, run in groupby(columns, _shape) if any(shape)]
    run = max(filter(_shares_states, shaped), key=len, default=[])
    is_better = not found or (len(run) > 2 * sum(map(len, found)) and _is_in_time(run))
    return [run] if run and is_better else found


def _runs_by(columns: list[Column], spelt: Callable[[Column], str]) -> list[Run]:
    alike: dict[str, dict[tuple[str, ...], Column]] = {}
    for column in columns:
        if step := tuple(_COUNTER.findall(spelt(column))):
            alike.setdefault(_COUNTER.sub("#", spelt(column)), {}).setdefault(step, column)
    runs = [run for run in alike.values() if _shares_states([*run.values()])]
    in_time = [run for run in runs if _is_in_time([run[step] for step in _in_order([*run])])]
    if not (main := max(in_time or runs, key=len, default=None)):
        return []
    channels = [run for run in in_time if len(run.keys() & main) >= 0.75 * len(main)] or [main]
    steps = _in_order([step for step in main if all(step in run for run in channels)])
    found = [[run[step] for step in steps] for run in channels]
    are_apart = len(found) <= _MOST_MINGLED or all(isinstance(span_of(x), dict) for x in found)
    are_named = len({_stem(run[0].name) or run[0].name for run in found if run}) == len(found)
    return found if are_apart and are_named and len(steps) >= _FEWEST_POSITIONS else []


def _shape(column: Column) -> list[bool]:
    return [is_digit for is_digit, _ in groupby(column.name, str.isdigit)]


def _in_order(steps: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Sort numbers such as 1, 10, 2, unless they only come round, as 98, 99, 00 do."""
    if not all(len(step) == 1 and step[0].isdecimal() for step in steps):
        return steps
    numbers = [int(step[0]) for step in steps]
    comes_round = (np.diff(numbers) < 0).sum() == 1 and numbers[-1] < numbers[0]
    return steps if comes_round else [steps[place] for place in np.argsort(numbers)]


def _shares_states(run: Run) -> bool:
    if len(run) < _FEWEST_POSITIONS or any(len(x.values) > MOST_STATES for x in run):
        return False
    if any(x.values - NO_STATES and not x.states for x in run):
        return False
    states = {state for column in run for state in column.states}
    return 2 <= len(states) <= min(MOST_STATES, sum(len(x.states) for x in run) / 1.5)


def _is_in_time(run: Run) -> bool:
    """Tell positions from numbered questions.

    States last, and agree the less the further apart they are. The answers to a battery may
    agree too, but then all alike.
    """
    near, far = _agreements(run)
    has_words = any(column.numbers is None for column in run if column.states)
    if _is_named_in_time(run) and (has_words or near >= 0.1):
        return True
    return near >= 0.8 or (near >= LASTING and near - far >= 0.1)


def _agreements(run: Run) -> tuple[float, float]:
    """Return how well neighbouring columns agree, and those that are half the run apart."""
    cells = np.array([column.cells.iloc[:_SAMPLE] for column in run], str)
    lag = len(run) // 2 + 1
    return agreement(cells[:-1], cells[1:]), agreement(cells[:-lag], cells[lag:])


def _is_named_in_time(run: Run) -> bool:
    """Labels count only if they are alike: one question of a battery may speak of time too."""
    labels = {_stem(column.variable.label) for column in run} - {""}
    stems = [_stem(run[0].name), *(labels if len(labels) == 1 else ())]
    return any(map(_OF_TIME.fullmatch, stems)) or time_axis(names_of(run)).unit != "position"


def _add_time(guess: Guess, run: Run) -> None:
    """Say nothing if the names are dates. Labels may tell ages; otherwise, only offer."""
    if time_axis(names_of(run)).unit != "position":
        return
    label = run[0].variable.label
    ages = [re.search(r"(?i)\bage\D{0,4}(\d+)", column.variable.label) for column in run]
    years = [int(age[1]) for age in ages if age]
    if label and years and years == list(range(years[0], years[0] + len(run))):
        guess.keys["time"] = {"start": years[0], "label": "Age"}, "as the columns' labels say"
        return
    first = re.search(r"\d+", run[0].name)
    time: dict[str, Any] = {"start": 18, "per_unit": 12, "label": "Age"}
    if first and 10 <= int(first[0]) < 100 and _stem(run[0].name) in ("a", ""):
        time = {"start": int(first[0]), "per_unit": 1, "label": "Age"}
    guess.offers["time"] = time, "for ages or years in place of positions"


def as_strings(columns: list[Column]) -> Guess | None:
    """Look for columns of text in which a few words recur, one after another."""
    read = {column: found for column in columns if (found := _as_string(column))}
    if not read:
        return None
    separator = next(iter(read.values()))[0]
    read = {column: found for column, found in read.items() if found[0] == separator}
    guess = Guess("sequences", "sequences written as strings", n_cases=len(columns[0].sheet))
    guess.keys["layout"] = "strings", ""
    rest = [column for column in columns if column not in read]
    rest = guess.add_id(id_among(rest) if rest else None, rest)
    guess.keys["separator"] = separator, "what stands between two states"
    guess.tell("Strings", names_of(list(read)))
    strands = {
        column.name: {"columns": (column.name, "")} | guess.states_of([], states)
        for column, (_, states) in read.items()
    }
    guess.add_strands(strands)
    guess.add_covariates(rest)
    guess.is_doubtful = len(rest) >= _SURE_POSITIONS
    return guess


def _as_string(column: Column) -> tuple[str, set[str]] | None:
    """Return the separator and the states. Unlike ticks or a phrase, a sequence repeats some."""
    if not column.name or column.numbers is not None or column.is_dated:
        return None
    texts = sorted(column.values)
    for separator in _SEPARATORS:
        if 2 * sum(separator in text or text[0] == "(" for text in texts) > len(texts):
            with suppress(InputError):
                if _are_sequences(spells_in(texts, separator), separator):
                    rows = spells_in(column.cells.unique(), separator)
                    return separator, {as_label(x) for row in rows for x, _ in row} - NO_STATES
    return None


def _are_sequences(spells: list[list[tuple[str, int]]], separator: str) -> bool:
    rows = [[state for state, n in row for _ in range(min(n, _SURE_POSITIONS))] for row in spells]
    states, lengths = {state for row in rows for state in row}, list(map(len, rows))
    if len(states) > min(MOST_STATES, sum(lengths) / 4):
        return False
    if not separator:  # words repeat letters too, but seldom side by side
        repeats = sum(a == b for row in rows for a, b in pairwise(row))
        return repeats >= 0.3 * sum(lengths) and sum(lengths) >= _SURE_POSITIONS * len(rows)
    is_path = separator in _ARROWS or (separator == "-" and len(set(lengths)) > 2)
    repeats = sum(len(set(row)) < len(row) for row in rows)
    return (is_path or repeats >= 0.3 * len(rows)) and sum(lengths) >= _FEWEST_POSITIONS * len(rows)


def as_traminer(columns: list[Column]) -> Guess | None:
    """Take over what an object of TraMineR's `seqdef` says of itself."""
    sheet = columns[0].sheet
    if not (stored := sheet.stslist):
        return None
    run = [column for column in columns if column.name in stored.columns]
    guess = Guess("sequences", "a TraMineR object", n_cases=len(sheet))
    rest = [column for column in columns if column not in run]
    rest = guess.add_id(id_among(rest) if rest else None, rest)
    guess.keys["columns"] = span_of(run), f"{len(run)} positions"
    styles = styles_in(stored)
    guess.keys["states"] = styles, "with the object's labels and colours"
    guess.tell("States", list(styles))
    if any(column.cells.isin(NO_STATES).any() for column in run):
        as_in_r = {"gaps": "keep", "right": "delete"}
        guess.offers["missing"] = as_in_r, "as in TraMineR, where empty cells are not filled in"
    _add_time(guess, run)
    if stored.start > 1 and "time" in guess.offers:
        guess.offers["time"][0].update(start=stored.start, per_unit=1)
    guess.add_covariates(rest)
    return guess
