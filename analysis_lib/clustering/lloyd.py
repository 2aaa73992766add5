"""Lloyd's iterations, exact but for the work that they skip.

After Hamerly (2010), a case is looked at again only once the centres have moved far enough to
close the gap between its nearest two. It is then compared with every centre in single precision,
a vector of cases at a time, and again in double precision if rounding could have decided.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis_lib.arrays import TIE, Floats, Indices, frozen
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    VECTOR_BYTES,
    load,
    maximum,
    minimum,
    splat,
    store,
    where_equal,
)
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.distances.centres import centres_of, squares_to_own

Singles = NDArray[np.float32]
_LANES = VECTOR_BYTES // 4
_STRIP = 2**16
_AXES_IN_CACHE = 64


class PreparedPoints:
    """The points that take part in a fit, made ready for any number of runs."""

    def __init__(self, coordinates: Floats, weights: Floats) -> None:
        self.coordinates, self.weights = frozen(coordinates), weights
        together = np.zeros(len(self.weights), np.intp)
        mean = centres_of(self.coordinates, together, self.weights, 1)[0]
        self.origin = mean[0]
        self.squares = squares_to_own(self.coordinates, together, mean)
        """The squared distance from each case to the mean."""
        self.radius = float(np.sqrt(self.squares.max())) or 1.0
        self.singles = np.empty(self.coordinates.shape, np.float32)
        """The cases, brought within 1 of the origin."""

        def shrink(strip: slice) -> None:
            centred = self.coordinates[strip] - self.origin
            np.multiply(centred, 1 / self.radius, out=self.singles[strip])

        in_parallel(shrink, strips(len(self.weights), 1 + _STRIP // len(self.origin)))


class Lloyd:
    """One run, which can be stopped and resumed. Its labels are always the nearest centres."""

    def __init__(self, points: PreparedPoints, centres: Floats, threaded: bool = True) -> None:
        n, (k, width) = len(points.weights), centres.shape
        self.points, self.centres, self.threaded = points, centres.copy(), threaded
        self.moves: list[Floats] = []
        """How far each centre went, at each iteration."""
        self.labels = np.full(n, -1)
        self._drift = np.zeros(k)  # the most that any gap in each cluster has closed so far
        self._safe_until = np.full(n, -np.inf)  # the drift at which each case is due
        self._strips = list(enumerate(strips(n, _STRIP)))
        self._totals = np.zeros((len(self._strips), k, width + 2))  # sums, weight, cases
        self._assign()

    def run(self, iterations: int, least_move: float = 0.0) -> "Lloyd":
        """Go on until no centre moves by more than `least_move`, or up to `iterations` in all."""
        while len(self.moves) < iterations:
            if self.moves and self.moves[-1].max() <= least_move:
                break
            totals = self._totals.sum(axis=0)
            filled = totals[:, -1] > 0
            sizes = np.where(filled, totals[:, -2], 1.0)
            centres = self.points.origin + totals[:, :-2] / sizes[:, None]
            if not filled.all():  # an empty cluster starts again from the worst-placed case
                misfits = squares_to_own(self.points.coordinates, self.labels, centres)
                worst = np.argsort(-misfits, kind="stable")[: np.count_nonzero(~filled)]
                centres[~filled] = self.points.coordinates[worst]
            moves = np.sqrt(np.square(centres - self.centres).sum(axis=1))
            self.centres = centres
            self.moves.append(moves)
            if moves.any():
                ranked = np.sort(moves)[-2:]
                self._drift += moves + np.where(moves == ranked[-1], ranked[0], ranked[-1])
                self._assign()
        return self

    def objective(self) -> float:
        squares = squares_to_own(self.points.coordinates, self.labels, self.centres)
        return float((squares * self.points.weights).sum())

    def _assign(self) -> None:
        points = self.points
        shrunk = np.minimum(np.maximum((self.centres - points.origin) / points.radius, -1e15), 1e15)
        norms = np.square(shrunk).sum(axis=1).astype(np.float32)
        slopes = (-2 * shrunk).astype(np.float32)
        data = points.coordinates, points.singles, points.weights, points.origin, points.radius
        state = self.centres, slopes, norms, self._drift, self.labels, self._safe_until

        def assign(item: tuple[int, slice]) -> None:
            place, strip = item
            _reassign(*data, *state, self._totals[place], strip.start, strip.stop)

        if self.threaded and len(self._strips) > 1:
            in_parallel(assign, self._strips)
        else:
            for item in self._strips:
                assign(item)


@njit(cache=True, nogil=True, error_model="numpy")
def _reassign(
    coordinates: Floats,
    singles: Singles,
    weights: Floats,
    origin: Floats,
    radius: float,
    centres: Floats,
    slopes: Singles,
    norms: Singles,
    drift: Floats,
    labels: Indices,
    safe_until: Floats,
    totals: Floats,
    start: int,
    stop: int,
) -> None:
    """Give the cases that are due to their nearest centre, and keep the totals up to date."""
    width = singles.shape[1]
    due, n_due = np.empty(stop - start + 1, np.uint32), np.uintp(0)
    for case in range(np.uintp(start), np.uintp(stop)):
        due[n_due] = case
        n_due += np.uintp(safe_until[case] <= drift[np.uintp(max(labels[case], 0))])
    block, found = np.zeros((width, _LANES), np.float32), np.empty((4, _LANES), np.float32)
    gaps, scores = np.empty(_LANES, np.float32), np.empty((len(norms), _LANES), np.float32)
    rounding = np.float32((width + 8) * 2.0**-21)
    for first in range(0, int(np.intp(n_due)), _LANES):
        count = min(_LANES, int(np.intp(n_due)) - first)
        for low in range(0, width, _AXES_IN_CACHE):
            for lane in range(count):
                member = due[np.uintp(first + lane)]
                for axis in range(np.uintp(low), np.uintp(min(low + _AXES_IN_CACHE, width))):
                    block[axis, lane] = singles[member, axis]
        _nearest_two(block, slopes, norms, scores, found)
        for lane in range(_LANES):
            # A centre's squared length is at most twice the case's plus twice their distance's.
            nearest, second, length = found[0, lane], found[1, lane], found[3, lane]
            error = rounding * (length + abs(second)) + np.float32(1e-30)
            far = np.sqrt(max(second - error, np.float32(0)))
            gaps[lane] = far - np.sqrt(abs(nearest) + error)
        for lane in range(count):
            member = due[np.uintp(first + lane)]
            old, new, gap = labels[member], np.intp(found[2, lane]), gaps[lane]
            if not gap > 0:
                new = _exactly_nearest(coordinates[member], centres)
            safe_until[member] = drift[new] + gap * radius
            if new != old:
                labels[member] = new
                for label, sign in ((old, -1.0), (new, 1.0)):
                    if label >= 0:
                        total, weight = totals[label], sign * weights[member]
                        for axis in range(width):
                            total[axis] += weight * (coordinates[member, axis] - origin[axis])
                        total[width] += weight
                        total[width + 1] += sign


@njit(cache=True, nogil=True)
def _nearest_two(
    block: Singles, slopes: Singles, norms: Singles, scores: Singles, found: Singles
) -> None:
    """Write each lane's two least squared distances, its nearest centre and its squared length."""
    best = second = splat(block, 1e37)
    label = length = splat(block, 0)
    for axis in range(len(block)):
        length += load(block, axis * _LANES) * load(block, axis * _LANES)
    for one in range(0, len(norms), 3):  # three sums at a time keep the processor busy
        two, three = min(one + 1, len(norms) - 1), min(one + 2, len(norms) - 1)
        of_one, of_two = splat(block, norms[one]), splat(block, norms[two])
        of_three = splat(block, norms[three])
        for axis in range(len(block)):
            cases = load(block, axis * _LANES)
            of_one += cases * splat(block, slopes[one, axis])
            of_two += cases * splat(block, slopes[two, axis])
            of_three += cases * splat(block, slopes[three, axis])
        store(scores, one * _LANES, of_one)
        store(scores, two * _LANES, of_two)
        store(scores, three * _LANES, of_three)
    for centre in range(len(norms)):
        score = load(scores, centre * _LANES)
        second = minimum(second, maximum(best, score))
        best = minimum(best, score)
        label = maximum(label, where_equal(best, score, splat(block, centre)))
    store(found, 0, best + length)
    store(found, _LANES, second + length)
    store(found, 2 * _LANES, label)
    store(found, 3 * _LANES, length)


@njit(cache=True, nogil=True)
def _exactly_nearest(point: Any, centres: Floats) -> int:
    nearest, least = 0, np.inf
    for centre in range(len(centres)):
        square = 0.0
        for axis in range(len(point)):
            square += (point[axis] - centres[centre, axis]) ** 2
        if square < least * (1 - TIE):
            nearest, least = centre, square
    return nearest
