"""How the clusters of a table were formed, and where their centres lie."""

from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.clustering.schedule import schedule
from analysis_lib.clustering.tree import Tree
from analysis_lib.describe.clusters import sums_by_cluster
from analysis_lib.describe.column_profiles import typical_members
from analysis_lib.errors import listing
from analysis_lib.plots.tables import icicle_plot
from analysis_lib.report.blocks import Figure, Group, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.axes import axis_titles
from analysis_lib.report.tables.rows import MOST_SHOWN_ROWS, row_table, row_titles, where_filed
from analysis_lib.report.wording import counted

_MOST_SCHEDULED_ROWS = 5000
_TYPICAL, _MOST_NAMED_MEMBERS = 5, 20


class CentreDistances(NamedTuple):
    """The means of the clusters or, where the distance gives no coordinates, their medoids."""

    noun: str
    between: Floats
    from_rows: Floats
    """From each row to the centre of its own cluster."""
    typical: list[Indices]


def find_centres(findings: Findings) -> CentreDistances:
    space, chosen = findings.space, findings.chosen
    cases, labels = space.cases, chosen.labels.astype(np.intp)
    if space.points is None:
        medoids, measure = cases.of_row[chosen.medoids], space.measure
        ticks = measure.to_references(len(cases), medoids)
        own = ticks[cases.of_row, labels] * measure.unit
        order = np.argsort(own, kind="stable")
        order = order[cases.row_weights[order] > 0]
        typical = [order[labels[order] == n][:_TYPICAL] for n in range(chosen.k)]
        return CentreDistances("medoid", ticks[medoids] * measure.unit, own, typical)
    places, weights = space.points.coordinates[cases.of_row], cases.row_weights
    sums = sums_by_cluster(labels, places.T * weights, chosen.k).T
    centres = ratio(sums, np.bincount(labels, weights)[:, None])
    return CentreDistances(
        "centre",
        np.linalg.norm(centres[:, None] - centres, axis=2),
        np.linalg.norm(places - centres[labels], axis=1),
        [rows for rows, _ in typical_members(space.points, labels, _TYPICAL)],
    )


def members_text(findings: Findings, centres: CentreDistances, cluster: int) -> Text:
    """List a small cluster of named rows in full, and otherwise its most typical rows."""
    rows = np.flatnonzero(findings.chosen.labels == cluster)
    if len(rows) <= _MOST_NAMED_MEMBERS:
        opening = "Members, from the most typical" if len(rows) > 1 else "Its only member"
        rows = rows[np.argsort(centres.from_rows[rows], kind="stable")]
    else:
        opening, rows = "Most typical", centres.typical[cluster]
    if findings.row_names or len(rows) < 2:
        names = listing(row_titles(findings, rows), _MOST_NAMED_MEMBERS, quote=False)
    else:
        names = "rows " + listing(findings.row_numbers[rows], _MOST_NAMED_MEMBERS, quote=False)
    return Text(f"{opening}: {names or 'none has weight'}.", "note")


def likeness(centres: CentreDistances) -> str:
    """Name the nearest pair of clusters and the farthest, in a sentence that follows another."""
    if (k := len(centres.between)) < 3:
        return ""
    apart = np.where(np.tri(k, dtype=bool), np.nan, centres.between)
    near, far = (np.unravel_index(f(apart), apart.shape) for f in (np.nanargmin, np.nanargmax))
    return (
        f" Clusters {near[0] + 1} and {near[1] + 1} are the most alike, and clusters "
        f"{far[0] + 1} and {far[1] + 1} the most different."
    )


def centre_blocks(findings: Findings, centres: CentreDistances, columns: list[str]) -> list[Any]:
    """Set out the distances between and to the centres. `columns` are the active numbers."""
    noun, numbers = centres.noun, [str(n + 1) for n in range(findings.chosen.k)]
    caption = f"Distances between the {noun}s of the clusters."
    between = Tabulation.of_matrix(
        "centre-distances", caption, "cluster", (numbers,) * 2, centres.between
    )
    rows = [
        [n + 1, title, float(centres.from_rows[row])]
        for n, members in enumerate(centres.typical)
        for row, title in zip(members, row_titles(findings, members), strict=True)
    ]
    titles = {"cluster": "d", "row": "", "distance": ".3f"}
    typical = Tabulation("typical-members", f"The cases nearest to each {noun}.", titles, rows)
    caption = f"The distance from each case to the {noun} of its cluster."
    own = row_table(findings, "row-distances", caption, ["distance"], centres.from_rows[:, None])
    details = [between, typical, *where_filed(findings, own), *own]
    folded = Group("folded", details, f"Distances between and to the {noun}s")
    return [folded, *_history(findings, columns, numbers)]


