"""CLARA: PAM on many samples (Kaufman and Rousseeuw 1990, chapter 3), with weights.

Samples are drawn from the distinct cases in proportion to their weight. Their medoids compete on
an evaluation sample. The winners give way to any more central case nearby, then take every case.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from analysis_lib.arrays import Floats, Indices, Matrix, decreasing_order, first_minimum
from analysis_lib.clustering.agreement import adjusted_rand, overlaps
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.measure import Measure
from analysis_lib.distances.space import Space
from analysis_lib.errors import check_counts
from analysis_lib.sampling.weighted import WeightedSampler

SAMPLES, SIZE = 20, 1500
_EVALUATION_SIZE = 40_000
"""The cases on which the samples' medoids are compared."""
_NEIGHBOURS = 8192
_ROUNDS = ((128, 1024), (1024, 128), (4096, 32))
"""In the search near a medoid: the members read in each round, and the candidates that it keeps."""


@dataclass(frozen=True, eq=False)
class SampleAgreement:
    """How the samples' solutions compare with the best, as (numbers of clusters, samples)."""

    ks: list[int]
    size: int
    mean_distances: Floats
    rand: Floats
    """The adjusted Rand index of each sample's partition with the best one."""


def clara(
    space: Space, ks: list[int], *, samples: int = SAMPLES, size: int = SIZE, seed: int = 1
) -> Partitions:
    """PAM on `samples` samples of `size` cases, for data too large for a matrix."""
    check_counts(samples=samples)
    check_counts(0, seed=seed)
    check_counts(max(ks), size=size)
    is_whole = len(space.cases.weights) <= size
    drawn = sample_medoids(space, ks, range(1 if is_whole else samples), size, seed)
    return best_of_samples(space, drawn, size, seed)


def sample_medoids(
    space: Space, ks: list[int], numbers: Iterable[int], size: int, seed: int
) -> list[list[Indices]]:
    """Return, for each numbered sample and each k, PAM's medoids among the distinct cases."""
    from analysis_lib.clustering.pam import pam_range

    sampler = WeightedSampler(space.cases.weights, size)

    def solve(number: int) -> list[Indices]:
        cases, weights = sampler.draw(np.random.default_rng([seed, 1, number]))
        sample = space.of_rows(space.cases.first_rows[cases], weights)
        return [np.sort(cases[fit.medoids]) for fit in pam_range(sample.distances, ks)]

    return in_parallel(solve, numbers)


def best_of_samples(space: Space, drawn: list[list[Indices]], size: int, seed: int) -> Partitions:
    """Keep the best medoids for each k, improve them, and give every row to the nearest."""
    from analysis_lib.clustering.pam import around_medoids

    cases, measure, random = space.cases, space.measure, np.random.default_rng([seed, 0])
    sample, weights = WeightedSampler(cases.weights, _EVALUATION_SIZE).draw(random)
    winners, agreement = _compare(measure, drawn, sample, weights, size)
    if len(cases.weights) > size:
        order = random.permutation(len(sample))
        sample, weights = sample[order], weights[order]
        winners = [
            _improved(measure, medoids, ticks[:, : len(cases.weights)], sample, weights)
            for medoids, ticks in zip(winners, _to_all(space, winners), strict=True)
        ]
    fits = [
        around_medoids(cases, medoids, ticks, measure.unit)
        for medoids, ticks in zip(winners, _to_all(space, winners), strict=True)
    ]
    return Partitions([x.labels for x in fits], [x.medoids for x in fits], details=agreement)


def _compare(
    measure: Measure, drawn: list[list[Indices]], sample: Indices, weights: Floats, size: int
) -> tuple[list[Indices], SampleAgreement]:
    """Return, for each k, the medoids that are nearest to a sample, and how others compare."""
    candidates = np.unique(np.concatenate([medoids for sets in drawn for medoids in sets]))
    parts = in_parallel(
        lambda part: measure.between(sample[part], candidates), strips(len(sample), 4096)
    )
    ticks, weights = np.concatenate(parts).T.copy(), weights / weights.mean()
    winners, means, rands = [], [], []
    for rivals in zip(*drawn, strict=True):
        blocks = [ticks[np.searchsorted(candidates, medoids)] for medoids in rivals]
        means.append(np.array([each.min(axis=0) @ weights for each in blocks]) / len(sample))
        labels, best = [each.argmin(axis=0) for each in blocks], first_minimum(means[-1])
        rands.append([adjusted_rand(overlaps(labels[best], other, weights)) for other in labels])
        winners.append(rivals[best])
    ks = [len(medoids) for medoids in winners]
    return winners, SampleAgreement(ks, size, np.array(means) * measure.unit, np.array(rands))


def _to_all(space: Space, medoid_sets: list[Indices]) -> Iterator[Matrix]:
    """Yield each set's distances to every case, from one pass over the cases."""
    medoids = np.unique(np.concatenate(medoid_sets))
    ticks = space.measure.to_references(len(space.cases), medoids).T.copy()
    return (ticks[np.searchsorted(medoids, each)] for each in medoid_sets)


def _improved(
    measure: Measure, medoids: Indices, ticks: Matrix, sample: Indices, weights: Floats
) -> Indices:
    """Look near each medoid for a more central case, which a sample will seldom have held.

    Many candidates are measured against a few members of the sample, and the best against ever
    more. The candidates are the rows: being sorted and alike, they share most of an alignment.
    """
    labels = ticks[:, sample].argmin(axis=0)

    def most_central(cluster: int) -> int:
        own, count = ticks[cluster], min(_NEIGHBOURS, ticks.shape[1])
        near = np.flatnonzero(own <= np.partition(own, count - 1)[count - 1])
        near = near[ticks[:, near].argmin(axis=0) == cluster][: 2 * _NEIGHBOURS]
        members, masses = sample[labels == cluster], weights[labels == cluster]
        if not len(members):
            return medoids[cluster]
        for n_read, kept in _ROUNDS:
            sums = measure.between(near, members[:n_read]) @ masses[:n_read]
            near = np.sort(near[decreasing_order(-sums)[:kept]])
        near = np.r_[medoids[cluster], near]
        return near[first_minimum(measure.between(near, members) @ masses)]

    return np.sort(in_parallel(most_central, range(len(medoids))))
