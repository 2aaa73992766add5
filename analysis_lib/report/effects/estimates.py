"""Estimates as sentences and tables, alike for membership and for outcomes."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.errors import listing
from analysis_lib.regression.results import Estimate, Refits, Regression
from analysis_lib.report.blocks import Text
from analysis_lib.report.wording import counted, formatted

USUAL = dict.fromkeys(("estimate", "std_error", "low", "high"), "n")
REFITTED = USUAL | dict.fromkeys(("refit_low", "refit_high"), "n")
LOST = "†"
_MOST_NAMED = 6


def numbers(estimate: Estimate, columns: dict[str, str] = REFITTED) -> list[float | None]:
    return [x if np.isfinite(x) else None for x in (getattr(estimate, name) for name in columns)]


def drawn(estimate: Estimate, factor: float = 1) -> Floats:
    """Return an estimate, its interval and its refitted one, as figures take them."""
    return np.delete(astuple(estimate)[3:], 1) * factor


def step_of(model: Regression, term: str) -> float:
    """Return a round change of a number that is near its standard deviation; 1 for a level."""
    return float(10 ** np.floor(np.log10(model.deviations.get(term, 1)) + 0.25))


def cluster_title(number: int | str, names: Sequence[str]) -> str:
    return f"{number}. {names[int(number) - 1]}"


def row_title(model: Regression, effect: Estimate) -> str:
    if effect.level:
        return f"{effect.term}: {effect.level}"
    return f"{effect.term}: {formatted(step_of(model, effect.term), 'n')} more"


def widest_interval(estimate: Estimate) -> tuple[float, float]:
    is_refitted = np.isfinite(estimate.refit_low)
    return (
        (estimate.refit_low, estimate.refit_high) if is_refitted else (estimate.low, estimate.high)
    )


def strength(estimate: Estimate) -> float:
    """Return the estimate over the half-width of its widest interval: above 1, it is clear."""
    low, high = widest_interval(estimate)
    return round(2 * abs(estimate.estimate) / (high - low), 9) if high > low else 0


def with_interval(estimate: Estimate | None, factor: float, style: str, refit: bool = True) -> str:
    """Write a cell, such as `16.6 (8.4 to 24.9)`."""
    if estimate is None or np.isnan(estimate.estimate):
        return "–"
    ends = widest_interval(estimate) if refit else (estimate.low, estimate.high)
    value, low, high = (formatted(factor * x, style) for x in (estimate.estimate, *ends))
    return f"{value}{LOST * (refit and estimate.is_lost)} ({low}\u00a0to\u00a0{high})"


def span_of(estimate: Estimate, factor: float, style: str) -> str:
    """Write the widest interval in the direction of the estimate, for a sentence."""
    low, high = sorted(x * factor * np.sign(estimate.estimate) for x in widest_interval(estimate))
    return f"95% interval {formatted(low, style)} to {formatted(high, style)}"


def survival(lost: list[str], effects: Iterable[Estimate], refits: Refits | None) -> list[Text]:
    """Say which effects, given in words, do not survive the refits."""
    clear = [each for each in effects if each.is_clear]
    if not refits or not any(np.isfinite(each.refit_low) for each in clear):
        return []
    if not lost:
        return [Text("Every clear effect survives when the typology is estimated again.")]
    which = listing(lost, _MOST_NAMED, quote=False)
    text = (
        f"Of the {len(clear)} effects that the usual intervals call clear, {len(lost)} do not "
        f"survive when the typology is estimated again: {which}. Do not report them as findings."
    )
    if len(lost) == 1:
        text = (
            "One effect that its usual interval calls clear does not survive when the typology is "
            f"estimated again: {which}. Do not report it as a finding."
        )
    return [Text(text, "warning")]


def cases_and_references(model: Regression) -> list[Any]:
    """Give the unweighted N, the reference levels, and whatever the model could not estimate."""
    text = f"N = {model.n:,}, unweighted."
    if model.n_missing:
        text += f" Left out for lack of a value: {counted(model.n_missing, 'case')}."
    if model.references:
        levels = "; ".join(f"{term}: {level}" for term, level in model.references.items())
        text += f" Reference levels: {levels}."
    return [Text(text, "note"), *(Text(note, "note") for note in model.notes)]


def errors_paragraph(model: Regression) -> Text:
    source = "are linearised, and allow for the weights and for any design"
    if model.errors == "information":
        source = "come from the information matrix"
    return Text(
        f"The usual intervals take the clusters as given. Their standard errors {source}; they use "
        f"Student’s t with {counted(model.df, 'degree')} of freedom. No interval allows for the "
        "number of effects: where there are none, one in 20 still looks clear."
    )


def refits_paragraph(refits: Refits) -> Text:
    text = (
        f"For the refitted intervals, two random halves of {refits.size:,} cases were drawn "
        f"{refits.tried // 2:,} times. Each was measured and clustered from scratch, with the "
        "chosen distance, algorithm and number of clusters. Its clusters were matched one to one "
        f"with these, which moved {refits.moved:.0%} of the cases on average, and the model was "
        "fitted again. What the new clusters add to the difference between two halves was scaled "
        f"to all {refits.population:,} cases, and added to the usual variance."
    )
    if refits.used < refits.tried:
        unused = counted((refits.tried - refits.used) // 2, "draw")
        text += f" In {unused}, a half gave fewer clusters, and neither was used."
    return Text(text)


def without_refits(refits: Refits | None) -> list[Text]:
    """Warn that the intervals are only the usual ones, if they are."""
    if refits and refits.is_enough:
        return []
    reason = "The typology was not estimated again"
    if refits:
        reason = f"Only {refits.used} of {refits.tried} refits gave as many clusters"
    return [
        Text(
            f"{reason}, so the intervals take the clusters as known, and are too narrow.", "warning"
        )
    ]
