"""Weighted summaries of sequences, overall or by cluster."""

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, decreasing_order, ratio
from analysis_lib.compute.threads import strips
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.data.sequences.transitions import as_rates, state_weights, transition_counts
from analysis_lib.describe.clusters import Members, checked_labels, members_by_cluster
from analysis_lib.describe.spells import case_times, counted_states
from analysis_lib.describe.summary_results import (
    Completeness,
    Frequent,
    MeanTimes,
    ModalSequences,
    StateDistribution,
    Transitions,
)
from analysis_lib.errors import InputError

_MARKED_GAP = 0.25


def entropy(shares: Floats) -> Floats:
    """Return Shannon's entropy along the last axis, as a share of its greatest value."""
    logs = np.log(shares, out=np.zeros_like(shares), where=shares > 0)
    return np.abs((shares * logs).sum(axis=-1)) / np.log(max(shares.shape[-1], 2))


def state_distribution(
    sequences: Sequences, labels: ArrayLike | None = None, *, with_missing: bool = False
) -> StateDistribution:
    """Return the share of each state at each position, among the cases that are observed there.

    Parameters
    ----------
    labels : (rows,) array, optional
        Each row's cluster, from 0. By default all rows form one cluster.
    with_missing : bool
        Count missing cells as a state, rather than skip them.
    """
    weights = state_weights(sequences, checked_labels(labels, len(sequences)))
    states = sequences.alphabet[: counted_states(sequences, with_missing)]
    weights = weights[:, :, : len(states)]
    shares = ratio(weights, weights.sum(axis=2, keepdims=True))
    return StateDistribution(
        shares, weights.sum(axis=2), entropy(shares), states, sequences.positions
    )


def mean_times(
    sequences: Sequences, labels: ArrayLike | None = None, *, with_missing: bool = False
) -> MeanTimes:
    """Return the mean time in each state. Standard errors allow for unequal sampling weights.

    Parameters
    ----------
    labels : (rows,) array, optional
        Each row's cluster, from 0. By default all rows form one cluster.
    with_missing : bool
        Count missing cells as a state, rather than skip them.
    """
    cases, labels = sequences.cases, checked_labels(labels, len(sequences))
    times = case_times(sequences.codes, counted_states(sequences, with_missing))
    totals = np.bincount(labels, cases.row_weights)[:, None]
    squares = totals if cases.frequency else np.bincount(labels, cases.row_weights**2)[:, None]
    means, spreads = np.empty((2, len(totals), times.shape[1]))
    for cluster, (members, weights) in enumerate(members_by_cluster(cases, labels)):
        own = times[members]
        means[cluster] = ratio(weights @ own, totals[cluster])
        spreads[cluster] = weights @ (own - means[cluster]) ** 2
    variances = ratio(spreads * totals, np.maximum(totals**2 - squares, 0))
    states = sequences.alphabet[: times.shape[1]]
    errors = np.sqrt(ratio(variances * squares, totals**2))
    return MeanTimes(means, np.sqrt(variances), errors, states)


def transition_rates(
    sequences: Sequences,
    labels: ArrayLike | None = None,
    *,
    by_position: bool = False,
    with_missing: bool = False,
) -> Transitions:
    """Return the weight that moves between states in one step, and its share of the origin's.

    Parameters
    ----------
    labels : (rows,) array, optional
        Each row's cluster, from 0. By default all rows form one cluster.
    by_position : bool
        Give one table for each step, rather than their total.
    with_missing : bool
        Count missing cells as a state, rather than skip them.
    """
    n_states = counted_states(sequences, with_missing)
    labels = checked_labels(labels, len(sequences))
    counts = transition_counts(sequences, labels, 1, by_position)[..., :n_states, :n_states]
    return Transitions(counts, as_rates(counts), sequences.alphabet[:n_states])


def modal_sequences(
    sequences: Sequences, labels: ArrayLike | None = None, *, with_missing: bool = False
) -> ModalSequences:
    """String together the commonest state of each position.

    Parameters
    ----------
    labels : (rows,) array, optional
        Each row's cluster, from 0. By default all rows form one cluster.
    with_missing : bool
        Count missing cells as a state, rather than skip them.
    """
    shares = state_distribution(sequences, labels, with_missing=with_missing).shares
    return modes_of(sequences, members_by_cluster(sequences.cases, labels), shares)


def modes_of(sequences: Sequences, groups: list[Members], shares: Floats) -> ModalSequences:
    """Do the same from the (groups, positions, states) shares of any groups."""
    largest = shares.max(axis=2)
    modes = (shares >= largest[:, :, None] * (1 - TIE)).argmax(axis=2)
    codes = np.where(np.isnan(largest), EMPTY, modes).astype(np.int16)
    observed = []
    for (alike, _), mode in zip(groups, codes, strict=True):
        for part in strips(len(mode), 16):  # few members are left after the first positions
            alike = alike[(sequences.codes[alike, part] == mode[part]).all(axis=1)]
        observed.append(len(alike) > 0)
    return ModalSequences(
        codes, largest, np.array(observed), sequences.alphabet, sequences.positions
    )


def frequent_sequences(
    sequences: Sequences, labels: ArrayLike | None = None, *, top: int = 10
) -> list[Frequent]:
    """List the heaviest distinct sequences of each cluster; ties are in content order.

    Parameters
    ----------
    labels : (rows,) array, optional
        Each row's cluster, from 0. By default all rows form one cluster.
    top : int
        How many to list, at most.
    """
    if top < 1:
        raise InputError(f"top is {top}. Ask for 1 sequence or more.", "top")
    found = []
    for members, weights in members_by_cluster(sequences.cases, labels):
        least = np.partition(weights, -top)[-top] if len(members) > top else 0
        best = np.flatnonzero(weights >= least * (1 - TIE))
        best = best[decreasing_order(weights[best])[:top]] if len(best) else best
        rows = sequences.cases.first_rows[members[best]]
        found.append(Frequent(rows, weights[best], weights[best] / weights.sum()))
    return found


def completeness(sequences: Sequences, labels: ArrayLike | None = None) -> Completeness:
    """Say how far missing time and length set each cluster apart.

    A cluster is made by missingness if its share of missing time is at least 25 points above that
    of the other rows. It is made by length if its mean length differs, by at least a quarter of
    the greater, both from that of the other rows and from the median length. With several
    channels, missing time is the mean over the channels.
    """
    cases, labels = sequences.cases, checked_labels(labels, len(sequences))
    gaps = np.zeros(len(cases))
    for strand in (strands := [*map(sequences.of_channel, sequences.channels)] or [sequences]):
        if strand.has_missing:
            gaps += (strand.codes == len(strand.alphabet) - 1).sum(axis=1) / len(strands)
    lengths = sequences.lengths[cases.of_row]
    time = np.bincount(labels, cases.row_weights * lengths)
    missing = np.bincount(labels, cases.row_weights * gaps[cases.of_row])
    shares, elsewhere = ratio(missing, time), ratio(missing.sum() - missing, time.sum() - time)

    sizes = np.bincount(labels, cases.row_weights)
    means, others = ratio(time, sizes), ratio(time.sum() - time, sizes.sum() - sizes)
    up_to = np.cumsum(np.bincount(lengths, cases.row_weights))
    median = np.argmax(up_to > up_to[-1] / 2 * (1 + TIE))
    by_length = np.all(
        [np.abs(means - x) >= _MARKED_GAP * np.maximum(means, x) for x in (others, median)], axis=0
    )
    return Completeness(shares, means, shares - elsewhere >= _MARKED_GAP, by_length)
