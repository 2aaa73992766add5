"""Weights are sampling weights unless declared, and their scale then decides nothing."""

import numpy as np
import pytest

import analysis_lib as al


def test_whole_weights_are_not_taken_for_frequencies():
    random = np.random.default_rng(0)
    labels, sex = random.integers(3, size=60), random.integers(2, size=60)
    weights = random.integers(500, 1501, size=60)
    found = al.independence_test(labels, sex, weights)
    assert found.test == "Rao-Scott"
    assert found.p_value > 0.05  # the two were drawn apart
    assert found.p_value == pytest.approx(al.independence_test(labels, sex, weights / 999).p_value)
    assert al.independence_test(labels, sex, weights, weight_type="frequency").p_value < 1e-20
