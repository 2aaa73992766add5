"""Agreement, separation, the discriminant check and resampling, against their definitions."""

from itertools import combinations

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.clustering.agreement import adjusted_rand, best_jaccards, overlaps
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.data.cases import Cases
from analysis_lib.distances.table_space import table_space
from analysis_lib.validation.discriminant import discriminant_check
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.reruns import Pipeline
from analysis_lib.validation.resampling import Population, stream

from reference import assert_close, each_case, read_data, sequences_of
from tabular import blobs, numbers_of


def test_the_adjusted_rand_index_counts_pairs():
    first, second = np.random.default_rng(0).integers(3, size=(2, 25))
    second[:12] = first[:12]
    pairs = [(first[i] == first[j], second[i] == second[j]) for i, j in combinations(range(25), 2)]
    (a, b), both = np.mean(pairs, axis=0), np.all(pairs, axis=1).mean()
    expected = (both - a * b) / ((a + b) / 2 - a * b)
    assert adjusted_rand(overlaps(first, second, np.ones(25))) == pytest.approx(expected)


def test_each_cluster_gets_its_best_jaccard_index():
    table = overlaps(np.array([0, 0, 0, 1]), np.array([1, 1, 0, 0]), np.array([1, 1, 1, 4.0]), 3)
    assert_close(best_jaccards(table), [2 / 3, 4 / 5, np.nan])


def test_the_evidence_holds_the_weighted_silhouette():
    table = al.Table.from_frame(blobs(80)[0], np.linspace(0.5, 1.5, 80))

    def by_sign(space, ks):
        return Partitions([(space.points.coordinates[space.cases.of_row, 0] > 0) * 1])

    space, pipelines = table_space(table), {"d": Pipeline(table_space, {"a": by_sign})}
    evidence = al.null_evidence(table, "table", pipelines, [2], draws=19)
    expected = al.quality(space.distances, by_sign(space, [2]).labels[0])["ASWw"]
    assert_close(evidence.observed[0, 0], expected)


@each_case("tables/clustering", "lda_.*")
def test_the_discriminant_check_is_that_of_mass(case):
    params, expected = case["params"], case["expected"]
    labels = params.get("labels") or read_data(case["data"]["file"])[params["class_column"]]
    found = discriminant_check(numbers_of(case), labels)
    assert found.fitted.tolist() == expected["resubstitution"]
    assert found.predicted.tolist() == expected["loo"]
    assert_close(found.posteriors, expected["loo_posterior"], absolute=1e-6)
    assert_close(found.accuracy, expected["loo_accuracy"])


def test_leaving_a_weighted_row_out_equals_fitting_without_it():
    (points, labels), weights = blobs(30, k=3, spread=1), np.linspace(0.5, 1.5, 30)
    found = discriminant_check(points, labels, weights)
    for row in range(30):
        kept = weights * (np.arange(30) != row)
        centres = np.array([np.average(points, 0, kept * (labels == n)) for n in range(3)])
        residuals, gaps = points - centres[labels], points[row] - centres
        covariance = (residuals.T * kept) @ residuals / (kept.sum() - 3)
        odds = np.exp(-np.diag(gaps @ np.linalg.inv(covariance) @ gaps.T) / 2)
        assert_close(found.posteriors[row], odds / odds.sum())


def test_a_class_of_one_cannot_be_reclassified():
    found = discriminant_check([[0, 1], [0, 1], [5, 1], [5, 1], [9, 1]], list("aabbc"))
    assert found.predicted.tolist() == [0, 0, 1, 1, 1]


@each_case("sequences/extensions_resampling", "bootclustrange")
def test_indices_on_stratified_samples_are_those_of_bootclustrange(case):
    params, sequences = case["params"], sequences_of(case["data"], weighted=False)
    partitions, found = np.array(params["partitions_k2_to_k6"]), []
    population = Population(sequences.cases, strata=partitions[-1])
    for number in range(params["R"]):
        drawn = population.sample(params["sample.size"], stream(1, "test", number))
        distances = al.sequence_distances(drawn.of(sequences), "hamming")
        found.append(al.quality_range(distances, partitions[:, drawn.rows]))
    means = sum(found) / len(found)
    for index, theirs in case["expected"]["mean"].items():
        allowed = 4 * np.array(case["expected"]["sd"][index]) * np.sqrt(2 / params["R"])
        assert (np.abs(means[index] - theirs) <= allowed).all(), index


def test_units_are_resampled_whole_and_within_strata():
    units, strata = np.arange(60) // 3 % 10, np.arange(60) // 30  # both strata have a unit 0
    population = Population(Cases.from_ranks(np.arange(60), None), strata, units)
    times = np.bincount(population.resample(100, stream(1, "test")).rows, minlength=60)
    assert times.max() > 1
    assert not np.ptp(times.reshape(20, 3), axis=1).any()
    assert np.bincount(strata, times).tolist() == [30, 30]
    first, second = (half.rows for half in population.halves(100, stream(1, "test")))
    assert not set(first // 3) & set(second // 3)
    assert np.bincount(strata[first]).tolist() == [15, 15]


def test_a_frequency_counts_people_and_a_zero_weight_nobody():
    population = Population(Cases.from_ranks(np.arange(3), [3e9, 0, 1e9], "frequency"))
    drawn = population.sample(2000, stream(1, "test"))
    assert np.bincount(drawn.rows) / 2000 == pytest.approx([0.75, 0, 0.25], abs=0.03)
    assert (drawn.weights == 1).all()


def test_the_best_of_many_solutions_is_rarely_significant_by_chance():
    random, keys = np.random.default_rng(4), [("d", "a", k) for k in range(2, 42)]
    alarms = 0
    for _ in range(200):
        values = random.normal(size=(20, 40)) * np.linspace(0.01, 0.1, 40)
        evidence = Evidence(keys, values[:1], {"null": values[1:]}, ["null"], 100, 100)
        alarms += any(map(evidence.is_separated, keys))
    assert 3 <= alarms <= 19  # 10 are expected; one test per solution would give 174
