"""Weighted k-means."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, Indices, first_minimum
from analysis_lib.clustering.lloyd import Lloyd, PreparedPoints
from analysis_lib.clustering.starts import FILE_STARTS, RANDOM_STARTS
from analysis_lib.clustering.transfers import transfer
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import WeightType
from analysis_lib.data.frames import ByColumn, ByRow, index_of, is_pandas, labelled
from analysis_lib.data.tables.points import Points, checked_coordinates
from analysis_lib.data.tables.table import known_names, spelt_names
from analysis_lib.distances.centres import centres_of, nearest_targets, squares_to_own
from analysis_lib.distances.kernels.vectors import euclidean_distances
from analysis_lib.errors import InputError, check_counts, look_up
from analysis_lib.printing import Printable

_MANY_CASES = 5_000
_SETTLED = 2e-3  # a move this small, in standard deviations, no longer changes which start wins


@dataclass(frozen=True, eq=False, repr=False)
class CentrePartition(Printable):
    """Clusters of points, and their centres."""

    labels: ByRow
    centres: ByColumn
    objective: float
    """The weighted sum of the squared distances from each row to its centre."""
    sizes: Floats
    """The weight of each cluster."""
    distances: ByRow
    """From each row to its centre, not squared."""
    initial_centres: ByColumn
    moves: Floats
    """(iterations, clusters): how far each of Lloyd's iterations took each centre."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        headline = f"{len(self.centres)} clusters, with a sum of squares of {self.objective:.6g}"
        centres = pd.DataFrame(self.centres).rename_axis("cluster")
        centres = centres if is_pandas(self.centres) else centres.add_prefix("centre ")
        centres.insert(0, "size", self.sizes, allow_duplicates=True)
        return headline, centres

    @property
    def centre_distances(self) -> Floats:
        """The distances between the centres."""
        return np.asarray(self.distances_from(self.centres))

    def distances_from(self, rows: ArrayLike) -> ByRow:
        """Return the distance from each of some rows to every centre."""
        centres = checked_coordinates(self.centres, "centre")
        values = _alike(rows, centres, getattr(self.centres, "columns", None), "row")
        return labelled(euclidean_distances(values, centres), index_of(rows))


def kmeans(
    points: Any,
    k: int,
    weights: ArrayLike | None = None,
    starts: int = 10,
    seed: int = 1,
    *,
    weight_type: WeightType | None = None,
    start: Literal["kmeans++", "random", "first", "separated"] = "kmeans++",
    centres: ArrayLike | None = None,
    iterations: int = 300,
    tolerance: float = 0.0,
    transfers: bool = False,
    min_size: float = 0.0,
) -> CentrePartition:
    """Find k centres with a low weighted sum of squared distances, by Lloyd's iterations.

    Clusters are numbered from 0 by decreasing weight, or in the order of the given centres.

    Parameters
    ----------
    points : (rows, axes) array, DataFrame or Points
    k : int
        A list gives a list of results.
    weights : (rows,) array, optional
    weight_type : "sampling" or "frequency", optional
        With "frequency", a weight counts copies of its row. The default is "sampling".
    starts : int
        The number of random starts, of which the best is kept.
    seed : int
    start : str
        `kmeans++` (Arthur and Vassilvitskii 2007) and `random` draw rows.
        `first` and `separated` (SPSS's) follow the order of the rows, and run once.
    centres : (k, axes) array, optional
        Start from these instead.
    iterations : int
        The most to make. 0 only classifies: the centres stay where they start.
    tolerance : float
        Stop once no centre moves by more than this share of the least distance between the
        first centres.
    transfers : bool
        Finish with Hartigan's transfers, which can improve on where Lloyd's rule stops.
    min_size : float
        Dissolve the clusters of fewer cases, lightest first, and go on from the other centres.
        Below 1, it is a share of the weight.

    Returns
    -------
    CentrePartition
        With `labels`, `centres`, `objective`, `sizes` and each row's `distances` to its centre.
    """
    points = Points.of(points, weights, weight_type)
    check_counts(starts=starts)
    check_counts(0, iterations=iterations, seed=seed)
    for key, value in {"tolerance": tolerance, "min_size": min_size}.items():
        if not value >= 0:
            raise InputError(f"{key} is {value}, but must be 0 or more.", key)
    if transfers and not iterations:
        raise InputError("Transfers move the centres, but iterations is 0. Drop one.", "transfers")
    if centres is None or iterations:
        points.cases.check_k(k)
    look_up(RANDOM_STARTS | FILE_STARTS, start, "start")
    prepared = PreparedPoints(points.fitted, points.cases.weights)
    if centres is not None:
        initial = _alike(centres, points.coordinates, points.axis_names, "centre", "centres")
        if len(initial) != k:
            raise InputError(f"k is {k}, but {len(initial)} centres are given.", "centres")
        run = Lloyd(prepared, initial)
    elif start in FILE_STARTS:
        initial = prepared.coordinates[FILE_STARTS[start](prepared, points.cases, k)]
        run = Lloyd(prepared, initial)
    else:
        initial, run = _best_start(prepared, k, start, starts, seed, iterations, tolerance)

    while True:
        run.run(iterations, _least_move(initial, tolerance))
        labels, final = run.labels, run.centres
        if transfers:
            labels = transfer(prepared.coordinates, prepared.weights, labels, len(final))
            final = centres_of(prepared.coordinates, labels, prepared.weights, len(final))[0]
        sizes = np.bincount(labels, prepared.weights, len(final)).astype(np.float64)
        if len(sizes) == 1 or sizes.min() >= points.cases.weight_of(min_size) * (1 - TIE):
            break
        initial = np.delete(final, first_minimum(sizes), axis=0)
        run = Lloyd(prepared, initial)
    moves = np.reshape(run.moves, (-1, len(final)))
    return _partition(points, labels, final, initial, moves, renumber=centres is None)


