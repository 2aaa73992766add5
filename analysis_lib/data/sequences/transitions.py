"""Transition rates between states."""

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.data.sequences.sequences import Sequences


def transition_counts(sequences: Sequences, lag: int = 1) -> Floats:
    """Return the weight that moves between states, as (position, from, to)."""
    weights = sequences.cases.weights
    # Shifted by one, so that time after the end has a slot of its own, which is then dropped.
    by_position = np.ascontiguousarray(sequences.codes[: len(weights)].T) + 1
    slots = len(sequences.alphabet) + 1
    counts = [
        np.bincount(origins.astype(np.intp) * slots + destinations, weights, slots**2)
        for origins, destinations in zip(by_position[:-lag], by_position[lag:], strict=True)
    ]
    return np.reshape(counts, (-1, slots, slots))[:, 1:, 1:].astype(np.float64)


def as_rates(counts: Floats) -> Floats:
    """Divide counts by the total of their origin; a state that nobody leaves has rates of 0."""
    return ratio(counts, counts.sum(axis=-1, keepdims=True), undefined=0)


def state_weights(sequences: Sequences) -> Floats:
    """Return the weight in each state, as (position, state)."""
    weights = sequences.cases.weights
    by_position = np.ascontiguousarray(sequences.codes[: len(weights)].T) + 1
    slots = len(sequences.alphabet) + 1
    return np.array([np.bincount(states, weights, slots)[1:] for states in by_position])
