"""A square matrix in a file: costs between states, or distances between cases."""

from pathlib import Path

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.numbers import Decimal
from analysis_lib.data.sheet import Sheet, read_sheet
from analysis_lib.data.text import as_label, find_label
from analysis_lib.errors import InputError, listing


def read_matrix(path: Path, decimal: Decimal, key: str) -> tuple[list[str], Floats]:
    """Return the labels and the values. Labels stand above the values, and may stand beside."""
    sheet = read_sheet(path, decimal=decimal, key=key)
    header = list(sheet.cells.columns)
    if len(header) == len(sheet) + 1:
        labels = [_bare(label) for label in sheet.cells.iloc[:, 0]]
        if header[0] != "0":  # or else it is the first row of a matrix without labels
            return labels, square_values(sheet, header[1:], labels, key)
    if len(header) == len(sheet):
        return [_bare(label) for label in header], square_values(sheet, header, None, key)
    raise InputError(
        f"{sheet.name} has {len(sheet)} rows below its first, and {len(header)} columns. Give a "
        "square matrix, with the labels in the first row and the first column.",
        key,
    )


def square_values(sheet: Sheet, columns: list[str], labels: list[str] | None, key: str) -> Floats:
    """Read one column for each row; with the rows' `labels`, columns are matched to them."""
    if len(columns) != len(sheet):
        raise InputError(
            f"{sheet.name} has {len(sheet):,} rows but {len(columns):,} columns of values. "
            "Give one column per row, and name the others under id, weights or covariates.",
            key,
        )
    if labels is not None:
        columns = _in_order_of(labels, columns, sheet.name, key)
    return np.column_stack([sheet.numbers(column, key) for column in columns])


def _in_order_of(labels: list[str], columns: list[str], name: str, key: str) -> list[str]:
    by_label = {_bare(column): column for column in columns}
    found = [x if x in by_label else find_label(x, by_label) for x in map(_bare, labels)]
    if not any(found):
        return columns  # labelled in another way, such as V1, V2: position is all there is
    if absent := [label for label, column in zip(labels, found, strict=True) if column is None]:
        raise InputError(
            f"{name} has a row but no column for {listing(absent)}. Label both alike.", key
        )
    return [by_label[label] for label in found if label]


def _bare(label: str) -> str:
    return as_label(label.removesuffix("->"))  # as TraMineR labels its costs
