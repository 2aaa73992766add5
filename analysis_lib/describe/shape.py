"""The moments of distributions, and the test of their normality, by the conventions of SPSS.

Values and counts lie along the last axis. What too few values leave undefined is NaN.
"""

from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, ratio

_LEAST_FOR_NORMALITY = 8


class Moments(NamedTuple):
    """Each is NaN where there are too few values to define it."""

    mean: Any
    variance: Any
    skewness: Any
    kurtosis: Any


def moments_of(values: Floats, counts: Floats, n: Any) -> Moments:
    """Return the moments of some sorted values, whose effective size is `n`."""
    masses, lowest = ratio(counts, counts.sum(axis=-1, keepdims=True)), values[..., 0]
    scale = np.abs(values[..., -1] - lowest)  # keeps fourth powers within range
    mean = np.where(scale > 0, np.vecdot(masses, values), lowest)
    gaps = (values - mean[..., None]) / np.where(scale > 0, scale, 1)[..., None]
    squares = gaps * gaps
    second, weighted = np.vecdot(masses, squares), masses * squares
    third = ratio(np.vecdot(weighted, gaps), second**1.5)
    fourth = ratio(np.vecdot(weighted, squares), second**2)
    n1, n2, n3 = (_above(n, least) for least in (1, 2, 3))
    return Moments(
        mean,
        second * scale * scale * n1 / (n1 - 1),
        third * np.sqrt(n2 * (n2 - 1)) / (n2 - 2),
        ((n3 + 1) * (fourth - 3) + 6) * (n3 - 1) / ((n3 - 2) * (n3 - 3)),
    )


def shape_errors(n: Any) -> tuple[Any, Any]:
    """Return the standard errors of skewness and of kurtosis in n normal values."""
    n, n3 = _above(n, 2), _above(n, 3)
    skewness = np.sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3)))
    return skewness, 2 * skewness * np.sqrt((n3**2 - 1) / ((n3 - 3) * (n3 + 5)))


def normality_of(moments: Moments, n: Any) -> Floats:
    """Return the p-value of D'Agostino and Pearson's (1973) test."""
    n = np.where(n >= _LEAST_FOR_NORMALITY, n, np.nan)
    errors = shape_errors(n)
    skewness = _skewness_score(moments.skewness / errors[0], n)
    kurtosis = _kurtosis_score(moments.kurtosis / errors[1], n)
    return np.exp(-(skewness**2 + kurtosis**2) / 2)


def _above(n: Any, least: int) -> Floats:
    return np.where(n > least, n, np.nan)


def _skewness_score(standardised: Floats, n: Floats) -> Floats:
    """Bring a skewness, in standard errors, to a normal score (D'Agostino 1970)."""
    beta = 3 * (n**2 + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    spread = np.sqrt(2 * (beta - 1)) - 1
    return np.arcsinh(standardised * np.sqrt((spread - 1) / 2)) / np.sqrt(np.log(spread) / 2)


def _kurtosis_score(standardised: Floats, n: Floats) -> Floats:
    """Bring a kurtosis, in standard errors, to a normal score (Anscombe and Glynn 1983)."""
    skew = 6 * (n**2 - 5 * n + 2) / ((n + 7) * (n + 9))
    skew *= np.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    df = 6 + 8 / skew * (2 / skew + np.sqrt(1 + 4 / skew**2))
    base = np.maximum(1 + standardised * np.sqrt(2 / (df - 4)), 0)
    root = np.cbrt(ratio(1 - 2 / df, base, np.inf))  # 0 is flatter than the approximation reaches
    return (1 - 2 / (9 * df) - root) / np.sqrt(2 / (9 * df))
