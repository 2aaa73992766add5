"""How clusters fare in resamples, and as their number grows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.agreement import overlaps
from analysis_lib.plots.canvas import (
    WIDE,
    Canvas,
    house_style,
    new_plot,
    shortened,
    widest,
    wrapped,
)
from analysis_lib.plots.colours import INK, MUTED, group_colours
from analysis_lib.plots.marks import name_rows

_MOST_DOTS = 2000
_MOST_NAMED = 20
_THINNEST = 0.001  # of the weight; a thinner ribbon would not be seen
_BAR, _SPACES = 0.035, 0.16


@house_style
def jaccard_plot(
    jaccards: Floats, means: Floats, names: Sequence[str], limits: tuple[float, float]
) -> Canvas:
    """Draw a line of dots per cluster. `limits` part unstable, fairly stable and stable."""
    k, titles = len(means), [f"{n + 1}. {name}" for n, name in enumerate(names)]
    lines = [wrapped(title, 34) if k < 30 else [shortened(title, 34)] for title in titles]
    labels, margins = ["\n".join(x) for x in lines], (0.3 + max(map(widest, lines)), 0.42, 0.4)
    canvas, axes = new_plot(WIDE, 0.8 + (0.3 if k < 30 else 0.14) * k, margins=margins)
    shown = jaccards[: _MOST_DOTS // k]
    offsets = np.linspace(-0.22, 0.22, len(shown))
    for cluster, colour in enumerate(colours := group_colours(k)):
        axes.plot(shown[:, cluster], cluster + offsets, "o", color=colour, alpha=0.4, mew=0)
        axes.text(1.02, cluster, f"{means[cluster]:.2f}", va="center")
    axes.scatter(means, range(k), 55, colours, edgecolors=INK, linewidths=0.8, zorder=3)
    ends = np.r_[0, limits, 1]
    for word, middle in zip(
        ("unstable", "fairly stable", "stable"), ends[1:] + ends[:-1], strict=True
    ):
        axes.text(middle / 2, -0.65, word, ha="center", color=MUTED)
    axes.vlines(limits, -1.05, k - 0.5, MUTED, (0, (3, 2)), linewidth=0.7)
    name_rows(axes, range(k), labels)
    axes.spines["left"].set_visible(False)
    axes.set(xlim=(0, 1.015), ylim=(k - 0.5, -1.05), xlabel="Jaccard index with the best match")
    return canvas


@house_style
def flow_plot(
    steps: Sequence[Indices], chosen: Indices, weights: Floats, names: Sequence[str]
) -> Canvas:
    """Draw partitions side by side, joined by ribbons in the colours of the chosen clusters."""
    colours, masses = group_colours(len(names)), weights / weights.sum()
    legend = [Patch(color=colours[n], label=f"{n + 1}. {name}") for n, name in enumerate(names)]
    legend = legend if len(names) <= _MOST_NAMED else []
    canvas, axes = new_plot(WIDE, 3.4, margins=(0.3, 0.42, 0.3), legend=legend)
    order, levels = _top_to_bottom(steps, chosen, masses)
    hues = np.argsort(order)[chosen]
    spaces = [_SPACES / max(level.max(), 1) for level in levels]
    across = np.linspace(0, 1, 14)
    bend, ribbons, fills = across**2 * (3 - 2 * across), [], []
    for at, level in enumerate(levels):
        sizes = np.bincount(level, masses)
        tops = np.cumsum(sizes + spaces[at]) - sizes - spaces[at]
        axes.vlines(np.full(len(sizes), at), tops, tops + sizes, INK, linewidth=3, zorder=2)
        if at + 1 == len(levels):
            break
        shape = len(sizes), len(names), levels[at + 1].max() + 1
        flows = np.bincount(np.ravel_multi_index((level, hues, levels[at + 1]), shape), masses)
        shares, (left, hue, right) = (
            flows[flows > 0],
            np.unravel_index(np.flatnonzero(flows), shape),
        )
        starts = np.cumsum(shares) - shares + left * spaces[at]
        arrival, ends = np.lexsort((left, hue, right)), right * spaces[at + 1]
        ends[arrival] += np.cumsum(shares[arrival]) - shares[arrival]
        for each in np.flatnonzero(shares >= _THINNEST):
            edge = np.c_[at + across, starts[each] + (ends[each] - starts[each]) * bend]
            ribbons.append(np.r_[edge, edge[::-1] + np.array([0, shares[each]])])
            fills.append(colours[order[hue[each]]])
    axes.add_collection(PolyCollection(ribbons, facecolors=fills, alpha=0.8, linewidths=0))
    ks = [int(level.max()) + 1 for level in levels]
    axes.set_xticks(range(len(ks)), [f"{k} (chosen)" if k == len(names) else str(k) for k in ks])
    axes.set(xlim=(-_BAR, len(ks) - 1 + _BAR), ylim=(1.02 + _SPACES, 0), yticks=[])
    axes.set(xlabel="Number of clusters", ylabel="Cases")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.tick_params(length=0)
    return canvas


def _top_to_bottom(
    steps: Sequence[Indices], chosen: Indices, masses: Floats
) -> tuple[Indices, list[Indices]]:
    """Order the chosen clusters by descent, and renumber each step so that few ribbons cross."""
    tables = [overlaps(chosen, step, masses) for step in steps]
    order = np.lexsort([table.argmax(axis=1) for table in reversed(tables)])
    levels: list[Indices] = []
    for step, table in zip(steps, tables, strict=True):
        middles = (2 * table[order].cumsum(axis=0) >= table.sum(axis=0)).argmax(axis=0)
        origins = overlaps(step, levels[-1], masses).argmax(axis=1) if levels else middles
        levels.append(np.argsort(np.lexsort((origins, middles)))[step])
    return order, levels
