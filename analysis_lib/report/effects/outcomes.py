"""What follows: each outcome by cluster, under three readings of membership."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis_lib.errors import listing
from analysis_lib.plots.effects import means_plot
from analysis_lib.regression.results import CLUSTER, Estimate, Outcome, Refits, Regression
from analysis_lib.report.blocks import Figure, Group, Heading, Tabulation, Text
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
    strength,
    survival,
    with_interval,
    without_refits,
)
from analysis_lib.report.wording import formatted

_MOST_FIGURES = 2  # of an outcome in several categories, for those that differ most clearly
_MOST_DRAWN = 15
_KEYS = {"outcome": "", "cluster": "d", "term": "", "level": ""}


def outcome_blocks(
    outcomes: list[Outcome], refits: Refits | None, names: Sequence[str]
) -> list[Any]:
    blocks: list[Any] = []
    for number, outcome in enumerate(outcomes, 1):
        blocks += [Heading(outcome.hard.name)] * (len(outcomes) > 1)
        blocks += _one_outcome(outcome, f"-{number}" * (number > 1), refits, names)
    if not (fitted := [each for each in outcomes if each.hard.effects]):
        return blocks
    effects = [_row(x.hard, each) for x in fitted for each in x.hard.effects]
    means = [
        [_title(model, each), int(each.level), reading.lower(), model.n, *numbers(each)]
        for outcome in fitted
        for reading, model in _readings(outcome).items()
        for each in model.means
    ]
    columns = {"outcome": "", "cluster": "d", "membership": "", "n": "d"} | REFITTED
    tables = [
        Tabulation(
            "outcome-effects",
            "Average marginal effects with hard membership, in the outcome’s units or as changes "
            "of probability; those of a number are for one more unit.",
            _KEYS | REFITTED,
            effects,
        ),
        Tabulation(
            "outcome-coefficients",
            "The coefficients; for an outcome in categories, log-odds against its first level.",
            _KEYS | USUAL,
            [_row(x.hard, each, USUAL) for x in fitted for each in x.hard.coefficients],
        ),
    ]
    return [
        *blocks,
        *without_refits(refits),
        Tabulation("outcome-means", "", columns, means, most_shown=0),
        Group("folded", tables, "The effects of the predictors, and the coefficients"),
        Group("folded", _method(fitted[0].hard, refits), "How to read these models"),
    ]


def outcome_finding(model: Regression, names: Sequence[str]) -> str:
    """Word the clearest difference between a cluster and the reference cluster."""
    best, reference = max(_differences(model), key=strength), model.references[CLUSTER]
    if all(np.isnan(each.estimate) for each in _differences(model)):
        return f"There are too few cases to tell whether the clusters differ on “{model.name}”."
    if strength(best) <= 1:
        first = f"cluster {reference}, “{names[int(reference) - 1]}”"
        return f"No cluster clearly differs from {first}, on “{model.name}”."
    factor, style = _scale(model)
    means = {x.level: x.estimate * factor for x in model.means if x.response == best.response}
    size = formatted(factor * abs(best.estimate), style)
    own, other = (formatted(means[at], style) for at in (best.level, reference))
    what, gap = (
        f"“{model.name}” averages {own}",
        f"{size} {'more' if best.estimate > 0 else 'less'}",
    )
    if model.family != "linear":
        what, other = f"{own}% have “{model.name}: {best.response}”", f"{other}%"
        gap = gap.replace(" ", " points ")
    adjusted = " at equal predictors" * (len(model.references) + len(model.deviations) > 1)
    return (
        f"In cluster {best.level}, “{names[int(best.level) - 1]}”, {what}, against {other} in "
        f"cluster {reference}: {gap}{adjusted} ({span_of(best, factor, style)})."
    )


def _one_outcome(
    outcome: Outcome, suffix: str, refits: Refits | None, names: Sequence[str]
) -> list[Any]:
    hard = outcome.hard
    if not hard.effects:
        return [Text(note, "warning") for note in hard.notes]
    lost = [_spelt(hard, each) for each in hard.effects if each.is_lost]
    others = [
        Text(f"{reading}: {note[0].lower()}{note[1:]}", "note")
        for reading, model in _readings(outcome).items()
        for note in model.notes
        if note not in hard.notes
    ]
    return [
        Text(outcome_finding(hard, names), "lead"),
        *_dependence(outcome),
        *survival(lost, hard.effects if lost else _differences(hard), refits),
        *_figures(outcome, suffix, names),
        _side_by_side(outcome, suffix, names),
        *cases_and_references(hard),
        *others,
    ]


def _readings(outcome: Outcome) -> dict[str, Regression]:
    return {"Hard": outcome.hard, "Graded": outcome.graded, "Without borderline": outcome.core}


def _differences(model: Regression) -> list[Estimate]:
    return [each for each in model.effects if each.term == CLUSTER]


def _like(given: Estimate, among: list[Estimate]) -> Estimate | None:
    key = given.response, given.term, given.level
    return next((x for x in among if (x.response, x.term, x.level) == key), None)


def _comparable(model: Regression, hard: Regression) -> list[Estimate]:
    """Return a reading's differences, unless it had to take another cluster for its reference."""
    return _differences(model) * (model.references.get(CLUSTER) == hard.references[CLUSTER])


