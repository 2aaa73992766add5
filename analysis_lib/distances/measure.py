"""A dissimilarity made ready for some cases, and the filling of its matrix."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from analysis_lib.arrays import Indices, Matrix
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.literature import REFERENCES

Selection = slice | Indices
STRIP = 128
"""The columns of a matrix that are computed together."""


@dataclass(frozen=True)
class Measure:
    """How to compute distances between distinct cases. Making one checks, but computes nothing."""

    between: Callable[[Selection, Selection], Matrix]
    """Return the distances, in ticks, from the cases of some rows to those of some columns."""
    dtype: DTypeLike = np.float64
    unit: float = 1.0
    """The distance that one tick stands for."""
    euclidean: bool = False
    fitted: dict[str, Any] = field(default_factory=dict)
    """Options that were estimated from the data, such as costs, as plain numbers and lists."""

    def to_references(self, n_cases: int, references: Indices) -> Matrix:
        """Return the ticks from each of the first `n_cases` cases to a few, on all cores."""
        parts = strips(n_cases, 128 * STRIP)
        return np.concatenate(in_parallel(lambda rows: self.between(rows, references), parts))

    def fill(self, matrix: Matrix) -> Matrix:
        """Write all distances into a contiguous square matrix, computing each pair once."""
        from analysis_lib.distances.kernels.mirror import mirror

        def fill_strip(columns: slice) -> None:
            block = np.ascontiguousarray(
                self.between(slice(0, columns.stop), columns), matrix.dtype
            )
            corner = np.minimum(block[columns], block[columns].T)  # doubles may round differently
            np.fill_diagonal(corner, 0)
            matrix[columns, columns] = corner
            if columns.start:
                mirror(block, np.asarray(matrix), columns.start)

        in_parallel(fill_strip, reversed(strips(len(matrix), STRIP)))
        return matrix


class DistanceMethod(NamedTuple):
    """A distance, and how a paper names it. Its keyword-only parameters are its options."""

    run: Callable[..., Measure]
    sentence: str
    """What follows "Dissimilarities were measured by", in the methods paragraph."""
    source: str = ""
    """The full reference of the work that the sentence cites."""

    @classmethod
    def cited(cls, run: Callable[..., Measure], phrase: str, work: str) -> "DistanceMethod":
        return cls(run, f"{phrase} ({work})", REFERENCES[work])
