"""Partitioning around medoids (Kaufman and Rousseeuw 1990, chapter 2), with weights.

This is the original algorithm, BUILD and then always the best swap, so it finds the medoids that
published studies found. It is quick because the outcome of every possible swap is kept in a
table, which a change of medoids alters only for the cases that it concerns.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
from numba import njit

from analysis_lib.arrays import TIE, Floats, Indices, Matrix, first_minimum
from analysis_lib.clustering.hierarchical import hierarchical
from analysis_lib.compute.threads import in_parallel, thread_count
from analysis_lib.data.cases import Cases
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sums import Cells
from analysis_lib.errors import look_up


@dataclass(frozen=True, eq=False)
class MedoidPartition:
    """Clusters, numbered from 0 by decreasing weight, and the rows at their centres."""

    labels: Indices
    medoids: Indices
    objective: float
    """The weighted sum of the distances from each row to its medoid."""


def pam(
    distances: Distances, k: int, *, start: Literal["build", "ward"] = "build"
) -> MedoidPartition:
    """Find k medoids that no single swap improves.

    With `start="ward"` the search starts from the medoids of Ward's cut. That start sometimes
    ends in a poorer optimum than BUILD's, which is then returned instead.
    A case equally near to two medoids joins the first in content order.
    """
    return pam_range(distances, [k], start=start)[0]


def pam_range(
    distances: Distances, ks: Iterable[int], *, start: Literal["build", "ward"] = "build"
) -> list[MedoidPartition]:
    """Run `pam` for each k. The results are the same, but much of the work is shared."""
    ks = list(ks)
    for k in ks:
        distances.cases.check_k(k)
    found: dict[int, list[MedoidPartition]] = {k: [] for k in ks}
    for starts in look_up({"build": [_built], "ward": [_from_ward, _built]}, start, "start"):
        tables = starts(distances, sorted(found))
        while batch := list(islice(tables, 8 * thread_count())):
            for medoids in in_parallel(_SwapTable.descend, batch):
                ticks = distances.between(medoids, slice(None))
                fit = around_medoids(distances.cases, medoids, ticks, distances.unit)
                found[len(medoids)].append(fit)
    return [found[k][first_minimum(np.array([fit.objective for fit in found[k]]))] for k in ks]


def around_medoids(cases: Cases, medoids: Indices, ticks: Matrix, unit: float) -> MedoidPartition:
    """Give each row to the nearest of some sorted cases, given (medoids, cases) distances."""
    nearest = ticks.argmin(axis=0)
    nearest[medoids] = np.arange(len(medoids))  # even where two medoids are at distance 0
    order = cases.cluster_order(nearest[cases.of_row])
    objective = ticks.min(axis=0)[: len(cases.weights)] @ cases.weights * unit
    labels = np.argsort(order)[nearest[cases.of_row]]
    return MedoidPartition(labels, cases.first_rows[medoids[order]], float(objective))


class _SwapTable:
    """The objective after any one change to a set of medoids."""

    def __init__(self, distances: Distances) -> None:
        self.matrix, self.weights = distances.matrix, distances.cases.weights
        n = len(self.weights)
        self.medoids = np.empty(0, np.intp)
        self.slots = np.zeros(n, np.intp)
        """The place, among the medoids, of the one nearest to each case."""
        self.reach = np.zeros((2, n))
        """The distance from each case to its nearest medoid, and to the next."""
        self.table = np.zeros((2, n))
        """Row 0: the objective once a case is added. Row 1 + m: what removing m then adds."""
        self.move_to(self.medoids)

    def move_to(self, medoids: Indices) -> "_SwapTable":
        """Make these the medoids. Those that stay should keep their place, to save work."""
        spare = max(len(medoids) + 1 - len(self.table), 0)
        if spare:
            self.table = np.pad(self.table, ((0, spare), (0, 0)))
        slots, reach = np.empty_like(self.slots), np.empty_like(self.reach)
        _two_nearest(self.matrix, medoids, slots, reach)
        _update(self.matrix, self.weights, self.slots, self.reach, slots, reach, self.table)
        self.medoids, self.slots, self.reach = medoids, slots, reach
        return self

    def snapshot(self) -> "_SwapTable":
        twin = copy(self)
        twin.table = self.table.copy()
        return twin

    def add_best(self) -> None:
        objectives = self.table[0].copy()
        objectives[self.medoids] = np.inf
        self.move_to(np.append(self.medoids, first_minimum(objectives)))

    def descend(self) -> Indices:
        """Make the best swap for as long as one helps, and return the medoids in order."""
        while (objective := self.reach[0] @ self.weights) > 0:
            order = np.argsort(self.medoids)
            outcomes = self.table[0] + self.table[1 + order]
            outcomes[:, self.medoids] = np.inf
            if not outcomes.min() < objective * (1 - TIE):
                break
            place, case = divmod(first_minimum(outcomes.ravel()), len(self.weights))
            medoids = self.medoids.copy()
            medoids[order[place]] = case
            before = self.medoids
            if self.move_to(medoids).reach[0] @ self.weights >= objective:
                return np.sort(before)  # the gain was only the table's rounding
        return np.sort(self.medoids)


def _built(distances: Distances, ks: list[int]) -> Iterator[_SwapTable]:
    table = _SwapTable(distances)
    for k in ks:
        while len(table.medoids) < k:
            table.add_best()
        yield table.snapshot()


def _from_ward(distances: Distances, ks: list[int]) -> Iterator[_SwapTable]:
    tree = hierarchical(distances, "ward")
    cells = Cells.of(distances.cases, [tree.cut(k) for k in ks])
    table = _SwapTable(distances)
    for partition, sums in enumerate(cells.sums(distances)):
        wanted = cells.medoids(partition, sums.plain)
        medoids = np.pad(table.medoids, (0, len(wanted) - len(table.medoids)), constant_values=-1)
        medoids[~np.isin(medoids, wanted)] = np.setdiff1d(wanted, medoids)
        yield table.move_to(medoids).snapshot()


@njit(cache=True, nogil=True)
def _two_nearest(matrix: Matrix, medoids: Indices, slots: Indices, reach: Floats) -> None:
    nearest, second = reach[0], reach[1]
    for case in range(len(slots)):
        slots[case], nearest[case], second[case] = 0, np.inf, np.inf
    for slot in range(len(medoids)):
        row = matrix[medoids[slot]]
        for case in range(len(slots)):
            value = np.float64(row[case])
            second[case] = min(second[case], max(nearest[case], value))
            slots[case] = slot if value < nearest[case] else slots[case]
            nearest[case] = min(nearest[case], value)


@njit(cache=True, nogil=True)
def _update(
    matrix: Matrix,
    weights: Floats,
    old_slots: Indices,
    old_reach: Floats,
    slots: Indices,
    reach: Floats,
    table: Floats,
) -> None:
    """Replace the part that each case plays in the table, if its two nearest medoids changed."""
    n = len(weights)
    for case in range(n):
        row, weight = matrix[case], weights[case]
        old, new = table[1 + old_slots[case]], table[1 + slots[case]]
        _shift(table[0], row, weight, old_reach[0, case], reach[0, case])
        if old_slots[case] == slots[case]:
            _shift(new, row, weight, reach[0, case], old_reach[0, case])
            _shift(new, row, weight, old_reach[1, case], reach[1, case])
        else:
            _shift(old, row, weight, old_reach[1, case], old_reach[0, case])
            _shift(new, row, weight, reach[0, case], reach[1, case])


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _shift(totals: Floats, row: Matrix, weight: float, old_cap: float, new_cap: float) -> None:
    """Change the cap on one case's weighted distances, in a sum over cases."""
    if old_cap != new_cap:
        for other in range(len(totals)):
            value = np.float64(row[other])
            totals[other] += weight * (min(value, new_cap) - min(value, old_cap))
