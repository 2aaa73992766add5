"""The profiles of the classes of a mixture."""

from collections.abc import Sequence

import numpy as np
from matplotlib.lines import Line2D

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import (
    MARKERS,
    WIDE,
    Canvas,
    house_style,
    new_plot,
    round_ticks,
    shortened_answer,
    widest,
)
from analysis_lib.plots.colours import MUTED, RULE, group_colours
from analysis_lib.plots.marks import name_rows


@house_style
def profile_plot(
    values: Floats, names: Sequence[str], clusters: Sequence[str], spreads: Floats | None = None
) -> Canvas:
    """Draw a dot for each class on each row: a probability or, with `spreads`, a standard score."""
    names, k = [shortened_answer(name, 44) for name in names], len(values)
    styles: list[dict] = [
        {"color": colour, "marker": MARKERS[n % len(MARKERS)], "ms": 4.5, "ls": "none"}
        for n, colour in enumerate(group_colours(k))
    ]
    legend = [Line2D([], [], label=x, **style) for x, style in zip(clusters, styles, strict=True)]
    step = 0.2 if spreads is None else 0.12 + 0.07 * k
    margins = 0.2 + widest(names), 0.42, 0.2
    canvas, axes = new_plot(WIDE, 0.6 + step * len(names), "", margins, legend)
    rows = np.arange(len(names))
    if spreads is None:
        axes.hlines(rows, values.min(axis=0), values.max(axis=0), color=RULE, lw=2.5)
        axes.set(xlim=(-0.02, 1.02), xlabel="Probability of the answer")
    else:
        axes.axvline(0, color=MUTED, lw=0.7)
        axes.hlines(rows[1:] - 0.5, 0, 1, color=RULE, lw=0.6, transform=axes.get_yaxis_transform())
        axes.set(xlabel="Standard deviations from the mean of all cases")
    for n, style in enumerate(styles):
        heights = rows + (0.3 if spreads is None else 0.75) * ((n + 0.5) / k - 0.5)
        if spreads is not None:
            ends = values[n] - spreads[n], values[n] + spreads[n]
            axes.hlines(heights, *ends, color=style["color"], lw=1)
        axes.plot(values[n], heights, **style)
    name_rows(axes, rows, names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.spines["left"].set_visible(False)
    round_ticks(axes.xaxis, percent=spreads is None)
    return canvas
