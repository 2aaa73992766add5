"""Fuzzy clustering, in which each case belongs to every cluster to some degree.

FANNY is that of Kaufman and Rousseeuw (1990, chapter 4), with weights. On squared Euclidean
distances it is fuzzy c-means, which needs no matrix.
"""

from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices
from analysis_lib.clustering.graded import grades
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import Cases
from analysis_lib.data.frames import ByRow, aligned
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError, look_up
from analysis_lib.printing import Printable
from analysis_lib.sampling.weighted import WeightedSampler

Centre = Literal["mean", "medoid"]

FUZZINESS = 1.5
MOST_POINTS = 50_000
"""Among more distinct points, the centres are those of a sample."""
_LOWER_FUZZINESS = (2.0, 1.75, 1.5, 1.4, 1.3, 1.2, 1.1, 1.05, 1.01)


@dataclass(frozen=True, eq=False)
class FuzzyModel:
    """What a fuzzy partition was fitted with, and how well it fits."""

    centre: str
    squared: bool
    fuzziness: float
    """The one asked for or, if clusters merged under it, a lower one."""
    asked_fuzziness: float
    noise: float | None
    """The distance of the noise cluster from every case."""
    objective: float
    dunn: float
    """The mean sum of a case's squared memberships: 1 if all are whole, 1 / k if all are even."""

    @property
    def options(self) -> dict[str, str]:
        """The settings as they were applied, for a paper."""
        applied = {"centre": self.centre, "fuzziness": f"{self.fuzziness:g}"}
        return applied | ({"noise": f"{self.noise:.4g}"} if self.noise else {})


@dataclass(frozen=True, eq=False, repr=False)
class FuzzyPartition(Printable):
    """Clusters, numbered from 0 by decreasing weight, and each row's share in each."""

    labels: ByRow
    """The cluster in which each row has its largest share."""
    memberships: ByRow
    """(rows, clusters). What a row's shares leave of 1 is in the noise cluster."""
    model: FuzzyModel
    medoids: Indices | None = None
    centres: Floats | None = None

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        sums = np.asarray(self.memberships).sum(axis=0)
        rows = np.bincount(self.labels, minlength=len(sums))
        frame = pd.DataFrame({"rows": rows, "sum of memberships": sums})
        headline = (
            f"{len(frame)} fuzzy clusters at fuzziness {self.model.fuzziness:g}, "
            f"Dunn's coefficient {self.model.dunn:.3f}"
        )
        return headline, frame.rename_axis("cluster")


def fuzzy(
    distances: Distances | Points,
    k: int,
    *,
    centre: Centre = "mean",
    fuzziness: float = FUZZINESS,
    noise: bool | float = False,
    squared: bool | None = None,
    start: ArrayLike | None = None,
    seed: int = 1,
) -> FuzzyPartition:
    """Give each row a share in each of k clusters (Kaufman and Rousseeuw 1990, chapter 4).

    Parameters
    ----------
    distances : Distances or Points
        With the weights of the cases. Points need no matrix.
    k : int
    centre : "mean" or "medoid"
        Whether a cluster's centre is a mix of its members, as in FANNY, or a single case.
    fuzziness : float
        Above 1; the higher, the more evenly cases are shared. If it makes two clusters merge, it
        is lowered until each has a case that belongs to it twice as much as to any other.
    noise : bool or float
        Add a noise cluster at this distance from every case, to take those that are far from all
        centres. With True, it is the mean distance between two cases.
    squared : bool, optional
        Whether to square the distances; by default, only Euclidean ones, and only around means.
    start : (rows,) array, optional
        A first partition. By default it is PAM's or, for points, that of k-means.
    seed : int
        For k-means, and for the sample that stands for more than 50,000 distinct points.

    Returns
    -------
    FuzzyPartition
        With `memberships`, hard `labels`, and the `objective` and `dunn` of its `model`.
    """
    if isinstance(distances, Points):
        from analysis_lib.distances.tables import table_measure

        space = Space(distances.cases, table_measure(distances), distances)
    else:
        space = Space.of_distances(distances)
    space.cases.check_k(k)
    starts = None if start is None else [_checked_start(start, space.cases, k)]
    return _fits(space, [k], _Options(centre, fuzziness, noise, squared), seed, starts)[0]


def fuzzy_sweep(
    space: Space,
    ks: list[int],
    *,
    centre: Centre = "mean",
    fuzziness: float = FUZZINESS,
    noise: bool | float = False,
    squared: bool | None = None,
    seed: int = 1,
) -> Partitions:
    """Each case has a share in every cluster; `noise` is true, or the noise cluster's distance."""
    fits = _fits(space, ks, _Options(centre, fuzziness, noise, squared), seed)
    # Cases that differ may still be at distance 0, and leave fewer clusters than were asked for.
    if not (fits := [fit for fit in fits if fit.labels.max() + 1 == fit.memberships.shape[1]]):
        raise InputError("The cases are too much alike for that many clusters. Lower k.", "k")
    return Partitions(
        [fit.labels for fit in fits],
        medoids=[fit.medoids for fit in fits if fit.medoids is not None] or None,
        centres=[fit.centres for fit in fits if fit.centres is not None] or None,
        probabilities=[fit.memberships for fit in fits],
        models=[fit.model for fit in fits],
    )


def needs_no_matrix(centre: str, squared: bool | None) -> bool:
    """Whether, for cases that have coordinates, these are enough."""
    return centre == "mean" and squared is not False


