"""Optimal matching of rows of tokens, on which most edit distances are built."""

from collections.abc import Callable

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices, Matrix
from analysis_lib.compute.threads import strips
from analysis_lib.distances.measure import Measure, Selection
from analysis_lib.distances.sequences.costs import Costs
from analysis_lib.distances.sequences.fit import Fit
from analysis_lib.distances.sequences.tokens import as_tokens
from analysis_lib.distances.ticks import UNROUNDED, Ticks, ticks_for

Price = Callable[[Indices, Indices], Floats]
"""The cost of substituting tokens for others; the two arguments broadcast."""

MOST_TOKENS = 4096
"""Beyond this many, the costs of all pairs of tokens are not held at once."""
_TILE, _STRIP = 64, 4096


def alignment(fit: Fit, tokens: Codes, indel: Floats, price: Price, drift: float = 0) -> Measure:
    """Return the cheapest edits between rows of tokens, which are padded with -1.

    `drift` is added to a substitution for each position that lies between the two tokens.
    """
    every = np.arange(len(indel))
    longest = _longest(fit, _deletions(tokens, indel), indel)
    ticks, tabulated = UNROUNDED, len(indel) <= MOST_TOKENS
    if tabulated:
        substitution = price(every[:, None], every)
        useful = substitution[substitution < indel[:, None] + indel]
        ticks = ticks_for(np.r_[useful, indel, drift], 2 * longest)
    indel = ticks.count(indel, halves=True)
    deletion = _deletions(tokens, indel).astype(ticks.dtype)
    narrow = ticks.dtype == np.uint16 and 2 * indel.max() <= np.iinfo(np.uint8).max
    lane_type = np.uint8 if narrow else ticks.dtype
    shifts = ticks.count(drift * np.arange(tokens.shape[1]))
    penalties = np.minimum(shifts, 2 * indel.max()).astype(lane_type) if drift else None

    def gains_of(first: Indices, second: Indices, costs: Floats) -> Matrix:
        gains = indel[first, None] + indel[second] - ticks.count(costs)
        return np.maximum(gains, 0).astype(lane_type)

    all_gains = gains_of(every, every, substitution) if tabulated else None

    # As with the default costs: substitutions are of no use, and every match gains the same.
    counts_matches = (
        all_gains is not None
        and ticks.dtype == np.uint16
        and not drift
        and np.array_equal(all_gains, np.diag(np.full(len(indel), 2 * indel[0])))
    )

    def best(rows: Codes, columns: Codes) -> Matrix:
        from analysis_lib.distances.kernels.bit_lanes import common_lengths
        from analysis_lib.distances.kernels.edit_lanes import best_gains

        if counts_matches:
            return common_lengths(rows, columns, len(indel)) * np.uint16(2 * indel[0])
        if all_gains is not None:
            return best_gains(rows, columns, all_gains, penalties, deletion.dtype)
        block = np.empty((len(rows), len(columns)))
        for across in strips(len(columns), _TILE):
            right, (second,) = as_tokens(columns[across])
            for down in strips(len(rows), _TILE):
                left, (first,) = as_tokens(rows[down])
                gains = gains_of(first, second, price(first[:, None], second))
                block[down, across] = best_gains(left, right, gains, penalties, block.dtype)
        return block

    return _from_gains(lambda a, b: best(tokens[a], tokens[b]), deletion, ticks, longest)


def spell_alignment(
    fit: Fit, states: Codes, durations: Indices, costs: Costs, stretches: Floats
) -> Measure:
    """Return the cheapest edits between rows of spells, which are padded with -1 and 0.

    `stretches[duration]` is the cost of growing a spell from one position to that many.
    """
    substitution, indel = costs.substitution, costs.indel
    longest = _longest(fit, _deletions(states, indel) + stretches[durations].sum(axis=1), indel)
    useful = substitution[substitution < indel[:, None] + indel]
    met = stretches[np.flatnonzero(np.bincount(durations.ravel()))]
    ticks = ticks_for(np.concatenate([useful, indel, met]), 2 * longest, np.diff(met))
    indel, extras = ticks.count(indel, halves=True), ticks.count(stretches, halves=True)[durations]
    deletion = (_deletions(states, indel) + extras.sum(axis=1)).astype(ticks.dtype)
    gains = np.maximum(indel[:, None] + indel - ticks.count(substitution), 0).astype(ticks.dtype)
    bonuses = (2 * extras).astype(ticks.dtype)

    def best(rows: Selection, columns: Selection) -> Matrix:
        from analysis_lib.distances.kernels.spell_lanes import best_spell_gains

        sides = states[rows], bonuses[rows], states[columns], bonuses[columns]
        return best_spell_gains(*sides, gains)

    return _from_gains(best, deletion, ticks, longest)


def from_savings(savings: Matrix, row_costs: Matrix, column_costs: Matrix) -> Matrix:
    """Take what each pair saves from the cost of deleting both its sequences, in place."""
    np.subtract(row_costs[:, None], savings, out=savings)
    savings += column_costs
    return savings


def _deletions(tokens: Codes, indel: Floats) -> Floats:
    """Return the cost of deleting each whole row, without holding a cost for every cell."""
    if (indel == indel[0]).all():
        return np.asarray(np.count_nonzero(tokens >= 0, axis=1) * indel[0])
    costs = np.append(indel, 0)
    return np.concatenate([costs[tokens[x]].sum(axis=1) for x in strips(len(tokens), _STRIP)])


def _longest(fit: Fit, deletions: Floats, indel: Floats) -> float:
    """Bound the cost of deleting a sequence, by no less than when fitted, so costs round alike."""
    longest = max(deletions.max(), indel.max())
    return float(max(longest, fit.once("longest", lambda: longest)))


def _from_gains(
    best: Callable[[Selection, Selection], Matrix], deletion: Matrix, ticks: Ticks, longest: float
) -> Measure:
    def between(rows: Selection, columns: Selection) -> Matrix:
        block = from_savings(best(rows, columns), deletion[rows], deletion[columns])
        if not ticks.step:  # in doubles, equal sequences would differ by a rounding error
            block[block < 1e-13 * longest] = 0
        return block

    return Measure(between, ticks.dtype, ticks.unit)
