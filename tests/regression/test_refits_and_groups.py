"""Intervals that allow for the clustering, and groups clustered alone."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.data.covariates import covariates_of, groups_of
from analysis_lib.distances.table_space import table_space
from analysis_lib.regression.effects import typology_models
from analysis_lib.regression.groups import compare_groups
from analysis_lib.regression.refits import Reclustering, matched
from analysis_lib.regression.sample import Sample


def clustered(points, k, weights=None, size=1500, algorithm="ward_kmeans", weight_type=None):
    table = al.Table.from_frame(np.asarray(points, float), weights, weight_type=weight_type)
    run = ALGORITHMS[algorithm].run if isinstance(algorithm, str) else algorithm
    labels = run(table_space(table), [k]).labels[0]
    return (
        labels,
        Sample.of(len(table), weights, weight_type),
        Reclustering(table, table_space, run, size),
    )


def refitted(points, known, k, refits=40, **options):
    labels, sample, again = clustered(points, k, **options)
    return typology_models(
        labels, sample, covariates_of(known, len(labels)), again=again, refits=refits
    )


def widening(models):
    table = models.membership.table()
    return (table.refit_high - table.refit_low) / (table.high - table.low)


def test_clusters_are_matched_one_to_one():
    own, found = np.array([0, 0, 0, 0, 0, 1, 2, 2]), np.array([2, 2, 2, 0, 0, 0, 1, 1])
    assert matched(own, found, np.ones(8), 3).tolist() == [0, 0, 0, 1, 1, 1, 2, 2]


def test_types_that_always_come_back_leave_the_intervals_as_they_are():
    random = np.random.default_rng(1)
    types = random.integers(3, size=200)
    points = 30 * np.eye(3)[types] + random.normal(size=(200, 3))
    models = refitted(points, {"x": types + random.normal(size=200)}, 3)

    assert models.refits.moved == 0
    np.testing.assert_allclose(widening(models), 1, 1e-12)


def test_an_effect_that_rests_on_an_arbitrary_cut_does_not_survive():
    """A round cloud is halved in any direction, and the predictor follows this sample's."""
    angles = np.arange(240) * 2 * np.pi / 240
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    side = clustered(points, 2)[0] ^ (np.random.default_rng(2).random(240) < 0.3)
    effects = refitted(points, {"side": side}, 2).membership.effects

    assert all(each.is_clear for each in effects)
    assert all(x.refit_high - x.refit_low > 1.5 * (x.high - x.low) for x in effects)


def test_neither_row_order_nor_pooling_changes_a_refitted_interval():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.integers(4, size=(150, 4)), columns=["a", "b", "x", "count"])
    copies = frame.loc[frame.index.repeat(frame["count"])].sample(frac=1, random_state=1)
    options = {"weights": frame["count"], "weight_type": "frequency"}
    pooled = refitted(frame[["a", "b"]], frame[["x"]], 3, 25, **options)
    apart = refitted(copies[["a", "b"]], copies[["x"]], 3, 25)

    assert widening(pooled).max() > 1.01
    pd.testing.assert_frame_equal(
        pooled.membership.table(), apart.membership.table(), atol=1e-9, rtol=0
    )


@pytest.mark.parametrize(("settles", "rate"), [(True, 0.5), (False, 0)])
def test_small_resamples_are_scaled_by_how_fast_the_clusters_settle(settles, rate):
    """A cut at the median settles as the root of the size; one set by a single case never does."""

    def cut(space, ks):
        values = space.points.to_numpy()[:, 0]
        level = 0.5 if settles else 0.3 + 0.4 * (np.ptp(values[:2]) * 1e6 % 1)
        return Partitions([(values > np.quantile(values, level)) * 1])

    random = np.random.default_rng(4)
    points = random.normal(size=(4000, 1))
    known = {"x": points[:, 0] + random.normal(size=4000) > 1}
    models = refitted(points, known, 2, 100, size=200, algorithm=cut)

    assert models.refits.rate == pytest.approx(rate, abs=0.15)
    assert (widening(models).max() < 1.3) if settles else (widening(models).min() > 2)


def test_resamples_that_fail_give_no_interval_and_are_counted():
    points = np.r_[np.zeros(60), np.ones(60), 5, 9, 14, 20][:, None]
    models = refitted(points, {"x": np.arange(124) % 2}, 6, algorithm="pam")
    assert not models.refits.is_enough
    assert models.membership.table().refit_low.isna().all()


def test_each_group_alone_shows_its_own_types():
    random = np.random.default_rng(5)
    corners = np.array([[0, 0], [10, 0], [5, 9]])
    same, lacking = corners[np.arange(600) % 3], corners[np.arange(100) % 2]
    # This group straddles the first border, and has a type of its own far below it.
    other = np.array([[5, 0], [5, -12], [5, 9]])[np.arange(90) % 3]
    points = np.vstack([same, lacking, other]) + random.normal(0, 0.7, (790, 2))
    labels, sample, again = clustered(points, 3, algorithm="pam")
    groups = groups_of(np.repeat(["a", "b", "c"], [600, 100, 90]), sample.weights)
    found = compare_groups(labels, groups, sample, again)

    readings = [[found.alone.reading(at, n) for n in labels[:3]] for at in range(3)]
    assert readings == [
        ["found"] * 3,
        ["found", "found", "too few"],
        ["not found", "not found", "found"],
    ]
    assert found.p_value == al.independence_test(labels, groups.codes).p_value
    # None of 100: the exact upper bound is 1 - 0.025 ** (1 / 100).
    assert found.high[1, labels[2]] == pytest.approx(0.0362, abs=1e-4)


def test_a_group_within_one_unit_has_shares_but_no_interval():
    frame = pd.DataFrame(
        {"x": np.arange(90) % 2 * 9 + np.arange(90) / 90, "unit": np.arange(90) // 30}
    )
    labels, _, again = clustered(frame[["x"]], 2)
    sample = Sample.of(90, design=al.SampleDesign.from_frame(frame, units="unit"))
    found = compare_groups(labels, groups_of(frame.unit > 0, sample.weights), sample, again)

    np.testing.assert_allclose(found.shares, 0.5)
    assert np.isnan(found.low[0]).all()
    assert np.isnan(found.p_value)
    assert found.alone.reading(0, 0) == "found"
