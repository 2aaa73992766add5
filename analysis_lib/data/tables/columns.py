"""From the columns of a data frame to numbers and to codes of categories."""

import re
from typing import Any

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices
from analysis_lib.data.text import as_label, natural_order
from analysis_lib.errors import InputError

MOST_LEVELS = 1000
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})([ T]\d.*)?")
_NAME_OF_A_KEY = re.compile(r"(?i:(^|[\W_])(id|identifier|code|key))$|[a-z](Id|ID|Code)$")
_SAMPLE = 1000


class Spelt:
    """A column as the label of each distinct value, and the place of each cell among them."""

    def __init__(self, column: Any) -> None:
        self.column = column
        self.places, values = _distinct_values(column)
        self.labels = [as_label(value) for value in values]

    def holds_numbers(self) -> bool:
        """Whether most filled cells are numbers, so that the others must be slips."""
        counts = np.bincount(self.places + 1, minlength=len(self.labels) + 1)[1:]
        numbers = [bool(_NUMBER.fullmatch(label.replace(",", "."))) for label in self.labels]
        if not any(numbers):
            return False
        return bool(2 * counts[numbers].sum() > counts[list(map(bool, self.labels))].sum())

    def numbers(self) -> Floats:
        """Read text as numbers, refusing any other text."""
        stray = np.array([*(bool(x) and not _NUMBER.fullmatch(x) for x in self.labels), False])
        if len(rows := np.flatnonzero(stray[self.places])):
            raise InputError(
                f'Row {self.column.index[rows[0]]}, column "{self.column.name}" holds '
                f'"{self.labels[self.places[rows[0]]]}", which is not a number. '
                + (f"{len(rows):,} cells are concerned. " if len(rows) > 1 else "")
                + "Correct or empty such cells, or list the column under `categorical`.",
                "columns",
            )
        return np.array([*(float(label or "nan") for label in self.labels), np.nan])[self.places]

    def categories(self) -> tuple[Codes, tuple[str, ...]]:
        """Return each cell's code (-1 if it is empty) and the levels, as declared or sorted."""
        levels = list(dict.fromkeys(filter(None, self.labels)))
        if len(levels) > MOST_LEVELS:
            raise _identifier(self.column, f"holds {len(levels):,} different values")
        if self.column.dtype.name != "category":
            levels = natural_order(levels)
        code_of = {level: code for code, level in enumerate(levels)}
        codes = np.array([*(code_of.get(label, -1) for label in self.labels), -1], np.int16)
        return codes.take(self.places), tuple(levels)


def read_numbers(column: Any) -> Floats:
    """Return a column's numbers, with NaN in its empty cells."""
    if column.dtype.kind in "fiub":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        values = Spelt(column).numbers()
    if (infinite := np.isinf(values)).any():
        raise InputError(
            f'Row {column.index[infinite.argmax()]}, column "{column.name}" is infinite. '
            "Correct the cell or empty it.",
            "columns",
        )
    return values


def read_column(column: Any, categorical: bool) -> Floats | tuple[Codes, tuple[str, ...]]:
    """Read a column as numbers or as categories, refusing an identifier or a date."""
    if column.dtype.kind in "Mm" and not categorical:
        raise _date(column)
    if column.dtype.kind in "fiu" and not categorical:
        return _measurements(column, read_numbers(column))
    spelt = Spelt(column)
    if not categorical:
        if column.dtype.name != "category" and spelt.holds_numbers():
            return _measurements(column, spelt.numbers())
        if any(spelt.labels) and all(map(_DATE.fullmatch, filter(None, spelt.labels))):
            raise _date(column)
    codes, levels = spelt.categories()
    if len(levels) > 0.8 * len(codes) and len(np.unique(codes)) >= max(10, 0.8 * len(codes)):
        raise _identifier(column, "holds another value in nearly every row")
    return codes, levels


def _distinct_values(column: Any) -> tuple[Indices, Any]:
    import pandas as pd

    if column.dtype.name == "category":
        return column.cat.codes.to_numpy(np.intp), column.cat.categories
    if column.dtype != object and getattr(column.dtype, "storage", None) != "python":
        return column.factorize()
    # Readers share one object among equal cells, and addresses hash far faster than text.
    cells = np.asarray(column.array)
    if len(set(map(id, cells[:_SAMPLE]))) > _SAMPLE // 2:
        return pd.factorize(cells)
    objects, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp))
    examples = np.empty(len(addresses), np.intp)
    examples[objects] = np.arange(len(cells))
    places, values = pd.factorize(cells[examples])
    return places.take(objects), values


def _measurements(column: Any, values: Floats) -> Floats:
    """Refuse whole numbers that all differ, if they count the rows or are named as a key."""
    if len(values) < 10 or not isinstance(column.name, str) or (values[:_SAMPLE] % 1).any():
        return values
    named = _NAME_OF_A_KEY.search(column.name)
    suspect = named or (len(values) >= 50 and np.ptp(values) == len(values) - 1)
    if suspect and len(np.unique(values)) == len(values):
        raise _identifier(column, "holds another whole number in every row")
    return values


def _identifier(column: Any, finding: str) -> InputError:
    return InputError(
        f'The column "{column.name}" {finding}, as an identifier does. '
        "Leave it out of the columns to analyse.",
        "columns",
    )


def _date(column: Any) -> InputError:
    return InputError(
        f'The column "{column.name}" holds dates or times. Leave it out of the columns to '
        "analyse, or turn it into a number, such as an age.",
        "columns",
    )
