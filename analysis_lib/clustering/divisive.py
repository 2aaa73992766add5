"""Divisive analysis, DIANA (Kaufman and Rousseeuw 1990, chapter 6), with weights."""

import heapq

import numpy as np

from analysis_lib.arrays import TIE, Flags, Floats, Indices, Matrix
from analysis_lib.compute.kernels import njit


def divide(matrix: Matrix, weights: Floats, squared: bool) -> tuple[Indices, Floats]:
    """Split the widest cluster until none is left; return the splits as merges, last first."""
    n = len(weights)
    merges, diameters = np.empty((n - 1, 2), np.intp), np.empty(n - 1)
    waiting: list[tuple[float, int, int, int, Indices, Flags]] = []

    def place(members: Indices, step: int, side: int) -> None:
        if len(members) == 1:
            merges[step, side] = members[0]
        else:
            diameter, leaves = _split(matrix, weights[members], members, lightest, squared)
            heapq.heappush(waiting, (-diameter, members[0], step, side, members, leaves))

    # The lightest case stands for one person. Unweighted rows thus give the published method,
    # while neither the scale of the weights nor the pooling of rows changes anything.
    lightest = weights.min()
    if n > 1:
        place(np.arange(n), -1, 0)
    for step in reversed(range(n - 1)):
        negative_diameter, _, parent, side, members, leaves = heapq.heappop(waiting)
        diameters[step] = -negative_diameter
        if parent >= 0:
            merges[parent, side] = n + step
        place(members[~leaves], step, 0)
        place(members[leaves], step, 1)
    return merges, diameters


@njit(cache=True, nogil=True, error_model="numpy")
def _split(
    matrix: Matrix, weights: Floats, members: Indices, person: float, squared: bool
) -> tuple[float, Flags]:
    """Return a cluster's diameter, and which members leave it for the splinter group."""
    size = len(members)
    to_all, to_splinter = np.zeros(size), np.zeros(size)
    leaves = np.zeros(size, np.bool_)
    diameter = staying = left = 0.0
    for member in range(size):
        row, total = matrix[members[member]], 0.0
        for other in range(member):
            value = np.float64(row[members[other]])
            value = value * value if squared else value
            diameter = max(diameter, value)
            total += weights[other] * value
            to_all[other] += weights[member] * value
        to_all[member] += total
        staying += weights[member]

    for moved in range(size - 1):
        mover, best = -1, 0.0 if moved else -1.0
        for member in range(size):
            pull = (to_all[member] - to_splinter[member]) / (staying - person)
            if moved:
                pull -= to_splinter[member] / left
            if not leaves[member] and pull > best + TIE * diameter:
                mover, best = member, pull
        if mover < 0 and moved:
            break
        mover = max(mover, 0)
        leaves[mover] = True
        staying -= weights[mover]
        left += weights[mover]
        for member in range(size):
            value = np.float64(matrix[members[mover], members[member]])
            to_splinter[member] += weights[mover] * (value * value if squared else value)
    return diameter, leaves
