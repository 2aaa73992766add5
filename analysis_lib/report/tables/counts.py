"""The sections on a table of counts: its correspondence analysis, and the clusters of its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.errors import listing
from analysis_lib.factorial.ca import CA
from analysis_lib.plots.factorial import joint_layers, supplementary_scores
from analysis_lib.plots.maps import Layer, Plane, points_map
from analysis_lib.plots.tables import MOST_CELLS_ACROSS, heat_plot, score_curves
from analysis_lib.reading.counts import correction_in
from analysis_lib.report.blocks import (
    Figure,
    Group,
    Heading,
    Order,
    Section,
    Tabulation,
    Text,
)
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.axes import (
    axes_to_read,
    axis_title,
    axis_titles,
    described_analysis,
    dominant_rows,
    eigenvalue_table,
    filed_facts,
    map_section,
    opposition,
    planes,
    point_tables,
    poles,
    row_tables,
    scree,
    with_a_plane,
)
from analysis_lib.report.tables.count_clusters import cluster_sections
from analysis_lib.report.tables.formation import tree_sections
from analysis_lib.report.tables.rows import row_table, row_titles, where_filed
from analysis_lib.sampling.design_effects import RaoScott
from analysis_lib.settings.tables import ContingencySettings

_READINGS = {
    "symmetrical": "A row and a column in the same direction from the centre attract each other.",
    "row_principal": "Each row lies at the mean of the columns, weighted by its profile.",
    "column_principal": "Each column lies at the mean of the rows, weighted by its profile.",
    "principal": "Read distances among rows or among columns, and only directions between the two.",
}


def sections(findings: Findings, settings: ContingencySettings) -> list[Section]:
    fitted: Any = described_analysis(findings, settings.factorial)
    kept = replace(fitted.keeping(fitted.axes), correction=correction_in(findings.dataset))
    normalisation = settings.factorial.normalisation
    analysis: Any = with_a_plane(kept)
    values = {
        "singular value": (".3f", analysis.singular_values),
        "its standard deviation": (".3f", analysis.singular_value_deviations),
    }
    eigenvalues = eigenvalue_table(kept, values, "An eigenvalue is a squared singular value.")
    blocks = [
        *scree(kept),
        Group("folded", [eigenvalues], "Eigenvalues and singular values"),
        Heading("What the axes mean"),
        *_readings(findings, analysis),
        *_maps(findings, analysis, normalisation),
        *_details(findings, analysis, normalisation),
    ]
    link = _independence(kept)
    link += [*_attractions(findings, analysis), _profiles(findings, analysis)]
    return [
        Section("link", "Rows and columns", Order.VARIABLES, link),
        Section("axes", "The axes", Order.AXES, blocks),
        *tree_sections(findings),
        map_section(findings, analysis),
        *cluster_sections(findings, analysis.coding.names, findings.dataset.supplementary),
    ]


def _independence(analysis: CA) -> list[Any]:
    test, cells = analysis.independence, (analysis.row_masses > 0).sum() * len(analysis.columns)
    strength = test.cramers_v2**0.5
    word = "weak" if strength < 0.1 else "moderate" if strength < 0.3 else "strong"
    text = (
        "The rows differ in their profiles by more than chance would allow, so a correspondence "
        f"analysis is warranted. The link is {word}."
        if test.p_value < 0.05
        else "The rows differ in their profiles no more than chance would allow: the axes and the "
        "clusters below may show nothing but noise."
    )
    if analysis.correction == RaoScott():
        text += " The test assumes that nobody is counted twice."
    else:
        text += " The p-value allows for unequal weights, and for people with several answers."
    figures = {
        "Total count": (analysis.size, ",.0f"),
        "χ²": (test.chi2, ",.1f"),
        "Degrees of freedom": (test.df, ",d"),
        "p-value": (test.p_value, "p"),
        "Inertia (φ²)": (analysis.inertia, ".3f"),
        "Cramér’s V": (strength, ".3f"),
    }
    warnings = analysis.notes
    if test.sparse_cells > 0.2 * cells:
        warnings.append(
            f"{test.sparse_cells / cells:.0%} of the cells expect a count under 5, so the p-value "
            "is doubtful. Pool the rarest rows or columns."
        )
    return [
        Text(text),
        *filed_facts("independence", figures),
        *(Text(warning, "warning") for warning in warnings),
    ]


def _attractions(findings: Findings, analysis: CA) -> list[Any]:
    """Name the cells that stand out most, and draw the table in the order of the first axis."""
    names, indices, expected = analysis.coding.names, analysis.attractions, analysis.expected
    residuals = ratio(analysis.counts - expected, np.sqrt(expected), 0)
    cells = np.unravel_index(np.argsort(-residuals, axis=None, kind="stable")[:3], indices.shape)
    pairs = [
        f"{row_titles(findings, [row])[0]} with {names[column]} ({indices[row, column]:.2f} times)"
        for row, column in zip(*cells, strict=True)
        if residuals[row, column] > 2
    ]
    rows, columns = analysis.order()
    rows = _heaviest(rows, analysis.row_masses)
    columns = _heaviest(columns, analysis.column_masses)
    shown = indices[np.ix_(rows, columns)]
    heat = np.log2(np.clip(shown, 1 / 4, 4))
    canvas = heat_plot(
        heat / np.abs(heat).max(initial=0.1),
        [[f"{index:.1f}" for index in row] for row in shown],
        row_titles(findings, rows),
        [names[at] for at in columns],
    )
    caption = (
        "Attraction indices: each count over that expected without any link, red above 1 and blue "
        "below. Rows and columns are sorted by their score on axis 1."
    )
    if shown.size < np.count_nonzero(expected):
        caption += f" Only the {MOST_CELLS_ACROSS} heaviest are shown."
    text = f"Most clearly above their expected counts are {listing(pairs, quote=False)}."
    figure = Figure.of("attractions", canvas, "Attraction indices, in the order of axis 1", caption)
    return [*[Text(text)] * bool(pairs), figure]


def _heaviest(order: Indices, masses: Floats) -> Indices:
    kept = np.argsort(-masses, kind="stable")[:MOST_CELLS_ACROSS]
    return order[np.isin(order, kept[masses[kept] > 0])]


def _profiles(findings: Findings, analysis: CA) -> Group:
    names, (rows, columns) = analysis.coding.names, analysis.order()
    counts = analysis.coding.counts(analysis.table)
    measures = {
        "counts": ("The counts.", counts, ",.0f"),
        "row-profiles": ("Row profiles: each row adds up to 100%.", analysis.row_profiles, ".1%"),
        "column-profiles": ("Column profiles: each column does.", analysis.column_profiles, ".1%"),
        "expected-counts": ("The counts expected without any link.", analysis.expected, ",.1f"),
        "attractions": ("Attraction indices.", analysis.attractions, ".2f"),
    }
    tables: list[Any] = [
        table
        for name, (caption, values, style) in measures.items()
        for table in row_table(findings, name, caption, names, values, style)
    ]
    caption, titles = "The counts, sorted by score on axis 1.", [names[at] for at in columns]
    for table in row_table(
        findings, "counts-by-score", caption, titles, counts[:, columns], ",.0f"
    ):
        tables.append(replace(table, rows=[table.rows[row] for row in rows]))
    tables += where_filed(findings, tables)
    return Group("folded", tables, "Counts, profiles and attraction indices")


def _readings(findings: Findings, analysis: CA) -> list[Text]:
    rows, texts = replace(analysis.rows, names=tuple(row_titles(findings))), []
    for axis in range(axes_to_read(analysis)):
        title = axis_title(analysis, axis)
        by_columns = opposition(title, *poles([analysis.columns], axis))
        by_rows = opposition("Among the rows, it", *poles([rows], axis))
        texts.append(Text(f"{by_columns} {by_rows}"))
    return texts + dominant_rows(findings, analysis)


def _maps(findings: Findings, analysis: CA, normalisation: str) -> list[Any]:
    (row_scores, scores), row_names = analysis.coordinates(normalisation), row_titles(findings)
    rows, columns = joint_layers(analysis, normalisation, row_names)

    def drawn(name: str, layers: list[Layer], caption: str, plane: Plane = (0, 1)) -> Figure:
        return Figure.of(name, points_map(layers, analysis.shares, plane), caption, caption)

    scale = f"in the {normalisation.replace('_', ' ')} normalisation"
    joint = drawn("joint-map", rows + columns, f"Joint map, {scale}. {_READINGS[normalisation]}")
    others = [
        drawn("map-of-rows", rows, f"The rows alone, {scale}."),
        drawn("map-of-columns", columns, f"The columns alone, {scale}."),
        *(
            drawn("joint-map-next", rows + columns, f"Joint map, axes {x} and {y}.", (x - 1, y - 1))
            for x, y in planes(analysis)[1:]
        ),
    ]
    curves = [
        Figure.of(
            f"{noun}-score-curves", score_curves(each, titles, f"Scores of the {noun}s"), text
        )
        for noun, each, titles, text in (
            ("row", row_scores, row_names, "Row scores"),
            ("column", scores, analysis.coding.names, "Column scores"),
        )
        if len(each) <= 40
    ]
    return [
        joint,
        Group("folded", [*others, Group("grid", curves)], "Other maps, and score curves"),
    ]


def _details(findings: Findings, analysis: CA, normalisation: str) -> list[Group]:
    (row_scores, scores), points = analysis.coordinates(normalisation), analysis.columns
    titles, supplementary = axis_titles(analysis.axes), analysis.supplementary.categories
    caption = (
        f"Masses, scores in the {normalisation.replace('_', ' ')} normalisation, and inertias."
    )
    overview = ["mass", *titles, "inertia"]
    values = np.c_[analysis.column_masses, scores, analysis.column_variances]
    columns = [
        Tabulation.of_matrix("column-scores", caption, "column", (points.names, overview), values),
        *point_tables("column", "column", points),
    ]
    if len(supplementary):
        values, labels = (
            supplementary_scores(analysis, normalisation),
            (supplementary.names, titles),
        )
        columns += [
            Tabulation.of_matrix(
                "supplementary-scores", "Supplementary.", "column", labels, values
            ),
            *point_tables("supplementary", "supplementary column", supplementary),
        ]
    masses = analysis.row_masses
    values = np.c_[masses, row_scores, masses * analysis.row_distances**2]
    rows = row_table(findings, "row-scores", caption, overview, values)
    return [
        Group("folded", columns, "Scores, contributions and cos² of the columns"),
        Group("folded", row_tables(findings, analysis, rows), "The same for the rows"),
    ]
