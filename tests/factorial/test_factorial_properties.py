"""Definitions, invariants and known traps of the factorial methods."""

import json
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest

from analysis_lib.data.tables.table import Table
from analysis_lib.errors import InputError
from analysis_lib.factorial.axes import axis_rules
from analysis_lib.factorial.ca import ca
from analysis_lib.factorial.counts import cross_table, multiple_choice_table
from analysis_lib.factorial.mca import famd, mca
from analysis_lib.factorial.methods import METHODS, factorial_analysis
from analysis_lib.factorial.pca import pca, pca_from_correlations
from analysis_lib.factorial.projection import Projection

from reference import assert_close

each_method = pytest.mark.parametrize("method", METHODS)


def same(got, expected):
    assert_close(got, expected, rel=1e-9, absolute=1e-9)


def survey(method, rows=400):
    """Draw a table that suits a method, driven by two hidden factors."""
    random = np.random.default_rng(1)
    values = random.normal(size=(rows, 2)) @ random.normal(size=(2, 9))
    frame = pd.DataFrame(values + random.normal(size=(rows, 9)), columns=list("abcdefghi"))
    if method == "ca":
        return np.ceil(np.exp(frame / 3) * 5)
    for name in {"pca": "", "mca": "abcdefghi", "famd": "acegi"}[method]:
        frame[name] = np.array(["low", "mid", "high"])[np.digitize(frame[name], [-0.5, 1])]
    return frame


@pytest.mark.parametrize("method", ["pca", "mca", "famd"])
def test_axes_are_the_svd_of_the_table_spelt_out(method):
    frame, weights = survey(method, 3000), np.random.default_rng(2).uniform(size=3000)
    masses, numbers = weights / weights.sum(), frame.select_dtypes("number")
    full = pd.get_dummies(frame).to_numpy(float)
    means = masses @ full
    scales = np.where(np.arange(len(means)) < numbers.shape[1], masses @ (full - means) ** 2, means)
    points = (full - means) / np.sqrt(scales * (9 if method == "mca" else 1))
    _, singular, vectors = np.linalg.svd(points * np.sqrt(masses)[:, None], full_matrices=False)

    result = METHODS[method](frame, 4, weights)
    same(result.eigenvalues, singular[singular > 1e-7] ** 2)
    same(abs(result.row_coordinates), abs(points @ vectors[:4].T))
    same(result.row_distances, np.linalg.norm(points, axis=1))


@each_method
def test_a_weight_of_three_is_three_copies(method):
    frame, weights = survey(method), np.arange(400) % 4
    copies = np.repeat(np.arange(400), weights)
    weighted, copied = (
        METHODS[method](frame, 3, weights, weight_type="frequency"),
        METHODS[method](frame.iloc[copies], 3),
    )
    same(weighted.row_coordinates[copies], copied.row_coordinates)
    same(weighted.row_coordinates, copied.transform(frame))
    assert weighted.size == copied.size


@each_method
def test_the_distinct_cases_give_the_same_analysis(method):
    table = Table.from_frame(survey(method).iloc[np.arange(900) % 400], np.linspace(0.1, 2, 900))
    whole, pooled = METHODS[method](table, 3), METHODS[method](table.distinct(), 3)
    same(pooled.row_coordinates[table.cases.of_row], whole.row_coordinates)


def test_the_scale_of_sampling_weights_moves_no_test():
    frame, weights = survey("pca"), np.random.default_rng(2).uniform(size=400)
    small, large = pca(frame, weights=weights), pca(frame, weights=weights * 1000)
    same(small.adequacy.chi2, large.adequacy.chi2)
    same(small.scores, large.scores)


BALANCED = pd.DataFrame(list(product("xy", "xyz", "xyz")) * 3, columns=list("abc"))


@pytest.mark.parametrize(
    ("method", "frame"), [*((method, survey(method)) for method in METHODS), ("mca", BALANCED)]
)
def test_shuffling_rows_and_columns_moves_no_axis_even_among_equal_eigenvalues(method, frame):
    result = METHODS[method](frame)
    for seed in range(4):
        shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        other = METHODS[method](shuffled)
        same(other.row_coordinates, result.row_coordinates[shuffled.index])
        assert other.rules == result.rules


@each_method
def test_a_stored_projection_places_rows_as_the_fit_did(method):
    frame = survey(method)
    result = METHODS[method](frame, 3)
    stored = Projection.from_dict(json.loads(json.dumps(result.projection.to_dict())))
    same(stored.transform(frame.iloc[[7], ::-1].assign(name="x")), result.row_coordinates[[7]])


@each_method
def test_shares_do_not_depend_on_the_axes_kept(method):
    two, five = (METHODS[method](survey(method), axes) for axes in (2, 5))
    same(two.shares, five.shares)
    same(two.row_coordinates, five.keeping(2).row_coordinates)
    same(five.keeping(99).rows.quality, 1)
    assert "99 axes were asked for" in repr(five.keeping(99))


