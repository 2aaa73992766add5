"""A whole validation in one call: sweep, test against null models, choose, resample, judge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis_lib.arrays import Indices
from analysis_lib.clustering.algorithms import need_of
from analysis_lib.criteria.choice import choose, most_clusters
from analysis_lib.criteria.evaluation import evaluate
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table, as_frame, spelt_names
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import table_space
from analysis_lib.errors import InputError, check_counts, look_up
from analysis_lib.factorial.methods import STUDY_SETTINGS
from analysis_lib.printing import Printable
from analysis_lib.validation.evidence import FEWEST_DRAWS, SAMPLE_SIZE, Evidence
from analysis_lib.validation.reruns import null_evidence
from analysis_lib.validation.roads import Options, Road
from analysis_lib.validation.selection import choose_with_evidence
from analysis_lib.validation.stability import RESAMPLE_TO_SAMPLE, cluster_stability
from analysis_lib.validation.verdict import Stability, verdict_on

Entry = str | Mapping[str, Any]
# The defaults of a study.


@dataclass(frozen=True, eq=False, repr=False)
class Validated(Printable):
    """The solution to keep, and what may be claimed of it."""

    verdict: str
    """`distinct`, `descriptive` or `unreliable`."""
    labels: Indices
    """The cluster of each row."""
    algorithm: str
    k: int
    p_value: float | None
    """Against the null models, allowing for every solution tried; None for a given matrix."""
    jaccard: float | None
    """How well the clusters come back in resamples: their mean Jaccard index, by weight."""
    clusters: pd.DataFrame
    """Each cluster's `share` of the weight and its mean `jaccard` index."""
    solutions: pd.DataFrame
    """By algorithm and k: `ASWw`, its mean in data without types (`chance`), and `p_value`."""
    evidence: Evidence | None
    stability: Stability

    def _overview(self) -> tuple[str, Any]:
        test = "no null model" if self.p_value is None else f"p = {self.p_value:.2g}"
        return (
            f"{self.k} clusters by {self.algorithm}: {self.verdict} "
            f"({test}, mean Jaccard index {self.jaccard:.2f})"
        ), self.clusters


