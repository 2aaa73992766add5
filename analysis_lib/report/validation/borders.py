"""What lies between the chosen clusters."""

from typing import Any

from analysis_lib.plots.borders import borders_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.validation.verdict import families_sentence
from analysis_lib.validation.resampling import people
from analysis_lib.validation.valleys import CLEAR_GAP

_MOST_DRAWN = 12


def border_blocks(findings: Findings) -> list[Any]:
    valleys, k = findings.valleys, findings.chosen.k
    method = (
        "A type is a group with few cases between it and the next one: a valley. Each picture "
        "ranges the cases of two neighbouring clusters from one centre to the other, and counts "
        "those in three equal windows. No case helped to place the centre that it is measured from."
    )
    if valleys.size < people(findings.dataset.cases).sum():
        method += f" The counts come from a sample of {valleys.size:,} cases."
    caption = "The numbers are the weighted counts in the grey windows."
    if k > 2:
        caption += " The least clear border comes first; other pairs lie farther apart."
    if any(each.finding == "bend" for each in valleys.borders):
        caption += " A bend only looks like a valley: an unbroken chain of cases curves around it."
    plot = borders_plot(valleys.borders[:_MOST_DRAWN], k)
    table = Tabulation(
        "borders",
        "A valley holds at most half the cases of the sparser centre, with a p of 0.05 or less. "
        f"Where counts are too small to tell, fewer cases and a gap of {CLEAR_GAP:g} (more, for "
        "very small clusters) are enough. "
        "The gap is the distance between the centres, in standard deviations.",
        {"cluster": "d", "other cluster": "d", "finding": ""}
        | dict.fromkeys(["at its centre", "between", "at the other"], ",.0f")
        | {"p": "p", "gap": ".1f"},
        [
            [first + 1, second + 1, finding, around[0], between, around[1], p_value, gap]
            for (first, second), finding, around, between, _, gap, p_value, _ in valleys.borders
        ],
    )
    return [
        Heading("Do few cases lie between the clusters?"),
        Text(method),
        Figure.of("borders", plot, "The cases between neighbouring clusters", caption),
        Text(families_sentence(findings)),
        Group("folded", [table], "The figures for each border"),
    ]
