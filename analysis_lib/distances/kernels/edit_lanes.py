"""Kernels that align one sequence with many others at once, one per lane of a vector.

Alignment maximises gains rather than minimising costs. With c the indel cost and s that of a
substitution, matching a with b gains max(0, c(a) + c(b) - s(a, b)) over deleting both, and

    H[i, j] = max(H[i - 1, j - 1] + gain, H[i - 1, j], H[i, j - 1])
    distance = sum of c over both sequences - H[m, n]

Padding gains nothing, so unequal lengths need no care. Only differences between neighbouring
cells of H are stored: none exceeds the largest gain, so lanes stay narrow at any length.

Rows share work at both ends. The row of H after a common prefix is computed once. So is that of
a common last spell, backwards from the end; the best alignment is where the two add up to most.
"""

import numpy as np

from analysis_lib.arrays import Codes, Flags, Indices, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    VECTOR_BYTES,
    aligned_zeros,
    load,
    load_as,
    maximum,
    minimum,
    splat,
    store,
)
from analysis_lib.distances.kernels.lanes import lane_tables, wastes_lanes
from analysis_lib.distances.kernels.sharing import Endings, shared_endings, shared_prefixes


def best_gains(
    rows: Codes, columns: Codes, gains: Matrix, penalties: Matrix | None, dtype: np.dtype
) -> Matrix:
    """Return the gain of the best alignment of each sequence of `rows` with each of `columns`.

    `gains` is (symbols of rows, symbols of columns), in the type of the lanes; a match across a
    shift of k positions gains `penalties[k]` less. Sorted rows are quicker.
    """
    lanes = VECTOR_BYTES // gains.itemsize
    if wastes_lanes(rows, columns, lanes):
        return best_gains(columns, rows, gains.T.copy(), penalties, dtype).T
    shared, saved = shared_prefixes(rows)
    # Under penalties, what a spell gains depends on where it lies.
    endings = shared_endings(rows, shared, saved, len(gains), penalties is None)
    out = np.empty((len(rows), len(columns)), dtype)
    states = aligned_zeros((rows.shape[1] + 2, columns.shape[1], lanes), gains.dtype)
    tails = aligned_zeros((len(endings.symbols), columns.shape[1], lanes), gains.dtype)
    for block, length, table in lane_tables(rows, columns, gains[None]):
        _align_endings(endings, table, length, tails)
        _align(
            rows, shared, saved, endings, table, length, penalties, states, tails, out, block.start
        )
    return out


def local_edits(rows: Codes, columns: Codes, substitution: Matrix, halves: Matrix) -> Matrix:
    """Return the cheapest edits; inserting a beside b and c costs halves[a, b] + halves[a, c]."""
    lanes = VECTOR_BYTES // halves.itemsize
    if wastes_lanes(rows, columns, lanes):
        return local_edits(columns, rows, substitution, halves).T
    shared, saved = shared_prefixes(rows)
    lengths = (columns >= 0).sum(axis=1)
    out = np.empty((len(rows), len(columns)), halves.dtype)
    states = aligned_zeros((rows.shape[1] + 2, columns.shape[1] + 1, lanes), halves.dtype)
    tables = [lane_tables(rows, columns, costs[None]) for costs in (substitution, halves)]
    for (block, _, swaps), (_, _, beside) in zip(*tables, strict=True):
        _edit_locally(rows, shared, saved, swaps, beside, lengths[block], states, out, block.start)
    return out


@njit(cache=True, nogil=True)
def _align_endings(endings: Endings, table: Matrix, length: int, tails: Matrix) -> None:
    """Align each ending with the lanes from right to left, extending the one before if it can."""
    lanes = table.shape[2]
    stride = table.shape[1] * lanes
    for ending in range(1, len(endings.symbols)):
        gains, target = endings.symbols[ending] * stride, ending * stride
        source = target - stride if endings.symbols[ending] == endings.symbols[ending - 1] else 0
        for _ in range(endings.step):
            right = splat(table, 0)
            for cell in range((length - 1) * lanes, -1, -lanes):
                below = load(tails, source + cell)
                diagonal = maximum(maximum(load(table, gains + cell), below), right)
                store(tails, target + cell, diagonal - right)
                right = diagonal - below
            source = target


