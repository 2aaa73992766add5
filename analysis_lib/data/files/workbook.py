"""Workbooks: Excel's, and OpenDocument's."""

from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from analysis_lib.data.files.grid import (
    TOP_ROWS,
    Row,
    TextGrid,
    choose_part,
    columns_of,
    likeliest_header,
)
from analysis_lib.data.files.stored_values import value_text


def read_workbook(path: Path, part: str | None, expected: list[str]) -> TextGrid:
    """Read the rows below the header of one sheet."""
    if not (rows := workbook_rows(path, part, expected)):
        return TextGrid([], [])
    place = likeliest_header(rows[:TOP_ROWS], expected)[1]
    return TextGrid(rows[place], columns_of(rows[place + 1 :], len(rows[place])), place + 2)


def workbook_rows(path: Path, part: str | None, expected: list[str]) -> list[Row]:
    """Return all the rows of one sheet. Hidden and empty sheets count only if they are named."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = {
        each.name: book.get_sheet_by_name(each.name, load_merged_cells=False)
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
        and (part or each.visible == SheetVisibleEnum.Visible)
    }
    tops = {name: _rows(each, TOP_ROWS) for name, each in sheets.items() if part or each.height}
    return _rows(sheets[choose_part(tops, part, expected, path.name)])


def _rows(sheet: Any, most: int | None = None) -> list[Row]:
    rows = sheet.to_python(skip_empty_area=False, nrows=most)
    return [list(map(value_text, row)) for row in rows]
