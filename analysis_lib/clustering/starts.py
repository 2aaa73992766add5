"""The first centres of k-means, by name. Those that follow the file return cases."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from analysis_lib.arrays import Floats, Indices, first_minimum
from analysis_lib.clustering.lloyd import Lloyd, PreparedPoints
from analysis_lib.data.cases import Cases
from analysis_lib.distances.kernels.vectors import in_lanes, squared_distances, squares_to_lanes
from analysis_lib.sampling.weighted import random_start

Starter = Callable[[Generator], Floats]
_SMALLEST_SAMPLE = 10_000


def spread(points: PreparedPoints, k: int) -> Starter:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): the best of a few draws at each step.

    Among many cases it works on a sample that favours remote ones and is weighted to make up
    for it (Bachem, Lucic and Krause 2018), so that a small, far cluster is not missed. Lloyd's
    iterations on that sample then bring the centres most of the way, at little cost.
    """
    size = max(_SMALLEST_SAMPLE, 100 * k, len(points.weights) // 20)
    trials = 4 + int(2 * np.log(k))

    def seeds(coordinates: Floats, blocks: Floats, weights: Floats, generator: Generator) -> Floats:
        chosen, nearest = np.empty(k, np.intp), np.full(len(weights), np.inf)
        for step in range(k):
            masses = (weights * nearest if step else weights).cumsum()
            candidates = _weighted(masses, trials if step else 1, generator)
            squares = squares_to_lanes(coordinates[candidates], blocks, len(weights))
            np.minimum(squares, nearest, out=squares)
            best = first_minimum(np.einsum("ij,j->i", squares, weights))
            chosen[step], nearest = candidates[best], squares[best]
        return coordinates[chosen]

    if len(points.weights) <= 2 * size:
        return partial(seeds, points.coordinates, in_lanes(points.coordinates), points.weights)
    remoteness = points.squares + np.average(points.squares, weights=points.weights)
    chances = np.cumsum(points.weights * remoteness)

    def on_a_sample(generator: Generator) -> Floats:
        sample, counts = np.unique(_weighted(chances, size, generator), return_counts=True)
        if len(sample) < k:
            return seeds(
                points.coordinates, in_lanes(points.coordinates), points.weights, generator
            )
        coordinates, weights = points.coordinates[sample], counts / remoteness[sample]
        start = seeds(coordinates, in_lanes(coordinates), weights, generator)
        return Lloyd(PreparedPoints(coordinates, weights), start, threaded=False).run(300).centres

    return on_a_sample


def at_random(points: PreparedPoints, k: int) -> Starter:
    """Draw cases without replacement, in proportion to their weights."""
    return lambda generator: points.coordinates[random_start(points.weights, k, generator)]


def earliest(points: PreparedPoints, cases: Cases, k: int) -> Indices:
    """Take the first distinct rows of the file."""
    return _in_file_order(cases)[:k]


def separated(points: PreparedPoints, cases: Cases, k: int) -> Indices:
    """SPSS's choice: from the first rows, one pass over the file lets remote rows take over."""
    order = _in_file_order(cases)
    chosen, place, reach = order[:k].copy(), k, 16
    while k > 1 and place < len(order):
        centres = points.coordinates[chosen]
        apart = squared_distances(centres, centres) + np.diag(np.full(k, np.inf))
        # Replacements soon become rare, so ever longer runs of rows are tested at once.
        squares = squared_distances(points.coordinates[order[place : place + reach]], centres)
        nearest, two_least = squares.argmin(axis=1), np.partition(squares, 1, axis=1)
        beyond_pair = two_least[:, 0] > apart.min()
        replaces = beyond_pair | (two_least[:, 1] > apart.min(axis=1)[nearest])
        if not replaces.any():
            place, reach = place + reach, min(2 * reach, 4096)
            continue
        row, pair = replaces.argmax(), np.array(divmod(apart.argmin(), k))
        leaving = pair[squares[row, pair].argmin()] if beyond_pair[row] else nearest[row]
        chosen[leaving] = order[place + row]
        place, reach = place + int(row) + 1, 16
    return chosen


RANDOM_STARTS = {"kmeans++": spread, "random": at_random}
FILE_STARTS = {"first": earliest, "separated": separated}


def _weighted(cumulated: Floats, count: int, generator: Generator) -> Indices:
    marks = np.sort(generator.random(count)) * cumulated[-1]
    drawn = np.searchsorted(cumulated, marks, side="right")
    return np.minimum(drawn, len(cumulated) - 1)


def _in_file_order(cases: Cases) -> Indices:
    counted = cases.of_row[cases.row_weights > 0]
    return np.argsort(np.unique(counted, return_index=True)[1])
