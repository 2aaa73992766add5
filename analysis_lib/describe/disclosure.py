"""Which counts may be shown, so that none is too small or follows from those that are."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices, ratio
from analysis_lib.data.cases import Cases

_DOMINANT = 0.5


def publishable(counts: Floats, least: int) -> Flags:
    """Choose the cells to show among counts whose total is known, along the last axis.

    Small cells are hidden. If together they are still few, so is the smallest of the others, since
    their sum follows from the total.
    """
    shown = counts >= least
    hidden = np.where(shown, 0, counts).sum(axis=-1, keepdims=True)
    next_smallest = np.where(shown, counts, np.inf).argmin(axis=-1, keepdims=True)
    is_next = np.arange(counts.shape[-1]) == next_smallest
    return shown & ~(is_next & (hidden > 0) & (hidden < least))


class SafeAnswers(NamedTuple):
    """A question: each row's code, and the people by group and level, or NaN where hidden."""

    codes: Indices
    shown: Floats


@dataclass(frozen=True, eq=False)
class SafeClusters:
    """The clusters, with those that are too small to show pooled into a last group."""

    of_row: Indices
    clusters: list[int]
    """The cluster of each group but the pooled one."""
    people: Floats
    """How many people each row is: 0 if it has no weight, and its count under frequencies."""
    weights: Floats
    least: int

    @classmethod
    def of(cls, labels: Indices, cases: Cases, least: int) -> Self:
        weights = cases.row_weights
        people = weights if cases.frequency else (weights > 0).astype(np.float64)
        return cls.of_people(labels, people, weights, least)

    @classmethod
    def of_people(cls, labels: Indices, people: Floats, weights: Floats, least: int) -> Self:
        sizes = np.bincount(labels, people).astype(np.float64)
        shown = publishable(sizes, least)
        places = np.where(shown, shown.cumsum() - 1, shown.sum())
        places *= sizes > 0  # a cluster of nobody adds nothing to any group
        return cls(places[labels], np.flatnonzero(shown).tolist(), people, weights, least)

    def __len__(self) -> int:
        return int(self.of_row.max()) + 1

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.of_row, values, len(self)).astype(np.float64)

    def crossed(self, codes: Indices, levels: int) -> tuple[Floats, Floats]:
        """Return the people and the weight by group and level. The code -1 is a last level."""
        cells = self.of_row * (levels + 1) + codes % (levels + 1)
        shape = len(self), levels + 1
        people, weights = (
            np.bincount(cells, x, np.prod(shape)).astype(np.float64)
            for x in (self.people, self.weights)
        )
        return people.reshape(shape), weights.reshape(shape)

    def shares(self, codes: Indices, levels: int) -> tuple[Floats, Floats]:
        """Return each level's weighted share of each group, and its people; NaN where hidden."""
        people, weights = self.crossed(codes, levels)
        shown = np.where(publishable(people, self.least), 1, np.nan)
        return shown * weights / weights.sum(axis=1, keepdims=True), shown * people

    def least_shares(self, codes: Indices, levels: int) -> tuple[Floats, Floats]:
        """As `shares`, for a drawing: of a level that hides small ones, only enough is hidden."""
        people, weights = self.crossed(codes, levels)
        is_small = people < self.least
        lacking = self.least - np.where(is_small, people, 0).sum(axis=1, keepdims=True)
        left = np.where(publishable(people, self.least), people, people - lacking)
        left = np.where(is_small | (left < self.least), np.nan, left)
        return ratio(left, people) * weights / weights.sum(axis=1, keepdims=True), left

    def differ_by_few(self, first: SafeAnswers, second: SafeAnswers) -> Flags:
        """Flag the groups in which a few people follow from one answer to each of two questions.

        That happens if an answer implies or excludes another, as "born here" implies "citizen".
        """
        own, other = first.shown[:, :, None], second.shown[:, None]
        gaps = np.abs([own - other, self.total(self.people)[:, None, None] - own - other])
        if not (are_few := (gaps > 0) & (gaps < self.least)).any():
            return np.zeros(len(self), bool)
        down, across = own.shape[1], other.shape[2]
        cells = first.codes % down * across + second.codes % across
        both = np.bincount(cells, self.people, down * across).reshape(down, across)
        only_own, only_other = both.sum(axis=1, keepdims=True) - both, both.sum(axis=0) - both
        neither = both.sum() - both - only_own - only_other
        are_tied = np.array([only_own * only_other, both * neither]) == 0
        return np.asarray((are_few & are_tied[:, None]).any(axis=(0, 2, 3)))

    def means(self, values: Floats) -> tuple[Floats, Floats]:
        """Return each group's weighted mean, and the fewest people behind it; NaN where hidden.

        A mean of values that are nearly all alike counts those that differ, and one that a single
        case dominates tells of that case.
        """
        means, fewest = np.full((2, len(self)), np.nan)
        for group in range(len(self)):
            rows = (self.of_row == group) & (self.people > 0) & ~np.isnan(values)
            own, people = values[rows], self.people[rows]
            alike = np.bincount(np.unique(own, return_inverse=True)[1], people).max(initial=0)
            unlike = people.sum() - alike
            amounts = np.abs(own) * self.weights[rows]
            is_dominated = (amounts / people).max(initial=0) > _DOMINANT * amounts.sum()
            is_two_valued = len(np.unique(own)) == 2
            behind = min(alike, unlike) if is_two_valued else unlike
            if behind >= self.least and not is_dominated:
                means[group], fewest[group] = np.average(own, weights=self.weights[rows]), behind
        return means, fewest


def coarsened(shares: Floats, people: Floats, least: int) -> Floats:
    """Round (groups, positions, states) shares to steps of at least `least` people.

    Then no change from one position to the next, either, can be traced to fewer people.
    """
    steps = np.maximum(people // least, 1)[:, None, None]
    tops = np.rint(np.nancumsum(shares, axis=2) * steps)
    return np.where(np.isnan(shares), np.nan, ratio(np.diff(tops, axis=2, prepend=0), steps))
