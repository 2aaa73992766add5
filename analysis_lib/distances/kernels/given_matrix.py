"""Kernels that take in a matrix of distances that was computed elsewhere."""

import numpy as np

from analysis_lib.arrays import Floats, Indices, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.distances.ticks import NOISE

_BAND = 16  # rows, which stay in the cache while they are compared with their columns
_INFINITY = np.float64(np.inf).view(np.uint64)  # the bits of NaN and of negatives are higher
_MOST_TICKS = np.iinfo(np.uint16).max


@njit(cache=True, nogil=True)
def rank_twins(bits: Matrix, order: Indices, ranks: Indices) -> int:
    """Rank rows by `order`, giving one rank to rows that are equally far from everything.

    `bits` are those of a square of doubles. Returns the number of ranks, or 0 unless the square
    is finite, without a minus sign, exactly symmetric and 0 on its diagonal.
    """
    size = len(bits)
    digests = np.empty(size, np.uint64)  # 0 for a row with no twin, since it has a single zero
    for top in range(0, size, _BAND):
        band, highest, flaws = bits[top : top + _BAND], np.uint64(0), np.uint64(0)
        for row in range(len(band)):
            digest, zeros = np.uint64(1), 0
            for column in range(size):
                cell = band[row, column]
                highest, zeros = max(highest, cell), zeros + (cell == 0)
                digest += (cell >> np.uint64(32)) * np.uint32(column)
            digests[top + row] = digest if zeros > 1 else np.uint64(0)
            flaws |= band[row, top + row]
        for column in range(top + len(band)):
            mirrored = bits[column, top:]
            for row in range(len(band)):
                flaws |= mirrored[row] ^ band[row, np.uintp(column)]
        if flaws or highest >= _INFINITY:
            return 0

    firsts, count = np.empty(size, np.intp), 0
    for row in order:
        firsts[count], ranks[row] = row, count
        for rank in range(count if digests[row] else 0):
            if digests[firsts[rank]] == digests[row]:
                own, other, gaps = bits[row], bits[firsts[rank]], np.uint64(0)
                for column in range(size):
                    gaps |= own[column] ^ other[column]
                if not gaps:
                    ranks[row] = rank
                    break
        count += ranks[row] == count
    return count


@njit(cache=True, nogil=True)
def among(values: Floats, rows: Indices, out: Floats) -> None:
    """Copy the distances between some rows."""
    for place in range(len(rows)):
        line = values[rows[place]]
        for column in range(len(rows)):
            out[place, column] = line[np.uintp(rows[column])]


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def count_ticks(values: Floats, unit: float, out: Matrix) -> int:
    """Write rows as 16-bit multiples of `unit`, and return the first that is not such, or -1."""
    per_unit = 1 / unit
    for row in range(len(values)):
        misses = 0
        for column in range(len(values)):
            exact = values[row, column] * per_unit
            whole = min(np.rint(exact), _MOST_TICKS)
            out[row, column] = np.int32(whole)
            misses += abs(exact - whole) > NOISE * exact
        if misses:
            return row
    return -1