def _history(findings: Findings, columns: list[str], numbers: list[str]) -> list[Group]:
    """Show where k-means started, and how its centres moved."""
    run, chosen, space = findings.chosen_run, findings.chosen, findings.space
    if not isinstance(run.details, dict) or "histories" not in run.details:
        return []
    history = run.details["histories"][[each.k for each in run.solutions].index(chosen.k)]
    if space.analysis is None:
        scales = space.measure.fitted.get("scale", {})
        units, where = np.array([scales.get(x, 1) for x in columns]), "in the columns’ own units"
        columns = [findings.dataset.titles.get(name, name) for name in columns]
    else:
        columns = axis_titles(space.analysis.axes)
        units, where = np.ones(len(columns)), "on the axes"
    tables = [
        Tabulation.of_matrix(
            f"{stage}-centres",
            f"The {stage} centres, {where}.",
            "coordinate",
            (columns, numbers),
            (np.asarray(centres) * units).T,
            ",.3f",
        )
        for stage, centres in (("initial", history["initial_centres"]), ("final", chosen.centres))
    ]
    if len(moves := history["moves"]):
        caption = "Iteration history: how far each iteration moved the centre of each cluster."
        labels = range(1, len(moves) + 1), numbers
        tables.insert(1, Tabulation.of_matrix("iterations", caption, "iteration", labels, moves))
    return [Group("folded", tables, "K-means, from its first centres to its last")]


def tree_sections(findings: Findings, is_standardised: bool = False) -> list[Section]:
    """Read the dendrogram, and add the schedule and the icicle plot of a small table."""
    if findings.tree is None:
        return []
    (algorithm, tree), chosen, cases = findings.tree, findings.chosen, findings.dataset.cases
    blocks = _jump(tree.criterion, chosen.k)
    if algorithm == chosen.algorithm:
        cells = tree.cut(chosen.k) * chosen.k + chosen.labels
        crossed = np.bincount(cells[cases.row_weights > 0], minlength=chosen.k**2)
        if moved := crossed.sum() - crossed.reshape(chosen.k, -1).max(axis=1).sum():
            text = (
                f"After the cut, {counted(moved, 'case')} moved to a nearer centre. The branches "
                "are those of the cut, and their colours those of the final clusters."
            )
            blocks.append(Text(text))
    has_every_merge = tree.n_leaves >= len(cases.weights)
    if has_every_merge and cases.n_rows <= _MOST_SCHEDULED_ROWS:
        blocks += _schedule(findings, algorithm, tree, is_standardised)
    return [Section("tree", "The tree", Order.TREE + 1, blocks)]


def _schedule(findings: Findings, algorithm: str, tree: Tree, is_standardised: bool) -> list[Any]:
    """SPSS standardises over n - 1 where we do over n, so its distances are a little shorter."""
    is_ward, size = algorithm.startswith("ward"), findings.dataset.data.size
    stages, names = schedule(tree, ward=is_ward), row_titles(findings)
    scale = (1 - 1 / size) ** (1 if tree.squared else 0.5) if is_standardised else 1
    coefficients = stages.coefficients * scale
    rows = [
        [stage + 1, *(names[row] for row in pair), float(coefficients[stage]), *formed, following]
        for stage, (pair, formed, following) in enumerate(
            zip(stages.clusters, stages.formed_at.tolist(), stages.next_stage.tolist(), strict=True)
        )
    ]
    titles = {"stage": "d", "first": "", "second": "", "coefficient": ",.3f"}
    titles |= {"first formed at": "d", "second formed at": "d", "next stage": "d"}
    caption = "Agglomeration schedule. A group bears the name of its first row; the coefficient is "
    caption += "the sum of squares within the groups so far" if is_ward else "the linkage’s value"
    caption += ", for z-scores over n − 1 as in SPSS." if is_standardised else "."
    if not tree.cases.row_weights.all():
        caption += " Rows without weight join their nearest row first, at no cost."
    if len(names) > MOST_SHOWN_ROWS:
        note = Text("The agglomeration schedule is in tables/schedule.csv.", "note")
        return [Tabulation("schedule", caption, titles, rows, most_shown=0), note]
    k = findings.chosen.k
    caption += f" The stage in bold leaves {k} clusters."
    table = Tabulation("schedule", caption, titles, rows, [len(rows) - k])
    caption = (
        "Read across at any number of clusters: cases under one bar are together. "
        f"The dashed line is the cut into {k}."
    )
    icicle = Figure.of(
        "icicle", icicle_plot(tree, findings.chosen.labels, names), "Icicle plot", caption
    )
    return [Group("folded", [table, icicle], "Agglomeration schedule and icicle plot")]


def _jump(costs: Floats, k: int) -> list[Any]:
    """Find, among the last merges, the one that costs most compared with the one before."""
    last = costs[::-1][: min(max(10, k), len(costs) // 2 + 1)]
    jumps = ratio(last[:-1], last[1:], 0)
    if not len(jumps) or jumps.max() <= 1:
        return []
    count = int(jumps.argmax()) + 2
    text = (
        f"A tree is best cut before a jump. The sharpest is from {count} clusters to {count - 1}: "
        f"that merge costs {jumps.max():.1f} times as much as the one before."
    )
    return [Text(text)]
