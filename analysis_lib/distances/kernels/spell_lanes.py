"""Alignment of spells, by the gains of `edit_lanes`.

Matching two spells gains what matching their states does and, if the states are the same, the
lesser of the two spells' bonuses. So no table grows with the number of different durations.
"""

import numpy as np

from analysis_lib.arrays import Codes, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    VECTOR_BYTES,
    aligned_zeros,
    load,
    maximum,
    minimum,
    splat,
    store,
    where_equal,
)
from analysis_lib.distances.kernels.lanes import lane_tables, padded_result, wastes_lanes
from analysis_lib.distances.kernels.vectors import in_lanes


def best_spell_gains(
    rows: Codes, row_bonuses: Matrix, columns: Codes, column_bonuses: Matrix, gains: Matrix
) -> Matrix:
    """Return the gain of the best alignment of each row with each column."""
    lanes = VECTOR_BYTES // gains.itemsize
    if wastes_lanes(rows, columns, lanes):
        return best_spell_gains(columns, column_bonuses, rows, row_bonuses, gains).T
    out = padded_result(rows, columns, gains.dtype)
    line = aligned_zeros((columns.shape[1], lanes), gains.dtype)
    blocks = in_lanes(columns.astype(gains.dtype)), in_lanes(column_bonuses)
    tables = lane_tables(rows, columns, gains[None])
    for (block, length, table), held, bonuses in zip(tables, *blocks, strict=True):
        _align_spells(rows, row_bonuses, table, held, bonuses, line[:length], out, block.start)
    return out[:, : len(columns)]


@njit(cache=True, nogil=True)
def _align_spells(
    rows: Codes,
    row_bonuses: Matrix,
    table: Matrix,
    held: Matrix,
    bonuses: Matrix,
    line: Matrix,
    out: Matrix,
    first_column: int,
) -> None:
    """Align each row with the spells that the lanes hold. `line` is one row of H."""
    _, width, lanes = table.shape
    for row in range(len(rows)):
        left = splat(table, 0)
        for cell in range(0, line.size, lanes):
            store(line, cell, left)
        for depth in range(rows.shape[1]):
            if rows[row, depth] < 0:
                break
            gains = np.intp(rows[row, depth]) * width * lanes
            state, own = splat(table, rows[row, depth]), splat(table, row_bonuses[row, depth])
            left = diagonal = splat(table, 0)
            for cell in range(0, line.size, lanes):
                bonus = where_equal(load(held, cell), state, minimum(load(bonuses, cell), own))
                matched = diagonal + load(table, gains + cell) + bonus
                diagonal = load(line, cell)
                left = maximum(maximum(matched, diagonal), left)
                store(line, cell, left)
        store(out, row * out.shape[1] + first_column, left)
