"""Sequences rewritten as spells, neighbours or other tokens."""

import numpy as np

from analysis_lib.arrays import Codes, Indices
from analysis_lib.data.sequences.states import EMPTY


def as_spells(codes: Codes) -> tuple[Codes, Indices]:
    """Return the state and the duration of each row's spells, padded with -1 and 0."""
    starts = codes != EMPTY
    lengths = starts.sum(axis=1)
    starts[:, 1:] &= codes[:, 1:] != codes[:, :-1]
    counts = starts.sum(axis=1)
    held = np.arange(counts.max()) < counts[:, None]
    states = np.full(held.shape, EMPTY, np.int16)
    states[held] = codes[starts]
    beginnings = np.repeat(lengths[:, None], held.shape[1], axis=1)
    beginnings[held] = np.nonzero(starts)[1]
    return states, np.diff(beginnings, axis=1, append=lengths[:, None])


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
    held = codes != EMPTY
    result = np.full_like(codes, EMPTY)
    result[held] = codes[:, ::-1][held[:, ::-1]]
    return result
