"""Which states the cases are in, position by position."""

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.data.sequences.sequences import Sequences


def state_weights(sequences: Sequences, labels: ArrayLike | None = None) -> Floats:
    """Return the weight in each state, as (clusters, positions, states).

    `labels` holds each row's cluster, from 0; by default all rows form one cluster.
    """
    cases = sequences.cases
    labels = np.zeros(cases.n_rows, np.intp) if labels is None else np.asarray(labels, np.intp)
    slots = len(sequences.alphabet) + 1  # the first takes the time after a sequence's end
    size = (labels.max() + 1) * slots
    offsets = labels * slots + 1
    weights = [
        np.bincount(offsets + codes[cases.of_row], cases.row_weights, size)
        for codes in np.ascontiguousarray(sequences.codes.T)
    ]
    by_position = np.array(weights, np.float64).reshape(len(weights), -1, slots)
    return by_position.transpose(1, 0, 2)[:, :, 1:]
