"""Valleys and families, on clouds whose shape is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

import analysis_lib as al
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import table_space
from analysis_lib.validation.placement import Sample
from analysis_lib.validation.valleys import find_valleys


def valleys_of(rows, labels, by="columns", **options):
    table = al.Table.from_frame(rows)
    space = table_space(table, factorial={})
    if by == "distances":
        table = al.table_distances(rows, "euclidean")
        space = Space.of_distances(table)
    return find_valleys(table, space, [np.asarray(labels, np.intp)], **options)[0]


@pytest.mark.parametrize("by", ["columns", "distances"])
def test_the_halves_of_a_cloud_are_one_family_beside_another(by):
    points = np.random.default_rng(1).normal(size=(1500, 6))
    points[:300, 0] += 5
    found = valleys_of(points, np.where(np.arange(1500) < 300, 2, points[:, 1] > 0), by)
    assert found.families.tolist() == [0, 0, 1]
    cut, valley = found.borders
    assert (cut.clusters, cut.finding, valley.finding) == ((0, 1), "no valley", "valley")
    # Two halves of a normal curve have means of ±√(2/π), and variances of 1 - 2/π.
    assert cut.gap == pytest.approx(2 * np.sqrt(2 / (np.pi - 2)), rel=0.05)


def test_the_windows_count_cases_and_p_is_binomial():
    places = np.r_[np.linspace(-1, 1, 40), 4.9, 5.1, np.linspace(9, 11, 40)]
    (border,) = valleys_of(places[:, None], places > 5).borders
    assert (*border.around, border.between) == (40, 40, 2)
    assert border.p_value == pytest.approx(binom.cdf(2, 42, 0.5))
    assert border.bars.sum(axis=1) == pytest.approx([41, 41])


def test_a_case_is_measured_from_centres_fitted_without_it():
    points, labels = np.random.default_rng(2).normal(size=(12, 3)), np.arange(12) % 2
    distances = al.table_distances(points, "euclidean")
    sample = Sample(distances, Space.of_distances(distances), 500, 1)
    points, labels = points[sample.drawn.rows], labels[sample.drawn.rows]
    expected = [
        [
            ((x - points[(labels == n) & (np.arange(12) != at)].mean(axis=0)) ** 2).sum()
            for n in (0, 1)
        ]
        for at, x in enumerate(points)
    ]
    np.testing.assert_allclose(sample.place(labels).squares, expected)


@pytest.mark.parametrize("by", ["columns", "distances"])
def test_any_split_of_noise_in_many_columns_has_no_valley(by):
    points = np.random.default_rng(3).normal(size=(40, 90))
    assert valleys_of(points, np.arange(40) % 2, by).n_families == 1


def test_a_horseshoe_is_a_bend_until_its_bend_is_cut_out():
    turn, arm = np.linspace(0, np.pi, 100), np.linspace(0, -3, 100)
    points = np.c_[np.r_[np.cos(turn), 1 + 0 * arm, 0 * arm - 1], np.r_[np.sin(turn), arm, arm]]
    points += np.random.default_rng(4).normal(0, 0.03, points.shape)
    assert valleys_of(points, points[:, 0] > 0).borders[0].finding == "bend"
    assert valleys_of(points[100:], points[100:, 0] > 0).part_all


@pytest.mark.parametrize("spell", [lambda x: x, lambda x: x.astype(str)])
def test_one_answer_makes_no_valley_but_four_together_do(spell):
    answers = np.random.default_rng(5).integers(2, size=(400, 4))
    assert not valleys_of(spell(pd.DataFrame(answers)), answers[:, 0]).part_all
    alike = answers[:, [0, 0, 0, 0]]
    assert valleys_of(spell(pd.DataFrame(alike)), answers[:, 0]).part_all


def test_a_rare_type_shows_in_large_data():
    def is_found(n):
        places = np.r_[
            norm.ppf(np.linspace(0, 1, n)[1:-1]), 5.5 + norm.ppf(np.linspace(0, 1, n // 40)[1:-1])
        ]
        return valleys_of(places[:, None], places > 3.3).part_all

    assert (is_found(300), is_found(4000)) == (False, True)


def test_a_cluster_that_the_sample_misses_is_no_type():
    places = np.r_[np.linspace(0, 1, 3000), np.linspace(9, 10, 3000), 4]
    found = valleys_of(places[:, None], np.r_[places[:-1] > 5, 2], size=50)
    assert (found.size, found.part_all) == (500, False)
    assert found.families[0] != found.families[1]
