"""Names beside the points of a map, none of which covers another."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import LETTER, shortened
from analysis_lib.plots.colours import MUTED

MOST_LABELS = 60
_SIZE, _HEIGHT, _DOT = 7.5, 0.125, 0.03  # points, then inches
_GAPS = (0.045, 0.13, 0.24, 0.38, 0.55)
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
    texts = [shortened(name, 28) for name in names[:MOST_LABELS]]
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
        axes.text(x, y, texts[at], size=_SIZE, color=colours[at], ha="center", va="center_baseline")
        edge = np.clip(spots[at], centre - halves[at], centre + halves[at])
        if np.linalg.norm(edge - spots[at]) > 0.1:
            leaders.append(to_data.transform([spots[at], edge]))
    axes.add_collection(LineCollection(leaders, colors=MUTED, linewidths=0.4), autolim=False)


def free_places(
    spots: Floats, halves: Floats, taken: Floats, frame: Floats, middle: Floats
) -> dict[int, Floats]:
    """Find the centre of a box near each spot, rather away from the middle, within the frame.

    Boxes are given by half their width and height, after their centre in `taken`.
    """
    places = {}
    for at, half in enumerate(halves):
        ways = _WAYS[np.argsort(_WAYS @ (spots[at] - middle) < 0, kind="stable")]
        reach = np.clip(2 * ways, -1, 1) * half
        centres = spots[at] + np.concatenate([reach + gap * ways for gap in _GAPS])
        overlaps = np.abs(centres[:, None] - taken[:, :2]) < half + taken[:, 2:]
        inside = (centres - half >= frame[0]) & (centres + half <= frame[1])
        if (free := inside.all(axis=1) & ~overlaps.all(axis=2).any(axis=1)).any():
            places[at] = centres[free.argmax()]
            taken = np.vstack([taken, np.r_[places[at], half]])
    return places


def _width(text: str) -> float:
    """Estimate, in inches: the reader's own font will draw the text."""
    letters = sum(
        0.5 if x in "iljtfrI.,:'()- " else 1.4 if x.isupper() or x in "mw" or x > "\u2e7f" else 1
        for x in text
    )
    return 0.03 + letters * LETTER * _SIZE / 8.5
