"""Every algorithm by name, as a function of a space that gives one partition for each k.

An algorithm's keyword-only parameters are its options in the config, but for `seed`, which is
the study's. Kernels are imported on use, since checking a config must not wait for numba.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from analysis_lib.clustering.centre_sweeps import kmeans_sweep, ward_kmeans_sweep
from analysis_lib.clustering.clara import clara
from analysis_lib.clustering.fuzzy import fuzzy_sweep, needs_no_matrix
from analysis_lib.clustering.linkages import LINKAGES
from analysis_lib.clustering.mixtures.sweep import mixture_sweep
from analysis_lib.clustering.molliere.algorithms import dynamic_clouds, mclas, mclas1
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.clustering.rules import rules_sweep
from analysis_lib.distances.space import Space
from analysis_lib.errors import options_of
from analysis_lib.literature import REFERENCES

Need = Literal["matrix", "points", "measure", "data"]
Clustering = Callable[[Space, list[int]], Partitions]


class Algorithm(NamedTuple):
    """An algorithm, the most that it asks of a space, and how a paper names it."""

    run: Callable[..., Partitions]
    needs: Need
    sentence: str
    """What follows "The clusters come from", in the methods paragraph."""
    source: str
    """The full reference of the work that the sentence cites."""

    def bound(self, options: dict[str, Any], seed: int) -> Clustering:
        seeding = {"seed": seed} if "seed" in options_of(self.run) else {}
        return partial(self.run, **options, **seeding)


def need_of(method: str, options: dict[str, Any], has_points: bool) -> Need:
    """Say what an algorithm asks of a space. Some can work from coordinates alone."""
    if method == "ward" and has_points and options.get("squared") is not False:
        return "points"
    if (
        method == "fuzzy"
        and has_points
        and needs_no_matrix(options.get("centre", "mean"), options.get("squared"))
    ):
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


def _cited(run: Callable[..., Partitions], needs: Need, phrase: str, work: str) -> Algorithm:
    return Algorithm(run, needs, f"{phrase} ({work})", REFERENCES[work])


def _linkage(method: str, work: str = "Lance and Williams 1967", phrase: str = "") -> Algorithm:
    phrase = phrase or f"hierarchical clustering with {method} linkage"
    return _cited(_tree_cuts(method), "matrix", phrase, work)


_BOOK, _PAM = "Kaufman and Rousseeuw 1990", "partitioning around medoids"
_WARD, _MCLAS = "Ward’s hierarchical method", "strategy, which combines k-means with Ward’s method"

ALGORITHMS: dict[str, Algorithm] = {
    **{method: _linkage(method) for method in LINKAGES},
    "ward": _linkage("ward", "Ward 1963", _WARD),
    "flexible_upgma": _linkage("flexible_upgma", "Belbin, Faith and Milligan 1992"),
    "diana": _linkage("diana", _BOOK, "divisive hierarchical clustering"),
    "pam": _cited(_medoid_search("build"), "matrix", _PAM, _BOOK),
    "ward_pam": _cited(
        _medoid_search("ward"), "matrix", f"{_WARD} (Ward 1963), improved by {_PAM}", _BOOK
    ),
    "clara": _cited(clara, "measure", "partitioning around the medoids of samples", _BOOK),
    "kmeans": _cited(kmeans_sweep, "points", "k-means", "Lloyd 1982"),
    "ward_kmeans": _cited(
        ward_kmeans_sweep,
        "points",
        f"{_WARD} (Ward 1963), consolidated by k-means",
        "Hartigan and Wong 1979",
    ),
    "mixture": _cited(mixture_sweep, "data", "a finite mixture model", "Fraley and Raftery 2002"),
    "fuzzy": _cited(fuzzy_sweep, "matrix", "fuzzy clustering", _BOOK),
    "rules": _cited(
        rules_sweep, "data", "a regression tree on the cases’ properties", "Studer and others 2011"
    ),
    "mclas1": _cited(mclas1, "points", f"the MCLAS1 {_MCLAS}", "Molliere"),
    "mclas": _cited(mclas, "points", f"the MCLAS {_MCLAS}", "Molliere"),
    "dynamic_clouds": _cited(
        dynamic_clouds, "measure", "dynamic clouds, in Molliere’s strategy", "Diday 1971"
    ),
}
