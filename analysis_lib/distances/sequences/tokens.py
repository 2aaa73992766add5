"""Sequences rewritten as spells, neighbours or other tokens."""

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices
from analysis_lib.data.sequences.spells import spells_of
from analysis_lib.data.sequences.states import EMPTY


def as_spells(codes: Codes) -> tuple[Codes, Indices]:
    """Return the state and the duration of each row's spells, padded with -1 and 0."""
    spells = spells_of(codes)
    counts = np.bincount(spells.owners, minlength=len(codes))
    held = np.arange(counts.max()) < counts[:, None]
    states, durations = np.full(held.shape, EMPTY, np.int16), np.zeros(held.shape, np.intp)
    states[held], durations[held] = spells.states, spells.durations
    return states, durations


def powers(durations: Indices, power: float) -> Floats:
    """Raise durations to a power, one by one: numpy's last digit depends on the processor."""
    return np.array([0.0, *(time ** float(power) for time in range(1, durations.max() + 1))])[
        durations
    ]


def as_tokens(*parts: np.ndarray) -> tuple[Codes, list[Indices]]:
    """Number the combinations that occur, cell by cell, wherever the first part is not -1.

    Returns the token of each cell, and the parts of each token.
    """
    held = parts[0] != EMPTY
    sizes = [max(int(part.max()), 0) + 1 for part in parts]
    keys = np.ravel_multi_index([part[held] for part in parts], sizes)
    distinct = np.unique(keys)
    tokens = np.full(held.shape, EMPTY, np.int16 if len(distinct) < 2**15 else np.int32)
    tokens[held] = np.searchsorted(distinct, keys)
    return tokens, list(np.unravel_index(distinct, sizes))


def preceding(codes: Codes) -> Codes:
    """Return the state before each position; the first position precedes itself."""
    return np.concatenate([codes[:, :1], codes[:, :-1]], axis=1)


def following(codes: Codes) -> Codes:
    """Return the state after each position; the last position follows itself."""
    later = np.concatenate([codes[:, 1:], codes[:, -1:]], axis=1)
    return np.where(later == EMPTY, codes, later)


def backwards(codes: Codes) -> Codes:
    """Read each row from its own end."""
    if codes[:, -1].min() != EMPTY:
        return codes[:, ::-1].copy()
    held = codes != EMPTY
    result = np.full_like(codes, EMPTY)
    result[held] = codes[:, ::-1][held[:, ::-1]]
    return result
