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
from analysis_lib.data.cases import WeightType, are_frequencies, as_counts, checked_weights
from analysis_lib.data.tables.points import Points
from analysis_lib.describe.clusters import checked_labels, sums_by_cluster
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
    numbers = np.asarray(values, np.float64)
    return number_profiles(numbers[None], labels, weights, weight_type)[0]


def number_profiles(
    columns: Floats, labels: ArrayLike, weights: ArrayLike | None, weight_type: WeightType | None
) -> list[NumberProfile]:
    """Do the same for (columns, rows) numbers at once."""
    from scipy.special import fdtrc, ndtr

    (clusters, k), frequency = _numbered(labels, columns.shape[1]), are_frequencies(weight_type)
    masses = as_counts(checked_weights(weights, len(clusters)), frequency)
    known = np.isfinite(columns) & (masses > 0)
    # Gaps from one of its own values leave a constant column no variance at all.
    origins = np.nan_to_num(np.take_along_axis(columns, known.argmax(axis=1)[:, None], 1))
    numbers, masses = np.where(known, columns - origins, 0), masses * known
    sizes, sums = (sums_by_cluster(clusters, each, k) for each in (masses, masses * numbers))
    n, means = sizes.sum(axis=1, keepdims=True), ratio(sums, sizes)
    mean = ratio(sums.sum(axis=1, keepdims=True), n)
    gaps = numbers - np.nan_to_num(means).take(clusters, axis=1)
    squares = sums_by_cluster(clusters, masses * gaps**2, k)
    between, within = np.nansum(sizes * (means - mean) ** 2, axis=1), squares.sum(axis=1)
    variance = ratio((between + within)[:, None], n)
    twice = sizes if frequency else sums_by_cluster(clusters, masses**2, k)
    errors = ratio(variance * np.maximum(n - sizes, 0), sizes * np.maximum(n - 1, 0))
    test_values = np.nan_to_num(ratio(means - mean, np.sqrt(errors * gap_effects(sizes, twice))))

    filled, size = np.count_nonzero(sizes, axis=1), n[:, 0] if frequency else known.sum(axis=1)
    freedom = np.maximum([filled - 1.0, size - filled], 0)
    mean_squares = ratio(np.array([between, within]), freedom)
    f = ratio(mean_squares[0], mean_squares[1], np.inf)
    f[np.isinf(f) & (between == 0)] = np.nan
    # This is how many times the weights inflate the sum of squares between the clusters.
    excess = ratio(twice, sizes, 0).sum(axis=1) - ratio(twice.sum(axis=1), n[:, 0], 0)
    p_values = fdtrc(*freedom, f / ratio(excess, freedom[0], 1))
    fields: Any = (
        *(sizes, means + origins, np.sqrt(ratio(squares, sizes))),
        *((mean + origins)[:, 0].tolist(), np.sqrt(variance)[:, 0].tolist()),
        *(test_values, 2 * ndtr(-np.abs(test_values)), ratio(between, between + within).tolist()),
        *(map(tuple, each.T.tolist()) for each in (freedom, mean_squares)),
        *(f.tolist(), p_values.tolist()),
    )
    return list(map(NumberProfile, *fields))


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
    squares = masses if frequency else masses**2
    twice = sums_by_cluster(clusters[known], squares[None, known], len(table.weights))[0]
    effects = gap_effects(table.weights.sum(axis=1), twice)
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
        masses = np.bincount(member_of, cases.row_weights[rows], len(members))
        gaps = points.coordinates[members]
        gaps -= ratio(masses @ gaps, masses.sum())
        distances = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        ranks = np.rint(ratio(distances, TIE * distances.max(initial=0), undefined=0))
        nearest = np.argsort(ranks, kind="stable")[:count]
        found.append((rows[firsts[nearest]], distances[nearest]))
    return found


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