def _checked_start(start: ArrayLike, cases: Cases, k: int) -> Indices:
    if np.shape(start := aligned(start, cases.row_index, "start")) == (cases.n_rows,):
        held, labels = np.unique(
            np.asarray(start)[cases.first_rows[: len(cases.weights)]], return_inverse=True
        )
        if len(held) == k:
            return labels
    raise InputError(
        f"start must give each of the {cases.n_rows:,} rows one of {k} clusters, and each cluster "
        "a row that weighs something.",
        "start",
    )


def _check(centre: str, fuzziness: float, noise: bool | float) -> None:
    look_up({"mean": None, "medoid": None}, centre, "centre")
    if not (isinstance(fuzziness, Real) and 1 < fuzziness <= 10):
        raise InputError(
            f"fuzziness is {fuzziness!r}. Give a number above 1 and up to 10, such as 1.5.",
            "fuzziness",
        )
    if not (isinstance(noise, Real) and 0 <= noise < np.inf):
        raise InputError(f"noise is {noise!r}. Give true, false or a distance above 0.", "noise")


class _Options(NamedTuple):
    centre: str
    fuzziness: float
    noise: bool | float
    squared: bool | None


@one_blas_thread()
def _fits(
    space: Space, ks: list[int], options: _Options, seed: int, starts: list[Indices] | None = None
) -> list[FuzzyPartition]:
    from analysis_lib.clustering.fuzzy_centres import MatrixCentres, PointCentres

    centre, fuzziness, noise, squared = options
    _check(centre, fuzziness, noise)
    weights = space.cases.weights
    whole: PointCentres | MatrixCentres
    if space.points is not None and needs_no_matrix(centre, squared):
        kept, weights = WeightedSampler(weights, MOST_POINTS).draw(np.random.default_rng(seed))
        origin = np.average(space.points.fitted, axis=0, weights=space.cases.weights)
        whole = PointCentres.of(space.points.coordinates, origin)
        fitted: Any = PointCentres.of(space.points.coordinates[kept], origin)
        starts = [x[kept] for x in starts] if starts else _means(fitted, weights, ks, seed)
    else:
        is_squared = space.measure.euclidean and centre == "mean" if squared is None else squared
        whole = fitted = MatrixCentres(space.distances, bool(is_squared))
        starts = starts or _medoids(space.distances, ks)
    far = float(noise) ** (1 + whole.squared) or None
    if noise is True:  # the mean dissimilarity to the centre is half of that between two cases
        to_centre = fitted.dissimilarities(fitted.centres(weights[None]))[0, : len(weights)]
        far = 2 * float(np.average(to_centre, weights=weights)) or None
    return in_parallel(partial(_fit, space.cases, whole, fitted, weights, options, far), starts)


def _fit(
    cases: Cases,
    whole: Any,
    fitted: Any,
    weights: Floats,
    options: _Options,
    far: float | None,
    start: Indices,
) -> FuzzyPartition:
    """Descend among the `fitted` cases, which have these weights, and then grade the `whole`."""
    from analysis_lib.clustering.fuzzy_centres import settled_centres, settled_medoids

    medoids = centres = None
    fuzziness = options.fuzziness
    if options.centre == "medoid":
        medoids = settled_medoids(fitted, weights, start, fuzziness, far)
        dissimilarities = whole.rows(medoids)
    else:
        lower = [each for each in _LOWER_FUZZINESS if each < fuzziness]
        while (
            centres := settled_centres(fitted, weights, start, fuzziness, far, bool(lower))
        ) is None:
            fuzziness = lower.pop(0)
        dissimilarities, centres = whole.dissimilarities(centres), whole.placed(centres)
    found, counted = grades(dissimilarities, fuzziness, far), slice(len(cases.weights))
    squares = (found.memberships**2).sum(axis=0) + (1 - found.memberships.sum(axis=0)) ** 2
    model = FuzzyModel(
        centre=options.centre,
        squared=whole.squared,
        fuzziness=float(fuzziness),
        asked_fuzziness=float(options.fuzziness),
        noise=far and far ** (1 / (1 + whole.squared)),
        objective=float(found.costs[counted] @ cases.weights),
        dunn=float(np.average(squares[counted], weights=cases.weights)),
    )
    nearest, order = _hardened(cases, dissimilarities, medoids)
    return FuzzyPartition(
        order.argsort()[nearest],
        found.memberships[order].T[cases.of_row],
        model,
        None if medoids is None else cases.first_rows[medoids[order]],
        None if centres is None else centres[order],
    )


def _means(geometry: Any, weights: Floats, ks: list[int], seed: int) -> list[Indices]:
    from analysis_lib.clustering.kmeans import kmeans

    points = Points.unpooled(geometry.coordinates, weights)
    return [kmeans(points, k, seed=seed).labels for k in ks]


def _medoids(distances: Distances, ks: list[int]) -> list[Indices]:
    from analysis_lib.clustering.pam import pam_range

    rows = distances.cases.first_rows[: len(distances.cases.weights)]
    return [fit.labels[rows] for fit in pam_range(distances, ks)]


def _hardened(
    cases: Cases, dissimilarities: Floats, medoids: Indices | None
) -> tuple[Indices, Indices]:
    """Return the nearest cluster of each row, and the clusters by decreasing weight."""
    places = np.arange(len(dissimilarities)) if medoids is None else medoids.argsort()
    ranked, least = dissimilarities[places], dissimilarities.min(axis=0)
    nearest = places[(ranked <= least + 1e3 * TIE * np.abs(least)).argmax(axis=0)]
    if medoids is not None:
        nearest[medoids] = np.arange(len(medoids))  # even where two medoids are at distance 0
    labels = nearest[cases.of_row]
    order = cases.cluster_order(labels)
    return labels, np.r_[order, len(order) : len(dissimilarities)]
