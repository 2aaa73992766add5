"""How the solutions compare, and the tree behind them. The same for every kind of data."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from analysis_lib.criteria.choice import local_peaks, ranked
from analysis_lib.criteria.solutions import DIRECTIONS, EXACT_UP_TO, Solution
from analysis_lib.data.text import file_name
from analysis_lib.plots.criteria import (
    MAIN_INDICES,
    Curve,
    Ribbon,
    curves_plot,
    silhouette_plot,
    standard_curves,
)
from analysis_lib.plots.trees import MOST_BRANCHES, dendrogram_plot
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
from analysis_lib.report.validation.evidence import null_ribbon
from analysis_lib.report.wording import INDEX_TITLES, distance_name, index_style, solution_name
from analysis_lib.settings.dataset import DatasetSettings


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    blocks = [
        *_uncertainty(findings),
        *revealing(Reveals(findings.dataset.cases.size), _curves(findings)),
        *_distances(findings),
        *_rankings(findings),
    ]
    return [
        Section("criteria", "How many clusters?", Order.CRITERIA, blocks),
        *_dendrogram(findings),
        _silhouettes(findings),
    ]


def _grouped(
    solutions: Iterable[Solution], key: Callable[[Solution], str]
) -> dict[str, list[Solution]]:
    groups: dict[str, list[Solution]] = {}
    for solution in solutions:
        groups.setdefault(key(solution), []).append(solution)
    return groups


def _curve(solutions: list[Solution], index: str) -> Curve:
    values = [each.indices.get(index, np.nan) for each in solutions]
    return [each.k for each in solutions], np.array(values)


def _uncertainty(findings: Findings) -> list[Any]:
    if not any(each.is_estimated for each in findings.solutions):
        return []
    chosen = findings.chosen
    text = (
        f"With more than {EXACT_UP_TO:,} distinct cases and no full matrix, the indices that "
        "compare all pairs are estimates from samples, as are the silhouettes. quality.csv gives "
        "each standard error."
    )
    rows = [[name, chosen.indices[name], error] for name, error in chosen.errors.items()]
    titles = {"index": "", "estimate": "n", "standard error": ".2g"}
    table = Tabulation("estimated-indices", "The estimates of the chosen solution.", titles, rows)
    return [Text(text, "warning"), *[Group("folded", [table], "How precise they are")] * bool(rows)]


def _figure(
    name: str,
    curves: dict[str, Curve],
    title: str,
    measure: str,
    k: int,
    null: Ribbon | None = None,
) -> Figure:
    canvas = curves_plot(curves, title, k, null, measure=measure)
    return Figure.of(name, canvas, f"{title}, by number of clusters")


def _curves(findings: Findings) -> list[Any]:
    chosen = findings.chosen
    on_distance = [each for each in findings.solutions if each.distance == chosen.distance]
    by_algorithm = _grouped(on_distance, lambda each: each.algorithm)
    null = null_ribbon(findings.evidence, chosen.key) if findings.evidence else None
    text = (
        f"Each index judges the solutions on {distance_name(chosen)} in its own way. Look for a "
        "number of clusters at which several of them peak; the dashed line marks the chosen one."
    ) + f" The grey band is what {chosen.algorithm} reaches in data without types." * bool(null)
    figures = [
        _figure(
            f"criterion-{index}",
            {name: _curve(solutions, index) for name, solutions in by_algorithm.items()},
            INDEX_TITLES[index],
            index,
            chosen.k,
            null if index == "ASWw" else None,
        )
        for index in MAIN_INDICES
    ]
    blocks: list[Any] = [Text(text), Group("grid", figures)]
    if len(own := by_algorithm[chosen.algorithm]) > 2:
        curves = standard_curves({index: _curve(own, index) for index in MAIN_INDICES})
        title = f"The four indices, for {chosen.algorithm}"
        figure = _figure("criteria-standardised", curves, title, "Standard score", chosen.k)
        figure.caption = "On one scale, where higher is better, they show where they agree."
        blocks.append(Group("folded", [figure], "The four indices on one scale"))
    return [*blocks, _every_index(chosen, own)]


def _every_index(chosen: Solution, solutions: list[Solution]) -> Group:
    indices = [index for index in INDEX_TITLES if index in chosen.indices]
    table = Tabulation(
        "indices",
        f"The solutions of {chosen.algorithm}; quality.csv has all the others too.",
        {"k": "d"} | {index: index_style(index) for index in indices},
        [[each.k, *map(each.indices.get, indices)] for each in solutions],
        [place for place, each in enumerate(solutions) if each.k == chosen.k],
    )
    key = " ".join(f"{index}: {INDEX_TITLES[index]}." for index in indices)
    return Group("folded", [table, Text(key, "note")], "Every index, by number of clusters")


def _distances(findings: Findings) -> list[Any]:
    chosen = findings.chosen
    best_first = [chosen, *ranked(findings.solutions, "ASWw")]
    if len(distances := dict.fromkeys(each.distance for each in best_first)) < 2:
        return []
    figures = []
    for name, solutions in _grouped(findings.solutions, lambda each: each.algorithm).items():
        by_distance = _grouped(solutions, lambda each: each.distance)
        curves = {x: _curve(by_distance[x], "ASWw") for x in distances if x in by_distance}
        title = f"{name}: silhouette by distance"
        figures.append(_figure(f"distances-{file_name(name)}", curves, title, "ASWw", chosen.k))
    text = (
        "Each distance asks its own question of the data. A higher curve means clusters that "
        "are better separated in that distance’s terms, not that it is the better question."
    )
    return [Heading("The distances compared"), Text(text), Group("grid", figures)]


def _rankings(findings: Findings) -> list[Any]:
    chosen = findings.chosen
    peaks = local_peaks(findings.solutions, findings.dataset.cases)
    titles = {"distance": "", "algorithm": "", "k": "d", "smallest cluster": ".1%"}
    shortlist = Tabulation(
        "shortlist",
        "Shortlist: the solutions at which the silhouette peaks, with no tiny cluster.",
        titles | {index: index_style(index) for index in MAIN_INDICES},
        [[*each.key, each.shares.min(), *map(each.indices.get, MAIN_INDICES)] for each in peaks],
        [place for place, each in enumerate(peaks) if each.key == chosen.key],
        most_shown=10,
    )
    rows = [
        [index, place + 1, *each.key, each.indices[index]]
        for index in chosen.indices
        if DIRECTIONS[index]
        for place, each in enumerate(ranked(findings.solutions, index)[:3])
    ]
    best = Tabulation(
        "best-by-index",
        "The three best solutions by each index. R2 and R2sq rise with k whatever the data, "
        "so they pick none.",
        {"index": "", "rank": "d", "distance": "", "algorithm": "", "k": "d", "value": "n"},
        rows,
        [place for place, row in enumerate(rows) if tuple(row[2:5]) == chosen.key],
    )
    folded = Group("folded", [best], "The best solutions by each index")
    return [Heading("The best solutions"), *[shortlist] * bool(peaks), folded]


def _dendrogram(findings: Findings) -> list[Section]:
    if findings.tree is None:
        return []
    (algorithm, tree), chosen = findings.tree, findings.chosen
    text = (
        f"The {algorithm} tree joins cases into ever larger groups. "
        "The longer the branches that the cut crosses, the more distinct the clusters."
    )
    if algorithm != chosen.algorithm:
        text += (
            f" The chosen algorithm, {chosen.algorithm}, builds no tree, so this one’s cut "
            "need not match the chosen clusters."
        )
    top = f"The top {MOST_BRANCHES} branches" if tree.n_leaves > MOST_BRANCHES else "All branches"
    figure = Figure.of(
        "dendrogram",
        dendrogram_plot(tree, chosen.labels, findings.row_names),
        f"Dendrogram cut into {chosen.k} clusters",
        f"{top}, each ending in a bar that shows its size, "
        "in the colour of the cluster that most of its cases are in.",
    )
    return [Section("tree", "The tree", Order.TREE, [Text(text), figure])]


def _silhouettes(findings: Findings) -> Section:
    chosen, weights = findings.chosen, findings.dataset.cases.row_weights
    misplaced = weights[chosen.silhouettes < 0].sum() / weights.sum()
    below = f"{misplaced:.1%} of the cases are" if misplaced else "no case is"
    figure = Figure.of(
        "silhouettes",
        silhouette_plot(chosen.labels, chosen.silhouettes, weights),
        f"Silhouettes of the {solution_name(chosen)}",
        "Each case’s silhouette, from 1 (well inside its cluster) through 0 (on a border) to −1. "
        f"The dashed line is the mean; {below} closer to another cluster.",
    )
    blocks = [Heading("How well the cases fit"), figure]
    return Section("clusters", "The clusters", Order.CLUSTERS + 5, blocks)
