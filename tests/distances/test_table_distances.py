"""Distances between the rows of tables, against R, SciPy and hand calculation."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import analysis_lib as al
from analysis_lib.distances.table_space import table_space
from analysis_lib.distances.tables import table_distances, table_measure, typed_table

from reference import assert_close, each_case
from tabular import frame_of


def condensed(*arguments, **options):
    return squareform(table_distances(*arguments, **options).to_numpy())  # checks symmetry


@each_case("tables/distances", "gower_.*")
def test_gower_as_in_r(case):
    frame, params = frame_of(case), case["params"]
    kinds = pd.Series(params["types"], frame.columns)
    found = condensed(
        frame.astype(dict.fromkeys(kinds.index[kinds == "nominal"], "category")),
        "gower",
        ordinal=list(kinds.index[kinds == "ordinal"]),
        asymmetric=list(kinds.index[kinds == "asymmetric binary"]),
        variable_weights=dict(zip(frame, params.get("variable_weights", []), strict=False)),
    )
    assert_close(found, case["expected"]["distances"])


@each_case("tables/distances", "jaccard")
def test_jaccard_as_in_r(case):
    assert_close(condensed(frame_of(case), "jaccard"), case["expected"]["distances"])


@pytest.mark.parametrize(
    ("method", "theirs", "levels"),
    [("euclidean", "euclidean", 1000), ("matching", "hamming", 4), ("jaccard", "jaccard", 2)],
)
def test_distances_agree_with_scipy(method, theirs, levels):
    rows = np.random.default_rng(0).integers(levels, size=(300, 70)) / (levels - 1)
    assert_close(condensed(rows, method), pdist(rows, theirs), rel=1e-12)


def test_jaccard_is_gower_on_asymmetric_columns_even_with_gaps():
    rows = np.random.default_rng(1).choice([0, 1, np.nan], (100, 5), p=[0.5, 0.2, 0.3])
    rows = rows[~np.isnan(rows).all(axis=1)]
    assert_close(condensed(rows, "jaccard"), condensed(rows, "gower", asymmetric=list("01234")))


def test_gower_by_hand():
    frame = pd.DataFrame(
        {
            "age": [20, 30, 60, np.nan],
            "size": pd.Categorical(["S", "L", "M", None], ["S", "M", "L"], ordered=True),
            "town": ["a", "a", None, "b"],
            "ill": ["no", "no", "yes", None],
        }
    )
    expected = [1.25 / 3, 2.5 / 3, 1, 2.25 / 3, 1, 1]  # the last pair shares nothing
    assert_close(condensed(frame, "gower", asymmetric=["ill"]), expected)


@pytest.mark.parametrize(
    ("method", "options"), [("gower", {"ordinal": ["b"]}), ("euclidean", {"scale": True})]
)
def test_fitted_options_give_the_same_distances_on_some_of_the_rows(method, options):
    frame = pd.DataFrame({"a": [1.0, 2, 4, 9], "b": [1, 5, 2, 9], "c": 0.1})
    fitted = table_measure(typed_table(frame), method, **options).fitted
    whole = table_distances(frame, method, **options).to_numpy()
    assert_close(table_distances(frame[:2], method, **fitted).to_numpy(), whole[:2, :2])


def test_scaling_follows_the_weights():
    rows, weights = np.array([[0.0, 1], [1, 5], [7, 2], [90, 90]]), [1, 3, 2, 0]
    deviations = np.repeat(rows, weights, axis=0).std(axis=0)
    assert_close(condensed(rows, "euclidean", weights, scale=True), pdist(rows / deviations))


def test_matching_is_stored_in_16_bits_and_counts_missing_as_an_answer():
    distances = table_distances(pd.DataFrame({"a": ["x", None, None], "b": [1, 1, 2]}), "matching")
    assert distances.matrix.dtype == np.uint16
    assert squareform(distances.to_numpy()).tolist() == [0.5, 1, 0.5]


@pytest.mark.parametrize(
    ("columns", "method", "options", "message"),
    [
        ({"a": ["x", "y"]}, "euclidean", {}, 'categories in "a"'),
        ({"a": [1, np.nan]}, "euclidean", {}, '"a" is missing in row 1'),
        ({"a": [1, np.inf]}, "gower", {}, 'Row 1, column "a" is infinite'),
        ({"a": [1, np.nan]}, "gower", {}, "Row 1 has no value"),
        ({"size": [1, 2]}, "gower", {"ordinal": ["sise"]}, 'Did you mean "size"'),
        ({"a": ["low", "high"]}, "gower", {"ordinal": ["a"]}, "have no order"),
        ({"a": ["low", "high"]}, "gower", {"ordinal": {"a": ["low"]}}, 'lacks "high"'),
        ({"a": [1, 2]}, "gower", {"variable_weights": {"a": -1}}, "0 or more"),
        ({"a": [1, 2]}, "jaccard", {}, "a yes and a no"),
        ({"a": ["x", "y"]}, "jaccard", {}, "a yes and a no"),
        ({"a": pd.date_range("2020", periods=2)}, "gower", {}, "dates"),
    ],
)
def test_bad_input_is_refused(columns, method, options, message):
    with pytest.raises(al.InputError, match=message):
        table_distances(pd.DataFrame(columns), method, **options)


def test_making_a_measure_does_not_import_numba():
    code = (
        "import sys; from analysis_lib.distances.tables import *\n"
        "for name in TABLE_METHODS: table_measure(typed_table([[0, 1], [1, 1]]), name)\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("yes", [True, 1, 1.0, "1"])
@pytest.mark.parametrize("kind", [bool, int, "category"])
def test_a_level_may_be_named_in_any_spelling(kind, yes):
    frame = pd.DataFrame({"a": [1, 1, 0], "b": [0, 1, 0]}).astype(kind)
    assert condensed(frame, "jaccard", present={"a": yes}).tolist() == [0.5, 1, 1]


def test_naming_the_zeros_as_present_turns_a_column_round():
    frame = pd.DataFrame({"a": [1, 1, 0], "b": [0, 1, 0]})
    assert condensed(frame, "jaccard", present={"b": 0}).tolist() == [0.5, 0.5, 1]


def test_a_range_is_that_of_the_rows_that_weigh_something():
    assert condensed([[0.0], [1], [4], [100]], "gower", [1, 1, 1, 0])[0] == 0.25


def test_a_category_may_have_thousands_of_levels():
    towns = pd.DataFrame({"town": [f"t{n}" for n in [0, *range(1200)]]})
    assert table_distances(towns, "matching").to_numpy()[0, :3].tolist() == [0, 0, 1]


def test_supplementary_columns_take_no_part():
    frame = pd.DataFrame({"a": [0.0, 1, 4], "b": [9.0, 0, 2], "p": list("xyx"), "q": list("uuv")})
    space = table_space(al.Table.from_frame(frame), "gower", supplementary=["b", "p"])
    assert_close(squareform(space.distances.to_numpy()), [0.25 / 2, 2 / 2, 1.75 / 2])
