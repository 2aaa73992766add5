"""Deal labels out again among the original cases, each of which keeps its weight."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.compute.threads import strips
from analysis_lib.distances.cloud import Cloud
from analysis_lib.errors import InputError

ROUNDING = 1e-5
"""Permuted statistics are in single precision: those this close are tied."""
_DEAL_CELLS = 2**16
_BATCH_CELLS = 2**24
_COUNTING_COST = 8  # drawing one count takes about as long as shuffling this many cases
_MOST_CASES = 10**9


class Deals(NamedTuple):
    """A few labellings of the same units. A unit is a case, or several copies of one."""

    places: Indices
    """(units,): the member of the cloud."""
    labels: Indices
    """(deals, units)"""
    weights: Floats
    """(units,), scaled so that a case weighs 1 on average."""
    case_weights: Floats | float
    """The weight of one case of each unit."""

    def totals(self, bins: Indices, n_bins: int, *factors: Floats | float) -> list[Floats]:
        """Add up the weights times each factor, into (deals, bins)."""
        size = len(self.labels) * n_bins
        cells = (bins + np.arange(0, size, n_bins)[:, None]).ravel()
        terms = (np.broadcast_to(self.weights * x, self.labels.shape).ravel() for x in factors)
        return [np.asarray(np.bincount(cells, x, size), float).reshape(-1, n_bins) for x in terms]


def permuted_products(
    cloud: Cloud,
    labels: Indices,
    summarise: Callable[[Deals], tuple[Floats, Floats]],
    permutations: int,
    seed: int,
) -> tuple[Floats, Floats]:
    """Return `Cloud.products` and other figures for each labelling, the observed one first.

    `summarise` gives the masses, as (deals, sums, members), and the other figures of some deals.
    """
    products, figures = [], []
    batch, filled = np.empty(0, np.float32), 0
    for deals in _deals(cloud, labels, permutations, np.random.default_rng(seed)):
        masses, others = summarise(deals)
        figures.append(others)
        if not len(batch):
            room = min(permutations, max(1, _BATCH_CELLS // masses[0].size))
            batch = np.empty((room, *masses.shape[1:]), np.float32)
        for labelling in masses:
            batch[filled] = labelling
            if not (filled := (filled + 1) % len(batch)):
                products.append(cloud.products(batch))
    if filled:
        products.append(cloud.products(batch[:filled]))
    return np.concatenate(products), np.concatenate(figures)


def p_value(statistics: Floats) -> float:
    """Return the share of the statistics, scaled to about 1, that reach the first, observed one."""
    observed = statistics[0]
    if not np.isfinite(observed):
        return np.nan
    return float(np.mean(~(statistics < observed - ROUNDING * (1 + abs(observed)))))


def check_permutations(permutations: int) -> None:
    if not isinstance(permutations, int | np.integer) or permutations < 0:
        raise InputError(
            f"The number of permutations is {permutations}. Give a whole number, or 0 for no test.",
            "permutations",
        )


def _deals(
    cloud: Cloud, labels: Indices, permutations: int, random: np.random.Generator
) -> Iterator[Deals]:
    weights, places = cloud.row_weights, cloud.places
    if not cloud.distances.cases.frequency:
        yield from _shuffled(places, labels, weights / weights.mean(), permutations, random)
        return
    if (weights % 1).any() or cloud.weight >= _MOST_CASES:
        raise InputError(
            "Frequency weights must be whole numbers that add up to less than a billion. "
            "If they are not counts of cases, declare them as sampling weights.",
            "weight_type",
        )
    n_labels = labels.max() + 1
    if cloud.weight > _COUNTING_COST * n_labels * len(cloud):
        yield from _counted(cloud.masses(labels, n_labels).astype(np.intp), permutations, random)
        return
    copies = np.repeat(np.arange(len(weights)), weights.astype(np.intp))
    yield from _shuffled(places[copies], labels[copies], np.ones(len(copies)), permutations, random)


def _shuffled(
    places: Indices, labels: Indices, weights: Floats, count: int, random: np.random.Generator
) -> Iterator[Deals]:
    in_order = np.sort(labels)  # so that the order of the rows cannot matter
    for strip in strips(count, max(1, _DEAL_CELLS // len(labels))):
        dealt = np.tile(in_order, (strip.stop - strip.start, 1))
        random.permuted(dealt, axis=1, out=dealt)
        if strip.start == 0:
            dealt[0] = labels
        yield Deals(places, dealt, weights, weights)


def _counted(table: Indices, count: int, random: np.random.Generator) -> Iterator[Deals]:
    """Draw tables of labels by members with the given margins, as shuffling all copies would."""
    labels, places = np.divmod(np.arange(table.size), table.shape[1])
    sizes, copies = table.sum(axis=1), table.sum(axis=0)
    yield Deals(places, labels[None], table.ravel().astype(np.float64), 1.0)
    for _ in range(count - 1):
        left, dealt = copies.copy(), np.empty(table.shape)
        for label, size in enumerate(sizes):
            dealt[label] = drawn = random.multivariate_hypergeometric(left, size)
            left -= drawn
        yield Deals(places, labels[None], dealt.ravel(), 1.0)
