"""The processes that do a local run's jobs, one after another.

Imports outlast the work of a small job. So the script that Snakemake starts only hands its job to
a worker that has made them, and waits. A worker ends when the run does, even if that is killed.
"""

import json
import os
import sys
from contextlib import suppress
from multiprocessing.connection import Client, Connection, Listener
from subprocess import PIPE, Popen
from threading import Thread

_ADDRESS = "TYPOLOGIA_WORKERS"
_LARGE_MB = 2000  # such a job outlasts the imports, and needs the memory that idle workers hold


def submit(output: str, recipe: str, threads: str, megabytes: str) -> int:
    """Have a job done, by a worker or, on a computing cluster, here. Return its exit status."""
    if _ADDRESS not in os.environ:
        from analysis_lib.study.execution.job import run_job

        return run_job(output, recipe, threads)
    address, key = json.loads(os.environ[_ADDRESS])
    address = address if isinstance(address, str) else tuple(address)
    try:
        with Client(address, authkey=key.encode()) as run:
            run.send_bytes(json.dumps([output, recipe, threads, float(megabytes)]).encode())
            return int(run.recv_bytes())
    except (EOFError, OSError, KeyboardInterrupt):
        return 1


class Workers:
    """Starts as many workers as there are jobs at once."""

    def __init__(self) -> None:
        self._all: list[Popen[bytes]] = []
        self._idle: list[Popen[bytes]] = []
        self._is_open = True

    def warm_up(self, count: int = 1) -> None:
        """Start the imports early, on cores that have nothing else to do."""
        while len(self._all) < count:
            self._idle.insert(0, self._started())

    def serve(self) -> None:
        """Take the jobs of the scripts that this process starts from now on."""
        key = os.urandom(16).hex()
        try:
            listener = Listener(backlog=128, authkey=key.encode())
        except OSError:  # the temporary folder's path is too long for a socket
            listener = Listener(("127.0.0.1", 0), backlog=128, authkey=key.encode())
        os.environ[_ADDRESS] = json.dumps([listener.address, key])
        Thread(target=self._accept, args=(listener,), daemon=True).start()

    def stop(self) -> None:
        self._is_open = False
        os.environ.pop(_ADDRESS, None)
        for worker in self._all:
            _end(worker)

    def _started(self) -> Popen[bytes]:
        # With -P, a file in the user's folder cannot hide a library.
        command = [sys.executable, "-P", "-m", "analysis_lib.study.execution.worker"]
        self._all.append(worker := Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0))
        return worker

    def _accept(self, listener: Listener) -> None:
        while True:
            with suppress(Exception):  # a script that was stopped as it called
                Thread(target=self._relay, args=(listener.accept(),), daemon=True).start()

    def _relay(self, script: Connection) -> None:
        with script, suppress(EOFError, OSError):
            *job, megabytes = json.loads(script.recv_bytes())
            if not (worker := self._idle_one() or (self._is_open and self._started())):
                return
            while megabytes > _LARGE_MB and (spare := self._idle_one()):
                _end(spare)
            assert worker.stdin and worker.stdout
            worker.stdin.write(json.dumps(job).encode() + b"\n")
            if status := worker.stdout.readline():
                (_end if megabytes > _LARGE_MB else self._idle.append)(worker)
                script.send_bytes(status)

    def _idle_one(self) -> Popen[bytes] | None:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                pass
            return worker
        return None


def _end(worker: Popen[bytes]) -> None:
    worker.kill()
    worker.wait()
