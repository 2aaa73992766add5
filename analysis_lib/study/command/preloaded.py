"""Importing this does, once, what every job would do before its work. Jobs are forked from it."""

import gc
import signal
from importlib import import_module
from pkgutil import walk_packages

from threadpoolctl import ThreadpoolController

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command and its jobs
gc.disable()

_LIBRARIES = ("snakemake.io", "snakemake.logging", "scipy.linalg", "scipy.special")
_PACKAGES = ("distances", "clustering", "criteria", "report", "study.stages")


def _import_everything() -> None:
    for name in _LIBRARIES:
        import_module(name)
    for package in (import_module(f"analysis_lib.{name}") for name in _PACKAGES):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)


def _use_the_libraries() -> None:
    """Both numba and matplotlib finish loading only when they are first used."""
    from numba.core.registry import cpu_target

    from analysis_lib.plots.canvas import house_style, new_plot

    cpu_target.target_context.refresh()
    house_style(new_plot)(1, 1, "title")[0].svg()


_import_everything()
_use_the_libraries()
THREAD_POOLS = ThreadpoolController()
gc.freeze()
gc.enable()
