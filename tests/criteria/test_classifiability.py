"""The reading of CCC curves, on data whose classes are known or known to be absent."""

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.clustering.molliere.classifiability import (
    Curves,
    ccc_curve,
    factor_sweep,
    form_growth,
)
from analysis_lib.clustering.molliere.trimming import sub_populations

from planted import planted_points
from reference import assert_close


def classless(shape, n=2000):
    random = np.random.default_rng(1)
    return (random.random if shape == "box" else random.standard_normal)((n, 4)) * [3, 2, 1.5, 1]


def test_the_curve_is_the_ccc_of_each_cut():
    random = np.random.default_rng(2)
    points = al.Points.from_array(planted_points(200, 3)[0], random.uniform(0.5, 2, 200))
    tree = al.ward(points)
    assert_close(ccc_curve(points, tree, 8), [al.ccc(points, tree.cut(k)) for k in range(1, 9)])


@pytest.mark.parametrize(("n", "classes"), [(600, 3), (2000, 6), (12_000, 8)])
def test_the_planted_number_recurs(n, classes):
    found = al.classifiability(planted_points(n, classes)[0])
    assert found.is_classifiable
    assert found.mclas1.recurring[0] == found.mclas.recurring[0] == classes
    assert found.mclas1.sampled == (10_000 if n > 10_000 else None)


@pytest.mark.parametrize("shape", ["box", "gaussian"])
def test_classless_data_are_not_classifiable_even_when_trimming_lifts_their_ccc(shape):
    assert not al.classifiability(classless(shape)).is_classifiable
    parts = sub_populations(classless(shape))
    assert len(parts) == 3
    assert shape != "box" or max(part.curves.height for part in parts) > 2
    assert not any(part.is_evidence for part in parts)


def test_trimming_reveals_classes_that_overlap():
    rows, _ = planted_points(2000, 6, apart=2.2)
    assert not al.classifiability(rows).is_classifiable
    best = next(part for part in sub_populations(rows) if part.is_evidence)
    assert best.curves.recurring[0] == 6
    assert len(best.rows) == round(best.share * 2000)


def test_marks_are_peaks_or_else_the_sharpest_bend_and_echoes_do_not_vote():
    values = np.array([[0, 1, 5, 4, 6, 2], [0, 1, 8, 9, 10, 11], [0, 2, 7, 3, 4, 1.0]])
    curves = Curves(list("abc"), values, np.zeros(values.shape, bool), None)
    assert [(np.flatnonzero(each) + 1).tolist() for each in curves.marks] == [[3, 5], [3], [3, 5]]
    assert curves.recurring == [3]
    curves.echoes[1, 4] = True
    assert curves.recurring == [3, 5]


def test_the_forms_of_real_classes_outlast_those_of_noise():
    real, noise = form_growth(planted_points(1000, 8)[0]), form_growth(classless("gaussian", 1000))
    assert real.counts[0] == 8 and (np.diff(real.counts) >= 0).all()
    assert real.largest[-1] > 1.3 * noise.largest[-1]


def test_one_more_axis_reveals_more_classes():
    random = np.random.default_rng(3)
    rows = random.integers(2, size=(1500, 3)) * [12, 10, 8] + random.normal(size=(1500, 3))
    swept = factor_sweep(rows, [2, 3])
    assert (swept[2].recurring[0], swept[3].recurring[0]) == (4, 8)
    with pytest.raises(al.InputError, match="from 1 to 3"):
        factor_sweep(rows, [4])


@pytest.mark.parametrize("rows", [np.arange(4.0), np.arange(40) % 2, np.zeros(30)])
def test_too_few_cases_give_no_verdict(rows):
    found = al.classifiability(rows)
    assert not found.is_classifiable and not found.recurring and not sub_populations(rows)
