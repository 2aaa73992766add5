"""Who is in each cluster: the effects of the predictors on membership."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis_lib.plots.effects import panels_plot
from analysis_lib.plots.state_panels import MOST_PANELS
from analysis_lib.regression.results import Estimate, Refits, Regression
from analysis_lib.report.blocks import Figure, Group, Tabulation, Text
from analysis_lib.report.effects.estimates import (
    LOST,
    REFITTED,
    USUAL,
    cases_and_references,
    cluster_title,
    drawn,
    errors_paragraph,
    numbers,
    refits_paragraph,
    row_title,
    span_of,
    step_of,
    strength,
    survival,
    with_interval,
    without_refits,
)
from analysis_lib.report.wording import formatted

_MOST_FINDINGS = 3
_MOST_ROWS = 30


def membership_blocks(model: Regression, refits: Refits | None, names: Sequence[str]) -> list[Any]:
    if not model.effects:
        return [Text(note, "warning") for note in model.notes]
    clusters = list(dict.fromkeys(each.response for each in model.effects))
    rows = [
        model.effects[at : at + len(clusters)] for at in range(0, len(model.effects), len(clusters))
    ]
    rows = [row for row in rows if any(np.isfinite(each.estimate) for each in row)]
    lost = [f"“{row_title(model, x)}” on cluster {x.response}" for x in model.effects if x.is_lost]
    blocks: list[Any] = [
        Text(" ".join(membership_findings(model, names)[:_MOST_FINDINGS]), "lead"),
        *survival(lost, model.effects, refits),
        *without_refits(refits),
    ]
    if rows:
        blocks += [_figure(model, rows, names), _in_points(model, rows, names)]
    effects = [[int(x.response), x.term, x.level, *numbers(x)] for x in model.effects]
    keys = {"cluster": "d", "term": "", "level": ""}
    coefficients = Tabulation(
        "membership-coefficients",
        f"The multinomial logit: log-odds of each cluster against cluster {model.baseline}.",
        keys | USUAL,
        [[int(x.response), x.term, x.level, *numbers(x, USUAL)] for x in model.coefficients],
    )
    method = [
        Text(
            "An average marginal effect is how much the chance of being in a cluster changes with "
            "one predictor while the others stay as they are, averaged over the cases. A row adds "
            "up to 0 across the clusters. These are associations, and need not be causes."
        ),
        errors_paragraph(model),
        *([refits_paragraph(refits)] if refits and refits.is_enough else []),
    ]
    return [
        *blocks,
        *cases_and_references(model),
        Tabulation("membership-effects", "", keys | REFITTED, effects, most_shown=0),
        Group("folded", [coefficients], "The coefficients"),
        Group("folded", method, "How to read these effects"),
    ]


def membership_findings(model: Regression, names: Sequence[str]) -> list[str]:
    """Word the clearest effect of each predictor that has one, from the clearest."""
    if all(np.isnan(each.estimate) for each in model.effects):
        return ["There are too few cases to tell who is in each cluster."]
    clearest: dict[str, Estimate] = {}
    # Of two mirrored effects, the gain is the easier to read.
    for effect in sorted(model.effects, key=lambda x: (-round(strength(x), 5), x.estimate < 0)):
        if strength(effect) > 1:
            clearest.setdefault(effect.term, effect)
    found = [_finding(model, effect, names) for effect in clearest.values()]
    return found or ["No predictor clearly changes the chance of being in any cluster."]


def _finding(model: Regression, effect: Estimate, names: Sequence[str]) -> str:
    step = step_of(model, effect.term)
    points = 100 * step * abs(effect.estimate)
    style = ".0f" if 100 * step * effect.std_error > 1 else ".1f"
    who, than = f"Cases with {formatted(step, 'n')} more of “{effect.term}”", ""
    if effect.level:
        who = f"Cases with “{row_title(model, effect)}”"
        than = f" than those with “{model.references[effect.term]}”"
    return (
        f"{who} are {points:{style}} points {'more' if effect.estimate > 0 else 'less'} likely"
        f"{than} to be in cluster {effect.response}, “{names[int(effect.response) - 1]}” "
        f"({span_of(effect, 100 * step, style)})."
    )


def _figure(model: Regression, rows: list[list[Estimate]], names: Sequence[str]) -> Figure:
    clearest = sorted(range(len(rows)), key=lambda at: -max(map(strength, rows[at])))
    shown = [rows[at][:MOST_PANELS] for at in sorted(clearest[:_MOST_ROWS])]
    values = [[drawn(x, 100 * step_of(model, x.term)) for x in row] for row in shown]
    plot = panels_plot(
        {int(x.response) - 1: names[int(x.response) - 1] for x in shown[0]},
        [row_title(model, row[0]) for row in shown],
        np.swapaxes(values, 0, 1),
        "Change in the chance of being in the cluster, in points",
        are_effects=True,
    )
    caption = "Each level against its reference, with the other predictors held as they are."
    if len(shown) < len(rows) or len(shown[0]) < len(rows[0]):
        caption += f" The {len(shown)} clearest rows are drawn, for {len(shown[0])} clusters."
    return Figure.of("membership-effects", plot, "The effects of the predictors", caption)


def _in_points(model: Regression, rows: list[list[Estimate]], names: Sequence[str]) -> Tabulation:
    kind = "refitted " * any(np.isfinite(x.refit_low) for x in model.effects)
    caption = f"Weighted average marginal effects in points, with {kind}95% intervals."
    if any(x.is_lost for x in model.effects):
        caption += f" {LOST} marks those that are clear only if the clusters are taken as known."
    cells = [
        [row_title(model, row[0])]
        + [with_interval(x, 100 * step_of(model, x.term), ".1f") for x in row]
        for row in rows
    ]
    titles = dict.fromkeys(["predictor", *(cluster_title(x.response, names) for x in rows[0])], "")
    return Tabulation("membership-points", caption, titles, cells)
