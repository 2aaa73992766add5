"""Distances between the shares of time spent in each state, period by period."""

from functools import cache
from typing import Literal

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices, Matrix, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.data.sequences.transitions import as_rates, state_weights
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.sequences.fit import Fit
from analysis_lib.distances.sequences.given import check_count
from analysis_lib.distances.ticks import ticks_for
from analysis_lib.errors import InputError, look_up

PeriodNorm = Literal["none", "auto"]


def chi2(
    sequences: Sequences,
    fit: Fit,
    *,
    step: int = 1,
    overlap: bool = False,
    norm: PeriodNorm = "none",
) -> Measure:
    """Differences in the time spent in each state, period by period; rare states count more."""
    periods = _periods(sequences, fit, step, overlap)

    def estimate() -> Floats:
        weights = state_weights(sequences)[0]
        return as_rates(np.array([weights[start:stop].sum(axis=0) for start, stop in periods]))

    shares = fit.by_state("shares", estimate, (len(periods), len(sequences.alphabet)))
    importance = ratio(1, shares, undefined=0)
    if _is_normalised(norm):
        two_rarest = np.sort(importance, axis=1)[:, -2:].sum(axis=1, keepdims=True)
        importance = ratio(importance, two_rarest * len(periods), undefined=0)
    return _between_profiles(sequences.codes, periods, importance)


def euclid(
    sequences: Sequences,
    fit: Fit,
    *,
    step: int = 1,
    overlap: bool = False,
    norm: PeriodNorm = "none",
) -> Measure:
    """Differences in the time spent in each state, period by period."""
    periods = _periods(sequences, fit, step, overlap)
    importance = np.ones((len(periods), len(sequences.alphabet)))
    if _is_normalised(norm):
        importance /= 2 * len(periods)
    return _between_profiles(sequences.codes, periods, importance)


def _is_normalised(norm: PeriodNorm) -> bool:
    return look_up({"none": False, "auto": True}, norm, "norm")


def _periods(sequences: Sequences, fit: Fit, step: int, overlap: bool) -> Indices:
    """Return the first position of each period, and the one after its last."""
    length = fit.once("length", sequences.lengths.max)
    if sequences.lengths.max() > length:
        raise InputError(
            f"The distance was fitted on {length} positions, but a sequence has "
            f"{sequences.lengths.max()}. Leave out the later ones.",
            "columns",
        )
    check_count("step", step, length)
    starts = np.arange(0, length, step)
    periods = np.column_stack([starts, np.minimum(starts + step, length)])
    if not overlap:
        return periods
    if step % 2 or step == length:
        raise InputError(f"To overlap, periods need an even step below {length}.", "step")
    half = step // 2
    moved = np.minimum(starts[:, None] + [half, half + step], [length - 1, length])
    return np.vstack([[0, half + 1], periods, moved])


def _between_profiles(codes: Codes, periods: Indices, importance: Floats) -> Measure:
    """Return the Euclidean distance in which `importance[period, state]` weighs each square."""
    length, n_states = periods.max(), importance.shape[1]
    if codes.shape[1] < length:
        codes = np.pad(codes, [(0, 0), (0, length - codes.shape[1])], constant_values=EMPTY)
    if (periods[:, 1] - periods[:, 0] == 1).all():
        return _between_states(codes[:, :length], importance)

    @cache
    def profiles() -> Floats:
        slots = n_states + 1
        offsets = np.arange(len(codes))[:, None] * slots + 1
        points = np.empty((len(codes), *importance.shape))
        for place, (start, stop) in enumerate(periods):
            times = np.bincount(
                (offsets + codes[:, start:stop]).ravel(), minlength=len(codes) * slots
            )
            points[:, place] = as_rates(times.reshape(-1, slots)[:, 1:].astype(np.float64))
        points *= np.sqrt(importance)
        return points.reshape(len(codes), -1)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.vectors import euclidean_distances

        return euclidean_distances(profiles()[rows], profiles()[columns])

    return Measure(between, euclidean=True)


def _between_states(codes: Codes, importance: Floats) -> Measure:
    """Periods of one position hold one state each, so that squares can be looked up."""
    # The time after a sequence's end becomes state 0, which has no importance.
    states = np.ascontiguousarray(codes + 1)
    importance = np.hstack([np.zeros((len(importance), 1)), importance])
    dearest = importance.T.copy().max(axis=0)  # numpy is slow along short rows
    ticks = ticks_for(importance, 2 * dearest.sum())
    squares = ticks.count(importance).astype(ticks.dtype)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.position_lanes import root_sums

        return root_sums(states[rows], states[columns], squares, float(ticks.unit))

    return Measure(between, euclidean=True)
