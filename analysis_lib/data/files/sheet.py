"""A table of typed columns with its codebook, whichever program saved it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis_lib.arrays import Indices
from analysis_lib.data.codebook import Codebook, Variable
from analysis_lib.data.files.cells import (
    as_answers,
    as_numbers,
    as_text,
    holds_numbers,
    refuse_errors,
    respelt,
)
from analysis_lib.data.files.dates import checked_zone
from analysis_lib.data.files.decoding import checked_encoding
from analysis_lib.data.files.formats import read_grid, reading
from analysis_lib.data.files.grid import Grid, StsList, are_filled, as_title, is_typed, stripped
from analysis_lib.data.files.margins import refuse_footer
from analysis_lib.data.files.numbers import Decimal, evident_mark, spellings_of
from analysis_lib.data.text import as_label, find_label, folded
from analysis_lib.errors import InputError, listing, suggestion

EMPTY_ROW = "without any value"


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns. Rows are indexed by their number in the file, as a spreadsheet's."""

    stored: pd.DataFrame
    """As the file has them: numbers and codes, dates, times, or text, with "" in an empty cell."""
    name: str
    decimal: Decimal = None
    delimiter: str = ","
    id_column: str | None = None
    """The column that identifies rows, where the file or the layout says which."""
    codebook: Codebook = field(default_factory=Codebook)
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """Why some columns cannot be used."""
    skipped: Mapping[str, Indices] = field(default_factory=dict)
    """The numbers of the file's rows that are not here, by reason."""
    notes: list[str] = field(default_factory=list)
    stslist: StsList | None = None
    crossing: Mapping[str, Any] = field(default_factory=dict)
    """For counts that were crossed from people: what their weights do to the counts."""

    @classmethod
    def of(cls, grid: Grid, name: str, decimal: Decimal = None) -> Self:
        """Strip the cells, and drop the empty rows and the empty columns that have no name."""
        header, columns, codebook, unreadable, notes = [], [], Codebook(), {}, list(grid.notes)
        filled = np.zeros(1, bool)
        for column in grid.columns:
            title, cells = as_title(column.name), stripped(column.cells)
            if title or are_filled(cells).any():
                header.append(title)
                columns.append(cells)
                codebook[title] = column.variable
                notes += [column.note] * bool(column.note)
                if column.fault:
                    unreadable[title] = f'The column "{title}" of {name} {column.fault}'
                if not filled.all():
                    filled = filled | are_filled(cells)
        if not filled.any():
            raise InputError(f"{name} has no rows below its header. Check the path.")
        stored = pd.DataFrame(dict(enumerate(columns)), copy=False)
        stored.columns, stored.index = pd.Index(header, object), stored.index + grid.first_row
        skipped = {}
        if not filled.all():
            empty, stored = stored.index[~filled], stored[filled]
            if grid.first_row > 1:  # below a header, which a spreadsheet may follow with any number
                empty = empty[empty < stored.index[-1]]
            if len(empty) and len(empty := empty.difference(list(grid.blank_lines))):
                skipped[EMPTY_ROW] = empty.to_numpy()
        id_column = "" if _has_row_names(stored) else None
        described = codebook, unreadable, skipped, notes, grid.stslist
        return cls(stored, name, decimal, grid.delimiter, id_column, *described)

    def __len__(self) -> int:
        return len(self.stored)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every column as `text` gives it."""
        cells = self.stored.copy(deep=False)
        for place, (name, column) in enumerate(self.stored.items()):
            if (text := as_text(column, self.codebook[name])) is not column:
                cells.isetitem(place, text)
        return cells

    @cached_property
    def file_rows(self) -> Indices:
        """The numbers of all the file's rows, skipped or not."""
        return np.sort(np.concatenate([self.stored.index, *self.skipped.values()]))

    @cached_property
    def header(self) -> list[str]:
        return self.stored.columns.tolist()

    @cached_property
    def usable(self) -> list[str]:
        """The columns that can be read, and have a name of their own."""
        return [
            x for x, uses in Counter(self.header).items() if uses == 1 and x not in self.unreadable
        ]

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
        if found in self.unreadable:
            raise InputError(self.unreadable[found], key)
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
        """Read a column as a clean CSV file would have it: as labels, with "" for no answer."""
        cells = self._column(column, key)
        return as_text(cells, self.codebook[cells.name])

    def times(self, column: str, key: str) -> pd.Series | None:
        """Return a column's dates or times, if the file stores them as such."""
        return cells if (cells := self._column(column, key)).dtype.kind in "Mm" else None

    def _column(self, column: str, key: str) -> pd.Series:
        return self.stored[self.find(column, key)]

    def as_declared(self, columns: list[str], declared: Iterable[str] | None) -> pd.DataFrame:
        """Return some columns, with its code for each value label that is declared by its code."""
        known, texts = {folded(as_label(each)) for each in declared or ()}, {}
        for column in columns:
            cells, values = self.text(column, "columns"), self.codebook[column].values
            refuse_errors(cells, known, "columns")
            if values and not known <= set(map(folded, values.values())):
                by_code = {x: code for code, x in values.items() if folded(code) in known}
                cells = respelt(cells, {x: y for x, y in by_code.items() if folded(x) not in known})
            texts[column] = cells
        return pd.DataFrame(texts, copy=False)

    def categories(self, column: str, key: str, missing: Iterable[str] = ()) -> pd.Series:
        """Read a column as answers in their order, with NaN for no answer."""
        cells = self._column(column, key)
        return as_answers(cells, self.codebook[cells.name].with_missing(missing), key)

    def holds_numbers(self, column: str, key: str, missing: Iterable[str] = ()) -> bool:
        """Whether a column is declared as numbers, or else mostly holds them."""
        cells = self._column(column, key)
        return holds_numbers(cells, self.codebook[cells.name].with_missing(missing))

    def numbers(self, column: str, key: str, missing: Iterable[str] = ()) -> pd.Series:
        """Read a column as numbers, with NaN for no answer."""
        cells = self._column(column, key)
        variable = self.codebook[cells.name].with_missing(missing)
        try:
            return as_numbers(cells, variable, self.decimal, self.delimiter, lambda: self._mark)
        except InputError as error:
            raise InputError(str(error), error.key or key) from None

    def ids(self, column: str, key: str = "id") -> list[str]:
        """Read identifiers exactly as they are written, refusing an empty or repeated one."""
        refuse_errors(ids := self.text(column, key), (), key)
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

    @cached_property
    def _mark(self) -> Decimal:
        """The decimal mark of the columns that leave no doubt about theirs, if they agree."""
        texts = [cells for _, cells in self.stored.items() if not is_typed(cells)]
        marks = {evident_mark(spellings_of(cells)[0]) for cells in texts} - {None}
        return marks.pop() if len(marks) == 1 else None


