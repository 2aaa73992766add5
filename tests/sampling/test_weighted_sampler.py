"""The weighted sampler against the definition of sampling in proportion to size."""

import numpy as np
import pytest

from analysis_lib.sampling.weighted import WeightedSampler


def test_every_unit_has_its_exact_chance_and_none_is_drawn_twice():
    # The heavy unit is certain; the other four places are shared by a weight of 40.
    weights = np.array([3.0, 9, 1, 8, 500, 7, 2, 6, 4])
    sampler, random = WeightedSampler(weights, 5), np.random.default_rng(1)
    draws = [sampler.draw(random) for _ in range(2500)]
    units = np.array([units for units, _ in draws])
    assert units.shape == (2500, 5)
    assert (np.diff(units) > 0).all()
    chances = np.minimum(weights / 10, 1)
    errors = np.sqrt(chances * (1 - chances) / 2500)
    assert (np.abs(np.bincount(units.ravel()) / 2500 - chances) <= 3.5 * errors).all()
    assert sorted(draws[0][1]) == pytest.approx([10, 10, 10, 10, 500])


@pytest.mark.parametrize("size", [1, 2, 7, 20, 59, 60, 99])
@pytest.mark.parametrize("spread", [0, 1, 12])
def test_the_size_and_the_total_are_kept_at_any_scale_of_the_weights(size, spread):
    weights = np.random.default_rng(size).lognormal(0, spread, 60)
    (units, masses), (same, _) = (
        WeightedSampler(weights * scale, size).draw_with_halves(np.random.default_rng(1))
        for scale in (1, 0.37)
    )
    assert len(set(units)) == len(units) == min(size, 60)
    assert np.array_equal(units, same)
    assert masses.sum(axis=1) == pytest.approx([weights.sum()] * 3)


def test_a_pattern_that_repeats_along_the_cases_does_not_decide_the_sample():
    units, _ = WeightedSampler(np.ones(2000), 1000).draw(np.random.default_rng(1))
    assert (units % 2).mean() == pytest.approx(0.5, abs=0.05)
