"""The evidence for the verdict, and how much the typology owes to our choices."""

from typing import Any

import numpy as np

from analysis_lib.plots.stability import flow_plot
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
from analysis_lib.report.validation.choice import choice_sections
from analysis_lib.report.validation.evidence import evidence_section
from analysis_lib.report.validation.verdict import clusters_are
from analysis_lib.report.wording import counted, distance_name
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.validation.sweep import rand_matrix
from analysis_lib.validation.verdict import STABLE

_MOST_COMPARED = 12
_MOST_STEPS = 10
_MOST_ACROSS = 10


def sections(findings: Findings, settings: DatasetSettings) -> list[Section]:
    gist = Text("How much the clusters owe to the method, to their number and to ties.")
    solutions = findings.chosen, *findings.rivals.solutions
    reveals = Reveals(min(findings.dataset.cases.count(each.labels).min() for each in solutions))
    blocks = [
        *revealing(reveals, [gist, *_other_methods(findings)]),
        *_other_ks(findings),
        *revealing(reveals, _ties(findings)),
    ]
    robustness = Section("robustness", "Robustness", Order.ROBUSTNESS, blocks)
    return [*evidence_section(findings), *choice_sections(findings, settings), robustness]


def _other_methods(findings: Findings) -> list[Any]:
    chosen, rivals, weights = findings.chosen, findings.rivals, findings.dataset.cases.row_weights
    heading = Heading("Do other distances and algorithms find the same clusters?")
    if not rivals.solutions:
        advice = "List more distances or algorithms to see which clusters depend on them."
        return [heading, Text(f"No other solution has {chosen.k} clusters. {advice}")]
    low, high = (f"{value:.2f}" for value in (rivals.rands.min(), rivals.rands.max()))
    text = (
        f"The sweep holds {counted(len(rivals.solutions), 'other solution')} with {chosen.k} "
        f"clusters. Agreement with the chosen one (adjusted Rand index) is "
        f"{low if low == high else f'from {low} to {high}'}. "
    )
    survives = (rivals.jaccards >= STABLE).all(axis=0)
    if survives.all():
        text += "Every cluster is found each time."
    elif survives.any():
        text += (
            f"{clusters_are(np.flatnonzero(survives))} found each time. "
            f"{clusters_are(np.flatnonzero(~survives))} partly a product of the method."
        )
    else:
        text += "No cluster is found each time: all are partly a product of the method."
    order = np.argsort(-rivals.rands, kind="stable")
    survival = Tabulation(
        "survival",
        "Each other solution: its agreement with the chosen one, and the Jaccard index of its best "
        f"match for each cluster. From {STABLE}, the cluster counts as found.",
        {"distance": "", "algorithm": "", "adjusted Rand": ".2f"}
        | {f"cluster {n + 1}": ".2f" for n in range(chosen.k)},
        [[*rivals.solutions[at].key[:2], rivals.rands[at], *rivals.jaccards[at]] for at in order],
        most_shown=_MOST_COMPARED,
    )
    shown = survival if chosen.k <= _MOST_ACROSS else Group("folded", [survival], "By cluster")
    steady = np.average(rivals.consistency >= 0.5, weights=weights)
    note = (
        "The column “consistency” of memberships.csv gives, for each case, the share of its "
        f"cluster that stays with it in these solutions. It is at least a half for {steady:.0%} of "
        "the cases."
    )
    return [heading, Text(text), shown, Text(note), *_all_pairs(findings, order)]


def _all_pairs(findings: Findings, order: np.ndarray) -> list[Group]:
    if len(order) < 2:
        return []
    spread = np.linspace(0, len(order) - 1, min(len(order), _MOST_COMPARED - 1)).round()
    solutions = [findings.chosen, *(findings.rivals.solutions[order[int(at)]] for at in spread)]
    numbers = [str(n + 1) for n in range(len(solutions))]
    names = [f"{n + 1}. {each.algorithm} on {each.distance}" for n, each in enumerate(solutions)]
    caption = "The adjusted Rand index between solutions; the first is the chosen one."
    if len(solutions) <= len(order):
        caption += " The others are picked evenly, from the most like it to the least."
    matrix = rand_matrix(solutions, findings.dataset.cases.row_weights)
    table = Tabulation.of_matrix("agreement", caption, "solution", (names, numbers), matrix, ".2f")
    return [Group("folded", [table], "The agreement between every two solutions")]


def _other_ks(findings: Findings) -> list[Any]:
    chosen = findings.chosen
    nearest = sorted(findings.chosen_run.solutions, key=lambda each: abs(each.k - chosen.k))
    steps = [each.labels for each in sorted(nearest[:_MOST_STEPS], key=lambda each: each.k)]
    if len(steps) < 2:
        return []
    figure = Figure.of(
        "flow",
        flow_plot(steps, chosen.labels, findings.dataset.cases.row_weights, chosen.names),
        "The flow of cases between clusters as their number grows",
        f"Each column is a solution of {chosen.algorithm} on {distance_name(chosen)}, and each "
        "bar a cluster. Cases keep the colour of their chosen cluster. A cluster that stays in "
        "one piece over many columns does not depend on the number of clusters.",
    )
    return [Heading("How clusters split as their number grows"), figure]


def _ties(findings: Findings) -> list[Any]:
    if findings.stability is None or not len(orders := findings.stability.orders):
        return []
    text = (
        "Where distances are tied, the result can depend on rounding and on the cases’ order. So "
        f"they were shuffled and moved by a billionth, {counted(len(orders), 'time')}. That "
    )
    if orders.min() > 0.9995:
        text += "gave the same clusters."
    else:
        text += (
            f"gave clusters that agree with the usual ones by {orders.mean():.3f} on average, and "
            f"by {orders.min():.3f} at worst (adjusted Rand index). Typologia orders cases by "
            "their content, so the order of your rows changes nothing; but another program could "
            "differ by this much."
        )
    return [Heading("How much is owed to ties?"), Text(text)]
