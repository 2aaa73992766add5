"""The sections that describe the clusters of the rows in a table of counts."""

from typing import Any

import numpy as np

from analysis_lib.criteria.solutions import Solution
from analysis_lib.describe.profiles import cluster_counts, names_from_counts
from analysis_lib.describe.traits import count_traits
from analysis_lib.report.blocks import Group, Order, Section, Tabulation, Text
from analysis_lib.report.explorer import bars_per_cluster, explorer_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.cards import (
    profile_figure,
    trait_bars,
    trait_cards,
    trait_portraits,
)
from analysis_lib.report.tables.formation import centre_blocks, find_centres, likeness


def cluster_sections(
    findings: Findings, columns: list[str], supplementary: list[str]
) -> list[Section]:
    """Describe the clusters by the active `columns`; the `supplementary` ones name none."""
    table, chosen, centres = findings.dataset.described, findings.chosen, find_centres(findings)
    counts = cluster_counts(table, chosen.labels, columns)
    traits, numbers = count_traits(counts, columns), range(1, chosen.k + 1)
    lead = (
        "Rows are together when their profiles are alike, by the chi-square distance on the axes "
        "kept. Each cluster is shown by the columns whose share departs most from that in the "
        "whole table."
    )
    tables = [
        Tabulation.of_matrix(
            f"cluster-{name}", caption, "cluster", (numbers, columns), values, style
        )
        for name, caption, values, style in (
            ("counts", "The counts, added up by cluster.", counts, ",.0f"),
            ("profiles", "The profile of each cluster.", traits.means, ".1%"),
            ("attractions", "Attraction indices.", traits.means / traits.overall, ".2f"),
        )
    ]
    inertia = counts.sum(axis=1) @ np.nansum(
        (traits.means - traits.overall) ** 2 / traits.overall, 1
    )
    share = inertia / findings.space.analysis.independence.chi2
    kept = f"Merged into {chosen.k} clusters, the rows keep {share:.0%} of the table’s χ²."
    differences = [
        Text(kept + likeness(centres)),
        profile_figure(traits),
        Group("folded", tables, "Counts and profiles by cluster"),
        *centre_blocks(findings, centres, []),
    ]
    count = bars_per_cluster(findings)

    def sketch(solution: Solution) -> list[dict[str, Any]]:
        own = count_traits(cluster_counts(table, solution.labels, columns), columns)
        names = names_from_counts(table, solution.labels, supplementary)
        return [
            {"name": name, "bars": trait_bars(own, n, count).bars} for n, name in enumerate(names)
        ]

    cards = trait_cards(findings, traits, centres, lead)
    return [
        *trait_portraits(findings, traits),
        Section("clusters", "The clusters in detail", Order.CLUSTERS + 1, cards),
        Section("differences", "How they differ", Order.DESCRIPTION, differences),
        explorer_section(findings, sketch, {}),
    ]
