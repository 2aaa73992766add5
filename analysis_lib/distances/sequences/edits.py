"""Distances that price the edits between two sequences (Studer and Ritschard 2016)."""

from typing import Literal

import numpy as np

from analysis_lib.arrays import Floats, Indices, Matrix
from analysis_lib.compute.threads import strips
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.data.sequences.transitions import as_rates, transition_counts
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.sequences.alignment import alignment, spell_alignment
from analysis_lib.distances.sequences.costs import ChannelCosts, Indel, Link, Substitution
from analysis_lib.distances.sequences.fit import Fit
from analysis_lib.distances.sequences.given import check_range
from analysis_lib.distances.sequences.norms import Bounds, Norm, edit_bounds, normalised, resolved
from analysis_lib.distances.sequences.tokens import (
    as_spells,
    as_tokens,
    following,
    powers,
    preceding,
)
from analysis_lib.distances.ticks import ticks_for
from analysis_lib.errors import InputError, look_up


def om(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution = "constant",
    indel: Indel = None,
    channels: ChannelCosts = None,
    link: Link = "sum",
    norm: Norm = "none",
) -> Measure:
    """Optimal matching: the cheapest insertions, deletions and substitutions."""
    norm = resolved(norm, auto="maxlength")
    costs = fit.costs(sequences, substitution, indel, channels, link)
    raw = alignment(fit, sequences.codes, costs.indel, lambda a, b: costs.substitution[a, b])
    return normalised(raw, norm, sequences.lengths, edit_bounds(norm, *fit.maxima(costs)))


def lcs(
    sequences: Sequences,
    fit: Fit,
    *,
    channels: ChannelCosts = None,
    link: Link = "sum",
    norm: Norm = "none",
) -> Measure:
    """The positions left out of a longest common subsequence."""
    norm = resolved(norm, auto="gmean")
    return om(sequences, fit, substitution=2, indel=1, channels=channels, link=link, norm=norm)


def om_spell(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution = "constant",
    indel: Indel = None,
    expansion: float = 0.5,
    duration_power: float = 1.0,
    channels: ChannelCosts = None,
    norm: Norm = "none",
) -> Measure:
    """Optimal matching of spells, which may also be stretched or shortened."""
    norm = resolved(norm, auto="yujian_bo")
    check_range("expansion", expansion)
    check_range("duration_power", duration_power, highest=10)
    costs = fit.costs(sequences, substitution, indel, channels)
    states, durations = as_spells(sequences.codes)
    stretches = powers(np.arange(durations.max() + 1), duration_power).clip(1) - 1
    raw = spell_alignment(fit, states, durations, costs, expansion * stretches)
    return normalised(raw, norm, sequences.lengths, edit_bounds(norm, *fit.maxima(costs)))


def om_slen(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution = "constant",
    indel: Indel = None,
    discount: float = 0.5,
    average: Literal["mean", "gmean"] = "mean",
    channels: ChannelCosts = None,
    norm: Norm = "none",
) -> Measure:
    """Optimal matching in which edits cost less within long spells."""
    norm = resolved(norm, auto="yujian_bo")
    check_range("discount", discount, highest=10)
    geometric = look_up({"mean": False, "gmean": True}, average, "average")
    costs = fit.costs(sequences, substitution, indel, channels)
    states, durations = as_spells(sequences.codes)
    spells, (state, duration) = as_tokens(states, durations)
    tokens = np.full(sequences.codes.shape, EMPTY, spells.dtype)
    tokens[sequences.codes != EMPTY] = np.repeat(spells, durations.ravel())
    share = powers(duration, -discount)

    def price(a: Indices, b: Indices) -> Floats:
        shared = np.sqrt(share[a] * share[b]) if geometric else (share[a] + share[b]) / 2
        return costs.substitution[state[a], state[b]] * shared

    raw = alignment(fit, tokens, costs.indel[state] * share, price)
    dearest, dearest_indel = fit.maxima(costs)
    sides = 1 if geometric else 2  # TraMineR bounds each half of the mean on its own
    bounds = edit_bounds(norm, dearest / sides, dearest_indel)
    return normalised(raw, norm, sequences.lengths, bounds._replace(pair=sides * bounds.pair))


