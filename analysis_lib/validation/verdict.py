"""What may be claimed of a typology: distinct, descriptive or unreliable."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.criteria.solutions import Solution
from analysis_lib.printing import Printable
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.valleys import Valleys

# Hennig's reading of a mean Jaccard index: stable from the first, not to be trusted under the
# second, and dissolved up to the last.
STABLE, DOUBTFUL, DISSOLVED = 0.75, 0.6, 0.5
WELL_PLACED = 0.75
"""The share of a given partition's weight that must be nearest to its own cluster."""


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Printable):
    """What became of a solution's clusters when the analysis was run again."""

    jaccards: Floats
    """(resamples, clusters): the likeness of the best match; NaN if no member was drawn."""
    halves: Floats
    """The adjusted Rand index between random halves, for each split."""
    orders: Floats
    """The adjusted Rand index with the result of each other way of breaking ties."""
    reclassified: Floats | None
    """The share of each cluster that a discriminant rule puts back, if there are coordinates."""
    consistency: Floats
    """For each row, the mean share of its cluster that stays with it; NaN if never drawn."""
    size: int
    """The most people in a resample."""

    @property
    def mean_jaccards(self) -> Floats:
        """By cluster; 0 for one so small that it was never drawn."""
        return mean_by_cluster(self.jaccards)

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        columns = {"jaccard": self.mean_jaccards, "reclassified": self.reclassified}
        return (
            f"Stability over {len(self.jaccards):,} resamples of at most {self.size:,} cases; "
            f"halves agree with an adjusted Rand index of {self.halves.mean():.2f}"
        ), pd.DataFrame(columns).dropna(axis=1, how="all").rename_axis("cluster")


def mean_by_cluster(jaccards: Floats) -> Floats:
    return ratio(np.nansum(jaccards, axis=0), np.isfinite(jaccards).sum(axis=0), 0)


def is_stable(shares: Floats, jaccards: Floats) -> bool:
    """Whether the clusters come back on the whole, and none dissolves."""
    return bool(shares @ jaccards >= STABLE and jaccards.min() > DISSOLVED)


class Verdict(NamedTuple):
    name: Literal["distinct", "descriptive", "unreliable"]
    p_value: float | None
    """Against the null models; None if there was no test."""
    is_separated: bool
    jaccard: float | None
    """The mean over clusters, by weight; None if the partition cannot be made again."""
    weak: list[int]
    """The clusters, from 0, that are not stable."""


def verdict_on(
    solution: Solution,
    weights: Floats,
    valleys: Valleys,
    evidence: Evidence | None,
    stability: Stability | None,
) -> Verdict:
    """Judge a solution. Without a test against null models, it is never called distinct."""
    if stability is None:
        fits = np.average(solution.silhouettes > 0, weights=weights) >= WELL_PLACED
        return Verdict("descriptive" if fits else "unreliable", None, False, None, [])
    p_value = evidence.p_value(solution.key) if evidence else None
    is_separated = evidence is not None and evidence.is_separated(solution.key)
    jaccards = stability.mean_jaccards
    mean, weak = float(solution.shares @ jaccards), np.flatnonzero(jaccards < STABLE).tolist()
    found = p_value, is_separated, mean, weak
    if valleys.part_all and is_separated and is_stable(solution.shares, jaccards):
        return Verdict("distinct", *found)
    return Verdict("descriptive" if mean >= DOUBTFUL else "unreliable", *found)
