"""How varied and eventful each sequence is."""

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices, ratio
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.data.frames import ByRow
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.spells import spells_of
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.describe.spells import CASES_AT_ONCE, counted_states, time_by_state
from analysis_lib.describe.summaries import entropy


def sequence_indicators(sequences: Sequences, *, with_missing: bool = False) -> ByRow:
    """Return columns of indicators, with one value per row.

    Missing cells are skipped unless `with_missing` makes them a state.

    Returns
    -------
    dict
        `length` and `missing`, in positions; `transitions`; `subsequences`, the number of distinct
        ones among the successive states; `entropy` of the time in each state; `complexity`
        (Gabadinho and others 2010); `turbulence` (Elzinga and Liefbroer 2007),
        `turbulence_normalised`, and `turbulence_unvisited`, which gives each state that is never
        visited a spell of no duration (Ritschard 2023).
    """
    codes, n_states = sequences.codes, counted_states(sequences, with_missing)
    parts = in_parallel(
        lambda part: _indicators(codes[part], n_states), strips(len(codes), CASES_AT_ONCE)
    )
    missing = (codes == counted_states(sequences, with_missing=False)).sum(axis=1)
    columns = {"length": sequences.lengths, "missing": missing}
    columns |= {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    longest = (sequences.lengths - (0 if with_missing else missing)).max()
    cycle = (np.arange(max(longest, 1)) % n_states).astype(np.int16)
    greatest = _indicators(cycle[None], n_states)["turbulence"]
    columns["turbulence_normalised"] = ratio(columns["turbulence"] - 1, greatest - 1, undefined=0)
    return {name: values[sequences.cases.of_row] for name, values in columns.items()}


def _indicators(codes: Codes, n_states: int) -> dict[str, Floats]:
    spells = spells_of(codes, n_states)
    times = time_by_state(spells, len(codes), n_states)
    counts = np.bincount(spells.owners, minlength=len(codes))
    changes = np.where(counts > 0, counts - 1, np.nan)
    time, squares = times.sum(axis=1), np.bincount(spells.owners, spells.durations**2, len(codes))
    entropies = entropy(ratio(times, time[:, None]))
    log_subsequences = _log_subsequences(spells.states, counts, n_states)

    def turbulence(empty_spells: Indices | int, most_empty_spells: Indices | int) -> Floats:
        def variance(squares: Floats, count: Indices) -> Floats:
            return ratio(squares, count) - ratio(time, count) ** 2

        # Durations vary most when all spells but one last a single position.
        greatest = variance(changes + (time - changes) ** 2, counts + most_empty_spells)
        actual = variance(squares.astype(np.float64), counts + empty_spells)
        return log_subsequences + np.log2((greatest + 1) / (actual + 1))

    with np.errstate(over="ignore"):
        subsequences = np.rint(np.exp2(log_subsequences))
    return {
        "transitions": changes,
        "subsequences": subsequences,
        "entropy": entropies,
        "complexity": np.sqrt(entropies * ratio(changes, (codes != EMPTY).sum(axis=1) - 1, 0)),
        "turbulence": turbulence(0, 0),
        "turbulence_unvisited": turbulence(
            (times == 0).sum(axis=1), n_states - np.minimum(counts, 2)
        ),
    }


def _log_subsequences(states: Indices, counts: Indices, n_states: int) -> Floats:
    """Count distinct subsequences, as logarithms to base 2 since long sequences would overflow.

    Each spell doubles the count, less what it was before the last spell in the same state.
    """
    logs, before = np.zeros(len(counts)), np.full((len(counts), n_states), -np.inf)
    firsts = np.cumsum(counts) - counts
    for rank in range(counts.max()):
        cases = np.flatnonzero(counts > rank)
        state, so_far = states[firsts[cases] + rank], logs[cases]
        logs[cases] = so_far + np.log2(2 - np.exp2(before[cases, state] - so_far))
        before[cases, state] = so_far
    return logs
