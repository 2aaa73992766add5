"""Why this number of clusters; and the solution that is worth seeing beside it."""

from typing import Any

import numpy as np

from analysis_lib.clustering.agreement import overlaps
from analysis_lib.criteria.choice import is_eligible
from analysis_lib.criteria.solutions import Solution
from analysis_lib.kinds.registry import KINDS
from analysis_lib.report.blocks import (
    Group,
    Heading,
    Order,
    Reveals,
    Section,
    Tabulation,
    Text,
    revealing,
)
from analysis_lib.report.findings import Findings
from analysis_lib.report.validation.verdict import beside_sentence, merit
from analysis_lib.report.wording import distance_name
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.validation.selection import choose_validated
from analysis_lib.validation.verdict import DISSOLVED, STABLE, is_stable

_RULE = (
    "Set aside the solutions with a tiny cluster (under 2%, or under 5 cases) and the unstable "
    f"ones (a mean Jaccard index under {STABLE}, or any cluster at {DISSOLVED} or less).",
    "Keep the most clusters that are types: with a valley at every border, and better separated "
    "than in data without types (or, if none is, with the valleys alone). A faint valley does not "
    "count if it lowers the silhouette.",
    "Prefer the mixture model with the lowest ICL if it has more classes, unless they are only "
    "slices of those types. Models whose classes are each stable come first.",
    f"Without types, keep the most clusters that each have a Jaccard index of {STABLE}, unless "
    "that mixture has more, is as stable or is as well separated.",
    "If there is none of these, keep the most stable solution.",
)
_STYLES = {
    "k": "d",
    "algorithm": "",
    "families": "d",
    "silhouette": ".2f",
    "mean Jaccard": ".2f",
    "lowest Jaccard": ".2f",
    "smallest": ".1%",
    "explained": ".0%",
    "BIC": ",.0f",
    "ICL": ",.0f",
    "reading": "",
}


def choice_sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    if findings.choice.rule == "silhouette":
        return []
    sections = [Section("criteria", "How many clusters?", Order.CRITERIA - 1, _why(findings))]
    if beside := findings.beside:
        title = "A finer view" if beside.k > findings.chosen.k else "The types behind them"
        blocks = _beside(findings, beside, settings)
        sections.append(Section("beside", title, Order.DESCRIPTION + 3, blocks))
    return sections


def _why(findings: Findings) -> list[Any]:
    chosen, by_k = findings.chosen, dict[int, list[Solution]]()
    for each in sorted(findings.solutions, key=lambda each: each.k):
        if each.distance == chosen.distance:
            by_k.setdefault(each.k, []).append(each)
    known = findings.dataset.cases, findings.appraised, findings.evidence
    best = [
        chosen if k == chosen.k else choose_validated(rivals, *known).solution
        for k, rivals in by_k.items()
    ]
    rows = [_row(findings, each, by_k[each.k]) for each in best]
    styles = {x: style for x, style in _STYLES.items() if any(row[x] is not None for row in rows)}
    caption = (
        f"The best solution for each k on {distance_name(chosen)}; quality.csv has every one. "
        f"“Explained” is the share of {findings.what_is_explained} that lies between clusters."
    ) + " BIC and ICL are those of the mixture model: lower is better." * ("BIC" in styles)
    if findings.stability:
        caption += " The chosen solution was resampled more often than the others."
    cells = [[row[title] for title in styles] for row in rows]
    table = Tabulation("why-this-k", caption, styles, cells, [[*by_k].index(chosen.k)])
    reason = f"This solution has {merit(findings)}."
    if findings.choice.candidates < len(findings.solutions):
        reason = "The config narrows the choice; the table shows what other numbers would give."
    rule = [Text(f"{n}. {line}") for n, line in enumerate(_RULE, 1)]
    fewest = min(findings.dataset.cases.count(each.labels).min() for each in best)
    blocks = [Text(reason), table, Group("folded", rule, "The rule of choice")]
    return [
        Heading(f"Why {chosen.k} clusters?"),
        *revealing(Reveals(fewest), blocks),
        Heading("The indices of quality"),
    ]


def _row(findings: Findings, solution: Solution, rivals: list[Solution]) -> dict[str, Any]:
    valleys, jaccards = findings.appraised[solution.key]
    model = next((x.indices for x in (solution, *rivals) if "ICL" in x.indices), {})
    cells = (
        solution.k,
        solution.algorithm,
        valleys.n_families,
        solution.indices["ASWw"],
        findings.jaccard(solution),
        None if jaccards is None else jaccards.min(),
        solution.shares.min(),
        findings.explained(solution),
        model.get("BIC"),
        model.get("ICL"),
        _reading(findings, solution),
    )
    return dict(zip(_STYLES, cells, strict=True))


def _reading(findings: Findings, solution: Solution) -> str:
    (valleys, jaccards), evidence = findings.appraised[solution.key], findings.evidence
    if not is_eligible(solution, findings.dataset.cases):
        return "tiny cluster"
    if jaccards is None:
        return "given"
    if not is_stable(solution.shares, jaccards):
        return "unstable"
    if valleys.part_all and evidence and evidence.is_separated(solution.key):
        return "types"
    return "stable" if jaccards.min() >= STABLE else "fairly stable"


def _beside(findings: Findings, other: Solution, settings: DatasetSettings) -> list[Any]:
    chosen, dataset, jaccards = (
        findings.chosen,
        findings.dataset,
        findings.appraised[other.key].jaccards,
    )
    assert findings.attributes is not None and jaccards is not None
    names = KINDS[settings.kind].names(dataset, other, findings.attributes, settings)
    shared = overlaps(other.labels, chosen.labels, dataset.cases.row_weights)
    shared /= shared.sum(axis=1, keepdims=True)
    styles = {"name": "", "share": ".1%", "Jaccard": ".2f"}
    styles |= {f"in cluster {n + 1}": ".0%" for n in range(chosen.k)}
    table = Tabulation(
        "beside",
        f"The {other.k} clusters of {other.algorithm} on {distance_name(other)}, and how the cases "
        "of each are spread over the chosen clusters.",
        styles,
        [
            [names[n], other.shares[n], jaccards[n], *shared[n]]
            for n in np.argsort(shared.argmax(axis=1), kind="stable")
        ],
    )
    where = f", distance: {other.distance}" * (len(findings.dissimilarities) > 1)
    advice = (
        "“Other solutions” draws them, and tables/partitions.csv has each case’s cluster. To base "
        f"the report on them, write choose: {{k: {other.k}, algorithm: {other.algorithm}{where}}}."
    )
    return [Text(beside_sentence(findings)), table, Text(advice, "note")]
