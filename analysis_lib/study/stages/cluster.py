"""One algorithm on one distance, over the whole range of k."""

import numpy as np

from analysis_lib.clustering.algorithms import ALGORITHMS, Partitions
from analysis_lib.criteria.indices import assess
from analysis_lib.criteria.solutions import Run, Solution
from analysis_lib.data.sample import Sample
from analysis_lib.distances.matrix import Distances
from analysis_lib.study.jobs import Settings, module_of


def run_algorithm(sample: Sample, distances: Distances, settings: Settings) -> Run:
    """Find the partitions, or read the given one, and measure their quality."""
    names: tuple[str, ...] = ()
    if settings["method"] == "given":
        found, names = _given(sample, settings)
    else:
        found = ALGORITHMS[settings["method"]](distances, settings["ks"], **settings["options"])
    weights = sample.cases.row_weights
    assessments = assess(distances, found.labels)
    medoids = found.medoids or [each.medoids for each in assessments]
    solutions = [
        Solution(
            settings["distance"],
            settings["algorithm"],
            labels.astype(np.int16),
            assessment.indices,
            assessment.silhouettes,
            centres,
            np.bincount(labels, weights) / weights.sum(),
            names,
        )
        for labels, assessment, centres in zip(found.labels, assessments, medoids, strict=True)
    ]
    return Run(solutions, found.tree)


def _given(sample: Sample, settings: Settings) -> tuple[Partitions, tuple[str, ...]]:
    from analysis_lib.study.stages.read import read_partition

    sheet = module_of(settings).read_rows(settings["reading"])
    codes, levels = read_partition(sheet, settings["options"]["column"], sample.used)
    order = sample.cases.cluster_order(codes)
    return Partitions([np.argsort(order)[codes]]), tuple(levels[code] for code in order)
