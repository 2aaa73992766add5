"""Quality indices against the number of clusters."""

from collections.abc import Mapping

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from analysis_lib.arrays import Floats, ratio
from analysis_lib.criteria.solutions import DIRECTIONS
from analysis_lib.plots.canvas import (
    MARKERS,
    SMALL,
    WIDE,
    Canvas,
    house_style,
    new_plot,
    round_ticks,
    spaced,
)
from analysis_lib.plots.colours import INK, MUTED, RULE, group_colours
from analysis_lib.plots.marks import add_steps, number_clusters
from analysis_lib.sampling.weighted import by_weight

Curve = tuple[list[int], Floats]
Ribbon = tuple[list[int], Floats, Floats]
"""Numbers of clusters, and a range of values for each: its low and its high end."""
MAIN_INDICES = ("ASWw", "HG", "PBC", "HC")
_NAMED_IN_A_CROWD = 4


def standard_curves(curves: Mapping[str, Curve]) -> dict[str, Curve]:
    """Turn the curves of some indices into standard scores, on which higher is better."""
    scores = {}
    for index, (ks, values) in curves.items():
        sign, known = DIRECTIONS.get(index) or 1, values[np.isfinite(values)]
        mean, spread = (known.mean(), known.std(ddof=1)) if len(known) > 1 else (0, 0)
        scores["−" * (sign < 0) + index] = ks, ratio(sign * (values - mean), spread, undefined=0)
    return scores


@house_style
def curves_plot(
    curves: Mapping[str, Curve],
    title: str,
    chosen_k: int | None = None,
    null: Ribbon | None = None,
    measure: str = "",
) -> Canvas:
    """Draw one curve per name. Beyond the first few, curves are grey and share a legend entry."""
    named = len(curves) if len(curves) <= len(MARKERS) else _NAMED_IN_A_CROWD
    styles: list[dict] = [
        {"color": colour, "marker": marker, "label": name}
        for name, colour, marker in zip(curves, group_colours(named), MARKERS, strict=False)
    ]
    others = {"color": RULE, "zorder": 1, "label": f"{len(curves) - named} more"}
    legend: list = [Line2D([], [], **each) for each in styles + [others] * (len(curves) > named)]
    shade: dict = {"color": MUTED, "alpha": 0.25, "linewidth": 0, "label": "no types"}
    canvas, axes = new_plot(
        SMALL, 2.35, title, (0.62, 0.42, 0.1), legend + [Patch(**shade)] * bool(null)
    )
    if null:
        ks, low, high = null
        ends = np.r_[ks[0] - 0.15, ks, ks[-1] + 0.15]  # so that a lone k has a width
        axes.fill_between(ends, np.pad(low, 1, "edge"), np.pad(high, 1, "edge"), **shade)
    for place, (ks, values) in enumerate(curves.values()):
        axes.plot(ks, values, **(styles[place] if place < len(styles) else others))
    if chosen_k:
        axes.axvline(chosen_k, color=INK, linewidth=0.7, linestyle=(0, (3, 2)), zorder=0)
    every_k = sorted({k for ks, _ in curves.values() for k in ks})
    gap = np.ceil((every_k[-1] - every_k[0]) / 11) or 1
    nearest_first = sorted(every_k, key=lambda k: abs(k - (chosen_k or 0)))
    axes.set_xticks(sorted(spaced(nearest_first, gap)))
    axes.set(xlabel="Number of clusters", ylabel=measure)
    round_ticks(axes.yaxis)
    return canvas


@house_style
def silhouette_plot(labels: np.ndarray, silhouettes: Floats, weights: Floats) -> Canvas:
    """Draw every case's silhouette, by cluster, each case as wide as its weight."""
    canvas, axes = new_plot(WIDE, 2.2, margins=(0.65, 0.42, 0.15))
    sizes = 100 * np.bincount(labels, weights) / weights.sum()
    starts = np.cumsum(sizes + 0.6 * (sizes > 0)) - sizes
    for cluster, colour in enumerate(group_colours(len(sizes))):
        if not len(members := np.flatnonzero(labels == cluster)):
            continue
        members = members[np.argsort(-silhouettes[members], kind="stable")]
        heights = silhouettes[members[by_weight(weights[members], 200)]]
        edges = starts[cluster] + np.linspace(0, sizes[cluster], len(heights) + 1)
        add_steps(axes, heights, edges, colour)
    mean = np.average(silhouettes, weights=weights)
    axes.axhline(mean, color=INK, linewidth=0.7, linestyle=(0, (3, 2)))
    number_clusters(axes, np.where(sizes > 0, starts + sizes / 2, np.nan), starts[-1] / 30)
    axes.set(xlim=(0, starts[-1] + sizes[-1]), xlabel="Cluster", ylabel="Silhouette")
    axes.set_ylim(min(silhouettes[weights > 0].min(), 0) - 0.03, 1)
    round_ticks(axes.yaxis)
    canvas.numbers_clusters = True
    return canvas
