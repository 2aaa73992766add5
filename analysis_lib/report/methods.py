"""A paragraph for a paper's methods, built from what was run, with its references."""

import re
from typing import Any

import numpy as np

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.distances.sequences.methods import SEQUENCE_METHODS
from analysis_lib.distances.tables import TABLE_METHODS
from analysis_lib.errors import listing
from analysis_lib.literature import REFERENCES
from analysis_lib.report.blocks import Order, Reveals, Section, Text, revealing
from analysis_lib.report.effects.methods import relation_sentences
from analysis_lib.report.findings import Findings
from analysis_lib.report.preparation import preparation
from analysis_lib.report.settings import versions
from analysis_lib.report.validation.verdict import families_sentence, merit, null_descriptions
from analysis_lib.report.validation.warnings import warnings_of
from analysis_lib.report.wording import span
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.sequences import SequencesSettings
from analysis_lib.settings.sweep import Sweep

_CASES = {"sequences": "sequences", "contingency": "rows of a table of counts"}
_ANALYSES = {
    "pca": "a principal component analysis",
    "mca": "a multiple correspondence analysis",
    "famd": "a factor analysis of mixed data (Pagès 2004)",
    "ca": "a correspondence analysis",
}
_WORDED = ("substitution", "indel", "factorial", "scale")
_LONGEST_VALUE = 80
_CONCLUSIONS = {
    "distinct": "We therefore treat the clusters as distinct types.",
    "descriptive": "We therefore use the clusters as a description, not as natural types.",
    "unreliable": "The clusters are therefore not reliable.",
}


def methods_section(findings: Findings, settings: DatasetSettings, sweep: Sweep) -> Section:
    method = sweep.distances[findings.chosen.distance].method
    measure = (SEQUENCE_METHODS if sweep.kind == "sequences" else TABLE_METHODS).get(method)
    algorithm = ALGORITHMS.get(sweep.algorithms[findings.chosen.algorithm].method)
    sentences = [
        _cases(findings, settings),
        *preparation(findings, settings),
        *_unobserved(findings, settings),
        _distance(findings, sweep, measure.sentence if measure else "a matrix computed beforehand"),
        _algorithm(
            findings, sweep, algorithm.sentence if algorithm else "a partition made beforehand"
        ),
        _choice(findings, sweep),
        *_validation(findings),
        *warnings_of(findings),
        *relation_sentences(findings.models, findings.groups),
        f"The analysis was run with Typologia {versions()['typologia']} (seed {sweep.seed}).",
    ]
    paragraph = " ".join(sentences)
    sources = {full for short, full in REFERENCES.items() if short in paragraph}
    sources |= {each.source for each in (measure, algorithm) if each and each.source}
    cited = [Text(full, "note") for full in sorted(sources)]
    blocks = [
        Text("This paragraph states what was run. Adapt it for your paper.", "note"),
        Text(paragraph),
        *cited,
    ]
    revealing(Reveals(_fewest(findings)), blocks)
    return Section("methods", "Methods, for a paper", Order.SETTINGS - 1, blocks)


def _fewest(findings: Findings) -> float:
    """Return the smallest count that the paragraph gives, or that follows from those it gives."""
    cases, models = findings.dataset.cases, findings.models
    fitted = [models.membership, *(each.hard for each in models.outcomes)] if models else []
    apart = [np.count_nonzero(cases.row_weights == 0), *(x.n_missing for x in fitted if x)]
    if (imputed := findings.dataset.imputed) is not None:
        apart.append(np.count_nonzero(imputed.observed < 1))
    if isinstance(data := findings.dataset.data, Sequences):  # those seen at either end of the time
        ends = data.codes[:, [0, -1]][cases.of_row]
        apart += list(((ends >= 0) & (ends < len(data.alphabet) - data.has_missing)).sum(axis=0))
    return float(min(*cases.count(findings.chosen.labels), *filter(None, apart)))


def _cases(findings: Findings, settings: DatasetSettings) -> str:
    count = round(findings.dataset.cases.size)
    weighted = f", using {settings.weight_type} weights" * bool(settings.weights)
    if settings.design:
        weighted += f", under a design given by {listing(settings.design.columns(), quote=False)}"
    text = f"We analysed {count:,} {_CASES.get(settings.kind, 'cases')}{weighted}."
    if isinstance(settings, SequencesSettings):
        text += f" They run over {settings.time_axis(findings.dataset.data).extent}."
    return text


