"""How far apart clusters are: on average, and where they come closest."""

from collections.abc import Sequence

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.criteria.indices import asww_widths
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sums import Cells

WIDEST_GAP = 20.0
"""Clusters of identical cases are infinitely far apart; this stands for it."""


def separation(distances: Distances, partitions: Sequence[Indices]) -> Floats:
    """Return (partitions, 3): the ASWw, the gap between the closest clusters, the least weight.

    The cases of two clusters are ranged by how much nearer they are to one than to the other, in
    mean squared distance. The gap is the distance between the clusters' means on that line, in
    standard deviations. One normal population cut in two gives 2.7 and a uniform one 3.5, whatever
    the dimension. Weights should have a mean of 1.
    """
    cells = Cells.of(distances.cases, partitions)
    masses = cells.weights / cells.weights.sum()
    scores = np.full((len(partitions), 3), np.nan)
    for at, sums in enumerate(cells.sums(distances)):
        labels, sizes = cells.labels[at], cells.cluster_weights(at)
        if len(sizes) < 2 or not sizes.all():
            continue
        scores[at, 0] = masses @ asww_widths(sums.plain[:, cells.cases], sizes, labels)
        scores[at, 1] = _narrowest_gap(sums.squared[:, cells.cases], labels, cells.weights, sizes)
        scores[at, 2] = sizes.min()
    return scores


def _narrowest_gap(sums: Floats, labels: Indices, weights: Floats, sizes: Floats) -> float:
    everyone = np.arange(len(labels))
    own = sums[labels, everyone] / np.maximum(sizes - 1, sizes / 2)[labels]  # less the case itself
    margins = sums / sizes[:, None] - own
    members = np.zeros(margins.shape)
    members[labels, everyone] = weights / sizes[labels]
    means = members @ margins.T
    variances = np.maximum(members @ (margins * margins).T - means**2, 0)
    gaps = ratio(means + means.T, np.sqrt((variances + variances.T) / 2), undefined=WIDEST_GAP)
    np.fill_diagonal(gaps, WIDEST_GAP)
    return float(max(gaps.min(), 0))
