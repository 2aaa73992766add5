"""The EM algorithm (McLachlan and Krishnan 1997), for numbers and answers at once.

A fit is carried as its expected *sums*, one row for each class: the matrix of the weighted products
of z = (1, numbers), then the weight of each category. The M step turns a class's matrix into a
quadratic form Q, such that z'Qz is -2 times the logarithm of its share times its density. A missing
number is integrated out of Q, and its products are then filled in by regression on the others.
"""

import math
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.clustering.mixtures.blocks import Blocks
from analysis_lib.clustering.mixtures.expectation import LOG_2PI, copy, expect, part
from analysis_lib.clustering.mixtures.shapes import Shape
from analysis_lib.compute.kernels import njit


class Run(NamedTuple):
    """Where some iterations have led."""

    sums: Floats
    log_likelihood: float
    collapsed: bool
    """Whether a class with a spread of its own has shrunk to the least that is allowed."""


def iterate(
    blocks: Blocks, sums: Floats, shape: Shape, floors: Floats, cycles: int, tolerance: float
) -> Run:
    """Run cycles of three EM steps, until one adds less than `tolerance` to the log-likelihood.

    `floors` are the least variances of the numbers, each given those before it.
    """
    sums = sums.copy()
    forms, posterior = _blank_forms(blocks, sums), np.empty((0, 0))
    return Run(sums, *_cycles(blocks, sums, shape, floors, cycles, tolerance, forms, posterior))


def classify(blocks: Blocks, sums: Floats, shape: Shape, floors: Floats) -> tuple[Floats, Floats]:
    """Return each class's quadratic form, and a row for each place in the blocks.

    The row holds the probability of each class, and then the logarithm of the density.
    """
    forms, posterior = _blank_forms(blocks, sums), np.empty((len(blocks.weights), len(sums) + 1))
    _cycles(blocks, sums.copy(), shape, floors, 0, 0.0, forms, posterior)
    return forms, posterior


def _blank_forms(blocks: Blocks, sums: Floats) -> Floats:
    side = blocks.numbers.shape[1]
    return np.zeros((len(sums), side, side))


@njit(cache=True, nogil=True, error_model="numpy")
def _cycles(
    blocks: Blocks,
    sums: Floats,
    shape: Shape,
    floors: Floats,
    cycles: int,
    tolerance: float,
    forms: Floats,
    posterior: Floats,
) -> tuple[float, bool]:
    """Take two steps, leap along their path, and step again (Varadhan and Roland 2008).

    A leap that lowers the likelihood is given up. With no cycles, this is one step.
    """
    k, width = sums.shape
    logs = np.zeros((width - forms[0].size + 1, k))
    path = np.zeros((5, k, width))  # the start, two steps, the leap, and the step from there
    copy(sums, path[0])
    likelihood, longest, collapsed = -np.inf, 4.0, False
    for _ in range(max(cycles, 1)):
        before = likelihood
        for step in range(3):
            source = step + step // 2
            if step == 2:
                _leap(path, longest, forms[0].size)
            at_floor = _maximise(path[source], shape, floors, blocks.questions, forms, logs)
            measures = step > 0 or not cycles
            reached = expect(
                blocks, forms, logs, shape.correlated, path[source + 1], measures, posterior
            )
            if not cycles:
                return reached, at_floor
            if step == 1 or (step == 2 and reached >= likelihood):
                likelihood, collapsed = reached, at_floor
                copy(path[source + 1], sums)
            if step == 2:
                longest = min(2 * longest, 1e3) if reached >= likelihood else max(longest / 4, 2.0)
        copy(sums, path[0])
        if not likelihood - before > tolerance:
            break
    return likelihood, collapsed


@part
def _leap(path: Floats, longest: float, products: int) -> None:
    """Extrapolate from three points. No weight may fall so near 0 that it could not recover."""
    speed = bend = 0.0
    for c in range(path.shape[1]):
        for j in range(path.shape[2]):
            first, second = path[1, c, j] - path[0, c, j], path[2, c, j] - path[1, c, j]
            speed += first * first
            bend += (second - first) * (second - first)
    length = min(max(math.sqrt(speed / (bend + 1e-300)), 1.0), longest)
    for c in range(path.shape[1]):
        for j in range(path.shape[2]):
            first, second = path[1, c, j] - path[0, c, j], path[2, c, j] - path[1, c, j]
            value = path[0, c, j] + length * (2 * first + length * (second - first))
            path[3, c, j] = value if 0 < j < products else max(value, 0.1 * path[2, c, j])


@part
def _maximise(
    sums: Floats, shape: Shape, floors: Floats, questions: Floats, forms: Floats, logs: Floats
) -> bool:
    """Fill in each class's form and log-probabilities; say whether a class has collapsed."""
    k, side = forms.shape[:2]
    products, total, collapsed = side * side, 0.0, False
    spreads = np.zeros((k + 1, side, side))  # sums of squares within each class, then within all
    for c in range(k):
        total += sums[c, 0]
        for j in range(1, side):
            for i in range(1 if shape.correlated else j, j + 1):
                around = sums[c, j * side + i] - sums[c, j * side] * sums[c, i * side] / sums[c, 0]
                spreads[c, j, i] = around
                spreads[k, j, i] += around
        for question in range(len(questions) - 1):
            answered = 0.0
            for category in range(questions[question], questions[question + 1]):
                answered += sums[c, products + category]
            for category in range(questions[question], questions[question + 1]):
                logs[category, c] = math.log(sums[c, products + category] / answered)

    # Row j of `residuals` gives, from z, the residual of number j on those before it.
    residuals, variances = np.zeros((side, side)), np.zeros(side)
    for c in range(k):
        own, weight = (k, total) if shape.shared else (c, sums[c, 0])
        average = 0.0
        for j in range(1, side):
            average += spreads[own, j, j] / (side - 1)
        for j in range(1, side if c == 0 or not shape.shared else 0):
            left = average if shape.spherical else spreads[own, j, j]
            for i in range(1, j + 1):
                residuals[j, i] = i == j
            for i in range(1 if shape.correlated else j, j):
                if variances[i] > 1e-4 * floors[i - 1]:
                    product = 0.0
                    for h in range(1, i + 1):
                        product += residuals[i, h] * spreads[own, j, h]
                    slope = product / (variances[i] * weight)
                    left -= slope * product
                    for h in range(1, i + 1):
                        residuals[j, h] -= slope * residuals[i, h]
            variances[j] = left / weight
        for j in range(side):
            for i in range(side):
                forms[c, j, i] = 0.0
        forms[c, 0, 0] = -2 * math.log(sums[c, 0] / total)
        for j in range(1, side):
            collapsed |= variances[j] < floors[j - 1] and not shape.shared and k > 1
            variance, stride = max(variances[j], floors[j - 1]), 1 if shape.correlated else j
            forms[c, 0, 0] += math.log(variance) + LOG_2PI
            residuals[j, 0] = 0.0
            for i in range(stride, j + 1):
                residuals[j, 0] -= residuals[j, i] * sums[c, i * side] / sums[c, 0]
            for i in range(0, j + 1, stride):
                scaled = residuals[j, i] / variance
                for h in range(0, j + 1, stride):
                    forms[c, i, h] += scaled * residuals[j, h]
    return collapsed
