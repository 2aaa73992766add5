"""The sections on a table's factorial analysis: PCA, MCA or FAMD."""

from typing import Any

import numpy as np

from analysis_lib.factorial.analysis import Factorial
from analysis_lib.factorial.mca import MCA
from analysis_lib.factorial.methods import analyse
from analysis_lib.factorial.pca import PCA
from analysis_lib.factorial.points import NamedPoints
from analysis_lib.plots.colours import MUTED
from analysis_lib.plots.maps import Layer, correlation_circle, points_map
from analysis_lib.plots.tables import ABOVE, BELOW
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Table, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.axes import (
    axes_count,
    axes_to_read,
    axis_title,
    axis_titles,
    cluster_ends,
    dominant_rows,
    eigenvalue_table,
    map_section,
    opposition,
    plane_starts,
    point_tables,
    poles,
    row_tables,
    scree,
    with_a_plane,
)
from analysis_lib.report.tables.components import (
    adequacy_blocks,
    loading_tables,
    rotation_blocks,
    score_table,
)

_METHODS = {
    "pca": "The active columns are all numbers, so a principal component analysis (PCA)",
    "mca": "The active columns are all categories, so a multiple correspondence analysis (MCA)",
    "famd": "A factor analysis of mixed data (FAMD), which puts numbers and categories on a par,",
}


def sections(findings: Findings, settings: dict[str, Any]) -> list[Section]:
    options, fitted = settings["factorial"], findings.space.analysis
    kept = fitted or analyse(findings.sample.data, options, settings["supplementary"])
    analysis = with_a_plane(kept)
    blocks = [
        *_warrant(analysis),
        Heading("How many axes?"),
        *scree(kept, is_clustered=fitted is not None),
        Group("folded", [_eigenvalues(kept)], "The eigenvalues"),
        Heading("What the axes mean"),
        *_readings(findings, analysis),
        *_maps(analysis),
        *_details(findings, analysis),
        *_rotation(findings, analysis, options),
    ]
    return [
        Section("variables", "The variables", Order.VARIABLES, _method(kept, options, fitted)),
        Section("axes", "The axes", Order.AXES, blocks),
        map_section(findings, analysis),
    ]


def _method(analysis: Factorial, options: dict[str, Any], fitted: Factorial | None) -> list[Text]:
    text = f"{_METHODS[analysis.method]} sums them up in a few uncorrelated axes."
    if analysis.method == "pca":
        text += (
            " It works on correlations, so units do not matter."
            if options["standardise"]
            else " It works on covariances, so columns with a wide spread count for more."
        )
    if fitted is None:
        text += " The chosen distance does not use these axes: they serve only to draw the maps."
    text += " To read numbers as codes of answers, list their columns under “categorical”."
    return [Text(text), *(Text(note, "warning") for note in analysis.notes)]


def _warrant(analysis: Factorial) -> list[Any]:
    if isinstance(analysis, PCA) and not analysis.adequacy.problem:
        return adequacy_blocks(analysis)
    text = (
        "The analysis is warranted: the variables are related, since it finds "
        f"{axes_count(count)} stronger than unrelated variables would give."
        if (count := analysis.rules.parallel)
        else "No axis is stronger than unrelated variables would give: do not read much into them."
    )
    return [Text(text), *(adequacy_blocks(analysis) if isinstance(analysis, PCA) else ())]


def _eigenvalues(analysis: Factorial) -> Table:
    if not isinstance(analysis, MCA) or not len(analysis.adjusted_eigenvalues):
        return eigenvalue_table(analysis, {}, "")
    rates = {
        "Benzécri’s rate": (".1%", analysis.benzecri_shares),
        "Greenacre’s rate": (".1%", analysis.greenacre_shares),
    }
    note = (
        "MCA’s raw shares understate the first axes. Benzécri’s rates correct this generously, "
        "and Greenacre’s cautiously."
    )
    return eigenvalue_table(analysis, rates, note)


def _readings(findings: Findings, analysis: Factorial) -> list[Text]:
    texts = []
    for axis in range(axes_to_read(analysis)):
        ends = poles([analysis.variables, analysis.categories], axis)
        sentence = opposition(axis_title(analysis, axis), *ends)
        texts.append(Text(f"{sentence} {cluster_ends(findings, analysis, axis)}"))
    if isinstance(analysis, PCA) and len(analysis.variables) > 3:
        shares = analysis.vectors[:, 0] ** 2
        if shares.max() > 2 / 3:
            warning = (
                f"One variable ({analysis.variables.names[shares.argmax()]}) makes "
                f"{shares.max():.0%} of axis 1. Standardise the columns, or make it supplementary."
            )
            texts.append(Text(warning, "warning"))
    return texts + dominant_rows(findings, analysis)


