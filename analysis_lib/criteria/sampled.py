"""The quality of partitions of any number of cases, from samples instead of a full matrix.

Cases are drawn in proportion to their weight, more often in small clusters, and weighted to make
up for it. An index of a sample of m cases is off by a term in 1/m, chiefly because each case is
paired with itself. Its halves are off by twice as much, which lets us cancel that term
(Quenouille 1956).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, first_minimum, ratio
from analysis_lib.clustering.ccc import point_indices
from analysis_lib.clustering.molliere.affinities import self_masses
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.criteria.indices import RANK_CRITERIA, Assessment, assess, asww_widths
from analysis_lib.data.cases import Cases, content_ranks
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import Measure
from analysis_lib.distances.sums import Cells
from analysis_lib.errors import InputError
from analysis_lib.sampling.weighted import WeightedSampler

# Silhouettes measure each case against as many members of each cluster as these limits allow.
_FEWEST_MEMBERS, _MOST_MEMBERS = 16, 256
_EUCLIDEAN_PAIRS, _OTHER_PAIRS = 5 * 10**8, 10**8
_FLOORS = {"HC": 0.0, "R2": -np.inf, "R2sq": -np.inf}


@dataclass(frozen=True, eq=False)
class Estimate:
    """What `Assessment` holds, with the uncertainty that sampling adds."""

    indices: dict[str, float]
    errors: dict[str, float]
    """The standard error of each index that is estimated; exact ones are absent."""
    medoids: Indices
    """A central row of each cluster: the best of the samples' medoids."""
    find_silhouettes: Callable[[], Floats]

    @cached_property
    def silhouettes(self) -> Floats:
        """The ASWw silhouette of each row, computed on first use."""
        return self.find_silhouettes()


def estimate(
    cases: Cases,
    measure: Measure,
    partitions: Sequence[ArrayLike],
    seed: int = 1,
    *,
    points: Points | None = None,
    samples: int = 6,
    size: int = 1500,
) -> list[Estimate]:
    """Estimate the indices of several partitions, on samples that they share.

    With no more than twice `size` distinct cases, everything is exact.

    Parameters
    ----------
    partitions : list of (rows,) arrays
    points : Points, optional
        The coordinates behind a Euclidean measure. They make R2sq and CHsq exact, and add CCC.
    samples, size : int
        How many samples to draw, and of how many distinct cases.
    """
    if samples < 2 or size < 20:
        raise InputError("Standard errors need at least 2 samples, of at least 20 cases.")
    if not len(partitions):
        return []
    if len(cases) <= 2 * size:
        exact = assess(Distances.from_measure(measure, cases), partitions)
        found = [Estimate(each.indices, {}, each.medoids, each.silhouettes.copy) for each in exact]
    else:
        cases = replace(cases, row_weights=cases.row_weights / cases.unit_weight)
        cells, selves = Cells.of(cases, partitions), float(self_masses(cases).sum())
        found = _from_samples(cells, selves, measure, seed, samples, size)
    if points is not None:
        for each, indices in zip(found, point_indices(points, partitions), strict=True):
            each.indices.update(indices)
            for name in indices:
                each.errors.pop(name, None)
    return found


def sampled_silhouettes(cases: Cases, measure: Measure, labels: ArrayLike, seed: int = 1) -> Floats:
    """Return the ASWw silhouette of each row, measured against some members of each cluster."""
    return _silhouettes(Cells.of(cases, [labels]), measure, 0, seed)


