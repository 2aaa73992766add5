"""The look that all figures share. Margins are set by hand: automatic layout triples the time."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis_lib.arrays import Floats, Indices
from analysis_lib.plots.colours import INK, MUTED, RULE

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SMALL, WIDE = 3.5, 7.2  # inches: one column of a journal, and two
LETTER = 0.066  # the mean width of a character, in inches
_LEGEND_ROW = 0.19
_STYLE: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 3,
    "svg.fonttype": "none",
    "svg.hashsalt": "typologia",
    "pdf.fonttype": 42,
    **{f"{axis}tick.{key}": MUTED for axis in "xy" for key in ("color", "labelcolor")},
    **{
        f"{axis}tick.major.{key}": size
        for axis in "xy"
        for key, size in (("size", 2.5), ("width", 0.6))
    },
}


def house_style(draw: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Draw in our style, leaving the user's own settings as they are."""

    @wraps(draw)
    def styled(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with rc_context(_STYLE):
            return draw(*arguments, **options)

    return styled


class Canvas(Figure):
    """A figure with a title above, one plotting area, and perhaps a legend below."""

    body: float
    """The height above the legend, in inches. A page with a legend of its own shows only this."""

    def _repr_svg_(self) -> str:
        return self.svg()

    @house_style
    def svg(self) -> str:
        text = io.StringIO()
        with warnings.catch_warnings():  # text stays text, so the reader's fonts supply any glyph
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.savefig(
                text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
            )
        return text.getvalue()


def new_plot(
    width: float,
    height: float,
    title: str = "",
    margins: tuple[float, float, float] = (0.5, 0.42, 0.15),
    legend: Sequence[Any] = (),
) -> tuple[Canvas, Axes]:
    """Start a figure. `margins` are left, below and right; `legend` holds labelled artists."""
    labels = [shortened(each.get_label(), int(width / LETTER) - 8) for each in legend]
    columns = max(int(width / (0.45 + LETTER * max(map(len, labels), default=0))), 1)
    rows = -(-len(labels) // columns)
    full = height + (_LEGEND_ROW * rows + 0.1 if rows else 0)
    canvas = Canvas((width, full))
    canvas.body = height
    left, below, right = margins
    top = 0.32 if title else 0.12
    box = left / width, (full - height + below) / full
    axes = canvas.add_axes((*box, 1 - (left + right) / width, (height - below - top) / full))
    if title:
        text = shortened(title, int((width - left) / LETTER / 1.12))
        canvas.text(left / width, 1 - 0.2 / full, text, weight="bold", size=9)
    if legend:
        canvas.legend(
            legend,
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, 1 - height / full),
            ncols=-(-len(labels) // rows),
            frameon=False,
            borderaxespad=0.2,
            handlelength=1.1,
            handletextpad=0.5,
            columnspacing=1.2,
        )
    return canvas, axes


def shortened(text: str, most: int) -> str:
    """Make text fit: on one line, with nothing that XML forbids, and of at most `most` letters."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else text[: most - 1] + "…"


def by_weight(weights: Floats, count: int) -> Indices:
    """Return the item under each of `count` even marks along items as long as their weights."""
    ends = np.cumsum(weights)
    return np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1])
