"""Making the folder of results ready for a plan."""

import os
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import AcquireReturnProxy, BaseFileLock, FileLock, Timeout

from analysis_lib.errors import InputError
from analysis_lib.publishing import MARK, current_stages, refuse_foreign_files, withdraw
from analysis_lib.study.command.flags import Request
from analysis_lib.study.planning.capacity import refuse_what_cannot_fit
from analysis_lib.study.planning.plan import PUBLISHED, WORK, Plan
from analysis_lib.study.replication import REPLICATION_STAGES, store_replication

_SPARE_BYTES, _SPARE_SECONDS = 1e9, 30 * 24 * 3600


def take_output(plan: Plan, output: Path, request: Request) -> BaseFileLock:
    """Lock the folder and store the plan in it. Before jobs run, withdraw what the plan outdates.

    A refusal changes no result. The system frees the lock if this process is killed.
    """
    if request.runs_jobs:
        for name in ("", *plan.datasets):
            _refuse_own_input(plan, output / name, _fixed_names(plan, name))
            refuse_foreign_files(output / name, _fixed_names(plan, name))
        refuse_what_cannot_fit(plan, output, request.is_local)
    with ExitStack() as undo:
        lock = undo.enter_context(_locked(output))
        plan.save(output)
        for name in ("", *plan.datasets):
            try:
                _outdate(plan, output, name, request)
            except PermissionError as error:
                raise InputError(
                    f"{error.filename} is open in another program, or protected; nothing was run. "
                    "Close it, and run again."
                ) from None
        if request.runs_jobs:
            _prune(plan, output)
        undo.pop_all()
    return lock


def _fixed_names(plan: Plan, dataset: str) -> list[str]:
    return [name for stage in plan.published(dataset) for name in PUBLISHED[stage]]


def _refuse_own_input(plan: Plan, folder: Path, names: list[str]) -> None:
    ours = {(folder / name).resolve() for name in names}
    drawn = (folder / "tables").resolve() if "report.html" in names else None
    for path in map(Path, plan.sources):
        if path.resolve() in ours or path.resolve().parent == drawn:
            raise InputError(
                f"The study reads {path}, which this run could replace; nothing was run. "
                "Copy that file out of the results and name the copy, or give another --output."
            )


def _locked(output: Path) -> AcquireReturnProxy:
    work = output / WORK
    if any(work.glob("*")) and not any(x.exists() for x in (output / MARK, work / MARK)):
        raise InputError(f"{work} was not made by Typologia. Move it, or give another --output.")
    try:
        work.mkdir(parents=True, exist_ok=True)
        (work / MARK).touch()
        return FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another run, or another study of this workflow, is writing to {output}. "
            "Wait for it to end, or give another folder for the results."
        ) from None
    except OSError as error:
        raise InputError(
            f"{output} cannot be written to: {error.strerror}. Give another --output."
        ) from None


def _outdate(plan: Plan, output: Path, dataset: str, request: Request) -> None:
    folder, recipes = output / dataset, plan.published(dataset)
    current = current_stages(folder, recipes)
    for stage in recipes.keys() - current:
        (output / recipes[stage]).touch()  # so that a dry run, too, sees it as out of date
    if not request.runs_jobs:
        is_stale = "report" not in current and (folder / "report.html").exists()
        if is_stale and request.given & {"report", "archive"}:
            raise InputError(f"The results in {folder} are out of date. Run the study first.")
        return
    folder.mkdir(exist_ok=True)
    (folder / MARK).touch()
    for draft in (folder if dataset else output / WORK).rglob(".[0-9]*.part.*"):  # of killed jobs
        draft.unlink(missing_ok=True)
    names, kept = _fixed_names(plan, dataset), current | REPLICATION_STAGES
    withdrawn = withdraw(folder, names, output / "set-aside", plan.study_in(output), kept)
    for aside in filter(None, [withdrawn, *store_replication(plan, output, dataset)]):
        print(
            f"Some results in {folder} were edited, or came from another study or version. "
            f"They have been moved to {aside}.",
            file=sys.stderr,
        )


def _prune(plan: Plan, output: Path) -> None:
    """Keep some work that was used lately, so that going back to earlier settings is free."""
    recipes = [output / recipe for recipe in plan.jobs]
    used = {*recipes, *(x.with_suffix("") for x in recipes), *(output / x for x in plan.read)}
    spare = []
    for path in (x for x in (output / WORK).glob("*/**/*") if x.is_file()):
        facts = path.stat()
        if path in used:  # Snakemake reads the time of the last change, and we that of the last use
            with suppress(PermissionError):  # it is a colleague's
                os.utime(path, ns=(time.time_ns(), facts.st_mtime_ns))
        else:
            spare.append((max(facts.st_atime, facts.st_mtime), facts.st_size, path))
    room = _SPARE_BYTES
    for last_use, size, path in sorted(spare, reverse=True):
        if size > room or last_use < time.time() - _SPARE_SECONDS:
            with suppress(OSError):  # on Windows, a notebook may have it open
                path.unlink()
        else:
            room -= size
