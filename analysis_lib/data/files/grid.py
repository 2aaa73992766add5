"""What every format is read into: a header above columns of cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from statistics import median
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis_lib.arrays import Flags
from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.stored_values import KEPT_TYPES, in_one_piece, is_varied
from analysis_lib.data.text import find_label, folded
from analysis_lib.errors import InputError, listing, suggestion

Row = list[str]
TOP_ROWS = 100
"""The header is looked for among this many rows."""

_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
_PADDING = " \t\r\n\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"
_NOTHING = pa.scalar("", pa.string())
_CELLS_AT_ONCE = 500_000


class Column(NamedTuple):
    """The cells of a column, with what the file says of them."""

    name: str
    cells: Any
    """An Arrow array: of text without nulls, or of one of `KEPT_TYPES`."""
    variable: Variable = Variable()
    fault: str = ""
    """Why it cannot be used, as the end of a sentence that begins with its name."""
    note: str = ""

    def labelled(self, label: str) -> Self:
        return (
            self._replace(variable=replace(self.variable, label=as_title(label))) if label else self
        )

    @classmethod
    def unreadable(cls, name: str, length: int, fault: str) -> Self:
        return cls(name, pa.repeat(_NOTHING, length), fault=fault)

    @classmethod
    def nested(cls, name: str, length: int) -> Self:
        return cls.unreadable(name, length, "holds lists or tables. Unnest it, or leave it out.")


class StsList(NamedTuple):
    """What TraMineR keeps with a sequence object."""

    columns: list[str]
    alphabet: list[str]
    labels: list[str]
    colours: list[str]
    void: str
    nr: str
    """The marks of a cell after the end of a sequence, and of a missing state."""
    start: int
    weights: str | None
    """The name of the column that its weights were put in."""


@dataclass
class Grid:
    """A table as the file has it. Its columns are consumed once."""

    columns: Iterable[Column]
    first_row: int = 1
    """The number that the user's own program shows beside the first row of data."""
    delimiter: str = ""
    """Empty where numbers are stored as such."""
    blank_lines: Iterable[int] = ()
    """Their row numbers, found on demand. Unlike rows of empty cells, they are no cases."""
    notes: list[str] = field(default_factory=list)
    stslist: StsList | None = None


def as_title(cell: str) -> str:
    return " ".join(cell.strip(_PADDING).split())


def is_surveymonkey(header: Row) -> bool:
    """Whether a row is SurveyMonkey's first, which leaves a gap above each further item."""
    return [folded(x).replace(" ", "") for x in header[:2]] == ["respondentid", "collectorid"]


def count_named(row: Iterable[str], expected: Iterable[str]) -> int:
    """Count the expected columns that a row names."""
    return len(set(map(folded, expected)) & {folded(as_title(cell)) for cell in row})


def likeliest_header(top: Sequence[Row], expected: list[str]) -> tuple[tuple[int, ...], int]:
    """Return how well the best of the top rows would do as a header, and its place.

    That is the first to name the most expected columns, among those too wide to be a title.
    """
    if top and is_surveymonkey(top[0]):
        return (len(expected), 1, 1, 1, 1, 0), 0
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


def stripped(column: Any) -> Any:
    """Return an Arrow array for pandas, without padding. Spellings that recur are stored once."""
    if column.type in KEPT_TYPES:
        return column.to_numpy(zero_copy_only=False)
    if not pa.types.is_dictionary((column := in_one_piece(column)).type):
        if is_varied(column):
            return pd.array(pc.utf8_trim(column, _PADDING), _TEXT)
        column = column.dictionary_encode()
    spellings = pc.utf8_trim(column.dictionary, _PADDING).dictionary_encode()
    codes = column.indices.to_numpy()
    if len(spellings.dictionary) < len(spellings):
        codes = renumbered(codes, spellings.indices.to_numpy())
    levels = pd.Index(pd.array(spellings.dictionary, _TEXT), copy=False)
    return pd.Categorical.from_codes(codes, levels, validate=False)


def renumbered(places: Any, new_places: Any) -> Any:
    """Look up each place's new one, in the narrowest type that pandas keeps codes in."""
    new_places = np.asarray(new_places).astype(np.min_scalar_type(-2 - len(new_places)))
    if new_places.dtype != np.int8:
        return new_places.take(places)
    # Several times faster than `take`, which first widens each place to eight bytes.
    return np.frombuffer(
        bytearray(places.astype(np.int8)).translate(bytes(new_places).ljust(256)), np.int8
    )


def are_filled(cells: Any) -> Flags:
    """Flag the cells that are not empty, in what `stripped` returned."""
    return ~pd.isna(cells) if is_typed(cells) else np.asarray(cells != "")


def is_typed(cells: Any) -> bool:
    """Whether a column holds numbers, dates or times, and not text."""
    return cells.dtype.kind in "fiMm"
