"""How far two partitions of the same rows agree. Labels are numbered from 0."""

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio


def overlaps(first: Indices, second: Indices, weights: Floats, k: int = 0) -> Floats:
    """Return the weight in each cluster of one partition (down, at least k) and of another."""
    height, width = max(int(first.max()) + 1, k), int(second.max()) + 1
    cells = np.bincount(first.astype(np.intp) * width + second, weights, height * width)
    return cells.reshape(height, width).astype(np.float64)


def adjusted_rand(table: Floats) -> float:
    """Return Hubert and Arabie's index from `overlaps`: 1 for the same partition, 0 by chance.

    Weights are read as counts, so sampling weights should have a mean of 1.
    """

    def pairs(counts: Floats) -> float:
        return float((counts * (counts - 1)).sum())

    down, across = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    chance = ratio(down * across, pairs(table.sum(keepdims=True)), undefined=0)
    return float(ratio(pairs(table) - chance, (down + across) / 2 - chance, undefined=1))


def jaccards(table: Floats) -> Floats:
    """Return the Jaccard index of each first cluster with each second one, from `overlaps`."""
    return ratio(table, table.sum(axis=1)[:, None] + table.sum(axis=0) - table, undefined=0)


def best_jaccards(table: Floats) -> Floats:
    """Return each first cluster's Jaccard index with the most similar second one; NaN if empty."""
    return np.where(table.any(axis=1), jaccards(table).max(axis=1), np.nan)


def companions_kept(table: Floats) -> Floats:
    """Return, for a case in each cell, the share of its first cluster that is still with it."""
    return ratio(table, table.sum(axis=1, keepdims=True), undefined=0)
