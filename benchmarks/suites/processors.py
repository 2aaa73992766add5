"""Distances and labels must be the same, to the bit, whatever the processor offers.

Each instruction set gets its own process and compiled kernels; numpy and BLAS are held to it too.
"""

import hashlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.clustering.clara import clara
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.distances.sequences.methods import SEQUENCE_METHODS
from analysis_lib.distances.space import Space
from analysis_lib.distances.tables import TABLE_METHODS
from analysis_lib.errors import options_of
from benchmarks.careers import MANUAL_COSTS
from benchmarks.harness import Bench
from benchmarks.meters import command, metered
from benchmarks.results import Figure

_COSTS = {"whole-number costs": MANUAL_COSTS, "real costs": {"substitution": "trate", "indel": 1}}
_KS = [2, 5, 12]


def _instruction_sets() -> dict[str, dict[str, str]]:
    optional = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    return {
        "this processor": {},
        "AVX2": {
            "NUMBA_CPU_NAME": "haswell",
            "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+sse4.2",
            "NPY_DISABLE_CPU_FEATURES": " ".join(x for x in optional if "512" in x or "V4" in x),
            "OPENBLAS_CORETYPE": "Haswell",
        },
        "SSE2": {
            "NUMBA_CPU_NAME": "x86-64",
            "NUMBA_CPU_FEATURES": "+sse2",
            "NPY_DISABLE_CPU_FEATURES": " ".join(optional),
            "OPENBLAS_CORETYPE": "Prescott",
        },
    }


def run(bench: Bench) -> None:
    sets = _instruction_sets()

    def ask(task: str, name: str) -> Any:
        cache = str(bench.scratch / name)
        _, output = command(
            sys.executable, "-m", __name__, task, NUMBA_CACHE_DIR=cache, **sets[name]
        )
        return json.loads(output.splitlines()[-1])

    names = [name for name in sets if name == "this processor" or bench.wants(name)]
    with ThreadPoolExecutor() as pool:  # mostly compiling, and not timed
        host, *others = pool.map(partial(ask, "digests"), names)
    for name, digests in zip(names[1:], others, strict=True):
        unlike = [key for key in host if digests[key] != host[key]]
        value = f"all but {', '.join(unlike)}" if unlike else f"all {len(host)}"
        work = f"Matrices and partitions that are identical with {name} only"
        bench.record(Figure(work, value, "all", not unlike))
    for name in names:
        for costs, seconds in ask("times", name).items():
            bench.record(Figure(f"OM, {costs}, 4,000 rows, {name}", f"{seconds:.3g} s", "", True))


def _careers(n: int) -> Any:
    frame = simulate_careers(n, months=70, detours=2)
    return al.Sequences.from_wide(frame.loc[:, "m1":], frame.weight)


def _times() -> dict[str, float]:
    om = partial(al.sequence_distances, _careers(4000))
    return {name: metered(partial(om, **costs))[0].seconds for name, costs in _COSTS.items()}


def _digests() -> dict[str, str]:
    sequences, random = _careers(400), np.random.default_rng(1)
    matrices = {}
    for method, (function, *_) in SEQUENCE_METHODS.items():
        known = options_of(function)
        for name, costs in _COSTS.items():
            options = {key: value for key, value in costs.items() if key in known}
            key = f"{method}, {name}" if options else method
            matrices[key] = al.sequence_distances(sequences, method, **options)
    matrices["dhd"] = al.sequence_distances(sequences, "dhd")
    matrices["chi2 by periods"] = al.sequence_distances(sequences, "chi2", step=7)
    matrices["om, normalised"] = al.sequence_distances(sequences, norm="gmean")
    matrices["svr_spell, roots"] = al.sequence_distances(sequences, "svr_spell", duration_power=0.3)

    numbers = pd.DataFrame(random.integers(10_000, size=(600, 9)) / 997).add_prefix("x")
    weights, answers = random.integers(50, 200, 600) / 97, numbers > 4
    tables = {"euclidean": numbers, "gower": numbers.join(answers.astype(str).add_suffix("a"))}
    for method in TABLE_METHODS:
        matrices[method] = al.table_distances(tables.get(method, answers), method, weights)

    results = {name: each.matrix * each.unit for name, each in matrices.items()}
    for name in [*(f"om, {costs}" for costs in _COSTS), "euclidean"]:
        distances = matrices[name]
        for linkage in ("ward", "average"):
            tree = al.hierarchical(distances, linkage)
            results[f"{linkage} on {name}"] = np.array([tree.cut(k) for k in _KS])
        results[f"pam on {name}"] = np.array([x.labels for x in al.pam_range(distances, _KS)])
        results[f"clara on {name}"] = np.array(
            clara(Space.of_distances(distances), _KS, size=99)[0]
        )
    results["kmeans"] = np.array([al.kmeans(numbers, k, weights=weights).labels for k in _KS])
    return {name: hashlib.sha256(each.tobytes()).hexdigest() for name, each in results.items()}


if __name__ == "__main__":
    print(json.dumps({"digests": _digests, "times": _times}[sys.argv[1]]()))
