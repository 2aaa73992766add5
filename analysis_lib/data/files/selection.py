"""The rows of a file that a study keeps."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags
from analysis_lib.data.files.cells import distinct_codes
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import as_label, folded
from analysis_lib.errors import InputError, suggestion

NOT_SELECTED = "not kept by where"


def rows_where(
    sheet: Sheet,
    conditions: Mapping[str, Any],
    no_answer: Callable[[str], list[str]] = lambda _: [],
) -> Sheet:
    """Keep the rows that meet every condition: a list of values, or a span `from` and `to`.

    A column's codes for `no_answer` are in no span.
    """
    if not conditions:
        return sheet
    kept = np.ones(len(sheet), bool)
    for column, wanted in conditions.items():
        name = sheet.find(column, "where")
        if isinstance(wanted, Mapping):
            kept &= _within(sheet, name, wanted, no_answer(name))
        else:
            kept &= _among(sheet, name, wanted)
    if not kept.any():
        raise InputError(f"No row of {sheet.name} meets every condition. Loosen one.", "where")
    skipped = {**sheet.skipped, NOT_SELECTED: sheet.stored.index[~kept].to_numpy()}
    return sheet if kept.all() else replace(sheet, stored=sheet.stored[kept], skipped=skipped)


def _among(sheet: Sheet, column: str, wanted: list[str]) -> Flags:
    """Values may be named by code or by label. One that nothing bears is taken for a slip."""
    variable = sheet.codebook[column]
    places, codes = distinct_codes(sheet.stored[column], variable)
    known = {*codes, *variable.values}
    labels = {code: variable.values.get(code, code) for code in known}
    kept: set[str] = set()
    for value in map(as_label, wanted):
        found = (
            {code for code, label in labels.items() if label == value}
            or known & {value}
            or {code for code, label in labels.items() if folded(label) == folded(value)}
        )
        if not found:
            choices = variable.in_order(set(labels.values()) - {""})
            raise InputError(
                f'"{column}" is never "{value}". {suggestion(value, choices)}', "where"
            )
        kept |= found
    return np.array([code in kept for code in codes])[places]


def _within(sheet: Sheet, column: str, span: Mapping[str, str | None], missing: list[str]) -> Flags:
    """Both ends are included, so `to: 2020-03` keeps all of March."""
    low, high = span.get("from"), span.get("to")
    try:
        if sheet.holds_numbers(column, "where", missing):
            numbers = sheet.numbers(column, "where", missing).to_numpy()
            return (float(low or "-inf") <= numbers) & (numbers <= float(high or "inf"))
        variable, answers = sheet.codebook[column], sheet.categories(column, "where", missing).array
        if variable.values:
            order = list(variable.values)
            first, last = (
                order.index(variable.codes_of([x])[0]) for x in (low or order[0], high or order[-1])
            )
            return answers.isin([variable.values[code] for code in order[first : last + 1]])
        if (moments := sheet.times(column, "where")) is None:
            moments = np.array([*answers.categories, "NaT"], "M8[us]")[answers.codes]
        start, end = np.datetime64(low or "0001"), np.datetime64(high or "9999")
        return (start <= np.asarray(moments)) & (np.asarray(moments) < end + 1)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            f'from and to do not fit "{column}". They take numbers, dates such as 2020-03-25, or '
            "the answers of a labelled column. Otherwise, list the values to keep.",
            "where",
        ) from None
