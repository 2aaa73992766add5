"""Cases as points of a Euclidean space."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, frozen
from analysis_lib.data.cases import Cases, WeightType, content_ranks
from analysis_lib.errors import InputError


@dataclass(frozen=True, eq=False)
class Points:
    """Coordinates, stored once per distinct case."""

    coordinates: Floats
    """(distinct cases, axes)."""
    cases: Cases

    def __post_init__(self) -> None:
        object.__setattr__(self, "coordinates", frozen(np.asarray(self.coordinates, np.float64)))

    @classmethod
    def from_array(
        cls, rows: Any, weights: ArrayLike | None = None, weight_type: WeightType | None = None
    ) -> Self:
        """Pool the identical rows of an array or a frame of numbers."""
        values = checked_coordinates(rows, "row")
        cases = Cases.from_ranks(content_ranks(values), weights, weight_type)
        return cls(values.take(cases.first_rows, axis=0), cases)

    @classmethod
    def of(cls, points: Any, weights: ArrayLike | None = None) -> "Points":
        """Accept what a public function was given: points, or rows with their weights."""
        if not isinstance(points, Points):
            return cls.from_array(points, weights)
        if weights is not None:
            raise InputError(
                "These points already carry weights. Give them to Points.from_array.", "weights"
            )
        return points

    @classmethod
    def unpooled(cls, rows: Any, weights: ArrayLike | None = None) -> Self:
        """Take each row as a case, which spares a sort where nothing depends on their order."""
        values = checked_coordinates(rows, "row")
        cases = Cases.from_ranks(np.arange(len(values)), weights)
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


def checked_coordinates(rows: Any, noun: str, key: str | None = None) -> Floats:
    """Return rows of finite numbers as a matrix, or say which cell is wrong."""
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
