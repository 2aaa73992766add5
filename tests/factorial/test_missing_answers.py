"""Missing answers that count as the average answer."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.distances.table_space import table_space
from analysis_lib.settings.tables import TableSettings


def broken_off_survey():
    """Four types of people, one in twenty of whom stop before the last five questions."""
    random = np.random.default_rng(1)
    types, favourites = random.integers(4, size=400), random.integers(3, size=(4, 15))
    is_faithful = random.random((400, 15)) < 0.7
    codes = np.where(is_faithful, favourites[types], random.integers(3, size=(400, 15)))
    frame = pd.DataFrame(np.array(list("abc"))[codes]).add_prefix("q")
    frame.iloc[:20, 10:] = None
    return frame, types


def test_the_axes_are_those_of_the_indicator_table_filled_with_shares():
    frame = broken_off_survey()[0]
    blocks = [pd.get_dummies(x, prefix=name, dtype=float)[x.notna()] for name, x in frame.items()]
    filled = pd.concat([x.reindex(frame.index).fillna(x.mean()) for x in blocks], axis=1)
    found, expected = al.mca(frame, 3, missing="average"), al.ca(filled, 3)
    np.testing.assert_allclose(found.eigenvalues, expected.eigenvalues)
    np.testing.assert_allclose(abs(found.row_coordinates), abs(expected.row_coordinates))
    owners = np.arange(45) // 3
    between = (expected.covariances[owners[:, None] != owners] ** 2).sum() * 15 / 14
    assert found.greenacre_shares == pytest.approx(found.adjusted_eigenvalues / between)


def test_by_default_people_who_broke_off_stay_with_their_types():
    frame, types = broken_off_survey()
    settings = TableSettings(kind="table", path="", columns=list(frame))
    distance = settings.completed(settings.distance_variants()[0])[0]
    points = table_space(al.Table.from_frame(frame), **distance.options).points
    crossed = pd.crosstab(al.kmeans(points, 4).labels, types).to_numpy()
    assert crossed.max(axis=1).sum() > 0.95 * len(frame)


def test_an_empty_box_to_tick_stays_an_answer():
    frame = pd.DataFrame({"ticked": ["x", None] * 3, "pet": ["cat", "dog", None] * 2})
    names = al.mca(frame, missing="average").categories.names
    assert names == ("ticked=x", "ticked=(missing)", "pet=cat", "pet=dog")
