"""A bounded number of distinct cases that stands for them all."""

import numpy as np

from analysis_lib.arrays import Floats, Indices


def subsample(weights: Floats, size: int, seed: int) -> tuple[Indices, Floats]:
    """Return a `priority_sample`, with weights of mean 1 unless all the cases are kept."""
    kept, masses = priority_sample(weights, size, np.random.default_rng(seed))
    return kept, masses / masses.mean() if len(kept) < len(weights) else masses


def priority_sample(
    weights: Floats, size: int, random: np.random.Generator
) -> tuple[Indices, Floats]:
    """Return at most `size` cases, in order, with weights that make up for those left out.

    Heavy cases are sure to be drawn and keep their weight; the others are drawn in proportion
    to their weights, and then weigh the same.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priorities = weights / (1 - random.random(len(weights)))
    order = np.argpartition(-priorities, size)
    kept = np.sort(order[:size])
    return kept, np.maximum(weights[kept], priorities[order[size]])