def read_sheet(
    path: Path | str,
    expected: Iterable[str] = (),
    decimal: Decimal = None,
    key: str = "path",
    *,
    encoding: str | None = None,
    timezone: str | None = None,
) -> Sheet:
    """Read a table in any format. The header is the first row to hold most `expected` columns.

    `encoding` is that of text, and `timezone` that of R's times, where the file states none.
    """
    encoding, timezone = (
        encoding and checked_encoding(encoding),
        timezone and checked_zone(timezone),
    )
    with reading(Path(path), key, encoding) as file:
        grid = read_grid(file, list(expected), encoding, timezone)
        sheet = Sheet.of(grid, Path(path).name, decimal)
        refuse_footer(sheet.stored, sheet.name)
    if grid.delimiter:
        pa.default_memory_pool().release_unused()  # what the text took
    return sheet


def _has_row_names(stored: pd.DataFrame) -> bool:
    """Whether the first column has no name, and tells the rows apart without just counting them."""
    if stored.columns[0] or (stored.columns == "").sum() > 1:
        return False
    names = as_text(stored.iloc[:, 0], Variable()).astype(str)
    counts = (np.arange(first, first + len(names)).astype(str) for first in (0, 1))
    return names.is_unique and names.ne("").all() and not any(names.eq(x).all() for x in counts)
