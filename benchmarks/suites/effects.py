"""Models of membership and of outcomes, and their refits."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.covariates import covariates_of
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.distances.space import Space
from analysis_lib.regression.effects import typology_models
from analysis_lib.regression.refits import Reclustering
from analysis_lib.regression.results import REFITS
from analysis_lib.regression.sample import Sample
from benchmarks.harness import Bench
from benchmarks.planted_effects import om_space
from benchmarks.workers import Peer

K = 5
MVAD_PREDICTORS = ["male", "catholic", "gcse5eq", "funemp", "months_school"]


def run(bench: Bench) -> None:
    frame = pd.read_csv(bench.shared / "data/mvad.csv")
    months = frame.loc[:, "Sep.93":"Jun.99"]
    sequences = al.Sequences.from_wide(months, frame.weight)
    frame["months_school"] = (months == "school").sum(axis=1)
    frame["cluster"] = al.pam(om_space(sequences).distances, K).labels
    _effects(bench, frame, "mvad")
    _effects(bench, frame.sample(10_000, replace=True, random_state=1), "10,000 rows of mvad")
    for measure in True, False:
        _refits(bench, frame, sequences, measure)
    for n, limit in (10_000, 3), (1_000_000, 30):
        _added_to_a_study(bench, n, limit)


def _effects(bench: Bench, frame: Any, shape: str) -> None:
    if bench.wants(work := "Effects on 5 clusters, with errors", shape):
        frame.to_csv(file := bench.scratch / "people.csv", index=False)
        arguments = {"file": file, "predictors": MVAD_PREDICTORS}
        peer = Peer("multinom, avg_slopes", "effects.R", "effects", arguments)
        ours = partial(al.membership_effects, frame.cluster, frame[MVAD_PREDICTORS], frame.weight)
        close = partial(np.allclose, rtol=0, atol=1e-3)  # multinom stops early
        bench.race(work, shape, ours, lambda x: x.table().estimate, [peer], 20, close)


def _refits(bench: Bench, frame: Any, sequences: Any, measure: bool) -> None:
    """Halves differ between the two, so their errors need only be alike on the whole."""
    shape = f"mvad, {'each half measured anew' if measure else 'from one matrix'}"
    if not bench.wants(work := f"{REFITS} refits", shape):
        return
    frame.to_csv(file := bench.scratch / "people.csv", index=False)
    arguments = {"file": file, "predictors": MVAD_PREDICTORS[:4], "count": REFITS}
    arguments |= {"first": "Sep.93", "last": "Jun.99", "measure": measure}
    peer = Peer("wcKMedoids, multinom, avg_slopes", "effects.R", "refits", arguments)

    def ours() -> Any:
        sample, labels = Sample.of(len(frame), frame.weight), frame.cluster.to_numpy()
        known = covariates_of(frame[MVAD_PREDICTORS[:4]], len(frame))
        data = sequences if measure else om_space(sequences).distances
        space_of: Any = om_space if measure else Space.of_distances
        again = Reclustering(data, space_of, ALGORITHMS["pam"].run, len(frame))
        model = typology_models(labels, sample, known, again=again, refits=REFITS).membership
        return model and model.table()

    def errors(table: Any) -> Any:
        return (table.refit_high - table.refit_low) / 3.92

    bench.race(work, shape, ours, errors, [peer], 100, lambda x, y: abs(np.median(x / y) - 1) < 0.2)


def _added_to_a_study(bench: Bench, n: int, limit: float) -> None:
    """Run a default study of careers without models and with, each in a new folder."""
    if not bench.wants(work := f"Models added to a study of {n:,} careers"):
        return
    frame, random = simulate_careers(n, months=70), np.random.default_rng(1)
    frame["age"] = random.normal(40, 10, n).round(1)
    frame["income"] = ((frame.m70 == "employment") + random.lognormal(size=n)).round(3)
    frame.to_parquet(path := bench.scratch / f"careers-{n}.parquet")
    plain = {"kind": "sequences", "path": str(path), "weights": "weight", "k": K}
    plain["columns"] = {"from": "m1", "to": "m70"}
    models = {"predictors": ["sex", "good_grades", "region", "age"], "outcomes": ["income"]}
    if n <= 10_000:
        bench.study(plain | models)  # compiles
    without, with_models = (bench.study(each)[0].seconds for each in (plain, plain | models))
    bench.within(work, with_models - without, limit, "s")
