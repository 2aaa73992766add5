"""How the scripts of a local run are started.

Snakemake gives each a new interpreter, whose imports outlast the work of a small job. On Linux we
fork each instead from one process that has made them all (`preloaded.py`). A job is still a process
of its own, which returns its memory and fails alone.
"""

import multiprocessing
import os
import runpy
import shlex
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import forkserver
from multiprocessing.connection import wait
from pathlib import Path
from subprocess import CalledProcessError
from threading import Lock
from typing import Any

# macOS's system libraries do not survive a fork, and the path of the forks' socket must be short.
_CAN_FORK = sys.platform == "linux" and len(os.fsencode(tempfile.gettempdir())) < 70
# Starting a process polls the others, and a status that two threads read at once is lost.
_STATUSES = Lock()


def warm_up() -> None:
    """Start the imports for the jobs, on another core, while this process checks the study."""
    if _CAN_FORK:
        os.environ["PYTHONSAFEPATH"] = "1"  # or a file in the user's folder could hide a library
        forkserver.set_forkserver_preload(["analysis_lib.study.command.preloaded"])
        forkserver.ensure_running()


@contextmanager
def launching_scripts(is_local: bool) -> Iterator[None]:
    """Start Snakemake's scripts in the quickest way that works here."""
    from snakemake.script import PythonScript

    if not (_CAN_FORK and is_local):
        with _python_without_spaces():
            yield
        return
    usual = PythonScript.execute_script
    PythonScript.execute_script = _execute_in_a_fork
    try:
        yield
    finally:
        PythonScript.execute_script = usual


def _execute_in_a_fork(script: Any, file: str, edit: bool = False) -> None:
    warm_up()
    job = multiprocessing.get_context("forkserver").Process(
        target=_run_script, args=(file, script.threads)
    )
    with _STATUSES:
        job.start()
    wait([job.sentinel])
    with _STATUSES:
        job.join()
    if job.exitcode:
        raise CalledProcessError(job.exitcode, file)


def _run_script(file: str, threads: int) -> None:
    from analysis_lib.study.command.preloaded import THREAD_POOLS

    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ["OMP_NUM_THREADS"] = str(threads)  # Arrow's pool is yet to start
    THREAD_POOLS.limit(limits=threads)
    runpy.run_path(file, run_name="__main__")


@contextmanager
def _python_without_spaces() -> Iterator[None]:
    """Snakemake starts each script with `sys.executable` unquoted, so offer it a plain link."""
    python, prefix = sys.executable, Path(sys.prefix)
    if os.name == "nt" or shlex.quote(python) == python or not Path(python).is_relative_to(prefix):
        yield
        return
    with tempfile.TemporaryDirectory() as folder:
        (link := Path(folder) / "environment").symlink_to(prefix)
        sys.executable = str(link / Path(python).relative_to(prefix))
        try:
            yield
        finally:
            sys.executable = python
