"""The processes that do a local run's jobs, one after another.

Imports outlast the work of a small job. So the script that Snakemake starts only hands its job to
a worker that has made them, and waits. A worker ends when the run does, even if that is killed.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hmac import compare_digest
from queue import SimpleQueue
from socket import create_server, socket
from subprocess import PIPE, Popen
from threading import Condition, Event, Thread
from typing import Any

_ADDRESS = "TYPOLOGIA_WORKERS"
_LARGE_MB = 2000  # such a job outlasts the imports, and needs the memory that idle workers hold
_FORKS = sys.platform == "linux"  # on macOS, a fork is not safe once NumPy is loaded

# Left alone, glibc gives freed arrays back to the system, and the next ones fault in page by page.
_MALLOC = dict.fromkeys(("MALLOC_TOP_PAD_", "MALLOC_MMAP_THRESHOLD_"), str(2**25))


@dataclass(eq=False)
class _Worker:
    requests: Any
    answers: Any
    statuses: SimpleQueue[bytes] = field(default_factory=SimpleQueue)
    has_ended: Event = field(default_factory=Event)

    def do(self, job: list[str]) -> bytes:
        """Return the job's exit status, or nothing if the worker died."""
        with suppress(OSError, ValueError):
            self.requests.write(json.dumps(job).encode() + b"\n")
        return self.statuses.get()

    def end(self) -> None:
        self.requests.close()
        self.has_ended.wait()


class Workers:
    """Starts as many workers as there are jobs at once. A job goes to the first that is free."""

    def __init__(self) -> None:
        self._processes: list[Popen[bytes]] = []
        self._alive: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._jobs = self._expected = 0
        self._is_open = True
        self._change = Condition()

    def warm_up(self, cores: int) -> None:
        """Start the imports early, but leave a core to this process until the first job."""
        self._expected = cores
        self._start(cores if _FORKS else cores - (cores > 1))

    def _start(self, count: int, *flags: str) -> None:
        with self._change:
            while (missing := count - len(self._alive)) > 0:
                self._launch(missing - 1 if _FORKS else 0, flags)

    def _launch(self, forks: int, flags: tuple[str, ...]) -> None:
        """Start a worker, with two pipes more for each copy that it is to make of itself."""
        pipes = [(*os.pipe(), *os.pipe()) for _ in range(forks)]
        theirs = [end for each in pipes for end in (each[0], each[3])]
        # With -P, a file in the user's folder cannot hide a library.
        command = [sys.executable, "-P", "-m", "analysis_lib.study.execution.worker", *flags]
        # In its own session it gets no Ctrl-C, which it cannot ignore until Python is up.
        options: Any = {"start_new_session": True, "pass_fds": theirs, "bufsize": 0}
        options["env"] = _MALLOC | os.environ
        process = Popen([*command, *map(str, theirs)], stdin=PIPE, stdout=PIPE, **options)
        self._processes.append(process)
        for end in theirs:
            os.close(end)
        ours = [(os.fdopen(each[1], "wb", 0), os.fdopen(each[2], "rb", 0)) for each in pipes]
        for requests, answers in (process.stdin, process.stdout), *ours:
            self._alive.append(worker := _Worker(requests, answers))
            Thread(target=self._follow, args=(worker,), daemon=True).start()

    def serve(self) -> None:
        """Take the jobs of the scripts that this process starts from now on."""
        key = os.urandom(16).hex()
        with suppress(OSError):  # without a loopback address, each script does its own job
            listener = create_server(("127.0.0.1", 0), backlog=128)
            os.environ[_ADDRESS] = f"{listener.getsockname()[1]} {key}"
            Thread(target=self._accept, args=(listener, key.encode()), daemon=True).start()

    def stop(self) -> None:
        os.environ.pop(_ADDRESS, None)
        with self._change:
            self._is_open = False
            self._change.notify_all()
            workers = [*self._alive]
        for process in self._processes:
            process.kill()
        for worker in workers:
            worker.end()
        for process in self._processes:
            process.wait()

    def _follow(self, worker: _Worker) -> None:
        """Admit a worker once it is ready, and pass on what it says until it ends."""
        with worker.answers:
            if is_ready := bool(worker.answers.readline()):
                with self._change:
                    self._idle.insert(0, worker)
                    self._change.notify_all()
            for status in worker.answers:
                worker.statuses.put(status)
        worker.has_ended.set()
        worker.statuses.put(b"")
        with self._change:
            self._is_open &= is_ready  # the next would fail to start in the same way
            self._alive.remove(worker)
            self._change.notify_all()

    def _accept(self, listener: socket, key: bytes) -> None:
        while True:
            with suppress(OSError):  # a script that was stopped as it called
                Thread(target=self._relay, args=(listener.accept()[0], key), daemon=True).start()

    def _relay(self, script: socket, key: bytes) -> None:
        with script, script.makefile("rb") as request, suppress(EOFError, OSError):
            if not compare_digest(request.read(len(key)), key):
                return
            *job, megabytes = os.fsdecode(bytes.fromhex(request.readline().decode())).split("\0")
            with self._lent(is_large=float(megabytes) > _LARGE_MB) as worker:
                status = worker.do(job)
            script.sendall(status[:1])

    @contextmanager
    def _lent(self, is_large: bool) -> Iterator[_Worker]:
        with self._change:
            self._jobs += 1
            while self._is_open and not (
                free := [each for each in self._idle if not each.has_ended.is_set()]
            ):
                self._start(self._jobs, *["--one-job"] * is_large)
                self._change.wait()
            if not self._is_open:
                raise EOFError
            *self._idle, worker = free
            for spare in self._idle if is_large else ():
                spare.end()
            self._start(0 if is_large else self._expected)
            self._expected = 0
        try:
            yield worker
        finally:
            if is_large:
                worker.end()
            with self._change:
                self._jobs -= 1
                self._idle.append(worker)
                self._change.notify_all()
