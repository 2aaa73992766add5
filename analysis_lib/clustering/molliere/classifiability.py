"""Whether points fall into classes, and how many: Molliere's reading of CCC curves.

One curve proves little, so each is drawn several times and only what recurs is trusted.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices, decreasing_order
from analysis_lib.clustering.ccc import axis_deviations, ccc_from_r2
from analysis_lib.clustering.molliere.algorithms import CLASSES, GROUPS, RUNS
from analysis_lib.clustering.molliere.forms import growing_forms
from analysis_lib.clustering.molliere.group_trees import GroupTrees, sample_of
from analysis_lib.clustering.tree import Tree
from analysis_lib.data.tables.points import Points
from analysis_lib.errors import InputError, check_counts, listing
from analysis_lib.printing import Printable

SAMPLE_CASES = 10_000
MOST_CLASSES, REPEATS, STABLE_RUNS = 20, 4, 20
GOOD_CCC = 2.0  # Sarle's rule of thumb
_QUORUM = 0.75
_SETTLED = 0.9  # the share of their weight that the largest forms keep through five more runs


@dataclass(frozen=True, eq=False, repr=False)
class Curves(Printable):
    """The CCC along several trees, and the numbers of clusters that stand out on each."""

    names: list[str]
    values: Floats
    """(trees, levels), from one cluster upwards; NaN where it is undefined."""
    echoes: Flags
    """The levels at which a mark may only echo a tree's own parameter; these do not vote."""
    sampled: int | None
    """The number of cases in the sample, if one was drawn."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        frame = pd.DataFrame(self.values.T, pd.Index(self.ks, name="k"), self.names)
        return f"CCC curves; numbers of clusters that recur: {self.recurring}", frame

    @property
    def ks(self) -> list[int]:
        return list(range(1, self.values.shape[1] + 1))

    @property
    def marks(self) -> Flags:
        """Each curve's local peaks or, if it has none, its sharpest bend."""
        steps, marks = np.diff(self.values), np.zeros(self.values.shape, bool)
        marks[:, 1:-1] = (steps[:, :-1] > 0) & (steps[:, 1:] <= 0)
        for curve, bends in zip(marks, -np.diff(steps), strict=True):
            if not curve.any() and (bends > 0).any():
                curve[1 + np.nanargmax(bends)] = True
        return marks & ~self.echoes

    @property
    def recurring(self) -> list[int]:
        """The numbers of clusters that three curves in four mark, the highest CCC first."""
        votes, voters = self.marks.sum(axis=0), (~self.echoes).sum(axis=0)
        levels = np.flatnonzero(votes >= np.maximum(_QUORUM * voters, 2))
        heights = np.where(self.marks, self.values, -np.inf).max(axis=0)[levels]
        return (levels[decreasing_order(heights)] + 1).tolist() if len(levels) else []

    @property
    def height(self) -> float:
        """The median of the curves' highest values; NaN if there are too few cases for any."""
        if not self.values[:, 1:].size:
            return np.nan
        return float(np.median(np.fmax.reduce(self.values[:, 1:], axis=1)))


@dataclass(frozen=True, eq=False, repr=False)
class Classifiability(Printable):
    """The reading of repeated runs of `mclas1`, and of `mclas` with several numbers of clusters."""

    mclas1: Curves
    mclas: Curves

    def _overview(self) -> tuple[str, Any]:
        reading = "Classifiable" if self.is_classifiable else "Not classifiable"
        curves = self.mclas1._overview()[1].join(self.mclas._overview()[1], how="outer")
        recurring = listing(self.recurring, quote=False) or "none"
        return f"{reading}: CCC up to {self.height:.1f}; k that recur: {recurring}", curves

    @property
    def height(self) -> float:
        return float(np.fmax(self.mclas1.height, self.mclas.height))

    @property
    def is_classifiable(self) -> bool:
        return self.height > GOOD_CCC

    @property
    def recurring(self) -> list[int]:
        """What recurs in `mclas1`, and then what else does in `mclas`."""
        return list(dict.fromkeys(self.mclas1.recurring + self.mclas.recurring))


@dataclass(frozen=True, eq=False, repr=False)
class Growth(Printable):
    """The strong forms after each further run."""

    counts: Indices
    largest: Floats
    """The share of the weight in the largest forms, as many as a run has clusters."""
    sampled: int | None

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        runs = pd.RangeIndex(1, len(self.counts) + 1, name="runs")
        state = f"settle after {self.settled_at} runs" if self.settled_at else "have not settled"
        frame = pd.DataFrame({"forms": self.counts, "largest": self.largest}, runs)
        return f"The largest strong forms {state}", frame

    @property
    def settled_at(self) -> int | None:
        """The first multiple of five runs after which five more barely wear the largest forms."""
        shares = self.largest[RUNS - 1 :: RUNS]
        steady = np.flatnonzero(shares[1:] >= _SETTLED * shares[:-1])
        return int(steady[0] + 1) * RUNS if len(steady) else None


