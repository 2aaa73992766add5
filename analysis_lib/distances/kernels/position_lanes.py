"""Kernels that compare one sequence with many others at the same positions."""

import numpy as np
from numba import njit

from analysis_lib.arrays import Codes, Floats, Matrix
from analysis_lib.compute.simd import (
    VECTOR_BYTES,
    is_zero,
    load,
    splat,
    store,
    where_equal,
)
from analysis_lib.distances.kernels.lanes import lane_tables, padded_result, wastes_lanes
from analysis_lib.distances.kernels.vectors import in_lanes


def position_sums(rows: Codes, columns: Codes, costs: Matrix) -> Matrix:
    """Add up symmetric costs along each pair of equally long sequences.

    `costs` is (positions, states, states), where a single matrix may serve every position.
    """
    if len(rows) < min(len(columns), VECTOR_BYTES // costs.itemsize):
        return position_sums(columns, rows, costs).T  # or the tables would be most of the work
    out = padded_result(rows, columns, costs.dtype)
    for block, _, table in lane_tables(rows, columns, costs):
        _sum_positions(rows, table, out, block.start)
    return out[:, : len(columns)]


def root_sums(rows: Codes, columns: Codes, squares: Matrix, unit: float) -> Floats:
    """Return the root of `unit` times the `squares[position, state]` that a pair does not share."""
    if wastes_lanes(rows, columns, VECTOR_BYTES // squares.itemsize):
        return root_sums(columns, rows, squares, unit).T
    out = np.empty((len(rows), len(columns)))
    _root_sums(rows, in_lanes(columns.astype(squares.dtype)), squares, unit, out)
    return out


def prefix_lengths(rows: Codes, columns: Codes, dtype: np.dtype) -> Matrix:
    """Return the length of the longest common beginning of each row and each column."""
    out = padded_result(rows, columns, dtype)
    _match_prefixes(rows, in_lanes(columns.astype(dtype)), out)
    return out[:, : len(columns)]


@njit(cache=True, nogil=True)
def _root_sums(rows: Codes, blocks: Matrix, squares: Matrix, unit: float, out: Floats) -> None:
    """Take what a pair shares from each of its own sums; all add up in one order, to give 0."""
    n_blocks, length, lanes = blocks.shape
    sums, line = (
        np.zeros(n_blocks * lanes, squares.dtype),
        np.empty(n_blocks * lanes, squares.dtype),
    )
    for block in range(n_blocks):
        for position in range(length):
            for lane in range(lanes):
                sums[block * lanes + lane] += squares[
                    position, np.uintp(blocks[block, position, lane])
                ]
    for row in range(len(rows)):
        for block in range(0, n_blocks, 2):
            other = min(block + 1, n_blocks - 1)
            own = first = second = splat(line, 0)
            for position in range(length):
                state = rows[row, position]
                held, square = splat(line, state), splat(line, squares[position, np.uintp(state)])
                own += square
                first += where_equal(
                    load(blocks, (block * length + position) * lanes), held, square
                )
                second += where_equal(
                    load(blocks, (other * length + position) * lanes), held, square
                )
            store(line, block * lanes, (own - first) + (load(sums, block * lanes) - first))
            store(line, other * lanes, (own - second) + (load(sums, other * lanes) - second))
        for column in range(out.shape[1]):
            out[row, column] = np.sqrt(line[column] * unit)


@njit(cache=True, nogil=True)
def _sum_positions(rows: Codes, table: Matrix, out: Matrix, first_column: int) -> None:
    """Add up each row's entries of the table."""
    _, length, lanes = table.shape
    for row in range(len(rows)):
        total = splat(table, 0)
        for position in range(length):
            total += load(table, (rows[row, position] * length + position) * lanes)
        store(out, row * out.shape[1] + first_column, total)


@njit(cache=True, nogil=True)
def _match_prefixes(rows: Codes, blocks: Matrix, out: Matrix) -> None:
    """Count positions while a lane agrees with the row, and stop once none does."""
    n_blocks, length, lanes = blocks.shape
    for row in range(len(rows)):
        for block in range(n_blocks):
            total, agrees = splat(out, 0), splat(out, 1)
            for position in range(length):
                if rows[row, position] < 0 or is_zero(agrees):
                    break
                held = load(blocks, (block * length + position) * lanes)
                agrees = where_equal(held, splat(out, rows[row, position]), agrees)
                total += agrees
            store(out, (row * n_blocks + block) * lanes, total)