def _from_samples(
    cells: Cells, selves: float, measure: Measure, seed: int, samples: int, size: int
) -> list[Estimate]:
    # In this order, a sampler's zone holds cells that are alike and that share their clusters.
    order = np.argsort(content_ranks(cells.labels.T), kind="stable")
    order = order[cells.weights[order] > 0]
    weights, favour = cells.weights[order], np.zeros(len(cells.weights))
    for partition, labels in enumerate(cells.labels):
        sizes = cells.cluster_weights(partition)
        np.maximum(favour, ratio(1, sizes * np.count_nonzero(sizes), 0)[labels], out=favour)
    sampler = WeightedSampler(weights, size, weights * (favour[order] + 2 / weights.sum()))
    unseen = sampler.unseen

    def one_sample(number: int) -> tuple[Floats, list[Assessment], Indices, Floats]:
        members, masses = sampler.draw_with_halves(np.random.default_rng([seed, number]))
        members = order[members]
        matrix = measure.between(cells.cases[members], cells.cases[members])
        parts = [_assess_part(cells, selves, measure, members, matrix, part) for part in masses]
        whole, *halves = np.array([[list(each.indices.values()) for each in p] for p in parts])
        corrected = whole + unseen * (whole - np.mean(halves, axis=0))
        return np.where(np.isnan(corrected), whole, corrected), parts[0], members, masses[0]

    values, assessments, members, masses = zip(
        *in_parallel(one_sample, range(samples)), strict=True
    )
    names = list(assessments[0][0].indices)
    means, errors = np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(samples)
    for place, name in enumerate(names):  # the correction may overshoot a bound
        if name not in ("CH", "CHsq", *RANK_CRITERIA):
            means[:, place] = np.clip(means[:, place], _FLOORS.get(name, -1), 1)
    pool, pool_masses = np.concatenate(members), np.concatenate(masses)
    found = []
    for partition in range(len(cells.labels)):
        candidates = np.unique(
            np.concatenate(
                [m[each[partition].medoids] for m, each in zip(members, assessments, strict=True)]
            )
        )
        medoids = _best_medoids(cells, measure, partition, candidates, pool, pool_masses)
        found.append(
            Estimate(
                dict(zip(names, means[partition].tolist(), strict=True)),
                dict(zip(names, errors[partition].tolist(), strict=True)),
                cells.first_rows[medoids],
                partial(_silhouettes, cells, measure, partition, seed),
            )
        )
    return found


def _assess_part(
    cells: Cells,
    selves: float,
    measure: Measure,
    members: Indices,
    matrix: np.ndarray,
    masses: Floats,
) -> list[Assessment]:
    """Assess the members that have a mass; medoids are places among all the members."""
    kept = np.flatnonzero(masses)
    sample = Cases(np.arange(len(kept)), masses[kept], frequency=True)
    if len(kept) < len(members):
        matrix = matrix[kept][:, kept]
    distances = Distances(matrix, sample, measure.unit, measure.euclidean)
    return [
        Assessment(each.indices, each.silhouettes, kept[each.medoids])
        for each in assess(distances, list(cells.labels[:, members[kept]]), selves)
    ]


def _best_medoids(
    cells: Cells,
    measure: Measure,
    partition: int,
    candidates: Indices,
    pool: Indices,
    masses: Floats,
) -> Indices:
    """Return, for each cluster, the candidate cell that is nearest to its cells in the pool."""
    labels = cells.labels[partition]
    medoids = np.empty(labels.max() + 1, np.intp)
    for cluster in range(len(medoids)):
        own, inside = candidates[labels[candidates] == cluster], labels[pool] == cluster
        if len(own):
            ticks = measure.between(cells.cases[own], cells.cases[pool[inside]])
            medoids[cluster] = own[first_minimum((ticks * masses[inside]).sum(axis=1))]
        else:  # it weighs nothing, or there are more clusters than a sample can hold
            medoids[cluster] = np.argmax(np.where(labels == cluster, cells.weights, -1))
    return medoids


def _silhouettes(cells: Cells, measure: Measure, partition: int, seed: int) -> Floats:
    labels, sizes = cells.labels[partition], cells.cluster_weights(partition)
    clusters = np.flatnonzero(sizes)
    if len(clusters) < 2:
        return np.full(len(cells.of_row), np.nan)
    pairs = _EUCLIDEAN_PAIRS if measure.euclidean else _OTHER_PAIRS
    count = min(max(pairs // (len(labels) * len(clusters)), _FEWEST_MEMBERS), _MOST_MEMBERS)
    drawn, masses = [], []
    for cluster in clusters:
        inside = np.flatnonzero((labels == cluster) & (cells.weights > 0))
        sampler = WeightedSampler(cells.weights[inside], count)
        # Seeded by its first cell, so that the names of the clusters change nothing.
        units, weights = sampler.draw(np.random.default_rng([seed, inside[0]]))
        drawn.append(cells.cases[inside[units]])
        masses.append(weights)
    members, ends = np.concatenate(drawn), np.cumsum([len(each) for each in drawn])

    def widths(strip: slice) -> Floats:
        blocks = np.split(measure.between(members, cells.cases[strip]), ends[:-1])
        sums = np.zeros((len(sizes), strip.stop - strip.start))
        for cluster, weights, block in zip(clusters, masses, blocks, strict=True):
            sums[cluster] = np.einsum("i,ij->j", weights, block)
        return asww_widths(sums, sizes, labels[strip])

    return np.concatenate(in_parallel(widths, strips(len(labels), 1024)))[cells.of_row]
