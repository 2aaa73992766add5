"""A worker: it says when it is ready, reads jobs from its input, and answers with their status.

Each pair of numbers among its arguments names the two pipes of a copy, which shares its imports.
"""

import gc
import json
import os
import signal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from threading import Thread

_LIKELY_IMPORTS = ("pipeline.steps", "criteria.indices", "report.document", "report.criteria")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run decides when to stop
    pipes = [os.dup(0), os.dup(1), *map(int, filter(str.isdigit, sys.argv))]
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that no library reads or writes our pipes
    os.dup2(2, 1)
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    # A thread that leaves a kernel would wait 5 ms to go on. Windows rounds less than 1 ms to 0.
    sys.setswitchinterval(0.001)
    if "--one-job" not in sys.argv:
        _warm_up()
    from analysis_lib.study.execution.job import run_job

    gc.freeze()
    requests, answers = _after_forking(pipes)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    with suppress(OSError):  # the run has ended
        os.write(answers, b"ready\n")
        while True:
            status = run_job(*json.loads(jobs.get()))
            gc.collect()  # before answering, since Windows cannot remove a file that is mapped
            os.write(answers, b"%d\n" % status)


def _warm_up() -> None:
    for name in _LIKELY_IMPORTS:
        import_module(f"analysis_lib.{name}")
    import numpy as np

    from analysis_lib.distances.centres import squares_to_own

    # Numba finishes its own imports when the first kernel is called.
    squares_to_own(np.zeros((1, 1)), np.zeros(1, np.intp), np.zeros((1, 1)))


def _after_forking(pipes: list[int]) -> list[int]:
    """Make a copy for each further pair of pipes. Each process closes all but its own pair."""
    own = pipes[:2]
    with warnings.catch_warnings(action="ignore"):  # the only threads are idle ones of libraries
        for first in range(2, len(pipes), 2):
            if not os.fork():
                own = pipes[first : first + 2]
                break
    for pipe in {*pipes} - {*own}:
        os.close(pipe)
    return own


def _listen(requests: int, jobs: SimpleQueue[bytes]) -> None:
    for line in os.fdopen(requests, "rb"):
        jobs.put(line)
    os._exit(1)  # the run has ended, or was killed, and its jobs must not go on


if __name__ == "__main__":
    main()
