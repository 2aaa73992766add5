"""Distances that compare sequences at the same positions, without shifting them."""

from typing import Any

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices, Matrix
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.sequences.alignment import from_savings
from analysis_lib.distances.sequences.costs import ChannelCosts, Link, Substitution
from analysis_lib.distances.sequences.fit import Fit
from analysis_lib.distances.sequences.norms import Bounds, Norm, normalised, resolved
from analysis_lib.distances.sequences.tokens import backwards
from analysis_lib.distances.ticks import ticks_for
from analysis_lib.errors import InputError


def hamming(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution = 1.0,
    channels: ChannelCosts = None,
    link: Link = "sum",
    norm: Norm = "none",
) -> Measure:
    """The cost of substitutions, position by position."""
    norm = resolved(norm, auto="maxlength")
    if (shortest := sequences.lengths.min()) != (length := sequences.lengths.max()):
        raise InputError(
            "This distance compares sequences position by position, but their lengths run from "
            f"{shortest} to {length}. Use om, which accepts unequal lengths, or keep the missing "
            "values on the right.",
            "method",
        )
    channels = {
        name: {key: _counting(value) for key, value in own.items()}
        for name, own in (channels or {}).items()
    }
    costs = fit.costs(sequences, _counting(substitution), None, channels, link, by_position=True)
    if costs.substitution.ndim == 3 and len(costs.substitution) != length:
        raise InputError(
            f"There are costs for {len(costs.substitution)} positions, but the sequences have "
            f"{length}. Make the two agree.",
            "substitution",
        )
    table = costs.substitution.reshape(-1, *costs.substitution.shape[-2:])
    dearest = fit.once("dearest", table.max(axis=(1, 2)).mean)
    raw = _position_wise(sequences.codes[:, :length], table)
    return normalised(raw, norm, sequences.lengths, Bounds(dearest, dearest, 0))


def dhd(
    sequences: Sequences,
    fit: Fit,
    *,
    substitution: Substitution | list[list[list[float]]] = "dynamic_trate",
    channels: ChannelCosts = None,
    link: Link = "sum",
    norm: Norm = "none",
) -> Measure:
    """Dynamic Hamming: substitutions cost less at the times when such moves are common."""
    costs: Any = substitution
    return hamming(sequences, fit, substitution=costs, channels=channels, link=link, norm=norm)


def lcp(sequences: Sequences, fit: Fit, *, norm: Norm = "none") -> Measure:
    """The positions that come after the longest common beginning."""
    return _beyond_prefix(sequences.codes, sequences.lengths, norm)


def rlcp(sequences: Sequences, fit: Fit, *, norm: Norm = "none") -> Measure:
    """The positions that come before the longest common ending."""
    return _beyond_prefix(backwards(sequences.codes), sequences.lengths, norm)


def _position_wise(codes: Codes, costs: Floats) -> Measure:
    """Add up costs, as (positions or 1, states, states), along equally long sequences."""
    codes = np.ascontiguousarray(codes)
    ticks = ticks_for(costs, costs.max(axis=(1, 2)).mean() * codes.shape[1])
    table = ticks.count(costs).astype(ticks.dtype)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.position_lanes import position_sums

        return position_sums(codes[rows], codes[columns], table)

    return Measure(between, ticks.dtype, ticks.unit)


def _beyond_prefix(codes: Codes, lengths: Indices, norm: Norm) -> Measure:
    sizes = lengths.astype(np.promote_types(np.uint16, np.min_scalar_type(2 * lengths.max())))

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.position_lanes import prefix_lengths

        shared = prefix_lengths(codes[rows], codes[columns], sizes.dtype)
        return from_savings(np.add(shared, shared, out=shared), sizes[rows], sizes[columns])

    norm = resolved(norm, auto="gmean")
    return normalised(Measure(between, sizes.dtype), norm, lengths, Bounds(1, 2, 1))


def _counting(substitution: Any) -> Any:
    """Make a constant cost 1 unless it is stated, so that the distance counts differences."""
    if isinstance(substitution, str):
        substitution = {"method": substitution}
    if isinstance(substitution, dict) and substitution.get("method") == "constant":
        return {"cost": 1} | substitution
    return substitution
