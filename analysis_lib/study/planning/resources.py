"""Give each planned job its memory and time, and split those that are large."""

from typing import Any

from analysis_lib.clustering.clara import SAMPLES, SIZE
from analysis_lib.study.planning.check import Checked
from analysis_lib.study.planning.digests import with_code_digest
from analysis_lib.study.planning.plan import Plan

Job = dict[str, Any]
_EXPORTED_BYTES = 12  # for each row of each solution, in work files and in CSV


def add_resources(plan: Plan, name: str, checked: Checked, split_above: int) -> None:
    """Complete the jobs of one dataset, and note the disk that it needs."""
    size, dataset = checked.size, plan.datasets[name]
    largest_matrix = max(checked.matrix_bytes.values(), default=0)
    for key, job in list(plan.jobs.items()):
        rule, *names = key.split("/")
        if names[:1] != [name]:
            continue
        if rule in ("read", "attributes"):
            job |= size.reading_needs()
        elif rule == "distances":
            _add_distance(plan, key, job, checked, split_above)
        elif rule == "cluster":
            _add_run(plan, key, job, checked, split_above)
        else:
            job |= size.needs(dataset["solutions"], largest_matrix * (job["threads"] > 1))
    blocks = 0.6 * sum(checked.matrix_bytes.values()) * bool(size.blocks(split_above))
    others = 8 * size.cells + (100 + _EXPORTED_BYTES * dataset["solutions"]) * size.rows
    dataset["disk_mb"] = (sum(checked.matrix_bytes.values()) + blocks + others) / 1e6 + 5


def _add_distance(plan: Plan, key: str, job: Job, checked: Checked, split_above: int) -> None:
    size, matrix = checked.size, checked.matrix_bytes.get(job["settings"]["name"], 0)
    blocks = size.blocks(split_above) if matrix else []
    pairs = size.distinct**2 / 2 * bool(matrix)
    job |= size.needs(0, matrix, 0 if blocks else pairs) | {"holds_matrix": bool(matrix)}
    needs = size.needs(0, matrix // (len(blocks) or 1), pairs / (len(blocks) or 1))
    _split(plan, key, "block", [job["settings"] | {"columns": each} for each in blocks], needs)


def _add_run(plan: Plan, key: str, job: Job, checked: Checked, split_above: int) -> None:
    size, settings = checked.size, job["settings"]
    matrix = checked.matrix_bytes.get(settings["distance"], 0)
    need = checked.pairs[settings["distance"]][settings["algorithm"]]
    extra = size.linkage_bytes() * (need == "matrix" and settings["method"] != "pam")
    pairs = size.distinct * (size.distinct if matrix or "ward" in settings["method"] else 500)
    solutions = len(checked.ks_of(settings["algorithm"]))
    job |= size.needs(4 * solutions, matrix + extra, pairs) | {"holds_matrix": bool(matrix)}
    if settings["method"] == "clara":
        options = {"samples": SAMPLES, "size": SIZE, "ks": settings["ks"]} | settings["options"]
        batches = size.batches(options["samples"], options["size"], split_above)
        _split(plan, key, "batch", [options | {"samples": each} for each in batches], size.needs())


def _split(plan: Plan, key: str, rule: str, pieces: list[Job], needs: dict[str, int]) -> None:
    """Add the jobs that do the work of another in pieces."""
    whole = plan.jobs[key]
    whole["pieces"] = len(pieces)
    for number, settings in enumerate(pieces):
        plan.jobs[f"{rule}/{key.partition('/')[2]}/{number}"] = needs | {
            "title": f"{whole['title']}, {rule} {number + 1} of {len(pieces)}",
            "threads": whole["threads"],
            "settings": with_code_digest(rule, settings),
        }
