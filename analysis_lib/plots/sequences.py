"""Figures of sequences, in which a state always has the same colour."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from analysis_lib.arrays import Codes, Floats, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.describe.names import Styles, codes_in_use, styled
from analysis_lib.plots.canvas import (
    LETTER,
    MARKERS,
    WIDE,
    Canvas,
    house_style,
    new_plot,
    round_ticks,
    shortened,
    widest,
)
from analysis_lib.plots.colours import INK, MISSING_COLOUR, MUTED, RULE, as_rgb, palette

_FEWEST_PIXELS = 128
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class StateKey:
    """How the states and the positions of some sequences are shown."""

    labels: list[str]
    codes: list[str]
    colours: list[str]
    positions: tuple[str, ...]
    time_label: str | None = None

    @classmethod
    def of(
        cls, sequences: Sequences, styles: Styles | None = None, time_label: str | None = None
    ) -> Self:
        alphabet, styles = sequences.alphabet, styles or {}
        given = styled(alphabet, styles, "label")
        labels = [label or state for label, state in zip(given, alphabet, strict=True)]
        colours = styled(alphabet, styles, "colour")
        if sequences.has_missing:
            labels[-1], colours[-1] = "missing", MISSING_COLOUR
        codes = codes_in_use(alphabet, styles)
        return cls(labels, codes, palette(colours), sequences.positions, time_label)

    def patches(self) -> list[Patch]:
        pairs = zip(self.colours, self.labels, strict=True)
        return [Patch(facecolor=colour, label=label) for colour, label in pairs]

    def mark_time(self, axes: Axes, width: float, is_titled: bool = True) -> None:
        """Name as many positions as fit along an axis of that width, in inches."""
        names = [shortened(name, 10) for name in self.positions]
        room = width / (widest(names) + 0.2)
        steps = (1, 2, 3, 4, 6, 12, 24, 36, 60, 120, 240, 600, 1200, 2400, len(names))
        step = next(step for step in steps if len(names) / step <= room)
        axes.set_xticks(np.arange(0, len(names), step) + 0.5, names[::step])
        axes.set_xlim(0, len(names))
        axes.set_xlabel(shortened(self.time_label or "Position", int(width / LETTER)) * is_titled)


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


def add_rows(axes: Axes, codes: Codes, key: StateKey, box: Box) -> None:
    """Fill a box with sequences, one per line, from the top down."""
    x, y, width, height = box
    pixels = as_rgb([*key.colours, "#ffffff"])[codes]
    for axis, size in enumerate(codes.shape):  # some PDF viewers blur every pixel's edges
        pixels = pixels.repeat(-(-_FEWEST_PIXELS // size), axis)
    axes.imshow(pixels, extent=(x, x + width, y, y + height), aspect="auto", interpolation="none")


@house_style
def time_curves_plot(
    curves: Mapping[str, tuple[Floats, str]], key: StateKey, measure: str, percent: bool = False
) -> Canvas:
    """Draw a value at each position for some names, each with its colour; ink is dashed."""
    styles: list[dict] = [
        {"label": name, "color": colour}
        | ({"linestyle": "--"} if colour == INK else {"marker": marker})
        for (name, (_, colour)), marker in zip(curves.items(), cycle(MARKERS))
    ]
    legend = [Line2D([], [], **style) for style in styles]
    canvas, axes = new_plot(WIDE, 2.45, "", (0.62, 0.44, 0.2), legend)
    for (values, _), style in zip(curves.values(), styles, strict=True):
        axes.plot(np.arange(len(values)) + 0.5, values, markevery=-(-len(values) // 16), **style)
    key.mark_time(axes, WIDE - 0.82)
    axes.set_ylim(bottom=0)
    axes.set_ylabel(measure)
    round_ticks(axes.yaxis, percent)
    return canvas


@house_style
def frequency_plot(panels: Mapping[str, tuple[Codes, Floats]], key: StateKey) -> Canvas:
    """Draw panels of medoids, each beside the five quantiles of its group's distances to it."""
    across = 2 if len(panels) in (2, 4) else 3
    step, rise, tall, narrow = WIDE / across, 2.1, 1.45, 0.5
    height, wide = rise * -(-len(panels) // across), step - narrow - 0.3
    canvas, axes = new_plot(WIDE, height + 0.12, "", (0, 0, 0), key.patches())
    farthest = max(quantiles[:, 3].max() for _, quantiles in panels.values()) or 1
    ends = [shortened(key.positions[end], 10) for end in (0, -1)]
    scales, spreads, medians = [], [], []
    for place, (title, (codes, quantiles)) in enumerate(panels.items()):
        x, y = step * (place % across) + 0.05, -rise * (place // across) - 0.2 - tall
        add_rows(axes, codes, key, (x, y, wide, tall))
        axes.text(x, y + tall + 0.07, shortened(title, int(step / LETTER) - 4), weight="bold")
        zero, lines = x + wide + 0.08, y + tall * (1 - (np.arange(len(codes)) + 0.5) / len(codes))
        scales += [[(edge, y), (edge, y + tall)] for edge in (zero, zero + narrow)]
        quartiles = zero + narrow * quantiles[:, 1:4] / farthest
        for line, (low, middle, high) in zip(lines, quartiles, strict=True):
            spreads.append([(low, line), (high, line)])
            medians.append((middle, line))
        marks = (x, ends[0], "left"), (x + wide, ends[1], "right"), (zero, "0", "left")
        for at, text, side in (*marks, (zero + narrow, f"{farthest:.3g}", "center")):
            axes.text(at, y - 0.13, text, ha=side, size=7.5, color=MUTED)
        if place + across >= len(panels):
            time_label = shortened(key.time_label or "Position", int(wide / LETTER))
            for at, text in (x + wide / 2, time_label), (zero + narrow / 2, "Distance"):
                axes.text(at, y - 0.29, text, ha="center", color=MUTED)
    axes.add_collection(LineCollection(scales, colors=RULE, linewidths=0.7), autolim=False)
    axes.add_collection(LineCollection(spreads, colors=MUTED, linewidths=0.9), autolim=False)
    axes.plot(*np.transpose(medians), "o", color=INK, markersize=1.8)
    axes.set(xlim=(0, WIDE), ylim=(-height, 0))
    axes.set_axis_off()
    return canvas