def _unobserved(findings: Findings, settings: Any) -> list[str]:
    dataset, sentences = findings.dataset, []
    if settings.kind == "sequences" and (least := settings.missing.least_observed):
        sentences.append(
            f"Cases observed for less than {100 * least:g}% of the time were left out."
        )
    if dataset.imputed is not None:
        share = np.average(1 - dataset.imputed.observed, weights=dataset.cases.row_weights)
        sentences.append(
            f"Unobserved states ({share:.1%} of all) were imputed once: short gaps from the "
            "neighbouring states, and longer ones from similar cases, by a balanced hot deck."
        )
    return sentences


def _distance(findings: Findings, sweep: Sweep, phrase: str) -> str:
    name = findings.chosen.distance
    phrase += _costs(sweep.fitted[name] | sweep.distances[name].options)
    given = sweep.distances[name].options.items()
    if others := [f"{key} {_spelt(x)}" for key, x in given if key not in _WORDED]:
        phrase += f" ({', '.join(others)})"
    if name in sweep.axes:
        analysis = findings.space.analysis
        phrase += (
            f" on the first {analysis.axes} axes of {_ANALYSES[analysis.method]}, which hold "
            f"{analysis.shares[: analysis.axes].sum():.0%} of the inertia"
        )
    return f"Dissimilarities were measured by {phrase}."


def _spelt(value: Any) -> str:
    """Write an option's value, unless it is a whole matrix."""
    text = re.sub(r"[\[\]{}']", "", str(value))
    return text if len(text) <= _LONGEST_VALUE else "as listed under Settings"


def _algorithm(findings: Findings, sweep: Sweep, phrase: str) -> str:
    options = sweep.algorithms[findings.chosen.algorithm].options
    options = options | getattr(findings.chosen.model, "options", {})
    if given := [f"{key} {value}" for key, value in options.items() if key != "centres"]:
        phrase += f", with {listing(given, quote=False)}"
    if "centres" in options:
        phrase += ", from given centres"
    return f"The clusters come from {phrase}.{getattr(findings.chosen.model, 'sentence', '')}"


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


def _choice(findings: Findings, sweep: Sweep) -> str:
    chosen, choice = findings.chosen, findings.choice
    counts = {"distances": len(sweep.distances), "algorithms": len(sweep.algorithms)}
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
    if evidence and evidence.rests_on_valleys(findings.chosen.key):
        sentences = [
            "The silhouette width did not exceed that of data without types, but the shortfall of "
            f"cases at each border was significant (binomial tests, p ≤ {verdict.p_value} after "
            "Bonferroni’s correction for all solutions)."
        ]
    elif evidence and verdict.p_value is not None:
        sampled = f", on samples of {evidence.size:,} cases" * evidence.is_sampled
        each = " each of" * (len(evidence.deciding) > 1)
        counts = {len(evidence.nulls[name]) for name in evidence.deciding}
        sampled += ", with sequential stopping (Besag and Clifford 1991)" * evidence.is_sequential
        sentences = [
            f"The analysis was repeated on {span(sorted(counts))} datasets drawn from{each} "
            f"{null_descriptions(evidence)} (Hennig and Lin 2015){sampled}. The observed width "
            f"was {'' if verdict.is_separated else 'not '}significantly higher (p = "
            f"{verdict.p_value:.2g}, by a max-T test over all solutions; Westfall and Young 1993)."
        ]
        if evidence.stand_ins:
            sentences.append(
                "In this test, and in the resamples that guided the choice, one dissimilarity "
                "stood in for those that differed from it by under 2% of their variance."
            )
    low, high = (f"{end(stability.mean_jaccards):.2f}" for end in (min, max))
    spread = f"were all {low}" if low == high else f"ran from {low} to {high}"
    sentences.append(
        f"Over {len(stability.jaccards):,} bootstrap resamples of at most {stability.size:,} "
        f"cases, the clusters’ mean Jaccard indices (Hennig 2007) {spread}; random halves agreed "
        f"with an adjusted Rand index (Hubert and Arabie 1985) of {stability.halves.mean():.2f}."
    )
    valleys = (
        "For every two clusters, we counted the cases between their centres and around each, with "
        f"centres fitted without the case. {families_sentence(findings)}"
    )
    return [valleys, *sentences, _CONCLUSIONS[verdict.name]]
