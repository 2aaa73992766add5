"""The links between a table's variables. Each function returns a conclusion and its details."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Indices, ratio
from analysis_lib.association.crosstab import independence_test
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.pairs import (
    Correlations,
    correlations,
    cramers_vs,
    strongest_correlations,
    strongest_pairs,
)
from analysis_lib.plots.colours import group_colours
from analysis_lib.plots.tables import heat_plot
from analysis_lib.plots.variables import scatter_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Legend, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.wording import formatted, p_in_words
from analysis_lib.sampling.weighted import by_weight

_MOST_LISTED, _MOST_IN_MATRIX, _MOST_SCATTERS, _MOST_CROSSED = 10, 12, 2, 2
_MOST_POINTS, _MOST_FILED = 600, 20_000
_MOST_LEVELS, _MOST_LEVELS_SHOWN = 30, 12


def number_pairs(findings: Findings) -> tuple[str, Group] | None:
    """Correlations, and scatter plots of the strongest."""
    data: Table = findings.dataset.described
    if len(names := data.numeric) < 2:
        return None
    first, second, found = strongest_correlations(data, _MOST_FILED)
    if not len(first):
        return None
    figures = found.r, found.p_values, found.sizes, found.slopes, found.intercepts
    cells = np.column_stack(figures).tolist()
    rows = [[names[x], names[y], *own] for x, y, own in zip(first, second, cells, strict=True)]
    size = "effective size" if data.cases.is_weighted else "n"
    columns = {"x": "", "y": "", "r": ".2f", "p": "p", size: ",.0f", "slope": "n", "intercept": "n"}
    caption = "Pairs from the most correlated, with the line y = intercept + slope × x."
    blocks: list[Any] = []
    involved = sorted(list(dict.fromkeys(np.c_[first, second].flat))[:_MOST_IN_MATRIX])
    if len(involved) > 2:
        titles, is_below = [names[x] for x in involved], np.tri(len(involved), dtype=bool)
        half = np.where(is_below, np.nan, correlations(data, involved).r)[:-1, 1:]
        texts = [["" if np.isnan(r) else formatted(r, ".2f") for r in row] for row in half]
        canvas = heat_plot(half, texts, titles[:-1], titles[1:])
        part = f", for the {len(involved)} variables most linked" * (len(involved) < len(names))
        title = f"Pearson’s correlations{part}."
        blocks.append(Figure.of("variables-correlations", canvas, title, title))
    blocks += _scatters(findings, found, first[:_MOST_SCATTERS], second[:_MOST_SCATTERS])
    blocks.append(Tabulation("variables-correlations", caption, columns, rows, [], _MOST_LISTED))
    x, y, r, *_ = rows[0]
    conclusion = f"The most correlated variables are “{x}” and “{y}” (r = {formatted(r, '.2f')})."
    return conclusion, Group("folded", blocks, "Correlations and scatter plots")


def question_pairs(data: Table) -> tuple[str, Group] | None:
    """Cramér's V, and the cross-tables of the strongest."""
    sizes = {name: len(levels) for name, levels in zip(data.categorical, data.levels, strict=True)}
    if len(names := [name for name, size in sizes.items() if 2 <= size <= _MOST_LEVELS]) < 2:
        return None
    links = cramers_vs(data, names)
    pairs = zip(*strongest_pairs(links, _MOST_FILED), strict=True)
    rows: list[list[Any]] = [[names[x], names[y], float(links[x, y])] for x, y in pairs]
    if not rows:
        return None
    caption = "Pairs from the most linked; V runs from 0, for no link, to 1."
    if max(sizes.values()) > _MOST_LEVELS:
        caption += f" Variables of over {_MOST_LEVELS} categories are left out."
    columns = {"variable": "", "other variable": "", "Cramér’s V": ".2f"}
    blocks: list[Any] = [Tabulation("variables-links", caption, columns, rows, [], _MOST_LISTED)]
    small = [(x, y) for x, y, _ in rows if max(sizes[x], sizes[y]) <= _MOST_LEVELS_SHOWN]
    for number, pair in enumerate(small[:_MOST_CROSSED], 1):
        blocks += _crossed(data, f"variables-crossed-{number}", *pair)
    x, y, strongest = rows[0]
    conclusion = f"The most linked questions are “{x}” and “{y}” (V = {strongest:.2f})."
    return conclusion, Group("folded", blocks, "Cross-tables")


def _scatters(
    findings: Findings, found: Correlations, first: Indices, second: Indices
) -> list[Any]:
    data, chosen, figures, is_thinned = findings.dataset.described, findings.chosen, [], False
    weights = data.cases.weights
    cases = data.cases.first_rows[: len(weights)]
    for number, (x, y) in enumerate(zip(first, second, strict=True), 1):
        known = ~np.isnan(data.numbers[:, x] + data.numbers[:, y])[cases]
        rows = cases[known]
        if len(rows) > _MOST_POINTS:
            rows, is_thinned = rows[by_weight(weights[known], _MOST_POINTS)], True
        names, line = (
            (data.numeric[x], data.numeric[y]),
            (found.slopes[number - 1], found.intercepts[number - 1]),
        )
        title = f"r = {formatted(found.r[number - 1], '.2f')}"
        canvas = scatter_plot(
            names, data.numbers[rows][:, [x, y]], chosen.labels[rows], line, title
        )
        description = f"Scatter plot of {names[1]} against {names[0]}"
        figures.append(Figure.of(f"variables-scatter-{number}", canvas, description))
    entries = list(zip(chosen.titles, group_colours(chosen.k), strict=True))
    note = Text(
        f"The dots are {_MOST_POINTS} cases taken by weight; the lines rest on all.", "note"
    )
    return [
        *[Legend(entries)] * (chosen.k <= _MOST_LEVELS_SHOWN),
        Group("grid", figures),
        *[note] * is_thinned,
    ]


def _crossed(data: Table, name: str, down: str, across: str) -> list[Any]:
    """Cross two questions: the test, the profiles of rows and of columns, and a file of weights."""
    import pandas as pd

    (codes, levels), answers = data.answers_to(down), data.answers_to(across)
    weights = np.where(codes < 0, 0, data.weights)
    crossed = independence_test(
        codes.clip(0),
        pd.Categorical.from_codes(*answers),
        weights,
        weight_type=data.weight_type,
    )
    present = np.flatnonzero(crossed.weights.sum(axis=1))
    counts, labels = crossed.weights[present], ([levels[at] for at in present], crossed.levels)
    test = f"{crossed.test} test of independence: {p_in_words(crossed.p_value)}"
    blocks = [
        Heading(f"{down} by {across}"),
        Text(test + ", which is rough with so few cases in some cells" * crossed.sparse + "."),
        Tabulation.of_matrix(name, "", down, labels, counts, most_shown=0),
    ]
    for side, axis in (("row", 1), ("column", 0)):
        shares = ratio(counts, counts.sum(axis=axis, keepdims=True))
        caption = f"{side.capitalize()} profiles: each {side} adds up to 100%."
        blocks.append(Tabulation.of_matrix(f"{name}-{side}s", caption, down, labels, shares, ".0%"))
    return blocks
