"""Deal labels out again among the original cases, each of which keeps its weight."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis_lib.arrays import Floats, Indices
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.cloud import DistanceCloud
from analysis_lib.errors import InputError

ROUNDING = 1e-5
"""Permuted statistics are in single precision: those this close are tied."""
_DEAL_CELLS = 2**16
_BATCH_CELLS = 2**24
_COUNTING_COST = 8  # drawing one count takes about as long as shuffling this many cases
_MOST_CASES = 10**9
_FEWEST_SCREENED = 1000  # with fewer members, exact products cost no more than a sketch
_PILOTS = 32
_SAFETY = 6


class Deals(NamedTuple):
    """A few labellings of the same units. A unit is a case, or several copies of one."""

    places: Indices
    """(units,): the member of the cloud."""
    labels: Indices
    """(deals, units)"""
    weights: Floats
    """(units,) or (deals, units), scaled so that a case weighs 1 on average."""
    case_weights: Floats | float
    """The weight of one case of each unit."""

    def totals(self, bins: Indices, n_bins: int, *factors: Floats | float) -> list[Floats]:
        """Add up the weights times each factor, into (deals, bins)."""
        size = len(self.labels) * n_bins
        cells = (bins + np.arange(0, size, n_bins)[:, None]).ravel()
        terms = (np.broadcast_to(self.weights * x, self.labels.shape).ravel() for x in factors)
        return [np.asarray(np.bincount(cells, x, size), float).reshape(-1, n_bins) for x in terms]


Dealer = Callable[[np.random.Generator, int, bool], Deals]
"""Makes a number of deals; if told to, the first is the observed labelling."""
Summarise = Callable[[Deals], tuple[Floats, Floats]]
Judge = Callable[[Floats, Floats], Floats]


def permutation_p_values(
    cloud: DistanceCloud,
    labels: Indices,
    summarise: Summarise,
    judge: Judge,
    permutations: int,
    seed: int,
) -> Floats:
    """Return, for each test, the share of labellings whose statistic reaches the observed one.

    `summarise` gives the masses, as (deals, sums, members), and other figures of some deals.
    `judge` turns the masses' `DistanceCloud.products` and those figures into statistics of about 1, as
    (tests, deals). The observed labelling is the first of the permutations.

    In a large cloud most labellings are plainly above or below the observed one, and a sketch of
    the products tells which. Only those that the sketch's error leaves in doubt are computed.
    """
    batches = _batches(*_dealer(cloud, labels), summarise, permutations, seed)
    first = masses, figures = next(batches)
    if len(cloud) < _FEWEST_SCREENED or len(masses) <= _PILOTS:
        found = [judge(cloud.products(x), others) for x, others in chain([first], batches)]
        return _shares_reaching(np.hstack(found))

    sketch, pilots = cloud.sketch(), slice(_PILOTS)
    exact = judge(cloud.products(masses[pilots]), figures[pilots])
    errors = (exact - judge(sketch(masses[pilots]), figures[pilots]))[:, 1:]
    observed, bias = exact[:, :1], errors.mean(axis=1, keepdims=True)
    doubt = _SAFETY * errors.std(axis=1, keepdims=True) + 2 * ROUNDING * (1 + np.abs(observed))
    found = []
    for masses, figures in chain([first], batches):
        statistics = judge(sketch(masses), figures) + bias
        settled = (np.abs(statistics - observed) > doubt) | np.isnan(observed)
        if len(close := np.flatnonzero(~settled.all(axis=0))):
            statistics[:, close] = judge(cloud.products(masses[close]), figures[close])
        found.append(statistics)
    found[0][:, pilots] = exact
    return _shares_reaching(np.hstack(found))


def _shares_reaching(statistics: Floats) -> Floats:
    observed = np.where(np.isfinite(statistics[:, :1]), statistics[:, :1], np.nan)
    below = statistics < observed - ROUNDING * (1 + np.abs(observed))
    return np.where(np.isnan(observed[:, 0]), np.nan, (~below).mean(axis=1))


def _batches(
    dealer: Dealer, units: int, summarise: Summarise, count: int, seed: int
) -> Iterator[tuple[NDArray[np.float32], Floats]]:
    """Gather deals into batches for one pass over the matrix. Each overwrites the last."""
    hand = max(1, _DEAL_CELLS // units)  # the deals that come from one random stream
    one_masses, one_figures = summarise(dealer(np.random.default_rng(seed), 1, True))
    room = min(count, hand * max(1, _BATCH_CELLS // (hand * one_masses.size)))
    masses = np.empty((room, *one_masses.shape[1:]), np.float32)
    figures = np.empty((room, *one_figures.shape[1:]))

    def fill(done: int, part: slice) -> None:
        number = (done + part.start) // hand
        deals = dealer(np.random.default_rng([seed, number]), part.stop - part.start, number == 0)
        masses[part], figures[part] = summarise(deals)

    for batch in strips(count, room):
        size = batch.stop - batch.start
        in_parallel(partial(fill, batch.start), strips(size, hand))
        yield masses[:size], figures[:size]


def check_permutations(permutations: int) -> None:
    if not isinstance(permutations, int | np.integer) or permutations < 0:
        raise InputError(
            f"The number of permutations is {permutations}. Give a whole number, or 0 for no test.",
            "permutations",
        )


def _dealer(cloud: DistanceCloud, labels: Indices) -> tuple[Dealer, int]:
    """Return a way to deal the labels, and how many units it deals them to."""
    weights, places = cloud.row_weights, cloud.places
    if not cloud.distances.cases.frequency:
        return _shuffler(places, labels, weights / weights.mean()), len(labels)
    if (weights % 1).any() or cloud.weight >= _MOST_CASES:
        raise InputError(
            "Frequency weights must be whole numbers that add up to less than a billion. "
            "If they are not counts of cases, declare them as sampling weights.",
            "weight_type",
        )
    n_labels = labels.max() + 1
    if cloud.weight > _COUNTING_COST * n_labels * len(cloud):
        table = cloud.masses(labels, n_labels).astype(np.intp)
        return partial(_counted, table), table.size
    copies = np.repeat(np.arange(len(weights)), weights.astype(np.intp))
    return _shuffler(places[copies], labels[copies], np.ones(len(copies))), len(copies)


def _shuffler(places: Indices, labels: Indices, weights: Floats) -> Dealer:
    in_order = np.sort(labels)  # so that the order of the rows cannot matter

    def shuffled(random: np.random.Generator, count: int, observed: bool) -> Deals:
        dealt = np.tile(in_order, (count, 1))
        random.permuted(dealt, axis=1, out=dealt)
        if observed:
            dealt[0] = labels
        return Deals(places, dealt, weights, weights)

    return shuffled


def _counted(table: Indices, random: np.random.Generator, count: int, observed: bool) -> Deals:
    """Draw tables of labels by members with the given margins, as shuffling all copies would."""
    labels, places = np.divmod(np.arange(table.size), table.shape[1])
    sizes, copies = table.sum(axis=1), table.sum(axis=0)
    tables = np.tile(table.astype(np.float64), (count, 1, 1))
    for dealt in tables[observed:]:
        left = copies.copy()
        for label, size in enumerate(sizes):
            dealt[label] = drawn = random.multivariate_hypergeometric(left, size)
            left -= drawn
    return Deals(places, np.tile(labels, (count, 1)), tables.reshape(count, -1), 1.0)
