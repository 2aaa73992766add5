"""The kinds of array that the library passes around, and small operations on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Codes = NDArray[np.int16]
"""States or categories by number; -1 where there is none."""
Matrix = NDArray[Any]
"""Distances in ticks of a unit: 16- or 32-bit unsigned integers, or doubles."""

TIE = 1e-11
"""Sums this close, relatively, are tied: rounding must not decide what the data leave open."""


def first_minimum(values: Floats) -> int:
    """Return the first position whose value is the smallest, up to rounding."""
    lowest = values.min()
    return int(np.argmax(values <= lowest + TIE * abs(lowest)))


def decreasing_order(values: NDArray[Any]) -> Indices:
    """Sort positions from the largest value to the smallest; ties keep their order."""
    order = np.argsort(-values, kind="stable")
    ranked = values[order]
    drops = np.zeros(len(order), bool)
    drops[1:] = ranked[:-1] - ranked[1:] > TIE * np.abs(ranked[:-1])
    return order[np.lexsort((order, drops.cumsum()))]


def distinct_codes(codes: Indices) -> tuple[Indices, Indices]:
    """Do as `np.unique` with its inverse, but without a sort if the codes, from 0, are dense."""
    if (count := codes.max(initial=0) + 1) > 16 * len(codes):
        return np.unique(codes, return_inverse=True)
    occurs = np.zeros(count, bool)
    occurs[codes] = True
    found, places = np.flatnonzero(occurs), np.empty(count, np.intp)
    if len(found) == count:
        return found, codes.astype(np.intp)
    places[found] = np.arange(len(found))
    return found, places[codes]


def ratio(numerator: Any, denominator: Any, undefined: float = np.nan) -> Floats:
    """Divide, giving `undefined` where the denominator is zero."""
    result = np.full(np.broadcast(numerator, denominator).shape, undefined, np.float64)
    return np.divide(numerator, denominator, out=result, where=np.not_equal(denominator, 0))


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous, read-only view, so that a kernel needs one signature."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def first_rows(codes: Indices) -> Indices:
    """Return the first row that has each code; codes run from 0 without gaps."""
    first = np.full(codes.max(initial=-1) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first
