"""From a study to its jobs: the pipeline is walked through, and each step noted instead of run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from analysis_lib.data.text import file_name
from analysis_lib.digests import code_digest
from analysis_lib.pipeline.check import Checked, check_study
from analysis_lib.pipeline.steps import Step, analyse, draw, store, write
from analysis_lib.reading.sources import Sources
from analysis_lib.report.parts import write_index
from analysis_lib.settings.problems import Problems, located
from analysis_lib.settings.study import Study
from analysis_lib.study.planning.as_run import as_run
from analysis_lib.study.planning.plan import PUBLISHED, RECIPE, WORK, Plan
from analysis_lib.study.planning.resources import disk_mb, needs_of
from analysis_lib.study.store import Outline, Recipe, Stored
from analysis_lib.study.yaml_file import read_yaml

_PRESENTING = ("section", *PUBLISHED)


def read_study(path: Path, keys: dict[str, Any]) -> tuple[Study, dict[str, Checked], Sources]:
    """Check a study's file, or else the `keys` alone if the path is a folder."""
    if path.is_dir():
        sources, problems, content = Sources(path), Problems("The config"), located(keys)
    else:
        sources, problems = Sources(path.parent), Problems(path.name)
        with sources.opened(path.name, "study"):
            content = read_yaml(path, problems)
        if isinstance(content, dict):
            content.update(located(keys))
    if isinstance(content, dict) and isinstance(folder := content.get("folder"), str | int | float):
        sources.folder = sources.locate(str(folder)).resolve()
    return *check_study(content, sources, problems), sources


def make_plan(path: Path, keys: dict[str, Any], plan: Plan) -> Plan:
    """Check the study, and list its jobs."""
    study, datasets, sources = read_study(path, keys)
    plan.sources = {str(file): digest for file, digest in sources.digests.items()}
    plan.as_run = as_run(study, datasets, sources, path)
    plan.memory_gb, summaries = study.limits.memory_gb, []
    for name, checked in datasets.items():
        do = _Planner(plan, name, checked, study.limits.split_above)
        do.hold(data=checked.dataset.data, dataset=checked.dataset, attributes=checked.attributes)
        findings = analyse(do, checked, study.limits.split_above)
        parts = draw(do, checked, findings, sorted(set(study.figures)))
        write(do, checked, findings, store(do, checked, findings), parts)
        summaries.append(Stored(f"{name}/summary.json", plan.published(name)["export"]))
        plan.datasets[name] = _sizes(checked, study.limits.split_above)
    step = Step("index", "Writing the study's index")
    _Planner(plan, "", None, 0)(step, write_index, summaries, study.title, study.seed)
    return plan


@dataclass
class _Planner:
    """The scheduler of one dataset's steps, which notes each as a job."""

    plan: Plan
    dataset: str
    checked: Checked | None
    split_above: int
    held: dict[int, Stored] = field(default_factory=dict)

    def hold(self, **values: Any) -> None:
        """Give values files of their own, so that no job has to read the user's files again."""
        for name, value in values.items():
            outline = Outline(value, self.held)
            path = self._path("read", name, outline.digest(code_digest(False)))
            self.held[id(value)], self.plan.unsaved[path] = Stored(path), outline.save
            self.plan.read.append(path)

    def __call__(self, step: Step, stage: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        outline = Outline(Recipe(stage, args, kwargs), self.held)
        digest = outline.digest(code_digest(step.stage in _PRESENTING))
        path = self._path(step.stage, file_name("_".join(step.names) or step.stage), digest)
        size = len(self.checked.dataset.cases) if self.checked else 0
        self.plan.unsaved[path + RECIPE] = outline.save
        self.plan.jobs[path + RECIPE] = {
            "stage": step.stage,
            "dataset": self.dataset,
            "title": f"{self.dataset}: {step.title}" if self.dataset else step.title,
            "inputs": list(outline.inputs),
            "is_parallel": step.threads_above is not None and size > step.threads_above,
            "priority": step.priority,
            **needs_of(step, self.checked, self.split_above),
        }
        return Stored(path)

    def _path(self, stage: str, name: str, digest: str) -> str:
        return "/".join(filter(None, [WORK, self.dataset, stage, f"{name}.{digest}"]))


def _sizes(checked: Checked, split_above: int) -> dict[str, Any]:
    return {
        "rows": checked.dataset.n_input,
        "distinct": len(checked.dataset.cases),
        "algorithms": list(checked.sweep.algorithms),
        "solutions": checked.sweep.n_solutions,
        "notes": checked.dataset.notes,
        "disk_mb": disk_mb(checked, split_above),
    }
