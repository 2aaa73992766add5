"""When groups differ: discrepancy analysis on a window that slides along the sequences."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import TIE, Floats, ratio
from analysis_lib.association.discrepancy import STATISTICS, discrepancy_test
from analysis_lib.data.covariates import ABSENT, groups_of
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.errors import InputError
from analysis_lib.printing import Printable


@dataclass(frozen=True, eq=False, repr=False)
class PositionTests(Printable):
    """Arrays have one entry per position; NaN where fewer than two groups are observed."""

    positions: tuple[str, ...]
    statistics: dict[str, Floats]
    levels: tuple[str, ...]
    discrepancies: Floats
    """(positions, levels)"""
    total_discrepancies: Floats
    dropped: int
    """The number of rows of positive weight that have no group."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        headline = f"{len(self.levels)} groups compared at {len(self.positions)} positions"
        return headline, pd.DataFrame(self.statistics, self.positions).rename_axis("position")


def discrepancy_by_position(
    sequences: Sequences,
    groups: Any,
    method: str = "hamming",
    *,
    window: tuple[int, int] = (0, 1),
    **options: Any,
) -> PositionTests:
    """Compare groups at each position, on the distances within a window around it.

    The method is that of Studer, Ritschard, Gabadinho and Müller (2011).

    Parameters
    ----------
    sequences : Sequences
    groups : (rows,) Series, array or list
        As for `discrepancy_test`.
    method, **options
        The distance, as for `sequence_distances`.
    window : pair of int
        The first and last position of the window, counted from the current one. A sequence
        that ends before the window does is left out there.

    Returns
    -------
    PositionTests
        The `statistics` of `discrepancy_test` and the groups' `discrepancies`, by position.
    """
    from analysis_lib.distances.sequences.methods import sequence_distances

    cases, (first, last), length = sequences.cases, window, len(sequences.positions)
    centres = range(max(0, -first), min(length, length - last))
    if first > last or not centres:
        raise InputError(
            f"The window from {first} to {last} does not fit in {length} positions. "
            "Give its first and last offset, such as (0, 1).",
            "window",
        )
    covariate = groups_of(groups, cases.row_weights)
    k, known = len(covariate.categories), covariate.codes != ABSENT
    # Nothing is permuted, so rows can be pooled by sequence and group.
    totals = np.bincount((cases.of_row * k + covariate.codes)[known], cases.row_weights[known])
    members, labels = np.divmod(np.flatnonzero(totals), k)
    codes, levels = sequences.codes[members], covariate.categories
    weights = totals[totals > 0] / cases.unit_weight

    statistics = {name: np.full(len(centres), np.nan) for name in STATISTICS}
    discrepancies, overall = np.full((len(centres), k), np.nan), np.full(len(centres), np.nan)
    for place, centre in enumerate(centres):
        span = slice(centre + first, centre + last + 1)
        observed = codes[:, centre + last] != EMPTY
        if len(np.unique(labels[observed])) < 2:
            continue
        part = Sequences.from_codes(
            codes[observed, span],
            sequences.alphabet,
            sequences.positions[span],
            weights[observed],
            "frequency",
        )
        distances = sequence_distances(part, method, **options)
        test = discrepancy_test(distances, labels[observed].astype("U2"), permutations=0)
        for name, value in test.statistics.items():
            statistics[name][place] = value
        discrepancies[place, list(map(int, test.levels))] = test.discrepancies
        overall[place] = test.total_discrepancy
    names = tuple(sequences.positions[centre] for centre in centres)
    dropped = int(np.count_nonzero(cases.row_weights[~known]))
    return PositionTests(names, statistics, levels, discrepancies, overall, dropped)


def r2_by_position(sequences: Sequences, groups: Any) -> Floats:
    """Return the R2 of each position alone, where any two states are equally far apart.

    The sum of squares is then half of Gini's diversity, so no distance is needed. The parameters
    are those of `discrepancy_by_position`.

    Returns
    -------
    (positions,) array
        NaN where all the cases are in one state.
    """
    covariate = groups_of(groups, sequences.cases.row_weights)
    weights = state_weights(sequences, covariate.codes - ABSENT)[1:]

    def diversity(weights: Floats) -> Floats:
        totals = weights.sum(axis=-1)
        return totals - ratio((weights**2).sum(axis=-1), totals, undefined=0)

    overall = diversity(weights.sum(axis=0))
    overall[overall <= TIE * weights.sum(axis=(0, 2))] = 0
    return 1 - ratio(diversity(weights).sum(axis=0), overall)
