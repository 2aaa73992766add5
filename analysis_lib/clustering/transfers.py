"""Hartigan's transfers: move one case at a time, while that lowers the sum of squares."""

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices
from analysis_lib.compute.kernels import njit
from analysis_lib.distances.centres import centres_of

_CLOSE_CALL = 1.05
_MOST_PASSES = 1000


def transfer(coordinates: Floats, weights: Floats, labels: Indices, k: int) -> Indices:
    """Return labels that no move of a distinct case improves; cases are tried in content order.

    Unlike Lloyd's rule, this allows for the shift of the two centres (Hartigan and Wong 1979).
    """
    labels, everyone = labels.copy(), np.arange(len(labels))
    for _ in range(_MOST_PASSES):
        centres, sizes = centres_of(coordinates, labels, weights, k)
        state = labels, np.nan_to_num(centres).T.copy(), sizes, np.bincount(labels, minlength=k)
        moved, close_calls = _pass(coordinates, weights, everyone, *state)
        if not moved:
            break
        for _ in range(_MOST_PASSES):  # the next moves are nearly all among the close calls
            if not _pass(coordinates, weights, close_calls, *state)[0]:
                break
    return labels


@njit(cache=True, nogil=True, error_model="numpy")
def _pass(
    coordinates: Floats,
    weights: Floats,
    cases: Indices,
    labels: Indices,
    centres: Floats,
    sizes: Floats,
    counts: Indices,
) -> tuple[int, Indices]:
    """Try some cases once; return how many moved, and those that moved or nearly did."""
    width, k = centres.shape
    costs, close_calls = np.empty(k), np.empty(len(cases), np.intp)
    moved = n_close = 0
    for case in cases:
        own, weight = labels[case], weights[case]
        if counts[own] == 1 or sizes[own] <= weight:
            continue
        for cluster in range(k):
            costs[cluster] = 0.0
        for axis in range(width):
            value = coordinates[case, axis]
            for cluster in range(k):
                costs[cluster] += (value - centres[axis, cluster]) ** 2
        staying = costs[own] * sizes[own] / (sizes[own] - weight)
        best, least = own, staying * _CLOSE_CALL
        for cluster in range(k):
            cost = costs[cluster] * sizes[cluster] / (sizes[cluster] + weight)
            if cost < least * (1 - TIE) and cluster != own:
                best, least = cluster, cost
        if best == own:
            continue
        close_calls[n_close] = case
        n_close += 1
        if least < staying * (1 - TIE):
            for cluster, sign in ((own, -1), (best, 1)):
                sizes[cluster] += sign * weight
                counts[cluster] += sign
                for axis in range(width):
                    gap = coordinates[case, axis] - centres[axis, cluster]
                    centres[axis, cluster] += sign * weight / sizes[cluster] * gap
            labels[case] = best
            moved += 1
    return moved, close_calls[:n_close]
