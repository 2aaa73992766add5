"""The opening of the report: the clusters, and then how far to trust them."""

from typing import Any

import numpy as np

from analysis_lib.criteria.choice import (
    local_peaks,
    structure,
)
from analysis_lib.report.blocks import Group, Order, Reveals, Section, Tabulation, Text, revealing
from analysis_lib.report.data import cluster_cards
from analysis_lib.report.findings import Findings
from analysis_lib.report.portraits import Portraits
from analysis_lib.report.validation.verdict import (
    beside_sentence,
    clusters_are,
    headline,
    merit,
    unstable_clusters,
    verdict_sentences,
)
from analysis_lib.report.validation.warnings import warnings_of
from analysis_lib.report.wording import counted, distance_name, solution_name
from analysis_lib.settings.dataset import Choose
from analysis_lib.validation.verdict import STABLE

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


def conclusion(findings: Findings, portraits: Portraits, choose: Choose) -> list[Section]:
    """Write the first section, and the start of the evidence. `choose` is the config's."""
    chosen, cases = findings.chosen, findings.dataset.cases
    widths, people = chosen.cluster_silhouettes(cases.row_weights), cases.count(chosen.labels)
    columns = range(1, chosen.k + 1), chosen.names, chosen.shares, people, widths
    titles = {"cluster": "d", "name": "", "share": ".1%", "rows": ",d", "silhouette": ".2f"}
    rows: list[Any] = [list(row) for row in zip(*columns, strict=True)]
    cards = cluster_cards(findings, portraits.cards)
    for cluster in unstable_clusters(findings):
        cards[cluster].flag = "unstable"
    pictured = [Group("portraits", cards[:_MOST_ON_A_SCREEN])]
    if others := cards[_MOST_ON_A_SCREEN:]:
        pictured.append(
            Group("folded", [Group("portraits", others)], counted(len(others), "smaller cluster"))
        )
    claim, reasons = _verdict(findings)
    opening = [*pictured, *portraits.below, *claim, *_cautions(findings)]
    opening.append(Tabulation("clusters", "The clusters", titles, rows, most_shown=0))
    if not choose.names:
        naming = "To name the clusters yourself, list their names under choose in the config"
        opening.append(Text(f"{naming}, as in choose: {{names: [first, second, …]}}.", "hint"))
    fit = (
        f"The {chosen.k} clusters account for {findings.explained(chosen):.0%} of "
        f"{findings.what_is_explained}, and their mean silhouette is {chosen.indices['ASWw']:.2f}."
    )
    grounds = [Text(" ".join([fit, *reasons])), Text(_how_chosen(findings, choose))]
    revealing(_smallest(findings), grounds)
    return [
        Section("conclusion", headline(findings), Order.CONCLUSION, opening),
        Section("evidence", "The evidence", Order.EVIDENCE, grounds),
    ]


def _verdict(findings: Findings) -> tuple[list[Text], list[str]]:
    """Return what may be claimed, and the sentences that say why."""
    if findings.verdict is None:
        return [Text(_READINGS[structure(findings.chosen.indices["ASWw"])], "lead")], []
    claim, families, *reasons = verdict_sentences(findings)
    fewest = _smallest(findings)
    lead = Text(f"Verdict: {findings.verdict.name}. {claim}", "lead", reveals=fewest)
    more = [families, beside_sentence(findings), _by_other_methods(findings)]
    return [lead, Text(" ".join(filter(None, more)), reveals=fewest)], reasons


def _smallest(findings: Findings) -> Reveals:
    return Reveals(findings.dataset.cases.count(findings.chosen.labels).min())


def _by_other_methods(findings: Findings) -> str:
    if not len(lost := np.flatnonzero((findings.rivals.jaccards < STABLE).any(axis=0))):
        return ""
    which = "No cluster is" if len(lost) == findings.chosen.k else f"{clusters_are(lost)} not"
    return f"{which} found by every method that was tried: see “Robustness”."


def _cautions(findings: Findings) -> list[Text]:
    chosen, cautions = findings.chosen, warnings_of(findings)
    if chosen.is_estimated:
        cautions.append(
            "The silhouettes are estimates from samples; that of the mean has a standard error of "
            f"{chosen.errors['ASWw']:.3f}."
        )
    return [Text(caution, "warning", reveals=_smallest(findings)) for caution in cautions]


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
        return how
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
