"""A table's columns as numbers or as answers: a study's, or new rows read as the study's were."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.arrays import Flags
from analysis_lib.data.codebook import Codebook, Variable
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.files.ticks import split_ticks, tick_name, ticks_in
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, listing

_FEWEST_STRAYS = 10


def read_columns(sheet: Sheet, names: Iterable[str], numbers: Collection[str]) -> pd.DataFrame:
    columns = {
        x: (sheet.numbers if x in numbers else sheet.categories)(x, "columns") for x in names
    }
    return pd.DataFrame(columns, copy=False)


def learnt(frame: pd.DataFrame, codebook: Codebook) -> Codebook:
    """Add to the codebook what the rows show: each column's type, and its answers or its range."""
    variables = Codebook()
    for name, column in frame.items():
        variable = codebook[name]
        if column.dtype == "category":
            given = [] if variable.separator else column.cat.categories.tolist()
            labels = set(variable.values.values())
            values = variable.values | {x: x for x in given if x not in labels}
            variables[name] = replace(variable, type=variable.type or "unordered", values=values)
        else:
            points = [column.min(), column.max(), *variable.scale]
            ends = float(np.fmin.reduce(points)), float(np.fmax.reduce(points))
            variables[name] = replace(
                variable, type="number", range=ends if np.isfinite(ends).all() else None
            )
    return variables


def tick_variables(name: str, variable: Variable) -> dict[str, Variable]:
    """Describe the yes/no columns that a column of ticks is split into."""
    return {
        tick_name(name, option): Variable(variable.label and tick_name(variable.label, option))
        for option in variable.answers.values()
    }


def with_ticks_split(
    frame: pd.DataFrame, sheet: Sheet, codebook: Codebook, active: list[str]
) -> pd.DataFrame:
    """Put a yes/no column for each option in the place of a column of ticks."""
    if not any(codebook[name].separator for name in frame):
        return frame
    is_silent, columns = frame[active].isna().all(axis=1), {}
    for name, column in frame.items():
        if not codebook[name].separator:
            columns[name] = column
            continue
        for option, ticked in split_ticks(sheet, name, codebook[name]).items():
            columns[tick_name(name, option)] = ticked.mask(is_silent)
    return pd.DataFrame(columns, copy=False)


def strays(frame: pd.DataFrame, codebook: Mapping[str, Variable], file: str) -> dict[str, Flags]:
    """Flag the values that the study never met, and refuse a file that has no others."""
    flags: dict[str, Flags] = {}
    numbers, answers = _Matches(), _Matches()
    for name, column in frame.items():
        variable = codebook.get(name, Variable())
        if variable.range and column.dtype != "category":
            low, high = variable.range
            outside = ((column < low) | (column > high)).to_numpy()
            flags[f"{name} is outside the study’s range, {low:g} to {high:g}"] = outside
            numbers.add(name, column.dropna(), outside.sum(), f"{low:g} to {high:g}")
        elif variable.answers and column.dtype == "category":
            known, given = list(variable.answers.values()), column.cat.categories.tolist()
            lists = [ticks_in([x], variable) if variable.separator else [x] for x in given]
            unseen = [[find_label(x, known) is None for x in ticks] for ticks in lists]
            if variable.separator:
                some = np.array([*map(any, unseen), False])[column.array.codes]
                flags[f"unseen answer to {name}, not counted"] = some
            every = np.array([*map(all, unseen), False])[column.array.codes]
            answers.add(name, column.dropna(), every.sum(), listing(known, 3))
    # One odd row is noted. A whole file of them was coded otherwise, or is another survey.
    telling = answers if answers.example else numbers
    if not telling.known and telling.strays >= (
        1 if answers.strays and not numbers.known else _FEWEST_STRAYS
    ):
        raise InputError(
            f"{file} does not match the data that the typology was made from: {telling.example}. "
            "Check the file, and how it is coded."
        )
    return flags


class _Matches:
    """A count of the cells that are like the study's, and of those that are not."""

    known = strays = 0
    example = ""

    def add(self, name: str, given: pd.Series, strays: int, expected: str) -> None:
        self.known, self.strays = self.known + len(given) - strays, self.strays + strays
        if len(given) and not self.example:
            self.example = f'"{name}" holds {listing(given.unique(), 3)}, and not {expected}'
