"""The verdict in plain words, for the report, the summary and the terminal."""

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.criteria.choice import MARGIN, SMALLEST_SHARE, is_eligible, structure
from analysis_lib.errors import listing
from analysis_lib.report.findings import Findings
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.nulls import NULL_MODELS
from analysis_lib.validation.verdict import DOUBTFUL, STABLE, Verdict

_RULES = {
    "silhouette": "the highest silhouette",
    "excess": "the silhouette that most exceeds that of data without types",
    "gap": "the most clusters that all have clear gaps between them",
}
"""What the chosen solution has, by the rule that chose it."""

_HEADLINES = {
    "distinct": "{} distinct types",
    "descriptive": "{} clusters that summarise the data, but are not shown to be types",
    "unreliable": "{} clusters that should not be relied on",
}
_SUMMARY = "Use them to describe the data, but do not claim that the cases fall into natural types."


def headline(findings: Findings) -> str:
    chosen = findings.chosen
    if findings.verdict:
        return _HEADLINES[findings.verdict.name].format(chosen.k)
    return f"{chosen.k} clusters, with {structure(chosen.indices['ASWw'])} structure"


def merit(findings: Findings) -> str:
    """Say what the chosen solution has that the others lack."""
    chosen, choice = findings.chosen, findings.choice
    text = _RULES[choice.rule]
    if choice.rule == "silhouette" and chosen.indices["ASWw"] < choice.best_silhouette:
        text = f"the fewest clusters within {MARGIN} of {text}"
    aside = f", leaving aside any with a cluster under {SMALLEST_SHARE:.0%}"
    return text + aside * is_eligible(chosen)


def clusters_are(clusters: ArrayLike) -> str:
    """Start a sentence about some clusters, which are numbered from 0."""
    numbers = listing(np.add(clusters, 1), quote=False)
    return f"Cluster {numbers} is" if np.size(clusters) == 1 else f"Clusters {numbers} are"


def verdict_sentences(findings: Findings) -> list[str]:
    """Say what may be claimed, and then why."""
    verdict = findings.verdict
    assert verdict is not None
    if findings.stability is None:
        return _of_a_given_partition(findings, verdict)
    recovery = (
        f"In {len(findings.stability.jaccards):,} resamples the clusters come back with a mean "
        f"Jaccard index of {verdict.jaccard:.2f} (stable from {STABLE}, unstable under "
        f"{DOUBTFUL})."
    )
    sentences = [_claim(findings, verdict), _separation(findings, verdict), recovery]
    if fragile := unstable_clusters(findings):
        sentences.append(f"{clusters_are(fragile)} unstable, and should not be interpreted.")
    if shifting := [cluster for cluster in verdict.weak if cluster not in fragile]:
        sentences.append(f"{clusters_are(shifting)} only fairly stable, with uncertain borders.")
    return sentences


def unstable_clusters(findings: Findings) -> list[int]:
    """List the clusters, from 0, that resamples too seldom find again."""
    if findings.stability is None:
        return []
    return np.flatnonzero(findings.stability.mean_jaccards < DOUBTFUL).tolist()


def null_descriptions(evidence: Evidence) -> str:
    return listing([NULL_MODELS[name].description for name in evidence.deciding], quote=False)


def _claim(findings: Findings, verdict: Verdict) -> str:
    if verdict.name == "distinct":
        return (
            "The clusters are better separated than in data without types, and "
            f"{'on the whole ' * bool(verdict.weak)}they come back when the cases are resampled. "
            f"{'The stable ones' if verdict.weak else 'They'} may be presented as types that exist "
            "in these data."
        )
    if verdict.name == "unreliable":
        return (
            "Another sample of the same population would probably give other clusters. Do not "
            "build on them: try fewer clusters, another distance or another algorithm."
        )
    if verdict.is_separated:
        return (
            "The data hold more structure than data without types, but not all these clusters are "
            "stable. Use them to describe the data, and do not present every one as a type."
        )
    apart = "not clearly better separated than those found in data without types"
    test = "were not tested against chance" if verdict.p_value is None else f"are {apart}"
    k, unstable = findings.chosen.k, len(unstable_clusters(findings))
    if unstable:
        count = f"{unstable} of the {k} {'is' if unstable == 1 else 'are'} unstable"
        return f"The clusters {test}, and {count}. {_SUMMARY}"
    stable = "stable" if not verdict.weak else "fairly stable"
    return f"The clusters are {stable}, but {test.removeprefix('are ')}. {_SUMMARY}"


def _separation(findings: Findings, verdict: Verdict) -> str:
    if (evidence := findings.evidence) is None:
        return "A matrix does not say how its cases arose, so no data without types can be drawn."
    if not (comparisons := evidence.decisive(findings.chosen.key)):
        return "This solution could not be found in data without types, so there was no test."
    name = max(comparisons, key=lambda x: (comparisons[x].p_value, -comparisons[x].excess))
    band, tried = comparisons[name].silhouette, len(evidence.comparisons[name])
    within = f" in samples of {evidence.size:,}" * evidence.is_sampled
    allowing = f", allowing for the {tried:,} solutions tried" * (tried > 1)
    return (
        f"Their mean silhouette{within} is {band.observed:.2f}, against {band.low:.2f} to "
        f"{band.high:.2f} for {NULL_MODELS[name].description} (p = "
        f"{verdict.p_value:.2g}{allowing})."
    )


def _of_a_given_partition(findings: Findings, verdict: Verdict) -> list[str]:
    fitting = np.average(
        findings.chosen.silhouettes > 0, weights=findings.dataset.cases.row_weights
    )
    claim = (
        f"The given clusters fit these data. {_SUMMARY}"
        if verdict.name == "descriptive"
        else "The given clusters fit these data poorly. Do not use them to describe the cases."
    )
    return [
        claim,
        f"Of the cases, {fitting:.0%} are closer to their own cluster than to any other.",
        "A partition made elsewhere cannot be made again on resamples or on data without types, so "
        "its stability is unknown and it is never called distinct.",
    ]
