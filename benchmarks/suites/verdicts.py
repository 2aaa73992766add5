"""How often the verdict and the choice are right, with default settings.

`TYPOLOGIA_DATASETS` lowers the number of datasets of each kind from 40. Nothing is timed.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.clustering.agreement import adjusted_rand, overlaps
from benchmarks.continua import CONTINUA, HELD_OUT, cloud_beside_groups
from benchmarks.harness import Bench
from benchmarks.planted import WITH_TYPES, WITHOUT_TYPES, has_valleys, outcome
from benchmarks.results import Figure

SIZES, SEED = (300, 5000), 2027
CUT_CLOUD = "one cloud cut in two, beside two groups"
PLAIN_TABLES = ("hepta", "tetra", "twodiamonds", "x1", "z3", "mk1")


def run(bench: Bench) -> None:
    if bench.wants("labelled tables"):
        _labelled(bench)
    for name in (each for each in WITH_TYPES if bench.wants("planted types", each)):
        _with_types(bench, name)
    for size in SIZES:
        _without_types(bench, size)


def _share(bench: Bench, work: str, hits: Sequence[bool], sign: str, target: float) -> None:
    share = sum(hits) / len(hits)
    met = share <= target if sign == "≤" else share >= target
    bench.record(Figure(work, f"{sum(hits)} of {len(hits)}", f"{sign} {target:.0%}", met))


def _seeds(name: str) -> Iterator[tuple[int, np.random.Generator]]:
    for number in range(int(os.environ.get("TYPOLOGIA_DATASETS", 40))):
        yield number, np.random.default_rng([SEED, number, *name.encode()])


def _without_types(bench: Bench, size: int) -> None:
    makers: dict[str, Callable[..., Any]] = WITHOUT_TYPES | CONTINUA | HELD_OUT
    every = []
    for name, make in (makers | {CUT_CLOUD: cloud_beside_groups}).items():
        if bench.wants(work := f"Called distinct: {name}, {size:,} cases"):
            keys: dict[str, Any] = {"k": 4} if name == CUT_CLOUD else {}
            hits = []
            for seed, random in _seeds(name):
                data, keys["seed"] = make(random, size), seed
                hits.append(has_valleys(data, **keys) and outcome(data, **keys).is_distinct)
            _share(bench, work, hits, "≤", 0.1)
            every += hits
    if every:
        _share(bench, f"Called distinct: all these kinds, {size:,} cases", every, "≤", 0.05)


def _with_types(bench: Bench, name: str) -> None:
    distinct, right = [], []
    for seed, random in _seeds(name):
        k = 3 + seed % 5
        found = outcome(WITH_TYPES[name](random, SIZES[0], k), seed=seed)
        distinct.append(found.is_distinct)
        right.append(found.k == k)
    _share(bench, f"Called distinct: planted types, {name}", distinct, "≥", 0.95)
    _share(bench, f"The right k: planted types, {name}", right, "≥", 0.95)


def _labelled(bench: Bench) -> None:
    rands, plain, too_many = [], 0, 0
    for path in sorted((bench.shared / "data/labelled").glob("*.csv")):
        frame = pd.read_csv(path)
        truth, groups = pd.factorize(frame.pop("truth"))
        results = al.run(frame, kind="table", columns=list(frame))
        labels = results.memberships.cluster.reindex(frame.index).fillna(0).to_numpy(np.intp)
        rands.append(adjusted_rand(overlaps(truth, labels, np.ones(len(truth)))))
        if results.summary["verdict"] == "distinct":
            k = results.summary["chosen"]["k"]
            plain += path.stem in PLAIN_TABLES and k == len(groups)
            too_many += k > len(groups)
    mean, work = float(np.mean(rands)), f"{len(rands)} labelled tables"
    bench.record(Figure(f"Mean adjusted Rand index, {work}", f"{mean:.3f}", "≥ 0.78", mean >= 0.78))
    bench.record(
        Figure(f"Distinct on too many clusters, {work}", f"{too_many}", "≤ 1", too_many < 2)
    )
    work = f"Distinct with the right k: {', '.join(PLAIN_TABLES)}"
    bench.record(Figure(work, f"{plain} of {len(PLAIN_TABLES)}", "≥ 5", plain >= 5))
