"""How the solutions of a sweep compare with those found in data without types."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import comb
from typing import Any, NamedTuple, Self

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.printing import Printable

Key = tuple[str, str, int]
"""A solution's distance, algorithm and k."""

SAMPLE_SIZE = 500
LEVEL = 0.05
FEWEST_DRAWS = 19
"""With fewer, no p-value reaches the level."""
VALLEY_LEVEL = 0.005
"""The share of the level that valleys may use by themselves; the stopped draws use 0.043."""
EARLY_DRAWS, DRAWS = 39, 99
"""Unless their number is given, draws end at the first if none came near, and else by the last."""


class Band(NamedTuple):
    """An observed value, and the mean and the middle 90% of those of a null model."""

    observed: float
    mean: float
    low: float
    high: float


class Comparison(NamedTuple):
    """One solution against one null model."""

    silhouette: Band
    p_value: float
    """How often the best solution of the whole sweep stands out as much in data without types."""

    @property
    def excess(self) -> float:
        return self.silhouette.observed - self.silhouette.mean


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Printable):
    """How far apart each solution's clusters are, in the data and in data without types."""

    keys: list[Key]
    """Each solution's distance, algorithm and k."""
    observed: Floats
    """(samples, solutions): the ASWw; NaN if the solution was not found."""
    nulls: dict[str, Floats]
    """By null model, (draws, solutions)."""
    deciding: list[str]
    """The null models that a solution must beat."""
    size: int
    """The people in each sample and in each draw."""
    population: int
    is_sequential: bool = False
    """Whether the draws of the deciding models stopped as soon as the answer was known."""
    proven: Sequence[Key] = ()
    """Solutions of measurements whose valleys are too deep for chance, whatever their ASWw."""
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    """For each distance that was not run itself, the almost equal one whose figures it has."""

    def shared(self, stand_ins: Mapping[str, str]) -> Self:
        """Give further distances the figures of their stand-ins. No maximum changes by that."""
        added = {name: other for name, other in stand_ins.items() if name != other}
        places = {key: at for at, key in enumerate(self.keys)}
        for name, other in added.items():
            places |= {(name, *x[1:]): at for at, x in enumerate(self.keys) if x[0] == other}
        columns = list(places.values())
        nulls = {name: draws[:, columns] for name, draws in self.nulls.items()}
        observed = self.observed[:, columns]
        return replace(self, keys=list(places), observed=observed, nulls=nulls, stand_ins=added)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        nulls = {x: np.concatenate([part.nulls[x] for part in parts]) for x in parts[0].nulls}
        return replace(parts[0], observed=np.concatenate([x.observed for x in parts]), nulls=nulls)

    @property
    def draws(self) -> int:
        """The most datasets that were drawn from a deciding model."""
        return max(len(self.nulls[name]) for name in self.deciding)

    @property
    def is_sampled(self) -> bool:
        return self.size < self.population

    @cached_property
    def comparisons(self) -> dict[str, dict[Key, Comparison]]:
        """By null model, the solutions that were found both in the data and in enough draws."""
        return {name: self._compared(name) for name in self.nulls}

    def decisive(self, key: Key) -> dict[str, Comparison]:
        """Compare a solution with each deciding model; or with none, if one of them is lacking."""
        if all(key in self.comparisons[name] for name in self.deciding):
            return {name: self.comparisons[name][key] for name in self.deciding}
        return {}

    def p_value(self, key: Key) -> float | None:
        """Return the largest p-value among the deciding models, since all must be beaten."""
        if self.rests_on_valleys(key):
            return VALLEY_LEVEL
        return max((each.p_value for each in self.decisive(key).values()), default=None)

    def rests_on_valleys(self, key: Key) -> bool:
        """Whether a solution beats chance by its valleys alone, as long, parallel clusters do."""
        return key in self.proven and any(x.p_value > LEVEL for x in self.decisive(key).values())

    def is_separated(self, key: Key) -> bool:
        """Whether a solution beats every deciding model, at the level of 5%."""
        return (self.p_value(key) or 1) <= LEVEL

    @cached_property
    def chance(self) -> dict[tuple[str, int], float]:
        """By distance and k, the mean ASWw of the best algorithm under the hardest deciding model.

        Algorithms share it, so that none gains from doing badly on data without types.
        """
        means: dict[tuple[str, int], float] = {}
        for name in self.deciding:
            for (distance, _, k), each in self.comparisons[name].items():
                means[distance, k] = max(each.silhouette.mean, means.get((distance, k), -1))
        return means

    def undecided(self, name: str, keys: Iterable[Key]) -> list[Key]:
        """List the solutions for which further draws from a model could change the verdict.

        A solution fails once too many draws have matched it (Besag and Clifford 1991).
        """
        count, matches = len(self.nulls[name]), self._matches(name)
        return [
            key
            for key in keys
            if key in matches
            and (matches[key] + 1) / (DRAWS + 1) <= LEVEL
            and (matches[key] or count < EARLY_DRAWS)
        ]

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        rows = [
            (name, *key, each.silhouette.observed, each.silhouette.mean, each.p_value)
            for name, comparisons in self.comparisons.items()
            for key, each in comparisons.items()
        ]
        names = ["null", "distance", "algorithm", "k"]
        frame = pd.DataFrame(rows, columns=[*names, "ASWw", "null_mean", "p_value"])
        headline = f"{self.draws:,} draws of {self.size:,} cases from each null model"
        return headline, frame.set_index(names)

    def _compared(self, name: str) -> dict[Key, Comparison]:
        draws, found = self.nulls[name], {}
        count = int(np.isfinite(draws).any(axis=1).sum())
        could_stop = self.is_sequential and name in self.deciding and count > EARLY_DRAWS
        for key, matches in self._matches(name).items():
            at = self.keys.index(key)
            seen, drawn = (x[np.isfinite(x)] for x in (self.observed[:, at], draws[:, at]))
            ends = np.quantile(drawn, [LEVEL, 1 - LEVEL]).tolist()
            band = Band(float(np.median(seen)), float(drawn.mean()), *ends)
            found[key] = Comparison(band, monte_carlo_p(matches, count, could_stop))
        return found

    def _matches(self, name: str) -> dict[Key, int]:
        """Count the draws whose best solution stands out as much (Westfall and Young's max-T)."""
        draws = self.nulls[name]
        usable = np.isfinite(self.observed).any(axis=0)
        usable &= np.isfinite(draws).sum(axis=0) >= FEWEST_DRAWS
        if not usable.any():
            return {}
        draws = draws[np.isfinite(draws[:, usable]).any(axis=1)][:, usable]
        # The data count as one more draw in the standardising, which keeps the test exact.
        widths = np.vstack([np.nanmedian(self.observed[:, usable], axis=0), draws]).round(10)
        spreads = np.nanstd(widths, axis=0).round(10)
        scores = ratio(widths - np.nanmean(widths, axis=0), spreads, undefined=0)
        reached = np.nanmax(scores[1:], axis=1)[:, None] >= scores[0] - 1e-9
        keys = [self.keys[at] for at in np.flatnonzero(usable)]
        return dict(zip(keys, reached.sum(axis=0).tolist(), strict=True))


def monte_carlo_p(matches: int, draws: int, could_stop: bool) -> float:
    """Return the chance of so few matches, or of none in the early draws if that ends the test."""
    more = range(matches + 1, draws + 1) if could_stop else ()
    lucky = sum(comb(draws - EARLY_DRAWS, count) / comb(draws, count) for count in more)
    return (1 + matches + lucky) / (draws + 1)
