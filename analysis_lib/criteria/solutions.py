"""A solution: one partition of the sweep, with all that was measured on it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.clustering.tree import Tree

EXACT_UP_TO = 5000
"""Distinct cases. Above, unless an algorithm needs a matrix, indices come from samples."""

# How each index picks a solution: by its largest value (1), its smallest (-1), or not at all (0).
DIRECTIONS = {
    "PBC": 1,
    "HG": 1,
    "HGSD": 1,
    "HC": -1,
    "ASW": 1,
    "ASWw": 1,
    "CH": 1,
    "CHsq": 1,
    "R2": 0,  # it grows with k whatever the data
    "R2sq": 0,
    "Lerman": 1,
    "DeLaVega": 1,
    "CCC": 1,  # only where cases have coordinates
    "BIC": -1,  # this and the next only for mixtures
    "ICL": -1,
}


@dataclass(frozen=True, eq=False)
class Solution:
    """Clusters, numbered from 0 by decreasing weight, and their quality."""

    distance: str
    algorithm: str
    labels: Indices
    indices: dict[str, float]
    silhouettes: Floats
    """The ASWw silhouette of each row. Where indices are estimates, only the chosen one has it."""
    medoids: Indices
    """The most central row of each cluster."""
    shares: Floats
    """Each cluster's share of the weight."""
    names: tuple[str, ...] = ()
    errors: dict[str, float] = field(default_factory=dict)
    """The standard error of each index that is estimated from samples."""
    centres: Floats | None = None
    """The points around which the algorithm formed the clusters, if it did."""
    is_around_medoids: bool = False
    probabilities: Floats | None = None
    """(rows, k): each row's degree of membership, if the algorithm gives one."""
    model: Any = None

    @property
    def is_estimated(self) -> bool:
        return bool(self.errors)

    @property
    def k(self) -> int:
        return len(self.shares)

    @property
    def key(self) -> tuple[str, str, int]:
        return self.distance, self.algorithm, self.k

    @property
    def titles(self) -> list[str]:
        """What figures and tables call each cluster: its number and its name."""
        plain = [f"Cluster {n}" for n in range(1, self.k + 1)]
        named = enumerate(zip(plain, self.names or plain, strict=True), 1)
        return [name if name == bare else f"{n}. {name}" for n, (bare, name) in named]

    def cluster_silhouettes(self, row_weights: Floats) -> Floats:
        """Return the weighted mean silhouette of each cluster."""
        if not len(self.silhouettes):
            return np.full(self.k, np.nan)
        totals = np.bincount(self.labels, self.silhouettes * row_weights)
        return ratio(totals, np.bincount(self.labels, row_weights))


@dataclass(frozen=True, eq=False)
class Run:
    """What one algorithm made of one distance."""

    solutions: list[Solution]
    tree: Tree | None
    details: Any = None
