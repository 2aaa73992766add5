"""The clusters on a slide: their sizes, and a card for each."""

from collections.abc import Sequence
from textwrap import wrap

import numpy as np
from matplotlib.patches import Rectangle

from analysis_lib.arrays import Floats
from analysis_lib.plots.canvas import LETTER, WIDE, Canvas, house_style, shortened, widest, wrapped
from analysis_lib.plots.colours import ABOVE, BELOW, MUTED, RULE, group_colours

CARDS_ON_A_SLIDE = 6
_SLIDE = 9 / 16
_NARROW = 3.15  # inches: a card of three across, with which the slide still fits the report's page

Bar = tuple[str, float, str, str]
"""A trait's name, its length from -1 to 1, its value, and that of all the cases."""


@house_style
def sizes_plot(titles: Sequence[str], shares: Floats, notes: Sequence[str]) -> Canvas:
    """Draw each cluster's share as a bar, with its note at the end."""
    labels = [shortened(title, 48) for title in titles]
    left, height = (
        widest(labels) + 0.3,
        max(min(0.42 * len(labels), WIDE * _SLIDE - 0.2), 0.17 * len(labels)),
    )
    canvas = Canvas((WIDE, height + 0.2))
    axes = canvas.add_area(left, 0.1, WIDE - left - widest(notes) - 0.15, height)
    axes.barh(np.arange(len(labels)), shares, 0.68, color=group_colours(len(labels)))
    axes.set(xlim=(0, shares.max()), ylim=(len(labels) - 0.5, -0.5))
    axes.set_axis_off()
    gap = 0.015 * shares.max()
    for place, (label, share, note) in enumerate(zip(labels, shares, notes, strict=True)):
        axes.text(-gap, place, label, ha="right", va="center")
        axes.text(share + gap, place, note, va="center", color=MUTED)
    return canvas


@house_style
def cards_plot(cards: Sequence[tuple[str, str, str, Sequence[Bar]]]) -> Canvas:
    """Draw up to six cards, each from its title, its note, its colour and its bars."""
    across, wide = (2, WIDE / 2) if len(cards) <= 4 else (3, _NARROW)
    width, tall = across * wide, WIDE * _SLIDE / 2
    canvas = Canvas((width, height := -(-len(cards) // across) * tall))
    axes = canvas.add_area(0, 0, width, height)
    axes.set(xlim=(0, width), ylim=(height, 0))
    named, reach = (1.72, 0.36) if across == 2 else (1.62, 0.21)  # room for names, and for a bar
    axes.set_axis_off()

    def box(x: float, y: float, width: float, height: float, colour: str) -> None:
        axes.add_artist(Rectangle((x, y), width, height, facecolor=colour, linewidth=0))

    titles = [wrapped(card[0], int((wide - 0.2) / LETTER / 1.05)) for card in cards]
    second_line = 0.14 * (max(map(len, titles)) > 1)
    for place, (_, note, colour, bars) in enumerate(cards):
        x, y = wide * (place % across) + 0.1, tall * (place // across) + 0.08
        box(x, y, wide - 0.2, 0.04, colour)
        axes.text(x, y + 0.1, "\n".join(titles[place]), weight="bold", va="top", linespacing=1.1)
        y += second_line
        axes.text(x, y + 0.37, note, color=MUTED, size=8)
        middle, step = x + named + reach + 0.07, 0.28 - second_line / 5
        box(middle - 0.004, y + 0.46, 0.008, step * len(bars), RULE)
        for line, (name, length, value, overall) in enumerate(bars):
            at = y + 0.46 + step * (line + 0.5)
            text = "\n".join(wrap(shortened(name, 58), 30, max_lines=2, placeholder="…"))
            axes.text(x + named, at, text, ha="right", va="center", size=8, linespacing=0.95)
            box(middle, at - 0.06, reach * length, 0.12, ABOVE if length > 0 else BELOW)
            axes.text(middle + reach + 0.05, at, f"{value} vs {overall}", va="center", size=8)
    return canvas
