"""What the reports of all factorial analyses say of their axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.describe.profile_names import in_prose
from analysis_lib.errors import listing
from analysis_lib.factorial.analysis import Factorial
from analysis_lib.factorial.methods import analyse
from analysis_lib.factorial.points import NamedPoints
from analysis_lib.plots.factorial import plot_factor_map, plot_scree
from analysis_lib.plots.labels import MOST_LABELS
from analysis_lib.plots.maps import MOST_DOTS, MOST_ELLIPSES
from analysis_lib.report.blocks import Facts, Figure, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.rows import (
    MOST_FILED_ROWS,
    row_labels,
    row_table,
    row_titles,
    where_filed,
)
from analysis_lib.report.wording import formatted
from analysis_lib.settings.tables import FactorialSettings

STRONG = 0.5
"""The loading, and the quality, from which a point is read."""
_MOST_READ = 6
_MOST_AT_A_POLE = 5
_DOMINANT = 0.3


def axes_count(count: int) -> str:
    return f"{count} {'axis' if count == 1 else 'axes'}"


def axis_titles(count: int, prefix: str = "axis") -> list[str]:
    return [f"{prefix} {axis + 1}" for axis in range(count)]


def described_analysis(findings: Findings, factorial: FactorialSettings) -> Factorial:
    """Return the analysis that was clustered, if any, with the supplementary columns placed."""
    dataset, fitted = findings.dataset, findings.space.analysis
    if fitted is None or dataset.supplementary:
        options = factorial.options() | ({} if fitted is None else {"axes": fitted.axes})
        fitted = analyse(dataset.whole, options, dataset.passive)
    return fitted.renamed(dataset.titles)


def with_a_plane(analysis: Factorial) -> Factorial:
    """Keep a second axis for the maps, even if the clusters were made on one."""
    return analysis.keeping(2) if analysis.axes == 1 < len(analysis.eigenvalues) else analysis


def axes_to_read(analysis: Factorial) -> int:
    """Count the axes worth a sentence: the first two, and others that stand out and beat chance."""
    rules = analysis.rules
    count = min(rules.parallel, max(rules.kaiser, rules.elbow))
    return min(max(count, 2), analysis.axes, _MOST_READ)


def planes(analysis: Factorial) -> list[tuple[int, int]]:
    """Return the pairs of axes, from 1, that are worth a map."""
    last = min(4, analysis.axes)
    return [(1, 2), (last - 1, last)] if axes_to_read(analysis) > 2 else [(1, 2)]


def scree(analysis: Factorial, is_clustered: bool = True) -> list[Any]:
    """Say how many axes matter by each rule, and how many were kept."""
    kept, low, high = analysis.axes, min(analysis.rules), max(analysis.rules)
    text = (
        f"The usual rules keep {f'from {low} to ' * (low < high)}{axes_count(high)}, out of "
        f"{len(analysis.eigenvalues)}. "
        + ("The clusters are built on " if is_clustered else "The tables below show ")
        + f"{axes_count(kept)}, with {analysis.shares[:kept].sum():.1%} of the inertia (the total "
        "variance)."
    )
    if is_clustered and kept > analysis.rules.parallel:
        text += " A spare axis adds a little noise, whereas a missing one can hide a cluster."
    figure = Figure.of(
        "scree",
        plot_scree(analysis),
        "Scree plot",
        "Dashed lines show where each rule stops. Kaiser’s keeps the eigenvalues above their mean; "
        "parallel analysis, those above the red line, which unrelated data pass one time in 20.",
    )
    return [Text(text), figure]


def eigenvalue_table(
    analysis: Factorial, more: dict[str, tuple[str, Floats]], note: str
) -> Tabulation:
    """List every axis. `more` holds further columns with their styles; they may stop early."""
    columns = {
        "eigenvalue": (".3f" if analysis.eigenvalues[0] > 0.1 else ".5f", analysis.eigenvalues),
        "share": (".1%", analysis.shares),
        "cumulative": (".1%", analysis.shares.cumsum()),
    } | more
    rows = [
        [axis + 1, *(float(x[axis]) if axis < len(x) else None for _, x in columns.values())]
        for axis in range(len(analysis.eigenvalues))
    ]
    titles = {"axis": "d"} | {title: style for title, (style, _) in columns.items()}
    caption = f"The eigenvalues, with the axes kept in bold. {note}"
    return Tabulation(
        "eigenvalues", caption, titles, rows, list(range(analysis.axes)), most_shown=20
    )


def poles(groups: Sequence[NamedPoints], axis: int) -> tuple[list[str], list[str]]:
    """Name the points that make each end of an axis, the negative one first.

    They contribute more than their share, or are variables with a strong loading.
    """
    found, count = [], sum(map(len, groups))
    for points in groups:
        assert points.contributions is not None
        shares, places = points.contributions[:, axis], points.coordinates[:, axis]
        counts, names = shares * count >= 1 - 1e-9, [f"“{name}”" for name in points.names]
        if points.correlations is not None:
            counts |= np.abs(points.correlations[:, axis]) >= STRONG
            names = [f"high {in_prose(name)}" for name in points.names]
        found += [(-shares[at], names[at], places[at]) for at in counts.nonzero()[0]]
    found.sort()
    return [x for _, x, place in found if place < 0], [x for _, x, place in found if place > 0]


def opposition(title: str, negative: list[str], positive: list[str]) -> str:
    """Put the two ends of an axis into a sentence."""
    low, high = (listing(end, _MOST_AT_A_POLE, quote=False) for end in (negative, positive))
    if negative and positive:
        return f"{title} opposes {high}, on its positive side, to {low}."
    side = "positive" if positive else "negative"
    return f"{title} has a single pole, on its {side} side: {high or low}."


def axis_title(analysis: Factorial, axis: int) -> str:
    return f"Axis {axis + 1} ({analysis.shares[axis]:.1%})"


def cluster_ends(findings: Findings, analysis: Factorial, axis: int) -> str:
    """Say which clusters lie at the ends of an axis, if it tells them apart."""
    labels, masses, k = findings.chosen.labels, analysis.row_masses, findings.chosen.k
    sizes = np.bincount(labels, masses, k)
    means = ratio(np.bincount(labels, masses * analysis.row_coordinates[:, axis], k), sizes, 0)
    if sizes @ means**2 < 0.1 * analysis.eigenvalues[axis]:
        return "It hardly separates the clusters."
    return (
        f"Cluster {means.argmax() + 1} lies furthest on the positive side, "
        f"and cluster {means.argmin() + 1} on the negative."
    )


def dominant_rows(findings: Findings, analysis: Factorial) -> list[Text]:
    """Warn of an axis that is mostly the work of one light row."""
    warnings, masses = [], analysis.row_masses
    for axis in range(axes_to_read(analysis)):
        shares = masses * analysis.row_coordinates[:, axis] ** 2 / analysis.eigenvalues[axis]
        if shares[row := int(shares.argmax())] > max(_DOMINANT, 8 * masses[row]):
            warnings.append(
                f"One case ({row_titles(findings, [row])[0]}) makes {shares[row]:.0%} of axis "
                f"{axis + 1}. List it under supplementary_rows to see the axes without it."
            )
    return [Text(warning, "warning") for warning in warnings]


def point_tables(name: str, noun: str, points: NamedPoints) -> list[Tabulation]:
    """List whatever is known of some points besides their coordinates."""
    if not len(points):
        return []
    titles = axis_titles(points.coordinates.shape[1])
    measures = {
        "contributions": (points.contributions, ".1%", f"How much of each axis a {noun} makes."),
        "cos2": (
            points.cos2,
            ".3f",
            f"Squared cosines: how much of a {noun} each axis shows. Trust its place on a map "
            f"where the two axes add up to {STRONG} or more.",
        ),
        "test-values": (
            points.test_values,
            ".1f",
            "Test values: beyond 2 or −2, further from the centre than a random group would be.",
        ),
    }
    return [
        Tabulation.of_matrix(
            f"{name}-{measure}", caption, noun, (points.names, titles), values, style
        )
        for measure, (values, style, caption) in measures.items()
        if values is not None
    ]


def row_tables(
    findings: Findings, analysis: Factorial, more: Sequence[Tabulation] = ()
) -> list[Any]:
    """List each row's coordinates, contributions and cos2, after which come `more` tables."""
    tables, titles = [], axis_titles(analysis.axes)
    if len(analysis.row_coordinates) <= MOST_FILED_ROWS:
        rows = analysis.rows
        measures: list[tuple[str, str, Any, str]] = [
            ("coordinates", "Principal coordinates of the cases.", rows.coordinates, ".3f"),
            ("contributions", "How much of each axis a case makes.", rows.contributions, ".1%"),
            ("cos2", "Squared cosines: how much of a case each axis shows.", rows.cos2, ".3f"),
        ]
        for name, caption, values, style in measures:
            tables += row_table(findings, f"row-{name}", caption, titles, values, style)
    tables += more
    return [*where_filed(findings, tables), *tables]


