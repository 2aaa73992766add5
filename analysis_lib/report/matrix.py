"""The sections of a dataset of which nothing is known but distances."""

from typing import Any

import numpy as np

from analysis_lib.criteria.solutions import Solution
from analysis_lib.errors import listing
from analysis_lib.report.blocks import Group, Order, Section, Tabulation
from analysis_lib.report.explorer import explorer_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.nearness import MOST_CASES, map_blocks, picked_cases
from analysis_lib.report.portraits import portrait_sections
from analysis_lib.settings.dataset import DatasetSettings


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    distances, chosen, names = findings.dataset.data, findings.chosen, findings.row_names
    centres = distances.cases.of_row[chosen.medoids]
    numbers = [str(n + 1) for n in range(chosen.k)]
    between = Tabulation.of_matrix(
        "medoid-distances",
        "Distances between the medoids, which are the most central cases of the clusters.",
        "cluster",
        (numbers, numbers),
        distances.between(centres, centres) * distances.unit,
        ".4g",
    )

    def members(solution: Solution, cluster: int) -> str:
        rows = np.flatnonzero(solution.labels == cluster)
        best_first = rows[np.argsort(-solution.silhouettes[rows], kind="stable")]
        return listing([names[row] for row in best_first], most=20, quote=False)

    def sketch(solution: Solution) -> list[dict[str, Any]]:
        return [
            {"name": names[row], "text": members(solution, n)}
            if names
            else {"name": f"Cluster {n + 1}"}
            for n, row in enumerate(solution.medoids)
        ]

    if len(distances) <= MOST_CASES:
        chart = map_blocks(distances, chosen.labels, False, names)
    else:
        picks, some = picked_cases(findings, findings.seed)
        chart = map_blocks(some, picks.labels, picks.is_sample)
    blocks = [*chart, Group("folded", [between], "The distances between the clusters")]
    return [
        *portrait_sections(findings, [[] for _ in range(chosen.k)], []),
        Section("clusters", "The clusters in detail", Order.CLUSTERS, blocks),
        explorer_section(findings, sketch, {}),
    ]
