"""The columns of a table that is to be written, each typed and with its entry of the codebook."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.data.codebook import Codebook, Variable
from analysis_lib.data.files.cells import as_text, distinct_codes, holds_numbers
from analysis_lib.data.files.grid import is_typed
from analysis_lib.data.files.numbers import PLAIN_NUMBER
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.files.statistical import read_with_letters
from analysis_lib.data.text import BLANKS
from analysis_lib.errors import InputError

# A postcode, a telephone number, more digits than a double holds, or an amount with its unit.
_NOT_A_QUANTITY = re.compile(r"^(0\d|\+\d+$|-?\d{16,}$)|[%$€£¥]")


class OutputColumn(NamedTuple):
    name: str
    values: pd.Series
    """Numbers or codes, dates or times; or text, with "" for none."""
    variable: Variable = Variable()

    @property
    def is_text(self) -> bool:
        return not is_typed(self.values)

    @property
    def are_days(self) -> bool:
        """Whether it holds dates without a time of day."""
        known = self.values.dropna()
        return known.dtype.kind == "M" and bool((known == known.dt.normalize()).all())

    def decoded(self) -> pd.Series:
        """Return what the codes stand for, or nothing for no answer. A scale stays numbers."""
        values, variable = self.values, self.variable
        if not variable.is_coded or values.dtype.kind in "Mm":
            return values
        if self.is_text or variable.quantities or not holds_numbers(values, variable):
            return as_text(values, variable)
        return pd.Series(variable.without_missing(values.to_numpy(np.float64)), values.index)

    def numbered(self) -> "OutputColumn":
        """Give the answers of a factor the codes 1, 2 and so on, as SPSS and Stata hold them."""
        variable = self.variable
        if not (self.is_text and variable.values):
            return self
        places, found = distinct_codes(self.values, variable)
        codes = dict.fromkeys([*variable.values, *(x for x in found if x not in BLANKS)])
        numbers = {code: number for number, code in enumerate(codes, 1)}
        values = np.array([numbers.get(code, np.nan) for code in found], float)[places]
        labels = {str(n): variable.values.get(code, code) for code, n in numbers.items()}
        missing = tuple(str(n) for code, n in numbers.items() if not variable.label_of(code))
        variable = replace(variable, values=labels, missing=missing, missing_ranges=())
        return OutputColumn(self.name, pd.Series(values, self.values.index), variable)


def columns_of_sheet(sheet: Sheet, keeps_text: bool) -> Iterator[OutputColumn]:
    """Yield the columns that can be read. Text becomes numbers where that loses nothing."""
    bare = replace(sheet, codebook=Codebook())  # so that codes for no answer stay
    for name, cells in sheet.stored.items():
        if name in sheet.unreadable:
            continue
        variable = sheet.codebook[name]
        if not (keeps_text or is_typed(cells)):
            cells = _as_numbers(bare, cells, variable)
        yield OutputColumn(name, cells, variable)


def _as_numbers(sheet: Sheet, cells: pd.Series, variable: Variable) -> pd.Series:
    """Only delimited text is read so: any other format had the means to store a number."""
    spellings = [text for text in cells.unique() if text not in BLANKS]
    codes = [*variable.values]
    if not (sheet.delimiter and spellings and all(map(PLAIN_NUMBER.fullmatch, codes))):
        return cells
    if variable.separator or any(map(_NOT_A_QUANTITY.search, spellings)):
        return cells
    try:
        return sheet.numbers(str(cells.name), "path")
    except InputError:
        return cells


def with_lettered_codes(
    columns: list[OutputColumn], path: Path, encoding: str | None
) -> list[OutputColumn]:
    """Give the missing values .a to .z of Stata or SAS numbers, above those of their column."""
    cells, about = read_with_letters(path, encoding)

    def coded(column: OutputColumn) -> OutputColumn:
        name, values, variable = column
        if not (letters := about.missing_user_values.get(name)) or values.dtype.kind != "f":
            return column
        highest = np.nanmax(np.abs([1, *values.unique(), *variable.scale]))
        first = 10 ** len(f"{highest:.0f}") + 1
        codes = {letter: first + place for place, letter in enumerate(sorted(letters))}
        labels = {str(code): variable.values.get(f".{x}", f".{x}") for x, code in codes.items()}
        variable = replace(variable, values=variable.answers | labels, missing=tuple(labels))
        return OutputColumn(
            name, values.fillna(pd.Series(map(codes.get, cells[name]), dtype=float)), variable
        )

    return list(map(coded, columns))


def free_name(name: str, taken: Iterable[str], fit: Callable[[str, str], str] = str.__add__) -> str:
    """Return a name that no other has in any case, with an ending such as _2 if need be."""
    others = set(map(str.casefold, taken))
    names = (fit(name, ending) for ending in chain([""], (f"_{n}" for n in count(2))))
    return next(each for each in names if each.casefold() not in others)


def cluster_column(name: str, clusters: Any, names: list[str]) -> OutputColumn:
    """Label clusters that are numbered from 1, with NaN for a row that has none."""
    labels = {str(number): label for number, label in enumerate(names, 1)}
    values = pd.Series(clusters).astype(float)
    return OutputColumn(name, values, Variable("Cluster", "unordered", labels))


def narrowed(numbers: pd.Series) -> pd.Series:
    """Return whole numbers as such, even if some are missing."""
    if numbers.dtype.kind != "f":
        return numbers
    are_whole = (numbers == numbers.round()) & (numbers.abs() < 2**53)
    return numbers.astype("Int64") if (are_whole | numbers.isna()).all() else numbers