def consolidate(
    points: Points, labels: Indices, prepared: PreparedPoints | None = None
) -> CentrePartition:
    """Improve a partition of the rows, labelled from 0, by Hartigan's transfers as HCPC does.

    Among many cases, Lloyd's iterations first do most of the work.
    """
    prepared, k = (
        prepared or PreparedPoints(points.fitted, points.cases.weights),
        int(labels.max()) + 1,
    )
    of_case = labels[points.cases.first_rows[: len(prepared.weights)]]
    initial, sizes = centres_of(prepared.coordinates, of_case, prepared.weights, k)
    initial = initial[sizes > 0]
    run = Lloyd(prepared, initial).run(300 if len(of_case) > _MANY_CASES else 0)
    of_case = transfer(prepared.coordinates, prepared.weights, run.labels, len(initial))
    final = centres_of(prepared.coordinates, of_case, prepared.weights, len(initial))[0]
    moves = np.reshape(run.moves, (-1, len(final)))
    return _partition(points, of_case, final, initial, moves, renumber=True)


def _best_start(
    prepared: PreparedPoints,
    k: int,
    start: str,
    starts: int,
    seed: int,
    iterations: int,
    tolerance: float,
) -> tuple[Floats, Lloyd]:
    """Run each start until it has nearly settled, and return the best, to be resumed."""
    draw, large = RANDOM_STARTS[start](prepared, k), len(prepared.weights) > _MANY_CASES
    variance = np.average(prepared.squares, weights=prepared.weights) / len(prepared.origin)
    settled = _SETTLED * np.sqrt(variance) if large else 0.0

    def attempt(number: int) -> tuple[float, Floats, Floats, list[Floats]]:
        initial = draw(np.random.default_rng([seed, number]))
        run = Lloyd(prepared, initial, threaded=starts == 1)
        run.run(iterations, max(settled, _least_move(initial, tolerance)))
        return run.objective(), initial, run.centres, run.moves

    numbers = range(starts)
    attempts = in_parallel(attempt, numbers) if large else list(map(attempt, numbers))
    _, initial, centres, moves = attempts[first_minimum(np.array([each[0] for each in attempts]))]
    run = Lloyd(
        prepared, centres
    )  # only the centres were kept, so memory does not grow with starts
    run.moves = moves
    return initial, run


def _least_move(initial: Floats, tolerance: float) -> float:
    if not tolerance or len(initial) == 1:
        return 0.0
    apart = euclidean_distances(initial, initial)
    return float(tolerance * apart[np.triu_indices(len(initial), 1)].min())


def _partition(
    points: Points, labels: Indices, centres: Floats, initial: Floats, moves: Floats, renumber: bool
) -> CentrePartition:
    """Assign the cases without weight, number the clusters, and go from cases to rows."""
    cases, k = points.cases, len(centres)
    sizes = np.bincount(labels, cases.weights, k).astype(np.float64)
    labels = np.r_[labels, nearest_targets(points.coordinates[len(labels) :], centres)]
    squares = squares_to_own(points.coordinates, labels, centres)
    labels, order = labels[cases.of_row], np.arange(k)
    if renumber:
        order[: labels.max() + 1] = cases.cluster_order(labels)
    return CentrePartition(
        np.argsort(order)[labels],
        centres[order],
        float((squares[: len(cases.weights)] * cases.weights).sum()),
        sizes[order],
        np.sqrt(squares)[cases.of_row],
        initial[order],
        moves[:, order],
    )


def _alike(rows: Any, others: Floats, names: Any, noun: str, key: str | None = None) -> Floats:
    """Read coordinates on the same axes as others: by name if both have names, or else by place."""
    if names is not None and hasattr(rows, "columns") and not rows.columns.equals(names):
        known_names(names, spelt_names(rows.columns), key or "rows")
        rows = rows[names]
    values = checked_coordinates(rows, noun, key)
    if values.shape[1] != others.shape[1]:
        raise InputError(
            f"Each {noun} has {values.shape[1]} coordinates, but needs {others.shape[1]}.", key
        )
    return values
