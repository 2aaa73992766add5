"""Trees, medoids, quality indices and maps: all that starts from a matrix of distances."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

import analysis_lib as al
from analysis_lib.clustering.clara import SAMPLES, SIZE, clara
from analysis_lib.distances.table_space import table_space
from benchmarks.harness import Bench, as_good, same
from benchmarks.matrices import MatrixShape, points
from benchmarks.workers import Peer

KS = range(2, 21)
INDICES = ["PBC", "HG", "HGSD", "ASW", "ASWw", "CH", "R2", "CHsq", "R2sq", "HC"]
_FASTCLUSTER = ["ward", "single", "complete", "average", "mcquitty", "centroid", "median"]

Matrices = Callable[..., MatrixShape]


def _r(name: str, task: str, **arguments: Any) -> Peer:
    return Peer(name, "clustering.R", task, arguments)


def _python(name: str, task: str, **arguments: Any) -> Peer:
    return Peer(name, "clustering_peers.py", task, arguments)


def run(bench: Bench) -> None:
    _trees(bench)
    matrices = cache(partial(MatrixShape, bench.scratch))
    for races in (_medoid_searches, _indices, _readings, _maps, _given):
        races(bench, matrices)
    _clara(bench, 100_000)
    _clara(bench, 3_000)


def _trees(bench: Bench) -> None:
    """The peers take no weights, which cost us nothing."""
    large: list[tuple[Any, int]] = [("points", 10_000), ("whole", 10_000)]
    small: list[tuple[Any, int]] = [("points", 1_000), ("whole", 300), ("points", 100)]
    for kind, n in large + small:
        matrix = MatrixShape(bench.scratch, kind, n, weighted=False)
        for method in _FASTCLUSTER:
            _tree(bench, matrix, method, aim=2 if n == 10_000 else 1)
        if kind == "points" and n <= 1_000:
            for method in ("flexible", "flexible_upgma", "diana"):
                _tree(bench, matrix, method)


def _tree(bench: Bench, matrix: MatrixShape, method: str, aim: float = 1) -> None:
    if not bench.wants(work := f"Linkage {method}", str(matrix)):
        return
    if method in _FASTCLUSTER:
        peer = _python("fastcluster", "linkage", method=method, **matrix.triangle)
    else:
        peer = _r("cluster", "tree", method=method, **matrix.triangle)
    squared = method in ("ward", "centroid", "median")  # as fastcluster does
    ours = partial(al.hierarchical, matrix.distances, method, squared=squared)
    agreement = same() if matrix.kind == "points" or method == "single" else _alike
    bench.race(work, str(matrix), ours, _heights, [peer], aim, agreement)


def _heights(tree: Any) -> Any:
    """Squares that turn negative have no root, and count as 0."""
    return np.sort(tree.heights.clip(0))


def _alike(ours: Any, theirs: Any) -> bool:
    """Ties allow many trees, whose heights are close but not equal."""
    return bool(np.abs(ours - theirs).sum() <= 0.03 * theirs.sum())


def _medoid_searches(bench: Bench, matrices: Matrices) -> None:
    _pam(bench, matrices("whole", 4_000), KS, aim=2)
    _pam(bench, matrices("real", 4_000), KS)
    _pam(bench, matrices("duplicates", weighted=False), KS)
    _pam(bench, matrices("points", 1_000, False), range(2, 51))
    for kind, n in [("whole", 4_000), ("points", 4_000), ("whole", 300), ("points", 100)]:
        _pam(bench, matrices(kind, n, False), KS)
    for k in (4, 50):
        _pam(bench, matrices("points", 4_000, False), range(k, k + 1))
    for n in (1_000, 300):
        _pam_with_indices(bench, matrices("whole", n))


def _span(ks: range) -> str:
    return f"k = {ks[0]}" + f"..{ks[-1]}" * (len(ks) > 1)


def _pam(bench: Bench, matrix: MatrixShape, ks: range, aim: float = 1) -> None:
    """FasterPAM ignores the weights; they only enter the objective of the medoids it finds."""
    if not bench.wants("PAM", shape := f"{_span(ks)}, {matrix}"):
        return
    peers = [
        _python(name, "fasterpam", ks=list(ks), threads=threads, **matrix.by_row)
        for name, threads in [("fasterpam", -1), ("fasterpam on one thread", 1)]
    ]
    ours = partial(al.pam_range, matrix.distances, ks)
    bench.race("PAM", shape, ours, _objectives, peers, aim, as_good(0.005))


def _objectives(fits: list[Any]) -> list[float]:
    return [fit.objective for fit in fits]


def _pam_with_indices(bench: Bench, matrix: MatrixShape) -> None:
    def ours() -> list[Any]:
        fits = al.pam_range(matrix.distances, KS)
        al.quality_range(matrix.distances, [fit.labels for fit in fits])
        return fits

    if bench.wants(work := "PAM and its indices", shape := f"{_span(KS)}, {matrix}"):
        peer = _r("wcKMedRange", "medoid_range", ks=list(KS), **matrix.by_case)
        bench.race(work, shape, ours, _objectives, [peer], agreement=as_good(0.001))


def _indices(bench: Bench, matrices: Matrices) -> None:
    whole, real = "Ten indices, tied distances", "Ten indices, real distances"
    _quality(bench, whole, matrices("whole", 4_000), KS, aim=30)
    _quality(bench, real, matrices("real", 2_000), KS, aim=15)  # at 4,000 the peers take minutes
    _quality(bench, whole, matrices("duplicates"), KS)
    for work, kind in [(whole, "whole"), (real, "points")]:
        _quality(bench, work, matrices(kind, 100), range(2, 11))
        _quality(bench, work, matrices(kind, 300), KS)
        _quality(bench, work, matrices(kind, 500), range(2, 51))
        _quality(bench, work, matrices(kind, 1_000), range(50, 51))


def _quality(bench: Bench, work: str, matrix: MatrixShape, ks: range, aim: float = 1) -> None:
    if not bench.wants(work, shape := f"{_span(ks)}, {matrix}"):
        return
    partitions = list(map(al.hierarchical(matrix.distances).cut, ks))
    given = matrix.by_case | {"labels": np.array(partitions)[:, matrix.distances.cases.first_rows]}
    peers = [_r("as.clustrange", "indices", **given), _python("Sequenzo", "indices", **given)]
    if matrix.kind == "real":
        peers.pop()  # Sequenzo is the slower on these, by a fifth or more
    ours = partial(al.quality_range, matrix.distances, partitions)
    # A cluster of one case has an ASW of 0 by the definition, but not in the peers.
    has_loner = np.array([np.bincount(labels).min() == 1 for labels in partitions])
    compared = ~np.outer(has_loner, np.array(INDICES) == "ASW").ravel()

    def agree(ours: Any, theirs: Any) -> bool:
        return same(1e-4)(ours[compared], theirs[compared])

    bench.race(work, shape, ours, lambda table: table[INDICES], peers, aim, agree)


def _readings(bench: Bench, matrices: Matrices) -> None:
    """What is read from one partition."""
    readings: dict[str, tuple[Callable[..., Any], str, str]] = {
        "Silhouettes": (partial(al.silhouettes, index="ASW"), "scikit-learn", "silhouettes"),
        "Medoids of a partition": (al.medoids, "numpy", "medoids"),
        "Lerman's criterion": (al.lerman, "scipy's ranks", "lerman"),
    }
    for kind, n, k in [("points", 4_000, 8), ("whole", 1_000, 50), ("points", 100, 4)]:
        matrix = matrices(kind, n, False)
        for work, (function, name, task) in readings.items():
            if bench.wants(work, shape := f"k = {k}, {matrix}"):
                labels = al.hierarchical(matrix.distances).cut(k)
                peer = _python(name, task, labels=labels, path=matrix.by_row["path"])
                ours = partial(function, matrix.distances, labels)
                answer = partial(_sums_to_own, matrix, labels) if task == "medoids" else np.array
                bench.race(work, shape, ours, answer, [peer])


def _sums_to_own(matrix: MatrixShape, labels: Any, medoids: Any) -> Any:
    """Medoids may tie, so compare how central they are."""
    return (matrix.distances.to_numpy()[medoids] * (labels[medoids, None] == labels)).sum(axis=1)


def _maps(bench: Bench, matrices: Matrices) -> None:
    for kind, n in [("whole", 1_000), ("points", 4_000), ("whole", 4_000), ("points", 100)]:
        matrix = matrices(kind, n, False)
        if bench.wants("Principal coordinates", str(matrix)):
            path = matrix.by_row["path"]
            peers = [_python("scikit-learn", "coordinates", path=path)]
            peers += [_r("cmdscale", "coordinates", path=path)] * (n <= 1_000)  # its time is cubic
            ours = partial(al.principal_coordinates, matrix.distances)
            bench.race("Principal coordinates", str(matrix), ours, _unsigned, peers)


def _given(bench: Bench, matrices: Matrices) -> None:
    large = [("whole", 4_000), ("points", 4_000), ("whole", 1_000), ("points", 1_000)]
    for kind, n in [*large, ("duplicates", 3_000), ("whole", 100), ("points", 100)]:
        matrix = matrices(kind, n, False)
        if bench.wants("Checking a given matrix", str(matrix)):
            peer = _python("scipy", "checked", path=matrix.by_row["path"])
            taken = partial(al.Distances.from_matrix, matrix.distances.to_numpy())
            bench.race("Checking a given matrix", str(matrix), taken, _row_sums, [peer])


def _unsigned(fit: Any) -> Any:
    return np.abs(fit.coordinates)


def _row_sums(distances: Any) -> Any:
    return distances.to_numpy().sum(axis=1)


def _clara(bench: Bench, n: int, k: int = 8) -> None:
    if not bench.wants("CLARA", shape := f"k = {k}, {SAMPLES} samples of {SIZE:,}, {n:,} points"):
        return
    rows = points(n)
    rows.tofile(path := bench.scratch / f"coordinates-{n}.bin")

    def ours() -> Any:
        return clara(table_space(al.Table.from_frame(rows)), [k])

    def objective(found: Any) -> float:
        return np.linalg.norm(rows - rows[found.medoids[0][found.labels[0]]], axis=1).mean()

    peer = _r("cluster", "large_medoids", path=path, n=n, k=k, samples=SAMPLES, size=SIZE)
    bench.race("CLARA", shape, ours, objective, [peer], agreement=as_good(0.005))
