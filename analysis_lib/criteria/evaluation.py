"""From an algorithm's partitions to solutions, measured exactly or from samples."""

from typing import Any

import numpy as np

from analysis_lib.clustering.ccc import point_indices
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.criteria.indices import assess
from analysis_lib.criteria.sampled import estimate
from analysis_lib.criteria.solutions import EXACT_UP_TO, Run, Solution
from analysis_lib.distances.space import Space


def evaluate(
    space: Space,
    found: Partitions,
    distance: str = "",
    algorithm: str = "",
    seed: int = 1,
) -> Run:
    """Measure partitions: exactly if there is a matrix or few cases, and otherwise from samples."""
    is_exact = space.stored is not None or len(space.cases) <= EXACT_UP_TO
    measured: Any
    if is_exact:
        measured = assess(space.distances, found.labels)
        if space.points is not None:
            for each, more in zip(measured, point_indices(space.points, found.labels), strict=True):
                each.indices["CCC"] = more["CCC"]
    else:
        measured = estimate(space.cases, space.measure, found.labels, seed, points=space.points)
    weights = space.cases.row_weights
    solutions = [
        Solution(
            distance,
            algorithm,
            labels.astype(np.int16),
            each.indices | (found.indices[n] if found.indices else {}),
            each.silhouettes if is_exact else np.empty(0),
            found.medoids[n] if found.medoids else each.medoids,
            np.bincount(labels, weights) / weights.sum(),
            found.names[n] if found.names else (),
            {} if is_exact else each.errors,
            found.centres[n] if found.centres else None,
            bool(found.medoids),
            found.probabilities[n] if found.probabilities else None,
            found.models[n] if found.models else None,
        )
        for n, (labels, each) in enumerate(zip(found.labels, measured, strict=True))
    ]
    return Run(solutions, found.tree, found.details)
