"""Dendrograms."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection

from analysis_lib.arrays import Indices
from analysis_lib.clustering.tree import Tree
from analysis_lib.plots.canvas import WIDE, Canvas, house_style, new_plot, shortened, widest
from analysis_lib.plots.colours import ACCENT, INK, group_colours
from analysis_lib.plots.marks import number_clusters

MOST_BRANCHES = 60


@house_style
def dendrogram_plot(tree: Tree, labels: Indices, names: Sequence[str] = ()) -> Canvas:
    """Draw the top of a tree, coloured by the rows' final `labels` and cut into as many groups.

    `names`, one per row, label a small tree.
    The tree ends in bars as tall as the weight that they hold, so it stays readable at any size.
    """
    k = int(labels.max()) + 1
    count = min(max(MOST_BRANCHES, k), tree.n_leaves)
    node_of_row, weights = tree.nodes(count), tree.cases.row_weights
    branches = tree.branches(count)
    first_rows = dict(zip(*np.unique(node_of_row, return_index=True), strict=True))
    cluster = tree.main_labels(count, labels)
    texts = [shortened(names[first_rows[node]], 22) for node in branches] if len(names) else []
    texts = texts if count == tree.n_leaves else []
    below = 0.2 + widest(texts) if texts else 0.42
    canvas, axes = new_plot(WIDE, 3.1 + below, "", (0.65, below, 0.55))

    colours, heights = group_colours(k), tree.heights
    spot = {node: (float(place), 0.0) for place, node in enumerate(branches)}
    lines, line_colours = [], []
    for step in range(tree.n_leaves - count, tree.n_leaves - 1):
        first, second = tree.merges[step]
        (x1, y1), (x2, y2), y = spot[first], spot[second], heights[step]
        spot[tree.n_leaves + step] = (x1 + x2) / 2, y
        owner = cluster[first] if cluster[first] == cluster[second] else -1
        cluster[tree.n_leaves + step] = owner
        lines.append([(x1, y1), (x1, y), (x2, y), (x2, y2)])
        line_colours.append(colours[owner] if owner >= 0 else INK)
    axes.add_collection(LineCollection(lines, colors=line_colours, linewidths=1.1))

    top = heights.max() or 1.0
    cut = np.r_[0, heights][tree.n_leaves - k : tree.n_leaves - k + 2].mean()
    axes.axhline(cut, color=ACCENT, linewidth=0.9, linestyle=(0, (4, 2)))
    axes.text(
        1.008, cut, f"k = {k}", color=ACCENT, va="center", transform=axes.get_yaxis_transform()
    )
    sizes = np.bincount(node_of_row, weights)[branches]
    owners = np.array([cluster[node] for node in branches])
    axes.vlines(
        range(count),
        -0.015 * top,
        -0.02 * top - 0.14 * top * sizes / sizes.max(),
        [colours[owner] for owner in owners],
        linewidth=min(310 / count, 12),
    )
    if texts:
        axes.set_xticks(range(count), texts, rotation=90, size=7.5)
    else:
        runs = np.split(np.arange(count), np.flatnonzero(np.diff(owners)) + 1)
        longest = {owners[run[0]]: run for run in sorted(runs, key=len)}
        middles = np.array([longest[n].mean() if n in longest else np.nan for n in range(k)])
        number_clusters(axes, middles, count / 32, color=INK)
        axes.set_xlabel("Cluster")
    axes.set(xlim=(-0.8, count - 0.2), ylim=(-0.17 * top, 1.03 * top), ylabel="Height")
    axes.set_yticks([tick for tick in axes.get_yticks() if 0 <= tick <= 1.03 * top])
    axes.tick_params(axis="x", length=0)
    axes.spines["bottom"].set_visible(False)
    axes.spines["left"].set_bounds(0, 1.03 * top)
    canvas.numbers_clusters = True
    return canvas
