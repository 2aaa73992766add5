"""How far each cluster departs from the whole, on one scale for numbers, answers and counts."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices, ratio
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.clusters import sums_by_cluster
from analysis_lib.describe.profile_names import answer_title
from analysis_lib.distances.levels import place_of_no
from analysis_lib.factorial.coding import NO_ANSWER, column_strips

LONGEST = 2
"""The gap, in standard deviations, at which bars and colours stop growing."""
_FAINTEST = 0.04  # of the longest bar
_TELLING_SILENCE = 0.5  # the gap from which a lack of answers is a trait


class Trait(NamedTuple):
    """A numeric column, or a category taken as a column of 0 and 1."""

    name: str
    column: str
    overall: float
    deviation: float
    is_share: bool = False
    is_silence: bool = False
    """Whether it is the share of rows that gave no answer."""
    is_no: bool = False
    """Whether it is the no of a yes/no question, which is always shown by its yes."""
    is_starred: bool = False


@dataclass(frozen=True, eq=False)
class Traits:
    """Some traits, and their means in each cluster."""

    each: list[Trait]
    means: Floats
    """(clusters, traits): NaN where a cluster has no value."""

    @cached_property
    def overall(self) -> Floats:
        return np.array([trait.overall for trait in self.each])

    @cached_property
    def gaps(self) -> Floats:
        """(clusters, traits): from the overall mean to the cluster's, in standard deviations."""
        deviations = np.array([trait.deviation for trait in self.each])
        gaps = np.nan_to_num(ratio(self.means - self.overall, deviations, 0))
        is_silence = np.array([trait.is_silence for trait in self.each])
        is_no = np.array([trait.is_no for trait in self.each])
        return np.where(is_no | (is_silence & (gaps < _TELLING_SILENCE)), 0, gaps)

    @cached_property
    def lengths(self) -> Floats:
        """The gaps on a scale from -1 to 1, cut short so that one huge gap dwarfs no other."""
        return np.clip(self.gaps / (min(np.abs(self.gaps).max(), LONGEST) or 1), -1, 1)

    def strongest(self, cluster: int, count: int) -> list[int]:
        """Pick the largest gaps. A question's rarer answers show only if it has no commoner one."""
        gaps, picked = self.gaps[cluster], list[int]()
        for at in np.argsort(-np.abs(gaps).round(9) - 1e-10 * (gaps > 0), kind="stable").tolist():
            if len(picked) == count or (picked and abs(self.lengths[cluster, at]) < _FAINTEST):
                break
            is_said = any(self.each[x].column == self.each[at].column for x in picked)
            if gaps[at] > 0 or (gaps[at] < 0 and not is_said):
                picked.append(at)
        return sorted(picked, key=lambda at: -gaps[at])

    def most_varied(self, count: int) -> list[int]:
        """Pick the traits that differ most, each listed with the cluster that has most of it."""
        gaps, candidates = self.gaps.round(9), []
        for _, group in groupby(range(len(self.each)), lambda at: self.each[at].column):
            own = [at for at in group if not self.each[at].is_silence or gaps[:, at].any()]
            answers = [at for at in own if not self.each[at].is_silence]
            if len(answers) == 2:  # one mirrors the other
                own.remove(
                    min(answers, key=lambda at: (not self.each[at].is_no, gaps[:, at].max()))
                )
            candidates += own
        reach, homes = np.abs(gaps).max(axis=0), gaps.argmax(axis=0)
        shown = sorted(candidates, key=lambda at: -reach[at])[:count]
        return sorted(shown, key=lambda at: (homes[at], -gaps[homes[at], at]))

    @cached_property
    def _are_small(self) -> bool:
        """Whether most shares are so small that they need a decimal."""
        shares = [x.overall for x in self.each if x.is_share and not x.is_silence]
        return bool(np.median(shares or 1) < 0.05)

    def star_note(self, shown: Iterable[int]) -> str:
        """Explain the star, in a sentence that follows another, if any of these traits has one."""
        is_needed = any(self.each[at].is_starred for at in shown)
        return " A star marks a supplementary column." * is_needed

    def written(self, at: int, value: float) -> str:
        if not self.each[at].is_share or np.isnan(value):
            return amount(value)
        return format(value, ".1%" if self._are_small else ".0%")


