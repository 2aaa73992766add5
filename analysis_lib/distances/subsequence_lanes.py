"""Kernels that add up the subsequences which one sequence shares with many others.

Cell j of a layer holds a sum over the matching subsequences that end at or before element j of
the lane's sequence, and within the part of the row read so far. A match of two elements starts a
subsequence, or extends those of the cell above and to the left. If all lengths weigh the same, one
layer extends itself; otherwise layer k holds length k and extends layer k - 1.
"""

import numpy as np
from numba import njit

from analysis_lib.arrays import Codes, Floats
from analysis_lib.compute.simd import DOUBLES, aligned_zeros, load, minimum, splat, store
from analysis_lib.distances.lanes import lane_tables, wastes_lanes
from analysis_lib.distances.subsequences import COUNT, SHARED_TIME

LANES = DOUBLES
# The sums of a cell: matches, their worth, and their durations in the row and in the lane.
_MATCHES, _WORTH, _ROW_TIME, _LANE_TIME, _CELL = range(0, 5 * LANES, LANES)


def inner_products(
    worth: int,
    rows: Codes,
    row_times: Floats | None,
    columns: Codes,
    column_times: Floats | None,
    alike: Floats,
    weights: Floats,
) -> Floats:
    """Total the matches of each row with each column. `weights` go by length; none means all 1."""
    if wastes_lanes(rows, columns, LANES):
        return inner_products(worth, columns, column_times, rows, row_times, alike, weights).T
    out = np.empty((len(rows), -(-len(columns) // LANES) * LANES))
    width = LANES if worth == COUNT else _CELL
    sums = aligned_zeros((max(len(weights), 1) + 1, columns.shape[1], width), np.float64)
    times = aligned_zeros((columns.shape[1], LANES), np.float64)
    row_times = np.empty((0, 0)) if row_times is None else row_times
    for block, length, table in lane_tables(rows, columns, alike[None]):
        if column_times is not None:
            times[:, : block.stop - block.start] = column_times[block].T
        _add_up(worth, rows, row_times, table, times, length, weights, sums, out, block.start)
    return out[:, : len(columns)]


@njit(cache=True, nogil=True)
def _add_up(
    worth: int,
    rows: Codes,
    row_times: Floats,
    table: Floats,
    times: Floats,
    length: int,
    weights: Floats,
    sums: Floats,
    out: Floats,
    first_column: int,
) -> None:
    """Fill the layers for each row in turn. Layer 0 stays empty."""
    n_layers, n_cells, width = sums.shape
    stride, zero = n_cells * width, splat(sums, 0)
    for row in range(len(rows)):
        for layer in range(stride, n_layers * stride, stride):
            for cell in range(layer, layer + length * width, LANES):
                store(sums, cell, zero)
        for depth in range(rows.shape[1]):
            if rows[row, depth] < 0:
                break
            alike = rows[row, depth] * n_cells * LANES
            for layer in range(min(n_layers - 1, depth + 1), 0, -1):
                target = layer * stride
                source = target - stride if len(weights) else target
                start = splat(sums, layer == 1)
                count = value = row_time = lane_time = zero  # along this row so far
                old_count = old_value = old_row_time = old_lane_time = zero  # above, to the left
                if worth == COUNT:
                    for cell in range(0, length * LANES, LANES):
                        count += load(table, alike + cell) * (start + old_count)
                        old_count = load(sums, source + cell)
                        store(sums, target + cell, load(sums, target + cell) + count)
                    continue
                own = splat(sums, row_times[row, depth])
                for element in range(length):
                    match = load(table, alike + element * LANES)
                    other = load(times, element * LANES)
                    read, write = source + element * _CELL, target + element * _CELL
                    new = match * (start + old_count)
                    if worth == SHARED_TIME:
                        value += match * old_value + new * minimum(own, other)
                    else:
                        crossed = own * (old_lane_time + new * other) + other * old_row_time
                        value += match * (old_value + crossed)
                        extended = start + match * old_count
                        row_time += match * (old_row_time + own * extended)
                        lane_time += match * (old_lane_time + other * extended)
                        old_row_time = load(sums, read + _ROW_TIME)
                        old_lane_time = load(sums, read + _LANE_TIME)
                        store(sums, write + _ROW_TIME, load(sums, write + _ROW_TIME) + row_time)
                        store(sums, write + _LANE_TIME, load(sums, write + _LANE_TIME) + lane_time)
                    count += new
                    old_count, old_value = load(sums, read + _MATCHES), load(sums, read + _WORTH)
                    store(sums, write + _MATCHES, load(sums, write + _MATCHES) + count)
                    store(sums, write + _WORTH, load(sums, write + _WORTH) + value)
        total = zero
        last = (length - 1) * width + (_MATCHES if worth == COUNT else _WORTH)
        for layer in range(1, n_layers):
            weight = weights[layer - 1] if len(weights) else 1.0
            total += splat(sums, weight) * load(sums, layer * stride + last)
        store(out, row * out.shape[1] + first_column, total)
