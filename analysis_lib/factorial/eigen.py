"""The eigendecomposition behind every factorial method, with axes that order cannot change."""

from collections.abc import Sequence

import numpy as np

from analysis_lib.arrays import Floats

NEGLIGIBLE = 1e-12
"""An eigenvalue this small, beside the largest, is rounding error."""
_TIED = 1e-9


def principal_axes(covariances: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the positive eigenvalues, from the largest, and their unit vectors as columns."""
    values, vectors = np.linalg.eigh(covariances)
    kept = np.flatnonzero(values > NEGLIGIBLE * values[-1])[::-1]
    values, vectors = values[kept], vectors[:, kept]
    # Any basis serves for equal eigenvalues, so let the columns' names choose one, not rounding.
    marks = np.sqrt(1 + np.argsort(np.argsort(names)))
    starts = np.flatnonzero(values[1:] < values[:-1] * (1 - _TIED)) + 1
    for tied in np.split(vectors, starts, axis=1):
        if tied.shape[1] > 1:
            tied[:] = tied @ np.linalg.eigh((tied.T * marks) @ tied)[1]
    return values, vectors * signs(vectors, names)


def signs(vectors: Floats, names: Sequence[str]) -> Floats:
    """Return the signs that make each column's sum positive, as in SPSS.

    If the sum is zero, the first entry that is not, in the order of the names, is made positive.
    """
    candidates = np.vstack([vectors.sum(axis=0), vectors[np.argsort(names)]])
    clear = np.abs(candidates) > 1e-7 * np.abs(vectors).max(axis=0)
    return np.where(candidates[clear.argmax(axis=0), np.arange(vectors.shape[1])] < 0, -1.0, 1.0)
