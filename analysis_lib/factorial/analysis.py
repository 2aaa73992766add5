"""What every factorial method does and returns: the principal axes of weighted, coded rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, ratio
from analysis_lib.data.cases import WeightType
from analysis_lib.data.frames import ByRow, on_axes
from analysis_lib.data.tables.table import Table, known_names
from analysis_lib.errors import InputError
from analysis_lib.factorial.axes import AxisRules, axis_rules, unrelated_variables
from analysis_lib.factorial.coded import Coded
from analysis_lib.factorial.coding import Coding, Repairs, fit_coding
from analysis_lib.factorial.eigen import principal_axes, principal_axes_of_rows
from analysis_lib.factorial.points import NamedPoints, category_points, correlation_ratios
from analysis_lib.factorial.projection import Placed, Projection
from analysis_lib.printing import Printable
from analysis_lib.sampling.design_effects import effective_size, gap_effects

_NO_INERTIA = 1e-24
_FEW_ROWS = 3000  # up to which one product of matrices beats counting the answers


class Columns(NamedTuple):
    """The numeric variables and the categories of some columns, on the axes."""

    variables: NamedPoints
    categories: NamedPoints
    eta2: dict[str, Floats]
    """By question, the share of each axis's variance that lies between its categories."""


@dataclass(frozen=True, eq=False, repr=False)
class Factorial(Printable):
    """A factorial analysis. All but the eigendecomposition is computed when first asked for.

    Arrays about rows have one line per input row. Supplementary rows are those of weight 0.
    From a DataFrame come DataFrames, whose columns are `axis_1`, `axis_2` and so on.
    """

    method: ClassVar[str]
    _categories_as_columns: ClassVar[bool] = False
    _further_axes: ClassVar[int] = 0

    eigenvalues: Floats
    """The variance along every axis that has some, whether it is kept or not."""
    _leading: Floats
    """The first eigenvectors, or all of them."""
    _covariances: Floats | None
    """None if the axes were found without them."""
    coding: Coding
    repairs: Repairs
    size: float
    """The sum of frequency weights, or else the rows that weigh something."""
    _table: Table | None
    _supplementary: tuple[str, ...] = ()
    _axes: int | None = None
    seed: int = 0
    labelled: bool = False
    """Whether coordinates, loadings and scores are DataFrames, with the labels of the data."""

    def __post_init__(self) -> None:
        _check_axes(self._axes)

    @classmethod
    def fit(
        cls,
        table: Table,
        coding: Coding,
        repairs: Repairs,
        supplementary: Iterable[str],
        axes: int | None,
        seed: int,
    ) -> Self:
        """Decompose the weighted covariances of a table's coded rows."""
        if not coding.names:
            raise InputError(
                "No column varies among the rows that weigh something, so there is no axis.",
                "columns",
            )
        _check_axes(axes)
        coded = coding.apply(table)
        values, vectors, covariances = _decomposed(coded, table.weights, coding, axes)
        if coding.profiles and values.sum() < _NO_INERTIA:
            raise InputError("All rows have the same profile, so there is no axis.", "columns")
        fitted = values, vectors, covariances, coding, repairs, table.size, table
        result = cls(*fitted, tuple(supplementary), axes, seed)
        vars(result)["_row_coordinates"] = coded.projected(result.vectors)  # `coded` is at hand
        return result

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        headline = (
            f"{self.method.upper()}: n = {self.size:,.0f}; {self.axes} of {len(self.eigenvalues)} "
            f"axes kept, with {self.shares[: self.axes].sum():.1%} of the inertia."
        )
        columns = {"eigenvalue": self.variances, "share": self.shares[: self.axes]}
        frame = pd.DataFrame(columns, pd.RangeIndex(1, self.axes + 1, name="axis"))
        return " ".join([headline, *self.notes]), frame.assign(cumulative=frame.share.cumsum())

    @cached_property
    def covariances(self) -> Floats:
        """Of the coded columns: the correlations in PCA, the centred Burt table in MCA."""
        if self._covariances is not None:
            return self._covariances
        coded = self.coding.apply(self.table)
        return coded.covariances(coded, self.row_masses)

    @cached_property
    def column_variances(self) -> Floats:
        """The diagonal of `covariances`, which a wide table can give without the rest."""
        if self._covariances is not None:
            return self._covariances.diagonal()
        return self.row_masses @ self.coding.apply(self.table).spelt_out() ** 2

    @property
    def notes(self) -> list[str]:
        """What a reader should know about the data and the fit, in sentences."""
        notes = self.repairs.sentences()
        if self._axes and self._axes > self.axes:
            notes.append(f"{self._axes} axes were asked for, but the data have {self.axes}.")
        return notes

    @property
    def table(self) -> Table:
        """The rows, with the weights that the fit gave them."""
        if self._table is None:
            raise InputError("Correlations alone place no row. Give the rows themselves to `pca`.")
        return self._table

    @property
    def row_index(self) -> Any:
        """The index of the DataFrame that the rows came from, if they did."""
        return None if self._table is None else self._table.row_index

    @cached_property
    def effective_size(self) -> float:
        """The n of tests: the size of an unweighted sample that is as precise."""
        if self._table is None:
            return self.size
        return effective_size(self.table.weights, self.table.frequency)

    @property
    def inertia(self) -> float:
        return float(self.eigenvalues.sum())

    @property
    def shares(self) -> Floats:
        """Each axis's share of the inertia."""
        return self.eigenvalues / self.inertia

    @cached_property
    def chance_eigenvalues(self) -> Floats:
        """What each eigenvalue would exceed one time in 20 if the variables were unrelated."""
        variances = self.column_variances[: len(self.coding.numbers)]
        variables = [(1, variance) for variance in variances] + self._question_spreads
        return unrelated_variables(variables, self.effective_size, self.seed)

    @property
    def _question_spreads(self) -> list[tuple[int, float]]:
        """Each question's dimensions, and its variance in each, which averaged answers lessen."""
        sizes = [len(each.shares) for each in self.coding.questions]
        parts = np.split(self.column_variances, np.cumsum([len(self.coding.numbers), *sizes]))
        pairs = zip(self.coding.questions, parts[1:-1], strict=True)
        return [spread for question, part in pairs for spread in question.spreads(part.sum())]

    @cached_property
    def rules(self) -> AxisRules:
        """The number of axes that each of the usual rules would keep."""
        return axis_rules(self.eigenvalues, self.chance_eigenvalues)

    @property
    def axes(self) -> int:
        """The number of axes kept."""
        wanted = self._axes or self.rules.for_clustering + self._further_axes
        return min(int(wanted), len(self.eigenvalues))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Return the same analysis, with new names for some columns."""
        if (table := self.table.renamed(names)) is self.table:
            return self
        coding, repairs = self.coding.renamed(names), self.repairs.renamed(names)
        others = tuple(names.get(name, name) for name in self._supplementary)
        return replace(self, coding=coding, repairs=repairs, _table=table, _supplementary=others)

    def keeping(self, axes: int) -> Self:
        """Return the same analysis with another number of axes."""
        return replace(self, _axes=axes)

    @cached_property
    def vectors(self) -> Floats:
        """(coded columns, axes): the eigenvectors kept."""
        found = self._leading if self._leading.shape[1] >= self.axes else self.eigenvectors
        return np.ascontiguousarray(found[:, : self.axes])

    @cached_property
    def eigenvectors(self) -> Floats:
        """(coded columns, eigenvalues): the unit vector of every axis."""
        if self._leading.shape[1] == len(self.eigenvalues):
            return self._leading
        return _decomposed(self.coding.apply(self.table), self.table.weights, self.coding)[1]

    @property
    def variances(self) -> Floats:
        """The eigenvalues of the axes kept."""
        return self.eigenvalues[: self.axes]

    @property
    def projection(self) -> Projection:
        """All that is needed to place new rows; it can be stored as JSON."""
        _ = self.table  # without rows, the means and deviations are unknown
        return Projection(self.coding, self.vectors)

    def transform(self, new: Any) -> ByRow:
        """Return the principal coordinates of new rows: see `Projection.transform`."""
        return self.projection.transform(new)

    def place(self, new: Any) -> Placed:
        """Transform new rows, and flag those with unseen answers or empty cells."""
        return self.projection.place(new)

    @property
    def row_coordinates(self) -> ByRow:
        """(rows, axes): principal coordinates, whose weighted variances are the eigenvalues."""
        return self._by_row(self._row_coordinates)

    @cached_property
    def _row_coordinates(self) -> Floats:
        return self.transform(self.table)

    def _by_row(self, values: Floats) -> Any:
        return on_axes(values, self.row_index if self.labelled else None)

    def _by_column(self, values: Floats) -> Any:
        return on_axes(values, self.coding.names if self.labelled else None)

    @cached_property
    def row_masses(self) -> Floats:
        """Each row's share of the weight: the weights with which to cluster the coordinates."""
        return self.table.weights / self.table.weights.sum()

    @cached_property
    def row_distances(self) -> Floats:
        """Each row's distance to the centre, over all axes."""
        return np.sqrt(self.coding.apply(self.table).squared_norms())

    @cached_property
    def rows(self) -> NamedPoints:
        """The rows, with their cos2 and contributions."""
        squares, masses = self._row_coordinates**2, self.row_masses
        return NamedPoints(
            names=tuple(map(str, self.table.row_names.tolist())),
            coordinates=self._row_coordinates,
            cos2=ratio(squares, self.row_distances[:, None] ** 2, 0),
            contributions=squares * masses[:, None] / self.variances,
            masses=masses,
            inertias=masses * self.row_distances**2,
            _index=self.row_index,
        )

    @property
    def variables(self) -> NamedPoints:
        """The active numeric variables; their coordinates are the loadings."""
        return self._active.variables

    @property
    def categories(self) -> NamedPoints:
        """The active categories, named `question=answer`."""
        return self._active.categories

    @property
    def eta2(self) -> dict[str, Floats]:
        """By active question, the share of each axis's variance between its categories."""
        return self._active.eta2

    @cached_property
    def supplementary(self) -> Columns:
        """The columns that took no part in the fit, placed on its axes; numbers as correlations."""
        coding, _ = fit_coding(self.table, self._supplementary)
        return self._columns(coding, np.ones(len(coding.numbers)))

    @cached_property
    def _active(self) -> Columns:
        count = len(self.coding.numbers)
        placed = self._columns(self.coding, self.column_variances[:count])
        return placed._replace(
            variables=replace(placed.variables, contributions=self.vectors[:count] ** 2),
            categories=replace(placed.categories, contributions=self.vectors[count:] ** 2),
        )

    def _with_active(self, coding: Coding) -> tuple[Floats, Floats]:
        """Return some columns' covariances with the active ones, and the vectors of the axes kept.

        In a wide table both are in the basis of all the axes, which are fewer than its columns.
        """
        if coding is self.coding and self._covariances is not None:
            return self._covariances, self.vectors
        active = self.coding.apply(self.table)
        own = active if coding is self.coding else coding.apply(self.table)
        if self._covariances is not None:
            return own.covariances(active, self.row_masses), self.vectors
        on_all_axes = active.spelt_out() @ self.eigenvectors
        return own.spelt_out().T * self.row_masses @ on_all_axes, self.eigenvectors.T @ self.vectors

    def _columns(self, coding: Coding, variances: Floats) -> Columns:
        """Place coded columns from their covariances with the active ones."""
        count, as_columns = len(coding.numbers), self._categories_as_columns
        covariances, vectors = self._with_active(coding)
        loadings = covariances[:count] @ vectors / np.sqrt(self.variances)
        correlations = loadings / np.sqrt(variances)[:, None]
        names = tuple(number.name for number in coding.numbers)
        sizes = (self.size - 1) / self._design_effects(coding)
        categories = category_points(
            coding, covariances[count:], vectors, self.variances, sizes, as_columns
        )
        spread = np.ones(self.axes) if as_columns else self.variances
        return Columns(
            NamedPoints(names, loadings, correlations**2, correlations=correlations),
            categories,
            correlation_ratios(coding, categories, spread),
        )

    def _design_effects(self, coding: Coding) -> Floats:
        """Return how many times the weights inflate the variance of each category's mean."""
        effects = [np.empty(0)]
        for question in coding.questions:
            weights = self.row_masses * self.size
            codes, count = question.read(self.table), len(question.shares)
            squares = weights if self.table.frequency else weights**2
            sums = (np.bincount(codes, each, count).astype(float) for each in (weights, squares))
            effects.append(gap_effects(*sums)[:count])
        return np.concatenate(effects)


