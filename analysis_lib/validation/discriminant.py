"""Whether a linear rule, fitted without a case, puts it back in its cluster."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.cases import checked_weights
from analysis_lib.data.frames import ByRow
from analysis_lib.data.tables.points import checked_coordinates, refuse_distances
from analysis_lib.errors import InputError
from analysis_lib.printing import Printable

_RIDGE = 1e-11  # keeps a direction in which no cluster varies, which is the best of all


@dataclass(frozen=True, eq=False, repr=False)
class Reclassification(Printable):
    """Where a linear rule puts each row. Clusters count from 0, in the order of their labels."""

    fitted: ByRow
    """Each row's cluster by the rule fitted to all rows, which flatters."""
    predicted: ByRow
    """Each row's cluster by the rule fitted to the others."""
    posteriors: ByRow
    """(rows, clusters), by the rule fitted to the others."""
    accuracy: float
    """The share of the weight that is predicted to be in its own cluster."""

    def _overview(self) -> tuple[str, Any]:
        rows, k = self.posteriors.shape
        return (
            f"{rows:,} rows in {k} clusters: {self.accuracy:.1%} of the weight is put back in its "
            "own, leaving each row out"
        ), None


def discriminant_check(
    points: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None
) -> Reclassification:
    """Reclassify each row by linear discriminant analysis, with equal priors, leaving it out.

    It gives the classes and posteriors of `MASS::lda(CV = TRUE)` (Venables and Ripley 2002).

    Parameters
    ----------
    points : (rows, axes) array
    labels : (rows,) array
        The cluster of each row.
    weights : (rows,) array, optional
        Sampling weights: each row is one case.
    """
    refuse_distances(rows := checked_coordinates(points, "row"))
    if np.shape(labels) != (len(rows),):
        raise InputError(f"There are {np.size(labels):,} labels for {len(rows):,} rows.", "labels")
    own, masses = np.unique(labels, return_inverse=True)[1], checked_weights(weights, len(rows))
    masses = masses / masses[masses > 0].mean()
    sizes = np.bincount(own, masses)
    squares, without, _ = mahalanobis_to_centres(
        ratio(rows - rows.mean(axis=0), rows.std(axis=0), 0), own, masses
    )
    squares[:, sizes == 0] = without[:, sizes == 0] = np.inf
    is_alone = sizes[own] - masses <= 1e-9
    without[is_alone, own[is_alone]] = np.inf
    without *= np.maximum(masses.sum() - masses - len(sizes), 1)[:, None]
    without = without.clip(max=np.finfo(float).max)
    odds, predicted = np.exp((without.min(axis=1, keepdims=True) - without) / 2), without.argmin(1)
    accuracy = float(np.average(predicted == own, weights=masses))
    posteriors = odds / odds.sum(axis=1, keepdims=True)
    return Reclassification(squares.argmin(axis=1), predicted, posteriors, accuracy)


def mahalanobis_to_centres(
    rows: Floats, own: Indices, masses: Floats, shrink: bool = False
) -> tuple[Floats, Floats, Floats]:
    """Measure standardised rows against each cluster's centre, by the scatter within clusters.

    Return the squared distances (rows, clusters), the same with each row left out of the fit, and
    the slopes (clusters, columns) of the linear discriminant functions. `shrink` pulls the scatter
    towards a sphere by as much as its sampling error calls for (Ledoit and Wolf's rule).
    """
    members = np.eye(own.max() + 1)[own].T * masses
    sizes = members.sum(axis=1)
    centres = ratio(members @ rows, sizes[:, None], undefined=0)
    residuals = rows - centres[own]
    values, vectors = np.linalg.eigh((residuals.T * masses) @ residuals)
    kept = 1.0
    if shrink:
        error = masses**2 @ (residuals**2).sum(axis=1) ** 2 - values @ values / masses.sum()
        kept -= float(ratio(error, len(values) * values.var(), undefined=1).clip(0, 1))
    values = kept * np.abs(values) + (1 - kept) * values.mean()
    whiten = vectors / np.sqrt(np.abs(values) + _RIDGE * len(rows))
    rows, centres, residuals = rows @ whiten, centres @ whiten, residuals @ whiten
    squares = np.column_stack([((rows - centre) ** 2).sum(axis=1) for centre in centres])

    # Leaving a row out moves its own centre, and changes the pooled scatter by one outer product.
    everyone, stretch = np.arange(len(rows)), stretches(sizes[own], masses)
    along = (residuals * rows).sum(axis=1, keepdims=True) - residuals @ centres.T
    pull = kept * masses * stretch
    without = (
        squares + (pull / np.maximum(1 - pull * squares[everyone, own], _RIDGE))[:, None] * along**2
    )
    without[everyone, own] *= stretch**2
    return squares, without, centres @ whiten.T


def stretches(sizes: Floats, masses: Floats) -> Floats:
    """Return how many times farther a row is from its centre once it is left out; 1 if alone."""
    others = sizes - masses
    return ratio(sizes, np.where(others > 1e-9, others, 0), undefined=1)
