"""Whether a plan fits the machine, decided before any job starts."""

import shutil
from pathlib import Path

import psutil

from analysis_lib.errors import InputError
from analysis_lib.study.planning.plan import WORK, Plan

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ALTERNATIVE = (
    "Leave `algorithms` out, or list only those that need no matrix: clara for any distance; "
    "mclas or kmeans for a table."
)


def size_in_words(megabytes: float) -> str:
    return f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"


def machine_memory_mb() -> int:
    """Return this machine's memory, or that of the container or allocation that holds us."""
    limits = [path.read_text().strip() for path in map(Path, _CGROUP_LIMITS) if path.exists()]
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdigit, limits))]) // 10**6


def memory_limit_mb(plan: Plan, is_local: bool) -> int | None:
    if plan.memory_gb:
        return int(1000 * plan.memory_gb)
    return int(0.9 * machine_memory_mb()) if is_local else None


def refuse_what_cannot_fit(plan: Plan, output: Path, is_local: bool) -> None:
    """Raise an InputError that gives the figure and the alternative."""
    limit = memory_limit_mb(plan, is_local)
    largest = max(plan.jobs.values(), key=lambda job: job["mem_mb"])
    if limit is not None and largest["mem_mb"] > limit:
        mend = _ALTERNATIVE if largest.get("holds_matrix") else "Use fewer rows or columns."
        raise InputError(
            f"{largest['title']} would need about {size_in_words(largest['mem_mb'])} of memory, "
            f"and {size_in_words(limit)} can be had; nothing was run.\n{mend} If its jobs run on "
            "larger machines, say so with limits: {memory_gb: N}."
        )
    folder = next(path for path in (output.resolve(), *output.resolve().parents) if path.exists())
    reused = sum(path.stat().st_size for path in (output / WORK).glob("*/distances/*.npy"))
    free = (shutil.disk_usage(folder).free + reused) / 1e6
    if (needed := sum(dataset["disk_mb"] for dataset in plan.datasets.values())) > free:
        raise InputError(
            f"This study needs about {size_in_words(needed)} of disk, and {folder} has "
            f"{size_in_words(free)} free; nothing was run.\nFree some, or give another --output. "
            f"Matrices take the most room. {_ALTERNATIVE}"
        )
