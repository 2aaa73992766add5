"""The stages that run a sweep again: on data without types, and on resamples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Indices
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.clustering.mixtures.sweep import refitting
from analysis_lib.criteria.choice import Choice
from analysis_lib.criteria.solutions import Run, Solution
from analysis_lib.data.cases import Cases
from analysis_lib.data.dataset import Dataset
from analysis_lib.distances.measure import Measure
from analysis_lib.distances.space import Space
from analysis_lib.kinds.registry import KINDS, Dissimilarity
from analysis_lib.reading.counts import correction_in
from analysis_lib.settings.sweep import Sweep
from analysis_lib.settings.validation import Validation
from analysis_lib.validation.alike import stand_ins
from analysis_lib.validation.appraisal import Appraisals, appraise
from analysis_lib.validation.evidence import DRAWS, VALLEY_LEVEL, Evidence, Key
from analysis_lib.validation.reruns import Pipeline, null_evidence
from analysis_lib.validation.resampling import Population, stream
from analysis_lib.validation.stability import RESAMPLE_TO_SAMPLE, cluster_stability
from analysis_lib.validation.table_nulls import is_continuous
from analysis_lib.validation.verdict import Stability, is_stable

_SCREENING = 2 / 5  # every solution gets this share of the resamples that the chosen one gets
_FEWEST_OBSERVED = 30
_MOST_UNTIED = 20  # times the sample, where no matrix is needed


def pipeline_of(sweep: Sweep, data: Any, name: str, found: Sequence[Solution] = ()) -> Pipeline:
    """Set up a distance and its algorithms for other data, which keep as many axes as these.

    A mixture that was `found` keeps its shape, which spares most of the search.
    """
    distance, algorithms = sweep.distances[name], {}
    if name in sweep.axes:
        factorial = distance.options["factorial"] | {"axes": sweep.axes[name]}
        distance = replace(distance, options=distance.options | {"factorial": factorial})
    for each in sweep.repeatable(name):
        options = dict(each.options)
        if (options.get("min_size") or 0) >= 1:  # as a share, it suits a sample of any size
            options["min_size"] /= data.cases.size
        algorithms[each.name] = ALGORITHMS[each.method].bound(options, sweep.seed)
        if each.method == "mixture" and (
            own := [x.model for x in found if x.algorithm == each.name]
        ):
            algorithms[each.name] = refitting(own, sweep.seed)
    are_mixtures = {sweep.algorithms[each.algorithm].method for each in found} == {"mixture"}

    def space(other: Any) -> Space:
        whole = cache(lambda: KINDS[sweep.kind].space(other, distance))
        if other is data or not are_mixtures:
            return whole()
        # A mixture reads the table itself, so its resamples are measured only on demand.
        return Space(other.cases, Measure(lambda *some: whole().measure.between(*some)), data=other)

    return Pipeline(space, algorithms)


def observed_data(dataset: Dataset) -> Any:
    """Return the data that count as evidence.

    A row filled in from a donor is partly its copy, and unequally weighted people count for fewer.
    """
    data, cases = dataset.data, dataset.cases
    if (effect := correction_in(dataset).effect) > 1:
        return replace(data, numbers=data.numbers / effect)
    if dataset.imputed is None or not dataset.imputed.borrowed.any():
        return data
    weights = cases.row_weights * ~dataset.imputed.borrowed
    if np.count_nonzero(weights) < _FEWEST_OBSERVED:
        return data
    kept = Cases.from_ranks(cases.of_row, weights, cases.weight_type)
    return replace(data, codes=data.codes[cases.of_row[kept.first_rows]], cases=kept)


def appraise_runs(
    sweep: Sweep,
    data: Any,
    dissimilarities: list[Dissimilarity],
    runs: list[Run],
    validation: Validation,
    strata: ArrayLike | None,
    units: ArrayLike | None,
) -> Appraisals:
    """Examine the borders and the stability of every solution of a series of distances."""
    solutions = [each for run in runs for each in run.solutions]
    spaces = {each.distance.name: each.space for each in dissimilarities}
    pipelines = {name: pipeline_of(sweep, data, name, solutions) for name in spaces}
    effort = ceil(_SCREENING * validation.resamples), validation.sample, sweep.seed
    return appraise(data, spaces, pipelines, solutions, *effort, strata, units)


def draw_nulls(
    sweep: Sweep,
    data: Any,
    runs: list[Run],
    appraisals: list[Appraisals],
    validation: Validation,
    ordered: bool,
) -> Evidence:
    """Test the sweep against null models. Only a stable solution with valleys needs many draws."""
    pipelines = {x: pipeline_of(sweep, data, x) for x in sweep.distances if sweep.repeatable(x)}
    stand_in: dict[str, str] = {}
    for names in sweep.series:
        stand_in |= stand_ins(data, {x: pipelines[x] for x in names if x in pipelines}, sweep.seed)
    pipelines = {name: each for name, each in pipelines.items() if stand_in[name] == name}
    ks = {k for each in pipelines.values() for name in each.algorithms for k in sweep.ks_of(name)}
    solutions = {each.key: each for run in runs for each in run.solutions}
    fitted: dict[Key, Indices] = {}
    for name, (space, algorithms) in pipelines.items():
        if quick := {x: run for x, run in algorithms.items() if sweep.pairs[name][x] != "data"}:
            pipelines[name], slow = (
                Pipeline(space, quick),
                {(name, x) for x in {*algorithms} - {*quick}},
            )
            fitted |= {key: each.labels for key, each in solutions.items() if key[:2] in slow}
    contenders = [
        (stand_in[key[0]], *key[1:])
        for each in appraisals
        for key, (valleys, jaccards) in each.items()
        if valleys.part_all and jaccards is not None and is_stable(solutions[key].shares, jaccards)
    ]
    evidence = null_evidence(
        data,
        sweep.kind,
        pipelines,
        sorted(ks),
        nulls=validation.nulls,
        draws=validation.draws or DRAWS,
        size=validation.sample,
        seed=sweep.seed,
        ordered=ordered,
        contenders=None if validation.draws else contenders,
        fitted=fitted,
    ).shared(stand_in)
    proven = [
        key
        for each in appraisals
        for key, (valleys, _) in each.items()
        if valleys.part_all and len(solutions) * valleys.p_value <= VALLEY_LEVEL
    ]
    # Only where values come in steps can a population without types have valleys.
    if proven and sweep.kind == "table":
        sample = Population(data.cases).sample(validation.sample, stream(sweep.seed, "sample"))
        return replace(evidence, proven=proven if is_continuous(sample.of(data)) else ())
    return evidence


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
    pipeline = pipeline_of(sweep, data, chosen.distance, [chosen])
    if chosen.algorithm not in pipeline.algorithms:
        return None
    tie_sizes = {"data": 0, "points": _MOST_UNTIED * validation.sample}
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
        tie_size=tie_sizes.get(sweep.pairs[chosen.distance][chosen.algorithm]),
    )
