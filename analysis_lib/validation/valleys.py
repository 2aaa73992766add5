"""Whether few cases lie between two clusters; and the families of clusters that no valley parts.

The cases of two clusters are ranged on a line, with one centre at 0 and the other at 1. Three
windows of equal width are laid on it: one on each centre, and one where the clusters meet.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices, ratio
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.distances.space import Space
from analysis_lib.validation.evidence import LEVEL, SAMPLE_SIZE
from analysis_lib.validation.placement import Sample

WINDOW = 1 / 3
DEPTH = 1 / 2
"""A valley holds at most this share of the cases that lie around the sparser centre."""
EVEN_GAP, CLEAR_GAP = 12**0.5, 4.0
"""In standard deviations. Cutting an even population gives the first, and a normal one 2.7."""
FEWEST_MEMBERS = 10
"""Between smaller clusters, chance alone often leaves such a gap."""
BINS = np.linspace(-2 / 3, 5 / 3, 22)
"""The edges of the bars in the picture of a border."""
WIDEST_GAP = 20.0
"""Clusters of identical cases are infinitely far apart; this stands for it."""
_GAP_LUCK = 2.1  # 1.645 standard errors of the even gap, per root of 1/n + 1/m
_FEWEST_LINKS = 6  # a shorter chain of neighbours is mostly noise, and cannot show a bend

Finding = Literal["valley", "no valley", "bend"]


class Border(NamedTuple):
    """Two clusters, and what lies between them. Counts are of people in the sample."""

    clusters: tuple[int, int]
    finding: Finding
    """A `bend` only looks like a valley: an unbroken chain of cases curves around it."""
    around: tuple[float, float]
    between: float
    middle: float
    """The place of the window between the centres."""
    gap: float
    """The distance between the centres, in standard deviations within the two clusters."""
    p_value: float
    """How often an evenly spread population leaves so few cases between."""
    bars: Floats
    """(2, bins): the cases of each cluster along the line."""


@dataclass(frozen=True, eq=False)
class Valleys:
    """The borders of one solution."""

    families: Indices
    """The family of each cluster, from 0, in the order of their first clusters."""
    borders: list[Border]
    """The k - 1 least clear borders that link all the clusters, the least clear first."""
    size: int
    """The people in the sample."""

    @property
    def n_families(self) -> int:
        return int(self.families.max()) + 1

    @property
    def p_value(self) -> float:
        """The largest among the borders."""
        return max(each.p_value for each in self.borders)

    @property
    def part_all(self) -> bool:
        """Whether there is a valley between every two clusters."""
        return self.n_families == len(self.families) > 1


@one_blas_thread()
def find_valleys(
    data: Any, space: Space, partitions: Sequence[Indices], size: int = SAMPLE_SIZE, seed: int = 1
) -> list[Valleys]:
    """Examine the borders of each partition, on a sample of at most ten times `size` people."""
    sample, found = Sample(data, space, size, seed), {}
    for labels in partitions:
        if (key := labels.tobytes()) not in found:  # algorithms often agree
            own = labels[sample.drawn.rows].astype(np.intp)
            found[key] = _valleys(sample, own, int(labels.max()) + 1)
    return [found[labels.tobytes()] for labels in partitions]


class _Lines:
    """Every pair of clusters at once. Results are (clusters, clusters), seen from the first."""

    def __init__(self, squares: Floats, own: Indices, weights: Floats, steps: Any = 0) -> None:
        self.own, self.members = own, np.eye(squares.shape[1])[own].T
        with np.errstate(invalid="ignore"):
            margins = squares[np.arange(len(own)), own, None] - squares
        self.weights = weights[:, None] * np.isfinite(margins)
        self.sizes = self._totals(1)
        margins = np.where(self.weights > 0, margins, 0)
        means = ratio(self._totals(margins), self.sizes, undefined=0)
        lengths = np.maximum(-means - means.T, 0)
        self.places = ratio(margins - means[own], lengths[own], undefined=0)
        """(people, clusters): on the line from the person's own centre to each other one."""
        self.is_apart = lengths > 0
        # Tied cases are spread over one step, or the gap between two answers would be a valley.
        self.steps = np.maximum(ratio(steps, lengths, undefined=0), 1e-6)
        self.variances = ratio(self._totals(self.places**2), self.sizes, 0) + self.steps**2 / 12
        self.middles = self._meeting_points()
        self.around, self.between = self._count(0 * lengths), self._count(self.middles)
        self.peaks = np.minimum(self.around, self.around.T)

    @property
    def gaps(self) -> Floats:
        gaps = np.minimum(np.sqrt(2 / (self.variances + self.variances.T)), WIDEST_GAP)
        return gaps * self.is_apart

    def tail(self, few: Floats, many: Floats, depth: float) -> Floats:
        """Return the binomial chance of so few against so many, if their ratio were `depth`."""
        from scipy.special import betainc

        squares = self._totals(self.weights)
        worth = ratio(self.sizes + self.sizes.T, squares + squares.T, 0)  # Kish's effective size
        return betainc(np.maximum(worth * many, 1e-9), worth * few + 1, 1 / (1 + depth))

    def bars(self, first: int, second: int) -> Floats:
        def side(own: int, other: int, edges: Floats) -> Floats:
            inside = self.own == own
            places, step = self.places[inside, other], self.steps[own, other]
            return np.abs(
                np.diff(_below(edges[:, None], places, step) @ self.weights[inside, other])
            )

        return np.array([side(first, second, BINS), side(second, first, 1 - BINS)])

    def _totals(self, values: Any) -> Floats:
        return self.members @ (self.weights * values)

    def _meeting_points(self) -> Floats:
        """Find where normal curves over the two clusters are lowest: nearer the smaller one."""
        places = np.linspace(WINDOW, 1 - WINDOW, 21)[:, None, None]
        heights = np.log(np.maximum(self.sizes, 1e-9) / np.sqrt(self.variances))
        logs = heights - places**2 / (2 * self.variances)
        lowest = places.ravel()[np.logaddexp(logs, logs[::-1].mT).round(9).argmin(axis=0)]
        return np.triu(lowest) + np.tril(1 - lowest.T, -1)

    def _count(self, centres: Floats) -> Floats:
        """Count the cases of both clusters in the window around each of these places."""

        def of_first(middles: Floats) -> Floats:
            places, steps = self.places - middles[self.own], self.steps[self.own]
            return self._totals(
                _below(WINDOW / 2, places, steps) - _below(-WINDOW / 2, places, steps)
            )

        return (of_first(centres) + of_first(1 - centres.T).T).round(6)