def _maps(analysis: Factorial) -> list[Any]:
    """Draw the active columns on the first plane, and fold the other maps away."""
    passive, shown, folded = analysis.supplementary, list[Figure](), list[Figure]()
    for first in plane_starts(analysis):
        plane = f"axes {first + 1} and {first + 2}" if analysis.axes > 1 else "the only axis"
        if layers := _layers(analysis.variables, passive.variables, first, BELOW):
            caption = (
                f"{_whose(layers)} numbers, by their correlations with {plane}. Those that point "
                "the same way rise together; inside the dashed circle, under half of one is shown."
            )
            canvas = correlation_circle(layers, analysis.shares, first)
            figure = Figure.of(f"correlation-circle-{first + 1}", canvas, "Correlations", caption)
            (folded if first or layers[0].hollow else shown).append(figure)
        if layers := _layers(analysis.categories, passive.categories, first, ABOVE):
            caption = (
                f"{_whose(layers)} categories on {plane}. Those in the same direction tend to be "
                "found in the same rows, and common ones lie near the centre. Where room is "
                "short, only those that the map shows best are named."
            )
            canvas = points_map(layers, analysis.shares, first)
            figure = Figure.of(f"category-map-{first + 1}", canvas, "Map of categories", caption)
            (folded if first or layers[0].hollow else shown).append(figure)
    return [*shown, *[Group("folded", folded, "Other maps")] * bool(folded)]


def _whose(layers: list[Layer]) -> str:
    return "The supplementary" if layers[0].hollow else "The"


def _layers(active: NamedPoints, passive: NamedPoints, first: int, colour: str) -> list[Layer]:
    sorts = ("Active", active, colour, False), ("Supplementary", passive, MUTED, True)
    return [
        Layer(
            title,
            points.names,
            points.coordinates if points.correlations is None else points.correlations,
            points.cos2[:, first : first + 2].sum(axis=1),
            ink,
            hollow=hollow,
        )
        for title, points, ink, hollow in sorts
        if len(points)
    ]


def _details(findings: Findings, analysis: Factorial) -> list[Group]:
    passive, scores = analysis.supplementary, []
    if isinstance(analysis, PCA):
        numbers, scores = loading_tables(analysis), score_table(findings, analysis)
    else:
        numbers = _coordinates("loadings", "variable", analysis.variables)
    groups = {
        "Loadings, contributions and cos² of the variables": [
            *numbers,
            *point_tables("variable", "variable", analysis.variables),
        ],
        "Coordinates, contributions and cos² of the categories": _categories(
            "category", analysis.categories, analysis.eta2
        ),
        "The supplementary columns": [
            *_coordinates("supplementary-correlations", "variable", passive.variables),
            *_categories("supplementary-category", passive.categories, passive.eta2),
        ],
        "The rows on the axes": row_tables(findings, analysis, scores),
    }
    return [Group("folded", blocks, title) for title, blocks in groups.items() if blocks]


def _coordinates(name: str, noun: str, points: NamedPoints) -> list[Table]:
    caption = "Coordinates." if points.correlations is None else "Correlations with the axes."
    labels = points.names, axis_titles(points.coordinates.shape[1])
    return [Table.of_matrix(name, caption, noun, labels, points.coordinates)] if len(points) else []


def _categories(name: str, points: NamedPoints, eta2: dict[str, Any]) -> list[Table]:
    if not len(points):
        return []
    ratios = Table.of_matrix(
        f"{name}-eta2",
        "Correlation ratios (η²): the share of each axis that a question accounts for.",
        "question",
        (eta2, axis_titles(points.coordinates.shape[1])),
        np.array(list(eta2.values())),
    )
    coordinates = _coordinates(f"{name}-coordinates", "category", points)
    return [ratios, *coordinates, *point_tables(name, "category", points)]


def _rotation(findings: Findings, analysis: Factorial, options: dict[str, Any]) -> list[Any]:
    if not options["rotation"]:
        return []
    if isinstance(analysis, PCA) and analysis.axes > 1:
        method, count = options["rotation"], options["rotated_axes"]
        return rotation_blocks(findings, analysis, method, count)
    return [Text("No rotation was made: it needs a PCA with two axes or more.", "warning")]