@njit(cache=True, nogil=True)
def _align(
    rows: Codes,
    shared: Indices,
    saved: Flags,
    endings: Endings,
    table: Matrix,
    length: int,
    penalties: Matrix | None,
    states: Matrix,
    tails: Matrix,
    out: Matrix,
    first_column: int,
) -> None:
    """Align each row with the sequences in the lanes of `table`.

    A state is one row of H, as differences along it. `states[depth]` keeps the state after a
    prefix for the rows that share it; state 0 is all zeros and the last one is scratch.
    """
    lanes = table.shape[2]
    stride = table.shape[1] * lanes
    scratch = (len(states) - 1) * stride
    totals = np.empty(lanes, out.dtype)
    for row in range(len(rows)):
        source = shared[row] * stride
        for depth in range(shared[row], endings.starts[row]):
            gains = rows[row, depth] * stride
            target = (depth + 1) * stride if saved[row, depth + 1] else scratch
            left = splat(table, 0)
            for position in range(length):
                cell = position * lanes
                gain, above = load(table, gains + cell), load(states, source + cell)
                if penalties is not None:
                    penalty = splat(table, penalties[np.uintp(abs(position - depth))])
                    gain = maximum(gain, penalty) - penalty
                diagonal = maximum(maximum(gain, above), left)
                store(states, target + cell, diagonal - left)
                left = diagonal - above
            source = target
        tail = endings.of_row[row] * stride
        for part in range(0, lanes, VECTOR_BYTES // out.itemsize):
            forward = best = splat(totals, 0)
            for cell in range(part, length * lanes, lanes):
                forward += load_as(totals, states, source + cell)
                best = maximum(best + load_as(totals, tails, tail + cell), forward)
            store(totals, part, best)
        results = out[row, first_column:]
        for lane in range(min(lanes, len(results))):
            results[lane] = totals[lane]


@njit(cache=True, nogil=True)
def _edit_locally(
    rows: Codes,
    shared: Indices,
    saved: Flags,
    swaps: Matrix,
    beside: Matrix,
    lengths: Indices,
    states: Matrix,
    out: Matrix,
    first_column: int,
) -> None:
    """Edit each row into the sequences of the lanes. States are whole costs, kept as in `_align`.

    As in TraMineR, the neighbours of an insertion are the last two elements passed in the other
    sequence, its first standing in for those that do not exist.
    """
    _, width, lanes = swaps.shape
    end = lengths.max() * lanes
    stride = states.shape[1] * lanes
    for row in range(len(rows)):
        state = shared[row]
        if not state:
            first, left = rows[row, 0] * width * lanes, splat(states, 0)
            for cell in range(0, end, lanes):
                half = load(beside, first + cell)
                left += half + half
                store(states, cell + lanes, left)
        for depth in range(shared[row], rows.shape[1]):
            if rows[row, depth] < 0:
                break
            own = rows[row, depth] * width * lanes
            before = rows[row, max(depth - 1, 0)] * width * lanes
            source = state * stride
            state = depth + 1 if saved[row, depth + 1] else len(states) - 1
            target = state * stride
            last_half, diagonal = load(beside, own), load(states, source)
            left = diagonal + last_half + last_half
            store(states, target, left)
            for cell in range(0, end, lanes):
                half, above = load(beside, own + cell), load(states, source + cell + lanes)
                swapped = diagonal + load(swaps, own + cell)
                shifted = minimum(above + last_half, left + load(beside, before + cell))
                left = minimum(swapped, shifted + half)
                store(states, target + cell + lanes, left)
                last_half, diagonal = half, above
        for lane in range(len(lengths)):
            out[row, first_column + lane] = states[state, lengths[lane], lane]
