"""Indices that need only coordinates: R2, Calinski and Harabasz's, and the CCC."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.compute.threads import strips
from analysis_lib.data.cases import WeightType
from analysis_lib.data.tables.points import Points

_STRIP = 4096
_FLAT = 1e-7  # an axis this much shorter than the first is only rounding


def ccc(
    points: Any,
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
) -> float:
    """Return the cubic clustering criterion (Sarle 1983) of a partition of points.

    It sets R2 against that of a uniform box with the same principal axes; a peak above 2 or 3
    speaks for clusters. It is 0 for one cluster, and NaN if R2 is 1.

    Parameters
    ----------
    points : (rows, axes) array, DataFrame or Points
    labels : (rows,) array
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".
    """
    read = Points.of if isinstance(points, Points) else Points.unpooled
    return point_indices(read(points, weights, weight_type), [labels])[0]["CCC"]


def point_indices(points: Points, partitions: Sequence[ArrayLike]) -> list[dict[str, float]]:
    """Return the exact R2sq, CHsq and CCC of each partition, in time linear in the rows."""
    from analysis_lib.distances.centres import centres_of, squares_to_own
    from analysis_lib.distances.sums import Cells

    cases, found = points.cases, []
    deviations, total_weight = axis_deviations(points), cases.weights.sum()
    total = total_weight * np.square(deviations).sum()
    for partition in partitions:
        cells = Cells.of(cases, [partition])
        labels, coordinates = cells.labels[0], points.coordinates
        if len(labels) > len(coordinates):
            coordinates = coordinates[cells.cases]
        centres, sizes = centres_of(coordinates, labels, cells.weights, labels.max() + 1)
        squares = squares_to_own(coordinates, labels, np.where(sizes[:, None] > 0, centres, 0))
        k = int(np.count_nonzero(sizes))
        within = (squares * cells.weights).sum() if k > 1 else total
        within *= within > 1e-24 * total  # a mean of equal points may be off by a rounding
        between, freedom = float(total - within), cases.size - k
        r2 = between / float(total) if total else np.nan
        ch = between * freedom / (within * (k - 1)) if within and k > 1 and freedom > 0 else np.nan
        found.append(
            {"R2sq": r2, "CHsq": float(ch), "CCC": ccc_from_r2(r2, deviations, cases.size, k)}
        )
    return found


def axis_deviations(points: Points) -> Floats:
    """Return the weighted standard deviations along the principal axes, largest first."""
    from analysis_lib.distances.centres import centres_of

    fitted, shares = points.fitted, points.cases.weights / points.cases.weights.sum()
    mean = centres_of(fitted, np.zeros(len(fitted), np.intp), shares, 1)[0]
    covariances = np.zeros((fitted.shape[1],) * 2)
    for rows in strips(len(fitted), _STRIP):
        scaled = np.subtract(fitted[rows], mean, order="F")
        scaled *= np.sqrt(shares[rows, None])
        covariances += scaled.T @ scaled
    return np.sqrt(np.maximum(np.linalg.eigvalsh(covariances)[::-1], 0))


def ccc_from_r2(r2: float, deviations: ArrayLike, n: float, k: int) -> float:
    """Return the CCC of k clusters of n rows, given the deviations of uncorrelated axes."""
    if k == 1:
        return 0.0
    if not r2 < 1 or k >= n:
        return np.nan
    expected, dimensions = expected_r2(deviations, n, k)
    scale = np.sqrt(n * dimensions / 2) / (0.001 + expected) ** 1.2
    return float(np.log((1 - expected) / (1 - r2)) * scale)


def expected_r2(deviations: ArrayLike, n: float, k: int) -> tuple[float, int]:
    """Return the R2 of k > 1 clusters in a uniform box, and how many of its axes they divide."""
    sides = np.sort(np.asarray(deviations, np.float64))[::-1]
    sides = sides[sides > _FLAT * sides[0]]
    edges = np.exp((np.cumsum(np.log(sides)) - np.log(k)) / np.arange(1, len(sides) + 1))
    dimensions = int(np.flatnonzero((sides >= edges)[: k - 1])[-1]) + 1
    cubes = sides / edges[dimensions - 1]
    within = (np.where(np.arange(len(sides)) < dimensions, 1, cubes**2) / (n + cubes)).sum()
    return float(1 - within / (cubes @ cubes) * (n - k) ** 2 / n * (1 + 4 / n)), dimensions
