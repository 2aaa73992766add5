"""P-values from permutations, for any statistic that is read from a linear model of the labels.

Labels are permuted among the original cases, each of which keeps its weight.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis_lib.arrays import Floats, Indices
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.subset import Subset
from analysis_lib.errors import InputError

Singles = NDArray[np.float32]

ROUNDING = 1e-5
"""Permuted statistics are in single precision: those this close are tied."""
_STREAM_CELLS = 2**17
_BATCH_CELLS = 2**24
_FEWEST_SCREENED = 1000  # with fewer members, exact products cost no more than a sketch
_PILOTS = 32
_SAFETY = 6
_COUNTING_COST = 8  # drawing one count takes about as long as shuffling this many cases
_MOST_CASES = 10**9


class PermutedModel(NamedTuple):
    """How to get statistics from labellings, for a subset scaled to a discrepancy of 1."""

    design: Floats
    """(labels, columns), without a constant."""
    condense: Callable[[Floats], Floats]
    """Turn the moments of `_add_up`, as (permutations, labels, 5), into figures for each."""
    statistics: Callable[[Floats, Floats], Floats]
    """Turn the columns' `Subset.products` and those figures into (tests, permutations), near 1."""


@one_blas_thread()
def permutation_p_values(
    subset: Subset, labels: Indices, model: PermutedModel, permutations: int, seed: int
) -> Floats:
    """Return, for each test, the share of labellings whose statistic reaches the observed one.

    The observed labelling is the first of the permutations. In a large subset most labellings are
    plainly above or below it, and a sketch of the products tells which. Only those that the
    sketch's error leaves in doubt are computed.
    """

    def evaluate(products: Floats, figures: Floats) -> Floats:
        return model.statistics(products / subset.discrepancy, figures)

    batches = _batches(subset, labels, model, permutations, seed)
    first = masses, figures = next(batches)
    if len(subset) < _FEWEST_SCREENED or len(masses) <= _PILOTS:
        found = [evaluate(subset.products(x), others) for x, others in chain([first], batches)]
        return _shares_reaching(np.hstack(found))

    sketch, pilots = subset.sketch(), slice(_PILOTS)
    exact = evaluate(subset.products(masses[pilots]), figures[pilots])
    errors = (exact - evaluate(sketch(masses[pilots]), figures[pilots]))[:, 1:]
    observed, bias = exact[:, :1], errors.mean(axis=1, keepdims=True)
    doubt = _SAFETY * errors.std(axis=1, keepdims=True) + 2 * ROUNDING * (1 + np.abs(observed))
    found = []
    for masses, figures in chain([first], batches):
        statistics = evaluate(sketch(masses), figures) + bias
        settled = (np.abs(statistics - observed) > doubt) | np.isnan(observed)
        if len(close := np.flatnonzero(~settled.all(axis=0))):
            statistics[:, close] = evaluate(subset.products(masses[close]), figures[close])
        found.append(statistics)
    found[0][:, pilots] = exact
    return _shares_reaching(np.hstack(found))


def _shares_reaching(statistics: Floats) -> Floats:
    observed = np.where(np.isfinite(statistics[:, :1]), statistics[:, :1], np.nan)
    below = statistics < observed - ROUNDING * (1 + np.abs(observed))
    return np.where(np.isnan(observed[:, 0]), np.nan, (~below).mean(axis=1))


