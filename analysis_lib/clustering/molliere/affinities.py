"""The rank index W, and the aggregation of clusters by it (Molliere's non-metric route).

W of a pair is the mass of the pairs that are farther apart, less that of those that are closer.
Here it is divided by the mass of all pairs, and so runs from -1 to 1.
"""

from typing import Literal

import numpy as np

from analysis_lib.arrays import Floats, Indices, Matrix, frozen, ratio
from analysis_lib.clustering.linkages import SUM, WARD, Linkage
from analysis_lib.data.cases import Cases
from analysis_lib.distances.measure import Selection
from analysis_lib.distances.space import Space
from analysis_lib.errors import check_counts, look_up
from analysis_lib.sampling.weighted import subsample

Aggregation = Literal["ward", "average", "sum"]
AGGREGATIONS = {"ward": Linkage(WARD), "average": Linkage(weighted=True), "sum": Linkage(SUM)}
POOL_CASES = 2_000

# The leading bits of a double are a logarithmic scale: 4,096 levels for each of 24 doublings.
_DROPPED_BITS, _LEVELS = 40, 24 * 4096


def self_masses(cases: Cases) -> Floats:
    """Return the part of each fitted case's squared weight that pairs a row with itself."""
    if cases.frequency:
        return np.minimum(cases.weights, cases.weights**2)
    return np.bincount(cases.of_row, cases.row_weights**2)[: len(cases.weights)].astype(np.float64)


class Affinities:
    """W as a table from distances, counted on a pool: all fitted cases, or a sample of them."""

    def __init__(self, space: Space, size: int = POOL_CASES, seed: int = 1) -> None:
        check_counts(0, seed=seed)
        self.space, weights = space, space.cases.weights
        self.pool, self.weights = subsample(weights / space.cases.unit_weight, size, seed)
        self.sampled = len(self.pool) if len(self.pool) < len(weights) else None
        """The size of the pool, if it is a sample."""
        self.selves = (self_masses(space.cases) / weights**2)[self.pool] * self.weights**2
        self.pairs = (self.weights.sum() ** 2 - self.selves.sum()) / 2
        """The mass of the pairs of different rows in the pool."""
        ticks = space.measure.between(self.pool, self.pool)
        top = int(np.float64(ticks.max() or 1).view(np.int64)) >> _DROPPED_BITS
        self._floor = (top - _LEVELS << _DROPPED_BITS) - (1 << _DROPPED_BITS - 1)
        levels = np.maximum(self._levels(ticks), 0)
        masses = np.bincount(levels.ravel(), np.outer(self.weights, self.weights).ravel())
        masses[0] -= self.selves.sum()
        shares = np.r_[ratio(masses, masses.sum(), undefined=0), 0]  # the last: beyond the pool's
        self.table = 1 - 2 * np.cumsum(shares) + shares
        self.matrix = self.table[levels]
        """W within the pool. The diagonal is that of two copies of a row."""

    def between(self, rows: Selection, columns: Selection) -> Floats:
        """Return W from any distinct cases to others."""
        return self.table.take(self._levels(self.space.measure.between(rows, columns)), mode="clip")

    def totals(self, groups: Indices, power: int = 1) -> Floats:
        """Sum W over the ordered pairs of different rows, for each two groups of the pool.

        Groups are numbered without gaps; the cases of group -1 are left out.
        """
        order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
        starts, weights = np.flatnonzero(np.diff(groups[order], prepend=-1)), self.weights[order]
        masses = np.outer(weights, weights)
        masses[np.diag_indices(len(order))] -= self.selves[order]
        masses *= self.matrix[order][:, order] ** power
        return np.add.reduceat(np.add.reduceat(masses, starts, axis=1), starts)

    def _levels(self, ticks: Matrix) -> Matrix:
        if ticks.dtype == np.uint16:
            return ticks
        return (ticks.astype(np.float64, copy=False).view(np.int64) - self._floor) >> _DROPPED_BITS


def aggregate(
    totals: Floats, sizes: Floats, function: Aggregation = "ward"
) -> tuple[Indices, Floats]:
    """Join clusters two by two; return each step's nodes, as in a `Tree`, and its value.

    Each step joins the clusters with the highest `sum` of W between them, the highest `average`,
    or for `ward` the highest change in global cohesion. `totals` is from `Affinities.totals`.
    """
    from analysis_lib.clustering.agglomerative import agglomerate

    linkage = look_up(AGGREGATIONS, function, "aggregation")
    values = totals if function == "sum" else totals / np.outer(sizes, sizes)
    if function == "ward":
        values = values - (values.diagonal()[:, None] + values.diagonal()) / 2
    merges, costs = agglomerate(frozen(-values), sizes, linkage, squared=False)
    return merges, -costs
