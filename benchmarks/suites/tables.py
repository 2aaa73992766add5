"""Tables: factorial analyses, distances between rows, k-means, Ward on points and their criteria.

Both sides start from a DataFrame, or for points from an array. A peer that needs many seconds on
a shape, where another needs far less, sits that shape out.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from benchmarks.harness import Bench, as_good, same
from benchmarks.meters import metered
from benchmarks.workers import Peer

AXES = 5
_SCRIPTS = dict.fromkeys(["FactoMineR", "cluster", "stats"], "table_peers.R")


@dataclass(frozen=True)
class Survey:
    """Numbers, then questions, that all depend on a few hidden factors."""

    rows: int
    numbers: int = 0
    questions: int = 0
    answers: int = 4
    holds: str = "measurements"
    """What the numbers are: or else "counts", or "flags" of 0 and 1."""

    def __str__(self) -> str:
        return f"{self.rows:,} × {self.numbers + self.questions:,}"

    def values(self) -> Any:
        random, width = np.random.default_rng(1), self.numbers + self.questions
        loadings = random.normal(size=(width, AXES)) * np.linspace(1, 0.6, AXES)
        values = random.normal(size=(self.rows, AXES)) @ loadings.T
        values += random.normal(size=values.shape)
        values /= values.std(axis=0)
        cuts = np.linspace(-0.8, 0.8, self.answers - 1)
        values[:, self.numbers :] = np.digitize(values[:, self.numbers :], cuts)
        if self.holds == "counts":
            return random.poisson(5 * np.exp(values / 2)) * 1.0
        return (values > 0.3) * 1.0 if self.holds == "flags" else values

    def read(self, values: Any) -> Any:
        frame = pd.DataFrame(values).add_prefix("v")
        return frame.astype(dict.fromkeys(frame.columns[self.numbers :], "category"))


@dataclass(frozen=True)
class Clouds:
    """Gaussians of deviation 1 and of unequal sizes, whose centres have a deviation of `spread`."""

    rows: int
    numbers: int = 10
    count: int = 12
    spread: float = 1.5

    def __str__(self) -> str:
        return f"{self.rows:,} × {self.numbers:,}"

    def values(self) -> Any:
        random = np.random.default_rng(1)
        clouds = random.choice(self.count, self.rows, p=random.dirichlet(np.full(self.count, 4)))
        centres = self.spread * random.normal(size=(self.count, self.numbers))
        return centres[clouds] + random.normal(size=(self.rows, self.numbers))

    def read(self, values: Any) -> Any:
        return values


def run(bench: Bench) -> None:
    for part in (_factorial, _placing, _rotation, _distances, _kmeans, _ward, _criteria):
        part(bench)


def _race(
    bench: Bench,
    work: str,
    data: Survey | Clouds,
    ours: Any,
    answer: Any,
    tasks: dict[str, str],
    note: str = "",
    settings: dict[str, Any] | None = None,
    **terms: Any,
) -> None:
    """Race `ours(data)`, given each peer's task. The peers read the same values from a file."""
    if not bench.wants(work, shape := f"{data}{note}"):
        return
    values, path = data.values(), bench.scratch / "table.bin"
    values.tofile(path)
    table = {"path": path, "rows": data.rows, "numbers": data.numbers}
    peers = [
        Peer(name, _SCRIPTS.get(name, "table_peers.py"), task, {"table": table, **(settings or {})})
        for name, task in tasks.items()
    ]
    bench.race(work, shape, partial(ours, data.read(values)), answer, peers, **terms)


