"""Typed values: the few types in which they are kept, and how a clean CSV file would spell them."""

import re
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis_lib.data.codebook import DateUnit

MOMENT, DURATION = pa.timestamp("us"), pa.duration("us")
KEPT_TYPES = (pa.int64(), pa.float64(), MOMENT, DURATION)
"""What is not text is one of these. Whole numbers with gaps are float64."""

_LARGEST_WHOLE = 1e18
_LARGEST_EXACT = 2**53
_IDLE_TIME = r"( 00:00:00)?(\.0+)?(Z|[+-]\d\d:?\d\d)?$"
_GLANCE = 2500


def value_text(value: Any) -> str:
    """Spell one value."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value == value:
        return str(int(value) if value.is_integer() and abs(value) < _LARGEST_WHOLE else value)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
        return "-" * (value < timedelta()) + clock.removesuffix(".000000")
    return re.sub(_IDLE_TIME, "", str(value)) if isinstance(value, datetime) else str(value)


def kept(values: Any) -> Any:
    """Return an Arrow array in one of `KEPT_TYPES`, or else as text without nulls."""
    kind = values.type
    if pa.types.is_integer(kind):
        if not values.null_count and kind != pa.uint64():
            return values.cast(pa.int64())
        if pc.all(pc.less(pc.abs(values.cast(pa.float64(), safe=False)), _LARGEST_EXACT)).as_py():
            return values.cast(pa.float64())
    if kind == pa.float32():
        return values.cast(pa.string()).cast(pa.float64())  # or else 0.1 is 0.10000000149
    if pa.types.is_floating(kind):
        return values.cast(pa.float64())
    if pa.types.is_timestamp(kind) and kind.tz:  # by pandas, since Arrow has no zones on Windows
        values = pa.array(values.to_pandas().dt.tz_localize(None))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return values.cast(MOMENT, safe=False)
    if pa.types.is_time(kind):
        return values.cast(pa.time64("us"), safe=False).cast(pa.int64()).cast(DURATION)
    if pa.types.is_duration(kind):
        return values.cast(DURATION, safe=False)
    return column_text(values)


def is_varied(column: Any) -> bool:
    """Whether the cells of an Arrow array differ too often to be worth storing once each."""
    return len((top := column[:_GLANCE]).unique()) > 0.8 * len(top)


def column_text(values: Any, unit: DateUnit | None = None) -> Any:
    """Spell an Arrow array, with empty text where a value is missing, and each value once."""
    values = in_one_piece(values)
    if not pa.types.is_dictionary(values.type):
        if values.type not in KEPT_TYPES or is_varied(values):
            return _spelt(values, unit)
        values = values.dictionary_encode()
    places, spellings = values.indices, _spelt(values.dictionary, unit)
    if places.null_count:
        places = _filled(places, len(spellings))
        spellings = pa.concat_arrays([spellings, pa.array([""])])
    return pa.DictionaryArray.from_arrays(places, spellings, safe=False)


def _filled(places: Any, last: int) -> Any:
    """Give nulls the last place, by arithmetic: Arrow's `fill_null` is slow on scattered ones."""
    buffers = [None, places.buffers()[1]]
    stored = pa.Array.from_buffers(places.type, len(places), buffers, offset=places.offset)
    codes = stored.to_numpy().astype(np.min_scalar_type(-2 - last))
    is_valid = places.is_valid().to_numpy(zero_copy_only=False)
    return pa.array((codes - last) * is_valid + last)


def in_one_piece(values: Any) -> Any:
    if not isinstance(values, pa.ChunkedArray):
        return values
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def _spelt(values: Any, unit: DateUnit | None) -> Any:
    if pa.types.is_duration(values.type):
        return pa.array(map(value_text, values.to_pylist()), pa.string())
    text = values.cast(pa.string())
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy(zero_copy_only=False)
        with np.errstate(invalid="ignore"):
            is_whole = (numbers == np.rint(numbers)) & (abs(numbers) < _LARGEST_WHOLE)
        wholes = pa.array(numbers[is_whole].astype(np.int64)).cast(pa.string())
        text = pc.replace_with_mask(text, pa.array(is_whole), wholes)
        text = pc.if_else(np.isnan(numbers), "", text)
    elif pa.types.is_boolean(values.type):
        text = pc.ascii_upper(text)
    elif unit == "quarter":
        years, quarters = (part(values).cast(pa.string()) for part in (pc.year, pc.quarter))
        text = pc.binary_join_element_wise(years, quarters, "-Q")
    elif unit == "month":
        text = pc.utf8_slice_codeunits(text, 0, len("2020-04"))
    elif pa.types.is_timestamp(values.type):
        text = pc.replace_substring_regex(text, _IDLE_TIME, "")
    return text.fill_null("")
