"""CSV files that a spreadsheet opens safely."""

import re
from collections.abc import Iterable
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from analysis_lib.data.files.numbers import PLAIN_NUMBER

_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_NEEDS_CARE = re.compile(r'[,"\r\n=+@-]')
_ROWS_AT_ONCE = 500


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    is_suspect = text.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + text if is_suspect and not PLAIN_NUMBER.fullmatch(text.replace(",", ".")) else text


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a table in UTF-8, with empty cells for None and NaN."""
    rows = iter(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(_spelt, header)) + "\n")
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            columns = map(_spelt_column, zip_longest(*batch))
            file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _spelt_column(cells: tuple[Any, ...]) -> Iterable[str]:
    """Spell each distinct value once, and harmless text not at all."""
    is_text = isinstance(cells[0], str) and set(map(type, cells)) == {str}
    if is_text and not _NEEDS_CARE.search("".join(cells)):
        return cells
    return map({cell: _spelt(cell) for cell in set(cells)}.__getitem__, cells)


def _spelt(cell: Any) -> str:
    if not isinstance(cell, str):
        return "" if cell is None or cell != cell else str(cell)
    text = inert(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