@pytest.mark.parametrize("method", ["pca", "mca", "famd"])
def test_the_column_types_choose_the_method(method):
    frame = survey(method).assign(extra=np.arange(400) % 7, group=["x", "y"] * 200)
    assert factorial_analysis(frame, supplementary=["extra", "group"]).method == method


def test_an_unseen_answer_counts_as_the_average_one_and_is_flagged():
    frame = pd.DataFrame({"colour": ["red", "red", "green", "blue"], "size": list("SLLS")})
    new = pd.DataFrame({"colour": ["red", "green", "blue", "pink", None, "RED"], "size": "S"})
    placed = mca(frame).place(new)
    coordinates = placed.coordinates.to_numpy()
    same(coordinates[3], [0.5, 0.25, 0.25] @ coordinates[:3])
    same(coordinates[5], coordinates[0])
    assert placed.unseen.tolist() == [False, False, False, True, True, False]
    assert placed.incomplete.tolist() == [False, False, False, False, True, False]


def test_categories_are_keyed_by_question_and_inertia_counts_them():
    result = mca(survey("mca")[list("abc")])
    assert result.categories.names[:4] == ("a=high", "a=low", "a=mid", "b=high")
    same(result.inertia, 2)
    above = result.eigenvalues[result.eigenvalues > 1 / 3]
    same(result.adjusted_eigenvalues, (1.5 * (above - 1 / 3)) ** 2)
    same(famd(survey("famd")[list("abd")]).inertia, 4)


def test_an_answer_of_one_row_in_a_hundred_makes_no_axis_once_pooled():
    frame = survey("mca", 100)
    frame.loc[0, list("abcde")] = "odd"
    assert mca(frame).rows.contributions[0].max() > 0.9
    pooled = mca(frame, rare=0.02)
    assert pooled.rows.contributions[0].max() < 0.1
    assert len(pooled.repairs.pooled) == 5
    assert not pooled.place(frame).unseen.any()


def test_rare_answers_that_add_up_form_a_category_and_two_percent_is_not_rare():
    frame = pd.DataFrame({"q": [*"a" * 95, *"bbcde"], "r": ["x", "y"] * 50})
    assert mca(frame, rare=0.02).categories.names[:3] == ("q=a", "q=b", "q=c + d + e")


def test_missing_cells_follow_the_stated_rules_and_are_counted():
    frame, weights = survey("famd"), np.arange(400) % 3 + 1
    holed, filled = frame.copy(), frame.copy()
    holed.loc[:9, "b"], holed.loc[:19, "a"] = np.nan, None
    filled.loc[:9, "b"] = np.average(frame["b"][10:], weights=weights[10:])
    filled.loc[:19, "a"] = "silent"
    result = famd(holed, 3, weights)
    same(result.row_coordinates, famd(filled, 3, weights).row_coordinates)
    assert (result.repairs.missing_numbers, result.repairs.missing_answers) == (
        {"b": 10},
        {"a": 20},
    )


def test_constant_columns_and_empty_categories_are_left_out_and_listed():
    frame = survey("famd")
    padded = frame.assign(level=0.1, blank=np.nan, country="FR")
    padded["a"] = pd.Categorical(frame["a"], ["none", "low", "mid", "high"])
    result = famd(padded, 3)
    same(result.row_coordinates, famd(frame, 3).row_coordinates)
    assert result.repairs.constant == ["level", "blank", "country"]
    assert result.repairs.empty == ["a=none"]


def test_with_two_identical_columns_pca_runs_and_kmo_says_why_it_is_undefined():
    result = pca(survey("pca").assign(twin=lambda frame: frame["c"]))
    assert len(result.eigenvalues) == 9
    assert np.isnan(result.adequacy.kmo)
    assert 'singular, since among "c" and "twin"' in result.notes[0]


def test_a_rotation_reorders_loadings_scores_and_variances_together():
    frame = survey("pca")
    rotated = pca(frame, 5).rotate()  # the last three change places
    assert (np.diff(rotated.variances) < 0).all()
    same(np.corrcoef(frame.T, rotated.scores.T)[:9, 9:], rotated.loadings)
    same(((frame - frame.mean()) / frame.std()) @ rotated.score_coefficients, rotated.scores)
    turned = rotated.unrotated.row_coordinates @ rotated.matrix
    same(rotated.row_cos2, (turned / rotated.unrotated.row_distances[:, None]) ** 2)


def test_scores_on_covariances_come_from_z_scores_too():
    frame = survey("pca")
    result = pca(frame, 3, standardise=False)
    same(((frame - frame.mean()) / frame.std()) @ result.score_coefficients, result.scores)


def test_the_rules_on_a_scree_worked_by_hand():
    # Cumulative shares 0.5, 0.8; the chord falls by 0.56 a step and is farthest above the third.
    eigenvalues = np.array([3, 1.8, 0.4, 0.3, 0.3, 0.2])
    assert axis_rules(eigenvalues, np.array([2, 1.9, 0.3, 0.2, 0.2, 0.1])) == (2, 2, 2, 1)


