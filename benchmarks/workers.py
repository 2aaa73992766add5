"""The peers, each kept running in its own language so that start-up is never timed.

A task is a function in `peers/`. It prepares its input, untimed, and returns two functions: the
work, and one that turns the work's result into the numbers that stand for its answer.
"""

import json
import subprocess
from pathlib import Path
from threading import Timer
from typing import Any, NamedTuple

import numpy as np

from benchmarks.meters import Cost, repeated

SCRIPTS = Path(__file__).parent / "peers"
_PROGRAMS = {".R": "r/bin/Rscript", ".py": "py/bin/python"}
_REPLY = "@reply "
PATIENCE = 400.0  # seconds for one request


class Peer(NamedTuple):
    name: str
    script: str
    task: str
    arguments: dict[str, Any]


class PeerFailedError(Exception):
    """The peer crashed, refused the work or ran out of time."""


class Workers:
    """One process for R and one for Python, started when first needed and again after a crash."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.processes: dict[str, Any] = {}

    def program(self, script: Path | str) -> Path:
        return self.home / _PROGRAMS[Path(script).suffix]

    def run(self, peer: Peer) -> tuple[Cost, Any]:
        """Return what a task cost, and its answer."""
        process = self._process(Path(peer.script).suffix)
        task = {"script": str(SCRIPTS / peer.script), "task": peer.task}
        _ask(process, "prepare", arguments=peer.arguments, **task)
        cost = repeated(lambda: _ask(process, "work"), process.pid)
        return cost, np.array(_ask(process, "answer"), float).ravel()

    def close(self) -> None:
        for process in self.processes.values():
            process.kill()
            process.communicate()
        self.processes.clear()

    def _process(self, suffix: str) -> Any:
        if suffix not in self.processes or self.processes[suffix].poll() is not None:
            worker = SCRIPTS / f"worker{suffix}"
            self.processes[suffix] = subprocess.Popen(
                [self.program(worker), worker],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        return self.processes[suffix]


def _ask(process: Any, step: str, **details: Any) -> Any:
    timer = Timer(PATIENCE, process.kill)
    timer.start()
    try:
        print(json.dumps({"step": step, **details}, default=_plain), file=process.stdin, flush=True)
        for line in process.stdout:
            if line.startswith(_REPLY):
                reply = json.loads(line.removeprefix(_REPLY))
                if "error" in reply:
                    raise PeerFailedError(f"fails: {' '.join(reply['error'].split())[:80]}")
                return reply["value"]
        process.wait()
        raise PeerFailedError("crashes" if timer.is_alive() else f"takes over {PATIENCE:g} s")
    finally:
        timer.cancel()


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else np.asarray(value).tolist()
