"""Ward's tree of points without a matrix of distances, and its consolidated cuts.

A chain of nearest neighbours (Murtagh 1983) is followed until two clusters are each other's
nearest. Joining them brings no other clusters closer, so the rest of the chain still holds.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices
from analysis_lib.clustering.hierarchical import hierarchical
from analysis_lib.clustering.kmeans import CentrePartition, consolidate
from analysis_lib.clustering.lloyd import PreparedPoints
from analysis_lib.clustering.tree import Tree
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import DOUBLES, load, lowest, splat, store
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import WeightType
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.centres import nearest_targets
from analysis_lib.distances.kernels.vectors import in_lanes
from analysis_lib.distances.tables import table_distances
from analysis_lib.errors import ks_of

# A chain measures each pair several times, which on many axes costs more than a small matrix.
_MANY_AXES, _FEW_CASES = 64, 5000


def ward(
    points: Any, weights: ArrayLike | None = None, *, weight_type: WeightType | None = None
) -> Tree:
    """Build Ward's (1963) tree of points, without a large matrix of distances.

    It is the tree of `hierarchical` on Euclidean distances. Where merges cost exactly the same,
    the two may take them in different orders.

    Parameters
    ----------
    points : (rows, axes) array, DataFrame or Points
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".

    Returns
    -------
    Tree
        With `cut(k)`, `heights`, and `linkage` in SciPy's format.
    """
    points = Points.of(points, weights, weight_type)
    fitted, n = points.fitted, len(points.cases.weights)
    if fitted.shape[1] >= _MANY_AXES and len(points.coordinates) <= _FEW_CASES:
        return hierarchical(table_distances(points), "ward")
    blocks = in_lanes(np.column_stack([fitted - fitted[0], 1 / points.cases.weights]))
    merges, criterion = np.empty((n - 1, 2), np.intp), np.empty(n - 1)
    _follow_chains(blocks, np.tile(np.arange(n), (5, 1)), merges, criterion)
    order = np.argsort(criterion, kind="stable")
    renamed = np.concatenate([np.arange(n), n + np.argsort(order)])
    leaves = np.concatenate([np.arange(n), nearest_targets(points.coordinates[n:], fitted)])
    return Tree(renamed[merges[order]], criterion[order], leaves, points.cases, squared=True)


def ward_kmeans(
    points: Any,
    ks: Iterable[int],
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
    tree: Tree | None = None,
) -> list[CentrePartition]:
    """Cut Ward's tree at each k, and consolidate the cut by Hartigan's transfers.

    This is what FactoMineR's HCPC does, but with weights.

    Parameters
    ----------
    points : (rows, axes) array, DataFrame or Points
    ks : list of int
        One number gives one result.
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".
    tree : Tree, optional
        If one is at hand: any tree of the same rows will do.

    Returns
    -------
    list of CentrePartition
        One for each k, as from `kmeans`.
    """
    points, ks = Points.of(points, weights, weight_type), ks_of(ks)
    for k in ks:
        points.cases.check_k(k)
    cut, prepared = (tree or ward(points)).cut, PreparedPoints(points.fitted, points.cases.weights)
    return in_parallel(lambda k: consolidate(points, cut(k), prepared), ks)


@njit(cache=True, nogil=True, error_model="numpy")
def _follow_chains(blocks: Floats, tables: Indices, merges: Indices, criterion: Floats) -> None:
    """Merge all clusters. Each is named by its first case, and the live ones are kept packed.

    `blocks` holds the centres, and as one more axis the inverses of the weights.
    """
    name_at, place_of, node, chain, link_of = tables[0], tables[1], tables[2], tables[3], tables[4]
    n, width = len(node), blocks.shape[1] - 1
    own, scratch = np.empty(width + 1), np.empty(DOUBLES)
    length = 0
    for step in range(n - 1):
        alive = n - step
        if not length:
            chain[0], link_of[name_at[0]], length = name_at[0], 0, 1
        while True:
            place = place_of[chain[length - 1]]
            for axis in range(width + 1):
                own[axis] = blocks[place // DOUBLES, axis, place % DOUBLES]
            limit = np.inf
            if length > 1:
                limit = _cost(blocks, own, place_of[chain[length - 2]]) * (1 + 4 * TIE)
            nearest = _nearest(blocks, own, place, name_at, alive, limit, scratch)
            if link_of[nearest] < length and chain[link_of[nearest]] == nearest:
                break
            chain[length], link_of[nearest] = nearest, length
            length += 1

        length -= 2
        height = 2 * _cost(blocks, own, place_of[chain[length]])
        first = min(chain[length], chain[length + 1])
        second = max(chain[length], chain[length + 1])
        merges[step, 0], merges[step, 1] = node[first], node[second]
        for part in (node[first], node[second]):
            if part >= n:  # rounding must not sort a union before its parts
                height = max(height, criterion[part - n])
        criterion[step], node[first] = height, n + step

        kept, gone, last = place_of[first], place_of[second], alive - 1
        one = blocks[kept // DOUBLES, :, kept % DOUBLES]
        two = blocks[gone // DOUBLES, :, gone % DOUBLES]
        share = one[width] / (one[width] + two[width])
        for axis in range(width):
            one[axis] += share * (two[axis] - one[axis])
        one[width] = share * two[width]
        for axis in range(width + 1):
            two[axis] = blocks[last // DOUBLES, axis, last % DOUBLES]
        name_at[gone] = name_at[last]
        place_of[name_at[gone]] = gone


@njit(cache=True, nogil=True, error_model="numpy")
def _cost(blocks: Floats, own: Floats, place: int) -> float:
    """Return what joining the cluster at `place` adds to the sum of squares."""
    block, lane, square = place // DOUBLES, place % DOUBLES, 0.0
    for axis in range(len(own) - 1):
        square += (blocks[block, axis, lane] - own[axis]) ** 2
    return square / (own[-1] + blocks[block, -1, lane])


@njit(cache=True, nogil=True, error_model="numpy")
def _nearest(
    blocks: Floats,
    own: Floats,
    place: int,
    name_at: Indices,
    alive: int,
    least: float,
    squares: Floats,
) -> int:
    """Name the cluster that is cheapest to join, for at most `least`; the first, on ties."""
    width, nearest = len(own) - 1, len(name_at)
    for block in range(-(-alive // DOUBLES)):
        offset, total = block * (width + 1) * DOUBLES, splat(own, 0)
        for axis in range(width):
            gap = load(blocks, offset + axis * DOUBLES) - splat(own, own[axis])
            total += gap * gap
        inverses = load(blocks, offset + width * DOUBLES) + splat(own, own[width])
        if lowest(total - inverses * splat(own, least * (1 + TIE))) > 0:  # saves the divisions
            continue
        store(squares, 0, total)
        for lane in range(min(DOUBLES, alive - block * DOUBLES)):
            other = block * DOUBLES + lane
            cost = squares[lane] / (own[width] + blocks[block, width, lane])
            if other == place or cost > least * (1 + TIE):
                continue
            if cost < least * (1 - TIE) or name_at[other] < nearest:
                nearest, least = name_at[other], min(cost, least)
    return nearest
