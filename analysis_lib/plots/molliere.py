"""The figures of Molliere's strategy."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis_lib.arrays import Flags, Floats
from analysis_lib.plots.canvas import SMALL, Canvas, house_style, new_plot
from analysis_lib.plots.colours import GROUP_SEEDS, MUTED
from analysis_lib.plots.criteria import curves_plot


@house_style
def levels_plot(
    ks: list[int],
    curves: Mapping[str, Floats],
    title: str,
    marks: Sequence[Flags] | Flags = (),
    bar: float | None = None,
) -> Canvas:
    """Draw a criterion along some trees, with dots at the marked levels and a line at `bar`."""
    canvas = curves_plot({name: (ks, values) for name, values in curves.items()}, title)
    axes = canvas.axes[0]
    for place, line in enumerate(axes.lines):
        line.set(linewidth=1.1, markersize=4, markevery=list(marks[place]) if len(marks) else [])
    if bar is not None:
        axes.axhline(bar, color=MUTED, linewidth=0.8, zorder=1)
    axes.set_xticks(ks if len(ks) <= 10 else [k for k in ks if k % (2 if len(ks) < 25 else 5) == 0])
    return canvas


@house_style
def growth_plot(largest: Floats, classes: int) -> Canvas:
    """Draw the share of the largest strong forms as runs are added."""
    canvas, axes = new_plot(SMALL, 2.35, f"Weight in the {classes} largest forms")
    axes.plot(np.arange(len(largest)) + 1, 100 * largest, color=GROUP_SEEDS[0], marker="o")
    axes.set(ylim=(0, 104), xlabel="Runs of k-means crossed")
    axes.set_xticks([1, *range(5, len(largest) + 1, 5)])
    axes.yaxis.set_major_formatter("{x:.0f}%")
    axes.grid(axis="y")
    return canvas
