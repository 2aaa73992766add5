"""K-means and Ward on points, against their definitions."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

import analysis_lib as al
from analysis_lib.clustering.kmeans import kmeans
from analysis_lib.clustering.schedule import schedule
from analysis_lib.clustering.ward import ward, ward_kmeans
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.tables import table_distances

from reference import assert_close, by_first_appearance
from tabular import blobs

FITS = {
    "kmeans++": lambda rows, weights: kmeans(rows, 6, weights, starts=3),
    "random": lambda rows, weights: kmeans(rows, 6, weights, starts=2, start="random"),
    "transfers": lambda rows, weights: kmeans(rows, 6, weights, starts=1, transfers=True),
    "ward_kmeans": lambda rows, weights: ward_kmeans(rows, [6], weights)[0],
}


def means(rows, weights, labels):
    return np.array(
        [np.average(rows[labels == c], 0, weights[labels == c]) for c in range(labels.max() + 1)]
    )


def within(rows, weights, labels):
    return weights @ np.square(rows - means(rows, weights, labels)[labels]).sum(axis=1)


@pytest.mark.parametrize(
    ("n", "k", "outlier", "offset"),
    [(70_000, 5, 0, 0), (3000, 40, 0, 1e6), (3000, 7, 1e7, 0)],
    ids=["several strips", "far from the origin", "too fine for single precision"],
)
def test_skipping_work_changes_none_of_lloyds_steps(n, k, outlier, offset):
    rows = blobs(n, spread=0.5)[0] + offset
    rows[0] += outlier
    weights, centres = np.random.default_rng(1).uniform(0.5, 2, n), rows[:k]
    fit = kmeans(rows, k, weights, centres=centres, iterations=25)
    for _ in range(25):
        centres = means(rows, weights, cdist(rows, centres).argmin(axis=1))
    assert np.array_equal(fit.labels, cdist(rows, centres).argmin(axis=1))
    assert_close(fit.centres, centres, rel=1e-9, absolute=1e-7)
    assert_close(fit.objective, weights @ cdist(rows, centres).min(axis=1) ** 2)


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
@pytest.mark.parametrize("whole", [False, True], ids=["real", "tied"])
def test_order_pooling_and_the_scale_of_weights_change_nothing(fit, whole):
    generator = np.random.default_rng(2)
    rows = blobs(300, spread=1)[0].round(0 if whole else 9)
    weights = generator.integers(0, 4, len(rows))
    first = fit(rows, weights)
    copies = generator.permutation(np.repeat(np.arange(len(rows)), weights))
    assert np.array_equal(fit(rows[copies], None).labels, first.labels[copies])
    assert np.array_equal(fit(rows, weights * 0.37).labels, first.labels)
    assert (np.diff(np.bincount(first.labels, weights)) <= 0).all()
    assert_close(first.objective, within(rows, weights, first.labels))
    assert_close(first.distances, cdist(rows, first.centres).min(axis=1), absolute=1e-9)


def test_threads_change_nothing(monkeypatch):
    points = Points.from_array(blobs(70_000, spread=1)[0])
    fits = []
    for threads in "13":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        fits.append(kmeans(points, 5, starts=2))
    assert np.array_equal(fits[0].centres, fits[1].centres)


def test_a_few_remote_rows_among_many_get_their_own_cluster():
    rows = blobs(60_000, k=3, spread=8)[0]
    rows[:2] += 5000
    assert kmeans(rows, 4, starts=1).sizes[-1] == 2


def test_no_single_move_improves_on_the_transfers():
    rows, weights = blobs(60, spread=0.5)[0], np.random.default_rng(3).uniform(0.2, 5, 60)
    fit = kmeans(rows, 6, weights, start="first", transfers=True)
    assert fit.objective < kmeans(rows, 6, weights, start="first").objective
    for row in np.flatnonzero(np.bincount(fit.labels)[fit.labels] > 1):
        for label in range(6):
            moved = np.where(np.arange(60) == row, label, fit.labels)
            assert within(rows, weights, moved) >= fit.objective - 1e-9


def test_an_empty_cluster_is_refilled_unless_we_only_classify():
    rows, centres = [0.0, 1, 10, 11], [[0.0], [5], [1000]]
    assert kmeans(rows, 3, centres=centres, iterations=0).sizes.tolist() == [2, 2, 0]
    assert kmeans(rows, 3, centres=centres).objective == 0.5


def test_a_tie_goes_to_the_first_centre():
    assert kmeans([0.0, 1, 2], 2, centres=[2.0, 0], iterations=0).labels.tolist() == [1, 0, 0]


def test_small_classes_are_dissolved():
    fit = kmeans([0.0, 1, 2, 20, 21, 22, 40], 3, min_size=2)
    assert fit.labels.tolist() == [1, 1, 1, 0, 0, 0, 0]


def test_tolerance_is_a_share_of_the_least_distance_between_first_centres():
    rows = blobs(500, spread=0.3)[0]
    fit = kmeans(rows, 2, start="first", tolerance=0.02)
    limit = 0.02 * np.linalg.norm(rows[0] - rows[1])
    assert 0 < fit.moves[-1].max() <= limit < fit.moves[:-1].max(axis=1).min()


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("start", ["kmeans++", "random", "first", "separated"])
def test_one_cluster_and_one_per_case(k, start):
    fit = kmeans([0.0, 0, 3, 9], k, start=start)
    assert_close(fit.objective, {1: 54, 3: 0}[k])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 4}, "from 1 to 3"),
        ({"starts": 0}, "starts is 0"),
        ({"start": "seperated"}, 'Did you mean "separated"'),
        ({"centres": [[0, 1], [1, 2]]}, "has 2 coordinates, but needs 1"),
        ({"centres": [0, 1, 2]}, "3 centres are given"),
        ({"points": [0, np.nan, 1]}, "missing in row 1"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(al.InputError, match=message):
        kmeans(**{"points": [0, 1, 1, 2], "k": 2} | options)


@pytest.mark.parametrize("n", [1, 2, 17, 400])
def test_ward_on_points_is_ward_on_their_distances(n):
    weights = np.random.default_rng(4).uniform(0.1, 5, n) * (np.arange(n) % 7 != 3)
    points = Points.from_array(blobs(n)[0], weights)
    tree, expected = ward(points), al.hierarchical(table_distances(points), "ward")
    assert_close(tree.criterion, expected.criterion, rel=1e-9)
    assert np.array_equal(tree.merges, expected.merges)
    assert np.array_equal(tree.leaf_of_case, expected.leaf_of_case)


def test_each_merge_is_a_cheapest_one_among_ties():
    rows = np.unique(np.random.default_rng(5).integers(4, size=(90, 3)), axis=0).astype(float)
    tree, ones = ward(rows), np.ones(len(rows))
    for k in range(len(rows), 1, -1):
        labels = tree.cut(k)
        centres, sizes = means(rows, ones, labels), np.bincount(labels)
        costs = cdist(centres, centres) ** 2 / (1 / sizes + 1 / sizes[:, None])
        added = within(rows, ones, tree.cut(k - 1)) - within(rows, ones, labels)
        assert_close([added, tree.criterion[-(k - 1)] / 2], costs[np.triu_indices(k, 1)].min())


def test_a_schedule_by_hand():
    tree = ward([10.0, 0, 10, 1])
    stages = schedule(tree, ward=True)
    assert stages.clusters.tolist() == [[0, 2], [1, 3], [0, 1]]
    assert_close(stages.coefficients, [0, 0.5, 90.75])
    assert stages.formed_at.tolist() == [[0, 0], [0, 0], [1, 2]]
    assert stages.next_stage.tolist() == [3, 3, 0]


def test_planted_classes_are_found_by_consolidation_among_many_cases():
    rows, planted = blobs(6000, spread=20)
    assert by_first_appearance(ward_kmeans(rows, [4])[0].labels) == by_first_appearance(planted)


@pytest.mark.parametrize("k", [2, 3, 7])
def test_on_many_axes_each_row_is_with_its_nearest_mean(k):
    rows = blobs(200, axes=150, spread=0.2)[0]
    fit = kmeans(rows, k, starts=1)
    means = [rows[fit.labels == cluster].mean(axis=0) for cluster in range(k)]
    assert (cdist(rows, means).argmin(axis=1) == fit.labels).all()


@pytest.mark.parametrize("axes", [5, 70])
def test_ward_with_frequencies_is_scipys_on_the_copies(axes):
    rows, weights = blobs(40, axes=axes)[0], np.arange(40) % 3 + 1
    heights = linkage(np.repeat(rows, weights, axis=0), "ward")[-39:, 2]
    assert_close(ward(rows, weights).heights, heights)
