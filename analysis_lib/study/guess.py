"""What a data file seems to hold. Every guess is written into the study, for the user to read."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from analysis_lib.data.sheet import Sheet
from analysis_lib.data.text import BLANKS, as_label, natural_order
from analysis_lib.errors import InputError

_ID = re.compile(r"(?i)|id.*|.*[_. ]id|pid|name|nom|code|case|label|unnamed: 0")
_WEIGHT = re.compile(r"(?i)(.*[_. ])?(p?weights?|poids|gewicht|peso|wgt|wt|pw|w)([_. ].*)?")
_MOST_STATES = 60
_MOST_LEVELS = 12
_MOST_COVARIATES = 12


@dataclass
class Guess:
    """A kind of dataset, and for each key its value and a comment."""

    kind: str
    keys: dict[str, tuple[Any, str]] = field(default_factory=dict)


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
    if weights := [
        x for x in header if _WEIGHT.fullmatch(x) and x != "w" and _is_numeric(sheet, x)
    ]:
        keys["weights"] = weights[0], "sampling weights; add weight_type: frequency for counts"
    keys = {key: value for key, value in keys.items() if value[0]}  # a column may have no name
    rest = [column for column in header if column not in (*ids[:1], *weights[:1])]

    if len(rest) == len(sheet) and all(values[x] & {"0"} and _is_numeric(sheet, x) for x in rest):
        return Guess("distances", keys)
    if not (run := _run_of_states(rest, values)):
        raise InputError(
            f"{sheet.name} has no run of three or more columns that share their states, and is "
            "not a square matrix. Run `typologia init` without a file for an example to adapt."
        )
    keys["columns"] = {"from": run[0], "to": run[-1]}, f"{len(run)} positions"
    states = natural_order(set().union(*(values[column] for column in run)))
    keys["states"] = states, "or a mapping to label, code and colour"
    others = [x for x in rest if x not in run and 1 < len(values[x]) <= _MOST_LEVELS]
    if others:
        keys["covariates"] = others[:_MOST_COVARIATES], ""
    return Guess("sequences", keys)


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
