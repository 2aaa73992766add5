"""The eigendecomposition behind every factorial method, with axes that order cannot change."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from analysis_lib.arrays import Floats

NEGLIGIBLE = 1e-12
"""An eigenvalue this small, beside the largest, is rounding error."""
_TIED = 1e-9


def principal_axes(
    covariances: Floats, names: Sequence[str], spans: Sequence[Floats] = ()
) -> tuple[Floats, Floats]:
    """Return the positive eigenvalues, from the largest, and their unit vectors as columns.

    The last columns may come in groups that vary only along the rows of their `spans`. The matrix
    is then smaller by what they lack, which counts in the cube.
    """
    values, vectors = _positive_part(_by_blocks(spans, _by_blocks(spans, covariances).T))
    return _settled(values, _by_blocks([span.T for span in spans], vectors), names)


def principal_axes_of_rows(scaled: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the axes of `scaled.T @ scaled` from the products of its rows, if those are fewer."""
    values, mixtures = _positive_part(scaled @ scaled.T)
    vectors = scaled.T @ mixtures
    return _settled(values, vectors / np.linalg.norm(vectors, axis=0), names)


def _by_blocks(blocks: Sequence[Floats], matrix: Floats) -> Floats:
    """Multiply the last rows of a matrix, group by group."""
    ends = np.cumsum([0, *(block.shape[1] for block in blocks)])
    first, *groups = np.split(matrix, len(matrix) - ends[-1] + ends[:-1])
    return np.concatenate([first, *map(np.matmul, blocks, groups)])


def _positive_part(products: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(products)
    kept = np.flatnonzero(values > NEGLIGIBLE * values[-1])[::-1]
    return values[kept], vectors[:, kept]


def _settled(values: Floats, vectors: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    # Any basis serves for equal eigenvalues, so let the columns' names choose one, not rounding.
    marks = np.sqrt(1 + np.argsort(np.argsort(names)))
    starts = np.flatnonzero(values[1:] < values[:-1] * (1 - _TIED)) + 1
    for start, stop in pairwise([0, *starts.tolist(), len(values)]):
        if stop - start > 1:
            tied = vectors[:, start:stop]
            tied[:] = tied @ np.linalg.eigh((tied.T * marks) @ tied)[1]
    return values, vectors * signs(vectors, names)


def signs(vectors: Floats, names: Sequence[str]) -> Floats:
    """Return the signs that make each column's sum positive, as in SPSS.

    If the sum is zero, the first entry that is not, in the order of the names, is made positive.
    """
    least = 1e-7 * np.abs(vectors).max(axis=0)
    deciding = vectors.sum(axis=0)
    if len(level := np.flatnonzero(np.abs(deciding) <= least)):
        entries = vectors[:, level][np.argsort(names)]
        first = (np.abs(entries) > least[level]).argmax(axis=0)
        deciding[level] = entries[first, np.arange(len(level))]
    return np.where(deciding < 0, -1.0, 1.0)
