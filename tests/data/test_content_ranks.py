"""Ranks of rows against Python's own order of tuples."""

import numpy as np
import pytest

from analysis_lib.data.cases import content_ranks

VALUES = {
    "codes": np.array([-1, 0, 1, 5], np.int16),
    "flags": np.array([False, True]),
    "bytes": np.array([0, 255], np.uint8),
    "wide": np.array([-(2**63), -1, 0, 2**63 - 1]),
    "large": np.array([0, 10**9, 10**9 + 1]),
    "floats": np.array([-np.inf, -2.5, -0.0, 0.0, 1e-300, 3]),
    "many floats": np.random.default_rng(0).normal(size=5000),
}


@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
@pytest.mark.parametrize("shape", [(1, 3), (300, 1), (300, 4), (300, 150)])
def test_ranks_follow_the_order_of_tuples(values, shape):
    generator = np.random.default_rng(1)
    rows = generator.choice(values, shape)
    for row in range(1, len(rows), 2):  # shared beginnings of every length
        length = generator.integers(shape[1] + 1)
        rows[row, :length] = rows[generator.integers(row), :length]
    tuples = list(map(tuple, rows.tolist()))
    ordered = sorted(set(tuples))
    assert content_ranks(rows).tolist() == [ordered.index(row) for row in tuples]


def test_missing_values_are_equal_and_come_last():
    rows = np.array([[np.nan, 2], [1, np.nan], [np.nan, 1], [1, np.nan], [1, 7]])
    assert content_ranks(rows).tolist() == [3, 1, 2, 1, 0]
