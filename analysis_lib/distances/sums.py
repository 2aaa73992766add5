"""The table of weighted distances from each case to each cluster.

Silhouettes, sums of squares and medoids are all read from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, Matrix, first_minimum
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.data.cases import Cases, content_ranks
from analysis_lib.distances.matrix import Distances
from analysis_lib.errors import InputError

_STRIP = 1024


class Sums(NamedTuple):
    """(clusters, distinct cases): the weighted sums of distances, and of their squares."""

    plain: Floats
    squared: Floats


@dataclass(frozen=True, eq=False)
class Cells:
    """Rows pooled by distinct case and by cluster, since given labels may part identical rows."""

    of_row: Indices
    cases: Indices
    """The distinct case of each cell, in increasing order."""
    weights: Floats
    labels: Indices
    """(partitions, cells): the cluster of each cell, numbered from 0 in the labels' order."""

    @classmethod
    def of(cls, cases: Cases, partitions: Sequence[ArrayLike]) -> Self:
        """Pool rows for several partitions, each with one label of any kind per row."""
        labels = np.array([_numbered(partition, cases.n_rows) for partition in partitions])
        of_row, first_rows = cases.of_row, cases.first_rows
        if (labels[:, first_rows[of_row]] != labels).any():
            of_row = content_ranks(np.vstack([of_row, labels]).T)
            first_rows = np.unique(of_row, return_index=True)[1]
        weights = np.bincount(of_row, cases.row_weights).astype(np.float64)
        return cls(of_row, cases.of_row[first_rows], weights, labels[:, first_rows])

    def cluster_weights(self, partition: int) -> Floats:
        return np.bincount(self.labels[partition], self.weights).astype(np.float64)

    def sums(self, distances: Distances) -> list[Sums]:
        """Return the table of each partition, from one pass over the matrix."""
        ends = np.cumsum(self.labels.max(axis=1) + 1)
        clusters = self.labels.T + np.r_[0, ends[:-1]]
        # Cells that no partition separates are added up once, for all the partitions.
        blocks = content_ranks(clusters)
        order = np.argsort(blocks, kind="stable")
        members = self.cases[order], self.weights[order], blocks[order], clusters[order]
        tables = np.zeros((2, ends[-1], len(distances.cases)))
        in_parallel(
            lambda strip: _add_up(distances.matrix, *members, tables, strip.start, strip.stop),
            strips(len(distances.cases), _STRIP),
        )
        tables[0] *= distances.unit
        tables[1] *= distances.unit**2
        return [Sums(*table) for table in np.split(tables, ends[:-1], axis=1)]

    def medoids(self, partition: int, sums: Floats) -> Indices:
        """Return the distinct case that is nearest to the rest of each cluster; first on ties."""
        found = np.empty(len(sums), np.intp)
        for cluster, to_cluster in enumerate(sums):
            inside = self.labels[partition] == cluster
            weighty = inside & (self.weights > 0)
            members = self.cases[weighty if weighty.any() else inside]
            found[cluster] = members[first_minimum(to_cluster[members])]
        return found


def _numbered(partition: Any, n_rows: int) -> Indices:
    labels = np.asarray(partition)
    if labels.shape != (n_rows,):
        raise InputError(f"There are {labels.size:,} labels for {n_rows:,} rows. Give one per row.")
    if labels.dtype.kind in "fO":
        import pandas as pd

        if len(absent := np.flatnonzero(pd.isna(labels))):
            raise InputError(f"Row {absent[0]} has no label. Give every row one.")
    return np.unique(labels, return_inverse=True)[1]


@njit(cache=True, nogil=True)
def _add_up(
    matrix: Matrix,
    cases: Indices,
    weights: Floats,
    blocks: Indices,
    clusters: Indices,
    tables: Floats,
    start: int,
    stop: int,
) -> None:
    """Fill some columns of the tables, from cells sorted by block."""
    plain, squared = np.zeros(stop - start), np.zeros(stop - start)
    for cell in range(len(cases)):
        row, weight = matrix[cases[cell], start:stop], weights[cell]
        for column in range(len(plain)):
            value = np.float64(row[column])
            plain[column] += weight * value
            squared[column] += weight * value * value
        if cell + 1 == len(cases) or blocks[cell + 1] != blocks[cell]:
            for power, block_sums in enumerate((plain, squared)):
                for partition in range(clusters.shape[1]):
                    totals = tables[power, clusters[cell, partition], start:stop]
                    for column in range(len(plain)):
                        totals[column] += block_sums[column]
                for column in range(len(plain)):
                    block_sums[column] = 0
