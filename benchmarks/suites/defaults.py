"""Whole studies with default settings, through the command, beside version 0.2.0 and beside R.

`TYPOLOGIA_OLD` holds the command of version 0.2.0, which may start with settings of the
environment. Without it, only the limits are checked. Five million sequences are run only with
`--only million`.
"""

import json
import os
import shlex
import sys
import time
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import yaml

from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.regression.results import REFITS
from analysis_lib.settings.validation import Validation
from benchmarks.careers import MVAD, careers
from benchmarks.harness import TYPOLOGIA, Bench, as_good
from benchmarks.meters import Cost, command
from benchmarks.outcomes import distances_to_medoids
from benchmarks.results import Figure
from benchmarks.shapes import survey
from benchmarks.workers import SCRIPTS

Dataset = dict[str, Any]

_OLD = shlex.split(os.environ.get("TYPOLOGIA_OLD", ""))
_PATIENCE = 20  # seconds, after which version 0.2.0 is stopped
_TURNS = 5
_WITHOUT_FORKS = """
from analysis_lib.study.command.cli import main
from analysis_lib.study.execution import workers
workers._FORKS, workers._MALLOC = False, {}
raise SystemExit(main())
"""
_CAREERS = {"kind": "sequences", "id": "id", "weights": "weight"} | {
    "columns": {"from": "m1", "to": "m70"}
}
_PREDICTORS, _K = ["male", "catholic", "gcse5eq", "funemp"], 5
_DONE_IN_R = {"draws": 6, "resamples": 10, "refits": 12}


def run(bench: Bench) -> None:
    mvad = {key: MVAD[key] for key in ("kind", "id", "weights", "columns")}
    mvad["path"] = str(bench.shared / "data/mvad.csv")
    _covariates(bench, mvad)
    _larger(bench)
    _sweeps(bench)
    _wide(bench)
    _paper(bench, mvad)
    if "million" in bench.only:
        _five_million(bench)


def _covariates(bench: Bench, mvad: Dataset) -> None:
    if not bench.wants(work := "mvad, with 12 covariates"):
        return
    header = pd.read_csv(mvad["path"], nrows=0)
    dataset = mvad | {"covariates": list(header.loc[:, "male":"livboth"])}
    _compile(bench, dataset)
    ours, results = _in_turns(bench, work, dataset, 5 / 6.1)
    study, costs = results.parent.with_name("study.yaml"), []
    words = sys.executable, "-c", _WITHOUT_FORKS, "run", study, "--output"
    unforked = median_low(command(*words, study.with_name(f"plain-{n}"))[0] for n in range(_TURNS))
    _share(bench, "The same, started as on Windows and macOS", unforked, "Linux", ours, 1.3)

    k = json.loads((results / "summary.json").read_text(encoding="utf-8"))["chosen"]["k"]
    for word in "Type", "Group", "Class":  # the first also fixes k, which a user does but once
        names = [f"{word} {n + 1}" for n in range(k)]
        _write(study, dataset | {"choose": {"names": names}})
        costs.append(command(TYPOLOGIA, "run", study, "--output", results.parent)[0])
    _share(bench, "Renaming its clusters", median_low(costs), "the study", ours, 1 / 3)


def _larger(bench: Bench) -> None:
    if bench.wants(work := "10,000 distinct sequences"):
        _in_turns(bench, work, _careers(bench, 10_000), 8 / 10.3)
    if bench.wants(work := "5,000 respondents, 33 answers"):
        _compile(bench, _table(bench, 200, 0, 33))
        _in_turns(bench, work, dataset := _table(bench, 5000, 0, 33), 7 / 10.3)
        without = dataset | {"algorithms": ["ward", "ward_kmeans"]}
        _in_turns(bench, f"{work}, without latent classes", without, 1)


def _sweeps(bench: Bench) -> None:
    """Costs of indels give distances that are much alike; costs of durations do so less."""
    sweeps = [
        ("indel costs", "om", {"indel": np.linspace(0.5, 2.4, 20).round(2).tolist()}),
        ("costs of durations", "om_spell", {"expansion": (np.arange(20) / 20).tolist()}),
    ]
    for name, method, values in sweeps:
        if not bench.wants(work := f"A sweep of 20 {name}, on 2,000 distinct sequences"):
            continue
        few = {"method": method, "sweep": {key: some[5:7] for key, some in values.items()}}
        bench.study(_careers(bench, 100) | {"distances": {method: few}})  # compiles
        single = _careers(bench, 2000) | {"distances": {method: method}}
        one = min(bench.study(single)[0] for _ in range(2))
        dataset = single | {"distances": {method: {"method": method, "sweep": values}}}
        _share(bench, work, ours := bench.study(dataset)[0], "one distance", one, 3)
        if method == "om":
            _beside_old(bench, work, dataset, ours)


def _wide(bench: Bench) -> None:
    if not bench.wants(work := "100 rows, 4,000 columns"):
        return
    quarter = min(bench.study(_table(bench, 100, 1000, 0))[0] for _ in range(2))
    ours = bench.study(dataset := _table(bench, 100, 4000, 0))[0]
    bench.within(work, ours.seconds, 15, "s")
    _share(bench, work, ours, "1,000 columns", quarter, 4)
    _beside_old(bench, work, dataset, ours)


