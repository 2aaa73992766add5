"""Figures of the links between covariates, cases and clusters."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.patches import Patch

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import (
    WIDE,
    Canvas,
    house_style,
    new_plot,
    round_ticks,
    shortened,
    widest,
)
from analysis_lib.plots.colours import ACCENT, INK, MISSING_COLOUR, MUTED
from analysis_lib.plots.marks import add_bars, name_rows
from analysis_lib.plots.sequences import StateKey

_LINE = 0.21


@house_style
def links_plot(names: Sequence[str], r2: Floats, kept: Floats) -> Canvas:
    """Draw each covariate's R2, parted by the share `kept`, which is NaN if there is no link."""
    parts = np.nan_to_num(np.column_stack([kept, 1 - kept, np.isnan(kept)])) * r2[:, None]
    legend = {
        "Kept by the clusters": INK,
        "Lost by the clusters": ACCENT,
        "No clear link": MISSING_COLOUR,
    }
    patches = [Patch(facecolor=colour, label=label) for label, colour in legend.items()]
    canvas = _bars(names, np.arange(len(names)), parts, patches)
    canvas.axes[0].set_xlabel(
        "Share of the differences between cases that it explains, net of chance"
    )
    return canvas


@house_style
def mix_plot(
    covariates: Mapping[str, Mapping[str, Floats]], people: Sequence[float], key: StateKey
) -> Canvas:
    """Draw the clusters' shares of each covariate's groups, from their weights and their n."""
    names = [name for groups in covariates.values() for name in groups]
    weights = np.array([each for groups in covariates.values() for each in groups.values()])
    counts, sizes = [len(groups) for groups in covariates.values()], weights.sum(axis=1)
    places = np.arange(len(names)) + 1.2 * np.repeat(np.arange(len(counts)), counts) + 0.9
    canvas = _bars(names, places, weights / sizes[:, None], key.patches(), right=0.75)
    axes = canvas.axes[0]
    axes.set(xlim=(0, 1), xlabel="Share of the group in each cluster")
    for name, first in zip(covariates, np.cumsum(counts) - counts, strict=True):
        axes.text(0.006, places[first] - 0.62, shortened(name, 50), weight="bold")
    for y, size in zip(places, people, strict=True):
        axes.text(1.012, y, f"n = {size:,.0f}", va="center", size=7.5, color=MUTED)
    return canvas


def _bars(
    names: Sequence[str],
    places: np.ndarray,
    parts: Floats,
    legend: list[Patch],
    right: float = 0.25,
) -> Canvas:
    """Stack (bars, parts) shares from left to right, in the colours of the legend."""
    names = [shortened(name, 40) for name in names]
    margins = 0.25 + widest(names), 0.45, right
    canvas, axes = new_plot(WIDE, 0.65 + _LINE * (places[-1] + 1), "", margins, legend)
    ends = np.cumsum(parts, axis=1)
    colours, lines = [patch.get_facecolor() for patch in legend], places[:, None]
    add_bars(axes, (ends - parts, ends), (lines - 0.4, lines + 0.4), facecolors=colours)
    name_rows(axes, places, names)
    axes.set(xlim=(0, 1.04 * ends.max() or 1), ylim=(places[-1] + 0.7, -0.7))
    round_ticks(axes.xaxis, percent=True)
    return canvas
