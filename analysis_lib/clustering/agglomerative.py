"""The one loop behind the agglomerative linkages, and a short cut for the single one.

The matrix is neither copied nor changed, and is never read down a column, which would miss the
cache at each row. A cluster's row holds its distances as they were when it was formed. Only when
it is merged is the row brought up to date, by replaying on it the merges made since.

Until then it serves to find the nearest of the older clusters. These only ever disappear, so the
distance found stays a lower bound, and is looked up again only when it is the smallest of all.
"""

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, Matrix
from analysis_lib.clustering.linkages import FARTHEST, NEAREST, SUM, WARD, Linkage
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import DOUBLES, load, lowest, minimum

_GONE = 2**62  # the node of an empty slot, which is older than none
_STALE = -1  # in place of the nearest node, for a cluster that has yet to look for it


def agglomerate(
    matrix: Matrix, weights: Floats, linkage: Linkage, squared: bool
) -> tuple[Indices, Floats]:
    """Merge the first `len(weights)` cases; return each step's two nodes and its criterion."""
    n = len(weights)
    merges, criterion = np.empty((n - 1, 2), np.intp), np.empty(n - 1)
    if linkage.rule == NEAREST:
        cases, gaps = _line_up(matrix, n)
        order = gaps.argsort(kind="stable")
        _close_gaps(cases, order, merges)
        return merges, gaps[order] ** (2 if squared else 1)
    if linkage.rule == WARD:  # it keeps the distances between centres, and weighs them to compare
        linkage = Linkage(WARD, weighted=True, geometric=True)
    # Pages that are never written take no memory, and few unions are alive at once.
    rows = np.empty((n // 2 + 2, n))
    _merge_all(matrix, weights, *linkage, squared, rows, merges, criterion)
    return merges, criterion


@njit(cache=True, nogil=True, error_model="numpy")
def _merge_all(
    matrix: Matrix,
    weights: Floats,
    rule: int,
    weighted: bool,
    geometric: bool,
    beta: float,
    squared: bool,
    rows: Floats,
    merges: Indices,
    criterion: Floats,
) -> None:
    """Join the two closest clusters until one is left. A union takes the slot of its first part."""
    n = len(weights)
    vectors, tables = np.empty((4, n + DOUBLES)), np.empty((5, n + 2), np.intp)
    bound, costs, sizes, lightness = vectors[0], vectors[1], vectors[2], vectors[3]
    node, nearest, nearest_node = tables[0], tables[1], tables[2]
    row_of, free_rows = tables[3], tables[4]
    slots, terms = np.empty((n, 2), np.uint32), np.empty((n, 3))  # what a replay needs of a merge
    bound.fill(np.inf)
    for slot in range(n + 2):
        node[slot] = nearest[slot] = free_rows[slot] = slot  # nodes grow with youth
        nearest_node[slot] = _STALE
    for slot in range(n):
        sizes[slot], lightness[slot] = weights[slot], 0.5 / weights[slot]
    n_rows = step = np.intp(0)  # a literal would have `_replay` compiled twice
    slot = pending = n - 1

    while step < n - 1:
        if node[nearest[slot]] != nearest_node[slot]:
            is_union = node[slot] >= n
            reach, row = (n, row_of[slot]) if is_union else (slot, free_rows[n_rows])
            if not is_union:
                _read(matrix[slot], squared, rows[row], reach)
            _costs(rows[row], node, lightness, slot, rule == WARD, costs, reach)
            nearest[slot] = _first_lowest(costs, reach)
            bound[slot], nearest_node[slot] = costs[nearest[slot]], node[nearest[slot]]
            pending -= 1
            slot = pending if pending > 0 else _first_lowest(bound, n)
            continue

        first, second = min(slot, nearest[slot]), max(slot, nearest[slot])
        merges[step, 0], merges[step, 1], criterion[step] = node[first], node[second], bound[slot]
        for part in (first, second):
            if node[part] < n:
                row_of[part] = free_rows[n_rows]
                n_rows += 1
                _read(matrix[part], squared, rows[row_of[part]], n)
            _replay(rows[row_of[part]], rule, slots, terms, max(node[part] - n + 1, 0), step)

        joined, to_second = rows[row_of[first]], rows[row_of[second]]
        share = sizes[first] / (sizes[first] + sizes[second]) if weighted else 0.5
        scale = 2.0 if rule == SUM else 1 - beta
        offset = (beta - geometric * share * (1 - share)) * joined[second]
        a, b = scale * share, scale * (1 - share)
        for other in range(n):
            joined[other] = _to_union(rule, joined[other], to_second[other], a, b, offset)
        slots[step, 0], slots[step, 1] = first, second
        terms[step, 0], terms[step, 1], terms[step, 2] = a, b, offset

        n_rows -= 1
        free_rows[n_rows] = row_of[second]
        sizes[first] += sizes[second]
        lightness[first], nearest_node[first] = 0.5 / sizes[first], _STALE
        node[first], node[second], bound[second] = n + step, _GONE, np.inf
        slot = first
        step += 1


@njit(cache=True, nogil=True)
def _to_union(rule: int, one: float, two: float, a: float, b: float, offset: float) -> float:
    """Return a cluster's distance to a union, from those to its parts."""
    if rule == FARTHEST:
        return one if one > two else two
    return a * one + b * two + offset


@njit(cache=True, nogil=True)
def _replay(row: Floats, rule: int, slots: Indices, terms: Floats, start: int, stop: int) -> None:
    """Make some merges within one row."""
    for step in range(np.uintp(start), np.uintp(stop)):
        first, second = slots[step, 0], slots[step, 1]
        a, b, offset = terms[step, 0], terms[step, 1], terms[step, 2]
        row[first] = _to_union(rule, row[first], row[second], a, b, offset)


@njit(cache=True, nogil=True)
def _read(ticks: Matrix, squared: bool, out: Floats, reach: int) -> None:
    for slot in range(reach):
        value = np.float64(ticks[slot])
        out[slot] = value * value if squared else value


@njit(cache=True, nogil=True, error_model="numpy")
def _costs(
    row: Floats, node: Indices, lightness: Floats, slot: int, ward: bool, out: Floats, reach: int
) -> None:
    """Write what it costs to merge a cluster with each older one, and infinity for the others."""
    own_node, own_lightness = node[slot], lightness[slot]
    for other in range(reach):
        cost = row[other] / (own_lightness + lightness[other]) if ward else row[other]
        out[other] = cost if node[other] < own_node else np.inf
    for beyond in range(reach, reach + DOUBLES):
        out[beyond] = np.inf


@njit(cache=True, nogil=True)
def _line_up(matrix: Matrix, n: int) -> tuple[Indices, Floats]:
    """List the cases, each the nearest to all those before it, and these distances (Prim's method).

    Every cluster of the single linkage is then a stretch of the line.
    """
    cases, gaps = np.empty(n, np.intp), np.empty(n - 1)
    to_line, barriers = np.empty(n + DOUBLES), np.empty(n)
    to_line.fill(np.inf)
    barriers.fill(0)
    cases[0] = 0
    for place in range(n - 1):
        row = matrix[cases[place]]
        to_line[cases[place]] = barriers[cases[place]] = np.inf
        for other in range(n):
            value, so_far = row[other] + barriers[other], to_line[other]
            to_line[other] = value if value < so_far else so_far
        cases[place + 1] = _first_lowest(to_line, n)
        gaps[place] = to_line[cases[place + 1]]
    return cases, gaps


@njit(cache=True, nogil=True)
def _close_gaps(nodes: Indices, order: Indices, merges: Indices) -> None:
    """Join the stretches on either side of each gap. Both ends of a stretch hold its node."""
    other_end = np.empty(len(nodes), np.intp)
    for place in range(len(nodes)):
        other_end[place] = place
    for step, gap in enumerate(order):
        merges[step, 0], merges[step, 1] = nodes[gap], nodes[gap + 1]
        left, right = other_end[gap], other_end[gap + 1]
        other_end[left], other_end[right] = right, left
        nodes[left] = nodes[right] = len(nodes) + step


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
