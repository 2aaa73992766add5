"""Dynamic clouds: each cluster is represented by a kernel, a few of its most central cases.

Cases join the kernel to which their mean W is highest, and clusters then elect new kernels. The
search runs on the pool of an `Affinities`; only its last rounds look at every case.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, decreasing_order, ratio
from analysis_lib.clustering.molliere.affinities import Affinities, Aggregation, aggregate
from analysis_lib.clustering.molliere.forms import at_least, growing_forms
from analysis_lib.clustering.tree import Tree
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.data.cases import Cases
from analysis_lib.sampling.weighted import random_start

_MOST_ROUNDS, _ROUNDS_ON_ALL = 50, 3
_CANDIDATES_PER_SEAT = 3
_LEAST_SHARE_IN_FORMS = 1 / 3
_STRIP = 4096


class Clouds(NamedTuple):
    """A partition of the pool."""

    labels: Indices
    kernels: list[Indices]
    """Places in the pool, the most central first."""
    to_own: Floats
    """The sum of W from each case to its cluster."""


@dataclass(frozen=True, eq=False)
class CohesiveForms:
    """The strong forms that are kept as the leaves of a tree."""

    of_pool: Indices
    """The form of each case of the pool; -1 where it is set aside."""
    totals: Floats
    sizes: Floats
    n_found: int
    """How many forms there were before some were set aside."""
    n_crossed: int
    """How many runs they come from."""

    def tree(self, aggregation: Aggregation) -> Tree:
        """Join the forms, which are this tree's rows."""
        merges, values = aggregate(self.totals, self.sizes, aggregation)
        forms = np.arange(len(self.sizes))
        heights = values.max(initial=0) - values
        return Tree(merges, heights, forms, Cases(forms, self.sizes, frequency=False))


def settle(affinities: Affinities, labels: Indices, kernel: int) -> Clouds:
    """Iterate until a partition recurs, from clusters in which -1 marks a case yet to be placed."""
    matrix, weights = affinities.matrix, affinities.weights
    clusters, everyone = np.arange(labels.max() + 1)[:, None], np.arange(len(labels))
    sums, before = np.zeros((len(clusters), len(labels))), np.full(len(labels), -1)
    kernels: list[Indices] = []
    seen: set[bytes] = set()
    while True:
        moved = np.flatnonzero(labels != before)
        changes = (labels[moved] == clusters).astype(np.float64) - (before[moved] == clusters)
        sums += (changes * weights[moved]) @ (
            matrix if len(moved) == len(matrix) else matrix[moved]
        )
        to_own = sums[labels, everyone]
        if labels.tobytes() in seen or len(seen) == _MOST_ROUNDS:
            return Clouds(labels, kernels, to_own)
        seen.add(labels.tobytes())
        kernels = _most_central(to_own / weights.sum(), labels, kernel)
        before, labels = labels, _nearest(matrix[np.concatenate(kernels)], kernels, weights)
        labels[[each[0] for each in kernels]] = clusters[:, 0]  # so that none is ever empty


