"""The sections that the safe export has in place of those that describe the clusters."""

from typing import Any

import numpy as np

from analysis_lib.describe.disclosure import SafeAnswers, SafeClusters
from analysis_lib.describe.pathways import pathway_names
from analysis_lib.errors import InputError
from analysis_lib.printing import size_in_words
from analysis_lib.report.blocks import Order, Reveals, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.safe.aggregates import (
    Cells,
    SafeStates,
    count_cells,
    table_cells,
)
from analysis_lib.report.sequences.channels import channels_of, of_channel, state_key
from analysis_lib.report.sizes import sizes_figure
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings

_POOLED = "Other clusters, pooled"


def safe_sections(
    findings: Findings, settings: DatasetSettings, least: int
) -> tuple[list[Section], set[str]]:
    """Describe the clusters, and return also the words that no other block may hold."""
    dataset, groups = findings.dataset, _groups(findings, settings.kind, least)
    channels: dict[str, SafeStates] = {}
    profiles, covariates = Cells(), _covariates(findings, groups, settings.kind)
    if isinstance(settings, SequencesSettings):
        own = channels_of(dataset.data, state_key(dataset.data, settings))
        channels = {name: SafeStates.of(groups, *each) for name, each in own.items()}
    elif settings.kind == "table":
        profiles = table_cells(groups, dataset.described)
    elif settings.kind == "contingency":
        profiles = count_cells(groups, dataset.data.renamed(dataset.titles))
    rare = profiles.rare.union(covariates.rare, *(each.times.rare for each in channels.values()))
    names = _names(findings, settings, groups, list(channels.values()), profiles, rare)
    # Clusters are numbered by size, so a gap in the numbers would tell the size of a pooled one.
    titles = [f"{n}. {name}" for n, name in enumerate(names, 1)]
    titles += [_POOLED] * (len(groups) - len(titles))
    people, shares = (
        groups.total(groups.people),
        groups.total(groups.weights) / groups.weights.sum(),
    )
    notes = [
        size_in_words(share, round(count), dataset.cases.is_weighted)
        for share, count in zip(shares, people, strict=True)
    ]
    described: list[Any] = []
    for number, (name, states) in enumerate(channels.items()):
        described += of_channel(states.blocks(titles, notes), name, number)
    corners = ["column", "figure"][: 1 + (settings.kind == "table")]
    described += profiles.table("profiles", "Weighted shares and means.", corners, titles)
    caption = "The covariates: weighted means, and shares of all members, answering or not."
    described += covariates.table("covariates-by-cluster", caption, ["column", "figure"], titles)
    opening = _opening(findings, titles, shares.round(3), people)
    section = Section("conclusion", "The clusters", Order.CONCLUSION, [*opening, *described])
    kept = [
        name
        for n, name in zip(groups.clusters, names, strict=False)
        if findings.chosen.names[n] == name
    ]
    return [section], rare | (set(findings.chosen.names) - set(kept))


def _groups(findings: Findings, kind: str, least: int) -> SafeClusters:
    labels, cases = findings.chosen.labels.astype(np.intp), findings.dataset.cases
    groups = SafeClusters.of(labels, cases, least)
    if kind == "contingency":
        if findings.dataset.prepared.get("is_weighted"):
            raise InputError(
                "These counts are sums of unequal weights, so a large one may be a single person. "
                "For a safe export, run the study without weights, or as kind: table."
            )
        people = findings.dataset.data.numbers.sum(axis=1) * (cases.row_weights > 0)
        groups = SafeClusters.of_people(labels, people, cases.row_weights, least)
    if not groups.clusters:
        raise InputError(
            f"No cluster can be shown without a count under {least} following from it. "
            "Choose fewer clusters, or lower --min-cell if your rules allow.",
            "min_cell",
        )
    return groups


def _covariates(findings: Findings, groups: SafeClusters, kind: str) -> Cells:
    cells, used = Cells(), findings.dataset.used
    assert findings.attributes is not None
    if by := findings.groups:  # whose counts are shown in a section of their own
        cells.questions.append(SafeAnswers(by.codes, groups.shares(by.codes, len(by.levels))[1]))
    # Those of a table of counts belong to single rows.
    for name, each in findings.attributes.covariates.items() if kind != "contingency" else ():
        if each.levels is None:
            cells.add_numbers(groups, each.title or name, each.values[used])
        else:
            codes = np.nan_to_num(each.values[used], nan=-1).astype(np.intp)
            cells.add_answers(groups, each.title or name, codes, each.levels)
    return cells


def _names(
    findings: Findings,
    settings: DatasetSettings,
    groups: SafeClusters,
    channels: list[SafeStates],
    profiles: Cells,
    rare: set[str],
) -> list[str]:
    """Keep the user's names, and those that say only what is shown."""
    given = settings.choose.names or ()
    ours = pathway_names([x.weights_and_labels() for x in channels]) if channels else None
    names = []
    for group, cluster in enumerate(groups.clusters):
        name = findings.chosen.names[cluster]
        unsaid = {x.removeprefix("% ") for at, x in profiles.unsaid if at == group}
        if name not in given:
            is_an_id = settings.kind == "distances"
            is_telling = (
                is_an_id or findings.chosen.model is not None or _holds(name, unsaid | rare)
            )
            name = ours[group] if ours else f"Cluster {group + 1}" if is_telling else name
        names.append(name)
    return names


def _holds(name: str, labels: set[str]) -> bool:
    return any(label.casefold() in name.casefold() for label in labels - {"mean"})


def _opening(findings: Findings, titles: list[str], shares: Any, people: Any) -> list[Any]:
    verdict, reveals = findings.verdict, Reveals(float(people.min()))
    text = f"The {people.sum():,.0f} cases were sorted into {findings.chosen.k} clusters."
    text += f" Verdict: {verdict.name}." if verdict else ""
    if titles[-1] == _POOLED:
        text += " Those that are too small to show are pooled, with the next smallest if need be."
        text += " The others are numbered anew."
    rows = [list(row) for row in zip(titles, shares.tolist(), map(int, people), strict=True)]
    columns = {"cluster": "", "weighted share": ".1%", "n": ",d"}
    figure = sizes_figure(titles, shares, people, findings.dataset.cases.is_weighted)
    figure.reveals = reveals
    table = Tabulation("clusters", "", columns, rows, most_shown=0, reveals=reveals)
    return [Text(text, "lead", reveals=Reveals(float(people.sum()))), figure, table]
