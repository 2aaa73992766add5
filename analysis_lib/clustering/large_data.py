"""CLARA and Molliere's algorithms as Python calls them. None of them makes a full matrix."""

from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from numpy.typing import ArrayLike

from analysis_lib.clustering.clara import SAMPLES, SIZE
from analysis_lib.clustering.clara import clara as clara_sweep
from analysis_lib.clustering.kmeans import CentrePartition, kmeans
from analysis_lib.clustering.molliere.affinities import POOL_CASES, Aggregation
from analysis_lib.clustering.molliere.algorithms import CLASSES, CLOUD_RUNS, GROUPS, KERNEL, RUNS
from analysis_lib.clustering.molliere.algorithms import dynamic_clouds as clouds_sweep
from analysis_lib.clustering.molliere.algorithms import mclas as mclas_sweep
from analysis_lib.clustering.molliere.algorithms import mclas1 as mclas1_sweep
from analysis_lib.clustering.pam import MedoidPartition
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.data.cases import WeightType
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.distances.tables import table_measure, table_or_points
from analysis_lib.errors import InputError

_Options = ParamSpec("_Options")
_Fit = TypeVar("_Fit")


class _ByK(Protocol[_Options, _Fit]):
    @overload
    def __call__(
        self, data: Any, /, k: int, *args: _Options.args, **options: _Options.kwargs
    ) -> _Fit: ...
    @overload
    def __call__(
        self, data: Any, /, k: Iterable[int], *args: _Options.args, **options: _Options.kwargs
    ) -> list[_Fit]: ...


def _by_k(function: Callable[Concatenate[Any, Any, _Options], list[_Fit]]) -> _ByK[_Options, _Fit]:
    """Tell editors what `public` makes of `ks`: one fit for a number, and a list for several."""
    return cast("_ByK[_Options, _Fit]", function)


@_by_k
def clara(
    data: Any,
    ks: list[int],
    weights: ArrayLike | None = None,
    *,
    method: str | None = None,
    samples: int = SAMPLES,
    size: int = SIZE,
    seed: int = 1,
    weight_type: WeightType | None = None,
    **options: Any,
) -> list[MedoidPartition]:
    """Run PAM on samples, for data too large for a matrix (Kaufman and Rousseeuw 1990, chapter 3).

    Parameters
    ----------
    data : Sequences, DataFrame, array, Table, Points or Distances
    ks : int, or several
    weights : (rows,) array, optional
        For data that do not carry their own.
    method, **options
        The distance, as for `sequence_distances` or `table_distances`, and with their defaults.
    samples, size : int
        How many samples to draw, and of how many distinct cases. On no more than `size` distinct
        cases the result is that of `pam`.
    seed : int
    weight_type : "sampling" or "frequency", optional

    Returns
    -------
    MedoidPartition
        As from `pam`; a list of them if `ks` is a list.
    """
    space = _space_of(data, weights, weight_type, method, options)
    return _around_medoids(space, clara_sweep(space, ks, samples=samples, size=size, seed=seed))


@_by_k
def dynamic_clouds(
    data: Any,
    ks: list[int],
    weights: ArrayLike | None = None,
    *,
    method: str | None = None,
    classes: int = CLASSES,
    runs: int = CLOUD_RUNS,
    kernel: int = KERNEL,
    aggregation: Aggregation = "ward",
    sample: int = POOL_CASES,
    seed: int = 1,
    weight_type: WeightType | None = None,
    **options: Any,
) -> list[MedoidPartition]:
    """Form clusters around a few typical cases each, from the order of the distances (Molliere).

    Parameters
    ----------
    data, ks, weights, method, seed, weight_type, **options
        As for `clara`.
    classes, runs : int
        The number of clusters in each run, and of runs. Cases that stay together form a group.
    kernel : int
        The number of typical cases that stand for a cluster.
    aggregation : "ward", "average" or "sum"
        How the groups are joined.
    sample : int
        Among more distinct cases, the runs are made on a sample of this size.

    Returns
    -------
    MedoidPartition
        Its `medoids` are the most central of the typical cases. A list if `ks` is a list.
    """
    space = _space_of(data, weights, weight_type, method, options)
    counts = {"classes": classes, "runs": runs, "kernel": kernel, "sample": sample, "seed": seed}
    return _around_medoids(space, clouds_sweep(space, ks, aggregation=aggregation, **counts))


@_by_k
def mclas(
    data: Any,
    ks: list[int],
    weights: ArrayLike | None = None,
    *,
    classes: int = CLASSES,
    runs: int = RUNS,
    seed: int = 1,
    weight_type: WeightType | None = None,
) -> list[CentrePartition]:
    """Join by Ward's method the groups that several k-means runs keep together (Molliere).

    Parameters
    ----------
    data : (rows, axes) array, DataFrame or Points
    ks : int, or several
    weights : (rows,) array, optional
    classes, runs : int
        The number of clusters in each run, and of runs.
    seed : int
    weight_type : "sampling" or "frequency", optional

    Returns
    -------
    CentrePartition
        As from `kmeans`; a list of them if `ks` is a list.
    """
    points = Points.of(data, weights, weight_type)
    return _around_centres(mclas_sweep, points, ks, classes=classes, runs=runs, seed=seed)


@_by_k
def mclas1(
    data: Any,
    ks: list[int],
    weights: ArrayLike | None = None,
    *,
    groups: int = GROUPS,
    seed: int = 1,
    weight_type: WeightType | None = None,
) -> list[CentrePartition]:
    """Join by Ward's method the many small `groups` of one k-means run (Molliere).

    The other parameters and the result are those of `mclas`.
    """
    return _around_centres(
        mclas1_sweep, Points.of(data, weights, weight_type), ks, groups=groups, seed=seed
    )


def _space_of(
    data: Any, weights: Any, weight_type: Any, method: str | None, options: dict[str, Any]
) -> Space:
    if not isinstance(data, Distances | Sequences):
        table = table_or_points(data, weights, weight_type, options.pop("supplementary", ()))
        return Space(table.cases, table_measure(table, method or "euclidean", **options))
    if weights is not None or weight_type not in (None, data.cases.weight_type):
        kind = type(data).__name__
        raise InputError(
            f"These {kind} carry their weights. Give them when making those.", "weights"
        )
    if isinstance(data, Sequences):
        return Space(data.cases, sequence_measure(data, method or "om", **options))
    if key := "method" if method else next(iter(options), None):
        raise InputError(f"These distances are computed already. Leave out `{key}`.", key)
    return Space.of_distances(data)


def _around_medoids(space: Space, found: Partitions) -> list[MedoidPartition]:
    cases, fits = space.cases, []
    for labels, medoids in zip(found.labels, found.medoids or [], strict=True):
        ticks = space.measure.to_references(len(cases), cases.of_row[medoids])
        objective = ticks[cases.of_row, labels] @ cases.row_weights * space.measure.unit
        fits.append(MedoidPartition(labels, medoids, float(objective)))
    return fits


def _around_centres(
    sweep: Callable[..., Partitions], points: Points, ks: list[int], **options: int
) -> list[CentrePartition]:
    fits = {1: kmeans(points, 1)} if 1 in ks else {}
    if several := [k for k in ks if k != 1]:
        found = sweep(Space(points.cases, table_measure(points), points), several, **options)
        fits |= {
            len(x): kmeans(points, len(x), centres=x, iterations=0) for x in found.centres or []
        }
    return [fits[k] for k in ks]
