"""Stored numbers, dates and truth values, spelt as a clean CSV file would have them."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis_lib.data.files.grid import is_varied

_NUMBERS = (pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.float32(), pa.float64())
_LARGEST_WHOLE = 1e18
_IDLE_TIME = r"( 00:00:00)?(\.0+)?(Z|[+-]\d\d:?\d\d)?$"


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
    return re.sub(_IDLE_TIME, "", str(value)) if isinstance(value, datetime) else str(value)


def numbers_or_text(values: Any, codes: Mapping[str, str] | None = None) -> Any:
    """Keep a column as numbers, if it has no labels and can be spelt just as well later."""
    if not codes:
        if values.type == pa.float64() and not pc.any(pc.is_inf(values)).as_py():
            return values
        if pa.types.is_signed_integer(values.type) and not values.null_count:
            return values.cast(pa.int64())
    return column_text(values, codes)


def column_text(values: Any, codes: Mapping[str, str] | None = None) -> Any:
    """Spell an Arrow array, with empty text where a value is missing, and labels for `codes`.

    A value that recurs is spelt once.
    """
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_dictionary(values.type):
        pooled = values.indices.dictionary_encode("encode")  # leaves out the unused levels
        distinct = values.dictionary.take(pooled.dictionary)
    elif values.type in _NUMBERS and not is_varied(values):
        pooled = values.dictionary_encode("encode")
        distinct = pooled.dictionary
    else:
        return _labelled(_spelt(values), codes)
    return pa.DictionaryArray.from_arrays(pooled.indices, _labelled(_spelt(distinct), codes))


def _spelt(values: Any) -> Any:
    if pa.types.is_nested(values.type) or pa.types.is_binary(values.type):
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
    elif pa.types.is_timestamp(values.type):
        text = pc.replace_substring_regex(text, _IDLE_TIME, "")
    return text.fill_null("")


def codes_by_label(labels: Mapping[Any, str]) -> dict[str, str]:
    """Return the code behind each value label. Codes that share a label are kept apart."""
    named = {value_text(code): str(label).strip() for code, label in labels.items()}
    uses = Counter(named.values())
    return {
        label if uses[label] == 1 else f"{label} ({code})": code
        for code, label in named.items()
        if label and code
    }


def _labelled(text: Any, codes: Mapping[str, str] | None) -> Any:
    """Replace the codes that have a label by that label."""
    if not codes:
        return text
    places = pc.index_in(text, pa.array(codes.values(), pa.string()))
    return pc.coalesce(pa.array(list(codes), pa.string()).take(places), text)
