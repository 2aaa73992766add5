"""Fuzzy clusters, clusters by rules, and the typing tool."""

from functools import cache, partial
from typing import Any

import numpy as np

import analysis_lib as al
from benchmarks.harness import Bench, as_good, same
from benchmarks.matrices import MatrixShape, points
from benchmarks.meters import metered
from benchmarks.workers import Peer


def _r(name: str, task: str, **arguments: Any) -> Peer:
    return Peer(name, "fuzzy.R", task, arguments)


def run(bench: Bench) -> None:
    matrices = cache(partial(MatrixShape, bench.scratch))
    for kind, n, k in [
        ("whole", 700, 4),
        ("real", 700, 8),
        ("whole", 2_000, 4),
        ("points", 2_000, 6),
    ]:
        _fanny(bench, matrices(kind, n, False), k)
    _rules(bench, matrices("whole", 700), 8)
    _at_scale(bench)


def _fanny(bench: Bench, matrix: MatrixShape, k: int) -> None:
    """Each side makes its own start, and R gets the distances in the form that it works on."""
    if bench.wants("FANNY", shape := f"k = {k}, {matrix}"):
        squared = matrix.distances.euclidean
        peer = _r("fanny", "fanny_fit", path=matrix.by_row["path"], k=k, squared=squared)
        ours = partial(al.fuzzy, matrix.distances, k)
        bench.race("FANNY", shape, ours, lambda x: x.model.objective, [peer], 20, as_good(1e-8))


def _rules(bench: Bench, matrix: MatrixShape, k: int) -> None:
    def answer(fit: Any) -> Any:
        return np.bincount(fit.labels, matrix.careers[0].weight)

    if bench.wants("Rules", shape := f"k = {k}, {matrix}"):
        _, file, sequences = matrix.careers
        peer = _r("seqpropclust", "rules_fit", file=file, path=matrix.by_row["path"], k=k)
        ours = partial(al.rules, matrix.distances, sequences, k, max_depth=4)
        bench.race("Rules", shape, ours, answer, [peer], agreement=same(1e-9))


def _at_scale(bench: Bench) -> None:
    for n, limit in (10_000, 0.5), (1_000_000, 5):
        if bench.wants(work := f"Fuzzy c-means and a typing tool, {n:,} points"):
            table = al.Table.from_frame(rows := points(n))
            cost, fit = metered(partial(al.fuzzy, al.Points.from_array(rows), 6))
            more, _ = metered(partial(al.typing_tool, table, fit.labels))
            bench.within(work, cost.seconds + more.seconds, limit, "s")
