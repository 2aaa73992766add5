"""What validation adds to a study's time, and the null models against WeightedCluster's."""

from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.study.stages.validate import draw_nulls
from benchmarks.careers import MVAD
from benchmarks.harness import Bench, step_times, timed
from benchmarks.planted import settings_for

DRAWS, LARGE = 20, 100_000


def run(bench: Bench) -> None:
    path = bench.shared / "data/mvad.csv"
    mvad = {key: MVAD[key] for key in ("kind", "id", "weights", "columns")} | {"path": str(path)}
    bench.study(mvad)  # compiles what is needed
    added = sorted(_added(bench, mvad) for _ in range(3))[1]
    bench.within("Validation adds, mvad", added, 5, "s")

    sequences = al.Sequences.from_wide(pd.read_csv(path).loc[:, "Sep.93":"Jun.99"])
    settings = settings_for(sequences, draws=DRAWS, sample=len(sequences))
    del settings["sweep"]["om"]["algorithms"]["pam"]
    theirs = step_times(bench.r("null_models.R", path, DRAWS))
    ours = timed(draw_nulls, sequences, settings)[0]
    bench.versus(f"{DRAWS} Markov draws of all mvad, OM and Ward", ours, theirs, 50)

    simulate_careers(LARGE, months=70).to_csv(path := bench.scratch / "many.csv", index=False)
    careers = {"kind": "sequences", "path": str(path), "columns": {"from": "m1", "to": "m70"}}
    bench.within(f"Validation adds, {LARGE:,} sequences", _added(bench, careers), 30, "s")

    random = np.random.default_rng(1)
    points = 2 * random.normal(size=(6, 12))[random.integers(6, size=LARGE)]
    frame = pd.DataFrame(points + random.normal(size=points.shape)).add_prefix("x")
    frame.round(3).to_csv(path := bench.scratch / "points.csv", index=False)
    table = {"kind": "table", "path": str(path), "columns": list(frame)}
    bench.within(f"Validation adds, {LARGE:,} rows of numbers", _added(bench, table), 30, "s")


def _added(bench: Bench, dataset: dict[str, Any]) -> float:
    without = bench.study(dataset | {"validation": False})[0].seconds
    return bench.study(dataset)[0].seconds - without
