"""Correspondence analysis: the principal axes of row profiles under the chi-square distance."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.cases import WeightType, as_counts
from analysis_lib.data.frames import ByRow, labelled
from analysis_lib.data.tables.table import Table, as_frame
from analysis_lib.errors import InputError, listing, look_up
from analysis_lib.factorial.analysis import Columns, Factorial, prepared
from analysis_lib.factorial.axes import unrelated_margins
from analysis_lib.factorial.coding import Coding, Number, Repairs, checked_counts
from analysis_lib.factorial.counts import correction_of
from analysis_lib.factorial.points import NamedPoints
from analysis_lib.sampling.design_effects import RaoScott

NORMALISATIONS = {
    "symmetrical": (0.5, 0.5),
    "row_principal": (1.0, 0.0),
    "column_principal": (0.0, 1.0),
    "principal": (1.0, 1.0),
}
"""The power of the singular values that stretches the rows, and the columns."""


class Independence(NamedTuple):
    """Pearson's test that rows and columns are unrelated; its p-value allows for the weights."""

    chi2: float
    df: int
    p_value: float
    cramers_v2: float
    """The inertia over its greatest possible value, min(rows, columns) - 1."""
    sparse_cells: int
    """Cells whose expected count is under 5; the p-value is doubtful if they are many."""


@dataclass(frozen=True, eq=False, repr=False)
class CA(Factorial):
    """A correspondence analysis. Each row weighs its total."""

    method = "ca"
    correction: RaoScott = RaoScott()  # noqa: RUF009 (it is immutable)
    """For counts of unequally weighted people, or of people who are counted several times."""

    @property
    def effective_size(self) -> float:
        """The total of a table of plain counts that is as precise."""
        return self.size / self.correction.effect

    @cached_property
    def _profiles(self) -> Floats:
        counts = self.coding.counts(self.table)
        return ratio(counts, counts.sum(axis=1, keepdims=True))

    def _by_cell(self, values: Floats) -> Any:
        return (
            labelled(values, self.table.row_index, self.coding.names) if self.labelled else values
        )

    @property
    def row_profiles(self) -> ByRow:
        """(rows, columns): each row over its total."""
        return self._by_cell(self._profiles)

    @property
    def counts(self) -> ByRow:
        """(rows, columns): the table as analysed, with zeros in supplementary rows."""
        return self._by_cell(np.nan_to_num(self._profiles) * self.table.weights[:, None])

    @property
    def column_masses(self) -> Floats:
        return np.array([number.mean for number in self.coding.numbers])

    @property
    def column_profiles(self) -> ByRow:
        """(rows, columns): each column over its total."""
        return (counts := self.counts) / counts.sum(axis=0)

    @property
    def expected(self) -> ByRow:
        """(rows, columns): the counts under independence."""
        return self._by_cell(np.outer(self.table.weights, self.column_masses))

    @property
    def attractions(self) -> ByRow:
        """(rows, columns): observed over expected; above 1, a row and a column attract."""
        return self.row_profiles / self.column_masses

    @property
    def _shape(self) -> tuple[int, int]:
        return int(np.count_nonzero(self.row_masses)), len(self.coding.numbers)

    @cached_property
    def independence(self) -> Independence:
        height, width = self._shape
        chi2, df = self.size * self.inertia, (height - 1) * (width - 1)
        expected = np.asarray(self.expected)[self.row_masses > 0] / max(self.correction.effect, 1)
        sparse = int((expected < 5 - 1e-9).sum())
        strength = self.inertia / (min(height, width) - 1)
        return Independence(chi2, df, self.correction.p_value(chi2, df), strength, sparse)

    @cached_property
    def chance_eigenvalues(self) -> Floats:
        """What each eigenvalue would exceed one time in 20 under independence."""
        return unrelated_margins(self._shape, self.effective_size, self.seed)

    @property
    def singular_values(self) -> Floats:
        return np.sqrt(self.eigenvalues)

    @cached_property
    def singular_value_covariances(self) -> Floats:
        """(axes, axes): by the delta method, as in SPSS."""
        rows, columns = self._scaled(0, 0)
        halves = np.sqrt(self.variances) / 2
        covariances = np.zeros((self.axes, self.axes))
        for counts, column in zip(np.asarray(self.counts).T, columns, strict=True):
            slopes = rows * column - halves * (rows**2 + column**2)
            covariances += (slopes.T * counts) @ slopes
        return covariances / (self.size * self.effective_size)

    @property
    def singular_value_deviations(self) -> Floats:
        return np.sqrt(self.singular_value_covariances.diagonal())

    @cached_property
    def columns(self) -> NamedPoints:
        """The active columns, in principal coordinates."""
        return replace(
            self._profiles_of(self.coding.names),
            contributions=self.vectors**2,
            masses=self.column_masses,
            inertias=self.column_variances,
        )

    @cached_property
    def _active(self) -> Columns:
        return self._as_categories(self.columns)

    @cached_property
    def supplementary(self) -> Columns:
        """The supplementary columns, as `categories` in principal coordinates."""
        return self._as_categories(self._profiles_of(list(self._supplementary)))

    def _as_categories(self, columns: NamedPoints) -> Columns:
        nothing = np.empty((0, self.axes))
        return Columns(NamedPoints((), nothing, nothing), columns, {})

    def _profiles_of(self, names: list[str]) -> NamedPoints:
        """Place columns by the transition formula: at the mean of the standard row coordinates."""
        row_weights = ratio(self.table.weights, self.coding.counts(self.table).sum(axis=1), 0)
        counts = checked_counts(self.table, names).T * row_weights
        profiles = ratio(counts, counts.sum(axis=1, keepdims=True), 0)
        coordinates = profiles @ self._row_coordinates / np.sqrt(self.variances)
        squared_norms = ratio((profiles - self.row_masses) ** 2, self.row_masses, 0).sum(axis=1)
        return NamedPoints(
            tuple(names), coordinates, ratio(coordinates**2, squared_norms[:, None], 0)
        )

    def coordinates(self, normalisation: str = "symmetrical") -> tuple[ByRow, Any]:
        """Return the coordinates of the rows and of the columns.

        The normalisation is `symmetrical` (SPSS's default), `row_principal`, `column_principal`
        or `principal` (FactoMineR's).
        """
        rows, columns = self._scaled(*look_up(NORMALISATIONS, normalisation, "normalisation"))
        return self._by_row(rows), self._by_column(columns)

    def _scaled(self, row_power: float, column_power: float) -> tuple[Floats, Floats]:
        singular = np.sqrt(self.variances)
        return (
            self._row_coordinates * singular ** (row_power - 1),
            self.columns.coordinates * singular ** (column_power - 1),
        )

    def order(self, axis: int = 0) -> tuple[Indices, Indices]:
        """Sort the rows and the columns along an axis, which gathers attractions on a diagonal."""
        rows, columns = self._scaled(1, 1)
        return rows[:, axis].argsort(kind="stable"), columns[:, axis].argsort(kind="stable")


