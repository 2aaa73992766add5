"""Tables without types that share some features of the observed one.

Each model is fitted with the weights, and draws one row for each observed one, with the same
weight and the same empty cells.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from analysis_lib.arrays import Floats, ratio
from analysis_lib.data.tables.table import Table

Draw = Callable[[Generator], Table]

_MOST_STEPS = 12  # a column with no more different numbers is a scale, drawn as answers are
_MOST_CORRELATED = 500  # columns; the root of a whole matrix costs their cube
_MOST_COUNTED = 9e8  # numpy's limit for hypergeometric draws


def is_continuous(table: Table) -> bool:
    """Whether every column holds measurements, rather than answers or the steps of a scale."""
    return all(each.is_continuous or len(each.values) < 2 for each in _columns(table))


def uniform(table: Table) -> Draw:
    """A box along the principal axes, evenly filled, with the observed covariances.

    Answers and scales are drawn independently, with their observed shares.
    """
    columns = _columns(table)
    measured = [at for at, each in enumerate(columns) if each.is_continuous]
    masses, cells = table.weights / table.weights.sum(), _cells(table)[:, measured]
    means = np.array([columns[at].values @ columns[at].shares for at in measured])
    centred = np.nan_to_num(cells - means)
    deviations = np.sqrt(masses @ centred**2)
    values, vectors = np.linalg.eigh((centred.T * masses) @ centred / np.outer(*[deviations] * 2))
    edges = vectors * np.copysign(np.sqrt(12 * np.abs(values)), vectors[:1])

    def draw(random: Generator) -> Table:
        drawn = random.random((len(table), len(columns)))
        drawn[:, measured] = means + (drawn[:, measured] - 0.5) @ edges.T * deviations
        for at, column in enumerate(columns):
            if not column.is_continuous:
                drawn[:, at] = column.quantiles(drawn[:, at])
        return _filled(table, drawn)

    return draw


def unimodal(table: Table) -> Draw:
    """One population with the observed correlations: a Gaussian copula.

    A measurement keeps its skew and its tails, but any dip between two humps is filled in. Answers
    are slices of a normal variable, with the observed shares.
    """
    from scipy.special import ndtr

    masses = table.weights / table.weights.sum()
    columns = _in_latent_order(_columns(table), masses)
    roots = _latent_roots(columns, masses)
    measured = [at for at, each in enumerate(columns) if each.is_continuous]
    sliced = [(at, each) for at, each in enumerate(columns) if not each.is_continuous]
    quantiles = _without_dips([columns[at] for at in measured], len(table))

    def draw(random: Generator) -> Table:
        normals = random.standard_normal((len(table), len(columns)))
        drawn = ndtr(np.linalg.multi_dot([*roots, normals.T]))
        drawn[measured] = quantiles(drawn[measured])
        for at, column in sliced:
            drawn[at] = column.quantiles(drawn[at])
        return _filled(table, drawn.T)

    return draw


def independence(counts: Table) -> Draw:
    """Rows and columns without any link, with the observed totals. Counts are rounded."""
    whole = np.rint(counts.numbers * min(1, _MOST_COUNTED / counts.numbers.sum())).astype(np.int64)

    def draw(random: Generator) -> Table:
        left, drawn = whole.sum(axis=0), np.empty(whole.shape, order="F")
        for row, total in enumerate(whole.sum(axis=1)):
            drawn[row] = taken = random.multivariate_hypergeometric(left, total)
            left -= taken
        return replace(counts, numbers=drawn)

    return draw


class _Column(NamedTuple):
    """A column's different values in order, their shares, and each row's place among them."""

    values: Floats
    shares: Floats
    places: np.ndarray
    """-1 where the cell is empty."""
    is_number: bool

    @property
    def is_continuous(self) -> bool:
        return self.is_number and len(self.values) > _MOST_STEPS

    def quantiles(self, uniforms: Floats) -> Floats:
        if not len(self.values):
            return uniforms * np.nan
        return self.values[np.cumsum(self.shares[:-1]).searchsorted(uniforms)]

    def by_row(self, values: Floats) -> Floats:
        """Give each row what belongs to its value, and 0 where its cell is empty."""
        return np.concatenate([values, np.zeros((1, *values.shape[1:]))])[self.places]


def _cells(table: Table) -> Floats:
    """Return all cells as numbers, with the columns in the order of their names."""
    cells = np.hstack([table.numbers, np.where(table.codes < 0, np.nan, table.codes)])
    return cells[:, np.argsort(table.columns)]


def _filled(table: Table, cells: Floats) -> Table:
    numbers, codes = np.split(
        cells[:, np.argsort(np.argsort(table.columns))], [len(table.numeric)], axis=1
    )
    return replace(
        table,
        numbers=np.asfortranarray(np.where(np.isnan(table.numbers), np.nan, numbers)),
        codes=np.asfortranarray(np.where(table.codes < 0, -1, codes), np.int16),
    )


def _columns(table: Table) -> list[_Column]:
    columns, ranks = [], table.answer_ranks()
    for name, cells in zip(sorted(table.columns), _cells(table).T, strict=True):
        seen, places = ~np.isnan(cells) & (table.weights > 0), np.full(len(cells), -1)
        # Answers go by their ranks, so that their labels decide nothing.
        _, firsts, places[seen] = np.unique(ranks.get(name, cells)[seen], True, True)
        values = cells[seen][firsts]
        totals = np.bincount(places[seen], table.weights[seen])
        columns.append(_Column(values, totals / totals.sum(), places, name in table.numeric))
    return columns


def _normal_scores(column: _Column) -> Floats:
    """Return the mean of a standard normal variable within each value's slice of it."""
    from scipy.special import ndtri

    densities = np.exp(-(ndtri(np.cumsum(column.shares[:-1]).clip(0, 1)) ** 2) / 2)
    drops = -np.diff(np.concatenate([[0], densities, [0]]))[: len(column.shares)]
    return drops / np.sqrt(2 * np.pi) / column.shares


