"""The pipeline: which stage feeds which. Nothing else knows the way.

Every stage is called through `do`. In Python, that runs it at once. For a study, it notes a job
for Snakemake and returns a stand-in, so what `do` returns is only passed on here, never looked at.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from math import ceil, sqrt
from typing import NamedTuple, ParamSpec, Protocol, TypeVar

from numpy.typing import ArrayLike

from analysis_lib.clustering.clara import SAMPLES, SIZE
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.criteria.solutions import Run
from analysis_lib.data.dataset import Dataset
from analysis_lib.distances.measure import STRIP
from analysis_lib.kinds.registry import KINDS, Dissimilarity
from analysis_lib.pipeline.check import Checked
from analysis_lib.pipeline.names import name_clusters
from analysis_lib.pipeline.relate import Variables, compare, fit_models
from analysis_lib.pipeline.repeats import appraise_runs, draw_nulls, observed_data, resample
from analysis_lib.pipeline.stages import (
    choose_solution,
    cluster,
    measure_all,
    measure_block,
    search_samples,
)
from analysis_lib.pipeline.typing_tool import make_typing_tool
from analysis_lib.pipeline.typology import store_typology
from analysis_lib.publishing import Files
from analysis_lib.report.blocks import Section
from analysis_lib.report.exports import export_files
from analysis_lib.report.findings import Findings
from analysis_lib.report.parts import draw_part, write_report
from analysis_lib.reuse.stored import StoredResult
from analysis_lib.settings.dataset import Choose, DatasetSettings
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.sequences import SequencesSettings
from analysis_lib.settings.sweep import Sweep
from analysis_lib.settings.validation import Validation
from analysis_lib.validation.nulls import nulls_of
from analysis_lib.validation.stability import RESAMPLE_TO_SAMPLE

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SAMPLES_PER_BATCH = 10
# Distinct cases. Below, jobs side by side use the cores better; the more so when many are ready.
_ALWAYS, _LARGE, _VERY_LARGE = 0, 2000, 20_000
_DRAWING, _LONG_DRAWING, _AWAITED = 1, 2, 4  # priorities, so that no core waits for the last job
_PARALLEL_PARTS = ("description", "variables", "strategy", "covariates")


class Step(NamedTuple):
    """One call of a stage. Each stage has a rule of its name in the workflow."""

    stage: str
    title: str
    names: tuple[str, ...] = ()
    """What tells it from the stage's other steps: first the distance, then the algorithm."""
    threads_above: int | None = None
    """The distinct cases above which it takes every core, if it can use several."""
    priority: int = 0
    """Of the steps that are ready, the highest start first."""


