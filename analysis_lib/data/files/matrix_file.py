"""A square matrix in a file: costs between states, or distances between cases."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from analysis_lib.arrays import Floats
from analysis_lib.data.files.formats import read_all_rows, reading
from analysis_lib.data.files.grid import Row, as_title
from analysis_lib.data.files.numbers import Decimal, is_number
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.text import as_label, folded
from analysis_lib.errors import InputError, listing


def read_matrix(
    path: Path, decimal: Decimal, key: str, states: Iterable[str] = (), encoding: str | None = None
) -> tuple[list[str], Floats]:
    """Return the labels and the values of a matrix of costs, whole or triangular.

    Labels stand above the values, beside them, or both. Without any, they are the `states`.
    """
    states = list(states)
    with reading(path, key, encoding) as file:
        rows, delimiter = read_all_rows(file, states, encoding)
        numbers, above, beside, body = _parts(rows, path.name)
    labels = [_bare(label) for label in beside or above or states]
    if len(labels) != len(body):
        raise InputError(
            f"{path.name} has {len(body)} rows without labels, and {len(states) or 'no'} states "
            "are declared. Label the rows and columns, or list their states in order.",
            key,
        )
    columns = above or labels
    padded = [row + [""] * (len(body) - len(row)) for row in body]
    cells = pd.DataFrame(padded, numbers, columns, object)
    sheet = Sheet(cells, path.name, decimal, delimiter)
    values = square_values(sheet, list(cells.columns), labels, key)
    if values.diagonal().any():
        raise InputError(
            f"Row {numbers[values.diagonal().nonzero()[0][0]]} of {path.name} has no 0 on the "
            "diagonal. Keep only the square of costs and its labels, without totals.",
            key,
        )
    return labels, values


def _parts(rows: list[Row], name: str) -> tuple[list[int], Row, Row, list[Row]]:
    """Return the numbers of the matrix's rows, its labels above and beside, and its cells."""
    filled = {n: row for n, cells in enumerate(rows, 1) if (row := _to_last_filled(cells))}
    uses = Counter(cell for row in filled.values() for cell in row)
    while filled and sum(map(bool, last := filled[max(filled)])) == 1:
        if uses[last[-1]] > 1 or is_number(last[-1]):
            break  # the tip of an upper triangle, and not a note below the matrix
        del filled[max(filled)]
    margin = min((next(n for n, x in enumerate(row) if x) for row in filled.values()), default=0)
    rows = [row[margin:] for row in filled.values()]
    width = max(map(len, rows), default=0)
    # Labels may be numbers, but only a matrix without labels beside it has a 0 in its corner.
    corner = rows[-width][0] if 0 < width <= len(rows) else ""
    is_bare = is_number(corner) and not corner.strip("0.,") and is_number(rows[-1][0] or "0")
    size = width if is_bare else width - 1
    if 2 <= size <= len(rows):
        body = rows[-size:]
        above = [cell for cell in rows[-size - 1] if cell] if len(rows) > size else []
        above = above[-size:] if len(above) >= size else []
        beside = [] if is_bare else [row[0] for row in body if row[0]]
        if len(beside) in (0, size) and (above or not any(map(is_number, beside))):
            return list(filled)[-size:], above, beside, [row[width - size :] for row in body]
    raise InputError(
        f"{name} has {len(rows)} rows and {width} columns. Give a square matrix with 0 on its "
        "diagonal, and the labels in the first row and the first column."
    )


def _to_last_filled(row: Row) -> Row:
    cells = list(map(as_title, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def square_values(sheet: Sheet, columns: list[str], labels: list[str] | None, key: str) -> Floats:
    """Read one column for each row; with the rows' `labels`, columns are matched to them.

    An empty triangle is filled from the other.
    """
    if len(columns) != len(sheet):
        raise InputError(
            f"{sheet.name} has {len(sheet):,} rows but {len(columns):,} columns of values. "
            "Give one column per row, and name the others under id, weights or covariates.",
            key,
        )
    if labels is not None:
        columns = _in_order_of(labels, columns, sheet.name, key)
    values = np.array([sheet.numbers(column, key).to_numpy() for column in columns]).T.copy()
    empty, below = np.isnan(values), np.tri(len(values), k=-1, dtype=bool)
    if empty.any() and (empty[below].all() or empty[below.T].all()):
        values = np.where(empty, values.T, values)
    np.fill_diagonal(values, np.where(empty.diagonal(), 0, values.diagonal()))
    return values


def _in_order_of(labels: list[str], columns: list[str], name: str, key: str) -> list[str]:
    exact = {_bare(column): column for column in columns}
    alike = {folded(label): column for label, column in exact.items()}
    found = [exact.get(label, alike.get(folded(label))) for label in map(_bare, labels)]
    if not any(found):
        return columns  # labelled in another way, such as V1, V2: position is all there is
    if absent := [label for label, column in zip(labels, found, strict=True) if column is None]:
        raise InputError(
            f"{name} has a row but no column for {listing(absent)}. Label both alike.", key
        )
    if len(set(found)) < len(found):
        raise InputError(f"Two rows of {name} have the same label. Give each its own.", key)
    return list(filter(None, found))


def _bare(label: str) -> str:
    return as_label(label.removesuffix("->"))  # as TraMineR labels its costs
