"""The time that sequences spend in each state, and their spells as text."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Codes, Floats
from analysis_lib.compute.threads import strips
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.spells import Spells, spells_of
from analysis_lib.errors import look_up

CASES_AT_ONCE = 16_384
"""Cases to work on at once, so that intermediate arrays stay small."""

_FORMATS = {
    "sts": lambda state, duration: "-".join([state] * duration),
    "dss": lambda state, _: state,
    "sps": lambda state, duration: f"({state},{duration})",
}


def counted_states(sequences: Sequences, with_missing: bool) -> int:
    """Return how many states of the alphabet count; the missing state is the last."""
    return len(sequences.alphabet) - (sequences.has_missing and not with_missing)


def time_by_state(spells: Spells, n_cases: int, n_states: int) -> Floats:
    """Add up spells into the time spent in each state, as (cases, states)."""
    cells = spells.owners * n_states + spells.states
    times = np.bincount(cells, spells.durations, n_cases * n_states)
    return times.reshape(n_cases, n_states).astype(np.float64)


def case_times(codes: Codes, n_states: int) -> Floats:
    """Return the time that each sequence spends in each state, as (cases, states)."""
    parts = (codes[strip] for strip in strips(len(codes), CASES_AT_ONCE))
    return np.vstack([time_by_state(spells_of(x, n_states), len(x), n_states) for x in parts])


def sequence_strings(
    sequences: Sequences,
    style: str = "sps",
    rows: ArrayLike | None = None,
    *,
    with_missing: bool = True,
) -> list[str]:
    """Write rows (by default all) as "sts" `A-A-B`, "dss" `A-B` or "sps" `(A,2)-(B,1)`.

    Parameters
    ----------
    style : "sts", "dss" or "sps"
    rows : array of row numbers, optional
    with_missing : bool
        Write missing cells as `*`, rather than skip them.
    """
    write = look_up(_FORMATS, style.lower(), "style")
    of_row = sequences.cases.of_row if rows is None else sequences.cases.of_row[np.asarray(rows)]
    cases, places = np.unique(of_row, return_inverse=True)
    spells = spells_of(sequences.codes[cases], counted_states(sequences, with_missing))
    span = len(sequences.positions) + 1
    kinds, kind_of = np.unique(spells.states * span + spells.durations, return_inverse=True)
    spelt = [write(sequences.alphabet[kind // span], kind % span) for kind in kinds.tolist()]
    words = np.array(spelt, object)[kind_of].tolist()
    bounds = np.searchsorted(spells.owners, np.arange(len(cases) + 1)).tolist()
    strings = ["-".join(words[start:stop]) for start, stop in pairwise(bounds)]
    return [strings[place] for place in places.tolist()]
