"""A pandas frame, read as a typed file would be."""

from typing import Any

import pandas as pd
import pyarrow as pa

from analysis_lib.data.files.grid import TextGrid, stripped_frame
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.files.stored_values import numbers_or_text, value_text


def sheet_of_frame(frame: pd.DataFrame, name: str) -> Sheet:
    """Return every row in its place, numbered from 1. A named index counts as a column."""
    named = [x for x in frame.index.names if x is not None and x not in frame.columns]
    columns = [(x, frame.index.get_level_values(x)) for x in named] + list(frame.items())
    columns.append(("row", pd.RangeIndex(len(frame))))  # so that no row is dropped as empty
    grid = TextGrid([str(title) for title, _ in columns], (_cells(x) for _, x in columns))
    return Sheet(stripped_frame(grid).iloc[:, :-1], name, ".", "")


def _cells(column: Any) -> Any:
    if column.dtype == object:
        return pa.array(
            [value_text(None if pd.isna(x) is True else x) for x in column], pa.string()
        )
    return numbers_or_text(pa.array(column, from_pandas=True))
