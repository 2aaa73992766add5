"""Whether a plan fits the machine, decided before any job starts."""

import shutil
import sys
from pathlib import Path

import psutil

from analysis_lib.compute.threads import thread_count
from analysis_lib.errors import InputError
from analysis_lib.study.planning.plan import RECIPE, Plan

_CGROUPS = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}
"""By controller, for versions 2 and 1: the folder of the groups, and the file of a limit."""
_RESERVED, _RESERVED_PER_CORE = 1600, 400
"""The megabytes that libraries and threads reserve without using them, which `ulimit -v` counts."""
_ALTERNATIVE = (
    "Leave `algorithms` out, or list only those that need no matrix: clara for any distance; "
    "mclas or kmeans for a table."
)


def size_in_words(megabytes: float) -> str:
    return f"{megabytes / 1000:,.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"


def cgroup_limits(root: Path = Path("/")) -> list[int]:
    """List the bytes allowed to this process's control group, and to each group above it."""
    listed, limits = root / "proc/self/cgroup", []
    for line in listed.read_text().splitlines() if listed.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller in _CGROUPS:
            (folder, file), own = _CGROUPS[controller], Path(group.lstrip("/"))
            paths = (root / "sys/fs/cgroup" / folder / x / file for x in (own, *own.parents))
            limits += [path.read_text().strip() for path in paths if path.exists()]
    return [int(limit) for limit in limits if limit.isdigit()]


def machine_memory_mb() -> int:
    """Return this machine's memory, or that of the container or allocation that holds us."""
    return min([psutil.virtual_memory().total, *cgroup_limits()]) // 10**6


def reading_mb() -> float:
    """Return the most memory that this process, which reads the study's files, has held."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _refuse_address_limit(plan: Plan) -> None:
    """Under `ulimit -v`, a job is also charged for every matrix that it could look into."""
    if sys.platform == "win32":
        return
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    mapped = {name: sizes["disk_mb"] for name, sizes in plan.datasets.items()}
    jobs = (job["mem_mb"] + mapped.get(job["dataset"], 0) for job in plan.jobs.values())
    needed = max(reading_mb(), *jobs) + _RESERVED + _RESERVED_PER_CORE * thread_count()
    if limit != resource.RLIM_INFINITY and needed > limit / 1e6:
        raise InputError(
            f"This study would reserve about {size_in_words(needed)} of addresses, and under "
            f"`ulimit -v` {size_in_words(limit / 1e6)} can be had; nothing was run.\nRaise that "
            "limit, or run on a computing cluster or on fewer cores: taskset -c 0,1 typologia run"
        )


def memory_limit_mb(plan: Plan, is_local: bool) -> int | None:
    """Return what the jobs may take together, beside the process that has read the data."""
    if plan.memory_gb:
        return int(1000 * plan.memory_gb)
    held = psutil.Process().memory_info().rss / 1e6
    return int(0.9 * machine_memory_mb() - held) if is_local else None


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
    if is_local:
        _refuse_address_limit(plan)
    folder = next(path for path in (output.resolve(), *output.resolve().parents) if path.exists())
    outputs = (output / recipe.removesuffix(RECIPE) for recipe in plan.jobs)
    reused = sum(path.stat().st_size for path in outputs if path.exists())
    free = (shutil.disk_usage(folder).free + reused) / 1e6
    if (needed := sum(dataset["disk_mb"] for dataset in plan.datasets.values())) > free:
        raise InputError(
            f"This study needs about {size_in_words(needed)} of disk, and {folder} has "
            f"{size_in_words(free)} free; nothing was run.\nFree some, or give another --output. "
            f"Matrices take the most room. {_ALTERNATIVE}"
        )
