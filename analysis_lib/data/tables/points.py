"""Cases as points of a Euclidean space."""

from dataclasses import dataclass, is_dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, frozen
from analysis_lib.data.cases import Cases, WeightType, content_ranks
from analysis_lib.data.frames import index_of
from analysis_lib.errors import InputError, wrong_kind


@dataclass(frozen=True, eq=False)
class Points:
    """Coordinates, stored once per distinct case."""

    coordinates: Floats
    """(distinct cases, axes)."""
    cases: Cases
    axis_names: Any = None
    """The columns of the DataFrame that the coordinates came from, if they did."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "coordinates", frozen(np.asarray(self.coordinates, np.float64)))

    @classmethod
    def from_array(
        cls, rows: Any, weights: ArrayLike | None = None, weight_type: WeightType | None = None
    ) -> Self:
        """Pool the identical rows of an array or a frame of numbers."""
        values = checked_coordinates(rows, "row")
        cases = Cases.from_ranks(content_ranks(values), weights, weight_type, index_of(rows))
        return cls(values.take(cases.first_rows, axis=0), cases, getattr(rows, "columns", None))

    @classmethod
    def of(
        cls, points: Any, weights: ArrayLike | None = None, weight_type: WeightType | None = None
    ) -> "Points":
        """Accept what a public function was given: points, or rows with their weights."""
        if not isinstance(points, Points):
            made = cls.from_array(points, weights, weight_type)
            if len(made) == made.coordinates.shape[1]:
                refuse_distances(made.to_numpy())
            return made
        if weights is not None or weight_type not in (None, points.cases.weight_type):
            raise InputError(
                "These points already carry weights. Give them to Points.from_array.", "weights"
            )
        return points

    @classmethod
    def unpooled(
        cls, rows: Any, weights: ArrayLike | None = None, weight_type: WeightType | None = None
    ) -> Self:
        """Take each row as a case, which spares a sort where nothing depends on their order."""
        refuse_distances(values := checked_coordinates(rows, "row"))
        cases = Cases.from_ranks(np.arange(len(values)), weights, weight_type)
        return cls(values if cases.row_weights.all() else values[cases.first_rows], cases)

    def __len__(self) -> int:
        return self.cases.n_rows

    def __repr__(self) -> str:
        axes = self.coordinates.shape[1]
        return f"<Points: {len(self):,} rows, {len(self.cases):,} distinct, {axes} axes>"

    @property
    def fitted(self) -> Floats:
        """The coordinates of the cases that take part in a fit."""
        return self.coordinates[: len(self.cases.weights)]

    def to_numpy(self) -> Floats:
        """Return the coordinates of every input row."""
        return self.coordinates[self.cases.of_row]


def refuse_distances(values: Floats) -> None:
    """Refuse what can only be a matrix of distances: square, symmetric, with a diagonal of 0."""
    if len(values) != values.shape[1] or len(values) < 3 or values.min() < 0:
        return
    if values.diagonal().max() < 1e-6 * values.max() and np.allclose(values, values.T):
        raise InputError(
            "This is a matrix of distances, but coordinates are needed here. Give it to "
            "al.Distances.from_matrix, and that to al.hierarchical or al.pam. If its columns "
            "really are coordinates, say so with al.Points.from_array.",
            "points",
        )


def checked_coordinates(rows: Any, noun: str, key: str | None = None) -> Floats:
    """Return rows of finite numbers as a matrix, or say which cell is wrong."""
    if rows is None or isinstance(rows, str) or is_dataclass(rows):
        wanted = "a DataFrame or an array of numbers, such as the row_coordinates of al.famd"
        raise wrong_kind(key or "points", rows, wanted)
    try:
        values = np.asarray(rows, np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(
            f"Each {noun} must hold the same count of numbers, and nothing else. "
            "Turn categories into coordinates with mca or famd.",
            key,
        ) from None
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or not values.size:
        raise InputError(f"Give a table with at least one {noun} and one column.", key)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        found = "missing" if np.isnan(values[row, column]) else "infinite"
        if hasattr(rows, "columns"):
            row, column = rows.index[row], f'"{rows.columns[column]}"'
        raise InputError(
            f"Column {column} is {found} in {noun} {row}. Fill it in, or leave the {noun} out.", key
        )
    return values
