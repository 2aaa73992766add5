"""The eigendecomposition behind every factorial method, with axes that order cannot change."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.compute.blas import one_blas_thread

NEGLIGIBLE = 1e-12
"""An eigenvalue this small, beside the largest, is rounding error."""
_TIED = 1e-9
_LARGE = 150  # rows of a matrix, from which it pays to find only some of its vectors
_SPARE_VECTORS, _MOST_PASSES = 6, 60


def principal_axes(
    covariances: Floats,
    names: Sequence[str],
    spans: Sequence[Floats] = (),
    wanted: int | None = None,
) -> tuple[Floats, Floats]:
    """Return the positive eigenvalues, from the largest, and their unit vectors as columns.

    The last columns may come in groups that vary only along the rows of their `spans`. The matrix
    is then smaller by what they lack, which counts in the cube. Vectors beyond those `wanted` may
    be left out.
    """
    values, vectors = _positive_part(_by_blocks(spans, _by_blocks(spans, covariances).T), wanted)
    return _settled(values, _by_blocks([span.T for span in spans], vectors), names)


def principal_axes_of_rows(
    scaled: Floats, names: Sequence[str], wanted: int | None = None
) -> tuple[Floats, Floats]:
    """Return the axes of `scaled.T @ scaled` from the products of its rows, if those are fewer."""
    values, mixtures = _positive_part(scaled @ scaled.T, wanted)
    vectors = scaled.T @ mixtures
    return _settled(values, vectors / np.linalg.norm(vectors, axis=0), names)


def leading_axes(
    multiply: Callable[[Floats], Floats], masses: Floats, axes: int, tolerance: float
) -> tuple[Floats, Floats, float]:
    """Return eigenvalues, each case's scalar product with their axes, and the total inertia.

    `multiply` gives the product of the squared distances with some columns; any rows beyond the
    masses are projected.

    This is the block Lanczos method, with the whole basis kept orthogonal. The basis starts with
    the root of the masses, which keeps all the other vectors centred.
    """
    count, roots = len(masses), np.sqrt(masses)[:, None]
    start = np.random.default_rng(0).standard_normal((count, axes + _SPARE_VECTORS - 1))
    basis = np.linalg.qr(np.hstack([roots, start]))[0]
    images = -0.5 * multiply(basis * roots)
    inertia = -float((basis[:, 0] * roots[:, 0]) @ images[:count, 0])
    images = images[:, 1:] - masses @ images[:count, 1:]
    for _ in range(_MOST_PASSES):
        products = images[:count] * roots
        values, turns = np.linalg.eigh(basis[:, 1:].T @ products)
        values, turns = (each[..., ::-1][..., : axes + _SPARE_VECTORS] for each in (values, turns))
        residuals = products @ turns - basis[:, 1:] @ turns * values
        errors, scale = np.linalg.norm(residuals, axis=0), values.max(initial=0)
        if basis.shape[1] >= count or (errors[:axes] <= tolerance * scale).all():
            break
        fresh = np.linalg.qr(residuals)[0][:, : count - basis.shape[1]]
        for _ in range(2):  # once is not enough when the residuals are nearly dependent
            fresh = np.linalg.qr(fresh - basis @ (basis.T @ fresh))[0]
        block = -0.5 * multiply(fresh * roots)
        basis = np.hstack([basis, fresh])
        images = np.hstack([images, block - masses @ block[:count]])
    return values[:axes], images[:, : len(turns)] @ turns[:, :axes], inertia


def _by_blocks(blocks: Sequence[Floats], matrix: Floats) -> Floats:
    """Multiply the last rows of a matrix, group by group."""
    if not blocks:
        return matrix
    ends = np.cumsum([0, *(block.shape[1] for block in blocks)])
    first, *groups = np.split(matrix, len(matrix) - ends[-1] + ends[:-1])
    return np.concatenate([first, *map(np.matmul, blocks, groups)])


def _positive_part(products: Floats, wanted: int | None) -> tuple[Floats, Floats]:
    if wanted and len(products) >= max(_LARGE, 5 * wanted):
        return _leading_part(products, wanted)
    values, vectors = np.linalg.eigh(products)
    values = _positive(values)
    return values, vectors[:, ::-1][:, : len(values)].copy()


@one_blas_thread()
def _leading_part(products: Floats, wanted: int) -> tuple[Floats, Floats]:
    """Find all the values but only the first vectors, from one reduction to three diagonals."""
    from scipy.linalg import eigh_tridiagonal, lapack

    size = len(products)
    mirrors, diagonal, beside, factors, _ = lapack.dsytrd(products, lower=True, lwork=64 * size)
    values = _positive(eigh_tridiagonal(diagonal, beside, True, lapack_driver="sterf"))
    ends = _ends_of_ties(values)
    count = next((end for end in ends if end >= wanted), len(values))
    if not 0 < count <= 2 * wanted:  # inverse iteration is slow on many equal values
        return _positive_part(products, None)
    _, vectors = eigh_tridiagonal(diagonal, beside, False, "i", (size - count, size - 1))
    vectors[1:] = lapack.dormqr("L", "N", mirrors[1:, :-1], factors, vectors[1:], 64 * size)[0]
    return values, vectors[:, ::-1].copy()


def _positive(increasing: Floats) -> Floats:
    return increasing[increasing > NEGLIGIBLE * increasing[-1]][::-1].copy()


def _ends_of_ties(values: Floats) -> list[int]:
    return [*(np.flatnonzero(values[1:] < values[:-1] * (1 - _TIED)) + 1).tolist(), len(values)]


def _settled(values: Floats, vectors: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    # Any basis serves for equal eigenvalues, so let the columns' names choose one, not rounding.
    for start, stop in pairwise([0, *_ends_of_ties(values[: vectors.shape[1]])]):
        if stop - start > 1:
            tied, marks = vectors[:, start:stop], np.sqrt(1 + np.argsort(np.argsort(names)))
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
