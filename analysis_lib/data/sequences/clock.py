"""Times of day: how they are written, alone or after a date."""

import re
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.data.text import as_label

DAY = 86_400
_STAMP = (
    r"(?i)^(?:(?P<days>\d+) days?,? |(?P<date>.*?\d)(?:T|,? +|:))??"
    r"(?P<hours>\d\d?)[:h](?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*[a-z]* ?(?:(?P<zone>[+-]\d\d):?(?P<zone_minutes>\d\d)?)?$"
)
_NAME = re.compile(r"(?i)(?:day (\d{1,5}),? )?(\d\d?):([0-5]\d)(?::([0-5]\d))?")


class Stamps(NamedTuple):
    """A column of times, each cut into its time of day and the rest, which may be a date."""

    column: Any
    dates: list[str]
    places: Indices
    """Each row's place among the `dates`."""
    seconds: Floats
    """Each row's time since midnight, or NaN."""
    offsets: Floats
    """The seconds by which each row's clock says that it is ahead of universal time."""

    @property
    def has_clock(self) -> Flags:
        return ~np.isnan(self.seconds)

    def cell(self, are_meant: Flags) -> str:
        """Point to the first of some rows, for a message."""
        column, row = self.column, int(np.argmax(are_meant))
        return f'Row {column.index[row]}, column "{column.name}" holds "{column.iloc[row]}"'


def split_stamps(column: Any) -> Stamps:
    """Cut the cells of a pandas Series. A log may have millions that differ, so Arrow does it."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells, values = column.factorize()
    spelt = [*values.astype(str).tolist(), ""]  # the last is for the cells that are missing
    texts = pc.utf8_trim_whitespace(pa.array(spelt, pa.string()))
    parts = pc.extract_regex(texts, _STAMP)

    def number(name: str) -> Floats:
        digits = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
        filled = pc.if_else(pc.equal(digits, ""), "0", digits)
        return filled.cast(pa.float64()).to_numpy(zero_copy_only=False)

    half = pc.utf8_lower(parts.field("half")).to_numpy(zero_copy_only=False)
    hours = number("hours")
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
    seconds = ((24 * number("days") + hours) * 60 + number("minutes")) * 60 + number("seconds")
    zone = np.nan_to_num(number("zone"))
    offsets = 3600 * zone + 60 * np.copysign(np.nan_to_num(number("zone_minutes")), zone)
    dates = pc.coalesce(pc.struct_field(parts, "date"), texts).dictionary_encode()
    labels = list(map(as_label, dates.dictionary.to_pylist()))
    places = dates.indices.to_numpy().astype(np.intp)[cells]
    return Stamps(column, labels, places, seconds[cells], offsets[cells])


def clock_name(seconds: int, with_day: bool = False) -> str:
    """Name a moment, counted from a midnight, as 04:30 or as Day 2 04:30."""
    day, rest = divmod(int(seconds), DAY)
    name = f"{rest // 3600:02}:{rest // 60 % 60:02}" + f":{rest % 60:02}" * bool(rest % 60)
    return f"Day {day + 1} {name}" if with_day else name


def clock_seconds(name: str) -> int | None:
    """Undo `clock_name`, or return None for any other text."""
    if not (parts := _NAME.fullmatch(name)):
        return None
    hours, minutes, seconds = (int(part or 0) for part in parts.groups()[1:])
    return (int(parts[1] or 1) - 1) * DAY + 3600 * hours + 60 * minutes + seconds
