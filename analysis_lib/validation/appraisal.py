"""What is known of every solution of a sweep before one is chosen."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices
from analysis_lib.compute.threads import in_parallel
from analysis_lib.criteria.solutions import Solution
from analysis_lib.distances.space import Space
from analysis_lib.validation.alike import stand_ins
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
    spaces: Mapping[str, Space],
    pipelines: Mapping[str, Pipeline],
    solutions: Sequence[Solution],
    resamples: int,
    size: int,
    seed: int,
    strata: ArrayLike | None = None,
    units: ArrayLike | None = None,
) -> Appraisals:
    """Look for valleys in the solutions of some distances, and for their clusters in resamples.

    Distances that hardly differ share the clusters of their resamples.
    """
    labels = {name: dict[Key, Indices]() for name in spaces}
    for each in solutions:
        labels[each.distance][each.key] = each.labels

    def borders(name: str) -> dict[Key, Valleys]:
        found = find_valleys(data, spaces[name], [*labels[name].values()], size, seed)
        return dict(zip(labels[name], found, strict=True))

    valleys = {key: found for each in in_parallel(borders, spaces) for key, found in each.items()}
    stand_in = stand_ins(data, pipelines, seed)
    jaccards: dict[Key, Floats] = {}
    for name in dict.fromkeys(stand_in.values()):
        pipeline, effort = pipelines[name], (resamples, size, seed, strata, units)
        again = {
            each.key: each.labels
            for each in solutions
            if stand_in[each.distance] == name and each.algorithm in pipeline.algorithms
        }
        jaccards |= sweep_stability(data, spaces[name], pipeline, again, *effort)
    return {key: Appraisal(found, jaccards.get(key)) for key, found in valleys.items()}
