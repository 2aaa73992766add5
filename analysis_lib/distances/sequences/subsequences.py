"""Distances that count the subsequences in common (Elzinga and Studer 2015)."""

from functools import cache
from math import comb
from typing import Any

import numpy as np

from analysis_lib.arrays import Codes, Floats, Matrix
from analysis_lib.compute.threads import strips
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.sequences.fit import Fit
from analysis_lib.distances.sequences.given import check_range, rows_by_state
from analysis_lib.distances.sequences.tokens import as_spells, backwards, powers
from analysis_lib.distances.square import checked_square
from analysis_lib.errors import InputError

Proximity = list[list[float]] | dict[str, dict[str, float]] | None

_LARGEST_SUM = 1e307
_GROUP = 32  # sequences that are compared with each other, for the sake of the diagonal


def nms(
    sequences: Sequences,
    fit: Fit,
    *,
    length_weights: list[float] | None = None,
    proximity: Proximity = None,
) -> Measure:
    """The number of matching subsequences."""
    alike = _proximities(sequences, proximity)
    return _by_subsequences(sequences.codes, None, alike, length_weights)


def nms_mst(
    sequences: Sequences,
    fit: Fit,
    *,
    length_weights: list[float] | None = None,
    duration_power: float = 1.0,
) -> Measure:
    """Matching subsequences of spells, each counted for the time that both spend in it."""
    states, times = _spells(sequences, duration_power)
    alike = _proximities(sequences, None)
    return _by_subsequences(states, times, alike, length_weights, shared_time=True)


def svr_spell(
    sequences: Sequences,
    fit: Fit,
    *,
    length_weights: list[float] | None = None,
    duration_power: float = 1.0,
    proximity: Proximity = None,
) -> Measure:
    """Matching subsequences of spells, each counted for the product of its two durations."""
    states, times = _spells(sequences, duration_power)
    alike = _proximities(sequences, proximity)
    # TraMineR applies proximities unevenly along a subsequence, which is no inner product.
    euclidean = proximity is None
    return _by_subsequences(states, times, alike, length_weights, euclidean=euclidean)


def _spells(sequences: Sequences, power: float) -> tuple[Codes, Floats]:
    """Return spells from last to first, which is the order in which TraMineR's recursion runs."""
    check_range("duration_power", power, highest=10)
    states, durations = as_spells(backwards(sequences.codes))
    return states, powers(durations, power)


def _proximities(sequences: Sequences, given: Any) -> Floats:
    alike = np.eye(len(sequences.alphabet))
    if given is None:
        return alike
    rows, states = rows_by_state(sequences, given, "proximity")
    try:
        gaps = checked_square(1 - np.array(rows, np.float64), "proximity", states)
    except (TypeError, ValueError):
        gaps = None
    if gaps is None or gaps.max() > 1:
        raise InputError(
            "Give a symmetric matrix of proximities from 0 to 1, with 1 on the diagonal.",
            "proximity",
        )
    alike[: len(states), : len(states)] = 1 - gaps
    return alike


def _by_subsequences(
    codes: Codes,
    times: Floats | None,
    alike: Floats,
    length_weights: list[float] | None,
    shared_time: bool = False,
    euclidean: bool = True,
) -> Measure:
    length = int((codes != EMPTY).sum(axis=1).max())
    weights = np.empty(0)
    if length_weights is not None:
        for weight in length_weights:
            check_range("length_weights", weight)
        if not (weights := np.array(length_weights[:length], np.float64)).any():
            raise InputError("Give a positive weight to a length that occurs.", "length_weights")
    matches = sum(comb(length, k) ** 2 for k in range(1, (len(weights) or length) + 1))
    scale = (1 if times is None else times.sum(axis=1).max() ** 2) * weights.max(initial=1)
    if matches > _LARGEST_SUM / float(scale):
        raise InputError(
            f"Sequences of {length} elements have too many subsequences to count. "
            "Give length_weights, such as [1, 1, 1], to count only the short ones.",
            "length_weights",
        )

    def products(rows: Selection, columns: Selection) -> Floats:
        from analysis_lib.distances.kernels.subsequence_lanes import match_counts, match_times

        if times is None:
            return match_counts(codes[rows], codes[columns], alike, weights)
        sides = codes[rows], times[rows], codes[columns], times[columns]
        return match_times(*sides, alike, weights, shared_time)

    @cache
    def own_products() -> Floats:
        groups = strips(len(codes), _GROUP)
        return np.concatenate([products(group, group).diagonal() for group in groups])

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.subsequence_lanes import to_distances

        block = np.ascontiguousarray(products(rows, columns))
        if to_distances(block, own_products()[rows], own_products()[columns]):
            raise InputError(
                "These proximities make some squared distances negative. Lower those between "
                "different states, or leave them out.",
                "proximity",
            )
        return block

    return Measure(between, euclidean=euclidean and bool(np.linalg.eigvalsh(alike)[0] > -1e-9))
