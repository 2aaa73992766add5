"""The look that all figures share. Margins are set by hand: automatic layout triples the time."""

import io
import logging
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, ParamSpec, Self, TypeVar
from unicodedata import east_asian_width

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis_lib.plots.colours import INK, MUTED, RULE

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SMALL, WIDE = 3.5, 7.2  # inches: one column of a journal, and two
LETTER = 0.066  # the mean width of a character, in inches
MARKERS = "osD^vPX<>"  # which tell curves apart in black and white
_LEGEND_ROW = 0.19
# Without dates, the same figure gives the same file.
_METADATA = {"svg": ("Date", "Creator", "Format", "Type"), "pdf": ("CreationDate",), "png": ()}
# A letter that the main font lacks comes from the first of these that is installed and has it.
_FALLBACKS = (
    *("DejaVu Sans", "Arial Unicode MS", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("Nirmala UI", "Droid Sans Fallback", "WenQuanYi Zen Hei", "Noto Sans CJK JP"),
    *("Noto Sans Devanagari", "Noto Sans Thai"),
)
_INSTALLED = set(get_font_names())
_STYLE: Any = {
    "font.family": ["sans-serif", *(name for name in _FALLBACKS if name in _INSTALLED)],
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
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 3,
    "svg.fonttype": "none",
    "svg.hashsalt": "typologia",
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    **{f"{axis}tick.{key}": MUTED for axis in "xy" for key in ("color", "labelcolor")},
    **{
        f"{axis}tick.major.{key}": size
        for axis in "xy"
        for key, size in (("size", 2.5), ("width", 0.6))
    },
}


def _is_worth_telling(record: logging.LogRecord) -> bool:
    """Keep matplotlib from saying, even of Latin text, that a fallback font has no bold."""
    message = record.getMessage()
    return "font weight" not in message or not any(name in message for name in _FALLBACKS)


logging.getLogger("matplotlib.font_manager").addFilter(_is_worth_telling)


def house_style(draw: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Draw in our style, leaving the user's own settings as they are."""

    @wraps(draw)
    def styled(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with rc_context(_STYLE):
            return draw(*arguments, **options)

    return styled


class Canvas(Figure):
    """A figure that keeps our style wherever it is shown or saved. Lengths are in inches."""

    draw = house_style(Figure.draw)
    savefig = house_style(Figure.savefig)
    numbers_clusters = False
    """Whether it marks clusters by their numbers, so that a key to their names would help."""

    @classmethod
    def above(cls, legend: Sequence[Any], width: float, height: float) -> Self:
        """Start a figure with that much room above a legend of labelled artists, if any."""
        canvas = cls((width, height))
        if legend:
            canvas.add_legend(legend)
        return canvas

    @house_style
    def add_legend(self, legend: Sequence[Any]) -> None:
        """Lengthen the figure by a legend, and leave all that it holds in place."""
        width, height = self.get_size_inches()
        labels = [shortened(each.get_label(), int(width / LETTER) - 8) for each in legend]
        columns = max(int(width / (0.45 + widest(labels))), 1)
        rows = -(-len(labels) // columns)
        kept = height / (height + _LEGEND_ROW * rows + 0.1)
        for axes in self.axes:
            x, y, wide, tall = axes.get_position(original=True).bounds
            axes.set_position((x, 1 - kept * (1 - y), wide, kept * tall))
        for earlier in self.legends:
            top = earlier.get_bbox_to_anchor().y0 / self.bbox.height
            earlier.set_bbox_to_anchor((0.5, 1 - kept * (1 - top)))
        self.set_figheight(height / kept)
        self.legend(
            legend,
            labels,
            loc="upper center",
            bbox_to_anchor=(0.5, 1 - kept),
            ncols=-(-len(labels) // rows),
            frameon=False,
            borderaxespad=0.2,
            handlelength=1.1,
            handletextpad=0.5,
            columnspacing=1.2,
        )

    def add_key(self, titles: Sequence[str], colours: Sequence[str]) -> None:
        self.add_legend(
            [Patch(facecolor=x, label=y) for x, y in zip(colours, titles, strict=False)]
        )

    def add_area(self, left: float, top: float, width: float, height: float) -> Axes:
        """Add a plotting area, placed from the top left corner."""
        across, down = self.get_size_inches()
        return self.add_axes(
            (left / across, 1 - (top + height) / down, width / across, height / down)
        )

    def as_file(self, format: str) -> bytes:
        """Return the content of an svg, pdf or png file."""
        file = io.BytesIO()
        with warnings.catch_warnings():
            if format == "svg":  # text stays text, so the reader's fonts supply any glyph
                warnings.filterwarnings("ignore", "Glyph .* missing")
            self.savefig(file, format=format, metadata=dict.fromkeys(_METADATA[format]))
        return file.getvalue()

    def svg(self) -> str:
        return self.as_file("svg").decode()

    _repr_svg_ = svg


def new_plot(
    width: float,
    height: float,
    title: str = "",
    margins: tuple[float, float, float] = (0.5, 0.42, 0.15),
    legend: Sequence[Any] = (),
) -> tuple[Canvas, Axes]:
    """Start a figure. `margins` are left, below and right; `legend` holds labelled artists."""
    canvas = Canvas.above(legend, width, height)
    left, below, right = margins
    top = 0.32 if title else 0.12
    axes = canvas.add_area(left, top, width - left - right, height - below - top)
    if title:
        text = shortened(title, int((width - left) / LETTER / 1.1))
        axes.set_title(text, loc="left", pad=8.5, weight="bold", size=9)
    return canvas, axes


def round_ticks(axis: Axis, percent: bool = False) -> None:
    """Mark a few round values, with a line across the plot at each."""
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
    if percent:
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 9):g}%")
    axis.grid(True)


def spaced(places: Sequence[float], gap: float) -> list[float]:
    """Keep the places that lie at least `gap` from all those kept before them."""
    kept: list[float] = []
    for place in places:
        if all(abs(place - other) >= gap for other in kept):
            kept.append(place)
    return kept


def shortened(text: str, most: int) -> str:
    """Make text fit: on one line, with nothing that XML forbids, and of at most `most` letters."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if letters(text) <= most:
        return text
    text = text[: max(most - 1, 0)]
    while text and letters(text) >= most:
        text = text[:-1]
    return text + "…"


def shortened_answer(text: str, most: int) -> str:
    """Make "question: answer" or "question [option]" fit, at the cost of the question first."""
    start = text.rfind(" [") if "]" in text else text.rfind(": ")
    if start < 0 or letters(text) <= most:
        return shortened(text, most)
    question = shortened(text[:start], max(most - letters(text[start:]), most // 3))
    return shortened(question + text[start:], most)


def letters(text: str) -> int:
    """Count the room that text takes, in letters: a Chinese character takes two."""
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def widest(texts: Iterable[str]) -> float:
    """Estimate the width of the longest text, in inches."""
    return LETTER * max(map(letters, texts))


def wrapped(title: str, most: int) -> list[str]:
    """Break a title into at most two lines, after a word or a spell."""
    if letters(title) <= most:
        return [shortened(title, most)] * bool(title)
    fitting = most * len(title) // letters(title)
    end = max(title.rfind(mark, fitting // 3, fitting) for mark in " -") + 1 or fitting
    return [shortened(line.strip(), most) for line in (title[:end], title[end:])]
