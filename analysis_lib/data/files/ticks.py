"""Cells that list all the answers that were ticked, such as `bus;train`."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.cells import distinct_codes
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import BLANKS, find_label, in_one_case

SEPARATORS = (";", "|", ",")
NOT_TICKED, TICKED = "no", "yes"
_MOST_OPTIONS = 100


def tick_separator(sheet: Sheet, column: str) -> str | None:
    """Return what separates the ticks in a column, if its cells list ticks."""
    if (declared := sheet.codebook[column].separator) is not None:
        return declared or None
    if sheet.codebook[column].has_number_codes or sheet.holds_numbers(column, "columns"):
        return None
    return separator_of(sheet.categories(column, "columns").cat.categories.tolist())


def ticks_of(sheet: Sheet, column: str) -> Variable | None:
    """Return a column's variable with the options as its answers, if its cells list ticks."""
    if (separator := tick_separator(sheet, column)) is None:
        return None
    variable = sheet.codebook[column]
    single = {code: x for code, x in variable.values.items() if len(_ticks(code, separator)) == 1}
    variable = replace(variable, type="unordered", values=single, separator=separator)
    codes = distinct_codes(sheet.stored[column], variable)[1]
    found = ticks_in([x for x in codes if x not in BLANKS and variable.label_of(x)], variable)
    kept = {code: x for code, x in single.items() if x in found or code not in variable.answers}
    return replace(variable, values=kept | {x: x for x in found if x not in kept.values()})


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


def tick_name(question: str, option: str) -> str:
    return f"{question} [{option}]"


def ticks_in(answers: list[str], variable: Variable) -> list[str]:
    """Return the options that some cells list, by code or by label, in their order."""
    assert variable.separator
    ticks = sorted({tick for answer in answers for tick in _ticks(answer, variable.separator)})
    return variable.in_order(
        set(in_one_case(list(map(variable.label_of, variable.codes_of(ticks))))) - {""}
    )


def split_ticks(sheet: Sheet, column: str, variable: Variable) -> dict[str, pd.Series]:
    """Return a yes/no column for each of a variable's answers.

    An empty cell ticks none of them, whereas a code for no answer leaves them all unknown.
    """
    cells = sheet.stored[sheet.find(column, "columns")]
    places, codes = distinct_codes(cells, variable)
    options = list(variable.answers.values())
    lists = [{find_label(x, options) for x in ticks_in([code], variable)} for code in codes]
    is_unknown = np.array([code not in BLANKS and not variable.label_of(code) for code in codes])
    ticked = {x: np.where(is_unknown, -1, [x in ticks for ticks in lists]) for x in options}
    return {
        option: pd.Series(
            pd.Categorical.from_codes(flags[places], [NOT_TICKED, TICKED]), cells.index
        )
        for option, flags in ticked.items()
    }


def _ticks(answer: str, separator: str) -> set[str]:
    """Split a cell, but not inside brackets, as in `transport (bus, train)`."""
    parts = re.split(rf"{re.escape(separator)}(?![^(]*\))", answer)
    return set(filter(None, map(str.strip, parts)))
