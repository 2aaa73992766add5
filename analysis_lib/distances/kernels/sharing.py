"""The beginnings and endings that rows have in common, which need aligning only once."""

from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Codes, Flags, Indices
from analysis_lib.compute.kernels import njit

_MOST_DURATIONS = 32  # per symbol, so that the endings' states stay in the cache
_FEWEST_ROWS = 8
_SMALLEST_SHARE = 0.02


class Endings(NamedTuple):
    """Runs of one symbol with which rows end. Ending 0 is empty."""

    symbols: Indices
    """The symbol of each ending. Those of one symbol follow each other, each `step` longer."""
    step: int
    of_row: Indices
    starts: Indices
    """Where each row's ending starts."""


@njit(cache=True, nogil=True)
def shared_prefixes(rows: Codes) -> tuple[Indices, Flags]:
    """Find how much each row shares with the one before, and the depths that later rows reuse."""
    n_rows, length = rows.shape
    shared = np.zeros(n_rows, np.intp)
    saved = np.zeros((n_rows, length + 1), np.bool_)
    last_to_reach = np.zeros(length + 1, np.intp)
    for row in range(1, n_rows):
        depth = 0
        while depth < length and rows[row, depth] == rows[row - 1, depth] >= 0:
            depth += 1
        shared[row] = depth
        saved[last_to_reach[depth], depth] = True
        for deeper in range(depth + 1, length + 1):
            last_to_reach[np.uintp(deeper)] = row
    return shared, saved


@njit(cache=True, nogil=True)
def shared_endings(
    rows: Codes, shared: Indices, saved: Flags, n_symbols: int, wanted: bool
) -> Endings:
    """Split off each row's last spell, if its symbol is common, as far as no prefix needs it."""
    n_rows, width = rows.shape
    step = -(-width // _MOST_DURATIONS)
    starts, steps = np.zeros(n_rows, np.intp), np.zeros(n_rows, np.intp)
    users, most_steps = np.zeros(n_symbols, np.intp), np.zeros(n_symbols, np.intp)
    for row in range(n_rows):
        end = width
        while end and rows[row, end - 1] < 0:
            end -= 1
        start = starts[row] = end
        last = rows[row, end - 1]
        while start > shared[row] and rows[row, start - 1] == last and not saved[row, start]:
            start -= 1
        steps[row] = (end - start) // step
        users[last] += steps[row] > 0
        most_steps[last] = max(most_steps[last], steps[row])

    symbols = np.zeros(min(n_symbols, n_rows) * _MOST_DURATIONS + 1, np.intp)
    symbols[0] = -1
    firsts, n_endings = np.zeros(n_symbols, np.intp), 0  # 0 for a symbol without endings
    for symbol in range(n_symbols if wanted else 0):
        if users[symbol] >= _FEWEST_ROWS and users[symbol] >= _SMALLEST_SHARE * n_rows:
            firsts[symbol] = n_endings + 1
            for _ in range(most_steps[symbol]):
                n_endings += 1
                symbols[n_endings] = symbol

    of_row = np.zeros(n_rows, np.intp)
    for row in range(n_rows):
        first = firsts[rows[row, starts[row] - 1]]
        if steps[row] and first:
            of_row[row] = first + steps[row] - 1
            starts[row] -= steps[row] * step
    return Endings(symbols[: n_endings + 1], step, of_row, starts)
