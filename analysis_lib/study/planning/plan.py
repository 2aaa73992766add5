"""The plan of a study: its jobs, each named by a digest of its settings, its data and its code."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from analysis_lib.digests import code_digest, file_digest
from analysis_lib.publishing import replacing

WORK = ".work"
PLAN_FILE = f"{WORK}/plan.json"
RECIPE = ".job"
"""The ending of the file that says what a job does. Its output has the same name without it."""
PUBLISHED = {
    "export": (
        *("memberships.csv", "quality.csv", "summary.json", "typology.json"),
        *("tables/partitions.csv", "tables/closeness.csv"),
    ),
    "report": ("report.html", "tables.xlsx"),
    "index": ("index.html",),
}
"""The stages whose files have fixed names, beside a report's figures and tables."""


@dataclass
class Plan:
    """What a study's jobs are, valid for as long as its `sources` keep their digests."""

    origin: dict[str, Any]
    sources: dict[str, str] = field(default_factory=dict)
    datasets: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The sizes of each dataset."""
    jobs: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the path of its recipe: each job's `stage`, `dataset`, `title`, `inputs` and resources."""
    read: list[str] = field(default_factory=list)
    """The files that hold the data, as they were read."""
    as_run: dict[str, Any] = field(default_factory=dict)
    """The texts of the `study` and its `requirements`; its `datasets`, and their `folder`."""
    memory_gb: float | None = None
    unsaved: dict[str, Callable[[Path], None]] = field(default_factory=dict)
    """How to write each recipe and the data. Nothing is written before the run is accepted."""

    @classmethod
    def load(cls, output: Path) -> Self:
        return cls(**json.loads((output / PLAN_FILE).read_bytes()))

    def save(self, output: Path) -> None:
        while self.unsaved:
            path, write = self.unsaved.popitem()
            if not (output / path).exists():
                with replacing(output / path) as draft:
                    write(draft)
        with replacing(output / PLAN_FILE) as draft:
            draft.write_text(json.dumps(vars(self)), encoding="utf-8")

    def published(self, dataset: str) -> dict[str, str]:
        """Return the recipe of each stage that writes to a dataset's folder, or to the top one."""
        return {
            job["stage"]: recipe
            for recipe, job in self.jobs.items()
            if job["stage"] in PUBLISHED and job["dataset"] == dataset
        }

    def study_in(self, output: Path) -> str:
        """Name the study in a way that survives moving it together with its results."""
        try:
            return Path(os.path.relpath(self.origin["study"], output.resolve())).as_posix()
        except ValueError:  # on another drive
            return self.origin["study"]


def log_of(dataset: str, stage: str, job: str) -> str:
    """Return the path of a job's log, within the folder of results."""
    name = stage if stage in PUBLISHED else f"{stage}/{job}"
    return Path(WORK, dataset, "logs", f"{name}.log").as_posix()


def plan_study(
    study: Path,
    output: Path | None,
    keys: dict[str, Any] | None = None,
    before_planning: Callable[[], None] = lambda: None,
) -> Plan:
    """Check a study and plan its jobs, unless `output` holds a plan that is still true.

    `keys` override those of the study's file. If `study` is a folder, they are the whole study.
    """
    origin = {"study": str(study.resolve()), "keys": repr(keys or {}), "code": code_digest(True)}
    if output and (stored := _still_true(output, origin)):
        return stored
    before_planning()
    from analysis_lib.study.planning.planner import make_plan

    return make_plan(study.resolve(), keys or {}, Plan(origin))


def _still_true(output: Path, origin: dict[str, Any]) -> Plan | None:
    try:
        plan = Plan.load(output)
        is_whole = all((output / path).exists() for path in (*plan.jobs, *plan.read))
        is_same = all(file_digest(path) == digest for path, digest in plan.sources.items())
    except (OSError, ValueError, TypeError):
        return None
    return plan if plan.origin == origin and is_whole and is_same else None
