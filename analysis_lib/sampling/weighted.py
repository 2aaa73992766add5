"""The weighted sampler: a bounded number of distinct cases that stands for them all."""

from itertools import accumulate

import numpy as np
from numpy.random import Generator

from analysis_lib.arrays import Floats, Indices, ratio

_CERTAIN = 0.999


class WeightedSampler:
    """Draws `size` different units, by default with chances in proportion to their weights.

    The likeliest are taken for certain, and keep their weight. The others are lined up in their
    order and cut into zones of equal chance, each of which gives one unit. So a sample is spread
    over the cases if they are in content order. Weights must be positive.
    """

    def __init__(self, weights: Floats, size: int, chances: Floats | None = None) -> None:
        chances = weights if chances is None else chances
        certain = np.full(len(weights), len(weights) <= size)
        self.zones = 0
        while not certain.all():
            self.zones = size - int(certain.sum())
            shares = chances * (self.zones / chances[~certain].sum())
            likely = np.flatnonzero(~certain & (shares >= _CERTAIN))[: self.zones - 1]
            if not len(likely):
                break
            certain[likely] = True
        self.certain, self.others = np.flatnonzero(certain), np.flatnonzero(~certain)
        self._weights, chances = weights, chances[self.others]
        self._inclusion = chances * ratio(self.zones, chances.sum())
        self._bounds = np.r_[0, np.cumsum(self._inclusion)]
        self._weight_of_others = weights[self.others].sum()

    @property
    def unseen(self) -> float:
        """The finite population correction: the share of self-pairs that is due to sampling."""
        squares = self._weights[self.others] ** 2
        return 1 - float(ratio(squares.sum(), (squares / self._inclusion).sum(), undefined=1))

    def draw(self, random: Generator) -> tuple[Indices, Floats]:
        """Return the units drawn, in order, with weights that make up for those left out."""
        units, masses = self.draw_with_halves(random)
        return units, masses[0]

    def draw_with_halves(self, random: Generator) -> tuple[Indices, Floats]:
        """Do as `draw`, with three rows of weights: in the sample, and in each of its halves.

        Of two neighbouring zones, one goes to each half. The certain units are in both.
        """
        drawn = self._one_per_zone(random.random(self.zones))
        half = (
            np.arange(self.zones) + random.integers(2, size=self.zones).repeat(2)[: self.zones]
        ) % 2
        parts = np.array([half >= 0, half == 0, half == 1]) | (self.zones == 1)
        masses = parts * (self._weights[self.others[drawn]] / self._inclusion[drawn])
        masses *= ratio(self._weight_of_others, masses.sum(axis=1, keepdims=True))
        masses = np.hstack([np.tile(self._weights[self.certain], (3, 1)), masses])
        units = np.r_[self.certain, self.others[drawn]]
        return np.sort(units), masses[:, np.argsort(units)]

    def _one_per_zone(self, uniforms: Floats) -> Indices:
        """Return places among the others. One that lies across two zones is drawn at most once."""
        bounds, starts = self._bounds, np.arange(self.zones)

        def under(marks: Floats) -> Indices:
            return bounds[:-1].searchsorted(starts + marks, "right") - 1

        first = under(np.zeros(self.zones))
        before, inside = starts - bounds[first], np.minimum(bounds[first + 1] - starts, 1)
        # If the last zone passed it over, it has a higher chance here, which keeps its own exact.
        again = inside / (1 - before)
        rest = ratio(uniforms - again, 1 - again, undefined=0)
        if_free = np.where(rest > 0, under(inside + rest * (1 - inside)), first)
        if_taken = under(inside + uniforms * (1 - inside))
        zones = zip(first.tolist(), if_taken.tolist(), if_free.tolist(), strict=True)
        drawn = accumulate(zones, lambda last, zone: zone[1 if last == zone[0] else 2], initial=-1)
        return np.fromiter(drawn, np.intp)[1:]


def subsample(weights: Floats, size: int, seed: int) -> tuple[Indices, Floats]:
    """Draw at most `size` cases, with weights of mean 1 unless all are kept."""
    kept, masses = WeightedSampler(weights, size).draw(np.random.default_rng(seed))
    return kept, masses / masses.mean() if len(kept) < len(weights) else masses


def random_start(weights: Floats, count: int, random: Generator) -> Indices:
    """Draw a few cases in turn by weight, and not spread out, so that starts differ widely."""
    delays = random.exponential(size=len(weights)) / weights
    return np.sort(np.argpartition(delays, count - 1)[:count])


def by_weight(weights: Floats, count: int) -> Indices:
    """Return the item at each of `count` evenly spaced weighted quantiles."""
    ends = np.cumsum(weights)
    return np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1])
