"""The tests of a factorial analysis allow for unequal sampling weights."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import analysis_lib as al
from analysis_lib.describe.column_profiles import number_profile

RANDOM = np.random.default_rng(0)
NOISE, WEIGHTS = RANDOM.normal(size=(300, 6)), RANDOM.lognormal(sigma=1, size=300)
EFFECTIVE = WEIGHTS.sum() ** 2 / (WEIGHTS**2).sum()
JOB, CAR = RANDOM.choice(list("abc"), 300), RANDOM.choice(list("wxyz"), 300)


def test_bartlett_and_parallel_analysis_rest_on_the_effective_size():
    found = al.pca(NOISE, weights=WEIGHTS)
    published = al.pca_from_correlations(found.correlations, EFFECTIVE)
    chi2 = -(EFFECTIVE - 1 - 17 / 6) * np.log(np.linalg.det(found.correlations))
    assert found.adequacy.chi2 == pytest.approx(chi2)
    assert found.adequacy.p_value > 0.05
    assert found.chance_eigenvalues == pytest.approx(published.chance_eigenvalues)
    assert found.rules.parallel == 0


def test_a_category_has_the_test_value_of_its_rows_on_the_axis():
    frame, weights = pd.DataFrame(NOISE).assign(job=JOB), WEIGHTS * np.where(JOB == "a", 5, 1)
    found = al.pca(frame, 2, weights, supplementary=["job"])
    by_job = number_profile(found.row_coordinates.axis_1, np.unique(JOB, False, True)[1], weights)
    assert found.supplementary.categories.test_values[:, 0] == pytest.approx(by_job.test_values)


def test_a_cross_table_has_the_p_value_of_its_people():
    weights = WEIGHTS * np.where(JOB == "a", 5, 1)
    expected = al.independence_test(np.unique(JOB, False, True)[1], CAR, weights).p_value
    for counts in (
        al.cross_table(JOB, CAR, weights),
        al.cross_table(JOB, CAR, weights).T,
        al.multiple_choice_table(JOB, pd.DataFrame({"first": CAR}), weights),
    ):
        assert al.ca(counts).independence.p_value == pytest.approx(expected)


def test_the_weight_of_a_row_of_counts_is_that_of_each_of_its_people():
    by_job = pd.Series({"a": 9.0, "b": 1.0, "c": 2.0})
    expected = al.independence_test(np.unique(JOB, False, True)[1], CAR, by_job[JOB].to_numpy())
    found = al.ca(al.cross_table(JOB, CAR), weights=by_job).independence
    assert found.p_value == pytest.approx(expected.p_value)


def test_to_give_each_answer_twice_proves_no_more():
    twice = al.multiple_choice_table(JOB, pd.DataFrame({"first": CAR, "second": CAR}))
    plain = stats.chi2_contingency(pd.crosstab(JOB, CAR))
    found = al.ca(twice).independence
    assert found.chi2 == pytest.approx(2 * plain.statistic)
    assert found.p_value == pytest.approx(plain.pvalue, rel=0.05)  # the spread is now estimated
