"""Whole studies through `typologia run`, each beside an R script, start-up included."""

import json
from dataclasses import replace
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.distances.sequences.methods import SEQUENCE_METHODS
from benchmarks.careers import MVAD, careers, careers_dataset
from benchmarks.harness import TYPOLOGIA, Bench, as_good, same
from benchmarks.meters import Cost, command
from benchmarks.outcomes import distances_to_medoids
from benchmarks.shapes import SHAPES, Shape, survey
from benchmarks.workers import SCRIPTS

_AS_GOOD = as_good(0.005)
_OM = {"method": "OM", "indel": 1, "sm": "CONSTANT"}
_AXES = 5
_AIM = 2


def run(bench: Bench) -> None:
    _mvad(bench)
    bench.study(_dataset(Shape(100), bench) | _every_method())  # compiles what is left
    _sequences(bench)
    _tables(bench)
    if bench.wants("The manual's study", "10,000 careers"):
        path = careers(10_000, bench.scratch)[1]
        dataset = careers_dataset(path) | {"covariates": ["good_grades"]}
        theirs = _manual_in_r(bench, path, "m1", "m70", "good_grades")
        _versus(bench, "The manual's study", "10,000 careers", bench.study(dataset), theirs, 40)
    _other_features(bench)


def _mvad(bench: Bench) -> None:
    if not bench.wants("The manual's own study", "mvad"):
        return
    path = bench.shared / "data/mvad.csv"
    dataset = MVAD | {"path": str(path)}
    caches = {name: str(bench.scratch / name) for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")}
    bench.within("First run on mvad, compiling", bench.study(dataset, **caches)[0].seconds, 25, "s")
    ours = median_low(bench.study(dataset, **caches) for _ in range(3))
    theirs = median_low(_manual_in_r(bench, path, "Sep.93", "Jun.99", "gcse5eq") for _ in range(3))
    _versus(bench, "The manual's own study", "mvad", ours, theirs)

    output = ours[1].parent
    again = "run", output.with_name("study.yaml"), "--output", output
    for work, words, limit in ("A rerun with nothing to do", again, 1.5), ("Help", ["-h"], 0.3):
        seconds = median_low(command(TYPOLOGIA, *words)[0].seconds for _ in range(3))
        bench.within(work, seconds, limit, "s")


def _sequences(bench: Bench) -> None:
    def race(work: str, name: str, shape: Shape, ours: Any = (), theirs: Any = ()) -> None:
        if bench.wants(work, name):
            study = {"task": "sequences", "path": shape.file(bench.scratch), "distances": [_OM]}
            in_r = _in_r(bench, study | {"states": shape.states} | dict(theirs))
            _versus(bench, work, name, bench.study(_dataset(shape, bench) | dict(ours)), in_r)

    usual = Shape(2000)
    race("OM, Ward and PAM", "2,000 sequences", usual)
    for name, shape in SHAPES.items():
        if shape.rows > 100 or shape.positions > 100:  # mvad stands for the small study
            race("OM, Ward and PAM", name, replace(shape, rows=4 * shape.rows))
    real = {"distances": {"om": {"substitution": "trate"}}}, {"distances": [_OM | {"sm": "TRATE"}]}
    race("OM, Ward and PAM", "real costs", usual, *real)
    race("k up to 50", "1,000 sequences", Shape(1000), {"k": {"from": 2, "to": 50}}, {"most": 50})
    indels = np.linspace(0.5, 1.48, 50).round(2).tolist()
    sweep = {"distances": {"om": {"sweep": {"indel": indels}}}}
    each = {"distances": [_OM | {"indel": indel} for indel in indels]}
    race("A sweep of 50 distances", "500 sequences", Shape(500), sweep, each)


def _tables(bench: Bench) -> None:
    for method, name, frame in (
        ("pca", "4,000 × 20", survey(4000, 20, 0)),
        ("pca", "2,000 × 500", survey(2000, 500, 0)),
        ("mca", "4,000 × 20", survey(4000, 0, 20)),
        ("famd", "4,000 × 20", survey(4000, 10, 10)),
    ):
        if bench.wants(work := f"{method.upper()}, Ward and k-means", name):
            dataset = _table(bench, frame) | {"factorial": {"method": method, "axes": _AXES}}
            cost, results = bench.study(dataset)
            study = {"task": "factorial", "method": method.upper(), "axes": _AXES}
            theirs, answer = _in_r(bench, study | {"path": dataset["path"]})
            ours = pd.read_csv(results / "tables/eigenvalues.csv").iloc[:_AXES, 1].to_numpy()
            bench.versus(work, name, cost, {"R": (theirs, same()(ours, np.array(answer)))}, _AIM)
    if bench.wants(work := "Gower, Ward and PAM", name := "4,000 × 20"):
        keys = {"factorial": False, "distances": {"gower": "gower"}, "algorithms": ["ward", "pam"]}
        dataset = _table(bench, survey(4000, 10, 10)) | keys
        theirs_whole = _in_r(bench, {"task": "gower", "path": dataset["path"]})
        _versus(bench, work, name, bench.study(dataset), theirs_whole)


def _other_features(bench: Bench) -> None:
    """Time what no one script does. The baseline is the default study of the same data."""
    if not bench.wants("Other features"):
        return
    shape, table = Shape(2000), _table(bench, survey(2000, 10, 10))
    sequences = _dataset(shape, bench)
    long = shape.frame.melt(["id", "weight", "group"], var_name="time", value_name="state")
    long.assign(time=long.time.str[1:]).to_csv(path := bench.scratch / "long.csv", index=False)
    in_rows = {"path": str(path), "layout": "long", "columns": None}
    on_points = [name for name, each in ALGORITHMS.items() if each.needs != "matrix"]
    bench.study(_table(bench, survey(100, 10, 10)) | {"algorithms": on_points})  # compiles
    studies: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
        (
            "2,000 sequences",
            sequences,
            {
                "Every distance": {"distances": _every_method()["distances"]},
                "Every algorithm on a matrix": {"algorithms": _every_method()["algorithms"]},
                "A row for each month": in_rows,
                "Covariates": {"covariates": ["group"]},
                "Validation": {"validation": {}},
            },
        ),
        (
            "2,000 × 20",
            table,
            {
                "Every algorithm on points": {"algorithms": on_points},
                "Validation of a table": {"validation": {}},
            },
        ),
    ]
    for name, base, features in studies:
        usual, results = bench.study(base)
        for work, keys in features.items():
            dataset = {key: value for key, value in (base | keys).items() if value is not None}
            bench.versus(work, name, bench.study(dataset)[0], {"Without it": (usual, True)}, 0)
        output = results / "assigned.csv"
        cost = command(
            TYPOLOGIA, "assign", results / "typology.json", base["path"], "--output", output
        )[0]
        own, given = (pd.read_csv(x).cluster for x in (results / "memberships.csv", output))
        agrees = bool((own == given).mean() > 0.8)  # a tree's clusters are not quite convex
        bench.versus("Assigning new cases", name, cost, {"The study": (usual, agrees)}, 0)


