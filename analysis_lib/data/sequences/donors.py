"""Hot-deck imputation: a case's unobserved states are copied from a similar case, its donor.

Identical cases must get the same states, so drawing donors at random would leave lumps, and taking
the likeliest would crowd the commonest types. The choice is balanced instead: taken together, the
donors chosen resemble all those that could have been.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis_lib.arrays import TIE, Codes, Flags, Floats, Indices
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.threads import in_parallel, strips

_MOST_DONORS, _CANDIDATES, _REVISIONS = 2_000, 32, 2
_CASES_AT_ONCE = 2_000
_FAR = np.int32(2**31 - 1)
_GOLDEN = (5**0.5 - 1) / 2


def from_donors(codes: Codes, holes: Flags, weights: Floats) -> Codes:
    """Fill the holes of distinct cases, but for the positions at which no case is observed.

    Holes and the cells after a sequence's end hold negative codes. Cases are in content order.
    """
    codes, weights = codes.copy(), (weights / weights.sum()).astype(np.float32).astype(float)
    observed = (codes >= 0) & (weights > 0)[:, None]
    for period in _periods(observed, weights):
        takers = np.flatnonzero(holes[:, period].any(axis=1))
        givers = np.flatnonzero(observed[:, period].all(axis=1))
        if len(takers) and len(givers):
            kept, masses = _at_most(weights[givers], _MOST_DONORS)
            donors, lacking = codes[givers[kept]], holes[takers]
            lacking[:, : period.start] = lacking[:, period.stop :] = False
            chosen = _choose(codes[takers], lacking, weights[takers], donors, masses)
            codes[takers] = np.where(lacking, donors[chosen], codes[takers])
    return codes


def _periods(observed: Flags, weights: Floats) -> Iterator[slice]:
    """Cut time so that at least half of the cases seen at any time of a period are seen throughout.

    There is one period unless most cases are incomplete.
    """
    start, throughout, most = 0, np.ones(len(observed), bool), 0.0
    for position, seen in enumerate(np.ascontiguousarray(observed.T)):
        throughout &= seen
        most = max(most, present := weights @ seen)
        if weights @ throughout < most / 2 * (1 - TIE):
            yield slice(start, position)
            start, throughout, most = position, seen.copy(), present
    yield slice(start, observed.shape[1])


def _at_most(weights: Floats, size: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return all cases, or those found at even steps along their cumulated weight."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    ends = np.cumsum(weights)
    marks = (np.arange(size) + 0.5) * (ends[-1] / size)
    return np.unique(ends.searchsorted(marks), return_counts=True)


def _choose(
    codes: Codes, holes: Flags, weights: Floats, donors: Codes, masses: Floats
) -> NDArray[np.int16]:
    """Return the donor of each case."""
    by_position, shares = np.ascontiguousarray(donors.T), masses / masses.sum()
    candidates = np.empty((len(codes), _CANDIDATES), np.int16)
    offsets = np.arange(1, len(codes) + 1) * _GOLDEN % 1

    def list_candidates(some: slice) -> None:
        _nearest(codes[some], holes[some], by_position, shares, offsets[some], candidates[some])

    in_parallel(list_candidates, strips(len(codes), _CASES_AT_ONCE))
    apart = _differences(by_position)
    likeness = np.exp(-apart / max(shares @ apart @ shares / 4, TIE))
    order = np.argsort(-weights, kind="stable")
    chosen, owed = np.full(len(codes), -1, np.int16), np.zeros(len(donors))
    # Heavy cases choose first, each group against what is owed so far; light ones then even it out.
    for group in np.split(order, 4 ** np.arange(1, 15)):
        if len(group):
            owed += likeness @ _expected(candidates[group], weights[group], len(donors))
            _balance(candidates, weights, group, likeness, owed, chosen)
    for _ in range(_REVISIONS):
        _balance(candidates, weights, order, likeness, owed, chosen)
    return chosen


def _expected(candidates: Codes, weights: Floats, donors: int) -> Floats:
    """Return the weight that each donor would get, on average, from draws at random."""
    return np.sum([np.bincount(slot, weights, donors) for slot in candidates.T], 0) / _CANDIDATES


@njit(cache=True, nogil=True)
def _differences(donors: Codes) -> Floats:
    """Count the positions at which each two donors differ."""
    count = donors.shape[1]
    apart = np.zeros((count, count))
    for first in range(count):
        for states in donors:
            own, row = states[first], apart[first]
            for second in range(count):
                row[second] += states[second] != own
    return apart


@njit(cache=True, nogil=True)
def _nearest(
    codes: Codes, holes: Flags, donors: Codes, shares: Floats, offsets: Floats, found: Codes
) -> None:
    """List each case's candidates: its nearest donors, each as often as its weight deserves.

    Of m donors, the nearest are those that make up 1 / (4 √m) of the weight, and any tied with
    them. A difference counts the more, the closer it is to a hole, and most of all beside one.
    """
    width, count = donors.shape
    enough, fading = 1 / (4 * np.sqrt(count)), np.exp(-4 / width)
    closeness, apart = np.zeros(width), np.zeros(count, np.int32)
    for case in range(len(codes)):
        level, total, borders = 0.0, 0.0, 0
        for position in range(width):
            closeness[position] = level
            level = 1.0 if holes[case, position] else level * fading
        level = 0.0
        for position in range(width - 1, -1, -1):
            closeness[position] = max(closeness[position], level) * (codes[case, position] >= 0)
            level = 1.0 if holes[case, position] else level * fading
            total += closeness[position]
            borders += closeness[position] == 1

        for donor in range(count):
            apart[donor] = 0
        for position in range(width):
            bonus = total / (2 * borders) if closeness[position] == 1 else 0.0
            cost = np.int32(1024 * (closeness[position] + bonus))
            own, states = codes[case, position], donors[position]
            for donor in range(count if cost else 0):
                apart[donor] += cost if states[donor] != own else np.int32(0)

        radius, held = np.int32(-1), 0.0
        while held < enough * (1 - TIE):
            further = _FAR
            for donor in range(count):
                further = min(further, apart[donor] if apart[donor] > radius else _FAR)
            radius = further
            for donor in range(count):
                if apart[donor] == radius:
                    held += shares[donor]
        slot, passed = 0, 0.0
        for donor in range(count):
            if apart[donor] <= radius:
                passed += shares[donor] * (found.shape[1] / held)
                while slot < found.shape[1] and slot + offsets[case] < passed + 1e-9:
                    found[case, slot] = donor
                    slot += 1


@njit(cache=True, nogil=True)
def _balance(
    candidates: Codes,
    weights: Floats,
    cases: Indices,
    likeness: Floats,
    owed: Floats,
    chosen: Codes,
) -> None:
    """Let some cases hand back their donor, if any, and take the candidate whose kind is owed most.

    `owed` is, around each donor, the weight expected less the weight given so far.
    """
    for case in cases:
        before, weight = chosen[case], weights[case]
        returned, best, most = weight if before >= 0 else 0.0, before, -np.inf
        for donor in candidates[case]:
            claim = owed[donor] + returned * likeness[before, donor]
            if claim > most + 1e-13:
                best, most = donor, claim
        if best != before:
            old, new = likeness[before], likeness[best]
            for donor in range(len(owed)):
                owed[donor] += returned * old[donor] - weight * new[donor]
        chosen[case] = best
