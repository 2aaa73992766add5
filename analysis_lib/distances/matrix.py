"""The matrix of distances between distinct cases."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, Matrix
from analysis_lib.compute.threads import strips
from analysis_lib.data.cases import Cases, WeightType
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.square import checked_square
from analysis_lib.distances.ticks import common_unit


@dataclass(frozen=True, eq=False)
class Distances:
    """Dissimilarities between rows, stored once per pair of distinct cases."""

    matrix: Matrix
    """(distinct cases, distinct cases), in ticks."""
    cases: Cases
    unit: float = 1.0
    euclidean: bool = False
    """Whether cases are points of a Euclidean space; Ward and its kin then square distances."""

    def __post_init__(self) -> None:
        # Always read-only, as a memory map is, so that each kernel is compiled once.
        matrix = np.ascontiguousarray(self.matrix).view()
        matrix.flags.writeable = False
        object.__setattr__(self, "matrix", matrix)

    @classmethod
    def from_measure(cls, measure: Measure, cases: Cases, out: Matrix | None = None) -> Self:
        """Compute every distance, into `out` (a memory map, say) if it is given."""
        if out is None:
            out = np.empty((len(cases), len(cases)), measure.dtype)
        return cls(measure.fill(out), cases, measure.unit, measure.euclidean)

    @classmethod
    def from_matrix(
        cls,
        square: Any,
        weights: ArrayLike | None = None,
        *,
        ids: ArrayLike | None = None,
        euclidean: bool = False,
        weight_type: WeightType | None = None,
    ) -> Self:
        """Take distances that were computed elsewhere.

        Parameters
        ----------
        square : (rows, rows) array or DataFrame
            Symmetric, with no negative or missing value and a zero diagonal.
        weights : (rows,) array, optional
        ids : (rows,) array, optional
            Ties go to the first case in the order of these; by default, in the order of the rows.
        euclidean : bool
            Whether these are Euclidean distances, which Ward, centroid and median then square.
        """
        values = checked_square(square, "distance")
        order = np.arange(len(values)) if ids is None else np.argsort(ids, kind="stable")
        cases = Cases.from_ranks(_ranks_of_twins(values, order), weights, weight_type)
        if not np.array_equal(cases.first_rows, np.arange(len(values))):
            values = values[np.ix_(cases.first_rows, cases.first_rows)]
        matrix, unit = _compact(values)
        return cls(matrix, cases, unit, euclidean)

    def __len__(self) -> int:
        return self.cases.n_rows

    def __repr__(self) -> str:
        return f"<Distances: {len(self):,} rows, {len(self.cases):,} distinct>"

    def between(self, rows: Selection, columns: Selection) -> Matrix:
        """Return the ticks from some distinct cases to others."""
        if isinstance(rows, slice) or isinstance(columns, slice):
            return self.matrix[rows, columns]
        return self.matrix[np.ix_(rows, columns)]

    def to_numpy(self) -> Floats:
        """Return the square matrix, with one row and one column per input row."""
        ticks = self.between(self.cases.of_row, self.cases.of_row)
        per_unit = 1 / self.unit  # 3 / 10 is 0.3, whereas 3 * 0.1 is not
        return ticks / per_unit if per_unit % 1 == 0 else ticks * self.unit


def _ranks_of_twins(values: Floats, order: Indices) -> Indices:
    """Rank rows by `order`, giving one rank to rows that are equally far from everything."""
    ranks = np.argsort(order)
    firsts: dict[int, list[int]] = {}
    for row in order[(values == 0).sum(axis=1)[order] > 1]:
        alike = firsts.setdefault(hash(values[row].tobytes()), [])
        twin = next((first for first in alike if np.array_equal(values[first], values[row])), None)
        if twin is None:
            alike.append(row)
        else:
            ranks[row] = ranks[twin]
    return np.unique(ranks, return_inverse=True)[1]


def _compact(values: Floats) -> tuple[Matrix, float]:
    """Store a matrix in 16 bits if that loses nothing."""
    unit = common_unit(values[:: max(1, len(values) // 64)])
    if unit is None or values.max() / unit > np.iinfo(np.uint16).max:
        return values, 1.0
    ticks = np.empty(values.shape, np.uint16)
    for rows in strips(len(values), 64):
        exact = values[rows] / unit
        ticks[rows] = np.rint(exact)
        if np.abs(exact - ticks[rows]).max() > 1e-10:
            return values, 1.0
    return ticks, unit
