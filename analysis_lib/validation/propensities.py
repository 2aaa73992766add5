"""Null models in which people differ by degrees in their leaning towards the states.

Each person has normal scores at each position, made of a lasting level and of swings that fade.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.validation.resampling import stream
from analysis_lib.validation.sequence_nulls import Draw, Rows, markov
from analysis_lib.validation.table_nulls import correlation_root

_TRIALS = 5
_PEOPLE, _ROUNDS = 4000, 30  # the simulation that fits the tastes
_LAGS, _STARTS = 12, 24  # the most lags that are fitted, and positions from which each is taken


def propensity(sequences: Sequences, ordered: bool = False) -> Draw:
    """One score, cut into bands whose limits drift steadily, as income is.

    Unless the states are `ordered`, their order is estimated.
    """
    rows = Rows(sequences)
    order = np.arange(rows.n_states) if ordered else _estimated_order(rows)
    ranks = np.argsort(order)[np.where(rows.seen, rows.codes, 0)]
    limits = _limits(ranks, rows)
    root = _root_over_time(partial(_correlation, ranks, rows, limits), ranks.shape[1])

    def draw(random: Generator) -> Sequences:
        scores = random.standard_normal(ranks.shape) @ root
        return rows.filled(order[(scores[..., None] > limits).sum(axis=2)])

    return draw


def tastes(sequences: Sequences) -> Draw:
    """One score for each state, of which the highest wins."""
    rows, angles = Rows(sequences), np.linspace(0, 1, 21) ** 2 * np.pi / 2
    totals = np.array([rows.weights @ (rows.codes == x).sum(axis=1) for x in range(rows.n_states)])
    now, other = stream(0, "tastes").standard_normal((2, _PEOPLE, rows.n_states))
    means = np.where(totals > 0, 0, -np.inf)
    for _ in range(_ROUNDS):
        drawn = np.bincount((now + means).argmax(axis=1), minlength=rows.n_states)
        means += 0.3 * np.log((_PEOPLE * totals / totals.sum() + 1) / (drawn + 1))
    laters = [(now * np.cos(x) + other * np.sin(x) + means).argmax(axis=1) for x in angles]
    changes = np.maximum.accumulate((np.array(laters) != laters[0]).mean(axis=1))

    def correlation(lag: int) -> float:
        masses = (rows.seen[:, lag:] & rows.seen[:, :-lag]) * rows.weights[:, None]
        changed = ratio(
            (masses * (rows.codes[:, lag:] != rows.codes[:, :-lag])).sum(), masses.sum()
        )
        return float(np.cos(np.interp(changed, changes, angles)))

    root = _root_over_time(correlation, rows.codes.shape[1])

    def draw(random: Generator) -> Sequences:
        best, states = np.full(rows.codes.shape, -np.inf), np.zeros(rows.codes.shape, np.intp)
        for state, mean in enumerate(means):
            scores = random.standard_normal(best.shape) @ root + mean
            states[scores > best], best = state, np.maximum(scores, best)
        return rows.filled(states)

    return draw


def _root_over_time(correlation: Callable[[int], float], length: int) -> Floats:
    """Return what turns independent scores into a series with the correlation of each lag."""
    from scipy.linalg import toeplitz

    lags = np.unique(np.geomspace(1, max(length - 1, 1), _LAGS).round().astype(np.intp))
    found = {0: 1.0} | {lag: x for lag in lags if np.isfinite(x := correlation(lag))}
    return correlation_root(toeplitz(np.interp(range(length), list(found), list(found.values()))))


def fits_better_than_a_chain(model: Callable[[Sequences], Draw], sequences: Sequences) -> bool:
    """Whether a model tells better than a Markov chain which states the same people visit."""
    observed = _shared_time(Rows(sequences))

    def misfit(draw: Draw) -> float:
        drawn = [_shared_time(Rows(draw(stream(0, "fit", number)))) for number in range(_TRIALS)]
        return float(np.abs(np.mean(drawn, axis=0) - observed).sum())

    return misfit(model(sequences)) < misfit(markov(sequences))


def _shared_time(rows: Rows) -> Floats:
    """Return, for two states, the weight of those seen in both at two moments taken at random."""
    times = np.column_stack([(rows.codes == state).sum(axis=1) for state in range(rows.n_states)])
    return (times.T * ratio(rows.weights, times.sum(axis=1) ** 2, undefined=0)) @ times


def _estimated_order(rows: Rows) -> Indices:
    """Put side by side the states that the same people visit, by correspondence analysis."""
    shared = _shared_time(rows)
    roots = np.sqrt(shared.sum(axis=1))
    links = ratio(shared, np.outer(roots, roots), 0) - np.outer(roots, roots) / (roots @ roots)
    scores = ratio(np.linalg.eigh(links)[1][:, -1], roots, undefined=0).round(9)
    return np.argsort(scores * np.sign(scores[np.abs(scores).argmax()]), kind="stable")


def _limits(ranks: Indices, rows: Rows) -> Floats:
    """Return (positions, states - 1): the score above which each further state begins."""
    from scipy.special import ndtri

    masses = rows.seen * rows.weights[:, None]
    totals, times = masses.sum(axis=0), np.linspace(-1, 1, ranks.shape[1])
    design, limits = np.c_[np.ones(len(times)), times], []
    for rank in range(rows.n_states - 1):
        shares = ratio((masses * (ranks <= rank)).sum(axis=0), totals, 0.5).clip(1e-4, 1 - 1e-4)
        probits = ndtri(shares)
        precisions = np.sqrt(totals * np.exp(-(probits**2)) / (shares * (1 - shares)))
        limits.append(
            design @ np.linalg.lstsq(design * precisions[:, None], probits * precisions)[0]
        )
    return np.sort(np.reshape(limits, (-1, len(times))).T, axis=1)


def _correlation(ranks: Indices, rows: Rows, limits: Floats, lag: int) -> float:
    """Find the correlation of scores at which people move as many bands as they were seen to."""
    starts = np.arange(ranks.shape[1] - lag)
    starts = starts[:: len(starts) // _STARTS + 1]
    masses = (rows.seen[:, starts] & rows.seen[:, starts + lag]) * rows.weights[:, None]
    if not masses.any():
        return np.nan
    before, after = ranks[:, starts], ranks[:, starts + lag]
    moved = (masses * np.abs(before - after)).sum()
    for rank in range(rows.n_states - 1):  # the net flow over each limit is the drift's doing
        moved -= np.abs((masses * (before > rank) - masses * (after > rank)).sum(axis=0)).sum()
    # The chance of crossing a limit, as an integral over the angle whose cosine is the correlation.
    first, second, angles = limits[starts], limits[starts + lag], np.linspace(0, 1, 81) ** 2 * np.pi
    middles = (angles[1:] + angles[:-1])[:, None, None] / 2
    squares = first**2 + second**2 - 2 * first * second * np.cos(middles)
    rates = np.exp(-squares / (2 * np.sin(middles) ** 2)).sum(axis=2) / np.pi
    expected = np.vstack([0 * starts, rates * np.diff(angles)[:, None]]).cumsum(axis=0)
    return float(np.cos(np.interp(moved, expected @ masses.sum(axis=0), angles)))
