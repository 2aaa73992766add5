"""Trees that show, at each node, the states or the clusters of the cases that it holds."""

from dataclasses import dataclass, field

import numpy as np
from matplotlib.collections import LineCollection

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.tree import Tree
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.plots.canvas import LETTER, WIDE, Canvas, house_style, new_plot, shortened
from analysis_lib.plots.colours import INK, MUTED
from analysis_lib.plots.sequences import StateKey, add_distribution

_PANEL_HEIGHT, _LEVEL = 0.58, 1.12


@dataclass
class Node:
    """A group of sequences, with a title above its panel and a note below."""

    weights: Floats
    title: str
    is_marked: bool = False
    note: str = ""
    children: list["Node"] = field(default_factory=list)

    def leaves(self) -> int:
        return sum(child.leaves() for child in self.children) or 1

    def depth(self) -> int:
        return 1 + max((child.depth() for child in self.children), default=0)


def last_splits(sequences: Sequences, tree: Tree, labels: Indices, shown: int) -> Node:
    """Return the top of a tree down to `shown` groups, marking those of the cut by their label."""
    groups, place = np.unique(tree.nodes(shown), return_inverse=True)
    weights = dict(zip(groups.tolist(), state_weights(sequences, place), strict=True))
    clusters = tree.main_labels(int(labels.max()) + 1, labels)
    mostly = "" if np.array_equal(tree.cut(len(clusters)), labels) else "≈ "
    total = tree.cases.weights.sum()

    def grow(node: int) -> Node:
        step = node - tree.n_leaves
        children = [] if node in weights else [grow(part) for part in tree.merges[step].tolist()]
        held = weights[node] if node in weights else children[0].weights + children[1].weights
        title = f"{held[0].sum() / total:.0%}"
        if node in clusters:
            title = f"{mostly}{clusters[node] + 1} ({title})"
        note = f"k = {tree.n_leaves - step}" if children else ""
        return Node(held, title, node in clusters, note, children)

    return grow(2 * tree.n_leaves - 2)


@house_style
def branching_plot(root: Node, key: StateKey) -> Canvas:
    """Draw a tree from its root down, with a state distribution at each node."""
    width, height = max(WIDE, 0.85 * root.leaves()), _LEVEL * root.depth()
    canvas, axes = new_plot(width, height, "", (0, 0.05, 0), key.patches())
    axes.set(xlim=(0, width), ylim=(0.17 - height, 0))
    axes.set_axis_off()
    column = width / root.leaves()
    panel = min(column - 0.1, 1.5)
    links: list[list[tuple[float, float]]] = []

    def draw(node: Node, first_leaf: int, level: int) -> float:
        top, centres = -0.2 - level * _LEVEL, []
        for child in node.children:
            centres.append(draw(child, first_leaf, level + 1))
            first_leaf += child.leaves()
        centre = float(np.mean(centres)) if centres else column * (first_leaf + 0.5)
        bottom = top - _PANEL_HEIGHT
        add_distribution(
            axes, node.weights, key, (centre - panel / 2, bottom, panel, _PANEL_HEIGHT)
        )
        axes.text(
            centre,
            top + 0.04,
            shortened(node.title, int(column * node.leaves() / LETTER / 1.08)),
            ha="center",
            va="bottom",
            weight="bold" if node.is_marked else "normal",
            color=INK if node.is_marked else MUTED,
        )
        fork = bottom - 0.2
        links.extend(
            [(centre, bottom), (centre, fork), (x, fork), (x, fork - 0.12)] for x in centres
        )
        if node.children:
            note = shortened(node.note, int((column * first_leaf - centre) / LETTER * 1.2))
            axes.text(centre + 0.05, bottom - 0.1, note, va="center", size=7.5, color=MUTED)
        elif node.note:
            axes.text(centre, bottom - 0.1, node.note, ha="center", va="center", color=MUTED)
        return centre

    draw(root, 0, 0)
    axes.add_collection(LineCollection(links, colors=MUTED, linewidths=0.7), autolim=False)
    return canvas
