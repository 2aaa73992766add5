"""The descents of fuzzy clustering, each from a first partition to its lowest objective.

Arrays are (clusters, distinct cases), and the cases that weigh something come first.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, Matrix, first_minimum, ratio
from analysis_lib.clustering.graded import CLEAR, Grades, grades
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import DOUBLES, load, splat, store
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.kernels.vectors import in_lanes, squares_to_lanes
from analysis_lib.distances.matrix import Distances

_SHORTEST, _MOST_SWINGS = 1e-4, 12
_SETTLED = 1e-11  # a move, as a share of the length of the centres
_MOST_ROUNDS = 1000
_STRIP, _TILE_ROWS, _TILE_COLUMNS = 2048, 8, 256


@dataclass(frozen=True, eq=False)
class PointCentres:
    """Centres as coordinates, with squared distances to them."""

    blocks: Floats
    coordinates: Floats
    """From the origin, so that the length of a move can be judged against that of the centres."""
    origin: Floats
    squared = True

    @classmethod
    def of(cls, coordinates: Floats, origin: Floats) -> "PointCentres":
        return cls(in_lanes(centred := coordinates - origin), centred, origin)

    def placed(self, centres: Floats) -> Floats:
        return centres + self.origin

    def centres(self, masses: Floats) -> Floats:
        means = masses @ self.coordinates[: masses.shape[1]]
        return ratio(means, masses.sum(axis=1, keepdims=True), undefined=0)

    def dissimilarities(self, centres: Floats) -> Floats:
        return squares_to_lanes(centres, self.blocks, len(self.coordinates))


@dataclass(frozen=True, eq=False)
class MatrixCentres:
    """Centres as mixes of the cases, a dissimilarity playing the part of a squared length."""

    distances: Distances
    squared: bool

    def placed(self, centres: Floats) -> None:
        """Such centres have no coordinates."""

    def centres(self, masses: Floats) -> Floats:
        return ratio(masses, masses.sum(axis=1, keepdims=True), undefined=0)

    def dissimilarities(self, centres: Floats) -> Floats:
        means = self.sums(centres)
        return means - np.vecdot(means[:, : centres.shape[1]], centres)[:, None] / 2

    def sums(self, masses: Floats) -> Floats:
        """Multiply the masses of the first cases by their dissimilarities to all."""
        matrix, sums = self.distances.matrix, np.zeros((len(masses), len(self.distances.matrix)))
        in_parallel(
            lambda strip: _add_rows(matrix, self.squared, masses, sums, strip.start, strip.stop),
            strips(len(matrix), _STRIP),
        )
        return sums * self.distances.unit ** (1 + self.squared)

    def rows(self, cases: Indices) -> Floats:
        return (self.distances.matrix[cases] * float(self.distances.unit)) ** (1 + self.squared)


class _Step(NamedTuple):
    grades: Grades
    objective: float
    centres: Floats
    """Those that these grades give."""


def settled_centres(
    geometry: PointCentres | MatrixCentres,
    weights: Floats,
    labels: Indices,
    fuzziness: float,
    noise: float | None,
    may_give_up: bool,
) -> Floats | None:
    """Alternate centres and memberships until they rest, or give up if two clusters merge.

    Each round takes two steps, and then leaps along the curve that they trace. A leap that raises
    the objective is undone.
    """

    def step(centres: Floats) -> _Step:
        found = grades(geometry.dissimilarities(centres)[:, : len(weights)], fuzziness, noise)
        return _Step(found, float(found.costs @ weights), geometry.centres(found.pulls * weights))

    centres, reach = geometry.centres(_masses(labels, weights)), 4.0
    first, swings = step(centres), 0
    for _ in range(_MOST_ROUNDS):
        if may_give_up and not are_apart(first.grades.memberships):
            return None
        move = first.centres - centres
        if (length := float(np.linalg.norm(move))) <= _SETTLED * np.linalg.norm(centres):
            break
        second = step(first.centres)
        bend = second.centres - first.centres - move
        if (swings := swings + bool(np.vdot(bend + move, move) < 0)) > _MOST_SWINGS:
            last = step(centres := _descended(geometry, weights, labels, fuzziness, noise))
            return None if may_give_up and not are_apart(last.grades.memberships) else centres
        stride = max(length / max(float(np.linalg.norm(bend)), length / reach), 1)
        leap = centres + 2 * stride * move + stride**2 * bend
        landed = step(leap)
        if landed.objective <= second.objective + TIE * abs(second.objective):
            centres, reach = landed.centres, max(reach, 4 * stride)
        else:
            centres, reach = second.centres, max(stride / 4, 2)
        first = step(centres)
    return first.centres


def _descended(
    geometry: PointCentres | MatrixCentres,
    weights: Floats,
    labels: Indices,
    fuzziness: float,
    noise: float | None,
) -> Floats:
    """Move the memberships only as far as lowers the objective, which is slow but sure.

    Distances that often break the triangle inequality need this: whole steps swing to and fro.
    """

    def evaluate(shares: Floats) -> tuple[float, Floats, Floats]:
        centres = geometry.centres(masses := shares**fuzziness * weights)
        dissimilarities = geometry.dissimilarities(centres)[:, : len(weights)]
        in_noise = (1 - shares.sum(axis=0)).clip(0) ** fuzziness @ weights * (noise or 0)
        return (masses * dissimilarities).sum() + in_noise, dissimilarities, centres

    shares, stride = _masses(labels, np.ones(len(labels))), 1.0
    objective, dissimilarities, centres = evaluate(shares)
    for _ in range(_MOST_ROUNDS):
        # A case below 0 from several centres keeps to the one in which that gains it most.
        gains = np.where(dissimilarities < 0, shares ** (fuzziness - 1) * dissimilarities, np.inf)
        is_passed = (dissimilarities < 0) & (gains > gains.min(axis=0))
        move = grades(np.where(is_passed, np.inf, dissimilarities), fuzziness, noise)[0] - shares
        while (found := evaluate(shares + stride * move))[0] >= objective - TIE * abs(objective):
            if (stride := stride / 2) < _SHORTEST:
                return centres
        shares, stride = shares + stride * move, min(2 * stride, 1)
        objective, dissimilarities, centres = found
    return centres


def settled_medoids(
    geometry: MatrixCentres, weights: Floats, labels: Indices, fuzziness: float, noise: float | None
) -> Indices:
    """Alternate medoids and memberships until the medoids stay. No two clusters share one."""
    pulls, seen = _masses(labels, np.ones(len(labels))), set()
    while True:
        sums, is_whole = geometry.sums(pulls * weights)[:, : len(weights)], pulls == 1
        sums[is_whole.any(axis=0) & ~is_whole] = np.finfo(float).max / 2
        medoids = np.empty(len(sums), np.intp)
        for cluster, own in enumerate(sums):
            medoids[cluster] = first_minimum(own)
            sums[:, medoids[cluster]] = np.inf
        if (key := medoids.tobytes()) in seen:
            return medoids
        seen.add(key)
        pulls = grades(geometry.rows(medoids)[:, : len(weights)], fuzziness, noise).pulls


def are_apart(memberships: Floats) -> bool:
    """Whether every cluster has a case that is clearly its own."""
    is_rival = memberships * CLEAR > memberships.max(axis=0)
    return bool((is_rival & (is_rival.sum(axis=0) == 1)).any(axis=1).all())


def _masses(labels: Indices, weights: Floats) -> Floats:
    return (labels == np.arange(labels.max() + 1)[:, None]) * weights


@njit(cache=True, nogil=True, fastmath={"contract"})
def _add_rows(
    matrix: Matrix, squared: bool, masses: Floats, sums: Floats, start: int, stop: int
) -> None:
    """Add the matrix's rows, times their masses, to some columns of the sums.

    A tile of the matrix stays in the cache, and the sums of a few clusters in registers.
    """
    n_rows, padded = masses.shape[1], -(-len(masses) // 3) * 3
    values, factors = np.zeros((_TILE_ROWS, _TILE_COLUMNS)), np.zeros((padded, _TILE_ROWS))
    totals = np.zeros((-(-(stop - start) // _TILE_COLUMNS), padded, _TILE_COLUMNS))
    for first in range(0, n_rows, _TILE_ROWS):
        count = min(_TILE_ROWS, n_rows - first)
        for cluster in range(len(masses)):
            for lane in range(_TILE_ROWS):
                factors[cluster, lane] = masses[cluster, first + lane] if lane < count else 0
        for tile in range(len(totals)):
            left = start + tile * _TILE_COLUMNS
            for lane in range(count):
                row = matrix[first + lane, left : min(left + _TILE_COLUMNS, stop)]
                for column in range(len(row)):
                    value = np.float64(row[column])
                    values[lane, column] = value * value if squared else value
            for cluster in range(0, padded, 3):
                for column in range(0, _TILE_COLUMNS, DOUBLES):
                    at = (tile * padded + cluster) * _TILE_COLUMNS + column
                    a, b = load(totals, at), load(totals, at + _TILE_COLUMNS)
                    c = load(totals, at + 2 * _TILE_COLUMNS)
                    for lane in range(_TILE_ROWS):
                        line = load(values, lane * _TILE_COLUMNS + column)
                        a += line * splat(totals, factors[cluster, lane])
                        b += line * splat(totals, factors[cluster + 1, lane])
                        c += line * splat(totals, factors[cluster + 2, lane])
                    store(totals, at, a)
                    store(totals, at + _TILE_COLUMNS, b)
                    store(totals, at + 2 * _TILE_COLUMNS, c)
    for cluster in range(len(masses)):
        for column in range(stop - start):
            tile, place = divmod(column, _TILE_COLUMNS)
            sums[cluster, start + column] += totals[tile, cluster, place]
