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
from analysis_lib.distances.kernels.lanes import lane_tables, wastes_lanes
from analysis_lib.distances.sequences.subsequences import COUNT, SHARED_TIME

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
    order = np.argsort((columns >= 0).sum(axis=1))  # a block takes as long as its longest lane
    out = np.empty((len(rows), -(-len(columns) // LANES) * LANES))
    width = LANES if worth == COUNT else _CELL
    sums = aligned_zeros((max(len(weights), 1) + 2, columns.shape[1] + 1, width), np.float64)
    times = aligned_zeros((columns.shape[1], LANES), np.float64)
    row_times = np.empty((0, 0)) if row_times is None else row_times
    for block, length, table in lane_tables(rows, columns[order], alike[None]):
        if column_times is not None:
            times[:, : block.stop - block.start] = column_times[order[block]].T
        _add_up(worth, rows, row_times, table, times, length, weights, sums, out, block.start)
    return out.take(np.argsort(order), axis=1)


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
    """Fill the layers for each row in turn. Layer 0 and cell 0 stay empty; the last is scratch."""
    n_layers, width = len(sums) - 2, sums.shape[2]
    stride, zero = sums.shape[1] * width, splat(sums, 0)
    scratch = (n_layers + 1) * stride
    n_sums = 2 if worth == SHARED_TIME else 4
    for row in range(len(rows)):
        for layer in range(stride, scratch, stride):
            for cell in range(layer + width, layer + (length + 1) * width, LANES):
                store(sums, cell, zero)
        for depth in range(rows.shape[1]):
            if rows[row, depth] < 0:
                break
            alike = rows[row, depth] * table.shape[1] * LANES
            for layer in range(min(n_layers, depth + 1), 0, -1):
                target = layer * stride + width
                source = (layer - 1 if len(weights) else layer) * stride
                start = splat(sums, layer == 1)
                if worth == COUNT:
                    running = count = zero
                    for cell in range(0, length * LANES, LANES):
                        running += load(table, alike + cell) * (start + count)
                        count = load(sums, source + cell + LANES)
                        store(sums, target + cell, load(sums, target + cell) + running)
                    continue
                # What ends at each match comes first, and is added up next: done together, the
                # two would not fit in the registers.
                for element in range(length):
                    own = splat(sums, row_times[row, depth])
                    match, other = (
                        load(table, alike + element * LANES),
                        load(times, element * LANES),
                    )
                    old, new = source + element * _CELL, scratch + element * _CELL
                    count = match * (start + load(sums, old + _MATCHES))
                    store(sums, new + _MATCHES, count)
                    if worth == SHARED_TIME:
                        value = match * load(sums, old + _WORTH) + count * minimum(own, other)
                        store(sums, new + _WORTH, value)
                        continue
                    row_time, lane_time = load(sums, old + _ROW_TIME), load(sums, old + _LANE_TIME)
                    crossed = own * (lane_time + count * other) + other * row_time
                    store(sums, new + _WORTH, match * (load(sums, old + _WORTH) + crossed))
                    count = start + match * load(sums, old + _MATCHES)
                    store(sums, new + _ROW_TIME, match * (row_time + own * count))
                    store(sums, new + _LANE_TIME, match * (lane_time + other * count))
                for part in range(0, n_sums * LANES, LANES):
                    running = zero
                    for cell in range(part, length * _CELL, _CELL):
                        running += load(sums, scratch + cell)
                        store(sums, target + cell, load(sums, target + cell) + running)
        total = zero
        last = length * width + (_MATCHES if worth == COUNT else _WORTH)
        for layer in range(1, n_layers + 1):
            weight = weights[layer - 1] if len(weights) else 1.0
            total += splat(sums, weight) * load(sums, layer * stride + last)
        store(out, row * out.shape[1] + first_column, total)
