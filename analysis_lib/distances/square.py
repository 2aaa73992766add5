"""Checks shared by matrices of costs and matrices of distances."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.compute.threads import strips
from analysis_lib.errors import InputError

_ROUNDING = 1e-9


def as_square(
    square: Any, noun: str, names: Sequence[object] | None = None, key: str | None = None
) -> Floats:
    """Return a square of doubles, which may be the one given, or say what is wrong."""
    try:
        values = np.asarray(square, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(
            f"The {noun}s must be rows of numbers, all of the same length.", key
        ) from None
    size = len(names) if names is not None else len(values) if values.ndim else 0
    if values.shape != (size, size) or not size:
        shape = " by ".join(map(str, values.shape))
        raise InputError(f"The {noun} matrix is {shape}, but must be {size} by {size}.", key)
    return values


def checked_square(
    square: Any, noun: str, names: Sequence[object] | None = None, key: str | None = None
) -> Floats:
    """Return an exactly symmetric copy of a matrix of dissimilarities, or say what is wrong."""
    values = as_square(square, noun, names, key) + 0.0  # a copy, in which -0 becomes 0
    size = len(values)
    if names is None:
        names = square.index if hasattr(square, "iloc") else range(size)

    def cell(row: int, column: int) -> str:
        value = "missing" if np.isnan(values[row, column]) else f"{values[row, column]:.12g}"
        return f'from "{names[row]}" to "{names[column]}" is {value}'

    largest = values.max()
    if not (values.min() >= 0 and np.isfinite(largest)):
        row, column = np.argwhere(~(np.isfinite(values) & (values >= 0)))[0]
        raise InputError(f"The {noun} {cell(row, column)}. Give a number of 0 or more.", key)
    if len(rows := np.flatnonzero(values.diagonal() > _ROUNDING * largest)):
        raise InputError(f"The {noun} {cell(rows[0], rows[0])}. The diagonal must be 0.", key)
    np.fill_diagonal(values, 0)
    for strip in strips(size, 128):
        upper, lower = values[strip, strip.start :], values[strip.start :, strip].T.copy()
        if np.array_equal(upper, lower):
            continue
        if len(uneven := np.argwhere(np.abs(upper - lower) > _ROUNDING * largest)):
            row, column = uneven[0] + strip.start
            raise InputError(
                f"The {noun} matrix is not symmetric: the {noun} {cell(row, column)}, "
                f"but that {cell(column, row)}. Make the two equal.",
                key,
            )
        mean = upper / 2 + lower / 2
        values[strip, strip.start :], values[strip.start :, strip] = mean, mean.T
    return values