def classifiability(
    points: Any,
    *,
    groups: int = GROUPS,
    classes: Iterable[int] = range(6, 11),
    runs: int = RUNS,
    most: int = MOST_CLASSES,
    seed: int = 1,
) -> Classifiability:
    """Draw and read the CCC curves of points, up to `most` clusters, as Molliere does.

    Above 10,000 distinct cases this works on a sample.

    Parameters
    ----------
    points : Points, array or DataFrame
    groups : int
        As for `mclas1`, which is run four times.
    classes, runs
        As for `mclas`, which is run once for each number of clusters.

    Returns
    -------
    Classifiability
        With `is_classifiable`, the numbers of clusters that are `recurring`, and the curves.
    """
    check_counts(groups=groups, runs=runs, most=most)
    points, sampled = sample_of(points, SAMPLE_CASES, seed)
    trees, classes = GroupTrees(points, seed), list(classes)
    for k in classes or [0]:
        check_counts(classes=k)
    by_k = {f"K = {k}": ccc_curve(points, trees.tree(trees.forms(k, runs)), most) for k in classes}
    second = _curves(by_k, sampled)
    for echoes, k in zip(second.echoes, dict.fromkeys(classes), strict=True):
        echoes[k - 1 : k + 1] = True
    return Classifiability(repeated_curves(points, seed, sampled, groups, most), second)


def factor_sweep(points: Any, axes: Iterable[int], seed: int = 1) -> dict[int, Curves]:
    """Return the curves of `mclas1` on the first few axes, for each number of them."""
    points, sampled = sample_of(points, SAMPLE_CASES, seed)
    width, found = points.coordinates.shape[1], {}
    for count in axes:
        if not isinstance(count, int | np.integer) or not 1 <= count <= width:
            raise InputError(f"axes holds {count}, but must be from 1 to {width}.", "axes")
        first = Points(points.coordinates[:, :count], points.cases)
        found[count] = repeated_curves(first, seed, sampled)
    return found


def form_growth(
    points: Any, classes: int = CLASSES, runs: int = STABLE_RUNS, seed: int = 1
) -> Growth:
    """Follow the strong forms as k-means runs are added. Those of real clusters stop shrinking."""
    check_counts(classes=classes, runs=runs)
    points, sampled = sample_of(points, SAMPLE_CASES, seed)
    weights, counts, largest = points.cases.weights, [], []
    for forms in growing_forms(GroupTrees(points, seed).runs(classes, runs)):
        sizes = np.sort(np.bincount(forms, weights))
        counts.append(np.count_nonzero(sizes))
        largest.append(sizes[-classes:].sum() / sizes.sum())
    return Growth(np.array(counts), np.array(largest), sampled)


def ccc_curve(points: Points, tree: Tree, most: int = MOST_CLASSES) -> Floats:
    """Return the CCC of each cut of a Ward's tree, from k = 1 to `most` or one per five rows."""
    deviations, n = axis_deviations(points), points.cases.size
    levels = max(min(most, int(n / 5)), 1)
    total, values = (
        points.cases.weights.sum() * np.square(deviations).sum(),
        np.full(levels, np.nan),
    )
    values[0] = 0
    for k, between in enumerate(np.cumsum(tree.criterion[::-1][: levels - 1]) / 2, start=2):
        if between < total * (1 - 1e-9):  # else each cluster is one point
            values[k - 1] = ccc_from_r2(between / total, deviations, n, k)
    return values


def repeated_curves(
    points: Points, seed: int, sampled: int | None, groups: int = GROUPS, most: int = MOST_CLASSES
) -> Curves:
    """Return the curves of `mclas1` from several random starts, on all of these points."""
    trees = GroupTrees(points, seed)
    curves = [ccc_curve(points, trees.tree(each), most) for each in trees.runs(groups, REPEATS)]
    return _curves({f"Run {n + 1}": curve for n, curve in enumerate(curves)}, sampled)


def _curves(named: Mapping[str, Floats], sampled: int | None) -> Curves:
    values = np.array(list(named.values()))
    values = values[:, np.isfinite(values).any(axis=0)]
    return Curves(list(named), values, np.zeros(values.shape, bool), sampled)
