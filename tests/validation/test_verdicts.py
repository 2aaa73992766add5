"""The verdict on data with and without types, in memory and in the report."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.distances.table_space import table_space
from analysis_lib.study.planning.plan import plan_study
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.reruns import Pipeline
from benchmarks.continua import CONTINUA, cloud_beside_groups, quintiles, tastes
from benchmarks.planted import WITH_TYPES, WITHOUT_TYPES, outcome, study_of

from studies import Results, careers, problems_of, run_in_process, stages_changed, write_study
from tabular import blobs

QUICK = {"draws": 19, "resamples": 10}


def test_data_without_types_are_rarely_called_distinct():
    makers = (WITHOUT_TYPES | CONTINUA).values()
    datasets = [make(np.random.default_rng(1), 200) for make in makers]
    found = [outcome(data, wide=True, k=[2, 3], validation=QUICK) for data in datasets]
    assert sum(each.is_distinct for each in found) <= 1


@pytest.mark.parametrize("k", [3, 6])
@pytest.mark.parametrize("name", WITH_TYPES)
def test_planted_types_are_distinct_and_counted(name, k):
    data = WITH_TYPES[name](np.random.default_rng(k), 300, k)
    assert outcome(data, validation=QUICK) == (True, k)


def test_four_types_in_two_far_pairs_are_four():
    centres = np.array([[0, 0, 0], [0, 6, 0], [40, 40, 0], [40, 40, 6]]).repeat(60, axis=0)
    data = al.Table.from_frame(centres + np.random.default_rng(0).normal(size=centres.shape))
    distances = al.table_distances(data.numbers, "euclidean")
    widths = al.quality_range(distances, [al.hierarchical(distances).cut(k) for k in (2, 4)]).ASWw
    assert widths[2] > widths[4] + 0.15
    found = al.validate(data, "euclidean", scale=False, **QUICK)
    assert (found.verdict, found.k) == ("distinct", 4)


def test_a_cloud_cut_in_two_is_one_family_everywhere(tmp_path):
    frame, keys = study_of(cloud_beside_groups(np.random.default_rng(0), 300))
    results = al.run(frame, **keys, algorithms=["ward_kmeans"], k=4, validation=QUICK)
    assert results.summary["verdict"] == "descriptive"
    assert results.summary["headline"] == "4 clusters in 3 families"
    assert sorted(map(len, results.summary["families"])) == [1, 1, 2]
    assert results.quality.families.tolist() == [3]
    assert results.quality.jaccard[0] == pytest.approx(results.summary["validation"]["jaccard"])
    assert results.quality.smallest[0] == results.memberships.cluster.value_counts().min()


def test_ordered_states_meet_a_null_model_that_has_personal_levels():
    data = quintiles(np.random.default_rng(2), 300)
    evidence = al.validate(data, algorithms="pam", k=2, ordered=True, **QUICK).evidence
    assert {"markov", "propensity", "ordered"} <= {*evidence.deciding}
    found = evidence.decisive(("om", "pam", 2))
    assert found["markov"].excess > 0.2
    assert [found[x].excess for x in ("propensity", "ordered")] == pytest.approx([0, 0], abs=0.04)


def test_unordered_states_meet_a_null_model_that_has_personal_tastes():
    data = tastes(np.random.default_rng(0), 300)
    found = al.validate(data, algorithms="pam", k=4, **QUICK).evidence.decisive(("om", "pam", 4))
    assert found["markov"].excess > 0.08
    assert found["tastes"].excess == pytest.approx(0, abs=0.04)


def test_people_who_hardly_ever_move_are_cut_at_their_valleys():
    random, homes = np.random.default_rng(0), np.arange(300)[:, None] % 3
    states = np.where(random.random((300, 36)) < 0.02, random.integers(3, size=(300, 36)), homes)
    assert al.validate(al.Sequences.from_wide(states), **QUICK).k == 3


def test_long_parallel_types_are_distinct_by_their_valley():
    along, across = np.random.default_rng(0).normal(size=(2, 400))
    across = 0.1 * across + 0.8 * (np.arange(400) % 2)
    found = al.validate(np.c_[along + across, along - across], k=[2, 3], **QUICK)
    assert (found.verdict, found.k, found.algorithm) == ("distinct", 2, "mixture")
    assert found.evidence.rests_on_valleys(("euclidean", "mixture", 2))


def test_draws_stop_once_they_cannot_matter():
    def draws(points):
        return al.validate(points, algorithms="ward", k=3, resamples=5).evidence.draws

    noise = np.random.default_rng(0).normal(size=(90, 3))
    assert (draws(noise), draws(noise + 12 * np.eye(3)[np.arange(90) % 3])) == (19, 39)


def everything(data):
    validated = al.validate(data, algorithms="ward", k=3, sample=50, **QUICK)
    evidence, stability = validated.evidence, validated.stability
    found = evidence.observed, *evidence.nulls.values(), stability.jaccards, stability.halves
    more = stability.orders, validated.solutions.to_numpy()
    return np.concatenate([each.ravel() for each in (*found, *more)])


@pytest.mark.parametrize("kind", ["sequences", "table"])
def test_row_order_copies_and_the_scale_of_weights_change_nothing(kind):
    random = np.random.default_rng(5)
    frame, make = careers(70).loc[:, "m1":], al.Sequences.from_wide
    if kind == "table":
        frame, make = pd.DataFrame(blobs(70)[0]), al.Table.from_frame
        frame["answer"] = random.choice(list("abc"), 70)
        frame.iloc[:5, 0] = np.nan
    counts, weights, order = random.integers(4, size=70), random.random(70), random.permutation(70)
    copies = frame.iloc[random.permutation(np.arange(70).repeat(counts))]
    np.testing.assert_allclose(
        everything(make(frame, counts, weight_type="frequency")),
        everything(make(copies, weight_type="sampling")),
        1e-8,
    )
    np.testing.assert_allclose(
        everything(make(frame, weights)),
        everything(make(frame.iloc[order], 1000 * weights[order])),
        1e-8,
    )


def test_sharing_the_draws_among_calls_changes_nothing():
    table, ward = al.Table.from_frame(blobs(90)[0]), ALGORITHMS["ward"].run
    pipelines, key = {"d": Pipeline(table_space, {"ward": ward})}, ("d", "ward", 3)
    draw = partial(al.null_evidence, table, "table", pipelines, [2, 3], draws=19, size=50)
    parts = Evidence.joined([draw(part=(n, 7)) for n in range(7)])
    for name, whole in draw().decisive(key).items():
        assert np.hstack(parts.decisive(key)[name]) == pytest.approx(np.hstack(whole))


def test_ties_show_on_a_grid_and_nowhere_else():
    def worst(points):
        return al.validate(points, "gower", algorithms="ward", k=3, **QUICK).stability.orders.min()

    grid = np.indices((9, 9)).reshape(2, -1).T
    assert worst(grid) < 0.9
    assert worst(grid + np.random.default_rng(0).normal(0, 0.1, grid.shape)) == pytest.approx(1)


def test_ties_that_rounding_hides_are_found():
    grid = np.indices((9, 9)).reshape(2, -1).T @ np.array([[0.6, 0.8], [-0.8, 0.6]]) + 1000
    found = al.validate(grid, "euclidean", scale=False, algorithms="ward", k=3, **QUICK)
    assert found.stability.orders.mean() < 0.75
    assert any("ties" in warning for warning in found.warnings)


def test_choosing_another_solution_draws_no_null_again(tmp_path):
    before = plan_study(write_study(tmp_path, validation=True), None)
    after = plan_study(write_study(tmp_path, validation=True, choose={"k": 3}), None)
    changed = stages_changed(before, after)
    assert "nulls" in {job["stage"] for job in before.jobs.values()} - changed
    assert "choose" in changed


@pytest.mark.parametrize(
    ("validation", "expected"),
    [({"nulls": ["duraton"]}, 'Did you mean "duration"?'), ({"draws": 5}, "19")],
)
def test_faulty_validation_is_explained(tmp_path, validation, expected):
    assert expected in problems_of(write_study(tmp_path, validation=validation))


@pytest.mark.workflow
def test_the_verdict_opens_the_example(example):
    output, said = example
    results = Results(output / "careers")
    assert results.summary["verdict"] == "distinct"
    assert "Verdict: distinct." in said
    assert results.report.index("Verdict: distinct.") < results.report.index("<table")
    assert "Hennig, C. (2007)" in results.report
    assert "Gower" not in results.report
    assert results.memberships.consistency.between(0, 1).all()


def test_a_matrix_and_a_given_partition_are_never_distinct(tmp_path):
    places = np.r_[0:8, 100:108]
    frame = pd.DataFrame(np.abs(places[:, None] - places)).assign(own=list("ab") * 8)
    keys = {"kind": "distances", "algorithms": ["pam", {"method": "given", "column": "own"}]}
    found = run_in_process(write_study(tmp_path, frame, validation=QUICK, **keys)).summary
    assert (found["verdict"], found["validation"]["jaccard"]) == ("descriptive", pytest.approx(1))
    keys["choose"] = {"algorithm": "given"}
    given = run_in_process(write_study(tmp_path, frame, validation=QUICK, **keys))
    assert (given.summary["verdict"], given.summary["validation"]["jaccard"]) == (
        "unreliable",
        None,
    )
    assert "its stability is unknown" in given.report
