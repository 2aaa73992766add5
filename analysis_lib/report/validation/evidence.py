"""The evidence for the verdict: the null models, and the stability of each cluster."""

from typing import Any

import numpy as np

from analysis_lib.plots.criteria import Ribbon, curves_plot
from analysis_lib.plots.stability import jaccard_plot
from analysis_lib.report.blocks import (
    Figure,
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
from analysis_lib.report.validation.borders import border_blocks
from analysis_lib.validation.evidence import LEVEL, Comparison, Evidence, Key
from analysis_lib.validation.nulls import NULL_MODELS
from analysis_lib.validation.verdict import DOUBTFUL, STABLE, Stability

_BAND = {"silhouette": ".2f", "null from": ".2f", "null to": ".2f", "p": "p"}


def evidence_section(findings: Findings) -> list[Section]:
    gist = "A type has a valley around it, stands out from chance, and comes back in resamples."
    blocks = [Text(gist), *border_blocks(findings)]
    people = findings.dataset.cases.count(findings.chosen.labels)
    if findings.evidence and findings.evidence.decisive(findings.chosen.key):
        nulls = _against_nulls(findings.evidence, findings.chosen.key)
        blocks += revealing(Reveals(min(people.sum(), findings.evidence.size)), nulls)
    if findings.stability:
        blocks += revealing(Reveals(people.min()), _stability(findings, findings.stability))
    return [Section("evidence", "The evidence", Order.EVIDENCE, blocks)]


def null_ribbon(evidence: Evidence, key: Key) -> Ribbon | None:
    """Return the silhouettes of a solution's distance and algorithm under the hardest null."""
    if not (comparisons := evidence.decisive(key)):
        return None
    along = _along_k(evidence, min(comparisons, key=lambda x: comparisons[x].excess), key)
    _, _, low, high = np.array([each.silhouette for each in along.values()]).T
    return list(along), low, high


def _along_k(evidence: Evidence, null: str, key: Key) -> dict[int, Comparison]:
    return {k: each for (*run, k), each in evidence.comparisons[null].items() if run == [*key[:2]]}


def _figure(evidence: Evidence, null: str, key: Key) -> Figure:
    along, title = _along_k(evidence, null, key), f"Silhouette (null model: {null})"
    observed, _, low, high = np.array([each.silhouette for each in along.values()]).T
    curves, band = {"these data": (list(along), observed)}, (list(along), low, high)
    canvas = curves_plot(curves, title, key[2], band, measure="ASWw")
    return Figure.of(f"null-{null}-silhouette", canvas, f"{title}, by number of clusters")


def _cells(comparison: Comparison) -> list[float]:
    band = comparison.silhouette
    return [band.observed, band.low, band.high, comparison.p_value]


def _against_nulls(evidence: Evidence, key: Key) -> list[Any]:
    found = {name: each[key] for name, each in evidence.comparisons.items() if key in each}
    method = (
        "Any algorithm returns clusters. So the whole analysis was run again on "
        "made-up datasets that resemble these data but hold no types. The grey band holds nine in "
        "ten of their results: real types lie well above it."
    )
    method += "".join(
        f" The model “{x}” is {NULL_MODELS[x].description} ({len(evidence.nulls[x]):,} datasets)."
        for x in found
    )
    if evidence.is_sampled:
        method += (
            f" Both the band and the curve come from samples of {evidence.size:,} cases, clustered "
            "anew, so these silhouettes differ from the study’s."
        )
    if other := evidence.stand_ins.get(key[0]):
        method += f" The test was made on the distance “{other}”, which hardly differs from this."
    bands = [found[name].silhouette for name in evidence.deciding]
    is_near_miss = all(x.observed > x.high for x in bands) and not evidence.is_separated(key)
    near_miss = Text(
        "The chosen silhouette lies above the band, but not by enough: the best of the solutions "
        "tried can do so by luck."
    )
    chosen = Tabulation(
        "null-models",
        "The chosen solution against each null model. To be called distinct it needs a p of at "
        f"most {LEVEL} against those in bold; p allows for every solution that was tried."
        + " Here its valleys prove as much by themselves."
        * evidence.rests_on_valleys(key),
        {"null model": ""} | _BAND,
        [[name, *_cells(each)] for name, each in found.items()],
        [place for place, name in enumerate(found) if name in evidence.deciding],
    )
    rows: list[list[Any]] = [
        [name, *solution, *_cells(each)]
        for name, comparisons in evidence.comparisons.items()
        for solution, each in comparisons.items()
    ]
    every = Tabulation(
        "null-tests",
        "Every solution against each null model.",
        {"null model": "", "distance": "", "algorithm": "", "k": "d"} | _BAND,
        rows,
        [place for place, row in enumerate(rows) if tuple(row[1:4]) == key],
    )
    return [
        Heading("Better separated than data without types?"),
        Text(method),
        Group("grid", [_figure(evidence, name, key) for name in found]),
        *[near_miss] * is_near_miss,
        Group("folded", [chosen, every], "The tests, for this solution and for every other"),
    ]


def _stability(findings: Findings, stability: Stability) -> list[Any]:
    chosen, jaccards = findings.chosen, stability.jaccards
    method = (
        f"The analysis was run again on {len(jaccards):,} resamples. Each time, a cluster was "
        "compared with the most similar one found: the Jaccard index is the cases in both, as a "
        "share of those in either."
    )
    figure = Figure.of(
        "stability",
        jaccard_plot(jaccards, stability.mean_jaccards, chosen.names, (DOUBTFUL, STABLE)),
        "The Jaccard index of each cluster in each resample",
        "One small dot for each resample, and a large one for their mean.",
    )
    halves = (
        "Two random halves of the data, clustered apart, agree with an adjusted Rand index of "
        f"{stability.halves.mean():.2f} (1 for the same clusters, 0 by chance; from "
        f"{stability.halves.min():.2f} to {stability.halves.max():.2f} over "
        f"{len(stability.halves)} splits)."
    )
    titles = {"cluster": "d", "name": "", "mean Jaccard": ".2f", "found again": ".0%"}
    found = (jaccards >= STABLE).sum(axis=0) / np.maximum(np.isfinite(jaccards).sum(axis=0), 1)
    columns = [range(1, chosen.k + 1), chosen.names, stability.mean_jaccards, found]
    if stability.reclassified is not None:
        right = np.nansum(stability.reclassified * chosen.shares)
        halves += (
            f" A linear discriminant rule, fitted without the case, puts {right:.0%} of the cases "
            "back in their cluster. That shows simple borders, not real types."
        )
        titles["reclassified"] = ".0%"
        columns.append(stability.reclassified)
    caption = f"A cluster is found again in a resample if its Jaccard index reaches {STABLE}."
    table = Tabulation(
        "stability", caption, titles, [list(row) for row in zip(*columns, strict=True)]
    )
    folded = Group("folded", [table], "The figures for each cluster")
    return [Heading("Do the same clusters come back?"), Text(method), figure, Text(halves), folded]
