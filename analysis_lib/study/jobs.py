"""What every job of the workflow does around its work."""

import atexit
import gc
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from analysis_lib.compute.threads import THREADS_VARIABLE
from analysis_lib.errors import InputError

Settings = dict[str, Any]


def module_of(settings: Settings) -> ModuleType:
    """Import the module that does a job's work for one kind of data."""
    return import_module(settings["module"])


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary name that becomes `path` on success, so no file is ever half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.part.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Like `replacing`, for a file that the user names: it must not exist yet."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already. Move it, or give another --output.")
    try:
        with replacing(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def spare_the_collector() -> None:
    """Collect garbage seldom, and not at the exit: imports make many objects and no garbage."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


@contextmanager
def job(snakemake: Any) -> Iterator[tuple[Any, Settings, SimpleNamespace]]:
    """Set the threads, send all messages to the log, and yield inputs, settings and outputs."""
    spare_the_collector()
    os.environ[THREADS_VARIABLE] = str(snakemake.threads)
    with (
        Path(snakemake.log[0]).open("w", buffering=1, encoding="utf-8") as log,
        redirect_stdout(log),
        redirect_stderr(log),
    ):
        logger = logging.getLogger("analysis_lib")
        logger.setLevel(logging.INFO)
        logger.addHandler(logging.StreamHandler(log))
        try:
            with ExitStack() as drafts:
                outputs = {
                    name: drafts.enter_context(replacing(Path(path)))
                    for name, path in snakemake.output.items()
                }
                yield snakemake.input, snakemake.params.settings, SimpleNamespace(**outputs)
        except InputError as error:
            print(error)
            sys.exit(1)
        except (Exception, KeyboardInterrupt):
            traceback.print_exc()
            sys.exit(1)
