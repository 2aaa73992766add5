"""Tasks of `benchmarks/suites/clustering.py`."""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np

Task = tuple[Callable[[], Any], Callable[[Any], Any]]


def _square(path: str) -> Any:
    values = np.fromfile(path)
    return values.reshape(isqrt(len(values)), -1)


def linkage(path: str, method: str) -> Task:
    import fastcluster

    triangle, method = np.fromfile(path), method.replace("mcquitty", "weighted")
    return (
        lambda: fastcluster.linkage(triangle, method),
        lambda tree: np.sort(np.nan_to_num(tree[:, 2])),
    )


def fasterpam(path: str, weights: list[float], ks: list[int], threads: int) -> Task:
    import kmedoids

    square = _square(path)
    singles = square.astype(np.float32).T  # by columns, it is over three times faster
    return (
        lambda: [kmedoids.fasterpam(singles, k, random_state=1, n_cpu=threads) for k in ks],
        lambda fits: [square[fit.medoids].min(axis=0) @ weights for fit in fits],
    )


def indices(path: str, weights: list[float], labels: list[list[int]]) -> Task:
    from sequenzo.clustering import cluster_range_from_partitions

    given = _square(path), np.transpose(labels) + 1, np.array(weights)
    return lambda: cluster_range_from_partitions(*given), lambda found: found.stats


def silhouettes(path: str, labels: list[int]) -> Task:
    from sklearn.metrics import silhouette_samples

    square, clusters = _square(path), np.array(labels)
    return lambda: silhouette_samples(square, clusters, metric="precomputed"), np.array


def medoids(path: str, labels: list[int]) -> Task:
    square, clusters = _square(path), np.array(labels)

    def work() -> list[Any]:
        groups = (np.flatnonzero(clusters == label) for label in np.unique(clusters))
        return [rows[square[np.ix_(rows, rows)].sum(axis=1).argmin()] for rows in groups]

    return work, lambda rows: [square[row, clusters == clusters[row]].sum() for row in rows]


def lerman(path: str, labels: list[int]) -> Task:
    """It is Mann and Whitney's standard score, between joined and separated pairs."""
    from scipy.spatial.distance import squareform
    from scipy.stats import rankdata

    triangle, clusters = squareform(_square(path)), np.array(labels)

    def work() -> float:
        ranks, apart = rankdata(triangle), squareform(clusters[:, None] != clusters)
        return np.corrcoef(ranks, apart)[0, 1] * np.sqrt(len(ranks) - 1)

    return work, np.array


def coordinates(path: str) -> Task:
    from sklearn.decomposition import KernelPCA

    square = _square(path)
    scaling = KernelPCA(2, kernel="precomputed", random_state=1)
    return lambda: scaling.fit_transform(square**2 / -2), np.abs


def checked(path: str) -> Task:
    """Refuse negative, missing and asymmetric distances, keep a copy, and find rows' twins."""
    from scipy.spatial.distance import squareform

    square = _square(path)

    def work() -> Any:
        assert square.min() >= 0
        return squareform(square, checks=True), (square == 0).argmax(axis=1)

    return work, lambda kept: squareform(kept[0]).sum(axis=1)