def _paper(bench: Bench, mvad: Dataset) -> None:
    """R draws from one null model, and leaves out the valleys, the screening and the report."""
    if not bench.wants(work := "A whole paper", "mvad"):
        return
    validation = Validation.model_validate({"draws": 99})
    dataset = mvad | {"predictors": _PREDICTORS, "validation": {"draws": validation.draws}}
    dataset["choose"] = {"algorithm": "pam", "k": _K}
    ours, results = min(bench.study(dataset) for _ in range(2))
    wanted = {"draws": validation.draws, "resamples": validation.resamples, "refits": REFITS}
    paper = {"path": mvad["path"], "first": "Sep.93", "last": "Jun.99", "predictors": _PREDICTORS}
    paper |= {"k": _K, "sample": validation.sample, "wanted": wanted, "done": _DONE_IN_R}
    script = bench.workers.program("paper.R"), "paper.R", json.dumps(paper)
    cost, output = command("env", "-C", SCRIPTS, *script)
    spared, *answer = map(float, output.strip().splitlines()[-1].split())
    done = ", ".join(f"{count} of {wanted[step]} {step}" for step, count in _DONE_IN_R.items())
    agrees = as_good(0.005)(distances_to_medoids(results), np.array(answer))
    theirs = cost._replace(seconds=cost.seconds + spared), agrees
    bench.versus(work, "mvad", ours, {f"R (scaled up from {done})": theirs}, 100)


def _five_million(bench: Bench) -> None:
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    with (path := bench.scratch / "millions.csv").open("wb") as file:
        for part in range(10):
            frame = simulate_careers(500_000, months=70, detours=2, seed=part)
            frame["id"] += part * len(frame)
            pyarrow.csv.write_csv(pa.Table.from_pandas(frame), file, options)
            options.include_header = False
    bench.study(_careers(bench, 4000) | {"algorithms": ["clara"]})  # compiles
    cost = bench.study(_CAREERS | {"path": str(path)})[0]
    bench.within("Five million sequences, from a CSV file", cost.seconds, 240, "s")
    bench.within("  their memory", cost.megabytes / 1000, 8, "GB")


def _careers(bench: Bench, n: int) -> Dataset:
    return _CAREERS | {"path": str(careers(n, bench.scratch)[1])}


def _table(bench: Bench, *shape: int) -> Dataset:
    frame, path = survey(*shape), bench.scratch / f"table-{'-'.join(map(str, shape))}.csv"
    frame.to_csv(path, index=False)
    return {"kind": "table", "path": str(path), "columns": {"from": "v0", "to": frame.columns[-1]}}


def _write(study: Path, dataset: Dataset) -> None:
    study.write_text(yaml.safe_dump({"datasets": {"data": dataset}}, sort_keys=False))


def _compile(bench: Bench, dataset: Dataset) -> None:
    bench.study(dataset)
    if _OLD:
        _old(bench, dataset, 120)


def _old(bench: Bench, dataset: Dataset, patience: float = _PATIENCE) -> Cost | None:
    """Run a study in version 0.2.0, from a folder of its own; return None if it was stopped."""
    (folder := bench.scratch / f"old-{time.time_ns()}").mkdir()
    _write(folder / "study.yaml", dataset)
    words = "env", "-C", folder, *_OLD, "run", "study.yaml", "--output", "results"
    start = time.perf_counter()
    try:
        return command("timeout", "--signal=KILL", patience, *words)[0]
    except RuntimeError:
        if time.perf_counter() - start < patience:
            raise
        return None


def _in_turns(bench: Bench, work: str, dataset: Dataset, limit: float) -> tuple[Cost, Path]:
    """Run each version in turn, since the machine's speed drifts, and compare their medians."""
    ours, theirs = [], []
    for _ in range(_TURNS):
        ours.append(bench.study(dataset))
        theirs.append(_old(bench, dataset, 120) if _OLD else None)
    cost, results = median_low(ours)
    if finished := [*filter(None, theirs)]:
        _share(bench, work, cost, "version 0.2.0", median_low(finished), limit)
    else:
        bench.record(Figure(work, str(cost), "", True))
    return cost, results


def _beside_old(bench: Bench, work: str, dataset: Dataset, ours: Cost) -> None:
    if not _OLD:
        bench.record(Figure(work, str(ours), "", True))
    elif theirs := _old(bench, dataset):
        _share(bench, work, ours, "version 0.2.0", theirs, 1)
    else:
        share = ours.seconds / _PATIENCE
        value = f"{ours}: under {share:.2f}× version 0.2.0 (stopped at {_PATIENCE} s)"
        bench.record(Figure(work, value, "≤ 1×", share <= 1))


def _share(bench: Bench, work: str, ours: Cost, other: str, theirs: Cost, limit: float) -> None:
    share = ours.seconds / theirs.seconds
    value = f"{ours}: {share:.2f}× {other} ({theirs})"
    bench.record(Figure(work, value, f"≤ {limit:.2g}×", share <= limit))
