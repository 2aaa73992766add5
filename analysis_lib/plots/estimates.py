"""Estimates with their confidence intervals."""

from collections.abc import Sequence

from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis_lib.plots.canvas import LETTER, WIDE, Canvas, house_style, new_plot, shortened
from analysis_lib.plots.colours import group_colours
from analysis_lib.sampling.estimates import Estimates


@house_style
def shares_plot(names: Sequence[str], shares: Estimates) -> Canvas:
    """Draw the share of each named class on its interval."""
    labels = [f"{shortened(name, 36)} ({number})" for number, name in enumerate(names, 1)]
    left = 0.2 + LETTER * max(map(len, labels))
    canvas, axes = new_plot(WIDE, 0.6 + 0.24 * len(names), margins=(left, 0.45, 0.25))
    for row, colour in enumerate(group_colours(len(names))):
        axes.plot([shares.low[row], shares.high[row]], [row, row], color=colour, linewidth=2)
        axes.plot(shares.values[row], row, "o", color=colour, markersize=6)
    axes.set_yticks(range(len(names)), labels)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel="Share of the population")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return canvas
