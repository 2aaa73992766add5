"""The verdict in plain words, for the report, the summary and the terminal."""

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.criteria.choice import MARGIN, is_eligible, structure
from analysis_lib.errors import listing
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import solution_name
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.nulls import NULL_MODELS
from analysis_lib.validation.verdict import DOUBTFUL, STABLE, Verdict

_RULES = {
    "silhouette": "the highest silhouette",
    "mixture": "the lowest ICL among the stable mixture models",
    "types": "the most clusters that are stable and have a valley at every border",
    "detail": "the most clusters that are all stable",
    "stability": "the highest stability in a first comparison, in which none was stable throughout",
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
        families = findings.valleys.n_families
        if findings.verdict.name == "descriptive" and 1 < families < chosen.k:
            return f"{chosen.k} clusters in {families} families"
        return _HEADLINES[findings.verdict.name].format(chosen.k)
    return f"{chosen.k} clusters, with {structure(chosen.indices['ASWw'])} structure"


def merit(findings: Findings) -> str:
    """Say what the chosen solution has that the others lack."""
    chosen, choice = findings.chosen, findings.choice
    text = _RULES[choice.rule]
    if choice.rule == "silhouette" and chosen.indices["ASWw"] < choice.best_silhouette:
        text = f"the fewest clusters within {MARGIN} of {text}"
    if is_eligible(chosen, findings.dataset.cases):
        text += ", leaving aside any solution with a tiny cluster"
    return text


def families_of(findings: Findings) -> list[list[int]]:
    """List the clusters, from 1, of each family."""
    families = findings.valleys.families
    return [(np.flatnonzero(families == n) + 1).tolist() for n in range(families.max() + 1)]


def families_sentence(findings: Findings) -> str:
    families, k = families_of(findings), findings.chosen.k
    if len(families) == k:
        return f"Few cases lie between {'the' if k == 2 else 'any'} two clusters."
    if len(families) == 1:
        return (
            "No valley parts the clusters: they form one family, and their borders are conventions."
        )
    members = "; ".join(listing(each, quote=False) for each in families)
    return (
        f"The {k} clusters form {len(families)} families ({members}). Few cases lie between two "
        "families, but the borders within a family are conventions."
    )


def beside_sentence(findings: Findings) -> str:
    """Name the solution that is shown beside the chosen one, if there is one."""
    if (other := findings.beside) is None:
        return ""
    if other.k > findings.chosen.k:
        return (
            f"For more detail, {other.k} clusters by {other.algorithm} are stable too, but not all "
            "their borders are clear valleys."
        )
    return f"The coarser {other.k} clusters by {other.algorithm} have a valley at every border."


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
    return [
        _claim(findings, verdict),
        families_sentence(findings),
        _separation(findings, verdict),
        recovery,
    ]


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
            "Valleys part the clusters, chance does not explain them, and they come back when the "
            f"cases are resampled. {'The stable ones' if unstable_clusters(findings) else 'They'} "
            "may be presented as types that exist in these data."
        )
    if verdict.name == "unreliable":
        return (
            "Another sample of the same population would probably give other clusters. Do not "
            f"build on them: {_way_out(findings)}."
        )
    if not findings.valleys.part_all:
        some = "some of them" if findings.valleys.n_families > 1 else "they"
        lack = f"{some} shade into one another"
    elif verdict.p_value is None:
        lack = "they were not tested against chance"
    elif not verdict.is_separated:
        lack = "data without types give clusters that are as well separated"
    else:
        return f"Valleys part the clusters, but they are not stable enough. {_SUMMARY}"
    if unstable := len(unstable_clusters(findings)):
        count = f"{unstable} of the {findings.chosen.k} clusters {'is' if unstable == 1 else 'are'}"
        return f"{count} unstable, and {lack.replace('they', 'the clusters')}. {_SUMMARY}"
    return f"The clusters are {'fairly ' * bool(verdict.weak)}stable, but {lack}. {_SUMMARY}"


def _way_out(findings: Findings) -> str:
    cases = findings.dataset.cases
    others = [each for each in findings.solutions if is_eligible(each, cases)]
    best = max(others, key=lambda each: findings.jaccard(each) or 0, default=findings.chosen)
    if (findings.jaccard(best) or 0) >= STABLE:
        return f"the sweep holds a steadier solution, {solution_name(best)}"
    return "no solution of the sweep is stable, so try other columns, distances or algorithms"


def _separation(findings: Findings, verdict: Verdict) -> str:
    if (evidence := findings.evidence) is None:
        return "A matrix does not say how its cases arose, so no data without types can be drawn."
    if not (comparisons := evidence.decisive(findings.chosen.key)):
        return "This solution could not be found in data without types, so there was no test."
    if evidence.rests_on_valleys(findings.chosen.key):
        return (
            "Their silhouette is no higher than in data without types, but their valleys are too "
            f"deep for chance (p ≤ {verdict.p_value}, allowing for every solution tried)."
        )
    name = max(comparisons, key=lambda x: (comparisons[x].p_value, -comparisons[x].excess))
    excess, tried = comparisons[name].excess, len(evidence.comparisons[name])
    allowing = f", allowing for the {tried:,} solutions tried" * (tried > 1)
    hardest = "hardest null model, which decides, is" if len(comparisons) > 1 else "null model is"
    gap = f"{abs(excess):.2f} {'higher' if excess > 0 else 'lower'} than"
    return (
        f"The {hardest} {NULL_MODELS[name].description}. The silhouette is "
        f"{gap if round(excess, 2) else 'about the same as'} in data drawn from it (p = "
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
        families_sentence(findings),
        f"Of the cases, {fitting:.0%} are closer to their own cluster than to any other.",
        "A partition made elsewhere cannot be made again on resamples or on data without types, so "
        "its stability is unknown and it is never called distinct.",
    ]
