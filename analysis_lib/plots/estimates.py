"""Estimates with their confidence intervals."""

from collections.abc import Sequence

from analysis_lib.plots.canvas import (
    Canvas,
    house_style,
    new_plot,
    round_ticks,
    shortened,
    widest,
)
from analysis_lib.plots.colours import group_colours
from analysis_lib.plots.marks import name_rows
from analysis_lib.sampling.estimates import Estimates

_WIDTH = 4.7  # inches: the most that a phone shows without scrolling


@house_style
def shares_plot(names: Sequence[str], shares: Estimates) -> Canvas:
    """Draw the share of each named cluster on its interval."""
    labels = [f"{number}. {shortened(name, 27)}" for number, name in enumerate(names, 1)]
    left = 0.2 + widest(labels)
    canvas, axes = new_plot(_WIDTH, 0.6 + 0.24 * len(names), margins=(left, 0.45, 0.25))
    for row, colour in enumerate(group_colours(len(names))):
        axes.plot([shares.low[row], shares.high[row]], [row, row], color=colour, linewidth=2)
        axes.plot(shares.values[row], row, "o", color=colour, markersize=6)
    name_rows(axes, range(len(names)), labels)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel="Share of the population")
    axes.set_xlim(left=0)
    round_ticks(axes.xaxis, percent=True)
    return canvas
