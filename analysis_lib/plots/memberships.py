"""Figures of how far cases belong to clusters, and of how well a few questions tell."""

from collections.abc import Sequence

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from analysis_lib.arrays import Floats, Indices
from analysis_lib.plots.canvas import (
    WIDE,
    Canvas,
    house_style,
    new_plot,
    round_ticks,
    shortened,
    widest,
)
from analysis_lib.plots.colours import ACCENT, INK, MISSING_COLOUR, MUTED, group_colours
from analysis_lib.plots.marks import add_steps, number_clusters
from analysis_lib.sampling.weighted import by_weight

_BARS = 300


@house_style
def membership_plot(
    memberships: Floats, labels: Indices, weights: Floats, titles: list[str]
) -> Canvas:
    """Stack the shares of the cases, cluster by cluster, from the most typical to the least."""
    k, colours = memberships.shape[1], group_colours(memberships.shape[1])
    legend = [Patch(facecolor=colours[n], label=titles[n]) for n in range(k)]
    if has_noise := memberships.sum(axis=1).min() < 1 - 1e-9:
        legend.append(Patch(facecolor=MISSING_COLOUR, label="Noise"))
    canvas, axes = new_plot(WIDE, 2.3, "", (0.65, 0.42, 0.15), legend)
    sizes = np.bincount(labels, weights, k) / weights.sum()
    starts = np.cumsum(sizes + 0.006) - sizes - 0.006
    for cluster in map(int, np.flatnonzero(sizes)):
        rows = np.flatnonzero(labels == cluster)
        rows = rows[np.argsort(-memberships[rows, cluster].round(9), kind="stable")]
        shown = memberships[rows[by_weight(weights[rows], 1 + int(_BARS * sizes[cluster]))]]
        edges = starts[cluster] + np.linspace(0, sizes[cluster], len(shown) + 1)
        order = [cluster, *(n for n in range(k) if n != cluster)]
        if has_noise:
            add_steps(axes, [1], edges[[0, -1]], MISSING_COLOUR)
        # Each band reaches down to the base and is painted over by the next, so no seam shows.
        for other, tops in [*zip(order, shown[:, order].cumsum(axis=1).T, strict=True)][::-1]:
            add_steps(axes, tops.round(3), edges, colours[other])
    number_clusters(axes, np.where(sizes > 0, starts + sizes / 2, np.nan), 1 / 30)
    axes.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.set(xlim=(0, starts[-1] + sizes[-1]), ylim=(0, 1), ylabel="Membership")
    axes.set_xlabel("Cases, by their main cluster")
    return canvas


@house_style
def accuracy_plot(names: Sequence[str], accuracies: Floats, kept: int, guess: float) -> Canvas:
    """Draw the accuracy as questions are added, from the top down; the first few are `kept`."""
    names = [f"{n}. {shortened(name, 44)}" for n, name in enumerate(names, 1)]
    line: dict = {"color": MUTED, "linewidth": 0.9, "linestyle": ":"}
    legend = [
        Line2D([], [], marker="o", markersize=4.5, linestyle="", color=colour, label=label)
        for label, colour in [("In the tool", ACCENT), ("Left out", MUTED)][
            : 1 + (kept < len(names))
        ]
    ]
    legend.append(Line2D([], [], label="A guess: the largest cluster", **line))
    margins = 0.3 + widest(names), 0.45, 0.45
    canvas, axes = new_plot(WIDE, 0.75 + 0.2 * len(names), "", margins, legend)
    places = np.arange(len(names))
    dots: dict = {"marker": "o", "markersize": 4.5, "clip_on": False}
    axes.plot(accuracies, places, color=MUTED, linewidth=0.8, **dots)
    axes.plot(accuracies[:kept], places[:kept], color=ACCENT, **dots)
    axes.axvline(guess, **line)
    for y, (name, accuracy) in enumerate(zip(names, accuracies, strict=True)):
        style: dict = {"va": "center", "color": INK if y < kept else MUTED}
        axes.text(-0.012, y, name, ha="right", transform=axes.get_yaxis_transform(), **style)
        axes.text(1.02, y, f"{accuracy:.0%}", transform=axes.get_yaxis_transform(), **style)
    axes.set(xlim=(0, 1.005), ylim=(len(names) - 0.4, -0.6), yticks=[])
    axes.set_xlabel("Cases put back in their cluster by this question and those above it")
    round_ticks(axes.xaxis, percent=True)
    return canvas