def ca(
    data: Any,
    axes: int | None = None,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
    supplementary: Iterable[object] = (),
    supplementary_rows: Iterable[object] = (),
    seed: int = 0,
) -> CA:
    """Find the principal axes of a table of counts (Benzecri 1973).

    Parameters
    ----------
    data : (rows, columns) DataFrame, array or Table
        Counts; `cross_table` and `multiple_choice_table` make them from answers, and
        pass on what the test of independence needs to know of the people's weights.
        Empty columns are left out, and empty rows lie at the centre.
    weights : (rows,) array, optional
        These multiply the counts of each row; sampling weights are first given a mean of 1.

    The other parameters are those of `pca`.

    Returns
    -------
    CA
        With `eigenvalues`, `rows`, `columns`, `independence` and `coordinates()`.
    """
    correction = correction_of(data)
    if not isinstance(data, Table):
        data = Table.with_types(data, as_frame(data).columns.tolist())
    table, active, others = prepared(
        data, weights, weight_type, (), supplementary, supplementary_rows
    )
    if table.categorical:
        raise InputError(
            f"CA needs counts, but there are categories in {listing(table.categorical)}. "
            "Cross two such columns with `cross_table`, or use mca.",
            "method",
        )
    counts = checked_counts(table, active)
    copies = as_counts(table.weights, table.frequency)
    row_totals, totals = counts.sum(axis=1) * copies, copies @ counts
    if min(np.count_nonzero(row_totals), np.count_nonzero(totals)) < 2:
        raise InputError("CA needs counts in at least two rows and two columns.", "columns")
    masses = dict(zip(active, (totals / totals.sum()).tolist(), strict=True))
    numbers = tuple(Number(name, mass, mass**0.5) for name, mass in masses.items() if mass)
    empty_rows = table.row_names[(row_totals == 0) & (table.weights > 0)]
    repairs = Repairs(empty=[*map(str, empty_rows), *(name for name in active if not masses[name])])
    if not table.frequency and np.ptp(copies[copies > 0]):
        own = RaoScott.of(counts * copies[:, None], counts * copies[:, None] ** 2)
        correction = RaoScott(*np.multiply(correction, own).tolist())
    table = table.reweighted(row_totals, "frequency")
    fitted = CA.fit(table, Coding(numbers, profiles=True), repairs, others, axes, seed)
    return replace(fitted, correction=correction)
