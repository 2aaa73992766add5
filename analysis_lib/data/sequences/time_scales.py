"""The ways in which periods are named, and the ends of a window read: by number, date or clock."""

from dataclasses import dataclass
from typing import Protocol, get_args

from analysis_lib.data.sequences.clock import DAY, clock_name
from analysis_lib.data.sequences.diaries import read_clock
from analysis_lib.data.sequences.periods import (
    DateOrder,
    calendar_names,
    calendar_origin,
    numbered_position,
    periods_of,
)
from analysis_lib.data.sequences.times import date_span
from analysis_lib.errors import InputError


class Naming(Protocol):
    def names(self, periods: range) -> list[str]: ...

    def period(self, text: str, is_last: bool) -> int:
        """Read the first or the last period of a window."""


class Numbered:
    """Whole numbers as given, or periods completed since an origin."""

    def names(self, periods: range) -> list[str]:
        return list(map(str, periods))

    def period(self, text: str, is_last: bool) -> int:
        return numbered_position(text)


@dataclass(frozen=True)
class Calendar:
    unit: str
    order: DateOrder | None

    def names(self, periods: range) -> list[str]:
        return calendar_names(periods, self.unit)

    def period(self, text: str, is_last: bool) -> int:
        spans = {date_span(text, x) for x in ([self.order] if self.order else get_args(DateOrder))}
        if len(found := [span for span in spans if span]) != 1:
            raise InputError(
                f'"{text}" is not a clear date. Write it as 2020, 2020-03 or 2020-03-25.',
                "positions",
            )
        start, stop = found[0]
        tick = stop - 1 if is_last else start
        return int(periods_of(tick, calendar_origin(self.unit), self.unit))


@dataclass(frozen=True)
class Clock:
    """Seconds from the midnight before each case's first day."""

    day_start: int
    since: str | None
    """The first time of the window, as it was written."""

    def names(self, periods: range) -> list[str]:
        is_long = periods[-1] - periods[0] >= DAY or periods[0] >= self.day_start + DAY
        return [clock_name(second, with_day=is_long) for second in periods]

    def period(self, text: str, is_last: bool) -> int:
        """A time without a day is the next such; from 04:00 to 04:00 is one whole day."""
        seconds = read_clock(text, "positions")
        if not text[0].isdigit():
            return seconds
        after = self.period(self.since, False) if is_last and self.since else self.day_start
        later = (seconds - after) % DAY
        return after + (DAY - 1 if is_last and not later else later)
