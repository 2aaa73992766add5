"""The cubic clustering criterion against SAS's figures for the iris data."""

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.clustering.ccc import (
    axis_deviations,
    ccc,
    ccc_from_r2,
    expected_r2,
    point_indices,
)
from analysis_lib.clustering.ward import ward
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.tables import table_distances

from reference import assert_close, each_case
from tabular import blobs, numbers_of


@each_case("tables/molliere", "ccc_sas_cluster_ward")
def test_ccc_of_sas_partitions(case):
    points, expected = Points.from_array(numbers_of(case)), case["recomputed"]
    found = point_indices(points, expected["labels"])
    for ours, theirs in {"CCC": "ccc", "R2sq": "r2", "CHsq": "pseudo_f"}.items():
        assert_close([each[ours] for each in found], expected[theirs][: len(found)])
    pairs, deviations = (
        zip(expected["r2"], case["params"]["q"], strict=True),
        axis_deviations(points),
    )
    assert_close([ccc_from_r2(r2, deviations, 150, k) for r2, k in pairs], expected["ccc"])


@each_case("tables/molliere", "ccc_nbclust_differs")
def test_ccc_along_wards_tree(case):
    rows, ks = numbers_of(case), case["params"]["q"]
    tree, deviations = ward(rows), axis_deviations(Points.from_array(rows))
    # From six clusters on, the cut depends on the order of tied merges.
    assert_close([ccc(rows, tree.cut(k)) for k in ks[:4]], case["expected"]["ccc"][:4])
    assert [expected_r2(deviations, 150, k)[1] for k in ks] == case["expected"]["p_star"]


@each_case("tables/molliere", "ccc_sas_fastclus")
def test_ccc_on_the_deviations_of_columns(case):
    rows = numbers_of(case)
    found = point_indices(Points.from_array(rows), case["params"]["labels"])
    values = [ccc_from_r2(e["R2sq"], rows.std(axis=0), 150, k) for k, e in enumerate(found, 2)]
    assert_close(values, case["recomputed"]["ccc"])


@each_case("tables/molliere", "ccc_sas_formula_only")
def test_the_formula(case):
    deviations, params = np.sqrt(case["data"]["eigenvalues"]), case["params"]
    expected, dimensions = zip(*(expected_r2(deviations, 150, k) for k in params["q"]), strict=True)
    assert_close(expected, case["recomputed"]["expected_r2"])
    assert list(dimensions) == case["recomputed"]["p_star"]
    pairs = zip(params["r2"], params["q"], strict=True)
    assert_close(
        [ccc_from_r2(r2, deviations, 150, k) for r2, k in pairs], case["recomputed"]["ccc"]
    )


def test_weights_and_flat_axes():
    rows, labels = blobs(100)
    weights = np.arange(100) % 4
    copied = ccc(np.repeat(rows, weights, axis=0), np.repeat(labels, weights))
    assert_close(ccc(rows, labels, weights, weight_type="frequency"), copied)
    assert_close(ccc(np.c_[rows, np.ones(100)], labels, weights, weight_type="frequency"), copied)
    assert_close(ccc(rows, labels, weights * 0.3), ccc(rows, labels, weights * 17.1))


def test_r2_and_ch_are_those_of_the_distances_when_labels_part_identical_rows():
    rows, labels = blobs(200, spread=1)
    points = Points.from_array(rows.round(), np.arange(200) % 3, "frequency")
    (found,), expected = (
        point_indices(points, [labels]),
        al.quality(table_distances(points), labels),
    )
    assert_close([found["R2sq"], found["CHsq"]], [expected["R2sq"], expected["CHsq"]])


@pytest.mark.parametrize(("labels", "expected"), [([0, 0, 0, 0], 0), ([0, 0, 1, 1], np.nan)])
def test_one_cluster_and_a_perfect_fit(labels, expected):
    assert_close(ccc([0.1, 0.1, 0.7, 0.7], labels), expected)


def test_the_ccc_of_weighted_rows_is_that_of_their_copies():
    rows, labels = blobs(5000)
    weights = np.arange(5000) % 3
    copies = Points.from_array(np.repeat(rows, weights, axis=0))
    assert_close(
        ccc(rows, labels, weights, weight_type="frequency"), ccc(copies, np.repeat(labels, weights))
    )
    variances = np.linalg.eigvalsh(np.cov(rows.T, fweights=weights, ddof=0))[::-1]
    assert_close(axis_deviations(Points.unpooled(rows, weights)), np.sqrt(variances))


def test_the_expected_r2_of_a_square_by_hand():
    # Four clusters halve both sides. Two may divide one side only, so the other counts in full.
    assert expected_r2([1, 1], 100, 4) == pytest.approx((1 - 2 / 102 / 8 * 96**2 / 100 * 1.04, 2))
    assert expected_r2([1, 1], 100, 2) == pytest.approx((1 - 5 / 102 / 8 * 98**2 / 100 * 1.04, 1))