def validate(
    data: Any,
    method: str | None = None,
    *,
    algorithms: Entry | Iterable[Entry] | None = None,
    k: int | Iterable[int] = range(2, 11),
    weights: ArrayLike | None = None,
    draws: int = 99,
    resamples: int = 50,
    nulls: Iterable[str] = (),
    sample: int = SAMPLE_SIZE,
    strata: ArrayLike | None = None,
    units: ArrayLike | None = None,
    seed: int = 1,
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
        Names, or mappings such as `{"method": "flexible", "beta": -0.25}`. By default `ward`, with
        `ward_kmeans` where there are coordinates and `pam` elsewhere. For data too large for a
        matrix, name `clara` or `mclas`.
    k : int or list
        The numbers of clusters to try.
    weights : (rows,) array, optional
        For a frame or an array; other data carry their own.
    draws, resamples, nulls, sample
        As under `validation` in the config.
    strata, units : (rows,) arrays, optional
        A survey's design: whole units are resampled, within strata.
    **options
        The distance's options. For tables also `factorial`, as in the config: `{"axes": 4}`,
        False for the standardised columns, or `{"method": "ca"}` for a table of counts.
    """
    check_counts(FEWEST_DRAWS, draws=draws)
    check_counts(resamples=resamples)
    check_counts(2, sample=sample)
    kind, data, method, options = _settled(data, weights, method, options)

    def space_of(some: Any, given: Options) -> Space:
        if kind == "distances":
            return Space.of_distances(some)
        if kind == "sequences":
            return Space(some.cases, sequence_measure(some, method, **given))
        return table_space(some, method, **given)

    space, ks = space_of(data, options), _possible_ks(k, data)
    entries = _entries(algorithms, space)
    road = Road.fitted(data, space_of, options, entries, seed)
    solutions = _swept(space, road, entries, ks, method, seed)
    evidence = None
    if kind != "distances":
        roads, more = {method: road}, spelt_names(nulls)
        evidence = null_evidence(
            data, kind, roads, ks, nulls=more, draws=draws, size=sample, seed=seed
        )
    chosen = (choose_with_evidence(solutions, evidence) if evidence else choose(solutions)).solution
    stability = cluster_stability(
        data,
        road.space,
        road.algorithms[chosen.algorithm],
        chosen.labels,
        resamples=resamples,
        size=RESAMPLE_TO_SAMPLE * sample,
        seed=seed,
        strata=strata,
        units=units,
    )
    verdict = verdict_on(chosen, data.cases.row_weights, evidence, stability)
    clusters = pd.DataFrame({"share": chosen.shares, "jaccard": stability.mean_jaccards})
    return Validated(
        verdict=verdict.name,
        labels=chosen.labels.astype(np.intp),
        algorithm=chosen.algorithm,
        k=chosen.k,
        p_value=verdict.p_value,
        jaccard=verdict.jaccard,
        clusters=clusters.rename_axis("cluster"),
        solutions=_compared(solutions, evidence),
        evidence=evidence,
        stability=stability,
    )


def _settled(
    data: Any, weights: ArrayLike | None, method: str | None, options: Options
) -> tuple[str, Any, str, Options]:
    """Return the kind, the data, the distance and its options, with a study's defaults."""
    if weights is not None and isinstance(data, Sequences | Table | Distances):
        raise InputError(f"A {type(data).__name__} carries its own weights. Give them there.")
    if isinstance(data, Distances):
        if method or options:
            raise InputError("Distances are computed already. Give no method and no option.")
        return "distances", data, "given", {}
    if isinstance(data, Sequences):
        return "sequences", data, method or "om", options
    if "supplementary" in options:
        raise InputError("Supplementary columns take no part. Leave them out of the table.")
    method, factorial = method or "euclidean", options.pop("factorial", True)
    settings = _factorial_settings(factorial)
    if settings.get("method") == "ca":
        if weights is not None:
            raise InputError("Each row of counts weighs its total. Remove weights.", "weights")
        return "contingency", _counts(data), method, options | {"factorial": settings}
    if method == "euclidean" and "scale" not in options:
        options |= {"scale": True} if factorial is False else {"factorial": settings}
    table = data if isinstance(data, Table) else Table.from_frame(data, weights)
    return "table", table, method, options


def _factorial_settings(given: Any) -> Options:
    if not isinstance(given, bool | Mapping):
        raise InputError('Make factorial False, or a mapping such as {"axes": 4}.', "factorial")
    given = {} if isinstance(given, bool) else given
    for key in given:
        look_up(STUDY_SETTINGS, key, "factorial setting")
    return {**STUDY_SETTINGS, **given}


def _counts(data: Any) -> Table:
    """Read a table of counts, in which each row weighs its total."""
    frame = data.to_frame() if isinstance(data, Table) else as_frame(data)
    totals = Table.with_types(frame, frame.columns).numbers.sum(axis=1)
    return Table.with_types(frame, frame.columns, (), totals / totals.mean(), "sampling")


def _possible_ks(k: Any, data: Any) -> list[int]:
    """Cap k at the distinct cases, and at the most that may be chosen."""
    cases, wanted = data.cases, list(k) if isinstance(k, Iterable) else [k]
    for each in wanted or [None]:
        check_counts(2, k=each)
    cases.check_k(2)
    ks = sorted({min(int(each), len(cases.weights)) for each in wanted})
    return [each for each in ks if each <= most_clusters(cases)] or ks[:1]


def _entries(algorithms: Any, space: Space) -> dict[str, tuple[str, Options]]:
    """Name each algorithm by its method and its options."""
    if algorithms is None:
        algorithms = ["ward", "pam" if space.points is None else "ward_kmeans"]
    entries = {}
    for entry in [algorithms] if isinstance(algorithms, str | Mapping) else algorithms:
        options = {"method": entry} if isinstance(entry, str) else dict(entry)
        method = options.pop("method", "")
        entries[" ".join([method, *(f"{x}={options[x]}" for x in options)])] = method, options
    if not entries:
        raise InputError("There is no algorithm to try. Name one at least.", "algorithms")
    return entries


def _swept(
    space: Space,
    road: Road,
    entries: dict[str, tuple[str, Options]],
    ks: list[int],
    distance: str,
    seed: int,
) -> list[Solution]:
    needs = {name: need_of(*entry, space.points is not None) for name, entry in entries.items()}
    for name, need in needs.items():
        if need == "points" and space.points is None:
            raise InputError(
                f"{name} needs coordinates, which this distance does not give. Use pam or ward.",
                "algorithms",
            )
    if "matrix" in needs.values():
        space = space.with_matrix(space.distances)
    return [
        solution
        for name, cluster in road.algorithms.items()
        for solution in evaluate(space, cluster(space, ks), distance, name, seed).solutions
    ]


def _compared(solutions: list[Solution], evidence: Evidence | None) -> pd.DataFrame:
    rows = [
        {
            "algorithm": each.algorithm,
            "k": each.k,
            "ASWw": each.indices["ASWw"],
            "chance": evidence.chance.get((each.distance, each.k)) if evidence else None,
            "p_value": evidence.p_value(each.key) if evidence else None,
        }
        for each in solutions
    ]
    return pd.DataFrame(rows).set_index(["algorithm", "k"]).astype(float)
