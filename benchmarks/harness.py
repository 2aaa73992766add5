"""Timing of our functions, of whole commands and of the peers, and the table of results."""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Timer
from typing import Any, NamedTuple

import psutil
import yaml

PEER_SCRIPTS = Path(__file__).parent / "peers"
# These slow imports or BLAS, for the peers as for us.
_HANDICAPS = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

_PATIENCE = 1.3  # a peer is stopped once it has taken this many times what the target needs


class Lap(NamedTuple):
    """How a peer fared on one piece of work."""

    seconds: float
    """How long it took, or ran before it was stopped; infinite if it failed."""
    answer: float | None = None
    failure: str = ""

    def shown(self, answer: float) -> str:
        if self.answer is None:
            return self.failure or f"> {self.seconds:.3g} s"
        return f"{self.seconds:.3g} s ({'same' if self.agrees(answer) else 'another'} answer)"

    def agrees(self, answer: float) -> bool:
        return self.answer is not None and math.isclose(self.answer, answer, rel_tol=1e-6)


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

    def race(
        self, work: str, ours: float, answer: float, peers: dict[str, list[Any]], target: float
    ) -> None:
        """Run each peer's script and arguments, for no longer than it takes to prove the target.

        The target is missed too if some peers finish and none of them gives our answer.
        """
        laps = {}
        for name, (script, *arguments) in peers.items():
            program = self.peers / ("r/bin/Rscript" if script.endswith(".R") else "py/bin/python")
            laps[name] = lap(_PATIENCE * target * ours, program, PEER_SCRIPTS / script, *arguments)
        best = min(laps.values(), key=lambda each: each.seconds)
        verdicts = [each.agrees(answer) for each in laps.values() if each.answer is not None]
        ratio = f"{'> ' * (best.answer is None)}{best.seconds / ours:.3g}×" * (not best.failure)
        met = bool(ratio) and best.seconds >= target * ours and (any(verdicts) or not verdicts)
        times = ", ".join(f"{name} {each.shown(answer)}" for name, each in laps.items())
        self.row(work, f"{ours:.3g} s", times, ratio, f"{target:g}×", met)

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
    start, peak = time.perf_counter(), 0
    process = _started(*words, **environment)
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


def lap(limit: float, *words: object) -> Lap:
    """Run a peer's script, and stop it if its work lasts longer than `limit` seconds.

    The script prints the lines `started` and `finished` around its work, then JSON with `seconds`
    and a `sum` that stands for its answer; or else the line `lacks the method`.
    """
    line = ""
    with _started(*words) as process:
        timer = Timer(limit, process.kill)
        deadline = math.inf
        for line in map(str.strip, process.stdout):
            if line == "started":
                deadline = time.perf_counter() + limit
                timer.start()
            elif line == "finished":
                deadline = math.inf
                timer.cancel()
        is_late = time.perf_counter() >= deadline
        timer.cancel()
    if is_late:
        return Lap(limit)
    if process.returncode or line == "lacks the method":
        return Lap(math.inf, failure="crashes" if process.returncode else line)
    result = json.loads(line)
    return Lap(result["seconds"], result["sum"])


def _started(*words: object, **environment: str) -> Any:
    kept = {name: value for name, value in os.environ.items() if name not in _HANDICAPS}
    return psutil.Popen(
        list(map(str, words)),
        env=kept | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def step_times(run: Run) -> dict[str, float]:
    """Read the lines `name value` that an R script printed."""
    pairs = (line.split() for line in run.output.splitlines())
    return {p[0]: float(p[1]) for p in pairs if len(p) == 2 and p[1][0].isdigit()}
