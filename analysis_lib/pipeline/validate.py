"""A whole validation in one call: sweep, test against null models, choose, resample, judge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis_lib.criteria.choice import cluster_sizes
from analysis_lib.data.cases import WeightType
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.frames import ByRow
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table, as_frame
from analysis_lib.distances.matrix import Distances
from analysis_lib.errors import InputError
from analysis_lib.pipeline.steps import at_once, find_clusters
from analysis_lib.pipeline.sweep import candidates_in, plan_sweep
from analysis_lib.printing import Printable
from analysis_lib.reading.sources import Sources
from analysis_lib.report.findings import Findings
from analysis_lib.report.validation.warnings import warnings_of
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.problems import Problems, located
from analysis_lib.settings.study import parse_study
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.verdict import Stability

Entry = str | Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Validated(Printable):
    """The solution to keep, and what may be claimed of it."""

    verdict: str
    """`distinct`, `descriptive` or `unreliable`."""
    labels: ByRow
    """The cluster of each row."""
    algorithm: str
    k: int
    p_value: float | None
    """Against the null models, allowing for every solution tried; None for a given matrix."""
    jaccard: float | None
    """How well the clusters come back in resamples: their mean Jaccard index, by weight."""
    warnings: list[str]
    """All that qualifies the verdict."""
    clusters: pd.DataFrame
    """Each cluster's `share` of the weight, its `family` and its mean `jaccard` index."""
    solutions: pd.DataFrame
    """By algorithm and k: `ASWw`, its mean in data without types (`chance`), `p_value`, the
    number of `families`, the mean `jaccard` index and the cases in the `smallest` cluster."""
    evidence: Evidence | None
    stability: Stability

    def _overview(self) -> tuple[str, Any]:
        test = "no null model" if self.p_value is None else f"p = {self.p_value:.2g}"
        return (
            f"{self.k} clusters by {self.algorithm}: {self.verdict} "
            f"({test}, mean Jaccard index {self.jaccard:.2f})"
            + "".join(f"\n{warning}" for warning in self.warnings)
        ), self.clusters


def validate(
    data: Any,
    method: str | None = None,
    *,
    algorithms: Entry | Iterable[Entry] | None = None,
    k: int | Iterable[int] | None = None,
    weights: ArrayLike | None = None,
    weight_type: WeightType | None = None,
    draws: int | None = None,
    resamples: int | None = None,
    nulls: Iterable[str] | None = None,
    sample: int | None = None,
    ordered: bool = False,
    strata: ArrayLike | None = None,
    units: ArrayLike | None = None,
    seed: int | None = None,
    **options: Any,
) -> Validated:
    """Find the solution to keep, and say whether its clusters are real, as a study does.

    The sweep is run again on data without types (Hennig and Lin 2015), and the chosen solution on
    resamples (Hennig 2007).

    Parameters
    ----------
    data : Sequences, Table, DataFrame, array or Distances
        A table holds its active columns only. Distances have no null model.
    method : str, optional
        The distance: by default `om` for sequences, and `euclidean` for tables.
    algorithms : list, optional
        Names, or mappings such as `{"method": "flexible", "beta": -0.25}`.
        By default, those of a study.
    k : int or list
        The numbers of clusters to try; by default from 2 to 10.
    weights : (rows,) array, optional
        For a frame or an array; other data carry their own.
    weight_type : "sampling" or "frequency", optional
        Weights are sampling weights unless this says otherwise.
    draws, resamples, nulls, sample, ordered, seed
        As in the config, with its defaults.
    strata, units : (rows,) arrays, optional
        A survey's design: whole units are resampled, within strata.
    **options
        The distance's options. For tables also `factorial`, as in the config: `{"axes": 4}`,
        False for the standardised columns, or `{"method": "ca"}` for a table of counts.
    """
    data, keys = _as_a_dataset(data, weights, weight_type, method, options)
    validation = {"draws": draws, "resamples": resamples, "nulls": nulls, "sample": sample}
    keys |= _given(path="", algorithms=algorithms, k=k, validation=_given(**validation))
    keys |= {"ordered": True} if ordered else {}
    problems = Problems("al.validate", root=(place := ("datasets", "data")))
    study = parse_study(located(_given(seed=seed, datasets={"data": keys})), problems)
    problems.raise_any()
    assert study is not None
    settings, dataset, own = (
        study.datasets["data"],
        Dataset(data, len(data)),
        problems.within(*place),
    )
    distance = settings.distance_variants()[0]
    if method or options:  # these may hold arrays and frames, which no config does
        distance = Variant(method or distance.name, method or distance.method, options)
    sweep = plan_sweep(settings, settings.completed(distance), dataset, Sources(), study.seed, own)
    candidates = candidates_in(sweep, settings.choose, True, own)
    problems.raise_any()
    found = find_clusters(at_once, dataset, settings, sweep, candidates, {}, strata, units)
    chosen, verdict, stability = found.chosen, found.verdict, found.stability
    if verdict is None or stability is None:
        raise InputError("A given partition or fixed centres cannot be made again.", "algorithms")
    clusters = pd.DataFrame(
        {
            "share": chosen.shares,
            "family": found.valleys.families,
            "jaccard": stability.mean_jaccards,
        }
    )
    return Validated(
        verdict=verdict.name,
        labels=chosen.labels.astype(np.intp),
        algorithm=chosen.algorithm,
        k=chosen.k,
        p_value=verdict.p_value,
        jaccard=verdict.jaccard,
        warnings=warnings_of(found),
        clusters=clusters.rename_axis("cluster"),
        solutions=_compared(found),
        evidence=found.evidence,
        stability=stability,
    )


