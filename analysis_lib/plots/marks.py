"""Marks that several figures share. Each is drawn the quick way: ticks and patches cost most."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import StepPatch
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import spaced

_LABEL_GAP = 0.07  # inches


def add_bars(axes: Axes, across: tuple[Any, Any], up: tuple[Any, Any], **style: Any) -> None:
    """Draw rectangles between some left and right ends, and some bottoms and tops."""
    left, right, bottom, top = (np.ravel(each) for each in np.broadcast_arrays(*across, *up))
    corners = np.array([[left, left, right, right], [bottom, top, top, bottom]]).T
    style.setdefault("linewidths", 0)
    axes.add_collection(PolyCollection(list(corners), **style))


def add_steps(axes: Axes, heights: ArrayLike, edges: ArrayLike, colour: str, **style: Any) -> None:
    """Fill the area under a staircase. The limits of the axes do not follow it."""
    axes.add_artist(StepPatch(heights, edges, color=colour, linewidth=0, **style))


def name_rows(axes: Axes, places: Iterable[Any], names: Iterable[str], **style: Any) -> None:
    """Write names to the left of a plot, in place of its ticks."""
    axes.set_yticks([])
    x = -_LABEL_GAP * axes.figure.dpi / axes.bbox.width
    style |= {"ha": "right", "va": "center", "transform": axes.get_yaxis_transform()}
    for y, name in zip(places, names, strict=True):
        axes.text(x, y, name, **style)


def number_clusters(axes: Axes, middles: Floats, gap: float, **style: Any) -> None:
    """Mark each cluster below its middle, unless that is NaN or too near an earlier one."""
    numbers = {middle: str(n) for n, middle in enumerate(middles, 1) if not np.isnan(middle)}
    ticks = spaced(list(numbers), gap)
    axes.set_xticks(ticks, [numbers[tick] for tick in ticks], **style)
