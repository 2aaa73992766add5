"""Which solution to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis_lib.arrays import TIE, Indices, decreasing_order
from analysis_lib.criteria.solutions import DIRECTIONS, Solution
from analysis_lib.data.cases import Cases

SMALLEST_SHARE = 0.02
FEWEST_CASES = 5
MARGIN = 0.01
Rule = Literal["silhouette", "mixture", "types", "detail", "stability"]

# Kaufman and Rousseeuw's reading of the mean silhouette: each band's upper end, and its name.
SILHOUETTE_BANDS = ((0.25, "no"), (0.50, "weak"), (0.70, "reasonable"), (1.0, "strong"))


@dataclass(frozen=True, eq=False)
class Choice:
    """The solution that was kept, and how."""

    solution: Solution
    candidates: int
    """How many solutions it was chosen from."""
    best_silhouette: float
    """The highest ASWw among the eligible candidates."""
    rule: Rule = "silhouette"
    """What decided."""
    beside: tuple[str, str, int] | None = None
    """A solution worth showing too: a finer one within types, or the types behind a finer one."""


def structure(silhouette: float) -> str:
    """Name the band of a mean silhouette: no, weak, reasonable or strong structure."""
    return next((name for end, name in SILHOUETTE_BANDS if not silhouette > end), "strong")


def most_clusters(cases: Cases) -> int:
    """Return half the cases: a lone one has an ASWw of 1, so more clusters would always win."""
    weights = cases.row_weights
    return max(2, int(weights.sum() if cases.frequency else np.count_nonzero(weights)) // 2)


def cluster_sizes(solution: Solution, cases: Cases) -> Indices:
    """Count the cases of each cluster: a row is one, or as many as its frequency weight says."""
    people = cases.row_weights if cases.frequency else cases.row_weights > 0
    return np.bincount(solution.labels, people).round().astype(np.intp)


def tiny_clusters(solution: Solution, cases: Cases) -> Indices:
    """List the clusters with under 2% of the weight, or under 5 cases (or a tenth, if fewer)."""
    sizes = cluster_sizes(solution, cases)
    is_few = sizes < min(FEWEST_CASES, sizes.sum() / 10)
    return np.flatnonzero(is_few | (solution.shares < SMALLEST_SHARE * (1 - TIE)))


def is_eligible(solution: Solution, cases: Cases) -> bool:
    """Whether every cluster is large enough for the solution to be chosen."""
    return not len(tiny_clusters(solution, cases))


def ranked(solutions: Sequence[Solution], index: str) -> list[Solution]:
    """List the solutions on which an index is defined, from best to worst; ties keep order."""
    defined = [each for each in solutions if np.isfinite(each.indices.get(index, np.nan))]
    scores = np.array([DIRECTIONS[index] * each.indices[index] for each in defined])
    return [defined[place] for place in decreasing_order(scores)] if defined else []


def choose(candidates: Sequence[Solution], cases: Cases) -> Choice:
    """Keep the highest ASWw among the eligible solutions, the smaller k winning within a margin.

    If no solution is eligible, all are considered.
    """
    pool = ranked([each for each in candidates if is_eligible(each, cases)] or candidates, "ASWw")
    best = pool[0].indices["ASWw"]
    close = [each for each in pool if each.indices["ASWw"] >= best - MARGIN]
    return Choice(min(close, key=lambda each: each.k), len(candidates), best)


def local_peaks(solutions: Sequence[Solution], cases: Cases) -> list[Solution]:
    """List the eligible solutions whose ASWw is at least that of their neighbours in k."""
    curves: dict[tuple[str, str], list[Solution]] = {}
    for solution in sorted(solutions, key=lambda each: each.k):
        curves.setdefault((solution.distance, solution.algorithm), []).append(solution)
    peaks = set()
    for curve in curves.values():
        widths = np.pad([each.indices["ASWw"] for each in curve], 1, constant_values=-np.inf)
        is_peak = (widths[1:-1] > widths[:-2]) & (widths[1:-1] >= widths[2:])
        peaks |= {each.key for each, peak in zip(curve, is_peak, strict=True) if peak}
    return ranked(
        [each for each in solutions if each.key in peaks and is_eligible(each, cases)], "ASWw"
    )
