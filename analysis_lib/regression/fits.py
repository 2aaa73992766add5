"""Linear and logit fits, and the linearised variance of anything that is computed from them."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from analysis_lib.arrays import Flags, Floats, Indices
from analysis_lib.regression.logit import chances, fit_logit, information_at, vanishing
from analysis_lib.regression.sample import Sample

_MOST_ROUNDS = 5


class Observations(NamedTuple):
    x: Floats
    response: np.ndarray
    """Numbers, or classes from 0."""
    weights: Floats


class Fit(NamedTuple):
    """Coefficients are (equations, columns), and residuals (rows, equations)."""

    coefficients: Floats
    information: Floats
    residuals: Floats
    log_likelihood: float = np.nan
    empty: Flags | None = None
    """(rows, classes): what separation would have given a probability of 0."""
    added: Observations | None = None
    """The fractions of cases that were added there."""


def least_squares(x: Floats, response: Floats, weights: Floats, near: Floats) -> Floats:
    """Return (1, columns) coefficients; any that these rows leave open stay `near`."""
    weighted = x.T * weights
    products = weighted @ x + np.eye(x.shape[1]) * (1e-14 * weights.sum())
    return near + dposv(products, weighted @ (response - x @ near[0]))[1]


def linear_fit(x: Floats, response: Floats, weights: Floats) -> Fit:
    rough = least_squares(x, response, weights, np.zeros((1, x.shape[1])))
    coefficients = least_squares(x, response, weights, rough)  # regains what rounding lost
    return Fit(coefficients, (x.T * weights) @ x, response[:, None] - x @ coefficients.T)


def logit_fit(x: Floats, classes: Indices, weights: Floats) -> Fit:
    """Fit by maximum likelihood or, under separation, with half a case added to each empty cell.

    An empty cell would give an infinite coefficient and an effect without any error. The half
    case is shared among the cell's rows by their leverage, which also covers numbers.
    """
    totals = np.bincount(classes, weights)
    start = np.zeros((len(totals) - 1, x.shape[1]))
    start[:, 0] = np.log(totals[1:] / totals[0])
    fit, empty, added = fit_logit(x, classes, weights, start), None, None
    everything = own = Observations(x, classes, weights)
    for _ in range(_MOST_ROUNDS):
        if not (found := vanishing(x, fit)).any():
            break
        empty = found if empty is None else empty | found
        rows, absent = (np.ascontiguousarray(each) for each in np.nonzero(empty))
        leverages = weights * (x @ np.linalg.inv((x.T * weights) @ x) * x).sum(axis=1)
        added = Observations(x[rows], absent, leverages[rows] / 2)
        everything = Observations(*map(np.concatenate, zip(own, added, strict=True)))
        fit = fit_logit(*everything, start)
    information = information_at(everything.x, everything.weights, fit.coefficients)
    residuals = _residuals(own, fit.coefficients)
    return Fit(fit.coefficients, information, residuals, fit.log_likelihood, empty, added)


def _residuals(given: Observations, coefficients: Floats) -> Floats:
    expected = chances(given.x, coefficients)[:, 1:]
    return (given.response[:, None] == np.arange(1, len(coefficients) + 1)) - expected


def variances(fit: Fit, x: Floats, sample: Sample, gradients: Floats, by_model: bool) -> Floats:
    """Return the variance of quantities, from their (quantities, coefficients) gradients.

    `by_model` trusts the likelihood. Otherwise each row's influence goes through the design.
    """
    directions = gradients @ np.linalg.pinv(fit.information, 1e-15, hermitian=True)
    if by_model:
        return np.maximum((directions * gradients).sum(axis=1), 0)
    shaped = directions.reshape(len(gradients), *fit.coefficients.shape)

    def influences(rows: Floats, residuals: Floats, direction: Floats) -> Floats:
        return np.einsum("ij,ij->i", rows @ direction.T, residuals)

    found = np.array([sample.variance(influences(x, fit.residuals, each)) for each in shaped])
    if added := fit.added:
        residuals = _residuals(added, fit.coefficients)
        found += [added.weights @ influences(added.x, residuals, each) ** 2 for each in shaped]
    return found
