"""Delimited text: CSV, TSV and their kin."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from analysis_lib.data.files.decoding import read_as_utf8
from analysis_lib.data.files.grid import TOP_ROWS, Grid, Row, columns_of, likeliest_header
from analysis_lib.data.files.survey_headers import read_header
from analysis_lib.errors import InputError

_DELIMITERS = ",;\t|"
_END = "\0"  # no text holds it
_TOP_BYTES = 200_000


def read_delimited(path: Path, expected: list[str], encoding: str | None) -> Grid:
    """Read the rows below the header, by Arrow's fast parser if they are regular enough."""
    content = read_as_utf8(path, encoding)
    delimiter, skipped = _layout(content, expected)
    reader = _reader(islice(_lines(content), skipped, None), delimiter)
    rows = _checked(reader, skipped + 1, path.name)
    top, last_lines = [], []
    for row in islice(rows, TOP_ROWS):
        top.append(row)
        last_lines.append(skipped + reader.line_num)
    if not (filled := [row for row in top[1:] if any(row)]):
        return Grid([])
    if _starts_with_row_names(filled, len(top[0])):
        top[0] = ["", *top[0]]
    header = read_header(top)
    top, width, first = top[header.height :], len(header.names), skipped + header.height + 1
    filled = [row for row in top if any(row)]
    columns = _regular_columns(content, last_lines[header.height - 1], delimiter, width, filled)
    if columns is None:
        columns = columns_of(_within(width, chain(top, rows), first, path.name, delimiter), width)
    # In a single column, a blank line is the only way to write an empty cell.
    blank = _blank_lines(content, delimiter, skipped) if width > 1 else ()
    return Grid(header.above(columns), first, delimiter, blank, header.notes)


def _blank_lines(content: bytes, delimiter: str, skipped: int) -> Iterator[int]:
    rows = _reader(islice(_lines(content), skipped, None), delimiter)
    yield from (number for number, row in enumerate(rows, skipped + 1) if len(row) < 2)


def delimited_rows(path: Path, encoding: str | None) -> tuple[list[Row], str]:
    """Return all the rows of a small file, and its delimiter."""
    content = read_as_utf8(path, encoding)
    splits = {each: _split(_top_lines(content), each) for each in _DELIMITERS}
    # Decimal commas split more cells than the delimiter does, so the comma comes last.
    wide = [x for x in ";\t|," if 2 * sum(len(row) > 1 for row in splits[x]) >= _filled(splits[x])]
    delimiter = wide[0] if wide else " "
    return list(_checked(_reader(_lines(content), delimiter), 1, path.name)), delimiter


def _filled(rows: list[Row]) -> int:
    return sum(map(any, rows))


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=None)


def _top_lines(content: bytes) -> list[str]:
    lines = list(islice(_lines(content), TOP_ROWS))
    return lines if sum(map(len, lines)) < _TOP_BYTES else lines[: TOP_ROWS // 5]


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)


def _split(lines: list[str], delimiter: str) -> list[Row]:
    """Give each line the row that starts on it, which quotation marks may carry further."""
    rows: list[Row] = []
    with suppress(csv.Error):  # a cell too long to be one, with this delimiter
        for row in (reader := csv.reader(lines, delimiter=delimiter, skipinitialspace=True)):
            rows += [row, *[[]] * (reader.line_num - len(rows) - 1)]
    return rows


def _layout(content: bytes, expected: list[str]) -> tuple[str, int]:
    """Return the delimiter, and the number of lines above the header."""
    lines, candidates = _top_lines(content), []
    for delimiter in _DELIMITERS + " ":
        rows = _split(lines, delimiter)
        merit, place = likeliest_header(rows, expected)
        # Spaces are everywhere, so they count only if nothing else reveals the expected columns.
        if delimiter != " " or merit[0] >= 2:
            # Decimal commas also split rows, but not the header, and seldom all rows alike.
            widths = {len(row) for row in rows if any(row)}
            is_regular = len(widths) == 1 and widths != {1}
            rank = merit[0], delimiter != " ", is_regular, merit, len(rows[place]) if rows else 0
            candidates.append((rank, delimiter, place))
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _starts_with_row_names(rows: list[Row], width: int) -> bool:
    """Whether the header lacks a cell above the names of the rows, as R's does."""
    is_wider = all(len(row) == width + 1 for row in rows) and any(row[-1].strip() for row in rows)
    return is_wider and len({row[0] for row in rows}) == len(rows)


def _checked(reader: Iterator[Row], number: int, name: str) -> Iterator[Row]:
    """Yield the rows, refusing a quotation mark that swallows the rest of the file."""
    with suppress(csv.Error):
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            yield row
            number += 1
    raise InputError(f"Row {number} of {name} has an unclosed quotation mark. Close or remove it.")


def _within(
    width: int, rows: Iterable[Row], first: int, name: str, delimiter: str
) -> Iterator[Row]:
    for number, row in enumerate(rows, first):
        if len(row) > width and any(map(str.strip, row[width:])):
            raise InputError(
                f"Row {number} of {name} has more cells than the header. "
                f'Look there for a stray "{delimiter}", or name the last column.'
            )
        yield row


def _regular_columns(
    content: bytes, skipped: int, delimiter: str, width: int, top: list[Row]
) -> Iterator[Any] | None:
    """Parse rows that have `width` cells at most and plain quoting, or else return None."""
    if delimiter == " " or any(len(row) > width for row in top):
        return None
    recurring = pa.dictionary(pa.int32(), pa.string())
    types = {
        str(place): pa.string() if 2 * len(set(cells[1:])) > len(top) else recurring
        for place, cells in enumerate(zip_longest(range(width), *top))
    }
    block = max(1 << 21, 4000 * width)
    options = {
        "parse_options": arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
        "convert_options": arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
    }

    def parse(piece: Any, skip: int) -> Any:
        reading = arrow_csv.ReadOptions(skip_rows=skip, column_names=[*types], block_size=block)
        return arrow_csv.read_csv(pa.BufferReader(piece), reading, **options)

    tables: list[Any] = []
    for piece in _pieces(content, 16 * block):
        skip = 0 if tables else skipped
        try:
            tables.append(parse(piece, skip))
        except pa.ArrowInvalid:
            try:
                tables.append(parse(_padded(bytes(piece), delimiter.encode(), width), skip))
            except pa.ArrowInvalid:
                return None
    columns = pa.concat_tables(tables).columns
    if b'"' in content and any(_is_oddly_quoted(x) for column in columns for x in column.chunks):
        return None
    return (columns.pop(0) for _ in range(width))  # each is freed once it has been used


def _pieces(content: bytes, size: int) -> Iterator[memoryview]:
    """Cut a file after whole lines, since Arrow holds several copies of what it is given."""
    start = 0
    while start < len(content):
        stop = content.find(b"\n", start + size) + 1 or len(content)
        yield memoryview(content)[start:stop]
        start = stop


def _padded(content: bytes, delimiter: bytes, width: int) -> bytes:
    """End short lines in empty cells, which Arrow does not do."""
    endings = [delimiter * (width - 1 - count) + b"\n" for count in range(width)]
    lines = content.splitlines()
    return b"".join([line + endings[min(line.count(delimiter), width - 1)] for line in lines])


def _is_oddly_quoted(cells: Any) -> bool:
    """Whether a cell spans lines, as an unclosed quotation does, or has a padded quotation."""
    spellings = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    text = bytes(spellings.buffers()[2] or b"")
    return b"\n" in text or b"\r" in text or b' "' in text
