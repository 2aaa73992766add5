"""Degrees of membership, from how far cases are from the centres of clusters."""

from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats

CLEAR = 2.0
"""A case is clearly in a cluster if it belongs to it this many times more than to any other."""


class Grades(NamedTuple):
    """Arrays are (clusters, cases)."""

    memberships: Floats
    pulls: Floats
    """The memberships to the power of the fuzziness: how much a case counts in a centre."""
    costs: Floats
    """(cases,): the sum of each one's pulls times its dissimilarities."""


def grades(dissimilarities: Floats, fuzziness: float, noise: float | None = None) -> Grades:
    """Share out each case in proportion to dissimilarity ** (-1 / (fuzziness - 1)).

    No other shares have a lower cost. `noise` is the dissimilarity of every case to one more
    cluster, which takes what the others leave of 1.
    """
    nearest = dissimilarities.min(axis=0)
    if noise is not None:
        nearest = np.minimum(nearest, noise)
    with np.errstate(divide="ignore", invalid="ignore"):
        nearness = nearest / dissimilarities
    # Where distances are not Euclidean, a dissimilarity to a centre can even be below 0.
    if len(at_centre := np.flatnonzero(nearest <= 0)):
        nearness[:, at_centre] = dissimilarities[:, at_centre] == nearest[at_centre]
    shares = nearness ** (1 / (fuzziness - 1))
    totals = shares.sum(axis=0)
    if noise is not None:
        totals += (np.maximum(nearest, 0) / noise) ** (1 / (fuzziness - 1))
    scales = totals**-fuzziness
    nearness *= shares
    nearness *= scales
    shares /= totals
    return Grades(shares, nearness, nearest * totals * scales)
