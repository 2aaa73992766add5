"""What every format is read into: a header above columns of cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis_lib.data.text import find_label, folded
from analysis_lib.errors import InputError, listing, suggestion

Row = list[str]
TOP_ROWS = 100
"""The header is looked for among this many rows."""

_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
_PADDING = " \t\r\n\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"
_NOTHING = pa.scalar("", pa.string())
_CELLS_AT_ONCE = 500_000
_GLANCE = 2500


@dataclass
class TextGrid:
    """Cells as the file has them. Columns are Arrow arrays, and are consumed once."""

    header: Row
    columns: Iterable[Any]
    """Text, or numbers that were stored as such: int64 without gaps, or float64."""
    first_row: int = 1
    """The number that the user's own program shows beside the first row of data."""
    delimiter: str = ""
    """Empty where numbers are stored as such."""
    codes: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each column that has value labels, the code behind each label."""


def as_title(cell: str) -> str:
    return " ".join(cell.strip(_PADDING).split())


def count_named(row: Iterable[str], expected: Iterable[str]) -> int:
    """Count the expected columns that a row names."""
    return len(set(map(folded, expected)) & {folded(as_title(cell)) for cell in row})


def likeliest_header(top: Sequence[Row], expected: list[str]) -> tuple[tuple[int, ...], int]:
    """Return how well the best of the top rows would do as a header, and its place.

    That is the first to name the most expected columns, among those too wide to be a title.
    """
    filled = [sum(bool(cell.strip()) for cell in row) for row in top]
    usual = median([count for count in filled if count] or [0])

    def merit(place: int) -> tuple[int, ...]:
        row, count = top[place], filled[place]
        named = count_named(row, expected) if expected else 0
        is_wide = count >= max(2, usual / 2)
        # A title may have a comma in it, but only a header has a cell above every column.
        below = next((len(top[at]) for at in range(place + 1, len(top)) if filled[at]), 0)
        return named, is_wide, is_wide and usual >= 2, count > 0, len(row) + 1 >= below, -place

    return max(((merit(place), place) for place in range(len(top))), default=((0,), 0))


def choose_part(
    tops: Mapping[str, Sequence[Row]], part: str | None, expected: list[str], file: str
) -> str:
    """Return the sheet or object that is named, or the only one, or the one with the columns."""
    if part is not None:
        if (found := find_label(part, tops)) is None:
            raise InputError(f'{file} has no table "{part}". {suggestion(part, tops)}')
        return found
    if not tops:
        raise InputError(f"{file} holds no table. Check the path.")
    named = {name: likeliest_header(top, expected)[0][0] for name, top in tops.items()}
    best = [name for name in tops if named[name] == max(named.values())]
    if len(best) > 1:
        raise InputError(
            f"{file} holds several tables: {listing(best)}. "
            f'Name one at the end of the path, as in "{file}#{best[0]}".'
        )
    return best[0]


def columns_of(rows: Iterable[Row], width: int) -> Iterator[Any]:
    """Turn rows into `width` columns, a batch at a time. Short rows end in empty cells."""
    rows, chunks = iter(rows), list[list[Any]]([] for _ in range(width))
    while batch := list(islice(rows, 1 + _CELLS_AT_ONCE // width)):
        cells = zip_longest([""] * width, *batch, fillvalue="")
        for column, texts in zip(chunks, cells, strict=False):
            column.append(pa.array(texts[1:], pa.string()).dictionary_encode())
    while chunks:
        yield pa.chunked_array(chunks.pop(0), pa.dictionary(pa.int32(), pa.string()))


def stripped_frame(grid: TextGrid) -> pd.DataFrame:
    """Strip the cells, and drop the empty rows and the empty columns that have no name."""
    columns: dict[int, Any] = {}
    filled_rows = np.False_
    for place, column in enumerate(grid.columns):
        cells, filled = stripped(column)
        if as_title(grid.header[place]) or filled.any():
            columns[place], filled_rows = cells, filled_rows | filled
    frame = pd.DataFrame(columns, copy=False)
    frame.columns = pd.Index([as_title(grid.header[place]) for place in columns], object)
    frame.index += grid.first_row
    pa.default_memory_pool().release_unused()
    return frame if filled_rows.all() or frame.empty else frame[filled_rows]


def is_varied(column: Any) -> bool:
    """Whether the cells of an Arrow array differ too often to be worth storing once each."""
    return len((top := column[:_GLANCE]).unique()) > 0.8 * len(top)


def stripped(column: Any) -> tuple[Any, Any]:
    """Return a column's cells, and which are filled. Spellings that recur are stored once."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if column.type in (pa.int64(), pa.float64()):
        numbers = column.to_numpy(zero_copy_only=False)
        return numbers, numbers == numbers
    if not pa.types.is_dictionary(column.type):
        if is_varied(column):
            column = pc.utf8_trim(column, _PADDING)
            return pd.array(column, _TEXT), pc.binary_length(column).to_numpy() > 0
        column = column.dictionary_encode()
    spellings = pc.utf8_trim(column.dictionary, _PADDING).dictionary_encode()
    narrow = np.min_scalar_type(-1 - len(spellings.dictionary))
    codes = spellings.indices.to_numpy().astype(narrow).take(column.indices.to_numpy())
    levels = pd.Index(pd.array(spellings.dictionary, _TEXT), copy=False)
    cells = pd.Categorical.from_codes(codes, levels, validate=False)
    return cells, codes != pc.index(spellings.dictionary, _NOTHING).as_py()
