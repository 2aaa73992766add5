"""Making the folder of results ready for a plan."""

import os
import sys
import time
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from analysis_lib.errors import InputError
from analysis_lib.publishing import MARK, current_stages, records_in, refuse_foreign_files, withdraw
from analysis_lib.study.planning.capacity import refuse_what_cannot_fit
from analysis_lib.study.planning.plan import PUBLISHED, WORK, Plan

_SPARE_BYTES, _SPARE_SECONDS = 1e9, 30 * 24 * 3600


def take_output(plan: Plan, output: Path, runs_jobs: bool, is_local: bool) -> BaseFileLock:
    """Lock the folder and store the plan in it. Before jobs run, withdraw what the plan outdates.

    A refusal changes nothing. The system frees the lock if this process is killed.
    """
    folders = {name: output / name for name in ("", *plan.datasets)}
    if runs_jobs:
        for name, folder in folders.items():
            refuse_foreign_files(folder, _fixed_names(plan, name))
            _refuse_own_input(plan, folder, _fixed_names(plan, name))
        refuse_what_cannot_fit(plan, output, is_local)
    lock = _locked(output)
    plan.save(output)
    for name, folder in folders.items():
        recipes = plan.published(name)
        current = current_stages(folder, recipes)
        for stage in recipes.keys() - current:
            (output / recipes[stage]).touch()  # so that a dry run, too, sees it as out of date
        if runs_jobs:
            _make_room(plan, output, name, current)
    if runs_jobs:
        _prune(plan, output)
    return lock


def _fixed_names(plan: Plan, dataset: str) -> list[str]:
    return [name for stage in plan.published(dataset) for name in PUBLISHED[stage]]


def _refuse_own_input(plan: Plan, folder: Path, names: list[str]) -> None:
    written = [name for record in records_in(folder).values() for name in record["files"]]
    ours = {(folder / name).resolve() for name in (*names, *written)}
    if doomed := [path for path in map(Path, plan.sources) if path.resolve() in ours]:
        raise InputError(
            f"The study reads {doomed[0]}, which this run would replace; nothing was run. "
            "Copy that file out of the results and name the copy, or give another --output."
        )


def _locked(output: Path) -> BaseFileLock:
    try:
        (output / WORK).mkdir(parents=True, exist_ok=True)
        (lock := FileLock(output / WORK / "lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another run is writing to {output}. Wait for it to end, or give another --output."
        ) from None
    except OSError as error:
        raise InputError(
            f"{output} cannot be written to: {error.strerror}. Give another --output."
        ) from None
    return lock


def _make_room(plan: Plan, output: Path, dataset: str, current: set[str]) -> None:
    folder, names = output / dataset, _fixed_names(plan, dataset)
    folder.mkdir(exist_ok=True)
    (folder / MARK).touch()
    if aside := withdraw(folder, names, output / "set-aside", plan.study_in(output), current):
        print(
            f"Some results in {folder} were edited, or came from another study or version. "
            f"They have been moved to {aside}.",
            file=sys.stderr,
        )
    for draft in (folder if dataset else output / WORK).rglob(".*.part.*"):  # of killed jobs
        draft.unlink(missing_ok=True)


def _prune(plan: Plan, output: Path) -> None:
    """Keep some work that was used lately, so that going back to earlier settings is free."""
    recipes = [output / recipe for recipe in plan.jobs]
    used = {*recipes, *(x.with_suffix("") for x in recipes), *(output / x for x in plan.read)}
    spare = []
    for path in (x for x in (output / WORK).glob("*/**/*") if x.is_file()):
        facts = path.stat()
        if path in used:  # Snakemake reads the time of the last change, and we that of the last use
            os.utime(path, ns=(time.time_ns(), facts.st_mtime_ns))
        else:
            spare.append((max(facts.st_atime, facts.st_mtime), facts.st_size, path))
    room = _SPARE_BYTES
    for last_use, size, path in sorted(spare, reverse=True):
        if size > room or last_use < time.time() - _SPARE_SECONDS:
            path.unlink(missing_ok=True)
        else:
            room -= size
