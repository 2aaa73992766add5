"""Times as people write them: whole numbers, dates, times of day, or dates with times."""

import re
from calendar import monthrange
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.sequences.clock import DAY, Stamps, split_stamps
from analysis_lib.data.sequences.periods import SECONDS, DateOrder
from analysis_lib.data.text import BLANKS
from analysis_lib.errors import InputError, look_up

_WHOLE = re.compile(r"([^\W\d]+[ .]?(?=\d{1,3}$))?([+-]?\d{1,12})")  # 3, or wave3
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(\d\d)?")
_FRACTION = re.compile(r"\d{4}[.,]\d+")
_WORDS = re.compile(r"\d+|[^\W\d]+")
_YEAR, _MONTH, _DAY = r"(?P<year>[1-9]\d{3})", r"(?P<month>\w+)", r"(?P<day>\d\d?)"
_NAMED_MONTH = r"(?P<month>[a-z]+)"
_ANY_ORDER = [
    f"{_YEAR} q (?P<quarter>[1-4])",
    f"q (?P<quarter>[1-4]) {_YEAR}",
    f"{_YEAR}(?:(?: m)? {_MONTH}(?: {_DAY})?)?",  # Stata writes 2020m3
    f"{_MONTH} {_YEAR}",
    f"{_DAY} {_NAMED_MONTH} {_YEAR}",
    f"{_NAMED_MONTH} {_DAY} {_YEAR}",
]
_SHAPES = {
    order: [re.compile(shape) for shape in [*_ANY_ORDER, own]]
    for order, own in [("dmy", f"{_DAY} {_MONTH} {_YEAR}"), ("mdy", f"{_MONTH} {_DAY} {_YEAR}")]
}
MONTH_NAMES = [
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
]
_MONTHS = {
    spelling: number
    for number, name in enumerate(MONTH_NAMES, 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
_EPOCH = date(1970, 1, 1).toordinal()
# The dates that Excel, SPSS, Stata, SAS and R give to a time of day that has none.
_DAYS_ZERO = {"1899-12-30", "1899-12-31", "1900-01-01", "1582-10-14", "1960-01-01", "1970-01-01"}

Span = tuple[int, int]
Scale = Literal["numbers", "dates", "clock", "stamps"]
"""What a tick is: a whole number, a day from 1970, a second from midnight, or one from 1970."""


class Times(NamedTuple):
    """A column of times in ticks (see `Scale`)."""

    starts: Indices
    stops: Indices
    """The tick that follows each time: 1 April, for "2020-03"."""
    known: Flags


class ReadTimes(NamedTuple):
    columns: dict[str, Times]
    scale: Scale
    date_order: DateOrder | None
    """The order that was given, or else the one that the dates prove."""


def read_times(
    columns: Mapping[str, Any], unit: str | None, date_order: DateOrder | None
) -> ReadTimes:
    """Read pandas Series, by the key that names each, all on one scale.

    The time of day beside a date counts only if the `unit` is shorter than a day.
    """
    stamps = {key: split_stamps(column) for key, column in columns.items()}
    return times_of(stamps, unit, date_order)


def times_of(
    stamps: Mapping[str, Stamps], unit: str | None, date_order: DateOrder | None
) -> ReadTimes:
    """Do as `read_times`, on columns whose dates and times of day have been told apart."""
    labels = dict.fromkeys(label for own in stamps.values() for label in own.dates)
    written = [label for label in labels if label not in BLANKS]
    is_by_clock = unit in SECONDS
    if any(own.has_clock.any() for own in stamps.values()) and _DAYS_ZERO.issuperset(written):
        if unit is not None and not is_by_clock:
            raise InputError("These are times of day. Give a unit such as 10 minutes.", "unit")
        spans = dict.fromkeys(written, (0, 1))
        return ReadTimes({key: _in_seconds(x, spans) for key, x in stamps.items()}, "clock", None)
    for key, own in stamps.items():
        if (undated := own.has_clock & (np.array(own.dates) == "")[own.places]).any():
            raise InputError(f"{own.cell(undated)}, but other times have a date. Add it.", key)
    if not unit and (numbers := _as_numbers(written)) is not None:
        return ReadTimes({key: _ticks(x, numbers) for key, x in stamps.items()}, "numbers", None)
    spans, date_order = _as_dates(stamps, written, unit, date_order)
    if unit == "":
        raise InputError("The times are dates. Give a unit such as month or 2 years.", "unit")
    read = _in_seconds if is_by_clock else _ticks
    times = {key: read(own, spans) for key, own in stamps.items()}
    return ReadTimes(times, "stamps" if is_by_clock else "dates", date_order)


def _ticks(stamps: Stamps, spans: Mapping[str, Span]) -> Times:
    ticks = np.array([spans.get(label, (0, 0)) for label in stamps.dates], np.intp)
    starts, stops = ticks[:, 0][stamps.places], ticks[:, 1][stamps.places]
    return Times(starts, stops, stops > starts)


def _in_seconds(stamps: Stamps, spans: Mapping[str, Span]) -> Times:
    """A date without a time stands for midnight, which is how many programs write that."""
    days = _ticks(stamps, spans)
    starts = days.starts * DAY + np.nan_to_num(stamps.seconds).astype(np.intp)
    return Times(starts, starts + 1, days.known | stamps.has_clock)


def _as_dates(
    stamps: Mapping[str, Stamps], written: list[str], unit: str | None, date_order: DateOrder | None
) -> tuple[dict[str, Span], DateOrder | None]:
    def refusal(label: str, problem: str, key: str | None = None) -> InputError:
        name, own = next((name, own) for name, own in stamps.items() if label in own.dates)
        return InputError(
            f"{own.cell(own.places == own.dates.index(label))}, {problem}", key or name
        )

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
    return spans, order if rivals else date_order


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


def _span(year: str, month: str | None = None, day: str | None = None, quarter: str = "") -> Span:
    if quarter:
        return _span(year, str(3 * int(quarter) - 2))[0], _span(year, str(3 * int(quarter)))[1]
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


def _why_unread(unread: list[str], order: str, unit: str | None) -> tuple[str, str]:
    """Pick the cell to blame, and say what is wrong with it."""
    odd = [label for label in unread if not _WHOLE.fullmatch(label)]
    if not odd:
        if unit in SECONDS:
            return unread[0], (
                "which is not a time of day. Write it as 04:30 or, if times are counts of "
                "minutes, give the unit as a bare number."
            )
        advice = "Remove unit if times are counts, or" if unit else "Number all times, or"
        return unread[0], f"which is not a date. {advice} write dates such as 2020-03-25."
    if date_span(odd[0], "mdy" if order == "dmy" else "dmy"):
        first = "day" if order == "dmy" else "month"
        return odd[0], f"which is no date if the {first} comes first. Check it, and date_order."
    return odd[0], (
        "which is neither a whole number nor a date. "
        "Write dates with the full year, such as 2020-03-25 or 2020-03, and times as 04:30."
    )
