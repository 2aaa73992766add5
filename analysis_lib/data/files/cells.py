"""A stored column, read through its codebook: as text, as answers or as numbers.

Whatever must be looked up is looked up once for each distinct value.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.grid import is_typed, renumbered, stripped
from analysis_lib.data.files.numbers import (
    Decimal,
    are_plain_numbers,
    is_number,
    parse_numbers,
    spellings_of,
)
from analysis_lib.data.files.stored_values import column_text
from analysis_lib.data.text import BLANKS, as_label, folded, in_one_case
from analysis_lib.errors import InputError

_SAMPLE = 1000
# What a spreadsheet shows for a formula that failed. Its "#N/A" and "#NULL!" are empty cells.
_ERRORS = frozenset(
    {"#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#SPILL!", "#CALC!", "#FIELD!", "#ERROR!"}
)


def distinct_codes(cells: pd.Series, variable: Variable) -> tuple[Any, list[str]]:
    """Return each cell's place among the column's distinct codes, and those codes."""
    if is_typed(cells):
        pooled = pa.array(cells.to_numpy(), from_pandas=True).dictionary_encode("encode")
        return pooled.indices.to_numpy(), column_text(pooled.dictionary, variable.unit).to_pylist()
    spellings, places = spellings_of(
        cells if cells.dtype == "category" else cells.astype("category")
    )
    return places, variable.codes_of(list(map(as_label, spellings.to_pylist())))


def as_text(cells: pd.Series, variable: Variable) -> pd.Series:
    """Spell a column: as a categorical, unless nearly all its cells differ."""
    if variable.is_coded:
        places, codes = distinct_codes(cells, variable)
        return spelt_as(cells, places, list(map(variable.label_of, codes)))
    if not is_typed(cells):
        return cells
    text = stripped(column_text(pa.array(cells), variable.unit))
    return pd.Series(text, cells.index, name=cells.name, copy=False)


def respelt(text: pd.Series, spellings: Mapping[str, str]) -> pd.Series:
    places, found = distinct_codes(text, Variable())
    return spelt_as(text, places, [spellings.get(each, each) for each in found])


def spelt_as(cells: pd.Series, places: Any, spellings: list[str]) -> pd.Series:
    """Return a column of text, in which each cell has the spelling at its place."""
    text = stripped(pa.DictionaryArray.from_arrays(places, pa.array(spellings, pa.string())))
    return pd.Series(text, cells.index, name=cells.name, copy=False)


def as_answers(cells: pd.Series, variable: Variable, key: str) -> pd.Series:
    places, codes = distinct_codes(cells, variable)
    labels = list(map(variable.label_of, codes)) if variable.is_coded else codes
    if not _ERRORS.isdisjoint(labels):
        refuse_errors(as_text(cells, variable), (), key)
    labels = in_one_case(["" if label in BLANKS else label for label in labels])
    levels = variable.in_order(set(labels) - {""})
    place_of = {level: place for place, level in enumerate(levels)}
    places = renumbered(places, [place_of.get(label, -1) for label in labels])
    answers = pd.Categorical.from_codes(places, levels, variable.type == "ordered", validate=False)
    return pd.Series(answers, cells.index, name=cells.name, copy=False)


def holds_numbers(cells: pd.Series, variable: Variable) -> bool:
    """Unless its type is known: whether most cells are numbers, so that any others are slips.

    With value labels, each value counts once: a scale may have labels at its ends only.
    """
    if variable.type or cells.dtype.kind in "Mm":
        return variable.type == "number"
    if is_typed(cells):
        values = cells.to_numpy()
        if not variable.answers:
            parts = values[:_SAMPLE], values
            return any(not np.isnan(variable.without_missing(part)).all() for part in parts)
        if len(pd.unique(values[:_SAMPLE])) > 2 * len(variable.values) + _SAMPLE // 10:
            return True
    elif cells.dtype != "category":
        cells = cells.iloc[:: 1 + len(cells) // _SAMPLE]
    if not variable.values and are_plain_numbers(
        spellings_of(cells)[0], {*BLANKS, *variable.missing}
    ):
        return True
    places, codes = distinct_codes(cells, variable)
    counts = np.ones(len(codes), int) if variable.answers else np.bincount(places)
    common = np.argsort(-counts, kind="stable")[:_SAMPLE].tolist()
    votes = ((variable.label_of(codes[at]), counts[at]) for at in common)
    return sum(n if is_number(x) else -n for x, n in votes if x not in BLANKS | _ERRORS) > 0


def as_numbers(
    cells: pd.Series,
    variable: Variable,
    decimal: Decimal,
    delimiter: str,
    mark_elsewhere: Callable[[], Decimal],
) -> pd.Series:
    if cells.dtype.kind in "fi" and not variable.quantities:
        # Arrow reuses its memory, which takes longer to get than whole numbers do to convert.
        values = pa.array(cells.to_numpy()).cast(pa.float64(), safe=False).to_numpy()
        values = variable.without_missing(values)
        return pd.Series(values, cells.index, name=cells.name, copy=False)
    if is_typed(cells):
        decimal, delimiter = ".", ""
    if is_typed(cells) or variable.values or variable.missing_ranges:
        places, codes = distinct_codes(cells, variable)
        text = spelt_as(cells, places, list(map(variable.number_of, codes)))
        return parse_numbers(text, decimal, delimiter, (), mark_elsewhere)
    return parse_numbers(cells, decimal, delimiter, variable.missing, mark_elsewhere)


def refuse_errors(text: pd.Series, declared: Collection[str], key: str) -> None:
    """Refuse a spreadsheet's error in a column of text, unless the study has a use for it."""
    spellings, places = spellings_of(text)
    errors = pa.array([x for x in _ERRORS if folded(x) not in declared], spellings.type)
    if (found := pc.is_in(spellings, errors)).true_count:
        row = int(found.to_numpy(zero_copy_only=False)[places].argmax())
        raise InputError(
            f'Row {text.index[row]}, column "{text.name}" holds "{text.iloc[row]}", which a '
            "spreadsheet shows where a formula fails. Correct or empty it.",
            key,
        )
