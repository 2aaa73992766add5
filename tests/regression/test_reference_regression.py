"""The models against nnet, marginaleffects, survey and WeightedCluster."""

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.covariates import covariates_of, groups_of
from analysis_lib.distances.space import Space
from analysis_lib.regression.effects import typology_models
from analysis_lib.regression.groups import compare_groups
from analysis_lib.regression.refits import Reclustering
from analysis_lib.regression.sample import Sample

from reference import assert_close, distances_of, each_case, needs_shared, read_data

PREDICTORS = ["male", "gcse5eq", "funemp", "months_school"]
PATHS = ["employment", "HE", "other"]


def mvad():
    frame = read_data("mvad.csv")
    return frame.assign(
        path=frame["Sep.96"].map({"employment": 0, "HE": 1}).fillna(2).astype(int),
        months_school=(frame.loc[:, "Jul.93":"Jun.99"] == "school").sum(axis=1),
        employed=frame["Jun.99"] == "employment",
    )


def check(table, expected, case):
    for ours, theirs in ("estimate", "estimate"), ("std_error", "std.error"):
        if theirs in expected:
            assert_close(table[ours], expected[theirs], 0, case["tolerance"]["abs"])


@each_case("tables/regression", "multinomial.*")
def test_membership_is_multinom_with_avg_slopes(case):
    frame, expected = mvad(), case["expected"]
    weights = frame.weight if "weights" in case["params"] else None
    model = al.membership_effects(frame.path, frame[PREDICTORS], weights)

    check(model.table().sort_values(["term", "cluster"]), expected["effects"], case)
    check(model.table("coefficients"), {"estimate": np.ravel(expected["coefficients"])}, case)
    assert model.n == 712
    assert model.references == {"male": "no", "gcse5eq": "no", "funemp": "no"}
    if weights is None:
        assert model.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-5)


@each_case("tables/regression", "two_groups.*")
def test_two_clusters_with_sampling_weights_are_svyglm(case):
    frame = mvad()
    model = al.membership_effects(frame.path == 1, frame[PREDICTORS], frame.weight)

    check(model.table("coefficients"), case["expected"]["coefficients"], case)
    effects = model.table().query("cluster == '1'").sort_values("term")
    check(effects, case["expected"]["effects"], case)


@each_case("tables/regression", "binary_outcome")
def test_a_yes_or_no_outcome_is_svyglm(case):
    frame = mvad()
    model = al.outcome_effects(frame.path, frame.employed, frame[["male"]], frame.weight)

    check(model.table("coefficients"), case["expected"]["coefficients"], case)
    check(model.table().iloc[[2, 0, 1]], case["expected"]["effects"], case)


@each_case("tables/regression", "linear_outcome.*")
def test_a_numeric_outcome_in_whole_units_is_svyglm(case):
    frame = read_data("api_cluster.csv")
    design = al.SampleDesign.from_frame(frame, units="dnum")
    labels = frame.stype.map({"E": 0, "H": 1, "M": 2})
    model = al.outcome_effects(labels, frame.api00, frame[["enroll"]], frame.pw, design=design)

    check(model.table("coefficients"), case["expected"]["coefficients"], case)
    assert model.df == 14


@needs_shared
def test_groups_in_two_stages_are_svychisq_and_svyciprop():
    frame = read_data("api_two_stage.csv")
    design = al.SampleDesign.from_frame(frame, units=["dnum", "snum"], population=["fpc1", "fpc2"])
    sample = Sample.of(len(frame), design=design)
    groups = groups_of(frame.stype, sample.weights)
    found = compare_groups(np.digitize(frame.api00, [600, 750]), groups, sample)

    # From survey 4.5: svychisq, and svyby with svyciprop.
    assert_close(found.p_value, 0.001008524974)
    assert_close(found.errors[:, 1], [0.05739990670, 0.06314143458, 0.09507482083])
    assert_close(found.low[:, 1], [0.16278650995, 0.39748442112, 0.08155589113])
    assert_close(found.high[:, 1], [0.3937420291, 0.6637559324, 0.4725425855])


@each_case("sequences/extensions_resampling", "rarcat")
def test_refitted_intervals_hold_the_effects_that_rarcat_pools(case):
    """rarcat fits one logit for each cluster, and centres its intervals on the resamples' mean."""
    expected, labels = case["expected"], np.array(case["params"]["labels"])
    known = read_data("mvad.csv").loc[:199, case["params"]["variables"]]
    for cluster in range(3):
        alone = al.membership_effects(labels == cluster, known).table().query("cluster == '1'")
        assert_close(alone.estimate, np.array(expected["plain_AME"])[:, cluster], 0, 1e-6)
        assert_close(alone.std_error, np.array(expected["plain_SE"])[:, cluster], 0, 1e-4)

    again = Reclustering(distances_of(case), Space.of_distances, ALGORITHMS["pam"].run, 200)
    models = typology_models(labels, Sample.of(200), covariates_of(known, 200), again=again)
    ours, pooled = models.membership.table(), np.ravel(expected["pooled_AME"])
    assert (ours.refit_low < pooled).all()
    assert (pooled < ours.refit_high).all()
    # Its errors are those of a mean of 30 resamples, and vanish as more are drawn. Ours do not.
    assert (ours.refit_high - ours.refit_low > 2 * 3.92 * np.ravel(expected["pooled_SE"])).all()
