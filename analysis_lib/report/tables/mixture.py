"""The section on a mixture model: its fit at each k, its profiles, and how sure its classes are."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, decreasing_order, ratio
from analysis_lib.clustering.mixtures.sweep import FittedMixture
from analysis_lib.criteria.solutions import Run, Solution
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.profile_names import answer_title
from analysis_lib.plots.mixtures import profile_plot
from analysis_lib.report.blocks import (
    Facts,
    Figure,
    Group,
    Heading,
    Order,
    Section,
    Tabulation,
    Text,
)
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import formatted

_MOST_ANSWERS, _MOST_NUMBERS = 30, 12
_SURE = 0.8
_SHAPES = {
    "shared_diagonal": "are uncorrelated, and spread alike in all classes",
    "shared": "may be correlated, and spread alike in all classes",
    "spherical": "are uncorrelated, and each class has one spread for them all",
    "diagonal": "are uncorrelated, and each class has its own spreads",
    "full": "may be correlated, and each class has its own spreads and correlations",
}


def sections(findings: Findings, settings: Any) -> list[Section]:
    chosen = findings.chosen
    runs = [run for run in findings.runs if isinstance(run.solutions[0].model, FittedMixture)]
    if not runs:
        return []
    if not isinstance(chosen.model, FittedMixture):
        blocks = [Heading("Mixture models, which were not chosen"), _fits(runs[0], chosen)]
        return [Section("criteria", "How many clusters?", Order.CRITERIA + 2, blocks)]
    table = findings.dataset.data
    blocks = [
        *_description(chosen.model),
        Heading("Profiles"),
        *_profiles(chosen, table, findings.dataset.titles),
        Heading("How sure are the memberships?"),
        *_certainty(chosen, table.weights),
        Heading("Other numbers of classes"),
        _fits(findings.chosen_run, chosen),
    ]
    return [Section("mixture", "The mixture model", Order.DESCRIPTION + 2, blocks)]


def _description(fitted: FittedMixture) -> list[Any]:
    model, variables = fitted.model, fitted.model.variables
    facts = {
        "Classes": str(len(model.shares)),
        "Parameters": f"{model.parameters:,}",
        "Log-likelihood": formatted(fitted.log_likelihood, ",.1f"),
        "Entropy": f"{fitted.entropy:.2f}",
    }
    gist = (
        f"The model sees the cases as a blend of {len(model.shares)} classes, and gives each case "
        "a probability of belonging to each."
    )
    text = "A case’s cluster is its likeliest class."
    if variables.coding.questions:
        text += " Within a class, the answer to one question says nothing about any other column."
    if variables.loadings is not None:
        columns = len(variables.coding.numbers)
        text += f" The {columns:,} numeric columns enter by their first {variables.count} axes."
    if variables.count:
        text += f" Within a class, the numbers are bell-shaped; they {_SHAPES[model.covariance]}."
    warning = (
        "Every start ended with a class that is tiny, or whose cases are nearly identical. "
        "Its estimates cannot be trusted: choose fewer clusters."
    )
    return [
        Text(gist),
        Facts(facts),
        Text(text + fitted.precautions),
        *[Text(warning, "warning")] * (not fitted.is_proper),
    ]


def _profiles(chosen: Solution, table: Table, titles: dict[str, str]) -> list[Any]:
    from analysis_lib.clustering.mixtures.profiles import class_profiles

    assert chosen.probabilities is not None
    shares, blocks = chosen.model.model.shares, list[Any]()
    profiles = class_profiles(chosen.model.model, table, chosen.probabilities)
    classes = _numbered(chosen)
    if profiles.categories:
        names = [answer_title(titles[question], answer) for question, answer in profiles.categories]
        # Of two answers, the second says all.
        _, firsts, counts = np.unique(
            [question for question, _ in profiles.categories], return_index=True, return_counts=True
        )
        told = np.delete(np.arange(len(names)), firsts[counts == 2])
        shown = told[_most_varied(profiles.probabilities[:, told], shares, _MOST_ANSWERS)]
        caption = "The probability of each answer in each class, among those who answer."
        caption += f" These {len(shown)} differ most." * (len(shown) < len(told))
        plot = profile_plot(profiles.probabilities[:, shown], [names[at] for at in shown], classes)
        blocks.append(Figure.of("class-answers", plot, "Answers by class", caption))
    if profiles.numeric:
        centred = profiles.means - shares @ profiles.means
        scales = np.sqrt(shares @ (centred**2 + profiles.deviations**2))
        shown = _most_varied(scores := centred / scales, shares, _MOST_NUMBERS)
        caption = "Each class's mean, with a line of one of its own standard deviations each way."
        caption += f" These {len(shown)} columns differ most." * (len(shown) < len(scales))
        spreads = (profiles.deviations / scales)[:, shown]
        plot = profile_plot(
            scores[:, shown], [titles[profiles.numeric[at]] for at in shown], classes, spreads
        )
        blocks.append(Figure.of("class-means", plot, "Means by class", caption))
    frame = profiles.to_frame()
    rows = [["", "share of the class", *shares.tolist()]]
    pairs = zip(frame.index, frame.values.tolist(), strict=True)
    rows += [[titles[name], estimate, *row] for (name, estimate), row in pairs]
    columns = {"column": "", "estimate": ""} | dict.fromkeys(classes, ",.3f")
    caption = "The model’s estimates. A case counts in each class by its probability."
    estimates = Tabulation("class-profiles", caption, columns, rows)
    return [*blocks, Group("folded", [estimates], "All the estimates")]


def _numbered(chosen: Solution) -> list[str]:
    return [f"{n}. {name}" for n, name in enumerate(chosen.names, 1)]


def _most_varied(values: Floats, shares: Floats, most: int) -> Indices:
    return np.sort(decreasing_order(shares @ (values - shares @ values) ** 2)[:most])


def _certainty(chosen: Solution, weights: Floats) -> list[Any]:
    assert chosen.probabilities is not None
    sums = [np.bincount(chosen.labels, weights * each) for each in chosen.probabilities.T]
    means = ratio(np.array(sums), np.bincount(chosen.labels, weights)).T
    sure = np.average(chosen.probabilities.max(axis=1) >= _SURE, weights=weights)
    text = (
        f"{sure:.0%} of the cases have a probability of {_SURE} or more for their own cluster. "
        f"The entropy is {chosen.model.entropy:.2f}, on a scale from 0, where the classes cannot "
        "be told apart, to 1, where every membership is certain. Each case’s probabilities are in "
        "memberships.csv."
    ) + " Shares and means are weighted." * bool(np.ptp(weights))
    caption = "The mean probability of each class, among the members of each cluster."
    labels = _numbered(chosen), [f"class {n + 1}" for n in range(chosen.k)]
    return [Text(text), Tabulation.of_matrix("class-certainty", caption, "cluster", labels, means)]


def _fits(run: Run, chosen: Solution) -> Tabulation:
    one, has_numbers = (
        run.solutions[0].model.one_class,
        run.solutions[0].model.model.variables.count,
    )
    rows = []
    for fitted in [one, *(each.model for each in run.solutions)]:
        model = fitted.model
        rows.append(
            [
                len(model.shares),
                *[model.covariance.replace("_", " ")] * bool(has_numbers),
                *(model.parameters, fitted.log_likelihood, fitted.bic, fitted.icl, fitted.entropy),
                model.shares.min(),
                "" if fitted.is_proper else "a class is tiny or has collapsed",
            ]
        )
    columns = {"classes": "d"} | {"shape": ""} if has_numbers else {"classes": "d"}
    columns |= {"parameters": ",d", "log-likelihood": ",.1f", "BIC": ",.1f", "ICL": ",.1f"}
    columns |= {"entropy": ".2f", "smallest class": ".1%", "note": ""}
    caption = (
        "Lower is better. The BIC weighs the fit against the number of parameters, and tends to "
        "add classes where the model is only rough. The ICL also asks that classes overlap little."
    )
    marked = [n for n, each in enumerate(run.solutions, 1) if each.key == chosen.key]
    return Tabulation("mixture-fits", caption, columns, rows, marked)
