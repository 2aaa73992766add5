"""Links between covariates and cases, or clusters. P-values are random, and are not compared."""

from functools import cache, partial
from typing import Any

import numpy as np

import analysis_lib as al
from benchmarks.harness import Bench, same
from benchmarks.matrices import MatrixShape
from benchmarks.workers import Peer

COVARIATES = ["sex", "good_grades", "parent_jobless", "region"]


def _r(name: str, task: str, **arguments: Any) -> Peer:
    return Peer(name, "covariates.R", task, arguments)


def run(bench: Bench) -> None:
    matrices = cache(partial(MatrixShape, bench.scratch))
    large, small = matrices("whole", 4_000), matrices("whole", 300)
    _permutations(bench, large, 2, aim=20)
    _permutations(bench, large, 4, aim=20)
    _permutations(bench, large, 20)
    _permutations(bench, matrices("points", 2_000), 50)
    _permutations(bench, matrices("duplicates"), 4)
    _permutations(bench, small, 20)
    _permutations(bench, matrices("whole", 100), 2)
    _tree(bench, large, aim=10)
    _tree(bench, small)
    for n, permutations in [(300, 1000), (1_000, 20), (100, 200)]:
        _factors(bench, matrices("whole", n, False), permutations)
    for n in (600, 100):
        _positions(bench, matrices("whole", n))
        _link_kept(bench, matrices("whole", n, False))
    for n in (1_000_000, 300):
        _independence(bench, n)


def _permutations(bench: Bench, matrix: MatrixShape, k: int, aim: float = 1) -> None:
    """The groups are linked to nothing, which leaves the most permutations in doubt."""
    if not bench.wants(work := "1,000 permutations", shape := f"{k} groups, {matrix}"):
        return
    groups = np.random.default_rng(k).integers(k, size=matrix.n).astype(str)

    def answer(test: Any) -> list[float]:
        return [*(test.statistics[x] for x in ("F", "Fbf", "R2")), *test.discrepancies]

    peer = _r("dissassoc", "groups", labels=groups.astype(int), **matrix.by_row)
    ours = partial(al.discrepancy_test, matrix.distances, groups, 1000, squared=False)
    bench.race(work, shape, ours, answer, [peer], aim)


def _tree(bench: Bench, matrix: MatrixShape, aim: float = 1) -> None:
    """Deeper splits depend on the random permutations, so only the first is compared."""
    if bench.wants("Regression tree", str(matrix)):
        frame, file, _ = matrix.careers
        peer = _r("seqtree", "tree", file=file, path=matrix.by_row["path"])
        ours = partial(al.regression_tree, matrix.distances, frame[COVARIATES], 1000)
        bench.race("Regression tree", str(matrix), ours, lambda x: x.nodes[0].r2, [peer], aim)


def _factors(bench: Bench, matrix: MatrixShape, permutations: int) -> None:
    def answer(test: Any) -> list[Any]:
        return [(term.f, term.r2) for term in [*test.terms.values(), test.total]]

    if bench.wants(work := "Four factors", shape := f"{permutations:,} permutations, {matrix}"):
        frame, file, _ = matrix.careers
        given = {"file": file, "path": matrix.by_row["path"], "permutations": permutations}
        peers = [_r("dissmfacw", "factors", **given), _r("vegan", "margins", **given)]
        ours = partial(al.multifactor_test, matrix.distances, frame[COVARIATES], permutations)
        bench.race(work, shape, ours, answer, peers)


def _positions(bench: Bench, matrix: MatrixShape) -> None:
    shape = f"{matrix.n:,} weighted careers"
    if bench.wants(work := "Discrepancy by position", shape):
        frame, file, sequences = matrix.careers
        ours = partial(al.discrepancy_by_position, sequences, frame.region, "lcs", norm="auto")
        peer = _r("seqdiff", "positions", file=file)
        bench.race(work, shape, ours, lambda tests: tests.statistics["R2"], [peer])
    if bench.wants(work := "R2 by position", shape):
        frame, file, sequences = matrix.careers
        quick = partial(al.r2_by_position, sequences, frame.region)
        bench.race(work, shape, quick, np.array, [_r("R's rowsum", "diversity", file=file)])


def _link_kept(bench: Bench, matrix: MatrixShape) -> None:
    if bench.wants("Link kept", shape := f"k = 2..10, {matrix}"):
        frame, file, _ = matrix.careers
        labels = list(map(al.hierarchical(matrix.distances).cut, range(2, 11)))
        peer = _r("clustassoc", "link", file=file, path=matrix.by_row["path"], labels=labels)
        ours = partial(al.link_kept, matrix.distances, labels, frame.good_grades)
        bench.race("Link kept", shape, ours, lambda x: x.remaining, [peer], agreement=same(1e-5))


def _independence(bench: Bench, n: int) -> None:
    def answer(test: Any) -> list[float]:
        return [test.chi_square, test.p_value, *test.residuals.ravel()]

    if bench.wants(work := "Clusters by a covariate", shape := f"{n:,} rows"):
        labels, groups = both = np.random.default_rng(1).integers(6, size=(2, n))
        both.astype(float).tofile(path := bench.scratch / f"labels-{n}.bin")
        ours = partial(al.independence_test, labels, groups)
        bench.race(work, shape, ours, answer, [_r("chisq.test", "independence", path=path)])
