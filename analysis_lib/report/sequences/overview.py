"""The sections that show sequences."""

from base64 import b64encode
from functools import partial
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.describe.names import sequence_name
from analysis_lib.describe.pathways import pathway_in_words, pathway_names
from analysis_lib.describe.thinning import thinned
from analysis_lib.plots.branching import branching_plot, last_splits
from analysis_lib.plots.sequences import StateKey
from analysis_lib.plots.state_panels import (
    MOST_PANELS,
    Panel,
    index_plot,
    panels_of,
    state_distribution_plot,
)
from analysis_lib.report.blocks import (
    SINGLE_CASES,
    Figure,
    Group,
    Heading,
    Order,
    Section,
    Tabulation,
    Text,
    revealing,
)
from analysis_lib.report.explorer import BUDGET, explorer_section
from analysis_lib.report.findings import Findings
from analysis_lib.report.portraits import MOST_PERIODS, bands, period_starts, portrait_sections
from analysis_lib.report.sequences.channels import (
    case_strips,
    channels_of,
    for_each_channel,
    legends,
    link_blocks,
    state_key,
)
from analysis_lib.report.sequences.unobserved import unobserved_sections
from analysis_lib.report.wording import counted, in_pages, quoted
from analysis_lib.settings.sequences import SequencesSettings

_MOST_GROUPS_IN_TREE = 8
_SKETCHED = 1500  # cases per cluster, which place a band to about a pixel


def sections(findings: Findings, settings: SequencesSettings) -> list[Section]:
    sequences = findings.dataset.data
    key = state_key(sequences, settings)
    each_channel = partial(for_each_channel, sequences, key)
    data = [_extent(sequences, key), *each_channel(_distribution), *link_blocks(sequences, key)]
    lead = Text("The states of each cluster over time, its members, and a map of all the cases.")
    clusters = [lead, *each_channel(partial(_clusters, findings)), *_medoids(findings, key)]
    splits = each_channel(partial(_splits, findings))
    return [
        *_portraits(findings, key),
        Section("data", "The data", Order.DATA + 1, data),
        *[Section("tree", "The tree", Order.TREE + 1, splits)] * bool(splits),
        Section("clusters", "The clusters in detail", Order.CLUSTERS, clusters),
        *unobserved_sections(findings, key),
        _explorer(findings, key),
    ]


def _portraits(findings: Findings, key: StateKey) -> list[Section]:
    cards: list[list[Any]] = [[] for _ in range(findings.chosen.k)]
    for name, (sequences, own) in channels_of(findings.dataset.data, key).items():
        weights = state_weights(sequences, findings.chosen.labels)
        for card, cluster in zip(cards, weights, strict=True):
            words = f"{name}: " * bool(name) + pathway_in_words(cluster, own.labels, key.time)
            card += [bands(cluster, own.colours, key.time.ends), Text(words)]
    note = f"Each picture shows the share of a cluster in each state, {key.time.one_by_one}."
    return portrait_sections(findings, cards, [*legends(key, with_codes=False), Text(note, "note")])


def _medoids(findings: Findings, key: StateKey) -> list[Any]:
    sequences, chosen = findings.dataset.data, findings.chosen
    pictures = [case_strips(sequences, row, key) for row in chosen.medoids]
    meaning, code, *_ = pictures[0][0].spells[0]
    cards = [Group("card", *each) for each in zip(pictures, chosen.titles, strict=True)]
    text = Text(f"The most central real sequence of each cluster. {code} stands for “{meaning}”.")
    spelt = [sequence_name(sequences, row, key.codes, key.time) for row in chosen.medoids]
    rows: list[Any] = [list(row) for row in enumerate(spelt, 1)]
    table = Tabulation("medoids", "", {"cluster": "d", "sequence": ""}, rows, most_shown=0)
    blocks = [Heading("Their medoids"), text, *legends(key), Group("grid", cards), table]
    return revealing(SINGLE_CASES, blocks)


def _shares(weights: Floats) -> Floats:
    return ratio(weights, weights.sum(axis=-1, keepdims=True), undefined=0)


