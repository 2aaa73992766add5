"""The settings of the jobs that test a typology. None depends on `choose`."""

from analysis_lib.study.config.dataset import Part
from analysis_lib.study.config.methods import Variant
from analysis_lib.study.jobs import Settings
from analysis_lib.study.planning.check import Checked
from analysis_lib.validation.nulls import nulls_of

REPORT_PART = Part("analysis_lib.report.validation.section", {}, needs_attributes=False)
_MOST_NULL_JOBS = 16


def null_jobs(checked: Checked, seed: int) -> dict[str, Settings]:
    """Share the draws among jobs: a draw is many small calls, which threads would not speed up."""
    validation, shared = checked.config.validation, _shared(checked, seed)
    kind, sweep = checked.config.kind, shared["sweep"]
    if not (validation and sweep and nulls_of(kind)):
        return {}
    ks = {k for entry in sweep.values() for x in entry["algorithms"] for k in checked.ks_of(x)}
    shared |= validation.plain("draws", "nulls", "sample") | {"kind": kind, "ks": sorted(ks)}
    count = min(2 * len(sweep), _MOST_NULL_JOBS)
    return {str(number + 1): shared | {"part": [number, count]} for number in range(count)}


def stability_job(checked: Checked, seed: int) -> Settings | None:
    if not (validation := checked.config.validation):
        return None
    return _shared(checked, seed) | validation.plain("resamples", "sample")


def _is_fixed(algorithm: Variant) -> bool:
    only_classifies = algorithm.options.get("centres") and algorithm.options.get("iterations") == 0
    return algorithm.method == "given" or bool(only_classifies)


def _shared(checked: Checked, seed: int) -> Settings:
    """Describe all that can be run again, which a given partition or fixed centres cannot."""
    sweep = {}
    for distance in checked.distances:
        algorithms = {
            each.name: [each.method, dict(sorted(each.options.items()))]
            for each in checked.algorithms
            if each.name in checked.pairs[distance.name] and not _is_fixed(each)
        }
        if algorithms:
            sweep[distance.name] = {
                "method": distance.method,
                "options": dict(sorted(distance.options.items())),
                "algorithms": algorithms,
            }
    return {"module": checked.config.comparer, "sweep": sweep, "seed": seed}
