"""Run kernels, which release the interpreter's lock, on several cores."""

import logging
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS_VARIABLE = "NUMBA_NUM_THREADS"
PROGRESS = "this step is at "


def thread_count() -> int:
    """Return the number of threads to use: `NUMBA_NUM_THREADS`, or else the cores available."""
    if requested := os.environ.get(THREADS_VARIABLE):
        return int(requested)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply a function to each item, and return the results in order.

    Callers cut their work into items by its size alone, so that no result depends on the cores.
    """
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return _gathered(map(function, items), len(items))
    with ThreadPoolExecutor(threads) as pool:
        return _gathered(pool.map(function, items), len(items))


def _gathered(results: Iterable[Result], total: int) -> list[Result]:
    """List results as they come, logging the share that is done every few seconds."""
    gathered, last_word = [], time.monotonic()
    for result in results:
        gathered.append(result)
        if (now := time.monotonic()) > last_word + 2:
            logging.getLogger(__name__).info(PROGRESS + "%.0f%%", 100 * len(gathered) / total)
            last_word = now
    return gathered


def strips(length: int, width: int) -> list[slice]:
    """Cut `range(length)` into consecutive slices."""
    return [slice(start, min(start + width, length)) for start in range(0, length, width)]
