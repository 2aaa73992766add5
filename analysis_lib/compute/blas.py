"""Linear algebra on one thread, where more would only wait for each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

_LOCK = Lock()
_limits: list[Any] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep each matrix product to the thread that asks for it. Calls may overlap.

    NumPy and SciPy each have threads that spin between calls, on the cores that others need.
    """
    with _LOCK:
        _limits.append(_pools().limit(limits=1))
    try:
        yield
    finally:
        with _LOCK:  # the last call to end undoes the first limit
            _limits.pop().restore_original_limits()


@cache
def _pools() -> Any:
    import scipy.linalg  # noqa: F401 (only the libraries that are loaded are found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
