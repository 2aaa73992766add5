"""The numbers that stand for a finished study's answer."""

from pathlib import Path

import numpy as np

from analysis_lib.study.planning.plan import PLAN_FILE, WORK, Plan
from analysis_lib.study.stages.distances import load_space
from analysis_lib.study.store import load


def distances_to_medoids(results: Path, algorithm: str = "pam") -> np.ndarray:
    """Return the mean distance to the nearest medoid, for each distance and each k."""
    work = results.parent / WORK / results.name
    sample, means = load(work / "sample.npz"), []
    for name in Plan.load(results.parent / PLAN_FILE).datasets[results.name]["distances"]:
        space = load_space(sample, f"{work}/distances/{name}.npy", f"{work}/distances/{name}.npz")
        cases, measure = space.cases, space.measure
        for solution in load(work / "runs" / name / f"{algorithm}.npz").solutions:
            medoids = cases.of_row[solution.medoids]
            nearest = measure.between(slice(0, len(cases.weights)), medoids).min(axis=1)
            means.append(np.average(nearest, weights=cases.weights) * measure.unit)
    return np.array(means)
