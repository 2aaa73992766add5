"""The signs by which a file's columns show what they are: weights, states, counts."""

import re
from itertools import groupby

import numpy as np

from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.tables.columns import read_column
from analysis_lib.data.text import BLANKS
from analysis_lib.errors import InputError

_PERHAPS_WEIGHT = re.compile(r"(?i)^w\w*\d|^wt?$|weight|wgt|wght|pond")
BARE_WEIGHT = re.compile(r"(?i)weight|poids|gewicht|peso")
_LEAST_PERSISTENCE = 0.35
_MOST_STATES = 60

Values = dict[str, set[str]]
"""The different values of each column."""


def is_usable(sheet: Sheet, column: str) -> bool:
    if has_numbers := is_numeric(sheet, column):
        cells = sheet.numbers(column, "path")
    else:
        cells = sheet.categories(column, "path")
    try:
        read_column(cells, categorical=False)
    except InputError:  # stray text among numbers is for `typologia check` to point out
        return not has_numbers and sheet.holds_numbers(column, "path")
    return True


def likely_weights(sheet: Sheet, columns: list[str]) -> list[str]:
    """Find fractions named much like weights, or with a mean of 1; the nearest to 1 come first."""
    gaps = {}
    for column in columns:
        if sheet.holds_numbers(column, "path") and is_numeric(sheet, column):
            numbers = sheet.numbers(column, "path").dropna()
            gap = abs(numbers.mean() - 1)
            is_possible = numbers.min() >= 0 and (numbers % 1).any()
            is_named = _PERHAPS_WEIGHT.search(column) and not BARE_WEIGHT.fullmatch(column)
            if is_possible and (gap < 0.001 or is_named):
                gaps[column] = gap
    return sorted(gaps, key=gaps.__getitem__)


def are_counts(sheet: Sheet, columns: list[str]) -> bool:
    """Tell counts from measurements, whose units lie far apart, and from marks on one scale."""
    if len(columns) < 2 or not all(is_numeric(sheet, column) for column in columns):
        return False
    cells = np.nan_to_num([sheet.numbers(column, "path") for column in columns])
    if cells.min() < 0 or (cells % 1).any() or cells.max() <= 20:
        return False
    totals = cells.sum(axis=1)
    spread = totals.max() / totals[totals > 0].min()
    return bool(spread < 1000 and (spread >= 3 or cells.max() > 100))


def persists(sheet: Sheet, run: list[str]) -> bool:
    """Tell states, which last, from the answers to numbered questions, by Cohen's kappa."""
    cells = np.array([sheet.text(column, "path").iloc[:2000] for column in run], str)
    both = ~np.isin(cells[1:], list(BLANKS)) & ~np.isin(cells[:-1], list(BLANKS))
    before, after = cells[:-1][both], cells[1:][both]
    chance = ((np.unique(after, return_counts=True)[1] / max(len(after), 1)) ** 2).sum()
    return bool(
        (before == after).sum() >= len(after) * (chance + _LEAST_PERSISTENCE * (1 - chance))
    )


def is_numeric(sheet: Sheet, column: str) -> bool:
    try:
        sheet.numbers(column, "path")
    except InputError:
        return False
    return True


def run_of_states(columns: list[str], values: Values) -> list[str]:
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
