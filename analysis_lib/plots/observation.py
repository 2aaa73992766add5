"""When each cluster was not observed."""

from collections.abc import Sequence

import numpy as np
from matplotlib.lines import Line2D

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import WIDE, Canvas, house_style, new_plot, round_ticks
from analysis_lib.plots.colours import group_colours
from analysis_lib.plots.sequences import StateKey


@house_style
def filled_plot(shares: Floats, clusters: Sequence[str], key: StateKey) -> Canvas:
    """Draw a curve for each row of (clusters, positions) shares."""
    colours = group_colours(len(shares))
    legend = [
        Line2D([], [], color=x, label=name) for name, x in zip(clusters, colours, strict=True)
    ]
    canvas, axes = new_plot(WIDE, 2.3, "", (0.65, 0.42, 0.15), legend)
    for curve, colour in zip(shares, colours, strict=True):
        axes.plot(np.arange(len(curve)) + 0.5, curve, color=colour)
    key.mark_time(axes, WIDE - 0.8)
    axes.set(ylim=(0, None), ylabel="Not observed")
    round_ticks(axes.yaxis, percent=True)
    return canvas
