"""The processes that do a local run's jobs, one after another.

Imports outlast the work of a small job. So the script that Snakemake starts only hands its job to
a worker that has made them, and waits. A worker ends when the run does, even if that is killed.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hmac import compare_digest
from socket import create_server, socket
from subprocess import PIPE, Popen
from threading import Condition, Thread

_ADDRESS = "TYPOLOGIA_WORKERS"
_LARGE_MB = 2000  # such a job outlasts the imports, and needs the memory that idle workers hold


class Workers:
    """Starts as many workers as there are jobs at once. A job goes to the first that is free."""

    def __init__(self) -> None:
        self._all: list[Popen[bytes]] = []
        self._idle: list[Popen[bytes]] = []
        self._jobs = self._expected = 0
        self._is_open = True
        self._change = Condition()

    def warm_up(self, cores: int) -> None:
        """Start the imports early, but leave a core to this process until the first job."""
        self._expected = cores
        self._start(cores - (cores > 1))

    def _start(self, count: int, *flags: str) -> None:
        # With -P, a file in the user's folder cannot hide a library.
        command = [sys.executable, "-P", "-m", "analysis_lib.study.execution.worker", *flags]
        with self._change:
            for _ in range(count - sum(each.poll() is None for each in self._all)):
                # In its own session it gets no Ctrl-C, which it cannot ignore until Python is up.
                worker = Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0, start_new_session=True)
                self._all.append(worker)
                Thread(target=self._admit, args=(worker,), daemon=True).start()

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
        for worker in self._all:
            _end(worker)

    def _admit(self, worker: Popen[bytes]) -> None:
        is_ready = worker.stdout is not None and worker.stdout.readline()
        with self._change:
            self._is_open &= bool(is_ready)  # the next would fail to start in the same way
            self._idle.insert(0, worker)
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
                assert worker.stdin and worker.stdout
                worker.stdin.write(json.dumps(job).encode() + b"\n")
                if not (status := worker.stdout.readline()):
                    _end(worker)
            if status:
                script.sendall(status[:1])

    @contextmanager
    def _lent(self, is_large: bool) -> Iterator[Popen[bytes]]:
        with self._change:
            self._jobs += 1
            while self._is_open and not (free := [x for x in self._idle if x.poll() is None]):
                self._start(self._jobs, *["--one-job"] * is_large)
                self._change.wait()
            if not self._is_open:
                raise EOFError
            *self._idle, worker = free
            for spare in self._idle if is_large else ():
                _end(spare)
            self._start(0 if is_large else self._expected)
            self._expected = 0
        try:
            yield worker
        finally:
            if is_large:
                _end(worker)
            with self._change:
                self._jobs -= 1
                self._idle.append(worker)
                self._change.notify_all()


def _end(worker: Popen[bytes]) -> None:
    worker.kill()
    worker.wait()
