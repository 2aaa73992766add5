"""The rules of the test, the choice and the verdict, on figures that are worked out by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.cases import Cases
from analysis_lib.distances.table_space import table_space
from analysis_lib.validation.appraisal import Appraisal
from analysis_lib.validation.evidence import Evidence, monte_carlo_p
from analysis_lib.validation.nulls import NULL_MODELS
from analysis_lib.validation.resampling import Population, stream
from analysis_lib.validation.selection import choose_validated
from analysis_lib.validation.valleys import Valleys
from analysis_lib.validation.verdict import verdict_on

LOW = np.linspace(0.1, 0.2, 19)


def evidence_of(widths, **nulls):
    """By k, the observed ASWw; by model, that of each draw, for every k."""
    keys = [("d", "a", k) for k in widths]
    draws = {x: np.tile(nulls[x][:, None], len(keys)) for x in nulls}
    return Evidence(keys, np.array([[*widths.values()]]), draws, list(nulls), 100, 100)


def solution_of(shares, algorithm="a", numbers=2, **indices):
    labels = np.cumsum(shares).searchsorted(np.arange(0.5, 1000) / 1000)
    fitted = SimpleNamespace(variables=SimpleNamespace(count=numbers))
    model = SimpleNamespace(is_supported=indices.get("ICL", 0) < 100, model=fitted)
    indices["ASWw"] = 1 / len(shares)
    return Solution("d", algorithm, labels, indices, None, None, np.array(shares), model=model)


def valleys_of(k, families, gap=3.0, p_value=0.0):
    return Valleys(
        np.minimum(np.arange(k), families - 1), [SimpleNamespace(gap=gap, p_value=p_value)], 1000
    )


def kept(*rows, last_width=None, numbers=2):
    """Each row has k, the families, the lowest Jaccard index, and perhaps ICL, a gap and its p."""
    solutions, appraisals = [], {}
    for k, families, lowest, *model in rows:
        more = {"algorithm": "mixture", "ICL": model[0]} if model else {}
        solutions.append(solution_of([1 / k] * k, numbers=numbers, **more))
        jaccards = np.r_[lowest, np.ones(k - 1)]
        appraisals[solutions[-1].key] = Appraisal(valleys_of(k, families, *model[1:]), jaccards)
    solutions[-1].indices["ASWw"] = last_width or 1 / k
    choice = choose_validated(solutions, Cases.from_ranks(np.arange(1000), None), appraisals, None)
    return choice.solution.k, choice.rule, choice.beside and choice.beside[2]


def test_the_data_count_as_a_draw_and_the_hardest_model_decides():
    evidence = evidence_of({2: 0.5}, easy=LOW, hard=np.r_[LOW[3:], 0.5, 0.6, 0.7])
    key = "d", "a", 2
    assert {x: each.p_value for x, each in evidence.decisive(key).items()} == {
        "easy": 1 / 20,
        "hard": 4 / 20,
    }
    assert evidence.p_value(key) == 4 / 20


def test_stopping_early_keeps_the_level_of_the_test():
    # Without types, the data are as likely to have any rank among the draws, in any order.
    matched = np.random.default_rng(0).random((200_000, 100))
    matched = matched[:, 1:] > matched[:, :1]
    by_count = np.array([monte_carlo_p(count, 99, True) for count in range(100)])
    p_values = np.where(matched[:, :39].any(axis=1), by_count[matched.sum(axis=1)], 1 / 40)
    for level in by_count[1:6]:
        assert np.mean(p_values <= level) == pytest.approx(level, abs=0.002)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(2, 2, 1), (3, 3, 0.9), (4, 3, 0.8), (5, 3, 0.7)], (3, "types", 4)),
        ([(3, 3, 1, 0), (4, 4, 0.65), (5, 5, 0.5)], (4, "types", None)),
        ([(3, 3, 1), (4, 4, 0.8, 200, 4.1, 0.03)], (3, "types", 4)),
        ([(2, 1, 1), (4, 1, 0.8), (5, 1, 0.7)], (4, "detail", None)),
        ([(2, 1, 0.3), (3, 1, 0.5)], (3, "stability", None)),
        ([(2, 2, 1), (60, 60, 1)], (2, "types", None)),
        ([(2, 2, 1), (3, 2, 0.9, 10, 3.7), (4, 2, 0.9, 20), (5, 1, 0.5, 0)], (3, "mixture", 2)),
        ([(2, 2, 1), (3, 2, 0.9, 10, 2.5)], (2, "types", 3)),
        ([(2, 1, 1, 200), (3, 1, 0.9)], (3, "detail", None)),
        ([(2, 1, 0.9, 20), (3, 1, 0.6, 10)], (2, "mixture", None)),
        ([(2, 1, 0.7, 20), (3, 1, 0.6, 10)], (3, "mixture", None)),
    ],
)
def test_the_rule_of_choice(rows, expected):
    assert kept(*rows) == expected


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(("width", "rule"), [(0.4, "mixture"), (0.505, "mixture"), (0.6, "detail")])
def test_without_types_a_mixture_yields_to_a_solution_that_is_better_in_every_way(k, width, rule):
    assert kept((2, 1, 0.8, 10), (k, 1, 0.9), last_width=width)[1] == rule


@pytest.mark.parametrize(("numbers", "expected"), [(0, (2, "types", 3)), (2, (3, "mixture", 2))])
def test_latent_classes_that_blur_a_valley_are_slices(numbers, expected):
    assert kept((2, 2, 1), (3, 1, 0.9, 10, 2.5), numbers=numbers) == expected


@pytest.mark.parametrize(
    ("families", "width", "jaccards", "mean", "name"),
    [
        (2, 0.5, [0.8, 0.6], 0.76, "distinct"),
        (1, 0.5, [0.8, 0.6], 0.76, "descriptive"),
        (2, 0.15, [0.8, 0.6], 0.76, "descriptive"),
        (2, 0.5, [0.9, 0.2], 0.76, "descriptive"),
        (2, 0.5, [0.7, 0.9], 0.74, "descriptive"),
        (2, 0.5, [0.5, 0.95], 0.59, "unreliable"),
    ],
)
def test_distinct_needs_valleys_the_test_and_stability(families, width, jaccards, mean, name):
    stability = SimpleNamespace(mean_jaccards=np.array(jaccards))
    evidence = evidence_of({2: width}, null=LOW)
    verdict = verdict_on(
        solution_of([0.8, 0.2]), None, valleys_of(2, families), evidence, stability
    )
    assert (verdict.name, verdict.jaccard) == (name, pytest.approx(mean))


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
