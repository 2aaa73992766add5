"""Molliere's strategy: the curves behind `mclas1`, `mclas` and `dynamic_clouds`."""

from typing import Any

import numpy as np

from analysis_lib.clustering.agreement import jaccards, overlaps
from analysis_lib.clustering.molliere.cohesion import LermanCurves, cohesion, lerman_curves
from analysis_lib.criteria.solutions import Run, Solution
from analysis_lib.distances.space import Space
from analysis_lib.errors import listing
from analysis_lib.plots.molliere import levels_plot
from analysis_lib.plots.tables import heat_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.molliere.ccc_curves import numeric_blocks
from analysis_lib.report.wording import counted, solution_name
from analysis_lib.settings.dataset import DatasetSettings

_MATCH = 0.5  # above this overlap, a cluster can match only one other


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    seed, blocks = findings.seed, []
    metric, ranked = _run_of(findings, "mclas", "mclas1"), _run_of(findings, "dynamic_clouds")
    if metric:
        distance = metric.solutions[0].distance
        blocks += numeric_blocks(findings.dissimilarities[distance].space, metric, seed)
    if ranked:
        space = findings.dissimilarities[ranked.solutions[0].distance].space
        blocks += _rank_blocks(findings, space, ranked, seed)
    if metric and ranked:
        blocks += _comparison(findings, metric, ranked)
    return [Section("strategy", "Molliere’s strategy", Order.CRITERIA + 5, blocks)] * bool(blocks)


def _run_of(findings: Findings, *methods: str) -> Run | None:
    """Return a run of one of some methods: the chosen one, or on the chosen distance, or any."""
    runs = [
        run
        for run in findings.runs
        if isinstance(run.details, dict) and run.details.get("strategy") in methods
    ]
    distance, algorithm, _ = findings.chosen.key
    return min(
        runs,
        key=lambda run: (
            run.solutions[0].distance != distance,
            run.solutions[0].algorithm != algorithm,
        ),
        default=None,
    )


def _nearest_in_k(run: Run, k: int) -> Solution:
    return min(run.solutions, key=lambda each: abs(each.k - k))


def _rank_blocks(findings: Findings, space: Space, run: Run, seed: int) -> list[Any]:
    options = dict(run.details["options"])
    aggregation, solution = options.pop("aggregation"), _nearest_in_k(run, findings.chosen.k)
    curves = lerman_curves(space, **options, most=max(20, run.solutions[-1].k), seed=seed)
    blocks: list[Any] = [Heading("Clusters from the order of the distances")]
    peak = curves.peak(aggregation)
    if peak is None or len(curves.ks) < 3:
        blocks.append(
            Text("Too few groups of cases stay together from run to run to draw a curve.")
        )
    else:
        blocks += _lerman_blocks(curves, aggregation, peak, solution.distance)

    found = cohesion(space, solution.labels, seed)
    scope = f", on a sample of {found.sampled:,} cases" if found.sampled else ""
    table = Tabulation(
        "strategy-cohesion",
        f"Cohesion of the {solution_name(solution)}{scope}. The mean rank runs from 1, if a "
        "cluster’s pairs are the closest of all, through 0, if they are like any others, to −1.",
        {"cluster": "d", "share": ".1%", "mean rank": ".2f", "cohesion": "n"},
        [
            [n + 1, *values]
            for n, values in enumerate(
                zip(solution.shares, found.mean_ranks, found.values, strict=True)
            )
        ],
    )
    return [*blocks, Group("folded", [table], "How cohesive each cluster is")]


