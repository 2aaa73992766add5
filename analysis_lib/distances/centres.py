"""The centres of clusters of points, and the distances to them."""

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, frozen
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.kernels.vectors import in_lanes, squares_to_lanes


def centres_of(
    coordinates: Floats, labels: Indices, weights: Floats, k: int
) -> tuple[Floats, Floats]:
    """Return the weighted mean of each cluster, NaN if it weighs nothing, and its weight."""
    return _centres(frozen(coordinates), labels, weights, k)


def squares_to_own(coordinates: Floats, labels: Indices, centres: Floats) -> Floats:
    """Return the squared distance from each point to the centre of its cluster."""
    return _squares_to_own(frozen(coordinates), labels, frozen(centres))


def nearest_targets(coordinates: Floats, targets: Floats) -> Indices:
    """Return the target that is nearest to each point; the first, where several are."""
    if not len(coordinates):
        return np.empty(0, np.intp)
    blocks = in_lanes(targets)

    def nearest(strip: slice) -> Indices:
        squares = squares_to_lanes(coordinates[strip], blocks, len(targets))
        return (squares <= squares.min(axis=1, keepdims=True) * (1 + TIE)).argmax(axis=1)

    return np.concatenate(in_parallel(nearest, strips(len(coordinates), 2**18 // len(targets) + 1)))


@njit(cache=True, nogil=True, error_model="numpy")
def _centres(coordinates: Floats, labels: Indices, weights: Floats, k: int) -> tuple:
    sums, sizes = np.zeros((k, coordinates.shape[1])), np.zeros(k)
    for case in range(len(labels)):
        label, weight = labels[case], weights[case]
        sizes[label] += weight
        for axis in range(coordinates.shape[1]):  # from the first point: no digits are lost
            sums[label, axis] += weight * (coordinates[case, axis] - coordinates[0, axis])
    for label in range(k):
        for axis in range(coordinates.shape[1]):
            sums[label, axis] = coordinates[0, axis] + sums[label, axis] / sizes[label]
    return sums, sizes


@njit(cache=True, nogil=True)
def _squares_to_own(coordinates: Floats, labels: Indices, centres: Floats) -> Floats:
    squares = np.empty(len(labels))
    for case in range(len(labels)):
        label, total = labels[case], 0.0
        for axis in range(coordinates.shape[1]):
            total += (coordinates[case, axis] - centres[label, axis]) ** 2
        squares[case] = total
    return squares
