"""A bounded number of distinct cases that stands for them all."""

import numpy as np

from analysis_lib.arrays import Floats, Indices


def subsample(weights: Floats, size: int, seed: int) -> tuple[Indices, Floats]:
    """Return at most `size` cases, in order, and their weights: of mean 1, unless all are kept.

    This is priority sampling. Heavy cases are sure to be drawn and keep their share; the others
    are drawn in proportion to their weights, and then weigh the same.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priorities = weights / (1 - np.random.default_rng(seed).random(len(weights)))
    order = np.argpartition(-priorities, size)
    kept = np.sort(order[:size])
    masses = np.maximum(weights[kept], priorities[order[size]])
    return kept, masses / masses.mean()
