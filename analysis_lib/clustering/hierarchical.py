"""Trees of clusters, by the name of their linkage."""

import numpy as np

from analysis_lib.clustering.agglomerative import agglomerate
from analysis_lib.clustering.divisive import divide
from analysis_lib.clustering.linkages import LINKAGES
from analysis_lib.clustering.tree import Tree
from analysis_lib.distances.matrix import Distances
from analysis_lib.errors import InputError, look_up


def hierarchical(
    distances: Distances,
    method: str = "ward",
    *,
    squared: bool | None = None,
    beta: float | None = None,
) -> Tree:
    """Build a tree of clusters (Lance and Williams 1967; Kaufman and Rousseeuw 1990 for diana).

    Ward's is the true weighted criterion: each merge adds least to the weighted sum of squares.
    Ties go to the first cases in content order. A case without weight follows the nearest case
    that has some.

    Parameters
    ----------
    distances : Distances
        Dissimilarities, with the weights of the cases.
    method : str
        `ward`, `single`, `complete`, `average`, `mcquitty`, `centroid`, `median`, `flexible`,
        `flexible_upgma` or `diana`.
    squared : bool, optional
        Work on squared distances. By default Ward, centroid and median do so when the distances
        are Euclidean, and nothing else does.
    beta : float, optional
        From -1 to below 1, for `flexible` (default -0.25) and `flexible_upgma` (default -0.1).

    Returns
    -------
    Tree
        `cut(k)` gives the cluster of each row, and `linkage` the tree in SciPy's format.
    """
    linkage = look_up(LINKAGES, method, "method")
    if beta is not None:
        if linkage is None or not linkage.beta:
            raise InputError(f"{method} has no beta; flexible and flexible_upgma do.", "beta")
        if not -1 <= beta < 1:
            raise InputError(f"beta is {beta}, but must be from -1 to below 1.", "beta")
        linkage = linkage._replace(beta=float(beta))
    if squared is None:
        squared = distances.euclidean and linkage is not None and linkage.geometric

    weights = distances.cases.weights
    if linkage is None:
        merges, criterion = divide(distances.matrix, weights, bool(squared))
    else:
        merges, criterion = agglomerate(distances.matrix, weights, linkage, bool(squared))
    leaves = np.arange(len(distances.matrix))
    if (n := len(weights)) < len(leaves):
        leaves[n:] = distances.matrix[n:, :n].argmin(axis=1)
    criterion *= distances.unit ** (2 if squared else 1)
    return Tree(merges, criterion, leaves, distances.cases, bool(squared))
