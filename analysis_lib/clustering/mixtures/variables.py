"""How the columns of a table become the numbers and answers that a mixture describes."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices, ratio
from analysis_lib.clustering.mixtures.blocks import Observed
from analysis_lib.compute.threads import strips
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import as_label
from analysis_lib.errors import InputError
from analysis_lib.factorial.coding import Coding, Passive, fit_coding
from analysis_lib.factorial.pca import pca

MOST_NUMBERS = 8
"""More numeric columns than this are replaced by this many principal axes."""
FARTHEST = 4.0
"""In standard deviations. A bell curve leaves one value in 16,000 beyond it."""
_LEAST_VARIANCE = 1e-8  # of a column's own: below it, sums of squares lose too many digits
_ROWS_AT_ONCE = 20_000
_ROWS_SURVEYED = 20_000


@dataclass(frozen=True, eq=False)
class Variables:
    """The columns of a mixture: standardised numbers or their principal axes, and questions."""

    coding: Coding
    two_valued: list[str]
    """Numeric columns that hold only two values, and so count as questions."""
    heaps: dict[str, float] = field(default_factory=dict)
    """Numeric columns in which most cases share one value, and which count as questions too."""
    is_bounded: bool = False
    """Whether outlying numbers count as if they lay at `FARTHEST`."""
    loadings: Floats | None = None
    """(numeric columns, axes): unit vectors, each times the deviation that its axis adds."""
    noise: float = 0.0
    """The mean variance along the axes that were left out."""

    @property
    def count(self) -> int:
        """How many numbers the classes describe."""
        return len(self.coding.numbers) if self.loadings is None else self.loadings.shape[1]

    @property
    def vectors(self) -> Floats:
        """(numeric columns, numbers): the unit vector of each number."""
        if self.loadings is None:
            return np.eye(self.count)
        return np.asarray(self.loadings / np.linalg.norm(self.loadings, axis=0))

    @property
    def scales(self) -> Floats:
        return np.array([number.scale for number in self.coding.numbers])

    def table_of(self, rows: Any) -> Table:
        """Read the columns of a DataFrame, an array or a Table as the fit did."""
        if not isinstance(rows, Table):
            numeric = [number.name for number in self.coding.numbers]
            asked = [each.name for each in self.coding.questions]
            rows = Table.with_types(rows, numeric, asked)
        self.coding.check(table := with_questions(rows, self.two_valued, self.heaps))
        return table

    def read(self, rows: Any) -> Observed:
        """Return what the mixture sees of some rows. An unseen or passive answer counts as none."""
        table, questions = self.table_of(rows), self.coding.questions
        numbers = self.standardised(table)
        answers = np.array([x.read(table).clip(max=len(x.categories)) for x in questions], np.int16)
        return Observed(
            numbers if self.loadings is None else self._on_axes(numbers, self.loadings),
            answers.reshape(len(questions), len(table)).T,
            [len(question.categories) for question in questions],
        )

    def standardised(self, table: Table) -> Floats:
        numbers = table.numbers_of([number.name for number in self.coding.numbers])
        numbers = (numbers - [number.mean for number in self.coding.numbers]) / self.scales
        return numbers.clip(-FARTHEST, FARTHEST) if self.is_bounded else numbers

    def _on_axes(self, numbers: Floats, loadings: Floats) -> Floats:
        """Place a row with gaps where its other numbers predict, as probabilistic PCA does."""
        missing = np.isnan(numbers)
        numbers[missing] = 0
        incomplete, axes = np.flatnonzero(missing.any(axis=1)), loadings.shape[1]
        products = np.einsum("ja,jb->jab", loadings, loadings).reshape(len(loadings), -1)
        for strip in strips(len(incomplete), _ROWS_AT_ONCE):
            rows = incomplete[strip]
            known = (~missing[rows] @ products).reshape(-1, axes, axes) + self.noise * np.eye(axes)
            scores = np.linalg.solve(known, (numbers[rows] @ loadings)[:, :, None])[:, :, 0]
            numbers[rows] += missing[rows] * (scores @ loadings.T)
        return np.where(missing.all(axis=1, keepdims=True), np.nan, numbers @ self.vectors)

    def floors(self, table: Table) -> Floats:
        """Return the least variance that a class may have in each number.

        Rounded numbers come in steps. A bell narrower than half a step would put more than all of
        its probability on one value, and be rewarded for finding the rounding.
        """
        numbers = self.standardised(table.take(_some_rows(table)))
        return np.maximum((_steps(numbers.T) / 2) ** 2 @ self.vectors**2, _LEAST_VARIANCE)


def fit_variables(table: Table, axes: int | None, passive: Passive, robust: bool) -> Variables:
    """Choose the variables of a table. `axes` is 0 to keep the numeric columns as they are."""
    two_valued = list(compress(table.numeric, _have_two(table.numbers.T[:, table.weights > 0])))
    heaps = {x: heap for x, heap in _heaps(table).items() if x not in two_valued} if robust else {}
    table = with_questions(table, two_valued, heaps)
    coding = fit_coding(table, table.columns, missing="average", passive=passive)[0]
    if not coding.numbers and not coding.questions:
        raise InputError("No column varies, so there are no classes to find.", "columns")
    coding = replace(coding, numbers=tuple(sorted(coding.numbers, key=lambda x: x.name.lower())))
    names = [number.name for number in coding.numbers]
    axes = MOST_NUMBERS if axes is None else axes
    if not 0 < axes < len(names):
        return Variables(coding, two_valued, heaps, robust)

    analysis = pca(table.without({*table.columns} - {*names}), axes)
    places = {x.name: place for place, x in enumerate(analysis.projection.coding.numbers)}
    variances = np.asarray(analysis.eigenvalues)[:axes]
    noise = max((len(names) - variances.sum()) / (len(names) - len(variances)), _LEAST_VARIANCE)
    vectors = analysis.projection.vectors[[places[name] for name in names], :axes]
    deviations = np.sqrt(np.maximum(variances - noise, _LEAST_VARIANCE))
    return Variables(coding, two_valued, heaps, robust, vectors * deviations, float(noise))


def with_questions(table: Table, two_valued: list[str], heaps: dict[str, float]) -> Table:
    """Return the table with some of its numeric columns read as answers."""
    if not (moved := {*two_valued, *heaps} & {*table.numeric}):
        return table
    names = [name for name in (*two_valued, *heaps) if name in moved]
    numeric = tuple(name for name in table.numeric if name not in moved)
    codes, levels = [*table.codes.T], [*table.levels]
    for name, column in zip(names, table.numbers_of(names).T, strict=True):
        if name in heaps:
            column, values = np.sign(column - heaps[name]), np.array([-1, 0, 1])
            levels.append(tuple(side + as_label(heaps[name]) for side in ("under ", "", "over ")))
        else:
            values = np.unique(column[~np.isnan(column)])
            levels.append(tuple(map(as_label, (values + 0.0).tolist())))
        codes.append(np.where(np.isnan(column), -1, np.searchsorted(values, column)))
    return replace(
        table,
        numbers=table.numbers_of(numeric),
        numeric=numeric,
        codes=np.array(codes, np.int16).T,
        categorical=(*table.categorical, *names),
        levels=tuple(levels),
    )


def _heaps(table: Table) -> dict[str, float]:
    """Find the columns in which one value holds over half of the weight, as 0 does for spending."""
    rows = _some_rows(table)
    columns, weights = table.numbers[rows].T, table.weights[rows]
    order = np.argsort(columns)
    columns, weights = np.take_along_axis(columns, order, 1), weights[order]
    weights *= ~np.isnan(columns)
    totals = weights.sum(axis=1, keepdims=True)
    middles = (2 * weights.cumsum(axis=1) >= totals).argmax(axis=1, keepdims=True)
    medians = np.take_along_axis(columns, middles, 1)
    shares = ratio((weights * (columns == medians)).sum(axis=1), totals[:, 0], 0).round(6)
    heaped = np.flatnonzero((shares > 0.5) & (shares < 1))
    return {table.numeric[at]: float(medians[at, 0]) + 0.0 for at in heaped}


def _some_rows(table: Table) -> Indices:
    rows = np.flatnonzero(table.weights)
    return rows[:: 1 + len(rows) // _ROWS_SURVEYED]


def _have_two(columns: Floats) -> Flags:
    low, high = (end.reduce(columns, axis=1, keepdims=True) for end in (np.fmin, np.fmax))
    return (low < high)[:, 0] & ~((low < columns) & (columns < high)).any(axis=1)


def _steps(columns: Floats) -> Floats:
    """Return each column's median gap between a value and the nearest other one; 0 if none."""
    values = np.sort(columns)
    padded = np.pad(values, [(0, 0), (1, 1)], constant_values=np.nan)
    below, above = padded[:, :-2], padded[:, 2:]
    below = np.maximum.accumulate(np.where(below < values, below, -np.inf), axis=1)
    above = np.minimum.accumulate(np.where(above > values, above, np.inf)[:, ::-1], axis=1)
    gaps = np.sort(np.minimum(values - below, above[:, ::-1] - values))
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    middles = (counts - np.array([1, 0])) // 2
    medians = np.take_along_axis(gaps, middles, axis=1).mean(axis=1)
    return np.where(np.isfinite(medians), medians, 0)
