"""Dropouts: real panels cut short at random, against what the complete data give.

30% of the cases leave at a random time, and 5% of the cells are gaps. Each study has the default
settings, but for validation, and is compared with the complete data's at every k from 2 to 8 by the
adjusted Rand index. All rivals are judged on the same cases: those that stayed to the end.
"""

from typing import Any

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.clustering.agreement import adjusted_rand, overlaps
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


def _partitions(frame: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    """Return the clusters that the default sweep finds by PAM, for each k."""
    results = al.run(frame, kind="sequences", columns=list(frame), k=_KS, validation=False, **keys)
    return results.table("partitions").filter(like="/pam/").set_axis(frame.index) - 1


def _trial(whole: pd.DataFrame, truth: pd.DataFrame, seed: int) -> dict[str, float]:
    random, (rows, width) = np.random.default_rng(seed), whole.shape
    leaves = random.random(rows) < _LEAVING
    ends, time = np.where(leaves, random.integers(1, width, rows), width)[:, None], np.arange(width)
    gaps = (random.random(whole.shape) < _GAPS) & (time > 0) & (time < ends - 1)
    seen = whole.mask(gaps | (time >= ends))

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
    fits = al.pam(al.Distances.from_matrix(distances[complete]), _KS)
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
    return pd.DataFrame([fit.labels for fit in al.pam(al.Distances.from_matrix(square), _KS)]).T
