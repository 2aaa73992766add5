"""What is known of every solution of a sweep before one is chosen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats
from analysis_lib.criteria.solutions import Solution
from analysis_lib.distances.space import Space
from analysis_lib.validation.evidence import Key
from analysis_lib.validation.reruns import Pipeline
from analysis_lib.validation.stability import sweep_stability
from analysis_lib.validation.valleys import Valleys, find_valleys


class Appraisal(NamedTuple):
    """A solution's borders, and how well its clusters come back."""

    valleys: Valleys
    jaccards: Floats | None
    """Each cluster's mean Jaccard index; None for a partition that cannot be made again."""


Appraisals = dict[Key, Appraisal]


def appraise(
    data: Any,
    space: Space,
    pipeline: Pipeline,
    solutions: Sequence[Solution],
    resamples: int,
    size: int,
    seed: int,
    strata: ArrayLike | None = None,
    units: ArrayLike | None = None,
) -> Appraisals:
    """Look for valleys in the solutions of one distance, and for their clusters in resamples."""
    labels = {each.key: each.labels.astype(np.intp) for each in solutions}
    valleys = find_valleys(data, space, [*labels.values()], size, seed)
    again = {key[1:]: each for key, each in labels.items() if key[1] in pipeline.algorithms}
    jaccards = sweep_stability(data, space, pipeline, again, resamples, size, seed, strata, units)
    return {
        key: Appraisal(found, jaccards.get(key[1:]))
        for key, found in zip(labels, valleys, strict=True)
    }
