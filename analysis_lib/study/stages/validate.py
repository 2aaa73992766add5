"""A study's sweep, run again on data without types and on resamples."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from analysis_lib.criteria.solutions import Solution
from analysis_lib.study.jobs import Settings, module_of
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.reruns import null_evidence
from analysis_lib.validation.roads import Road
from analysis_lib.validation.stability import RESAMPLE_TO_SAMPLE, cluster_stability
from analysis_lib.validation.verdict import Stability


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
        size=RESAMPLE_TO_SAMPLE * settings["sample"],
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
    """Set up a distance and its algorithms."""
    entry, space = settings["sweep"][name], module_of(settings).space
    options = dict(entry["options"])
    if "supplementary" in options:
        options["supplementary"] = [x for x in options["supplementary"] if x in data.columns]

    def space_of(some: Any, given: Settings) -> Any:
        return space(some, {"method": entry["method"], "options": given})

    return Road.fitted(data, space_of, options, entry["algorithms"], settings["seed"])
