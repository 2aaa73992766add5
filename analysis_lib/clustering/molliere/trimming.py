"""Molliere's more classifiable sub-population: the rows that lie in the larger strong forms.

Trimming carves gaps along the borders that k-means draws, and so makes the CCC positive on any
data. It is therefore set against data without clusters, trimmed in the same way.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import TIE, Flags, Floats, Indices, decreasing_order
from analysis_lib.clustering.ccc import axis_deviations
from analysis_lib.clustering.molliere.algorithms import CLASSES, GROUPS
from analysis_lib.clustering.molliere.classifiability import (
    GOOD_CCC,
    STABLE_RUNS,
    Curves,
    ccc_curve,
    repeated_curves,
)
from analysis_lib.clustering.molliere.forms import strong_forms
from analysis_lib.clustering.molliere.group_trees import GroupTrees, sample_of
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.points import Points
from analysis_lib.errors import check_counts
from analysis_lib.printing import Printable

SAMPLE_CASES = 2_000
_THRESHOLDS = (1, 2, 4)
_FEWEST_CASES = 50
_DRAWS, _DEVIATIONS = 6, 3


@dataclass(frozen=True, eq=False, repr=False)
class SubPopulation(Printable):
    """What is left once the forms of `threshold` rows or fewer are removed."""

    threshold: int
    share: float
    rows: Indices | None
    """The rows that are left, unless a sample was trimmed."""
    curves: Curves
    bar: float
    """The CCC to beat: what the null models may reach, trimmed to this share, and at least 2."""

    def _overview(self) -> tuple[str, Any]:
        reached = f"CCC up to {self.curves.height:.1f}, against a bar of {self.bar:.1f}"
        return f"{self.share:.0%} of the weight is left: {reached}", None

    @property
    def is_evidence(self) -> bool:
        """Whether it beats the null models, and shows the same number of clusters in most runs."""
        return self.curves.height > self.bar and bool(self.curves.recurring)


def sub_populations(points: Any, classes: int = CLASSES, seed: int = 1) -> list[SubPopulation]:
    """Trim points ever harder, as long as enough are left, and draw the curves of `mclas1`.

    The bar to beat is three standard deviations above the mean height of uniform boxes, or of
    Gaussians if that is higher, with the same principal axes and weights. Above 2,000
    distinct cases this works on a sample.
    """
    check_counts(classes=classes)
    points, sampled = sample_of(points, SAMPLE_CASES, seed)
    weights = points.cases.weights
    forms = _stable_forms(points, classes, seed)
    rows_in_form = np.bincount(forms, weights)[forms] * points.cases.size / weights.sum()
    trims = {t: rows_in_form > t * (1 + TIE) for t in _THRESHOLDS}
    trims = {t: kept for t, kept in trims.items() if _FEWEST_CASES <= kept.sum() < len(kept)}
    if not trims:
        return []
    shares = [float(weights[kept].sum() / weights.sum()) for kept in trims.values()]
    bars = np.maximum(_null_heights(points, shares, classes, seed), GOOD_CCC).tolist()
    return [
        SubPopulation(
            threshold,
            share,
            None if sampled else _rows_of(points.cases, kept),
            repeated_curves(_part(points, kept), seed, sampled),
            bar,
        )
        for (threshold, kept), share, bar in zip(trims.items(), shares, bars, strict=True)
    ]


def _stable_forms(points: Points, classes: int, seed: int) -> Indices:
    return strong_forms(GroupTrees(points, seed).runs(classes, STABLE_RUNS))


def _rows_of(cases: Cases, kept: Flags) -> Indices:
    return np.flatnonzero(np.isin(cases.of_row, np.flatnonzero(kept)))


def _part(points: Points, kept: Flags) -> Points:
    cases, rows = points.cases, _rows_of(points.cases, kept)
    of_row = (np.cumsum(kept) - 1)[cases.of_row[rows]]
    return Points(points.fitted[kept], Cases(of_row, cases.row_weights[rows], cases.frequency))


def _null_heights(points: Points, shares: list[float], classes: int, seed: int) -> Floats:
    weights, deviations = points.cases.weights, axis_deviations(points)
    generator, shape = np.random.default_rng([seed, 1]), points.coordinates.shape

    def heights(coordinates: Floats) -> list[float]:
        null = Points(coordinates * deviations, points.cases)
        forms = _stable_forms(null, classes, seed)
        sizes = np.bincount(forms, weights) / weights.sum()
        order = decreasing_order(sizes)
        before = (np.cumsum(sizes[order]) - sizes[order])[np.argsort(order)][forms]
        return [_height(_part(null, before < share * (1 - TIE)), seed) for share in shares]

    boxes = [heights(generator.random(shape)) for _ in range(_DRAWS)]
    gaussians = [heights(generator.normal(size=shape)) for _ in range(_DRAWS)]
    both = np.array([boxes, gaussians])
    return (both.mean(axis=1) + _DEVIATIONS * both.std(axis=1, ddof=1)).max(axis=0)


def _height(points: Points, seed: int) -> float:
    trees = GroupTrees(points, seed)
    return float(np.nanmax(ccc_curve(points, trees.tree(next(trees.runs(GROUPS, 1))))))
