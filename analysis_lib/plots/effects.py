"""Effects, adjusted means and shares, as dots on the whiskers of their intervals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import (
    LETTER,
    MARKERS,
    WIDE,
    Canvas,
    house_style,
    new_plot,
    round_ticks,
    shortened,
    shortened_answer,
    widest,
    wrapped,
)
from analysis_lib.plots.colours import INK, MUTED, RULE, group_colours
from analysis_lib.plots.marks import name_rows

_LINE, _GAP, _NARROWEST, _WIDEST = 0.21, 0.22, 1.35, 2.2  # inches
_THICK, _THIN = 2.6, 0.9


@house_style
def panels_plot(
    clusters: Mapping[int, str],
    rows: Sequence[str],
    values: Floats,
    measure: str,
    are_effects: bool,
) -> Canvas:
    """Draw a panel for each cluster, given by its label and its name, on one scale.

    `values` are (clusters, rows, 5): an estimate, its interval, and its refitted one or NaN.
    """
    labels = [shortened_answer(row, 34) for row in rows]
    left = 0.2 + widest(labels)
    titles, colours = _titles_and_colours(clusters)
    width = np.clip(1.05 * widest(titles) + 0.1, _NARROWEST, _WIDEST)
    tiers = -(-len(clusters) // int((WIDE - left) / width))
    across = -(-len(clusters) // tiers)
    step, tall = (WIDE - left) / across, _LINE * (len(rows) + 0.4)
    legend = _key(values, are_effects)
    headings = [wrapped(title, int((step - 0.1) / LETTER / 1.05)) for title in titles]
    above = 0.15 * (1 + max(map(len, headings)))
    canvas = Canvas.above(legend, WIDE, (rise := above + tall + 0.32) * tiers + 0.2)
    low, high = min(np.nanmin(values), 0), max(np.nanmax(values), 0)
    room = 0.05 * (high - low) or 1
    for place, (heading, colour) in enumerate(zip(headings, colours, strict=True)):
        tier, column = divmod(place, across)
        axes = canvas.add_area(left + column * step, above + tier * rise, step - _GAP, tall)
        _whiskers(axes, values[place], np.arange(len(rows)), colour, "o", are_effects)
        axes.set_title("\n".join(heading), loc="left", size=8.5, weight="bold", pad=5)
        axes.set(xlim=(low - room * are_effects, high + room), ylim=(len(rows) - 0.3, -0.7))
        named = labels * (column == 0)
        name_rows(axes, range(len(named)), named)
        axes.spines["left"].set_visible(False)
        axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
        axes.hlines(range(len(rows)), low - room, high + room, RULE, linewidth=0.5, zorder=0)
        round_ticks(axes.xaxis, percent=not are_effects)
        axes.xaxis.set_major_locator(MaxNLocator(int(3 * step), steps=[1, 2, 2.5, 5, 10]))
    bottom = 1 - (rise * tiers + 0.1) / canvas.get_size_inches()[1]
    canvas.text((left + WIDE) / 2 / WIDE, bottom, measure, ha="center", color=MUTED)
    return canvas


@house_style
def means_plot(
    clusters: Mapping[int, str], readings: Mapping[str, Floats], measure: str, percent: bool
) -> Canvas:
    """Draw each cluster's mean under several readings, each as (clusters, 5) values."""
    titles, colours = _titles_and_colours(clusters)
    lines = [wrapped(title, 32) for title in titles]
    labels = ["\n".join(each) for each in lines]
    marks = dict(zip(readings, MARKERS, strict=False))
    legend = [Line2D([], [], color=INK, marker=x, ms=5, lw=0, label=n) for n, x in marks.items()]
    legend += _key(np.array(list(readings.values())), False)
    margins = 0.2 + max(map(widest, lines)), 0.45, 0.25
    canvas, axes = new_plot(WIDE, 0.6 + 0.5 * len(clusters), "", margins, legend)
    for at, (name, values) in enumerate(readings.items()):
        places = np.arange(len(clusters)) + 0.24 * (at - (len(readings) - 1) / 2)
        _whiskers(axes, values, places, colours, marks[name], False)
    name_rows(axes, range(len(clusters)), labels)
    axes.set(ylim=(len(clusters) - 0.45, -0.55), xlabel=shortened(measure, 70))
    round_ticks(axes.xaxis, percent)
    return canvas


def _titles_and_colours(clusters: Mapping[int, str]) -> tuple[list[str], list[str]]:
    colours = group_colours(max(clusters) + 1)
    return [f"{n + 1}. {name}" for n, name in clusters.items()], [colours[n] for n in clusters]


def _whiskers(
    axes: Axes, values: Floats, places: np.ndarray, colours: Any, marker: str, are_effects: bool
) -> None:
    for ends, width in (values[:, 3:], _THIN), (values[:, 1:3], _THICK):
        lines = np.dstack([ends, np.column_stack([places, places])])
        axes.add_collection(LineCollection(list(lines), colors=colours, linewidths=width))
    widest_ends = np.where(np.isnan(values[:, 3:]), values[:, 1:3], values[:, 3:])
    is_open = (widest_ends.prod(axis=1) <= 0) & are_effects
    fills = np.where(is_open, "white", colours).tolist()
    axes.scatter(values[:, 0], places, 26, fills, marker=marker, edgecolors=colours, zorder=3)


def _key(values: Floats, are_effects: bool) -> list[Line2D]:
    lines: dict[str, dict] = {"95% interval": {"lw": _THICK}}
    if not np.isnan(values[..., 3]).all():
        lines = {"95%, clusters as given": {"lw": _THICK}, "95%, refitted": {"lw": _THIN}}
    if are_effects:
        lines["Could be 0"] = {"lw": 0, "marker": "o", "ms": 5, "mfc": "white"}
    return [Line2D([], [], color=INK, label=label, **style) for label, style in lines.items()]
