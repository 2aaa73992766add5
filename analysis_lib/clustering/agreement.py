"""How alike two partitions of the same cases are."""

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio


def adjusted_rand(first: Indices, second: Indices, weights: Floats) -> float:
    """Return the adjusted Rand index over weighted pairs: 1 for the same clusters, 0 by chance."""
    width = int(second.max()) + 1
    cells = np.bincount(first * width + second, weights, (first.max() + 1) * width)
    table = cells.reshape(-1, width) / weights.sum()
    both, rows, columns = (np.sum(x**2) for x in (table, table.sum(axis=1), table.sum(axis=0)))
    return float(ratio(both - rows * columns, (rows + columns) / 2 - rows * columns, undefined=1))
