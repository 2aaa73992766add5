"""Principal component analysis, as both SPSS and FactoMineR report it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.data.cases import WeightType
from analysis_lib.data.frames import ByRow, index_of, labelled, on_axes
from analysis_lib.errors import InputError, listing
from analysis_lib.factorial.adequacy import Adequacy, adequacy, undefined
from analysis_lib.factorial.analysis import Factorial, prepared
from analysis_lib.factorial.coding import Coding, Number, Repairs, fit_coding
from analysis_lib.factorial.eigen import principal_axes
from analysis_lib.factorial.rotation import rotation_matrix
from analysis_lib.printing import Printable

_PRINTED_ROUNDING = 0.005


class PCA(Factorial):
    """A principal component analysis."""

    method = "pca"
    _further_axes = 1  # a minor axis of numbers may hold a small type; one of answers, an answer

    @property
    def notes(self) -> list[str]:
        return [*super().notes, *filter(None, [self.adequacy.problem])]

    @property
    def correlations(self) -> Any:
        deviations = np.sqrt(self.column_variances)
        names = self.coding.names if self.labelled else None
        return labelled(self.covariances / np.outer(deviations, deviations), names, names)

    @cached_property
    def adequacy(self) -> Adequacy:
        """KMO, each variable's MSA, the anti-image matrices and Bartlett's test."""
        if (count := len(self.coding.numbers)) >= max(self.size, 2):
            return undefined(count, f": they need more rows than the {count} variables.")
        return adequacy(np.asarray(self.correlations), self.effective_size, self.coding.names)

    @property
    def loadings(self) -> Any:
        """(variables, axes): each eigenvector times the root of its eigenvalue."""
        return self._by_column(self.variables.coordinates)

    @property
    def communalities(self) -> Any:
        """The share of each variable's variance that the axes kept account for."""
        return self._by_column(self.variables.quality)

    @property
    def score_coefficients(self) -> Any:
        """(variables, axes): what turns z-scores into `scores`."""
        scales = np.sqrt(self.column_variances[:, None] / self.variances)
        return self._by_column(self.vectors * scales)

    @property
    def scores(self) -> ByRow:
        """(rows, axes): SPSS's factor scores, of variance 1 over n - 1."""
        return self.row_coordinates * np.sqrt((self.size - 1) / self.size / self.variances)

    def rotate(self, method: str = "varimax", axes: int | None = None) -> "Rotated":
        """Rotate the axes kept, or the first `axes`, by varimax, quartimax or equamax."""
        source = self if axes is None else self.keeping(axes)
        return Rotated(
            method, rotation_matrix(source.variables.coordinates, method, self.coding.names), source
        )


@dataclass(frozen=True, eq=False, repr=False)
class Rotated(Printable):
    """Rotated components, by decreasing variance. They help to read the axes, not to cluster."""

    method: str
    matrix: Floats
    """SPSS's component transformation matrix."""
    unrotated: PCA

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        variances = ", ".join(f"{each:.3g}" for each in self.variances)
        names, axes = self.unrotated.coding.names, range(1, len(self.matrix) + 1)
        headline = f"Loadings after {self.method}, with variances {variances}"
        return headline, pd.DataFrame(np.asarray(self.loadings), names, axes)

    @property
    def loadings(self) -> Any:
        return self._turned(self.unrotated.loadings)

    @property
    def variances(self) -> Floats:
        """The sums of squared loadings."""
        return (np.asarray(self.loadings) ** 2).sum(axis=0)

    @property
    def shares(self) -> Floats:
        return self.variances / self.unrotated.inertia

    @property
    def score_coefficients(self) -> Any:
        return self._turned(self.unrotated.score_coefficients)

    @property
    def scores(self) -> ByRow:
        return self._turned(self.unrotated.scores)

    @property
    def row_cos2(self) -> ByRow:
        """The cos2 of the rows once their principal coordinates are rotated."""
        rows = self.unrotated.rows
        return self._turned(np.sign(self.unrotated.row_coordinates) * np.sqrt(rows.cos2)) ** 2

    def _turned(self, values: Any) -> Any:
        return on_axes(np.asarray(values) @ self.matrix, index_of(values))


def pca(
    data: Any,
    axes: int | None = None,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
    standardise: bool = True,
    categorical: Iterable[object] = (),
    supplementary: Iterable[object] = (),
    supplementary_rows: Iterable[object] = (),
    seed: int = 0,
) -> PCA:
    """Find the principal components of numeric columns (Hotelling 1933).

    Parameters
    ----------
    data : (rows, columns) DataFrame, array or Table
        A missing number takes its column's weighted mean; constant columns are left out.
    axes : int, optional
        How many to keep. By default, three more than the usual rules do.
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".
    standardise : bool
        Analyse correlations, or else covariances. Variances divide by the sum of the weights.
    categorical : list of column names
        Columns to read as categories although they hold numbers.
    supplementary, supplementary_rows : lists of column names and of row names
        These are placed on the axes without shaping them, as is any row of weight 0.
    seed : int
        For the parallel analysis.

    Returns
    -------
    PCA
        With `eigenvalues`, `row_coordinates`, `loadings`, `adequacy`, `rotate()` and `transform()`.
    """
    table, active, others = prepared(
        data, weights, weight_type, categorical, supplementary, supplementary_rows
    )
    if questions := [name for name in table.categorical if name not in others]:
        raise InputError(
            f"PCA needs numbers, but there are categories in {listing(questions)}. "
            "List labelled scales under `numeric`; or use famd, or make them `supplementary`.",
            "method",
        )
    return PCA.fit(table, *fit_coding(table, active, standardise), others, axes, seed)


def pca_from_correlations(
    correlations: Any, n: float, axes: int | None = None, *, seed: int = 0
) -> PCA:
    """Find the principal components of a published correlation matrix of `n` rows.

    Parameters
    ----------
    correlations : (variables, variables) array or DataFrame
    n : float
    axes, seed
        As for `pca`.

    Returns
    -------
    PCA
        With all that concerns the variables, and nothing about rows.
    """
    if not isinstance(n, int | float | np.number) or not 2 <= n < np.inf:
        raise InputError(f"n is {n}. Give the number of rows behind the correlations.", "n")
    matrix, names = _checked_correlations(correlations)
    coding = Coding(tuple(Number(name, 0.0, 1.0) for name in names))
    values, vectors = principal_axes(matrix, names)
    return PCA(values, vectors, matrix, coding, Repairs(), float(n), None, (), axes, seed)


def _checked_correlations(correlations: Any) -> tuple[Floats, list[str]]:
    try:
        matrix = np.array(correlations, np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError("The correlations must be a square matrix of numbers.")
    names = [str(name) for name in getattr(correlations, "columns", range(len(matrix)))]
    sound = (np.abs(matrix) <= 1 + 1e-9) & (np.abs(matrix - matrix.T) <= 1e-9)
    sound[np.diag_indices_from(matrix)] &= matrix.diagonal() >= 1 - 1e-9
    if not sound.all():
        row, column = np.argwhere(~sound)[0]
        raise InputError(
            f'The correlation of "{names[row]}" with "{names[column]}" is {matrix[row, column]:g}. '
            "Give a full, symmetric matrix of numbers from -1 to 1, with 1 on its diagonal."
        )
    if (lowest := np.linalg.eigvalsh(matrix)[0]) < -_PRINTED_ROUNDING * len(matrix):
        raise InputError(
            f"No data can have these correlations: they give an eigenvalue of {lowest:.3g}. "
            "Look for a wrong sign or a mistyped figure."
        )
    return matrix, names
