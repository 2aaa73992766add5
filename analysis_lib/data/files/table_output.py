"""Writing a table with its codebook, in the format that the name of its file asks for."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from analysis_lib.data.files.cells import as_answers, as_text
from analysis_lib.data.files.csv_output import write_columns
from analysis_lib.data.files.excel_output import (
    LONGEST_TEXT,
    MOST_COLUMNS,
    MOST_ROWS,
    new_book,
    put,
)
from analysis_lib.data.files.numbers import PLAIN_NUMBER
from analysis_lib.data.files.output_columns import OutputColumn, free_name, narrowed
from analysis_lib.errors import InputError

SPSS_FILES, STATA_FILES = (".sav", ".zsav"), (".dta",)
_MEASURES = {"ordered": "ordinal", "unordered": "nominal"}
_LONGEST_IN_EXCEL = 10**15  # it keeps 15 digits


def write_table(path: Path, columns: list[OutputColumn], delimiter: str = ",") -> list[str]:
    """Write the columns, and say what the format made change. Any unknown ending means CSV."""
    suffix = path.suffix.lower()
    if suffix in (*SPSS_FILES, *STATA_FILES):
        from analysis_lib.data.files.statistical_output import StatisticalFile

        file = StatisticalFile(is_spss=suffix in SPSS_FILES)
        for column in columns:
            file.add(column)
        file.write(path, compress=suffix == ".zsav")
        return file.notes
    if suffix == ".parquet":
        write_parquet(path, None, columns)
    elif suffix == ".xlsx":
        _write_excel(path, columns)
    else:
        texts = (_as_plain_text(column) for column in columns)
        write_columns(path, [column.name for column in columns], texts, delimiter)
    return []


def _as_plain_text(column: OutputColumn) -> pd.Series:
    if (values := column.decoded()).dtype.kind in "Mm":
        return as_text(values, column.variable)
    return narrowed(values)


def write_parquet(path: Path, table: Any, columns: list[OutputColumn]) -> None:
    """Write an Arrow table, if there is one, and more columns.

    Labels and codes for no answer go where pandas keeps them, under pyreadstat's names.
    """
    from pyarrow import parquet

    fields, arrays = (list(table.schema), table.columns) if table else ([], [])
    metadata = dict(table.schema.metadata or {}) if table else {}
    about = json.loads(metadata.get(b"PANDAS_ATTRS", "{}"))
    about = about or ((table and table.schema.pandas_metadata) or {}).get("attributes") or {}
    for column in columns:
        name, variable = free_name(column.name or "row", (x.name for x in fields)), column.variable
        arrays.append(_as_arrow(column))
        label = {"label": variable.label} if variable.label else None
        fields.append(pa.field(name, arrays[-1].type, metadata=label))
        for key, value in _described(column):
            if value:
                about[key] = (about.get(key) or {}) | {name: value}
    metadata[b"PANDAS_ATTRS"] = json.dumps(about)
    parquet.write_table(pa.Table.from_arrays(arrays, schema=pa.schema(fields, metadata)), path)


def _as_arrow(column: OutputColumn) -> Any:
    values, variable = column.values, column.variable
    if not column.is_text:
        array = pa.array(narrowed(values), from_pandas=True)
        return array.cast(pa.date32()) if column.are_days else array
    if variable.values:
        return pa.array(as_answers(values, variable, "path"))
    texts = as_text(values, variable).astype(str)
    return pa.array(texts.mask(texts == ""), pa.string(), from_pandas=True)


def _described(column: OutputColumn) -> Iterator[tuple[str, Any]]:
    variable = column.variable
    yield "column_names_to_labels", variable.label
    if column.values.dtype.kind in "fi":
        codes = [float(code) for code in variable.missing if PLAIN_NUMBER.fullmatch(code)]
        ranges = [*zip(codes, codes, strict=True), *variable.missing_ranges]
        yield "variable_value_labels", variable.values
        yield "missing_ranges", [{"lo": low, "hi": high} for low, high in dict.fromkeys(ranges)]
        yield "variable_measure", _MEASURES.get(variable.type or "")


def _write_excel(path: Path, columns: list[OutputColumn]) -> None:
    """Write the data, and a second sheet with whatever the codebook says of them."""
    if (rows := len(columns[0].values)) >= MOST_ROWS or len(columns) > MOST_COLUMNS:
        raise InputError(
            f"{rows:,} rows of {len(columns):,} columns do not fit on a sheet of Excel, which has "
            f"{MOST_ROWS:,} of {MOST_COLUMNS:,}. Choose another format."
        )
    with new_book(path) as book:
        sheet, bold = book.sheet("Data"), book.style(bold=True)
        for place, column in enumerate(columns):
            cells, style = _for_excel(column)
            if any(isinstance(x, str) and len(x) > LONGEST_TEXT for x in cells):
                raise InputError(
                    f'A text in "{column.name}" is too long for Excel. Choose another format.'
                )
            put(sheet, 0, place, column.name, bold)
            sheet.set_column(place, place, min(max(len(column.name), len(style), 9) + 2, 40))
            look = book.style(num_format=style) if style else None
            for row, cell in enumerate(cells, 1):
                put(sheet, row, place, cell, look)
        sheet.freeze_panes(1, 0)
        if entries := [row for column in columns for row in _entries(column)]:
            sheet = book.sheet("Codebook")
            sheet.set_column(0, 4, 28)
            for row, cells in enumerate([["column", "label", "code", "answer", "note"], *entries]):
                for place, cell in enumerate(cells):
                    put(sheet, row, place, cell, None if row else bold)


def _for_excel(column: OutputColumn) -> tuple[list[Any], str]:
    """Return the cells, with None in an empty one, and their format."""
    values, style = column.decoded(), ""
    if values.dtype.kind == "M":
        style = "yyyy-mm-dd" if column.are_days else "yyyy-mm-dd hh:mm:ss"
    elif values.dtype.kind == "m":
        style = "[hh]:mm:ss"
    elif values.dtype.kind == "i" and values.abs().max() >= _LONGEST_IN_EXCEL:
        values = values.astype(str)
    return values.astype(object).where(values.notna(), None).tolist(), style


def _entries(column: OutputColumn) -> Iterator[list[Any]]:
    name, variable = column.name, column.variable
    if variable.label:
        yield [name, variable.label]
    for code in dict.fromkeys([*variable.values, *variable.missing]):
        note = "" if variable.label_of(code) else "no answer"
        number = float(code) if PLAIN_NUMBER.fullmatch(code) and not column.is_text else code
        yield [name, "", number, variable.values.get(code), note]
    for low, high in variable.missing_ranges:
        yield [name, "", f"{low:g} to {high:g}", "", "no answer"]
