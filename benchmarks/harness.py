"""Timing of our functions, of whole commands and of the peers, and the table of results."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import yaml

PEER_SCRIPTS = Path(__file__).parent / "peers"
# These slow imports or BLAS, for the peers as for us.
_HANDICAPS = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of the summed resident memory of the process and its children."""
    output: str


@dataclass
class Bench:
    """Where the peers, the shared data and scratch files are, and how many targets were missed."""

    peers: Path
    shared: Path
    scratch: Path
    missed: int = 0

    def r(self, script: Path | str, *arguments: object) -> Run:
        return command(self.peers / "r/bin/Rscript", PEER_SCRIPTS / script, *arguments)

    def python(self, script: str, *arguments: object) -> Any:
        """Run a script with the peers' Python, and return the JSON on its last line."""
        run = command(self.peers / "py/bin/python", PEER_SCRIPTS / script, *arguments)
        return json.loads(run.output.splitlines()[-1])

    def study(self, dataset: dict[str, Any], **environment: str) -> tuple[Run, Path]:
        """Run a whole study of one dataset in a new folder; return that of its results too."""
        folder = self.scratch / f"study-{time.time_ns()}"
        folder.mkdir()
        study, results = folder / "study.yaml", folder / "results"
        study.write_text(yaml.safe_dump({"datasets": {"data": dataset}}, sort_keys=False))
        typologia = Path(sys.executable).with_name("typologia")
        return command(
            typologia, "run", study, "--output", results, **environment
        ), results / "data"

    def versus(self, work: str, ours: float, peers: dict[str, float], target: float) -> None:
        """Report how many times faster we are than the fastest peer."""
        times = ", ".join(f"{name} {seconds:.3g} s" for name, seconds in peers.items())
        ratio = min(peers.values()) / ours
        self.row(work, f"{ours:.3g} s", times, f"{ratio:.3g}×", f"{target:g}×", ratio >= target)

    def within(self, work: str, value: float, limit: float, unit: str) -> None:
        self.row(work, f"{value:.3g} {unit}", "", "", f"≤ {limit:g} {unit}", value <= limit)

    def row(self, work: str, ours: str, peers: str, ratio: str, target: str, met: bool) -> None:
        self.missed += not met
        cells = work, ours, peers, ratio, target, "met" if met else "**missed**"
        print(f"| {' | '.join(cells)} |", flush=True)


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """Return the median wall time of three calls, after one that loads the kernels."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        result = work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return sorted(times[1:])[1], result


def command(*words: object, **environment: str) -> Run:
    """Run a command to its end, and fail if it does."""
    kept = {name: value for name, value in os.environ.items() if name not in _HANDICAPS}
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, words)),
        env=kept | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    while True:
        try:
            output = process.communicate(timeout=0.05)[0]
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
    if process.returncode:
        raise RuntimeError(f"{words} failed:\n{output}")
    return Run(time.perf_counter() - start, peak / 1e9, output)


def step_times(run: Run) -> dict[str, float]:
    """Read the lines `name value` that an R script printed."""
    pairs = (line.split() for line in run.output.splitlines())
    return {p[0]: float(p[1]) for p in pairs if len(p) == 2 and p[1][0].isdigit()}
