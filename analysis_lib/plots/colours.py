"""Colours that stay apart for colour-blind readers, however many are needed."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from analysis_lib.arrays import Floats

INK, MUTED, RULE, ACCENT = "#1d2530", "#66707d", "#dfe3e8", "#b4232a"
MISSING_COLOUR = "#d9d9d9"
ABOVE, BELOW = "#c8553d", "#2f6db0"  # the mean of all the cases
# Okabe and Ito's colours for states, and Paul Tol's for clusters and curves.
STATE_SEEDS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#f0e442", "#d55e00")
GROUP_SEEDS = ("#332288", "#cc6677", "#44aa99", "#ddaa33", "#117733", "#88ccee", "#882255")
# A further channel has a family of its own: the last seeds of the first clash when they are alone.
CHANNEL_SEEDS = ("#5b4a8a", "#cdb399", "#9c4646", "#b2c8f4", "#6e7186", "#f4c870", "#2f6b5e")
_RAMP = ("#fbeb8f", "#8fd3a0", "#35a7b8", "#2f6db0", "#4b2e83")  # from light to dark
_NEAR_BLACK = 0.5  # lightness in Oklab
_MOST_CHROMA = 0.13  # the most unlike colours of all are garish

# Normal sight, protanopia, deuteranopia and tritanopia (Machado, Oliveira and Fernandes 2009).
_SIGHTS = np.array(
    [
        np.eye(3),
        [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
        [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
        [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
    ]
)
# From linear RGB to Ottosson's Oklab, where equal distances look equally different.
_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_TO_OKLAB = np.array(
    [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
)


def as_rgb(colours: Sequence[str]) -> np.ndarray:
    """Return (colours, 3) bytes for colours written as #rrggbb."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def as_seen(colours: Sequence[str]) -> Floats:
    """Return (sights, colours, 3) coordinates in Oklab."""
    rgb = as_rgb(colours) / 255
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return np.cbrt(np.clip(linear @ _SIGHTS.transpose(0, 2, 1), 0, 1) @ _TO_CONES.T) @ _TO_OKLAB.T


def palette(given: Sequence[str | None], seeds: Sequence[str] = STATE_SEEDS) -> list[str]:
    """Fill the gaps in a list of colours: with the seeds, then with calm ones unlike the rest."""
    taken = ["#ffffff", MISSING_COLOUR, *filter(None, given)]
    candidates = [*seeds]
    if len(given) > len(seeds) or any(given):
        candidates += ["#" + bytes(rgb).hex() for rgb in product(range(24, 249, 22), repeat=3)]
    seen = as_seen(candidates)
    is_calm = np.linalg.norm(seen[0, :, 1:], axis=1) <= _MOST_CHROMA
    is_calm[: len(seeds)] = True

    def gaps_to(colour: str) -> Floats:
        gaps = np.linalg.norm(seen - (own := as_seen([colour])), axis=2).min(axis=0)
        # In thin bands and in print, dark colours look alike whatever their hue.
        are_dark = np.maximum(seen[0, :, 0], own[0, 0, 0]) < _NEAR_BLACK
        are_dark[: len(seeds)] = False  # which were designed to go together
        return gaps * ~are_dark

    gaps = np.min([gaps_to(colour) for colour in taken], axis=0) * is_calm
    colours = []
    for colour in given:
        if colour is None:
            free_seeds = np.flatnonzero(gaps[: len(seeds)] > 0.05)
            colour = candidates[free_seeds[0] if len(free_seeds) else int(gaps.argmax())]
            gaps = np.minimum(gaps, gaps_to(colour))
        colours.append(colour)
    return colours


def shaded(colour: str, amount: float) -> str:
    """Mix a colour with white by some amount up to 1, or with black by a negative one."""
    mixed = as_rgb([colour])[0] * (1 - abs(amount)) + 255 * max(amount, 0)
    return "#" + mixed.round().astype(np.uint8).tobytes().hex()


def ordered_palette(given: Sequence[str | None]) -> list[str]:
    """Fill the gaps in the colours of ranked states, from light to dark."""
    places, anchors = np.linspace(0, 1, len(given)), np.linspace(0, 1, len(_RAMP))
    ramp = np.column_stack([np.interp(places, anchors, each) for each in as_rgb(_RAMP).T])
    made = ("#" + bytes(rgb).hex() for rgb in ramp.round().astype(np.uint8))
    return [own or colour for own, colour in zip(given, made, strict=True)]


def group_colours(count: int) -> list[str]:
    """Return the colours of clusters, or of curves. The first ones never change."""
    return list(_group_palette(count))


@cache
def _group_palette(count: int) -> tuple[str, ...]:
    return tuple(palette([None] * count, GROUP_SEEDS))


def ink_on(background: str) -> str:
    """Return the colour in which text can be read on another."""
    return INK if as_rgb([background])[0] @ [0.299, 0.587, 0.114] > 135 else "#fff"
