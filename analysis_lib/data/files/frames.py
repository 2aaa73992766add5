"""A data frame, read as a typed file would be."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from analysis_lib.data.files.arrow_files import arrow_column, factor_column
from analysis_lib.data.files.dates import period_column
from analysis_lib.data.files.grid import Column, Grid
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.files.statistical import described
from analysis_lib.data.files.stored_values import value_text


def sheet_of_frame(frame: pd.DataFrame, name: str) -> Sheet:
    """Read a frame's columns, and the levels of its index that have a name."""
    return Sheet.of(Grid(_columns(frame)), name)


def _columns(frame: pd.DataFrame) -> Iterator[Column]:
    for place, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            yield _column(str(name), frame.index.get_level_values(place).array)
    for name, cells in frame.items():
        yield described(_column(str(name), cells.array), frame.attrs)


def _column(name: str, cells: Any) -> Column:
    if isinstance(cells.dtype, pd.PeriodDtype):
        return period_column(name, pd.PeriodIndex(cells))
    if isinstance(cells.dtype, pd.CategoricalDtype):
        levels = pa.array(map(value_text, cells.categories.tolist()), pa.string())
        answers = pa.DictionaryArray.from_arrays(cells.codes, levels, mask=cells.codes < 0)
        return factor_column(name, answers, cells.ordered)
    try:
        return arrow_column(name, pa.array(pd.Series(cells, copy=False), from_pandas=True))
    except (pa.ArrowException, OverflowError):  # cells of several types, such as 3 and "many"
        texts = map(value_text, cells.to_numpy(object, na_value=None).tolist())
        return Column(name, pa.array(texts, pa.string()))