class TableTraits:
    """The traits of some columns, ready to describe any partition of the rows.

    A column is described over the rows that have a value in it. `starred` ones get an asterisk.
    """

    def __init__(self, table: Table, columns: Iterable[str], starred: Collection[str] = ()) -> None:
        wanted = set(columns)
        self._weights = table.weights
        numeric = [name for name in table.numeric if name in wanted]
        self._numbers = table.numbers_of(numeric)
        self._questions = {x: table.answers_to(x) for x in table.categorical if x in wanted}
        self._gappy = np.asarray(np.isnan(self._numbers).any(axis=0))
        overall = self._means(np.zeros(len(table), np.intp), 1)[0]
        means, shares = overall[: len(numeric)], iter(overall[len(numeric) :].tolist())
        traits = list(map(Trait, numeric, numeric, means.tolist(), self._deviations(means)))
        for name, (_, levels) in self._questions.items():
            no = place_of_no(levels)
            for at, level in enumerate([NO_ANSWER, *levels]):
                trait = _share(answer_title(name, level), name, next(shares))
                traits.append(trait._replace(is_silence=not at, is_no=at - 1 == no))
        self._traits = [
            x._replace(name=f"{x.name}*", is_starred=True) if x.column in starred else x
            for x in traits
        ]

    def of(self, labels: Indices, k: int) -> Traits:
        return Traits(self._traits, self._means(labels.astype(np.intp), k))

    def _deviations(self, means: Floats) -> list[float]:
        variances = np.empty(len(means))
        for strip in column_strips(self._numbers):
            squares = (self._numbers[:, strip] - means[strip]) ** 2
            sums = self._weights @ np.nan_to_num(squares)
            variances[strip] = ratio(sums, self._weights @ ~np.isnan(squares), 0)
        deviations = np.sqrt(variances)
        return (deviations * (deviations > TIE * np.abs(means))).tolist()

    def _means(self, labels: Indices, k: int) -> Floats:
        weights, sizes = self._weights, np.bincount(labels, self._weights, k)
        sums: list[np.ndarray] = []
        bases: list[np.ndarray] = []
        for strip in column_strips(self._numbers):
            values = self._numbers.T[strip]
            if self._gappy[strip].any():
                bases += list(sums_by_cluster(labels, weights * ~np.isnan(values), k))
                values = np.nan_to_num(values)
            else:
                bases += [sizes] * len(values)
            sums += list(sums_by_cluster(labels, weights * values, k))
        for codes, levels in self._questions.values():
            cells = (codes.astype(np.intp) + 1) * k + labels
            counts = np.bincount(cells, weights, (len(levels) + 1) * k).reshape(-1, k)
            sums += list(counts)
            bases += [sizes, *[counts[1:].sum(axis=0)] * len(levels)]
        return ratio(np.array(sums), np.array(bases)).T


def count_traits(counts: Floats, columns: list[str]) -> Traits:
    """Describe clusters by their (clusters, columns) counts."""
    overall = ratio(counts.sum(axis=0), counts.sum(), 0).tolist()
    traits = [_share(name, name, share) for name, share in zip(columns, overall, strict=True)]
    return Traits(traits, ratio(counts, counts.sum(axis=1, keepdims=True)))


def amount(value: float) -> str:
    """Write a mean with three significant digits or so, whatever its unit."""
    if not np.isfinite(value):
        return "–"
    text = f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}" if value else "0"
    return text.replace("-", "−")


def _share(name: str, column: str, share: float) -> Trait:
    return Trait(name, column, share, max(share * (1 - share), 0) ** 0.5, True)
