"""The quality of partitions (Studer 2013): ten indices, silhouettes and medoids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices, ratio
from analysis_lib.clustering.molliere.affinities import self_masses
from analysis_lib.criteria.pairs import PairSums, pair_sums
from analysis_lib.criteria.solutions import DIRECTIONS
from analysis_lib.data.cases import Cases
from analysis_lib.data.frames import ByRow
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sums import Cells
from analysis_lib.errors import look_up

RANK_CRITERIA = ("Lerman", "DeLaVega")
_THE_TEN = [name for name in DIRECTIONS if name not in (*RANK_CRITERIA, "CCC", "BIC", "ICL")]


@dataclass(frozen=True, eq=False)
class Assessment:
    """All that is measured on one partition."""

    indices: dict[str, float]
    silhouettes: Floats
    """The ASWw silhouette of each row."""
    medoids: Indices
    """The most central row of each cluster."""


def assess(
    distances: Distances, partitions: Sequence[ArrayLike], selves: float | None = None
) -> list[Assessment]:
    """Measure several partitions together, which is much quicker than one at a time.

    If the cases are a sample, `selves` is the sum of the population's `self_masses`.
    """
    if not len(partitions):
        return []
    cells = Cells.of(distances.cases, partitions)
    indices, widths, to_own = _measured(distances, cells, selves)
    rows = np.transpose(list(indices.values())).tolist()
    return [
        Assessment(dict(zip(indices, row, strict=True)), own[cells.of_row], cells.first_rows[found])
        for row, own, found in zip(rows, widths, cells.medoids(to_own), strict=True)
    ]


def quality(distances: Distances, labels: ArrayLike) -> dict[str, float]:
    """Measure a partition by the ten indices of the WeightedCluster manual (Studer 2013).

    Parameters
    ----------
    distances : Distances
        ASW, CH and CHsq count cases: one for each row, or as many as its frequency weight.
    labels : (rows,) array
        The cluster of each row, by a label of any kind.

    Returns
    -------
    dict
        PBC, HG, HGSD, HC, ASW, ASWw, CH, CHsq, R2 and R2sq; NaN where one is undefined.
    """
    indices = _measured(distances, Cells.of(distances.cases, [labels]))[0]
    return {name: float(indices[name][0]) for name in _THE_TEN}


def quality_range(distances: Distances, partitions: Sequence[ArrayLike]) -> Any:
    """Measure several partitions as `quality` does, much faster than one at a time.

    Parameters
    ----------
    distances : Distances
    partitions : list of (rows,) arrays

    Returns
    -------
    DataFrame
        One row per partition, indexed by its k, and one column per index.
    """
    import pandas as pd

    if not (partitions := list(partitions)):
        return pd.DataFrame(index=pd.Index([], name="k"))
    cells = Cells.of(distances.cases, partitions)
    indices, ks = _measured(distances, cells)[0], pd.Index(np.diff(cells.bounds), name="k")
    return pd.DataFrame(np.transpose([indices[name] for name in _THE_TEN]), ks, _THE_TEN)


def de_la_vega(distances: Distances, labels: ArrayLike) -> float:
    """Return De la Vega's criterion, which depends only on the order of the distances.

    Set each pair of rows within a cluster against each pair across two: it counts how often the
    first is the closer, less how often it is the farther. No row is paired with itself.
    The parameters are those of `quality`.
    """
    return float(_pair_indices(distances, Cells.of(distances.cases, [labels]))["DeLaVega"][0])


def lerman(distances: Distances, labels: ArrayLike) -> float:
    """Return Lerman's criterion: `de_la_vega` over its standard deviation, allowing for ties.

    It compares partitions of the same rows, and is no test: it is large on data without classes
    too. It is NaN if no pair is joined, none is separated or all are equally far apart.
    The parameters are those of `quality`.
    """
    return float(_pair_indices(distances, Cells.of(distances.cases, [labels]))["Lerman"][0])


def silhouettes(
    distances: Distances, labels: ArrayLike, index: Literal["ASW", "ASWw"] = "ASWw"
) -> ByRow:
    """Return the silhouette of each row, from -1 (misplaced) to 1 (well inside its cluster).

    The definition is Kaufman and Rousseeuw's (1990), with Studer's (2013) weights.

    Parameters
    ----------
    distances, labels
        As for `quality`.
    index : "ASW" or "ASWw"
        ASW leaves the weight of one case, itself, out of the mean distance to its own
        cluster, and is 0 in a cluster of one case. ASWw leaves nothing out.

    Returns
    -------
    (rows,) array
        NaN if there is only one cluster.
    """
    cells = Cells.of(distances.cases, [labels])
    tables = [cells.sums(distances)[0].plain]
    widths = _silhouettes(distances.cases, cells, tables, cells.to_own(tables))
    return look_up(widths, index, "index")[0, cells.of_row]


def medoids(distances: Distances, labels: ArrayLike) -> Indices:
    """Return the most central row of each cluster (Kaufman and Rousseeuw 1990, chapter 2).

    A medoid has the smallest weighted sum of distances to the members of its cluster.
    The parameters are those of `quality`.

    Returns
    -------
    (k,) array
        Rows, in the order of the labels. Ties go to the first case in content order.
    """
    cells = Cells.of(distances.cases, [labels])
    return cells.first_rows[cells.medoids(cells.to_own([cells.sums(distances)[0].plain]))[0]]


def _measured(
    distances: Distances, cells: Cells, selves: float | None = None
) -> tuple[dict[str, Floats], Floats, Floats]:
    """Return each index by partition; then, by partition and cell, ASWw and `Cells.to_own`."""
    indices = _pair_indices(distances, cells, selves)
    plain, squared = zip(*cells.sums(distances), strict=True)
    to_own, size = cells.to_own(plain), distances.cases.size
    indices["R2"], indices["CH"] = _explained(cells, size, plain[0], to_own)
    indices["R2sq"], indices["CHsq"] = _explained(cells, size, squared[0], cells.to_own(squared))
    widths = _silhouettes(distances.cases, cells, plain, to_own)
    for name, values in widths.items():
        indices[name] = (values * cells.weights).sum(axis=1) / cells.weights.sum()
    return {name: indices[name] for name in DIRECTIONS if name in indices}, widths["ASWw"], to_own


def _silhouettes(
    cases: Cases, cells: Cells, tables: Sequence[Floats], to_own: Floats
) -> dict[str, Floats]:
    sizes, neighbour = cells.sizes, np.empty(to_own.shape)
    for at, own_sizes in enumerate(cells.by_partition(sizes)):
        neighbour[at] = _to_neighbour(
            tables[at].take(cells.cases, axis=1), own_sizes, cells.labels[at]
        )
    neighbour[cells.counts < 2] = np.nan
    alone = sizes <= cases.unit_weight * (1 + TIE)
    if not cases.frequency:
        alone |= cells.totals(np.bincount(cells.of_row, cases.row_weights > 0)) == 1
    weights = {"ASW": np.where(alone, 0, sizes - cases.unit_weight), "ASWw": sizes}
    return {x: _widths(to_own, weights[x][cells.clusters], neighbour) for x in weights}


def _to_neighbour(sums: Floats, sizes: Floats, labels: Indices) -> Floats:
    """Return each case's least mean distance to another cluster, from (clusters, cases) sums."""
    means = ratio(sums, sizes[:, None], undefined=np.inf)
    means[labels, np.arange(len(labels))] = np.inf
    return means.min(axis=0)


