"""Every algorithm by name, as a function that gives one partition for each k.

An algorithm's keyword-only parameters are its options in the config. Kernels are imported on
use, since checking a config must not wait for numba.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from analysis_lib.arrays import Indices
from analysis_lib.clustering.linkages import LINKAGES
from analysis_lib.clustering.tree import Tree
from analysis_lib.distances.matrix import Distances


class Partitions(NamedTuple):
    """One labelling of the rows for each k, with what else the algorithm found."""

    labels: list[Indices]
    medoids: list[Indices] | None = None
    tree: Tree | None = None


def _tree_cuts(method: str) -> Callable[..., Partitions]:
    def with_beta(
        distances: Distances,
        ks: list[int],
        *,
        squared: bool | None = None,
        beta: float | None = None,
    ) -> Partitions:
        from analysis_lib.clustering.hierarchical import hierarchical

        tree = hierarchical(distances, method, squared=squared, beta=beta)
        return Partitions([tree.cut(k) for k in ks], tree=tree)

    def without(distances: Distances, ks: list[int], *, squared: bool | None = None) -> Partitions:
        return with_beta(distances, ks, squared=squared)

    linkage = LINKAGES[method]
    return with_beta if linkage and linkage.beta else without


def _medoid_search(start: Literal["build", "ward"]) -> Callable[..., Partitions]:
    def search(distances: Distances, ks: list[int]) -> Partitions:
        from analysis_lib.clustering.pam import pam_range

        fits = pam_range(distances, ks, start=start)
        return Partitions([fit.labels for fit in fits], [fit.medoids for fit in fits])

    return search


ALGORITHMS: dict[str, Callable[..., Partitions]] = {
    **{method: _tree_cuts(method) for method in LINKAGES},
    "pam": _medoid_search("build"),
    "ward_pam": _medoid_search("ward"),
}
