"""Parquet and Feather files, and the Arrow arrays that they and data frames are read through."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.codebook import Variable, value_labels
from analysis_lib.data.files.dates import period_column
from analysis_lib.data.files.grid import Column, Grid
from analysis_lib.data.files.statistical import described
from analysis_lib.data.files.stored_values import column_text, in_one_piece, kept

_BYTES_OF_A_CODE = 3
_UNNAMED_INDEX = "__index_level_"


def read_parquet(path: Path) -> Grid:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        about, schema = file.metadata, file.schema_arrow
    # Text that takes so little room recurs, and is quicker to read with each spelling once.
    first = about.row_group(0) if about.num_row_groups else None
    recurring = [
        chunk.path_in_schema
        for chunk in (map(first.column, range(first.num_columns)) if first else ())
        if chunk.physical_type == "BYTE_ARRAY"
        and chunk.total_uncompressed_size < _BYTES_OF_A_CODE * chunk.num_values
    ]
    with ParquetFile(path, metadata=about, read_dictionary=recurring) as file:
        return Grid(_columns(file.read().columns, schema))


def read_feather(path: Path) -> Grid:
    from pyarrow.feather import read_table

    table = read_table(path, memory_map=False)
    return Grid(_columns(table.columns, table.schema))


def _columns(arrays: list[Any], schema: Any) -> Iterator[Column]:
    """Yield the columns as pandas knew them, with its index first, as in a CSV file."""
    pandas = schema.pandas_metadata or {}
    attrs = json.loads((schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    known = {each.get("field_name"): each for each in pandas.get("columns", ())}
    index, fields = pandas.get("index_columns", []), list(schema)
    for each in index:
        if isinstance(each, dict) and each["name"] is not None:  # a range is kept as its ends
            values = np.arange(each["start"], each["stop"], each["step"])
            if arrays and len(values) == len(arrays[0]):
                yield Column(str(each["name"]), pa.array(values))

    def column_at(place: int) -> Column:
        field = fields[place]
        values, arrays[place] = arrays[place], None  # each is freed once it has been used
        column = _column(field, values, known.get(field.name, {}))
        column = described(column, attrs or pandas.get("attributes") or {})
        if label := (field.metadata or {}).get(b"label"):
            column = column.labelled(label.decode())
        return column

    places = sorted(range(len(fields)), key=lambda place: fields[place].name not in index)
    yield from in_parallel(column_at, places)


def _column(field: Any, values: Any, pandas: Mapping[str, Any]) -> Column:
    name = "" if field.name.startswith(_UNNAMED_INDEX) else field.name
    if isinstance(values.type, pa.BaseExtensionType):
        values = in_one_piece(values).storage
    if (kind := pandas.get("numpy_type") or "").startswith("period["):
        ordinals = values.fill_null(np.iinfo(np.int64).min).to_numpy()
        return period_column(name, pd.PeriodIndex.from_ordinals(ordinals, freq=kind[7:-1]))
    if pa.types.is_dictionary(field.type) and pa.types.is_dictionary(values.type):
        return factor_column(name, in_one_piece(values), field.type.ordered)
    column = arrow_column(name, values)
    if pandas.get("pandas_type") == "categorical":  # of numbers, whose levels Parquet loses
        is_ordered = pandas["metadata"]["ordered"]
        return column._replace(variable=Variable(type="ordered" if is_ordered else "unordered"))
    return column


def arrow_column(name: str, values: Any) -> Column:
    """Keep an Arrow array of any type."""
    if pa.types.is_nested(values.type):
        return Column.nested(name, len(values))
    try:
        return Column(name, kept(values))
    except pa.ArrowInvalid:
        return Column.unreadable(name, len(values), "holds bytes that are no text. Leave it out.")


def factor_column(name: str, values: Any, is_ordered: bool) -> Column:
    """Keep an Arrow dictionary as answers, in the order of its levels."""
    levels = column_text(values.dictionary).to_pylist()
    answers = value_labels(dict(zip(levels, levels, strict=True)))
    variable = Variable(type="ordered" if is_ordered else "unordered", values=answers)
    return Column(name, column_text(values), variable)
