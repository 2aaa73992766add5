"""Kernels that compare one sequence with many others at once, one per lane of a vector.

Alignment maximises gains rather than minimising costs. With c the indel cost and s that of a
substitution, matching a with b gains max(0, c(a) + c(b) - s(a, b)) over deleting both, and

    H[i, j] = max(H[i - 1, j - 1] + gain, H[i - 1, j], H[i, j - 1])
    distance = sum of c over both sequences - H[m, n]

Padding gains nothing, so unequal lengths need no care. Only differences between neighbouring
cells of H are stored: none exceeds the largest gain, so lanes stay narrow at any length.
"""

import numpy as np
from numba import njit

from analysis_lib.arrays import Codes, Indices, Matrix
from analysis_lib.compute.simd import (
    VECTOR_BYTES,
    aligned_zeros,
    load,
    load_as,
    maximum,
    splat,
    store,
)
from analysis_lib.compute.threads import strips


def best_gains(rows: Codes, columns: Codes, gains: Matrix, dtype: np.dtype) -> Matrix:
    """Return the gain of the best alignment of each sequence of `rows` with each of `columns`.

    `gains` is (symbols, symbols), in the type of the lanes. Sums wrap around in `dtype`.
    Sorted rows are quicker, since the work on a shared prefix is done once.
    """
    lanes = VECTOR_BYTES // gains.itemsize
    by_position = np.broadcast_to(gains, (columns.shape[1], *gains.shape))
    shared, saved = _shared_prefixes(rows)
    out = np.empty((len(rows), len(columns)), dtype)
    states = aligned_zeros((rows.shape[1] + 2, columns.shape[1], lanes), gains.dtype)
    for block in strips(len(columns), lanes):
        table = _lane_table(columns[block], by_position, lanes)
        _align(rows, shared, saved, table, states, out, block.start)
    return out


def position_sums(rows: Codes, columns: Codes, costs: Matrix) -> Matrix:
    """Add up `costs[position, state, other state]` along each pair of equally long sequences."""
    lanes = VECTOR_BYTES // costs.itemsize
    blocks = strips(len(columns), lanes)
    out = np.empty((len(rows), len(blocks) * lanes), costs.dtype)
    for block in blocks:
        _sum_positions(rows, _lane_table(columns[block], costs, lanes), out, block.start)
    return out[:, : len(columns)]


def _lane_table(block: Codes, values: Matrix, lanes: int) -> Matrix:
    """Lay out `values[position, symbol, the lane's symbol]` as (symbol, position, lane)."""
    length = int((block >= 0).any(axis=0).sum())
    table = aligned_zeros((values.shape[1], length, lanes), values.dtype)
    _spread(block, np.broadcast_to(values, values.shape), table)
    return table


@njit(cache=True, nogil=True)
def _spread(block: Codes, values: Matrix, table: Matrix) -> None:
    for position in range(table.shape[1]):
        for symbol in range(len(table)):
            for lane in range(len(block)):
                if block[lane, position] >= 0:
                    table[symbol, position, lane] = values[position, symbol, block[lane, position]]


@njit(cache=True, nogil=True)
def _shared_prefixes(rows: Codes) -> tuple[Indices, np.ndarray]:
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
            last_to_reach[deeper] = row
    return shared, saved


@njit(cache=True, nogil=True)
def _align(
    rows: Codes,
    shared: Indices,
    saved: np.ndarray,
    table: Matrix,
    states: Matrix,
    out: Matrix,
    first_column: int,
) -> None:
    """Align each row with the sequences in the lanes of `table`.

    A state is one row of H, as differences along it. `states[depth]` keeps the state after a
    prefix for the rows that share it; state 0 is all zeros and the last one is scratch.
    """
    _, length, lanes = table.shape
    stride = states.shape[1] * lanes
    scratch = (len(states) - 1) * stride
    totals = np.empty(lanes, out.dtype)
    for row in range(len(rows)):
        source = shared[row] * stride
        for depth in range(shared[row], rows.shape[1]):
            if rows[row, depth] < 0:
                break
            gains = rows[row, depth] * length * lanes
            target = (depth + 1) * stride if saved[row, depth + 1] else scratch
            left = splat(table, 0)
            for cell in range(0, length * lanes, lanes):
                above = load(states, source + cell)
                diagonal = maximum(maximum(load(table, gains + cell), above), left)
                store(states, target + cell, diagonal - left)
                left = diagonal - above
            source = target
        for part in range(0, lanes, VECTOR_BYTES // out.itemsize):
            total = splat(totals, 0)
            for cell in range(source + part, source + length * lanes, lanes):
                total += load_as(totals, states, cell)
            store(totals, part, total)
        results = out[row, first_column:]
        for lane in range(min(lanes, len(results))):
            results[lane] = totals[lane]


@njit(cache=True, nogil=True)
def _sum_positions(rows: Codes, table: Matrix, out: Matrix, first_column: int) -> None:
    _, length, lanes = table.shape
    for row in range(len(rows)):
        total = splat(table, 0)
        for position in range(length):
            total += load(table, (rows[row, position] * length + position) * lanes)
        store(out, row * out.shape[1] + first_column, total)
