"""Whether variables are correlated enough for a PCA: Kaiser-Meyer-Olkin and Bartlett."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.errors import listing
from analysis_lib.factorial.eigen import NEGLIGIBLE


class Adequacy(NamedTuple):
    """Figures that are undefined are NaN, and `problem` then says why."""

    kmo: float
    msa: Floats
    """The KMO of each variable."""
    anti_image: Floats
    """As SPSS prints it: minus the partial correlations, with the MSA on the diagonal."""
    anti_image_covariances: Floats
    determinant: float
    chi2: float
    """Bartlett's test that no two variables are correlated."""
    df: int
    p_value: float
    problem: str | None = None

    def __repr__(self) -> str:
        test = f"chi2 = {self.chi2:,.1f}, df = {self.df:,}, p = {self.p_value:.3g}"
        return self.problem or f"KMO = {self.kmo:.3f}; Bartlett's test: {test}"


def adequacy(correlations: Floats, size: float, names: Sequence[str]) -> Adequacy:
    """Measure the sampling adequacy of a correlation matrix, from an effective `size` of rows."""
    from scipy.special import chdtrc

    count = len(correlations)
    df = count * (count - 1) // 2
    values, vectors = np.linalg.eigh(correlations)
    if reason := _problem(values, vectors, names):
        return undefined(count, reason)

    inverse = (vectors / values) @ vectors.T
    scales = np.outer(inverse.diagonal(), inverse.diagonal())
    anti_image, off_diagonal = inverse / np.sqrt(scales), ~np.eye(count, dtype=bool)
    plain = (correlations**2).sum(axis=1, where=off_diagonal)
    both = plain + (anti_image**2).sum(axis=1, where=off_diagonal)
    # Without any correlation the ratio is 0 / 0; it tends to a half as correlations vanish.
    msa = np.where(both > NEGLIGIBLE**2, ratio(plain, both), 0.5)
    kmo = float(plain.sum() / both.sum()) if both.sum() > NEGLIGIBLE**2 else 0.5
    np.fill_diagonal(anti_image, msa)
    chi2 = max(0.0, float(-(size - 1 - (2 * count + 5) / 6) * np.log(values).sum()))
    determinant, p_value = float(values.prod()), float(chdtrc(df, chi2))
    return Adequacy(kmo, msa, anti_image, inverse / scales, determinant, chi2, df, p_value)


def undefined(count: int, reason: str) -> Adequacy:
    """Return blank figures for so many variables. The reason ends a sentence."""
    blank, df = np.broadcast_to(np.nan, (count, count)), count * (count - 1) // 2
    problem = f"KMO and Bartlett's test are undefined{reason}"
    return Adequacy(np.nan, blank[0], blank, blank, float(count == 1), np.nan, df, np.nan, problem)


def _problem(values: Floats, vectors: Floats, names: Sequence[str]) -> str | None:
    if len(values) == 1:
        return " for a single variable."
    null_space = vectors[:, values <= NEGLIGIBLE * values[-1]]
    if not null_space.size:
        return None
    involved = [name for name, row in zip(names, null_space, strict=True) if abs(row).max() > 1e-6]
    return (
        f": the correlation matrix is singular, since among {listing(involved)} "
        "a variable follows from the others. Leave it out to obtain them."
    )
