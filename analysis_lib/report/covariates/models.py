"""Covariates beyond one test each: all at once, over time, and in a tree."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.association.factors import multifactor_test
from analysis_lib.association.positions import r2_by_position
from analysis_lib.association.tree import RegressionTree, regression_tree
from analysis_lib.data.covariates import ABSENT
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.errors import listing
from analysis_lib.plots.branching import Node, branching_plot
from analysis_lib.plots.colours import group_colours
from analysis_lib.plots.sequences import StateKey, time_curves_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Tabulation, Text
from analysis_lib.report.covariates.links import LIKELY, SURE, Link, Links, net_of
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import counted, quoted

_MOST_COLUMNS = 32
_MODEL_PERMUTATIONS = 200
_MOST_CURVES = 6
_MOST_IN_TREE = 10
_DEPTH = 4


def cluster_key(titles: list[str]) -> StateKey:
    """Show clusters as if they were the states of a single position."""
    numbers = [str(n + 1) for n in range(len(titles))]
    return StateKey(titles, numbers, group_colours(len(titles)), ("",))


def _admitted(links: Links) -> tuple[dict[str, Link], str]:
    """Return the covariates that one model can hold, and sentences on those that it cannot.

    The model needs complete rows, so it takes no covariate that would leave it under half of them.
    Two covariates always have room, however many their groups.
    """
    chosen: dict[str, Link] = {}
    room, weights, gappy, wide = _MOST_COLUMNS, links.picks.weights, [], []
    for link in links.surest_first:
        known, df = weights * (link.groups.codes != ABSENT), len(link.groups.categories) - 1
        if known.sum() < links.picks.weights.sum() / 2:
            gappy.append(link.name)
        elif df > room and len(chosen) > 1:
            wide.append(link.name)
        else:
            room, weights, chosen[link.name] = room - df, known, link
    reasons = {
        " {} would leave under half of the cases with a value for every covariate.": gappy,
        f" The model has room for {_MOST_COLUMNS} degrees of freedom, and none for {{}}.": wide,
    }
    return chosen, "".join(x.format(quoted(own)) for x, own in reasons.items() if own)


def together(links: Links) -> list[Any]:
    """Say what each covariate adds to the others, or else why that cannot be said."""
    if len(links.tested) + len(links.untested) < 2:
        return []
    heading, (chosen, left_out) = Heading("Several covariates at once"), _admitted(links)
    if len(chosen) < 2:
        reason = left_out or " Only one could be tested."
        return [heading, Text(f"There is no table of several covariates.{reason}", "note")]
    groups = {name: link.groups for name, link in chosen.items()}
    model = multifactor_test(links.distances, groups, _MODEL_PERMUTATIONS, links.seed)
    if np.isnan(model.total.r2):
        return [heading, Text("Too few cases have a value for all the covariates.", "note")]

    is_complete = np.all([each.codes != ABSENT for each in groups.values()], axis=0)
    weights = links.picks.weights[is_complete]
    unit = 1 if links.distances.cases.frequency else np.average(weights, weights=weights)
    chance = float(ratio(model.total.df, weights.sum() / unit - 1, undefined=1))
    net = max(net_of(model.total.r2, chance), 0)
    text = f"Together, the {len(chosen)} covariates explain {model.total.r2:.1%} of the differences"
    own = [name for name, term in model.terms.items() if term.p_value <= LIKELY]
    text += f" between the cases, or {net:.1%} net of chance. With the others held equal, "
    text += quoted(own) or "none"
    text += " still matter." if len(own) > 1 else " still matters."
    text += left_out
    if model.dropped:
        text += f" It leaves out {counted(model.dropped, 'case')} with a missing value."
    rows = [
        [name, term.df, chosen[name].test.r2, term.r2, term.f, term.p_value]
        for name, term in model.terms.items()
    ]
    rows.append(["all together", model.total.df, None, *model.total[1:]])
    table = Tabulation(
        "covariates-together",
        "The pseudo-R² of each covariate alone, and what it adds to all the others "
        f"({_MODEL_PERMUTATIONS} permutations).",
        {"covariate": "", "df": "d", "alone": ".1%", "added": ".1%", "F": ",.1f", "p": "p"},
        rows,
        [len(rows) - 1],
    )
    return [heading, Text(text), table]


def by_position(findings: Findings, links: Links, key: StateKey | None) -> list[Any]:
    """Say when each covariate matters, if the cases are sequences and so have a key."""
    if key is None:
        return []
    sequences = links.picks.sequences_of(findings.dataset.data)
    curves = {link.name: r2_by_position(sequences, link.groups) for link in links.tested}
    shown = [link for link in links.surest_first if link.test.p_value <= LIKELY][:_MOST_CURVES]
    shown = [link for link in shown if np.isfinite(curves[link.name]).any()]
    labels, values = (sequences.positions, curves), np.transpose([*curves.values()])
    table = Tabulation.of_matrix(
        "covariates-by-position", "", "position", labels, values, most_shown=0
    )
    if not shown:
        return [table]
    peaks = []
    for link in shown:
        at = int(np.nanargmax(curves[link.name].round(9)))
        peaks.append(f"“{link.name}” {key.time.at(at)} ({curves[link.name][at]:.1%})")
    pairs = zip(shown, group_colours(len(shown)), strict=True)
    figure = Figure.of(
        "covariates-by-position",
        time_curves_plot(
            {link.name: (curves[link.name], colour) for link, colour in pairs},
            key,
            "Pseudo-R²",
            percent=True,
        ),
        f"How much each covariate explains at each {key.time.noun}",
        f"The share of the diversity of states that a covariate explains, {key.time.one_by_one}. "
        "Any two states count as equally different. Where few cases are left, chance alone "
        "raises the curves.",
    )
    text = Text(f"The groups differ most for {listing(peaks, quote=False)}.")
    return [Heading("When the groups differ"), text, figure, table]


def tree_blocks(findings: Findings, links: Links, key: StateKey | None) -> list[Any]:
    """Grow the regression tree, and draw it.

    The best of many cuts of a covariate passes its test by chance, so only linked ones are tried.
    """
    heading = Heading("Which combinations matter")
    no_split = Text("No covariate splits the cases into two sizeable groups that clearly differ.")
    linked = [link for link in links.tested if link.test.p_value <= SURE]
    if not (covariates := {link.name: link.covariate for link in linked[:_MOST_IN_TREE]}):
        return [heading, no_split]
    tree = regression_tree(
        links.distances, covariates, links.permutations, links.seed, alpha=SURE, max_depth=_DEPTH
    )
    if len(tree.nodes) == 1:
        return [heading, no_split]
    picks, data, k = links.picks, findings.dataset.data, findings.chosen.k
    if key and not key.channels:
        shows = "the state distribution"
        weights = state_weights(picks.sequences_of(data), tree.leaves)
    else:
        key, shows = cluster_key(findings.chosen.titles), "the mix of clusters"
        sums = np.bincount(tree.leaves * k + picks.labels, picks.weights, len(tree.nodes) * k)
        weights = np.asarray(sums, np.float64).reshape(-1, 1, k)
    caption = (
        f"Each panel is {shows} of a group, with its value and its share of the cases. Each "
        "split is marked with its covariate and the share of the group’s differences that it "
        f"explains. A split needs p ≤ {SURE} and 5% of the cases on each side, and the tree "
        f"stops after {_DEPTH - 1} splits in a row."
    )
    if len(covariates) < len(links.tested):
        caption += " Only linked covariates were tried"
        caption += f", the {_MOST_IN_TREE} strongest." if len(linked) > _MOST_IN_TREE else "."
    plot = branching_plot(_drawn(tree, weights), key)
    figure = Figure.of("covariate-tree", plot, "The regression tree of the covariates", caption)
    folded = Group("folded", [_tree_table(tree)], "The groups of the tree")
    return [heading, Text(_tree_text(tree)), figure, folded]


def _tree_text(tree: RegressionTree) -> str:
    nodes = {node.path: node for node in tree.nodes}
    text = f"A regression tree splits the cases first by “{nodes[''].covariate}”"
    then = [f"by “{x.covariate}” where {x.rule}" for x in (nodes["L"], nodes["R"]) if x.covariate]
    text += f", then {' and '.join(then)}" * bool(then)
    leaves = sum(node.covariate is None for node in tree.nodes)
    return f"{text}. Its {leaves} groups explain {tree.r2:.1%} of the differences."


def _drawn(tree: RegressionTree, leaf_weights: Floats) -> Node:
    places = {node.path: place for place, node in enumerate(tree.nodes)}

    def grow(path: str, parent_covariate: str) -> Node:
        node = tree.nodes[places[path]]
        value = node.rule.removeprefix(f"{parent_covariate} ").removeprefix("= ")
        share = f"{node.weight / tree.nodes[0].weight:.0%}"
        if node.covariate is None:
            return Node(leaf_weights[places[path]], value, is_marked=True, note=share)
        left, right = (grow(path + side, node.covariate) for side in "LR")
        note = f"{node.covariate}, {node.r2:.1%}"
        return Node(left.weights + right.weights, f"{value} ({share})", False, note, [left, right])

    return grow("", "")


def _tree_table(tree: RegressionTree) -> Tabulation:
    rules = {node.path: node.rule for node in tree.nodes}
    rows = [
        [
            "; ".join(rules[node.path[: depth + 1]] for depth in range(len(node.path))) or "all",
            node.weight / tree.nodes[0].weight,
            node.discrepancy,
            node.covariate,
            node.r2,
            node.p_value,
        ]
        for node in tree.nodes
    ]
    titles = {"group": "", "share": ".1%", "discrepancy": ".3g", "split by": ""}
    caption = "Discrepancy measures how varied a group is, as a variance does."
    return Tabulation("covariate-tree", caption, titles | {"pseudo-R²": ".1%", "p": "p"}, rows)
