"""Footnotes and totals at the edges of a table, which would pass for cases or for columns."""

import re

import numpy as np
import pandas as pd

from analysis_lib.data.files.grid import is_typed
from analysis_lib.errors import InputError, listing

_SUMMARY = re.compile(
    r"(?i)((grand|overall|column)\s)?(totals?|sum|mean|average|median|all|overall|ensemble|moyenne"
    r"|somme|total général|summe|mittelwert|(ins)?gesamt|totale|promedio)\s*(\(.*\))?\s*:?"
)
_FOOTNOTE = re.compile(
    r"(?is)(sources?|notes?|champ|lecture|quelle|fuente|fonte|base|n)\s*[:=].*"
    r"|```|[*†‡©]+\s*\w.*|(\S+\s+){4}\S.*"
)
_MOST_FOOTNOTES = 20
_FEWEST_TERMS = 3


def refuse_footer(cells: pd.DataFrame, file: str) -> None:
    """Refuse a table that ends with a footnote, or with a row that is named as a summary."""
    first, notes = cells.iloc[:, 0], list[int]()
    if is_typed(first):
        return
    for place in range(len(cells) - 1, max(len(cells) - _MOST_FOOTNOTES, 1), -1):
        if not _FOOTNOTE.fullmatch(text := first.iloc[place]):
            break
        # Commas may carry a footnote into the next cells, but not across the table.
        others = [cell != "" and cell == cell for cell in cells.iloc[place, 1:]]
        if len(others) < 2 or any(others[len(others) // 3 :]) or (first == text).sum() > 1:
            break
        notes.insert(0, cells.index[place])
    if notes:
        raise InputError(
            f"{file} seems to end with a footnote, in row {listing(notes, quote=False)}: "
            f'"{first[notes[0]][:60]}". Delete it; if it is a case, move it higher.',
            "path",
        )
    if _SUMMARY.fullmatch(last := first.iloc[-1]) and (first == last).sum() == 1:
        raise _sums_up(cells.index[-1], file, f'is called "{last}"')


def refuse_sums(frame: pd.DataFrame, file: str) -> None:
    """Refuse a last row, whatever its name, that is the sum of the others in most columns."""
    numbers = [column.to_numpy() for _, column in frame.items() if column.dtype.kind == "f"]
    matches = [
        np.count_nonzero(x[:-1] > 0) >= _FEWEST_TERMS and np.isclose(np.nansum(x[:-1]), x[-1], 1e-3)
        for x in numbers
        if not np.isnan(x[-1])
    ]
    if sum(matches) >= max(2, len(matches) / 2):
        raise _sums_up(frame.index[-1], file, "is the sum of the rows above it")


def column_of_totals(counts: pd.DataFrame) -> str | None:
    """Name the column that is the sum of all the others, if there is one."""
    cells = np.nan_to_num(counts.to_numpy())
    is_half = np.isclose(2 * cells, cells.sum(axis=1, keepdims=True)).all(axis=0)
    return counts.columns[is_half.argmax()] if is_half.sum() == 1 else None


def _sums_up(row: int, file: str, sign: str) -> InputError:
    return InputError(
        f"Row {row} of {file} {sign}. Delete it if it sums up the others; if it is a case like "
        "them, move it higher.",
        "path",
    )
