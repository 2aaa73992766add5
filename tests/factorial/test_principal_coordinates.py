"""Principal coordinates against their definition."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from analysis_lib.distances.coordinates import principal_coordinates
from analysis_lib.distances.matrix import Distances
from analysis_lib.factorial.pca import pca

from reference import assert_close


@pytest.mark.parametrize("rows", [5, 9, 20, 600])
def test_euclidean_distances_give_the_pca_with_weightless_rows_projected(rows):
    points, weights = np.random.default_rng(1).normal(size=(rows, 3)), np.arange(rows) % 5
    found = principal_coordinates(Distances.from_matrix(squareform(pdist(points)), weights), 4)
    expected = pca(points, 3, weights, standardise=False)
    assert_close(abs(found.coordinates[:, :3]), abs(expected.row_coordinates), absolute=1e-8)
    assert_close(found.shares, [*expected.shares, 0])
    assert not found.coordinates[:, 3].any()


@pytest.mark.parametrize("rows", [12, 30, 400])
def test_any_dissimilarities_give_the_leading_eigenvalues_in_any_row_order(rows):
    square = squareform(np.random.default_rng(1).integers(1, 50, rows * (rows - 1) // 2))
    centring = np.eye(rows) - 1 / rows
    expected = np.linalg.eigvalsh(-centring @ square**2 @ centring / 2)[::-1][:2]
    found = principal_coordinates(Distances.from_matrix(square))
    assert_close(found.eigenvalues, expected, rel=1e-9)
    backwards = principal_coordinates(Distances.from_matrix(square[::-1, ::-1]))
    assert_close(backwards.coordinates[::-1], found.coordinates, absolute=1e-6)


def test_one_case_and_two():
    assert not principal_coordinates(Distances.from_matrix(np.zeros((3, 3)))).coordinates.any()
    found = principal_coordinates(Distances.from_matrix([[0, 2], [2, 0]], [3, 1]))
    assert_close(found.coordinates, [[-0.5, 0], [1.5, 0]])


def test_the_quick_map_has_five_digits_and_invents_no_axis():
    points = np.random.default_rng(1).exponential(size=(700, 2)) * [3, 1]
    found = principal_coordinates(Distances.from_matrix(squareform(pdist(points))), 3, exact=False)
    expected = pca(points, 2, standardise=False).row_coordinates
    assert_close(abs(found.coordinates[:, :2]), abs(expected), rel=1e-5, absolute=1e-5)
    assert not found.coordinates[:, 2].any()
