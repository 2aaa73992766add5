"""Maps on two axes, at the same scale on both so that distances can be read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Ellipse
from matplotlib.ticker import MaxNLocator

from analysis_lib.arrays import Floats, Indices
from analysis_lib.plots.canvas import WIDE, Canvas, house_style, new_plot
from analysis_lib.plots.colours import INK, MUTED, RULE, group_colours, ink_on
from analysis_lib.plots.labels import MOST_LABELS, label_points
from analysis_lib.sampling.weighted import by_weight

Plane = tuple[int, int]
"""The axes across and up, from 0."""

MOST_DOTS, MOST_ELLIPSES = 1500, 12
_BADGE, _ROOM_FOR_NAMES = 0.19, 0.9  # inches across
_MARGINS = 0.58, 0.44, 0.12
_TALLEST, _CIRCLE = 5.0, 4.7  # inches: a map's height, and the width of a correlation circle
_MARKERS = "os^Dv"
_HALF_OF_A_NORMAL = 1.1774  # deviations: the ellipse that holds half of a normal cloud


class Layer(NamedTuple):
    """Named points of one sort. Where room is short, the most `important` are named."""

    title: str
    names: Sequence[str]
    coordinates: Floats
    important: Floats
    colour: str
    marker: str = "o"
    hollow: bool = False
    most: int = MOST_DOTS
    """How many of them are drawn."""


@house_style
def cluster_map(
    coordinates: Floats,
    labels: Indices,
    weights: Floats,
    shares: Floats,
    names: Sequence[str] = (),
    plane: Plane = (0, 1),
) -> Canvas:
    """Draw rows on two axes, whose `shares` of the inertia title them, by cluster.

    Up to `MOST_LABELS` rows are shown with their `names`. More have an ellipse around the middle
    half of each cluster, and beyond `MOST_DOTS` they are sampled by weight. Hollow rows weigh 0.
    """
    points, k = _on(plane, coordinates), int(labels.max()) + 1
    shown = np.arange(len(points))
    if len(points) > MOST_DOTS:
        order = np.argsort(points[:, 0])
        shown = np.unique(order[by_weight(weights[order], MOST_DOTS)])
    is_small, colours = len(points) <= MOST_LABELS, group_colours(k)
    canvas, axes = _new_map(points[shown], shares, plane)
    size = float(np.clip(48 / len(shown) ** 0.42, 2.4, 5.5))
    centres = {}
    for cluster, colour in enumerate(colours):
        own, members = shown[labels[shown] == cluster], np.flatnonzero(labels == cluster)
        style: dict[str, Any] = {"marker": _MARKERS[cluster % 5], "color": colour, "ms": size}
        axes.plot(*points[own[weights[own] > 0]].T, ls="", mew=0, alpha=size / 7.5 + 0.25, **style)
        if len(hollow := own[weights[own] == 0]):
            axes.plot(*points[hollow].T, ls="", mew=0.7, mfc="none", **style)
        if k == 1 or not weights[members].any():
            continue
        centre = centres[cluster] = np.average(points[members], axis=0, weights=weights[members])
        if is_small:
            spokes = np.stack(np.broadcast_arrays(points[members], centre, np.nan), axis=1)
            axes.plot(*spokes.reshape(-1, 2).T, color=colour, lw=0.6, alpha=0.35, zorder=1)
        elif k <= MOST_ELLIPSES:
            axes.add_artist(_ellipse(points[members], weights[members], centre, colour))
    places = _apart(axes, list(centres.values()), points if is_small else points[:0])
    for cluster, place in zip(centres, places, strict=True):
        _badge(axes, place, cluster + 1, colours[cluster])
    if is_small and len(names):
        label_points(axes, points, names, [INK] * len(points), places)
    canvas.numbers_clusters = True
    return canvas


@house_style
def points_map(layers: Sequence[Layer], shares: Floats, plane: Plane = (0, 1)) -> Canvas:
    """Draw categories, or the rows and columns of a table."""
    layers = [_flat(layer, plane) for layer in layers if len(layer.names)]
    points = np.concatenate([layer.coordinates for layer in layers])
    canvas, axes = _new_map(points, shares, plane, _legend(layers))
    for layer in layers:
        axes.plot(*layer.coordinates.T, **_style(layer))
    _name(axes, layers)
    return canvas


@house_style
def correlation_circle(layers: Sequence[Layer], shares: Floats, plane: Plane = (0, 1)) -> Canvas:
    """Draw variables by their correlations with two axes."""
    layers = [_flat(layer, plane) for layer in layers if len(layer.names)]
    corners = np.array([[-0.92, -0.92], [0.92, 0.92]])
    canvas, axes = _new_map(corners, shares, plane, _legend(layers), _CIRCLE)
    axes.add_artist(Circle((0, 0), 1, fill=False, color=MUTED, lw=0.7))
    axes.add_artist(Circle((0, 0), 0.5**0.5, fill=False, color=RULE, lw=0.8, ls=(0, (4, 3))))
    for layer in layers:
        rays = np.stack(np.broadcast_arrays(layer.coordinates, 0, np.nan), axis=1).reshape(-1, 2)
        axes.plot(*rays.T, color=layer.colour, lw=0.7, alpha=0.4, ls="--" if layer.hollow else "-")
        axes.plot(*layer.coordinates.T, **_style(layer))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([-1, -0.5, 0, 0.5, 1])
    _name(axes, layers)
    return canvas


def _on(plane: Plane, coordinates: Floats) -> Floats:
    """Take two axes; where the data have only one, the second is flat."""
    flat = np.zeros(len(coordinates))
    return np.transpose([coordinates[:, at] if at < coordinates.shape[1] else flat for at in plane])


def _flat(layer: Layer, plane: Plane) -> Layer:
    kept = np.argsort(-layer.important, kind="stable")[: layer.most]
    return layer._replace(
        names=[layer.names[at] for at in kept],
        coordinates=_on(plane, layer.coordinates[kept]),
        important=layer.important[kept],
    )


def _style(layer: Layer) -> dict[str, Any]:
    size = 4.5 if len(layer.names) <= MOST_LABELS else 2.8
    face = "white" if layer.hollow else layer.colour
    return {"ls": "", "marker": layer.marker, "color": layer.colour, "mfc": face, "ms": size}


def _legend(layers: Sequence[Layer]) -> list[Line2D]:
    return [Line2D([], [], label=x.title, **_style(x)) for x in layers if len(layers) > 1]


def _name(axes: Axes, layers: Sequence[Layer]) -> None:
    """Serve the layers in turns, so that a crowded one leaves room for the others."""
    order = np.argsort([at for x in layers for at in range(len(x.names))], kind="stable")
    names = [(name, layer.colour) for layer in layers for name in layer.names]
    texts, colours = zip(*(names[at] for at in order), strict=True)
    label_points(axes, np.concatenate([x.coordinates for x in layers])[order], texts, colours)


def _new_map(
    points: Floats,
    shares: Floats,
    plane: Plane,
    legend: Sequence[Any] = (),
    across: float = WIDE,
) -> tuple[Canvas, Axes]:
    """Frame some points and the origin, in a figure as tall and as wide as they need."""
    low, high = np.minimum(points.min(axis=0), 0), np.maximum(points.max(axis=0), 0)
    spans = np.maximum(high - low, 1e-3 * (high - low).max() or 1) * [1.22, 1.18]
    width = across - _MARGINS[0] - _MARGINS[2]
    height = float(np.clip(width * spans[1] / spans[0], 2.2, _TALLEST))
    width = min(max(_ROOM_FOR_NAMES + height * spans[0] / spans[1], 4), width)
    across = width + _MARGINS[0] + _MARGINS[2]
    canvas, axes = new_plot(across, height + _MARGINS[1] + 0.12, "", _MARGINS, legend)
    halves = (spans / [width, height]).max() * np.array([width, height]) / 2
    xlim, ylim = np.c_[(low + high) / 2 - halves, (low + high) / 2 + halves]
    axes.set(xlim=xlim, ylim=ylim)
    for at, axis in zip(plane, (axes.xaxis, axes.yaxis), strict=True):
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        if at < len(shares):
            axis.set_label_text(f"Axis {at + 1} ({shares[at]:.1%})")
        else:
            axis.set_ticks([])
    for line in (axes.axhline, axes.axvline):
        line(0, color=RULE, lw=0.9, zorder=0)
    return canvas, axes


def _ellipse(points: Floats, weights: Floats, centre: Floats, colour: str) -> Ellipse:
    gaps = points - centre
    variances, vectors = np.linalg.eigh((gaps.T * weights) @ gaps / weights.sum())
    width, height = 2 * _HALF_OF_A_NORMAL * np.sqrt(np.maximum(variances, 0))
    angle = np.degrees(np.arctan2(vectors[1, 0], vectors[0, 0]))
    return Ellipse(tuple(centre), width, height, angle=angle, fc=colour + "22", ec=colour, zorder=3)


def _apart(axes: Axes, centres: list[Floats], points: Floats) -> Floats:
    """Move badges as little as will keep them off one another, and off some points."""
    to_inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    turns = np.radians(np.arange(45, 405, 30))
    ring = np.c_[np.cos(turns), np.sin(turns)]
    moves = np.vstack([[0, 0], *(ring * _BADGE * far for far in (0.35, 0.7, 1.05, 1.5))])
    taken, room = to_inches.transform(points), [0.68 * _BADGE] * len(points)
    for centre in centres:
        places = to_inches.transform(centre) + moves
        is_free = (np.linalg.norm(places[:, None] - taken, axis=2) >= room).all(axis=1)
        taken, room = np.vstack([taken, places[is_free.argmax()]]), [*room, _BADGE]
    return to_inches.inverted().transform(taken[len(points) :])


def _badge(axes: Axes, centre: Floats, number: int, colour: str) -> None:
    ink = ink_on(colour)
    axes.plot(*centre, marker="o", ms=72 * _BADGE, color=colour, mec="white", mew=1, zorder=4)
    style: dict[str, Any] = {"weight": "bold", "ha": "center", "va": "center_baseline", "zorder": 5}
    axes.text(centre[0], centre[1], str(number), color=ink, size=8 if number < 10 else 7, **style)
