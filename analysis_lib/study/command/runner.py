"""Run the workflow in this process, showing its progress and resuming after an accident."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from itertools import pairwise
from pathlib import Path

from filelock import FileLock, Timeout
from rich.console import Console

from analysis_lib.errors import InputError
from analysis_lib.locations import BUNDLE
from analysis_lib.study.command.flags import request_of
from analysis_lib.study.command.launcher import launching_scripts
from analysis_lib.study.command.progress import JobDisplay
from analysis_lib.study.output import check_output, prepare_output
from analysis_lib.study.planning.capacity import memory_limit_mb
from analysis_lib.study.planning.plan import PLAN_FILE, WORK, Plan


def run_workflow(plan: Plan, output: Path, flags: list[str], console: Console) -> bool:
    """Bring the results in `output` up to date, and say whether every job succeeded."""
    from snakemake.cli import main as snakemake

    if _has(flags, "--config", "-C", "--configfile", "--configfiles", "--directory", "-d"):
        raise InputError("Settings go in the study, and the folder in --output. Drop that flag.")
    output = output.resolve()
    is_local, request = _is_local(flags), request_of(flags)
    if request.runs_jobs:
        check_output(plan, output, is_local)
    arguments = [*_default_flags(flags), *_with_our_profile(flags)]
    if is_local and not _has(flags, "--resources", "--res"):
        arguments += ["--resources", f"mem_mb={memory_limit_mb(plan, is_local)}"]
    arguments += ["--snakefile", str(BUNDLE / "Snakefile"), "--directory", str(output)]
    arguments += ["--config", f"plan={PLAN_FILE}"]
    display = JobDisplay(plan, output, console)
    logger = logging.getLogger("snakemake.logging")
    with _exclusively(output), launching_scripts(is_local), chdir(Path.cwd()):
        plan.save(output)
        if request.runs_jobs:
            prepare_output(plan, output)
        if not request.is_talkative:
            logger.addFilter(display)
        try:
            snakemake(arguments)
        except SystemExit as outcome:
            return not outcome.code
        finally:
            logger.removeFilter(display)
            display.close()
    return False


def _has(flags: list[str], *names: str) -> bool:
    short = tuple(name for name in names if name in ("-c", "-j", "-e"))
    return any(flag.partition("=")[0] in names or flag.startswith(short) for flag in flags)


def _is_local(flags: list[str]) -> bool:
    return not (_has(flags, "--profile", "--executor", "-e") or os.environ.get("SNAKEMAKE_PROFILE"))


def _with_our_profile(flags: list[str]) -> list[str]:
    """Let `--profile slurm` mean the profile that we ship, unless there is such a folder here."""
    ours = str(BUNDLE / "workflow" / "profiles" / "slurm")
    return [
        ours if (before, word) == ("--profile", "slurm") and not Path(word).exists() else word
        for before, word in pairwise(["", *flags])
    ]


def _default_flags(flags: list[str]) -> list[str]:
    """Return our own flags. They would override a profile, so few are added beside one."""
    defaults = [
        "--rerun-triggers",
        "mtime",
        "params",
        "input",
        "--rerun-incomplete",
        "--keep-going",
    ]
    if not _is_local(flags):
        return defaults
    defaults += ["--scheduler", "greedy", "--max-jobs-per-timespan", "100/0s"]
    return defaults if _has(flags, "--cores", "-c", "--jobs", "-j") else [*defaults, "--cores=all"]


@contextmanager
def _exclusively(output: Path) -> Iterator[None]:
    """Hold the output folder. The system frees this lock, unlike Snakemake's, if we are killed."""
    marker = output / WORK / "running"
    try:
        marker.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(output / WORK / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another run is writing to {output}. Wait for it to end, or give another --output."
        ) from None
    except OSError as error:
        raise InputError(
            f"{output} cannot be written to: {error.strerror}. Give another --output."
        ) from None
    with lock:
        if marker.exists():  # so Snakemake's lock is that of our own last run, which died
            shutil.rmtree(output / ".snakemake" / "locks", ignore_errors=True)
        marker.touch()
        try:
            yield
        finally:
            marker.unlink()
