"""The opening of the report: what was found, and how far to trust it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.criteria.choice import (
    SILHOUETTE_BANDS,
    local_peaks,
    structure,
)
from analysis_lib.plots.colours import group_colours
from analysis_lib.report.blocks import Order, Portraits, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.validation.verdict import (
    beside_sentence,
    headline,
    merit,
    unstable_clusters,
    verdict_sentences,
)
from analysis_lib.report.validation.warnings import warnings_of
from analysis_lib.report.wording import counted, distance_name, solution_name
from analysis_lib.settings.dataset import Choose

_MOST_ON_A_SCREEN = 12
_READINGS = {
    "no": "The clusters show no real structure: cases are hardly closer to their own cluster than "
    "to the next. Use them at most as a convenient summary, not as types that exist in the data.",
    "weak": "The structure is weak: the clusters summarise the data, but their borders are "
    "blurred and could be an artefact of the method.",
    "reasonable": "The structure is reasonable: most cases are clearly closer to their own "
    "cluster than to any other.",
    "strong": "The structure is strong: the clusters are compact and well apart.",
}


@dataclass
class Overview:
    """The clusters at a glance: for each its number, colour, name, share, rows and silhouette."""

    clusters: list[tuple[Any, ...]]
    portraits: Portraits | None
    unstable: list[int]
    """The places of the clusters that are marked so."""


@dataclass
class Gauge:
    """A mean silhouette on its scale; each band has its start, its end and its name."""

    value: float
    bands: list[tuple[float, float, str]]
    band: str


def conclusion(findings: Findings, portraits: Portraits | None, choose: Choose) -> Section:
    """Write the first section. `choose` holds what the config imposed."""
    chosen, weights = findings.chosen, findings.dataset.cases.row_weights
    silhouette, widths = chosen.indices["ASWw"], chosen.cluster_silhouettes(weights)
    columns = (
        range(1, chosen.k + 1),
        chosen.names,
        chosen.shares,
        np.bincount(chosen.labels),
        widths,
    )
    rows: list[Any] = [list(row) for row in zip(*columns, strict=True)]
    colours = group_colours(chosen.k)
    ends = [0.0, *(end for end, _ in SILHOUETTE_BANDS)]
    bands = [(ends[n], end, name) for n, (end, name) in enumerate(SILHOUETTE_BANDS)]
    titles = {"cluster": "d", "name": "", "share": ".1%", "rows": ",d", "silhouette": ".2f"}
    clusters = [(row[0], colours[n], *row[1:]) for n, row in enumerate(rows)]
    overview = Overview(clusters, portraits, unstable_clusters(findings))
    lead, *reasons = _opening(findings)
    gauge = Gauge(silhouette, bands, structure(silhouette))
    judgement = [*reasons, gauge, *_cautions(findings)]
    blocks = [
        lead,
        *([overview, *judgement] if chosen.k <= _MOST_ON_A_SCREEN else [*judgement, overview]),
        Tabulation("clusters", "The clusters", titles, rows, most_shown=0),
        Text(_how_chosen(findings, choose)),
    ]
    if not choose.names:
        naming = "To name the clusters yourself, list their names under choose in the config"
        blocks.append(Text(f"{naming}, as in choose: {{names: [first, second, …]}}.", "hint"))
    return Section("conclusion", headline(findings), Order.CONCLUSION, blocks)


def _opening(findings: Findings) -> list[Text]:
    chosen, verdict = findings.chosen, findings.verdict
    found = (
        f"The {findings.dataset.cases.n_rows:,} cases were sorted into {chosen.k} clusters, which "
        f"account for {findings.explained(chosen):.0%} of {findings.what_is_explained}."
    )
    if verdict is None:
        return [Text(f"{found} {_READINGS[structure(chosen.indices['ASWw'])]}", "lead")]
    claim, *reasons = verdict_sentences(findings)
    return [Text(f"Verdict: {verdict.name}. {claim}", "lead"), Text(" ".join([found, *reasons]))]


def _cautions(findings: Findings) -> list[Text]:
    chosen, cautions = findings.chosen, warnings_of(findings)
    if chosen.is_estimated:
        cautions.append(
            "The silhouettes are estimates from samples; that of the mean has a standard error of "
            f"{chosen.errors['ASWw']:.3f}."
        )
    return [Text(caution, "warning") for caution in cautions]


def _how_chosen(findings: Findings, choose: Choose) -> str:
    chosen, choice = findings.chosen, findings.choice
    name = solution_name(chosen)
    if choice.candidates == 1:
        how = f"This solution, {name}, is the one that the config asks for."
    else:
        within = " that the config leaves open" * any(choose.plain().values())
        how = f"Of the {counted(choice.candidates, 'solution')}{within}, this one ({name}) has "
        how += f"{merit(findings)}."
    if findings.verdict:
        return f"{how} {beside_sentence(findings)}".strip()
    peaks = [
        each
        for each in local_peaks(findings.solutions, findings.dataset.cases)
        if each.k != chosen.k
    ]
    if others := [each for each in peaks if not findings.has_few_cases(each)]:
        other, width = others[0], others[0].indices["ASWw"]
        where = f" on {distance_name(other)}" * (other.distance != chosen.distance)
        how += f" Also worth a look: {other.k} clusters by {other.algorithm}{where}"
        how += f" (silhouette {width:.2f})."
    return how + " Any algorithm returns clusters: a silhouette alone does not prove them real."
