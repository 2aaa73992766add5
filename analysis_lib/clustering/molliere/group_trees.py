"""Molliere's numeric route: k-means makes groups, Ward joins them, k-means improves each cut."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, decreasing_order
from analysis_lib.clustering.kmeans import CentrePartition, consolidate, kmeans
from analysis_lib.clustering.lloyd import Lloyd, PreparedPoints
from analysis_lib.clustering.molliere.forms import at_least, strong_forms
from analysis_lib.clustering.starts import at_random
from analysis_lib.clustering.tree import Tree
from analysis_lib.clustering.ward import ward
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import Cases
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.centres import centres_of, nearest_targets
from analysis_lib.errors import check_counts
from analysis_lib.sampling.weighted import subsample

_PILOT_CASES = 20_000
_MOST_FORMS = 2_000  # Ward's time is quadratic, and without types nearly every case is a form
# Without types k-means creeps on for hundreds of iterations, and gains next to nothing.
_ITERATIONS, _RUN_ITERATIONS_ON_ALL, _FINAL_ITERATIONS_ON_ALL = 100, 5, 20


def sample_of(points: Any, size: int, seed: int) -> tuple[Points, int | None]:
    """Return the points, or if they are more than `size` a sample, and then its size."""
    check_counts(0, seed=seed)
    points = Points.of(points)
    if len(points.fitted) <= size:
        return points, None
    kept, weights = subsample(points.cases.weights, size, seed)
    return Points(points.fitted[kept], Cases(np.arange(size), weights, frequency=False)), size


class GroupTrees:
    """Points made ready for many k-means runs. Among many, each first settles on a sample."""

    def __init__(self, points: Points, seed: int) -> None:
        self.points, self.seed = points, seed
        self.whole = self.pilot = PreparedPoints(points.fitted, points.cases.weights)
        sample, is_smaller = sample_of(points, _PILOT_CASES, seed)
        if is_smaller:
            self.pilot = PreparedPoints(sample.fitted, sample.cases.weights)

    def runs(self, k: int, count: int) -> Iterator[Indices]:
        """Yield the labels of the fitted cases in k-means runs from different random starts."""
        draw = at_random(self.pilot, min(k, len(self.pilot.weights)))
        for number in range(count):
            start = draw(np.random.default_rng([self.seed, k, number]))
            run = Lloyd(self.pilot, start).run(_ITERATIONS)
            if self.pilot is not self.whole:
                run = Lloyd(self.whole, run.centres).run(_RUN_ITERATIONS_ON_ALL)
            yield run.labels

    def forms(self, classes: int, runs: int, least: int = 1) -> Indices:
        """Cross some runs, and a finer one if they leave fewer than `least` forms.

        Where forms are very many, each light one joins the nearest of the heavy ones.
        """
        forms = strong_forms(self.runs(classes, runs))
        if forms.max() + 1 < least:
            forms = strong_forms([forms, *self.runs(least, 1)])
        if forms.max() < _MOST_FORMS:
            return forms
        centres, sizes = self._centres(forms)
        return nearest_targets(centres, centres[decreasing_order(sizes)[:_MOST_FORMS]])[forms]

    def tree(self, groups: Indices, least: int = 1) -> Tree:
        """Build Ward's tree on groups of the fitted cases, with `least` leaves or more."""
        groups = at_least(groups, least)
        centres, sizes = self._centres(groups)
        top = ward(Points(centres, Cases(np.arange(len(sizes)), sizes, frequency=False)))
        leaves = np.r_[groups, nearest_targets(self.points.coordinates[len(groups) :], centres)]
        return Tree(top.merges, top.criterion, leaves, self.points.cases, squared=True)

    def consolidated(self, tree: Tree, ks: list[int]) -> list[CentrePartition]:
        """Improve each cut on all the rows."""
        points = self.points

        def improve(k: int) -> CentrePartition:
            if self.pilot is self.whole:
                return consolidate(points, tree.cut(k), self.whole)
            start = self._centres(tree.cut(k)[points.cases.first_rows[: len(points.fitted)]])[0]
            start = Lloyd(self.pilot, start).run(_ITERATIONS).centres
            return kmeans(points, k, centres=start, iterations=_FINAL_ITERATIONS_ON_ALL)

        return in_parallel(improve, ks) if self.pilot is self.whole else list(map(improve, ks))

    def _centres(self, groups: Indices) -> tuple[Floats, Floats]:
        return centres_of(self.whole.coordinates, groups, self.whole.weights, groups.max() + 1)
