"""Each null model keeps what it promises to keep, and loses the types."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import isotonic_regression
from scipy.stats import skew

import analysis_lib as al
from analysis_lib.validation.nulls import NULL_MODELS, nulls_of
from analysis_lib.validation.unimodal import unimodal_fit

from reference import each_case, sequences_of

SEQUENCE_NULLS = nulls_of("sequences")


def draw(name, data, seed=0):
    return NULL_MODELS[name].fit(data)(np.random.default_rng(seed))


def rows_of(sequences):
    return sequences.codes[sequences.cases.of_row]


def words(*texts, weights=None):
    cells = [[None if letter == "." else letter for letter in text] for text in texts]
    return al.Sequences.from_wide(cells, weights)


@each_case("sequences/extensions_null")
def test_the_indices_of_null_sequences_are_those_of_seqnullcqi(case):
    params, expected = case["params"], case["expected"]
    name = params["model"].lower().replace("stateindep", "independent")
    model, random = NULL_MODELS[name].fit(sequences_of(case["data"])), np.random.default_rng(1)
    found = []
    for _ in range(params["R"]):
        distances = al.sequence_distances(model(random), "hamming")
        tree = al.hierarchical(distances, "ward")
        found.append(al.quality_range(distances, [tree.cut(k) for k in params["k"]]))
    means = pd.concat(found).groupby("k").mean()
    for index, theirs in expected["null_mean"].items():
        allowed = 4 * np.array(expected["null_sd"][index]) * np.sqrt(2 / params["R"])
        assert (np.abs(means[index] - theirs) <= allowed).all(), index


@pytest.mark.parametrize("name", SEQUENCE_NULLS)
def test_null_sequences_keep_lengths_and_weights(name):
    sequences = words("AAB..", "AB.CC", "CCCCA", ".BBA.", weights=[1.5, 2, 0.5, 1])
    drawn = draw(name, sequences)
    assert (rows_of(drawn) >= 0).sum(axis=1).tolist() == [3, 5, 5, 4]
    assert drawn.cases.row_weights.tolist() == [1.5, 2, 0.5, 1]
    if name != "duration":
        assert np.argwhere(rows_of(drawn) == 3).tolist() == [[1, 2], [3, 0]]


@pytest.mark.parametrize("name", SEQUENCE_NULLS)
def test_one_state_is_enough(name):
    assert rows_of(draw(name, words("AAA", "AA."))).tolist() == [[0, 0, 0], [0, 0, -1]]


def test_the_markov_chain_follows_weighted_rates_and_forgets_the_past():
    sequences = words(*["ACA", "BCB"] * 2000, weights=[1.5, 0.5] * 2000)
    first, middle, last = rows_of(draw("markov", sequences)).T
    assert (middle == 2).all()
    assert (first == 0).mean() == pytest.approx(0.75, abs=0.03)
    assert (last[first == 1] == 0).mean() == pytest.approx(0.75, abs=0.05)


def test_the_duration_model_keeps_each_order_of_states():
    drawn = draw("duration", words(*["AAAAABCC", "CBBBBB.."] * 50))
    orders = [[state for state, _ in drawn.spells(row)] for row in range(100)]
    assert orders == [[0, 1, 2], [2, 1]] * 50
    assert len(drawn.cases) > 10


def test_one_population_keeps_skew_and_correlation_but_fills_the_dip():
    random = np.random.default_rng(1)
    normal = random.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 4000)
    humps = random.normal(size=4000) + 8 * (np.arange(4000) % 2)
    frame = pd.DataFrame({"a": np.exp(normal[:, 0] / 2), "c": normal[:, 1], "b": humps})
    a, c, b = draw("unimodal", al.Table.from_frame(frame)).numbers.T
    assert skew(a) > 1.2  # 1.75 in theory
    assert np.corrcoef(np.log(a), c)[0, 1] == pytest.approx(0.7, abs=0.04)
    counts = np.histogram(b, [-1, 1, 3, 5, 7, 9])[0]
    assert counts[1:4].min() > 0.8 * min(counts[0], counts[4])


@pytest.mark.parametrize("decimals", [0, 9])
def test_one_hump_is_the_best_pair_of_isotonic_regressions(decimals):
    values = np.random.default_rng(4).normal(size=23) + 6 * (np.arange(23) % 3 == 0)
    quantiles = np.sort(values).round(decimals)
    gaps, fits = np.diff(quantiles), []
    for mode in range(1, 22):
        before = isotonic_regression(gaps[:mode], increasing=False).x
        fits.append(np.cumsum([quantiles[0], *before, *isotonic_regression(gaps[mode:]).x]))
    best = min(fits, key=lambda fit: np.abs(fit - quantiles).sum())
    assert unimodal_fit(quantiles) == pytest.approx(best)


def test_answers_are_slices_of_one_trait_whatever_their_codes():
    random = np.random.default_rng(2)
    leanings = random.normal(size=(6000, 1)) + 0.6 * random.normal(size=(6000, 3))
    frame = pd.DataFrame(np.array(["m", "z", "a"])[np.digitize(leanings, [-0.5, 0.8])])
    frame.iloc[:100, 2] = None
    table = al.Table.from_frame(frame)
    drawn = draw("unimodal", table)

    def crossed(codes):
        return np.bincount(3 * codes[:, 0] + codes[:, 1], minlength=9) / len(codes)

    assert crossed(drawn.codes) == pytest.approx(crossed(table.codes), abs=0.025)
    assert np.array_equal(drawn.codes < 0, table.codes < 0)


def test_the_box_is_flat_and_has_the_observed_covariances():
    points = np.random.default_rng(3).multivariate_normal([5, 0], [[4, 1.2], [1.2, 1]], 5000)
    drawn = draw("uniform", al.Table.from_frame(points)).numbers
    assert np.cov(drawn.T) == pytest.approx(np.cov(points.T), rel=0.06)
    along = drawn @ (1 / points.std(axis=0))
    assert np.ptp(along) / along.std() == pytest.approx(12**0.5, rel=0.02)


def test_independent_counts_keep_both_margins():
    counts = np.array([[900, 0, 100], [0, 1500, 500]])
    drawn = draw("independence", al.Table.with_types(counts, list("012"))).numbers
    assert drawn.sum(axis=0).tolist() == [900, 1500, 600]
    assert drawn.sum(axis=1).tolist() == [1000, 2000]
    assert drawn[0] == pytest.approx([300, 500, 200], abs=45)
