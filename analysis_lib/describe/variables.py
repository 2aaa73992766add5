"""One numeric variable at a time: its centre, spread and shape, by the conventions of SPSS.

Frequency weights give the results of repeated rows. Under sampling weights, the n of variances,
standard errors and tests is Kish's effective size.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import TIE, Floats, first_minimum, ratio
from analysis_lib.data.cases import Cases, WeightType, checked_numbers
from analysis_lib.data.frames import index_of
from analysis_lib.data.tables.prepare import Transform, function_values
from analysis_lib.printing import Printable

_MARKED_SKEWNESS, _SLIGHT_SKEWNESS = 1.0, 0.5
_FEW_VALUES = 7  # the points of a rating scale, which no function makes symmetric
_LEAST_FOR_NORMALITY = 8


class Moments(NamedTuple):
    """Each is NaN where there are too few values to define it."""

    mean: float
    variance: float
    skewness: float
    kurtosis: float


class Box(NamedTuple):
    """Tukey's box: its whiskers reach the last values within 1.5 box lengths of the hinges."""

    whiskers: tuple[float, float]
    hinges: tuple[float, float]
    median: float


class Suggestion(NamedTuple):
    transform: Transform
    skewness: float
    """What is left of it; NaN for a cut into categories."""


@dataclass(frozen=True, eq=False, repr=False)
class Distribution(Printable):
    """The distinct values of a variable, in increasing order, and how often each occurs."""

    values: Floats
    counts: Floats
    """Frequencies, or sampling weights rescaled to add up to the number of rows."""
    n: float
    """The rows that have a value and a weight, or the sum of their frequencies."""
    effective_n: float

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
        cases = Cases.from_ranks(
            np.zeros(len(numbers), np.intp), weights, weight_type, index_of(values)
        )
        return cls.of_checked(numbers, cases.row_weights, cases.frequency)

    @classmethod
    def of_checked(cls, values: Floats, weights: Floats, frequency: bool) -> Self:
        if not (known := ~np.isnan(values) & (weights > 0)).all():
            values, weights = values[known], weights[known]
        if not len(values):
            return cls(values, weights, 0, 0)
        if weights.min() < weights.max():
            order = np.argsort(values)
            values, weights = values[order], weights[order]
        else:
            values = np.sort(values)
        total = float(weights.sum())
        n, effective = (
            (total, total) if frequency else (len(values), total**2 / (weights @ weights))
        )
        if not (differs := values[1:] != values[:-1]).all():
            starts = np.concatenate([[True], differs])
            values, weights = values[starts], np.add.reduceat(weights, np.flatnonzero(starts))
        return cls(values, weights * (n / total), n, round(float(effective), 8))

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        quartiles = {f"P{rank}": self.quantile(rank / 100) for rank in (25, 50, 75)}
        figures = {"mean": self.moments.mean, "SD": self.sd, "minimum": self.ends[0], **quartiles}
        figures |= {"maximum": self.ends[1], "skewness": self.moments.skewness}
        figures["kurtosis"] = self.moments.kurtosis
        headline = f"Distribution: n = {self.n:,.0f}; distinct values: {len(self.values):,}"
        return headline, pd.DataFrame(figures, [""], dtype=float)

    @cached_property
    def moments(self) -> Moments:
        return _moments(self.values, self.counts, self.effective_n)

    @property
    def sd(self) -> float:
        return math.sqrt(self.moments.variance)

    @property
    def mean_error(self) -> float:
        return math.sqrt(self.moments.variance / self.effective_n) if self.n else np.nan

    @property
    def mean_interval(self) -> tuple[float, float]:
        """The 95% confidence interval, if rows were drawn one by one."""
        from scipy.special import stdtrit

        margin = float(stdtrit(self.effective_n - 1, 0.975)) * self.mean_error
        return self.moments.mean - margin, self.moments.mean + margin

    @property
    def variation(self) -> float:
        """The coefficient of variation, which means nothing where values can be negative."""
        return float(ratio(self.sd, self.moments.mean)) if self.ends[0] >= 0 else np.nan

    @property
    def ends(self) -> tuple[float, float]:
        return (float(self.values[0]), float(self.values[-1])) if self.n else (np.nan, np.nan)

    @property
    def mode(self) -> float:
        """The heaviest value, the lowest on ties."""
        return float(self.values[first_minimum(-self.counts)]) if self.n else np.nan

    def quantile(self, share: float) -> float:
        """Interpolate at the rank (n + 1) share."""
        return self._at_rank((self.n + 1) * share)

    @cached_property
    def box(self) -> Box:
        depth = ((self.n + 1) // 2 + 1) / 2
        low, high = self._at_rank(depth), self._at_rank(self.n + 1 - depth)
        reach = 1.5 * (high - low) * (1 + 1e-9)
        first = self.values.searchsorted(low - reach)
        inside = self.values[first : self.values.searchsorted(high + reach, "right")]
        whiskers = (float(inside[0]), float(inside[-1])) if len(inside) else (low, high)
        return Box(whiskers, (low, high), self.quantile(0.5))

    @property
    def extreme_share(self) -> float:
        """The share of the weight that lies beyond the whiskers."""
        low, high = self.box.whiskers
        beyond = self.counts[(self.values < low) | (self.values > high)]
        return float(beyond.sum() / self.n) if self.n else np.nan

    @property
    def normality(self) -> float:
        """The p-value of D'Agostino and Pearson's (1973) test, on skewness and kurtosis."""
        n, (_, _, skewness, kurtosis) = self.effective_n, self.moments
        if n < _LEAST_FOR_NORMALITY or math.isnan(kurtosis):
            return np.nan
        errors = shape_errors(n)
        scores = _skewness_score(skewness / errors[0], n), _kurtosis_score(kurtosis / errors[1], n)
        return math.exp(-(scores[0] ** 2 + scores[1] ** 2) / 2)

    def suggestion(self) -> Suggestion | None:
        """Propose the mildest function that removes a marked skewness, or else a cut."""
        skewness, n = self.moments.skewness, self.effective_n
        is_marked = abs(skewness) > max(_MARKED_SKEWNESS, 2 * shape_errors(n)[0])
        if not is_marked or len(self.values) <= _FEW_VALUES:
            return None
        tried, lowest = [], self.ends[0]
        for method in ("root", "log", "inverse") if skewness > 0 else ("square", "cube"):
            transform: Transform = {"method": method}
            if lowest < 0 or (lowest == 0 and method in ("log", "inverse")):
                transform["shift"] = math.ceil(1 - lowest)
            left = _moments(function_values(self.values, transform), self.counts, n).skewness
            tried.append(Suggestion(transform, left))
            if abs(left) < _SLIGHT_SKEWNESS:
                break
        best = min(tried, key=lambda each: abs(each.skewness))
        is_enough = abs(best.skewness) < min(_MARKED_SKEWNESS, abs(skewness) / 1.5)
        return best if is_enough else Suggestion({"quantiles": 5}, np.nan)

    @cached_property
    def _cumulated(self) -> Any:
        """The counts so far, and the values, as views that give plain floats: these are quicker."""
        return np.cumsum(self.counts).data, self.values.astype(np.float64, copy=False).data

    def _at_rank(self, rank: float) -> float:
        """Average the values over the one unit of weight that ends at `rank`."""
        if not self.n:
            return np.nan
        end, slack, (so_far, values) = min(max(rank, 1), self.n), TIE * self.n, self._cumulated
        first = bisect_left(so_far, end - 1 + slack, 0, len(values) - 1)
        found = values[first]
        for at in range(first, bisect_left(so_far, end - slack, first, len(values) - 1)):
            found += (values[at + 1] - values[at]) * (end - so_far[at])
        return float(found)


def shape_errors(n: float) -> tuple[float, float]:
    """Return the standard errors of skewness and of kurtosis in n normal values."""
    skewness = math.sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3))) if n > 2 else np.nan
    factor = math.sqrt((n**2 - 1) / ((n - 3) * (n + 5))) if n > 3 else np.nan
    return skewness, 2 * skewness * factor