def cohesive_forms(
    affinities: Affinities, classes: int, runs: int, kernel: int, seed: int, least: int = 1
) -> CohesiveForms:
    """Cross the best two thirds of some runs; keep the forms of positive cohesion.

    Crossing stops early rather than shatter the pool into single rows. If fewer than `least`
    forms are cohesive, the next best are kept too.
    """
    weights, found = affinities.weights, []
    classes = min(classes, len(weights))
    for number in range(runs):
        firsts = random_start(weights, classes, np.random.default_rng([seed, number]))
        start = np.full(len(weights), -1)
        start[firsts] = np.arange(classes)
        found.append(settle(affinities, start, kernel))
    order = decreasing_order(np.array([_merit(affinities, each) for each in found]))
    first, *finer = growing_forms(found[run].labels for run in order[: -(-2 * runs // 3)])
    crossed = [first, *(each for each in finer if _holds_together(affinities, each))]

    forms = at_least(crossed[-1], least)
    totals, sizes = affinities.totals(forms), np.bincount(forms, weights).astype(np.float64)
    mean_inside = totals.diagonal() / sizes**2
    is_kept = mean_inside > TIE  # a single row has no pair, and so no cohesion
    is_kept[decreasing_order(2 + mean_inside)[:least]] = True
    of_pool = np.where(is_kept, np.cumsum(is_kept) - 1, -1)[forms]
    kept_totals = totals[is_kept][:, is_kept]
    return CohesiveForms(of_pool, kept_totals, sizes[is_kept], len(sizes), len(crossed))


def on_all_cases(affinities: Affinities, clouds: Clouds) -> tuple[Indices, list[Indices]]:
    """Return the cluster of every distinct case, and the kernels as distinct cases.

    If the pool is a sample, all the members of a cluster elect its kernel among the pool's best.
    """
    pool, weights, kernels = affinities.pool, affinities.space.cases.weights, clouds.kernels
    labels = clouds.labels
    if len(pool) < len(affinities.space.cases):
        labels = _allocate_all(affinities, kernels)
    size = max(map(len, kernels))
    shortlists = _most_central(
        clouds.to_own / affinities.weights.sum(), clouds.labels, _CANDIDATES_PER_SEAT * size
    )

    def elect(cluster: int) -> Indices:
        members, candidates = np.flatnonzero(labels[: len(weights)] == cluster), shortlists[cluster]
        parts = [members[strip] for strip in strips(len(members), _STRIP)]
        sums = sum(weights[part] @ affinities.between(part, pool[candidates]) for part in parts)
        return candidates[decreasing_order(2 + sums / weights.sum())[:size]]

    for _ in range(_ROUNDS_ON_ALL if affinities.sampled else 0):
        elected = in_parallel(elect, range(len(kernels)))
        if all(set(new) == set(old) for new, old in zip(elected, kernels, strict=True)):
            break
        kernels, labels = elected, _allocate_all(affinities, elected)
    return labels, [pool[each] for each in kernels]


def _allocate_all(affinities: Affinities, kernels: list[Indices]) -> Indices:
    members = affinities.pool[np.concatenate(kernels)]

    def allocate(strip: slice) -> Indices:
        return _nearest(affinities.between(strip, members).T, kernels, affinities.weights)

    labels = np.concatenate(in_parallel(allocate, strips(len(affinities.space.cases), _STRIP)))
    labels[affinities.pool[[each[0] for each in kernels]]] = np.arange(len(kernels))
    return labels


def _most_central(to_own: Floats, labels: Indices, count: int) -> list[Indices]:
    order = decreasing_order(2 + to_own)  # away from 0, where no tie is relative
    ranked = labels[order]
    return [order[ranked == cluster][:count] for cluster in range(labels.max() + 1)]


def _nearest(from_members: Floats, kernels: list[Indices], weights: Floats) -> Indices:
    """Return the kernel with the highest mean W to each column; the first, on ties."""
    owners = np.repeat(np.arange(len(kernels)), [len(each) for each in kernels])
    shares = (owners == np.arange(len(kernels))[:, None]) * weights[np.concatenate(kernels)]
    means = shares / shares.sum(axis=1, keepdims=True) @ from_members
    return (means >= means.max(axis=0) - TIE).argmax(axis=0)


def _merit(affinities: Affinities, clouds: Clouds) -> float:
    """Return Lerman's criterion, but for a factor that all partitions of the pool share."""
    weights, selves = affinities.weights, affinities.selves.sum()
    joined = np.square(np.bincount(clouds.labels, weights)).sum()
    spread = np.sqrt(max((joined - selves) * (weights.sum() ** 2 - joined), 0))
    return float(ratio(clouds.to_own @ weights - affinities.table[0] * selves, spread, undefined=0))


def _holds_together(affinities: Affinities, forms: Indices) -> bool:
    sizes = np.bincount(forms, affinities.weights)
    has_pairs = sizes**2 > np.bincount(forms, affinities.selves) * (1 + TIE)
    return bool(sizes[has_pairs].sum() >= _LEAST_SHARE_IN_FORMS * sizes.sum() * (1 - TIE))
