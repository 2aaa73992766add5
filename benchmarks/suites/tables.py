"""Factorial analyses beside prince, and k-means beside scikit-learn."""

from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from benchmarks.harness import Bench, timed

AXES, STARTS, EXACT_ROWS = 5, 3, 2000


def run(bench: Bench) -> None:
    _factorial(bench, "mca", 200_000, 0, 33, target=10)
    _factorial(bench, "pca", 200_000, 33, 0, target=2)
    _factorial(bench, "famd", 200_000, 16, 17, target=2)
    _kmeans(bench, 1_000_000, 8)
    _kmeans(bench, 200_000, 100)


def _survey(n: int, numbers: int, questions: int) -> dict[str, Any]:
    """Make columns that depend on five hidden factors; a question has four answers."""
    random = np.random.default_rng(1)
    loadings = random.normal(size=(numbers + questions, AXES)) * np.linspace(1, 0.6, AXES)
    columns = loadings @ random.normal(size=(AXES, n)) + random.normal(size=(len(loadings), n))
    return {
        f"v{at}": values if at < numbers else np.digitize(values / values.std(), [-0.8, 0, 0.8])
        for at, values in enumerate(columns)
    }


def _factorial(
    bench: Bench, method: str, n: int, numbers: int, questions: int, target: int
) -> None:
    """Both sides go from a DataFrame to the eigenvalues and the coordinates of the rows."""
    columns = _survey(n, numbers, questions)
    np.savez(path := bench.scratch / f"{method}.npz", **columns)
    frame = pd.DataFrame(columns).astype(dict.fromkeys(list(columns)[numbers:], "category"))
    seconds, ours = timed(getattr(al, method), frame, AXES)
    theirs = bench.python("table_peers.py", method, path, AXES, EXACT_ROWS)
    # prince is timed on its default, a randomised decomposition whose later axes can be 1% off.
    few = getattr(al, method)(frame.head(EXACT_ROWS), AXES)
    np.testing.assert_allclose(few.variances, theirs["answer"]["exact"], rtol=1e-6)
    np.testing.assert_allclose(ours.variances[0], theirs["answer"]["first"], rtol=1e-3)
    work = f"{method.upper()}, {n:,} × {len(columns)}"
    bench.versus(work, seconds, {"prince": theirs["seconds"]}, target)


def _kmeans(bench: Bench, n: int, k: int) -> None:
    """Cluster twelve overlapping clouds of unequal sizes, in ten dimensions."""
    random = np.random.default_rng(1)
    clouds = random.choice(12, n, p=random.dirichlet(np.full(12, 4)))
    points = 1.5 * random.normal(size=(12, 10))[clouds] + random.normal(size=(n, 10))
    np.save(path := bench.scratch / "points.npy", points)
    seconds, ours = timed(al.kmeans, points, k, starts=STARTS)
    theirs = bench.python("table_peers.py", "kmeans", path, k, STARTS)
    work = f"K-means, {n:,} × 10, k = {k}, {STARTS} starts"
    bench.versus(work, seconds, {"scikit-learn": theirs["seconds"]}, 2)
    excess = 100 * (ours.objective / theirs["answer"] - 1)
    bench.within(f"{work}, objective above scikit-learn’s", excess, 0.1, "%")
