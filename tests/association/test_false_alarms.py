"""Under no link, about 5% of p-values fall below 0.05, whatever the weights are related to."""

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.association.crosstab import independence_test
from analysis_lib.association.discrepancy import discrepancy_test
from analysis_lib.association.factors import multifactor_test

DESIGNS = {
    "unrelated": lambda types, groups: 1,
    "sequences": lambda types, groups: np.where(types == 0, 4, 1),
    "covariate": lambda types, groups: np.where(groups == 0, 4, 1),
    "both": lambda types, groups: np.where(types == 0, 2, 1) * np.where(groups == 0, 3, 1),
}


def false_alarms(design, studies, n=200, permutations=100):
    """Return the share of simulated studies in which each test rejects at 5%."""
    random, rejections = np.random.default_rng(1), []
    for study in range(studies):
        types, groups = random.choice(3, (2, n), p=[0.2, 0.3, 0.5])
        codes = np.where(
            random.random((n, 4)) < 0.7, types[:, None], random.integers(3, size=(n, 4))
        )
        weights = random.lognormal(0, 0.5, n) * DESIGNS[design](types, groups)
        sequences = al.Sequences.from_codes(codes, "ABC", "1234", weights)
        distances = al.sequence_distances(sequences, "hamming")
        factors = {"group": groups.astype(str), "noise": random.normal(size=n)}
        p_values = discrepancy_test(distances, groups, permutations, study).p_values | {
            "table": independence_test(types, groups, weights).p_value,
            "factors": multifactor_test(distances, factors, permutations, study)
            .terms["group"]
            .p_value,
        }
        rejections.append([p <= 0.05 for p in p_values.values()])
    return dict(zip(p_values, np.mean(rejections, axis=0), strict=True))


@pytest.mark.parametrize("design", DESIGNS)
def test_false_alarms_are_about_five_percent(design):
    rates = false_alarms(design, 300, permutations=40)
    margin = 3 * np.sqrt(0.05 * 0.95 / 300)
    assert rates == pytest.approx(dict.fromkeys(rates, 0.05), abs=margin)
