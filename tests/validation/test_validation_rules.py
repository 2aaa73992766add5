"""The rules of the test, the choice and the verdict, on figures that are worked out by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.criteria.solutions import Solution
from analysis_lib.distances.table_space import table_space
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.nulls import NULL_MODELS
from analysis_lib.validation.resampling import Population, stream
from analysis_lib.validation.selection import choose_with_evidence
from analysis_lib.validation.separation import separation
from analysis_lib.validation.verdict import verdict_on

LOW = np.linspace(0.1, 0.2, 19)


def evidence_of(widths, **nulls):
    """By k, the observed ASWw; by model, that of each draw, for every k. No gap is clear."""

    def scores(rows):
        return np.dstack(np.broadcast_arrays(rows, 1.0, 50.0))

    keys = [("d", "a", k) for k in widths]
    draws = {x: scores(np.tile(nulls[x][:, None], len(keys))) for x in nulls}
    return Evidence(keys, scores(np.array([[*widths.values()]])), draws, list(nulls), 100, 100)


def solution_of(shares, width=0.5):
    return Solution("d", "a", None, {"ASWw": width}, None, None, np.array(shares))


def test_the_data_count_as_a_draw_and_the_hardest_model_decides():
    evidence = evidence_of({2: 0.5}, easy=LOW, hard=np.r_[LOW[3:], 0.5, 0.6, 0.7])
    key = "d", "a", 2
    assert {x: each.p_value for x, each in evidence.decisive(key).items()} == {
        "easy": 1 / 20,
        "hard": 4 / 20,
    }
    assert evidence.p_value(key) == 4 / 20


@pytest.mark.parametrize(("finer", "kept"), [(0.505, 2), (0.52, 3)])
def test_fewer_clusters_win_within_the_margin(finer, kept):
    solutions = [solution_of([0.5, 0.5]), solution_of([0.4, 0.3, 0.3], finer)]
    evidence = evidence_of({2: 0.5, 3: finer}, null=LOW)
    assert choose_with_evidence(solutions, evidence).solution.k == kept


@pytest.mark.parametrize(
    ("width", "jaccards", "mean", "name"),
    [
        (0.5, [0.9, 0.2], 0.76, "distinct"),
        (0.15, [0.9, 0.2], 0.76, "descriptive"),
        (0.5, [0.7, 0.9], 0.74, "descriptive"),
        (0.5, [0.5, 0.95], 0.59, "unreliable"),
    ],
)
def test_the_verdict_weighs_each_cluster_by_its_share(width, jaccards, mean, name):
    stability = SimpleNamespace(mean_jaccards=np.array(jaccards))
    verdict = verdict_on(
        solution_of([0.8, 0.2]), None, evidence_of({2: width}, null=LOW), stability
    )
    assert (verdict.name, verdict.jaccard) == (name, pytest.approx(mean))


def test_a_case_is_left_out_of_its_own_cluster_in_the_gap():
    # Mean squared distance to the other cluster, less that to the companion: 118 and 78, twice.
    distances = al.table_distances(np.array([[0.0], [2], [10], [12]]), "euclidean")
    assert separation(distances, [np.array([0, 0, 1, 1])])[0, 1] == pytest.approx(2 * 98 / 20)


def test_the_jaccard_indices_of_a_resample_are_weighted():
    labels = np.arange(40) // 20
    table = al.Table.from_frame(np.arange(40.0)[:, None] / 7, np.where(labels, 0.5, 1.5))

    def lump(space, ks):
        return Partitions([np.zeros(space.cases.n_rows, np.intp)])

    found = al.cluster_stability(table, table_space, lump, labels, resamples=1)
    drawn = Population(table.cases).resample(40, stream(1, "resample"))
    weights = np.bincount(labels[drawn.rows]) * [1.5, 0.5]
    assert found.jaccards[0] == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize("name", ["sequencing", "independent"])
def test_null_sequences_follow_the_weighted_shares_of_states(name):
    sequences = al.Sequences.from_wide([["A", "A"], ["B", "B"]] * 1000, [1.5, 0.5] * 1000)
    drawn = NULL_MODELS[name].fit(sequences)(np.random.default_rng(1))
    assert (drawn.codes[drawn.cases.of_row] == 0).mean() == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("name", ["unimodal", "uniform"])
def test_null_tables_follow_the_weighted_shares_of_answers(name):
    table = al.Table.from_frame(pd.DataFrame({"q": list("ab") * 1000}), [1.5, 0.5] * 1000)
    drawn = NULL_MODELS[name].fit(table)(np.random.default_rng(1))
    assert (drawn.codes == 0).mean() == pytest.approx(0.75, abs=0.04)
