"""Names beside the points of a map, none of which covers another or its leader line."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from analysis_lib.arrays import Flags, Floats
from analysis_lib.plots.canvas import LETTER, shortened_answer
from analysis_lib.plots.colours import MUTED

MOST_LABELS = 60
_ATTEMPTS, _MOST_RETRIED = 3, 5
_SIZE, _HEIGHT, _DOT = 7.5, 0.125, 0.03  # points, then inches
_GAPS = (0.045, 0.13, 0.2, 0.28, 0.38, 0.5, 0.65, 0.8)
_ALONG = np.linspace(0, 1, 20)[:, None]  # the places at which a leader line is tested
_TURNS = np.radians([0, 180, 90, 270, 40, 140, 320, 220, 20, 160, 340, 200, 65, 115, 295, 245])
_WAYS = np.c_[np.cos(_TURNS), np.sin(_TURNS)]


def label_points(
    axes: Axes,
    points: Floats,
    names: Sequence[str],
    colours: Sequence[str],
    badges: Floats | None = None,
) -> None:
    """Name points, the first being served first, and keep clear of `badges`.

    A name that finds no room is left out. Call this once the limits of the axes are set.
    """
    to_inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    texts = [shortened_answer(name, 36) for name in names[:MOST_LABELS]]
    spots = to_inches.transform(points)
    taken = np.c_[spots, np.full(spots.shape, _DOT)]
    if badges is not None:
        taken = np.r_[taken, np.c_[to_inches.transform(badges), np.full(badges.shape, 0.11)]]
    frame = to_inches.transform(np.c_[axes.get_xlim(), axes.get_ylim()])
    halves = np.array([[_width(text) / 2, _HEIGHT / 2] for text in texts])
    middle = to_inches.transform([0, 0])
    leaders, to_data = [], to_inches.inverted()
    for at, centre in free_places(spots, halves, taken, frame, middle).items():
        x, y = to_data.transform(centre)
        text = axes.text(x, y, texts[at], size=_SIZE, ha="center", va="center_baseline")
        text.set(color=colours[at], bbox={"fc": "white", "lw": 0, "alpha": 0.75, "pad": 0})
        edge = np.clip(spots[at], centre - halves[at], centre + halves[at])
        if np.linalg.norm(edge - spots[at]) > 0.1:
            leaders.append(to_data.transform([spots[at], edge]))
    axes.add_collection(LineCollection(leaders, colors=MUTED, linewidths=0.4), autolim=False)


def free_places(
    spots: Floats, halves: Floats, taken: Floats, frame: Floats, middle: Floats
) -> dict[int, Floats]:
    """Find the centre of a box near each spot, rather away from the middle, within the frame.

    Boxes are given by half their width and height, after their centre in `taken`. The line from a
    spot to its box crosses no other box or spot.
    """
    order, attempts = list(range(len(halves))), []
    for _ in range(_ATTEMPTS):
        attempts.append(places := _place_in_turn(order, spots, halves, taken, frame, middle))
        if not 0 < len(order) - len(places) <= _MOST_RETRIED:
            break
        order.sort(key=places.__contains__)  # those that found no room now go first
    return max(attempts, key=len)


def _place_in_turn(
    order: list[int], spots: Floats, halves: Floats, taken: Floats, frame: Floats, middle: Floats
) -> dict[int, Floats]:
    places, boxes = {}, np.empty((0, 4))
    for at, half in zip(order, halves[order], strict=True):
        ways = _WAYS[np.argsort(_WAYS @ (spots[at] - middle) < 0, kind="stable")]
        reach = np.clip(2 * ways, -1, 1) * half
        centres = spots[at] + np.concatenate([reach + gap * ways for gap in _GAPS])
        inside = (centres - half >= frame[0]) & (centres + half <= frame[1])
        others = spots[np.abs(spots - spots[at]).max(axis=1) > _DOT]
        obstacles = np.r_[boxes, np.c_[others, np.full(others.shape, _DOT / 1.5)]]
        for centre in centres[inside.all(axis=1) & ~_meet(centres, half, taken)]:
            edge = np.clip(spots[at], centre - half, centre + half)
            line = spots[at] + _ALONG * (edge - spots[at])
            if not _meet(line, 0, obstacles).any():
                places[at], boxes = centre, np.vstack([boxes, np.r_[centre, half]])
                taken = np.vstack([taken, boxes[-1], np.c_[line, np.full(line.shape, 0.01)]])
                break
    return places


def _meet(centres: Floats, half: Floats | float, boxes: Floats) -> Flags:
    """Tell, for a box of this size at each centre, whether it overlaps any of `boxes`."""
    across, up = (
        np.abs(centres[:, [at]] - boxes[:, at]) < (half + boxes[:, 2:])[:, at] for at in (0, 1)
    )
    return np.any(across & up, axis=1)


def _width(text: str) -> float:
    """Estimate, in inches: the reader's own font will draw the text."""
    letters = sum(
        0.5 if x in "iljtfrI.,:'()- " else 1.4 if x.isupper() or x in "mw" or x > "\u2e7f" else 1
        for x in text
    )
    return 0.03 + letters * LETTER * _SIZE / 8.5
