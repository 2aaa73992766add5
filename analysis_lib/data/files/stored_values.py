"""Stored numbers, dates and truth values, spelt as a clean CSV file would have them."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_LARGEST_WHOLE = 1e18
_IDLE_TIME = r"( 00:00:00)?(\.0+)?(Z|[+-]\d\d:?\d\d)?$"


def value_text(value: Any) -> str:
    """Spell one value."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_WHOLE:
        return str(int(value))
    return re.sub(_IDLE_TIME, "", str(value)) if isinstance(value, datetime) else str(value)


def column_text(values: Any) -> Any:
    """Spell an Arrow array, with empty text where a value is missing."""
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_nested(values.type) or pa.types.is_binary(values.type):
        return pa.array(map(value_text, values.to_pylist()), pa.string())
    text = values.cast(pa.string())
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy(zero_copy_only=False)
        with np.errstate(invalid="ignore"):
            is_whole = (numbers == np.rint(numbers)) & (abs(numbers) < _LARGEST_WHOLE)
        wholes = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(pa.string())
        text = pc.if_else(np.isnan(numbers), "", pc.if_else(is_whole, wholes, text))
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


def labelled(text: Any, codes: Mapping[str, str]) -> Any:
    """Replace the codes that have a label by that label."""
    if not codes:
        return text
    places = pc.index_in(text, pa.array(codes.values(), pa.string()))
    return pc.coalesce(pa.array(list(codes), pa.string()).take(places), text)
