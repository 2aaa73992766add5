"""Groups compared: where their cases go, what they look like, and the types of each alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from analysis_lib.data.covariates import ABSENT
from analysis_lib.data.files.numbers import is_number
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.column_profiles import NumberProfile
from analysis_lib.describe.profiles import table_profiles
from analysis_lib.describe.summaries import mean_times
from analysis_lib.errors import listing
from analysis_lib.plots.effects import panels_plot
from analysis_lib.plots.sequences import StateKey
from analysis_lib.plots.state_panels import MOST_PANELS, panels_of, state_distribution_plot
from analysis_lib.regression.results import LOOKALIKES, Alone, Groups
from analysis_lib.regression.sample import FEW_CASES
from analysis_lib.report.blocks import Figure, Group, Heading, Reveals, Tabulation, Text, revealing
from analysis_lib.report.effects.estimates import cluster_title
from analysis_lib.report.sequences.channels import for_each_channel
from analysis_lib.report.wording import counted, formatted, p_in_words
from analysis_lib.validation.evidence import LEVEL
from analysis_lib.validation.verdict import STABLE


def group_blocks(
    groups: Groups, names: Sequence[str], data: Any, key: StateKey | None
) -> list[Any]:
    if all(map(is_number, groups.levels)):  # which would be taken for clusters
        groups = replace(groups, levels=tuple(f"{groups.name}: {x}" for x in groups.levels))
    reveals = Reveals(min(groups.counts.min(), groups.n_missing or np.inf))
    finding = Text(groups_finding(groups, names), "lead")
    blocks = revealing(reveals, [finding, *_shares(groups, names)])
    # The cases without a group make one more, which is not shown.
    labels = np.where(groups.codes == ABSENT, len(groups.levels), groups.codes)
    if key:
        blocks.append(Heading("The states of each group"))
        blocks += for_each_channel(data, key, partial(_states, groups, labels))
    elif isinstance(data, Table):
        blocks += [Heading("The profile of each group"), _profiles(groups, data, labels)]
    if groups.alone:
        blocks.append(Heading("Each group, clustered alone"))
        blocks += revealing(reveals, _alone(groups, groups.alone, names))
    return blocks


def groups_finding(groups: Groups, names: Sequence[str]) -> str:
    """Word the test and, if the groups differ, the widest gap that their intervals leave."""
    if np.isnan(groups.p_value):
        return f"The sample is too small to test whether the clusters differ by “{groups.name}”."
    test = f"{groups.test} test, {p_in_words(groups.p_value)}"
    if groups.p_value > LEVEL:
        return f"The shares of the clusters do not clearly differ by “{groups.name}” ({test})."
    gaps = np.nan_to_num(groups.low[:, None] - groups.high, nan=-1).round(9)
    gaps[np.diag_indices(len(gaps))] = -np.inf
    most, least, cluster = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
    high, low = (formatted(groups.shares[at, cluster], "share") for at in (most, least))
    return (
        f"The shares of the clusters differ by “{groups.name}” ({test}; Cramér’s V "
        f"{groups.cramers_v:.2f}). Cluster {cluster + 1}, “{names[cluster]}”, holds {high} of "
        f"“{groups.levels[most]}” and {low} of “{groups.levels[least]}”."
    )


def _shares(groups: Groups, names: Sequence[str]) -> list[Any]:
    sizes, unknown = groups.counts.sum(axis=1), np.full(groups.shares.shape, np.nan)
    plot = panels_plot(
        dict(enumerate(names[:MOST_PANELS])),
        [f"{level} (n = {size:,.0f})" for level, size in zip(groups.levels, sizes, strict=True)],
        np.dstack([groups.shares, groups.low, groups.high, unknown, unknown]).swapaxes(0, 1)[
            :MOST_PANELS
        ],
        "Share of the group that is in the cluster",
        are_effects=False,
    )
    values = np.dstack([groups.shares, groups.errors, groups.low, groups.high]).tolist()
    table = Tabulation(
        "group-shares",
        "Each cluster’s weighted share of each group, with its 95% interval; n is unweighted.",
        {"group": "", "cluster": "d", "name": "", "n": ",d"}
        | dict.fromkeys(("share", "std_error", "low", "high"), ".1%"),
        [
            [level, n + 1, names[n], round(groups.counts[at, n]), *values[at][n]]
            for at, level in enumerate(groups.levels)
            for n in range(len(names))
        ],
    )
    notes = [
        "The intervals and the test allow for the weights and for any design, and take the "
        "clusters as given."
    ]
    if np.isnan(groups.errors).any():
        notes.append("A group that lies within one sampled unit has no interval.")
    if groups.is_sparse:
        notes.append("With so few cases per cell, the p-value is rough.")
    if groups.n_missing:
        notes.append(f"Left out for lack of a group: {counted(groups.n_missing, 'case')}.")
    figure = Figure.of("group-shares", plot, "Each cluster’s share of each group")
    return [
        figure,
        Text(" ".join(notes), "note"),
        Group("folded", [table], "The shares, in figures"),
    ]


def _states(groups: Groups, labels: np.ndarray, sequences: Sequences, key: StateKey) -> list[Any]:
    panels = panels_of(labels, sequences.cases, groups.levels)
    caption = f"The share of a group’s cases in each state, {key.time.one_by_one}."
    if len(panels) > MOST_PANELS:
        caption += f" The first {MOST_PANELS} groups are drawn."
    plot = state_distribution_plot(state_weights(sequences, labels), panels[:MOST_PANELS], key)
    means = mean_times(sequences, labels, with_missing=True).means[: len(groups.levels)]
    return [
        Figure.of("group-distributions", plot, "The state distribution of each group", caption),
        Tabulation.of_matrix(
            "group-mean-times",
            f"The mean time in each state, in {key.time.unit}s.",
            "state",
            (key.labels, groups.levels),
            means.T * key.time.step,
            ".1f",
        ),
    ]


def _profiles(groups: Groups, table: Table, labels: np.ndarray) -> Tabulation:
    titles, rows, count = [], [], len(groups.levels)
    for name, profile in table_profiles(table, labels).items():
        if isinstance(profile, NumberProfile):
            titles.append(f"{name}, mean")
            rows.append(profile.means[:count])
        else:
            titles += [f"{name}: {level}, %" for level in table.answers_to(name)[1]]
            rows += list(profile.category_in_cluster[:count].T)
    caption = "Weighted means and percentages, over the cases that have a value."
    return Tabulation.of_matrix(
        "group-profiles", caption, "variable", (titles, groups.levels), rows, "n"
    )


def _alone(groups: Groups, alone: Alone, names: Sequence[str]) -> list[Any]:
    k = groups.shares.shape[1]
    readings = [[alone.reading(at, n) for n in range(k)] for at in range(len(groups.levels))]

    def places(reading: str) -> str:
        found = []
        for level, row in zip(groups.levels, readings, strict=True):
            if clusters := [n + 1 for n in range(k) if row[n] == reading]:
                noun = "clusters" if len(clusters) > 1 else "cluster"
                which = f" ({noun} {listing(clusters, quote=False)})" * (len(clusters) < k)
                found.append(f"“{level}”{which}")
        return listing(found, 4, quote=False)

    wordings = {
        "not found": "Clustered alone, some groups draw other clusters: {}.",
        "unclear": "Some clusters come back poorly, as they can in any sample of that size: {}.",
        "too few": "There are too few cases to look for the clusters in {}.",
    }
    sentences = [text.format(found) for name, text in wordings.items() if (found := places(name))]
    if not sentences:
        sentences = ["Clustered alone, every group shows the same clusters."]
    elif places("found"):
        sentences.append("All the others come back.")
    table = Tabulation(
        "group-types",
        "Each cluster’s Jaccard index with its best match in the group alone, from 0 to 1. It is "
        f"found from {STABLE}. Below, it is not found if the group does worse than all "
        f"of {LOOKALIKES} random samples with its size and its mix of clusters, and otherwise "
        f"unclear. A cluster is looked for where it has {FEW_CASES} cases.",
        dict.fromkeys(["group", *(cluster_title(n + 1, names) for n in range(k))], ""),
        [
            [
                level,
                *(
                    x if x == "too few" else f"{j:.2f}, {x}"
                    for x, j in zip(row, found, strict=True)
                ),
            ]
            for level, row, found in zip(groups.levels, readings, alone.jaccards, strict=True)
        ],
    )
    return [Text(" ".join(sentences)), table]
