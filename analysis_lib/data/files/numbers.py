"""Numbers as people write them: with a decimal point or comma, and grouped digits."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np

from analysis_lib.data.text import BLANKS, as_label
from analysis_lib.errors import InputError

Decimal = Literal[".", ","] | None

PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
"""A number as programs write it: with a point, and without grouped digits."""

_SPACES = " '’\u00a0\u2009\u202f"
_NUMBER = {
    mark: re.compile(
        rf"^(?:[+−-]?(?:(?:[1-9][0-9]{{0,2}}(?:[{_SPACES}{group}][0-9]{{3}})+|[0-9]+)"
        rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?|[+-]?(?i:inf|infinity))$"
    )
    for mark, group in (".,", ",.")
}
_UNIT = re.compile(r"\s*[%$€£¥]\s*")
_MARK = re.compile(rb"[.,]")
_GLANCE = 50


def is_number(text: str) -> bool:
    """Whether a cell is meant as a number, be it with a sign such as % or €."""
    bare = _UNIT.sub("", text)
    return any(pattern.match(bare) for pattern in _NUMBER.values())


def are_plain_numbers(spellings: Any, blanks: Iterable[str]) -> bool:
    """Whether an Arrow array holds numbers as programs write them, and else only blanks."""
    filled = _without(spellings, blanks)
    return filled.null_count < len(filled) and _plainly(filled, ".") is not None


def evident_mark(spellings: Any) -> Decimal:
    """Return the decimal mark that fits more cells of an Arrow array, if one does."""
    if len(spellings) > _GLANCE:
        points, commas = (_fits(spellings, mark).true_count for mark in ".,")
    else:  # Arrow would take longer to compile the patterns
        texts = list(filter(None, spellings.to_pylist()))
        points, commas = (sum(map(bool, map(_NUMBER[mark].match, texts))) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def parse_numbers(
    column: Any,
    decimal: Decimal = None,
    delimiter: str = ",",
    missing: Iterable[str] = (),
    mark_elsewhere: Callable[[], Decimal] = lambda: None,
) -> Any:
    """Read a pandas Series of text as numbers, with NaN for empty cells and `missing` codes.

    Without `decimal`, the mark is the one that fits the column. Where both fit (1,234), it is
    that of the file's other columns, or else the one that goes with the delimiter.
    """
    import pandas as pd
    import pyarrow.compute as pc

    codes = [spelling for code in missing for spelling in (str(code), as_label(code))]
    spellings, places = spellings_of(column)
    spellings = _without(spellings, [*BLANKS, *codes])

    def first(are_meant: Any) -> str:
        flags = are_meant.fill_null(False).to_numpy(zero_copy_only=False)
        row = int(np.argmax(flags[places]))
        return f'Row {column.index[row]}, column "{column.name}" holds "{column.iloc[row]}"'

    # Without a delimiter, numbers were stored as such, and it is we who wrote them with points.
    is_in_doubt = delimiter and _MARK.search(memoryview(spellings.buffers()[2] or b"").cast("B"))
    values = None if is_in_doubt else _plainly(spellings, ".")
    if values is None:
        marks = (evident_mark(spellings[:top]) for top in (_GLANCE, _GLANCE**2, None))
        mark = decimal or next(filter(None, marks), None)
        if mark is None:
            mark = _mark_in_doubt(spellings, delimiter, mark_elsewhere, first)
        if (values := _plainly(spellings, mark)) is None:
            if (misfits := pc.invert(_fits(spellings, mark))).true_count:
                raise InputError(f"{first(misfits)}, which is not a number. Correct or empty it.")
            bare = pc.replace_substring_regex(spellings, f"[{_SPACES}{'.,'.strip(mark)}]", "")
            values = _plainly(pc.replace_substring(bare, "−", "-"), mark)
    values = without_codes(values, codes)
    return pd.Series(values[places], column.index, name=column.name, copy=False)


def without_codes(values: Any, missing: Iterable[str]) -> Any:
    """Put NaN in place of the numbers that are `missing` codes."""
    codes = [float(code) for code in map(as_label, missing) if PLAIN_NUMBER.fullmatch(code)]
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def spellings_of(column: Any) -> tuple[Any, Any]:
    """Return a Series' spellings as an Arrow array, and what indexes them to give its cells."""
    import pyarrow as pa

    cells, places = column.array, slice(None)
    if column.dtype.name == "category":
        places = cells.codes
        tops = places[: _GLANCE**2], places
        if not any(np.bincount(top, minlength=len(cells.categories)).all() for top in tops):
            cells = cells.remove_unused_categories()
        cells, places = cells.categories.array, cells.codes
    spellings = pa.array(cells).cast(pa.large_string())
    if isinstance(spellings, pa.ChunkedArray):
        spellings = spellings.combine_chunks()
    return spellings, places


def _without(spellings: Any, blanks: Iterable[str]) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    is_blank = pc.is_in(spellings, pa.array(blanks, spellings.type))
    if not is_blank.true_count:
        return spellings
    return pc.if_else(is_blank, pa.scalar(None, spellings.type), spellings)


def _fits(spellings: Any, mark: str) -> Any:
    import pyarrow.compute as pc

    return pc.match_substring_regex(spellings, _NUMBER[mark].pattern)


def _plainly(spellings: Any, mark: str) -> Any:
    """Convert numbers that have no grouped digits, or return None if there is anything else."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if mark == ",":
        if pc.match_substring(spellings, ".").true_count:
            return None
        spellings = pc.replace_substring(spellings, ",", ".")
    try:
        return spellings.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _mark_in_doubt(
    spellings: Any, delimiter: str, elsewhere: Callable[[], Decimal], first: Callable[[Any], str]
) -> Literal[".", ","]:
    import pyarrow.compute as pc

    marked = pc.match_substring_regex(spellings, "[.,]")
    if not marked.true_count or not pc.all(_fits(spellings, ".")).as_py():
        return "."  # either it makes no difference, or some cell is no number at all
    if mark := elsewhere():
        return mark
    usual: Literal[".", ","] = "," if delimiter == ";" else "."
    if pc.match_substring(spellings, ".,".strip(usual)).true_count:
        raise InputError(
            f"{first(marked)}, where the {'point' if usual == ',' else 'comma'} may mark decimals "
            'or thousands. Say which with decimal: "," or decimal: ".".',
            "decimal",
        )
    return usual
