"""One ranking of all pairs of cases by distance, set against many partitions at once.

Pairs are ordered and include those of a case with itself; a pair's mass is the product of its
weights. Each lane of a vector follows one partition, and lane 0 joins every pair. Pairs at one
distance form a *level*: 16-bit distances are tallied straight into their levels, while wider
ones are sorted, a band of distances at a time so that memory stays bounded.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    DOUBLES,
    aligned_zeros,
    load,
    splat,
    store,
    where_equal,
)
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sums import Cells

_FEWEST_THREADED = 600
_BINS = 4096
_LARGEST_BAND = 2**24
_LEVELS_AT_ONCE = 128


class PairSums(NamedTuple):
    """Mass-weighted sums over pairs, with one value per partition, in an arbitrary unit."""

    distance: Floats
    """The distances of joined pairs."""
    square: Floats
    """Their squares; only for all pairs together."""
    rank: Floats
    """For each joined pair, the mass of all closer pairs plus half that of its level."""
    tied: Floats
    """For each joined pair, the mass of the separated pairs at its level."""
    closest_joined: Floats
    """The distances of the closest pairs, up to the mass that the partition joins."""
    closest_separated: Floats
    """The same, up to the mass that it separates."""
    touching: Floats
    """The mass of the joined pairs at distance 0."""
    cubes: Floats
    """The cubed masses of the levels; only for all pairs together."""


_DISTANCE, _SQUARE, _RANK, _TIED, _CLOSEST, _, _TOUCHING, _CUBES = range(len(PairSums._fields))


def pair_sums(distances: Distances, cells: Cells, joined: Floats) -> tuple[PairSums, PairSums]:
    """Return the sums for each partition of the cells, and those for all pairs together.

    `joined` is the mass of the pairs that each partition joins.
    """
    weighty = cells.weights > 0
    cases, weights = cells.cases[weighty], cells.weights[weighty]
    groups = strips(len(joined), DOUBLES - 1)
    labels = aligned_zeros((len(groups), len(cases), DOUBLES), np.float64)
    quotas = np.zeros((len(groups), 2, DOUBLES))
    for place, group in enumerate(groups):
        lanes = slice(1, 1 + group.stop - group.start)
        labels[place, :, lanes] = cells.labels[group, weighty].T
        quotas[place, :, lanes] = joined[group], weights.sum() ** 2 - joined[group]

    rank = _by_tally if distances.matrix.dtype == np.uint16 else _by_sorting
    sums = rank(distances.matrix, cases, weights, labels, quotas)
    by_partition = np.hstack(list(sums[:, :, 1:]))[:, : len(joined)]
    return PairSums(*by_partition), PairSums(*sums[0, :, :1])


def _row_ranges(n: int) -> list[tuple[int, int]]:
    """Cut a triangle into rows that hold equal numbers of pairs."""
    parts = 8 if n > _FEWEST_THREADED else 1
    return list(pairwise(round(n * (part / parts) ** 0.5) for part in range(parts + 1)))


def _by_tally(
    matrix: Matrix, cases: Indices, weights: Floats, labels: Floats, quotas: Floats
) -> Floats:
    values = np.arange(int(matrix.max()) + 1, dtype=np.float64)

    def tally(rows: tuple[int, int]) -> Floats:
        levels = aligned_zeros((len(labels), len(values), DOUBLES), np.float64)
        for group in range(len(labels)):
            _tally(matrix, cases, weights, labels[group], *rows, levels[group])
        return levels

    levels = np.sum(in_parallel(tally, _row_ranges(len(cases))), axis=0)
    sums = np.zeros((len(labels), len(PairSums._fields), DOUBLES))
    for group in range(len(labels)):
        _fold(levels[group], values, len(values), 0.0, quotas[group], sums[group])
    return sums


def _by_sorting(
    matrix: Matrix, cases: Indices, weights: Floats, labels: Floats, quotas: Floats
) -> Floats:
    # A key holds a pair's level, then its two cells. Rounding to levels also mends the true
    # ties that floating-point arithmetic splits.
    cell_bits = len(cases).bit_length()
    top = 2 ** min(32, 64 - 2 * cell_bits) - 1
    largest = float(matrix.max()) or 1.0
    scale = 1.0 if matrix.dtype == np.uint32 and largest <= top else top / largest
    shift = max(int(largest * scale + 0.5).bit_length() - (_BINS.bit_length() - 1), 0)
    counts, masses = np.sum(
        in_parallel(
            lambda rows: _survey(matrix, cases, weights, scale, shift, *rows),
            _row_ranges(len(cases)),
        ),
        axis=0,
    )
    n_bands = 2 * -(-counts.sum() // (2 * _LARGEST_BAND)) if len(cases) > _FEWEST_THREADED else 1
    marks = np.searchsorted(np.cumsum(counts), counts.sum() * np.arange(1, n_bands) / n_bands)

    def rank_band(band: tuple[int, int]) -> Floats:
        low, high = band
        keys = np.empty(int(counts[low:high].sum()) + 1, np.uint64)
        _collect(matrix, cases, scale, low << shift, high << shift, cell_bits, keys)
        keys = keys[:-1]
        keys.sort()
        sums = np.zeros((len(labels), len(PairSums._fields), DOUBLES))
        for group in range(len(labels)):
            closer = masses[:low].sum()
            _walk(keys, cell_bits, weights, labels[group], closer, quotas[group], sums[group])
        return sums

    bands = pairwise(np.unique([0, *marks, _BINS]).tolist())
    return np.sum(in_parallel(rank_band, bands), axis=0)


@njit(cache=True, nogil=True)
def _tally(
    matrix: Matrix,
    cases: Indices,
    weights: Floats,
    labels: Floats,
    start: int,
    stop: int,
    levels: Floats,
) -> None:
    """Add the mass of each pair of some rows to its level, in the lanes that join it."""
    for cell in range(start, stop):
        row, own, twice = matrix[cases[cell]], load(labels, cell * DOUBLES), 2 * weights[cell]
        for other in range(cell):
            level = np.intp(row[np.uintp(cases[other])]) * DOUBLES
            mass = splat(levels, twice * weights[other])
            joined = where_equal(own, load(labels, other * DOUBLES), mass)
            store(levels, level, load(levels, level) + joined)
        store(levels, 0, load(levels, 0) + splat(levels, weights[cell] * weights[cell]))


@njit(cache=True, nogil=True)
def _survey(
    matrix: Matrix, cases: Indices, weights: Floats, scale: float, shift: int, start: int, stop: int
) -> Floats:
    """Return the number and the mass of the pairs of some rows, in coarse bins of levels."""
    bins = np.zeros((2, _BINS))
    for cell in range(start, stop):
        row = matrix[cases[cell]]
        for other in range(cell + 1):
            place = np.uintp(np.int64(row[np.uintp(cases[other])] * scale + 0.5) >> shift)
            bins[0, place] += 1
            bins[1, place] += (1 + (other != cell)) * weights[cell] * weights[other]
    return bins


@njit(cache=True, nogil=True)
def _collect(
    matrix: Matrix, cases: Indices, scale: float, low: int, high: int, bits: int, keys: np.ndarray
) -> None:
    """Write the keys of the pairs in a band. One spare key at the end saves a branch."""
    filled = np.uintp(0)
    for cell in range(len(cases)):
        row = matrix[cases[cell]]
        for other in range(cell + 1):
            level = np.int64(row[np.uintp(cases[other])] * scale + 0.5)
            keys[filled] = (level << bits | cell) << bits | other
            filled += np.uintp((level >= low) & (level < high))


@njit(cache=True, nogil=True)
def _walk(
    keys: np.ndarray,
    bits: int,
    weights: Floats,
    labels: Floats,
    closer: float,
    quotas: Floats,
    sums: Floats,
) -> None:
    """Gather sorted pairs into levels, and fold these into the sums."""
    levels, values = np.zeros((_LEVELS_AT_ONCE, DOUBLES)), np.zeros(_LEVELS_AT_ONCE)
    mask, filled, previous = (1 << bits) - 1, -1, -1
    joined = splat(levels, 0)
    for key in keys:
        level = int(np.int64(key >> np.uint64(2 * bits)))
        cell, other = np.int64(key) >> bits & mask, np.int64(key) & mask
        is_new = level != previous
        filled += is_new
        if filled == _LEVELS_AT_ONCE:
            closer, filled = _fold(levels, values, _LEVELS_AT_ONCE, closer, quotas, sums), 0
        mass = splat(levels, (1 + (other != cell)) * weights[cell] * weights[other])
        own = where_equal(load(labels, cell * DOUBLES), load(labels, other * DOUBLES), mass)
        joined = joined * splat(levels, 1 - is_new) + own
        store(levels, filled * DOUBLES, joined)
        values[filled] = previous = level
    _fold(levels, values, filled + 1, closer, quotas, sums)


@njit(cache=True, nogil=True)
def _fold(
    levels: Floats, values: Floats, count: int, closer: float, quotas: Floats, sums: Floats
) -> float:
    """Add levels, in increasing order, to the sums; return the mass of the pairs seen so far."""
    distance = rank = tied = splat(sums, 0)
    seen = total = square = cubes = 0.0
    for level in range(count):
        mass, value, joined = levels[level, 0], values[level], load(levels, level * DOUBLES)
        distance += joined * splat(sums, value)
        rank += joined * splat(sums, closer + seen + mass / 2)
        tied += joined * (splat(sums, mass) - joined)
        seen, total = seen + mass, total + mass * value
        square, cubes = square + mass * value * value, cubes + mass * mass * mass
    store(sums, _DISTANCE * DOUBLES, load(sums, _DISTANCE * DOUBLES) + distance)
    store(sums, _RANK * DOUBLES, load(sums, _RANK * DOUBLES) + rank)
    store(sums, _TIED * DOUBLES, load(sums, _TIED * DOUBLES) + tied)
    sums[_SQUARE, 0] += square
    sums[_CUBES, 0] += cubes
    if count and values[0] == 0:
        store(sums, _TOUCHING * DOUBLES, load(levels, 0))

    for side in range(2):
        for lane in range(DOUBLES):
            left, level = quotas[side, lane] - closer, 0
            if left >= seen:
                sums[_CLOSEST + side, lane] += total
                continue
            while left > 0 and level < count:  # the quota is met within these levels
                sums[_CLOSEST + side, lane] += min(left, levels[level, 0]) * values[level]
                left, level = left - levels[level, 0], level + 1
    return closer + seen
