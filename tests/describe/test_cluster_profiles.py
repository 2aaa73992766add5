"""The description of classes against FactoMineR's catdes, SciPy and hand calculation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis_lib.describe.column_profiles import category_profile, number_profile, typical_members
from analysis_lib.describe.profile_names import names_from_profiles

from reference import assert_close, each_case, read_data
from tabular import frame_of


def test_unequal_weights_raise_no_false_alarms():
    """Read as counts, these weights gave 16% in the analysis of variance and 11% in test values."""
    random, alarms = np.random.default_rng(0), []
    for _ in range(500):
        labels = random.integers(4, size=300)
        weights = random.lognormal(0, 0.7, 300) * (1 + (labels == 0))
        number = number_profile(random.normal(size=300), labels, weights)
        answer = category_profile(random.integers(3, size=300), 3, labels, weights)
        p_values = np.array(number.p_value), number.p_values, answer.p_values
        alarms.append([(each <= 0.05).mean() for each in p_values])
    assert np.mean(alarms, axis=0) == pytest.approx(0.05, abs=0.025)


@each_case("tables/describe_classes")
def test_catdes(case):
    frame, expected, weights = frame_of(case), case["expected"], case["params"].get("weights")
    labels, classes = pd.factorize(read_data(case["data"]["file"])[case["params"]["class_column"]])

    def check(found, wanted):
        assert_close(found, list(wanted.values()), absolute=0)

    for name, wanted in expected["eta2"].items():
        one = number_profile(frame[name], labels, weights, "sampling")
        check([one.eta2, stats.f.sf(one.f, *one.freedom)], wanted)  # R has no design effect
        if not weights:
            check([one.eta2, one.p_value], wanted)
        one = number_profile(frame[name], labels, weights, "frequency")  # as R's test values do
        for at, label in enumerate(classes):
            spreads = one.deviations[at], one.deviation
            found = one.test_values[at], one.means[at], one.mean, *spreads, one.p_values[at]
            check(found, expected["numeric"][label][name])
    for name, wanted in expected.get("chi2", {}).items():
        codes, levels = pd.factorize(frame[name])
        one = category_profile(codes, len(levels), labels, weights, "frequency")
        check([one.p_value, one.freedom], wanted)
        for at in np.ndindex(one.counts.shape):
            shares = one.cluster_in_category[at], one.category_in_cluster[at], one.overall[at[1]]
            wanted = expected["categories"][classes[at[0]]][f"{name}={levels[at[1]]}"]
            check([*shares, one.p_values[at], one.test_values[at]], wanted)


def test_anova_counts_frequencies_and_skips_missing_values():
    found = number_profile(
        [1, 2, 4, np.nan, 7, 9], [0, 0, 0, 1, 1, 1], [2, 1, 1, 5, 1, 3], "frequency"
    )
    assert_close([found.f, found.p_value], stats.f_oneway([1, 1, 2, 4], [7, 9, 9, 9]))


@pytest.mark.parametrize("counts", [[3, 1, 2, 9], [0, 5, 7, 1], [50_300, 49_700, 99_900, 100_100]])
def test_p_values_of_categories_are_hypergeometric(counts):
    law = stats.hypergeom(sum(counts), counts[0] + counts[2], counts[0] + counts[1])
    expected = 2 * min(law.cdf(counts[0] - 1), law.sf(counts[0])) + law.pmf(counts[0])
    found = category_profile([0, 1, 0, 1, -1], 2, [0, 0, 1, 1, 1], [*counts, 4], "frequency")
    assert_close(found.p_values[0, 0], expected)


def test_test_values_stay_finite_when_p_underflows():
    values = category_profile([0, 1], 2, [0, 1], [500_000, 500_000], "frequency").test_values
    assert 1000 < values[0, 0] < 1200 and values[0, 1] == -values[0, 0]


def test_typical_members_are_nearest_to_the_weighted_centre():
    found = typical_members([0.0, 4, 5, 5, 20, 3.8], [0, 0, 0, 0, 1, 0], 2, [1, 2, 1, 1, 1, 0])
    assert [rows.tolist() for rows, _ in found] == [[1, 2], [4]]
    assert_close(found[0][1], [0.4, 1.4])


def test_names_come_from_the_strongest_test_values():
    labels = np.repeat([0, 1, 2], 30)
    profiles = {
        "income": number_profile(np.array([9, 5, 1])[labels], labels),
        "region": category_profile(
            np.r_[[0] * 24, [1] * 6, [0, 1] * 15, [1] * 24, [0] * 6], 2, labels
        ),
    }
    assert names_from_profiles(3, profiles, {"region": ["north", "south"]}) == [
        "High income, region: north",
        "Near the average",
        "Low income, region: south",
    ]


def test_classes_are_named_even_when_nothing_is_distinctive():
    labels = [0, 0, 0, 1]
    profiles = {
        "constant": number_profile([0.1] * 4, labels),
        "unknown": number_profile([np.nan] * 4, labels),
        "unanswered": category_profile([-1] * 4, 2, labels),
    }
    assert names_from_profiles(2, profiles) == ["Near the average (1)", "Near the average (2)"]
