"""How far each cluster departs from the whole, on one scale for numbers, answers and counts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.tables.table import Table
from analysis_lib.factorial.coding import NO_ANSWER
from analysis_lib.plots.tables import MOST_CELLS_ACROSS, heat_plot
from analysis_lib.report.blocks import Figure
from analysis_lib.report.tables.rows import amount

_LONGEST = 2  # standard deviations


@dataclass
class Bars:
    """A cluster's traits: each has a name, a length from -1 to 1, and its value against all."""

    bars: list[tuple[str, float, str, str]]


@dataclass(frozen=True, eq=False)
class Traits:
    """Numbers and categories, the latter being taken as columns of 0 and 1."""

    names: list[str]
    columns: list[str]
    """The column that each trait comes from."""
    is_share: list[bool]
    means: Floats
    """(clusters, traits): NaN where a cluster has no value."""
    overall: Floats
    deviations: Floats

    @cached_property
    def gaps(self) -> Floats:
        """(clusters, traits): from the overall mean to the cluster's, in standard deviations."""
        return np.nan_to_num(ratio(self.means - self.overall, self.deviations, 0))

    @cached_property
    def lengths(self) -> Floats:
        """The gaps on a scale from -1 to 1, cut short so that one huge gap dwarfs no other."""
        return np.clip(self.gaps / (min(np.abs(self.gaps).max(), _LONGEST) or 1), -1, 1)

    def strongest(self, cluster: int, count: int) -> list[int]:
        """Pick the largest gaps. A question's rarer answers show only if it has no commoner one."""
        gaps, picked = self.gaps[cluster], list[int]()
        for at in np.argsort(-np.abs(gaps).round(9) - 1e-10 * (gaps > 0), kind="stable").tolist():
            is_said = any(self.columns[each] == self.columns[at] for each in picked)
            if gaps[at] > 0 or (gaps[at] < 0 and not is_said):
                picked.append(at)
            if len(picked) == count:
                break
        return sorted(picked, key=lambda at: -gaps[at])

    @cached_property
    def _are_small(self) -> bool:
        """Whether most shares are so small that they need a decimal."""
        return bool(np.median(self.overall[self.is_share]) < 0.05)

    def written(self, at: int, value: float) -> str:
        if not self.is_share[at] or np.isnan(value):
            return amount(value)
        return format(value, ".1%" if self._are_small else ".0%")

    def bars(self, cluster: int, count: int) -> Bars:
        """Draw a cluster's strongest traits, on a scale that all the clusters share."""
        return Bars(
            [
                (
                    self.names[at],
                    round(float(self.lengths[cluster, at]), 3),
                    self.written(at, self.means[cluster, at]),
                    self.written(at, self.overall[at]),
                )
                for at in self.strongest(cluster, count)
            ]
        )

    def figure(self) -> Figure:
        """Set the clusters side by side, on the traits that differ most."""
        k = min(len(self.means), MOST_CELLS_ACROSS)
        gaps = self.gaps[:k]
        shown = np.argsort(-np.abs(gaps).max(axis=0), kind="stable")[:MOST_CELLS_ACROSS]
        shown = shown[np.argsort(gaps.argmax(axis=0)[shown], kind="stable")]
        means = np.vstack([self.means[:k], self.overall])
        texts = [[self.written(at, value) for value in means[:, at]] for at in shown]
        heat = np.c_[self.lengths[:k, shown].T, np.zeros(len(shown))]
        titles = [f"{'Cluster ' * (k < 8)}{n + 1}" for n in range(k)]
        canvas = heat_plot(heat, texts, [self.names[at] for at in shown], [*titles, "All"])
        caption = "Means and shares by cluster: red above the whole, and blue below."
        if len(shown) < len(self.names):
            caption += f" These are the {len(shown)} that differ most, out of {len(self.names)}."
        return Figure.of("profiles", canvas, "The profiles of the clusters", caption)


def table_traits(table: Table, labels: Indices, k: int, columns: Iterable[str]) -> Traits:
    """Describe k clusters by some columns, each over the rows that have a value in it."""
    traits: list[tuple[Any, ...]] = []
    labels = labels.astype(np.intp)
    for column in columns:
        if column in table.numeric:
            values = table.values_of(column)
            weights, values = table.weights * ~np.isnan(values), np.nan_to_num(values)
            means = ratio(np.bincount(labels, weights * values, k), np.bincount(labels, weights, k))
            mean = ratio(weights @ values, weights.sum(), 0)
            deviation = np.sqrt(ratio(weights @ (values - mean) ** 2, weights.sum(), 0))
            varies = deviation > 1e-11 * abs(mean)
            traits.append((column, column, False, means, mean, deviation * varies))
        else:
            codes, levels = table.answers_to(column)
            width = len(levels) + 1
            cells = np.bincount(labels * width + codes + 1, table.weights, k * width)
            names = [f"{column}: {level}" for level in levels]
            counts = cells.reshape(k, width).astype(np.float64)
            traits += _shares(counts[:, 1:], names, [column] * len(names))
            if counts[:, 0].any():  # a lack of answers can make a cluster too
                traits += _shares(counts, [f"{column}: {NO_ANSWER}", *names], [column] * width)[:1]
    return _gathered(traits)


def count_traits(counts: Floats, columns: list[str]) -> Traits:
    """Describe clusters by their (clusters, columns) counts."""
    return _gathered(_shares(counts, columns, columns))


def _shares(counts: Floats, names: list[str], columns: list[str]) -> list[tuple[Any, ...]]:
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    overall = ratio(counts.sum(axis=0), counts.sum(), 0)
    deviations = np.sqrt(np.maximum(overall * (1 - overall), 0))
    return list(
        zip(names, columns, [True] * len(names), shares.T, overall, deviations, strict=True)
    )


def _gathered(traits: list[tuple[Any, ...]]) -> Traits:
    names, columns, is_share, means, overall, deviations = map(list, zip(*traits, strict=True))
    return Traits(
        names, columns, is_share, np.transpose(means), np.array(overall), np.array(deviations)
    )
