"""What the rank index W says of classes: their cohesion, and Lerman's criterion along a tree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, ratio
from analysis_lib.clustering.molliere.affinities import AGGREGATIONS, POOL_CASES, Affinities
from analysis_lib.clustering.molliere.algorithms import CLASSES, CLOUD_RUNS, KERNEL
from analysis_lib.clustering.molliere.dynamic_clouds import CohesiveForms, cohesive_forms
from analysis_lib.clustering.tree import Tree
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.distances.sums import Cells
from analysis_lib.errors import InputError, check_counts
from analysis_lib.printing import Printable


@dataclass(frozen=True, eq=False, repr=False)
class Cohesion(Printable):
    """One value per cluster, in the order of the labels; NaN for a cluster that a sample missed."""

    values: Floats
    """The sum of W over the cluster's ordered pairs of rows, divided by its weight."""
    mean_ranks: Floats
    """The mean W of those pairs, from -1 (the farthest pairs of all) to 1 (the closest)."""
    sampled: int | None
    """The number of cases in the sample, if one was drawn; `values` are then the sample's."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        sample = f", on a sample of {self.sampled:,} cases" if self.sampled else ""
        frame = pd.DataFrame({"cohesion": self.values, "mean rank": self.mean_ranks})
        return f"Cohesion of {len(frame)} clusters{sample}", frame.rename_axis("cluster")


@dataclass(frozen=True, eq=False, repr=False)
class LermanCurves(Printable):
    """Lerman's criterion along the trees of the cohesive forms. It compares levels: no more."""

    ks: list[int]
    values: dict[str, Floats]
    """For each aggregation function."""
    forms: CohesiveForms
    share: float
    """The part of the weight in those forms, on which the criterion is computed."""
    sampled: int | None

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        frame = pd.DataFrame(self.values, pd.Index(self.ks, name="k"))
        return f"Lerman's criterion, on {self.share:.0%} of the weight", frame

    def changes(self, aggregation: str = "ward") -> Floats:
        """Return what each level gains over the one with a cluster less; NaN for the first."""
        return np.diff(self.values[aggregation], prepend=np.nan)

    def peak(self, aggregation: str = "ward") -> int | None:
        """Return the number of clusters with the highest value, if there is any value."""
        values = self.values[aggregation]
        return self.ks[int(np.nanargmax(values))] if np.isfinite(values).any() else None


def cohesion(space: Space | Distances, labels: ArrayLike, seed: int = 1) -> Cohesion:
    """Measure how tight each cluster is, from the ranks of the distances (Molliere).

    Parameters
    ----------
    space : Distances or Space
    labels : (rows,) array
    seed : int
        For the sample that is drawn above 2,000 distinct cases.

    Returns
    -------
    Cohesion
        With `values` and `mean_ranks`, one for each cluster.
    """
    affinities = Affinities(_as_space(space), seed=seed)
    cells = Cells.of(space.cases, [labels])
    if len(cells.cases) > len(space.cases):
        raise InputError("Some identical rows have different labels. Give them the same one.")
    held, groups = np.unique(cells.labels[0, affinities.pool], return_inverse=True)
    inside, sizes = affinities.totals(groups).diagonal(), np.bincount(groups, affinities.weights)
    values, means = np.full((2, cells.labels.max() + 1), np.nan)
    values[held] = inside / sizes * affinities.pairs
    means[held] = ratio(inside, sizes**2 - np.bincount(groups, affinities.selves))
    return Cohesion(values, means, affinities.sampled)


def lerman_curves(
    space: Space | Distances,
    *,
    classes: int = CLASSES,
    runs: int = CLOUD_RUNS,
    kernel: int = KERNEL,
    sample: int = POOL_CASES,
    most: int = 20,
    seed: int = 1,
) -> LermanCurves:
    """Follow the search of `dynamic_clouds`, whose options these are, from 2 to `most` clusters."""
    check_counts(classes=classes, runs=runs, kernel=kernel, sample=sample)
    affinities = Affinities(_as_space(space), sample, seed)
    forms = cohesive_forms(affinities, classes, runs, kernel, seed)
    ks = list(range(2, min(most, len(forms.sizes)) + 1))
    values = {
        name: lerman_along(affinities, forms, forms.tree(name), ks)  # type: ignore[arg-type]
        for name in AGGREGATIONS
    }
    share = float(forms.sizes.sum() / affinities.weights.sum())
    return LermanCurves(ks, values, forms, share, affinities.sampled)


def lerman_along(affinities: Affinities, forms: CohesiveForms, tree: Tree, ks: list[int]) -> Floats:
    """Correlate W with being joined, over the rows kept; W keeps the whole pool's values."""
    is_kept = forms.of_pool >= 0
    selves = affinities.selves[is_kept].sum()
    mass = forms.sizes.sum() ** 2 - selves
    mean = ratio(forms.totals.sum(), mass)
    variance = ratio(affinities.totals(np.where(is_kept, 0, -1), power=2).sum(), mass) - mean**2
    if not (variance > TIE and mass > 2):
        return np.full(len(ks), np.nan)
    cuts = [tree.cut(k) for k in ks]
    inside = np.array([forms.totals[cut[:, None] == cut].sum() for cut in cuts])
    joined = np.array([np.square(np.bincount(cut, forms.sizes)).sum() for cut in cuts]) - selves
    spread = np.sqrt(np.maximum(joined * (mass - joined), 0) * variance)
    return np.sqrt(mass / 2 - 1) * ratio(inside - mean * joined, spread)


def _as_space(space: Space | Distances) -> Space:
    return space if isinstance(space, Space) else Space.of_distances(space)
