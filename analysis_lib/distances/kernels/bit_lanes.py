"""Longest common subsequences, with one bit per position.

When only equal symbols gain, and all the same, neighbouring cells of H differ by 0 or 1. A row of
H is then a long binary number V, with a 0 at each rise, and one addition makes the next row:

    U = V & (the positions that hold the row's symbol)        V = (V + U) | (V - U)

Each carry out of the top lengthens the common subsequence by one.
"""

import numpy as np

from analysis_lib.arrays import Codes, Flags, Indices, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import VECTOR_BYTES, aligned_zeros, load, splat, store
from analysis_lib.compute.threads import strips
from analysis_lib.distances.kernels.lanes import padded_result, wastes_lanes
from analysis_lib.distances.kernels.sharing import shared_prefixes

_LANES = VECTOR_BYTES // 2
_BITS = 15  # of each 16-bit word; the last one catches the carry
_ONES = 2**_BITS - 1


def common_lengths(rows: Codes, columns: Codes, n_symbols: int) -> Matrix:
    """Return the length of the longest common subsequence of each row and each column."""
    if wastes_lanes(rows, columns, _LANES):
        return common_lengths(columns, rows, n_symbols).T
    shared, saved = shared_prefixes(rows)
    n_words = -(-columns.shape[1] // _BITS)
    masks = aligned_zeros((n_symbols, n_words, _LANES), np.uint16)
    states = aligned_zeros((rows.shape[1] + 2, n_words + 1, _LANES), np.uint16)
    states[0, :-1] = _ONES
    out = padded_result(rows, columns, masks.dtype)
    for block in strips(len(columns), _LANES):
        _mark_positions(columns[block], masks)
        _count_common(rows, shared, saved, masks, states, out, block.start)
    return out[:, : len(columns)]


@njit(cache=True, nogil=True)
def _mark_positions(block: Codes, masks: Matrix) -> None:
    """Set the bit of each position, in the mask of the symbol that it holds."""
    masks.fill(0)
    for position in range(block.shape[1]):
        word, bit = divmod(position, _BITS)
        for lane in range(len(block)):
            if block[lane, position] >= 0:
                masks[block[lane, position], word, lane] |= 1 << bit


@njit(cache=True, nogil=True)
def _count_common(
    rows: Codes,
    shared: Indices,
    saved: Flags,
    masks: Matrix,
    states: Matrix,
    out: Matrix,
    first_column: int,
) -> None:
    """Compare each row with the lanes. A state is the words of V, then the length so far.

    `states[depth]` keeps the state after a prefix for the rows that share it.
    """
    end = masks.shape[1] * _LANES
    stride = end + _LANES
    scratch = (len(states) - 1) * stride
    ones, bits = splat(masks, _ONES), splat(masks, _BITS)
    for row in range(len(rows)):
        source = shared[row] * stride
        common = load(states, source + end)
        for depth in range(shared[row], rows.shape[1]):
            if rows[row, depth] < 0:
                break
            mask = rows[row, depth] * end
            target = (depth + 1) * stride if saved[row, depth + 1] else scratch
            carry = splat(masks, 0)
            for word in range(0, end, _LANES):
                flat = load(states, source + word)
                matched = flat & load(masks, mask + word)
                total = flat + matched + carry
                store(states, target + word, (total & ones) | (flat - matched))
                carry = total >> bits
            common += carry
            if target != scratch:
                store(states, target + end, common)
            source = target
        store(out, row * out.shape[1] + first_column, common)
