"""The distances that a report can afford at any size, and the map that they give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from analysis_lib.arrays import Indices
from analysis_lib.describe.thinning import Picks, thinned
from analysis_lib.distances.coordinates import principal_coordinates
from analysis_lib.distances.matrix import Distances
from analysis_lib.plots.maps import cluster_map
from analysis_lib.report.blocks import SINGLE_CASES, Figure, Heading, revealing
from analysis_lib.report.findings import Findings

MOST_CASES = 3000
_FEWEST_CASES = 500
_MOST_CELLS = 250_000  # cases times positions: aligning them costs its square


def most_cases(findings: Findings) -> int:
    """Return how many cases to compare; fewer if long sequences must be aligned anew."""
    positions = getattr(findings.dataset.data, "positions", ())
    if findings.space.stored is not None or not positions:
        return MOST_CASES
    return min(max(_MOST_CELLS // len(positions), _FEWEST_CASES), MOST_CASES)


def distances_of(findings: Findings, picks: Picks) -> Distances:
    return findings.space.of_rows(picks.rows, picks.weights).distances


def picked_cases(findings: Findings, seed: int) -> tuple[Picks, Distances]:
    """Return the distinct cases of each cluster, or a sample of them, and their distances."""
    picks = thinned(findings.dataset.cases, findings.chosen.labels, most_cases(findings), seed)
    distances = distances_of(findings, picks)
    # Each pick pools rows, so its weight is about their number.
    return picks, replace(distances, cases=replace(distances.cases, frequency=True))


def map_blocks(
    distances: Distances, labels: Indices, is_sample: bool, names: Sequence[str] = ()
) -> list[Any]:
    """Draw the clusters on the first two principal coordinates."""
    found = principal_coordinates(distances, exact=False)
    caption = (
        "Cases that are alike lie close together, as far as two axes allow (principal "
        "coordinates). Clusters that overlap here may still differ along other axes."
    )
    if is_sample:
        caption += f" The map rests on a sample of {len(distances):,} cases."
    plot = cluster_map(found.coordinates, labels, distances.cases.row_weights, found.shares, names)
    figure = Figure.of("distance-map", plot, "A map of the cases, coloured by cluster", caption)
    return revealing(SINGLE_CASES, [Heading("A map of the clusters"), figure])
