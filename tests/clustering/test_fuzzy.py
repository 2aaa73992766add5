"""Fuzzy clustering against R, its definition and its invariants."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist, squareform

import analysis_lib as al
from analysis_lib.clustering import fuzzy as module

from reference import assert_close, distances_of, each_case

FILE = "sequences/extensions"


def matched(fit, expected):
    """Put our clusters in the order of the expected columns."""
    expected = np.array(expected)
    ours = np.asarray(fit.memberships)[: len(expected)]
    return cdist(expected.T[: ours.shape[1]], ours.T).argmin(axis=1)


@each_case(FILE, "fanny")
@pytest.mark.parametrize("own_start", [False, True])
def test_fanny_is_rs(case, own_start):
    start = None if own_start else case["params"]["start_labels"]
    fit, expected = al.fuzzy(distances_of(case, weighted=False), 4, start=start), case["expected"]
    order = matched(fit, expected["membership"])
    assert_close(fit.memberships[:, order], expected["membership"], rel=0, absolute=1e-5)
    assert_close(fit.model.objective, expected["objective"], rel=1e-8)
    assert_close(fit.model.dunn, expected["dunn_coefficient"])


@each_case(FILE, "wfcmdd/.*")
def test_fuzzy_medoids_are_rs(case):
    params, expected, distances = case["params"], case["expected"], distances_of(case)
    options = {"fuzziness": params["m"], "noise": params.get("dnoise", False)}
    fit = al.fuzzy(distances, 4, centre="medoid", start=params["start_labels"], **options)
    first = np.array(expected["membership_first_100_rows"])
    order, case_of = matched(fit, first), distances.cases.of_row
    assert case_of[fit.medoids[order]].tolist() == case_of[expected["medoids"]].tolist()
    shares = np.c_[fit.memberships[:, order], 1 - fit.memberships.sum(axis=1)][:, : first.shape[1]]
    assert_close(shares[:100], first, rel=1e-9)
    assert_close(distances.cases.row_weights @ shares, expected["weighted_sizes"], rel=1e-9)
    assert_close(fit.model.objective, expected["objective"], rel=1e-9)


def blobs(n=90, seed=1):
    random = np.random.default_rng(seed)
    return random.normal(size=(n, 3)) + 3 * np.eye(3)[np.arange(n) % 3], random.lognormal(0, 0.5, n)


@pytest.mark.parametrize("noise", [False, 4.0])
def test_no_other_memberships_have_a_lower_objective(noise):
    random = np.random.default_rng(3)
    points, weights = blobs(30)
    square = squareform(pdist(points, "cityblock") * random.uniform(0.5, 1.5, 435))  # not a metric
    fit = al.fuzzy(al.Distances.from_matrix(square, weights), 3, noise=noise)

    def objective(shares):
        masses = shares[:, :3].T ** 1.5 * weights
        clusters = ((masses @ square * masses).sum(axis=1) / (2 * masses.sum(axis=1))).sum()
        return clusters + noise * weights @ shares[:, 3] ** 1.5

    ours = np.c_[fit.memberships, (1 - fit.memberships.sum(axis=1)).clip(0) * bool(noise)]
    assert_close(fit.model.objective, objective(ours), rel=1e-9)
    for _ in range(50):
        other = ours * random.uniform(0.98, 1.02, ours.shape)
        assert objective(other / other.sum(axis=1, keepdims=True)) > fit.model.objective


def test_on_points_it_is_fuzzy_c_means_with_or_without_a_matrix():
    points, weights = blobs()
    fit = al.fuzzy(al.Points.from_array(points, weights), 3, fuzziness=2)
    masses, inverse = fit.memberships.T**2 * weights, 1 / cdist(points, fit.centres, "sqeuclidean")
    assert_close(fit.centres, masses @ points / masses.sum(axis=1, keepdims=True), absolute=1e-9)
    assert_close(fit.memberships, inverse / inverse.sum(axis=1, keepdims=True))
    distances = al.Distances.from_matrix(squareform(pdist(points)), weights, euclidean=True)
    assert_close(al.fuzzy(distances, 3, fuzziness=2).memberships, fit.memberships)


def test_many_points_are_fitted_on_a_sample(monkeypatch):
    points = al.Points.from_array(*blobs(3000))
    whole = al.fuzzy(points, 3)
    monkeypatch.setattr(module, "MOST_POINTS", 600)
    assert 0 < cdist(whole.centres, al.fuzzy(points, 3).centres).min(axis=1).max() < 0.3


def test_clusters_that_would_merge_get_a_lower_fuzziness():
    random = np.random.default_rng(1)
    planted = np.arange(300) % 3
    points = random.normal(size=(300, 40)) + 0.8 * random.normal(size=(3, 40))[planted]
    fit = al.fuzzy(al.Points.from_array(points), 3, fuzziness=3)
    assert fit.model.fuzziness < 2
    assert pd.crosstab(planted, fit.labels).max().sum() > 295


@pytest.mark.parametrize("centre", ["mean", "medoid"])
def test_a_far_case_goes_to_the_noise_cluster(centre):
    points = np.vstack([blobs()[0], [12, 12, 12]])
    distances = al.Distances.from_matrix(squareform(pdist(points)), euclidean=True)
    fit = al.fuzzy(distances, 3, centre=centre, noise=True, start=np.arange(91) % 3)
    power, kept = 2 if centre == "mean" else 1, fit.memberships.sum(axis=1)
    assert_close(fit.model.noise**power, (distances.to_numpy() ** power).mean())
    assert kept[-1] < 0.2 < kept[:-1].min()


@pytest.mark.parametrize("options", [{}, {"noise": True}, {"centre": "medoid"}])
def test_what_always_holds(options):
    random = np.random.default_rng(2)
    rows, counts, order = (
        random.integers(3, size=(70, 5)),
        np.arange(70) % 4,
        random.permutation(70),
    )

    def shares(rows, weights, weight_type=None):
        sequences = al.Sequences.from_wide(rows, weights, weight_type=weight_type)
        return al.fuzzy(al.sequence_distances(sequences, "hamming"), 4, **options).memberships

    weighted = shares(rows, counts, "frequency")
    copies = shares(rows.repeat(counts, axis=0), None)
    assert_close(weighted.repeat(counts, axis=0), copies, rel=0, absolute=1e-9)
    assert_close(shares(rows[order], counts[order] * 0.137), weighted[order], rel=0, absolute=1e-9)


@pytest.mark.parametrize("centre", ["mean", "medoid"])
def test_as_many_clusters_as_cases(centre):
    distances = al.Distances.from_matrix(squareform(pdist([[0], [1], [5]])))
    assert_close(al.fuzzy(distances, 3, centre=centre).memberships, np.eye(3))


@pytest.mark.parametrize(
    "options", [{"fuzziness": 1}, {"noise": -1.0}, {"centre": "mode"}, {"start": [0] * 90}]
)
def test_bad_options_are_named(options):
    with pytest.raises(al.InputError, match=next(iter(options))):
        al.fuzzy(al.Points.from_array(blobs()[0]), 3, **options)


def test_descriptions_can_be_weighted_by_membership():
    frame = pd.DataFrame([[*"AAB"], [*"BBB"], [*"AAA"]], index=[*"xyz"])
    shares = pd.DataFrame([[0.0, 1], [0.5, 0.5], [1, 0]], index=[*"yxz"])
    sequences = al.Sequences.from_wide(frame, [2, 1, 1])
    # Time in A: (2 * 0.5 * 2 + 3) / 2 in one cluster, and (2 * 0.5 * 2 + 0) / 2 in the other.
    assert_close(
        np.asarray(al.mean_times(*al.by_membership(sequences, shares)).means)[:, 0], [2.5, 1]
    )


def test_distances_far_from_any_geometry_still_lower_the_objective():
    square = squareform(np.random.default_rng(0).lognormal(0, 2, 19_900))
    distances = al.Distances.from_matrix(square)
    fit = al.fuzzy(distances, 4)

    def objective(masses):
        return ((masses @ square * masses).sum(axis=1) / (2 * masses.sum(axis=1))).sum()

    reached = objective(fit.memberships.T**fit.model.fuzziness)
    assert reached < objective(np.eye(4)[al.pam(distances, 4).labels].T)
    assert fit.model.objective == pytest.approx(reached, rel=0.05)


@pytest.mark.parametrize("squared", [False, True])
def test_the_tiles_of_a_matrix_add_up_to_its_product_with_the_masses(squared):
    from analysis_lib.clustering.fuzzy_centres import MatrixCentres

    random = np.random.default_rng(1)
    places, masses = random.random(301), random.random((4, 299))
    distances = al.Distances.from_matrix(np.abs(places[:, None] - places))
    expected = masses @ (distances.matrix[:299] * distances.unit) ** (1 + squared)
    assert MatrixCentres(distances, squared).sums(masses) == pytest.approx(expected, rel=1e-12)
