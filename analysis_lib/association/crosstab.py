"""The weighted table of clusters by a covariate, and its test of independence."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.cases import Cases, WeightType
from analysis_lib.data.covariates import ABSENT, groups_of
from analysis_lib.describe.clusters import checked_labels
from analysis_lib.printing import Printable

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


def independence_test(
    labels: ArrayLike,
    covariate: Any,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
) -> IndependenceTest:
    """Cross clusters with a covariate, and test whether the two are independent.

    Counts get Pearson's test. Sampling weights get Rao and Scott's (1984) second-order
    correction, with the variance taken under independence.

    Parameters
    ----------
    labels : (rows,) array
        The cluster of each row, numbered from 0.
    covariate : (rows,) Series, array or list
        Rows without a value are dropped. More than 20 different numbers are cut into 5 classes.
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".

    Returns
    -------
    IndependenceTest
        The table of `weights` and its `residuals`, `chi_square`, `cramers_v` and `p_value`.
    """
    from scipy.special import chdtrc

    cases = Cases.from_ranks(np.zeros(np.size(labels), np.intp), weights, weight_type)
    groups = groups_of(covariate, cases.row_weights)
    labels = checked_labels(labels, cases.n_rows)
    kept = (groups.codes != ABSENT) & (cases.row_weights > 0)
    shape = labels.max() + 1, len(groups.categories)
    cells, kept_weights = (labels * shape[1] + groups.codes)[kept], cases.row_weights[kept]
    table = _tabulate(cells, kept_weights, shape)

    total = float(table.sum())
    rows, columns = table.sum(axis=1) / total, table.sum(axis=0) / total
    expected = total * np.outer(rows, columns)
    chi_square = float(ratio((table - expected) ** 2, expected, undefined=0).sum())
    free = int(np.count_nonzero(rows)) - 1, len(columns) - 1
    df = free[0] * free[1]
    as_counts = cases.frequency or np.ptp(kept_weights) == 0
    size = total if cases.frequency else total**2 / (kept_weights @ kept_weights)

    if as_counts or not df:
        effect, test_df = total / size, float(df)
        variances = effect * expected * np.outer(1 - rows, 1 - columns)
    else:
        squares = _tabulate(cells, kept_weights**2, shape)
        effect, test_df = _rao_scott(rows, columns, squares / total, df)
        by_row, by_column = ((np.eye(len(x)) - x[:, None]) ** 2 for x in (rows, columns))
        variances = by_row @ squares @ by_column.T
    return IndependenceTest(
        levels=groups.categories,
        weights=table,
        residuals=ratio(table - expected, np.sqrt(np.maximum(variances, 0))),
        chi_square=chi_square / cases.unit_weight,
        df=df,
        cramers_v=float(np.sqrt(ratio(chi_square, total * min(free)))),
        test="Pearson" if as_counts else "Rao-Scott",
        design_effect=effect / cases.unit_weight,
        test_df=test_df,
        p_value=float(chdtrc(test_df, chi_square / effect * test_df / df)) if df else np.nan,
        sparse=bool(np.mean(expected[rows > 0] * size / total < _FEW_CASES) > _MOST_SPARSE_CELLS),
        dropped=int(np.count_nonzero(cases.row_weights) - kept.sum()),
    )


def _tabulate(cells: Indices, values: Floats, shape: tuple[int, int]) -> Floats:
    return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape).astype(np.float64)


def _rao_scott(rows: Floats, columns: Floats, squares: Floats, df: int) -> tuple[float, float]:
    """Return the mean design effect, and the degrees of freedom that match Pearson's variance.

    Pearson's statistic is the squared length of a sum of one vector per case, and two such vectors
    have the product w w' a(row, row') b(column, column'). Their squared lengths give the
    statistic's mean, and their squared products its variance.
    """
    a, b = (np.diag(ratio(1, shares, undefined=0)) - 1 for shares in (rows, columns))
    mean = float(a.diagonal() @ squares @ b.diagonal())
    half_variance = (squares * (a**2 @ squares @ b**2)).sum()
    return mean / df, float(mean**2 / half_variance)
