"""Bases and pairwise tests, against sums by hand and against SciPy's tests."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from analysis_lib.describe.banner import Banner, compared_shares


def yes_exceeds(yeses, sizes, weights=None, frequency=False):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    codes = np.concatenate([np.arange(n) < yes for yes, n in zip(yeses, sizes, strict=True)])
    weights = np.ones(len(labels)) if weights is None else weights
    banner = Banner(labels, weights, frequency, len(sizes))
    return compared_shares(banner.shares(codes.astype(int), 2)[1], banner.bases()).exceeds.tolist()


def test_shares_differ_from_a_z_of_1_96():
    # Against 43 of 100, 57 has z = 0.14 / sqrt(0.25 * 0.02) = 1.980, and 56 has 1.839.
    assert yes_exceeds([57, 43], [100, 100]) == [[False, True], [False, False]]
    assert yes_exceeds([56, 43], [100, 100]) == [[False, False], [False, False]]


def test_unequal_weights_shrink_the_base_and_lose_the_letter():
    # Weights of 1 and 3 in turn leave 58% and 42%, on bases of 200² / 500 = 80: z = 2.02.
    # With 1 and 9, the bases are 500² / 4100 = 61, and z = 1.77.
    assert yes_exceeds([58, 42], [100, 100], np.tile([1.0, 3.0], 100))[0][1]
    assert not yes_exceeds([58, 42], [100, 100], np.tile([1.0, 9.0], 100))[0][1]
    assert not yes_exceeds([58, 42], [100, 100], np.tile([1000.0, 9000.0], 100))[0][1]


def test_a_base_under_30_is_not_tested_unless_its_weights_are_frequencies():
    assert not yes_exceeds([29, 0], [29, 100])[0][1]
    assert yes_exceeds([30, 0], [30, 100])[0][1]
    assert yes_exceeds([10, 0], [10, 10], np.full(20, 3.0), frequency=True)[0][1]


def test_rows_without_weight_are_in_no_base():
    bases = Banner(np.array([0, 0, 0, 1]), np.array([1.0, 3.0, 0.0, 2.0]), False, 2).bases()
    assert bases.unweighted.tolist() == [3, 2, 1]
    assert bases.weighted.tolist() == [6, 4, 2]
    assert bases.effective == pytest.approx([36 / 14, 16 / 10, 1])


def test_means_differ_where_welchs_test_says_so():
    random, verdicts = np.random.default_rng(1), []
    for _ in range(60):
        labels = np.repeat([0, 1, 2], [30, 45, 200])
        values = random.normal(0.25 * labels, np.array([2.0, 1.0, 0.5])[labels])
        banner = Banner(labels, np.ones(len(labels)), False, 3)
        exceeds = banner.means(values, banner.bases()).exceeds
        for a, b in permutations(range(3), 2):
            test = stats.ttest_ind(values[labels == a], values[labels == b], equal_var=False)
            verdicts.append(test.pvalue < 0.05 and test.statistic > 0)
            assert exceeds[a, b] == verdicts[-1]
    assert 0.1 < np.mean(verdicts) < 0.5


def test_constant_clusters_differ_only_if_their_values_do():
    labels = np.repeat([0, 1, 2], 50)
    banner = Banner(labels, np.random.default_rng(1).uniform(1, 2, 150), False, 3)
    exceeds = banner.means(np.array([0.1, 0.1, 0.3])[labels], banner.bases()).exceeds
    assert np.argwhere(exceeds).tolist() == [[2, 0], [2, 1]]
