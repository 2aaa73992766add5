"""The algorithms that form clusters around centres, over a range of k."""

from typing import Any, Literal

import numpy as np

from analysis_lib.clustering.partitions import Partitions
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import embedded
from analysis_lib.errors import InputError


def kmeans_sweep(
    space: Space,
    ks: list[int],
    *,
    start: Literal["kmeans++", "random", "first", "separated"] = "kmeans++",
    starts: int = 10,
    centres: list[list[float]] | None = None,
    iterations: int = 300,
    transfers: bool = False,
    min_size: float = 0,
    seed: int = 1,
) -> Partitions:
    """K-means. `centres` are in the columns' own units; a `min_size` below 1 is a share."""
    from analysis_lib.clustering.kmeans import kmeans

    options: dict[str, Any] = {"start": start, "iterations": iterations, "transfers": transfers}
    options["centres"] = embedded(space, centres) if centres else None
    options["min_size"] = min_size
    ks = [len(centres)] if centres else ks
    return around_centres(
        space, [kmeans(space.points, k, None, starts, seed, **options) for k in ks]
    )


def ward_kmeans_sweep(space: Space, ks: list[int], *, min_size: float = 0) -> Partitions:
    """Ward's cut, consolidated by Hartigan's transfers; a `min_size` below 1 is a share."""
    from analysis_lib.clustering.kmeans import kmeans
    from analysis_lib.clustering.ward import ward, ward_kmeans

    tree, least = ward(space.points), space.cases.weight_of(min_size)
    fits = [
        kmeans(space.points, k, centres=fit.centres, transfers=True, min_size=min_size)
        if fit.sizes.min() < least
        else fit
        for k, fit in zip(ks, ward_kmeans(space.points, ks, tree=tree), strict=True)
    ]
    return around_centres(space, fits)._replace(tree=tree)


def around_centres(space: Space, fits: list[Any]) -> Partitions:
    """Number the clusters of some fits by weight, keeping the best fit for each number of them.

    Dissolving small clusters may bring several fits down to the same number.
    """
    by_k = {}
    for fit in sorted(fits, key=lambda fit: -fit.objective):
        held, labels = np.unique(fit.labels, return_inverse=True)
        order = space.cases.cluster_order(labels)
        kept = held[order]
        history = {"initial_centres": fit.initial_centres[kept], "moves": fit.moves[:, kept]}
        by_k[len(held)] = np.argsort(order)[labels], fit.centres[kept], history
    if not (ks := sorted(by_k.keys() - {1})):
        raise InputError("Only one cluster is left. Lower min_size, or change the centres.")
    labellings, centres, histories = map(list, zip(*(by_k[k] for k in ks), strict=True))
    return Partitions(labellings, centres=centres, details={"histories": histories})
