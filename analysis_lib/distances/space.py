"""Cases with a dissimilarity: all that clustering knows of any kind of data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.measure import Measure


@dataclass(frozen=True, eq=False)
class Space:
    """A measure between cases, with their coordinates if it is Euclidean."""

    cases: Cases
    measure: Measure
    points: Points | None = None
    stored: Distances | None = None
    """The full matrix, if it has been computed already."""
    analysis: Any = None
    """The factorial analysis on whose axes the points lie."""
    projection: Any = None
    """The `Projection` that turns the data's own rows into the points."""
    data: Any = None
    """The sequences or the table that are measured."""

    @classmethod
    def of_distances(cls, distances: Distances) -> "Space":
        dtype, unit = distances.matrix.dtype, distances.unit
        measure = Measure(distances.between, dtype, unit, distances.euclidean)
        return cls(distances.cases, measure, stored=distances)

    @cached_property
    def distances(self) -> Distances:
        """The full matrix. Only what cannot do without it should ask."""
        if self.stored is not None:
            return self.stored
        return Distances.from_measure(self.measure, self.cases)

    def with_matrix(self, distances: Distances) -> "Space":
        """Return the same space, reading its distances from a matrix instead of computing them."""
        measure = replace(self.measure, between=distances.between)
        return replace(self, measure=measure, stored=distances)

    def of_rows(self, rows: Indices, weights: ArrayLike | None = None) -> "Space":
        """Return some rows, with their own weights or others. Nothing is estimated anew."""
        kept, ranks = np.unique(self.cases.of_row[rows], return_inverse=True)
        weights = self.cases.row_weights[rows] if weights is None else weights
        cases = Cases.from_ranks(ranks, weights, self.cases.weight_type)
        kept, between = kept[ranks[cases.first_rows]], self.measure.between
        measure = replace(self.measure, between=lambda some, more: between(kept[some], kept[more]))
        points = None if self.points is None else Points(self.points.coordinates[kept], cases)
        return Space(cases, measure, points)
