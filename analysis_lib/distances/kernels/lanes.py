"""Kernels that compare one sequence with many others at once, one per lane of a vector."""

from collections.abc import Iterator

import numpy as np
from numba import njit

from analysis_lib.arrays import Codes, Flags, Floats, Matrix
from analysis_lib.compute.simd import (
    DOUBLES,
    VECTOR_BYTES,
    aligned_zeros,
    load,
    minimum,
    splat,
    store,
)
from analysis_lib.compute.threads import strips


def position_sums(rows: Codes, columns: Codes, costs: Matrix, until_zero: bool = False) -> Matrix:
    """Add up symmetric `costs[position, state, other state]` along each pair of sequences.

    With `until_zero`, costs are 0 or one other value, and a sum stops at its first 0.
    """
    lanes = VECTOR_BYTES // costs.itemsize
    if len(rows) < min(len(columns), lanes):  # laying out the lanes would be most of the work
        return position_sums(columns, rows, costs, until_zero).T
    out = np.empty((len(rows), -(-len(columns) // lanes) * lanes), costs.dtype)
    for block, length, table in lane_tables(rows, columns, costs):
        _sum_positions(rows, table, length, until_zero, out, block.start)
    return out[:, : len(columns)]


def squared_gaps(rows: Floats, columns: Floats) -> Floats:
    """Return squared Euclidean distances, from differences, so that equal points give 0."""
    out = np.empty((len(rows), -(-len(columns) // DOUBLES) * DOUBLES))
    table = aligned_zeros((columns.shape[1], DOUBLES), np.float64)
    for block in strips(len(columns), DOUBLES):
        table[:, : block.stop - block.start] = columns[block].T
        _sum_squares(rows, table, out, block.start)
    return out[:, : len(columns)]


def wastes_lanes(rows: Codes, columns: Codes, lanes: int) -> bool:
    """Say whether the columns are so few that the two sides had better change places."""
    return 2 * len(columns) < min(len(rows), lanes)


def lane_tables(rows: Codes, columns: Codes, values: Matrix) -> Iterator[tuple[slice, int, Matrix]]:
    """Yield each block of columns, its greatest length and its table, which the next overwrites.

    The table holds `values[position, symbol, the lane's symbol]` as (symbol, position, lane), for
    the symbols of `rows`, and 0 after a lane's end. A single matrix serves every position.
    """
    lanes = VECTOR_BYTES // values.itemsize
    table = aligned_zeros((values.shape[1], columns.shape[1], lanes), values.dtype)
    symbols = _symbols_of(rows, len(table))
    for block in strips(len(columns), lanes):
        yield block, _spread(columns[block], symbols, values, table), table


@njit(cache=True, nogil=True)
def _symbols_of(rows: Codes, n_symbols: int) -> Flags:
    """Mark the symbols that occur."""
    occurs = np.zeros(n_symbols + 1, np.bool_)
    for symbol in rows.flat:
        occurs[np.uintp(symbol + 1)] = True
    return occurs[1:]


@njit(cache=True, nogil=True)
def _spread(block: Codes, symbols: Flags, values: Matrix, table: Matrix) -> int:
    """Fill the table of a block, and return its greatest length."""
    held = np.empty(len(block), np.uint32)
    for position in range(block.shape[1]):
        n_ended = 0
        for lane in range(len(block)):
            held[lane] = max(block[lane, position], 0)
            n_ended += block[lane, position] < 0
        if n_ended == len(block):
            return position
        matrix = position % len(values)
        for symbol in range(len(symbols)):
            if symbols[symbol]:
                for lane in range(len(block)):
                    table[symbol, position, lane] = values[matrix, symbol, held[lane]]
        for lane in range(len(block) if n_ended else 0):
            if block[lane, position] < 0:
                for symbol in range(len(symbols)):
                    table[symbol, position, lane] = 0
    return block.shape[1]


@njit(cache=True, nogil=True)
def _sum_positions(
    rows: Codes, table: Matrix, length: int, until_zero: bool, out: Matrix, first_column: int
) -> None:
    """Add up each row's entries of the table."""
    _, width, lanes = table.shape
    for row in range(len(rows)):
        total = splat(table, 0)
        if until_zero:
            term = load(table, rows[row, 0] * width * lanes)
            for position in range(length):
                if rows[row, position] < 0:
                    break
                term = minimum(term, load(table, (rows[row, position] * width + position) * lanes))
                total += term
        else:
            for position in range(length):
                total += load(table, (rows[row, position] * width + position) * lanes)
        store(out, row * out.shape[1] + first_column, total)


@njit(cache=True, nogil=True)
def _sum_squares(rows: Floats, table: Floats, out: Floats, first_column: int) -> None:
    """Add up the squared differences between each row and the points in the lanes."""
    for row in range(len(rows)):
        total = splat(table, 0)
        for axis in range(len(table)):
            gap = load(table, axis * DOUBLES) - splat(table, rows[row, axis])
            total += gap * gap
        store(out, row * out.shape[1] + first_column, total)
