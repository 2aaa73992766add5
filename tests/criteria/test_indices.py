"""The indices against their definitions, and the rule that chooses a solution."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import analysis_lib as al
from analysis_lib.criteria import pairs
from analysis_lib.criteria.choice import choose, local_peaks, ranked, structure
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.cases import Cases


def by_definition(square, weights, labels):
    mass, same = np.outer(weights, weights), labels[:, None] == labels
    signs = np.sign(square[~same] - square[same][:, None])
    p, e, q = (mass[same] @ (signs == sign) @ mass[~same] for sign in (1, 0, -1))
    covariances = np.cov(square.ravel(), ~same.ravel(), aweights=mass.ravel())

    def extreme(order):
        taken = np.diff(np.minimum(np.cumsum(mass.ravel()[order]), mass[same].sum()), prepend=0)
        return taken @ square.ravel()[order]

    least, most = extreme(np.argsort(square.ravel())), extreme(np.argsort(-square.ravel()))
    indices = {
        "PBC": covariances[0, 1] / np.sqrt(covariances[0, 0] * covariances[1, 1]),
        "HG": (p - q) / (p + q),
        "HGSD": (p - q) / (p + q + e / 2),
        "HC": ((mass * square)[same].sum() - least) / (most - least),
    }
    members = np.eye(labels.max() + 1)[labels] * weights[:, None]
    sizes, k = members.sum(axis=0), labels.max() + 1
    for name, own_size in (("ASW", sizes - 1), ("ASWw", sizes)):
        own = (square @ members / own_size)[np.arange(len(labels)), labels]
        other = np.where(members > 0, np.inf, square @ members / sizes).min(axis=1)
        indices[name] = np.average((other - own) / np.maximum(own, other), weights=weights)
    for suffix, values in (("", square), ("sq", square**2)):
        total = (mass * values).sum() / 2 / weights.sum()
        within = (np.diag(members.T @ values @ members) / 2 / sizes).sum()
        indices[f"R2{suffix}"] = 1 - within / total
        indices[f"CH{suffix}"] = (total - within) / (k - 1) / (within / (weights.sum() - k))
    return indices


@pytest.mark.parametrize("metric", ["cityblock", "euclidean"])  # tallied, and sorted
def test_indices_follow_their_definitions_even_where_labels_part_identical_rows(metric):
    random = np.random.default_rng(1)
    square = squareform(pdist(random.integers(0, 4, (45, 2)), metric))
    weights = 0.5 + random.random(45)
    weights /= weights.mean()
    partitions = [random.permutation(45) % k for k in [2, 3, 5] * 6]  # more than one vector's worth
    table = al.quality_range(al.Distances.from_matrix(square, weights), partitions)
    for labels, got in zip(partitions, table.to_dict("records"), strict=True):
        assert got == pytest.approx(by_definition(square, weights, labels), rel=1e-7, abs=1e-9)


def test_ranking_in_bands_agrees_with_the_tally(monkeypatch):
    random = np.random.default_rng(2)
    square = squareform(pdist(random.integers(0, 40, (1100, 3)), "cityblock"))
    weights, labels = random.random(1100), random.integers(0, 4, 1100)
    tallied = al.quality(al.Distances.from_matrix(square, weights), labels)
    monkeypatch.setattr(pairs, "_LARGEST_BAND", 100_000)
    irrational = al.Distances.from_matrix(square * np.pi, weights)
    assert irrational.matrix.dtype == np.float64
    assert al.quality(irrational, labels) == pytest.approx(tallied, rel=1e-6, abs=1e-9)


def line(*points, weights=None):
    return al.Distances.from_matrix(np.abs(np.subtract.outer(points, points)), weights)


def test_a_lone_case_has_no_silhouette_however_heavy():
    distances = line(0, 1, 9, weights=[1, 1, 2.5])
    # A case weighs 1.5, which leaves 0.5 in the first cluster: its own mean distance is 2.
    assert al.silhouettes(distances, [0, 0, 1], "ASW") == pytest.approx([7 / 9, 6 / 8, 0])
    assert al.silhouettes(distances, [0, 0, 1])[2] == 1


def test_a_heavy_case_becomes_the_medoid():
    # Costs by hand: 6, 5, 9 unweighted; 21, 17, 9 weighted.
    assert al.medoids(line(0, 1, 5), ["a"] * 3).tolist() == [1]
    assert al.medoids(line(0, 1, 5, weights=[1, 1, 4]), ["a"] * 3).tolist() == [2]


def test_a_medoid_has_weight_unless_its_whole_cluster_lacks_it():
    # The middle row is the nearest to the three around it, but weighs nothing.
    star = [[0, 2, 2, 1, 5], [2, 0, 2, 1, 5], [2, 2, 0, 1, 5], [1, 1, 1, 0, 5], [5, 5, 5, 5, 0]]
    distances = al.Distances.from_matrix(star, [1, 1, 1, 0, 0])
    assert al.medoids(distances, [0, 0, 0, 0, 1]).tolist() == [0, 4]


def test_of_two_equally_central_cases_the_first_is_the_medoid():
    assert al.medoids(line(0, 1, 2, 3), [7] * 4).tolist() == [1]


def test_one_cluster_has_undefined_indices():
    quality = al.quality(line(0, 1, 5), [0, 0, 0])
    assert [name for name, value in quality.items() if not np.isnan(value)] == ["R2", "R2sq"]


CASES = Cases.from_ranks(np.arange(1000), None)


def solution(k, width, smallest=0.1, **indices):
    shares = np.r_[np.full(k - 1, (1 - smallest) / (k - 1)), smallest]
    labels = np.cumsum(shares).searchsorted(np.arange(0.5, 1000) / 1000)
    return Solution("d", "a", labels, {"ASWw": width, **indices}, None, None, shares)


def test_the_smaller_k_wins_within_the_margin_and_tiny_clusters_never_do():
    sweep = [solution(2, 0.48), solution(3, 0.492), solution(4, 0.5), solution(5, 0.9, 0.019)]
    assert choose(sweep, CASES).solution.k == 3
    assert choose(sweep[3:], CASES).solution.k == 5


def test_huberts_c_is_minimised():
    assert ranked([solution(2, 0, HC=0.3), solution(3, 0, HC=0.1)], "HC")[0].k == 3


def test_local_peaks_are_listed_best_first():
    sweep = [solution(k, width) for k, width in enumerate([0.4, 0.3, 0.5, 0.45, 0.2], 2)]
    assert [each.k for each in local_peaks(sweep, CASES)] == [4, 2]


def test_each_band_includes_its_upper_end():
    widths = [-0.1, 0.25, 0.26, 0.5, 0.7, 0.71]
    assert list(map(structure, widths)) == ["no", "no", "weak", "weak", "reasonable", "strong"]
