"""The size that a sample needs for a margin of error, and the margin that a size gives."""

import math
from statistics import NormalDist

from analysis_lib.errors import InputError


def sample_size(
    margin: float,
    *,
    proportion: float | None = None,
    sd: float | None = None,
    population: int | None = None,
    confidence: float = 0.95,
    design_effect: float = 1,
) -> int:
    """Return the smallest sample whose confidence interval is within `margin` on either side.

    Parameters
    ----------
    proportion : float, optional
        The share to estimate, as far as it is known; by default 0.5, which needs the most.
    sd : float, optional
        To estimate a mean instead: the variable's standard deviation, in the margin's unit.
    population : int, optional
        With N to draw from, a size of n falls to N n / (N + n).
    design_effect : float
        How many times larger the variance is than under simple random sampling.
    """
    _check_positive(margin=margin, population=population)
    if sd is None:
        _check_share("margin", margin)
    size = (_unit_margin(proportion, sd, confidence, design_effect) / margin) ** 2
    if population:
        size *= population / (population + size)
    return max(math.ceil(round(size, 8)), 1)


def margin_of_error(
    size: int,
    *,
    proportion: float | None = None,
    sd: float | None = None,
    population: int | None = None,
    confidence: float = 0.95,
    design_effect: float = 1,
) -> float:
    """Return half the width of the confidence interval. The options are those of `sample_size`."""
    _check_positive(size=size, population=population)
    if population and size > population:
        raise InputError(
            f"A sample of {size:,} cannot come from a population of {population:,}. Lower it.",
            "size",
        )
    unsampled = 1 - size / population if population else 1
    return _unit_margin(proportion, sd, confidence, design_effect) * math.sqrt(unsampled / size)


def _unit_margin(
    proportion: float | None, sd: float | None, confidence: float, design_effect: float
) -> float:
    """Return the margin of a sample of one."""
    _check_positive(sd=sd, design_effect=design_effect)
    _check_share("confidence", confidence)
    if sd is None:
        _check_share("proportion", proportion := 0.5 if proportion is None else proportion)
        sd = math.sqrt(proportion * (1 - proportion))
    elif proportion is not None:
        raise InputError("Give a proportion or, for a mean, a standard deviation: not both.", "sd")
    return NormalDist().inv_cdf((1 + confidence) / 2) * sd * math.sqrt(design_effect)


def _check_positive(**values: float | None) -> None:
    for key, value in values.items():
        if value is not None and not 0 < value < math.inf:
            name = key.replace("_", " ")
            raise InputError(f"The {name} is {value:g}. Make it a number above 0.", key)


def _check_share(key: str, value: float) -> None:
    if not 0 < value < 1:
        hint = f": write {value / 100:g} for {value:g}%" if 1 <= value < 100 else ""
        raise InputError(f"The {key} is {value:g}. Make it a share between 0 and 1{hint}.", key)
