"""The units of time of some sequences: those declared, or those that their positions show."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from analysis_lib.data.sequences.clock import DAY, clock_name, clock_seconds
from analysis_lib.data.sequences.periods import Counting
from analysis_lib.data.sequences.times import MONTH_NAMES, date_span
from analysis_lib.describe.time_axis import Ruler, TimeAxis, in_words, short_number
from analysis_lib.errors import InputError

_UNIT = re.compile(r"(?i)\b(year|quarter|month|week|day|hour|minute|second|wave|event)s?\b")
_AGE = re.compile(r"(?i)\b[aâ]ge\b")
_TIME_OF_DAY = re.compile(r"(?i)(time|hour)( of (the )?day)?")
BIRTH = re.compile(r"(?i)born|birth|dob|yob|naiss|geb")
_SHORT_MONTH = re.compile(r"([A-Za-z]{3,9})[ ._-]?(\d\d)")
_LARGER = {"month": ("year", 12), "minute": ("hour", 60)}
_YEARS = range(1800, 2101)
_FEWEST_MARKS = 2


def time_axis(
    positions: Sequence[str],
    counting: Counting | None = None,
    *,
    start: float | str | None = None,
    per_unit: float | None = None,
    label: str | None = None,
    unit: str | None = None,
) -> TimeAxis:
    """Return the axis of some positions. The options are those of the setting `time`.

    A `label` such as Age or "Weeks since diagnosis" tells the `unit`, if there are numbers for it
    to apply to.
    """
    count, named = len(positions), unit.removesuffix("s") if unit else _unit_in(label or "")
    if isinstance(start, str):
        axis = _from_moment(start, per_unit, count, named)
    elif start in _YEARS and named in (None, "year") and (per_unit or 1) in (2, 3, 4, 6, 12):
        axis = _from_moment(f"{start:.0f}-01", per_unit, count, named)
    elif start is not None or per_unit is not None:
        values = [(start or 0) + place / (per_unit or 1) for place in range(count)]
        if label and _TIME_OF_DAY.fullmatch(label) and (start or 0) < 24 and (per_unit or 1) > 1:
            axis = _on_the_clock([round(3600 * value) for value in values])
        else:
            named = named or (label.lower() if label and label.isalpha() else "unit")
            named = "unit" if named == "time" else named
            axis = _counted(values, named, label or f"{named.title()}s")
    else:
        axis = _evident(tuple(positions), counting, label, named)
    return replace(axis, label=label or axis.label)


def _unit_in(label: str) -> str | None:
    if _TIME_OF_DAY.fullmatch(label):
        return None if label.lower() == "time" else "hour"
    found = _UNIT.search(label)
    return found[1].lower() if found else "year" if _AGE.search(label) else None


def _from_moment(start: str, per_unit: float | None, count: int, named: str | None) -> TimeAxis:
    """Count on from a time of day, with so many positions an hour, or from a month."""
    if (seconds := clock_seconds(start)) is not None:
        return _on_the_clock([seconds + round(n * 3600 / (per_unit or 1)) for n in range(count)])
    step = 12 / (per_unit or 12)
    if (first := _months([start])) is None or step % 1:
        raise InputError(
            f'Time cannot start at "{start}". Give a number, a time of day such as 04:00, or a '
            "month such as 1993-07, with 12, 6, 4, 3, 2 or 1 positions a year as per_unit.",
            "time",
        )
    return _in_months([first[0] + n * int(step) for n in range(count)], named)


def _evident(
    names: tuple[str, ...], counting: Counting | None, label: str | None, named: str | None
) -> TimeAxis:
    if counting and counting.unit:
        return _since(list(map(int, names)), counting, label, named)
    stems = {re.split(r"^-?\d|\d", name)[0] for name in names}
    prefix = stems.pop() if len(stems) == 1 else ""
    bare = [name.removeprefix(prefix) for name in names]
    seconds = [x for name in bare if (x := clock_seconds(name)) is not None]
    if len(seconds) == len(names) > 1:
        for place in range(1, len(seconds)):
            seconds[place] += DAY * (seconds[place] <= seconds[place - 1])
        return _on_the_clock(seconds)
    if (months := _months(bare) or _short_months(names)) and _rises(months):
        return _in_months(months, named)
    if (days := _days(bare, 1, 1)) and _rises(days):
        return _in_days(days)
    if all(re.fullmatch(r"-?\d{1,12}", x) for x in bare) and _rises(numbers := [*map(int, bare)]):
        title = prefix.strip(" ._-").title()
        if counting and counting.origin and BIRTH.search(counting.origin) and numbers[-1] < 120:
            title = "Age"
        if numbers[0] in _YEARS and numbers[-1] in _YEARS and named in (None, "year", "wave"):
            years = tuple(map(str, numbers))
            return TimeAxis("Year", years, years, *_spacing(numbers, "year"), "in")
        if unit := (named if not prefix else None) or _unit_in(title):
            return _counted(numbers, unit, label if label and named == unit else title or unit)
    moments = tuple(f"position {name}" if name.isdecimal() else name for name in names)
    return TimeAxis(
        "Position", names, moments, named if _is_whole_label(label) and named else "position"
    )


def _is_whole_label(label: str | None) -> bool:
    """Whether the title is just a unit, such as Month, so that a position must be one."""
    return not label or bool(re.fullmatch(r"(?i)month|week|day|wave|quarter|event", label))


def _since(
    numbers: list[int], counting: Counting, label: str | None, named: str | None
) -> TimeAxis:
    """Tell months as years, and minutes as hours, if there are several and no title forbids it."""
    unit, origin = counting
    larger, per_unit = _LARGER.get(unit, (unit, 1))
    is_long = numbers[-1] - numbers[0] + 1 >= _FEWEST_MARKS * per_unit
    if not (named == larger if label or named else is_long):
        larger, per_unit = unit, 1
    title = f"{larger.title()}s since {origin}" if origin else larger.title()
    if origin and BIRTH.search(origin):
        title = "Age" if larger == "year" else f"Age in {larger}s"
    return _counted([number / per_unit for number in numbers], larger, label or title)


def _counted(values: Sequence[float], unit: str, title: str) -> TimeAxis:
    names = tuple(map(short_number, values))
    if _AGE.search(title):
        moments = [f"age {in_words(value, unit)}".removesuffix(" years") for value in values]
    elif unit == "year" and values[0] in _YEARS:
        moments = list(names)
    elif title.lower() == unit:
        moments = [f"{unit} {name}" for name in names]
    else:
        moments = [in_words(value, unit) for value in values]
    lasts, step = _spacing(values, unit)
    ruler = Ruler(values[0], step) if lasts == unit and step < 1 else None
    return TimeAxis(title, names, tuple(moments), lasts, step, ruler=ruler)


def _on_the_clock(seconds: list[int]) -> TimeAxis:
    is_long = seconds[-1] - seconds[0] >= DAY
    names = tuple(clock_name(second, with_day=is_long) for second in seconds)
    unit, step = _spacing([second / 3600 for second in seconds], "hour")
    ruler = Ruler(seconds[0] / 3600, step, is_clock=True) if unit == "hour" else None
    moments = tuple(re.sub(r"Day (\d+) (.*)", r"\2 on day \1", name) for name in names)
    return TimeAxis("Time" if is_long else "Time of day", names, moments, unit, step, ruler=ruler)


def _in_months(months: list[int], named: str | None) -> TimeAxis:
    """`months` are counted from the year 0. Years mark the axis, unless its title is another."""
    dates = [divmod(month, 12) for month in months]
    names = tuple(f"{year}-{month + 1:02}" for year, month in dates)
    moments = tuple(f"{MONTH_NAMES[month].title()} {year}" for year, month in dates)
    unit, step = _spacing(months, "month")
    if unit == "month" and named in (None, "year") and len(months) * step >= 12 * _FEWEST_MARKS:
        return TimeAxis("Year", names, moments, unit, step, "in", Ruler(months[0] / 12, step / 12))
    return TimeAxis("Month", names, moments, unit, step, "in")


def _in_days(days: list[int]) -> TimeAxis:
    dates = [date(1970, 1, 1) + timedelta(day) for day in days]
    moments = tuple(f"{x.day} {MONTH_NAMES[x.month - 1].title()} {x.year}" for x in dates)
    names, (unit, step) = tuple(map(str, dates)), _spacing(days, "day")
    if step % 7:
        return TimeAxis("Date", names, moments, unit, step, "on")
    return TimeAxis("Week", names, moments, "week", step / 7, "in the week of")


def _spacing(values: Sequence[float], unit: str) -> tuple[str, float]:
    """Return the unit and the length of a position. Uneven waves have no length but their own."""
    steps = [later - earlier for earlier, later in pairwise(values)] or [1]
    if max(steps) - min(steps) > 1e-9:
        return "wave", 1
    return unit, (values[-1] - values[0]) / len(steps) or 1


def _rises(values: Sequence[int]) -> bool:
    return all(earlier < later for earlier, later in pairwise(values))


def _days(names: Sequence[str], shortest: int, longest: int) -> list[int] | None:
    """Return the first day of each name, if all are dates that span so many days."""
    for order in ("dmy", "mdy"):
        spans = [span for name in names if (span := date_span(name.replace("_", " "), order))]
        firsts = [start for start, stop in spans if shortest <= stop - start <= longest]
        if len(firsts) == len(names) and _rises(firsts):
            return firsts
    return None


def _months(names: Sequence[str]) -> list[int] | None:
    """Count the months, or the first months of quarters, from the year 0."""
    dates = [date(1970, 1, 1) + timedelta(day) for day in _days(names, 28, 92) or ()]
    return [12 * each.year + each.month - 1 for each in dates] or None


def _short_months(names: Sequence[str]) -> list[int] | None:
    """Read names such as Jul.93, which could be days too unless they run month by month."""
    found = [parts for name in names if (parts := _SHORT_MONTH.fullmatch(name))]
    full = [f"{x[1]} {(1900 if int(x[2]) >= 50 else 2000) + int(x[2])}" for x in found]
    months = _months(full) if len(found) == len(names) > 1 else None
    return months if months and months[-1] - months[0] == len(names) - 1 else None