def _below(edge: Any, places: Floats, steps: Any) -> Floats:
    """Return the share of each case that lies below an edge, once it is spread over its step."""
    return np.clip((edge - places) / steps + 0.5, 0, 1)


def _valleys(sample: Sample, own: Indices, k: int) -> Valleys:
    missing = [(0, k - own.max() - 1)]  # a very small cluster may have nobody in the sample
    squares, steps = sample.place(own)
    lines = _Lines(
        np.pad(squares, [(0, 0), *missing]), own, sample.weights, np.pad(steps, 2 * missing)
    )
    between, peaks, gaps = lines.between, lines.peaks, lines.gaps
    p_values, counts = lines.tail(between, peaks, 1), np.bincount(own, minlength=k)
    is_shown = (between <= DEPTH * peaks) & (p_values <= LEVEL)
    # The counts of a small cluster prove little either way. Then a wide gap is enough.
    is_allowed = (between < peaks) & (lines.tail(peaks, between, 1 / DEPTH) > LEVEL)
    chance = EVEN_GAP + _GAP_LUCK * np.sqrt(np.add.outer(*[1 / np.maximum(counts, 1)] * 2))
    is_wide = gaps >= np.maximum(CLEAR_GAP, chance)
    is_wide &= np.minimum.outer(counts, counts) >= FEWEST_MEMBERS
    is_low = lines.is_apart & (is_shown | is_allowed & is_wide)
    is_bend = is_low & np.pad(_is_bridged(sample, own), 2 * missing) if is_low.any() else is_low
    families, pairs = _linked(is_low & ~is_bend, gaps, counts < FEWEST_MEMBERS)
    borders = [
        Border(
            (a, b),
            "bend" if is_bend[a, b] else "valley" if is_low[a, b] else "no valley",
            (float(lines.around[a, b]), float(lines.around[b, a])),
            float(between[a, b]),
            float(lines.middles[a, b]),
            float(gaps[a, b]),
            float(p_values[a, b]),
            lines.bars(a, b),
        )
        for a, b in pairs
    ]
    return Valleys(families, borders, len(own))


def _is_bridged(sample: Sample, own: Indices) -> Flags:
    """Whether the valley is gone when cases are ranged along chains of neighbours instead.

    Seen along a straight line, the two arms of a horseshoe pile up and its bend looks empty.
    """
    lengths, _, links = sample.along_paths(own)
    lines = _Lines(lengths**2, own, sample.weights)
    return np.isfinite(links) & (links >= _FEWEST_LINKS) & (lines.between > DEPTH * lines.peaks)


def _linked(
    is_valley: Flags, gaps: Floats, is_small: Flags
) -> tuple[Indices, list[tuple[int, int]]]:
    """Join clusters across their least clear borders first, as single linkage does.

    A handful of cases can show no valley however far they lie. So they join their nearest cluster
    alone, and make no bridge between two others.
    """
    is_self = np.eye(len(gaps), dtype=bool)
    nearest = np.where(is_valley | is_self, np.inf, gaps.round(9)).argmin(axis=1)
    is_attached = is_self[nearest] & is_small[:, None]
    is_idle = np.logical_or.outer(is_small, is_small) & ~(is_valley | is_attached | is_attached.T)
    firsts, seconds = pick = np.triu_indices(len(gaps), 1)
    order = np.lexsort((gaps[pick].round(9), is_valley[pick], is_idle[pick]))
    groups = families = np.arange(len(gaps))
    pairs = []
    for a, b in zip(firsts[order].tolist(), seconds[order].tolist(), strict=True):
        if groups[a] != groups[b]:
            pairs.append((a, b))
            groups = np.where(groups == groups[[a, b]].max(), groups[[a, b]].min(), groups)
            families = families if is_valley[a, b] or is_idle[a, b] else groups
    return np.unique(families, return_inverse=True)[1], pairs
