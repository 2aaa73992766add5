"""The opening of the report: what was found, and how far to trust it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.criteria.choice import (
    SILHOUETTE_BANDS,
    SMALLEST_SHARE,
    is_eligible,
    local_peaks,
    structure,
)
from analysis_lib.criteria.solutions import Solution
from analysis_lib.plots.colours import group_colours
from analysis_lib.report.blocks import Order, Portraits, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.validation.verdict import (
    clusters_are,
    headline,
    merit,
    unstable_clusters,
    verdict_sentences,
)
from analysis_lib.report.wording import counted, distance_name, solution_name
from analysis_lib.settings.dataset import Choose

_MOST_ON_A_SCREEN = 12
_FEWEST_CASES = 5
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
    judgement = [*reasons, gauge, *_cautions(findings, widths)]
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
        f"account for {chosen.indices['R2']:.0%} of the differences between them."
    )
    if verdict is None:
        return [Text(f"{found} {_READINGS[structure(chosen.indices['ASWw'])]}", "lead")]
    claim, *reasons = verdict_sentences(findings)
    return [Text(f"Verdict: {verdict.name}. {claim}", "lead"), Text(" ".join([found, *reasons]))]


def _cautions(findings: Findings, widths: np.ndarray) -> list[Text]:
    chosen, cautions = findings.chosen, []
    if structure(chosen.indices["ASWw"]) != "no" and len(loose := np.flatnonzero(widths <= 0.25)):
        cautions.append(
            f"{clusters_are(loose)} loose, with a silhouette of 0.25 or less: "
            "many members are nearly as close to another cluster."
        )
    if not is_eligible(chosen):
        small = np.flatnonzero(chosen.shares < SMALLEST_SHARE)
        cautions.append(f"{clusters_are(small)} small, with a share under {SMALLEST_SHARE:.0%}.")
    if chosen.is_estimated:
        cautions.append(
            "The silhouettes are estimates from samples; that of the mean has a standard error of "
            f"{chosen.errors['ASWw']:.3f}."
        )
    ks = {solution.k for solution in findings.solutions}
    if tiny := _tiny_clusters(findings):
        cautions.append(tiny)
    elif _has_few_cases(findings, chosen):
        cautions.append(
            "With so few distinct cases per cluster, the silhouette flatters the result."
        )
    elif findings.choice.candidates > 1 and len(ks) > 2 and chosen.k == max(ks):
        cautions.append("No larger number of clusters was tried, and one might do better.")
    return [Text(caution, "warning") for caution in cautions]


def _has_few_cases(findings: Findings, solution: Solution) -> bool:
    return len(findings.dataset.cases) < 3 * solution.k


def _tiny_clusters(findings: Findings) -> str:
    """Warn if the highest silhouette came with clusters of a handful, and name an alternative."""
    if findings.choice.rule != "silhouette" or findings.choice.candidates == 1:
        return ""
    weights = findings.dataset.cases.row_weights

    def sizes(solution: Solution) -> Floats:  # one row may stand for many cases
        return np.maximum(np.bincount(solution.labels), np.bincount(solution.labels, weights))

    if not len(tiny := np.flatnonzero(sizes(findings.chosen) < _FEWEST_CASES)):
        return ""
    text = (
        f"{clusters_are(tiny)} tiny, with fewer than {_FEWEST_CASES} cases. The silhouette "
        "flatters tiny clusters, so the highest one need not mark the most useful solution."
    )
    if fuller := [each for each in findings.solutions if sizes(each).min() >= _FEWEST_CASES]:
        best = max(fuller, key=lambda each: each.indices["ASWw"])
        text += (
            f" The best without any is {solution_name(best)} (silhouette "
            f"{best.indices['ASWw']:.2f}): see “Other solutions”."
        )
    return text


def _how_chosen(findings: Findings, choose: Choose) -> str:
    chosen, choice = findings.chosen, findings.choice
    name = solution_name(chosen)
    if choice.candidates == 1:
        how = f"This solution, {name}, is the one that the config asks for."
    else:
        within = " that the config leaves open" * any(choose.plain().values())
        how = f"Of the {counted(choice.candidates, 'solution')}{within}, this one ({name}) has "
        how += f"{merit(findings)}."
    peaks = [each for each in local_peaks(findings.solutions) if each.k != chosen.k]
    if others := [each for each in peaks if not _has_few_cases(findings, each)]:
        other, width = others[0], others[0].indices["ASWw"]
        where = f" on {distance_name(other)}" * (other.distance != chosen.distance)
        how += f" Also worth a look: {other.k} clusters by {other.algorithm}{where}"
        how += f" (silhouette {width:.2f})."
    if findings.verdict:
        return how
    return how + " Any algorithm returns clusters: a silhouette alone does not prove them real."
