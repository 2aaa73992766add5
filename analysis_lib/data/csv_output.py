"""CSV files that a spreadsheet opens safely."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_PLAIN_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _PLAIN_NUMBER.fullmatch(text):
        return "'" + text
    return text


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a table in UTF-8, with empty cells for None and NaN."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(inert, header))
        writer.writerows(
            [
                inert(cell) if isinstance(cell, str) else cell if cell == cell else None
                for cell in row
            ]
            for row in rows
        )
