"""Run kernels, which release the interpreter's lock, on several cores."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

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
    """Apply a function to each item; return the results in order, or raise the first error.

    Callers cut their work into items by its size alone, so that no result depends on the cores.
    The calling thread works too, and waits for no idle one, so calls are cheap and may be nested.
    """
    waiting = deque(enumerate(partial(function, item) for item in items))
    total, spare = len(waiting), thread_count() - 1
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}
    work = partial(_work_through, waiting, results, errors)
    helpers = [_pool(spare, os.getpid()).submit(work) for _ in range(min(spare, total - 1))]
    try:
        work(total)
    finally:
        waiting.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    if errors:
        raise errors[min(errors)]
    return [results.pop(place) for place in range(total)]  # the pool may still hold `work`


@cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    """Keep threads between calls. A forked process inherits none, and so needs its own."""
    return ThreadPoolExecutor(size)


def _work_through(
    waiting: deque[tuple[int, Any]], results: dict[int, Any], errors: dict[int, Any], total: int = 0
) -> None:
    """Take tasks until none is left. Given their `total`, log the share done every few seconds."""
    last_word = time.monotonic()
    with suppress(IndexError):  # another thread may take the last task at any moment
        while not errors:
            place, task = waiting.popleft()
            try:
                results[place] = task()
            except Exception as error:
                errors[place] = error
            if total and (now := time.monotonic()) > last_word + 2:
                logging.getLogger(__name__).info(PROGRESS + "%.0f%%", 100 * len(results) / total)
                last_word = now


def strips(length: int, width: int) -> list[slice]:
    """Cut `range(length)` into consecutive slices."""
    return [slice(start, min(start + width, length)) for start in range(0, length, width)]
