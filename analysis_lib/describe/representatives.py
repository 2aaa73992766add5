"""A few real cases that stand for the others, overall or in each cluster."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices, decreasing_order, first_minimum, ratio
from analysis_lib.compute.threads import strips
from analysis_lib.data.cases import checked_numbers
from analysis_lib.describe.clusters import rows_by_cluster
from analysis_lib.describe.summary_results import by_row
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.subset import Subset
from analysis_lib.errors import InputError, look_up
from analysis_lib.printing import Printable

_QUANTILES = np.linspace(0, 1, 5)
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False, repr=False)
class Representatives(Printable):
    """Arrays have one value per representative; each case goes with its nearest one."""

    rows: Indices
    weights: Floats
    covered: Floats
    """The part of that weight which lies within the radius."""
    mean_distances: Floats
    discrepancies: Floats
    gains: Floats
    """The share of its cases' distance to the common centre that a representative saves."""
    coverage: float
    quality: float
    """The gain over all the cases."""
    radius: float

    def _overview(self) -> tuple[str, Any]:
        headline = f"Representatives of {self.coverage:.1%} of the weight, within {self.radius:.3g}"
        return headline, by_row(
            self.rows,
            weight=self.weights,
            covered=self.covered,
            mean_distance=self.mean_distances,
            gain=self.gains,
        )


@dataclass(frozen=True, eq=False, repr=False)
class FrequencyGroups(Printable):
    """Arrays have one entry per group, in the order of the scores."""

    medoids: Indices
    weights: Floats
    mean_distances: Floats
    quantiles: Floats
    """(groups, 5): the least, the quartiles and the greatest of the distances to the medoid."""
    r2: float
    f: float

    def _overview(self) -> tuple[str, Any]:
        frame = by_row(self.medoids, weight=self.weights, mean_distance=self.mean_distances)
        return f"The medoids of relative-frequency groups: R2 {self.r2:.3f}, F {self.f:.3g}", frame


def _weight_within(subset: Subset, radius: float) -> Floats:
    return np.concatenate(
        [(subset.tile(part) <= radius) @ subset.weights for part in subset.strips()]
    )


_CRITERIA: dict[str, Callable[[Subset, float], Floats]] = {
    "density": _weight_within,
    "frequency": lambda subset, _: _weight_within(subset, 0),
    "centrality": lambda subset, _: -subset.to_centre,
}


def representatives(
    distances: Distances,
    labels: ArrayLike | None = None,
    *,
    criterion: str = "density",
    radius: float = 0.1,
    coverage: float = 0.25,
    count: int | None = None,
) -> list[Representatives]:
    """Choose representatives of each cluster (Gabadinho and Ritschard 2013).

    Cases are ranked by the criterion, ties in content order, and each is kept if it lies beyond
    the radius from all those kept before.

    Parameters
    ----------
    criterion : "density", "frequency" or "centrality"
    radius : float
        A share of the greatest distance between any two cases, the same for all clusters.
    coverage : float
        Stop once this share of the weight lies within the radius of a representative.
    count : int, optional
        Stop at this many representatives instead.
    """
    score = look_up(_CRITERIA, criterion, "criterion")
    for key, share in {"radius": radius, "coverage": coverage}.items():
        if not 0 < share <= 1:
            raise InputError(f"The {key} is {share}. Give a share above 0 and up to 1.", key)
    if count is not None and count < 1:
        raise InputError(f"The count is {count}. Ask for 1 representative or more.", "count")
    fitted = slice(len(distances.cases.weights))
    reach = radius * float(distances.between(fitted, fitted).max()) * distances.unit
    inside, outside = reach * (1 - TIE), reach * (1 + TIE)

    def choose(subset: Subset) -> Representatives:
        candidates = decreasing_order(score(subset, inside))
        chosen: list[int] = []
        nearest, gaps = np.zeros(len(subset), np.intp), np.full(len(subset), np.inf)
        while len(candidates := candidates[gaps[candidates] > outside]):
            to_new = subset.tile(candidates[:1])[0]
            nearest[to_new < gaps], gaps = len(chosen), np.minimum(gaps, to_new)
            chosen.append(candidates[0])
            covered = subset.weights * (gaps <= inside)
            enough = covered.sum() >= coverage * subset.weight * (1 - TIE)
            if enough if count is None else len(chosen) == count:
                break
        masses = subset.masses(nearest[subset.places], len(chosen))
        weights, spread, central = masses.sum(axis=1), masses @ gaps, masses @ subset.to_centre
        return Representatives(
            rows=subset.first_rows[chosen],
            weights=weights,
            covered=masses @ (gaps <= inside),
            mean_distances=spread / weights,
            discrepancies=(subset.sums(masses) * masses).sum(axis=1) / (2 * weights**2),
            gains=1 - ratio(spread, central),
            coverage=float(covered.sum() / subset.weight),
            quality=float(1 - ratio(spread.sum(), central.sum())),
            radius=reach,
        )

    return [choose(subset) for subset in _subsets(distances, labels)]


