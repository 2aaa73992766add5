"""The workbook: the profile table, a list of contents, and a sheet for each other table."""

import re
from collections.abc import Iterator
from math import ceil, floor, isfinite, log10
from pathlib import Path
from typing import Any

from analysis_lib.data.files.excel_output import MOST_COLUMNS, Book, new_book, put
from analysis_lib.data.text import file_name
from analysis_lib.report.blocks import ArrayRows, Heading, Section, Tabulation, walk
from analysis_lib.report.exports import quality_table
from analysis_lib.report.findings import Findings
from analysis_lib.report.workbook.profile_sheet import (
    HEADER,
    LINE_HEIGHT,
    MUTED,
    lines_in,
    write_profile,
)
from analysis_lib.report.workbook.questions import banner_of, questions_of
from analysis_lib.settings.dataset import DatasetSettings

MOST_CELLS = 20_000
"""A larger table would slow every run, and nobody reads it by eye."""
_WIDEST, _NARROWEST, _CAPTION_WIDTH, _PAGE_WIDTH = 70, 9, 90, 200  # in letters
_HIGHEST = 409  # points; Excel's limit
_FIXED_POINT = re.compile(r"(\+?)(,?)(?:\.(\d+)([f%])|d?)")
_NAMED_FORMATS = {"p": '[<0.001]"< 0.001";0.000', "share": "0%"}


def write_workbook(
    path: Path, findings: Findings, settings: DatasetSettings, title: str, sections: list[Section]
) -> None:
    tables = [(part, x, f"tables/{x.name}.csv") for part, x in _tables_in(sections)]
    tables.append(("Every index of every solution", quality_table(findings), "quality.csv"))
    with new_book(path) as book:
        questions = questions_of(findings, settings)
        are_counts = settings.kind == "contingency"
        bases = questions[0].bases if are_counts else banner_of(findings).bases()
        write_profile(book, title, list(findings.chosen.names), bases, questions)
        contents, rows = book.sheet("Contents"), []
        for part, table, file in tables:
            if reason := _why_left_out(table, settings.show_ids):
                rows.append([table.name, part, f"In {file} only: {reason}.", ""])
            else:
                sheet = book.sheet(file_name(table.name))
                caption = table.caption or table.name.replace("-", " ").capitalize() + "."
                _write_table(book, sheet, table, caption)
                rows.append([sheet.name, part, caption, f"internal:'{sheet.name}'!A1"])
        _write_contents(book, contents, title, rows)


def _tables_in(sections: list[Section]) -> Iterator[tuple[str, Tabulation]]:
    """Yield each table, with the title of its section and the last heading above it."""
    for section in sections:
        part = section.title
        for block in walk([section]):
            if isinstance(block, Heading):
                part = f"{section.title}: {block.text}"
            elif isinstance(block, Tabulation):
                yield part, block


def _why_left_out(table: Tabulation, shows_ids: bool) -> str:
    rows: Any = table.rows
    if isinstance(rows, ArrayRows):
        if not shows_ids:
            return "it has the id of every case, and show_ids is off"
        rows = rows.names
    is_large = len(rows) * len(table.columns) > MOST_CELLS or len(table.columns) > MOST_COLUMNS
    return f"it has {len(rows):,} rows of {len(table.columns):,} columns" * is_large


def _write_contents(book: Book, sheet: Any, title: str, rows: list[list[str]]) -> None:
    columns = dict.fromkeys(["sheet", "part of the report", "what it shows"], "")
    _write_table(book, sheet, Tabulation("", "", columns, [row[:3] for row in rows]), title)
    style = book.style(font_color="#1b5a96", underline=True, valign="top", indent=1)
    for row, (name, *_, link) in enumerate(rows, 2):
        if link:
            sheet.write_url(row, 0, link, style, name)
        else:
            put(sheet, row, 0, name, book.style(**MUTED, valign="top", indent=1))


def _write_table(book: Book, sheet: Any, table: Tabulation, caption: str) -> None:
    """Write the caption, the header below it, and the values whole, in the report's formats."""
    rows, widths, marked = list(table.rows), [], set(table.marked)
    lines = dict[int, int]()
    for column, (title, style) in enumerate(table.columns.items()):
        cells = [title, *(row[column] for row in rows)]
        texts = {row: cell for row, cell in enumerate(cells, 1) if isinstance(cell, str)}
        needs = [*map(len, title.split()), len(title) / 3, *(len(x) for x in [*texts.values()][1:])]
        widths.append(width := min(1.1 * max(_NARROWEST, *needs) + 3, _WIDEST))
        sheet.set_column(column, column, width)
        for row, text in texts.items():
            lines[row] = max(lines.get(row, 1), lines_in(text, width - 2))
        look = {"align": "left" if 2 * len(texts) > len(cells) + 1 else "right", "indent": 1}
        put(sheet, 1, column, title, book.style(**HEADER, **look))
        look |= {"valign": "top", "text_wrap": True}
        fixed, styles = excel_format(style), dict[tuple[str, bool], Any]()
        for row, cell in enumerate(cells[1:]):
            if (key := (fixed or _four_digits(cell), row in marked)) not in styles:
                styles[key] = book.style(**look, num_format=key[0], bold=key[1])
            put(sheet, row + 2, column, cell, styles[key])
    for row in filter(lambda row: lines[row] > 1, lines):
        sheet.set_row(row, min(LINE_HEIGHT * lines[row], _HIGHEST))
    # The caption runs on over empty columns, so that a narrow table does not fold it.
    spare = max(0, round((_CAPTION_WIDTH - sum(widths)) / 9))
    style = book.style(bold=True, text_wrap=True, valign="top")
    sheet.merge_range(0, 0, 0, max(len(widths) + spare - 1, 1), "", style)
    put(sheet, 0, 0, caption, style)
    sheet.set_row(0, LINE_HEIGHT * lines_in(caption, max(sum(widths), _CAPTION_WIDTH)) + 6)
    sheet.freeze_panes(2, 0)
    sheet.repeat_rows(1)
    sheet.set_landscape()
    sheet.fit_to_pages(ceil(sum(widths) / _PAGE_WIDTH), 0)


def _four_digits(cell: Any) -> str:
    """Return the format of a number of any size."""
    if not isinstance(cell, float) or not isfinite(cell) or cell.is_integer():
        return "General"
    decimals = 3 - floor(log10(abs(cell)))
    return "0.000E+00" if decimals > 7 else f"#,##0.{'0' * decimals}".rstrip(".")


def excel_format(style: str) -> str:
    """Translate a format of the report, such as `+,.2f`, if it has a fixed number of decimals."""
    if not style or not (parts := _FIXED_POINT.fullmatch(style)):
        return _NAMED_FORMATS.get(style, "")
    sign, groups, digits, unit = parts.groups()
    decimals = "0" * int(digits or 0)
    number = ("#,##0" if groups else "0") + f".{decimals}".rstrip(".") + "%" * (unit == "%")
    return f"+{number};-{number};{number}" if sign else number
