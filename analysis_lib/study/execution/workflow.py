"""What the Snakefile needs: the plan for its config, and each job's part of that plan."""

import os
import re
import shlex
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from analysis_lib.compute.threads import thread_count
from analysis_lib.errors import InputError
from analysis_lib.locations import BUNDLE
from analysis_lib.study.command.flags import request_of
from analysis_lib.study.execution.workers import Workers
from analysis_lib.study.output import take_output
from analysis_lib.study.planning.plan import PUBLISHED, RECIPE, WORK, Plan, log_of, plan_study

WORKERS = Workers()
_USUAL_THREADS, _MOST_THREADS = 8, 16  # on a cluster, where --cores may be meant for all the jobs
_SCRIPT = BUNDLE / "workflow" / "scripts" / "job.py"


class Study:
    """A study as the rules see it. Their paths start from the module's `prefix`, if it has one."""

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.is_module = len(workflow.included_stack) > 2  # more than the Snakefile and common.smk
        self._root = Path(str(config.get("output", "results"))).expanduser()
        self.output = Path(workflow.modifier.path_modifier.replace_prefix(f"{self._root}/"))
        if {"{", "}"} & {*str(self.output)}:
            sys.exit(
                f"Snakemake takes the braces in {self.output} for a wildcard. "
                "Give another output, or use `typologia run --output`."
            )
        is_local = not (workflow.non_local_exec or workflow.remote_exec)
        self._cores = _threads_of_a_large_job(workflow)
        if config.get("is_planned") or not workflow.is_main_process:
            self.plan = Plan.load(self.output)
        else:
            try:
                self.plan = self._planned(workflow, config)
                request = request_of(sys.argv[1:])._replace(is_local=is_local)
                self._lock = take_output(self.plan, self.output, request)
            except InputError as error:
                sys.exit(str(error))
        if is_local and workflow.is_main_process:
            WORKERS.serve()

    def _planned(self, workflow: Any, config: dict[str, Any]) -> Plan:
        """A file is read by us, since Snakemake would take `no` for false and lose the lines."""
        keys = dict(config if self.is_module else workflow.config_settings.config)
        keys.pop("output", None)
        if self.is_module:
            study = Path(keys.pop("study", "."))
        else:
            study = Path([BUNDLE / "config" / "config.yaml", *workflow.overwrite_configfiles][-1])
        return plan_study(study, self.output, keys)

    @property
    def datasets(self) -> str:
        """The pattern of their names, by which our rules claim no file of a parent workflow."""
        return "|".join(map(re.escape, self.plan.datasets))

    def work(self, stage: str) -> str:
        return self._pattern(f"{WORK}/{{dataset}}/{stage}/{{job}}")

    def log(self, stage: str) -> str:
        return self._pattern(log_of("{dataset}" * (stage != "index"), stage, "{job}"))

    def published(self, stage: str) -> dict[str, str]:
        """Name a stage's results. Snakemake is not to remove them, for one may have been edited."""
        from snakemake.ioflags import update

        # Snakemake's backup of ../../file would land among the user's own files.
        flag = str if ".." in self.output.parts else update
        folder = "{dataset}/" * (stage != "index")
        return {Path(name).stem: flag(self._pattern(folder + name)) for name in PUBLISHED[stage]}

    def targets(self) -> list[str]:
        names = [*PUBLISHED["export"], *PUBLISHED["report"]]
        paths = [f"{dataset}/{name}" for dataset in self.plan.datasets for name in names]
        return self._paths([*paths, *PUBLISHED["index"]])

    def inputs(self, stage: str) -> Callable[[Any], dict[str, Any]]:
        """Give a job its recipe, and the files that this refers to."""

        def find(wildcards: Any) -> dict[str, Any]:
            recipe = recipe_of(self.plan, stage, wildcards)
            inputs = self._paths(self.plan.jobs[recipe]["inputs"])
            return {"recipe": self._paths([recipe])[0], "work": inputs}

        return find

    def planned(self, what: str) -> Callable[..., Any]:
        """Give a job's `command`, `threads`, `priority`, `mem_mb` or `runtime`, more on a retry."""

        def find(wildcards: Any, input: Any, attempt: int = 1) -> Any:
            recipe = Path(os.path.relpath(input.recipe, self.output)).as_posix()
            job = self.plan.jobs[recipe]
            # Paths are whole, since Windows' shell cannot start in a folder on a server.
            python, *words = Path(sys.executable), _SCRIPT, self.output.absolute(), Path(recipe)
            command = " ".join([_quoted(python), "-S", *map(_quoted, words)])
            threads = self._cores if job["is_parallel"] else 1
            needs = {name: attempt * job[name] for name in ("mem_mb", "runtime")}
            return (job | needs | {"command": command, "threads": threads})[what]

        return find

    def _pattern(self, path: str) -> str:
        return (self._root / path).as_posix()

    def _paths(self, paths: list[str]) -> list[str]:
        return list(map(self._pattern, paths))


def _threads_of_a_large_job(workflow: Any) -> int:
    """On a cluster, no node is known yet, but most are like the one that submits."""
    if workflow.remote_exec:
        return thread_count()
    cores = workflow.resource_settings.cores if workflow.is_main_process else None
    if cores is None or cores == sys.maxsize:
        return min(thread_count(), _USUAL_THREADS)
    return min(cores, _MOST_THREADS) if workflow.non_local_exec else cores


def _quoted(path: Path) -> str:
    """On Windows, Snakemake's own `:q` would leave the & of a folder R&D bare."""
    word = path.as_posix()
    return f'"{word}"' if sys.platform == "win32" else shlex.quote(word)


def recipe_of(plan: Plan, stage: str, wildcards: Any) -> str:
    dataset = wildcards.get("dataset", "")
    if stage in PUBLISHED:
        return plan.published(dataset)[stage]
    return f"{WORK}/{dataset}/{stage}/{wildcards.get('job')}{RECIPE}"


def stop_at_any_signal() -> None:
    """Make SIGTERM act as Ctrl-C does. Left alone, Snakemake would wait for the jobs to end."""

    def stop(*_: object) -> None:
        WORKERS.stop()
        raise KeyboardInterrupt

    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, stop)