def _extent(sequences: Sequences, key: StateKey) -> Text:
    time, lengths = key.time, sequences.lengths
    states = counted(len(key.labels) - sequences.has_missing, "state")
    text = f"The sequences run over {time.extent}, through {states}."
    if key.channels:
        text += f" These combine the channels {quoted(key.channels)}."
    if lengths.min() < lengths.max():
        text += f" Their lengths go from {time.duration(lengths.min())} to "
        text += f"{time.duration(lengths.max())}; "
        text += f"at each {time.noun}, shares are of the sequences that have not yet ended."
    if sequences.has_missing:
        weights = state_weights(sequences)[0]
        text += (
            f" Missing cells make up {weights[:, -1].sum() / weights.sum():.1%} of the time, "
            "and count as a state of their own."
        )
    return Text(text)


def _distribution(sequences: Sequences, key: StateKey) -> list[Any]:
    figure = Figure.of(
        "distribution",
        state_distribution_plot(state_weights(sequences), [Panel(0)], key),
        "State distribution of all the sequences",
        f"The share of the cases in each state, {key.time.one_by_one}.",
    )
    return [figure]


def _splits(findings: Findings, sequences: Sequences, key: StateKey) -> list[Any]:
    if findings.tree is None:
        return []
    tree, k = findings.tree[1], findings.chosen.k
    shown = min(max(k + 1, 6), _MOST_GROUPS_IN_TREE, tree.n_leaves)
    root = last_splits(sequences, tree, findings.chosen.labels, shown)
    (canvas := branching_plot(root, key)).numbers_clusters = True
    figure = Figure.of(
        "splits",
        canvas,
        "The last splits of the tree, with the state distribution of each group",
        "What each split separates: every panel is the state distribution of a group, under its "
        f"share of the cases. In bold are the groups of the cut into {k}"
        + " that these splits reach" * (k > shown)
        + ", each numbered as the cluster that most of its cases are in.",
    )
    return [figure]


def _clusters(findings: Findings, sequences: Sequences, key: StateKey) -> list[Any]:
    chosen = findings.chosen
    weights = state_weights(sequences, chosen.labels)
    panels = panels_of(chosen.labels, sequences.cases, chosen.titles)
    distributions, members = [], []
    for suffix, some in in_pages(panels, MOST_PANELS):
        distributions.append(
            Figure.of(
                f"cluster-distributions{suffix}",
                state_distribution_plot(weights, some, key),
                "The state distribution of each cluster",
                f"The share of a cluster’s cases in each state, {key.time.one_by_one}. Under its "
                "name are its share of all the cases and its size.",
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
    return [
        *(Heading("Their states over time"), *distributions, table),
        *(Heading("Their sequences"), *revealing(SINGLE_CASES, members)),
    ]


def _explorer(findings: Findings, key: StateKey) -> Section:
    sequences, channels = findings.dataset.data, (key.channels or {"": key}).values()
    cells = sum(each.k for each in findings.solutions) * sum(len(each.labels) for each in channels)
    starts = period_starts(
        len(key.positions), int(np.clip(BUDGET * 3 // 4 // cells, 1, MOST_PERIODS))
    )

    def tops(weights: Floats) -> str:
        shares = _shares(np.add.reduceat(weights, starts)).cumsum(axis=1)
        return b64encode(np.rint(255 * shares).astype(np.uint8).tobytes()).decode()

    def sketch(solution: Solution) -> list[dict[str, Any]]:
        picks = thinned(sequences.cases, solution.labels, _SKETCHED * solution.k, findings.seed)
        drawn = []
        for some, own in channels_of(picks.sequences_of(sequences), key).values():
            weights = np.zeros((solution.k, len(key.positions), len(own.labels)))
            weights[: picks.labels.max() + 1] = state_weights(some, picks.labels)
            drawn.append((weights, own.labels))
        return [
            {"name": name, "tops": [tops(weights[n]) for weights, _ in drawn]}
            for n, name in enumerate(pathway_names(drawn))
        ]

    shared = {"colours": [each.colours for each in channels], "ends": list(key.time.ends)}
    return explorer_section(findings, sketch, shared, legends(key, with_codes=False))
