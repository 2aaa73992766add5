"""Specific MCA."""

import json

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al

from reference import each_case, read_data


@each_case("tables/mixtures", "specific_mca")
def test_specific_mca_is_factominers(case):
    frame = read_data(case["data"]["file"])[case["data"]["columns"]]
    found, expected = al.mca(frame, 3, **case["params"]), case["expected"]
    assert found.variances == pytest.approx(expected["eigenvalues"], abs=1e-6)
    rows, theirs = np.asarray(found.row_coordinates)[:5], np.array(expected["first_rows"])
    assert rows * np.sign(rows[0] * theirs[0]) == pytest.approx(theirs, abs=1e-6)


def answers():
    random = np.random.default_rng(1)
    return pd.DataFrame({x: random.choice(["a", "b", "other", None], 80) for x in "xyz"})


@pytest.mark.parametrize("passive", [["other", "y=(missing)"], {"x": ["a", "b"], "z": "Other"}])
def test_the_axes_are_those_of_the_indicator_table_without_the_passive_columns(passive):
    indicators = pd.get_dummies(answers().fillna("(missing)"), prefix_sep="=").astype(float)
    idle = (
        ["x=a", "x=b", "z=other"]
        if isinstance(passive, dict)
        else ["x=other", "y=other", "z=other", "y=(missing)"]
    )
    shares = (kept := indicators.drop(columns=idle)).mean()
    singular = np.linalg.svd((kept - shares) / np.sqrt(3 * shares * 80), compute_uv=False)
    found = al.mca(answers(), 3, passive=passive)
    assert found.eigenvalues == pytest.approx(singular[singular > 1e-9] ** 2)
    assert set(found.categories.names) == set(kept)
    stored = type(found.projection).from_dict(json.loads(json.dumps(found.projection.to_dict())))
    placed = stored.place(answers())
    assert np.allclose(placed.coordinates, found.row_coordinates) and not placed.unseen.any()


def test_a_passive_answer_that_nobody_gave_is_refused():
    with pytest.raises(al.InputError, match='Did you mean "other"'):
        al.mca(answers(), passive=["x=ohter"])
