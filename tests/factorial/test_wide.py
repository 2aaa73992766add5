"""Tables with far more columns than rows take other routes, to the same figures."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.clustering.mixtures.variables import _steps
from analysis_lib.describe import pairs
from analysis_lib.validation import table_nulls


def _frame(rows, numbers, questions=0):
    random = np.random.default_rng(3)
    values = random.normal(size=(rows, 3)) @ random.normal(size=(3, numbers + questions))
    frame = pd.DataFrame(values + random.normal(size=values.shape)).add_prefix("v")
    for name in frame.columns[numbers:]:
        frame[name] = pd.qcut(frame[name], 3, labels=list("abc"))
    return frame


def test_the_columns_lie_where_they_do_when_every_row_is_repeated():
    frame = _frame(12, 10, 10)
    wide, long = (
        al.famd(each, 3, supplementary=["v0", "v19"])
        for each in (frame, pd.concat([frame] * 5, ignore_index=True))
    )
    for points in (
        lambda x: x.variables,
        lambda x: x.categories,
        lambda x: x.supplementary.variables,
        lambda x: x.supplementary.categories,
    ):
        assert points(wide).coordinates == pytest.approx(points(long).coordinates)
        assert points(wide).cos2 == pytest.approx(points(long).cos2)
    assert "covariances" not in vars(wide)


def test_the_strongest_pairs_are_found_a_few_columns_at_a_time(monkeypatch):
    monkeypatch.setattr(pairs, "_PAIRS_AT_ONCE", 200)
    frame = _frame(30, 40)
    frame.iloc[:4, 20:25] = np.nan
    first, second, found = pairs.strongest_correlations(al.Table.from_frame(frame), 25)
    expected = frame.corr().to_numpy()
    sizes = np.sort(np.abs(expected[np.triu_indices(40, 1)]))[::-1]
    assert np.abs(found.r) == pytest.approx(sizes[:25])
    assert found.r == pytest.approx(expected[first, second])
    both = frame.iloc[:, [first[-1], second[-1]]].dropna().to_numpy()
    assert [found.slopes[-1], found.intercepts[-1]] == pytest.approx(np.polyfit(*both.T, 1))


def test_the_links_of_questions_are_those_of_the_repeated_rows(monkeypatch):
    monkeypatch.setattr(pairs, "_PAIRS_AT_ONCE", 400)
    frame = _frame(15, 0, 20)
    wide, long = (
        pairs.cramers_vs(al.Table.from_frame(each), list(frame))
        for each in (frame, pd.concat([frame] * 5, ignore_index=True))
    )
    assert wide == pytest.approx(long)


def test_the_null_model_draws_the_numbers_that_the_whole_matrix_would(monkeypatch):
    table = al.Table.from_frame(_frame(20, 60))
    whole = table_nulls.unimodal(table)(np.random.default_rng(1))
    monkeypatch.setattr(table_nulls, "_MOST_CORRELATED", 0)
    thin = table_nulls.unimodal(table)(np.random.default_rng(1))
    assert thin.numbers == pytest.approx(whole.numbers)


def test_the_step_of_a_column_is_the_median_gap_to_the_nearest_other_value():
    nan = np.nan
    columns = np.array([[0, 0, 1, 5, 9], [7, nan, 0, 3, 8], [2, 2, nan, 2, 2], [nan] * 5])
    # By hand, the gaps are 1, 1, 1, 4, 4 and 1, 3, 3, 1.
    assert _steps(columns).tolist() == [1, 2, 0, 0]
