"""What holds for every algorithm and index, on seeded data full of ties."""

from itertools import combinations

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import analysis_lib as al
from analysis_lib.clustering.linkages import LINKAGES

METHODS = [*LINKAGES, "pam", "ward_pam"]
KS = range(2, 8)


def tied_rows(seed, n=70):
    random = np.random.default_rng(seed)
    return random.integers(0, 3, (n, 4)), random.integers(1, 4, n), random


def solve(rows, weights, method, substitution="trate", weight_type=None):
    distances = al.sequence_distances(
        al.Sequences.from_wide(rows, weights, weight_type=weight_type), substitution=substitution
    )
    if method.endswith("pam"):
        start = "ward" if method == "ward_pam" else "build"
        labels = [fit.labels for fit in al.pam_range(distances, KS, start=start)]
    else:
        labels = [al.hierarchical(distances, method).cut(k) for k in KS]
    return np.array(labels), al.quality_range(distances, labels)


@pytest.mark.parametrize("substitution", ["constant", "trate"])
@pytest.mark.parametrize("method", METHODS)
class TestEveryAlgorithm:
    def test_a_frequency_equals_copies(self, method, substitution):
        rows, counts, _ = tied_rows(1)
        weighted = solve(rows, counts, method, substitution, "frequency")
        copied = solve(rows.repeat(counts, axis=0), None, method, substitution)
        assert np.array_equal(weighted[0].repeat(counts, axis=1), copied[0])
        np.testing.assert_allclose(weighted[1], copied[1], rtol=1e-9)

    def test_row_order_and_threads_change_nothing(self, method, substitution, monkeypatch):
        rows, counts, random = tied_rows(2)
        order, weights = random.permutation(len(rows)), counts / 7
        labels, quality = solve(rows, weights, method, substitution)
        monkeypatch.setattr("analysis_lib.compute.threads.thread_count", lambda: 1)
        shuffled = solve(rows[order], weights[order], method, substitution)
        assert np.array_equal(labels[:, order], shuffled[0])
        np.testing.assert_allclose(quality, shuffled[1], rtol=1e-9)

    def test_the_scale_of_weights_changes_no_label(self, method, substitution):
        rows, counts, _ = tied_rows(3)
        labels, quality = solve(rows, counts, method, substitution)
        scaled = solve(rows, counts * 0.137, method, substitution)
        assert np.array_equal(labels, scaled[0])
        free = ["PBC", "HG", "HGSD", "HC", "ASWw", "R2", "R2sq"]
        np.testing.assert_allclose(quality[free], scaled[1][free], rtol=1e-9, atol=1e-12)

    def test_rows_without_weight_are_assigned_but_change_nothing(self, method, substitution):
        rows, counts, _ = tied_rows(4)
        counts[50:] = 0
        labels, quality = solve(rows, counts, method, substitution)
        alone = solve(rows[:50], counts[:50], method, substitution)
        assert np.array_equal(labels[:, :50], alone[0])
        np.testing.assert_allclose(quality, alone[1], rtol=1e-9)
        for k, partition in zip(KS, labels, strict=True):
            sizes = np.bincount(partition, counts)
            assert len(sizes) == k
            assert (np.diff(sizes) <= 0).all()


@pytest.mark.parametrize("method", ["single", "complete", "average", "centroid", "median", "ward"])
def test_the_linkage_is_scipys_with_repeated_rows(method):
    points = np.random.default_rng(5).normal(size=(150, 3))
    points = np.vstack([points, points[:20]])
    distances = al.Distances.from_matrix(squareform(pdist(points)), euclidean=True)
    ours, theirs = al.hierarchical(distances, method).linkage, hierarchy.linkage(points, method)
    assert hierarchy.is_valid_linkage(ours)
    np.testing.assert_allclose(hierarchy.cophenet(ours), hierarchy.cophenet(theirs), atol=1e-9)


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
def test_among_ties_each_step_still_joins_the_closest_clusters(method):
    rows, counts, _ = tied_rows(6, n=30)
    distances = al.Distances.from_matrix(squareform(pdist(rows, "cityblock")), counts)
    square, weights = distances.matrix * distances.unit, distances.cases.weights

    def mean(one, two):
        return np.average(square[np.ix_(one, two)], weights=np.outer(weights[one], weights[two]))

    def inertia(members):
        return weights[members].sum() * mean(members, members)

    cost = {
        "single": lambda one, two: square[np.ix_(one, two)].min(),
        "complete": lambda one, two: square[np.ix_(one, two)].max(),
        "average": mean,
        "ward": lambda one, two: inertia(one + two) - inertia(one) - inertia(two),
    }[method]
    tree, clusters = al.hierarchical(distances, method), {x: [x] for x in range(len(weights))}
    for step, (nodes, height) in enumerate(zip(tree.merges, tree.heights, strict=True)):
        least = min(cost(*pair) for pair in combinations(clusters.values(), 2))
        one, two = map(clusters.pop, nodes)
        assert [cost(one, two), height] == pytest.approx([least, least])
        clusters[len(weights) + step] = one + two


