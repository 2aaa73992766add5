"""The outcome of every possible change to a set of medoids, kept in a table.

A change of medoids alters the table only for the cases whose two nearest medoids it changes.
"""

from copy import copy
from typing import Self

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.threads import in_parallel, strips, thread_count
from analysis_lib.distances.matrix import Distances

_LEAST_SHARED = 2**20  # cells; a smaller update is over before threads have started


class SwapTable:
    """The objective after any one change to a set of at most `most` medoids."""

    def __init__(self, distances: Distances, most: int) -> None:
        self.matrix, self.weights = distances.matrix, distances.cases.weights
        n = len(self.weights)
        self.medoids = np.empty(0, np.intp)
        self.objective = np.inf
        self.table = np.zeros((1 + most, n))
        """Row 0: the objective once a case is added. Row 1 + m: what removing m then adds."""
        self.slots = np.full(n, -1)
        """The place, among the medoids, of the one nearest to each case."""
        self.caps = np.zeros((3, n))
        """Each case's distance to its nearest medoid in row 0; then to the two in the others."""
        self.move_to(self.medoids, removals=False)

    def move_to(self, medoids: Indices, *, removals: bool = True, shared: bool = True) -> Self:
        """Make these the medoids. Those that stay should keep their place, to save work.

        Without `removals` only row 0 follows. With `shared`, threads divide the columns.
        """
        n = len(self.weights)
        slots, caps = np.empty_like(self.slots), np.empty_like(self.caps)
        self.objective = _two_nearest(self.matrix, self.weights, medoids, slots, caps)
        if not removals:
            slots, caps[1:] = self.slots, self.caps[1:]
        change = self.matrix, self.weights, self.slots, self.caps, slots, caps, self.table
        if shared and np.count_nonzero(caps != self.caps) * n >= _LEAST_SHARED:
            parts = strips(n, -(-n // thread_count()))
            in_parallel(lambda part: _update(*change, part.start, part.stop), parts)
        else:
            _update(*change, 0, n)
        self.medoids, self.slots, self.caps = medoids, slots, caps
        return self

    def snapshot(self) -> Self:
        twin = copy(self)
        twin.table = self.table[: 1 + len(self.medoids)].copy()
        return twin

    def grow_to(self, k: int) -> Self:
        """Add the case that helps most, until there are k medoids."""
        for count in range(len(self.medoids) + 1, k + 1):
            case = _best_change(self.table, self.medoids, False)[1]
            self.move_to(np.concatenate((self.medoids, (case,))), removals=count == k)
        return self

    def descend(self, shared: bool) -> Indices:
        """Make the best swap for as long as one helps, and return the medoids in order."""
        while (objective := self.objective) > 0:
            slot, case, outcome = _best_change(self.table, self.medoids, True)
            if not outcome < objective * (1 - TIE):
                break
            before, medoids = self.medoids, self.medoids.copy()
            medoids[slot] = case
            if self.move_to(medoids, shared=shared).objective >= objective:
                return np.sort(before)  # the gain was only the table's rounding
        return np.sort(self.medoids)


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _best_change(table: Floats, medoids: Indices, swap: bool) -> tuple[int, int, float]:
    """Return the place to free, the case to add and the outcome.

    Ties go to the first medoid in content order, and then to the first case.
    """
    n, places = table.shape[1], len(medoids) if swap else 1
    added, least = table[0].copy(), np.empty(n)
    for medoid in medoids:
        added[medoid] = np.inf
    for case in range(n):
        least[case] = np.inf if swap else added[case]
    for slot in range(places * swap):
        for case in range(n):
            least[case] = min(least[case], added[case] + table[1 + slot, case])
    outcome = np.inf
    for case in range(n):
        outcome = min(outcome, least[case])
    limit, best_slot, best_case = outcome + TIE * abs(outcome), 0, -1
    for case in range(n):
        for slot in range(places if least[case] <= limit else 0):
            is_first = best_case < 0 or (swap and medoids[slot] < medoids[best_slot])
            if is_first and (not swap or added[case] + table[1 + slot, case] <= limit):
                best_slot, best_case = slot, case
    return best_slot, best_case, outcome


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _two_nearest(
    matrix: Matrix, weights: Floats, medoids: Indices, slots: Indices, caps: Floats
) -> float:
    """Write each case's nearest medoid and its distances to the two nearest; return their cost."""
    nearest, second, objective = caps[1], caps[2], 0.0
    for case in range(len(slots)):
        slots[case], nearest[case], second[case] = 0, np.inf, np.inf
    for slot in range(len(medoids)):
        row = matrix[medoids[slot]]
        for case in range(len(slots)):
            value, so_far, place = np.float64(row[case]), nearest[case], slots[case]
            second[case] = min(second[case], max(so_far, value))
            slots[case] = slot if value < so_far else place
            nearest[case] = min(so_far, value)
    for case in range(len(slots)):
        caps[0, case] = nearest[case]
        objective += weights[case] * nearest[case]
    return objective


@njit(cache=True, nogil=True)
def _update(
    matrix: Matrix,
    weights: Floats,
    old_slots: Indices,
    old_caps: Floats,
    slots: Indices,
    caps: Floats,
    table: Floats,
    start: int,
    stop: int,
) -> None:
    """Replace the part that each case plays in some columns of the table, if it has changed."""
    for case in range(len(weights)):
        old, new = 1 + old_slots[case], 1 + slots[case]
        was_near, was_next = old_caps[1, case], old_caps[2, case]
        is_near, is_next = caps[1, case], caps[2, case]
        shifts = (
            (0, old_caps[0, case], caps[0, case]),
            (old, is_near if old == new else was_next, was_near),
            (new, was_next if old == new else is_near, is_next),
        )
        for row, old_cap, new_cap in shifts:
            if old_cap != new_cap:
                ticks = matrix[case, start:stop]
                _shift(table[row, start:stop], ticks, weights[case], old_cap, new_cap)


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _shift(totals: Floats, ticks: Matrix, weight: float, old_cap: float, new_cap: float) -> None:
    """Change the cap on one case's weighted distances, in a sum over cases."""
    for other in range(len(totals)):
        value = np.float64(ticks[other])
        totals[other] += weight * (min(value, new_cap) - min(value, old_cap))
