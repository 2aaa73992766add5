"""The sections that show sequences."""

from base64 import b64encode
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.describe.names import sequence_name
from analysis_lib.describe.thinning import thinned
from analysis_lib.errors import listing
from analysis_lib.plots.branching import branching_plot, last_splits
from analysis_lib.plots.sequences import StateKey
from analysis_lib.plots.state_panels import Panel, index_plot, panels_of, state_distribution_plot
from analysis_lib.report.blocks import (
    Figure,
    Heading,
    Legend,
    Order,
    Portraits,
    Section,
    Strip,
    Tabulation,
    Text,
)
from analysis_lib.report.explorer import BUDGET, explorer_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.sequences.unobserved import unobserved_sections
from analysis_lib.report.wording import counted
from analysis_lib.settings.sequences import SequencesSettings

_MOST_GROUPS_IN_TREE = 8
_MOST_PANELS = 12  # in one figure, which then fills a page
_SKETCHED = 1500  # cases per cluster, which place a band to about a pixel


def sections(findings: Findings, settings: SequencesSettings) -> list[Section]:
    sequences, chosen = findings.dataset.data, findings.chosen
    key = state_key(sequences, settings)
    strips = [strip(sequences, row, key) for row in chosen.medoids]
    by_cluster = state_weights(sequences, chosen.labels)
    (state, length), brief = sequences.spells(chosen.medoids[0])[0], strips[0].spells[0][1]
    notation = f"{brief} stands for {key.time.duration(length)} in “{key.labels[state]}”."
    portraits = Portraits("Most central sequence", strips, legend(key), notation)
    return [
        Section("conclusion", "Conclusion", Order.CONCLUSION, [portraits]),
        _data(sequences, by_cluster.sum(axis=0), key),
        *_splits(findings, key),
        _clusters(findings, by_cluster, key),
        *unobserved_sections(findings, key),
        _explorer(findings, key, findings.seed),
    ]


def state_key(sequences: Sequences, settings: SequencesSettings) -> StateKey:
    return StateKey.of(sequences, settings.styles(), settings.time_axis(sequences))


def legend(key: StateKey) -> Legend:
    entries = zip(key.labels, key.codes, key.colours, strict=True)
    return Legend([(x if x == code else f"{x} ({code})", colour) for x, code, colour in entries])


def strip(sequences: Sequences, row: int, key: StateKey) -> Strip:
    spells = [
        (
            f"{key.labels[state]}: {key.time.duration(length)}",
            f"{key.codes[state]}/{key.time.brief(length)}",
            key.colours[state],
            length,
        )
        for state, length in sequences.spells(row)
    ]
    return Strip(spells, len(key.positions))


def _shares(weights: Floats) -> Floats:
    return ratio(weights, weights.sum(axis=-1, keepdims=True), undefined=0)


def _data(sequences: Sequences, weights: Floats, key: StateKey) -> Section:
    time, lengths = key.time, sequences.lengths
    states = counted(len(key.labels) - sequences.has_missing, "state")
    text = f"The sequences run over {time.extent}, through {states}."
    if key.channels:
        text += (
            f" These combine the channels {listing([f'“{x}”' for x in key.channels], quote=False)}."
        )
    if lengths.min() < lengths.max():
        text += f" Their lengths go from {time.duration(lengths.min())} to "
        text += f"{time.duration(lengths.max())}; "
        text += f"at each {time.noun}, shares are of the sequences that have not yet ended."
    if sequences.has_missing:
        text += (
            f" Missing cells make up {weights[:, -1].sum() / weights.sum():.1%} of the time, "
            "and count as a state of their own."
        )
    figure = Figure.of(
        "distribution",
        state_distribution_plot(weights[None], [Panel(0)], key),
        "State distribution of all the sequences",
        f"The share of the cases in each state, {key.time.one_by_one}.",
    )
    return Section("data", "The data", Order.DATA + 1, [Text(text), figure])


