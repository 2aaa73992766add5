"""The stages that run a sweep again: on data without types, and on resamples."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.criteria.choice import Choice
from analysis_lib.kinds.registry import KINDS
from analysis_lib.settings.sweep import Sweep
from analysis_lib.settings.validation import Validation
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.reruns import Pipeline, null_evidence
from analysis_lib.validation.stability import RESAMPLE_TO_SAMPLE, cluster_stability
from analysis_lib.validation.verdict import Stability


def pipeline_of(sweep: Sweep, data: Any, name: str) -> Pipeline:
    """Set up a distance and its algorithms for other data, which keep as many axes as these."""
    distance, algorithms = sweep.distances[name], {}
    if name in sweep.axes:
        factorial = distance.options["factorial"] | {"axes": sweep.axes[name]}
        distance = replace(distance, options=distance.options | {"factorial": factorial})
    for each in sweep.repeatable(name):
        options = dict(each.options)
        if (options.get("min_size") or 0) >= 1:  # as a share, it suits a sample of any size
            options["min_size"] /= data.cases.size
        algorithms[each.name] = ALGORITHMS[each.method].bound(options, sweep.seed)
    return Pipeline(lambda other: KINDS[sweep.kind].space(other, distance), algorithms)


def draw_nulls(sweep: Sweep, data: Any, validation: Validation, part: tuple[int, int]) -> Evidence:
    """Make a part of the draws."""
    pipelines = {x: pipeline_of(sweep, data, x) for x in sweep.distances if sweep.repeatable(x)}
    ks = {k for each in pipelines.values() for name in each.algorithms for k in sweep.ks_of(name)}
    return null_evidence(
        data,
        sweep.kind,
        pipelines,
        sorted(ks),
        nulls=validation.nulls,
        draws=validation.draws,
        size=validation.sample,
        seed=sweep.seed,
        part=part,
    )


def join_draws(parts: list[Evidence]) -> Evidence:
    return Evidence.joined(parts)


def resample(
    sweep: Sweep,
    data: Any,
    validation: Validation,
    choice: Choice,
    strata: ArrayLike | None,
    units: ArrayLike | None,
) -> Stability | None:
    """Measure the chosen solution's stability, unless it was made elsewhere."""
    chosen = choice.solution
    pipeline = pipeline_of(sweep, data, chosen.distance)
    if chosen.algorithm not in pipeline.algorithms:
        return None
    return cluster_stability(
        data,
        pipeline.space,
        pipeline.algorithms[chosen.algorithm],
        chosen.labels,
        resamples=validation.resamples,
        size=RESAMPLE_TO_SAMPLE * validation.sample,
        seed=sweep.seed,
        strata=strata,
        units=units,
    )
