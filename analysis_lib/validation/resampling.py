"""Samples of people, drawn so that neither row order nor the pooling of rows can change them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.thinning import Picks
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError

_MIXER = 0x2545F4914F6CDD1D  # any large odd number folds columns into one key


def stream(seed: int, purpose: str, number: int = 0) -> Generator:
    """Give each draw random numbers of its own, so that draws can be made in any order."""
    return np.random.default_rng([seed, number, *purpose.encode()])


class Drawn(NamedTuple):
    """Some people: the row of each, which may recur, and weights with a mean of 1."""

    rows: Indices
    weights: Floats

    def of(self, data: Any) -> Any:
        """Return these people's sequences, table or distances."""
        if isinstance(data, Table):
            return replace(data, frequency=False).take(self.rows, self.weights)
        if isinstance(data, Sequences):
            kept, ranks = np.unique(data.cases.of_row[self.rows], return_inverse=True)
            cases = Cases.from_ranks(ranks, self.weights, "sampling")
            return replace(data, codes=data.codes[kept], cases=cases)
        return Space.of_distances(data).of_rows(self.rows, self.weights).distances


class Population:
    """The people whom rows stand for: one each, or as many as a frequency weight says.

    `strata` and `units` hold one label per row. Samples keep each stratum's share; resamples and
    halves take or leave whole units, within strata. `columns` holds the codes of all else that will
    be read of the rows, and so tells identical cases apart.
    """

    def __init__(
        self,
        cases: Cases,
        strata: ArrayLike | None = None,
        units: ArrayLike | None = None,
        columns: Iterable[Indices] = (),
    ) -> None:
        design = _codes(units, cases.n_rows, "units"), _codes(strata, cases.n_rows, "strata")
        keys = cases.of_row
        for column in columns:
            keys = keys * _MIXER + column
        rows = np.lexsort((cases.row_weights, keys, *design))
        self._rows = rows = rows[cases.row_weights[rows] > 0]
        self._copies = people(cases)[rows]
        self._weights = np.ones(len(rows)) if cases.frequency else cases.row_weights[rows]
        self._strata = design[1][rows]
        opens_stratum = np.r_[True, np.diff(self._strata) != 0]
        self._last_of_strata = np.flatnonzero(np.r_[opens_stratum[1:], True])
        self._units = None
        if units is not None:
            opens_unit = opens_stratum | np.r_[True, np.diff(design[0][rows]) != 0]
            self._units, self._unit_strata = np.cumsum(opens_unit) - 1, self._strata[opens_unit]
            if len(self._unit_strata) < 2:
                raise InputError("All rows are in one unit, so none can be resampled.", "units")
        self.size = int(self._copies.sum())

    def sample(self, size: int, random: Generator) -> Drawn:
        """Draw people without replacement; everyone, if there are no more than `size`."""
        return self._drawn(self._places(self._copies, size, random))

    def resample(self, size: int, random: Generator) -> Drawn:
        """Draw with replacement as many people as there are, but at most `size`."""
        if self._units is None:
            return self._drawn(self._places(self._copies, size, random, again=True))
        strata = self._unit_strata
        drawn = random.integers(strata.searchsorted(strata), strata.searchsorted(strata, "right"))
        times = np.bincount(drawn, minlength=len(strata))[self._units]
        return self._drawn(self._places(self._copies * times, size, random))

    def halves(self, size: int, random: Generator) -> list[Drawn]:
        """Part at most `size` people into two halves, with nobody in common."""
        if self._units is None:
            places = self._places(self._copies, size, random)
            sides = _sides(self._strata[places], random)
            return [self._drawn(places[sides == side]) for side in (0, 1)]
        sides = _sides(self._unit_strata, random)[self._units]
        halves = (self._copies * (sides == side) for side in (0, 1))
        return [self._drawn(self._places(half, size // 2, random)) for half in halves]

    def _places(
        self, copies: Indices, size: int, random: Generator, again: bool = False
    ) -> Indices:
        """Line people up by stratum, draw some, and return the place of each one's row."""
        ends = np.cumsum(copies)
        total, bounds = ends[-1], np.concatenate([[0], ends[self._last_of_strata]])
        quotas = np.diff((bounds * min(size, total) + random.integers(total)) // total)
        people = [
            bounds[at] + random.choice(bounds[at + 1] - bounds[at], quotas[at], again)
            for at in np.flatnonzero(quotas)
        ]
        return ends.searchsorted(np.sort(np.concatenate(people)), "right")

    def _drawn(self, places: Indices) -> Drawn:
        return Drawn(self._rows[places], self._weights[places] / self._weights[places].mean())


def people(cases: Cases) -> Indices:
    """Return how many people each row stands for in a test."""
    return np.ceil(cases.row_weights if cases.frequency else cases.row_weights > 0).astype(np.intp)


def sample_for_tests(
    cases: Cases, labels: Indices, columns: Iterable[Indices], most: int, seed: int
) -> Picks:
    """Draw a simple random sample of at most `most` people, on which tests stay valid."""
    if people(cases).sum() <= most:
        rows = np.flatnonzero(cases.row_weights)
        return Picks(rows, labels[rows], cases.row_weights[rows], is_sample=False)
    drawn = Population(cases, columns=[labels, *columns]).sample(most, stream(seed, "tests"))
    rows, places, copies = np.unique(drawn.rows, return_index=True, return_counts=True)
    return Picks(rows, labels[rows], drawn.weights[places] * copies, is_sample=True)


def holds_counts(space: Space) -> bool:
    """Whether the rows count people, rather than stand for them."""
    return space.analysis is not None and space.analysis.coding.profiles


def recounted(counts: Table, random: Generator, share: float = 1.0) -> Table:
    """Redraw the people counted in each row of a table, or a share of them, with replacement."""
    totals = counts.numbers.sum(axis=1)
    people = np.ceil(share * totals).astype(np.int64)
    numbers = random.multinomial(people, counts.numbers / totals[:, None])
    return replace(counts, numbers=np.asfortranarray(numbers, np.float64))


def _sides(strata: Indices, random: Generator) -> Indices:
    """Give items to two sides in turn, in a random order within each stratum."""
    return np.argsort(np.lexsort((random.random(len(strata)), strata))) % 2


def _codes(labels: ArrayLike | None, n_rows: int, key: str) -> Indices:
    if labels is None:
        return np.zeros(n_rows, np.intp)
    if np.shape(labels) != (n_rows,):
        raise InputError(
            f"There are {np.size(labels):,} {key} for {n_rows:,} rows. Give one per row.", key
        )
    return np.unique(labels, return_inverse=True)[1]
