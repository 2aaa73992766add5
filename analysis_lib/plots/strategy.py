"""The figures of Molliere's strategy."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from analysis_lib.arrays import Flags, Floats
from analysis_lib.plots.canvas import SMALL, WIDE, Canvas, house_style, new_plot
from analysis_lib.plots.colours import GROUP_SEEDS, INK, MUTED
from analysis_lib.plots.criteria import curves_plot

_MOST_WRITTEN = 15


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
    axes.set_xticks(ks if len(ks) <= 10 else [k for k in ks if k % 2 == 0])
    axes.set_xlabel("Number of classes")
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


@house_style
def overlap_plot(shares: Floats, row_title: str, column_title: str) -> Canvas:
    """Draw the share of the weight in each pair of classes of two partitions."""
    rows, columns = shares.shape
    size = min(max(SMALL, 0.9 + 0.36 * columns), WIDE), min(1.3 + 0.2 * rows, 6)
    canvas, axes = new_plot(*size, "Share of the weight, in %")
    shades = LinearSegmentedColormap.from_list("", ["white", GROUP_SEEDS[0]])
    axes.pcolormesh(shares, cmap=shades, vmin=0, edgecolors="white", linewidth=1)
    if max(rows, columns) <= _MOST_WRITTEN:
        for row, column in np.argwhere(shares >= 0.005):
            share = shares[row, column]
            colour = "white" if share > shares.max() / 2 else INK
            axes.text(
                column + 0.5,
                row + 0.5,
                f"{100 * share:.0f}",
                color=colour,
                ha="center",
                va="center",
            )
    for axis, count in ((axes.xaxis, columns), (axes.yaxis, rows)):
        named = np.arange(count)[:: -(-count // 25)]
        axis.set_ticks(named + 0.5, [str(n + 1) for n in named])
    axes.set(xlabel=column_title, ylabel=row_title, ylim=(rows, 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return canvas
