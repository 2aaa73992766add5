"""One job: read its recipe, call its stage, and store or publish what that returns."""

import logging
import os
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from threadpoolctl import threadpool_limits

from analysis_lib.compute.threads import THREADS_VARIABLE
from analysis_lib.errors import InputError
from analysis_lib.publishing import publish, replacing
from analysis_lib.study.planning.plan import PUBLISHED, RECIPE, WORK, Plan, log_of
from analysis_lib.study.store import load, save


def run_job(output: Path | str, recipe: str, threads: str) -> int:
    """Do a job with all its messages in its log, and return its exit status."""
    os.environ.update(dict.fromkeys((THREADS_VARIABLE, "OPENBLAS_NUM_THREADS"), threads))
    _allow_many_matrices()
    *_, dataset, stage, name = "", *Path(recipe).relative_to(WORK).parts
    log = Path(output, log_of(dataset, stage, name.removesuffix(RECIPE)))
    log.parent.mkdir(parents=True, exist_ok=True)
    logger = logging.getLogger("analysis_lib")
    logger.setLevel(logging.INFO)
    with (
        log.open("w", buffering=1, encoding="utf-8") as file,
        redirect_stdout(file),
        redirect_stderr(file),
        threadpool_limits(int(threads)),
    ):
        logger.handlers = [logging.StreamHandler(file)]
        try:
            _follow(Path(output), recipe)
        except InputError as error:
            print(error)
        except MemoryError:
            traceback.print_exc()
            print("The memory ran out. Close other programs, or try --cores 1.")
        except Exception:
            traceback.print_exc()
        else:
            return 0
    return 1


def _follow(output: Path, recipe: str) -> None:
    stage, arguments, keywords = load(output, recipe)
    result = stage(*arguments, **keywords)
    if Path(recipe).parent.name not in PUBLISHED:
        with replacing(output / recipe.removesuffix(RECIPE)) as draft:
            save(draft, result)
    elif job := (plan := Plan.load(output)).jobs.get(recipe):
        about = {"job": recipe, "study": plan.study_in(output)}
        publish(output / job["dataset"], job["stage"], result, **about)
    else:
        raise InputError("A later run has other settings or data, so this result is dropped.")


def _allow_many_matrices() -> None:
    """Each matrix of a sweep is an open file, and macOS allows only 256 unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(4096, hard)), hard))
