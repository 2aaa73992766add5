"""The sections that describe the clusters of the rows in a table of counts."""

from typing import Any

import numpy as np

from analysis_lib.criteria.solutions import Solution
from analysis_lib.describe.profiles import class_counts, count_class_names
from analysis_lib.report.blocks import Group, Order, Section, Table, Text
from analysis_lib.report.data import cluster_cards
from analysis_lib.report.explorer import bars_per_cluster, explorer_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.formation import centre_blocks, find_centres, members_text
from analysis_lib.report.tables.traits import count_traits

_BARS = 6


def cluster_sections(findings: Findings, columns: list[str], passive: list[str]) -> list[Section]:
    """Describe the clusters by the active `columns`; the `passive` ones name none."""
    table, chosen, centres = findings.sample.data, findings.chosen, find_centres(findings)
    counts = class_counts(table, chosen.labels, columns)
    traits, numbers = count_traits(counts, columns), range(1, chosen.k + 1)
    text = Text(
        "Rows are together when their profiles are alike, by the chi-square distance on the axes "
        "kept. Each cluster is shown by the columns whose share departs most from that in the "
        "whole table."
    )
    contents = [
        [traits.bars(n, _BARS), members_text(findings, centres, n)] for n in range(chosen.k)
    ]
    tables = [
        Table.of_matrix(f"cluster-{name}", caption, "cluster", (numbers, columns), values, style)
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
    differences = [
        Text(f"Merged into {chosen.k} clusters, the rows keep {share:.0%} of the table’s χ²."),
        traits.figure(),
        Group("folded", tables, "Counts and profiles by cluster"),
        *centre_blocks(findings, centres, []),
    ]
    count = bars_per_cluster(findings)

    def sketch(solution: Solution) -> list[dict[str, Any]]:
        own = count_traits(class_counts(table, solution.labels, columns), columns)
        names = count_class_names(table, solution.labels, passive)
        return [{"name": name, "bars": own.bars(n, count).bars} for n, name in enumerate(names)]

    cards = [text, *cluster_cards(findings, contents)]
    return [
        Section("clusters", "The clusters", Order.CLUSTERS + 1, cards),
        Section("differences", "How they differ", Order.DESCRIPTION, differences),
        explorer_section(findings, sketch, {}),
    ]
