"""The one loop behind every agglomerative linkage.

The matrix is neither copied nor changed. Each union gets a row of its own, which holds its
distances to the clusters that are older than itself and is never updated. The older clusters
only ever disappear, so a cluster's distance to the nearest of them stays a lower bound, and is
looked up again only when it is the smallest of all.
"""

import numpy as np
from numba import njit

from analysis_lib.arrays import TIE, Floats, Indices, Matrix
from analysis_lib.clustering.linkages import FARTHEST, NEAREST, SUM, WARD, Linkage
from analysis_lib.compute.simd import DOUBLES, load, lowest, minimum

_GONE = 2**62  # the node of an empty slot, which is older than none


def agglomerate(
    matrix: Matrix, weights: Floats, linkage: Linkage, squared: bool
) -> tuple[Indices, Floats]:
    """Merge the first `len(weights)` cases; return each step's two nodes and its criterion."""
    n = len(weights)
    padded = -(-n // DOUBLES) * DOUBLES
    merges, criterion = np.empty((n - 1, 2), np.intp), np.empty(n - 1)
    # Pages that are never written take no memory, and few unions are alive at once.
    union_rows = np.empty((n // 2 + 1, n))
    vectors = np.full((3, padded), np.inf)
    tables = np.tile(np.arange(n), (6, 1))
    _merge_all(
        matrix, weights.copy(), *linkage, squared, union_rows, vectors, tables, merges, criterion
    )
    return merges, criterion


@njit(cache=True, nogil=True, error_model="numpy")
def _merge_all(
    matrix: Matrix,
    sizes: Floats,
    rule: int,
    weighted: bool,
    geometric: bool,
    beta: float,
    squared: bool,
    union_rows: Floats,
    vectors: Floats,
    tables: Indices,
    merges: Indices,
    criterion: Floats,
) -> None:
    """Join the two closest clusters until one is left. A union takes the slot of its first part."""
    n = len(sizes)
    bound, to_first, to_second = vectors[0], vectors[1], vectors[2]
    node, nearest, nearest_node = tables[0], tables[1], tables[2]  # nodes grow with youth
    row_of, free_rows, unions = tables[3], tables[4], tables[5]  # unions: oldest first
    for slot in range(n):
        bound[slot], nearest_node[slot] = -1e300, -1
    n_unions = step = 0
    pending = n - 1  # the cases that have yet to look for their nearest

    while step < n - 1:
        slot = pending if pending else _first_lowest(bound, len(bound))
        pending = max(pending - 1, 0)
        if node[nearest[slot]] != nearest_node[slot]:
            reach = n if node[slot] >= n else slot
            if node[slot] >= n:
                _keep_older(union_rows[row_of[slot]], node, slot, to_first, reach)
            else:
                _first_distances(matrix[slot], sizes, slot, rule, squared, to_second, reach)
                _keep_older(to_second, node, slot, to_first, reach)
            for beyond in range(reach, min(reach + DOUBLES, len(to_first))):
                to_first[beyond] = np.inf
            nearest[slot] = _first_lowest(to_first, reach)
            bound[slot], nearest_node[slot] = to_first[nearest[slot]], node[nearest[slot]]
            continue

        first, second, height = min(slot, nearest[slot]), max(slot, nearest[slot]), bound[slot]
        merges[step, 0], merges[step, 1], criterion[step] = node[first], node[second], height
        for part, distances in ((first, to_first), (second, to_second)):
            if node[part] >= n:
                _keep_older(union_rows[row_of[part]], node, part, distances, n)
            else:
                _first_distances(matrix[part], sizes, part, rule, squared, distances, n)
        # Reading down a column misses the cache at each row, and takes most of the time. The two
        # parts are alike, so their slots are often close: read together, they share the misses.
        node_first, node_second = node[first], node[second]
        for union in range(n_unions - 1, -1, -1):
            slot_of_union = np.uintp(unions[np.uintp(union)])
            youth, row = node[slot_of_union], np.uintp(row_of[slot_of_union])
            if youth <= min(node_first, node_second):
                break
            if youth > node_first:
                to_first[slot_of_union] = union_rows[row, np.uintp(first)]
            if youth > node_second:
                to_second[slot_of_union] = union_rows[row, np.uintp(second)]

        kept = 0
        for union in range(n_unions):
            if unions[union] != first and unions[union] != second:
                unions[kept] = unions[union]
                kept += 1
        for part in (first, second):
            if node[part] >= n:
                n_unions -= 1
                free_rows[n_unions] = row_of[part]
        row_of[first], unions[n_unions] = free_rows[n_unions], first
        n_unions += 1

        share = sizes[first] / (sizes[first] + sizes[second]) if weighted else 0.5
        offset = (beta - geometric * share * (1 - share)) * height
        joined = union_rows[row_of[first]]
        size_first, size_second = sizes[first], sizes[second]
        for other in range(n):
            one, two, size = to_first[other], to_second[other], sizes[other]
            if rule == WARD:
                total = (size_first + size) * one + (size_second + size) * two - size * height
                joined[other] = total / (size_first + size_second + size)
            elif rule == NEAREST:
                joined[other] = min(one, two)
            elif rule == FARTHEST:
                joined[other] = max(one, two)
            elif rule == SUM:
                joined[other] = one + two
            else:
                joined[other] = (1 - beta) * (share * one + (1 - share) * two) + offset
        joined[first] = joined[second] = np.inf
        sizes[first] += sizes[second]
        node[first], node[second], bound[second] = n + step, _GONE, np.inf
        bound[first], nearest_node[first] = -1e300, -1
        step += 1


@njit(cache=True, nogil=True, error_model="numpy")
def _first_distances(
    ticks: Matrix, sizes: Floats, case: int, rule: int, squared: bool, out: Floats, reach: int
) -> None:
    """Write what it costs to merge one case with each of the first `reach` cases."""
    own = sizes[case]
    for other in range(reach):
        value = np.float64(ticks[other])
        if squared:
            value *= value
        out[other] = (
            value * (2 * own * sizes[other] / (own + sizes[other])) if rule == WARD else value
        )


@njit(cache=True, nogil=True)
def _keep_older(distances: Floats, node: Indices, slot: int, out: Floats, reach: int) -> None:
    """Copy a cluster's distances to those that are older, and put the other slots at infinity."""
    own = node[slot]
    for place in range(reach):
        distance = distances[place]
        out[place] = distance if node[place] < own else np.inf


@njit(cache=True, nogil=True)
def _first_lowest(values: Floats, reach: int) -> int:
    """Return the first position whose value is the smallest, up to rounding."""
    least = load(values, 0)
    for start in range(0, reach, DOUBLES):
        least = minimum(least, load(values, start))
    limit = lowest(least) + TIE * abs(lowest(least))
    place = 0
    while lowest(load(values, place)) > limit:
        place += DOUBLES
    while values[place] > limit:
        place += 1
    return place