def om_stran(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution = "constant",
    indel: Indel = None,
    origin_weight: float = 0.5,
    transition_cost: Literal["constant", "substitution", "probability"] = "constant",
    previous: bool = False,
    ends: bool = True,
    channels: ChannelCosts = None,
    norm: Norm = "none",
) -> Measure:
    """Optimal matching of the transitions from each position to the next."""
    norm = resolved(norm, auto="yujian_bo")
    check_range("origin_weight", origin_weight, highest=1)
    costs = fit.costs(sequences, substitution, indel, channels)
    dearest, dearest_indel = fit.maxima(costs)
    dearest = dearest or 1.0
    scaled = costs.substitution / dearest

    def rates() -> Floats:
        return as_rates(transition_counts(sequences)[0])

    steps = {
        "constant": lambda: 1 - np.eye(len(scaled)),
        "substitution": lambda: scaled,
        "probability": lambda: 1 - fit.by_state("rates", rates, scaled.shape),
    }
    step = look_up(steps, transition_cost, "transition_cost")()
    codes = sequences.codes
    parts = [codes.copy(), following(codes), *([preceding(codes)] if previous else [])]
    if not ends:
        if sequences.lengths.min() < len(parts):
            raise InputError(
                f"Without its ends, a sequence needs {len(parts)} positions, and some have fewer. "
                "Set ends to true.",
                "ends",
            )
        parts[0][np.arange(len(codes)), sequences.lengths - 1] = EMPTY
        parts = [part[:, int(previous) :] for part in parts]
    tokens, (state, after, *before) = as_tokens(*parts)
    if previous:
        change = (step[before[0], state] + step[state, after]) / 2
    else:
        change = step[state, after] * (state != after)
    change = change * (1 - origin_weight) * dearest_indel / dearest
    token_indel = origin_weight * costs.indel[state] / dearest + change

    def price(a: Indices, b: Indices) -> Floats:
        return (a != b) * (origin_weight * scaled[state[a], state[b]] + (change[a] + change[b]))

    def token_maxima() -> list[float]:
        every = np.arange(len(state))
        highest = max(price(every[some, None], every).max() for some in strips(len(every), 256))
        return [highest, token_indel.max()]

    raw = alignment(fit, tokens, token_indel, price)
    if norm == "none":
        return raw
    bounds = edit_bounds(norm, *fit.once("token_maxima", token_maxima))
    return normalised(raw, norm, (tokens != EMPTY).sum(axis=1), bounds)


def om_loc(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution = "constant",
    expansion: float = 0.5,
    context: float | None = None,
    channels: ChannelCosts = None,
    norm: Norm = "none",
) -> Measure:
    """Optimal matching in which a state is cheaper to insert beside similar states."""
    norm = resolved(norm, auto="yujian_bo")
    check_range("expansion", expansion, highest=0.5 if context is None else np.inf)
    context = 1 - 2 * expansion if context is None else context
    check_range("context", context)
    if not expansion and not context:
        raise InputError("Insertions would be free. Raise expansion or context.", "context")
    costs = fit.costs(sequences, substitution, None, channels)
    dearest, _ = fit.maxima(costs)
    bounds = edit_bounds(norm, dearest, expansion * dearest + context)
    # An insertion costs one of these for each of two neighbours.
    halves = (expansion * bounds.pair + context * costs.substitution) / 2
    both = np.array([costs.substitution, halves])
    length = max(sequences.lengths.max(), fit.once("length", sequences.lengths.max))
    ticks = ticks_for(both, 4 * length * halves.max() + both.max())
    tables = ticks.count(both).astype(ticks.dtype)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.edit_lanes import local_edits

        return local_edits(sequences.codes[rows], sequences.codes[columns], *tables)

    return normalised(Measure(between, ticks.dtype, ticks.unit), norm, sequences.lengths, bounds)


def twed(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution = "constant",
    stiffness: float = 0.5,
    penalty: float = 0.5,
    channels: ChannelCosts = None,
    norm: Norm = "none",
) -> Measure:
    """Time warp edit distance: stretches time, at a price that grows with the shift."""
    norm = resolved(norm, auto="yujian_bo")
    check_range("stiffness", stiffness)
    check_range("penalty", penalty)
    costs = fit.costs(sequences, substitution, None, channels)
    swap, (dearest, _) = costs.substitution, fit.maxima(costs)
    codes = sequences.codes
    is_first = np.broadcast_to(np.arange(codes.shape[1]) == 0, codes.shape)
    tokens, (state, before, first) = as_tokens(codes, preceding(codes), is_first)

    def price(a: Indices, b: Indices) -> Floats:
        pair = swap[state[a], state[b]] + (1 - first[a]) * swap[before[a], before[b]]
        return np.where(first[a] == first[b], pair, np.inf)

    # First positions match only each other, and are too dear to delete instead.
    indel = np.where(first, swap.max(), swap[state, before] + stiffness + penalty)
    raw = alignment(fit, tokens, indel, price, drift=2 * stiffness)
    size, pair, _ = edit_bounds(norm, dearest, 2 * dearest + stiffness + penalty)
    bounds = Bounds(size, 2 * (pair + stiffness), stiffness + penalty + pair)
    return normalised(raw, norm, sequences.lengths, bounds)
