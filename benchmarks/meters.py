"""Wall time and peak memory of a call, in this process or another, and of a whole command."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil

# These slow imports or BLAS, for the peers as for us.
HANDICAPS = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

_SLOW = 2.0  # seconds, beside which the cost of a first call and the noise do not matter
_ENOUGH = 0.3  # seconds of repeats
_MOST_REPEATS = 25


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """For a call, the rise of its process's resident memory; for a command, its whole peak."""

    def __str__(self) -> str:
        time = f"{self.seconds:.3g} s" if self.seconds >= 0.1 else f"{1000 * self.seconds:.3g} ms"
        return f"{time}, {self.megabytes:,.0f} MB"


def repeated(call: Callable[[], float], pid: int) -> Cost:
    """Meter a call that returns its own duration: once if it is slow, else warm and by a median."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # restarts the kernel's record of the peak
    before, times = _peak_megabytes(pid), [call()]
    megabytes = max(_peak_megabytes(pid) - before, 0)
    if times[0] < _SLOW:
        times = [call()]
        while sum(times) < _ENOUGH and len(times) < _MOST_REPEATS:
            times.append(call())
    return Cost(median(times), megabytes)


def metered(work: Callable[[], Any], rehearse: bool = True) -> tuple[Cost, Any]:
    """Meter work in this process, after a rehearsal that compiles, and return its result too."""
    results = [work()] if rehearse else []

    def call() -> float:
        results.clear()
        start = time.perf_counter()
        results.append(work())
        return time.perf_counter() - start

    results.clear()
    return repeated(call, os.getpid()), results[0]


def command(*words: object, **environment: str) -> tuple[Cost, str]:
    """Run a command to its end, and fail if it does. Its memory is summed over its processes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, words)),
        env=os.environ | environment,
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
    return Cost(time.perf_counter() - start, peak / 1e6), output


def _peak_megabytes(pid: int) -> float:
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return int(kilobytes) * 1024 / 1e6
