"""Rows by cluster, for the functions that take `labels`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import Cases
from analysis_lib.errors import InputError


class Members(NamedTuple):
    """The distinct cases that weigh something in a cluster, in content order."""

    cases: Indices
    weights: Floats


def checked_labels(labels: ArrayLike | None, n_rows: int) -> Indices:
    """Return the cluster of each row, from 0; by default all rows form one cluster."""
    if labels is None:
        return np.zeros(n_rows, np.intp)
    values = np.asarray(labels)
    if values.shape != (n_rows,):
        raise InputError(f"There are {values.size:,} labels for {n_rows:,} rows. Give one per row.")
    if values.dtype.kind not in "iub" or values.min() < 0:
        raise InputError("Labels must be whole numbers from 0. Give each row its cluster's number.")
    return values.astype(np.intp, copy=False)


def shown_labels(labels: ArrayLike | None, n_rows: int) -> Indices:
    """Do the same for a figure, which counts from 1: numbers without a 0 are shown as they are."""
    values = checked_labels(labels, n_rows)
    return values - (values.min() > 0)


def rows_by_cluster(labels: ArrayLike | None, n_rows: int) -> list[Indices]:
    """List the rows of each cluster."""
    labels = checked_labels(labels, n_rows)
    return [np.flatnonzero(labels == cluster) for cluster in range(labels.max() + 1)]


def members_by_cluster(cases: Cases, labels: ArrayLike | None) -> list[Members]:
    """Pool the rows of each cluster by distinct case."""
    labels = checked_labels(labels, cases.n_rows)
    of_case = labels[cases.first_rows]
    if np.array_equal(of_case[cases.of_row], labels):  # as always, unless labels were given
        weighing = of_case[: len(cases.weights)]
        found = (np.flatnonzero(weighing == cluster) for cluster in range(labels.max() + 1))
        return [Members(members, cases.weights[members]) for members in found]
    pooled = (
        np.bincount(cases.of_row[rows], cases.row_weights[rows]).astype(np.float64)
        for rows in rows_by_cluster(labels, cases.n_rows)
    )
    return [Members(np.flatnonzero(weights), weights[weights > 0]) for weights in pooled]


def sums_by_cluster(labels: Indices, values: Floats, k: int) -> Floats:
    """Add up (columns, rows) values into (columns, clusters)."""
    cells = labels if len(values) == 1 else labels + k * np.arange(len(values))[:, None]
    sums = np.bincount(cells.ravel(), values.ravel(), len(values) * k)
    return sums.reshape(-1, k).astype(np.float64, copy=False)
