"""One column across the clusters: profile, analysis of variance, test values (Lebart et al. 1995).

A test value is a standard normal score against drawing the cluster at random from all the rows.
On the variables that built the clusters, it and the p-values only rank: they test nothing.
Sampling weights are rescaled to a mean of 1, and tests allow for the variance that they add.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices, ratio
from analysis_lib.data.cases import Cases, WeightType, are_frequencies, as_counts, checked_weights
from analysis_lib.data.tables.points import Points
from analysis_lib.describe.clusters import checked_labels
from analysis_lib.describe.independence import crossed
from analysis_lib.errors import InputError
from analysis_lib.sampling.design_effects import gap_effects

DISTINCTIVE = 1.96
"""The test value from which a trait is worth a mention."""
_TERMS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class NumberProfile:
    """One numeric variable across the clusters. Arrays have one value per cluster."""

    sizes: Floats
    """The weight of the rows that have a value."""
    means: Floats
    deviations: Floats
    """Over n, as FactoMineR gives them."""
    mean: float
    deviation: float
    test_values: Floats
    p_values: Floats
    eta2: float
    """The share of the variance that lies between the clusters."""
    freedom: tuple[float, float]
    mean_squares: tuple[float, float]
    """Between the clusters, and within them."""
    f: float
    p_value: float

    @property
    def sample_deviations(self) -> Floats:
        """Over n - 1, as SPSS gives them."""
        return self.deviations * np.sqrt(ratio(self.sizes, np.maximum(self.sizes - 1, 0)))


@dataclass(frozen=True, eq=False)
class CategoryProfile:
    """One categorical variable across the clusters. Arrays are (clusters, levels)."""

    counts: Floats
    test_values: Floats
    p_values: Floats
    chi2: float
    freedom: int
    p_value: float
    cramers_v: float

    @property
    def cluster_in_category(self) -> Floats:
        """Cla/Mod: the percentage of each category that is in the cluster."""
        return 100 * ratio(self.counts, self.counts.sum(axis=0))

    @property
    def category_in_cluster(self) -> Floats:
        """Mod/Cla: the percentage of each cluster that is in the category."""
        return 100 * ratio(self.counts, self.counts.sum(axis=1, keepdims=True))

    @property
    def overall(self) -> Floats:
        """(levels,): the percentage of all rows that is in each category."""
        return 100 * ratio(self.counts.sum(axis=0), self.counts.sum())


def number_profile(
    values: ArrayLike,
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    weight_type: WeightType | None = None,
) -> NumberProfile:
    """Describe clusters, labelled from 0, by one column of numbers. Rows with NaN are left out.

    The degrees of freedom of F count the weights if these are frequencies, and otherwise the rows.
    """
    from scipy.special import fdtrc, ndtr

    numbers = np.asarray(values, np.float64)
    clusters, k = _numbered(labels, len(numbers))
    cases = Cases.from_ranks(np.zeros(len(numbers), np.intp), weights, weight_type)
    masses = cases.row_weights / cases.unit_weight
    if not (known := np.isfinite(numbers) & (masses > 0)).all():
        numbers, clusters, masses = numbers[known], clusters[known], masses[known]
    origin = numbers[0] if len(numbers) else 0.0
    numbers = numbers - origin  # so that a constant column has no variance at all
    sizes, sums = _totals(clusters, masses, k), _totals(clusters, masses * numbers, k)
    n, means = sizes.sum(), ratio(sums, sizes)
    mean = float(ratio(sums.sum(), n))
    squares = _totals(clusters, masses * (numbers - means[clusters]) ** 2, k)
    between, within = np.nansum(sizes * (means - mean) ** 2), squares.sum()
    variance = ratio(between + within, n)
    error = np.sqrt(ratio(variance * np.maximum(n - sizes, 0), sizes * max(n - 1, 0)))
    effects, overall_effect = _design_effects(clusters, masses, k, cases.frequency)
    test_values = np.nan_to_num(ratio(means - mean, error * np.sqrt(effects)))
    filled = int(np.count_nonzero(sizes))
    freedom = max(filled - 1, 0), float(max((n if cases.frequency else len(numbers)) - filled, 0))
    mean_squares = float(ratio(between, freedom[0])), float(ratio(within, freedom[1]))
    f = float(ratio(*mean_squares, undefined=np.inf if between else np.nan))
    return NumberProfile(
        sizes,
        means + origin,
        np.sqrt(ratio(squares, sizes)),
        float(mean + origin),
        float(np.sqrt(variance)),
        test_values,
        2 * ndtr(-np.abs(test_values)),
        float(ratio(between, between + within)),
        freedom,
        mean_squares,
        f,
        float(fdtrc(*freedom, f / overall_effect)),
    )


def category_profile(
    codes: ArrayLike,
    n_levels: int,
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    weight_type: WeightType | None = None,
) -> CategoryProfile:
    """Describe clusters, labelled from 0, by one column of codes. Rows coded -1 are left out.

    Test values come from the hypergeometric law, on counts rounded to whole numbers. The p-value
    of the whole table is that of `independence_test`.
    """
    from scipy.special import ndtri_exp

    levels = np.asarray(codes, np.intp)
    clusters = checked_labels(labels, len(levels))
    if levels.min() < -1 or levels.max() >= n_levels:
        raise InputError(f"Codes must run from 0 to {n_levels - 1}, with -1 where one is missing.")
    frequency = are_frequencies(weight_type)
    masses = as_counts(checked_weights(weights, len(levels)), frequency)
    table = crossed(clusters, levels, ("",) * n_levels, masses, frequency)
    known = levels >= 0
    effects, _ = _design_effects(clusters[known], masses[known], len(table.weights), frequency)
    log_p, signs = _log_mid_ps(table.weights, effects[:, None])
    return CategoryProfile(
        table.weights,
        signs * np.abs(ndtri_exp(log_p - np.log(2))),
        np.exp(log_p),
        table.chi_square,
        table.df,
        table.p_value,
        table.cramers_v,
    )


def typical_members(
    points: Any, labels: ArrayLike, count: int = 5, weights: ArrayLike | None = None
) -> list[tuple[Indices, Floats]]:
    """Return each cluster's rows that are nearest to its centre, and their distances to it.

    Identical rows are listed once, and rows without weight not at all.
    """
    points = Points.of(points, weights)
    clusters, k = _numbered(labels, len(points))
    cases, found = points.cases, []
    for label in range(k):
        rows = np.flatnonzero((clusters == label) & (cases.row_weights > 0))
        members, firsts, member_of = np.unique(cases.of_row[rows], True, True)
        masses = _totals(member_of, cases.row_weights[rows], len(members))
        gaps = points.coordinates[members]
        gaps -= ratio(masses @ gaps, masses.sum())
        distances = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        ranks = np.rint(ratio(distances, TIE * distances.max(initial=0), undefined=0))
        nearest = np.argsort(ranks, kind="stable")[:count]
        found.append((rows[firsts[nearest]], distances[nearest]))
    return found


def _design_effects(
    clusters: Indices, masses: Floats, k: int, frequency: bool
) -> tuple[Floats, float]:
    """Return how many times the weights inflate the variance of each cluster's gap from the rest.

    With these comes the same for the sum of squares between the clusters.
    """
    if frequency:
        return np.ones(k), 1.0
    sizes, squares = _totals(clusters, masses, k), _totals(clusters, masses**2, k)
    excess = ratio(squares, sizes, 0).sum() - ratio(squares.sum(), sizes.sum(), 0)
    overall = ratio(excess, max(np.count_nonzero(sizes) - 1, 0), 1)
    return gap_effects(sizes, squares), float(overall)


def _totals(groups: Indices, amounts: Floats, length: int) -> Floats:
    return np.bincount(groups, amounts, length).astype(np.float64)


def _numbered(labels: ArrayLike, n_rows: int) -> tuple[Indices, int]:
    clusters = checked_labels(labels, n_rows)
    return clusters, int(clusters.max()) + 1


def _log_mid_ps(counts: Floats, effects: Floats) -> tuple[Floats, Floats]:
    """Return the log of 2 min(P(H < count), P(H > count)) + P(H = count), H hypergeometric.

    With it comes the sign of the count less its mean. Counts are divided by their design effects.
    """
    from scipy.special import gammaln

    total, drawn, marked = counts.sum(), counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    # The four cells are rounded, and not the margins, so that two answers mirror each other.
    cells = np.array([counts, drawn - counts, marked - counts, total - drawn - marked + counts])
    cells = np.rint((cells / effects).round(7)).clip(0)
    count, drawn, marked, total = cells[0], cells[0] + cells[1], cells[0] + cells[2], cells.sum(0)
    low, high = np.maximum(drawn + marked - total, 0), np.minimum(drawn, marked)
    margins = sum(gammaln(x + 1) for x in (drawn, total - drawn, marked, total - marked))
    log_own = margins - gammaln(total + 1) - gammaln(cells + 1).sum(axis=0)
    # A lower tail is the upper one of the two-by-two table with its columns swapped.
    a, b, c, d = np.where(count * total >= drawn * marked, cells, cells[[1, 0, 3, 2]])[..., None]
    steps, term, tail = np.arange(_TERMS_AT_ONCE), np.ones(count.shape), np.zeros(count.shape)
    while (term > 1e-17).any():
        falls = (b - steps).clip(0) * (c - steps).clip(0) / ((a + steps + 1) * (d + steps + 1))
        terms = term[..., None] * falls.cumprod(axis=-1)
        steps, term, tail = steps + _TERMS_AT_ONCE, terms[..., -1], tail + terms.sum(axis=-1)
    log_p = np.where(low < high, log_own + np.log1p(2 * tail), 0)
    log_p = np.where(log_p <= 0, log_p, np.log(2 - np.exp(log_p)))  # the other tail was smaller
    return log_p, np.sign(count * total - drawn * marked)
