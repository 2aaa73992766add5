"""Costs as whole numbers of ticks, which make ties exact and matrices small."""

from dataclasses import dataclass
from math import lcm, remainder

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from analysis_lib.arrays import Floats

_FINEST_DENOMINATOR = 10_000
NOISE = 1e-13  # the relative error of a fraction that was computed in doubles
_ROUNDING = 5e-7  # the largest relative error that fixed point may put on a cost


@dataclass(frozen=True)
class Ticks:
    """How distances are stored: as multiples of `unit`, in `dtype`."""

    unit: float
    dtype: DTypeLike
    step: int = 1
    """Costs are rounded to a multiple of this many ticks; 0 leaves them as they are."""

    def count(self, costs: ArrayLike, halves: bool = False) -> Floats:
        """Convert costs to ticks. With `halves`, half of another cost remains half of it."""
        ticks = np.asarray(costs, np.float64) / self.unit
        step = min(self.step, 1) if halves else self.step
        return np.rint(ticks / step) * step if step else ticks


UNROUNDED = Ticks(1.0, np.float64, step=0)


def common_unit(values: ArrayLike) -> float | None:
    """Return the largest simple fraction of which all the values are multiples, if there is one."""
    numbers, denominator, misfit = np.ravel(values), 0, -1
    while True:
        finer = lcm(denominator or 1, _denominator(float(numbers[misfit])))
        if not denominator < finer <= _FINEST_DENOMINATOR:
            return None
        denominator = finer
        whole = np.rint(scaled := numbers * float(denominator))
        misses = np.abs(scaled - whole) > NOISE * np.abs(scaled)
        if not misses[misfit := int(misses.argmax())]:
            break
    if not whole.max() <= 2**53:
        return None
    return max(int(np.gcd.reduce(whole.astype(np.int64))), 1) / denominator


def ticks_for(costs: ArrayLike, largest_sum: float, gaps: ArrayLike = ()) -> Ticks:
    """Choose the narrowest storage that holds any sum of these costs up to `largest_sum`.

    `gaps` are differences between costs that are charged too, and need the same precision.
    """
    costs = np.ravel(costs)
    if unit := common_unit(costs):
        for dtype in (np.uint16, np.uint32):
            if largest_sum / unit <= np.iinfo(dtype).max:
                return Ticks(unit, dtype)
    unit = largest_sum / (0.999 * np.iinfo(np.uint32).max)  # room for costs that round upwards
    costs = np.append(costs, gaps)
    if unit <= _ROUNDING * costs[costs > 0].min():
        return Ticks(unit, np.uint32, step=2)
    return UNROUNDED


def _denominator(value: float) -> int:
    """Return that of the simple fraction which a value is, by continued fractions; else 0."""
    before, denominator, rest = 0, 1, value % 1
    while abs(remainder(value * denominator, 1)) > NOISE * abs(value * denominator):
        if rest * _FINEST_DENOMINATOR < 0.5 or denominator > _FINEST_DENOMINATOR:
            return 0
        term, rest = divmod(1 / rest, 1)
        before, denominator = denominator, int(term) * denominator + before
    return denominator
