"""A file of rows and columns, as text, whichever way a spreadsheet saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis_lib.data.decoding import read_text
from analysis_lib.data.numbers import Decimal, is_number, parse_numbers
from analysis_lib.data.text import BLANKS, as_label, find_label, natural_order
from analysis_lib.errors import InputError, listing, suggestion

_DELIMITERS = ",;\t|"
_TOP_LINES = 60


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of text. Rows are indexed by their number in the file, as a spreadsheet's."""

    cells: pd.DataFrame
    name: str
    decimal: Decimal = None
    delimiter: str = ","
    id_column: str | None = None
    """The column that identifies rows, where the layout itself says which."""

    def __len__(self) -> int:
        return len(self.cells)

    def find(self, column: str, key: str) -> str:
        """Return the header's spelling of the column that the setting `key` names."""
        header = list(self.cells.columns)
        if (found := find_label(column.strip(), header)) is None:
            raise InputError(
                f'{self.name} has no column "{column}". {suggestion(column, filter(None, header))}',
                key,
            )
        if header.count(found) > 1:
            raise InputError(f'{self.name} has two columns "{found}". Rename one.', key)
        return found

    def select(self, columns: Iterable[str] | Mapping[str, str], key: str) -> list[str]:
        """Return the columns of a list, or those that a span runs `from` and `to`."""
        if isinstance(columns, Mapping):
            header = list(self.cells.columns)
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
        return self.cells[self.find(column, key)]

    def categories(self, column: str, key: str, missing: Iterable[str] = ()) -> pd.Series:
        """Read a column as categories in their natural order, with NaN for empty cells."""
        cells = self.text(column, key)
        places, spellings = cells.factorize()
        labels = [as_label(spelling) for spelling in spellings]
        levels = natural_order(set(labels) - BLANKS - set(map(as_label, missing)))
        code_of = {level: code for code, level in enumerate(levels)}
        codes = np.array([code_of.get(label, -1) for label in labels])[places]
        return pd.Series(pd.Categorical.from_codes(codes, levels), cells.index, name=cells.name)

    def holds_numbers(self, column: str, key: str, missing: Iterable[str] = ()) -> bool:
        """Whether most of a column's filled cells are numbers, so that any others are slips."""
        cells = self.text(column, key)
        filled = cells[~cells.isin([*BLANKS, *missing])]
        spread = filled.iloc[:: max(1, len(filled) // 1000)].tolist()
        return 2 * sum(map(is_number, spread)) > len(spread)

    def numbers(self, column: str, key: str, missing: Iterable[str] = ()) -> pd.Series:
        """Read a column as numbers, with NaN for empty cells and for the `missing` codes."""
        try:
            return parse_numbers(self.text(column, key), self.decimal, self.delimiter, missing)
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
        return ids.tolist()


def read_sheet(
    path: Path | str, expected: Iterable[str] = (), decimal: Decimal = None, key: str = "path"
) -> Sheet:
    """Read delimited text. The header is the first line that holds most `expected` columns."""
    path = Path(path)
    lines = io.StringIO(read_text(path, key), newline=None)
    top = [lines.readline() for _ in range(_TOP_LINES)]
    skipped, delimiter = _find_header(top, list(expected))
    lines.seek(0)
    cells = _parse(lines, skipped, delimiter, path.name, key)
    if cells.empty:
        raise InputError(f"{path.name} has no rows below its header. Check the path.", key)
    return Sheet(cells, path.name, decimal, delimiter)


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _find_header(top: list[str], expected: list[str]) -> tuple[int, str]:
    """Return the number of lines above the header, and the delimiter."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = [[cell.strip() for cell in _split(line, delimiter)] for line in top]
        filled = [sum(map(bool, row)) for row in rows]
        usual = np.median([count for count in filled if count] or [0])
        for place, row in enumerate(rows):
            matches = sum(find_label(name, row) is not None for name in expected[:20])
            is_wide = filled[place] >= max(2, usual / 2)
            rank = matches, is_wide, is_wide and usual >= 2, bool(filled[place]), -place, len(row)
            candidates.append((rank, place, delimiter))
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _parse(lines: io.StringIO, skipped: int, delimiter: str, name: str, key: str) -> pd.DataFrame:
    for _ in range(skipped):
        lines.readline()
    rows = csv.reader(iter(lines.readline, ""), delimiter=delimiter, skipinitialspace=True)
    header = [" ".join(cell.split()) for cell in next(rows, [])]  # it may span several lines
    start = lines.tell()
    first = next((row for row in rows if any(row)), [])
    lines.seek(start)
    if not first:
        return pd.DataFrame()
    # One spare column receives what trails the last named one.
    width = max(len(header), len(first)) + 1
    try:
        cells = pd.read_csv(
            lines,
            sep=delimiter,
            names=range(width),
            index_col=False,
            dtype=object,  # as "category", 007 would become 7
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        detail = re.sub(
            r"(line|row) (\d+)", lambda at: f"row {int(at[2]) + skipped + 1}", str(error)
        )
        raise InputError(
            f"{name} is not a regular table ({detail.split('error: ')[-1].strip()}). "
            f'Look there for a stray "{delimiter}" or an unclosed quotation mark.',
            key,
        ) from None
    cells.index += skipped + 2
    cells = pd.DataFrame({place: _stripped(cells[place]) for place in cells})
    filled = cells != ""
    cells, filled = cells[filled.any(axis=1)], filled[filled.any(axis=1)]
    if len(first) == len(header) + 1 and filled[len(header)].all():
        header = ["", *header]  # R leaves the column of row names out of the header
    if len(long := cells.index[filled.iloc[:, len(header) :].any(axis=1)]):
        raise InputError(
            f"Row {listing(long, quote=False)} of {name} has more cells than the header. "
            f'Look there for a stray "{delimiter}".',
            key,
        )
    kept = [place for place, title in enumerate(header) if title or filled[place].any()]
    return cells[kept].set_axis([header[place] for place in kept], axis=1)


def _stripped(column: pd.Series) -> pd.Series:
    """Strip a column's cells, and store each spelling once."""
    cells, spellings = column.factorize()
    places, distinct = pd.factorize(np.array([text.strip() for text in spellings], object))
    return pd.Series(pd.Categorical.from_codes(places[cells], distinct), column.index)
