"""Cells that list all the answers that were ticked, such as `bus;train`."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import in_one_case, natural_order

SEPARATORS = (";", "|", ",")
NOT_TICKED, TICKED = "no", "yes"
_MOST_OPTIONS = 100


def tick_separator(sheet: Sheet, column: str) -> str | None:
    """Return what separates the ticks in a column, if its cells list ticks."""
    if sheet.holds_numbers(column, "columns"):
        return None
    return separator_of(sheet.categories(column, "columns").cat.categories.tolist())


def separator_of(answers: list[str]) -> str | None:
    """Return the mark with which some answers list others.

    They do if one of them only joins answers that are also given alone. Semicolons and bars are
    rare within an answer, so for these it is enough that there are more lists than options.
    """
    for separator in SEPARATORS:
        if not any(separator in answer for answer in answers):
            continue
        lists = [_ticks(answer, separator) for answer in answers]
        alone, options = (
            {x for ticks in lists if len(ticks) == 1 for x in ticks},
            set().union(*lists),
        )
        joins = any(len(ticks) > 1 and ticks <= alone for ticks in lists)
        recur = separator != "," and len(options) < len(lists) and len(set(map(len, lists))) > 1
        if (joins or recur) and len(options) <= _MOST_OPTIONS:
            return separator
    return None


def split_ticks(
    answers: pd.Series, separator: str, options: Iterable[str] | None = None
) -> dict[str, pd.Series]:
    """Return a yes/no column for each option, or for each of `options`. No answer stays none."""
    lists = [_ticks(answer, separator) for answer in answers.cat.categories.tolist()]
    wanted = None if options is None else list(options)
    found = sorted(set().union(*lists, wanted or ()))
    meant = dict(zip(found, in_one_case(found), strict=True))
    lists, columns = [{meant[tick] for tick in ticks} for ticks in lists], {}
    for option in natural_order(set(meant.values())) if wanted is None else wanted:
        places = np.array([*(meant[option] in ticks for ticks in lists), -1], np.int8)
        ticked = pd.Categorical.from_codes(places[answers.array.codes], [NOT_TICKED, TICKED])
        columns[option] = pd.Series(ticked, answers.index)
    return columns


def _ticks(answer: str, separator: str) -> set[str]:
    """Split a cell, but not inside brackets, as in `transport (bus, train)`."""
    parts = re.split(rf"{re.escape(separator)}(?![^(]*\))", answer)
    return set(filter(None, map(str.strip, parts)))
