"""Sampling weights that add up to a population give the figures of weights with a mean of 1."""

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.criteria.sampled import estimate
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.distances.space import Space

from reference import assert_close

FRAME = simulate_careers(120, months=20, detours=2)
LABELS = np.arange(120) % 3


def estimated(d):
    return estimate(d.cases, Space.of_distances(d).measure, [LABELS], size=30)[0].indices


FIGURES = {
    "quality": lambda s, d: list(al.quality(d, LABELS).values()),
    "ranks": lambda s, d: [al.lerman(d, LABELS), al.de_la_vega(d, LABELS)],
    "estimates": lambda s, d: list(estimated(d).values()),
    "silhouettes": lambda s, d: al.silhouettes(d, LABELS, "ASW"),
    "cohesion": lambda s, d: al.cohesion(d, d.cases.of_row % 3).values,
    "curves": lambda s, d: al.lerman_curves(d).values["ward"],
    "groups": lambda s, d: list(al.discrepancy_test(d, FRAME.region, 0).statistics.values()),
    "anova": lambda s, d: list(al.discrepancy_test(d, FRAME.region, 0).anova.values()),
    "factors": lambda s, d: al.multifactor_test(d, FRAME[["sex", "region"]], 50).total,
    "link": lambda s, d: al.link_kept(d, [LABELS], FRAME.region).bic,
    "positions": lambda s, d: al.discrepancy_by_position(s, FRAME.sex).statistics["F"],
}


@pytest.mark.parametrize("name", FIGURES)
def test_sampling_weights_count_one_case_a_row_at_any_scale(name):
    def figures(mean):
        weights = FRAME.weight * mean / FRAME.weight.mean()
        sequences = al.Sequences.from_wide(FRAME.loc[:, "m1":], weights)
        return np.array(FIGURES[name](sequences, al.sequence_distances(sequences, "lcs")))

    plain = figures(1)
    assert np.isfinite(plain).any()
    assert_close(figures(1000), plain)
    assert_close(figures(0.001), plain)
