"""P-values from permutations, for any statistic that is read from a linear model of the labels."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.association.deals import Singles, add_up_deals, dealer_of
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.cloud import DistanceCloud

ROUNDING = 1e-5
"""Permuted statistics are in single precision: those this close are tied."""
_DEAL_CELLS = 2**17
_BATCH_CELLS = 2**24
_FEWEST_SCREENED = 1000  # with fewer members, exact products cost no more than a sketch
_PILOTS = 32
_SAFETY = 6


class PermutedModel(NamedTuple):
    """How to get statistics from labellings, for a cloud scaled to a discrepancy of 1."""

    design: Floats
    """(labels, columns), without a constant."""
    condense: Callable[[Floats], Floats]
    """Turn the moments of `add_up_deals`, as (deals, labels, 5), into figures for each deal."""
    statistics: Callable[[Floats, Floats], Floats]
    """Turn the columns' `DistanceCloud.products` and those figures into (tests, deals), near 1."""


@one_blas_thread()
def permutation_p_values(
    cloud: DistanceCloud, labels: Indices, model: PermutedModel, permutations: int, seed: int
) -> Floats:
    """Return, for each test, the share of labellings whose statistic reaches the observed one.

    The observed labelling is the first of the permutations. In a large cloud most labellings are
    plainly above or below it, and a sketch of the products tells which. Only those that the
    sketch's error leaves in doubt are computed.
    """

    def evaluate(products: Floats, figures: Floats) -> Floats:
        return model.statistics(products / cloud.discrepancy, figures)

    batches = _batches(cloud, labels, model, permutations, seed)
    first = masses, figures = next(batches)
    if len(cloud) < _FEWEST_SCREENED or len(masses) <= _PILOTS:
        found = [evaluate(cloud.products(x), others) for x, others in chain([first], batches)]
        return _shares_reaching(np.hstack(found))

    sketch, pilots = cloud.sketch(), slice(_PILOTS)
    exact = evaluate(cloud.products(masses[pilots]), figures[pilots])
    errors = (exact - evaluate(sketch(masses[pilots]), figures[pilots]))[:, 1:]
    observed, bias = exact[:, :1], errors.mean(axis=1, keepdims=True)
    doubt = _SAFETY * errors.std(axis=1, keepdims=True) + 2 * ROUNDING * (1 + np.abs(observed))
    found = []
    for masses, figures in chain([first], batches):
        statistics = evaluate(sketch(masses), figures) + bias
        settled = (np.abs(statistics - observed) > doubt) | np.isnan(observed)
        if len(close := np.flatnonzero(~settled.all(axis=0))):
            statistics[:, close] = evaluate(cloud.products(masses[close]), figures[close])
        found.append(statistics)
    found[0][:, pilots] = exact
    return _shares_reaching(np.hstack(found))


def _shares_reaching(statistics: Floats) -> Floats:
    observed = np.where(np.isfinite(statistics[:, :1]), statistics[:, :1], np.nan)
    below = statistics < observed - ROUNDING * (1 + np.abs(observed))
    return np.where(np.isnan(observed[:, 0]), np.nan, (~below).mean(axis=1))


def _batches(
    cloud: DistanceCloud, labels: Indices, model: PermutedModel, count: int, seed: int
) -> Iterator[tuple[Singles, Floats]]:
    """Yield the masses and figures of deals, in batches that each overwrite the last."""
    dealer, design = dealer_of(cloud, labels), model.design
    columns = np.argsort(design == 0, axis=1)[:, : np.count_nonzero(design, axis=1).max()].copy()
    terms = cloud.to_centre / cloud.discrepancy, columns, np.take_along_axis(design, columns, 1)
    hand = max(1, _DEAL_CELLS // len(dealer.places))  # the deals from one random stream
    room = hand * max(1, _BATCH_CELLS // (hand * design.shape[1] * len(cloud)))
    masses = np.empty((min(count, room), design.shape[1], len(cloud)), np.float32)

    def fill(done: int, part: slice) -> Floats:
        number, size = (done + part.start) // hand, part.stop - part.start
        dealt = dealer.deal(np.random.default_rng([seed, number]), size, number == 0)
        moments = np.zeros((size, len(design), 5))
        add_up_deals(*dealt, dealer.places, dealer.case_weights, *terms, masses[part], moments)
        return model.condense(moments)

    for batch in strips(count, room):
        size = batch.stop - batch.start
        figures = in_parallel(partial(fill, batch.start), strips(size, hand))
        yield masses[:size], np.concatenate(figures)
