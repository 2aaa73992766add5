"""The sections on a table's factorial analysis: PCA, MCA or FAMD."""

from typing import Any

import numpy as np

from analysis_lib.factorial.analysis import Factorial
from analysis_lib.factorial.mca import MCA
from analysis_lib.factorial.pca import PCA
from analysis_lib.factorial.points import NamedPoints
from analysis_lib.plots.factorial import (
    MOST_POINTS,
    plot_category_map,
    plot_correlation_circle,
    worded,
)
from analysis_lib.report.blocks import Figure, Group, Heading, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.axes import (
    axes_count,
    axes_to_read,
    axis_title,
    axis_titles,
    cluster_ends,
    described_analysis,
    dominant_rows,
    eigenvalue_table,
    map_section,
    opposition,
    planes,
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
from analysis_lib.settings.tables import TableFactorial, TableSettings

_METHODS = {
    "pca": "The active columns are all numbers, so a principal component analysis (PCA)",
    "mca": "The active columns are all categories, so a multiple correspondence analysis (MCA)",
    "famd": "A factor analysis of mixed data (FAMD), which puts numbers and categories on a par,",
}


def sections(findings: Findings, settings: TableSettings) -> list[Section]:
    options, fitted = settings.factorial, findings.space.analysis
    assert options
    kept = described_analysis(findings, options)
    analysis = with_a_plane(kept)
    blocks = [
        *_method(kept, options, fitted),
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
        Section("axes", "The axes", Order.AXES, blocks),
        map_section(findings, analysis),
    ]


def _method(analysis: Factorial, options: TableFactorial, fitted: Factorial | None) -> list[Text]:
    text = f"{_METHODS[analysis.method]} sums them up in a few uncorrelated axes."
    if analysis.method == "pca":
        text += (
            " It works on correlations, so units do not matter."
            if options.standardise
            else " It works on covariances, so columns with a wide spread count for more."
        )
    if fitted is None:
        text += " The chosen distance does not use these axes: they serve only to draw the maps."
    notes = " ".join(analysis.notes)
    if notes and fitted is None:
        return [Text(text), Text(f"For the axes only. {notes}", "note")]
    return [Text(text), *[Text(notes, "warning")] * bool(notes)]


def _warrant(analysis: Factorial) -> list[Any]:
    if isinstance(analysis, PCA) and not analysis.adequacy.problem:
        return adequacy_blocks(analysis)
    text = (
        f"The analysis is warranted: it finds {axes_count(count)} stronger than unrelated "
        "variables would give."
        if (count := analysis.rules.parallel)
        else "No axis is stronger than unrelated variables would give: do not read much into them."
    )
    return [Text(text), *(adequacy_blocks(analysis) if isinstance(analysis, PCA) else ())]


def _eigenvalues(analysis: Factorial) -> Tabulation:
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
        ends = poles([analysis.variables, worded(analysis.categories)], axis)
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
    others, shown, folded = analysis.supplementary, list[Figure](), list[Figure]()
    for axes in planes(analysis):
        is_first = axes == (1, 2)
        if len(analysis.variables):
            (shown if is_first else folded).append(_circle(analysis, axes))
        if len(analysis.categories):
            (shown if is_first else folded).append(_category_map(analysis, axes, False))
        if is_first and len(others.categories):
            folded.append(_category_map(analysis, axes, True))
        if is_first and len(others.variables) > 1 and not len(analysis.variables):
            folded.append(_circle(analysis, axes))
    return [*shown, *[Group("folded", folded, "Other maps")] * bool(folded)]


def _circle(analysis: Factorial, axes: tuple[int, int]) -> Figure:
    caption = (
        f"The {'' if len(analysis.variables) else 'supplementary '}numbers, by their correlations "
        f"with {_plane_title(analysis, axes)}. Those that point the same way rise together. Of "
        "those inside the dashed circle, the map shows less than half the variance."
    ) + _those_drawn(analysis.variables or analysis.supplementary.variables)
    canvas = plot_correlation_circle(analysis, axes)
    return Figure.of(f"correlation-circle-{axes[0]}", canvas, "Correlation circle", caption)


def _category_map(analysis: Factorial, axes: tuple[int, int], supplementary: bool) -> Figure:
    caption = (
        f"The {'supplementary ' * supplementary}categories on {_plane_title(analysis, axes)}. "
        "Those in the same direction tend to be found in the same cases, and common ones lie near "
        "the centre."
    ) + _those_drawn((analysis.supplementary if supplementary else analysis).categories)
    name = "supplementary-map" if supplementary else f"category-map-{axes[0]}"
    canvas = plot_category_map(analysis, axes, supplementary)
    return Figure.of(name, canvas, "Map of categories", caption)


def _plane_title(analysis: Factorial, axes: tuple[int, int]) -> str:
    return f"axes {axes[0]} and {axes[1]}" if analysis.axes > 1 else "the only axis"


def _those_drawn(points: NamedPoints) -> str:
    best = f" These are the {MOST_POINTS} of {len(points):,} that the map shows best."
    return best * (len(points) > MOST_POINTS)


def _details(findings: Findings, analysis: Factorial) -> list[Group]:
    others, scores = analysis.supplementary, []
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
            *_coordinates("supplementary-correlations", "variable", others.variables),
            *_categories("supplementary-category", others.categories, others.eta2),
        ],
        "The cases on the axes": row_tables(findings, analysis, scores),
    }
    return [Group("folded", blocks, title) for title, blocks in groups.items() if blocks]


def _coordinates(name: str, noun: str, points: NamedPoints) -> list[Tabulation]:
    caption = "Coordinates." if points.correlations is None else "Correlations with the axes."
    labels = points.names, axis_titles(points.coordinates.shape[1])
    return (
        [Tabulation.of_matrix(name, caption, noun, labels, points.coordinates)]
        if len(points)
        else []
    )


def _categories(name: str, points: NamedPoints, eta2: dict[str, Any]) -> list[Tabulation]:
    if not len(points):
        return []
    ratios = Tabulation.of_matrix(
        f"{name}-eta2",
        "Correlation ratios (η²): the share of each axis that a question accounts for.",
        "question",
        (eta2, axis_titles(points.coordinates.shape[1])),
        np.array(list(eta2.values())),
    )
    coordinates = _coordinates(f"{name}-coordinates", "category", points)
    return [ratios, *coordinates, *point_tables(name, "category", points)]


def _rotation(findings: Findings, analysis: Factorial, options: TableFactorial) -> list[Any]:
    if not options.rotation:
        return []
    if isinstance(analysis, PCA) and analysis.axes > 1:
        method, count = options.rotation, options.rotated_axes
        return rotation_blocks(findings, analysis, method, count)
    return [Text("No rotation was made: it needs a PCA with two axes or more.", "warning")]
