"""Orthogonal rotations of loadings, with Kaiser's normalisation."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from analysis_lib.arrays import Floats, decreasing_order, ratio
from analysis_lib.errors import look_up
from analysis_lib.factorial.eigen import signs

ROTATIONS: dict[str, Callable[[int], float]] = {
    "varimax": lambda axes: 1.0,
    "quartimax": lambda axes: 0.0,
    "equamax": lambda axes: axes / 2,
}
"""The orthomax weight, gamma, for a number of axes."""
_MOST_SWEEPS = 1000
_SETTLED = 1e-11


def rotation_matrix(loadings: Floats, method: str, names: Sequence[str]) -> Floats:
    """Return the orthogonal T for which `loadings @ T` is simplest, largest component first.

    Pairs of axes are turned by their best angle until none moves (Kaiser 1958).
    """
    count, axes = loadings.shape
    gamma = look_up(ROTATIONS, method, "rotation")(axes)
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    lengths[lengths < _SETTLED * lengths.max()] = 0
    turning = np.vstack([ratio(loadings, lengths, 0), np.eye(axes)]).T.copy()
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for first, second in combinations(range(axes), 2):
            plane = turning[first] + 1j * turning[second]
            squares = plane[:count] ** 2
            pull = squares @ squares - gamma / count * squares.sum() ** 2
            if abs(pull) > _SETTLED:
                # Midway between two optima, rounding must not choose the direction.
                angle = np.arctan2(pull.imag if abs(pull.imag) > _SETTLED else 0, pull.real) / 4
                plane *= np.exp(-1j * angle)
                turning[first], turning[second] = plane.real, plane.imag
                largest = max(largest, abs(angle))
        if largest < _SETTLED:
            break
    matrix = turning[:, count:].T
    matrix = matrix[:, decreasing_order(((loadings @ matrix) ** 2).sum(axis=0))]
    return matrix * signs(loadings @ matrix, names)
