"""Every pair of numbers, and every pair of questions, on the rows that have both values."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, decreasing_order, ratio
from analysis_lib.compute.threads import strips
from analysis_lib.data.tables.table import Table
from analysis_lib.factorial.coded import Bundle, Coded

_STRIP = 8192
_PAIRS_AT_ONCE = 2**19


class Correlations(NamedTuple):
    """(numeric columns, numeric columns), NaN where a column does not vary.

    Entry [i, j] of a line predicts column j from column i.
    """

    r: Floats
    slopes: Floats
    intercepts: Floats
    sizes: Floats
    """The sum of the frequencies, or the effective size under sampling weights."""

    @property
    def p_values(self) -> Floats:
        from scipy.special import betainc

        freedom = np.where(self.sizes > 2 + 1e-9, self.sizes / 2 - 1, np.nan)
        return np.asarray(betainc(freedom, 0.5, 1 - self.r**2))


def correlations(table: Table, columns: Any = slice(None)) -> Correlations:
    """Return Pearson's weighted correlations, their tests and the least-squares lines."""
    return _PairSums(table, _origins(table), columns, columns).correlations(...)


def strongest_correlations(table: Table, most: int) -> tuple[Indices, Indices, Correlations]:
    """List some pairs of columns, from the most correlated. Few pairs are in memory at a time."""
    width, origins, parts = len(table.numeric), _origins(table), list[list[Any]]()
    for down in strips(width, 1 + _PAIRS_AT_ONCE // width):
        sums = _PairSums(table, origins, down, slice(down.start, width))
        least = np.abs(parts[0][2]).min() if parts and len(parts[0][2]) == most else 0
        pairs = strongest_pairs(np.where(np.abs(sums.r) >= least, sums.r, np.nan), most)
        parts.append([*np.add(pairs, down.start), *sums.correlations(pairs)])
        joined = [*map(np.concatenate, zip(*parts, strict=True))]
        order = decreasing_order(np.abs(joined[2]))[:most]
        parts = [[each[order] for each in joined]]
    first, second, *figures = parts[0]
    return first, second, Correlations(*figures)


class _PairSums:
    """The moments of some columns (x, down) with others (y, across).

    Without empty cells, those of a column are the same for all its pairs, and are kept once.
    """

    def __init__(self, table: Table, origins: Floats, down: Any, across: Any) -> None:
        sums: Any = [0] * 7
        for rows in strips(len(table), _STRIP):
            x, has_x = _known(table.numbers[rows, down] - origins[down])
            y, has_y = _known(table.numbers[rows, across] - origins[across])
            weights = table.weights[rows]
            weighted, present = x.T * weights, has_x.T * weights
            terms = (
                *(weighted @ y, weighted @ has_y, (weighted * x.T) @ has_y),
                *(present @ y, present @ y**2, present @ has_y, (present * weights) @ has_y),
            )
            sums = [total + term for total, term in zip(sums, terms, strict=True)]
        *moments, mass, squared_mass = sums
        products, x_means, x_squares, y_means, y_squares = (ratio(x, mass) for x in moments)
        self._covariances = products - x_means * y_means
        self._variances = _variances(x_means, x_squares)
        self._centres = x_means + origins[down, None], y_means + origins[across]
        self._sizes = mass if table.frequency else ratio(mass**2, squared_mass, undefined=0)
        r = self._covariances / np.sqrt(self._variances) / np.sqrt(_variances(y_means, y_squares))
        self.r = r.clip(-1, 1)

    def correlations(self, pairs: Any) -> Correlations:
        kept = self.r, self._covariances, self._variances, *self._centres, self._sizes
        r, covariances, variances, x, y, sizes = (x[pairs] for x in np.broadcast_arrays(*kept))
        slopes = covariances / variances
        return Correlations(r, slopes, y - slopes * x, sizes)


def _known(values: Floats) -> tuple[Floats, Floats]:
    """Put 0 in the empty cells, and flag the others with 1: in a single column, if that is all."""
    if (missing := np.isnan(values)).any():
        return np.where(missing, 0, values), 1.0 - missing
    return values, np.ones((len(values), 1))


def _variances(means: Floats, squares: Floats) -> Floats:
    variances = squares - means**2
    return np.where(variances > 1e-12 * squares, variances, np.nan)


def _origins(table: Table) -> Floats:
    return np.array([_typical(column, table.weights) for column in table.numbers.T])


def cramers_vs(table: Table, names: Sequence[str]) -> Floats:
    """Return Cramér's V between some categorical columns; NaN where one has a single answer."""
    answers = [table.answers_to(name) for name in names]
    widths = np.array([len(levels) for _, levels in answers])
    # The first pattern, all zeros, is that of no answer.
    questions = (Bundle(x + np.int16(1), np.eye(len(y) + 1)[:, 1:]) for x, y in answers)
    coded = Coded.of(np.empty((len(table), 0)), questions)
    starts, found = np.cumsum(widths) - widths, []
    for counts in _cross_tables(coded, table.weights, starts, widths):
        down, across = np.add.reduceat(counts, starts, axis=1), counts.sum(axis=0)
        terms = ratio(counts**2, np.repeat(down, widths, axis=1) * across, undefined=0)
        phi2 = (np.add.reduceat(terms.sum(axis=0), starts) - 1).clip(0)
        levels = np.minimum((down > 0).sum(axis=0), np.add.reduceat(across > 0, starts))
        found.append(np.sqrt(ratio(phi2, (levels - 1).clip(0))))
    return np.array(found)


def _cross_tables(
    coded: Coded, weights: Floats, starts: Indices, widths: Indices
) -> Iterator[Floats]:
    """Yield each question's rows of the Burt table, which is never whole if it is the larger."""
    if len(weights) >= widths.sum():
        yield from np.split(coded.covariances(coded, weights), starts[1:])
        return
    given = coded.spelt_out()
    for some in strips(len(starts), 1 + _PAIRS_AT_ONCE // int(widths.sum() * widths.max())):
        first = starts[some.start]
        counts = (given[:, first : first + widths[some].sum()].T * weights) @ given
        yield from np.split(counts, starts[some][1:] - first)


def strongest_pairs(links: Floats, most: int | None = None) -> tuple[Indices, Indices]:
    """List the pairs above the diagonal that have a value, from the largest in size."""
    first, second = np.nonzero(np.triu(~np.isnan(links), 1))
    sizes = np.abs(links[first, second])
    least = np.partition(sizes, -most)[-most] if most and len(sizes) > most else 0
    order = np.flatnonzero(sizes >= least * (1 - TIE))
    order = order[decreasing_order(sizes[order])[:most]]
    return first[order], second[order]


def _typical(values: Floats, weights: Floats) -> float:
    """Return a value from the thick of a column, around which sums of squares lose no digits."""
    known = values[~np.isnan(values) & (weights > 0)]
    spread = np.sort(known[:: max(len(known) // 100, 1)])
    return spread[len(spread) // 2] if len(spread) else 0.0
