"""The quality of partitions (Studer 2013): ten indices, silhouettes and medoids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices, ratio
from analysis_lib.clustering.affinities import self_masses
from analysis_lib.criteria.pairs import PairSums, pair_sums
from analysis_lib.criteria.solutions import DIRECTIONS
from analysis_lib.data.cases import Cases
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sums import Cells, Sums
from analysis_lib.errors import look_up

RANK_CRITERIA = ("Lerman", "DeLaVega")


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
    cases = distances.cases
    cells = Cells.of(cases, partitions)
    by_pairs = _pair_indices(distances, cells, selves)
    assessments = []
    for partition, sums in enumerate(cells.sums(distances)):
        indices = {name: values[partition] for name, values in by_pairs.items()}
        indices |= _variance_indices(cells, partition, sums)
        widths = _silhouettes(cases, cells, partition, sums.plain)
        for name, values in widths.items():
            indices[name] = np.average(values, weights=cells.weights)
        assessments.append(
            Assessment(
                {name: float(indices[name]) for name in DIRECTIONS if name in indices},
                widths["ASWw"][cells.of_row],
                _medoid_rows(cells, partition, sums.plain),
            )
        )
    return assessments


def quality(distances: Distances, labels: ArrayLike) -> dict[str, float]:
    """Return PBC, HG, HGSD, HC, ASW, ASWw, CH, CHsq, R2 and R2sq; NaN where one is undefined.

    `labels` holds one label of any kind per row. ASW, CH and CHsq read weights as counts, so
    sampling weights should have a mean of 1; the other indices do not depend on their scale.
    """
    return _the_ten(assess(distances, [labels])[0])


def quality_range(distances: Distances, partitions: Sequence[ArrayLike]) -> Any:
    """Return `quality` as a DataFrame, with one row per partition, indexed by its k."""
    import pandas as pd

    assessments = assess(distances, list(partitions))
    ks = pd.Index([len(each.medoids) for each in assessments], name="k")
    return pd.DataFrame([_the_ten(each) for each in assessments], ks)


def de_la_vega(distances: Distances, labels: ArrayLike) -> float:
    """Return De la Vega's criterion, which depends only on the order of the distances.

    Set each pair of rows within a cluster against each pair across two: it counts how often the
    first is the closer, less how often it is the farther. No row is paired with itself.
    """
    return float(_pair_indices(distances, Cells.of(distances.cases, [labels]))["DeLaVega"][0])


def lerman(distances: Distances, labels: ArrayLike) -> float:
    """Return De la Vega's criterion over its standard deviation, allowing for ties.

    It compares partitions of the same rows, and is no test: it is large on data without classes
    too. It is NaN if no pair is joined, none is separated or all are equally far apart.
    """
    return float(_pair_indices(distances, Cells.of(distances.cases, [labels]))["Lerman"][0])


def silhouettes(
    distances: Distances, labels: ArrayLike, index: Literal["ASW", "ASWw"] = "ASWw"
) -> Floats:
    """Return the silhouette of each row, from -1 (misplaced) to 1 (well inside its cluster).

    ASW leaves one unit of weight, the case itself, out of the mean distance to its own cluster,
    and is 0 in a cluster of one case. ASWw leaves nothing out.
    """
    cells = Cells.of(distances.cases, [labels])
    widths = _silhouettes(distances.cases, cells, 0, cells.sums(distances)[0].plain)
    return look_up(widths, index, "index")[cells.of_row]


def medoids(distances: Distances, labels: ArrayLike) -> Indices:
    """Return the row with the least weighted distance to its cluster, for each label in order.

    Ties go to the first case in content order.
    """
    cells = Cells.of(distances.cases, [labels])
    return _medoid_rows(cells, 0, cells.sums(distances)[0].plain)


def _the_ten(assessment: Assessment) -> dict[str, float]:
    return {name: x for name, x in assessment.indices.items() if name not in RANK_CRITERIA}


def _medoid_rows(cells: Cells, partition: int, sums: Floats) -> Indices:
    labels = cells.labels[partition]
    is_medoid = cells.cases == cells.medoids(partition, sums)[labels]
    rows = np.flatnonzero(is_medoid[cells.of_row])
    return rows[np.unique(labels[cells.of_row[rows]], return_index=True)[1]]


def _silhouettes(cases: Cases, cells: Cells, partition: int, sums: Floats) -> dict[str, Floats]:
    labels, sizes = cells.labels[partition], cells.cluster_weights(partition)
    if np.count_nonzero(sizes) < 2:
        return dict.fromkeys(("ASW", "ASWw"), np.full(len(labels), np.nan))
    to_own = sums[labels, cells.cases]
    means = ratio(sums, sizes[:, None], undefined=np.inf)[:, cells.cases]
    means[labels, np.arange(len(labels))] = np.inf
    neighbour = means.min(axis=0)

    def widths(own_weight: Floats) -> Floats:
        own = ratio(to_own, own_weight[labels], undefined=0)
        width = ratio(neighbour - own, np.maximum(neighbour, own), undefined=0)
        return np.where(own_weight[labels] > 0, width, 0)

    alone = sizes <= 1 + TIE
    if not cases.frequency:
        alone |= np.bincount(labels[cells.of_row], cases.row_weights > 0) == 1
    return {"ASW": widths(np.where(alone, 0, sizes - 1)), "ASWw": widths(sizes)}


def _variance_indices(cells: Cells, partition: int, sums: Sums) -> dict[str, Floats]:
    labels, sizes = cells.labels[partition], cells.cluster_weights(partition)
    k, total_weight = np.count_nonzero(sizes), sizes.sum()
    shares = ratio(cells.weights, 2 * sizes[labels], undefined=0)
    indices = {}
    for suffix, table in (("", sums.plain), ("sq", sums.squared)):
        total = table.sum(axis=0)[cells.cases] @ cells.weights / (2 * total_weight)
        within = table[labels, cells.cases] @ shares
        indices[f"R2{suffix}"] = ratio(total - within, total)
        freedom = total_weight - k if total_weight > k else np.nan
        indices[f"CH{suffix}"] = ratio((total - within) * freedom, within * (k - 1))
    return indices


def _pair_indices(
    distances: Distances, cells: Cells, selves: float | None = None
) -> dict[str, Floats]:
    selves = selves or float(self_masses(distances.cases).sum())
    sizes = [cells.cluster_weights(partition) for partition in range(len(cells.labels))]
    mass = cells.weights.sum() ** 2
    joined = np.array([each @ each for each in sizes])
    separated = np.where([np.count_nonzero(each) > 1 for each in sizes], mass - joined, np.nan)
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
        **_rank_criteria(mass, selves, joined, separated, concordance, within, everything),
    }


def _rank_criteria(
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
    pairs, is_defined = mass / 2, (untied > TIE) & (joined > selves * (1 + TIE)) & (mass > 2)
    variance = (joined - selves) * separated / 4 * ratio(pairs**2, pairs - 1) * untied / 3
    deviation = np.sqrt(np.where(is_defined, variance, np.nan))
    return {"Lerman": de_la_vega / deviation, "DeLaVega": de_la_vega}
