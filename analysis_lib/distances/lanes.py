"""Kernels that compare one sequence with many others at once, one per lane of a vector.

Alignment maximises gains rather than minimising costs. With c the indel cost and s that of a
substitution, matching a with b gains max(0, c(a) + c(b) - s(a, b)) over deleting both, and

    H[i, j] = max(H[i - 1, j - 1] + gain, H[i - 1, j], H[i, j - 1])
    distance = sum of c over both sequences - H[m, n]

Padding gains nothing, so unequal lengths need no care. Only differences between neighbouring
cells of H are stored: none exceeds the largest gain, so lanes stay narrow at any length.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit

from analysis_lib.arrays import Codes, Flags, Floats, Indices, Matrix
from analysis_lib.compute.simd import (
    DOUBLES,
    VECTOR_BYTES,
    aligned_zeros,
    load,
    load_as,
    maximum,
    minimum,
    splat,
    store,
)
from analysis_lib.compute.threads import strips


def best_gains(
    rows: Codes, columns: Codes, gains: Matrix, penalties: Matrix | None, dtype: np.dtype
) -> Matrix:
    """Return the gain of the best alignment of each sequence of `rows` with each of `columns`.

    `gains` is (symbols of rows, symbols of columns), in the type of the lanes; a match across a
    shift of k positions gains `penalties[k]` less. Sums wrap around in `dtype`.
    Sorted rows are quicker, since the work on a shared prefix is done once.
    """
    lanes = VECTOR_BYTES // gains.itemsize
    if wastes_lanes(rows, columns, lanes):
        return best_gains(columns, rows, gains.T.copy(), penalties, dtype).T
    shared, saved = _shared_prefixes(rows)
    out = np.empty((len(rows), len(columns)), dtype)
    states = aligned_zeros((rows.shape[1] + 2, columns.shape[1], lanes), gains.dtype)
    for block, length, table in lane_tables(rows, columns, gains[None]):
        _align(rows, shared, saved, table, length, penalties, states, out, block.start)
    return out


def local_edits(rows: Codes, columns: Codes, substitution: Matrix, halves: Matrix) -> Matrix:
    """Return the cheapest edits; inserting a beside b and c costs halves[a, b] + halves[a, c]."""
    lanes = VECTOR_BYTES // halves.itemsize
    if wastes_lanes(rows, columns, lanes):
        return local_edits(columns, rows, substitution, halves).T
    shared, saved = _shared_prefixes(rows)
    lengths = (columns >= 0).sum(axis=1)
    out = np.empty((len(rows), len(columns)), halves.dtype)
    states = aligned_zeros((rows.shape[1] + 2, columns.shape[1] + 1, lanes), halves.dtype)
    tables = [lane_tables(rows, columns, costs[None]) for costs in (substitution, halves)]
    for (block, _, swaps), (_, _, beside) in zip(*tables, strict=True):
        _edit_locally(rows, shared, saved, swaps, beside, lengths[block], states, out, block.start)
    return out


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
    length: int,
    penalties: Matrix | None,
    states: Matrix,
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
        for depth in range(shared[row], rows.shape[1]):
            if rows[row, depth] < 0:
                break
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
        for part in range(0, lanes, VECTOR_BYTES // out.itemsize):
            total = splat(totals, 0)
            for cell in range(source + part, source + length * lanes, lanes):
                total += load_as(totals, states, cell)
            store(totals, part, total)
        results = out[row, first_column:]
        for lane in range(min(lanes, len(results))):
            results[lane] = totals[lane]


@njit(cache=True, nogil=True)
def _edit_locally(
    rows: Codes,
    shared: Indices,
    saved: np.ndarray,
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
