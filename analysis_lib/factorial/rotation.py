"""Orthogonal rotations of loadings, with Kaiser's normalisation."""

import cmath
import math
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
    turning = np.vstack([ratio(loadings, lengths, 0), np.eye(axes)]).copy(order="F")
    plane = np.empty(len(turning), np.complex128)  # two axes, which one product turns
    across, up, variables = plane.real, plane.imag, plane[:count]
    columns, ones = list(turning.T), np.ones(count, np.complex128)
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for first, second in combinations(columns, 2):
            across[:], up[:] = first, second
            squares = variables * variables
            pull = complex(squares.dot(squares)) - gamma / count * complex(squares.dot(ones)) ** 2
            if abs(pull) > _SETTLED:
                # Midway between two optima, rounding must not choose the direction.
                angle = math.atan2(pull.imag if abs(pull.imag) > _SETTLED else 0, pull.real) / 4
                plane *= cmath.rect(1, -angle)
                first[:], second[:] = across, up
                largest = max(largest, abs(angle))
        if largest < _SETTLED:
            break
    matrix = turning[count:]
    matrix = matrix[:, decreasing_order(((loadings @ matrix) ** 2).sum(axis=0))]
    return matrix * signs(loadings @ matrix, names)
