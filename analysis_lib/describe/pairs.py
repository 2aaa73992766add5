"""Every pair of numbers, and every pair of questions, on the rows that have both values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, decreasing_order, ratio
from analysis_lib.compute.threads import strips
from analysis_lib.data.tables.table import Table
from analysis_lib.factorial.coded import Bundle, Coded

_STRIP = 8192


class Correlations(NamedTuple):
    """(numeric columns, numeric columns), NaN where a column does not vary.

    Entry [i, j] of a line predicts column j from column i.
    """

    r: Floats
    slopes: Floats
    intercepts: Floats
    sizes: Floats
    """The sum of the frequencies, or the effective size under sampling weights."""
    p_values: Floats


def correlations(table: Table) -> Correlations:
    """Return Pearson's weighted correlations, their tests and the least-squares lines."""
    from scipy.special import betainc

    width = len(table.numeric)
    origins = np.array([_typical(column, table.weights) for column in table.numbers.T])
    sums = np.zeros((5, width, width))
    for rows in strips(len(table), _STRIP):
        values, weights = table.numbers[rows] - origins, table.weights[rows]
        known = np.ones((len(weights), 1))
        if (missing := np.isnan(values)).any():
            values[missing], known = 0, 1.0 - missing
        weighted, present = values.T * weights, known.T * weights
        sums[0] += weighted @ values
        sums[1] += weighted @ known
        sums[2] += (weighted * values.T) @ known
        sums[3] += present @ known
        sums[4] += (present * weights) @ known
    products, means, squares = ratio(sums[:3], sums[3])
    covariances, variances = products - means * means.T, squares - means**2
    variances[variances <= 1e-12 * squares] = np.nan
    r = (covariances / np.sqrt(variances) / np.sqrt(variances.T)).clip(-1, 1)
    slopes, centres = covariances / variances, means + origins[:, None]
    sizes = sums[3] if table.frequency else ratio(sums[3] ** 2, sums[4], undefined=0)
    p_values = betainc(np.where(sizes > 2 + 1e-9, sizes / 2 - 1, np.nan), 0.5, 1 - r**2)
    return Correlations(r, slopes, centres.T - slopes * centres, sizes, p_values)


def cramers_vs(table: Table, names: Sequence[str]) -> Floats:
    """Return Cramér's V between some categorical columns; NaN where one has a single answer."""
    answers = [table.answers_to(name) for name in names]
    widths = np.array([len(levels) for _, levels in answers])
    # The first pattern, all zeros, is that of no answer.
    questions = (Bundle(x + np.int16(1), np.eye(len(y) + 1)[:, 1:]) for x, y in answers)
    coded = Coded.of(np.empty((len(table), 0)), questions)
    starts, found = np.cumsum(widths) - widths, []
    for counts in np.split(coded.covariances(coded, table.weights), starts[1:]):
        down, across = np.add.reduceat(counts, starts, axis=1), counts.sum(axis=0)
        terms = ratio(counts**2, np.repeat(down, widths, axis=1) * across, undefined=0)
        phi2 = (np.add.reduceat(terms.sum(axis=0), starts) - 1).clip(0)
        levels = np.minimum((down > 0).sum(axis=0), np.add.reduceat(across > 0, starts))
        found.append(np.sqrt(ratio(phi2, (levels - 1).clip(0))))
    return np.array(found)


def strongest_pairs(links: Floats, most: int | None = None) -> tuple[Indices, Indices]:
    """List the pairs above the diagonal that have a value, from the largest in size."""
    first, second = np.nonzero(np.triu(~np.isnan(links), 1))
    order = decreasing_order(np.abs(links[first, second]))[:most]
    return first[order], second[order]


def _typical(values: Floats, weights: Floats) -> float:
    """Return a value from the thick of a column, around which sums of squares lose no digits."""
    known = values[~np.isnan(values) & (weights > 0)]
    spread = np.sort(known[:: max(len(known) // 100, 1)])
    return spread[len(spread) // 2] if len(spread) else 0.0
