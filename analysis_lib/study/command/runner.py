"""Run the workflow in this process, showing its progress."""

import logging
import os
import threading
from contextlib import chdir
from itertools import pairwise
from pathlib import Path

from rich.console import Console

from analysis_lib.compute.threads import thread_count
from analysis_lib.errors import InputError
from analysis_lib.locations import BUNDLE, private_folder
from analysis_lib.study.command.flags import Request, request_of
from analysis_lib.study.command.progress import JobDisplay
from analysis_lib.study.execution.workflow import WORKERS, stop_at_any_signal
from analysis_lib.study.output import take_output
from analysis_lib.study.planning.capacity import machine_memory_mb, memory_limit_mb
from analysis_lib.study.planning.plan import Plan, plan_study


def run_study(study: Path, output: Path, flags: list[str], console: Console) -> list[str] | None:
    """Bring the results in `output` up to date. Name their datasets, unless a job failed."""
    flags = _with_full_paths(flags)
    request = request_of(flags) if flags or "SNAKEMAKE_PROFILE" in os.environ else Request()
    if request.given & {"config", "configfile", "directory"}:
        raise InputError("Settings go in the study, and the folder in --output. Drop that flag.")
    if not os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111
        caches = private_folder() if request.is_local else output.absolute() / ".snakemake"
        os.environ.setdefault("XDG_CACHE_HOME", str(caches))
        os.environ.setdefault("MPLCONFIGDIR", str(caches / "matplotlib"))
    # While this process checks the study, and then while Snakemake starts, other cores import.
    cores = min(thread_count(), 4, machine_memory_mb() // 1500)
    cores *= request.runs_jobs and request.is_local
    stop_at_any_signal()
    try:
        plan = plan_study(study, output, before_planning=lambda: WORKERS.warm_up(cores))
        with take_output(plan, output, request):
            for name, sizes in plan.datasets.items() if request.runs_jobs else ():
                for note in sizes["notes"]:
                    console.print(f"note  {name}: {note}", markup=False)
            if not _run_snakemake(plan, output.absolute(), flags, request, console):
                return None
    finally:
        WORKERS.stop()
    return list(plan.datasets) if request.runs_jobs else []


def _run_snakemake(
    plan: Plan, output: Path, flags: list[str], request: Request, console: Console
) -> bool:
    from snakemake.cli import main as snakemake

    arguments = [*_default_flags(plan, request), *flags]
    arguments += ["--snakefile", str(BUNDLE / "Snakefile"), "--directory", str(output)]
    arguments += ["--config", "output=.", "is_planned=True"]
    display, logger = JobDisplay(plan, output, console), logging.getLogger("snakemake.logging")
    if not request.is_talkative:
        logger.addFilter(display)
    try:
        with chdir(Path.cwd()):
            snakemake(arguments)
    except SystemExit as outcome:
        return not outcome.code
    finally:
        logger.removeFilter(display)
        display.close()
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # the scheduler's, which would delay the exit
                thread.cancel()
    return False


def _with_full_paths(flags: list[str]) -> list[str]:
    """Let `--profile slurm` mean the one that we ship, and `--report` write where the user is."""

    def full(before: str, word: str) -> str:
        if (before, word) == ("--profile", "slurm") and not Path(word).exists():
            return str(BUNDLE / "workflow" / "profiles" / word)
        return str(Path(word).absolute()) if before == "--report" and word[0] != "-" else word

    return [full(*pair) for pair in pairwise(["", *flags])]


def _default_flags(plan: Plan, request: Request) -> list[str]:
    """Return our own flags. Names of files say what they hold, and we hold our own lock."""
    defaults = ["--rerun-triggers", "mtime", "--rerun-incomplete", "--keep-going", "--nolock"]
    if not request.is_local:
        return defaults
    if "resources" not in request.given:
        needs = (job["mem_mb"] for job in plan.jobs.values())
        defaults += ["--resources", f"mem_mb={max(memory_limit_mb(plan, True) or 0, *needs)}"]
    defaults += ["--scheduler=greedy"]
    return defaults if request.given & {"cores", "jobs"} else [*defaults, "--cores=all"]
