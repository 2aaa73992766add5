"""The matrix of distances between distinct cases."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Matrix, frozen
from analysis_lib.data.cases import Cases, WeightType
from analysis_lib.data.frames import aligned, index_of
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.square import as_square, checked_square
from analysis_lib.distances.ticks import common_unit
from analysis_lib.errors import InputError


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
        object.__setattr__(self, "matrix", frozen(self.matrix))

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
        from analysis_lib.distances.kernels.given_matrix import among, rank_twins

        values, index = as_square(square, "distance"), index_of(square)
        order = (
            np.arange(len(values))
            if ids is None
            else np.argsort(np.asarray(aligned(ids, index, "ids")), kind="stable")
        )
        if len(order) != len(values):
            raise InputError(
                f"There are {len(order):,} ids for {len(values):,} rows. Give one per row.", "ids"
            )
        ranks = np.empty_like(order)
        while not (count := rank_twins(values.view(np.uint64), order, ranks)):
            values = checked_square(square, "distance")  # mends roundings, and refuses the rest
        cases = Cases.from_ranks(ranks, weights, weight_type, index)
        if is_as_given := count == len(values) and ids is None and cases.of_row is ranks:
            distinct = values
        else:
            among(values, cases.first_rows, distinct := np.empty((count, count)))
        matrix, unit = _compact(distinct) or (distinct.copy() if is_as_given else distinct, 1.0)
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

    def to_frame(self) -> Any:
        """Return the square matrix as a DataFrame, with the index of the data on both sides."""
        import pandas as pd

        return pd.DataFrame(self.to_numpy(), self.cases.row_index, self.cases.row_index)

    def to_numpy(self) -> Floats:
        """Return the square matrix, with one row and one column per input row."""
        ticks = self.between(self.cases.of_row, self.cases.of_row)
        per_unit = 1 / self.unit  # 3 / 10 is 0.3, whereas 3 * 0.1 is not
        return ticks / per_unit if per_unit % 1 == 0 else ticks * self.unit


def _compact(values: Floats) -> tuple[Matrix, float] | None:
    """Return a matrix in 16 bits, and their unit, if that loses nothing."""
    from analysis_lib.distances.kernels.given_matrix import count_ticks

    sample, tried = values[0], None
    while (unit := common_unit(sample)) and unit != tried:
        ticks = np.empty(values.shape, np.uint16)
        if (misfit := count_ticks(values, unit, ticks)) < 0:
            return ticks, unit
        sample, tried = np.append(sample, values[misfit]), unit
    return None
