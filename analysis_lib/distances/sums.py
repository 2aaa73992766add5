"""The table of weighted distances from each case to each cluster.

Silhouettes, sums of squares and medoids are all read from it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices, Matrix
from analysis_lib.compute.kernels import njit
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
    first_rows: Indices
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
        if len(cases) < cases.n_rows and (labels[:, first_rows[of_row]] != labels).any():
            of_row = content_ranks(np.vstack([of_row, labels]).T)
            first_rows = np.unique(of_row, return_index=True)[1]
        weights = np.bincount(of_row, cases.row_weights).astype(np.float64)
        labels = labels.take(first_rows, axis=1)
        return cls(of_row, first_rows, cases.of_row[first_rows], weights, labels)

    def cluster_weights(self, partition: int) -> Floats:
        return np.bincount(self.labels[partition], self.weights).astype(np.float64)

    @cached_property
    def bounds(self) -> Indices:
        """Where each partition starts, and the last ends, in one list of all their clusters."""
        return np.concatenate(([0], (self.labels.max(axis=1) + 1).cumsum()))

    @cached_property
    def clusters(self) -> Indices:
        """(partitions, cells): the place of each cell's cluster in that list."""
        return self.labels + self.bounds[:-1, None]

    @cached_property
    def sizes(self) -> Floats:
        """The weight of each cluster of the list."""
        return self.totals(self.weights)

    @cached_property
    def counts(self) -> Indices:
        """How many clusters of each partition have some weight."""
        return np.add.reduceat(self.sizes > 0, self.bounds[:-1], dtype=np.intp)

    def totals(self, values: Floats | Indices) -> Floats:
        """Add up one value per cell over each cluster of the list."""
        tiled = np.tile(values, len(self.labels))
        return np.bincount(self.clusters.ravel(), tiled).astype(np.float64)

    def by_partition(self, values: Any) -> list[Any]:
        """Cut what is given for each cluster of the list."""
        return [values[start:stop] for start, stop in pairwise(self.bounds.tolist())]

    def sums(self, distances: Distances) -> list[Sums]:
        """Return the table of each partition, from one pass over the matrix."""
        # Cells that no partition separates are added up once, for all the partitions.
        order = np.lexsort(self.labels[::-1])
        members = self.cases[order], self.weights[order], self.clusters.T[order].copy()
        tables = np.zeros((2, self.bounds[-1], len(distances.cases)))
        in_parallel(
            lambda strip: _add_up(distances.matrix, *members, tables, strip.start, strip.stop),
            strips(len(distances.cases), _STRIP),
        )
        tables[0] *= distances.unit
        tables[1] *= distances.unit**2
        return list(map(Sums, *map(self.by_partition, tables)))

    def to_own(self, tables: Iterable[Floats]) -> Floats:
        """Read, from each partition's table, the sum from each cell to its own cluster."""
        pairs = zip(tables, self.labels, strict=True)
        return np.array([table[labels, self.cases] for table, labels in pairs])

    def medoids(self, to_own: Floats) -> list[Indices]:
        """Return, for each partition, the most central cell of each cluster; the first on ties."""
        clusters, count = self.clusters.ravel(), self.bounds[-1]
        if not self.weights.all():  # a cell without weight stands only for a cluster without any
            barred = (self.weights == 0) & (self.sizes[self.clusters] > 0)
            to_own = np.where(barred, np.inf, to_own)
        least, first = np.full(count, np.inf), np.full(count, len(self.cases))
        np.minimum.at(least, clusters, to_own.ravel())
        (tied,) = (to_own.ravel() <= least[clusters] * (1 + TIE)).nonzero()
        np.minimum.at(first, clusters[tied], tied % len(self.cases))
        return self.by_partition(first)


def _numbered(partition: Any, n_rows: int) -> Indices:
    labels = np.asarray(partition)
    if labels.shape != (n_rows,):
        raise InputError(f"There are {labels.size:,} labels for {n_rows:,} rows. Give one per row.")
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() < n_rows:
        return (np.bincount(labels) > 0).cumsum()[labels] - 1  # as below, without a sort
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
    clusters: Indices,
    tables: Floats,
    start: int,
    stop: int,
) -> None:
    """Fill some columns of the tables, from cells sorted by their clusters."""
    plain, squared = np.zeros(stop - start), np.zeros(stop - start)
    for cell in range(len(cases)):
        row, weight = matrix[cases[cell], start:stop], weights[cell]
        for column in range(len(plain)):
            value = np.float64(row[column])
            plain[column] += weight * value
            squared[column] += weight * value * value
        is_last = cell + 1 == len(cases)
        for partition in range(clusters.shape[1]):
            is_last = is_last or clusters[cell + 1, partition] != clusters[cell, partition]
        if is_last:
            for power, block_sums in enumerate((plain, squared)):
                for partition in range(clusters.shape[1]):
                    totals = tables[power, clusters[cell, partition], start:stop]
                    for column in range(len(plain)):
                        totals[column] += block_sums[column]
                for column in range(len(plain)):
                    block_sums[column] = 0
