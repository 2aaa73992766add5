"""Workbooks: Excel's, and OpenDocument's."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from analysis_lib.data.files.grid import TOP_ROWS, Grid, Row, choose_part, likeliest_header
from analysis_lib.data.files.stored_values import MOMENT, kept, value_text
from analysis_lib.data.files.survey_headers import read_header


def read_workbook(path: Path, part: str | None, expected: list[str]) -> Grid:
    """Read the rows below the header of one sheet."""
    if not (rows := _values(_chosen_sheet(path, part, expected))):
        return Grid([])
    top = _as_text(rows[:TOP_ROWS])
    place = likeliest_header(top, expected)[1]
    header = read_header(top[place:])
    if not (rows := rows[place + header.height :]):
        return Grid([])
    columns = header.above(map(_column, zip(*rows, strict=True)))
    return Grid(columns, place + header.height + 1, notes=header.notes)


def workbook_rows(path: Path, part: str | None, expected: list[str]) -> list[Row]:
    """Return all the rows of one sheet."""
    return _as_text(_values(_chosen_sheet(path, part, expected)))


def _chosen_sheet(path: Path, part: str | None, expected: list[str]) -> Any:
    """Hidden and empty sheets count only if they are named."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    sheets = {
        each.name: book.get_sheet_by_name(each.name, load_merged_cells=False)
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
        and (part or each.visible == SheetVisibleEnum.Visible)
    }
    tops = {name: _as_text(_values(x, TOP_ROWS)) for name, x in sheets.items() if part or x.height}
    return sheets[choose_part(tops, part, expected, path.name)]


def _values(sheet: Any, most: int | None = None) -> list[list[Any]]:
    return sheet.to_python(False, most, preserve_errors=True, empty_as_none=True)


def _as_text(rows: list[list[Any]]) -> list[Row]:
    return [list(map(_spelt, row)) for row in rows]


def _spelt(value: Any) -> str:
    return value.value if isinstance(value, CellError) else value_text(value)


def _column(values: Sequence[Any]) -> Any:
    """Keep the type of a column whose cells share one. Any other is text."""
    types = set(map(type, values)) - {type(None)}
    if types == {date, datetime}:  # Excel does not tell a midnight from a day
        return pa.array([x and datetime.fromisoformat(str(x)) for x in values], MOMENT)
    if types == {int, float} or (len(types) == 1 and CellError not in types):
        return kept(pa.array(values))
    return pa.array(map(_spelt, values), pa.string())
