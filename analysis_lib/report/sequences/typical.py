"""The few sequences that stand for each cluster, and for all the cases."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.data.cases import Cases
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.describe.clusters import members_by_cluster
from analysis_lib.describe.representatives import frequency_groups, representatives
from analysis_lib.describe.summaries import frequent_sequences, modes_of
from analysis_lib.describe.thinning import Picks
from analysis_lib.distances.matrix import Distances
from analysis_lib.plots.sequences import StateKey, frequency_plot
from analysis_lib.report.blocks import (
    SINGLE_CASES,
    Figure,
    Group,
    Heading,
    Tabulation,
    Text,
    revealing,
)
from analysis_lib.report.findings import Findings
from analysis_lib.report.sequences.channels import case_strips, for_each_channel, legends
from analysis_lib.report.wording import counted

ALL = "All cases"
MOST_DRAWN = 11
"""The clusters, from the largest, that are drawn; the others are in the tables."""
_MOST_REPRESENTATIVES = 4
_MOST_FREQUENT = 5


def cluster_titles(findings: Findings) -> list[str]:
    """Name the clusters, and then the whole."""
    return [*findings.chosen.titles, ALL]


def typical_blocks(
    findings: Findings, weights: Floats, picks: Picks, distances: Distances, key: StateKey
) -> list[Any]:
    """`weights` are those of the states in each group; `distances` are between the `picks`."""
    sequences = picks.sequences_of(findings.dataset.data)
    clusters, labels = np.unique(picks.labels, return_inverse=True)  # some may weigh nothing
    names = [*np.array(cluster_titles(findings))[clusters].tolist(), ALL]
    slices, notes = frequency_groups(distances, labels) + frequency_groups(distances), []
    if picks.is_sample:
        notes.append(
            "The relative-frequency plots and the representatives rest on a sample of "
            f"{len(picks.rows):,} sequences, spread evenly over each cluster."
        )
    if len(clusters) > MOST_DRAWN:
        notes.append(f"Only the {MOST_DRAWN} largest clusters are drawn.")
    blocks = [
        Heading("Typical sequences"),
        *for_each_channel(sequences, key, partial(_frequency_figure, slices, names)),
        *([Text(" ".join(notes), "note")] if notes else []),
        _representatives(sequences, distances, labels, names, key),
        _modal(findings, weights, key),
        _frequent(findings, key),
    ]
    return revealing(SINGLE_CASES, blocks)


def _is_drawn(place: int, name: str) -> bool:
    return place < MOST_DRAWN or name == ALL


def _spelt(sequences: Sequences, row: int, key: StateKey) -> str:
    return " ".join(f"{key.codes[state]}/{key.time.brief(n)}" for state, n in sequences.spells(row))


def _frequency_figure(
    found: list[Any], names: list[str], sequences: Sequences, key: StateKey
) -> list[Figure]:
    panels = {
        name + f" (R² {groups.r2:.2f})" * bool(np.isfinite(groups.r2)): (
            sequences.codes[groups.medoids],
            groups.quantiles,
        )
        for place, (name, groups) in enumerate(zip(names, found, strict=True))
        if _is_drawn(place, name)
    }
    figure = Figure.of(
        "relative-frequency",
        frequency_plot(panels, key),
        "Relative-frequency plots of the clusters and of all the cases",
        "Relative-frequency plots. The sequences are sorted along their main axis and cut into up "
        "to 20 slices of equal weight, each shown by its most central sequence. Beside it are the "
        "median and quartiles of the slice’s distances to that sequence: the further right, the "
        "less typical it is. R² says how well these few sequences sum up the rest.",
    )
    return [figure]


def _representatives(
    sequences: Sequences, distances: Distances, labels: np.ndarray, names: list[str], key: StateKey
) -> Group:
    found = representatives(distances, labels) + representatives(distances)
    cards, rows = [], []
    for place, (name, chosen) in enumerate(zip(names, found, strict=True)):
        pairs = list(zip(chosen.rows, chosen.covered / chosen.weights.sum(), strict=True))
        rows += [[name, _spelt(sequences, row, key), share] for row, share in pairs]
        blocks: list[Any] = []
        for row, share in pairs[:_MOST_REPRESENTATIVES]:
            blocks += [*case_strips(sequences, row, key), Text(f"Covers {share:.1%}", "note")]
        subtitle = f"{chosen.coverage:.0%} covered by {counted(len(pairs), 'sequence')}"
        if len(pairs) > _MOST_REPRESENTATIVES:
            subtitle += f", of which the first {_MOST_REPRESENTATIVES} are shown"
        if _is_drawn(place, name):
            cards.append(Group("card", blocks, name, subtitle))
    text = Text(
        "Real sequences, taken from the densest places until a quarter of the group is close to "
        f"one of them: within {found[0].radius:.3g}, a tenth of the greatest distance. The more "
        "a group needs, the more varied it is. All are in tables/representatives.csv."
    )
    titles = {"group": "", "sequence": "", "share covered": "f"}
    table = Tabulation("representatives", "", titles, rows, most_shown=0)
    blocks = [text, *legends(key), Group("grid", cards), table]
    return Group("folded", blocks, "Representative sequences")


def _modal(findings: Findings, weights: Floats, key: StateKey) -> Group:
    sequences, chosen = findings.dataset.data, findings.chosen
    groups = [x for by in (chosen.labels, None) for x in members_by_cluster(sequences.cases, by)]
    modes = modes_of(sequences, groups, ratio(weights, weights.sum(axis=2, keepdims=True)))
    cases = Cases(np.arange(len(groups)), np.ones(len(groups)), frequency=True)
    modal, cards, rows = replace(sequences, codes=modes.codes, cases=cases), [], []
    for n, name in enumerate(cluster_titles(findings)):
        if not len(groups[n].cases):
            continue
        rows.append([name, _spelt(modal, n, key), "yes" if modes.observed[n] else "no"])
        note = "At least one case has this very sequence."
        if not modes.observed[n]:
            note = "Nobody’s: no case here has this sequence."
        if _is_drawn(n, name):
            blocks = [
                *case_strips(modal, n, key),
                Text(note, "note" if modes.observed[n] else "warning"),
            ]
            cards.append(Group("card", blocks, name))
    text = Text(
        f"The commonest state at each {key.time.noun}, strung together. Different cases may "
        "make the majority at different times, so the result can be a path that nobody took."
    )
    titles = {"group": "", "sequence": "", "observed": ""}
    table = Tabulation("modal-sequences", "", titles, rows, most_shown=0)
    return Group("folded", [text, *legends(key), Group("grid", cards), table], "Modal sequences")


def _frequent(findings: Findings, key: StateKey) -> Group:
    sequences, chosen = findings.dataset.data, findings.chosen
    found = frequent_sequences(sequences, chosen.labels, top=_MOST_FREQUENT)
    found += frequent_sequences(sequences, top=_MOST_FREQUENT)
    rows: list[list[Any]] = []
    firsts = []
    for name, frequent in zip(cluster_titles(findings), found, strict=True):
        firsts.append(len(rows))
        pairs = zip(frequent.rows, frequent.shares, strict=True)
        rows += [[name, _spelt(sequences, row, key), share] for row, share in pairs]
    table = Tabulation(
        "frequent-sequences",
        "The commonest sequences in each group, as states and their durations.",
        {"group": "", "sequence": "", "share": ".1%"},
        rows,
        firsts,
    )
    return Group("folded", [table], "Most frequent sequences")
