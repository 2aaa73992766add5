"""Quality indices against the number of clusters."""

from collections.abc import Mapping

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import SMALL, WIDE, Canvas, by_weight, house_style, new_plot
from analysis_lib.plots.colours import INK, MUTED, RULE, group_colours

Curve = tuple[list[int], Floats]
Ribbon = tuple[list[int], Floats, Floats]
"""Numbers of clusters, and a range of values for each: its low and its high end."""
_MARKERS = "osD^vPX<>"
_MOST_NAMED = 9


@house_style
def curves_plot(
    curves: Mapping[str, Curve],
    title: str,
    chosen_k: int | None = None,
    null: Ribbon | None = None,
    threshold: float | None = None,
) -> Canvas:
    """Draw one curve per name. Beyond the first few, curves are grey and share a legend entry."""
    styles: list[dict] = [
        {"color": colour, "marker": marker, "label": name}
        for name, colour, marker in zip(curves, group_colours(_MOST_NAMED), _MARKERS, strict=False)
    ]
    others = {"color": RULE, "zorder": 1, "label": f"{len(curves) - _MOST_NAMED} more"}
    legend: list = [
        Line2D([], [], **each) for each in styles + [others] * (len(curves) > _MOST_NAMED)
    ]
    shade: dict = {"color": MUTED, "alpha": 0.25, "linewidth": 0, "label": "no types"}
    canvas, axes = new_plot(SMALL, 2.35, title, legend=legend + [Patch(**shade)] * bool(null))
    if null:
        ks, low, high = null
        ends = np.r_[ks[0] - 0.15, ks, ks[-1] + 0.15]  # so that a lone k has a width
        axes.fill_between(ends, np.pad(low, 1, "edge"), np.pad(high, 1, "edge"), **shade)
    if threshold:
        axes.axhline(threshold, color=MUTED, linewidth=0.9, linestyle=":")
    for place, (ks, values) in enumerate(curves.values()):
        axes.plot(ks, values, **(styles[place] if place < len(styles) else others))
    if chosen_k:
        axes.axvline(chosen_k, color=INK, linewidth=0.7, linestyle=(0, (3, 2)), zorder=0)
    every_k = sorted({k for ks, _ in curves.values() for k in ks})
    axes.set_xticks(every_k[:: int(np.ceil(len(every_k) / 10))])
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Number of clusters")
    axes.grid(axis="y")
    return canvas


@house_style
def silhouette_plot(labels: np.ndarray, silhouettes: Floats, weights: Floats) -> Canvas:
    """Draw every case's silhouette, by cluster, each case as wide as its weight."""
    canvas, axes = new_plot(WIDE, 2.2, margins=(0.65, 0.42, 0.15))
    sizes = 100 * np.bincount(labels, weights) / weights.sum()
    starts = np.cumsum(sizes + 0.6) - sizes
    for cluster, colour in enumerate(group_colours(len(sizes))):
        members = np.flatnonzero(labels == cluster)
        members = members[np.argsort(-silhouettes[members], kind="stable")]
        heights = silhouettes[members[by_weight(weights[members], 200)]]
        edges = starts[cluster] + np.linspace(0, sizes[cluster], len(heights) + 1)
        axes.stairs(heights, edges, fill=True, color=colour)
    mean = np.average(silhouettes, weights=weights)
    axes.axhline(mean, color=INK, linewidth=0.7, linestyle=(0, (3, 2)))
    axes.set_xticks(
        starts + sizes / 2, [str(n + 1) * int(size > 1.5) for n, size in enumerate(sizes)]
    )
    axes.set(xlim=(0, starts[-1] + sizes[-1]), xlabel="Cluster", ylabel="Silhouette")
    axes.set_ylim(min(silhouettes[weights > 0].min(), 0) - 0.03, 1)
    axes.grid(axis="y")
    return canvas
