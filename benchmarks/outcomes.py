"""The numbers that stand for a finished study's answer."""

from pathlib import Path

import numpy as np

from analysis_lib.publishing import records_in
from analysis_lib.study.store import load


def distances_to_medoids(results: Path, algorithm: str = "pam") -> np.ndarray:
    """Return the mean distance to the nearest medoid, for each distance and each k."""
    findings, means = load(results.parent, records_in(results)["export"]["job"]).arguments[0], []
    for solution in findings.solutions:
        if solution.algorithm == algorithm:
            space = findings.dissimilarities[solution.distance].space
            cases, measure = space.cases, space.measure
            medoids = cases.of_row[solution.medoids]
            nearest = measure.between(slice(0, len(cases.weights)), medoids).min(axis=1)
            means.append(np.average(nearest, weights=cases.weights) * measure.unit)
    return np.array(means)
