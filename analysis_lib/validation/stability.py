"""Whether the same clusters come back from other samples, and when ties are broken otherwise."""

from collections.abc import Callable, Mapping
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
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.distances.tables import table_measure
from analysis_lib.errors import InputError
from analysis_lib.validation.discriminant import discriminant_check
from analysis_lib.validation.evidence import SAMPLE_SIZE, Key
from analysis_lib.validation.reruns import Pipeline
from analysis_lib.validation.resampling import Drawn, Population, holds_counts, recounted, stream
from analysis_lib.validation.verdict import Stability, mean_by_cluster

RESAMPLE_TO_SAMPLE = 3  # a resample is clustered once, and a draw by the whole sweep
_RESAMPLES_PER_REPEAT = 5  # halves and orders are tried a fifth as often as resamples
_JITTER = 1e-9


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
    tie_size: int | None = None,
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
    tie_size : int, optional
        The most people in the check on ties, which grow commoner with their number; by default
        `size`. With 0 there is no check.
    """
    population = Population(data.cases, strata, units)
    trials = _Trials(data, space_of(data), space_of, cluster, np.asarray(labels), population, size)
    repeats = range(-(-resamples // _RESAMPLES_PER_REPEAT))
    jaccards, kept, times = [], np.zeros(len(data.cases)), np.zeros(len(data.cases))
    streams = (stream(seed, "resample", number) for number in range(resamples))
    for drawn, found in in_parallel(trials.resampled, streams):
        own, cases = trials.labels[drawn.rows], data.cases.of_row[drawn.rows]
        table = overlaps(own, found, drawn.weights, trials.k)
        jaccards.append(best_jaccards(table))
        kept[cases] += companions_kept(table)[own, found]  # once for a case, however often drawn
        times[cases] += 1
    return Stability(
        jaccards=np.array(jaccards),
        halves=np.array(in_parallel(trials.halves, (stream(seed, "halves", n) for n in repeats))),
        orders=trials.untied(len(repeats), size if tie_size is None else tie_size, seed),
        reclassified=trials.reclassified(stream(seed, "discriminant")),
        consistency=ratio(kept, times)[data.cases.of_row],
        size=min(size, population.size),
    )


@one_blas_thread()
def sweep_stability(
    data: Any,
    space: Space,
    pipeline: Pipeline,
    solutions: Mapping[Key, Indices],
    resamples: int,
    size: int,
    seed: int,
    strata: ArrayLike | None,
    units: ArrayLike | None,
) -> dict[Key, Floats]:
    """Return the mean Jaccard index of each cluster of each solution, in one pipeline's runs."""
    population = Population(data.cases, strata, units)
    ks = {name: sorted({k for _, each, k in solutions if each == name}) for _, name, _ in solutions}

    def jaccards(number: int) -> list[Floats]:
        drawn, resample = _resample(data, space, population, size, stream(seed, "resample", number))
        found, rows = pipeline.run(resample, ks)[1], []
        for (_, name, k), labels in solutions.items():
            # A resample may not allow k clusters. Then it stands by the most that it does.
            fewer = (found[name, n] for n in range(k, 1, -1) if (name, n) in found)
            other = next(fewer, np.zeros(len(drawn.rows), np.intp))
            own = labels[drawn.rows].astype(np.intp)
            rows.append(best_jaccards(overlaps(own, other, drawn.weights, k)))
        return rows

    by_solution = zip(*in_parallel(jaccards, range(resamples if solutions else 0)), strict=True)
    return dict(zip(solutions, map(mean_by_cluster, map(np.array, by_solution)), strict=True))


def _resample(
    data: Any, space: Space, population: Population, size: int, random: Generator
) -> tuple[Drawn, Any]:
    """Draw people with replacement; in a table of counts, the people counted in each row."""
    if holds_counts(space):
        drawn = population.sample(size, random)
        return drawn, recounted(drawn.of(data), random)
    drawn = population.resample(size, random)
    return drawn, drawn.of(data)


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
        drawn, resample = _resample(self.data, self.space, self.population, self.size, random)
        return drawn, self.refit(resample)[1]

    def halves(self, random: Generator) -> float:
        """Compare the clusters of one half with those that the other half would give it."""
        if holds_counts(self.space):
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
        from analysis_lib.criteria.indices import medoids  # planning a study loads no kernel
        from analysis_lib.distances.centres import nearest_targets

        of_row = self.space.cases.of_row
        if self.space.points is None:
            centres = of_row[known.rows[medoids(space.distances, labels)]]
            return self.space.measure.between(of_row[new.rows], centres).argmin(axis=1)
        places = self.space.points.coordinates
        members = (np.unique(labels)[:, None] == labels) * known.weights
        means = members @ places[of_row[known.rows]] / members.sum(axis=1, keepdims=True)
        return nearest_targets(places[of_row[new.rows]], means)

    def untied(self, repeats: int, size: int, seed: int) -> Floats:
        """Compare the clusters with those found when ties are broken in other ways."""
        if not size:
            return np.empty(0)
        drawn = self.population.sample(size, stream(seed, "orders"))
        space, labels = self.refit(drawn.of(self.data))
        if space is None:
            return np.empty(0)

        def agreement(number: int) -> float:
            try:
                other = self.cut(_perturbed(space, stream(seed, "ties", number)))
            except InputError:  # this time, all the clusters but one were dissolved
                other = np.zeros_like(labels)
            return adjusted_rand(overlaps(labels, other, drawn.weights))

        affordable = max(repeats * self.size // len(labels), 2)
        return np.array(in_parallel(agreement, range(min(repeats, affordable))))

    def reclassified(self, random: Generator) -> Floats | None:
        if self.space.points is None:
            return None
        drawn = self.population.sample(10 * self.size, random)
        points = self.space.points.coordinates[self.space.cases.of_row[drawn.rows]]
        own = self.labels[drawn.rows]
        predicted = np.unique(own)[discriminant_check(points, own, drawn.weights).predicted]
        right = np.bincount(own, drawn.weights * (predicted == own), self.k)
        return ratio(right, np.bincount(own, drawn.weights, self.k))


def _perturbed(space: Space, random: Generator) -> Space:
    """Put the distinct cases in a random order, and move them by a billionth.

    The order breaks exact ties. The move breaks those that rounding errors would break the same
    way in any order, and another program in its own.
    """
    order = random.permutation(len(space.cases))
    cases = Cases(np.argsort(order)[space.cases.of_row], space.cases.row_weights, False)
    if space.points is not None:
        places = space.points.coordinates[order]
        points = Points(places + _JITTER * places.std() * random.normal(size=places.shape), cases)
        return replace(
            space, cases=cases, measure=table_measure(points), points=points, stored=None
        )
    old = space.distances
    matrix = old.matrix[order].take(order, axis=1)
    if matrix.dtype.kind == "f":
        nudges = _JITTER * random.random(len(order))
        matrix *= 1 + np.add.outer(nudges, nudges)
    return replace(space, cases=cases).with_matrix(
        Distances(matrix, cases, old.unit, old.euclidean)
    )
