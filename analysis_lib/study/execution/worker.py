"""A worker: it says when it is ready, reads jobs from its input, and answers with their status."""

import gc
import json
import os
import signal
import sys
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import IO

_LIKELY_IMPORTS = ("pipeline.steps", "criteria.indices", "report.document", "report.criteria")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run decides when to stop
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that no library reads or writes our pipes
    os.dup2(2, 1)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    for name in () if "--one-job" in sys.argv else _LIKELY_IMPORTS:
        import_module(f"analysis_lib.{name}")
    from analysis_lib.study.execution.job import run_job

    gc.freeze()
    answers.write(b"ready\n")
    while True:
        status = run_job(*json.loads(jobs.get()))
        gc.collect()  # before answering, since Windows cannot remove a file that is still mapped
        answers.write(b"%d\n" % status)


def _listen(requests: IO[bytes], jobs: SimpleQueue[bytes]) -> None:
    for line in requests:
        jobs.put(line)
    os._exit(1)  # the run has ended, or was killed, and its jobs must not go on


if __name__ == "__main__":
    main()
