"""The rows of a table, as the report names and lists them."""

from collections.abc import Iterable, Sequence
from typing import Any

from analysis_lib.arrays import Floats
from analysis_lib.report.blocks import Tabulation, Text
from analysis_lib.report.findings import Findings

MOST_SHOWN_ROWS = 60
MOST_FILED_ROWS = 50_000
"""Above this, a file with a line per row would take longer than the rest of the report."""


def row_titles(findings: Findings, rows: Iterable[int] | None = None) -> list[str]:
    """Name some rows, or all: by their id if it may be shown, and otherwise by their number."""
    names, numbers = findings.row_names, findings.row_numbers
    chosen = range(len(numbers)) if rows is None else rows
    return [names[row] if names else f"row {numbers[row]}" for row in chosen]


def row_labels(findings: Findings) -> list[Any]:
    """Return each row's id if it may be shown, and otherwise its bare number."""
    return findings.row_names or findings.row_numbers.tolist()


def row_table(
    findings: Findings,
    name: str,
    caption: str,
    titles: Sequence[str],
    values: Floats,
    style: str = ".3f",
) -> list[Tabulation]:
    """Make a table with a line per row: on the page for few rows, and as a file for more."""
    if len(values) > MOST_FILED_ROWS:
        return []
    shown = MOST_SHOWN_ROWS if len(values) <= MOST_SHOWN_ROWS else 0
    return [
        Tabulation.of_matrix(
            name, caption, "row", (row_labels(findings), titles), values, style, shown
        )
    ]


def where_filed(findings: Findings, tables: Sequence[Tabulation]) -> list[Text]:
    """Say where the tables by row are, if they are too long for the page."""
    if not tables:
        return [Text(f"Beyond {MOST_FILED_ROWS:,} rows, no file lists them one by one.", "note")]
    files = ", ".join(f"tables/{table.name}.csv" for table in tables if not table.most_shown)
    numbered = "" if findings.row_names else " Rows are numbered from 1, in the file’s order."
    return [Text(f"Row by row: {files}.{numbered}", "note")] * bool(files)