@pytest.mark.parametrize(("method", "mean"), [("flexible", 9.5), ("flexible_upgma", 9.75)])
def test_a_flexible_linkage_follows_its_beta(method, mean):
    line = np.array([0.0, 1, 10])
    distances = al.Distances.from_matrix(np.abs(line[:, None] - line), [3, 1, 1])
    assert al.hierarchical(distances, method, beta=-0.5).heights.tolist() == [1, 1.5 * mean - 0.5]


def pam_by_the_book(square, weights, k):
    """Return the medoids. `min` keeps the first of equals, and whole numbers tie exactly."""

    def cost(medoids):
        return square[medoids].min(axis=0) @ weights

    def additions(medoids, barred):
        return [sorted([*medoids, case]) for case in range(len(square)) if case not in barred]

    medoids = []
    for _ in range(k):
        medoids = min(additions(medoids, medoids), key=cost)
    while True:
        swaps = [new for kept in medoids for new in additions({*medoids} - {kept}, medoids)]
        if cost(best := min(swaps, key=cost)) >= cost(medoids):
            return medoids
        medoids = best


@pytest.mark.parametrize("least_shared", [0, 10**9])  # with threads on the columns, and without
@pytest.mark.parametrize("seed", range(4))
def test_pam_builds_and_swaps_by_the_book_ties_included(seed, least_shared, monkeypatch):
    monkeypatch.setattr("analysis_lib.clustering.swaps._LEAST_SHARED", least_shared)
    rows, counts, _ = tied_rows(seed, n=50)
    distances = al.Distances.from_matrix(squareform(pdist(rows, "cityblock")), counts)
    cases, ks = distances.cases, [2, 3, 5, 8, 13]
    fits = [*al.pam_range(distances, ks), al.pam(distances, 6)]
    for k, fit in zip([*ks, 6], fits, strict=True):
        expected = pam_by_the_book(distances.matrix, cases.weights, k)
        assert sorted(cases.of_row[fit.medoids]) == expected


@pytest.mark.parametrize("seed", range(5))
def test_no_swap_improves_pam(seed):
    random = np.random.default_rng(seed)
    square, weights = squareform(pdist(random.normal(size=(30, 2)))), random.random(30)
    for fit in al.pam_range(al.Distances.from_matrix(square, weights), [1, 3, 7]):
        assert np.array_equal(square[fit.medoids].argmin(axis=0), fit.labels)
        assert fit.objective == pytest.approx(square[fit.medoids].min(axis=0) @ weights)
        for place in range(len(fit.medoids)):
            others = square[np.delete(fit.medoids, place)].min(axis=0, initial=np.inf)
            assert (np.minimum(square, others) @ weights).min() >= fit.objective - 1e-9


def test_diana_first_splits_off_the_far_group():
    line = np.array([0.0, 1, 2, 10, 11])
    tree = al.hierarchical(al.Distances.from_matrix(np.abs(line[:, None] - line)), "diana")
    assert tree.cut(2).tolist() == [0, 0, 0, 1, 1]
    assert tree.heights.tolist() == [1, 1, 2, 11]  # the diameters, by hand


def test_diana_leaves_a_case_out_of_its_own_mean():
    # Once 0 has left, 4 is at a mean of 4.5 from 8 and 9, and so follows. With itself, it is at 3.
    line = np.array([0.0, 4, 8, 9])
    tree = al.hierarchical(al.Distances.from_matrix(np.abs(line[:, None] - line)), "diana")
    assert tree.cut(2).tolist() == [0, 0, 1, 1]


def test_a_case_between_two_medoids_joins_the_first_by_content():
    rows = [list("BB")] * 3 + [list("AB")] + [list("AA")] * 2
    fit = al.pam(al.sequence_distances(al.Sequences.from_wide(rows), "hamming"), 2)
    assert fit.labels[3] == fit.labels[4] != fit.labels[0]


def test_more_clusters_than_distinct_cases_are_refused():
    distances = al.sequence_distances(al.Sequences.from_wide([list("AB"), list("BA")] * 5))
    with pytest.raises(al.InputError, match="from 1 to 2"):
        al.pam(distances, 3)
