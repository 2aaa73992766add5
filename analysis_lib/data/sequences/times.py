"""Times as people write them: whole numbers, or dates to the day, the month or the year."""

import re
from calendar import monthrange
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.sequences.periods import DateOrder, Unit
from analysis_lib.data.text import BLANKS, as_label
from analysis_lib.errors import InputError, look_up

_WHOLE = re.compile(r"([^\W\d]+[ .]?(?=\d{1,3}$))?([+-]?\d{1,12})")  # 3, or wave3
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(\d\d)?")
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d.*")
_FRACTION = re.compile(r"\d{4}[.,]\d+")
_WORDS = re.compile(r"\d+|[^\W\d]+")
_YEAR, _MONTH, _DAY = r"(?P<year>[1-9]\d{3})", r"(?P<month>\w+)", r"(?P<day>\d\d?)"
_NAMED_MONTH = r"(?P<month>[a-z]+)"
_ANY_ORDER = [
    f"{_YEAR}(?:(?: m)? {_MONTH}(?: {_DAY})?)?",  # Stata writes 2020m3
    f"{_MONTH} {_YEAR}",
    f"{_DAY} {_NAMED_MONTH} {_YEAR}",
    f"{_NAMED_MONTH} {_DAY} {_YEAR}",
]
_SHAPES = {
    order: [re.compile(shape) for shape in [*_ANY_ORDER, own]]
    for order, own in [("dmy", f"{_DAY} {_MONTH} {_YEAR}"), ("mdy", f"{_MONTH} {_DAY} {_YEAR}")]
}
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
_EPOCH = date(1970, 1, 1).toordinal()

Span = tuple[int, int]


class Times(NamedTuple):
    """A column of times in ticks, which are whole numbers as given, or days from 1970."""

    starts: Indices
    stops: Indices
    """The tick that follows each time: 1 April, for "2020-03"."""
    known: Flags


class ReadTimes(NamedTuple):
    columns: dict[str, Times]
    are_dates: bool
    date_order: DateOrder | None
    """The order that was given, or else the one that the dates prove."""


def read_times(
    columns: Mapping[str, Any], unit: Unit | None, date_order: DateOrder | None
) -> ReadTimes:
    """Read pandas Series, by the key that names each, all as numbers or all as dates."""
    cells, labels = {}, {}
    for key, column in columns.items():
        cells[key], values = column.factorize()
        labels[key] = [_TIME_OF_DAY.sub("", as_label(value)) for value in values.tolist()]
    written = [
        x for x in dict.fromkeys(x for own in labels.values() for x in own) if x not in BLANKS
    ]

    def refusal(label: str, problem: str, key: str | None = None) -> InputError:
        own = next(own for own in columns if label in labels[own])
        row = np.argmax(cells[own] == labels[own].index(label))
        column = columns[own]
        place = f'Row {column.index[row]}, column "{column.name}" holds "{column.iloc[row]}"'
        return InputError(f"{place}, {problem}", key or own)

    spans = None if unit else _as_numbers(written)
    are_dates = spans is None
    if spans is None:
        orders: list[DateOrder] = [date_order] if date_order else ["dmy", "mdy"]
        readings = {order: {x: date_span(x, order) for x in written} for order in orders}
        order = max(readings, key=lambda order: sum(map(bool, readings[order].values())))
        if unread := [label for label, span in readings[order].items() if span is None]:
            raise refusal(*_why_unread(unread, order, unit))
        spans = {label: span for label, span in readings[order].items() if span}
        rivals = [other for other in readings.values() if other != spans]
        if rivals and all(rivals[0].values()):
            raise refusal(
                next(label for label in written if rivals[0][label] != spans[label]),
                "where the day or the month may come first. "
                "Say which with date_order: dmy or date_order: mdy.",
                "date_order",
            )
        if rivals:
            date_order = order
    times = {}
    for key, own in labels.items():
        ticks = np.array([*(spans.get(label, (0, 0)) for label in own), (0, 0)], np.intp)
        starts, stops = ticks[:, 0][cells[key]], ticks[:, 1][cells[key]]
        times[key] = Times(starts, stops, stops > starts)
    return ReadTimes(times, are_dates, date_order)


def date_span(text: str, order: str) -> Span | None:
    """Return the first day of a date and the day after its last, or None if it is no date."""
    if _FRACTION.fullmatch(text):
        return None
    compact = _COMPACT.fullmatch(text)
    words = " ".join(filter(None, compact.groups()) if compact else _WORDS.findall(text.lower()))
    for shape in look_up(_SHAPES, order, "date_order"):
        if parts := shape.fullmatch(words):
            with suppress(KeyError, ValueError):
                return _span(**parts.groupdict())
    return None


def _span(year: str, month: str | None, day: str | None = None) -> Span:
    first = date(int(year), _MONTHS[month or "1"], int(day or 1))
    last_month = first.month if month else 12
    last = date(first.year, last_month, int(day or monthrange(first.year, last_month)[1]))
    return first.toordinal() - _EPOCH, last.toordinal() - _EPOCH + 1


def _as_numbers(written: list[str]) -> dict[str, Span] | None:
    """Read whole numbers, which may all follow the same word, unless they look like 202003."""
    found = [match for label in written if (match := _WHOLE.fullmatch(label))]
    if len(found) < len(written) or len({match[1] for match in found}) > 1:
        return None
    if written and all(map(_COMPACT.fullmatch, written)):
        return None
    return {match[0]: (int(match[2]), int(match[2]) + 1) for match in found}


def _why_unread(unread: list[str], order: str, unit: Unit | None) -> tuple[str, str]:
    """Pick the cell to blame, and say what is wrong with it."""
    odd = [label for label in unread if not _WHOLE.fullmatch(label)]
    if not odd:
        advice = "Remove unit if times are counts, or" if unit else "Number all times, or"
        return unread[0], f"which is not a date. {advice} write dates such as 2020-03-25."
    if date_span(odd[0], "mdy" if order == "dmy" else "dmy"):
        first = "day" if order == "dmy" else "month"
        return odd[0], f"which is no date if the {first} comes first. Check it, and date_order."
    return odd[0], (
        "which is neither a whole number nor a date. "
        "Write dates with the full year, such as 2020-03-25 or 2020-03."
    )
