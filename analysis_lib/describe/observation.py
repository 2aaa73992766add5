"""How much of each cluster was observed, where unobserved states were filled in."""

from dataclasses import dataclass

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.dataset import Dataset
from analysis_lib.errors import listing

MUCH = 0.25
"""A typology, or twice over a cluster, with this share of its time filled in gets a warning."""


@dataclass(frozen=True, eq=False)
class Observation:
    """Weighted shares, for each cluster and then for all cases."""

    incomplete: Floats
    dropped_out: Floats
    time_filled: Floats


def observation(dataset: Dataset, labels: Indices) -> Observation:
    imputed, weights = dataset.imputed, dataset.cases.row_weights
    assert imputed is not None

    def mean(values: np.ndarray) -> Floats:
        sums, sizes = np.bincount(labels, weights * values), np.bincount(labels, weights)
        return ratio(np.r_[sums, sums.sum()], np.r_[sizes, sizes.sum()])

    return Observation(
        mean(imputed.observed < 1), mean(imputed.dropped_out), mean(1 - imputed.observed)
    )


def filled_by_position(dataset: Dataset, labels: Indices) -> Floats:
    """Return the (clusters, positions) share of the weight whose state was filled in."""
    imputed, weights, width = (
        dataset.imputed,
        dataset.cases.row_weights,
        dataset.data.codes.shape[1],
    )
    assert imputed is not None
    masses = np.bincount(imputed.case_of_row, weights)
    of_case = np.empty(len(masses), np.intp)
    of_case[imputed.case_of_row] = labels  # rows that were read alike were filled alike
    flags = (imputed.cells[:, at // 8] >> (7 - at % 8) & 1 for at in range(width))
    sums = np.array([np.bincount(of_case, masses * each) for each in flags])
    return ratio(sums, np.bincount(of_case, masses)).T


def unobserved_warnings(dataset: Dataset, labels: Indices) -> list[str]:
    """Warn where a typology, or some clusters, rest largely on states that were filled in."""
    if dataset.imputed is None:
        return []
    *clusters, overall = observation(dataset, labels).time_filled
    advice = (
        "Study a shorter period, or set missing: {least_observed: 0.5}. If the sequences really "
        "end where they stop, set missing: {right: delete}."
    )
    if overall > MUCH:
        return [f"{overall:.0%} of the time was not observed, and was filled in. {advice}"]
    if thin := [n for n, share in enumerate(clusters, 1) if share > 2 * MUCH]:
        named = f"cluster{'s' * (len(thin) > 1)} {listing(thin, quote=False)}"
        return [f"Most of the time of {named} was not observed, and was filled in. {advice}"]
    return []