def _given(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def _as_a_dataset(
    data: Any, weights: Any, weight_type: WeightType | None, method: Any, options: dict[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """Return the data, and the keys that a study would have for them, taken out of `options`."""
    if (weights is not None or weight_type) and isinstance(data, Sequences | Table | Distances):
        raise InputError(f"A {type(data).__name__} carries its own weights. Give them there.")
    if isinstance(data, Distances):
        if method or options:
            raise InputError("Distances are computed already. Give no method and no option.")
        return data, {"kind": "distances"}
    if isinstance(data, Sequences):
        return data, {"kind": "sequences", "columns": data.positions}
    if "supplementary" in options:
        raise InputError("Supplementary columns take no part. Leave them out of the table.")
    factorial, kind = options.pop("factorial", True), "table"
    if isinstance(factorial, Mapping) and factorial.get("method") == "ca":
        if weights is not None:
            raise InputError("Each row of counts weighs its total. Remove weights.", "weights")
        data, kind = _counts(data), "contingency"
    elif not isinstance(data, Table):
        data = Table.from_frame(data, weights, weight_type=weight_type)
    factorial = None if factorial is True else factorial
    return data, _given(kind=kind, columns=data.columns, factorial=factorial)


def _counts(data: Any) -> Table:
    """Read a table of counts, in which each row weighs its total."""
    frame = data.to_frame() if isinstance(data, Table) else as_frame(data)
    totals = Table.with_types(frame, frame.columns).numbers.sum(axis=1)
    return Table.with_types(frame, frame.columns, (), totals / totals.mean(), "sampling")


def _compared(found: Findings) -> pd.DataFrame:
    evidence = found.evidence
    rows = [
        {
            "algorithm": each.algorithm,
            "k": each.k,
            "ASWw": each.indices["ASWw"],
            "chance": evidence.chance.get((each.distance, each.k)) if evidence else None,
            "p_value": evidence.p_value(each.key) if evidence else None,
            "families": found.appraised[each.key].valleys.n_families,
            "jaccard": found.jaccard(each),
            "smallest": cluster_sizes(each, found.dataset.cases).min(),
        }
        for each in found.solutions
    ]
    return pd.DataFrame(rows).set_index(["algorithm", "k"]).astype(float)
