"""The plan of a study: every job with its settings, as plain values that Snakemake can compare."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from analysis_lib.study.jobs import replacing
from analysis_lib.study.planning.digests import file_digest, product_digest

WORK = ".work"
PLAN_FILE = f"{WORK}/plan.json"
_WILDCARDS = ("dataset", "distance", "algorithm", "part", "piece")


@dataclass(frozen=True)
class Plan:
    """What a study's jobs are, valid for as long as its `sources` keep their digests."""

    origin: dict[str, Any]
    sources: dict[str, str]
    datasets: dict[str, dict[str, Any]]
    """For each dataset: its sizes, and the file names of its distances, algorithms and parts."""
    jobs: dict[str, dict[str, Any]]
    """For each job, by its rule and wildcards: its `settings`, `title` and resources."""
    memory_gb: float | None

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls(**json.loads(Path(path).read_text(encoding="utf-8")))

    def save(self, output: Path) -> None:
        with replacing(output / PLAN_FILE) as draft:
            draft.write_text(json.dumps(asdict(self)), encoding="utf-8")

    def job(self, rule: str, wildcards: Any) -> dict[str, Any]:
        return self.jobs["/".join([rule, *filter(None, map(wildcards.get, _WILDCARDS))])]


def plan_study(
    config: Path,
    output: Path | None,
    overrides: dict[str, Any] | None = None,
    before_planning: Callable[[], None] = lambda: None,
) -> Plan:
    """Check a study and plan its jobs, unless `output` holds a plan that is still true."""
    config = config.resolve()
    origin = {"config": str(config), "overrides": overrides or {}, "product": product_digest()}
    if output and (stored := _still_true(output / PLAN_FILE, origin)):
        return stored
    before_planning()
    from analysis_lib.study.planning.jobs import make_plan

    # Through JSON, so that a fresh plan and a stored one give Snakemake the same params.
    return Plan(**json.loads(json.dumps(asdict(make_plan(config, origin)))))


def _still_true(path: Path, origin: dict[str, Any]) -> Plan | None:
    try:
        plan = Plan.load(path)
        if plan.origin == origin and all(file_digest(f) == d for f, d in plan.sources.items()):
            return plan
    except (OSError, ValueError, TypeError):
        pass
    return None
