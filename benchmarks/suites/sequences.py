"""Optimal matching, the indices, PAM, and whole studies of sequences."""

import json
from typing import Any

import numpy as np

import analysis_lib as al
from benchmarks.careers import MANUAL_COSTS, careers, careers_dataset
from benchmarks.harness import Bench, step_times, timed

KS = range(2, 21)


def run(bench: Bench) -> None:
    for n in (4_000, 10_000):
        _careers(bench, n)


def _careers(bench: Bench, n: int) -> None:
    _, path, sequences = careers(n, bench.scratch)
    arguments = bench.shared / "tools/peer_study.R", path, "m1", "m70", "weight", "good_grades"
    whole = bench.r(*arguments, "all")
    r = step_times(whole) | step_times(bench.r(*arguments, "om_trate"))

    def om(work: str, step: str, costs: dict[str, Any], target: int) -> Any:
        seconds, distances = timed(al.sequence_distances, sequences, "om", **costs)
        options = {"sm": al.sequence_costs(sequences, **costs).substitution.tolist()}
        options |= {"method": "OM", "indel": costs["indel"]}
        sequenzo = bench.python("sequenzo_distance.py", path, json.dumps(options))
        np.testing.assert_allclose(
            distances.matrix.sum(dtype=float) * distances.unit, sequenzo["sum"], rtol=1e-6
        )
        peers = {"TraMineR": r[step], "Sequenzo": sequenzo["seconds"]}
        bench.versus(f"OM, {work}, {n:,}", seconds, peers, target)
        return distances

    om("transition rates", "om_trate", {"substitution": "trate", "indel": 1}, 50)
    distances = om("the manual's costs", "om", MANUAL_COSTS, 100)
    tree = al.hierarchical(distances, "ward")
    seconds = timed(lambda: al.quality_range(distances, [tree.cut(k) for k in KS]))[0]
    bench.versus(f"Ten indices, k = 2..20, {n:,}", seconds, {"as.clustrange": r["quality"]}, 15)
    # wcKMedRange computes the indices of its partitions too, so we do as well.
    seconds = timed(
        lambda: al.quality_range(distances, [x.labels for x in al.pam_range(distances, KS)])
    )[0]
    bench.versus(f"PAM and its indices, k = 2..20, {n:,}", seconds, {"wcKMedRange": r["pam"]}, 20)
    if n == 10_000:
        study = bench.study(careers_dataset(path) | {"covariates": ["good_grades"]})[0]
        bench.versus(f"Whole study, {n:,}", study.seconds, {"R": whole.seconds}, 20)
        bench.within(f"Whole study, {n:,}, memory", study.gigabytes, 1.5, "GB")
