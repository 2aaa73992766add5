"""Numeric variables one by one: their centre, spread and shape, by the conventions of SPSS.

Frequency weights give the results of repeated rows. Under sampling weights, the n of variances,
standard errors and tests is Kish's effective size.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Flags, Floats, ratio
from analysis_lib.data.cases import WeightType, are_frequencies, checked_numbers, checked_weights
from analysis_lib.data.frames import index_of
from analysis_lib.data.tables.prepare import Transform, function_values
from analysis_lib.describe.shape import Moments, moments_of, normality_of, shape_errors
from analysis_lib.printing import Printable
from analysis_lib.sampling.estimates import interval

_MARKED_SKEWNESS, _SLIGHT_SKEWNESS = 1.0, 0.5
_FEW_VALUES = 7  # the points of a rating scale, which no function makes symmetric


class Box(NamedTuple):
    """Tukey's box: its whiskers reach the last values within 1.5 box lengths of the hinges."""

    whiskers: tuple[Any, Any]
    hinges: tuple[Any, Any]
    median: Any


class Suggestion(NamedTuple):
    transform: Transform
    skewness: float
    """What is left of it; NaN for a cut into categories."""


@dataclass(frozen=True, eq=False, repr=False)
class Distribution(Printable):
    """The distinct values of a variable, in increasing order, and how often each occurs.

    For several columns at once, each figure is an array with an entry for each column.
    """

    values: Floats  # of several columns: a line for each, filled up with its last value
    counts: Floats
    """Frequencies, or sampling weights rescaled to add up to the number of rows."""
    n: Any
    """The rows that have a value and a weight, or the sum of their frequencies."""
    effective_n: Any

    @classmethod
    def of(
        cls,
        values: ArrayLike,
        weights: ArrayLike | None = None,
        weight_type: WeightType | None = None,
    ) -> Self:
        """Describe one column of numbers, as SPSS's EXAMINE does.

        Parameters
        ----------
        values : (n,) array
            NaN is left out.
        weights : (n,) array, optional
        weight_type : "sampling" or "frequency", optional
            With "frequency", a weight counts copies of its row. The default is "sampling".
        """
        numbers = checked_numbers(values, "values")
        weights = checked_weights(weights, len(numbers), index_of(values))
        return cls.of_columns(numbers[None], weights, are_frequencies(weight_type)).column(0)

    @classmethod
    def of_columns(cls, values: Floats, weights: Floats, frequency: bool) -> Self:
        """Describe (columns, rows) numbers at once, given weights that were checked."""
        if not weights.all():
            values, weights = values[:, weights > 0], weights[weights > 0]
        if not len(weights):
            values, weights = np.full((len(values), 1), np.nan), np.ones(1)
        if weights.min() < weights.max():
            order = np.argsort(values)
            values, weights = np.take_along_axis(values, order, 1), weights[order]
        else:
            values = np.sort(values)
        known = ~np.isnan(values)
        weights = weights * known
        total = weights.sum(axis=1)
        n = total if frequency else np.count_nonzero(known, axis=1)
        effective = total if frequency else ratio(total**2, np.vecdot(weights, weights), 0)
        values, weights = _pooled(values, weights)
        return cls(values, weights * ratio(n, total, 0)[:, None], n, effective.round(8))

    def column(self, place: int) -> Self:
        """Return the distribution of one of several columns."""
        kept = slice(max(int(np.count_nonzero(self.counts[place])), 1))
        sizes = self.n[place].item(), self.effective_n[place].item()
        return type(self)(self.values[place, kept], self.counts[place, kept], *sizes)

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        quartiles = {f"P{rank}": self.quantile(rank / 100) for rank in (25, 50, 75)}
        figures = {"mean": self.moments.mean, "SD": self.sd, "minimum": self.ends[0], **quartiles}
        figures |= {"maximum": self.ends[1], "skewness": self.moments.skewness}
        figures["kurtosis"] = self.moments.kurtosis
        headline = f"Distribution: n = {self.n:,.0f}; distinct values: {self._distinct:,}"
        return headline, pd.DataFrame(figures, [""], dtype=float)

    @cached_property
    def moments(self) -> Moments:
        return Moments(*map(_plain, moments_of(self.values, self.counts, self.effective_n)))

    @property
    def sd(self) -> Any:
        return self.moments.variance**0.5

    @property
    def mean_error(self) -> Any:
        return _plain(np.sqrt(ratio(self.moments.variance, self.effective_n)))

    @property
    def mean_interval(self) -> tuple[Any, Any]:
        """The 95% confidence interval, if rows were drawn one by one."""
        low, high = interval(self.moments.mean, self.mean_error, self.effective_n - 1)
        return _plain(low), _plain(high)

    @property
    def variation(self) -> Any:
        """The coefficient of variation, which means nothing where values can be negative."""
        return _plain(np.where(self.ends[0] >= 0, ratio(self.sd, self.moments.mean), np.nan))

    @property
    def ends(self) -> tuple[Any, Any]:
        return _plain(self.values[..., 0]), _plain(self.values[..., -1])

    @property
    def mode(self) -> Any:
        """The heaviest value, the lowest on ties."""
        is_heaviest = self.counts >= self.counts.max(axis=-1, keepdims=True) * (1 - TIE)
        first = is_heaviest.argmax(axis=-1, keepdims=True)
        return _plain(np.take_along_axis(self.values, first, -1)[..., 0])

    def quantile(self, share: float) -> Any:
        """Interpolate at the rank (n + 1) share."""
        return self._at_rank((self.n + 1) * share)

    @cached_property
    def box(self) -> Box:
        depth = ((self.n + 1) // 2 + 1) / 2
        low, high = self._at_rank(depth), self._at_rank(self.n + 1 - depth)
        reach = 1.5 * (high - low) * (1 + 1e-9)
        inside = self.values.copy()
        inside[self._are_beyond(low - reach, high + reach)] = np.nan
        ends = (np.fmin.reduce(inside, -1), low), (np.fmax.reduce(inside, -1), high)
        first, last = (_plain(np.where(np.isnan(end), hinge, end)) for end, hinge in ends)
        return Box((first, last), (low, high), self.quantile(0.5))

    @property
    def extreme_share(self) -> Any:
        """The share of the weight that lies beyond the whiskers."""
        beyond = self.counts.sum(axis=-1, where=self._are_beyond(*self.box.whiskers))
        return _plain(ratio(beyond, self.n))

    @property
    def normality(self) -> Any:
        """The p-value of D'Agostino and Pearson's (1973) test, on skewness and kurtosis."""
        return _plain(normality_of(self.moments, self.effective_n))

    @property
    def is_skewed(self) -> Any:
        """Whether the skewness is marked, and the values many enough for a function to mend it."""
        least = np.fmax(_MARKED_SKEWNESS, 2 * shape_errors(self.effective_n)[0])
        return _plain((np.abs(self.moments.skewness) > least) & (self._distinct > _FEW_VALUES))

    def suggestion(self) -> Suggestion | None:
        """Propose the mildest function that removes a marked skewness, or else a cut."""
        if not self.is_skewed:
            return None
        tried, lowest, skewness = [], self.ends[0], self.moments.skewness
        for method in ("root", "log", "inverse") if skewness > 0 else ("square", "cube"):
            transform: Transform = {"method": method}
            if lowest < 0 or (lowest == 0 and method in ("log", "inverse")):
                transform["shift"] = math.ceil(1 - lowest)
            changed = function_values(self.values, transform)
            left = float(moments_of(changed, self.counts, self.effective_n).skewness)
            tried.append(Suggestion(transform, left))
            if abs(left) < _SLIGHT_SKEWNESS:
                break
        best = min(tried, key=lambda each: abs(each.skewness))
        is_enough = abs(best.skewness) < min(_MARKED_SKEWNESS, abs(skewness) / 1.5)
        return best if is_enough else Suggestion({"quantiles": 5}, np.nan)

    @property
    def _distinct(self) -> Any:
        return np.count_nonzero(self.counts, axis=-1)

    def _are_beyond(self, low: Any, high: Any) -> Flags:
        return (self.values < np.expand_dims(low, -1)) | (self.values > np.expand_dims(high, -1))

    @cached_property
    def _cumulated(self) -> tuple[Floats, Floats]:
        """The counts so far, by column; and as one rising line, which one search serves."""
        so_far = np.atleast_2d(self.counts.cumsum(axis=-1))
        starts = np.arange(len(so_far)) * (so_far[:, -1].max() + 2)
        return so_far, so_far + starts[:, None]

    def _at_rank(self, rank: Any) -> Any:
        """Average the values over the one unit of weight that ends at `rank`."""
        (so_far, line), values = self._cumulated, np.atleast_2d(self.values)
        end, slack = np.reshape(np.clip(rank, 1, self.n), (-1, 1)), TIE * so_far[:, -1:]
        columns, width = np.arange(len(values))[:, None], values.shape[1]
        marks = np.hstack([end - 1 + slack, end - slack]) + (line[:, :1] - so_far[:, :1])
        first, last = (line.ravel().searchsorted(marks) - columns * width).clip(0, width - 1).T
        at = np.minimum(
            first[:, None] + np.arange((last - first).max(initial=0) + 1), last[:, None]
        )
        rises = np.diff(values[columns, at]) * (end - so_far[columns, at[:, :-1]])
        return _plain((values[columns[:, 0], first] + rises.sum(axis=1)).reshape(np.shape(self.n)))


def _pooled(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Add up the weights of equal values, in sorted lines that end in any that are missing."""
    starts = np.ones(values.shape, bool)
    np.greater(values[:, 1:], values[:, :-1], out=starts[:, 1:])
    if starts.all():
        return values, weights
    lengths, firsts = np.count_nonzero(starts, axis=1), np.flatnonzero(starts)
    places = np.arange(lengths.max())
    kept = (lengths.cumsum() - lengths)[:, None] + np.minimum(places, lengths[:, None] - 1)
    sums = np.add.reduceat(weights.ravel(), firsts)
    return values.ravel()[firsts[kept]], sums[kept] * (places < lengths[:, None])


def _plain(figures: Any) -> Any:
    """Return the figure of a single column as a plain number."""
    return figures if np.ndim(figures) else np.asarray(figures).item()
