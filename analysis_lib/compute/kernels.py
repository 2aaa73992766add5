"""Numba's `njit`, with a cache that needs no writable install and that never goes stale.

By itself numba watches only a kernel's own file, though it compiles in the kernels, vectors and
constants of other files too.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator
from numbers import Number
from pathlib import Path
from threading import Lock
from typing import Any

import numba
import numpy as np
from numba.core import caching

from analysis_lib.locations import private_folder

_LOCK = Lock()


def njit(**options: Any) -> Callable[[Any], Any]:
    """Do as `numba.njit`. The setting is put back at once, to leave other libraries alone."""

    def decorate(function: Any) -> Any:
        with _LOCK:
            usual = numba.config.CACHE_LOCATOR_CLASSES
            numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{_Locator.__name__}"
            try:
                return numba.njit(**options)(function)
            except OSError:  # nowhere to write, so each process compiles for itself
                return numba.njit(**options | {"cache": False})(function)
            finally:
                numba.config.CACHE_LOCATOR_CLASSES = usual

    return decorate


class _Locator(caching.InTreeCacheLocator):
    """Tells numba where a kernel is kept, and what it was compiled from."""

    def __init__(self, function: Any, file: str) -> None:
        super().__init__(function, file)
        self.module = function.__module__
        subpath = self.get_suitable_cache_subpath(file)
        self.folder = _usual_folder(function, file) or str(private_folder() / subpath)

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        locator = cls(function, file)
        locator.ensure_cache_path()
        return locator

    def get_cache_path(self) -> str:
        return self.folder

    def get_source_stamp(self) -> bytes:
        return hashlib.sha256(b"\0".join(_ingredients(self.module, set()))).digest()


def _usual_folder(function: Any, file: str) -> str | None:
    """Try `NUMBA_CACHE_DIR`, the library's folder and the user's, as numba does."""
    for place in (
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        caching.UserWideCacheLocator,
    ):
        if locator := place.from_function(function, file):
            return locator.get_cache_path()
    return None


def _ingredients(name: str, seen: set[str]) -> Iterator[bytes]:
    """Yield a module's source and constants, and those of the modules whose kernels it imports."""
    seen.add(name)
    namespace = vars(sys.modules[name])
    yield Path(namespace["__file__"]).read_bytes()
    for value in list(namespace.values()):
        if _is_constant(value):
            yield repr(value.tolist() if isinstance(value, np.ndarray) else value).encode()
        elif type(value).__module__.startswith("numba."):
            home = value.__module__
            if home.startswith("analysis_lib.") and home not in seen:
                yield from _ingredients(home, seen)


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, Number | np.ndarray)
