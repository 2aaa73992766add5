"""A null model for states that are the bands of one quantity, such as income or health.

Each person has a normal score at each position, made of a lasting level and of swings that fade,
and is in the state within whose limits the score lies. The limits may drift steadily with time.
"""

import numpy as np
from numpy.random import Generator

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.validation.resampling import stream
from analysis_lib.validation.sequence_nulls import Draw, Rows, markov
from analysis_lib.validation.table_nulls import correlation_root

_TRIALS = 5
_LAGS, _STARTS = 12, 24  # the most lags that are fitted, and positions from which each is taken


def propensity(sequences: Sequences, ordered: bool = False) -> Draw:
    """Bell-shaped personal levels. Unless the states are `ordered`, their order is estimated."""
    from scipy.linalg import toeplitz

    rows = Rows(sequences)
    order = np.arange(rows.n_states) if ordered else _estimated_order(rows)
    ranks = np.argsort(order)[np.where(rows.seen, rows.codes, 0)]
    limits, length = _limits(ranks, rows), ranks.shape[1]
    lags = np.unique(np.geomspace(1, max(length - 1, 1), _LAGS).round().astype(np.intp))
    found = {0: 1.0} | {
        lag: x for lag in lags if (x := _correlation(ranks, rows, limits, lag)) >= -1
    }
    root = correlation_root(toeplitz(np.interp(range(length), list(found), list(found.values()))))

    def draw(random: Generator) -> Sequences:
        scores = random.standard_normal(ranks.shape) @ root
        return rows.filled(order[(scores[..., None] > limits).sum(axis=2)])

    return draw


def fits_better_than_a_chain(sequences: Sequences) -> bool:
    """Whether this model tells better than a Markov chain which states the same people visit."""
    observed = _shared_time(Rows(sequences))

    def misfit(draw: Draw) -> float:
        drawn = [_shared_time(Rows(draw(stream(0, "fit", number)))) for number in range(_TRIALS)]
        return float(np.abs(np.mean(drawn, axis=0) - observed).sum())

    return misfit(propensity(sequences)) < misfit(markov(sequences))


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