def _squares(coordinates: Any) -> Any:
    """Stand for coordinates, whatever their signs: each axis's share, and that of runs of rows."""
    squares = np.asarray(coordinates) ** 2
    squares /= squares.sum()
    runs = np.bincount(np.arange(len(squares)) * 10 // len(squares), squares.sum(axis=1))
    return np.r_[squares.sum(axis=0), runs]


def _factorial(bench: Bench) -> None:
    counts = partial(Survey, holds="counts")
    shapes = {
        "pca": [Survey(200_000, 33), Survey(41, 10), Survey(5000, 500), Survey(100, 2000)],
        "ca": [counts(100_000, 33), counts(41, 10), counts(2000, 500), counts(100, 2000)],
        "mca": [
            Survey(rows, 0, q) for rows, q in [(200_000, 33), (41, 10), (2000, 500), (60, 300)]
        ],
        "famd": [Survey(200_000, 16, 17), Survey(41, 5, 5), Survey(2000, 250, 250)],
    }
    for method, surveys in shapes.items():
        for survey in surveys:
            tasks = {"scikit-learn": "scaled_pca"} if method == "pca" else {}
            tasks |= {"prince": "factorial"}
            tasks |= {"FactoMineR": "factorial"} if survey.rows <= 100 else {}
            _race(
                bench,
                method.upper(),
                survey,
                lambda frame, method=method: getattr(al, method)(frame, AXES).row_coordinates,
                _squares,
                tasks,
                settings={"method": method, "axes": AXES},
                aim=10 if survey is shapes["mca"][0] else 1,
                agreement=same(0.03),  # prince's decomposition is randomised
            )


def _placing(bench: Bench) -> None:
    for method, survey, peer in [
        ("pca", Survey(200_000, 33), "scikit-learn"),
        ("pca", Survey(41, 10), "scikit-learn"),
        ("pca", Survey(2000, 500), "scikit-learn"),
        ("mca", Survey(50_000, 0, 33), "prince"),
    ]:
        work, note = "New rows on the axes", f", {method.upper()}"
        if bench.wants(work, f"{survey}{note}"):
            place = getattr(al, method)(survey.read(survey.values()).head(2000), AXES).transform
            task, settings = {peer: "new_rows"}, {"method": method, "axes": AXES, "fitted": 2000}
            _race(bench, work, survey, place, _squares, task, note, settings, agreement=same(0.03))


def _rotation(bench: Bench) -> None:
    for survey, axes in [(Survey(2000, 33), 5), (Survey(41, 10), 3), (Survey(2000, 500), 20)]:
        if bench.wants("Varimax", f"{survey}, {axes} axes"):
            fit = al.pca(survey.read(survey.values()), axes)
            _race(
                bench,
                "Varimax",
                survey,
                lambda _, fit=fit: fit.rotate().loadings,
                _simplicity,
                {"stats": "rotation"},
                f", {axes} axes",
                {"axes": axes},
                agreement=lambda ours, theirs: bool((ours >= theirs * (1 - 1e-3)).all()),
            )


def _simplicity(loadings: Any) -> Any:
    squares = np.asarray(loadings) ** 2
    return (squares / squares.sum(axis=1, keepdims=True)).var(axis=0).sum()


def _distances(bench: Bench) -> None:
    flags = partial(Survey, holds="flags")
    shapes = {
        "euclidean": [Survey(4000, 33), Survey(4000, 4), Survey(41, 10), Survey(2000, 500)],
        "gower": [
            Survey(3000, 16, 17),
            Survey(3000, 2, 2),
            Survey(41, 5, 5),
            Survey(600, 250, 250),
        ],
        "matching": [Survey(n, 0, q) for n, q in [(4000, 33), (4000, 6), (41, 10), (1000, 500)]],
        "jaccard": [flags(4000, 33), flags(4000, 12), flags(41, 30), flags(1000, 500)],
    }
    for method, surveys in shapes.items():
        tasks = {"cluster": "gower"} if method == "gower" else {"SciPy": "pairs"}
        tasks |= {"scikit-learn": "products"} if method == "euclidean" else {}
        for survey in surveys:
            _race(
                bench,
                f"Distance `{method}`",
                survey,
                partial(al.table_distances, method=method),
                lambda distances: distances.to_numpy().sum(axis=1),
                tasks,
                settings={"method": method},
                aim=5 if survey is surveys[0] else 1,
            )


def _kmeans(bench: Bench) -> None:
    large = Clouds(1_000_000)
    for clouds, k, starts, note in [
        (large, 8, 3, "overlapping"),
        (replace(large, count=8, spread=10), 8, 2, "well separated"),
        (Clouds(41, 10, 3), 3, 10, "overlapping"),
        (Clouds(2000), 10, 10, "overlapping"),
        (Clouds(10_000, 500, spread=0.2), 8, 3, "overlapping"),
        (Clouds(50_000), 50, 3, "overlapping"),
    ]:
        _race(
            bench,
            "K-means",
            clouds,
            partial(al.kmeans, k=k, starts=starts),
            lambda fit: fit.objective,
            {"scikit-learn": "kmeans"},
            f", {note}, k = {k}, {starts} starts",
            {"k": k, "starts": starts},
            aim=2 if clouds is large else 1,
            agreement=as_good(0.002),
        )


def _ward(bench: Bench) -> None:
    shapes = [Clouds(10_000), Clouds(10_000, 2), Clouds(41), Clouds(1500, 500, spread=0.2)]
    for clouds in shapes:
        tasks = {"fastcluster": "ward_on_points"}
        tasks |= {"fastcluster on a matrix": "ward_on_matrix"} if clouds.rows < 10_000 else {}
        aim = 2 if clouds is shapes[0] else 1
        _race(bench, "Ward on points", clouds, al.ward, lambda tree: tree.heights, tasks, aim=aim)
    for clouds in [Clouds(2000, 5), Clouds(41, 5)]:
        _race(
            bench,
            "Ward, then k-means",
            clouds,
            partial(al.ward_kmeans, ks=[5]),
            lambda fits: fits[0].objective,
            {"FactoMineR": "hcpc"},
            settings={"k": 5},
            agreement=as_good(0.002),
        )


def _criteria(bench: Bench) -> None:
    for clouds in [Clouds(1_000_000), Clouds(41), Clouds(5000, 500)]:
        criterion = partial(al.ccc, labels=np.arange(clouds.rows) % 8)
        _race(bench, "CCC", clouds, criterion, float, {"NumPy": "ccc"}, settings={"k": 8})
    for clouds in [Clouds(2000), Clouds(41)]:
        if bench.wants("Cohesion", str(clouds)):
            distances, labels = al.table_distances(clouds.values()), np.arange(clouds.rows) % 4
            _race(
                bench,
                "Cohesion",
                clouds,
                lambda _, given=(distances, labels): al.cohesion(*given),
                lambda found: 1 + found.mean_ranks,
                {"SciPy": "cohesion"},
                settings={"k": 4},
                agreement=same(1e-3),
            )
    if bench.wants(work := "CCC curves of `classifiability`, 10,000 × 10"):
        cost, _ = metered(partial(al.classifiability, Clouds(10_000).values()))
        bench.within(work, cost.seconds, 2, "s")
