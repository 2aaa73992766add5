"""Partitioning around medoids (Kaufman and Rousseeuw 1990, chapter 2), with weights.

This is the original algorithm, BUILD and then always the best swap, so it finds the medoids that
published studies found. A `SwapTable` makes it quick.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Literal

import numpy as np

from analysis_lib.arrays import Indices, Matrix, first_minimum
from analysis_lib.clustering.hierarchical import hierarchical
from analysis_lib.clustering.swaps import SwapTable
from analysis_lib.compute.threads import in_parallel, thread_count
from analysis_lib.data.cases import Cases
from analysis_lib.data.frames import ByRow
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.sums import Cells
from analysis_lib.errors import ks_of, look_up
from analysis_lib.printing import Printable

_FEWEST_THREADED = 500  # with fewer cases, threads only wait for the interpreter


@dataclass(frozen=True, eq=False, repr=False)
class MedoidPartition(Printable):
    """Clusters, numbered from 0 by decreasing weight, and the rows at their centres."""

    labels: ByRow
    medoids: Indices
    """Positions among the rows, for `frame.iloc`."""
    objective: float
    """The weighted sum of the distances from each row to its medoid."""

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        frame = pd.DataFrame({"rows": np.bincount(self.labels), "medoid": self.medoids})
        headline = f"{len(frame)} clusters around medoids, objective {self.objective:,.6g}"
        return headline, frame.rename_axis("cluster")


def pam(
    distances: Distances, k: int, *, start: Literal["build", "ward"] = "build"
) -> MedoidPartition:
    """Find k medoids that no single swap improves (Kaufman and Rousseeuw 1990, chapter 2).

    Parameters
    ----------
    distances : Distances
        Dissimilarities, with the weights of the cases.
    k : int
        The number of clusters. A list gives a list of results, as `pam_range` does sooner.
    start : "build" or "ward"
        With "ward" the search starts from the medoids of Ward's cut. That start sometimes ends
        in a poorer optimum than BUILD's, which is then returned instead.

    Returns
    -------
    MedoidPartition
        `labels` of the rows, the rows that are `medoids`, and the `objective`. A case equally
        near to two medoids joins the first in content order.
    """
    return pam_range(distances, [k], start=start)[0]


def pam_range(
    distances: Distances, ks: Iterable[int], *, start: Literal["build", "ward"] = "build"
) -> list[MedoidPartition]:
    """Run `pam` for several numbers of clusters. The results are the same, but work is shared.

    Parameters
    ----------
    ks : list or range of int
    distances, start
        As for `pam`.

    Returns
    -------
    list of MedoidPartition
        In the order of `ks`.
    """
    ks = ks_of(ks)
    for k in ks:
        distances.cases.check_k(k)
    found: dict[int, list[MedoidPartition]] = {k: [] for k in ks}
    for starts in look_up({"build": [_built], "ward": [_from_ward, _built]}, start, "start"):
        for medoids in _descents(starts(distances, sorted(found))) if ks else ():
            ticks = distances.matrix[medoids]
            fit = around_medoids(distances.cases, medoids, ticks, distances.unit)
            found[len(medoids)].append(fit)
    return [_lowest(found[k]) for k in ks]


def around_medoids(cases: Cases, medoids: Indices, ticks: Matrix, unit: float) -> MedoidPartition:
    """Give each row to the nearest of some sorted cases, given (medoids, cases) distances."""
    nearest = ticks.argmin(axis=0)
    nearest[medoids] = np.arange(len(medoids))  # even where two medoids are at distance 0
    order = cases.cluster_order(labels := nearest[cases.of_row])
    objective = ticks.min(axis=0)[: len(cases.weights)] @ cases.weights * unit
    return MedoidPartition(
        order.argsort()[labels], cases.first_rows[medoids[order]], float(objective)
    )


def _lowest(fits: list[MedoidPartition]) -> MedoidPartition:
    return fits[first_minimum(np.array([fit.objective for fit in fits])) if fits[1:] else 0]


def _descents(tables: Iterator[SwapTable]) -> Iterator[Indices]:
    """Give each thread its own tables, a few at a time to bound memory, or share a lone one."""
    while batch := list(islice(tables, 12 * thread_count())):
        descend = partial(SwapTable.descend, shared=len(batch) == 1)
        is_large = len(batch[0].weights) >= _FEWEST_THREADED
        yield from in_parallel(descend, batch) if is_large else map(descend, batch)


def _built(distances: Distances, ks: list[int]) -> Iterator[SwapTable]:
    table = SwapTable(distances, ks[-1])
    return (table.grow_to(k).snapshot() for k in ks)


def _from_ward(distances: Distances, ks: list[int]) -> Iterator[SwapTable]:
    tree = hierarchical(distances, "ward")
    cells = Cells.of(distances.cases, [tree.cut(k) for k in ks])
    table = SwapTable(distances, ks[-1])
    for wanted in cells.medoids(cells.to_own(sums.plain for sums in cells.sums(distances))):
        wanted = cells.cases[wanted]
        medoids = np.pad(table.medoids, (0, len(wanted) - len(table.medoids)), constant_values=-1)
        medoids[~np.isin(medoids, wanted)] = np.setdiff1d(wanted, medoids)
        yield table.move_to(medoids).snapshot()
