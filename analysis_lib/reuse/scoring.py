"""Linear scores that predict clusters: which columns to use, their points, and their constants.

Designs are (cases, columns), and each question owns one column or several.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, first_minimum, ratio

_REDUNDANT = 1e-7  # of the variance of a standardised column
_RIDGE = 1e-3  # lest a column that never varies within a cluster outvote all the others
_TRIES_PER_CLUSTER = 8


class Discriminant(NamedTuple):
    """Axes on which the clusters have a variance of 1. A case joins the nearest centre."""

    axes: Floats
    """(columns, axes)."""
    centres: Floats

    def scores(self, design: Floats) -> Floats:
        """Return (clusters, cases): minus half the squared distances, up to a term by case."""
        lengths = (self.centres**2).sum(axis=1, keepdims=True)
        return (self.centres @ self.axes.T) @ design.T - lengths / 2


def forward_selection(
    design: Floats, owners: Indices, masses: Floats, size: float
) -> Iterator[int]:
    """Yield the questions, each time the one that adds most to Pillai's trace beyond chance.

    `masses` is (clusters, cases), and adds up to 1; `size` is the effective number of cases.
    Questions that repeat those already taken are never yielded.
    """
    weights, shares = masses.sum(axis=0), masses.sum(axis=1)
    design = design - weights @ design
    crossed = design.T @ ratio(masses.T, np.sqrt(shares), undefined=0)
    widths = np.bincount(owners)
    starts = np.cumsum(widths) - widths
    # Questions of one width are stacked, with the covariances that those taken leave them.
    stacks = [np.flatnonzero(widths == width) for width in np.unique(widths)]
    columns = [starts[stack, None] + np.arange(widths[stack[0]]) for stack in stacks]
    rooted = design.T * np.sqrt(weights)
    left = [rooted[each] @ rooted[each].mT for each in columns]
    factors, unexplained = np.empty((len(owners), 0)), np.count_nonzero(shares) - 1.0
    while True:
        gains, whiteners = np.empty(len(widths)), dict[int, Floats]()
        for stack, own, covariances in zip(stacks, columns, left, strict=True):
            values, vectors = np.linalg.eigh(covariances)
            is_new = values > _REDUNDANT
            vectors *= (is_new / np.sqrt(np.maximum(values, _REDUNDANT)))[:, None]
            added, df = ((vectors.mT @ crossed[own]) ** 2).sum(axis=(1, 2)), is_new.sum(axis=1)
            gains[stack] = np.where(df, added - df * unexplained / size, -np.inf)
            whiteners |= dict(zip(stack.tolist(), vectors, strict=True))
        if not np.isfinite(gains.max()):
            return
        yield (best := first_minimum(-gains.round(10)))
        taken = owners == best
        fresh = (rooted @ rooted[taken].T - factors @ factors[taken].T) @ whiteners[best]
        explained = whiteners[best].T @ crossed[taken]
        crossed, unexplained = crossed - fresh @ explained, unexplained - (explained**2).sum()
        left = [x - fresh[own] @ fresh[own].mT for x, own in zip(left, columns, strict=True)]
        factors = np.hstack([factors, fresh])


def discriminant(design: Floats, masses: Floats) -> Discriminant:
    """Fit a linear discriminant analysis to (clusters, cases) masses that add up to 1."""
    shares = masses.sum(axis=1)
    means = ratio(masses @ design, shares[:, None], undefined=0)
    within = (design.T * masses.sum(axis=0)) @ design - (means.T * shares) @ means
    values, vectors = np.linalg.eigh(within)
    whiten = vectors / np.sqrt(np.abs(values) + _RIDGE)
    axes = whiten @ np.linalg.qr((means @ whiten).T)[0]
    return Discriminant(axes, means @ axes)


def size_keeping_constants(
    scores: Floats, weights: Floats, shares: Floats, start: Floats, tolerance: float
) -> Floats:
    """Return what to add to each cluster's scores, so that it wins its share of the weights.

    In turn, the cluster that is furthest from its share is brought as near as tied cases allow.
    """
    constants, best, least = start.copy(), start, np.inf
    is_stuck = shares == 0
    for _ in range(_TRIES_PER_CLUSTER * len(shares)):
        totals = scores + constants[:, None]
        gaps = np.abs(np.bincount(winners(totals), weights, len(shares)) - shares).round(12)
        if gaps.sum() < least - 1e-10:
            best, least, is_stuck = constants.copy(), gaps.sum(), shares == 0
        if (gaps := gaps * ~is_stuck).max() <= tolerance:
            break
        is_stuck[cluster := gaps.argmax()] = True
        totals[cluster] = -np.inf
        needs = totals.max(axis=0) - scores[cluster]
        order = needs.argsort()
        needs, won = needs[order], weights[order].cumsum()
        if len(cuts := np.flatnonzero(np.diff(needs) > 1e-6)):
            cut = cuts[np.abs(won[cuts] - shares[cluster]).round(12).argmin()]
            constants[cluster] = needs[cut : cut + 2].mean()
    return best


def winners(scores: Floats) -> Indices:
    """Return the cluster of the highest score, in (clusters, cases); the first on ties."""
    return (scores >= scores.max(axis=0) - 1e-8).argmax(axis=0)
