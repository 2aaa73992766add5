"""How the solutions compare, and the tree behind them. The same for every kind of data."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from analysis_lib.arrays import ratio
from analysis_lib.criteria.choice import local_peaks, ranked
from analysis_lib.criteria.solutions import DIRECTIONS, EXACT_UP_TO, Solution
from analysis_lib.data.text import file_name
from analysis_lib.plots.criteria import Curve, Ribbon, curves_plot, silhouette_plot
from analysis_lib.plots.trees import MOST_BRANCHES, dendrogram_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Table, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.validation.evidence import null_ribbon
from analysis_lib.report.wording import INDEX_TITLES, index_style, solution_name

_MAIN_INDICES = ("ASWw", "HG", "PBC", "HC")


def sections(findings: Findings, settings: dict[str, Any]) -> list[Section]:
    blocks = [*_uncertainty(findings), *_curves(findings), *_rankings(findings)]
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


def _standardised(solutions: list[Solution], index: str) -> Curve:
    ks, values = _curve(solutions, index)
    known = values[np.isfinite(values)]
    if len(known) < 2:
        return ks, values * 0
    return ks, ratio(DIRECTIONS[index] * (values - known.mean()), known.std(ddof=1), undefined=0)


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
    table = Table("estimated-indices", "The estimates of the chosen solution.", titles, rows)
    return [Text(text, "warning"), *[Group("folded", [table], "How precise they are")] * bool(rows)]


def _curves(findings: Findings) -> list[Any]:
    chosen = findings.chosen
    on_distance = [each for each in findings.solutions if each.distance == chosen.distance]
    by_algorithm = _grouped(on_distance, lambda each: each.algorithm)

    null = null_ribbon(findings.evidence, chosen.key) if findings.evidence else None

    def figure(
        name: str, curves: dict[str, Curve], title: str, band: Ribbon | None = None
    ) -> Figure:
        canvas = curves_plot(curves, title, chosen.k, band)
        return Figure.of(name, canvas, f"{title}, by number of clusters")

    raw = {
        index: figure(
            f"criterion-{index}",
            {name: _curve(solutions, index) for name, solutions in by_algorithm.items()},
            f"{index}: {title}",
            null if index == "ASWw" else None,
        )
        for index, title in INDEX_TITLES.items()
        if index in chosen.indices
    }
    standardised = [
        figure(
            f"standardised-{file_name(name)}",
            {
                index.replace("HC", "−HC"): _standardised(solutions, index)
                for index in _MAIN_INDICES
            },
            f"{name}: standardised indices",
        )
        for name, solutions in by_algorithm.items()
        if len(solutions) > 2
    ]
    blocks: list[Any] = [
        Text(
            f"Each index judges the solutions on the distance “{chosen.distance}” in its own way. "
            "Look for a number of clusters at which several of them peak; "
            "the dashed line marks the chosen one."
            + f" The grey band is what {chosen.algorithm} reaches in data without types."
            * bool(null)
        ),
        Group("grid", [raw.pop(index) for index in _MAIN_INDICES]),
        Group("folded", [Group("grid", list(raw.values()))], "The other indices"),
    ]
    if standardised:
        text = (
            "Standardised, the indices share one scale on which higher is better, "
            "which shows where they agree."
        )
        blocks += [Text(text), Group("grid", standardised)]
    if len(on_distance) < len(findings.solutions):
        best_first = [chosen, *ranked(findings.solutions, "ASWw")]
        distances = list(dict.fromkeys(each.distance for each in best_first))
        figures = []
        for name, solutions in _grouped(findings.solutions, lambda each: each.algorithm).items():
            by_distance = _grouped(solutions, lambda each: each.distance)
            curves = {
                each: _curve(by_distance[each], "ASWw") for each in distances if each in by_distance
            }
            figures.append(
                figure(f"distances-{file_name(name)}", curves, f"{name}: ASWw by distance")
            )
        text = (
            "Each distance asks its own question of the data. A higher curve means clusters that "
            "are better separated in that distance’s terms, not that it is the better question."
        )
        blocks += [Heading("The distances compared"), Text(text), Group("grid", figures)]
    return blocks


def _rankings(findings: Findings) -> list[Any]:
    chosen = findings.chosen
    peaks = local_peaks(findings.solutions)
    titles = {"distance": "", "algorithm": "", "k": "d", "smallest cluster": ".1%"}
    shortlist = Table(
        "shortlist",
        "Shortlist: the solutions at which the silhouette peaks, with no cluster under 2%.",
        titles | {index: index_style(index) for index in _MAIN_INDICES},
        [[*each.key, each.shares.min(), *map(each.indices.get, _MAIN_INDICES)] for each in peaks],
        [place for place, each in enumerate(peaks) if each.key == chosen.key],
        most_shown=10,
    )
    rows = [
        [index, place + 1, *each.key, each.indices[index]]
        for index in chosen.indices
        if DIRECTIONS[index]
        for place, each in enumerate(ranked(findings.solutions, index)[:3])
    ]
    best = Table(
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
        f"{top}, each ending in a bar that shows the weight it holds, "
        "in the colour of the cluster that most of its cases are in.",
    )
    return [Section("tree", "The tree", Order.TREE, [Text(text), figure])]


def _silhouettes(findings: Findings) -> Section:
    chosen, weights = findings.chosen, findings.sample.cases.row_weights
    misplaced = weights[chosen.silhouettes < 0].sum() / weights.sum()
    figure = Figure.of(
        "silhouettes",
        silhouette_plot(chosen.labels, chosen.silhouettes, weights),
        f"Silhouettes of the {solution_name(chosen)}",
        "Each case’s silhouette, from 1 (well inside its cluster) through 0 (on a border) to −1. "
        f"The dashed line is the mean; {misplaced:.1%} of the weight is closer to another cluster.",
    )
    blocks = [Heading("How well the cases fit"), figure]
    return Section("clusters", "The clusters", Order.CLUSTERS + 5, blocks)
