"""`al.validate`: a study's validation in one call, and how its results print."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from benchmarks.planted import gaussian, outcome

from planted import agreement, planted_points
from studies import ROOT, Results

QUICK = {"draws": 19, "resamples": 5, "k": [2, 3, 4]}
POINTS, TYPES = planted_points(90, 3, apart=10)


@pytest.fixture(scope="module")
def validated():
    return al.validate(POINTS, **QUICK)


def test_planted_types_are_found_and_distinct(validated):
    assert (validated.verdict, validated.k, validated.p_value) == ("distinct", 3, 1 / 20)
    assert agreement(validated.labels, TYPES) == 1
    assert validated.clusters.share.tolist() == sorted(np.bincount(TYPES) / 90, reverse=True)


def test_results_print_their_figures(validated):
    assert repr(validated).startswith(
        "3 clusters by mixture: distinct (p = 0.05, mean Jaccard index 1.00)"
    )
    assert "19 draws of 90 cases" in repr(validated.evidence)
    assert "unimodal" in validated.evidence._repr_html_()
    assert "5 resamples of at most 90 cases" in repr(validated.stability)
    assert "100.0% of the weight" in repr(al.discriminant_check(POINTS, TYPES))


def test_one_population_gets_the_choice_of_a_study_and_is_not_distinct():
    table = gaussian(np.random.default_rng(1), 120)
    found = al.validate(table, **QUICK)
    assert (False, found.k) == outcome(table, k=QUICK["k"], validation={"draws": 19})
    assert found.verdict != "distinct"


def test_a_matrix_is_stable_but_never_distinct():
    found = al.validate(al.table_distances(POINTS, "euclidean"), **QUICK)
    assert (found.verdict, found.k, found.p_value, found.jaccard) == ("descriptive", 3, None, 1)
    assert "no null model" in repr(found)


def test_counts_are_tested_against_independence():
    kinds = np.arange(15) % 3
    counts = np.random.default_rng(1).poisson(20 + 60 * (kinds[:, None] == kinds[:6]))
    found = al.validate(counts, factorial={"method": "ca"}, algorithms="ward", **QUICK)
    assert (found.verdict, found.evidence.deciding) == ("distinct", ["independence"])
    assert agreement(found.labels, kinds) == 1


def test_algorithms_take_options_and_are_named_by_them():
    flexible = {"method": "flexible", "beta": -0.5}
    found = al.validate(
        POINTS, "gower", algorithms=[flexible, flexible | {"beta": 0}], **QUICK | {"k": 3}
    )
    assert found.solutions.index.tolist() == [("flexible beta=-0.5", 3), ("flexible beta=0", 3)]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"algorithms": "wart"}, 'Did you mean "ward"'),
        ({"algorithms": {"method": "flexible", "betta": 0}}, 'Did you mean "beta"'),
        ({"algorithms": "kmeans", "method": "gower"}, "needs coordinates"),
        ({"algorithms": []}, "at least one"),
        ({"factorial": {"axis": 2}}, 'Did you mean "axes"'),
        ({"factorial": 2}, "{axes: 5}"),
        ({"nulls": "markov"}, "unimodal"),
        ({"draws": 5}, "19 or more"),
        ({"k": 1}, "2 or more"),
        ({"supplementary": ["0"]}, "Leave them out"),
    ],
)
def test_bad_settings_are_explained(given, expected):
    with pytest.raises(al.InputError, match=expected):
        al.validate(POINTS, **QUICK | given)


def test_large_whole_weights_do_not_turn_noise_into_types():
    for seed in range(3):
        random = np.random.default_rng(seed)
        noise, weights = random.normal(size=(60, 3)), random.integers(500, 1500, 60)
        found = al.validate(noise, weights=weights, **QUICK)
        assert found.verdict != "distinct"
        assert found.evidence.size == 60


def test_weights_are_never_dropped_in_silence():
    with pytest.raises(al.InputError, match="its own weights"):
        al.validate(al.Table.from_frame(POINTS), weights=np.arange(90))


@pytest.mark.workflow
def test_it_gives_what_the_example_study_gives(example):
    people = pd.read_csv(ROOT / "config/data/simulated_shoppers.csv")
    active = people.loc[:, "weekly_spend":"reads_labels"]
    found = al.validate(
        active, weights=people.weight, k=range(2, 9), algorithms=["ward", "ward_kmeans"]
    )
    study = Results(example[0] / "shoppers")
    assert (found.labels + 1).tolist() == study.memberships.cluster.tolist()
    assert found.verdict == study.summary["verdict"]
    assert found.jaccard == pytest.approx(study.summary["validation"]["jaccard"], 1e-9)
    assert found.solutions.ASWw.tolist() == pytest.approx(study.quality.ASWw.tolist())