def map_section(findings: Findings, analysis: Factorial) -> Section:
    """Open the section on the clusters with their map."""
    weights, shares = findings.dataset.cases.row_weights, analysis.shares
    caption = f"The cases by cluster, on a plane that shows {shares[:2].sum():.0%} of the inertia"
    caption += ": clusters that overlap here may differ on other axes." if len(shares) > 2 else "."
    names = []
    if len(weights) <= MOST_LABELS:
        names = [str(label) for label in row_labels(findings)]
        if not findings.row_names:
            caption += " Each bears its row number; show_ids: true names them."
    elif findings.chosen.k <= MOST_ELLIPSES:
        caption += " Each ellipse holds about half of its cluster."
    if len(weights) > MOST_DOTS:
        caption += f" The dots are a sample of up to {MOST_DOTS:,} cases, drawn by weight."
    elif not weights.all():
        caption += " Hollow marks are supplementary cases."
    canvas = plot_factor_map(analysis, findings.chosen.labels, names=names)
    figure = Figure.of("row-map", canvas, "The clusters on the first two axes", caption)
    return Section("clusters", "The clusters in detail", Order.CLUSTERS, [figure])


def filed_facts(name: str, figures: dict[str, tuple[float, str]]) -> list[Any]:
    """Show the figures of a test, each given with its style, and file them as one row."""
    styles = {title: style for title, (_, style) in figures.items()}
    return [
        Facts({title: formatted(*each) for title, each in figures.items()}),
        Tabulation(name, "", styles, [[value for value, _ in figures.values()]], most_shown=0),
    ]
