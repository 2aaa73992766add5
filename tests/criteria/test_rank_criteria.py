"""The rank index W and all that is read from it, against enumeration."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import mannwhitneyu, rankdata

import analysis_lib as al
from analysis_lib.clustering.molliere.affinities import Affinities, aggregate
from analysis_lib.clustering.molliere.cohesion import lerman_along, lerman_curves
from analysis_lib.clustering.molliere.dynamic_clouds import CohesiveForms
from analysis_lib.clustering.molliere.forms import strong_forms
from analysis_lib.criteria.indices import assess
from analysis_lib.distances.space import Space

from planted import answer_space, planted_answers, point_space
from reference import assert_close, by_first_appearance, each_case


def distances_of(case):
    data, weights = case["data"], case["params"].get("weights")
    if "rows" in data:
        return al.table_distances(
            pd.DataFrame(data["rows"]), "matching", weights, weight_type="frequency"
        )
    return al.table_distances(np.array(data["values"], float)[:, None])


@each_case("tables/molliere", "de_la_vega_.*")
def test_reference_criteria(case):
    distances, labels, expected = distances_of(case), case["params"]["labels"], case["expected"]
    affinities, rows = Affinities(Space.of_distances(distances)), distances.cases.of_row
    ranks, cohesion = (
        affinities.between(rows, rows) * affinities.pairs,
        al.cohesion(distances, labels),
    )
    found = {
        "W": squareform(ranks, checks=False),
        "W_between_copies": ranks[0, 0],
        "pairs": affinities.pairs,
        "de_la_vega": al.de_la_vega(distances, labels),
        "lerman": al.lerman(distances, labels),
        "cohesion": cohesion.values,
        "global_cohesion": cohesion.values.sum(),
    }
    for name in found.keys() & expected.keys():
        assert_close(found[name], expected[name], rel=0, absolute=case["tolerance"]["abs"])


@pytest.mark.parametrize("function", ["sum", "average", "ward"])
@each_case("tables/molliere", "aggregation_functions")
def test_reference_aggregation(case, function):
    affinities = Affinities(Space.of_distances(distances_of(case)))
    merges, values = aggregate(affinities.totals(np.arange(8)), affinities.weights, function)
    names = list(range(8))
    for nodes in merges:
        names.append(min(names[node] for node in nodes))
    assert np.sort(np.array(names)[merges]).tolist() == case["expected"][function]["merges"]
    assert_close(values * affinities.pairs, case["expected"][function]["values"], 0, 1e-8)


@each_case("tables/molliere", "strong_forms")
def test_reference_strong_forms(case):
    assert (
        by_first_appearance(strong_forms(case["data"]["partitions"])) == case["expected"]["labels"]
    )


@pytest.mark.parametrize("metric", ["cityblock", "euclidean"])
def test_lerman_is_the_mann_whitney_z_even_where_labels_part_identical_rows(metric):
    random = np.random.default_rng(1)
    rows = random.integers(0, 3, (60, 3))
    labels, pairs = (rows[:, 0] + (random.random(60) < 0.2)) % 3, pdist(rows, metric)
    joined = pdist(labels[:, None]) == 0
    u = mannwhitneyu(pairs[~joined], pairs[joined]).statistic
    z = np.corrcoef(-rankdata(pairs), joined)[0, 1] * np.sqrt(len(pairs) - 1)
    distances = al.Distances.from_matrix(squareform(pairs))
    assert_close(al.de_la_vega(distances, labels), 2 * u - joined.sum() * (~joined).sum())
    assert_close(al.lerman(distances, labels), z)


def test_sampling_weights_pair_no_row_with_itself():
    random = np.random.default_rng(2)
    rows, weights = random.integers(0, 3, (30, 2)), random.uniform(0.2, 3, 30)
    weights /= weights.mean()
    labels, pairs = rows[:, 0], pdist(rows, "cityblock")
    masses, joined = pdist(weights[:, None], lambda a, b: a[0] * b[0]), pdist(labels[:, None]) == 0
    ranks = np.sign(pairs - pairs[:, None]) @ masses
    distances = al.Distances.from_matrix(squareform(pairs), weights)
    assert_close(al.de_la_vega(distances, labels), (masses * ranks)[joined].sum())
    inside = squareform(masses * ranks * joined).sum(axis=1)
    cohesion = np.bincount(labels, inside) / np.bincount(labels, weights)
    assert_close(al.cohesion(distances, labels).values, cohesion)


def test_lerman_is_undefined_without_two_kinds_of_pair():
    line, level = (
        al.table_distances(np.arange(5.0)[:, None]),
        al.Distances.from_matrix(1 - np.eye(5)),
    )
    assert np.isnan(al.lerman(line, [0] * 5)) and np.isnan(al.lerman(line, range(5)))
    assert np.isnan(al.lerman(level, [0, 0, 1, 1, 1]))


def test_solutions_have_both_criteria_but_quality_has_the_ten():
    distances, labels = al.table_distances(np.arange(6.0)[:, None]), [0, 0, 0, 1, 1, 1]
    assert len(al.quality(distances, labels)) == al.quality_range(distances, [labels]).size == 10
    assert {"Lerman", "DeLaVega"} < assess(distances, [labels])[0].indices.keys()


@pytest.mark.parametrize("function", ["sum", "average", "ward"])
def test_aggregation_of_weighted_groups_is_an_exhaustive_search(function):
    random = np.random.default_rng(3)
    affinities = Affinities(point_space(random.normal(size=(60, 3)), random.integers(1, 5, 60)))
    groups = np.arange(60) // 4
    totals, sizes = affinities.totals(groups), np.bincount(groups, affinities.weights)
    classes, expected = list(np.eye(15)), []

    def value(a, b):
        between, n, m = a @ totals @ b, a @ sizes, b @ sizes
        change = (a + b) @ totals @ (a + b) / (n + m) - a @ totals @ a / n - b @ totals @ b / m
        return {"sum": between, "average": between / (n * m), "ward": change}[function]

    while len(classes) > 1:
        best, i, j = max(
            (value(a, b), i, j) for i, a in enumerate(classes) for j, b in enumerate(classes[:i])
        )
        expected.append(best)
        classes.append(classes.pop(i) + classes.pop(j))
    assert_close(aggregate(totals, sizes, function)[1], expected)


def test_a_sample_of_pairs_gives_nearly_the_same_ranks():
    rows = np.random.default_rng(4).lognormal(size=(1200, 3))
    space = point_space(rows)
    pairs, everyone = pdist(space.points.coordinates), np.arange(1200)
    exact = 1 - (2 * rankdata(pairs) - 1) / len(pairs)
    for size, error in ((1200, 1e-3), (600, 0.05)):
        found = squareform(Affinities(space, size).between(everyone, everyone), checks=False)
        assert np.abs(found - exact).max() < error


def test_the_curve_on_all_rows_is_the_criterion_of_each_cut():
    answers, _ = planted_answers(80, 3, questions=4)
    space = answer_space(answers)
    affinities, each = Affinities(space), np.arange(len(space.cases))
    forms = CohesiveForms(each, affinities.totals(each), affinities.weights, len(each), 1)
    tree = forms.tree("ward")
    cuts = [tree.cut(k)[space.cases.of_row] for k in (2, 5)]
    expected = [al.lerman(space.distances, cut) for cut in cuts]
    assert_close(lerman_along(affinities, forms, tree, [2, 5]), expected)


@pytest.mark.parametrize("classes", [2, 3, 5, 8])
def test_lermans_curve_peaks_at_the_planted_number(classes):
    space = answer_space(planted_answers(600, classes)[0])
    curves = lerman_curves(space, classes=12)  # more than are planted, so that the curve goes on
    assert curves.peak() == classes
    assert curves.changes()[curves.ks.index(classes + 1)] < 0