def _widths(to_own: Floats, own_weights: Floats, neighbour: Floats) -> Floats:
    """Set each case's weighted sum of distances in its own cluster against `_to_neighbour`."""
    # A case with no one to be compared with is as near to its own cluster as to the next.
    own = np.divide(to_own, own_weights, out=neighbour.copy(), where=own_weights > 0)
    return ratio(neighbour - own, np.maximum(neighbour, own), undefined=0)


def asww_widths(sums: Floats, sizes: Floats, labels: Indices) -> Floats:
    """Return each case's ASWw silhouette, from its weighted sums of distances to each cluster."""
    to_own = sums[labels, np.arange(len(labels))]
    return _widths(to_own, sizes[labels], _to_neighbour(sums, sizes, labels))


def _explained(
    cells: Cells, size: float, any_table: Floats, to_own: Floats
) -> tuple[Floats, Floats]:
    """Return the R2 and the pseudo-F of each partition."""
    k, weight = cells.counts, cells.weights.sum()
    halves = ratio(0.5, cells.sizes, undefined=0)[cells.clusters]
    within = (to_own * cells.weights * halves).sum(axis=1)
    total = (any_table.sum(axis=0)[cells.cases] * cells.weights).sum() / (2 * weight)
    between, freedom = (total - within) * (k > 1), np.where(size > k, size - k, np.nan)
    return ratio(between, total), ratio(between * freedom, within * (k - 1))


def _pair_indices(
    distances: Distances, cells: Cells, selves: float | None = None
) -> dict[str, Floats]:
    selves = selves or float(self_masses(distances.cases).sum())
    mass, joined = cells.weights.sum() ** 2, np.add.reduceat(cells.sizes**2, cells.bounds[:-1])
    separated = np.where(cells.counts > 1, mass - joined, np.nan)
    within, everything = pair_sums(distances, cells, joined)

    spread = np.maximum(mass * everything.square - everything.distance**2, 0)
    covariance = joined * everything.distance - mass * within.distance
    # Comparisons between two joined pairs cancel out, so ranks among all pairs suffice.
    concordance = joined * mass - 2 * within.rank
    untied = joined * separated - within.tied
    widest = everything.distance - within.closest_separated
    span = np.where(np.isnan(separated), np.nan, widest - within.closest_joined)
    return {
        "PBC": ratio(covariance, np.sqrt(spread * joined * separated)),
        "HG": ratio(concordance, untied),
        "HGSD": ratio(concordance, untied + within.tied / 2),
        "HC": np.clip(ratio(within.distance - within.closest_joined, span), 0, 1),
        **_rank_criteria(
            distances.cases.unit_weight**2,
            mass,
            selves,
            joined,
            separated,
            concordance,
            within,
            everything,
        ),
    }


def _rank_criteria(
    one_pair: float,
    mass: float,
    selves: float,
    joined: Floats,
    separated: Floats,
    concordance: Floats,
    within: PairSums,
    everything: PairSums,
) -> dict[str, Floats]:
    """Take the pairs of a row with itself out of the ranking, and count the others once."""
    mass, touching = mass - selves, everything.touching
    de_la_vega = (concordance - selves * (separated - (touching - within.touching))) / 4
    untied = 1 - ratio(everything.cubes - touching**3 + (touching - selves) ** 3, mass**3)
    pairs = mass / one_pair / 2
    is_defined = (untied > TIE) & (joined > selves * (1 + TIE)) & (pairs > 1)
    variance = (joined - selves) * separated / 4 * ratio(pairs**2, pairs - 1) * untied / 3
    deviation = np.sqrt(np.where(is_defined, variance, np.nan)) * one_pair
    return {"Lerman": de_la_vega / deviation, "DeLaVega": de_la_vega / one_pair**2}
