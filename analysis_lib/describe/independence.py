"""The weighted table of clusters by the answers to a question, and its test of independence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.covariates import ABSENT
from analysis_lib.printing import Printable
from analysis_lib.sampling.design_effects import RaoScott

_FEW_CASES = 5
_MOST_SPARSE_CELLS = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceTest(Printable):
    """Tables are (clusters, levels). Tests are NaN if only one cluster has known values."""

    levels: tuple[str, ...]
    weights: Floats
    residuals: Floats
    """Departures from independence in standard errors, which allow for the weights."""
    chi_square: float
    """Pearson's statistic, with sampling weights rescaled to a mean of 1."""
    df: int
    cramers_v: float
    test: str
    """"Pearson" for counts, "Rao-Scott" for unequal sampling weights."""
    design_effect: float
    """How many times larger Pearson's statistic is, by chance, than its degrees of freedom."""
    test_df: float
    p_value: float
    sparse: bool
    """Whether over a fifth of the cells expect fewer than 5 cases, making the p-value rough."""
    dropped: int
    """The number of rows of positive weight that have no value."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        headline = f"Cramér's V {self.cramers_v:.3f}, {self.test} p = {self.p_value:.3g}; weights:"
        return headline, pd.DataFrame(self.weights, columns=self.levels).rename_axis("cluster")


def crossed(
    labels: Indices, codes: Indices, levels: tuple[str, ...], weights: Floats, frequency: bool
) -> IndependenceTest:
    """Cross checked labels with codes. Clusters and levels that weigh nothing add no freedom."""
    kept = (codes != ABSENT) & (weights > 0)
    shape = labels.max() + 1, len(levels)
    cells, kept_weights = (labels * shape[1] + codes)[kept], weights[kept]
    table = _tabulate(cells, kept_weights, shape)

    total = float(table.sum())
    rows, columns = (ratio(table.sum(axis=axis), total, undefined=0) for axis in (1, 0))
    expected = total * np.outer(rows, columns)
    chi_square = float(ratio((table - expected) ** 2, expected, undefined=0).sum())
    free = [max(int(np.count_nonzero(shares)) - 1, 0) for shares in (rows, columns)]
    df = free[0] * free[1]
    as_counts = frequency or (kept_weights == kept_weights[:1]).all()
    unit = 1.0 if frequency else float(weights.sum() / np.count_nonzero(weights))
    effect = 1.0 if frequency else float(ratio(kept_weights @ kept_weights, total, undefined=1))
    effective = expected[np.ix_(rows > 0, columns > 0)] / effect

    if as_counts or not df:
        correction = RaoScott(effect)
        variances = effect * expected * np.outer(1 - rows, 1 - columns)
    else:
        squares = _tabulate(cells, kept_weights**2, shape)
        correction = RaoScott.of(table, squares)
        by_row, by_column = ((np.eye(len(x)) - x[:, None]) ** 2 for x in (rows, columns))
        variances = by_row @ squares @ by_column.T
    return IndependenceTest(
        levels=levels,
        weights=table,
        residuals=ratio(table - expected, np.sqrt(np.maximum(variances, 0))),
        chi_square=chi_square / unit,
        df=df,
        cramers_v=float(np.sqrt(ratio(chi_square, total * min(free)))),
        test="Pearson" if as_counts else "Rao-Scott",
        design_effect=correction.effect / unit,
        test_df=df * correction.df_share,
        p_value=correction.p_value(chi_square, df) if df else np.nan,
        sparse=bool((effective < _FEW_CASES).sum() > _MOST_SPARSE_CELLS * effective.size),
        dropped=int(np.count_nonzero(weights) - kept.sum()),
    )


def _tabulate(cells: Indices, values: Floats, shape: tuple[int, int]) -> Floats:
    return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape).astype(np.float64)
