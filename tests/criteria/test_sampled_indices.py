"""Estimates from samples against the exact assessment of the same partitions."""

from functools import cache

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.clustering.kmeans import kmeans
from analysis_lib.criteria.indices import assess
from analysis_lib.criteria.sampled import estimate
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.tables import euclidean

from reference import assert_close
from tabular import blobs

N = 2500


@cache
def study(kind):
    generator = np.random.default_rng(0)
    weights = generator.lognormal(size=N) * (np.arange(N) % 50 > 0)
    weights[1] = 300
    weights /= weights.mean()
    rows, labels = blobs(N, spread=2, shares=[0.6, 0.3, 0.096, 0.004])
    if kind == "points":
        points = Points.from_array(rows, weights)
        cases, measure = points.cases, euclidean(points)
        partitions = [labels, kmeans(points, 12).labels]
    else:
        noise = generator.integers(4, size=(N, 14))
        states = np.where(generator.random((N, 14)) < 0.5, labels[:, None], noise)
        sequences = al.Sequences.from_wide(states, weights, range(4))
        cases, measure, partitions = sequences.cases, sequence_measure(sequences), [labels]
    distances = al.Distances.from_measure(measure, cases)
    return cases, measure, partitions, distances, assess(distances, partitions)


@pytest.mark.parametrize("kind", ["points", "sequences"])
def test_small_samples_give_nearly_unbiased_indices(kind):
    cases, measure, partitions, _, exact = study(kind)
    found = estimate(cases, measure, partitions, samples=60, size=300)
    for ours, truth in zip(found, exact, strict=True):
        for name, value in truth.indices.items():
            scale = value if name in ("CH", "CHsq", "Lerman", "DeLaVega") else 1
            assert ours.errors[name] < 0.01 * scale, name
            assert abs(ours.indices[name] - value) < 3 * ours.errors[name] + 0.003 * scale, name


@pytest.mark.parametrize("kind", ["points", "sequences"])
def test_silhouettes_and_medoids_are_close_to_the_exact_ones(kind):
    cases, measure, partitions, distances, exact = study(kind)
    ours, labels = estimate(cases, measure, partitions, size=600)[0], partitions[0]
    assert np.abs(ours.silhouettes - exact[0].silhouettes).mean() < 0.02
    assert labels[ours.medoids].tolist() == [0, 1, 2, 3]
    square, rows = distances.to_numpy(), np.arange(N)
    cost, least = (square[each.medoids[labels], rows] for each in (ours, exact[0]))
    assert cost @ cases.row_weights < 1.02 * least @ cases.row_weights


def test_row_order_and_pooling_change_no_estimate():
    rows, labels = blobs(1000)
    weights = np.arange(1000) % 3 + 1
    copies = np.random.default_rng(1).permutation(np.repeat(np.arange(1000), weights))
    pooled, copied = Points.from_array(rows, weights, "frequency"), Points.from_array(rows[copies])
    (one,) = estimate(pooled.cases, euclidean(pooled), [labels], points=pooled, size=100)
    (two,) = estimate(copied.cases, euclidean(copied), [labels[copies]], points=copied, size=100)
    assert_close(list(one.indices.values()), list(two.indices.values()), rel=1e-9)
    assert_close(one.silhouettes[copies], two.silhouettes, rel=1e-9)
    assert np.array_equal(one.medoids, copies[two.medoids])
    assert set(one.indices) - set(one.errors) == {"R2sq", "CHsq", "CCC"}


def test_few_cases_are_assessed_exactly():
    cases, measure, partitions, _, exact = study("sequences")
    (found,) = estimate(cases, measure, partitions)
    assert (found.indices, found.errors) == (exact[0].indices, {})


def test_a_cluster_without_weight_and_a_single_cluster():
    rows, labels = blobs(500)
    points = Points.from_array(rows, labels != 2)
    some, one = estimate(points.cases, euclidean(points), [labels, 0 * labels], size=50)
    assert labels[some.medoids].tolist() == [0, 1, 2, 3]
    assert not some.silhouettes[labels == 2].any()
    assert np.isnan(one.indices["ASWw"]) and np.isnan(one.silhouettes).all()
