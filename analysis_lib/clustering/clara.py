"""CLARA: PAM on many samples (Kaufman and Rousseeuw 1990, chapter 3), with weights.

Samples are drawn from the distinct cases in proportion to their weight. Their medoids compete on
one larger sample, and the winners then take every case.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from analysis_lib.arrays import Floats, Indices, first_minimum
from analysis_lib.clustering.agreement import adjusted_rand, overlaps
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.compute.threads import in_parallel
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError

SAMPLES, SIZE = 20, 1500
_JURY = 40_000
"""The draws on which the samples' medoids are compared."""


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
    if samples < 1 or size < max(ks):
        raise InputError("clara needs at least one sample, of at least k cases.")
    is_whole = len(space.cases.weights) <= size
    drawn = sample_medoids(space, ks, range(1 if is_whole else samples), size, seed)
    return best_of_samples(space, drawn, size, seed)


def sample_medoids(
    space: Space, ks: list[int], numbers: Iterable[int], size: int, seed: int
) -> list[list[Indices]]:
    """Return, for each numbered sample and each k, PAM's medoids among the distinct cases."""
    from analysis_lib.clustering.pam import pam_range

    def solve(number: int) -> list[Indices]:
        cases, weights = _draw(space.cases.weights, size, np.random.default_rng([seed, 1, number]))
        sample = space.of_rows(space.cases.first_rows[cases], weights)
        return [np.sort(cases[fit.medoids]) for fit in pam_range(sample.distances, ks)]

    return in_parallel(solve, numbers)


def best_of_samples(space: Space, drawn: list[list[Indices]], size: int, seed: int) -> Partitions:
    """Keep the best medoids for each k, and give every row to the nearest."""
    from analysis_lib.clustering.pam import around_medoids

    cases, measure = space.cases, space.measure
    jury, weights = _draw(cases.weights, _JURY, np.random.default_rng([seed, 0]))
    candidates = np.unique(np.concatenate([medoids for sample in drawn for medoids in sample]))
    on_jury = space.of_rows(
        cases.first_rows[np.r_[jury, candidates]], np.ones(len(jury) + len(candidates))
    )
    places = on_jury.cases.of_row
    ticks = on_jury.measure.to_references(len(on_jury.cases), places[len(jury) :])
    ticks = np.ascontiguousarray(ticks[places[: len(jury)]].T)

    winners, means, rands = [], [], []
    for rivals in zip(*drawn, strict=True):
        blocks = [ticks[np.searchsorted(candidates, medoids)] for medoids in rivals]
        means.append(np.array([each.min(axis=0) @ weights for each in blocks]) / weights.sum())
        labels, best = [each.argmin(axis=0) for each in blocks], first_minimum(means[-1])
        rands.append(
            [
                adjusted_rand(overlaps(labels[best], other, weights / weights.mean()))
                for other in labels
            ]
        )
        winners.append(rivals[best])

    kept = np.unique(np.concatenate(winners))
    ticks = measure.to_references(len(cases), kept)
    fits = [
        around_medoids(cases, medoids, ticks[:, np.searchsorted(kept, medoids)].T, measure.unit)
        for medoids in winners
    ]
    ks = [len(medoids) for medoids in winners]
    agreement = SampleAgreement(ks, size, np.array(means) * measure.unit, np.array(rands))
    return Partitions([x.labels for x in fits], [x.medoids for x in fits], details=agreement)


def _draw(weights: Floats, size: int, random: np.random.Generator) -> tuple[Indices, Floats]:
    """Draw `size` distinct cases, the heavier more likely, with weights that make up for it.

    This is priority sampling: a case too heavy to miss keeps its own weight.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priorities = weights / (1 - random.random(len(weights)))
    order = np.argpartition(-priorities, size)
    drawn = np.sort(order[:size])
    return drawn, np.maximum(weights[drawn], priorities[order[size]])
