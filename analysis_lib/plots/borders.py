"""The cases on either side of a border between two clusters."""

from collections.abc import Sequence

import numpy as np

from analysis_lib.plots.canvas import WIDE, Canvas, house_style
from analysis_lib.plots.colours import ACCENT, INK, MUTED, RULE, group_colours
from analysis_lib.plots.marks import add_bars, add_steps
from analysis_lib.validation.valleys import BINS, WINDOW, Border

_ACROSS, _HEIGHT, _MARGIN = 3, 1.55, 0.15


@house_style
def borders_plot(borders: Sequence[Border], k: int) -> Canvas:
    """Draw one histogram for each border, on the line from one centre to the other."""
    across, colours = min(len(borders), _ACROSS), group_colours(k)
    width = WIDE / max(across, 2)
    canvas = Canvas((across * width, -(-len(borders) // across) * _HEIGHT))
    for at, border in enumerate(borders):
        row, column = divmod(at, across)
        place = column * width + _MARGIN, row * _HEIGHT + 0.3
        axes = canvas.add_area(*place, width - 2 * _MARGIN, _HEIGHT - 0.6)
        (first, second), tops = border.clusters, border.bars.cumsum(axis=0)
        add_steps(axes, tops[1], BINS, colours[second], zorder=2)
        add_steps(axes, tops[0], BINS, colours[first], zorder=3)
        counts = border.around[0], border.between, border.around[1]
        middles, top = np.array([0, border.middle, 1]), 1.27 * tops.max() or 1
        windows = middles - 0.48 * WINDOW, middles + 0.48 * WINDOW
        add_bars(axes, windows, (0, top), facecolors=RULE, alpha=0.7)
        for middle, count in zip(middles, counts, strict=True):
            axes.text(
                middle, 1.08 * tops.max(), f"{count:,.0f}", ha="center", color=MUTED, size=7.5
            )
        colour = INK if border.finding == "valley" else ACCENT
        title = f"{first + 1} and {second + 1}: {border.finding}"
        axes.set_title(title, loc="left", pad=4, weight="bold", size=9, color=colour)
        axes.set_xticks([0, 1], [f"centre {first + 1}", f"centre {second + 1}"])
        axes.set(xlim=(BINS[0], BINS[-1]), ylim=(0, top), yticks=[])
        axes.spines["left"].set_visible(False)
    canvas.numbers_clusters = True
    return canvas
