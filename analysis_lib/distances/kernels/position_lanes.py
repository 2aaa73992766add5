"""Kernels that compare one sequence with many others at the same positions."""

import numpy as np

from analysis_lib.arrays import Codes, Flags, Floats, Indices, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    VECTOR_BYTES,
    is_zero,
    load,
    splat,
    store,
    where_different,
    where_equal,
)
from analysis_lib.distances.kernels.lanes import lane_tables, padded_result, wastes_lanes
from analysis_lib.distances.kernels.sharing import shared_prefixes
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
    blocks = in_lanes(columns.astype(squares.dtype))
    _root_sums(rows, *shared_prefixes(rows), blocks, squares, unit, out)
    return out


def prefix_lengths(rows: Codes, columns: Codes, dtype: np.dtype) -> Matrix:
    """Return the length of the longest common beginning of each row and each column."""
    out = padded_result(rows, columns, dtype)
    _match_prefixes(rows, in_lanes(columns.astype(dtype)), out)
    return out[:, : len(columns)]


@njit(cache=True, nogil=True)
def _root_sums(
    rows: Codes,
    shared: Indices,
    saved: Flags,
    blocks: Matrix,
    squares: Matrix,
    unit: float,
    out: Floats,
) -> None:
    """Add up two squares wherever states differ. `sums[depth]` serves rows that share a prefix."""
    n_blocks, length, lanes = blocks.shape
    sums = np.zeros((length + 1, lanes), squares.dtype)
    others, line = np.zeros((length, lanes), squares.dtype), np.zeros(lanes, squares.dtype)
    for block in range(n_blocks):
        held = blocks[block]
        for position in range(length):
            for lane in range(lanes):
                others[position, lane] = squares[position, np.uintp(held[position, lane])]
        for row in range(len(rows)):
            total = load(sums, shared[row] * lanes)
            for position in range(shared[row], length):
                state, cell = rows[row, np.uintp(position)], position * lanes
                both = load(others, cell) + splat(
                    line, squares[np.uintp(position), np.uintp(state)]
                )
                total += where_different(load(held, cell), splat(line, state), both)
                if saved[row, np.uintp(position + 1)]:
                    store(sums, cell + lanes, total)
            store(line, 0, total)
            roots = out[row, block * lanes :]
            for lane in range(min(lanes, len(roots))):
                roots[lane] = np.sqrt(line[lane] * unit)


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
