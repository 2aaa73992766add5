"""Whether the same clusters come back from other samples, and from another order of the cases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.clustering.agreement import (
    adjusted_rand,
    best_jaccards,
    companions_kept,
    overlaps,
)
from analysis_lib.clustering.algorithms import Clustering
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.criteria.indices import medoids
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.centres import nearest_targets
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError
from analysis_lib.validation.discriminant import discriminant_check
from analysis_lib.validation.evidence import SAMPLE_SIZE
from analysis_lib.validation.resampling import Drawn, Population, recounted, stream
from analysis_lib.validation.verdict import Stability

RESAMPLE_TO_SAMPLE = 3  # a resample is clustered once, and a draw by the whole sweep
_RESAMPLES_PER_REPEAT = 5  # halves and orders are tried a fifth as often as resamples


@one_blas_thread()
def cluster_stability(
    data: Any,
    space_of: Callable[[Any], Space],
    cluster: Clustering,
    labels: ArrayLike,
    *,
    resamples: int = 50,
    size: int = RESAMPLE_TO_SAMPLE * SAMPLE_SIZE,
    seed: int = 1,
    strata: ArrayLike | None = None,
    units: ArrayLike | None = None,
) -> Stability:
    """Cluster resamples of the data from scratch, and look for each cluster in them (Hennig 2007).

    This is one step of `validate`, for a distance or an algorithm of your own.

    Parameters
    ----------
    data : Sequences, Table or Distances
        In a table of counts, the rows stay and the people counted in them are resampled.
    space_of, cluster : functions
        The distance and the algorithm that gave `labels`, which are numbered from 0.
    size : int
        The most people in a resample.
    strata, units : (rows,) arrays, optional
        A survey's design: whole units are resampled, within strata.
    """
    population = Population(data.cases, strata, units)
    trials = _Trials(data, space_of(data), space_of, cluster, np.asarray(labels), population, size)
    repeats = range(-(-resamples // _RESAMPLES_PER_REPEAT))
    jaccards, kept, times = [], np.zeros(len(data.cases)), np.zeros(len(data.cases))
    for number in range(resamples):
        drawn, found = trials.resampled(stream(seed, "resample", number))
        own, cases = trials.labels[drawn.rows], data.cases.of_row[drawn.rows]
        table = overlaps(own, found, drawn.weights, trials.k)
        jaccards.append(best_jaccards(table))
        kept[cases] += companions_kept(table)[own, found]  # once for a case, however often drawn
        times[cases] += 1
    return Stability(
        jaccards=np.array(jaccards),
        halves=np.array([trials.halves(stream(seed, "halves", number)) for number in repeats]),
        orders=trials.reordered(len(repeats), stream(seed, "orders")),
        reclassified=trials.reclassified(stream(seed, "discriminant")),
        consistency=ratio(kept, times)[data.cases.of_row],
        size=min(size, population.size),
    )


@dataclass(frozen=True, eq=False)
class _Trials:
    data: Any
    space: Space
    space_of: Callable[[Any], Space]
    cluster: Clustering
    labels: Indices
    population: Population
    size: int

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def holds_counts(self) -> bool:
        return self.space.analysis is not None and self.space.analysis.coding.profiles

    def cut(self, space: Space) -> Indices:
        return self.cluster(space, [min(self.k, len(space.cases.weights))]).labels[-1]

    def refit(self, data: Any) -> tuple[Space | None, Indices]:
        """Cluster other data. If that cannot be done, they count as one cluster."""
        try:
            space = self.space_of(data)
            return space, self.cut(space)
        except InputError:
            return None, np.zeros(len(data), np.intp)

    def resampled(self, random: Generator) -> tuple[Drawn, Indices]:
        if self.holds_counts:
            drawn = self.population.sample(self.size, random)
            return drawn, self.refit(recounted(drawn.of(self.data), random))[1]
        drawn = self.population.resample(self.size, random)
        return drawn, self.refit(drawn.of(self.data))[1]

    def halves(self, random: Generator) -> float:
        """Compare the clusters of one half with those that the other half would give it."""
        if self.holds_counts:
            drawn = self.population.sample(self.size // 2, random)
            both = [self.refit(recounted(drawn.of(self.data), random, 0.5))[1] for _ in range(2)]
            return adjusted_rand(overlaps(both[0], both[1], drawn.weights))
        first, second = self.population.halves(self.size, random)
        space, labels = self.refit(first.of(self.data))
        if space is None:
            return 0.0
        taught, own = (
            self.nearest(first, space, labels, second),
            self.refit(second.of(self.data))[1],
        )
        return adjusted_rand(overlaps(taught, own, second.weights))

    def nearest(self, known: Drawn, space: Space, labels: Indices, new: Drawn) -> Indices:
        """Give new people the cluster of the nearest centre, or else of the nearest medoid."""
        of_row = self.space.cases.of_row
        if self.space.points is None:
            centres = of_row[known.rows[medoids(space.distances, labels)]]
            return self.space.measure.between(of_row[new.rows], centres).argmin(axis=1)
        places = self.space.points.coordinates
        members = (np.unique(labels)[:, None] == labels) * known.weights
        means = members @ places[of_row[known.rows]] / members.sum(axis=1, keepdims=True)
        return nearest_targets(places[of_row[new.rows]], means)

    def reordered(self, repeats: int, random: Generator) -> Floats:
        """Compare the clusters with those found when ties are broken in other orders."""
        drawn = self.population.sample(self.size, random)
        space, labels = self.refit(drawn.of(self.data))
        if space is None:
            return np.empty(0)
        others = []
        for _ in range(repeats):
            try:
                others.append(self.cut(_shuffled(space, random)))
            except InputError:  # in this order, all the clusters but one were dissolved
                others.append(np.zeros_like(labels))
        return np.array([adjusted_rand(overlaps(labels, x, drawn.weights)) for x in others])

    def reclassified(self, random: Generator) -> Floats | None:
        if self.space.points is None:
            return None
        drawn = self.population.sample(10 * self.size, random)
        points = self.space.points.coordinates[self.space.cases.of_row[drawn.rows]]
        own = self.labels[drawn.rows]
        predicted = np.unique(own)[discriminant_check(points, own, drawn.weights).predicted]
        right = np.bincount(own, drawn.weights * (predicted == own), self.k)
        return ratio(right, np.bincount(own, drawn.weights, self.k))


def _shuffled(space: Space, random: Generator) -> Space:
    """Return the same rows and distances, with the distinct cases in a random order."""
    order, old = random.permutation(len(space.cases)), space.distances
    cases = Cases(np.argsort(order)[space.cases.of_row], space.cases.row_weights, False)
    points = None if space.points is None else Points(space.points.coordinates[order], cases)
    distances = Distances(old.matrix[order].take(order, axis=1), cases, old.unit, old.euclidean)
    return replace(space, cases=cases, points=points).with_matrix(distances)
