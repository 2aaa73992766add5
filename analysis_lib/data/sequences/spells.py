"""Sequences as runs of one state."""

from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Codes, Indices
from analysis_lib.data.sequences.states import EMPTY


class Spells(NamedTuple):
    """The spells of several sequences, one sequence after another."""

    owners: Indices
    states: Indices
    durations: Indices


def spells_of(codes: Codes, n_states: int = np.iinfo(np.int16).max) -> Spells:
    """Find the spells in the first `n_states` states. Skipped cells do not end a spell."""
    counted = (codes != EMPTY) & (codes < n_states)
    if counted.all():
        cells, ends = codes.ravel(), np.arange(1, len(codes) + 1) * codes.shape[1]
    else:
        cells, ends = codes[counted], np.cumsum(counted.sum(axis=1))
    opens = np.ones(len(cells) + 1, bool)
    opens[1:-1] = cells[1:] != cells[:-1]
    opens[ends] = True
    bounds = np.flatnonzero(opens)
    starts = bounds[:-1]
    counts = np.diff(np.searchsorted(starts, ends), prepend=0)
    owners = np.arange(len(codes)).repeat(counts)
    return Spells(owners, cells[starts].astype(np.intp), np.diff(bounds))
