"""Diaries: times of day, put in the order of a day that may begin at any hour."""

from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Indices
from analysis_lib.data.sequences.clock import DAY, clock_name, clock_seconds
from analysis_lib.errors import InputError, listing

_HOUR = 3600


class Stretches(NamedTuple):
    """Stretches of time in ticks. One row may have two, if it passes the end of a diary's day."""

    sources: Indices
    """The row of each."""
    starts: Indices
    stops: Indices
    """The tick that follows each."""


def read_clock(text: object, key: str) -> int:
    """Read a time of day that a setting gives, in seconds."""
    if (seconds := clock_seconds(str(text).strip())) is None:
        raise InputError(f'"{text}" is not a time of day. Write it as 04:00.', key)
    return seconds


def slot_seconds(starts: Indices, longest: int = _HOUR) -> int:
    """Return the longest slot on whose bounds all rows start, and a minute at least."""
    slot = int(np.gcd.reduce(np.append(starts - starts.min(), longest)))
    return 60 if slot % 60 else slot


def durations_of(starts: Indices, stops: Indices, owners: Indices) -> Indices:
    """Count on past midnight. From 04:00 to 04:00 is a whole day, if it is a case's only row."""
    durations = (stops - starts) % DAY
    is_whole = (durations == 0) & ((np.bincount(owners)[owners] == 1) | (stops > starts))
    return np.where(is_whole, DAY, durations)


def day_start_of(starts: Indices, durations: Indices, owners: Indices) -> int:
    """Tell when the diaries' day begins, whatever the order of the rows.

    That is after the longest time that no diary covers or, if they cover the whole day, at the one
    time at which most of them start an episode.
    """
    starts = starts % DAY
    opened = np.bincount(starts, minlength=2 * DAY + 1)
    closed = np.bincount(starts + durations, minlength=2 * DAY + 1)
    covered = np.flatnonzero(np.cumsum(opened - closed)[:-1].reshape(2, DAY).any(axis=0))
    gaps = np.diff(covered, prepend=covered[-1] - DAY) - 1 if len(covered) else np.zeros(1)
    if gaps.max() >= _HOUR:
        return int(covered[gaps.argmax()] // _HOUR * _HOUR)
    sharing = np.bincount(np.unique(owners * DAY + starts) % DAY)
    likeliest = np.flatnonzero(sharing == sharing.max())
    if len(likeliest) > 1 or 2 * sharing.max() <= len(np.unique(owners)):
        times = listing(map(clock_name, likeliest.tolist()), most=4, quote=False)
        raise InputError(
            f"The times do not show when a diary's day begins (rows start most often at {times}). "
            "Say when, as in day_start: 04:00.",
            "day_start",
        )
    return int(likeliest[0])


def within_the_day(
    rows: Indices, starts: Indices, durations: Indices, owners: Indices, day_start: int
) -> Stretches:
    """Place episodes in the 24 hours from `day_start`.

    What passes their end comes round to their beginning, up to the case's earliest episode.
    """
    starts = day_start + (starts - day_start) % DAY
    stops, day_end = starts + durations, day_start + DAY
    earliest = np.full(owners.max() + 1, day_end)
    np.minimum.at(earliest, owners[durations > 0], starts[durations > 0])
    rests = np.minimum(stops - DAY, earliest[owners])
    over = np.flatnonzero(rests > day_start)
    return Stretches(
        np.r_[rows, rows[over]],
        np.r_[starts, np.full(len(over), day_start)],
        np.r_[np.minimum(stops, day_end), rests[over]],
    )


def first_midnights(starts: Indices, owners: Indices, n_cases: int, day_start: int) -> Indices:
    """Return the midnight that opens the date of each case's first day."""
    earliest = np.full(n_cases, starts.max())
    np.minimum.at(earliest, owners, starts)
    return (earliest - day_start) // DAY * DAY
