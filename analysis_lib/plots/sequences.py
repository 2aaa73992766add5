"""Figures of sequences, in which a state always has the same colour."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from analysis_lib.arrays import Codes, Floats, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.describe.names import Styles, channel_styles, codes_in_use, styled
from analysis_lib.describe.time_axis import TimeAxis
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
    wrapped,
)
from analysis_lib.plots.colours import (
    CHANNEL_SEEDS,
    INK,
    MISSING_COLOUR,
    MUTED,
    RULE,
    STATE_SEEDS,
    as_rgb,
    ordered_palette,
    palette,
    shaded,
)

_FEWEST_PIXELS = 128
Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class StateKey:
    """How the states and the positions of some sequences are shown."""

    labels: list[str]
    codes: list[str]
    colours: list[str]
    positions: tuple[str, ...]
    time: TimeAxis = TimeAxis("", (), ())  # noqa: RUF009 (it is frozen)
    channels: Mapping[str, "StateKey"] = field(default_factory=dict)
    """The key of each channel by itself."""

    @classmethod
    def of(
        cls,
        sequences: Sequences,
        styles: Styles,
        time: TimeAxis,
        ordered: bool = False,
        taken: Sequence[str] = (),
    ) -> Self:
        """Give a colour to the states that have none, unlike those `taken` by other channels."""
        alphabet = sequences.alphabet
        channels: dict[str, StateKey] = {}
        for each in sequences.channels:
            alone, own = sequences.of_channel(each), channel_styles(styles, each)
            channels[each.name] = cls.of(alone, own, time, ordered, taken)
            taken = [*taken, *channels[each.name].colours]
        ours, shades = (
            _combined(sequences, channels) if channels else (alphabet, [None] * len(alphabet))
        )
        labels = [x or own for x, own in zip(styled(alphabet, styles, "label"), ours, strict=True)]
        given = styled(alphabet, styles, "colour")
        colours = [colour or shade for colour, shade in zip(given, shades, strict=True)]
        if ordered and not channels:
            ranked = len(alphabet) - sequences.has_missing
            colours[:ranked] = ordered_palette(colours[:ranked])
        if sequences.has_missing:
            labels[-1], colours[-1] = "missing", MISSING_COLOUR
        codes = codes_in_use(sequences, styles)
        filled = palette([*taken, *colours], CHANNEL_SEEDS if taken else STATE_SEEDS)[len(taken) :]
        return cls(labels, codes, filled, sequences.positions, time, channels)

    def of_states(self, states: list[int], period: slice, rest: tuple[str, str]) -> Self:
        """Keep some states and some positions. The `rest` has a label and a colour."""
        if ruler := self.time.ruler:
            ruler = ruler._replace(start=ruler.start + period.start * ruler.step)
        names, moments = self.time.names[period], self.time.moments[period]
        time = replace(self.time, names=names, moments=moments, ruler=ruler)
        labels, colours = ([each[at] for at in states] for each in (self.labels, self.colours))
        labels, colours = [*labels, rest[0]], [*colours, rest[1]]
        return type(self)(labels, labels, colours, self.positions[period], time)

    def patches(self) -> list[Patch]:
        pairs = zip(self.colours, self.labels, strict=True)
        return [Patch(facecolor=colour, label=label) for colour, label in pairs]

    def mark_time(self, axes: Axes, width: float, is_titled: bool = True) -> None:
        """Mark as many times as fit along an axis of that width, in inches."""
        ticks = self.time.ticks(lambda names: width / (widest(list(map(_mark, names))) + 0.2))
        axes.set_xticks([place for place, _ in ticks], [_mark(name) for _, name in ticks])
        axes.set_xlim(0, len(self.positions))
        axes.set_xlabel(shortened(self.time.label, int(width / LETTER)) * is_titled)


def _mark(name: str) -> str:
    return shortened(name, 12)


def _combined(
    sequences: Sequences, keys: Mapping[str, StateKey]
) -> tuple[Sequence[str], Sequence[str | None]]:
    """Label combined states by their parts. The first channel gives a hue, and the rest a shade."""
    parts = [np.take(keys[each.name].labels, each.codes) for each in sequences.channels]
    first, *others = sequences.channels
    kinds, ranks = np.unique([each.codes for each in others], axis=1, return_inverse=True)
    amounts = np.linspace(-0.3, 0.7, kinds.shape[1]) if kinds.shape[1] > 2 else np.array([0, 0.55])
    hues = np.take(keys[first.name].colours, first.codes)
    labels = [" + ".join(each) for each in zip(*parts, strict=True)]
    return labels, list(map(shaded, hues, amounts[ranks.ravel()]))


def add_distribution(axes: Axes, weights: Floats, key: StateKey, box: Bounds) -> None:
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


def add_rows(axes: Axes, codes: Codes, key: StateKey, box: Bounds) -> None:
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
    step, tall, narrow = WIDE / across, 1.45, 0.5
    titles = [wrapped(title, int(step / LETTER) - 4) for title in panels]
    above = 0.06 + 0.14 * max(map(len, titles))
    rise = above + tall + 0.45
    height, wide = rise * -(-len(panels) // across), step - narrow - 0.3
    canvas, axes = new_plot(WIDE, height + 0.12, "", (0, 0, 0), key.patches())
    farthest = max(quantiles[:, 3].max() for _, quantiles in panels.values()) or 1
    ends = list(map(_mark, key.time.ends))
    scales, spreads, medians = [], [], []
    for place, (codes, quantiles) in enumerate(panels.values()):
        x, y = step * (place % across) + 0.05, -rise * (place // across) - above - tall
        add_rows(axes, codes, key, (x, y, wide, tall))
        axes.text(x, y + tall + 0.07, "\n".join(titles[place]), weight="bold")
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
            time_label = shortened(key.time.label, int(wide / LETTER))
            for at, text in (x + wide / 2, time_label), (zero + narrow / 2, "Distance"):
                axes.text(at, y - 0.29, text, ha="center", color=MUTED)
    axes.add_collection(LineCollection(scales, colors=RULE, linewidths=0.7), autolim=False)
    axes.add_collection(LineCollection(spreads, colors=MUTED, linewidths=0.9), autolim=False)
    axes.plot(*np.transpose(medians), "o", color=INK, markersize=1.8)
    axes.set(xlim=(0, WIDE), ylim=(-height, 0))
    axes.set_axis_off()
    return canvas
