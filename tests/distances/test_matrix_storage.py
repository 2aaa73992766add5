"""Filling a matrix, and taking in one that was computed elsewhere."""

from fractions import Fraction

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.distances.measure import Measure
from analysis_lib.distances.ticks import common_unit
from analysis_lib.errors import InputError


def on_a_line(points):
    return np.abs(np.subtract.outer(points, points)).astype(float)


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32, np.float64])
@pytest.mark.parametrize("size", [129, 301])
def test_filling_writes_both_triangles(dtype, size):
    square = on_a_line(np.random.default_rng(1).integers(60_000, size=size)).astype(dtype)
    measure = Measure(lambda rows, columns: square[rows, columns], dtype)
    assert np.array_equal(measure.fill(np.ones_like(square)), square)


@pytest.mark.parametrize(
    ("last", "dtype"), [(7, np.uint16), (0.125, np.uint16), (70_001, float), (np.pi, float)]
)
def test_a_given_matrix_is_compact_only_if_nothing_is_lost(last, dtype):
    square = on_a_line(2 * np.arange(40))
    square[38, 39] = square[39, 38] = last
    distances = al.Distances.from_matrix(square)
    assert distances.matrix.dtype == dtype
    assert np.array_equal(distances.to_numpy(), square)
    assert not np.shares_memory(distances.matrix, square)


def test_twins_are_equally_far_from_everything():
    square = on_a_line([5, 0, 5, 0, 9, 5])
    square[3, 4] = square[4, 3] = 8
    square[0, 2] = -0.0
    assert al.Distances.from_matrix(square).cases.of_row.tolist() == [0, 1, 0, 2, 3, 0]
    distances = al.Distances.from_matrix(square, [1, 1, 1, 1, 0, 1], ids=list("fedcba"))
    assert distances.cases.of_row.tolist() == [0, 2, 0, 1, 3, 0]
    assert np.array_equal(distances.to_numpy(), square)


@pytest.mark.parametrize("cell", [(0, 36), (36, 0), (35, 34), (17, 15), (36, 36)])
def test_one_wrong_cell_is_found_anywhere(cell):
    square = on_a_line(np.arange(37))
    square[cell] += 1
    with pytest.raises(InputError, match=r"not symmetric|diagonal"):
        al.Distances.from_matrix(square)


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_a_symmetric_pair_must_still_be_a_distance(value):
    with pytest.raises(InputError, match="0 or more"):
        al.Distances.from_matrix([[0, value], [value, 0]])


def test_ids_must_match_the_rows():
    with pytest.raises(InputError, match="2 ids for 3 rows"):
        al.Distances.from_matrix(on_a_line([0, 1, 3]), ids=["a", "b"])


def test_the_unit_of_a_fraction_and_1_is_one_over_its_denominator():
    for top, bottom in np.random.default_rng(1).integers(1, [60_000, 10_001], (500, 2)).tolist():
        assert common_unit([top / bottom, 1]) == 1 / Fraction(top, bottom).denominator
    assert common_unit([1, 1 / 10_001]) is None


def test_equidistant_cases_have_equal_principal_axes():
    for size in range(30, 70):  # the corners of a simplex with sides of 1
        fit = al.principal_coordinates(al.Distances.from_matrix(1 - np.eye(size)))
        assert fit.eigenvalues == pytest.approx([0.5, 0.5])
