"""From the columns of a data frame to numbers and to codes of categories."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis_lib.arrays import TIE, Codes, Floats, Indices, decreasing_order
from analysis_lib.data.files.numbers import PLAIN_NUMBER
from analysis_lib.data.text import as_label, natural_order
from analysis_lib.errors import InputError, listing

Answers = tuple[Codes, tuple[str, ...]]
"""Each cell's place among the levels, or -1, and the levels."""

MOST_LEVELS = 1000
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
        numbers = [bool(PLAIN_NUMBER.fullmatch(label.replace(",", "."))) for label in self.labels]
        if not any(numbers):
            return False
        return bool(2 * counts[numbers].sum() > counts[list(map(bool, self.labels))].sum())

    def numbers(self) -> Floats:
        """Read text as numbers, refusing any other text."""
        stray = np.array([*(bool(x) and not PLAIN_NUMBER.fullmatch(x) for x in self.labels), False])
        if len(rows := np.flatnonzero(stray[self.places])):
            raise InputError(
                f'Row {self.column.index[rows[0]]}, column "{self.column.name}" holds '
                f'"{self.labels[self.places[rows[0]]]}", which is not a number. '
                + (f"{len(rows):,} cells are concerned. " if len(rows) > 1 else "")
                + "Correct or empty such cells, or list the column under `categorical`.",
                "columns",
            )
        return np.array([*(float(label or "nan") for label in self.labels), np.nan])[self.places]

    def categories(self, most: int = MOST_LEVELS) -> Answers:
        """Return each cell's code (-1 if it is empty) and the levels, as declared or sorted."""
        levels = list(dict.fromkeys(filter(None, self.labels)))
        if len(levels) > most:
            raise _identifier(self.column.name, f"holds {len(levels):,} different values")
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
    _refuse_infinities(values[:, None], column.index, [column.name])
    return values


class FrameColumns:
    """A frame's columns under their names as text. Each question to pandas is slow, so few are."""

    def __init__(self, frame: Any) -> None:
        self.frame, self.labels = frame, frame.columns.to_numpy(object).tolist()
        if not (names := list(map(str, self.labels))):
            raise InputError("There are no columns to analyse.", "columns")
        self.places = {name: place for place, name in enumerate(names)}
        if len(self.places) < len(names):
            twice = [name for name, count in Counter(names).items() if count > 1]
            raise InputError(f"Two columns are called {listing(twice)}. Rename one.", "columns")
        self.dtypes = dict(zip(names, frame.dtypes.array.to_numpy(), strict=True))

    def __getitem__(self, name: str) -> Any:
        return self.frame[self.labels[self.places[name]]]

    def replace(self, name: str, values: Floats) -> None:
        """Put numbers in the place of a column, and leave the frame that was given alone."""
        self.frame = self.frame.copy(deep=False)
        self.frame.isetitem(self.places[name], values)
        self.dtypes[name] = values.dtype

    def numbers(self, names: list[str]) -> Floats:
        """Read some columns as numbers, at once and each into one piece of memory."""
        if not names:
            return np.empty((len(self.frame), 0), order="F")
        for name in names:
            if self.dtypes[name].kind not in "fiub":
                self.replace(name, Spelt(self[name]).numbers())
        frame = self.frame
        if names != list(self.places):
            frame = frame.take([self.places[name] for name in names], axis=1)
        values = np.asfortranarray(frame.to_numpy(np.float64, copy=True))
        _refuse_infinities(values, frame.index, names)
        return values


def read_column(column: Any, categorical: bool) -> Floats | Answers:
    """Read a column as numbers or as categories, refusing an identifier or a date."""
    if column.dtype.kind in "Mm" and not categorical:
        raise date_error(column.name)
    if column.dtype.kind in "fiu" and not categorical:
        return _measurements(read_numbers(column), column.name)
    spelt = Spelt(column)
    if not categorical:
        if column.dtype.name != "category" and spelt.holds_numbers():
            return _measurements(spelt.numbers(), column.name)
        if any(spelt.labels) and all(map(_DATE.fullmatch, filter(None, spelt.labels))):
            raise date_error(column.name)
    codes, levels = spelt.categories()
    if len(levels) > 0.8 * len(codes) and len(np.unique(codes)) >= max(10, 0.8 * len(codes)):
        raise _identifier(column.name, "holds another value in nearly every row")
    return codes, levels


def refuse_identifiers(numbers: Floats, names: Sequence[object]) -> None:
    """Refuse a column of whole numbers that all differ, if it counts rows or is named as a key."""
    top, count = numbers[:_SAMPLE], len(numbers)
    for place in np.flatnonzero((top == np.floor(top)).all(axis=0)).tolist():
        name, values = names[place], numbers[:, place]
        if count < 10 or not isinstance(name, str):
            continue
        suspect = _NAME_OF_A_KEY.search(name) or (count >= 50 and np.ptp(values) == count - 1)
        if suspect and len(np.unique(values)) == count:
            raise _identifier(name, "holds another whole number in every row")


def by_frequency(codes: Codes, weights: Floats, ranks: Indices | None = None) -> Codes:
    """Renumber each column's levels from the commonest, so that their labels decide nothing.

    Levels of equal weight are told apart by what else their rows hold: common or rare answers,
    and the `ranks` of their numbers.
    """
    places = [column.astype(np.intp) + 1 for column in codes.T]
    shares = [np.bincount(each, weights) / weights.sum() for each in places]
    renumbered, marks = np.empty(codes.shape, np.int16, order="F"), None
    for column, (own, share) in enumerate(zip(places, shares, strict=True)):
        order = decreasing_order(share)
        if (np.diff(ordered := share[order][share[order] > 0]) > -TIE * ordered[0]).any():
            if marks is None:
                pairs = enumerate(zip(places, shares, strict=True), 2)
                marks = sum(np.sqrt(n * y)[x] for n, (x, y) in pairs)
                marks = marks if ranks is None else marks + _share_below(ranks, weights)
            order = decreasing_order(np.bincount(own, weights * np.square(marks)))
            order = order[decreasing_order(share[order])]
        renumbered[:, column] = np.argsort(order).take(own)
    return renumbered


def _share_below(ranks: Indices, weights: Floats) -> Floats:
    return (np.bincount(ranks, weights).cumsum() / weights.sum())[ranks]


def _measurements(values: Floats, name: object) -> Floats:
    refuse_identifiers(values[:, None], [name])
    return values


def _refuse_infinities(values: Floats, rows: Any, names: Any) -> None:
    if (infinite := np.isinf(values)).any():
        row, column = np.argwhere(infinite)[0]
        raise InputError(
            f'Row {rows[row]}, column "{names[column]}" is infinite. Correct the cell or empty it.',
            "columns",
        )


def _distinct_values(column: Any) -> tuple[Indices, Any]:
    import pandas as pd

    if column.dtype.name == "category":
        return column.array.codes.astype(np.intp), column.array.categories.tolist()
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


def _identifier(name: object, finding: str) -> InputError:
    return InputError(
        f'The column "{name}" {finding}, as an identifier does. '
        "Leave it out of the columns to analyse.",
        "columns",
    )


def date_error(name: object) -> InputError:
    return InputError(
        f'The column "{name}" holds dates or times. Leave it out of the columns to '
        "analyse, or turn it into a number, such as an age.",
        "columns",
    )
