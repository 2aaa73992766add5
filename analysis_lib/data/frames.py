"""The labels of pandas: matching what comes in on its index, and labelling what goes out."""

from functools import cache
from typing import Annotated, Any

from analysis_lib.errors import InputError, listing

ByRow = Annotated[Any, "row"]
"""An array with a line per input row. Through `al.`, it is on the input's index, if it had one."""
OnAxes = Annotated[Any, "row", "axis"]
"""The same, for coordinates: the columns are then `axis_1`, `axis_2` and so on."""
ByColumn = Annotated[Any, "column"]
"""An array with the input's columns. Through `al.`, it bears their names, if they had any."""


def is_pandas(data: Any) -> bool:
    """Tell a Series or a DataFrame, without waiting for pandas to be imported."""
    return hasattr(data, "iloc")


def index_of(data: Any) -> Any:
    """Return the index of a Series or a DataFrame, or of what was read from one; or else None."""
    if is_pandas(data):
        return data.index
    if hasattr(data, "row_index"):
        return data.row_index
    return getattr(getattr(data, "cases", None), "row_index", None)


def aligned(values: Any, index: Any, key: str) -> Any:
    """Put a Series or a DataFrame in the order of an index. All else is matched by position."""
    if index is None or not is_pandas(values) or values.index.equals(index):
        return values
    if not values.index.is_unique:
        fault = f"has {listing(values.index[values.index.duplicated()].unique(), most=3)} twice"
    elif (places := values.index.get_indexer(index.to_flat_index())).min(initial=0) < 0:
        fault = f"lacks {listing(index[places < 0], most=3)}"
    else:
        return values.iloc[places].set_axis(index)
    raise InputError(
        f"The index of `{key}` {fault}, so it cannot be matched with the rows of the data. "
        "Give it their index or, if it is in their order already, add .to_numpy().",
        key,
    )


def labelled(values: Any, index: Any = None, columns: Any = None) -> Any:
    """Make a Series or a DataFrame of an array, unless there is no label to give it."""
    if values is None or (index is None and columns is None):
        return values
    import pandas as pd

    return pd.Series(values, index) if values.ndim == 1 else pd.DataFrame(values, index, columns)


def on_axes(values: Any, index: Any) -> Any:
    """Label (points, axes) values with an index, if there is one, and the axes from 1."""
    if index is None or values.ndim == 1:
        return labelled(values, index)
    return labelled(values, index, _axis_names(values.shape[1]).view())


@cache
def _axis_names(count: int) -> Any:
    """Making an index of text takes as long as a small analysis, so each is made once."""
    import pandas as pd

    return pd.Index([f"axis_{axis + 1}" for axis in range(count)])
