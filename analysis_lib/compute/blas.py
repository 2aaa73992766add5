"""Linear algebra on one thread, where more would only wait for each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy and SciPy each have threads that spin between calls, on the cores that others need."""
    with _pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    import_module("scipy.linalg")  # only the libraries that are loaded are found
    return ThreadpoolController()
