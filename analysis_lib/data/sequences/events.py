"""Logs of events: each case's events in the order of their times, one to a position."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.arrays import Codes, Flags, Floats
from analysis_lib.data.files.numbers import PLAIN_NUMBER
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.clock import DAY, clock_name, split_stamps
from analysis_lib.data.sequences.diaries import day_start_of, read_clock
from analysis_lib.data.sequences.episodes import ranked_states
from analysis_lib.data.sequences.periods import (
    Counting,
    DateOrder,
    Window,
    check_size,
    numbered_position,
    window_ends,
)
from analysis_lib.data.sequences.spell_times import refuse_empty
from analysis_lib.data.sequences.states import EMPTY, StateGrid
from analysis_lib.data.sequences.times import times_of
from analysis_lib.data.text import BLANKS


class StateColumn(NamedTuple):
    """The state of each row, in one channel."""

    codes: Codes
    states: list[str]
    priority: Iterable[object] = ()


class Events(NamedTuple):
    grids: list[StateGrid]
    settled: dict[str, str | None]
    """The options that make other rows be read alike."""
    notes: list[str]


def read_events(
    case_index: CaseIndex,
    times: pd.Series,
    channels: Sequence[StateColumn],
    date_order: DateOrder | None = None,
    positions: Window = None,
    day_start: str | None = None,
) -> Events:
    """Put each case's rows in order. Events at one time follow `priority`, and then the states."""
    stated = np.any([channel.codes != EMPTY for channel in channels], axis=0)
    moments, settled = _moments(case_index, times, date_order, day_start)
    refuse_empty({"time": times}, "time", stated & np.isnan(moments))
    rows = np.flatnonzero(~np.isnan(moments))
    ranks = np.array([_ranks(channel)[rows] for channel in channels])
    order = np.lexsort((*ranks[::-1], moments[rows], case_index.of_row[rows]))
    rows, ranks = rows[order], ranks[:, order]
    owners = case_index.of_row[rows]
    counts = np.bincount(owners, minlength=len(case_index))
    places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[owners]

    lowest, highest = window_ends(positions)
    first = max(numbered_position(lowest or "1"), 1)
    last = int(counts.max()) if highest is None else numbered_position(highest)
    longest = f'{last:,}, the last of id "{case_index.ids.iloc[counts.argmax()]}"'
    check_size(len(counts), first, last, f"Events run from {first} to {highest or longest}")
    inside = (places >= first - 1) & (places < last)
    names, grids = list(map(str, range(first, last + 1))), []
    for channel in channels:
        grid = np.full((len(counts), len(names)), EMPTY, np.int16)
        grid[owners[inside], places[inside] - first + 1] = channel.codes[rows[inside]]
        grids.append(StateGrid(grid, channel.states, names, [], Counting("event")))

    are_tied: Flags = (np.diff(owners) == 0) & (np.diff(moments[rows]) == 0)
    are_tied &= np.diff(ranks).any(axis=0)
    notes = []
    if are_tied.any():
        row = times.index[rows[are_tied.argmax()]]
        notes.append(
            f"Different events share a time in {len(np.unique(owners[1:][are_tied])):,} of the "
            f"{len(counts):,} cases, as in row {row}. They were put in the order of priority, "
            "and then of the states. A column that numbers the events would do as the time."
        )
    return Events(grids, settled, notes)


def _ranks(channel: StateColumn) -> Codes:
    ranked = ranked_states(channel.priority, channel.states)
    order = [*ranked, *(code for code in range(len(channel.states)) if code not in ranked)]
    return np.append(np.argsort(order), len(order))[channel.codes]


def _moments(
    case_index: CaseIndex, times: pd.Series, date_order: DateOrder | None, day_start: str | None
) -> tuple[Floats, dict[str, str | None]]:
    """Return numbers in the order of the times, with NaN for none. Time zones are heeded."""
    stamps = split_stamps(times)
    numbers = ["nan" if text in BLANKS else text.replace(",", ".") for text in stamps.dates]
    has_clock = stamps.has_clock.any()
    if not has_clock and all(x == "nan" or PLAIN_NUMBER.fullmatch(x) for x in numbers):
        return np.array(numbers, float)[stamps.places], {}
    read = times_of({"time": stamps}, "second" if has_clock else None, date_order)
    (ticks, _, known), settled = read.columns["time"], {"date_order": read.date_order}
    moments = ticks + np.nan_to_num(stamps.seconds) % 1 - stamps.offsets
    if read.scale == "clock":
        if day_start is None:
            begins = day_start_of(
                ticks[known], np.ones_like(ticks[known]), case_index.of_row[known]
            )
        else:
            begins = read_clock(day_start, "day_start")
        return np.where(known, (moments - begins) % DAY, np.nan), {"day_start": clock_name(begins)}
    return np.where(known, moments, np.nan), dict(settled)
