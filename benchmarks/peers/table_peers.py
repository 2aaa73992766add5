"""The tasks of the suite `tables` for prince, scikit-learn, SciPy, fastcluster and plain NumPy."""

from typing import Any

import fastcluster
import numpy as np
import pandas as pd
import prince
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Task = tuple[Any, Any]


def _values(table: dict[str, Any]) -> Any:
    return np.fromfile(table["path"]).reshape(table["rows"], -1)


def _frame(table: dict[str, Any]) -> Any:
    frame = pd.DataFrame(_values(table)).add_prefix("v")
    return frame.astype(dict.fromkeys(frame.columns[table["numbers"] :], "category"))


def _squares(coordinates: Any) -> Any:
    squares = np.asarray(coordinates) ** 2
    squares /= squares.sum()
    runs = np.bincount(np.arange(len(squares)) * 10 // len(squares), squares.sum(axis=1))
    return np.r_[squares.sum(axis=0), runs]


def _scaled_pca(axes: int) -> Any:
    return make_pipeline(StandardScaler(), PCA(axes, random_state=1))


def _prince(method: str, axes: int) -> Any:
    return getattr(prince, method.upper())(n_components=axes, random_state=1)


def scaled_pca(table: dict[str, Any], method: str, axes: int) -> Task:
    frame = _frame(table)
    return lambda: _scaled_pca(axes).fit_transform(frame), _squares


def factorial(table: dict[str, Any], method: str, axes: int) -> Task:
    frame = _frame(table)
    return lambda: _prince(method, axes).fit(frame).row_coordinates(frame), _squares


def new_rows(table: dict[str, Any], method: str, axes: int, fitted: int) -> Task:
    frame = _frame(table)
    model = _scaled_pca(axes) if method == "pca" else _prince(method, axes)
    model.fit(frame.head(fitted))
    return lambda: model.transform(frame), _squares


def pairs(table: dict[str, Any], method: str) -> Task:
    frame, metric = _frame(table), method.replace("matching", "hamming")
    kind = bool if method == "jaccard" else float
    return lambda: pdist(frame.to_numpy(kind), metric), lambda d: squareform(d).sum(axis=1)


def products(table: dict[str, Any], method: str) -> Task:
    frame = _frame(table)
    return lambda: euclidean_distances(frame), lambda square: square.sum(axis=1)


def kmeans(table: dict[str, Any], k: int, starts: int) -> Task:
    points = _values(table)
    return lambda: KMeans(k, n_init=starts, random_state=1).fit(points), lambda fit: fit.inertia_


def ward_on_points(table: dict[str, Any]) -> Task:
    points = _values(table)
    return lambda: fastcluster.linkage_vector(points, "ward"), lambda tree: tree[:, 2]


def ward_on_matrix(table: dict[str, Any]) -> Task:
    points = _values(table)
    return lambda: fastcluster.linkage(points, "ward"), lambda tree: tree[:, 2]


def ccc(table: dict[str, Any], k: int) -> Task:
    """Sarle's (1983) formula, for unweighted rows."""
    points = _values(table)
    n, labels = len(points), np.arange(len(points)) % k

    def work() -> float:
        centred = points - points.mean(axis=0)
        variances = np.linalg.eigvalsh(centred.T @ centred / n)[::-1]
        sums = np.array([np.bincount(labels, column) for column in centred.T])
        r2, sides = (sums**2 / np.bincount(labels)).sum() / n / variances.sum(), np.sqrt(variances)
        for divided in range(min(k - 1, len(sides)), 0, -1):
            cubes = sides / (sides[:divided].prod() / k) ** (1 / divided)
            if cubes[divided - 1] >= 1:
                break
        within = (np.r_[np.ones(divided), cubes[divided:] ** 2] / (n + cubes)).sum()
        expected = 1 - within / (cubes @ cubes) * (n - k) ** 2 / n * (1 + 4 / n)
        return (
            np.log((1 - expected) / (1 - r2)) * (n * divided / 2) ** 0.5 / (0.001 + expected) ** 1.2
        )

    return work, float


def cohesion(table: dict[str, Any], k: int) -> Task:
    """The mean rank of each class's pairs, from 0 for the farthest to 2 for the closest."""
    distances, labels = pdist(_values(table)), np.arange(table["rows"]) % k

    def work() -> list[float]:
        ranks = squareform(2 - 2 * (rankdata(distances) - 0.5) / len(distances))
        blocks = [ranks[np.ix_(labels == each, labels == each)] for each in range(k)]
        return [block.sum() / (block.size - len(block)) for block in blocks]

    return work, list
