"""The figures of a table that are not maps: scree, heat, score curves and icicles."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.tree import Tree
from analysis_lib.describe.traits import Traits
from analysis_lib.plots.canvas import (
    LETTER,
    SMALL,
    WIDE,
    Canvas,
    house_style,
    new_plot,
    shortened,
    shortened_answer,
    widest,
)
from analysis_lib.plots.colours import ABOVE, ACCENT, BELOW, INK, MUTED, RULE, group_colours
from analysis_lib.plots.marks import add_bars

MOST_CELLS_ACROSS, MOST_CLUSTERS_ACROSS, MOST_TRAITS = 30, 50, 24
_HEAT = LinearSegmentedColormap.from_list("heat", [BELOW, "#f5f6f8", ABOVE])
_GREY = "#c3cad3"
_MOST_BARS = 25
_MOST_WRITTEN_CELLS = 320


@house_style
def scree_plot(eigenvalues: Floats, chance: Floats, kept: int, rules: Mapping[str, int]) -> Canvas:
    """Draw the first eigenvalues against chance, naming each rule above the last axis it keeps."""
    shown = eigenvalues[:_MOST_BARS]
    numbers, top = np.arange(1, len(shown) + 1), max(shown[0], chance[0])
    line: dict = {"color": ACCENT, "lw": 1, "marker": "o", "ms": 2.5}
    by_chance = Line2D([], [], label="Reached by chance", **line)
    left_out = [Patch(color=_GREY, label="Left out")] * (kept < len(shown))
    legend = [Patch(color=BELOW, label="Kept"), *left_out, by_chance]
    canvas, axes = new_plot(WIDE, 2.7, "", (0.65, 0.42, 0.15), legend)
    colours = np.where(numbers <= kept, BELOW, _GREY)
    add_bars(axes, (numbers - 0.34, numbers + 0.34), (0, shown), facecolors=colours)
    axes.plot(numbers, chance[: len(shown)], **line)
    ends = sorted({end for end in rules.values() if 0 < end <= len(shown)})
    for level, end in enumerate(ends):
        names = ", ".join(name for name in rules if rules[name] == end)
        height, is_late = top * (0.96 + 0.11 * (len(ends) - level)), end > 0.7 * len(shown)
        axes.plot([end + 0.5] * 2, [0, height + 0.03 * top], color=MUTED, lw=0.7, ls=(0, (3, 2)))
        side, gap = ("right", -0.008) if is_late else ("left", 0.008)
        x = end + 0.5 + gap * len(shown)
        axes.text(x, height, f"{names}: {end}", ha=side, va="center", size=8)
    marks = numbers if len(shown) <= 15 else numbers[::2]
    axes.set(xticks=marks, xlabel="Axis", ylabel="Eigenvalue")
    axes.set(xlim=(0.4, len(shown) + 0.6), ylim=(0, top * (1.03 + 0.11 * len(ends))))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return canvas


@house_style
def heat_plot(
    heat: Floats,
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[str],
    titles: tuple[str, str] = ("", ""),
) -> Canvas:
    """Draw a table whose cells go from blue at -1 to red at 1, with their `texts` if they fit.

    NaN leaves a cell blank. `titles` say what the rows and the columns are.
    """
    rows, columns = (
        [shortened_answer(x, 48) for x in rows],
        [shortened_answer(x, 22) for x in columns],
    )
    left = 0.2 + widest(rows) + 0.2 * bool(titles[0])
    longest = widest(columns)
    cell = min((WIDE - left - 0.1) / len(columns), 0.75)
    turn = 0 if longest <= cell - 0.04 else 45 if cell > 0.2 else 90
    right = 0.1 + (max(0.72 * widest(columns[-1:]) - cell / 2, 0) if turn == 45 else 0)
    cell = min(cell, (WIDE - left - right) / len(columns))
    above = 0.15 + {0: 0.12, 45: 0.75 * longest, 90: longest}[turn] + 0.2 * bool(titles[1])
    tall = (0.21 if len(rows) <= MOST_CELLS_ACROSS else 0.13) * len(rows)
    body = cell * len(columns), max(tall, LETTER * len(titles[0]))
    width, height = left + body[0] + right, body[1] + above + 0.08
    canvas, axes = new_plot(width, height)
    axes.set_position((left / width, 0.08 / height, body[0] / width, body[1] / height))
    axes.pcolormesh(heat, cmap=_HEAT, vmin=-1, vmax=1, ec="white", lw=0.6)
    needed = 0.05 * max(len(text) for row in texts for text in row)
    if heat.size <= _MOST_WRITTEN_CELLS and needed <= cell:
        size = 7.5 if cell > 1.3 * needed else 6
        for (y, x), value in np.ndenumerate(heat):
            if text := texts[y][x]:
                ink = "white" if abs(value) > 0.75 else INK
                axes.text(x + 0.5, y + 0.54, text, color=ink, size=size, ha="center", va="center")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    style: dict = {"ha": "left", "rotation_mode": "anchor"} if turn == 45 else {}
    size = 7 if turn == 90 else 8.5
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=turn, size=size, **style)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.set(ylim=(len(rows), 0), ylabel=titles[0], xlabel=titles[1])
    axes.tick_params(length=0, labelcolor=INK)
    axes.spines[:].set_visible(False)
    return canvas


@house_style
def traits_plot(traits: Traits) -> Canvas:
    """Set the largest clusters side by side, on the traits that differ most."""
    held = np.flatnonzero(~np.isnan(traits.means).all(axis=1))[:MOST_CLUSTERS_ACROSS]
    shown = traits.most_varied(MOST_TRAITS)
    means = np.vstack([traits.means[held], traits.overall])
    texts = [[traits.written(at, value) for value in means[:, at]] for at in shown]
    heat = np.c_[traits.lengths[held][:, shown].T, np.zeros(len(shown))]
    names, numbers = [traits.each[at].name for at in shown], map(str, held + 1)
    canvas = heat_plot(heat, texts, names, [*numbers, "All"], ("", "Cluster"))
    canvas.numbers_clusters = True
    return canvas


@house_style
def score_curves(scores: Floats, names: Sequence[str], title: str) -> Canvas:
    """Draw each category's score on the first two axes, in the order of the table."""
    names = [shortened(name, 20) for name in names]
    styles: list[dict] = [
        {"color": colour, "marker": marker, "label": f"Axis {axis + 1}", "lw": 1}
        for axis, (colour, marker) in enumerate([(BELOW, "o"), (ABOVE, "s")][: scores.shape[1]])
    ]
    margins = 0.2 + widest(names), 0.42, 0.15
    legend = [Line2D([], [], **style) for style in styles]
    canvas, axes = new_plot(SMALL, 0.92 + 0.17 * len(names), title, margins, legend)
    axes.axvline(0, color=RULE, lw=0.9)
    for curve, style in zip(scores.T, styles, strict=False):
        axes.plot(curve, range(len(names)), **style)
    axes.set_yticks(range(len(names)), names, color=INK)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Score")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    return canvas


