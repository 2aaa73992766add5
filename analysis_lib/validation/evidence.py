"""How the solutions of a sweep compare with those found in data without types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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
CLEAR_GAP = 3.5
"""In standard deviations: the most that a one-humped population shows when it is cut in two."""
FEWEST_MEMBERS = 10
"""Between smaller clusters, chance alone often leaves such a gap."""


class Band(NamedTuple):
    """An observed value, and the mean and the middle 90% of those of a null model."""

    observed: float
    mean: float
    low: float
    high: float


class Comparison(NamedTuple):
    """One solution against one null model."""

    silhouette: Band
    gap: Band
    smallest: Band
    """The people in the smallest cluster."""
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
    """(samples, solutions, 3): ASWw, narrowest gap and least weight; NaN if it was not found."""
    nulls: dict[str, Floats]
    """By null model, (draws, solutions, 3)."""
    deciding: list[str]
    """The null models that a solution must beat."""
    size: int
    """The people in each sample and in each draw."""
    population: int
    has_answers: bool = False
    """Whether some columns take few values, so that a split by one of them leaves a gap."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        nulls = {x: np.concatenate([part.nulls[x] for part in parts]) for x in parts[0].nulls}
        return replace(parts[0], observed=np.concatenate([x.observed for x in parts]), nulls=nulls)

    @property
    def draws(self) -> int:
        return len(self.nulls[self.deciding[0]])

    @property
    def is_sampled(self) -> bool:
        return self.size < self.population

    @cached_property
    def comparisons(self) -> dict[str, dict[Key, Comparison]]:
        """By null model, the solutions that were found both in the data and in enough draws."""
        return {name: self._compared(draws) for name, draws in self.nulls.items()}

    def decisive(self, key: Key) -> dict[str, Comparison]:
        """Compare a solution with each deciding model; or with none, if one of them is lacking."""
        if all(key in self.comparisons[name] for name in self.deciding):
            return {name: self.comparisons[name][key] for name in self.deciding}
        return {}

    def p_value(self, key: Key) -> float | None:
        """Return the largest p-value among the deciding models, since all must be beaten."""
        return max((each.p_value for each in self.decisive(key).values()), default=None)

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

    def is_clear_cut(self, key: Key) -> bool:
        """Whether even the two closest clusters have a real gap between them."""
        comparisons = self.decisive(key).values()
        return bool(comparisons) and all(
            each.gap.observed > max(CLEAR_GAP, each.gap.high)
            and round(each.smallest.observed) >= FEWEST_MEMBERS
            for each in comparisons
        )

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

    def _compared(self, draws: Floats) -> dict[Key, Comparison]:
        """Westfall and Young's max-T test: each draw is judged by its best solution."""
        usable = np.isfinite(self.observed[..., 0]).any(axis=0)
        usable &= np.isfinite(draws[..., 0]).sum(axis=0) >= FEWEST_DRAWS
        if not usable.any():
            return {}
        draws = draws[np.isfinite(draws[:, usable, 0]).any(axis=1)][:, usable]
        observed = np.nanmedian(self.observed[:, usable], axis=0)
        # The data count as one more draw in the standardising, which keeps the test exact.
        widths = np.vstack([observed[:, 0], draws[..., 0]]).round(10)
        spreads = np.nanstd(widths, axis=0).round(10)
        scores = ratio(widths - np.nanmean(widths, axis=0), spreads, undefined=0)
        reached = np.nanmax(scores[1:], axis=1)[:, None] >= scores[0] - 1e-9
        p_values = (1 + reached.sum(axis=0)) / len(scores)
        ends = np.nanquantile(draws, [LEVEL, 1 - LEVEL], axis=0)
        bands = np.stack([observed, np.nanmean(draws, axis=0), *ends], axis=-1).tolist()
        return {
            self.keys[at]: Comparison(Band(*silhouette), Band(*gap), Band(*least), float(p_value))
            for at, (silhouette, gap, least), p_value in zip(
                np.flatnonzero(usable), bands, p_values, strict=True
            )
        }
