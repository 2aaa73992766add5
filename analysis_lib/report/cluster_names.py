"""Figures and tables know clusters by number. Here each gets their names too."""

from dataclasses import replace

from analysis_lib.criteria.solutions import Solution
from analysis_lib.plots.colours import group_colours
from analysis_lib.report.blocks import ArrayRows, Figure, Section, Tabulation, walk

_MOST_IN_A_KEY = 24


def name_clusters_in(sections: list[Section], chosen: Solution) -> None:
    if chosen.titles == replace(chosen, names=()).titles:
        return
    for block in walk(sections):
        if isinstance(block, Tabulation):
            _add_names(block, chosen.names)
        elif isinstance(block, Figure) and block.canvas.numbers_clusters:
            block.canvas.add_key(chosen.titles[:_MOST_IN_A_KEY], group_colours(chosen.k))
            block.height = block.canvas.get_figheight()


def _add_names(table: Tabulation, names: tuple[str, ...]) -> None:
    """A column of names follows that of the numbers; in a file for programs, it comes last."""
    columns, by_number = list(table.columns.items()), {str(n): x for n, x in enumerate(names, 1)}
    if table.columns.get("cluster") not in ("", "d") or "name" in table.columns:
        return
    at = list(table.columns).index("cluster")
    if isinstance(table.rows, ArrayRows) or not any(str(x[at]) in by_number for x in table.rows):
        return
    place = at + 1 if table.most_shown else len(columns)
    table.columns = dict([*columns[:place], ("name", ""), *columns[place:]])
    table.rows = [[*x[:place], by_number.get(str(x[at]), ""), *x[place:]] for x in table.rows]
