"""A file of rows and columns, as text, whichever program saved it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis_lib.data.files.formats import read_grid, reading
from analysis_lib.data.files.grid import as_title, stripped, stripped_frame
from analysis_lib.data.files.margins import refuse_footer
from analysis_lib.data.files.numbers import (
    Decimal,
    are_plain_numbers,
    evident_mark,
    is_number,
    parse_numbers,
    spellings_of,
    without_codes,
)
from analysis_lib.data.files.stored_values import column_text
from analysis_lib.data.text import BLANKS, as_label, find_label, folded, in_one_case, natural_order
from analysis_lib.errors import InputError, listing, suggestion

_SAMPLE = 1000


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of text. Rows are indexed by their number in the file, as a spreadsheet's."""

    stored: pd.DataFrame
    """As `cells`, but numbers that the file stored as such stay so until their text is needed."""
    name: str
    decimal: Decimal = None
    delimiter: str = ","
    id_column: str | None = None
    """The column that identifies rows, where the layout itself says which."""
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column that has value labels, the code behind each label. Cells hold the labels."""

    def __len__(self) -> int:
        return len(self.stored)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Text: categorical, but for the columns in which nearly all cells differ."""
        cells = self.stored.copy(deep=False)
        for place, dtype in enumerate(cells.dtypes):
            if dtype.kind in "fi":
                cells.isetitem(place, _as_text(cells.iloc[:, place]))
        return cells

    @cached_property
    def header(self) -> list[str]:
        return self.stored.columns.tolist()

    def find(self, column: str, key: str) -> str:
        """Return the header's spelling of the column that the setting `key` names."""
        header = self.header
        if (found := column if column in header else find_label(as_title(column), header)) is None:
            raise InputError(
                f'{self.name} has no column "{column}". {suggestion(column, filter(None, header))}',
                key,
            )
        if not self.stored.columns.is_unique and header.count(found) > 1:
            raise InputError(f'{self.name} has two columns "{found}". Rename one.', key)
        return found

    def select(self, columns: Iterable[str] | Mapping[str, str], key: str) -> list[str]:
        """Return the columns of a list, or those that a span runs `from` and `to`."""
        if isinstance(columns, Mapping):
            header = self.header
            first, last = (header.index(self.find(columns[end], key)) for end in ("from", "to"))
            if first > last:
                raise InputError(
                    f'"{header[first]}" comes after "{header[last]}" in {self.name}. '
                    "Swap from and to, or list the columns.",
                    key,
                )
            columns = header[first : last + 1]
        found = [self.find(column, key) for column in columns]
        if twice := [column for column, count in Counter(found).items() if count > 1]:
            raise InputError(f"{listing(twice)} is listed twice. List each column once.", key)
        return found

    def text(self, column: str, key: str) -> pd.Series:
        return _as_text(self._column(column, key))

    def _column(self, column: str, key: str) -> pd.Series:
        return self.stored[self.find(column, key)]

    def as_declared(self, columns: list[str], declared: Iterable[str] | None) -> pd.DataFrame:
        """Return some columns, with its code for each value label that is declared by its code."""
        cells, known = self.cells[columns], {folded(as_label(each)) for each in declared or ()}
        for column in filter(self.codes.get, columns):
            codes = self.codes[column].items()
            by_code = {x: code for x, code in codes if folded(code) in known}
            if not known <= set(map(folded, self.codes[column])):
                by_code = {x: code for x, code in by_code.items() if folded(x) not in known}
                cells = cells.assign(**{column: _respelt(cells[column], by_code)})
        return cells

    def categories(self, column: str, key: str, missing: Iterable[str] = ()) -> pd.Series:
        """Read a column as categories in their natural order, with NaN for empty cells."""
        cells = self.text(column, key)
        spellings, places = spellings_of(_as_categories(cells))
        blanks = self._blanks(cells, missing)
        labels = ["" if x in blanks else x for x in map(as_label, spellings.to_pylist())]
        labels = in_one_case(labels)
        levels = natural_order(set(labels) - {""})
        code_of = {level: code for code, level in enumerate(levels)}
        narrow = np.min_scalar_type(-1 - len(levels))
        codes = np.array([code_of.get(label, -1) for label in labels], narrow).take(places)
        answers = pd.Categorical.from_codes(codes, levels, validate=False)
        return pd.Series(answers, cells.index, name=cells.name, copy=False)

    def holds_numbers(self, column: str, key: str, missing: Iterable[str] = ()) -> bool:
        """Whether most of a column's filled cells are numbers, so that any others are slips.

        With value labels, each value counts once: a scale may have labels at its ends only.
        """
        cells = self._column(column, key)
        if cells.dtype.kind in "fi":
            return not np.isnan(without_codes(cells.to_numpy(), missing)).all()
        blanks = self._blanks(cells, missing)
        if cells.dtype.name != "category":
            cells = cells.iloc[:: 1 + len(cells) // _SAMPLE]
        if are_plain_numbers(spellings_of(cells)[0], blanks):
            return True
        spellings, places = spellings_of(_as_categories(cells))
        counts = np.bincount(places).clip(max=1 if self.codes.get(cells.name) else len(cells))
        common = np.argsort(-counts, kind="stable")[:_SAMPLE]
        votes = zip(spellings.take(common).to_pylist(), counts[common].tolist(), strict=True)
        return sum(n if is_number(x) else -n for x, n in votes if as_label(x) not in blanks) > 0

    def numbers(self, column: str, key: str, missing: Iterable[str] = ()) -> pd.Series:
        """Read a column as numbers, with NaN for empty cells and for the `missing` codes."""
        cells, missing = self._column(column, key), list(missing)
        if cells.dtype.kind in "fi":
            values = without_codes(cells.to_numpy(np.float64), missing)
            return pd.Series(values, cells.index, name=cells.name, copy=False)
        if codes := self.codes.get(cells.name):
            cells = _respelt(cells, {x: "" if x in missing else code for x, code in codes.items()})
        try:
            return parse_numbers(cells, self.decimal, self.delimiter, missing, lambda: self._mark)
        except InputError as error:
            raise InputError(str(error), error.key or key) from None

    def ids(self, column: str, key: str = "id") -> list[str]:
        """Read identifiers exactly as they are written, refusing an empty or repeated one."""
        ids = self.text(column, key)
        if len(empty := ids.index[ids == ""]):
            raise InputError(
                f"Row {listing(empty, quote=False)} of {self.name} has no id. Give each row one.",
                key,
            )
        if len(repeated := ids[ids.duplicated()]):
            rows = ids.index[ids == repeated.iloc[0]]
            raise InputError(
                f"Rows {listing(rows, quote=False)} of {self.name} have the same id, "
                f'"{repeated.iloc[0]}". Give each row its own, or remove the key to number them.',
                key,
            )
        return pa.array(ids.astype(str)).to_pylist()

    def _blanks(self, cells: pd.Series, missing: Iterable[str]) -> set[str]:
        """Return the spellings of an empty cell. A value may be missing by label or by code."""
        named = set(map(as_label, missing))
        labels = {x for x, code in self.codes.get(cells.name, {}).items() if code in named}
        return {*BLANKS, *named, *labels}

    @cached_property
    def _mark(self) -> Decimal:
        """The decimal mark of the columns that leave no doubt about theirs, if they agree."""
        marks = {evident_mark(spellings_of(cells)[0]) for _, cells in self.cells.items()} - {None}
        return marks.pop() if len(marks) == 1 else None


def read_sheet(
    path: Path | str, expected: Iterable[str] = (), decimal: Decimal = None, key: str = "path"
) -> Sheet:
    """Read a table in any format. The header is the first row to hold most `expected` columns."""
    path = Path(path)
    with reading(path, key):
        grid = read_grid(path, list(expected))
        cells = stripped_frame(grid)
        if cells.empty:
            raise InputError(f"{path.name} has no rows below its header. Check the path.")
        refuse_footer(cells, path.name)
    return Sheet(cells, path.name, decimal, grid.delimiter, codes=grid.codes)


def _as_text(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind not in "fi":
        return cells
    return pd.Series(stripped(column_text(pa.array(cells)))[0], cells.index, name=cells.name)


def _as_categories(cells: pd.Series) -> pd.Series:
    return cells if cells.dtype.name == "category" else cells.astype("category")


def _respelt(cells: pd.Series, spellings: Mapping[str, str]) -> pd.Series:
    return _as_categories(cells).map(lambda x: spellings.get(x, x)).astype("category")
