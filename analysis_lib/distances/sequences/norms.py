"""Normalisations, which set a distance against the lengths of the two sequences."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, Matrix, ratio
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.errors import InputError, look_up

Norm = Literal["none", "auto", "maxlength", "gmean", "maxdist", "yujian_bo"]

_ROUNDING = 1e-6


class Bounds(NamedTuple):
    """The most that a position can cost."""

    indel: float
    """To insert it. A sequence's size is its length times this."""
    pair: float
    """To edit it into a position of the other sequence."""
    surplus: float
    """When the other sequence has run out."""


def edit_bounds(norm: Norm, substitution: float, indel: float) -> Bounds:
    """Bound an edit distance by its largest costs, as TraMineR does."""
    return Bounds(indel, 2 * indel if norm == "yujian_bo" else min(substitution, 2 * indel), indel)


def resolved(norm: Norm, auto: Norm) -> Norm:
    """Check the name of a normalisation, and put a method's own in the place of "auto"."""
    look_up(dict.fromkeys(["none", "auto", *_FORMULAS]), norm, "norm")
    return auto if norm == "auto" else norm


# Each takes the distances, the largest that they could be, and the sizes of the two sequences.
_FORMULAS: dict[str, Callable[..., Floats]] = {
    "maxlength": lambda d, most, x, y: ratio(d, np.maximum(x, y), 0),
    "gmean": lambda d, most, x, y: (d > 0) * (1 - ratio(most - d, 2 * np.sqrt(x * y), 0)),
    "maxdist": lambda d, most, x, y: ratio(d, most, 0),
    "yujian_bo": lambda d, most, x, y: ratio(2 * d, d + most, 0),
}


def normalised(raw: Measure, norm: Norm, lengths: Indices, bounds: Bounds) -> Measure:
    """Wrap a measure in a resolved normalisation. Computing a negative distance raises an error."""
    if norm == "none":
        return raw
    equally_long = lengths.min() == lengths.max()

    def between(rows: Selection, columns: Selection) -> Matrix:
        m, n = (lengths[0], lengths[0]) if equally_long else (lengths[rows, None], lengths[columns])
        most = np.abs(m - n) * bounds.surplus + np.minimum(m, n) * bounds.pair
        distances = raw.between(rows, columns) * float(raw.unit)
        block = _FORMULAS[norm](distances, most, m * bounds.indel, n * bounds.indel)
        if (lowest := block.min(initial=0)) < -_ROUNDING:
            raise InputError(
                f"The {norm} normalisation makes some distances negative, such as {lowest:.2g}. "
                "Use maxlength, maxdist or yujian_bo.",
                "norm",
            )
        return np.maximum(block, 0, out=block)

    return Measure(between)
