"""The map between a user's rows and the distinct cases that kernels see."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis_lib.arrays import Flags, Floats, Indices, decreasing_order, first_rows
from analysis_lib.data.frames import aligned, is_pandas
from analysis_lib.errors import InputError, listing, look_up, wrong_kind

WeightType = Literal["sampling", "frequency"]

_GLANCE = 100


def checked_numbers(values: Any, key: str) -> Floats:
    """Read a list, an array or a Series of numbers."""
    with suppress(TypeError, ValueError):
        if (numbers := np.asarray(values, np.float64)).ndim == 1:
            return numbers
    raise wrong_kind(key, values, "a list, an array or a Series of numbers")


def checked_weights(weights: Any, n_rows: int, index: Any = None) -> Floats:
    """Return one weight per row, refusing any that is negative, missing or infinite.

    A Series is aligned on `index`. Messages name its rows by their labels, and others by position.
    """
    if not n_rows:
        raise InputError("There are no rows to analyse.")
    if weights is None:
        return np.ones(n_rows)
    weights = aligned(weights, index, "weights")
    values = checked_numbers(weights, "weights").copy()
    if values.shape != (n_rows,):
        raise InputError(
            f"There are {values.size:,} weights for {n_rows:,} rows. Give one per row.", "weights"
        )
    if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        names = weights.index[bad] if is_pandas(weights) else bad
        found = [
            f"{'missing' if np.isnan(value) else format(value, 'g')} in row {name}"
            for name, value in zip(names, values[bad], strict=True)
        ]
        raise InputError(
            f"The weight is {listing(found, most=5, quote=False)}. "
            "Give each row a finite weight of 0 or more; 0 keeps a row out of the fit.",
            "weights",
        )
    if not values.any():
        raise InputError("Every weight is 0. Give some rows a positive weight.", "weights")
    return values


def are_frequencies(weight_type: WeightType | None) -> bool:
    """Whether weights count copies of their rows. They do only if they are declared to."""
    return look_up({"sampling": False, "frequency": True}, weight_type or "sampling", "weight_type")


def sample_size_of(weights: Floats, frequency: bool) -> float:
    """Return the n of tests: the sum of frequencies, or else the rows that weigh something."""
    return float(weights.sum() if frequency else np.count_nonzero(weights))


def as_counts(weights: Floats, frequency: bool) -> Floats:
    """Rescale sampling weights to add up to the size of the sample; leave frequencies alone."""
    return weights * (sample_size_of(weights, frequency) / weights.sum())


def content_ranks(rows: NDArray[Any]) -> Indices:
    """Rank the rows of an array in lexicographic order, from 0; equal rows share a rank."""
    rows = _narrowed(rows)
    # Columns are read a few at a time, and only for the rows that are still tied.
    places = np.zeros(len(rows), np.intp)  # how many rows are known to come before each row
    tied, groups = np.arange(len(rows)), np.zeros(len(rows), np.int64)
    while len(tied) and rows.shape[1]:
        keys, rows = _sort_keys(rows, tied, groups)
        order = np.argsort(keys)  # `groups` is sorted and leads the keys, so it stays in place
        keys, tied = keys[order], tied[order]
        starts, positions = _run_starts(keys), np.arange(len(tied))
        if len(tied) == len(places) and starts.all():
            places[tied] = positions
            return places
        places[tied] += np.maximum.accumulate(positions * starts) - np.maximum.accumulate(
            positions * _run_starts(groups)
        )
        shared = ~(starts & np.append(starts[1:], True))
        tied, starts = tied[shared], starts[shared]
        groups = np.cumsum(starts) - 1
        if _are_copies(rows, tied[:_GLANCE], starts[:_GLANCE]) and _are_copies(rows, tied, starts):
            break
    if not len(tied):
        return places
    taken = np.zeros(len(places), bool)
    taken[places] = True
    return (np.cumsum(taken) - 1)[places]


def _narrowed(rows: NDArray[Any]) -> NDArray[Any]:
    """Turn flags and the steps of scales into integers, many of which fit into one key."""
    if rows.dtype.kind != "f" or not rows.size or not all(map(float.is_integer, rows[0].tolist())):
        return rows
    with np.errstate(invalid="ignore"):
        small = rows.astype(np.int8)
    return small if np.array_equal(small, rows) else rows


def _run_starts(values: NDArray[Any]) -> Flags:
    return np.concatenate([[True], values[1:] != values[:-1]])


def _are_copies(rows: NDArray[Any], tied: Indices, starts: Flags) -> bool:
    """Whether no further column can part these runs of rows."""
    later = np.flatnonzero(~starts)
    return np.array_equal(rows[tied[later]], rows[tied[later - 1]])


def _sort_keys(
    rows: NDArray[Any], tied: Indices, groups: Indices
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Pack some rows' groups and first columns into one number each; return the columns left."""
    room, used = 2**62 // (int(groups[-1]) + 1), 0
    if rows.dtype.kind in "iub":
        base = max(int(rows.max()), 1) - min(int(rows.min()), 0) + 1
        while used < rows.shape[1] and base ** (used + 1) <= room:
            used += 1
        if used:
            powers = base ** np.arange(used)[::-1]
            block = rows[tied, :used]
            digits = np.einsum("ij,j->i", block, powers, dtype=np.int64, casting="unsafe")
            return groups * base**used + digits, rows[:, used:]
    elif rows.dtype.kind == "f" and not groups[-1]:
        # In a single group, a column of measurements is a key as it stands.
        first = rows[:, 0][tied]
        if 2 * len(set(top := first[:_GLANCE].tolist())) > len(top) and not np.isnan(first).any():
            return first, rows[:, 1:]
    keys = groups
    while used < rows.shape[1] and room >= len(tied):
        values, digits = np.unique(rows[tied, used], return_inverse=True)
        keys, room, used = keys * len(values) + digits, room // len(values), used + 1
        if 2 * len(values) > len(tied):
            break  # few ties are left
    return keys, rows[:, used:]


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows pooled into distinct cases, ordered by content so that row order decides nothing.

    Cases that weigh nothing come last: they take no part in a fit, and are assigned afterwards.
    """

    of_row: Indices
    row_weights: Floats
    frequency: bool
    """Whether a weight counts copies of its row, rather than the people whom it represents."""
    row_index: Any = None
    """The index of the DataFrame that the rows came from, if they did."""

    @classmethod
    def from_ranks(
        cls,
        ranks: Indices,
        weights: ArrayLike | None,
        weight_type: WeightType | None = None,
        row_index: Any = None,
    ) -> Self:
        """Pool the rows of equal rank. Weights are sampling weights unless declared."""
        row_weights = checked_weights(weights, len(ranks), row_index)
        if not row_weights.all():
            weightless = np.bincount(ranks, row_weights) == 0
            ranks = np.argsort(np.argsort(weightless, kind="stable"), kind="stable")[ranks]
        return cls(ranks, row_weights, are_frequencies(weight_type), row_index)

    def __len__(self) -> int:
        return len(self.first_rows)

    @property
    def weight_type(self) -> WeightType:
        return "frequency" if self.frequency else "sampling"

    @property
    def n_rows(self) -> int:
        return len(self.of_row)

    @cached_property
    def size(self) -> float:
        """The n of tests and indices, whatever the scale of sampling weights."""
        return sample_size_of(self.row_weights, self.frequency)

    @cached_property
    def unit_weight(self) -> float:
        """What one observation weighs: 1 among frequencies, or else the mean positive weight."""
        return 1.0 if self.frequency else float(self.weights.sum()) / self.size

    @cached_property
    def weights(self) -> Floats:
        """The total weight of each case that takes part in a fit; these are the first cases."""
        # Sums of several unequal weights are sorted, so that row order cannot move the last digit.
        in_any_order = len(self) == self.n_rows or not np.ptp(self.row_weights)
        order = slice(None) if in_any_order else np.argsort(self.row_weights)
        totals = np.bincount(self.of_row[order], self.row_weights[order])
        return totals[totals > 0].astype(np.float64)

    @cached_property
    def first_rows(self) -> Indices:
        """The first row of each case."""
        return first_rows(self.of_row)

    def weight_of(self, size: float) -> float:
        """Return the weight of so many observations or, below 1, of that share of them."""
        return size * self.unit_weight * (self.size if size < 1 else 1)

    @property
    def is_weighted(self) -> bool:
        """Whether shares of the weight can differ from shares of the cases."""
        return not self.frequency and bool(np.ptp(self.row_weights))

    def count(self, labels: Indices) -> Indices:
        """Return the unweighted n of each group of rows. A frequency counts copies of its row."""
        return np.bincount(labels, self.row_weights if self.frequency else None).astype(np.intp)

    def check_k(self, k: int) -> None:
        """Refuse a number of clusters that these cases cannot give."""
        if not isinstance(k, int | np.integer) or not 1 <= k <= len(self.weights):
            raise InputError(
                f"k is {k}, but it must be a whole number from 1 to {len(self.weights):,}, "
                "the number of distinct cases with a positive weight.",
                "k",
            )

    def cluster_order(self, labels: Indices) -> Indices:
        """List the clusters of a labelling of rows by decreasing weight, then by first case."""
        first_cases = np.full(labels.max() + 1, len(self))
        np.minimum.at(first_cases, labels, self.of_row)
        by_content = np.argsort(first_cases, kind="stable")
        return by_content[decreasing_order(np.bincount(labels, self.row_weights)[by_content])]

    def numbered(self, labels: Indices) -> Indices:
        """Renumber a labelling of rows from 0, by decreasing weight."""
        return np.argsort(self.cluster_order(labels))[labels]
