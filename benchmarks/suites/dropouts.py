"""Dropouts: real panels cut short at random, against what the complete data give.

30% of the cases leave at a random time, and 5% of the cells are gaps. Each study has the default
settings, but for validation, and is compared with the complete data's at every k from 2 to 8 by the
adjusted Rand index. All rivals are judged on the same cases: those that stayed to the end.

States that were filled in must not pass for evidence either, so the verdict is tried on a
continuum and on two types.
"""

from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.clustering.agreement import adjusted_rand, overlaps
from analysis_lib.clustering.pam import pam_range
from benchmarks.harness import Bench
from benchmarks.results import Figure

_PANELS = {"mvad": ("Sep.93", "Jun.99"), "biofam": ("a15", "a30")}
_KS = list(range(2, 9))
_LEAVING, _GAPS, _REPEATS, _LEVEL = 0.3, 0.05, 20, 0.05


def run(bench: Bench) -> None:
    for name, (first, last) in _PANELS.items():
        if not bench.wants(name):
            continue
        whole = pd.read_csv(bench.shared / "data" / f"{name}.csv").loc[:, first:last]
        truth = _partitions(whole)
        trials = [_trial(whole, truth, seed) for seed in range(_REPEATS)]
        found = pd.DataFrame(trials).mean()
        for rival in found.index[found.index.str.startswith("rival")]:
            work = f"{name}: agreement, against {rival.removeprefix('rival: ')}"
            ours, theirs = found["ours"], found[rival]
            bench.record(Figure(work, f"{ours:.3f}", f"≥ {theirs:.3f}", ours >= theirs))
        work = f"{name}: partitions linked to dropping out at p < {_LEVEL} (V {found['V']:.3f})"
        bench.within(work, 100 * found["linked"], 200 * _LEVEL, "%")
    for leaving in (0.3, 0.6):
        if bench.wants(work := f"One event at a bell-shaped age, {leaving:.0%} dropouts: distinct"):
            bench.within(work, 100 * _share_distinct([15], leaving), 10, "%")
        if bench.wants(work := f"Two ages apart, {leaving:.0%} dropouts: not distinct"):
            bench.within(work, 100 * (1 - _share_distinct([8, 22], leaving)), 10, "%")


def _share_distinct(ages: list[int], leaving: float) -> float:
    """Validate panels of 400 cases, in which one event comes around one of some ages."""
    verdicts = []
    for seed in range(_REPEATS):
        random = np.random.default_rng([seed, 1])
        when = random.normal(random.choice(ages, (400, 1)), 4 / len(ages))
        whole = pd.DataFrame(np.where(np.arange(30) < when, "before", "after")).add_prefix("t")
        results = al.run(_cut_short(whole, seed, leaving)[0], kind="sequences", columns=list(whole))
        verdicts.append(results.summary["verdict"])
    return verdicts.count("distinct") / len(verdicts)


def _partitions(frame: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    """Return the clusters that the default sweep finds by PAM, for each k."""
    results = al.run(frame, kind="sequences", columns=list(frame), k=_KS, validation=False, **keys)
    solutions = results._work()[0].solutions  # its tables would wait for the whole report
    return pd.DataFrame({x.k: x.labels for x in solutions if x.algorithm == "pam"}, frame.index)


def _cut_short(
    whole: pd.DataFrame, seed: int, leaving: float = _LEAVING
) -> tuple[pd.DataFrame, Any]:
    """Return what is seen of a panel, and who left it."""
    random, (rows, width) = np.random.default_rng(seed), whole.shape
    leaves = random.random(rows) < leaving
    ends, time = np.where(leaves, random.integers(1, width, rows), width)[:, None], np.arange(width)
    gaps = (random.random(whole.shape) < _GAPS) & (time > 0) & (time < ends - 1)
    return whole.mask(gaps | (time >= ends)), leaves


def _trial(whole: pd.DataFrame, truth: pd.DataFrame, seed: int) -> dict[str, Any]:
    seen, leaves = _cut_short(whole, seed)

    def agreement(found: pd.DataFrame) -> float:
        pairs = zip(found[~leaves[found.index]].values.T, truth[~leaves].values.T, strict=True)
        return float(np.mean([adjusted_rand(overlaps(a, b, np.ones(len(a)))) for a, b in pairs]))

    ours = _partitions(seen)
    tests = [al.independence_test(ours[k], leaves) for k in ours]
    return {
        "ours": agreement(ours),
        "rival: a fit on those who stayed": agreement(_partitions(seen[~leaves])),
        "rival: a fit on the complete cases": agreement(_from_complete_cases(seen)),
        "rival: comparing on the time observed": agreement(_on_time_observed(seen)),
        "rival: right: delete, gaps: keep": agreement(
            _partitions(seen, missing={"right": "delete", "gaps": "keep"})
        ),
        "V": np.mean([test.cramers_v for test in tests]),
        "linked": np.mean([test.p_value < _LEVEL for test in tests]),
    }


def _with_gaps_filled(seen: pd.DataFrame) -> Any:
    return al.Sequences.from_wide(seen, missing={"gaps": "unobserved"})


def _from_complete_cases(seen: pd.DataFrame) -> pd.DataFrame:
    """Find medoids among the cases without any empty cell, and give everyone to the nearest."""
    complete, sequences = np.flatnonzero(seen.notna().all(axis=1)), _with_gaps_filled(seen)
    distances = np.asarray(al.reference_distances(sequences, complete, substitution=2, indel=1))
    fits = pam_range(al.Distances.from_matrix(distances[complete]), _KS)
    return pd.DataFrame([distances[:, fit.medoids].argmin(axis=1) for fit in fits]).T


def _on_time_observed(seen: pd.DataFrame) -> pd.DataFrame:
    """Cut each pair of cases where the first of them leaves, and scale its distance up."""
    filled = _with_gaps_filled(seen)
    codes, lengths = filled.codes[filled.cases.of_row], filled.lengths[filled.cases.of_row]
    square = np.zeros((len(seen), len(seen)))
    for length in np.unique(lengths):
        longer, leaving = np.flatnonzero(lengths >= length), np.flatnonzero(lengths == length)
        cut = al.Sequences.from_codes(
            codes[longer, :length], filled.alphabet, map(str, range(length))
        )
        found = al.reference_distances(cut, longer.searchsorted(leaving), substitution=2, indel=1)
        square[np.ix_(longer, leaving)] = found = found * seen.shape[1] / length
        square[np.ix_(leaving, longer)] = found.T
    return pd.DataFrame([fit.labels for fit in pam_range(al.Distances.from_matrix(square), _KS)]).T
