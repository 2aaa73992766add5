"""The search for the two-way split of a subset that most lowers its sum of squares."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Flags, Floats, Indices, Matrix, distinct_codes, frozen
from analysis_lib.compute.kernels import njit
from analysis_lib.data.covariates import ABSENT, CodedCovariate
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.subset import Subset
from analysis_lib.errors import InputError

_MOST_LEVELS_TRIED_IN_FULL = 14


class Split(NamedTuple):
    covariate: CodedCovariate
    left: Indices
    """The levels that go left, in increasing order; -1 stands for a missing value."""
    right: Indices
    gain: float
    """The sum of squares between the two sides."""

    def goes_left(self, codes: Indices, left_is_heavier: bool) -> Flags:
        """Route levels. One that the search did not meet follows the order, or else the weight."""
        left = np.isin(codes, self.left)
        unseen = ~left & ~np.isin(codes, self.right)
        by_rule = (codes != ABSENT) & self.covariate.ordered
        return np.where(unseen, np.where(by_rule, codes <= self.left[-1], left_is_heavier), left)


class _Node(NamedTuple):
    """A subset as the kernels read it. Sums of squares are in ticks, or in their squares."""

    ticks: Matrix
    """Between the members, which are its first rows and columns."""
    squared: bool
    to_centre: Floats
    places: Indices
    row_weights: Floats
    weight: float
    least_weight: float


def least_weight_of(distances: Distances, min_share: float) -> float:
    """Return the weight that each side of a split must exceed."""
    if not 0 <= min_share < 0.5:
        raise InputError(
            f"min_share is {min_share}. Give a share from 0 to below 0.5.", "min_share"
        )
    return min_share * float(distances.cases.weights.sum())


def best_split(
    subset: Subset, covariates: list[CodedCovariate], least_weight: float
) -> Split | None:
    """Return the best split whose sides both outweigh `least_weight`; the first wins ties."""
    if len(subset) < 2:
        return None
    ticks, members = subset.distances.matrix, subset.members
    if members[-1] >= len(members):
        ticks = frozen(ticks[np.ix_(members, members)])
    unit = subset.distances.unit ** (1 + subset.squared)
    rows = subset.to_centre / unit, subset.places, subset.row_weights
    node = _Node(ticks, subset.squared, *rows, subset.weight, least_weight + TIE * subset.weight)
    best, to_beat = None, TIE * subset.weight * subset.discrepancy
    for covariate in covariates:
        shifted, labels = distinct_codes(covariate.codes[subset.rows] - ABSENT)
        if len(levels := shifted + ABSENT) < 2:
            continue
        search = _thresholds if covariate.ordered else _groupings
        for gain, left in search(node, labels, levels):
            if gain * unit > to_beat:
                best = Split(covariate, levels[left], levels[~left], gain * unit)
                to_beat = best.gain * (1 + 100 * TIE)
    return best


def _groupings(node: _Node, labels: Indices, levels: Indices) -> Iterator[tuple[float, Flags]]:
    """Try every grouping of the levels or, if there are many, the cuts along their main axis."""
    products, weights = _level_products(*node[:5], labels, len(levels))
    if len(levels) <= _MOST_LEVELS_TRIED_IN_FULL:
        sides = _all_sides(len(levels))
    else:
        roots = np.sqrt(weights)
        axis = np.linalg.eigh(products / np.outer(roots, roots))[1][:, -1] / roots
        below = axis <= np.sort(axis)[:-1, None]
        sides = (below == below[:, :1]) * 1.0  # the first level goes left
    gain, place = _best(np.vecdot(sides @ products, sides), sides @ weights, *node[5:])
    yield gain, sides[place] > 0


@cache
def _all_sides(n_levels: int) -> Floats:
    """Flag, for each two-way grouping, the levels that go with the first."""
    return frozen((np.arange(1, 2**n_levels - 1, 2)[:, None] >> np.arange(n_levels)) % 2 * 1.0)


def _thresholds(node: _Node, labels: Indices, levels: Indices) -> Iterator[tuple[float, Flags]]:
    """Try every threshold, with missing values (label 0) on the left and then on the right."""
    for shift in range(1 + (levels[0] == ABSENT)):
        ranks = (np.arange(len(levels)) - shift) % len(levels)
        of_row = ranks[labels]
        lengths, weights = _running_sums(*node[:5], of_row, of_row.argsort(kind="stable"))
        gain, place = _best(lengths, weights, *node[5:])
        yield gain, ranks <= place


@njit(cache=True, nogil=True)
def _best(lengths: Floats, weights: Floats, total: float, least: float) -> tuple[float, int]:
    """Choose among left sides, given each one's weight and the squared length of its sum."""
    best, place = 0.0, 0
    for side in range(len(weights)):
        if min(weights[side], total - weights[side]) > least:
            gain = lengths[side] * total / (weights[side] * (total - weights[side]))
            if gain > best * (1 + TIE):
                best, place = gain, side
    return best, place