@pytest.mark.parametrize("method", ["pca", "mca", "famd"])
def test_parallel_analysis_agrees_with_shuffling_each_column(method):
    frame, random = survey(method), np.random.default_rng(3)
    draws = [METHODS[method](frame.apply(random.permutation), 1).eigenvalues for _ in range(60)]
    chance = METHODS[method](frame).chance_eigenvalues
    assert_close(chance, np.quantile(draws, 0.95, axis=0), rel=0.04)


def test_parallel_analysis_agrees_with_independent_count_tables():
    random, cells = np.random.default_rng(3), np.outer([1, 2, 3, 2, 2], [3, 3, 4]) / 100
    tables = random.multinomial(2000, cells.ravel(), 300).reshape(-1, 5, 3)
    draws = [ca(table, 1).eigenvalues for table in tables]
    assert_close(ca(tables[0]).chance_eigenvalues, np.quantile(draws, 0.95, axis=0), rel=0.25)


def test_two_hidden_factors_give_five_axes_by_default():
    # Two blocks of five variables that correlate at 0.6: eigenvalues 3.4, 3.4, then 0.4.
    correlations = np.kron(np.eye(2), np.full((5, 5), 0.6)) + 0.4 * np.eye(10)
    result = pca_from_correlations(correlations, 300)
    assert result.rules._asdict() == {"kaiser": 2, "elbow": 2, "seventy_percent": 3, "parallel": 2}
    assert result.axes == 2 + 3


def test_the_transition_formulas_of_ca():
    result = ca(survey("ca", 12), 3)
    rows, columns = result.coordinates("row_principal")
    same(result.row_profiles @ columns, rows)
    rows, columns = result.coordinates("column_principal")
    same(result.column_profiles.T @ rows, columns)


def test_attractions_and_empty_margins_of_a_count_table():
    result = ca(pd.DataFrame([[30, 10, 0], [0, 0, 0], [20, 40, 0]], list("abc"), list("xyz")))
    same(result.attractions[[0, 2]], [[1.5, 0.5], [2 / 3, 4 / 3]])
    same(result.independence[:2], [50 / 3, 1])
    assert result.repairs.empty == ["b", "z"]
    same(result.rows.coordinates[1], 0)


def test_count_tables_from_answers():
    groups = ["f", "f", "m", None]
    crossed = cross_table(groups, ["x", "y", "y", "x"], [1, 2, 3, 4], weight_type="frequency")
    assert crossed.T.to_dict("list") == {"f": [1, 2], "m": [0, 3], "(missing)": [4, 0]}
    cited = pd.DataFrame({"first": ["x", "y", "y", "x"], "second": ["y", None, None, None]})
    ticked = pd.DataFrame({"x": [1, 0, 0, 1], "y": [True, True, True, False]})
    for choices in (cited, ticked):
        assert multiple_choice_table(groups, choices).to_dict("list") == {
            "x": [1, 0, 1],
            "y": [2, 1, 0],
        }


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pca(survey("famd")), 'categories in "a"'),
        (lambda: mca(survey("famd")), 'numbers in "b"'),
        (lambda: mca(survey("mca").assign(client=range(400))), '"client".*identifier'),
        (lambda: pca(survey("pca"), 0), "axes is 0"),
        (lambda: pca(np.ones((5, 2))), "No column varies"),
        (lambda: pca(survey("pca"), supplementary_rows=[400]), 'no row "400"'),
        (lambda: pca(survey("pca")).rotate("varimx"), 'Did you mean "varimax"'),
        (lambda: pca(survey("pca")).transform(survey("pca").drop(columns="c")), 'no column "c"'),
        (lambda: mca(survey("mca"), rare=2), "rare is 2"),
        (lambda: ca([[1, 2], [3, -1]]), 'Row 1, column "1" is -1'),
        (lambda: ca([[1, 2], [3, 6]]), "same profile"),
        (lambda: factorial_analysis(survey("pca"), standardize=False), 'mean "standardise"'),
        (lambda: pca_from_correlations([[1, 0.5], [0.4, 1]], 20), "symmetric"),
        (lambda: pca_from_correlations(1.9 * np.eye(3) - 0.9, 20), "No data can have"),
        (lambda: pca_from_correlations(np.eye(2), 20).scores, "place no row"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_table_is_analysed_with_numpy_alone():
    script = """
import sys, numpy as np
from analysis_lib.data.tables.table import Table
from analysis_lib.factorial.methods import factorial_analysis
import analysis_lib.distances.coordinates
codes = np.array([[0], [1], [1]], np.int16)
weights, names = np.ones(3), np.arange(3)
table = Table(np.eye(3), tuple("abc"), codes, ("q",), (("x", "y"),), weights, True, 3, names)
factorial_analysis(table.distinct()).transform(table)
assert not {"pandas", "scipy", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_answer_spelt_like_the_missing_one_joins_it():
    frame = pd.DataFrame({"q": ["a", "b", "(missing)", None], "r": list("xyxy")})
    same(mca(frame).eigenvalues, mca(frame.fillna("(missing)")).eigenvalues)