def _dependence(outcome: Outcome) -> list[Text]:
    hard, changes, compared = outcome.hard, [], 0
    for how, model in (
        ("with graded membership", outcome.graded),
        ("without the borderline cases", outcome.core),
    ):
        found: dict[str, list[str]] = {
            "is no longer clear": [],
            "becomes clear": [],
            "is reversed": [],
        }
        for own in _differences(hard):
            other = _like(own, _comparable(model, hard))
            if other is None or np.isnan(other.estimate + own.estimate):
                continue
            compared += 1
            if own.is_clear != other.is_clear:
                found["is no longer clear" if own.is_clear else "becomes clear"].append(
                    _spelt(hard, own)
                )
            elif own.is_clear and own.estimate * other.estimate < 0:
                found["is reversed"].append(_spelt(hard, own))
        changes += [
            f"{how}, the difference {change} for {listing(which, 4, quote=False)}"
            for change, which in found.items()
            if which
        ]
    if changes:
        return [Text(f"How membership is read matters: {'; '.join(changes)}.")]
    text = "The same holds with graded membership, and without the borderline cases."
    return [Text(text)] * (compared == 2 * len(_differences(hard)))


def _spelt(model: Regression, effect: Estimate) -> str:
    what = f"cluster {effect.level}" if effect.term == CLUSTER else f"“{row_title(model, effect)}”"
    return what + f" on “{effect.response}”" * (model.family == "multinomial")


def _scale(model: Regression) -> tuple[float, str]:
    """Return the factor and the format of the means: two digits of their errors show."""
    if model.family != "linear":
        return 100, ".1f"
    error = min((x.std_error for x in model.means if x.std_error > 0), default=1)
    return 1, f",.{np.clip(1 - int(np.floor(np.log10(error))), 0, 8)}f"


def _title(model: Regression, estimate: Estimate) -> str:
    return f"{model.name}: {estimate.response}" if model.family == "multinomial" else model.name


def _row(model: Regression, estimate: Estimate, columns: dict[str, str] = REFITTED) -> list[Any]:
    cluster = int(estimate.level) if estimate.term == CLUSTER else None
    keys = _title(model, estimate), cluster, estimate.term, estimate.level
    return [*keys, *numbers(estimate, columns)]


def _figures(outcome: Outcome, suffix: str, names: Sequence[str]) -> list[Figure]:
    hard, figures = outcome.hard, []
    clearest = sorted(_differences(hard), key=lambda each: -strength(each))
    responses = list(dict.fromkeys(each.response for each in clearest))
    for number, response in enumerate(responses[:_MOST_FIGURES], 1):
        means = [x for x in hard.means if x.response == response and np.isfinite(x.estimate)]
        if not (means := means[:_MOST_DRAWN]):
            continue
        readings = {
            reading: np.array(
                [drawn(x) if (x := _like(own, model.means)) else [np.nan] * 5 for own in means]
            )
            for reading, model in _readings(outcome).items()
        }
        measure = f"Adjusted mean of “{hard.name}”"
        if response:
            measure = f"Adjusted share with “{hard.name}: {response}”"
        clusters = {int(x.level) - 1: names[int(x.level) - 1] for x in means}
        name = f"outcome-means{suffix}" + f"-level-{number}" * (len(responses) > 1)
        figures.append(
            Figure.of(name, means_plot(clusters, readings, measure, bool(response)), measure)
        )
    return figures


def _side_by_side(outcome: Outcome, suffix: str, names: Sequence[str]) -> Tabulation:
    hard, (factor, style), models = outcome.hard, _scale(outcome.hard), _readings(outcome)
    reference = hard.references[CLUSTER]

    def row(own: Estimate, title: str, among: list[list[Estimate]]) -> list[str]:
        title += f", “{own.response}”" * (hard.family == "multinomial")
        usual = [with_interval(_like(own, each), factor, style, refit=False) for each in among]
        return [title, *[with_interval(own, factor, style)] * is_refitted, *usual]

    is_refitted = any(np.isfinite(each.refit_low) for each in hard.means)
    rows = [
        row(x, cluster_title(x.level, names), [each.means for each in models.values()])
        for x in hard.means
    ]
    gaps = [_comparable(each, hard) for each in models.values()]
    rows += [
        row(x, f"{cluster_title(x.level, names)}, against {reference}", gaps)
        for x in _differences(hard)
    ]
    rows.append(["N", *[f"{hard.n:,}"] * is_refitted, *(f"{x.n:,}" for x in models.values())])
    what = "means" if hard.family == "linear" else "percentages"
    caption = (
        f"Weighted, adjusted {what} and their differences under each kind of membership, with "
    )
    caption += "95% intervals."
    if any(each.is_lost for each in _differences(hard)):
        caption += f" {LOST} marks those that are clear only if the clusters are taken as known."
    titles = ["cluster", *["hard, refitted"] * is_refitted, *map(str.lower, models)]
    return Tabulation(f"outcome-memberships{suffix}", caption, dict.fromkeys(titles, ""), rows)


def _method(model: Regression, refits: Refits | None) -> list[Text]:
    paragraphs = [
        "An adjusted mean is what the model predicts, on average, were all the cases in that "
        "cluster and their predictors unchanged. Numbers get a linear model, and categories a "
        "logit. These are associations, and need not be causes.",
        "Hard membership puts each case wholly in one cluster, even a case between two. Graded "
        "membership gives it a share in each (Helske, Helske and Chihaya 2023). Its means are "
        "those of each cluster’s clearest member, so they usually lie further apart: compare "
        "their order, more than their size. A case is borderline if its share in its own "
        "cluster is under twice that in the next.",
    ]
    more = [refits_paragraph(refits)] if refits and refits.is_enough else []
    return [*map(Text, paragraphs), errors_paragraph(model), *more]