def _moments(values: Floats, counts: Floats, n: float) -> Moments:
    if len(values) < 2 or n <= 1:
        return Moments(values[0] if len(values) else np.nan, 0 if n > 1 else np.nan, np.nan, np.nan)
    total = float(counts.sum())
    mean = float(counts @ values / total)
    scale = float(abs(values[-1] - values[0]))  # keeps fourth powers within range
    gaps = (values - mean) / scale
    squares = gaps * gaps
    second, weighted = float(counts @ squares / total), counts * squares
    third = float(weighted @ gaps / total / second**1.5)
    fourth = float(weighted @ squares / total / second**2)
    return Moments(
        mean,
        second * scale * scale * n / (n - 1),
        third * math.sqrt(n * (n - 1)) / (n - 2) if n > 2 else np.nan,
        ((n + 1) * (fourth - 3) + 6) * (n - 1) / ((n - 2) * (n - 3)) if n > 3 else np.nan,
    )


def _skewness_score(standardised: float, n: float) -> float:
    """Bring a skewness, in standard errors, to a normal score (D'Agostino 1970)."""
    beta = 3 * (n**2 + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    spread = math.sqrt(2 * (beta - 1)) - 1
    return math.asinh(standardised * math.sqrt((spread - 1) / 2)) / math.sqrt(math.log(spread) / 2)


def _kurtosis_score(standardised: float, n: float) -> float:
    """Bring a kurtosis, in standard errors, to a normal score (Anscombe and Glynn 1983)."""
    skew = 6 * (n**2 - 5 * n + 2) / ((n + 7) * (n + 9))
    skew *= math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    df = 6 + 8 / skew * (2 / skew + math.sqrt(1 + 4 / skew**2))
    if (base := 1 + standardised * math.sqrt(2 / (df - 4))) <= 0:
        return -math.inf  # flatter than the approximation reaches
    return (1 - 2 / (9 * df) - math.cbrt((1 - 2 / df) / base)) / math.sqrt(2 / (9 * df))
