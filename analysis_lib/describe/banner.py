"""Answers and numbers by cluster, with pairwise tests, as research agencies tabulate them.

Every array has the whole sample first, then each cluster. Tests are two-sided, on effective bases.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from analysis_lib.arrays import Flags, Floats, Indices, ratio

LEVEL = 0.05
SMALL_BASE = 30
"""A cluster with a smaller effective base is compared with no other."""


class Bases(NamedTuple):
    """How many cases answered."""

    unweighted: Floats
    weighted: Floats
    effective: Floats
    """Kish's: the size of an unweighted sample that is as precise."""

    @property
    def are_small(self) -> Flags:
        return self.effective < SMALL_BASE - 1e-9


class Compared(NamedTuple):
    """A share or a mean."""

    values: Floats
    exceeds: Flags
    """(clusters, clusters): whether the first is significantly higher than the second."""


@dataclass(frozen=True, eq=False)
class Banner:
    """Rows with their clusters and weights."""

    labels: Indices
    weights: Floats
    frequency: bool
    k: int

    def among(self, rows: Flags) -> "Banner":
        """Keep some rows, such as those that answered a question."""
        return Banner(self.labels[rows], self.weights[rows], self.frequency, self.k)

    def bases(self) -> Bases:
        weighted = self._sums(self.weights)
        if self.frequency:
            return Bases(weighted, weighted, weighted)
        effective = ratio(weighted**2, self._sums(self.weights**2), undefined=0)
        return Bases(self._sums(self.weights > 0), weighted, effective)

    def shares(self, codes: Indices, n_levels: int) -> Floats:
        """Return (levels, 1 + clusters): the share that gave each answer."""
        cells = np.bincount(codes * self.k + self.labels, self.weights, n_levels * self.k)
        cells = cells.reshape(n_levels, self.k)
        cells = np.column_stack([cells.sum(axis=1), cells])
        return ratio(cells, cells.sum(axis=0))

    def means(self, values: Floats, bases: Bases) -> Compared:
        """Compare means by Welch's t test."""
        means = ratio(self._sums(self.weights * values), bases.weighted)
        squares = self._sums(self.weights * (values - means[1:][self.labels]) ** 2)[1:]
        free = np.maximum(bases.effective[1:] - 1, 0)
        errors = ratio(ratio(squares, bases.weighted[1:]), free)  # squared
        joint, parts = errors[:, None] + errors, ratio(errors**2, free)
        degrees = ratio(joint**2, parts[:, None] + parts, undefined=1)
        margins = stdtrit(degrees, 1 - LEVEL / 2) * np.sqrt(joint)
        return _compared(means, margins, bases)

    def _sums(self, values: Floats | Flags) -> Floats:
        sums = np.bincount(self.labels, values, self.k)
        return np.concatenate([[sums.sum()], sums])


def compared_shares(shares: Floats, bases: Bases) -> Compared:
    """Compare shares by the z test of two proportions, with their pooled variance."""
    sizes = bases.effective[1:]
    counts, both = shares[1:] * sizes, sizes[:, None] + sizes
    pooled = ratio(counts[:, None] + counts, both).clip(0, 1)
    variances = pooled * (1 - pooled) * ratio(both, sizes[:, None] * sizes)
    return _compared(shares, ndtri(1 - LEVEL / 2) * np.sqrt(variances), bases)


def _compared(values: Floats, margins: Floats, bases: Bases) -> Compared:
    own, are_tested = values[1:], ~bases.are_small[1:]
    rounding = 1e-12 * np.abs(own)  # two clusters may both be constant, at one value
    exceeds = own[:, None] - own > margins + rounding
    return Compared(values, exceeds & are_tested & are_tested[:, None])
