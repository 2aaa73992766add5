"""Deal labels out again among the original cases, each of which keeps its weight."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis_lib.arrays import Floats, Indices
from analysis_lib.distances.cloud import DistanceCloud
from analysis_lib.errors import InputError

Singles = NDArray[np.float32]

_COUNTING_COST = 8  # drawing one count takes about as long as shuffling this many cases
_MOST_CASES = 10**9


class Dealer(NamedTuple):
    """A way to label units anew. A unit is a case, or several copies of one."""

    places: Indices
    """The member of the cloud that each unit belongs to."""
    case_weights: Floats
    """The weight of one case of each unit, scaled to a mean of 1."""
    deal: Callable[[np.random.Generator, int, bool], tuple[Indices, Floats]]
    """Return the labels and the weights of the units in some deals, each as (deals, units) or as
    one row for all. If told to, it starts with the observed labelling."""


def dealer_of(cloud: DistanceCloud, labels: Indices) -> Dealer:
    """Choose the quickest way to permute the labels of a cloud's rows."""
    weights, places = cloud.row_weights, cloud.places
    if not cloud.distances.cases.frequency:
        return _shuffler(places, labels, weights / weights.mean())
    if (weights % 1).any() or cloud.weight >= _MOST_CASES:
        raise InputError(
            "Frequency weights must be whole numbers that add up to less than a billion. "
            "If they are not counts of cases, declare them as sampling weights.",
            "weight_type",
        )
    n_labels = labels.max() + 1
    if cloud.weight > _COUNTING_COST * n_labels * len(cloud):
        table = cloud.masses(labels, n_labels).astype(np.intp)
        places = np.arange(table.size) % len(cloud)
        return Dealer(places, np.ones(table.size), partial(_counted, table))
    copies = np.repeat(np.arange(len(weights)), weights.astype(np.intp))
    return _shuffler(places[copies], labels[copies], np.ones(len(copies)))


def _shuffler(places: Indices, labels: Indices, weights: Floats) -> Dealer:
    in_order = np.sort(labels)  # so that the order of the rows cannot matter

    def deal(random: np.random.Generator, count: int, observed: bool) -> tuple[Indices, Floats]:
        dealt = np.tile(in_order, (count, 1))
        random.permuted(dealt, axis=1, out=dealt)
        if observed:
            dealt[0] = labels
        return dealt, weights[None]

    return Dealer(places, weights, deal)


def _counted(
    table: Indices, random: np.random.Generator, count: int, observed: bool
) -> tuple[Indices, Floats]:
    """Draw tables of labels by members with the given margins, as shuffling all copies would."""
    sizes, copies = table.sum(axis=1), table.sum(axis=0)
    tables = np.tile(table.astype(np.float64), (count, 1, 1))
    for dealt in tables[observed:]:
        left = copies.copy()
        for label, size in enumerate(sizes):
            dealt[label] = drawn = random.multivariate_hypergeometric(left, size)
            left -= drawn
    return np.arange(table.size)[None] // len(copies), tables.reshape(count, -1)


@njit(cache=True, nogil=True)
def add_up_deals(
    labels: Indices,
    weights: Floats,
    places: Indices,
    case_weights: Floats,
    to_centre: Floats,
    columns: Indices,
    values: Floats,
    masses: Singles,
    moments: Floats,
) -> None:
    """Write each deal's `masses`, as (columns of a design, members), and add up its `moments`.

    A label has `values` in some `columns` of the design, and 0 in the others. Its moments are
    its weight; its weighted sums of `to_centre` and of that one's squared gap from 1; and the
    same two with each case weighted twice.
    """
    sums = np.empty(masses.shape[1:])  # in doubles, since a member may have many units
    for deal in range(len(masses)):
        dealt, dealt_weights = labels[deal % len(labels)], weights[deal % len(weights)]
        sums.fill(0)
        for unit in range(len(places)):
            label, member = np.uintp(dealt[unit]), np.uintp(places[unit])
            weight, own = dealt_weights[unit], case_weights[unit]
            for term in range(columns.shape[1]):
                sums[np.uintp(columns[label, term]), member] += weight * values[label, term]
            centre, spread = weight * to_centre[member], weight * (to_centre[member] - 1) ** 2
            moments[deal, label, 0] += weight
            moments[deal, label, 1] += centre
            moments[deal, label, 2] += spread
            moments[deal, label, 3] += centre * own
            moments[deal, label, 4] += spread * own
        for column in range(len(sums)):
            for place in range(len(to_centre)):
                masses[deal, column, place] = sums[column, place]
