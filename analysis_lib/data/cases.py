"""The map between a user's rows and the distinct cases that kernels see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis_lib.arrays import Floats, Indices, decreasing_order
from analysis_lib.errors import InputError, listing, look_up

WeightType = Literal["sampling", "frequency"]


def checked_weights(weights: ArrayLike | None, n_rows: int) -> Floats:
    """Return one weight per row, refusing any that is negative, missing or infinite.

    Messages name rows by the index of a pandas Series, and otherwise by position from 0.
    """
    if not n_rows:
        raise InputError("There are no rows to analyse.")
    if weights is None:
        return np.ones(n_rows)
    values = np.array(weights, dtype=np.float64)
    if values.shape != (n_rows,):
        raise InputError(
            f"There are {values.size:,} weights for {n_rows:,} rows. Give one per row.", "weights"
        )
    if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        names = weights.index[bad] if hasattr(weights, "iloc") else bad  # type: ignore[union-attr]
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


def content_ranks(rows: NDArray[Any]) -> Indices:
    """Rank the rows of an array in lexicographic order, from 0; equal rows share a rank."""
    if rows.dtype.kind == "f":
        bits = (rows.astype(np.float64) + 0.0).view(np.int64)  # adding 0 turns -0.0 into 0.0
        keys = np.where(bits < 0, ~bits, bits | np.int64(-(2**63))).view(np.uint64)
    else:
        keys = rows.astype(np.int64 if rows.dtype.itemsize > 2 else np.int32) - rows.min()
        keys = keys.astype(np.min_scalar_type(keys.max()))
    # As big-endian bytes, whole rows sort in one comparison each.
    keys = np.ascontiguousarray(keys, keys.dtype.newbyteorder(">"))
    return np.unique(keys.view(f"S{keys.shape[1] * keys.itemsize}")[:, 0], return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows pooled into distinct cases, ordered by content so that row order decides nothing.

    Cases that weigh nothing come last: they take no part in a fit, and are assigned afterwards.
    """

    of_row: Indices
    row_weights: Floats
    frequency: bool
    """Whether a weight counts copies of its row, rather than the people whom it represents."""

    @classmethod
    def from_ranks(
        cls, ranks: Indices, weights: ArrayLike | None, weight_type: WeightType | None = None
    ) -> Self:
        """Pool the rows of equal rank. By default, whole weights are taken for frequencies."""
        row_weights = checked_weights(weights, len(ranks))
        if weight_type is None:
            frequency = bool((row_weights % 1 == 0).all())
        else:
            frequency = look_up({"sampling": False, "frequency": True}, weight_type, "weight_type")
        weightless = np.bincount(ranks, row_weights) == 0
        place = np.argsort(np.argsort(weightless, kind="stable"))
        return cls(place[ranks], row_weights, frequency)

    def __len__(self) -> int:
        return len(self.first_rows)

    @property
    def n_rows(self) -> int:
        return len(self.of_row)

    @cached_property
    def weights(self) -> Floats:
        """The total weight of each case that takes part in a fit; these are the first cases."""
        order = np.argsort(self.row_weights)  # so that row order cannot move the last digit
        totals = np.bincount(self.of_row[order], self.row_weights[order])
        return totals[totals > 0].astype(np.float64)

    @cached_property
    def first_rows(self) -> Indices:
        """The first row of each case."""
        return np.unique(self.of_row, return_index=True)[1]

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
