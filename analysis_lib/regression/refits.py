"""Intervals that allow for the typology having been estimated from the same sample.

The cases are split into random halves, and each half is clustered from scratch. The models are
fitted to it twice, with its own clusters and with the original ones; how much more the first
estimates differ between the halves is the typology's part of the error. That part is added to the
usual variance, which knows the design better than halves do.

Two halves are independent samples of the population. A bootstrap resample is not: it adds its own
accidents to the sample's, and so overstates that part about twofold where classes overlap.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.clustering.agreement import jaccards, overlaps
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import Cases, content_ranks
from analysis_lib.data.covariates import CodedCovariate
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError
from analysis_lib.regression.model import Model
from analysis_lib.regression.results import FEWEST_REFITS, Refits, Regression
from analysis_lib.regression.sample import Sample
from analysis_lib.validation.resampling import Drawn, Population, stream

_SMALLER = 4  # times: the second size of half, which shows how fast the clusters settle


@dataclass(frozen=True, eq=False)
class Reclustering:
    """Data, with the distance and the algorithm that gave their typology."""

    data: Any
    space_of: Callable[[Any], Space]
    cluster: Callable[[Space, list[int]], Partitions]
    size: int
    """The most cases that are clustered at once."""
    seed: int = 1

    def labels_of(self, drawn: Drawn, k: int) -> Indices | None:
        """Cluster some cases from scratch, if they can be parted into k clusters."""
        try:
            labels = self.cluster(self.space_of(drawn.of(self.data)), [k]).labels[-1]
        except InputError:
            return None
        return labels if labels.max() + 1 == k else None


def matched(own: Indices, found: Indices, weights: Floats, k: int) -> Indices:
    """Renumber new clusters as the k original ones, one to one, for the most Jaccard overlap."""
    originals, new = linear_sum_assignment(jaccards(overlaps(own, found, weights, k)), True)
    return originals[np.argsort(new)][found]


def population_of(
    cases: Cases, sample: Sample | None, known: Sequence[CodedCovariate]
) -> Population:
    """Line the cases up by all that is known of them, so that row order decides no draw."""
    weights = np.unique(cases.row_weights, return_inverse=True)[1] * (not cases.frequency)
    ranks = content_ranks(np.column_stack([cases.of_row, weights, *(x.codes for x in known)]))
    design = sample.design.strata_and_units(sample.places) if sample and sample.design else ()
    return Population(Cases(ranks, cases.row_weights, cases.frequency), *design)


class _Half(NamedTuple):
    moved: float
    """The share of its weight that changed cluster."""
    estimates: list[Floats]
    """By model: (2, estimates), with the original clusters and with its own."""


def refitted(
    models: Sequence[Model],
    labels: Indices,
    population: Population,
    again: Reclustering,
    count: int,
) -> tuple[list[Regression], Refits]:
    """Give the results of some fitted models their `refit_low` and `refit_high`."""
    k, size = int(labels.max()) + 1, min(again.size, population.size // 2)

    def refit(drawn: Drawn, models: Sequence[Model]) -> _Half | None:
        if (found := again.labels_of(drawn, k)) is None:
            return None
        own = labels[drawn.rows]
        new = matched(own, found, drawn.weights, k)
        estimates = [np.array([x.refit(*drawn, which) for which in (own, new)]) for x in models]
        return _Half(drawn.weights @ (own != new) / len(own), estimates)

    def splits(numbers: range, size: int, models: Sequence[Model]) -> list[list[Any]]:
        def split(number: int) -> list[_Half | None]:
            halves = population.halves(2 * size, stream(again.seed, "halves", number))
            return [refit(half, models) for half in halves]

        return [pair for pair in in_parallel(split, numbers) if all(pair)]

    def moved(pairs: list[list[_Half]]) -> float:
        return float(np.mean([half.moved for pair in pairs for half in pair]))

    pairs = splits(range(tried := -(-count // 2)), size, models)
    refits = Refits(2 * tried, 2 * len(pairs), size, population.size, np.nan, np.nan)
    if not refits.is_enough:
        return [each.result for each in models], refits
    rate, small = 0.5, size // _SMALLER
    if small >= k and moved(pairs) and (few := splits(range(tried, tried * 5 // 4), small, [])):
        # A part of the sample strays from the whole by a variance of 1 / part - 1 / whole.
        strays = (population.size / small - 1) / (population.size / size - 1)
        rate = min(float(np.log(max(moved(few) / moved(pairs), 1)) / np.log(strays)), 0.5)
    growth, results = (population.size / size) ** (1 - 2 * rate), []
    for at, model in enumerate(models):
        gaps = np.array([one.estimates[at] - other.estimates[at] for one, other in pairs])
        results.append(model.with_refit_errors(_errors(model, gaps, growth)))
    return results, replace(refits, moved=moved(pairs), rate=rate)


def _errors(model: Model, gaps: Floats, growth: float) -> Floats:
    """Return standard errors from the (splits, 2, estimates) differences between halves.

    `growth` is how much the typology's part gains on the usual one, from a half to the data.
    """
    usual = np.array([x.std_error for x in (*model.result.effects, *model.result.means)]) ** 2
    gaps = gaps[np.isfinite(gaps).all(axis=(1, 2))]
    if 2 * len(gaps) < FEWEST_REFITS:
        return np.full(len(usual), np.nan)
    fixed, free = (gaps**2).mean(axis=0)
    # This brings halves to the size of the data, and to what the design knows of them.
    scales = ratio(usual, fixed)
    scale = np.median(scales[np.isfinite(scales)]) if np.isfinite(scales).any() else 1 / 4
    return np.sqrt(usual + np.maximum(free - fixed, 0) * scale * growth)
