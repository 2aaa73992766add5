"""The main figures of a table, each from a result in memory. The report draws with these too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.data.cases import WeightType
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.clusters import shown_labels
from analysis_lib.describe.profile_names import category_title
from analysis_lib.describe.profiles import cluster_counts
from analysis_lib.describe.traits import TableTraits, count_traits
from analysis_lib.errors import InputError
from analysis_lib.factorial.analysis import Factorial
from analysis_lib.factorial.ca import CA, NORMALISATIONS
from analysis_lib.factorial.points import NamedPoints
from analysis_lib.plots.canvas import Canvas
from analysis_lib.plots.colours import ABOVE, BELOW, MUTED
from analysis_lib.plots.labels import MOST_LABELS
from analysis_lib.plots.maps import Layer, Plane, cluster_map, correlation_circle, points_map
from analysis_lib.plots.tables import scree_plot, traits_plot

MOST_POINTS = 30
"""The variables, or the categories, that a map shows of each sort: those that it shows best."""
_RULES = ("Kaiser", "elbow", "70% rule", "parallel analysis")


def plot_scree(analysis: Factorial) -> Canvas:
    """Draw the eigenvalues against chance, and where each rule for the number of axes stops.

    Parameters
    ----------
    analysis : the result of `pca`, `mca`, `famd` or `ca`
    """
    rules = dict(zip(_RULES, analysis.rules, strict=True))
    return scree_plot(analysis.eigenvalues, analysis.chance_eigenvalues, analysis.axes, rules)


def plot_factor_map(
    analysis: Factorial,
    labels: ArrayLike | None = None,
    axes: tuple[int, int] = (1, 2),
    names: Sequence[str] | None = None,
) -> Canvas:
    """Draw the rows on two axes, in the colours of their clusters.

    Parameters
    ----------
    analysis : the result of `pca`, `mca`, `famd` or `ca`
    labels : (n,) array, optional
        The cluster of each row. Numbers that start at 0 are shown from 1, and others as they are.
    axes : pair of int
        The axes across and up, from 1.
    names : list of str, optional
        Written beside the rows if these are at most 60; by default, the frame's index.
    """
    (analysis, plane), table = _on_plane(analysis, axes), analysis.table
    if names is None:
        names = [str(name) for name in table.row_names[:MOST_LABELS]]
    elif len(names) not in (0, len(table)):
        raise InputError(f"There are {len(names):,} names for {len(table):,} rows. Give one each.")
    clusters, places = shown_labels(labels, len(table)), analysis.row_coordinates
    return cluster_map(places, clusters, table.weights, analysis.shares, [*map(str, names)], plane)


def plot_correlation_circle(analysis: Factorial, axes: tuple[int, int] = (1, 2)) -> Canvas:
    """Draw the numeric columns, supplementary ones too, by their correlations with two axes.

    Parameters
    ----------
    analysis : the result of `pca` or `famd`, or of `mca` with supplementary numbers
    axes : pair of int
        The axes across and up, from 1.
    """
    if isinstance(analysis, CA):
        raise InputError("Counts have no correlations with the axes. Use plot_category_map.")
    analysis, plane = _on_plane(analysis, axes)
    layers = _layers(analysis.variables, analysis.supplementary.variables, plane, BELOW)
    if not layers:
        raise InputError("This analysis has no numeric column. Use plot_category_map.")
    return correlation_circle(layers, analysis.shares, plane)


def plot_category_map(
    analysis: Factorial, axes: tuple[int, int] = (1, 2), supplementary: bool = False
) -> Canvas:
    """Draw the categories on two axes; for `ca`, the rows and columns in SPSS's joint map.

    Parameters
    ----------
    analysis : the result of `mca`, `famd` or `ca`, or of `pca` with supplementary categories
    axes : pair of int
        The axes across and up, from 1.
    supplementary : bool
        Whether to draw the supplementary categories instead of the active ones. A joint map
        always has both.
    """
    analysis, plane = _on_plane(analysis, axes)
    if isinstance(analysis, CA):
        rows, columns = joint_layers(analysis, "symmetrical", analysis.rows.names)
        return points_map(rows + columns, analysis.shares, plane)
    active, others = map(worded, (analysis.categories, analysis.supplementary.categories))
    layers = _layers(active, others, plane, ABOVE)
    if not (layers := [x for x in layers if x.hollow or not supplementary][:1]):
        raise InputError("This analysis has no such categories. Use plot_correlation_circle.")
    return points_map(layers, analysis.shares, plane)


def plot_profiles(
    data: Any,
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    weight_type: WeightType | None = None,
) -> Canvas:
    """Draw the clusters' means and shares side by side, on the columns that differ most.

    Red is above the mean of all rows, and blue below.

    Parameters
    ----------
    data : DataFrame, Table, or the result of `pca`, `mca`, `famd` or `ca`
    labels : (n,) array
        The cluster of each row. Numbers that start at 0 are shown from 1, and others as they are.
    weights : (n,) array, optional
        By default, those that `data` carries. Rows of counts weigh their totals.
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".
    """
    table = data.table if isinstance(data, Factorial) else data
    if not isinstance(table, Table):
        table = Table.from_frame(table)
    clusters = shown_labels(labels, len(table))
    if isinstance(data, CA):
        columns = data.coding.names
        return traits_plot(count_traits(cluster_counts(table, clusters, columns), columns))
    traits = TableTraits(table.reweighted(weights, weight_type), table.columns)
    return traits_plot(traits.of(clusters, int(clusters.max()) + 1))


def worded(categories: NamedPoints) -> NamedPoints:
    """Name categories as sentences and figures do."""
    return replace(categories, names=tuple(map(category_title, categories.names)))


def joint_layers(
    analysis: CA, normalisation: str, row_names: Sequence[str]
) -> tuple[list[Layer], list[Layer]]:
    """Return the rows and the columns of a table of counts, active then supplementary."""
    row_scores, scores = analysis.coordinates(normalisation)
    masses, others, rows = analysis.row_masses, analysis.supplementary.categories, []
    for title, wanted in (("Rows", masses > 0), ("Supplementary rows", masses == 0)):
        names = [row_names[row] for row in np.flatnonzero(wanted).tolist()]
        hollow = title != "Rows"
        rows.append(Layer(title, names, row_scores[wanted], masses[wanted], BELOW, "o", hollow))
    more = others.names, supplementary_scores(analysis, normalisation), others.quality
    inertias = analysis.column_variances
    return rows, [
        Layer("Columns", analysis.coding.names, scores, inertias, ABOVE, "^"),
        Layer("Supplementary columns", *more, MUTED, "^", True),
    ]


def supplementary_scores(analysis: CA, normalisation: str) -> Floats:
    """Put the supplementary columns on the scale of the active ones."""
    power = NORMALISATIONS[normalisation][1]
    return analysis.supplementary.categories.coordinates * analysis.variances ** ((power - 1) / 2)


def _on_plane(analysis: Factorial, axes: tuple[int, int]) -> tuple[Factorial, Plane]:
    """Return the analysis with enough axes kept, and the axes from 0."""
    count = len(analysis.eigenvalues)
    if np.shape(axes) != (2,) or not set(axes) <= set(range(1, max(count, 2) + 1)):
        raise InputError(f"axes is {axes}. Give two numbers from 1 to {count}, such as (1, 2).")
    across, up = map(int, axes)
    needed = min(max(across, up), count)
    return analysis.keeping(needed) if needed > analysis.axes else analysis, (across - 1, up - 1)


def _layers(active: NamedPoints, others: NamedPoints, plane: Plane, colour: str) -> list[Layer]:
    sorts = ("Active", active, colour, False), ("Supplementary", others, MUTED, True)
    return [
        Layer(
            title,
            points.names,
            points.coordinates if points.correlations is None else points.correlations,
            points.cos2.take(plane, axis=1, mode="clip").sum(axis=1),
            ink,
            hollow=hollow,
            most=MOST_POINTS,
        )
        for title, points, ink, hollow in sorts
        if len(points)
    ]
