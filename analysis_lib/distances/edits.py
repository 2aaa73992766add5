"""Distances that price the edits between two sequences."""

import numpy as np

from analysis_lib.arrays import Codes, Floats, Matrix
from analysis_lib.data.sequences import Sequences
from analysis_lib.distances.costs import Costs, Indel, Substitution, sequence_costs
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.ticks import ticks_for
from analysis_lib.errors import InputError


def om(
    sequences: Sequences, *, substitution: Substitution = "constant", indel: Indel = None
) -> Measure:
    """Optimal matching: the cheapest insertions, deletions and substitutions."""
    return alignment(sequences.codes, sequence_costs(sequences, substitution, indel))


def lcs(sequences: Sequences) -> Measure:
    """The positions left out of a longest common subsequence."""
    return om(sequences, substitution=2, indel=1)


def hamming(sequences: Sequences, *, substitution: Substitution = 1) -> Measure:
    """The cost of substitutions, position by position."""
    costs = sequence_costs(sequences, 1 if _is_constant(substitution) else substitution)
    by_position = np.broadcast_to(
        costs.substitution, (len(sequences.positions), *costs.substitution.shape)
    )
    return position_wise(sequences, by_position, {"substitution": costs.substitution.tolist()})


def alignment(codes: Codes, costs: Costs) -> Measure:
    """Return the optimal-matching distance between rows of symbols, padded with -1."""
    deleting_both = costs.indel[:, None] + costs.indel
    useful = costs.substitution[costs.substitution < deleting_both]
    longest = np.append(costs.indel, 0)[codes].sum(axis=1).max()
    ticks = ticks_for(np.r_[useful, costs.indel], 2 * max(longest, costs.indel.max()))
    indel = ticks.count(costs.indel, halves=True)
    gains = np.maximum(indel[:, None] + indel - ticks.count(costs.substitution), 0)
    narrow = ticks.dtype == np.uint16 and gains.max() <= np.iinfo(np.uint8).max
    lane_gains = gains.astype(np.uint8 if narrow else ticks.dtype)
    deletion = np.append(indel, 0)[codes].sum(axis=1).astype(ticks.dtype)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.lanes import best_gains

        block = best_gains(codes[rows], codes[columns], lane_gains, deletion.dtype)
        np.subtract(deletion[rows, None], block, out=block)
        block += deletion[columns]
        if not ticks.step:  # in doubles, equal sequences would differ by a rounding error
            block[block < 1e-13 * longest] = 0
        return block

    fitted = {"substitution": costs.substitution.tolist(), "indel": costs.indel.tolist()}
    return Measure(between, ticks.dtype, ticks.unit, fitted=fitted)


def position_wise(sequences: Sequences, costs: Floats, fitted: dict[str, object]) -> Measure:
    """Return the distance that adds up `costs[position, state, other state]`."""
    if (shortest := sequences.lengths.min()) != (longest := sequences.lengths.max()):
        raise InputError(
            "This distance compares sequences position by position, but their lengths run from "
            f"{shortest} to {longest}. Use om, which accepts unequal lengths.",
            "method",
        )
    ticks = ticks_for(costs, costs.max(axis=(1, 2)).sum())
    table = ticks.count(costs).astype(ticks.dtype)

    def between(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.lanes import position_sums

        return position_sums(sequences.codes[rows], sequences.codes[columns], table)

    return Measure(between, ticks.dtype, ticks.unit, fitted=fitted)


def _is_constant(substitution: Substitution) -> bool:
    return isinstance(substitution, str) and substitution == "constant"
