"""Molliere's three algorithms: planted classes, the invariants, and sizes from tiny to sampled."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.clustering.molliere.group_trees import GroupTrees
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.sampling.weighted import subsample

from planted import agreement, answer_space, planted_answers, planted_points, point_space
from reference import assert_close

METHODS = ["mclas1", "mclas", "dynamic_clouds"]
KS = [2, 3, 5, 9]


def labels_of(method, rows, weights=None, ks=KS, weight_type=None):
    return np.array(ALGORITHMS[method].run(point_space(rows, weights, weight_type), ks).labels)


def tied_rows(seed):
    random = np.random.default_rng(seed)
    return random.integers(0, 5, (400, 4)), random.integers(1, 4, 400), random


@pytest.fixture(params=["whole", "sampled"])
def size(request, monkeypatch):
    """Send small data down the road of large ones too."""
    if request.param == "sampled":
        monkeypatch.setattr("analysis_lib.clustering.molliere.group_trees._PILOT_CASES", 150)
        monkeypatch.setattr("analysis_lib.clustering.molliere.group_trees._MOST_FORMS", 20)
        monkeypatch.setitem(ALGORITHMS["dynamic_clouds"].run.__kwdefaults__, "sample", 150)


@pytest.mark.usefixtures("size")
@pytest.mark.parametrize("method", METHODS)
class TestInvariants:
    def test_a_frequency_equals_copies(self, method):
        rows, counts, _ = tied_rows(1)
        copied = labels_of(method, rows.repeat(counts, axis=0))
        assert np.array_equal(
            labels_of(method, rows, counts, weight_type="frequency").repeat(counts, axis=1), copied
        )

    def test_row_order_and_threads_change_nothing(self, method, monkeypatch):
        rows, counts, random = tied_rows(2)
        order, labels = random.permutation(len(rows)), labels_of(method, rows, counts / 7)
        monkeypatch.setattr("analysis_lib.compute.threads.thread_count", lambda: 1)
        assert np.array_equal(labels[:, order], labels_of(method, rows[order], counts[order] / 7))

    def test_the_scale_of_sampling_weights_changes_nothing(self, method):
        rows, counts, _ = tied_rows(3)
        small, large = (labels_of(method, rows, counts * scale) for scale in (0.00137, 731.1))
        assert np.array_equal(small, large)

    def test_rows_without_weight_are_assigned_but_change_nothing(self, method):
        rows, counts, _ = tied_rows(4)
        counts[300:] = 0
        labels = labels_of(method, rows, counts)
        assert np.array_equal(labels[:, :300], labels_of(method, rows[:300], counts[:300]))
        for k, partition in zip(KS, labels, strict=True):
            sizes = np.bincount(partition, counts)
            assert len(sizes) == k and sizes[-1] > 0 and (np.diff(sizes) <= 0).all()

    def test_planted_points_are_recovered(self, method):
        rows, truth = planted_points(900, 6)
        assert agreement(labels_of(method, rows, ks=[6])[0], truth) > 0.99


@pytest.mark.parametrize("n", [2, 3, 7, 12])
@pytest.mark.parametrize("method", METHODS)
def test_tiny_data_give_every_k(method, n):
    ks = list(range(2, n + 1))
    labels = labels_of(method, np.arange(n) ** 2, ks=ks)
    assert [len(set(each)) for each in labels] == ks


@pytest.mark.usefixtures("size")
@pytest.mark.parametrize("method", ["mclas1", "mclas"])
def test_every_row_ends_with_its_nearest_centre(method):
    rows = np.random.default_rng(5).normal(size=(500, 3))
    found = ALGORITHMS[method].run(point_space(rows), KS)
    for labels, centres in zip(found.labels, found.centres, strict=True):
        assert np.array_equal(labels, cdist(rows, centres).argmin(axis=1))


def test_the_tree_on_groups_pays_the_sums_of_squares_of_the_rows():
    rows, counts, _ = tied_rows(6)
    trees = GroupTrees(al.Points.from_array(rows, counts), seed=1)
    tree, copies = trees.tree(trees.forms(8, 5)), pd.DataFrame(rows.repeat(counts, axis=0))

    def within(k):
        means = copies.groupby(tree.cut(k).repeat(counts)).transform("mean")
        return ((copies - means) ** 2).to_numpy().sum()

    assert_close(tree.criterion[:-6:-1] / 2, [within(k) - within(k + 1) for k in range(1, 6)])


@pytest.mark.parametrize("classes", [2, 3, 5, 8])
def test_dynamic_clouds_recover_planted_answers(classes):
    answers, truth = planted_answers(600, classes)
    found = ALGORITHMS["dynamic_clouds"].run(answer_space(answers), [classes])
    assert agreement(found.labels[0], truth) > 0.95
    assert found.labels[0][found.medoids[0]].tolist() == list(range(classes))


def test_dynamic_clouds_measure_a_number_of_pairs_that_is_linear():
    states, truth = planted_answers(6000, 4)
    sequences, pairs = al.Sequences.from_wide(states), []
    measure = sequence_measure(sequences, "om", substitution="trate")

    def between(rows, columns):
        pairs.append((block := measure.between(rows, columns)).size)
        return block

    space = Space(sequences.cases, replace(measure, between=between))
    found = ALGORITHMS["dynamic_clouds"].run(space, [4], sample=300)
    assert agreement(found.labels[0], truth) > 0.9
    assert sum(pairs) <= 300**2 + 6000 * (4 * 20 + 3 * 15)  # four allocations, three elections


def test_dynamic_clouds_use_only_the_order_of_the_distances():
    square = al.table_distances(planted_answers(200, 3)[0], "matching").to_numpy()
    plain, bent = (
        ALGORITHMS["dynamic_clouds"].run(Space.of_distances(al.Distances.from_matrix(each)), KS)
        for each in (square, np.expm1(5 * square))
    )
    assert np.array_equal(plain.labels, bent.labels)


def test_a_subsample_keeps_the_share_of_a_heavy_case():
    kept, weights = subsample(np.r_[5000.0, np.ones(5000)], 1000, seed=1)
    assert len(kept) == 1000 and kept[0] == 0
    assert weights[0] / weights.sum() == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize(
    ("method", "option"), [("mclas1", "groups"), ("mclas", "runs"), ("dynamic_clouds", "kernel")]
)
def test_a_count_of_zero_is_refused_by_name(method, option):
    with pytest.raises(al.InputError, match=f"{option} is 0") as refusal:
        ALGORITHMS[method].run(point_space(np.arange(9)), [2], **{option: 0})
    assert refusal.value.key == option