def _in_latent_order(columns: list[_Column], masses: Floats) -> list[_Column]:
    """Sort each question's answers along the direction most tied to the other columns."""
    if all(each.is_number for each in columns):
        return columns
    blocks = [
        each.by_row(
            _normal_scores(each)[:, None]
            if each.is_number
            else (np.eye(len(each.shares)) - each.shares) / np.sqrt(each.shares)
        )
        for each in columns
    ]
    coded, ordered = np.hstack(blocks), []
    # One product gives each column's links to all; its links to itself are taken off below.
    pulls = np.linalg.multi_dot([coded, coded.T, coded * masses[:, None]])
    ends = np.cumsum([block.shape[1] for block in blocks])[:-1]
    for column, block, pull in zip(columns, blocks, np.split(pulls, ends, axis=1), strict=True):
        if not column.is_number and 2 < len(column.values) < coded.shape[1]:
            own = (block.T * masses) @ block
            links = (block.T * masses) @ pull - own @ own
            scores = np.linalg.eigh(links)[1][:, -1] / np.sqrt(column.shares)
            order = np.argsort(np.round(scores * np.copysign(1, scores[0]), 9), kind="stable")
            places = np.r_[np.argsort(order), -1][column.places]
            column = _Column(column.values[order], column.shares[order], places, False)
        ordered.append(column)
    return ordered


def _latent_roots(columns: list[_Column], masses: Floats) -> list[Floats]:
    """Return matrices whose product gives independent normal variables the right correlations.

    These are estimated so as to undo the loss from slicing the variables.
    """
    scores = [_normal_scores(each) for each in columns]
    kept = np.array([each.shares @ own**2 for each, own in zip(columns, scores, strict=True)])
    rows = np.array([each.by_row(own) for each, own in zip(columns, scores, strict=True)])
    seen = np.array([each.places >= 0 for each in columns])
    if len(columns) > max(_MOST_CORRELATED, 2 * len(masses)):
        losses = (kept * (seen @ masses))[:, None]
        return _thin_roots(ratio(rows * np.sqrt(masses), losses, undefined=0))
    together = (seen * masses) @ seen.T * np.outer(kept, kept)
    correlations = ratio((rows * masses) @ rows.T, together, undefined=0).clip(-1, 1)
    np.fill_diagonal(correlations, 1)
    return [correlation_root(correlations).T]


def _thin_roots(scores: Floats) -> list[Floats]:
    """Do as `correlation_root` for `scores @ scores.T` with a diagonal of 1, without forming it.

    Among many more columns than rows, its positive part lies in or near the span of the scores.
    """
    values, vectors = np.linalg.eigh(scores.T @ scores)
    basis = scores @ (vectors[:, values > 1e-9] / np.sqrt(values[values > 1e-9]))
    excess = (scores**2).sum(axis=1) - 1
    root = basis @ _positive_root(np.diag(values[values > 1e-9]) - (basis.T * excess) @ basis)
    return [ratio(root, np.linalg.norm(root, axis=1, keepdims=True), undefined=0), basis.T]


def correlation_root(correlations: Floats) -> Floats:
    """Return R such that R'R is a true correlation matrix close to the estimated one."""
    root = _positive_root(correlations)
    return root / np.linalg.norm(root, axis=0)


def _positive_root(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors * np.sqrt(np.where(values > 1e-9, values, 0)) @ vectors.T)


def _without_dips(columns: list[_Column], n_rows: int) -> Callable[[Floats], Floats]:
    """Return the quantile function, for a row of each column, of its nearest unimodal density."""
    from analysis_lib.validation.unimodal import unimodal_fit

    marks = (np.arange(n_rows) + 0.499) / n_rows  # off the middle, where weights often tie
    quantiles = np.reshape([unimodal_fit(x.quantiles(marks)) for x in columns], (-1, n_rows))
    gaps = np.diff(quantiles, append=quantiles[:, -1:])

    def interpolated(uniforms: Floats) -> Floats:
        places = uniforms * (n_rows - 1)
        below = places.astype(np.intp)
        cells = below + n_rows * np.arange(len(columns))[:, None]
        return quantiles.take(cells) + (places - below) * gaps.take(cells)

    return interpolated
