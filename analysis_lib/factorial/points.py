"""Rows, variables and categories as named points on the axes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.factorial.coding import Coding
from analysis_lib.printing import Printable


@dataclass(frozen=True, eq=False, repr=False)
class NamedPoints(Printable):
    """Named points. Arrays are (points, axes) but for the last two; None if they do not apply."""

    names: tuple[str, ...]
    coordinates: Floats
    cos2: Floats
    """The share of a point's squared distance to the centre that each axis shows."""
    contributions: Floats | None = None
    """The share of each axis that is due to a point: fractions, where FactoMineR has percent."""
    correlations: Floats | None = None
    test_values: Floats | None = None
    masses: Floats | None = None
    inertias: Floats | None = None
    _index: Any = None

    def __len__(self) -> int:
        return len(self.names)

    def _overview(self) -> tuple[str, Any]:
        return f"Coordinates of {len(self):,} points", self.to_frame()

    @property
    def quality(self) -> Floats:
        """How well the axes kept show each point, from 0 to 1."""
        return self.cos2.sum(axis=1)

    def to_frame(self, measure: str = "coordinates") -> Any:
        """Return one of the arrays as a DataFrame, with axes numbered from 1."""
        import pandas as pd

        values = getattr(self, measure)
        columns = range(1, values.shape[1] + 1) if values.ndim == 2 else [measure]
        return pd.DataFrame(
            values, list(self.names) if self._index is None else self._index, columns
        )


def category_points(
    coding: Coding,
    covariances: Floats,
    vectors: Floats,
    eigenvalues: Floats,
    sizes: Floats,
    as_columns: bool,
) -> NamedPoints:
    """Place categories from their covariances with the active columns.

    A category lies at the mean of its rows or, `as_columns` of the indicator table as in MCA,
    at that mean divided by the deviation of the axis. `sizes` are the n - 1 of their test values.
    """
    shares = np.array([share for each in coding.questions for share in each.shares])[:, None]
    centres = covariances / np.sqrt(coding.question_weight * shares)
    means, odds = centres @ vectors, shares / (1 - shares)
    standard = means / np.sqrt(eigenvalues)
    squared_norms = (centres**2).sum(axis=1, keepdims=True)
    return NamedPoints(
        names=tuple(coding.category_names),
        coordinates=standard if as_columns else means,
        cos2=standard**2 * odds if as_columns else ratio(means**2, squared_norms, 0),
        test_values=standard * np.sqrt(odds * sizes[:, None].clip(0)),
        masses=shares[:, 0],
    )


def correlation_ratios(
    coding: Coding, categories: NamedPoints, variances: Floats
) -> dict[str, Floats]:
    """Return, by question, the share of each axis's variance that lies between its categories."""
    ends = np.cumsum([len(question.shares) for question in coding.questions], dtype=np.intp)
    squares = np.split(categories.coordinates**2 / variances, ends)
    return {
        question.name: np.array(question.shares) @ part
        for question, part in zip(coding.questions, squares, strict=False)
    }
