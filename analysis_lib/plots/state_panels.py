"""Groups of sequences side by side, above one legend: their distributions, and their members."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.plots.canvas import (
    LETTER,
    WIDE,
    Canvas,
    house_style,
    wrapped,
)
from analysis_lib.plots.colours import MUTED
from analysis_lib.plots.sequences import StateKey, add_distribution, add_rows
from analysis_lib.printing import size_in_words
from analysis_lib.sampling.weighted import by_weight

MOST_PANELS = 12
"""In one figure, which then fills a page."""
_INDEX_LINES = 600
_LABEL, _TICKS, _RIGHT = 0.2, 0.42, 0.16  # inches


class Panel(NamedTuple):
    """The label of a group's rows, and the two lines above its picture."""

    label: int
    title: str = ""
    note: str = ""


def panels_of(labels: Indices, cases: Cases, titles: Sequence[str]) -> list[Panel]:
    """Return a panel for each titled group that weighs something, with its size."""
    shares, rows = (
        np.bincount(labels, cases.row_weights) / cases.row_weights.sum(),
        cases.count(labels),
    )
    return [
        Panel(n, title, size_in_words(share, count, cases.is_weighted))
        for n, (title, share, count) in enumerate(zip(titles, shares, rows, strict=False))
        if share
    ]


@house_style
def state_distribution_plot(weights: Floats, panels: Sequence[Panel], key: StateKey) -> Canvas:
    """Draw the share of each state at each position, from (groups, positions, states) weights."""
    canvas = _grid(panels, key, "Share of the cases")
    for panel, axes in zip(panels, canvas.axes, strict=True):
        add_distribution(axes, weights[panel.label], key, (0, 0, len(key.positions), 1))
        marks = [0, 0.5, 1] if axes.get_ylabel() else []  # a row's first panel speaks for it
        axes.set_yticks(marks, [f"{mark:.0%}" for mark in marks])
    return canvas


@house_style
def index_plot(
    sequences: Sequences,
    labels: Indices,
    silhouettes: Floats | None,
    panels: Sequence[Panel],
    key: StateKey,
    measure: str = "silhouette",
) -> Canvas:
    """Draw rows as tall as their weights, from the highest silhouette down, or else by content."""
    cases = sequences.cases
    canvas = _grid(panels, key, "Cases" if silhouettes is None else f"Cases, by {measure}")
    for panel, axes in zip(panels, canvas.axes, strict=True):
        rows = np.flatnonzero(labels == panel.label)
        misfit = np.zeros(len(rows)) if silhouettes is None else -silhouettes[rows].round(9)
        rows = rows[np.lexsort((cases.of_row[rows], misfit))]
        lines = rows[by_weight(cases.row_weights[rows], _INDEX_LINES)]
        add_rows(axes, sequences.codes[cases.of_row[lines]], key, (0, 0, len(key.positions), 1))
        if silhouettes is None:
            axes.set_yticks([])
        else:
            marks = silhouettes[lines[[-1, _INDEX_LINES // 2, 0]]]
            axes.set_yticks([0, 0.5, 1], [f"{mark:.2f}".replace("-", "−") for mark in marks])
    return canvas


def _grid(panels: Sequence[Panel], key: StateKey, measure: str) -> Canvas:
    across = {1: 1, 2: 2, 4: 2}.get(len(panels), 3)
    step, tall = (WIDE - _LABEL) / across, {1: 1.9, 2: 1.6, 3: 1.3}[across]
    wide = step - _TICKS - _RIGHT
    titles = [wrapped(panel.title, int(wide / LETTER)) for panel in panels]
    lines = max(map(len, titles))
    above = 0.28 + 0.14 * lines if lines else 0.12
    rise = above + tall + 0.24
    canvas = Canvas.above(key.patches(), WIDE, rise * -(-len(panels) // across) + _LABEL)
    for place, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        row, column = divmod(place, across)
        axes = canvas.add_area(_LABEL + _TICKS + column * step, above + row * rise, wide, tall)
        key.mark_time(axes, wide, is_titled=place + across >= len(panels))
        axes.set_ylim(0, 1)
        axes.set_ylabel(measure * (column == 0))
        axes.set_title("\n".join(title), loc="left", pad=15, size=8.5, weight="bold")
        axes.text(0, 1 + 0.06 / tall, panel.note, transform=axes.transAxes, color=MUTED, size=8)
    return canvas
