"""How far each case belongs to each cluster, whatever the algorithm that made them."""

import numpy as np

from analysis_lib.arrays import TIE, Flags, Floats, Indices, ratio
from analysis_lib.clustering.graded import CLEAR, grades
from analysis_lib.criteria.solutions import Solution
from analysis_lib.distances.space import Space


def graded_membership(space: Space, solution: Solution) -> Floats:
    """Return each row's share in each cluster, as (rows, clusters). A row's shares add up to 1.

    They are the algorithm's own, if it gives any. Otherwise they are in inverse proportion to the
    squared distance from each cluster's centre or medoid, as in fuzzy clustering. A tree does not
    form its clusters around these, so a row's largest share need not be in its own.
    """
    if (own := solution.probabilities) is not None:
        return ratio(own, own.sum(axis=1, keepdims=True), undefined=1 / solution.k)
    return grades(_squares(space, solution).T.copy(), 2).memberships.T[space.cases.of_row]


def second_clusters(memberships: Floats, labels: Indices) -> Indices:
    """Return the cluster to which each row belongs most, besides its own; the first on ties."""
    others = _without_own(memberships, labels)
    return (others >= others.max(axis=1, keepdims=True) * (1 - 100 * TIE)).argmax(axis=1)


def is_borderline(memberships: Floats, labels: Indices) -> Flags:
    """Flag the rows whose share in their own cluster is under twice that in their second."""
    seconds = _without_own(memberships, labels).max(axis=1)
    return own_shares(memberships, labels) < CLEAR * seconds * (1 - 100 * TIE)


def own_shares(memberships: Floats, labels: Indices) -> Floats:
    """Return each row's share in its own cluster."""
    return memberships[np.arange(len(labels)), labels]


def centres_for(space: Space, solution: Solution) -> Floats:
    """Return the algorithm's own centres or medoids, or else the means of the clusters."""
    from analysis_lib.distances.centres import centres_of

    assert space.points is not None
    if solution.centres is not None:
        return solution.centres
    rows, labels = space.points.to_numpy(), solution.labels.astype(np.intp)
    means = centres_of(rows, labels, space.cases.row_weights, solution.k)[0]
    return np.where(solution.is_around_medoids | np.isnan(means), rows[solution.medoids], means)


def _squares(space: Space, solution: Solution) -> Floats:
    """Return the squared distances from the distinct cases to the clusters, in any unit."""
    if space.points is not None:
        from analysis_lib.distances.kernels.vectors import squared_distances

        return squared_distances(space.points.coordinates, centres_for(space, solution))
    medoids = space.cases.of_row[solution.medoids]
    return space.measure.to_references(len(space.cases), medoids).astype(np.float64) ** 2


def _without_own(memberships: Floats, labels: Indices) -> Floats:
    return np.where(labels[:, None] == np.arange(memberships.shape[1]), -1, memberships)