def _check_axes(axes: int | None) -> None:
    if axes is not None and (not isinstance(axes, int | np.integer) or axes < 1):
        raise InputError(f"axes is {axes}, but it must be a whole number from 1.", "axes")


def _decomposed(
    coded: Coded, weights: Floats, coding: Coding, wanted: int | None = None
) -> tuple[Floats, Floats, Floats | None]:
    """Return the eigenvalues, their vectors, and the covariances if it took them."""
    masses, names = weights / weights.sum(), coding.names
    if len(masses) < len(names):
        scaled = coded.spelt_out() * np.sqrt(masses)[:, None]
        return *principal_axes_of_rows(scaled, names, wanted), None
    if len(masses) <= _FEW_ROWS:
        coded = Coded(coded.spelt_out(), ())
    covariances = coded.covariances(coded, masses)
    spans = [question.span() for question in coding.questions]
    return *principal_axes(covariances, names, spans, wanted), covariances


def prepared(
    data: Any,
    weights: ArrayLike | None,
    weight_type: WeightType | None,
    categorical: Iterable[object],
    supplementary: Iterable[object],
    supplementary_rows: Iterable[object],
) -> tuple[Table, list[str], list[str]]:
    """Return the table to analyse, its active columns and its supplementary ones."""
    if isinstance(data, Table):
        known_names(categorical, data.categorical, "categorical")
        table = data.reweighted(weights, weight_type)
    else:
        table = Table.from_frame(data, weights, categorical, weight_type)
    if len(rows := table.rows_named(supplementary_rows, "supplementary_rows")):
        kept = table.weights.copy()
        kept[rows] = 0
        table = table.reweighted(kept)
    others = known_names(supplementary, table.columns, "supplementary")
    return table, [name for name in table.columns if name not in others], others