def _lerman_blocks(curves: LermanCurves, aggregation: str, peak: int, distance: str) -> list[Any]:
    forms, ks = curves.forms, curves.ks
    reading = f"Lerman’s criterion is highest at {peak} clusters."
    if peak == ks[-1]:
        reading = f"Lerman’s criterion is still rising at {peak} clusters, and so points to none."
    scope = f"a sample of {curves.sampled:,} cases" if curves.sampled else "the cases"
    values = {aggregation: curves.values[aggregation]} | curves.values
    peaks = [np.equal(ks, curves.peak(name) or 0) for name in values]
    figures = [
        Figure.of(
            "strategy-lerman",
            levels_plot(ks, values, "Lerman’s criterion", peaks),
            "Lerman’s criterion by number of clusters, for three ways to join the forms",
            f"One curve for each way to join the forms; the solutions use “{aggregation}”.",
        ),
        Figure.of(
            "strategy-lerman-changes",
            levels_plot(
                ks, {aggregation: curves.changes(aggregation)}, "Gain from one more cluster", bar=0
            ),
            "The change in Lerman’s criterion by number of clusters",
            "Stop at the last cluster that brings a clear gain.",
        ),
    ]
    table = Tabulation.of_matrix(
        "strategy-lerman",
        "Lerman’s criterion.",
        "k",
        (ks, values),
        np.transpose(list(values.values())),
        most_shown=0,
    )
    return [
        Text(reading, "lead"),
        Text(
            f"Dynamic clouds use only which pairs are closer than which, by “{distance}”. "
            f"Crossing the best {counted(forms.n_crossed, 'run')} splits {scope} into "
            f"{forms.n_found:,} strong forms, groups that always stay together. The "
            f"{len(forms.sizes):,} cohesive ones, {curves.share:.0%} of the weight, are joined "
            "into a tree, and the criterion is read along it."
        ),
        Group("grid", figures),
        Text(
            "This criterion compares numbers of clusters. It is no evidence that clusters exist: "
            "it is large, and has a peak, on data without any.",
            "note",
        ),
        table,
    ]


def _comparison(findings: Findings, metric_run: Run, rank_run: Run) -> list[Any]:
    metric = _nearest_in_k(metric_run, findings.chosen.k)
    ranked = _nearest_in_k(rank_run, findings.chosen.k)
    weights = findings.dataset.cases.row_weights
    shares = overlaps(ranked.labels, metric.labels, weights / weights.sum())
    likeness = jaccards(shares)
    nearest, best = likeness.argmax(axis=1), likeness.max(axis=1)
    matched = best > _MATCH
    reading = (
        f"Of the {ranked.k} clusters from the order of the distances, {matched.sum()} "
        f"{'matches' if matched.sum() == 1 else 'match'} a cluster found on the coordinates"
    )
    if matched.any():
        agreed = shares[np.arange(ranked.k), nearest][matched].sum()
        reading += f"; the two routes place {agreed:.0%} of the weight alike"
    text = "Two clusters match if they share over half of the weight that is in either."
    if not matched.all():
        alone = listing(np.flatnonzero(~matched) + 1, quote=False)
        text += (
            f" Without a match: {alone} of {ranked.algorithm}. Such a cluster may be arbitrary, or "
            "a tight, central one that a criterion of variance overlooks: see its cohesion."
        )
    texts = [[f"{share:.0%}" * bool(share >= 0.005) for share in row] for row in shares]
    rows, columns = ([str(n + 1) for n in range(k)] for k in shares.shape)
    titles = ranked.algorithm, metric.algorithm
    figure = Figure.of(
        "strategy-comparison",
        heat_plot(shares / shares.max(), texts, rows, columns, titles),
        "The clusters of the two routes, crossed",
        f"Shares of the weight: the {solution_name(ranked)} against the {solution_name(metric)}.",
    )
    table = Tabulation(
        "strategy-comparison",
        f"Each cluster of {ranked.algorithm}, and the cluster of {metric.algorithm} most like it.",
        {"cluster": "d", "share": ".1%", "most like": "d", "overlap": ".0%"},
        [[n + 1, ranked.shares[n], int(nearest[n]) + 1, best[n]] for n in range(ranked.k)],
    )
    return [
        Heading("The two routes compared"),
        Text(reading + ".", "lead"),
        Text(text),
        figure,
        Group("folded", [table], "The match of each cluster"),
    ]