def _splits(findings: Findings, key: StateKey) -> list[Section]:
    if findings.tree is None:
        return []
    tree, k = findings.tree[1], findings.chosen.k
    shown = min(max(k + 1, 6), _MOST_GROUPS_IN_TREE, tree.n_leaves)
    root = last_splits(findings.dataset.data, tree, findings.chosen.labels, shown)
    figure = Figure.of(
        "splits",
        branching_plot(root, key),
        "The last splits of the tree, with the state distribution of each group",
        "What each split separates: every panel is the state distribution of a group, under its "
        f"share of the cases. In bold are the groups of the cut into {k}"
        + " that these splits reach" * (k > shown)
        + ", each numbered as the cluster that most of its cases are in.",
    )
    return [Section("tree", "The tree", Order.TREE + 1, [figure])]


def _clusters(findings: Findings, weights: Floats, key: StateKey) -> Section:
    sequences, chosen = findings.dataset.data, findings.chosen
    titles = [f"{n + 1}. {name}" for n, name in enumerate(chosen.names)]
    panels = panels_of(chosen.labels, sequences.cases.row_weights, titles)
    distributions, members = [], []
    for page, first in enumerate(range(0, len(panels), _MOST_PANELS), 1):
        some, suffix = panels[first : first + _MOST_PANELS], f"-{page}" * (page > 1)
        distributions.append(
            Figure.of(
                f"cluster-distributions{suffix}",
                state_distribution_plot(weights, some, key),
                "The state distribution of each cluster",
                f"The share of a cluster’s cases in each state, {key.time.one_by_one}. Under its "
                "name are its share of all the cases and its size.",
            )
        )
        for n, (channel, own) in enumerate(
            zip(sequences.channels, key.channels.values(), strict=True), 1
        ):
            alone = weights @ np.eye(len(channel.alphabet))[channel.codes]
            distributions.append(
                Figure.of(
                    f"cluster-distributions-channel-{n}{suffix}",
                    state_distribution_plot(alone, some, own),
                    f"The state distribution of each cluster in the channel “{channel.name}”",
                    f"The channel “{channel.name}” by itself: the share of a cluster’s cases in "
                    "each of its states.",
                )
            )
        members.append(
            Figure.of(
                f"cluster-sequences{suffix}",
                index_plot(sequences, chosen.labels, chosen.silhouettes, some, key),
                "The sequences of each cluster",
                "One line for each sequence, as tall as its weight. Those that fit their cluster "
                "best are at the top; those at the bottom are on its border.",
            )
        )
    rows = [
        [n + 1, position, *shares]
        for n, cluster in enumerate(_shares(weights).tolist())
        for position, shares in zip(key.positions, cluster, strict=True)
    ]
    columns = {"cluster": "d", "position": ""} | {f"share of {x}": "f" for x in sequences.alphabet}
    table = Tabulation("state-distributions", "", columns, rows, most_shown=0)
    blocks = [Heading("Their states over time"), *distributions, table]
    blocks += [Heading("Their sequences"), *members]
    return Section("clusters", "The clusters", Order.CLUSTERS, blocks)


def _explorer(findings: Findings, key: StateKey, seed: int) -> Section:
    sequences = findings.dataset.data
    panels = sum(solution.k for solution in findings.solutions)
    n_periods = np.clip(BUDGET * 3 // 4 // (panels * len(key.labels)), 1, 120)
    starts = np.unique(np.linspace(0, len(key.positions), n_periods, endpoint=False).astype(int))

    def sketch(solution: Solution) -> list[dict[str, Any]]:
        picks = thinned(sequences.cases, solution.labels, _SKETCHED * solution.k, seed)
        weights = np.zeros((solution.k, len(key.positions), len(key.labels)))
        weights[: picks.labels.max() + 1] = state_weights(
            picks.sequences_of(sequences), picks.labels
        )
        weights = np.add.reduceat(weights, starts, axis=1)
        tops = np.rint(255 * _shares(weights).cumsum(axis=2)).astype(np.uint8)
        return [
            {
                "name": sequence_name(sequences, row, key.codes, key.time),
                "tops": b64encode(each.tobytes()).decode(),
            }
            for row, each in zip(solution.medoids, tops, strict=True)
        ]

    shared = {"colours": key.colours, "ends": list(key.time.ends)}
    return explorer_section(findings, sketch, shared, legend(key))
