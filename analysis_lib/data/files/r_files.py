"""R's .rds and .RData files: data frames, matrices, tables and distances."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from analysis_lib.data.codebook import Variable
from analysis_lib.data.files.arrow_files import factor_column
from analysis_lib.data.files.dates import DAY, Clock, local_column, time_column
from analysis_lib.data.files.grid import Column, Grid, StsList, as_title, choose_part
from analysis_lib.data.files.r_objects import RObject
from analysis_lib.data.files.statistical import with_labels
from analysis_lib.data.files.stored_values import kept, value_text
from analysis_lib.errors import InputError

_WEIGHTS = "weights"


def read_r(
    path: Path, part: str | None, expected: list[str], encoding: str | None, timezone: str | None
) -> Grid:
    """Read one table. Row names that are text make a first, unnamed column."""
    objects = RObject.all_in(path, encoding)
    if not (tables := {name: each for name, each in objects.items() if _is_table(each)}):
        raise InputError(f"{path.name} holds no data frame, matrix or dist. Save one in it.")
    tops = {name: [[] if part else _names(each)[1]] for name, each in tables.items()}
    table = tables[choose_part(tops, part, expected, path.name)]
    row_names, header = _names(table)
    columns = [Column("", pa.array(row_names, pa.string()))] if row_names else []
    if not table.is_list:
        return Grid([*columns, *map(Column, header, _matrix_columns(table, len(header)))])
    length = _length(table.attribute("row.names"))
    pairs = zip(header, table.items(), strict=True)
    own = [_column(name, vector, length, timezone) for name, vector in pairs]
    if table.inherits("stslist"):
        return _sequences(table, columns, own)
    return Grid([*columns, *own])


def _is_table(content: RObject) -> bool:
    if content.is_list:
        return content.inherits("data.frame")
    return content.is_atomic and (len(content.attribute("dim")) == 2 or content.inherits("dist"))


def _names(table: RObject) -> tuple[list[str], list[str]]:
    """Return the names of the rows, if they have any, and those of the columns."""
    if table.is_list:
        rows = [name for name in table.attribute("row.names") if isinstance(name, str)]
        return rows, _texts(table.attribute("names"))
    if table.inherits("dist"):
        rows = columns = table.attribute("Labels")
        width = table.attribute("Size")[0]
    else:
        sides = table.attributes["dimnames"].items() if "dimnames" in table.attributes else []
        rows, columns = [x.array().to_pylist() if x.is_atomic else [] for x in sides] or ([], [])
        width = table.attribute("dim")[1]
    return _texts(rows), _texts(columns) or [f"V{n + 1}" for n in range(int(width))]


def _texts(values: list[Any]) -> list[str]:
    return list(map(value_text, values))


def _length(row_names: list[Any]) -> int:
    """R abridges the row names 1 to n as NA and n, or -n."""
    return abs(row_names[1]) if len(row_names) == 2 and row_names[0] is None else len(row_names)


def _matrix_columns(matrix: RObject, width: int) -> Iterator[Any]:
    if matrix.inherits("dist"):
        square = np.zeros((width, width))
        square[~np.tri(width, dtype=bool)] = matrix.doubles()
        return map(pa.array, square + square.T)
    values, height = matrix.array(), matrix.attribute("dim")[0]
    return (kept(values[at * height : (at + 1) * height]) for at in range(width))


def _column(name: str, vector: RObject, length: int, timezone: str | None) -> Column:
    if not vector.is_atomic or len(values := vector.array()) != length:
        return Column.nested(name, length)
    label = as_title("".join(_texts(vector.attribute("label")[:1])))
    if vector.inherits("factor"):
        levels = pa.array(_texts(vector.attribute("levels")), pa.string())
        places = pa.array(vector.doubles() - 1, from_pandas=True).cast(pa.int32())
        answers = pa.DictionaryArray.from_arrays(places, levels)
        return factor_column(name, answers, vector.inherits("ordered")).labelled(label)
    if vector.inherits("Date"):
        return time_column(name, np.floor(vector.doubles()), Clock("1970-01-01", DAY), label)
    if vector.inherits("POSIXct"):
        zone = "".join(vector.attribute("tzone")[:1]) or timezone
        return local_column(name, vector.doubles(), zone, label)
    if vector.inherits("hms") or vector.inherits("ITime"):
        return time_column(name, vector.doubles(), Clock(None, 1), label)
    if vector.inherits("integer64"):
        values = vector.integers64()
    return _with_havens_labels(Column(name, kept(values), Variable(label)), vector)


def _with_havens_labels(column: Column, vector: RObject) -> Column:
    """Add the value labels and missing codes that haven brought from SPSS, Stata or SAS."""
    labels: dict[Any, str] = {}
    if names := vector.attribute("labels") and vector.attributes["labels"].attribute("names"):
        labels = dict(zip(vector.attribute("labels"), names, strict=True))
    ranges = [(code, code) for code in vector.attribute("na_values")]
    if ends := vector.attribute("na_range"):
        ranges.append((ends[0], ends[1]))
    return with_labels(column, labels, ranges)


def _sequences(table: RObject, row_names: list[Column], positions: list[Column]) -> Grid:
    """Read a TraMineR object, whose marks for void and missing cells are no states."""
    void, nr = ("".join(_texts(table.attribute(mark))) for mark in ("void", "nr"))
    columns = [x._replace(variable=replace(x.variable, missing=(void, nr))) for x in positions]
    if weights := table.attribute("weights"):
        columns.append(Column(_WEIGHTS, kept(pa.array(weights))))
    about = StsList(
        columns=[as_title(each.name) for each in positions],
        alphabet=_texts(table.attribute("alphabet")),
        labels=_texts(table.attribute("labels")),
        colours=_texts(table.attribute("cpal")),
        void=void,
        nr=nr,
        start=int([*table.attribute("start"), 1][0]),
        weights=_WEIGHTS if weights else None,
    )
    return Grid([*row_names, *columns], stslist=about)
