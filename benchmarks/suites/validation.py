"""Null models beside WeightedCluster's, stability beside a bootstrap in R, and whole validations.

`seqnullcqi` gives ten indices of each draw, and we the two that the verdict needs. The bootstrap is
a script on TraMineR or `prcomp`, and fastcluster; it gets our resamples, and leaves out the halves,
the orders and the discriminant check, which our time includes.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import table_space
from analysis_lib.validation.reruns import Pipeline
from analysis_lib.validation.resampling import Population, stream
from benchmarks.careers import MVAD
from benchmarks.harness import Agreement, Bench, same
from benchmarks.meters import metered
from benchmarks.shapes import SHAPES
from benchmarks.workers import Peer

DRAWS, RESAMPLES, RESAMPLE_SIZE, LARGE = 6, 10, 1500, 100_000
KS, K, AXES = list(range(2, 11)), 4, 5
WARD = ALGORITHMS["ward"].run
IN_R = {"markov": "Markov", "independent": "stateindep"}


def run(bench: Bench) -> None:
    path = bench.shared / "data/mvad.csv"
    frames = {"mvad": pd.read_csv(path).loc[:, "Sep.93":"Jun.99"]}
    frames |= {name: shape.frame.loc[:, "p1":] for name, shape in SHAPES.items()}
    for shape in ("mvad", "12 positions", "constant change"):
        _race_nulls(bench, shape, frames[shape], ["markov"], aim=50 if shape == "mvad" else 1)
    every = ["markov", "sequencing", "duration", "combined", "independent"]
    _race_nulls(bench, "all five models, 100 sequences", frames["100 sequences"], every)

    for shape in ("mvad", "100 sequences"):
        _race_stability(bench, "Stability of sequences", shape, frames[shape])
    for rows, columns in ((5000, 12), (100, 12), (500, 200)):
        _race_stability(
            bench, "Stability of a table", f"{rows:,} × {columns}", _blobs(rows, columns)
        )

    if bench.wants(work := "Validation adds to a study, mvad"):
        mvad = {key: MVAD[key] for key in ("kind", "id", "weights", "columns")}
        mvad["path"] = str(path)
        bench.study(mvad)  # compiles what is needed
        without = bench.study(mvad | {"validation": False})[0].seconds
        bench.within(work, bench.study(mvad)[0].seconds - without, 5, "s")
    _time_whole(bench, f"{LARGE:,} sequences by CLARA", _careers, algorithms="clara")
    _time_whole(bench, f"{LARGE:,} × 12 by mclas", partial(_blobs, LARGE, 12), algorithms="mclas")
    _time_whole(bench, "2,000 × 500", partial(_blobs, 2000, 500))


def _race_nulls(bench: Bench, shape: str, frame: Any, models: list[str], aim: float = 1) -> None:
    if not bench.wants(work := f"{DRAWS} null draws, OM and Ward", shape):
        return
    sequences, pipelines = (
        al.Sequences.from_wide(frame),
        {"om": Pipeline(_om_space, {"ward": WARD})},
    )
    options: dict[str, Any] = {"nulls": models, "draws": DRAWS, "size": len(frame)}
    theirs = [IN_R.get(model, model) for model in models]
    arguments = {"path": _saved(bench, frame), "models": theirs, "draws": DRAWS}
    bench.race(
        work,
        shape,
        lambda: al.null_evidence(sequences, "sequences", pipelines, KS, **options),
        lambda evidence: [evidence.nulls[model] for model in models],
        [Peer("seqnullcqi", "null_models.R", "null_models", arguments)],
        aim,
        _alike_by_chance(DRAWS, len(KS)),
    )


def _race_stability(bench: Bench, work: str, shape: str, frame: Any) -> None:
    if not bench.wants(work, shape):
        return
    arguments: dict[str, Any] = {"path": _saved(bench, frame)}
    data: Any
    space_of: Callable[[Any], Space]
    if pd.api.types.is_numeric_dtype(frame.iloc[:, 0]):
        data, space_of = al.Table.from_frame(frame), partial(table_space, factorial={"axes": AXES})
        task, agreement, arguments["axes"] = "table_stability", same(), AXES
    else:  # R breaks ties another way
        data, space_of = al.Sequences.from_wide(frame), _om_space
        task, agreement = "sequence_stability", _alike_by_chance(RESAMPLES, K)
    labels, population = WARD(space_of(data), [K]).labels[0], Population(data.cases)
    drawn = [population.resample(RESAMPLE_SIZE, stream(1, "resample", n)) for n in range(RESAMPLES)]
    arguments |= {"labels": labels, "resamples": [each.rows for each in drawn]}
    options = {"resamples": RESAMPLES, "size": RESAMPLE_SIZE, "seed": 1}
    bench.race(
        work,
        shape,
        lambda: al.cluster_stability(data, space_of, WARD, labels, **options),
        lambda stability: stability.jaccards,
        [Peer("a bootstrap in R", "null_models.R", task, arguments)],
        agreement=agreement,
    )


def _time_whole(bench: Bench, shape: str, make: Callable[[], Any], **options: Any) -> None:
    if bench.wants(work := f"Sweep and validation in Python, {shape}"):
        cost, _ = metered(partial(al.validate, make(), **options), rehearse=False)
        bench.within(work, cost.seconds, 30, "s")


def _alike_by_chance(repeats: int, width: int) -> Agreement:
    """Accept random answers whose means over the repeats are within four standard errors."""

    def agree(ours: Any, theirs: Any) -> bool:
        both = np.reshape([ours, theirs], (2, -1, repeats, width))
        means, errors = both.mean(axis=2), np.sqrt(both.var(axis=2, ddof=1).sum(axis=0) / repeats)
        return bool((np.abs(means[0] - means[1]) <= 4 * errors).all())

    return agree


def _om_space(sequences: Any) -> Space:
    return Space(sequences.cases, sequence_measure(sequences, "om", substitution=2, indel=1))


def _saved(bench: Bench, frame: Any) -> Path:
    frame.to_csv(path := bench.scratch / "data.csv", index=False)
    return path


def _careers() -> Any:
    return al.Sequences.from_wide(simulate_careers(LARGE, months=70).loc[:, "m1":])


def _blobs(rows: int, columns: int) -> Any:
    """Return six overlapping normal clusters."""
    random = np.random.default_rng(1)
    centres = random.normal(size=(6, columns)) * 4 / np.sqrt(columns)
    points = centres[random.integers(6, size=rows)] + random.normal(size=(rows, columns))
    return pd.DataFrame(points).add_prefix("x")
