"""Discrepancy analysis: an analysis of variance on any dissimilarity.

After Studer, Ritschard, Gabadinho and Müller (2011).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, ratio
from analysis_lib.association.permutations import (
    ROUNDING,
    PermutedModel,
    permutation_p_values,
)
from analysis_lib.data.covariates import ABSENT, groups_of
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.subset import Subset
from analysis_lib.errors import check_counts
from analysis_lib.printing import Printable

STATISTICS = ("F", "Fbf", "R2", "Bartlett", "Levene")


class AnovaRow(NamedTuple):
    sum_of_squares: float
    df: float
    mean_square: float


@dataclass(frozen=True, eq=False, repr=False)
class DiscrepancyTest(Printable):
    """How far groups differ in their centres (F, Fbf, R2) and spreads (Bartlett, Levene)."""

    statistics: dict[str, float]
    p_values: dict[str, float]
    levels: tuple[str, ...]
    weights: Floats
    discrepancies: Floats
    total_discrepancy: float
    anova: dict[str, AnovaRow]
    """The rows "between", "within" and "total"."""
    dropped: int
    """The number of rows of positive weight that have no group."""

    @property
    def r2(self) -> float:
        """The share of the discrepancy that lies between the groups."""
        return self.statistics["R2"]

    @property
    def p_value(self) -> float:
        return self.p_values["R2"]

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        headline = f"{len(self.levels)} groups explain {self.r2:.1%} of the discrepancy"
        return headline, pd.DataFrame({"statistic": self.statistics, "p_value": self.p_values})


def discrepancy_test(
    distances: Distances,
    groups: Any,
    permutations: int = 1000,
    seed: int = 1,
    *,
    squared: bool | None = None,
) -> DiscrepancyTest:
    """Test whether groups of rows differ, by permuting the groups among the original cases.

    The method is that of Studer, Ritschard, Gabadinho and Müller (2011).

    Parameters
    ----------
    distances : Distances
    groups : (rows,) Series, array or list
        Rows without a value are dropped. More than 20 different numbers are cut into 5 classes.
    permutations : int
        The observed labelling is one of them; 0 leaves the p-values NaN.
    seed : int
    squared : bool, optional
        Whether to square the distances; by default, only Euclidean ones.

    Returns
    -------
    DiscrepancyTest
        `r2` and its `p_value`; all `statistics` and `p_values`; the groups' `discrepancies`.
    """
    check_counts(0, permutations=permutations)
    row_weights = distances.cases.row_weights
    covariate = groups_of(groups, row_weights)
    subset = Subset.of(distances, np.flatnonzero(covariate.codes != ABSENT), squared)
    labels, k = covariate.codes[subset.rows], len(covariate.categories)

    unit = distances.cases.unit_weight
    masses, size = subset.masses(labels, k) / unit, subset.weight / unit
    weights = masses.sum(axis=1)
    to_groups = subset.sums(masses) / weights[:, None]
    discrepancies = (to_groups * masses).sum(axis=1) / (2 * weights)
    # A case's distance to its group's centre is its mean distance to the group, less the
    # discrepancy; the mean of these is the discrepancy again.
    spread = float((masses * (to_groups - 2 * discrepancies[:, None]) ** 2).sum())
    spread *= spread > TIE * size * subset.discrepancy**2
    statistics = _statistics(weights, discrepancies, subset.discrepancy, spread)

    total, within = size * subset.discrepancy, float(weights @ discrepancies)
    sums = {
        "between": (total - within, k - 1),
        "within": (within, size - k),
        "total": (total, size - 1),
    }
    p_values = dict.fromkeys(STATISTICS, np.nan)
    if permutations > 1 and total > 0:
        p_values = group_p_values(subset, labels, permutations, seed)
        if not discrepancies.all():
            p_values["Bartlett"] = np.nan
        if not spread:
            p_values["Levene"] = np.nan
    return DiscrepancyTest(
        statistics={name: float(value) for name, value in statistics.items()},
        p_values=p_values,
        levels=covariate.categories,
        weights=weights * unit,
        discrepancies=discrepancies,
        total_discrepancy=subset.discrepancy,
        anova={x: AnovaRow(ss, df, float(ratio(ss, df))) for x, (ss, df) in sums.items()},
        dropped=int(np.count_nonzero(row_weights)) - len(subset.rows),
    )


def group_p_values(
    subset: Subset,
    labels: Indices,
    permutations: int,
    seed: int,
    names: tuple[str, ...] = STATISTICS,
) -> dict[str, float]:
    """Return the p-values of some statistics, given a group for each of the subset's rows.

    Shuffling breaks any link between the groups and the weights, and with it changes how much
    group centres vary by chance. So each statistic is divided by the design effect of its own
    labelling, which is 1 when weights are equal.
    """
    # The largest group comes last, since its sums follow from those of the others.
    copies = subset.row_weights if subset.distances.cases.frequency else None
    order = np.argsort(np.bincount(labels, copies), kind="stable")
    labels, k = np.argsort(order)[labels], len(order)
    tested = [STATISTICS.index(name) for name in names]

    def statistics(products: Floats, moments: Floats) -> Floats:
        return _permuted_statistics(products, moments)[tested]

    model = PermutedModel(np.eye(k, k - 1), np.asarray, statistics)
    p_values = permutation_p_values(subset, labels, model, permutations, seed)
    return dict(zip(names, p_values.tolist(), strict=True))


def _permuted_statistics(products: Floats, moments: Floats) -> Floats:
    """Return what each test compares, as (tests, permutations), at a discrepancy of 1."""
    weights, centre_sums, spread_sums, *reweighted = np.moveaxis(moments, 2, 0)
    lengths = np.c_[products.diagonal(0, 1, 2), products.sum(axis=(1, 2))]
    discrepancies = np.maximum((centre_sums - lengths / weights) / weights, ROUNDING)
    size = weights[0].sum()
    leverages = 1 / weights - 1 / size
    centre_effect, spread_effect = (
        ratio((leverages * twice).sum(axis=1), (leverages * once).sum(axis=1), 1).clip(TIE)
        for once, twice in zip((centre_sums, spread_sums), reweighted, strict=True)
    )
    between = (lengths / weights).sum(axis=1) / centre_effect  # rises with F and with R2
    # Under no link the groups share one centre, and distances to it give Levene's denominator.
    spread = max(spread_sums[0].sum(), ROUNDING * size)
    statistics = _statistics(weights, discrepancies, 1, spread)
    fbf = between / (leverages * weights * discrepancies).sum(axis=1)
    of_spread = [statistics[name] / spread_effect for name in ("Bartlett", "Levene")]
    return np.array([between, fbf, between, *of_spread])


def _statistics(
    weights: Floats, discrepancies: Floats, overall: float, spread: float
) -> dict[str, Floats]:
    """Compute the statistics from figures by group, which lie along the last axis."""
    k, size = weights.shape[-1], weights.sum(axis=-1)
    within = (weights * discrepancies).sum(axis=-1)
    between, residual_df = size * overall - within, np.where(size > k, size - k, np.nan)
    unevenness = (weights * (discrepancies - (within / size)[..., None]) ** 2).sum(axis=-1)

    df = np.where(weights > 1, weights - 1, np.nan)
    positive = np.where(discrepancies > 0, discrepancies, np.nan)
    pooled = (df * positive).sum(axis=-1) / residual_df
    bartlett = (df * np.log(pooled[..., None] / positive)).sum(axis=-1)
    correction = 1 + ((1 / df).sum(axis=-1) - 1 / residual_df) / (3 * (k - 1))
    with np.errstate(divide="ignore", invalid="ignore"):  # groups without spread give infinity
        return {
            "F": between / (k - 1) / (within / residual_df),
            "Fbf": between / ((1 - weights / size[..., None]) * discrepancies).sum(axis=-1),
            "R2": between / (size * overall),
            "Bartlett": bartlett / correction,
            "Levene": ratio(unevenness * residual_df, (k - 1) * spread),
        }