@njit(cache=True, nogil=True)
def _add_row(totals: Floats, row: Matrix, squared: bool, weight: float) -> None:
    for column in range(len(totals)):
        value = np.float64(row[column])
        totals[column] += weight * (value * value if squared else value)


@njit(cache=True, nogil=True)
def _level_products(
    ticks: Matrix,
    squared: bool,
    to_centre: Floats,
    places: Indices,
    row_weights: Floats,
    labels: Indices,
    n_levels: int,
) -> tuple[Floats, Floats]:
    """Return the scalar products of the levels' sums, seen from the centre, and their weights."""
    masses, weights = np.zeros((len(to_centre), n_levels)), np.zeros(n_levels)
    remoteness = np.zeros(n_levels)
    for row in range(len(labels)):
        masses[places[row], labels[row]] += row_weights[row]
        weights[labels[row]] += row_weights[row]
        remoteness[labels[row]] += row_weights[row] * to_centre[places[row]]
    # Each member meets only those before it, so one triangle of the matrix is read.
    to_later, pairs = np.zeros((n_levels, len(masses))), np.zeros((n_levels, n_levels))
    for member in range(len(masses)):
        for level in range(n_levels):
            if masses[member, level]:
                _add_row(to_later[level, :member], ticks[member], squared, masses[member, level])
    for member in range(len(masses)):
        for level in range(n_levels):
            if masses[member, level]:
                for other in range(n_levels):
                    pairs[level, other] += masses[member, level] * to_later[other, member]
    products = np.empty((n_levels, n_levels))
    for level in range(n_levels):
        for other in range(n_levels):
            crossed = remoteness[level] * weights[other] + remoteness[other] * weights[level]
            products[level, other] = (crossed - pairs[level, other] - pairs[other, level]) / 2
    return products, weights


@njit(cache=True, nogil=True)
def _running_sums(
    ticks: Matrix,
    squared: bool,
    to_centre: Floats,
    places: Indices,
    row_weights: Floats,
    ranks: Indices,
    order: Indices,
) -> tuple[Floats, Floats]:
    """Return the squared length and the weight of the sum of the rows up to each rank but the last.

    `order` sorts the rows by rank and then by member, so that identical ones are added at once.
    """
    last = ranks[order[-1]]
    lengths, weights, to_passed = np.empty(last), np.empty(last), np.zeros(len(to_centre))
    total = remoteness = pairs = mass = 0.0
    for at in range(len(order) - 1):
        row, following = order[at], order[at + 1]
        if ranks[row] == last:
            break
        member = places[row]
        mass += row_weights[row]
        if ranks[following] != ranks[row] or places[following] != member:
            total, remoteness = total + mass, remoteness + mass * to_centre[member]
            pairs += mass * to_passed[member]
            _add_row(to_passed, ticks[member], squared, mass)
            lengths[ranks[row]], weights[ranks[row]], mass = total * remoteness - pairs, total, 0.0
    return lengths, weights
