"""Excel workbooks in which text stays text, and whose bytes depend on their content alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from io import BytesIO
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_576, 16_384, 32_767


class Book:
    """A workbook being written. Its sheets are XlsxWriter's."""

    def __init__(self, workbook: Any) -> None:
        self._workbook, self._styles = workbook, dict[Any, Any]()

    def sheet(self, name: str) -> Any:
        """Add a sheet, under as much of a name of letters, digits and dashes as Excel takes."""
        taken = {sheet.name.lower() for sheet in self._workbook.worksheets()}
        endings = ["", *(f"-{n}" for n in range(2, len(taken) + 3))]
        names = (name[: 31 - len(ending)] + ending for ending in endings)
        return self._workbook.add_worksheet(next(x for x in names if x.lower() not in taken))

    def style(self, **properties: Any) -> Any:
        if (key := tuple(properties.items())) not in self._styles:
            self._styles[key] = self._workbook.add_format({x: y for x, y in key if y})
        return self._styles[key]


@contextmanager
def new_book(path: Path) -> Iterator[Book]:
    workbook = Workbook(content := BytesIO(), {"in_memory": True, "use_zip64": True})
    workbook.set_properties({"created": datetime(1980, 1, 1)})
    yield Book(workbook)
    workbook.close()
    path.write_bytes(content.getbuffer())


def put(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    """Write a cell by its type, so that no text is taken for a formula, a link or a number."""
    if value is None or value != value or value == "":
        sheet.write_blank(row, column, None, style)
    elif isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, bool(value), style)
    elif isinstance(value, float | int | Real) and isfinite(value):
        sheet.write_number(row, column, value, style)
    elif isinstance(value, date) and (value.year, value.month) < (1900, 3):  # before Excel's time
        sheet.write_string(row, column, str(value).removesuffix(" 00:00:00"), style)
    elif isinstance(value, date | timedelta):
        sheet.write_datetime(row, column, value, style)
    else:
        sheet.write_string(row, column, str(value), style)
