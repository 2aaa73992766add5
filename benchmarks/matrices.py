"""Seeded distance matrices, and the binary files in which the peers get them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.spatial.distance import pdist, squareform

import analysis_lib as al
from benchmarks.careers import MANUAL_COSTS, careers
from benchmarks.shapes import SHAPES

_NAMES = {
    "whole": "careers, whole-number costs",
    "real": "careers, real costs",
    "points": "points",
    "duplicates": "sequences, mostly duplicates",
}


def points(n: int) -> Any:
    """Return points of 8 dimensions, in 6 classes that overlap."""
    random = np.random.default_rng(1)
    return random.normal(size=(n, 8)) + random.normal(size=(6, 8))[random.integers(6, size=n)]


@dataclass(frozen=True)
class MatrixShape:
    """Distances that are computed on first use. Whole-number costs tie heavily, points never."""

    folder: Path
    kind: Literal["whole", "real", "points", "duplicates"]
    n: int = SHAPES["mostly duplicates"].rows
    weighted: bool = True

    def __str__(self) -> str:
        return f"{self.n:,} {'weighted ' * self.weighted}{_NAMES[self.kind]}"

    @cached_property
    def careers(self) -> tuple[Any, Path, Any]:
        return careers(self.n, self.folder)

    def _of_mean_one(self, weights: Any) -> Any:
        """The peers read weights as counts, where we give sampling weights a mean of 1."""
        return weights / weights.mean() if self.weighted else None

    @cached_property
    def distances(self) -> Any:
        if self.kind == "points":
            weights = self._of_mean_one(np.random.default_rng(2).lognormal(0, 0.3, self.n))
            return al.Distances.from_matrix(
                squareform(pdist(points(self.n))), weights, euclidean=True
            )
        frame = SHAPES["mostly duplicates"].frame if self.kind == "duplicates" else self.careers[0]
        sequences = al.Sequences.from_wide(
            frame.filter(regex=r"^[mp]\d"), self._of_mean_one(frame.weight)
        )
        costs = {"substitution": "trate", "indel": 1} if self.kind == "real" else MANUAL_COSTS
        return al.sequence_distances(sequences, "om", **costs)

    @cached_property
    def by_row(self) -> dict[str, Any]:
        """A peer's arguments: a file of doubles with the square matrix, and the weights."""
        path = self._written("rows", self.distances.to_numpy())
        return {"path": path, "weights": self.distances.cases.row_weights}

    @cached_property
    def by_case(self) -> dict[str, Any]:
        """The same for distinct cases, since a careful user of a peer would pool the rows."""
        path = self._written("cases", self.distances.matrix * self.distances.unit)
        return {"path": path, "weights": self.distances.cases.weights}

    @cached_property
    def triangle(self) -> dict[str, Any]:
        """A file with each pair of distinct cases once, in the order of SciPy and of R."""
        ticks = squareform(self.distances.matrix, checks=False)
        return {"path": self._written("triangle", ticks * self.distances.unit)}

    def _written(self, layout: str, values: Any) -> Path:
        values.tofile(path := self.folder / f"{self.kind}-{self.n}-{self.weighted}-{layout}.bin")
        return path
