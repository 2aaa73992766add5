"""The variables of a table, one by one and in pairs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from analysis_lib.arrays import Floats, Indices
from analysis_lib.describe.shape import Moments
from analysis_lib.describe.variables import Box, Distribution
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
from analysis_lib.plots.colours import INK, MUTED, group_colours
from analysis_lib.plots.marks import add_bars, name_rows

_BARS = "#aab4c0"
_SHADES = ("#9dbfdd", "#dbe7f3", "#e9c98b", "#f6ebd3")
_HISTOGRAM_ROWS = 6  # its height, in rows of boxes
_MOST_DOTS = 40


class Histogram(NamedTuple):
    """The little that a picture needs of a variable's distributions."""

    edges: Floats
    shares: Floats
    moments: Moments
    boxes: list[tuple[Box, Floats]]
    """For all rows, then for each cluster: the box, and some of the values beyond its whiskers."""

    @classmethod
    def of(cls, whole: Distribution, clusters: Sequence[Distribution]) -> "Histogram":
        edges = _bin_edges(whole)
        bins = np.split(whole.counts, np.searchsorted(whole.values, edges[1:-1]))
        shares = np.array([each.sum() / whole.n for each in bins])
        return cls(edges, shares, whole.moments, [(x.box, _dots(x)) for x in (whole, *clusters)])


@house_style
def distribution_plot(name: str, histogram: Histogram) -> Canvas:
    """Draw a histogram with its normal curve, over box plots of all rows and of each cluster."""
    edges, shares, (mean, variance, *_), boxes = histogram
    rows = len(boxes)
    canvas, axes = new_plot(SMALL, 0.7 + 0.135 * (_HISTOGRAM_ROWS + rows), "", (0.55, 0.45, 0.2))
    grid = np.linspace(edges[0], edges[-1], 80)
    bell = np.exp(-((grid - mean) ** 2) / variance / 2) / np.sqrt(2 * np.pi * variance)
    bell *= edges[1] - edges[0]
    scale = _HISTOGRAM_ROWS / max(shares.max(), bell.max())
    style = {"facecolors": _BARS, "edgecolors": "white", "linewidths": 0.5}
    add_bars(axes, (edges[:-1], edges[1:]), (0, scale * shares), **style)
    axes.plot(grid, scale * bell, color=INK, linewidth=0.8, linestyle=(0, (3, 2)))
    _draw_boxes(axes, boxes)
    name_rows(axes, -np.arange(1, rows + 1), ["All", *map(str, range(1, rows))], color=MUTED)
    axes.set(ylim=(-rows - 0.7, _HISTOGRAM_ROWS + 0.2), xlabel=shortened(name, 40))
    axes.set_ylabel("Cluster", y=(rows / 2 + 0.2) / (rows + _HISTOGRAM_ROWS + 0.9), labelpad=19)
    axes.spines["left"].set_visible(False)
    _plain_ticks(axes.xaxis)
    canvas.numbers_clusters = True
    return canvas


@house_style
def scatter_plot(
    names: tuple[str, str], points: Floats, labels: Indices, line: tuple[float, float], title: str
) -> Canvas:
    """Draw (n, 2) points in their clusters' colours, and the line of this slope and intercept."""
    canvas, axes = new_plot(SMALL, 2.7, title, (0.72, 0.45, 0.2))
    colours = np.array(group_colours(int(labels.max()) + 1))[labels]
    size, alpha = (16, 0.9) if len(points) < 100 else (7, 0.65)
    axes.scatter(points[:, 0], points[:, 1], s=size, c=colours, alpha=alpha, linewidths=0)
    ends = np.array([points[:, 0].min(), points[:, 0].max()])
    axes.plot(ends, line[0] * ends + line[1], color=INK, linewidth=1)
    axes.set(xlabel=shortened(names[0], 38), ylabel=shortened(names[1], 30))
    _plain_ticks(axes.xaxis)
    _plain_ticks(axes.yaxis)
    return canvas


@house_style
def answers_plot(shares: Mapping[str, Mapping[str, float]]) -> Canvas:
    """Draw a bar for each question, divided among its answers, and name those that have room."""
    labels = [shortened_answer(name, 32) for name in shares]
    left = 0.2 + widest(labels)
    canvas, axes = new_plot(WIDE, 0.56 + 0.23 * len(labels), margins=(left, 0.44, 0.25))
    for row, answers in enumerate(shares.values()):
        widths = np.array(list(answers.values()))
        ends = np.cumsum(widths)
        style = {"facecolors": _SHADES, "edgecolors": "white", "linewidths": 1}
        add_bars(axes, (ends - widths, ends), (row - 0.42, row + 0.42), **style)
        for answer, width, end in zip(answers, widths, ends, strict=True):
            if (room := int(width * (WIDE - left - 0.25) / LETTER)) >= min(len(answer), 5):
                text = shortened(answer, room)
                axes.text(end - width / 2, row + 0.04, text, ha="center", va="center", size=7.5)
    name_rows(axes, range(len(labels)), labels, color=MUTED)
    axes.set_xticks(np.linspace(0, 1, 5), ["0", "25%", "50%", "75%", "100%"])
    axes.set(xlim=(0, 1), ylim=(len(labels) - 0.4, -0.5), xlabel="Share of the answers")
    axes.spines["left"].set_visible(False)
    return canvas


def _bin_edges(whole: Distribution) -> Floats:
    """Return even bins; whole numbers get as many values in each."""
    (low, high), count = whole.ends, int(np.clip(2 * np.cbrt(whole.n), 6, 40))
    if high - low > 1000 or (whole.values % 1).any():
        return np.linspace(low, high, count + 1)
    step = np.ceil((high - low + 1) / max(count, 12))
    return low - 0.5 + step * np.arange((high - low) // step + 2)


def _dots(distribution: Distribution) -> Floats:
    (low, high), values = distribution.box.whiskers, distribution.values
    beyond = values[(values < low) | (values > high)]
    if len(beyond) <= _MOST_DOTS:
        return beyond
    marks = np.linspace(beyond[0], beyond[-1], _MOST_DOTS)
    return beyond[np.unique(np.searchsorted(beyond, marks))]


def _draw_boxes(axes: Axes, boxes: list[tuple[Box, Floats]]) -> None:
    """Draw each part of all the boxes at once: an artist costs more than its strokes."""
    levels, colours = -np.arange(1, len(boxes) + 1), [MUTED, *group_colours(len(boxes) - 1)]
    whiskers, hinges, medians = map(np.array, zip(*(box for box, _ in boxes), strict=True))
    axes.hlines(levels, whiskers[:, 0], whiskers[:, 1], colors=colours, linewidth=0.8)
    axes.hlines(levels, hinges[:, 0], hinges[:, 1], colors=colours, linewidth=6.5)
    counts, beyond = [len(x) for _, x in boxes], np.concatenate([x for _, x in boxes])
    axes.plot(beyond, levels.repeat(counts), "o", color=MUTED, markersize=1.4)
    axes.plot(medians, levels, "o", markerfacecolor="white", color=INK, mew=0.6, markersize=4)


def _plain_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3))
    axis.set_major_formatter(lambda value, _: f"{value:,.9g}".replace("-", "−"))
