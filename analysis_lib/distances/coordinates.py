"""Principal coordinates: the map that best respects a matrix of distances."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Matrix
from analysis_lib.compute.threads import strips
from analysis_lib.data.frames import OnAxes
from analysis_lib.distances.matrix import Distances
from analysis_lib.errors import InputError
from analysis_lib.factorial.eigen import leading_axes
from analysis_lib.printing import Printable

_TILE = 192  # small enough for the cache, and for BLAS to start no threads
_MOST_CASES_AT_ONCE = 200
_MOST_CASES_EXACT = 5000
_TOLERANCES: dict[type, float] = {np.float64: 1e-10, np.float32: 1e-5}


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalCoordinates(Printable):
    """Rows on the leading axes. An axis that the distances do not need is all zeros."""

    coordinates: OnAxes
    """(rows, axes)."""
    eigenvalues: Floats
    """The weighted sum of squares along each axis."""
    shares: Floats
    """Over the total sum of squares; they may add up to more than 1 for non-Euclidean distances."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        axes = pd.RangeIndex(1, len(self.shares) + 1, name="axis")
        frame = pd.DataFrame({"eigenvalue": self.eigenvalues, "share": self.shares}, axes)
        return f"Principal coordinates of {len(self.coordinates):,} rows", frame


def principal_coordinates(
    distances: Distances, axes: int = 2, *, exact: bool | None = None
) -> PrincipalCoordinates:
    """Place the rows on the leading axes of weighted classical scaling (Gower 1966).

    A large matrix is read a few times, never copied. Rows of weight 0 are projected. Each axis
    points towards its longer tail.

    Parameters
    ----------
    distances : Distances
    axes : int
    exact : bool, optional
        Work to about ten digits, or else to five, which is twice as quick and plenty for
        a map. By default, up to 5,000 distinct cases.

    Returns
    -------
    PrincipalCoordinates
        The rows' `coordinates`, and the `eigenvalues` and `shares` of the axes.
    """
    if not isinstance(axes, int | np.integer) or axes < 1:
        raise InputError(f"axes is {axes}, but it must be a whole number from 1.", "axes")
    weights = distances.cases.weights
    masses = weights / weights.sum()
    if exact is None:
        exact = len(masses) <= _MOST_CASES_EXACT
    dtype = np.float64 if exact else np.float32
    if len(masses) <= _MOST_CASES_AT_ONCE:
        values, images, inertia = _axes_at_once(distances.matrix, masses, axes)
    else:
        multiply = partial(_squares_times, distances.matrix, dtype=dtype)
        values, images, inertia = leading_axes(multiply, masses, axes, _TOLERANCES[dtype])

    found = int((values > _TOLERANCES[dtype] / 10 * inertia).sum())
    eigenvalues, points = np.zeros(axes), np.zeros((len(images), axes))
    eigenvalues[:found] = values[:found]
    points[:, :found] = images[:, :found] / np.sqrt(values[:found])
    points *= _signs(points[: len(masses)], masses) * distances.unit
    return PrincipalCoordinates(
        points[distances.cases.of_row],
        eigenvalues * weights.sum() * distances.unit**2,
        eigenvalues / (inertia or 1),
    )


def _axes_at_once(matrix: Matrix, masses: Floats, axes: int) -> tuple[Floats, Floats, float]:
    """Do as `leading_axes`, by decomposing the whole matrix of scalar products."""
    from scipy.linalg import eigh

    count, roots = len(masses), np.sqrt(masses)
    products = -0.5 * np.square(matrix[:, :count], dtype=np.float64)
    products -= (means := products @ masses)[:, None]
    products -= masses @ products[:count]
    products *= roots
    symmetric, wanted = products[:count] * roots[:, None], min(axes, count)
    values, vectors = eigh(symmetric, subset_by_index=(count - wanted, count - 1))
    if len(values) < wanted:  # LAPACK may miss eigenvalues that are equal to others
        values, vectors = (each[..., -wanted:] for each in np.linalg.eigh(symmetric))
    return values[::-1], products @ vectors[:, ::-1], -float(masses @ means[:count])


def _squares_times(matrix: Matrix, vectors: Floats, dtype: type) -> Floats:
    """Multiply the squared distances by vectors over the first cases, one tile at a time."""
    padded: Matrix = np.zeros((len(matrix), vectors.shape[1]), dtype)
    padded[: len(vectors)] = vectors
    result, tiles = np.zeros(padded.shape), strips(len(matrix), _TILE)
    for place, rows in enumerate(tiles):
        for columns in tiles[place:]:
            squares: Matrix = matrix[rows, columns].astype(dtype)
            squares *= squares
            result[rows] += squares @ padded[columns]
            if columns != rows:
                result[columns] += squares.T @ padded[rows]
    return result


def _signs(points: Floats, masses: Floats) -> Floats:
    """Make third moments positive or, on a symmetric axis, the first case off the centre."""
    standard = points / np.maximum(np.sqrt(masses @ points**2), np.finfo(float).tiny)
    candidates = np.vstack([masses @ standard**3, standard])
    first = (np.abs(candidates) > 1e-6).argmax(axis=0)
    return np.where(candidates[first, np.arange(points.shape[1])] < 0, -1.0, 1.0)
