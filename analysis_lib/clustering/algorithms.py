"""Every algorithm by name, as a function of a space that gives one partition for each k.

An algorithm's keyword-only parameters are its options in the config, but for `seed`, which is
the study's. Kernels are imported on use, since checking a config must not wait for numba.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from analysis_lib.clustering.centre_sweeps import kmeans_sweep, ward_kmeans_sweep
from analysis_lib.clustering.clara import clara
from analysis_lib.clustering.linkages import LINKAGES
from analysis_lib.clustering.molliere.algorithms import dynamic_clouds, mclas, mclas1
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.distances.space import Space

Need = Literal["matrix", "points", "measure"]


class Algorithm(NamedTuple):
    """An algorithm, and the most that it asks of a space."""

    run: Callable[..., Partitions]
    needs: Need


def need_of(method: str, options: dict[str, Any], has_points: bool) -> Need:
    """Say what an algorithm asks of a space. Ward can work from coordinates alone."""
    if method == "ward" and has_points and options.get("squared") is not False:
        return "points"
    return ALGORITHMS[method].needs


def _tree_cuts(method: str) -> Callable[..., Partitions]:
    def with_beta(
        space: Space, ks: list[int], *, squared: bool | None = None, beta: float | None = None
    ) -> Partitions:
        if need_of(method, {"squared": squared}, space.points is not None) == "points":
            from analysis_lib.clustering.ward import ward

            tree = ward(space.points)
        else:
            from analysis_lib.clustering.hierarchical import hierarchical

            tree = hierarchical(space.distances, method, squared=squared, beta=beta)
        return Partitions([tree.cut(k) for k in ks], tree=tree)

    def without(space: Space, ks: list[int], *, squared: bool | None = None) -> Partitions:
        return with_beta(space, ks, squared=squared)

    linkage = LINKAGES[method]
    return with_beta if linkage and linkage.beta else without


def _medoid_search(start: Literal["build", "ward"]) -> Callable[..., Partitions]:
    def search(space: Space, ks: list[int]) -> Partitions:
        from analysis_lib.clustering.pam import pam_range

        fits = pam_range(space.distances, ks, start=start)
        return Partitions([fit.labels for fit in fits], [fit.medoids for fit in fits])

    return search


ALGORITHMS: dict[str, Algorithm] = {
    **{method: Algorithm(_tree_cuts(method), "matrix") for method in LINKAGES},
    "pam": Algorithm(_medoid_search("build"), "matrix"),
    "ward_pam": Algorithm(_medoid_search("ward"), "matrix"),
    "clara": Algorithm(clara, "measure"),
    "kmeans": Algorithm(kmeans_sweep, "points"),
    "ward_kmeans": Algorithm(ward_kmeans_sweep, "points"),
    "mclas1": Algorithm(mclas1, "points"),
    "mclas": Algorithm(mclas, "points"),
    "dynamic_clouds": Algorithm(dynamic_clouds, "measure"),
}
