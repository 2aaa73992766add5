"""The multinomial logit, fitted by Newton's method. With two classes it is the logistic model.

Coefficients are (classes - 1, columns): each class against the first.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.threads import in_parallel, strips

_MOST_STEPS = 100
_STRIP = 2**15
_RIDGE = 1e-12  # of the total weight: it only keeps still what the data leave open


class Logit(NamedTuple):
    coefficients: Floats
    information: Floats
    log_likelihood: float
    last_step: Floats


def fit_logit(
    x: Floats, classes: Indices, weights: Floats, start: Floats, tolerance: float = 0
) -> Logit:
    """Maximise the likelihood, until a step is shorter than `tolerance` squared errors."""
    total, parts = weights.sum(), strips(len(x), _STRIP)
    places, ridge = _unpacking(*start.shape), np.eye(start.size) * (_RIDGE * total)
    tolerance = max(tolerance, 100 * _RIDGE * total)

    def derivatives(at: Floats) -> tuple[float, Floats, Floats]:
        if len(parts) == 1:
            return _derivatives(x, classes, weights, at)
        sums = in_parallel(lambda s: _derivatives(x[s], classes[s], weights[s], at), parts)
        return tuple(map(sum, zip(*sums, strict=True)))  # type: ignore[return-value]

    at, (height, slope, packed) = start, derivatives(start)
    for _ in range(_MOST_STEPS):
        information = packed.take(places) + ridge
        last_step = step = dposv(information, slope.ravel())[1].reshape(at.shape)
        if (gain := np.vdot(step, slope)) < tolerance:
            return Logit(at + step, information, height + gain / 2, step)
        # Far from the top, where the likelihood is flat, a full step overshoots wildly.
        step = step * min(1, 5 / np.abs(step).max())
        while (found := derivatives(at + step))[0] < height - _RIDGE * total:
            step = step / 2
        at, (height, slope, packed) = at + step, found
    return Logit(at, information, height, last_step)


def information_at(x: Floats, weights: Floats, coefficients: Floats) -> Floats:
    packed = _derivatives(x, np.zeros(len(x), np.intp), weights, coefficients)[2]
    return packed.take(_unpacking(*coefficients.shape))


def chances(x: Floats, coefficients: Floats) -> Floats:
    """Return the (rows, classes) probabilities."""
    from scipy.special import softmax

    return softmax(_linear(x, coefficients), axis=1)


def vanishing(x: Floats, fit: Logit) -> Flags:
    """Flag the (rows, classes) probabilities that fall to 0 as some coefficients grow for ever.

    That is separation. Each of Newton's steps then divides them by e or more, however flat the
    likelihood has become, whereas at a true maximum the last step changes nothing.
    """
    moves = _linear(x, fit.last_step)
    if np.abs(moves).max() < 0.25:
        return np.zeros(moves.shape, bool)
    return moves - (chances(x, fit.coefficients) * moves).sum(axis=1, keepdims=True) < -0.5


def _linear(x: Floats, coefficients: Floats) -> Floats:
    return x @ np.vstack([np.zeros(x.shape[1]), coefficients]).T


@cache
def _unpacking(others: int, columns: int) -> Indices:
    """Say where each cell of the information matrix is among (pairs of columns, of classes)."""

    def pairs(count: int) -> Indices:
        low, high = np.sort(np.indices((count, count)), axis=0)
        return high * (high + 1) // 2 + low

    width = others * (others + 1) // 2
    places = pairs(columns)[None, :, None, :] * width + pairs(others)[:, None, :, None]
    return places.reshape(others * columns, -1)


@njit(cache=True, nogil=True, inline="always")
def _pairs(count: int) -> int:
    return count * (count + 1) // 2


@njit(cache=True, nogil=True, inline="always")
def _odds(x: Floats, row: int, coefficients: Floats, logs: Floats, odds: Floats) -> float:
    """Write a row's odds of each class against its likeliest, and their logs; return their sum."""
    logs[0], top, total = 0.0, 0.0, 0.0
    for other in range(len(coefficients)):
        value = 0.0
        for column in range(x.shape[1]):
            value += x[row, column] * coefficients[other, column]
        logs[other + 1], top = value, max(top, value)
    for each in range(len(logs)):
        logs[each] -= top
        odds[each] = np.exp(logs[each]) if logs[each] else 1.0
        total += odds[each]
    return total


@njit(cache=True, nogil=True, error_model="numpy")
def _derivatives(
    x: Floats, classes: Indices, weights: Floats, coefficients: Floats
) -> tuple[float, Floats, Floats]:
    """Return the log-likelihood, its gradient and the packed information, in one pass."""
    others, columns = coefficients.shape
    logs, odds, spread = np.empty(others + 1), np.empty(others + 1), np.empty(_pairs(others))
    height, slope = 0.0, np.zeros((others, columns))
    packed, filled = np.zeros((_pairs(columns), len(spread))), np.empty(columns, np.intp)
    for row in range(len(x)):
        total, weight = _odds(x, row, coefficients, logs, odds), weights[row]
        height += weight * (logs[classes[row]] - np.log(total))
        count = 0
        for column in range(columns):  # most columns flag a level, and are 0
            filled[count] = column
            count += x[row, column] != 0
        pair, scale = 0, 1 / total
        for one in range(others):
            chance = odds[one + 1] * scale
            residual = weight * ((classes[row] == one + 1) - chance)
            for column in range(columns):
                slope[one, column] += residual * x[row, column]
            for other in range(one + 1):
                spread[pair] = weight * chance * ((one == other) - odds[other + 1] * scale)
                pair += 1
        for first in range(count):
            high = filled[first]
            for second in range(first + 1):
                product = x[row, high] * x[row, filled[second]]
                line = _pairs(high) + filled[second]
                for pair in range(len(spread)):
                    packed[line, pair] += product * spread[pair]
    return height, slope, packed


@njit(cache=True, nogil=True, error_model="numpy")
def mean_chances(
    x: Floats, weights: Floats, coefficients: Floats, kept: Floats, added: Floats, gradients: bool
) -> tuple[Floats, Floats]:
    """Average the probabilities over the rows, in scenarios that make a row `x * kept + added`.

    `kept` is (columns,) and `added` (scenarios, columns). Return (scenarios, classes) means and,
    if asked, their (scenarios, classes, classes - 1, columns) gradients.
    """
    (others, columns), k = coefficients.shape, len(coefficients) + 1
    logs, odds, factors = np.empty(k), np.empty(k), np.empty((len(added), k))
    for scenario in range(len(added)):
        _odds(added, scenario, coefficients, logs, odds)
        for each in range(k):
            factors[scenario, each] = max(odds[each], 1e-200)
    means, rest = np.zeros((len(added), k)), coefficients * kept
    slopes = np.zeros((len(added) * gradients, k, others, columns))
    shares, values, whole = np.empty(k), np.empty(columns), weights.sum()
    for row in range(len(x)):
        _odds(x, row, rest, logs, odds)
        weight = weights[row] / whole
        for scenario in range(len(added)):
            total = 0.0
            for each in range(k):
                shares[each] = odds[each] * factors[scenario, each]
                total += shares[each]
            for each in range(k):
                shares[each] /= total
                means[scenario, each] += weight * shares[each]
            if not gradients:
                continue
            for column in range(columns):
                values[column] = weight * (x[row, column] * kept[column] + added[scenario, column])
            for each in range(k):
                for other in range(others):
                    change = shares[each] * ((each == other + 1) - shares[other + 1])
                    for column in range(columns):
                        slopes[scenario, each, other, column] += change * values[column]
    return means, slopes
