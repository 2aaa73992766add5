"""Whole studies of large populations, with their report and without validation."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv

from benchmarks.careers import careers, careers_dataset
from benchmarks.harness import Bench
from benchmarks.outcomes import distances_to_medoids

CLASSES = 6


def run(bench: Bench) -> None:
    sequences(bench)
    tables(bench)


def sequences(bench: Bench) -> None:
    path = careers(50_000, bench.scratch)[1]
    exact = _sequences(path) | {"algorithms": ["ward", "pam"]}
    full = _within(bench, "50,000 distinct sequences: OM, Ward, PAM", exact, 300, 16)[1]
    sampled = bench.study(_sequences(path))[1]
    excess = distances_to_medoids(sampled, "clara") / distances_to_medoids(full) - 1
    bench.within("CLARA's objective above PAM's, worst k", 100 * excess.max(), 1, "%")

    _linear(
        bench, "sequences by CLARA", lambda n: _sequences(careers(n, bench.scratch)[1]), 10**6, 120
    )


def tables(bench: Bench) -> None:
    _linear(bench, "rows of 20 numbers by mclas", lambda n: _numbers(bench, n), 10**6, 60)
    _linear(bench, "rows of 33 answers by mclas", lambda n: _answers(bench, n), 10**6, 60)
    clouds = {"algorithms": ["dynamic_clouds"], "distances": {"matching": "matching"}}
    _linear(
        bench, "rows of answers by dynamic_clouds", lambda n: _answers(bench, n) | clouds, 10**5, 60
    )


def _within(
    bench: Bench, work: str, dataset: dict[str, Any], seconds: float, gigabytes: float
) -> Any:
    study, results = bench.study(dataset)
    bench.within(work, study.seconds, seconds, "s")
    bench.within("  its memory", study.megabytes / 1000, gigabytes, "GB")
    bench.within("  its report", (results / "report.html").stat().st_size / 1e6, 10, "MB")
    return study, results


def _linear(bench: Bench, work: str, dataset: Any, n: int, seconds: float) -> None:
    tenth = bench.study(dataset(n // 10))[0]
    whole = _within(bench, f"{n:,} {work}", dataset(n), seconds, 4)[0]
    bench.within("  its time over that of a tenth", whole.seconds / tenth.seconds, 10, "×")
    bench.within("  its memory over that of a tenth", whole.megabytes / tenth.megabytes, 10, "×")


def _sequences(path: Path) -> dict[str, Any]:
    return careers_dataset(path) | {"k": {"from": 2, "to": 10}}


def _table(bench: Bench, name: str, values: np.ndarray) -> dict[str, Any]:
    columns = [f"v{column}" for column in range(values.shape[1])]
    path = bench.scratch / f"{name}-{len(values)}.csv"
    pyarrow.csv.write_csv(pyarrow.table(list(values.T), columns), path)
    return {
        "kind": "table",
        "path": str(path),
        "columns": columns,
        "algorithms": ["mclas"],
        "validation": False,
    }


def _numbers(bench: Bench, n: int) -> dict[str, Any]:
    random = np.random.default_rng(1)
    centres = random.normal(size=(CLASSES, 20))
    return _table(
        bench,
        "numbers",
        (centres[random.integers(CLASSES, size=n)] + random.normal(size=(n, 20))).round(4),
    )


def _answers(bench: Bench, n: int) -> dict[str, Any]:
    random = np.random.default_rng(1)
    usual = random.integers(4, size=(CLASSES, 33))[random.integers(CLASSES, size=n)]
    codes = np.where(random.random(usual.shape) < 0.5, usual, random.integers(4, size=usual.shape))
    return _table(bench, "answers", np.array(["never", "seldom", "often", "always"])[codes])
