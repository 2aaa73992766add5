"""R's .rds and .RData files: data frames and matrices."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import rdata

from analysis_lib.data.files.grid import TextGrid, as_title, choose_part
from analysis_lib.data.files.stored_values import codes_by_label, column_text
from analysis_lib.errors import InputError


class _Frame(NamedTuple):
    columns: dict[str, Any]
    row_names: Any


class _Labelled(NamedTuple):
    values: Any
    codes: dict[str, str]


def read_r(path: Path, part: str | None, expected: list[str]) -> TextGrid:
    """Read one data frame or matrix. Row names that are text make a first, unnamed column."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of classes, such as tibbles, read as their parents
        parsed = rdata.parser.parse_data(path.read_bytes(), extension=path.suffix.lower())
        content = rdata.conversion.convert(parsed, _CLASSES)
    objects = {path.stem: content} if path.suffix.lower() == ".rds" else content
    frames = {str(name): x for name, each in objects.items() if (x := _as_frame(each))}
    if not frames:
        raise InputError(f"{path.name} holds no data frame or matrix. Save one in it.")
    tops = {name: [list(frame.columns)] for name, frame in frames.items()}
    columns, row_names = frames[choose_part(tops, part, expected, path.name)]
    if np.asarray(row_names).dtype.kind in "UO":
        columns = {"": row_names} | columns
    codes = {as_title(name): x.codes for name, x in columns.items() if isinstance(x, _Labelled)}
    return TextGrid(list(columns), (_text(*each) for each in columns.items()), codes=codes)


def _as_frame(content: Any) -> _Frame | None:
    if isinstance(content, _Frame):
        return content
    if getattr(content, "ndim", 0) != 2:
        return None
    names = [
        content.coords[axis].values if axis in content.coords else None
        for axis in getattr(content, "dims", ())
    ] or [None, None]
    values = getattr(content, "values", content)
    header = [f"V{n + 1}" for n in range(values.shape[1])] if names[1] is None else names[1]
    rows = () if names[0] is None else names[0]
    return _Frame(dict(zip(map(str, header), values.T, strict=True)), rows)


def _array(values: Any) -> Any:
    values = getattr(values, "values", values)  # a vector with names
    plain = np.ma.getdata(values).ravel()
    plain = plain.astype(plain.dtype.newbyteorder("="))
    return pa.array(plain, mask=np.ma.getmaskarray(values).ravel() | pd.isna(plain))


def _text(name: str, column: Any) -> Any:
    if isinstance(column, _Labelled):
        return column_text(*column)
    if isinstance(column, pa.Array):
        return column_text(column)
    if not hasattr(column, "shape") or column.size != len(column):
        raise InputError(f'The column "{name}" is a list or a table. Remove it, or unnest it.')
    return column_text(_array(column))


def _haven_labelled(values: Any, attributes: Any) -> _Labelled:
    """Read a column that the haven package brought from SPSS, Stata or SAS."""
    values, labels = np.asarray(_array(values)), attributes.get("labels")
    is_missing = np.isin(values, attributes.get("na_values", []))
    if "na_range" in attributes:
        low, high = attributes["na_range"]
        is_missing |= (low <= values) & (values <= high)
    known = pa.array(values, mask=is_missing | pd.isna(values))
    if not hasattr(labels, "coords"):
        return _Labelled(known, {})
    names = labels.coords[labels.dims[0]].values
    return _Labelled(known, codes_by_label(dict(zip(labels.values.tolist(), names, strict=True))))


def _factor(codes: Any, attributes: Any) -> Any:
    levels = pa.array([None, *np.asarray(attributes["levels"]).tolist()], pa.string())
    return levels.take(_array(codes).cast(pa.int32()))


def _times(values: Any, zone: Any) -> Any:
    seconds = _array(values).cast(pa.int64(), safe=False)
    return seconds.cast(pa.timestamp("s", str(zone[0]) or None))


_CLASSES: dict[str | bytes, Any] = {
    "data.frame": lambda columns, about: _Frame(
        {str(name): column for name, column in dict(columns).items()}, about["row.names"]
    ),
    "factor": _factor,
    "haven_labelled": _haven_labelled,
    "Date": lambda days, _: _array(days).cast(pa.int32(), safe=False).cast(pa.date32()),
    "POSIXct": lambda seconds, about: _times(seconds, about.get("tzone", [""])),
    "integer64": lambda bits, _: _array(np.ma.masked_equal(bits.view(np.int64), -(2**63))),
}
