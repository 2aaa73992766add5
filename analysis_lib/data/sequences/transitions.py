"""The weight in each state, and that which moves between states."""

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Codes, Floats, Indices, ratio
from analysis_lib.data.sequences.sequences import Sequences


def state_weights(sequences: Sequences, labels: ArrayLike | None = None) -> Floats:
    """Return the weight in each state, as (clusters, positions, states).

    `labels` holds each row's cluster, from 0; by default all rows form one cluster.
    """
    codes, clusters, weights, n_clusters = _pooled(sequences, labels)
    slots = len(sequences.alphabet) + 1
    offsets = clusters * slots
    totals = np.array(
        [np.bincount(offsets + at, weights, n_clusters * slots) for at in codes], float
    )
    return totals.reshape(len(codes), n_clusters, slots).swapaxes(0, 1)[..., 1:]


def transition_counts(
    sequences: Sequences, labels: ArrayLike | None = None, lag: int = 1, by_position: bool = False
) -> Floats:
    """Return the weight that moves, as (clusters, from, to) or (clusters, positions, from, to)."""
    codes, clusters, weights, n_clusters = _pooled(sequences, labels)
    slots, n_steps = len(sequences.alphabet) + 1, max(len(codes) - lag, 0)
    offsets = clusters * slots
    counts = np.zeros((n_steps if by_position else 1, n_clusters * slots**2))
    for at in range(n_steps):
        moves = (offsets + codes[at]) * slots + codes[at + lag]
        counts[at % len(counts)] += np.bincount(moves, weights, counts.shape[1])
    tables = counts.reshape(-1, n_clusters, slots, slots)[..., 1:, 1:]
    return tables.swapaxes(0, 1) if by_position else tables[0]


def as_rates(counts: Floats) -> Floats:
    """Divide counts by the total of their origin; a state that nobody leaves has rates of 0."""
    return ratio(counts, counts.sum(axis=-1, keepdims=True), undefined=0)


def _pooled(sequences: Sequences, labels: ArrayLike | None) -> tuple[Codes, Indices, Floats, int]:
    """Return the codes by position, clusters and weights of the cases, and the number of clusters.

    Codes are shifted by one, so that the time after a sequence's end has a slot of its own.
    If labels part identical rows, the rows take the place of the cases.
    """
    cases, weights = sequences.cases, sequences.cases.weights
    of_row = np.zeros(cases.n_rows, np.intp) if labels is None else np.asarray(labels, np.intp)
    clusters = of_row[cases.first_rows]
    if np.array_equal(clusters[cases.of_row], of_row):
        codes, clusters = sequences.codes[: len(weights)], clusters[: len(weights)]
    else:
        codes, clusters, weights = sequences.codes[cases.of_row], of_row, cases.row_weights
    return np.add(codes.T, 1, order="C"), clusters, weights, int(of_row.max()) + 1
