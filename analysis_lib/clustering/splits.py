"""The search for the two-way split of a subset that most lowers its sum of squares."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Flags, Floats, Indices, first_minimum, ratio
from analysis_lib.compute.threads import strips
from analysis_lib.data.covariates import ABSENT, CodedCovariate
from analysis_lib.distances.subset import Subset

_MOST_LEVELS_TRIED_IN_FULL = 14
_STRIP = 64


class Split(NamedTuple):
    covariate: CodedCovariate
    left: Indices
    """The levels that go left, in increasing order; -1 stands for a missing value."""
    right: Indices
    gain: float
    """The sum of squares between the two sides."""


def best_split(
    subset: Subset, covariates: list[CodedCovariate], least_weight: float
) -> Split | None:
    """Return the best split whose sides both outweigh `least_weight`; the first wins ties."""
    best, to_beat = None, TIE * subset.weight * subset.discrepancy
    for covariate in covariates:
        levels, labels = np.unique(covariate.codes[subset.rows], return_inverse=True)
        if len(levels) < 2:
            continue
        if covariate.ordered:
            found = _thresholds(subset, labels, levels[0] == ABSENT, least_weight)
        else:
            found = _groupings(subset, labels, least_weight)
        for gain, left in found:
            if gain > to_beat:
                best = Split(covariate, levels[left], levels[~left], gain)
                to_beat = gain * (1 + 100 * TIE)
    return best


def _best(
    subset: Subset, lengths: Floats, weights: Floats, least_weight: float
) -> tuple[float, int]:
    """Choose among left sides, given each one's weight and the squared length of its sum."""
    others = subset.weight - weights
    allowed = np.minimum(weights, others) > least_weight + TIE * subset.weight
    gains = np.where(allowed, ratio(lengths * subset.weight, weights * others), 0)
    place = first_minimum(-gains)
    return float(gains[place]), place


def _groupings(
    subset: Subset, labels: Indices, least_weight: float
) -> Iterator[tuple[float, Flags]]:
    """Try every grouping of the levels or, if there are many, the cuts along their main axis."""
    n_levels = labels.max() + 1
    masses = subset.masses(labels, n_levels)
    products, weights = subset.products(masses[None])[0], masses.sum(axis=1)
    if n_levels <= _MOST_LEVELS_TRIED_IN_FULL:
        sides = (np.arange(1, 2**n_levels - 1, 2)[:, None] >> np.arange(n_levels)) % 2 == 1
    else:
        roots = np.sqrt(weights)
        axis = np.linalg.eigh(products / np.outer(roots, roots))[1][:, -1] / roots
        sides = axis <= np.sort(axis)[:-1, None]
        sides = sides == sides[:, :1]  # the first level goes left
    gain, place = _best(
        subset, (sides @ products * sides).sum(axis=1), sides @ weights, least_weight
    )
    yield gain, sides[place]


def _thresholds(
    subset: Subset, labels: Indices, has_missing: bool, least_weight: float
) -> Iterator[tuple[float, Flags]]:
    """Try every threshold, with missing values (label 0) on the left and then on the right."""
    n_levels = labels.max() + 1
    for shift in range(1 + has_missing):
        ranks = (np.arange(n_levels) - shift) % n_levels
        lengths, weights = _running_sums(subset, ranks[labels])
        gain, place = _best(subset, lengths[:-1], weights[:-1], least_weight)
        yield gain, ranks <= place


def _running_sums(subset: Subset, ranks: Indices) -> tuple[Floats, Floats]:
    """Return the squared length and the weight of the sum of the rows up to each rank."""
    cells, of_row = np.unique(ranks * len(subset) + subset.places, return_inverse=True)
    cell_ranks, places = np.divmod(cells, len(subset))
    weights = np.bincount(of_row, subset.row_weights)
    to_earlier, to_passed = np.empty(len(cells)), np.zeros(len(subset))
    for strip in strips(len(cells), _STRIP):
        tile, own = subset.tile(places[strip]), places[strip]
        to_earlier[strip] = to_passed[own] + np.tril(tile[:, own]) @ weights[strip]
        to_passed += weights[strip] @ tile
    totals, to_centre, pairs = (
        np.cumsum(np.bincount(cell_ranks, weights * values))
        for values in (1, subset.to_centre[places], to_earlier)
    )
    return totals * to_centre - pairs, totals.astype(np.float64)
