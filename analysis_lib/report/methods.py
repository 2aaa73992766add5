"""A paragraph for a paper's methods, built from what was run, with its references."""

from typing import Any

import numpy as np

from analysis_lib.errors import listing
from analysis_lib.report.blocks import Order, Section, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.literature import ALGORITHMS, ANALYSES, DISTANCES, REFERENCES
from analysis_lib.report.settings import versions
from analysis_lib.report.validation.verdict import merit, null_descriptions
from analysis_lib.report.wording import span

_CASES = {"sequences": "sequences", "contingency": "rows of a table of counts"}
_CONCLUSIONS = {
    "distinct": "We therefore treat the clusters as distinct types.",
    "descriptive": "We therefore use the clusters as a description, not as natural types.",
    "unreliable": "The clusters are therefore not reliable.",
}


def methods_section(
    findings: Findings, settings: dict[str, Any], fitted: list[dict[str, Any]]
) -> Section:
    """`fitted` holds what each distance estimated."""
    sentences = [
        *_analysis(findings, settings, fitted),
        _choice(findings, settings),
        *_validation(findings),
        f"The analysis was run with Typologia {versions()['typologia']} (seed {settings['seed']}).",
    ]
    paragraph = " ".join(sentences)
    cited = [Text(full, "note") for short, full in sorted(REFERENCES.items()) if short in paragraph]
    blocks = [
        Text("This paragraph states what was run. Adapt it for your paper.", "note"),
        Text(paragraph),
        *cited,
    ]
    return Section("methods", "Methods, for a paper", Order.SETTINGS - 1, blocks)


def _analysis(
    findings: Findings, settings: dict[str, Any], fitted: list[dict[str, Any]]
) -> list[str]:
    chosen, config = findings.chosen, settings["config"]
    count = int((findings.dataset.cases.row_weights > 0).sum())
    weighted = f", using {config['weight_type']} weights" * bool(config["weights"])
    at = [name for name, *_ in settings["distances"]].index(chosen.distance)
    _, method, options = settings["distances"][at]
    distance = DISTANCES.get(method, f"the {method} distance") + _costs(fitted[at] | options)
    if options.get("factorial"):
        analysis = findings.space.analysis
        distance += (
            f" on the first {analysis.axes} axes of {ANALYSES[analysis.method]}, which hold "
            f"{analysis.shares[: analysis.axes].sum():.0%} of the inertia"
        )
    algorithm = next(rest for name, *rest in settings["algorithms"] if name == chosen.algorithm)
    how = ALGORITHMS.get(algorithm[0], f"hierarchical clustering with {algorithm[0]} linkage")
    if set_options := [f"{key} {value}" for key, value in algorithm[1].items() if key != "centres"]:
        how += f", with {listing(set_options, quote=False)}"
    return [
        f"We analysed {count:,} {_CASES.get(settings['kind'], 'cases')}{weighted}.",
        f"Dissimilarities were measured by {distance}.",
        f"The clusters come from {how}.",
    ]


def _costs(options: dict[str, Any]) -> str:
    costs = []
    for key in ("substitution", "indel"):
        value = options.get(key)
        if isinstance(value, list) and len(amounts := np.setdiff1d(value, 0)) == 1:
            value = float(amounts[0])
        if isinstance(value, int | float):
            costs.append(f"{'an' if key == 'indel' else 'a'} {key} cost of {value:.3g}")
        elif value == "trate":
            costs.append(f"{key} costs from transition rates")
        elif value:
            costs.append(f"{key} costs " + (f"“{value}”" if isinstance(value, str) else "by state"))
    return f", with {' and '.join(costs)}" * bool(costs)


def _choice(findings: Findings, settings: dict[str, Any]) -> str:
    chosen, choice = findings.chosen, findings.choice
    counts = {noun: len(settings[noun]) for noun in ("distances", "algorithms")}
    tried = [f"{count} {noun}" for noun, count in counts.items() if count > 1]
    tried = [*tried, f"{span(sorted({each.k for each in findings.solutions}))} clusters"]
    text = f"We kept {chosen.k} clusters"
    if len(findings.solutions) > 1:
        text = f"We compared {len(findings.solutions):,} solutions ({listing(tried, quote=False)})"
        text += f" and kept the one with {chosen.k} clusters"
    if choice.candidates > 1:
        text += ", which"
        if choice.candidates < len(findings.solutions):
            text += f", among the {choice.candidates:,} that we had preselected,"
        text += f" had {merit(findings)}"
    return (
        f"{text}. Its weighted average silhouette width (Rousseeuw 1987; Studer 2013) is "
        f"{chosen.indices['ASWw']:.2f}."
    )


def _validation(findings: Findings) -> list[str]:
    verdict, evidence, stability = findings.verdict, findings.evidence, findings.stability
    if verdict is None or stability is None:
        return ["The clusters were not tested against null models or by resampling."]
    sentences = ["No null model was tested."]
    if evidence and verdict.p_value is not None:
        sampled = f", on samples of {evidence.size:,} cases" * evidence.is_sampled
        each = " each of" * (len(evidence.deciding) > 1)
        sentences = [
            f"The analysis was repeated on {evidence.draws:,} datasets drawn from{each} "
            f"{null_descriptions(evidence)}{sampled} (Hennig and Lin 2015). The observed width "
            f"was {'' if verdict.is_separated else 'not '}significantly higher (p = "
            f"{verdict.p_value:.2g}, by a max-T test over all solutions; Westfall and Young 1993)."
        ]
    low, high = (f"{end(stability.mean_jaccards):.2f}" for end in (min, max))
    spread = f"were all {low}" if low == high else f"ran from {low} to {high}"
    sentences.append(
        f"Over {len(stability.jaccards):,} bootstrap resamples of at most {stability.size:,} "
        f"cases, the clusters’ mean Jaccard indices (Hennig 2007) {spread}; random halves agreed "
        f"with an adjusted Rand index (Hubert and Arabie 1985) of {stability.halves.mean():.2f}."
    )
    return [*sentences, _CONCLUSIONS[verdict.name]]
