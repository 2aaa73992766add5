"""Guesses of sequences that have a row each: in columns, as strings, or as a TraMineR object."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np

from analysis_lib.data.sequences.states import EMPTY, NO_STATES
from analysis_lib.data.sequences.strings import read_strings
from analysis_lib.data.sequences.times import MONTH_NAMES
from analysis_lib.data.text import natural_order
from analysis_lib.describe.time_units import time_axis
from analysis_lib.errors import InputError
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
_SEPARATORS = ("->", "-", ">", "→", "/", "|", ";", ",", " ", "")
_FEWEST_POSITIONS, _SURE_POSITIONS, _MOST_CHANNELS = 3, 6, 4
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
    guess.add_covariates(rest)
    return guess


def _stem(name: str) -> str:
    return words_of(_COUNTER.sub(" ", name))


def _runs(columns: list[Column]) -> list[Run]:
    """Return the longest run and those that go in step with it, by names, labels or shapes."""
    found: list[Run] = []
    spellings: list[Callable[[Column], str]] = [lambda x: x.name, lambda x: x.variable.label]
    for spelt in spellings:
        alike: dict[str, Run] = {}
        for column in columns:
            if _COUNTER.search(spelt(column)):
                alike.setdefault(_COUNTER.sub("#", spelt(column)), []).append(column)
        runs = [_in_time_order(run) for run in alike.values() if _shares_states(run)]
        steps = [[_COUNTER.findall(spelt(column)) for column in run] for run in runs]
        best = max(range(len(runs)), key=lambda n: (_is_in_time(runs[n]), len(runs[n])), default=0)
        runs = [
            run
            for run, own in zip(runs, steps, strict=True)
            if own == steps[best] and (run is runs[best] or _is_in_time(run))
        ]
        is_plain = len({_stem(run[0].name) or run[0].name for run in runs}) == len(runs)
        if not found and len(runs) <= _MOST_CHANNELS and is_plain:
            found = runs
    # Names such as janv93, fevr93 have only their shape in common.
    shaped = [list(run) for shape, run in groupby(columns, _shape) if any(shape)]
    run = max(filter(_shares_states, shaped), key=len, default=[])
    is_better = not found or (len(run) > 2 * sum(map(len, found)) and _is_in_time(run))
    return [run] if run and is_better else found


def _shape(column: Column) -> list[bool]:
    return [is_digit for is_digit, _ in groupby(column.name, str.isdigit)]


def _in_time_order(run: Run) -> Run:
    """Undo an alphabetical order such as t1, t10, t2, which pivoting a table leaves."""
    names = names_of(run)
    if names != sorted(names) or not all(re.search(r"\d", name) for name in names):
        return run
    return [run[names.index(name)] for name in natural_order(names)]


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
    stems = _stem(run[0].name), _stem(run[0].variable.label)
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
    for separator in _SEPARATORS:
        if 2 * sum(separator in text or text[0] == "(" for text in column.values) <= len(
            column.values
        ):
            continue
        try:
            grid = read_strings(column.cells.iloc[:_SAMPLE], None, separator=separator)
        except InputError:
            continue
        rows = [row[row != EMPTY] for row in np.unique(grid.codes, axis=0)]
        if separator:
            repeats = np.mean([len(set(row)) < len(row) for row in rows])
        else:  # words repeat letters too, but seldom side by side
            repeats = np.mean([(row[1:] == row[:-1]).mean() for row in rows if len(row) > 1])
        is_path = (
            ">" in separator
            or separator == "→"
            or (separator == "-" and len(set(map(len, rows))) > 2)
        )
        is_few = len(grid.states) <= min(MOST_STATES, sum(map(len, rows)) / 4)
        is_of_words = not all(len(x) > 3 and x.isdigit() for x in grid.states)
        is_long = np.mean([*map(len, rows)]) >= (
            _FEWEST_POSITIONS if separator else _SURE_POSITIONS
        )
        if is_few and is_long and is_of_words and (repeats >= 0.3 or is_path):
            return separator, set(read_strings(column.cells, None, separator=separator).states)
    return None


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
    labels, colours = (
        dict(zip(stored.alphabet, each, strict=False)) for each in (stored.labels, stored.colours)
    )
    styles = {}
    for state in stored.alphabet:
        style = {"label": labels.get(state), "colour": _from_r(colours.get(state, ""))}
        styles[state] = {key: value for key, value in style.items() if value}
    guess.keys["states"] = styles, "with the object's labels and colours"
    guess.tell("States", list(styles))
    ends = set(sheet.stored[run[-1].name])
    if stored.nr in ends and stored.void not in ends:
        guess.keys["missing"] = {"right": "keep"}, "as in the object: no sequence ends early"
    _add_time(guess, run)
    if stored.start > 1 and "time" in guess.offers:
        guess.offers["time"][0].update(start=stored.start, per_unit=1)
    guess.add_covariates(rest)
    return guess


def _from_r(colour: str) -> str | None:
    """Spell one of R's colours for a study. A numbered shade, such as red3, becomes its hue."""
    from matplotlib.colors import is_color_like

    if grey := re.fullmatch(r"gr[ae]y(\d+)", colour):
        return "#" + 3 * f"{int(int(grey[1]) * 2.55 + 0.5):02x}"
    plain = colour[:7] if colour.startswith("#") else colour.rstrip("1234")
    return plain if len(plain) > 1 and is_color_like(plain) else None
