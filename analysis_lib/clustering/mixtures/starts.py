"""Where EM starts: classes around cases that lie far apart, as in k-means++; or Ward's."""

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.mixtures.blocks import Observed
from analysis_lib.clustering.mixtures.model import sums_of
from analysis_lib.clustering.ward import ward

_FIRST_VARIANCE = 0.25  # of a standardised column
_SLACK = 1e-3  # keeps every answer possible, and every class from being flat
_TREE_AXES = 10


class Starts:
    """Seeds for any number of classes up to `most`. Those of one k do not depend on the others."""

    def __init__(self, observed: Observed, weights: Floats, count: int, most: int, seed: int):
        self.numbers = np.nan_to_num(observed.numbers)
        given = [
            answers[:, None] == np.arange(categories)
            for answers, categories in zip(observed.answers.T, observed.categories, strict=True)
        ]
        self.given = np.hstack([self.numbers[:, :0], *given])
        self.shares = weights @ self.given / weights.sum()
        points = np.hstack([self.numbers, self.given])
        self.seeds = _far_apart(points, weights, count, most, np.random.default_rng(seed))
        self.weights, self.tree = weights, None
        if self.given.shape[1] and 1 < most <= len(points):
            self.tree = ward(_leading_axes(points, weights), weights)

    def sums(self, k: int, size: float, count: int) -> list[Floats]:
        """Return the sums of each start: k equal, round classes that lean towards their seeds."""
        shares, spread = np.full(k, size / k), _FIRST_VARIANCE * np.eye(self.numbers.shape[1])
        found = [
            sums_of(
                shares, self.numbers[seeds], spread, (self.given[seeds] + self.shares) / 2 + _SLACK
            )
            for seeds in self.seeds[: 1 if k == 1 else count, :k]
        ]
        # Among many questions a single case is a poor seed, and a small class is seldom found.
        if self.tree and 1 < k <= self.tree.n_leaves:
            found.append(self.of_classes(np.eye(k)[self.tree.cut(k)], size))
        return found

    def of_classes(self, probabilities: Floats, size: float) -> Floats:
        """Return the sums of classes whose members are known."""
        members = probabilities.T * self.weights
        masses = members.sum(axis=1)
        members /= masses[:, None]
        means = members @ self.numbers
        spreads = np.array([(self.numbers.T * each) @ self.numbers for each in members])
        spreads += _SLACK * np.eye(means.shape[1]) - means[:, :, None] * means[:, None]
        return sums_of(masses * size / masses.sum(), means, spreads, members @ self.given + _SLACK)


def _leading_axes(points: Floats, weights: Floats) -> Floats:
    centred = points - weights @ points / weights.sum()
    scaled = centred * np.sqrt(weights)[:, None]
    if len(points) < points.shape[1]:
        values, vectors = np.linalg.eigh(scaled @ scaled.T)
        return (vectors * np.sqrt(values.clip(0) / weights[:, None]))[:, -_TREE_AXES:]
    return centred @ np.linalg.eigh(scaled.T @ scaled)[1][:, -_TREE_AXES:]


def _far_apart(
    points: Floats, weights: Floats, count: int, most: int, random: np.random.Generator
) -> Indices:
    """Draw each seed in proportion to its squared distance from the nearest before it.

    That favours outliers, so every other start goes by the distance itself.
    """
    squares = np.einsum("ij,ij->i", points, points)
    seeds, nearest = np.empty((count, most), np.intp), np.ones((count, len(points)))
    for step in range(most):
        chances = nearest.copy()
        chances[1::2] = np.sqrt(chances[1::2])
        marks = np.cumsum(chances * weights, axis=1)
        seeds[:, step] = (marks >= random.random((count, 1)) * marks[:, -1:]).argmax(axis=1)
        apart = squares + squares[seeds[:, step], None] - 2 * points[seeds[:, step]] @ points.T
        nearest = np.maximum(np.minimum(apart, nearest) if step else apart, 0)
    return seeds