def frequency_groups(
    distances: Distances,
    labels: ArrayLike | None = None,
    *,
    k: int = 20,
    scores: ArrayLike | None = None,
    whole: bool = False,
) -> list[FrequencyGroups]:
    """Cut each cluster into groups of equal weight, for a relative-frequency plot.

    Each group is shown by its medoid (Fasang and Liao 2014).

    Parameters
    ----------
    k : int
        The number of groups; a cluster with fewer cases has one group per case.
    scores : (rows,) array, optional
        What to sort by, ties in content order; by default, the main axis of each cluster.
    whole : bool
        Keep cases whole, the larger groups first, rather than share a case between neighbours.
    """
    cases = distances.cases
    frequency = cases.frequency
    if k < 1:
        raise InputError(f"k is {k}. Ask for 1 group or more.", "k")
    if whole and not frequency and np.ptp(cases.row_weights[cases.row_weights > 0]):
        raise InputError(
            "Whole cases cannot make equal groups under unequal weights. Leave it out.", "whole"
        )
    values = None if scores is None else checked_numbers(scores, "scores")
    if values is not None and (values.shape != (len(distances),) or np.isnan(values).any()):
        raise InputError(f"Give one score to each of the {len(distances):,} rows.", "scores")

    def cut(subset: Subset) -> FrequencyGroups:
        keys = subset.first_axis()[subset.places] if values is None else values[subset.rows]
        size = max(1, round(subset.weight)) if frequency else len(subset.rows)
        n_groups = min(k, size)
        weights = np.full(n_groups, subset.weight / n_groups)
        if whole:
            weights = size // n_groups + (np.arange(n_groups) < size % n_groups).astype(np.float64)
            weights *= cases.unit_weight
        return _groups(subset, np.argsort(keys, kind="stable"), weights, size)

    return [cut(subset) for subset in _subsets(distances, labels)]


def _groups(subset: Subset, order: Indices, weights: Floats, size: int) -> FrequencyGroups:
    ends = np.cumsum(subset.row_weights[order])
    starts, places = np.r_[0, ends[:-1]], subset.places[order]
    medoids, within = np.empty(len(weights), np.intp), np.empty(len(weights))
    quantiles, distances = np.empty((len(weights), len(_QUANTILES))), subset.distances
    for group, end in enumerate(np.cumsum(weights)):
        shared = np.minimum(ends, end) - np.maximum(starts, end - weights[group])
        inside = shared > TIE * subset.weight
        masses = np.bincount(places[inside], shared[inside])
        own = np.flatnonzero(masses)
        members, masses = subset.members[own], masses[own]
        parts = strips(len(members), _ROWS_AT_ONCE)
        sums = np.concatenate([distances.between(members[x], members) @ masses for x in parts])
        medoid = first_minimum(sums)
        medoids[group], within[group] = own[medoid], sums[medoid] * distances.unit
        gaps = distances.matrix[members[medoid], members] * float(distances.unit)
        reached = np.cumsum(masses[nearest_first := np.argsort(gaps)])
        quantiles[group] = gaps[nearest_first[np.searchsorted(reached / reached[-1], _QUANTILES)]]
    total = (subset.to_centre.min() + subset.discrepancy) * subset.weight
    r2 = float(1 - ratio(within.sum(), total))
    f = float(ratio(r2 * (size - len(weights)), (1 - r2) * (len(weights) - 1)))
    rows = subset.first_rows[medoids]
    return FrequencyGroups(rows, weights, within / weights, quantiles, r2, f)


def _subsets(distances: Distances, labels: ArrayLike | None) -> list[Subset]:
    subsets = [Subset.of(distances, rows) for rows in rows_by_cluster(labels, len(distances))]
    if empty := [cluster for cluster, subset in enumerate(subsets) if not len(subset)]:
        raise InputError(
            f"Cluster {empty[0]} has no row of positive weight. Number the clusters from 0, "
            "without gaps."
        )
    return subsets
