"""Some rows of a matrix of distances, with their centre and spread, read a tile at a time.

A dissimilarity plays the part of a squared length, which gives any set of cases a centre and a
sum of squares (McArdle and Anderson 2001; Studer, Ritschard, Gabadinho and Müller 2011).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from analysis_lib.arrays import Floats, Indices, first_minimum
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import in_parallel, strips, thread_count
from analysis_lib.distances.matrix import Distances
from analysis_lib.factorial.eigen import leading_axes

_TILE_CELLS = 2**17  # a tile of doubles stays in the cache
_PRODUCT_STRIP = 256
_LANDMARKS = 96
_AXIS_TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Subset:
    """Rows of positive weight, in an order that depends only on their content."""

    distances: Distances
    rows: Indices
    members: Indices
    """The distinct cases of the rows, in increasing order."""
    places: Indices
    """The place of each row among the members."""
    squared: bool

    @classmethod
    def of(cls, distances: Distances, rows: Indices, squared: bool | None = False) -> Self:
        """Take some rows. If `squared` is None, Euclidean distances are squared and others not."""
        cases = distances.cases
        rows = rows[cases.row_weights[rows] > 0]
        rows = rows[np.lexsort((cases.row_weights[rows], cases.of_row[rows]))]
        members, places = np.unique(cases.of_row[rows], return_inverse=True)
        squared = distances.euclidean if squared is None else squared
        return cls(distances, rows, members, places, squared)

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def row_weights(self) -> Floats:
        return self.distances.cases.row_weights[self.rows]

    @cached_property
    def weights(self) -> Floats:
        """The weight of each member."""
        return np.bincount(self.places, self.row_weights).astype(np.float64)

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def _to_all(self) -> Floats:
        return self.sums(self.weights) / self.weight

    @cached_property
    def discrepancy(self) -> float:
        """Half the mean dissimilarity between two members: the analogue of a variance."""
        return float(self._to_all @ self.weights / (2 * self.weight))

    @cached_property
    def to_centre(self) -> Floats:
        """The dissimilarity of each member to the centre; its mean is the discrepancy."""
        return self._to_all - self.discrepancy

    @property
    def medoid(self) -> int:
        """A row of the most central member; the first in content order on ties."""
        return int(self.first_rows[first_minimum(self._to_all)])

    @cached_property
    def first_rows(self) -> Indices:
        """The first row of each member."""
        first = np.full(len(self), len(self.distances))
        np.minimum.at(first, self.places, self.rows)
        return first

    def masses(self, labels: Indices, n_labels: int) -> Floats:
        """Return the weight of each member under each label, given one label per row of ours."""
        cells = np.bincount(
            labels * len(self) + self.places, self.row_weights, n_labels * len(self)
        )
        return np.asarray(cells, np.float64).reshape(n_labels, -1)

    def tile(self, places: slice | Indices) -> Floats:
        """Return the dissimilarities from some members to all."""
        return self._ticks(places, len(self), np.float64) * self._unit

    @property
    def _unit(self) -> float:
        return self.distances.unit ** (2 if self.squared else 1)

    def _ticks(self, places: slice | Indices, stop: int, dtype: DTypeLike) -> NDArray[Any]:
        """Return the same in multiples of `_unit`, and only to the members before `stop`."""
        columns = self.members[:stop]
        ticks = self.distances.matrix[self.members[places], : columns[-1] + 1]
        if len(columns) < ticks.shape[1]:
            ticks = ticks.take(columns, axis=1, mode="wrap")  # the quickest; none is out of range
        values = ticks.astype(dtype, copy=False)
        return np.square(values, out=values) if self.squared else values

    def strips(self) -> list[slice]:
        """Cut the members into strips whose tiles are small."""
        return strips(len(self), max(16, _TILE_CELLS // len(self)))

    @one_blas_thread()
    def sums(self, masses: Floats) -> Floats:
        """Multiply masses, as (..., members), by the matrix, of which one triangle is read."""
        sums = np.zeros(masses.shape)
        for strip in self.strips():
            tile, before = self._ticks(strip, strip.stop, np.float64), slice(strip.start)
            sums[..., strip] += masses[..., : strip.stop] @ tile.T
            sums[..., before] += masses[..., strip] @ tile[:, before]
        return sums * self._unit

    @one_blas_thread()
    def products(self, masses: NDArray[Any]) -> Floats:
        """Return the scalar products between weighted sums of members, seen from the centre.

        Masses are (sets, sums, members), and the result is (sets, sums, sums). The work is done
        in the precision of the masses, on one triangle of the matrix.
        """
        n_sets, n_sums, _ = masses.shape
        flat = masses.reshape(-1, len(self))
        to_centre = (self.to_centre / self._unit).astype(masses.dtype)

        def part(strip: slice) -> NDArray[Any]:
            # Centring first keeps the sums small, so that single precision is enough.
            tile = self._ticks(strip, strip.stop, masses.dtype)
            tile -= to_centre[: strip.stop]
            tile -= to_centre[strip, None]
            tile[:, strip] /= 2
            pulls = (flat[:, : strip.stop] @ tile.T).reshape(n_sets, n_sums, -1)
            return pulls @ masses[:, :, strip].mT

        triangle = np.zeros((n_sets, n_sums, n_sums))
        parts = strips(len(self), _PRODUCT_STRIP)[::-1]
        for batch in strips(len(parts), 4 * thread_count()):  # to bound memory
            for each in in_parallel(part, parts[batch]):
                triangle += each
        return (triangle + triangle.mT) * (-self._unit / 2)

    def sketch(self) -> Callable[[NDArray[Any]], Floats]:
        """Return a quick approximation of `products`, in the span of a few members' products."""
        landmarks = np.linspace(0, len(self) - 1, _LANDMARKS).astype(np.intp)
        spans = self.tile(landmarks) - self.to_centre - self.to_centre[landmarks, None]
        sizes, axes = np.linalg.eigh((spans * self.weights) @ spans.T)
        kept = sizes > 1e-9 * sizes[-1]
        basis = ((axes[:, kept] / np.sqrt(sizes[kept])).T @ spans).astype(np.float32)
        core = self.products((basis * self.weights).astype(np.float32)[None])[0]

        def products(masses: NDArray[Any]) -> Floats:
            flat = (masses.reshape(-1, len(self)) @ basis.T).astype(np.float64)
            shape = (*masses.shape[:2], len(basis))
            return (flat @ core).reshape(shape) @ flat.reshape(shape).mT

        return products

    @one_blas_thread()
    def first_axis(self) -> Floats:
        """Return the members' coordinates on the main axis of the subset, up to a factor."""
        masses = self.weights / self.weight
        images = leading_axes(lambda columns: self.sums(columns.T).T, masses, 1, _AXIS_TOLERANCE)[1]
        axis = images.sum(axis=1)  # a single member has no axis
        return -axis if axis[0] > 0 else axis
