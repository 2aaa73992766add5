"""CSV files that a spreadsheet opens safely: in UTF-8, with empty cells for None and NaN."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from analysis_lib.compute.threads import strips
from analysis_lib.data.files.numbers import PLAIN_NUMBER

_NEEDS_QUOTES = re.compile(r'["\r\n]')
_NEEDS_CARE = r'[{}"\r\n=+@-]'
_ROWS_AT_ONCE = 20_000


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_suspect = text.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + text if is_suspect and not PLAIN_NUMBER.fullmatch(text.replace(",", ".")) else text


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a short table, whose cells may be of any type."""
    path.write_bytes(csv_text(header, rows))


def csv_text(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> bytes:
    return b"".join(map(_line, [header, *rows]))


def write_columns(
    path: Path, header: Iterable[str], columns: Iterable[Any], delimiter: str = ","
) -> None:
    """Write a long table from arrays, lists or Series, each of a single type."""
    import pyarrow as pa
    import pyarrow.compute as pc

    table = pa.table({str(at): pa.array(x, from_pandas=True) for at, x in enumerate(columns)})
    with path.open("wb") as file:
        file.write(_line(header, delimiter))
        for rows in strips(len(table), _ROWS_AT_ONCE):
            cells = [_spelt_column(x.combine_chunks(), delimiter) for x in table[rows].columns]
            lines = pc.binary_join_element_wise(*cells, delimiter, null_handling="replace")
            text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
            file.writelines([text[0].as_buffer(), b"\n"])


def _line(cells: Iterable[Any], delimiter: str = ",") -> bytes:
    return (delimiter.join([_spelt(cell, delimiter) for cell in cells]) + "\n").encode()


def _spelt_column(values: Any, delimiter: str) -> Any:
    """Spell an Arrow array. Python sees only the texts that need care, and each of them once."""
    import pyarrow as pa
    import pyarrow.compute as pc

    text = values.cast(pa.string())
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        return text
    if pa.types.is_boolean(values.type):
        return pc.ascii_capitalize(text)
    suspect = pc.match_substring_regex(text, _NEEDS_CARE.format(delimiter)).fill_null(False)
    pooled = text.filter(suspect).dictionary_encode()
    spelt = pa.array([_spelt(x, delimiter) for x in pooled.dictionary.to_pylist()], pa.string())
    return pc.replace_with_mask(text, suspect, spelt.take(pooled.indices))


def _spelt(cell: Any, delimiter: str) -> str:
    if not isinstance(cell, str):
        return "" if cell is None or cell != cell else str(cell)
    text = inert(cell)
    is_plain = delimiter not in text and not _NEEDS_QUOTES.search(text)
    return text if is_plain else '"' + text.replace('"', '""') + '"'
