"""Kernels that add up the subsequences which one sequence shares with many others.

Cell j of a layer holds a sum over the matching subsequences that end at or before element j of
the lane's sequence, and within the part of the row read so far. A match of two elements starts a
subsequence, or extends those of the cell above and to the left. If all lengths weigh the same, one
layer extends itself; otherwise layer k holds length k and extends layer k - 1.
"""

from typing import Any

import numpy as np

from analysis_lib.arrays import Codes, Flags, Floats, Indices
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    DOUBLES,
    SHORT_BYTES,
    aligned_zeros,
    load,
    load_short,
    minimum,
    splat,
    splat_short,
    store,
)
from analysis_lib.distances.kernels.lanes import lane_tables, padded_result, wastes_lanes
from analysis_lib.distances.kernels.sharing import shared_prefixes

LANES = DOUBLES
_PART = SHORT_BYTES // 8
# The sums of a cell: matches, their worth, and their durations in the row and in the lane.
_MATCHES, _WORTH, _ROW_TIME, _LANE_TIME, _CELL = range(0, 5 * _PART, _PART)
_MOST_SAVED = 2**21  # numbers, over all the prefixes


def match_counts(rows: Codes, columns: Codes, alike: Floats, weights: Floats) -> Floats:
    """Count the matches of each row with each column. `weights` go by length; none means all 1."""
    if wastes_lanes(rows, columns, LANES):
        return match_counts(columns, rows, alike, weights).T
    order, out = _by_length(columns), padded_result(rows, columns, alike.dtype)
    shape = max(len(weights), 1) + 1, columns.shape[1], LANES
    deepest = min(rows.shape[1], _MOST_SAVED // int(np.prod(shape)))
    shared, saved = shared_prefixes(np.ascontiguousarray(rows[:, :deepest]))
    states = aligned_zeros((deepest + 2, *shape), np.float64)
    states[0, 0 if len(weights) else 1] = 1  # the empty subsequence
    for block, length, table in lane_tables(rows, columns[order], alike[None]):
        _count(rows, shared, saved, table, length, weights, states, out, block.start)
    return out.take(np.argsort(order), axis=1)


def match_times(
    rows: Codes,
    row_times: Floats,
    columns: Codes,
    column_times: Floats,
    alike: Floats,
    weights: Floats,
    shared_time: bool,
) -> Floats:
    """Do the same, each match being worth the time that is shared, or else the two's product."""
    if wastes_lanes(rows, columns, LANES):
        return match_times(columns, column_times, rows, row_times, alike, weights, shared_time).T
    order, out = _by_length(columns), padded_result(rows, columns, alike.dtype)
    sums = aligned_zeros((max(len(weights), 1) + 1, columns.shape[1], _CELL), np.float64)
    times = aligned_zeros((columns.shape[1], LANES), np.float64)
    lengths = (columns[order] >= 0).sum(axis=1)
    for block, _, table in lane_tables(rows, columns[order], alike[None]):
        times[:, : block.stop - block.start] = column_times[order[block]].T
        lanes = table, times, lengths[block]
        _add_up(shared_time, rows, row_times, *lanes, weights, sums, out, block.start)
    return out.take(np.argsort(order), axis=1)


@njit(cache=True, nogil=True)
def to_distances(products: Floats, own_rows: Floats, own_columns: Floats) -> bool:
    """Turn inner products into distances, in place. Say whether some square was negative."""
    negative = False
    for row in range(len(products)):
        line = products[row]
        for column in range(len(line)):
            both = own_rows[row] + own_columns[column]
            square = both - 2 * line[column]
            negative |= square < -1e-9 * both
            line[column] = np.sqrt(max(square, 0.0))
    return negative


def _by_length(columns: Codes) -> Indices:
    """Sort the columns, since a block takes as long as its longest lane."""
    return np.argsort((columns >= 0).sum(axis=1))


@njit(cache=True, nogil=True)
def _count(
    rows: Codes,
    shared: Indices,
    saved: Flags,
    table: Floats,
    length: int,
    weights: Floats,
    states: Floats,
    out: Floats,
    first_column: int,
) -> None:
    """Fill the layers for each row in turn.

    `states[depth]` keeps them after a prefix for the rows that share it; the last is scratch.
    """
    n_layers, size = states.shape[1] - 1, states.shape[2] * LANES
    stride, zero = (n_layers + 1) * size, splat(states, 0)
    for row in range(len(rows)):
        source = shared[row] * stride
        for depth in range(shared[row], rows.shape[1]):
            if rows[row, depth] < 0:
                break
            is_saved = depth + 1 < saved.shape[1] and saved[row, depth + 1]
            target = (depth + 1 if is_saved else len(states) - 1) * stride
            alike = rows[row, depth] * size
            for layer in range(n_layers * size, 0, -size):
                extended = source + layer
                if len(weights):
                    extended = extended - size if layer > size else 0
                running, count = zero, splat(states, layer == size)
                for cell in range(0, length * LANES, LANES):
                    running += load(table, alike + cell) * count
                    count = load(states, extended + cell)
                    store(
                        states, target + layer + cell, load(states, source + layer + cell) + running
                    )
            source = target
        last = source + size + (length - 1) * LANES
        total = zero if len(weights) else load(states, last) - splat(states, 1)
        for layer in range(len(weights)):
            total += splat(states, weights[layer]) * load(states, last + layer * size)
        store(out, row * out.shape[1] + first_column, total)


@njit(cache=True, nogil=True)
def _add_up(
    shared_time: bool,
    rows: Codes,
    row_times: Floats,
    table: Floats,
    times: Floats,
    lengths: Indices,
    weights: Floats,
    sums: Floats,
    out: Floats,
    first_column: int,
) -> None:
    """Fill the layers for each row, and each part of the lanes, in turn. Layer 0 stays empty."""
    n_layers, stride, zero = len(sums) - 1, sums.shape[1] * _CELL, splat_short(sums, 0)
    for row, quarter in np.ndindex(len(rows), -(-len(lengths) // _PART)):
        part = quarter * _PART
        length = lengths[min(part + _PART, len(lengths)) - 1]  # they increase
        for layer in range(stride, sums.size, stride):
            for cell in range(layer, layer + length * _CELL, _PART):
                store(sums, cell, zero)
        for depth in range(rows.shape[1]):
            if rows[row, depth] < 0:
                break
            alike = rows[row, depth] * table.shape[1] * LANES + part
            own = splat_short(sums, row_times[row, depth])
            for layer in range(min(n_layers, depth + 1), 0, -1):
                source = (layer - 1 if len(weights) else layer) * stride
                start = splat_short(sums, layer == 1)
                # The sums of the cell above and to the left, and those that this row adds.
                matches = worth = row_time = lane_time = zero
                more_matches = more_worth = more_row_time = more_lane_time = zero
                for element in range(length):
                    match = load_short(table, alike + element * LANES)
                    other = load_short(times, element * LANES + part)
                    old, new = source + element * _CELL, layer * stride + element * _CELL
                    count = match * (start + matches)
                    more_matches += count
                    if shared_time:
                        more_worth += match * worth + count * minimum(own, other)
                    else:
                        crossed = own * (lane_time + count * other) + other * row_time
                        more_worth += match * (worth + crossed)
                        count = start + match * matches
                        more_row_time += match * (row_time + own * count)
                        more_lane_time += match * (lane_time + other * count)
                        row_time = load_short(sums, old + _ROW_TIME)
                        lane_time = load_short(sums, old + _LANE_TIME)
                        _add(sums, new + _ROW_TIME, more_row_time)
                        _add(sums, new + _LANE_TIME, more_lane_time)
                    matches, worth = (
                        load_short(sums, old + _MATCHES),
                        load_short(sums, old + _WORTH),
                    )
                    _add(sums, new + _MATCHES, more_matches)
                    _add(sums, new + _WORTH, more_worth)
        total = zero
        for layer in range(1, n_layers + 1):
            weight = splat_short(sums, weights[layer - 1] if len(weights) else 1.0)
            total += weight * load_short(sums, layer * stride + (length - 1) * _CELL + _WORTH)
        store(out, row * out.shape[1] + first_column + part, total)


@njit(cache=True, nogil=True, forceinline=True)
def _add(sums: Floats, offset: int, vector: Any) -> None:
    store(sums, offset, load_short(sums, offset) + vector)