@house_style
def icicle_plot(tree: Tree, labels: Indices, names: Sequence[str]) -> Canvas:
    """Draw, for each number of clusters, bars across the rows that are together."""
    count, k = tree.n_leaves, int(labels.max()) + 1
    colours, owners, cut = group_colours(k), tree.main_labels(k, labels), tree.nodes(k)
    place_of = np.argsort(tree.branches(count))  # of each leaf, from the left
    order = np.argsort(place_of[tree.nodes(count)], kind="stable")
    texts = [shortened(names[row], 22) for row in order]
    below = 0.2 + widest(texts)
    canvas, axes = new_plot(WIDE, min(0.13 * count, 3.6) + 0.5 + below, "", (0.65, below, 0.15))
    bars, fills = [], []
    for level in range(1, count + 1):
        edges = np.flatnonzero(np.diff(tree.nodes(level)[order], prepend=-1, append=-1))
        for start, end in zip(edges[:-1] - 0.36, edges[1:] - 0.64, strict=True):
            bars.append((start, end, level))
            fills.append(colours[owners[cut[order[round(start)]]]] if level >= k else _GREY)
    starts, ends, levels = np.transpose(bars)
    add_bars(axes, (starts, ends), (levels - 0.5, levels + 0.53), facecolors=fills)
    axes.axhline(k, color=INK, lw=0.9, ls=(0, (4, 2)))
    axes.set_xticks(range(len(order)), texts, rotation=90, size=7.5)
    axes.set(xlim=(-0.7, len(order) - 0.3), ylim=(count + 0.5, 0.5), ylabel="Number of clusters")
    axes.set_yticks(range(1, count + 1, -(-count // 20)))
    axes.tick_params(axis="x", length=0)
    axes.spines["bottom"].set_visible(False)
    canvas.numbers_clusters = True
    return canvas
