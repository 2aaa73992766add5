"""What a data file seems to hold. Every guess is written into the study, for the user to read."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.tables.columns import read_column
from analysis_lib.data.text import BLANKS, as_label, natural_order
from analysis_lib.errors import InputError

_ID = re.compile(r"(?i)|id.*|.*[_. ]id|pid|name|nom|code|case|label|unnamed: 0")
_WEIGHT = re.compile(
    r"(?i)(p|(sampl(e|ing)|survey|design|final)[_. ]?)?weights?|poids|gewicht|peso|wgt|pw"
)
_PERHAPS_WEIGHT = re.compile(r"(?i)^w\w*\d|^wt?$|weight|wgt|wght|pond")
_BARE_WEIGHT = re.compile(r"(?i)weight|poids|gewicht|peso")
_HEIGHT = re.compile(r"(?i)height|taille|größe|altura")
_LEAST_PERSISTENCE = 0.35
_MOST_CODES = 7
_MOST_STATES = 60
_MOST_LEVELS = 12
_MOST_COVARIATES = 12


@dataclass
class Guess:
    """A kind of dataset, and for each key its value and a comment."""

    kind: str
    keys: dict[str, tuple[Any, str]] = field(default_factory=dict)
    offers: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """Keys that are too uncertain to set, and are written as comments."""
    doubt: str = ""
    """What else the file could be."""


def guess_dataset(sheet: Sheet) -> Guess:
    """Find the id, the weights, and the columns to cluster."""
    header = list(sheet.cells.columns)
    values = {
        column: {as_label(cell) for cell in sheet.text(column, "path").unique()} - BLANKS
        for column in header
    }
    keys: dict[str, tuple[Any, str]] = {}
    unique = [column for column in header if len(values[column]) == len(sheet)]
    if ids := [
        x for x in unique if _ID.fullmatch(x) or (x == header[0] and not _is_numeric(sheet, x))
    ]:
        keys["id"] = ids[0], ""
    weights = [x for x in header if _WEIGHT.fullmatch(x) and _is_numeric(sheet, x)]
    if any(map(_HEIGHT.search, header)):  # a bare "weight" is then that of a body
        weights = [x for x in weights if not _BARE_WEIGHT.fullmatch(x)]
    if weights:
        keys["weights"] = weights[0], "sampling weights; add weight_type: frequency for counts"
    keys = {key: value for key, value in keys.items() if value[0]}  # a column may have no name
    rest = [column for column in header if column not in (*ids[:1], *weights[:1])]

    if len(rest) == len(sheet) and all(values[x] & {"0"} and _is_numeric(sheet, x) for x in rest):
        return Guess("distances", keys)
    offers: dict[str, tuple[Any, str]] = {}
    if likely := [] if weights else _likely_weights(sheet, rest):
        others = "".join(f", or {column}" for column in likely[1:3])
        offers["weights"] = likely[0], f"if these are sampling weights{others}"
    rest = [column for column in rest if column and column not in likely]
    if (run := _run_of_states(rest, values)) and _persists(sheet, run):
        keys["columns"] = {"from": run[0], "to": run[-1]}, f"{len(run)} positions"
        states = natural_order(set().union(*(values[column] for column in run)))
        keys["states"] = states, "or a mapping to label, code and colour"
        if covariates := [x for x in rest if x not in run and 1 < len(values[x]) <= _MOST_LEVELS]:
            keys["covariates"] = covariates[:_MOST_COVARIATES], ""
        return Guess("sequences", keys, offers)
    if ids and not weights and not _is_numeric(sheet, ids[0]) and _are_counts(sheet, rest):
        keys["columns"] = _span(header, rest), f"{len(rest)} columns of counts"
        return Guess("contingency", keys, doubt="or table, if the numbers are not counts")
    guess = Guess("table", keys, offers, "or sequences, if the columns are dates" * bool(run))
    _add_columns(guess, sheet, [x for x in rest if len(values[x]) > 1], values)
    return guess


def _add_columns(guess: Guess, sheet: Sheet, rest: list[str], values: dict[str, set[str]]) -> None:
    """Analyse all but identifiers and dates. A few columns of another type only describe."""
    usable = [column for column in rest if _can_be_analysed(sheet, column)]
    if not usable:
        raise InputError(
            f"{sheet.name} has only identifiers, dates and constant columns. "
            "Run `typologia init` without a file for an example to adapt."
        )
    numbers = [column for column in usable if sheet.holds_numbers(column, "path")]
    fewer = min(numbers, [column for column in usable if column not in numbers], key=len)
    passive = fewer if 5 * len(fewer) <= len(usable) else []
    active = [column for column in usable if column not in passive]
    comment = "keep those on which the types should differ"
    guess.keys["columns"] = _span(list(sheet.cells.columns), active), comment
    if passive:
        guess.keys["supplementary"] = passive, "these describe the clusters, but do not build them"
    few = [x for x in numbers if len(values[x]) <= min(_MOST_CODES, len(sheet) / 4)]
    if coded := [x for x in few if all(value.isdigit() for value in values[x])]:
        guess.offers["categorical"] = coded, "if these numbers are codes of answers"


def _span(header: list[str], columns: list[str]) -> Any:
    """Name columns by their ends, if there are no others between them."""
    first, last = header.index(columns[0]), header.index(columns[-1])
    is_span = len(columns) > 3 and last - first == len(columns) - 1
    return {"from": columns[0], "to": columns[-1]} if is_span else columns


def _can_be_analysed(sheet: Sheet, column: str) -> bool:
    if is_numeric := _is_numeric(sheet, column):
        cells = sheet.numbers(column, "path")
    else:
        cells = sheet.categories(column, "path")
    try:
        read_column(cells, categorical=False)
    except InputError:  # stray text among numbers is for `typologia check` to point out
        return not is_numeric and sheet.holds_numbers(column, "path")
    return True


def _likely_weights(sheet: Sheet, columns: list[str]) -> list[str]:
    """Find fractions named much like weights, or with a mean of 1; the nearest to 1 come first."""
    gaps = {}
    for column in columns:
        if sheet.holds_numbers(column, "path") and _is_numeric(sheet, column):
            numbers = sheet.numbers(column, "path").dropna()
            gap = abs(numbers.mean() - 1)
            is_possible = numbers.min() >= 0 and (numbers % 1).any()
            is_named = _PERHAPS_WEIGHT.search(column) and not _BARE_WEIGHT.fullmatch(column)
            if is_possible and (gap < 0.001 or is_named):
                gaps[column] = gap
    return sorted(gaps, key=gaps.__getitem__)


def _are_counts(sheet: Sheet, columns: list[str]) -> bool:
    """Tell counts from measurements, whose units lie far apart, and from marks on one scale."""
    if len(columns) < 2 or not all(_is_numeric(sheet, column) for column in columns):
        return False
    cells = np.nan_to_num([sheet.numbers(column, "path") for column in columns])
    if cells.min() < 0 or (cells % 1).any() or cells.max() <= 20:
        return False
    totals = cells.sum(axis=1)
    spread = totals.max() / totals[totals > 0].min()
    return bool(spread < 1000 and (spread >= 3 or cells.max() > 100))


def _persists(sheet: Sheet, run: list[str]) -> bool:
    """Tell states, which last, from the answers to numbered questions, by Cohen's kappa."""
    cells = np.array([sheet.text(column, "path").iloc[:2000] for column in run], str)
    both = ~np.isin(cells[1:], list(BLANKS)) & ~np.isin(cells[:-1], list(BLANKS))
    before, after = cells[:-1][both], cells[1:][both]
    chance = ((np.unique(after, return_counts=True)[1] / max(len(after), 1)) ** 2).sum()
    return bool(
        (before == after).sum() >= len(after) * (chance + _LEAST_PERSISTENCE * (1 - chance))
    )


def _is_numeric(sheet: Sheet, column: str) -> bool:
    try:
        sheet.numbers(column, "path")
    except InputError:
        return False
    return True


def _run_of_states(columns: list[str], values: dict[str, set[str]]) -> list[str]:
    """Return the longest run of columns that are named like dates or steps and share values."""
    runs: list[list[str]] = [[]]
    seen: set[str] = set()
    for column in columns:
        own = values[column]
        if len(own) > _MOST_STATES or not re.search(r"\d", column):
            runs.append([])
            seen = set()
        elif runs[-1] and (not own or own & seen) and _shape(column) == _shape(runs[-1][-1]):
            runs[-1].append(column)
            seen |= own
        else:
            runs.append([column])
            seen = set(own)
    longest = max(runs, key=len)
    return longest if len(longest) >= 3 else []


def _shape(name: str) -> list[bool]:
    """Return how digits and other characters alternate in a name."""
    return [is_digit for is_digit, _ in groupby(name, str.isdigit)]
