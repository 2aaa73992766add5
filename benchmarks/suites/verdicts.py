"""How often the verdict is right, on seeded datasets with and without types.

`TYPOLOGIA_DATASETS` lowers the number of datasets of each kind from 40.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np

from benchmarks.harness import Bench
from benchmarks.planted import WITH_TYPES, WITHOUT_TYPES, outcome
from benchmarks.results import Figure

ROWS, SEED = 300, 2027
DRAWS, WIDE_DRAWS = 39, 19  # without types; the test has the same level as with the default 99
_ONE_THREAD = dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")


def run(bench: Bench) -> None:
    numbers = range(int(os.environ.get("TYPOLOGIA_DATASETS", 40)))

    def report(work: str, hits: tuple[bool, ...], sign: str, target: float) -> None:
        share = sum(hits) / len(hits)
        met = share <= target if sign == "≤" else share >= target
        bench.record(Figure(work, f"{sum(hits)} of {len(hits)}", f"{sign} {target:.0%}", met))

    with patch.dict(os.environ, _ONE_THREAD), ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for name in filter(bench.wants, WITHOUT_TYPES):
            default, wide = zip(*pool.map(partial(_without_types, name), numbers), strict=True)
            report(f"Called distinct: {name}", default, "≤", 0.1)
            report(f"Called distinct: {name}, 54 solutions tried", wide, "≤", 0.1)
        for name in (each for each in WITH_TYPES if bench.wants("planted types", each)):
            distinct, right = zip(*pool.map(partial(_with_types, name), numbers), strict=True)
            report(f"Called distinct: planted types, {name}", distinct, "≥", 0.95)
            report(f"The right k: planted types, {name}", right, "≥", 0.9)


def _without_types(name: str, number: int) -> tuple[bool, bool]:
    data = WITHOUT_TYPES[name](np.random.default_rng([SEED, number, *name.encode()]), ROWS)
    default = outcome(data, seed=number, validation={"draws": DRAWS})
    wide = outcome(data, wide=True, seed=number, validation={"draws": WIDE_DRAWS})
    return default.is_distinct, wide.is_distinct


def _with_types(name: str, number: int) -> tuple[bool, bool]:
    k = 3 + number % 5
    data = WITH_TYPES[name](np.random.default_rng([SEED, number, *name.encode()]), ROWS, k)
    found = outcome(data, seed=number)
    return found.is_distinct, found.k == k
