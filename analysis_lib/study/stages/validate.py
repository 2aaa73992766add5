"""A study's sweep, run again on data without types and on resamples."""

from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.criteria.solutions import Solution
from analysis_lib.errors import options_of
from analysis_lib.study.jobs import Settings, module_of
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.reruns import Clustering, Road, null_evidence
from analysis_lib.validation.stability import cluster_stability
from analysis_lib.validation.verdict import Stability

_RESAMPLE_TO_SAMPLE = 3  # a resample is clustered once, and a draw by the whole sweep


def draw_nulls(data: Any, settings: Settings) -> Evidence:
    """Make one job's part of the draws."""
    data = _active(data, settings)
    roads = {name: road_of(data, name, settings) for name in settings["sweep"]}
    options = {key: settings[key] for key in ("nulls", "draws", "seed", "part")}
    kind, ks = settings["kind"], settings["ks"]
    return null_evidence(data, kind, roads, ks, size=settings["sample"], **options)


def resample(
    data: Any,
    chosen: Solution,
    settings: Settings,
    strata: ArrayLike | None = None,
    units: ArrayLike | None = None,
) -> Stability | None:
    """Measure the chosen solution's stability, unless it was made elsewhere."""
    if chosen.algorithm not in settings["sweep"].get(chosen.distance, {}).get("algorithms", ()):
        return None
    data = _active(data, settings)
    road = road_of(data, chosen.distance, settings)
    return cluster_stability(
        data,
        road.space,
        road.algorithms[chosen.algorithm],
        chosen.labels,
        resamples=settings["resamples"],
        size=_RESAMPLE_TO_SAMPLE * settings["sample"],
        seed=settings["seed"],
        strata=strata,
        units=units,
    )


def _active(data: Any, settings: Settings) -> Any:
    """Drop a table's supplementary columns, which no null model should imitate."""
    passive = next(iter(settings["sweep"].values()))["options"].get("supplementary")
    if not passive:
        return data
    numeric = [at for at, name in enumerate(data.numeric) if name not in passive]
    coded = [at for at, name in enumerate(data.categorical) if name not in passive]
    return replace(
        data,
        numbers=data.numbers[:, numeric],
        numeric=tuple(data.numeric[at] for at in numeric),
        codes=data.codes[:, coded],
        categorical=tuple(data.categorical[at] for at in coded),
        levels=tuple(data.levels[at] for at in coded),
    )


def road_of(data: Any, name: str, settings: Settings) -> Road:
    """Set up a distance and its algorithms. Every refit keeps as many axes as the data did."""
    entry, space = settings["sweep"][name], module_of(settings).space
    options = dict(entry["options"])
    if "supplementary" in options:
        options["supplementary"] = [x for x in options["supplementary"] if x in data.columns]
    distance = {"method": entry["method"], "options": options}
    if options.get("factorial"):
        options["factorial"] = options["factorial"] | {"axes": space(data, distance).analysis.axes}
    algorithms = {
        name: _clustering(method, given, data.cases.weights.sum(), settings["seed"])
        for name, (method, given) in entry["algorithms"].items()
    }
    return Road(lambda other: space(other, distance), algorithms)


def _clustering(method: str, options: Settings, total_weight: float, seed: int) -> Clustering:
    run = ALGORITHMS[method].run
    if "seed" in options_of(run):
        options = options | {"seed": seed}
    if (options.get("min_size") or 0) >= 1:  # as a share, it suits a sample of any size
        options = options | {"min_size": options["min_size"] / total_weight}
    return partial(run, **options)
