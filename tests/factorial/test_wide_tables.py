"""Tables with more columns than rows, or with many rows, give the axes of the definition."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.factorial.axes import unrelated_variables

from reference import assert_close


@pytest.mark.parametrize(("rows", "columns"), [(12, 40), (60, 6), (3100, 6)])
def test_famd_is_the_weighted_svd_of_z_scores_beside_scaled_indicators(rows, columns):
    random = np.random.default_rng(rows)
    numbers, weights = random.normal(size=(rows, columns)), random.random(rows) + 0.5
    answers = pd.DataFrame(np.array(list("abc"))[random.integers(3, size=(rows, columns))])
    masses, flags = weights / weights.sum(), pd.get_dummies(answers).to_numpy(float)
    centred, shares = numbers - masses @ numbers, masses @ flags
    coded = np.c_[centred / np.sqrt(masses @ centred**2), (flags - shares) / np.sqrt(shares)]
    _, singular, axes = np.linalg.svd(coded * np.sqrt(masses)[:, None], full_matrices=False)

    found = al.famd(pd.DataFrame(numbers).join(answers.add_prefix("q")), 3, weights)
    assert_close(found.eigenvalues, singular[singular > 1e-7] ** 2)
    assert_close(found.row_coordinates, coded @ axes[:3].T * np.sign(axes[:3].sum(axis=1)))
    np.testing.assert_allclose(found.covariances, (coded.T * masses) @ coded, atol=1e-10)


def test_many_columns_are_each_centred_on_their_own_known_values():
    numbers = np.random.default_rng(0).normal(np.arange(90), 1, (1000, 90))
    numbers[:300, 80], numbers[:, 85] = np.nan, 7
    frame = pd.DataFrame(numbers)
    found = al.pca(frame, 2)
    assert (found.repairs.missing_numbers, found.repairs.constant) == ({"80": 300}, ["85"])
    expected = frame.fillna(frame.mean()).drop(columns=85).corr()
    np.testing.assert_allclose(found.covariances, expected, atol=1e-12)


def test_a_table_keeps_its_numbers_when_the_frame_changes():
    frame = pd.DataFrame(np.eye(3, order="F"))
    table = al.Table.from_frame(frame)
    frame.iloc[0, 0] = 9
    assert table.numbers[0, 0] == 1


def test_reading_numbers_from_text_leaves_the_frame_alone():
    frame = pd.DataFrame({"a": ["1.5", "2", None], "b": pd.array([1, None, 3], "Int64")})
    np.testing.assert_equal(
        al.Table.from_frame(frame).numbers, [[1.5, 1], [2, np.nan], [np.nan, 3]]
    )
    assert frame.a[0] == "1.5"


@pytest.mark.parametrize("rows", [6, 200])
def test_chance_eigenvalues_are_those_of_unrelated_rows(rows):
    random, draws = np.random.default_rng(0), []
    for _ in range(300):
        parts = np.split(random.normal(size=(rows - 1, 8)), [1, 2, 5], axis=1)
        coded = np.hstack([np.linalg.qr(part)[0] for part in parts]) * np.sqrt([4, 1, *[0.5] * 6])
        draws.append(np.linalg.eigvalsh(coded.T @ coded)[::-1])
    found = unrelated_variables([(3, 0.5), (1, 4), (3, 0.5), (1, 1)], rows, 0)
    np.testing.assert_allclose(found, np.quantile(draws, 0.95, axis=0), rtol=0.15, atol=1e-9)


@pytest.mark.parametrize("shape", [(400, 160), (160, 400)])
def test_a_few_axes_of_many_columns_are_those_of_the_svd_and_so_are_the_rest(shape):
    values = np.random.default_rng(1).normal(size=shape)
    _, singular, vectors = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    vectors = (vectors.T * np.sign(vectors.sum(axis=1)))[:, : min(shape[0] - 1, shape[1])]
    fit = al.pca(values, 3, standardise=False)
    assert_close(fit.eigenvalues, singular[: vectors.shape[1]] ** 2 / shape[0])
    assert_close(fit.vectors, vectors[:, :3])
    assert_close(fit.keeping(7).vectors, vectors[:, :7])
    assert_close(fit.eigenvectors, vectors)


def test_equal_eigenvalues_across_the_last_axis_kept_give_the_same_axes():
    spreads = np.r_[9, 5, 5, 5, np.linspace(2, 1, 156)]
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(160, 160)))[0]
    values = np.vstack([np.diag(spreads), -np.diag(spreads)]) @ turn
    few, every = (al.pca(values, axes, standardise=False) for axes in (2, 160))
    assert_close(few.vectors, every.vectors[:, :2])
