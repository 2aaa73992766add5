"""One algorithm on one distance, over the whole range of k."""

from typing import Any

import numpy as np

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.clustering.clara import SIZE, best_of_samples
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.criteria.evaluation import evaluate
from analysis_lib.criteria.solutions import Run
from analysis_lib.data.dataset import Dataset
from analysis_lib.distances.space import Space
from analysis_lib.study.jobs import Settings, module_of


def run_algorithm(sample: Dataset, space: Space, batches: list[Any], settings: Settings) -> Run:
    """Find the partitions, and measure their quality. `batches` are CLARA's samples, if split."""
    names: list[str] = []
    if settings["method"] == "given":
        found, names = _given(sample, settings)
    elif batches:
        drawn, options = [each for batch in batches for each in batch], settings["options"]
        found = best_of_samples(space, drawn, options.get("size", SIZE), options["seed"])
    else:
        found = ALGORITHMS[settings["method"]].run(space, settings["ks"], **settings["options"])
    seed = settings.get("seed", 0)  # given only where indices come from samples
    return evaluate(space, found, settings["distance"], settings["algorithm"], seed, names)


def _given(sample: Dataset, settings: Settings) -> tuple[Partitions, list[str]]:
    from analysis_lib.study.stages.read import read_partition

    sheet = module_of(settings).read_rows(settings["reading"])
    codes, levels = read_partition(sheet, settings["options"]["column"], sample.used)
    order = sample.cases.cluster_order(codes)
    return Partitions([np.argsort(order)[codes]]), [levels[code] for code in order]
