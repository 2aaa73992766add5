"""Counts that were crossed from weighted people are not taken for so many people."""

import pandas as pd
import pytest
from scipy import stats

import analysis_lib as al

CELLS = {"ax": 12, "ay": 6, "bx": 6, "by": 12, "cx": 9, "cy": 9}
PEOPLE = pd.DataFrame(
    [[*cell, weight] for cell, n in CELLS.items() for weight in [1, 1, 7] * (n // 3)],
    columns=["job", "car", "weight"],
)


@pytest.fixture(scope="module")
def results():
    keys = {"rows": "job", "columns": ["car"], "weights": "weight", "k": 2, "validation": False}
    return al.run(PEOPLE, kind="contingency", **keys)


def test_the_test_of_independence_allows_for_the_weights(results):
    # By hand: chi-square is 4, and weights of 1, 1 and 7 have a design effect of 3 * 51 / 81.
    test = results.table("independence").iloc[0]
    assert [test["χ²"], test["p-value"]] == pytest.approx([4, stats.chi2.sf(4 * 81 / 153, 2)])


def test_they_have_no_safe_export(results, tmp_path):
    with pytest.raises(al.InputError, match="may be a single person"):
        results.save_safe(tmp_path)
    assert not list(tmp_path.iterdir())
