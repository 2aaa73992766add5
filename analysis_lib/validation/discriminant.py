"""Whether a linear rule, fitted without a case, puts it back in its cluster."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import ratio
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
    members = np.eye(own.max() + 1)[own].T * masses
    sizes, rows = members.sum(axis=1), ratio(rows - rows.mean(axis=0), rows.std(axis=0), 0)
    centres = ratio(members @ rows, sizes[:, None], undefined=0)
    residuals = rows - centres[own]
    values, vectors = np.linalg.eigh((residuals.T * masses) @ residuals)
    whiten = vectors / np.sqrt(np.abs(values) + _RIDGE * len(rows))
    rows, centres, residuals = rows @ whiten, centres @ whiten, residuals @ whiten
    squares = np.column_stack([((rows - centre) ** 2).sum(axis=1) for centre in centres])
    squares[:, sizes == 0] = np.inf

    # Leaving a row out moves its own centre, and changes the pooled scatter by one outer product.
    everyone, others = np.arange(len(rows)), sizes[own] - masses
    stretch = ratio(sizes[own], np.where(others > 1e-9, others, 0), undefined=0)
    along = (residuals * rows).sum(axis=1, keepdims=True) - residuals @ centres.T
    lift = masses * stretch / np.maximum(1 - masses * stretch * squares[everyone, own], _RIDGE)
    without = squares + lift[:, None] * along**2
    without[everyone, own] = np.where(stretch > 0, without[everyone, own] * stretch**2, np.inf)
    without *= np.maximum(masses.sum() - masses - len(sizes), 1)[:, None]
    without = without.clip(max=np.finfo(float).max)
    odds, predicted = np.exp((without.min(axis=1, keepdims=True) - without) / 2), without.argmin(1)
    accuracy = float(np.average(predicted == own, weights=masses))
    posteriors = odds / odds.sum(axis=1, keepdims=True)
    return Reclassification(squares.argmin(axis=1), predicted, posteriors, accuracy)
