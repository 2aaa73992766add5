"""What unequal sampling weights cost in precision, for the tests that must allow for it."""

from typing import NamedTuple, Self

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio


def effective_size(weights: Floats, frequency: bool) -> float:
    """Return the size of an unweighted sample that is as precise (Kish), in any row order."""
    if frequency:
        return float(weights.sum())
    weights = np.sort(weights / weights.max())
    return float(weights.sum() ** 2 / (weights**2).sum())


def gap_effects(sizes: Floats, squares: Floats) -> Floats:
    """Return how many times weights inflate the variance of each group's gap from the rest.

    The groups lie along the last axis. `sizes` are their sums of weights that have a mean of 1,
    and `squares` those of the squared weights.
    """
    n, total = sizes.sum(axis=-1, keepdims=True), squares.sum(axis=-1, keepdims=True)
    own, rest = ratio(squares, sizes, 0), ratio(total - squares, n - sizes, 0)
    effects = ratio(own * (n - sizes) + rest * sizes, n, 0)
    return np.where(effects > 0, effects, 1)


class RaoScott(NamedTuple):
    """Rao and Scott's (1984) second-order correction of Pearson's test of independence.

    Pearson's statistic is the squared length of a sum of one vector per case, and two such vectors
    have the product w w' a(row, row') b(column, column'). Their squared lengths give the
    statistic's mean under independence, and their squared products its variance.
    """

    effect: float = 1.0
    """How many times larger the statistic is, by chance, than its degrees of freedom."""
    df_share: float = 1.0
    """The share of those degrees that gives a chi-square of the statistic's variance."""

    @classmethod
    def of(cls, table: Floats, squares: Floats) -> Self:
        """Correct a table in which each case is in one cell. `squares` sums squared weights."""
        a, b = _products(table.sum(axis=1)), _products(table.sum(axis=0))
        squares = squares / table.sum()
        mean = a.diagonal() @ squares @ b.diagonal()
        return cls._matching(table, mean, (squares * (a**2 @ squares @ b**2)).sum())

    @classmethod
    def of_mentions(cls, table: Floats, rows: Indices, mentions: Floats, squares: Floats) -> Self:
        """Correct a table in which a case has a row, and any `mentions` of the columns."""
        shares, a = table.sum(axis=0) / table.sum(), _products(table.sum(axis=1))
        gaps = ratio(mentions - mentions.sum(axis=1, keepdims=True) * shares, np.sqrt(shares), 0)
        gaps *= np.sqrt(squares / table.sum())[:, None]
        spreads = np.array([(own := gaps[rows == at]).T @ own for at in range(len(table))])
        flat = spreads.reshape(len(table), -1)
        mean = a.diagonal() @ np.trace(spreads, axis1=1, axis2=2)
        return cls._matching(table, mean, (a**2 * (flat @ flat.T)).sum())

    @classmethod
    def _matching(cls, table: Floats, mean: float, half_variance: float) -> Self:
        df = np.prod([np.count_nonzero(table.sum(axis=axis)) - 1 for axis in (0, 1)])
        if df < 1 or not half_variance > 0:
            return cls()
        return cls(float(mean / df), float(mean**2 / half_variance / df))

    def p_value(self, chi2: float, df: int) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(df * self.df_share, chi2 / self.effect * self.df_share))


def _products(margin: Floats) -> Floats:
    """Return the products of the centred indicators of a question, by the chi-square distance."""
    return np.diag(ratio(margin.sum(), margin, undefined=0)) - 1