def _batches(
    subset: Subset, labels: Indices, model: PermutedModel, count: int, seed: int
) -> Iterator[tuple[Singles, Floats]]:
    """Yield the masses and figures of permutations, in batches that each overwrite the last."""
    permuter, design = _permuter_of(subset, labels), model.design
    columns = np.argsort(design == 0, axis=1)[:, : np.count_nonzero(design, axis=1).max()].copy()
    terms = subset.to_centre / subset.discrepancy, columns, np.take_along_axis(design, columns, 1)
    block = max(1, _STREAM_CELLS // len(permuter.places))  # drawn from one random stream
    room = block * max(1, _BATCH_CELLS // (block * design.shape[1] * len(subset)))
    masses = np.empty((min(count, room), design.shape[1], len(subset)), np.float32)

    def fill(done: int, part: slice) -> Floats:
        number, size = (done + part.start) // block, part.stop - part.start
        permuted = permuter.permute(np.random.default_rng([seed, number]), size, number == 0)
        moments = np.zeros((size, len(design), 5))
        _add_up(*permuted, permuter.places, permuter.case_weights, *terms, masses[part], moments)
        return model.condense(moments)

    for batch in strips(count, room):
        size = batch.stop - batch.start
        figures = in_parallel(partial(fill, batch.start), strips(size, block))
        yield masses[:size], np.concatenate(figures)


class _Permuter(NamedTuple):
    """A way to label units anew. A unit is a case, or several copies of one."""

    places: Indices
    """The member of the subset that each unit belongs to."""
    case_weights: Floats
    """The weight of one case of each unit, scaled to a mean of 1."""
    permute: Callable[[np.random.Generator, int, bool], tuple[Indices, Floats]]
    """Return the labels and the weights of the units in some permutations: a row for each, or one
    for all. If told to, it starts with the observed labelling."""


def _permuter_of(subset: Subset, labels: Indices) -> _Permuter:
    """Choose the quickest way to permute the labels of a subset's rows."""
    weights, places = subset.row_weights, subset.places
    if not subset.distances.cases.frequency:
        return _shuffler(places, labels, weights / weights.mean())
    if (weights % 1).any() or subset.weight >= _MOST_CASES:
        raise InputError(
            "Frequency weights must be whole numbers that add up to less than a billion. "
            "If they are not counts of cases, declare them as sampling weights.",
            "weight_type",
        )
    n_labels = labels.max() + 1
    if subset.weight > _COUNTING_COST * n_labels * len(subset):
        table = subset.masses(labels, n_labels).astype(np.intp)
        places = np.arange(table.size) % len(subset)
        return _Permuter(places, np.ones(table.size), partial(_counted, table))
    copies = np.repeat(np.arange(len(weights)), weights.astype(np.intp))
    return _shuffler(places[copies], labels[copies], np.ones(len(copies)))


def _shuffler(places: Indices, labels: Indices, weights: Floats) -> _Permuter:
    in_order = np.sort(labels)  # so that the order of the rows cannot matter

    def permute(random: np.random.Generator, count: int, observed: bool) -> tuple[Indices, Floats]:
        permuted = np.tile(in_order, (count, 1))
        random.permuted(permuted, axis=1, out=permuted)
        if observed:
            permuted[0] = labels
        return permuted, weights[None]

    return _Permuter(places, weights, permute)


def _counted(
    table: Indices, random: np.random.Generator, count: int, observed: bool
) -> tuple[Indices, Floats]:
    """Draw tables of labels by members with the given margins, as shuffling all copies would."""
    sizes, copies = table.sum(axis=1), table.sum(axis=0)
    tables = np.tile(table.astype(np.float64), (count, 1, 1))
    for permuted in tables[observed:]:
        left = copies.copy()
        for label, size in enumerate(sizes):
            permuted[label] = drawn = random.multivariate_hypergeometric(left, size)
            left -= drawn
    return np.arange(table.size)[None] // len(copies), tables.reshape(count, -1)


@njit(cache=True, nogil=True)
def _add_up(
    labels: Indices,
    weights: Floats,
    places: Indices,
    case_weights: Floats,
    to_centre: Floats,
    columns: Indices,
    values: Floats,
    masses: Singles,
    moments: Floats,
) -> None:
    """Write each permutation's `masses`, as (columns of a design, members), and its `moments`.

    A label has `values` in some `columns` of the design, and 0 in the others. Its moments are
    its weight; its weighted sums of `to_centre` and of that one's squared gap from 1; and the
    same two with each case weighted twice.
    """
    sums = np.empty(masses.shape[1:])  # in doubles, since a member may have many units
    for number in range(len(masses)):
        permuted, unit_weights = labels[number % len(labels)], weights[number % len(weights)]
        sums.fill(0)
        for unit in range(len(places)):
            label, member = np.uintp(permuted[unit]), np.uintp(places[unit])
            weight, own = unit_weights[unit], case_weights[unit]
            for term in range(columns.shape[1]):
                sums[np.uintp(columns[label, term]), member] += weight * values[label, term]
            centre, spread = weight * to_centre[member], weight * (to_centre[member] - 1) ** 2
            moments[number, label, 0] += weight
            moments[number, label, 1] += centre
            moments[number, label, 2] += spread
            moments[number, label, 3] += centre * own
            moments[number, label, 4] += spread * own
        for column in range(len(sums)):
            for place in range(len(to_centre)):
                masses[number, column, place] = sums[column, place]
