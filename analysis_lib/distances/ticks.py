"""Costs as whole numbers of ticks, which make ties exact and matrices small."""

from dataclasses import dataclass
from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from analysis_lib.arrays import Floats

_FINEST_DENOMINATOR = 10_000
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
    distinct = np.unique(values)
    denominator = 1
    while len(left := distinct[~_is_whole(distinct * denominator)]):
        fraction = Fraction(left[0]).limit_denominator(_FINEST_DENOMINATOR)
        finer = lcm(denominator, fraction.denominator)
        if finer == denominator or finer > _FINEST_DENOMINATOR:
            return None
        denominator = finer
    if distinct[-1] * denominator > 2**53:
        return None
    whole = np.rint(distinct * denominator).astype(np.int64)
    return max(int(np.gcd.reduce(whole)), 1) / denominator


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


def _is_whole(values: Floats) -> np.ndarray:
    return np.abs(values - np.rint(values)) <= 1e-13 * np.abs(values)
