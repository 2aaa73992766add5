"""Kernels that compare one sequence with many others at the same positions."""

from collections.abc import Iterable

import numpy as np
from numba import njit

from analysis_lib.arrays import Codes, Matrix
from analysis_lib.compute.simd import (
    VECTOR_BYTES,
    aligned_zeros,
    is_zero,
    load,
    splat,
    store,
    where_equal,
)
from analysis_lib.distances.kernels.lanes import lane_tables, padded_result
from analysis_lib.distances.kernels.vectors import in_lanes


def position_sums(rows: Codes, columns: Codes, costs: Matrix) -> Matrix:
    """Add up symmetric costs along each pair of equally long sequences.

    `costs` is (positions, states, states), where a single matrix may serve every position; or
    (positions, states), if two different states cost the sum of their two entries.
    """
    if len(rows) < min(len(columns), VECTOR_BYTES // costs.itemsize):
        return position_sums(columns, rows, costs).T  # or the tables would be most of the work
    out = padded_result(rows, columns, costs.dtype)
    tables = lane_tables(rows, columns, costs) if costs.ndim == 3 else _sum_tables(columns, costs)
    for block, _, table in tables:
        _sum_positions(rows, table, out, block.start)
    return out[:, : len(columns)]


def prefix_lengths(rows: Codes, columns: Codes, dtype: np.dtype) -> Matrix:
    """Return the length of the longest common beginning of each row and each column."""
    out = padded_result(rows, columns, dtype)
    _match_prefixes(rows, in_lanes(columns.astype(dtype)), out)
    return out[:, : len(columns)]


def _sum_tables(columns: Codes, costs: Matrix) -> Iterable[tuple[slice, int, Matrix]]:
    """Do as `lane_tables`, a vector at a time rather than a lane at a time."""
    blocks = in_lanes(columns.astype(costs.dtype))
    _, length, lanes = blocks.shape
    table = aligned_zeros((costs.shape[1], length, lanes), costs.dtype)
    for place, block in enumerate(blocks):
        _spread_sums(block, costs, table)
        yield slice(place * lanes, (place + 1) * lanes), length, table


@njit(cache=True, nogil=True)
def _spread_sums(block: Matrix, costs: Matrix, table: Matrix) -> None:
    """Fill the table of a block of (positions, lanes)."""
    n_states, length, lanes = table.shape
    for position in range(length):
        held, others = load(block, position * lanes), splat(table, 0)
        for state in range(n_states):
            others += where_equal(held, splat(table, state), splat(table, costs[position, state]))
        for state in range(n_states):
            both = others + splat(table, costs[position, state])
            both -= where_equal(held, splat(table, state), both)
            store(table, (state * length + position) * lanes, both)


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
