"""What the report says of sequences and of covariates."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from written import Written, findings_of

import analysis_lib as al
from analysis_lib.association.positions import discrepancy_by_position, r2_by_position
from analysis_lib.association.tree import regression_tree
from analysis_lib.criteria.choice import Choice
from analysis_lib.data.cases import Cases
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.describe.thinning import thinned
from analysis_lib.distances.space import Space
from analysis_lib.report import matrix, nearness
from analysis_lib.report.covariates import section as covariates
from analysis_lib.report.pages import report_page
from analysis_lib.report.sequences import description
from analysis_lib.report.sequences import overview as sequence_part
from analysis_lib.report.validation.verdict import merit
from analysis_lib.validation.resampling import sample_for_tests

from reference import assert_close, cases_by_id, needs_shared, read_data
from studies import ROOT, run_in_process, write_study


def spelt(*words, **options):
    padded = (word.ljust(max(map(len, words)), ".") for word in words)
    cells = [[None if letter == "." else letter for letter in word] for word in padded]
    return al.Sequences.from_wide(pd.DataFrame(cells), **options)


def run_mvad(folder, names):
    dataset = yaml.safe_load((ROOT / "config/examples/mvad.yaml").read_text())["datasets"]["mvad"]
    test = cases_by_id("sequences/association")["mvad/test-variable"]["expected"]["test"]
    dataset |= {"path": "data.csv", "covariates": names, "algorithms": ["pam"], "k": [4]}
    return run_in_process(write_study(folder, read_data("mvad.csv").assign(test=test), **dataset))


@needs_shared
def test_the_report_shows_the_link_that_mvads_clusters_miss(tmp_path):
    results = run_mvad(tmp_path, ["gcse5eq", "test"])
    both = results.table("covariates").set_index("covariate")
    assert both["p, clusters"]["test"] > 0.5
    assert both["pseudo-R²"]["test"] == pytest.approx(0.035, abs=5e-4)
    assert both["p, cases"]["test"] < 0.01
    assert both.reading.to_dict() == {"gcse5eq": "linked; mostly kept", "test": "linked; missed"}
    assert "The clusters miss a real link with “test”" in results.report
    assert "yet it explains 3.5% of the differences" in results.report


@needs_shared
def test_the_manuals_tree_is_in_the_report(tmp_path):
    results = run_mvad(tmp_path, ["Grammar", "funemp", "gcse5eq"])
    splits = results.table("covariate-tree").set_index("group")["split by"]
    assert splits["all"] == "gcse5eq"
    assert {splits["gcse5eq = no"], splits["gcse5eq = yes"]} == {"Grammar", "funemp"}
    assert (results.folder / "figures" / "covariate-tree.svg").exists()


def test_two_types_with_half_of_each_cut_short_are_flagged(tmp_path):
    words = [x * n + y * (20 - n) for x, y in ("AB", "CD") for n in range(8, 13)]
    rows = [[*word[:length], *[None] * (20 - length)] for word in words for length in (20, 4)]
    frame = (
        pd.DataFrame([[None] * 20, *rows]).add_prefix("t").assign(who=[f"p{n}" for n in range(21)])
    )
    keys = {"columns": {"from": "t0", "to": "t19"}, "id": "who", "k": [3]}
    filled = run_in_process(write_study(tmp_path / "default", frame, **keys))
    assert "40% of the time was not observed" in filled.report.partition("</section>")[0]
    results = run_in_process(write_study(tmp_path, frame, missing={"right": "delete"}, **keys))
    assert "mostly made by length" in results.report.partition("</section>")[0]
    with (results.folder / "tables" / "indicators.csv").open(encoding="utf-8") as file:
        lines = list(csv.DictReader(file))
    assert [line["who"] for line in lines] == frame.who.tolist()
    assert [line["length"] for line in lines] == ["", *["20", "4"] * 10]
    assert [line["transitions"] for line in lines] == ["", *["1", "0"] * 10]


def test_only_a_cluster_of_gaps_is_blamed_on_missing_data():
    gappy = spelt("AAAA", "AAAB", "A..B", "B..B")
    said = Written(findings_of(gappy, [0, 0, 1, 1]), description).text("conclusion")
    assert "Cluster 2 is mostly made by missing data: 50% of the time" in said
    assert "against 25% overall" in said
    assert not Written(findings_of(gappy, [0, 1, 0, 1]), description).text("conclusion")


def test_summaries_match_hand_counts_and_mark_a_modal_sequence_that_is_nobodys():
    sequences = spelt("AAB", "ABA", "BAA", "CCC", weights=[1, 1, 1, 2])
    tables = Written(findings_of(sequences, [0, 0, 0, 1]), description).tables
    modal = tables["modal-sequences"].to_numpy().tolist()
    assert modal[:2] == [["1. a", "A/3", "no"], ["2. b", "C/3", "yes"]]
    assert_close(tables["mean-times"].iloc[:, 1:], [[2, 1, 0], [0, 0, 3], [1.2, 0.6, 1.2]])
    assert_close(tables["mean-indicators"].transitions, [4 / 3, 0, 0.8])
    assert_close(tables["transition-rates-1"].iloc[:2, 1:], [[0.5, 0.5, 0], [1, 0, 0]])
    overall = tables["frequent-sequences"].query("group == 'All cases'")
    assert overall.iloc[0].tolist() == ["All cases", "C/3", 0.4]


@pytest.mark.parametrize(
    "sequences",
    [
        al.Sequences.from_channels(
            {
                "work": spelt("AAB", "ABB", "B", "B.A", "AA", "BBB"),
                "home": spelt("xy", "xxy", "y", "yyy", "xx", "yxx"),
            }
        ),
        spelt("AAAB", "A", "AB", "B.BA", "BB", "BBA"),
        spelt("A", "A", "A", "B", "B", "B"),
        spelt("AA", "AB", "BA", "BB", "CC", "CA", weights=[1, 0.5, 1, 0, 0, 2]),
        spelt("AA", "AB", "BA", "BB", "CC", "CA", weights=[1, 0.5, 1, 0, 0, 0]),
    ],
    ids=["channels", "ragged", "one position", "weightless rows", "weightless cluster"],
)
def test_awkward_sequences_get_a_whole_page(sequences):
    findings = findings_of(
        sequences, [0, 0, 0, 1, 1, 1], {"x": list("ababab"), "y": list("aaabbb")}
    )
    written = Written(findings, sequence_part, description, covariates)
    assert {"distance-map", "entropy", "relative-frequency"} <= set(written.figures)
    page = report_page(written.sections, {"title": "", "dataset": "", "description": ""})
    assert ">nan" not in page
    assert " nan" not in page


def test_covariates_that_cannot_be_tested_get_a_sentence():
    sequences = al.Sequences.from_wide(simulate_careers(60, months=12).loc[:, "m1":])
    columns = {"same": ["a"] * 60, "code": range(60), "void": [None] * 60}
    said = Written(findings_of(sequences, None, columns), covariates).text("covariates")
    assert "“same” could not be tested: it has only one value." in said
    assert "“code” could not be tested: it has 60 categories" in said
    assert "“void” could not be tested: it is empty." in said


def test_a_link_within_the_clusters_of_points_is_missed_and_one_between_them_is_kept():
    between, within = np.arange(200) % 2, np.arange(200) // 100
    points = np.c_[10 * between, 3 * within] + np.random.default_rng(1).normal(size=(200, 2))
    square = np.linalg.norm(points[:, None] - points, axis=2)
    distances = al.Distances.from_matrix(square, euclidean=True)
    columns = {"within": within, "between": between}
    findings = findings_of(distances, between, columns, Space.of_distances(distances))
    written = Written(findings, covariates, settings=None)
    both = written.tables["covariates"].set_index("covariate")
    assert both.reading.to_dict() == {"between": "linked; mostly kept", "within": "linked; missed"}
    gap = points[within == 0].mean(axis=0) - points[within == 1].mean(axis=0)
    assert_close(both["pseudo-R²"]["within"], gap @ gap / 4 / points.var(axis=0).sum())
    assert "the mix of clusters" in written.figures["covariate-tree"].caption


def test_a_sample_is_declared_and_ignores_the_order_of_the_rows(monkeypatch):
    monkeypatch.setattr(nearness, "MOST_CASES", 120)

    def write(frame):
        sequences = al.Sequences.from_wide(frame.loc[:, "m1":], frame.weight)
        columns = {"sex": frame.sex, "grades": frame.good_grades, "age": frame.id % 37 / 2}
        labels = frame.m24 == frame.m24.mode()[0]
        return Written(findings_of(sequences, labels, columns), description, covariates)

    frame = simulate_careers(500, months=24, seed=2)
    ours, shuffled = write(frame), write(frame.sample(frac=1, random_state=1))
    assert "random sample of 120 cases" in ours.text("covariates")
    assert "rest on a sample" in ours.text("description")
    for name in set(ours.tables) - {"indicators"}:
        pd.testing.assert_frame_equal(ours.tables[name], shuffled.tables[name], rtol=1e-9)


@pytest.mark.parametrize("most", [30, 3000])
def test_a_given_matrix_is_mapped_whole_or_from_a_sample(monkeypatch, most):
    for module in (matrix, nearness):
        monkeypatch.setattr(module, "MOST_CASES", most)
    line = np.arange(100.0) ** 2
    distances = al.Distances.from_matrix(np.abs(line[:, None] - line))
    findings = findings_of(distances, space=Space.of_distances(distances))
    figure = Written(findings, matrix).figures["distance-map"]
    assert "Axis 1 (100.0%)" in figure.svg
    assert ("rests on a sample" in figure.caption) == (most < 100)


def test_a_long_threshold_is_shortened_without_moving_a_case():
    distances = al.Distances.from_matrix([[0, 0, 9, 9], [0, 0, 9, 9], [9, 9, 0, 0], [9, 9, 0, 0]])
    tree = regression_tree(distances, {"x": np.array([0, 1 / 3, 0.3367, 1])}, permutations=0)
    assert [node.rule for node in tree.nodes] == ["all", "x ≤ 0.334", "x > 0.334"]


def test_thinning_keeps_the_weight_of_every_cluster_and_serves_a_small_one():
    weights = np.random.default_rng(1).lognormal(size=5000)
    labels = (np.arange(5000) < 40).astype(np.intp)
    picks = thinned(Cases(np.arange(5000), weights, False), labels, 200, seed=1)
    assert len(picks.rows) <= 200
    assert (picks.labels == 1).sum() == 40
    assert_close(np.bincount(picks.labels, picks.weights), np.bincount(labels, weights))


def test_a_frequency_is_drawn_as_its_copies_would_be():
    counts, labels = np.arange(30), np.arange(30) % 2
    copies = np.arange(30).repeat(counts)
    pooled = sample_for_tests(Cases(np.arange(30), counts * 1.0, True), labels, [], 100, seed=1)
    apart = sample_for_tests(
        Cases(copies, np.ones(len(copies)), False), labels[copies], [], 100, seed=1
    )
    assert_close(np.bincount(pooled.rows, pooled.weights), np.bincount(copies[apart.rows]))


def test_r2_from_shares_of_states_is_that_of_hamming_on_one_position():
    frame = simulate_careers(80, months=30, seed=2)
    sequences = al.Sequences.from_wide(frame.loc[:, "m20":], frame.weight)
    groups = frame.region.mask(frame.index < 5)
    by_distances = discrepancy_by_position(sequences, groups, window=(0, 0))
    assert_close(r2_by_position(sequences, groups), by_distances.statistics["R2"])


def test_a_mostly_missing_covariate_does_not_empty_the_joint_model():
    frame = simulate_careers(200, months=24, seed=2)
    sequences = al.Sequences.from_wide(frame.loc[:, "m1":])
    rare = frame.m24.where(frame.index < 60)
    columns = {"rare": rare, "sex": frame.sex, "grades": frame.good_grades}
    written = Written(findings_of(sequences, columns=columns), covariates)
    assert set(written.tables["covariates-together"].covariate) == {"sex", "grades", "all together"}
    assert "“rare” would leave under half of the cases" in written.text("covariates")


@pytest.mark.parametrize(("best", "start"), [(0.5, "the highest"), (0.505, "the fewest clusters")])
def test_the_report_owns_up_when_a_higher_silhouette_was_passed_over(best, start):
    findings = findings_of(al.Sequences.from_strings(["A-A", "A-B", "B-B"]), [0, 0, 1])
    chosen = replace(findings.chosen, indices={"ASWw": 0.5})
    assert merit(replace(findings, choice=Choice(chosen, 9, best))).startswith(start)
