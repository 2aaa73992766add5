"""What only a principal component analysis has: adequacy, loadings, scores and rotation."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.describe.profile_names import in_prose
from analysis_lib.errors import listing
from analysis_lib.factorial.pca import PCA
from analysis_lib.plots.tables import MOST_CELLS_ACROSS, heat_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.axes import (
    STRONG,
    axes_to_read,
    axis_titles,
    filed_facts,
    opposition,
)
from analysis_lib.report.tables.rows import row_table, where_filed
from analysis_lib.report.wording import formatted

_KMO_BANDS = {
    0.9: "excellent",
    0.8: "good",
    0.7: "fair",
    0.6: "mediocre",
    0.5: "poor",
    0: "too low",
}
_MOST_SHOWN_SQUARE, _MOST_FILED_ANTI_IMAGE, _MOST_FILED_SQUARE = 20, 200, 500


def adequacy_blocks(analysis: PCA) -> list[Any]:
    """Say whether the variables are correlated enough for axes to summarise them."""
    found, names = analysis.adequacy, analysis.coding.names

    def square(name: str, caption: str, values: Floats) -> Tabulation:
        shown = _MOST_SHOWN_SQUARE * (len(names) <= _MOST_SHOWN_SQUARE)
        return Tabulation.of_matrix(name, caption, "variable", (names, names), values, ".3f", shown)

    tables = []
    if len(names) <= _MOST_FILED_SQUARE:  # beyond, the list of the strongest pairs serves
        tables.append(square("correlations", "Correlations.", analysis.correlations))
    if found.problem:
        return [Group("folded", [*tables, *_also_filed(tables)], "Correlations")] * bool(tables)
    band = next(word for start, word in _KMO_BANDS.items() if found.kmo >= start)
    is_correlated = found.p_value < 0.05
    text = (
        f"A PCA is warranted{', if only just' * (found.kmo < 0.6)}. "
        if is_correlated and found.kmo >= 0.5
        else "A PCA summarises these variables badly, though clusters on enough axes remain sound. "
    )
    text += (
        f"Bartlett’s test finds {'that' if is_correlated else 'no sign that'} the variables are "
        "correlated, and the Kaiser–Meyer–Olkin index, which tells how far their correlations "
        f"come from shared factors, is {band} (0.5 is the least, and 0.8 is good)."
    )
    if weak := [name for name, msa in zip(names, found.msa, strict=True) if msa < 0.5]:
        text += (
            f" With an index of their own (MSA) under 0.5, these fit in least: "
            f"{listing(map(in_prose, weak), quote=False)}. "
            "Consider making them supplementary, one at a time."
        )
    figures = {
        "KMO": (found.kmo, ".3f"),
        "Bartlett’s χ²": (found.chi2, ",.1f"),
        "Degrees of freedom": (found.df, ",d"),
        "p-value": (found.p_value, "p"),
        "Determinant": (found.determinant, ".3g"),
    }
    if len(names) <= _MOST_FILED_ANTI_IMAGE:
        caption = (
            "Anti-image correlations: minus the partial correlations, which should be small, with "
            "each variable’s MSA on the diagonal."
        )
        covariances = found.anti_image_covariances
        tables.append(square("anti-image", caption, found.anti_image))
        tables.append(square("anti-image-covariances", "Anti-image covariances.", covariances))
    msa = Tabulation.of_matrix(
        "msa", "Sampling adequacy.", "variable", (names, ["MSA"]), found.msa[:, None]
    )
    return [
        Text(text),
        *filed_facts("adequacy", figures),
        Group("folded", [msa, *tables, *_also_filed(tables)], "MSA, correlations and anti-image"),
    ]


def _also_filed(tables: list[Tabulation]) -> list[Text]:
    files = ", ".join(f"tables/{x.name}.csv" for x in tables if not x.most_shown)
    return [Text(f"Too large for the page: {files}.", "note")] * bool(files)


def loading_tables(analysis: PCA) -> list[Tabulation]:
    """List the loadings with the communalities, and the coefficients of the scores."""
    names, titles, cos2 = analysis.coding.names, axis_titles(analysis.axes), analysis.variables.cos2
    counts = sorted({axes_to_read(analysis), analysis.axes})
    communalities = np.transpose([cos2[:, :count].sum(axis=1) for count in counts])
    return [
        Tabulation.of_matrix(
            "loadings",
            "Loadings (SPSS’s component matrix). A communality is the share of a variable’s "
            "variance that so many axes account for.",
            "variable",
            (names, [*titles, *(f"communality on {count}" for count in counts)]),
            np.c_[analysis.loadings, communalities],
        ),
        Tabulation.of_matrix(
            "score-coefficients",
            "The coefficients that turn z-scores into factor scores.",
            "variable",
            (names, titles),
            analysis.score_coefficients,
        ),
    ]


def score_table(findings: Findings, analysis: PCA) -> list[Tabulation]:
    caption = "Factor scores as SPSS saves them, with a variance of 1."
    return row_table(findings, "row-scores", caption, axis_titles(analysis.axes), analysis.scores)


def rotation_blocks(findings: Findings, analysis: PCA, method: str, axes: int | None) -> list[Any]:
    """Rotate the first axes, by default those of Kaiser's rule, and read the result."""
    rotated = analysis.rotate(method, axes or max(analysis.rules.kaiser, 2))
    names, count = analysis.coding.names, len(rotated.matrix)
    titles = axis_titles(count, "component")
    correlations = rotated.loadings / np.sqrt(analysis.column_variances)[:, None]
    sentences = []
    for at, column in enumerate(correlations.T):
        order = np.argsort(-np.abs(column), kind="stable")
        strong = order[: max(1, (np.abs(column) >= STRONG).sum())]
        ends = (
            [f"high {in_prose(names[x])}" for x in strong if column[x] * sign > 0]
            for sign in (-1, 1)
        )
        sentences.append(opposition(f"Component {at + 1} ({rotated.shares[at]:.1%})", *ends))
    strength, home = np.abs(correlations).max(axis=1), np.abs(correlations).argmax(axis=1)
    shown = np.argsort(-strength, kind="stable")[:MOST_CELLS_ACROSS]
    shown = shown[np.argsort(home[shown], kind="stable")]
    heat = correlations[shown, :MOST_CELLS_ACROSS]
    numbers = [str(at + 1) for at in range(heat.shape[1])]
    texts = [[formatted(value, ".2f") for value in row] for row in heat]
    figure = Figure.of(
        "rotated-loadings",
        heat_plot(heat, texts, [names[at] for at in shown], numbers, ("", "Rotated component")),
        "Rotated loadings",
        "Correlations with the rotated components, each variable being listed under its strongest.",
    )
    matrices = {
        "loadings": ("Rotated loadings.", "variable", names, rotated.loadings),
        "variances": (
            "The variance of each rotated component.",
            "measure",
            ["sum of squared loadings", "share"],
            [rotated.variances, rotated.shares],
        ),
        "transformation": ("Transformation matrix.", "from", axis_titles(count), rotated.matrix),
        "coefficients": ("Score coefficients.", "variable", names, rotated.score_coefficients),
    }
    tables = [
        Tabulation.of_matrix(f"rotated-{name}", caption, corner, (labels, titles), values)
        for name, (caption, corner, labels, values) in matrices.items()
    ]
    scores = row_table(findings, "rotated-scores", "Rotated factor scores.", titles, rotated.scores)
    lead = (
        f"A {method} rotation of the first {count} axes ties each variable to as few components "
        "as it can. It helps to name them, and changes neither the maps nor the clusters."
    )
    details = [*tables, *where_filed(findings, scores), *scores]
    return [
        Heading("After rotation"),
        *map(Text, [lead, *sentences]),
        figure,
        Group("folded", details, "Rotated loadings, transformation matrix and scores"),
    ]
