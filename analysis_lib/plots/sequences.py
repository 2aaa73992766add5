"""Figures of sequences, in which a state always has the same colour."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.sequences import Sequences
from analysis_lib.describe.names import Styles, codes_in_use, styled
from analysis_lib.plots.canvas import (
    LETTER,
    SMALL,
    Canvas,
    by_weight,
    house_style,
    new_plot,
    shortened,
)
from analysis_lib.plots.colours import MISSING_COLOUR, as_rgb, palette

_INDEX_LINES = 600
_HEIGHT = 2.3
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class StateKey:
    """How the states and the positions of some sequences are shown."""

    labels: list[str]
    codes: list[str]
    colours: list[str]
    positions: tuple[str, ...]

    @classmethod
    def of(cls, sequences: Sequences, styles: Styles | None = None) -> Self:
        alphabet, styles = sequences.alphabet, styles or {}
        given = styled(alphabet, styles, "label")
        labels = [label or state for label, state in zip(given, alphabet, strict=True)]
        colours = styled(alphabet, styles, "colour")
        if sequences.has_missing:
            labels[-1], colours[-1] = "missing", MISSING_COLOUR
        return cls(labels, codes_in_use(alphabet, styles), palette(colours), sequences.positions)

    def patches(self) -> list[Patch]:
        pairs = zip(self.colours, self.labels, strict=True)
        return [Patch(facecolor=colour, label=label) for colour, label in pairs]

    def new_plot(
        self, title: str, width: float = SMALL, height: float = _HEIGHT
    ) -> tuple[Canvas, Axes]:
        """Start a figure with time along the bottom, and the legend of states."""
        canvas, axes = new_plot(width, height, title, (0.55, 0.3, 0.2), self.patches())
        self.mark_time(axes, width)
        return canvas, axes

    def mark_time(self, axes: Axes, width: float) -> None:
        names = [shortened(name, 10) for name in self.positions]
        room = (width - 0.75) / (LETTER * max(map(len, names)) + 0.22)
        steps = (1, 2, 3, 4, 6, 12, 24, 36, 60, 120, 240, 600, len(names))
        step = next(step for step in steps if len(names) / step <= room)
        axes.set_xticks(np.arange(0, len(names), step) + 0.5, names[::step])
        axes.set_xlim(0, len(names))


def add_distribution(axes: Axes, weights: Floats, key: StateKey, box: Box) -> None:
    """Stack the shares of (positions, states) weights within a box: x, y, width and height."""
    x, y, width, height = box
    shares = ratio(weights, weights.sum(axis=1, keepdims=True), undefined=0)
    edges = x + width * np.linspace(0, 1, len(shares) + 1).repeat(2)[1:-1]
    outlines = []
    # Each band reaches down to the base and is painted over by the next, so no seam shows.
    for tops in np.cumsum(shares, axis=1).T[::-1]:
        curve = np.column_stack([edges, y + height * tops.repeat(2)])
        is_corner = np.r_[True, curve[2:, 1] != curve[:-2, 1], True]
        outlines.append(np.vstack([(x, y), curve[is_corner], (x + width, y)]))
    present = shares.sum(axis=0)[::-1] > 0
    bands = [outline for outline, shown in zip(outlines, present, strict=True) if shown]
    colours = np.array(key.colours[::-1])[present]
    axes.add_collection(PolyCollection(bands, facecolors=colours, linewidths=0), autolim=False)


@house_style
def distribution_plot(weights: Floats, key: StateKey, title: str, width: float = SMALL) -> Canvas:
    """Draw the share of each state at each position, from (positions, states) weights."""
    canvas, axes = key.new_plot(title, width)
    add_distribution(axes, weights, key, (0, 0, len(weights), 1))
    axes.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.set_ylim(0, 1)
    return canvas


def add_rows(axes: Axes, codes: np.ndarray, key: StateKey) -> None:
    """Fill the axes with sequences, one per line, from the top down."""
    pixels = as_rgb([*key.colours, "#ffffff"])[codes]
    axes.imshow(pixels, extent=(0, codes.shape[1], 0, 1), aspect="auto", interpolation="none")


@house_style
def index_plot(
    sequences: Sequences, rows: Indices, silhouettes: Floats, key: StateKey, title: str
) -> Canvas:
    """Draw some rows, each as tall as its weight, from the highest silhouette down."""
    cases = sequences.cases
    rows = rows[np.lexsort((cases.of_row[rows], -silhouettes[rows].round(9)))]
    lines = rows[by_weight(cases.row_weights[rows], _INDEX_LINES)]
    canvas, axes = key.new_plot(title)
    add_rows(axes, sequences.codes[cases.of_row[lines]], key)
    marks = silhouettes[lines[[-1, _INDEX_LINES // 2, 0]]]
    axes.set_yticks([0, 0.5, 1], [f"{mark:.2f}".replace("-", "−") for mark in marks])
    return canvas
