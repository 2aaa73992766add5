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
from analysis_lib.plots.branching import branching_plot, last_splits
from analysis_lib.plots.canvas import WIDE
from analysis_lib.plots.sequences import StateKey, distribution_plot, index_plot
from analysis_lib.report.blocks import (
    Figure,
    Group,
    Legend,
    Order,
    Portraits,
    Section,
    Strip,
    Table,
    Text,
)
from analysis_lib.report.data import cluster_cards
from analysis_lib.report.explorer import BUDGET, explorer_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted

_MOST_GROUPS_IN_TREE = 8
_SKETCHED = 1500  # cases per cluster, which place a band to about a pixel


def sections(findings: Findings, settings: dict[str, Any]) -> list[Section]:
    sequences, chosen = findings.sample.data, findings.chosen
    key = StateKey.of(sequences, settings["styles"])
    strips = [strip(sequences, row, key) for row in chosen.medoids]
    by_cluster = state_weights(sequences, chosen.labels)
    portraits = Portraits("Most central sequence", strips, legend(key))
    return [
        Section("conclusion", "Conclusion", Order.CONCLUSION, [portraits]),
        _data(sequences, by_cluster.sum(axis=0), key),
        *_splits(findings, key),
        _clusters(findings, by_cluster, strips, key),
        _explorer(findings, key, settings["seed"]),
    ]


def legend(key: StateKey) -> Legend:
    entries = zip(key.labels, key.codes, key.colours, strict=True)
    return Legend([(x if x == code else f"{x} ({code})", colour) for x, code, colour in entries])


def strip(sequences: Sequences, row: int, key: StateKey) -> Strip:
    spells = [(key.labels[s], key.codes[s], key.colours[s], n) for s, n in sequences.spells(row)]
    return Strip(spells, len(key.positions))


def _shares(weights: Floats) -> Floats:
    return ratio(weights, weights.sum(axis=-1, keepdims=True), undefined=0)


def _data(sequences: Sequences, weights: Floats, key: StateKey) -> Section:
    positions, lengths = sequences.positions, sequences.lengths
    text = (
        f"The sequences run over {counted(len(positions), 'position')}, from {positions[0]} to "
        f"{positions[-1]}, through {counted(len(key.labels) - sequences.has_missing, 'state')}."
    )
    if lengths.min() < lengths.max():
        text += f" Their lengths go from {lengths.min()} to {lengths.max()}; "
        text += "time after the end is no state."
    if sequences.has_missing:
        text += (
            f" Missing cells make up {weights[:, -1].sum() / weights.sum():.1%} of the time, "
            "and count as a state of their own."
        )
    figure = Figure.of(
        "distribution",
        distribution_plot(weights, key, "", WIDE),
        "State distribution of all the sequences",
        "The share of the cases in each state, position by position.",
    )
    return Section("data", "The data", Order.DATA + 1, [Text(text), figure])


def _splits(findings: Findings, key: StateKey) -> list[Section]:
    if findings.tree is None:
        return []
    tree, k = findings.tree[1], findings.chosen.k
    shown = min(max(k + 1, 6), _MOST_GROUPS_IN_TREE, tree.n_leaves)
    figure = Figure.of(
        "splits",
        branching_plot(last_splits(findings.sample.data, tree, findings.chosen.labels, shown), key),
        "The last splits of the tree, with the state distribution of each group",
        "What each split separates: every panel is the state distribution of a group, under its "
        f"share of the weight. In bold are the groups of the cut into {k}, each numbered as the "
        "cluster that most of its cases are in.",
    )
    return [Section("tree", "The tree", Order.TREE + 1, [figure])]


def _clusters(findings: Findings, weights: Floats, strips: list[Strip], key: StateKey) -> Section:
    sequences, chosen = findings.sample.data, findings.chosen
    contents = []
    for n, medoid in enumerate(strips):
        members, name = np.flatnonzero(chosen.labels == n), f"Cluster {n + 1}"
        plots = {
            "distribution": distribution_plot(weights[n], key, f"{name}: state distribution"),
            "index": index_plot(
                sequences, members, chosen.silhouettes, key, f"{name}: sequences, by silhouette"
            ),
        }
        figures = [
            Figure.of(f"cluster-{n + 1}-{kind}", plot, f"{name}, {kind} plot", legend=False)
            for kind, plot in plots.items()
        ]
        contents.append([medoid, Group("grid", figures)])
    rows = [
        [n + 1, position, *shares]
        for n, cluster in enumerate(_shares(weights).tolist())
        for position, shares in zip(key.positions, cluster, strict=True)
    ]
    titles = {"cluster": "d", "position": ""} | {f"share of {x}": "f" for x in sequences.alphabet}
    text = Text(
        "Each cluster is shown by its medoid (its most central sequence), by its states over "
        "time, and by its sequences themselves: one line each, as tall as its weight, with the "
        "best-fitting at the top."
    )
    table = Table("state-distributions", "", titles, rows, most_shown=0)
    blocks = [text, legend(key), *cluster_cards(findings, contents), table]
    return Section("clusters", "The clusters", Order.CLUSTERS, blocks)


def _explorer(findings: Findings, key: StateKey, seed: int) -> Section:
    sequences = findings.sample.data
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
                "name": sequence_name(sequences, row, key.codes),
                "tops": b64encode(each.tobytes()).decode(),
            }
            for row, each in zip(solution.medoids, tops, strict=True)
        ]

    shared = {"colours": key.colours, "ends": [key.positions[0], key.positions[-1]]}
    return explorer_section(findings, sketch, shared, legend(key))