def _every_method() -> dict[str, Any]:
    algorithms = [name for name, each in ALGORITHMS.items() if each.needs == "matrix"]
    return {"distances": {name: name for name in SEQUENCE_METHODS}, "algorithms": algorithms}


def _dataset(shape: Shape, bench: Bench) -> dict[str, Any]:
    return {
        "kind": "sequences",
        "path": str(shape.file(bench.scratch)),
        "id": "id",
        "weights": "weight",
        "columns": {"from": "p1", "to": f"p{shape.positions}"},
        "missing": {"right": "delete"},  # as in R, ragged sequences really end
        "validation": False,
    }


def _table(bench: Bench, frame: Any) -> dict[str, Any]:
    path = bench.scratch / f"table-{len(list(bench.scratch.iterdir()))}.csv"
    frame.to_csv(path, index=False)
    return {"kind": "table", "path": str(path), "columns": list(frame), "validation": False}


def _in_r(bench: Bench, study: dict[str, Any]) -> tuple[Cost, list[float]]:
    usual = {"most": 10, "linkages": ["ward.D"]}
    return _r(bench, "whole_study.R", json.dumps(usual | study, default=str))


def _manual_in_r(bench: Bench, path: Path, first: str, last: str, covariate: str) -> Any:
    script = bench.shared / "tools/peer_study.R"
    return _r(bench, "manual_study.R", path, first, last, "weight", covariate, "all", script)


def _r(bench: Bench, script: str, *arguments: object) -> tuple[Cost, list[float]]:
    cost, output = command(bench.workers.program(script), SCRIPTS / script, *arguments)
    return cost, [float(word) for word in output.strip().splitlines()[-1].split()]


def _versus(bench: Bench, work: str, shape: str, ours: Any, theirs: Any, aim: float = _AIM) -> None:
    """Record a study, whose medoids must be as good as the script's."""
    agrees = _AS_GOOD(distances_to_medoids(ours[1]), np.array(theirs[1]))
    bench.versus(work, shape, ours[0], {"R": (theirs[0], agrees)}, aim)