class Scheduler(Protocol):
    def __call__(
        self,
        step: Step,
        stage: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result: ...


def at_once(
    step: Step,
    stage: Callable[Arguments, Result],
    /,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    return stage(*args, **kwargs)


def find_clusters(
    do: Scheduler,
    dataset: Dataset,
    settings: DatasetSettings,
    sweep: Sweep,
    candidates: list[tuple[str, str]],
    partitions: dict[str, Partitions],
    strata: ArrayLike | None = None,
    units: ArrayLike | None = None,
    split_above: int | None = None,
) -> Findings:
    """Measure, cluster, appraise, test against null models, choose and resample."""
    data, seed, validation = dataset.data, sweep.seed, settings.validation
    size = len(dataset.cases)
    shares = (size / split_above) ** 2 if split_above else 0
    dissimilarities, runs = {}, {}
    for name, distance in sweep.distances.items():
        measured = Dissimilarity(sweep.kind, data, distance)
        if name in sweep.matrix_bytes:
            measured = _with_matrix(do, measured, size, shares)
        dissimilarities[name] = measured
        for algorithm in map(sweep.algorithms.__getitem__, sweep.pairs[name]):
            is_split = shares > 1 and size > algorithm.options.get("size", SIZE)
            given = partitions.get(algorithm.name)
            runs[name, algorithm.name] = _run(do, measured, algorithm, sweep, given, is_split)

    evidence = stability = None
    appraisals, data = [], observed_data(dataset)
    if validation:
        for names in sweep.series:
            title = f"borders and stability, {names[0]}" + " and others" * (len(names) > 1)
            step = Step("appraise", title, (names[0],), _ALWAYS)
            measures = [dissimilarities[name] for name in names]
            own = [run for (name, _), run in runs.items() if name in names]
            appraisals.append(
                do(step, appraise_runs, sweep, data, measures, own, validation, strata, units)
            )
    if validation and any(map(sweep.repeatable, sweep.distances)) and nulls_of(sweep.kind):
        step = Step("nulls", "null models", (), _ALWAYS)
        ordered = isinstance(settings, SequencesSettings) and settings.ordered
        evidence = do(
            step, draw_nulls, sweep, data, [*runs.values()], appraisals, validation, ordered
        )
    step = Step("choose", "choosing a solution", (), _LARGE)
    open_runs, k = [runs[pair] for pair in candidates], settings.choose.fixed_k
    choice = do(step, choose_solution, dissimilarities, open_runs, k, appraisals, evidence, seed)
    if validation:
        step = Step("stability", "resampling the cases", (), _VERY_LARGE, _AWAITED)
        stability = do(step, resample, sweep, data, validation, choice, strata, units)
    found = dataset, [*runs.values()], choice, None, dissimilarities, evidence, stability
    return Findings(*found, appraisals=appraisals, is_validated=bool(validation), seed=seed)


def _with_matrix(do: Scheduler, plain: Dissimilarity, size: int, shares: float) -> Dissimilarity:
    """Compute a matrix, in blocks of equal work if it is worth several shares of it."""
    name, blocks = plain.distance.name, []
    if (count := ceil(shares)) > 1:
        ends = (STRIP * ceil(size / STRIP * sqrt(n / count)) for n in range(count + 1))
        spans = list(pairwise(sorted({min(end, size) for end in ends})))
        for n, span in enumerate(spans, 1):
            title = f"distances, {name}, block {n} of {len(spans)}"
            blocks.append(
                do(Step("block", title, (name, str(n)), _LARGE), measure_block, plain, *span)
            )
    step = Step("distances", f"distances, {name}", (name,), _LARGE)
    return replace(plain, matrix=do(step, measure_all, plain, blocks))


def _run(
    do: Scheduler,
    measured: Dissimilarity,
    algorithm: Variant,
    sweep: Sweep,
    given: Partitions | None,
    is_split: bool,
) -> Run:
    names, batches = (measured.distance.name, algorithm.name), []
    title, common = f"{names[1]} on {names[0]}", (measured, algorithm, sweep.ks, sweep.seed)
    if algorithm.method == "clara" and is_split:
        samples = algorithm.options.get("samples", SAMPLES)
        spans = list(pairwise([*range(0, samples, _SAMPLES_PER_BATCH), samples]))
        for n, span in enumerate(spans, 1):
            step = Step("batch", f"{title}, batch {n} of {len(spans)}", (*names, str(n)), _LARGE)
            batches.append(do(step, search_samples, *common, *span))
    return do(Step("cluster", title, names, _LARGE), cluster, *common, given, batches)


def analyse(do: Scheduler, checked: Checked, split_above: int | None = None) -> Findings:
    """Take a dataset from its cases to its named clusters and their verdict."""
    dataset, attributes, settings = checked.dataset, checked.attributes, checked.settings
    design = attributes.design.strata_and_units(dataset.used) if attributes.design else (None, None)
    swept = checked.sweep, checked.candidates, checked.partitions
    found = find_clusters(do, dataset, settings, *swept, design[0], design[1], split_above)
    if settings.has_typing_tool:
        step = Step("typing", "making the typing tool", (), _VERY_LARGE, _AWAITED)
        wanted = settings.typing_tool
        tool = do(step, make_typing_tool, dataset.data, found.choice, wanted, found.seed)
        found = replace(found, typing_tool=tool)
    found = _related(do, checked, found)
    step, names = Step("name", "naming the clusters", priority=_AWAITED), settings.choose.names
    choice = do(step, name_clusters, found.choice, names, dataset, attributes, _bare(settings))
    return replace(found, choice=choice, attributes=attributes)


def _related(do: Scheduler, checked: Checked, found: Findings) -> Findings:
    """Fit the models and compare the groups. Neither waits for the clusters' names."""
    settings, variables, dataset = checked.settings, checked.variables, checked.dataset
    given = checked.sweep, dataset.data, (checked.attributes.design, dataset.used), found.choice
    size = RESAMPLE_TO_SAMPLE * (settings.validation or Validation.model_construct()).sample
    if variables.predictors or variables.outcomes:
        step = Step("models", "fitting the models", (), _LARGE, _AWAITED)
        own = found.dissimilarities, Variables(variables.predictors, variables.outcomes)
        found = replace(found, models=do(step, fit_models, *given, *own, settings.refits, size))
    if variables.by:
        step = Step("groups", "comparing the groups", (), _LARGE, _AWAITED)
        found = replace(found, groups=do(step, compare, *given, variables.by[0], size))
    return found


def store(do: Scheduler, checked: Checked, findings: Findings) -> StoredResult:
    """Make the typology that assigns new cases."""
    step = Step("typology", "storing the typology", (), _VERY_LARGE)
    settings, provenance = _bare(checked.settings), checked.provenance
    return do(step, store_typology, _before_verdict(findings), settings, provenance)


def draw(
    do: Scheduler, checked: Checked, findings: Findings, formats: list[str]
) -> list[list[Section]]:
    """Draw each part of the report. Only that on validation waits for the verdict."""
    settings, methods = checked.settings, {x.method for x in checked.sweep.algorithms.values()}
    is_wanted = {
        **dict.fromkeys([*KINDS[settings.kind].parts(settings), "criteria"], True),
        "samples": "clara" in methods,
        "strategy": methods & {"mclas1", "mclas", "dynamic_clouds"},
        "mixture": "mixture" in methods,
        "memberships": "fuzzy" in methods,
        "rules": "rules" in methods,
        "questions": settings.has_typing_tool,
        "covariates": settings.covariates,
        "effects": any(settings.related().values()),
        "estimates": settings.design,
        "validation": settings.validation,
    }
    return [
        do(
            _drawing(part),
            draw_part,
            part,
            _needed_by(part, findings),
            _bare(settings),
            formats,
        )
        for part in filter(is_wanted.get, is_wanted)
    ]


def _drawing(part: str) -> Step:
    effort = (_VERY_LARGE, _LONG_DRAWING) if part in _PARALLEL_PARTS else (None, _DRAWING)
    return Step("section", f"drawing the {part}", (part,), *effort)


def write(
    do: Scheduler,
    checked: Checked,
    findings: Findings,
    stored: StoredResult,
    parts: list[list[Section]],
) -> dict[str, Files]:
    """Return the files of a dataset's folder, by the stage that makes them."""
    provenance, settings, sweep = checked.provenance, checked.settings, checked.sweep
    export, report = Step("export", "writing the memberships"), Step("report", "writing the report")
    return {
        "export": do(export, export_files, findings, stored, provenance),
        "report": do(report, write_report, findings, settings, sweep, provenance, stored, parts),
    }


def _needed_by(part: str, findings: Findings) -> Findings:
    if part == "effects":
        return replace(_before_verdict(findings), models=findings.models, groups=findings.groups)
    if part == "validation":
        return replace(findings, models=None, groups=None)
    return _before_verdict(findings)


def _before_verdict(findings: Findings) -> Findings:
    return replace(findings, models=None, groups=None, stability=None, is_validated=False)


def _bare(settings: DatasetSettings) -> DatasetSettings:
    """Leave out what only the last steps read, so that changing it redraws nothing."""
    return settings.model_copy(update={"title": None, "description": None, "choose": Choose()})
