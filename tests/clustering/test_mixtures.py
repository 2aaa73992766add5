"""Mixture models, against mclust and poLCA, and against their likelihood written out."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal

import analysis_lib as al
from analysis_lib import best_mixture, mixture
from analysis_lib.clustering.mixtures.fitting import fit_mixtures
from analysis_lib.clustering.mixtures.shapes import SHAPES
from analysis_lib.errors import InputError

from reference import SHARED, assert_close, by_first_appearance, each_case

R_SHAPES = {"gaussian_full": "full", "gaussian_tied": "shared", "gaussian_diagonal": "diagonal"}


def planted(rows=240, numbers=3, questions=3, missing=0.0, apart=3.0, seed=0):
    """Return a table of three classes with correlated numbers, and the class of each row."""
    random = np.random.default_rng(seed)
    truth = random.choice(3, rows, p=[0.5, 0.3, 0.2])
    values = random.normal(size=(rows, numbers)) + 0.7 * random.normal(size=(rows, 1))
    values += apart * (truth[:, None] == np.arange(numbers) % 3)
    frame = pd.DataFrame(values * np.arange(1, numbers + 1) + 50).add_prefix("x")
    for question in range(questions):
        answers = np.where(random.random(rows) < 0.7, truth, random.integers(4, size=rows))
        frame[f"q{question}"] = np.array([*"abcd"])[answers]
    return frame.mask(random.random(frame.shape) < missing), truth


def joint_densities(frame, fit):
    """Return each row's share times density in each class, from what is observed of it."""
    profiles, scales = fit.profiles, fit.model.variables.scales
    numbers = frame.select_dtypes("number").sort_index(axis=1)
    joint = np.tile(fit.shares, (len(frame), 1))
    for c, covariance in enumerate(fit.model.covariances * np.outer(scales, scales)):
        mean = np.array([profiles.loc[(name, "mean"), c] for name in numbers])
        for row, values in enumerate(numbers.to_numpy()):
            if (seen := ~np.isnan(values)).any():
                own = mean[seen], covariance[np.ix_(seen, seen)]
                joint[row, c] *= multivariate_normal.pdf(values[seen], *own)
        for name in frame.columns.difference(numbers.columns):
            joint[:, c] *= frame[name].map(profiles.loc[name][c]).fillna(1)
    return joint


@each_case("tables/mixtures", "gaussian.*|classes.*")
def test_mixtures_reach_the_likelihood_of_mclust_and_polca(case):
    frame = pd.read_csv(SHARED / "data" / case["data"]["file"])[case["data"]["columns"]]
    fit = mixture(frame, case["params"]["k"], covariance=R_SHAPES.get(case["id"]))
    expected, slack = case["expected"], case["tolerance"]["abs"]
    gain = fit.log_likelihood - expected["log_likelihood"]
    assert gain >= -slack
    assert fit.parameters == expected["parameters"]
    assert fit.bic == pytest.approx(expected["bic"] - 2 * gain, abs=1e-4)
    assert fit.log_likelihood == pytest.approx(np.log(joint_densities(frame, fit).sum(1)).sum())
    if "shares" in expected:
        assert_close(np.sort(fit.shares)[::-1], expected["shares"], absolute=slack)


@pytest.mark.parametrize("covariance", SHAPES)
def test_the_figures_follow_their_definitions_with_missing_values(covariance):
    frame = planted(120, missing=0.2)[0]
    fit = mixture(frame, 3, covariance=covariance)
    joint = joint_densities(frame, fit)
    expected = joint / joint.sum(axis=1, keepdims=True)
    doubt = -(expected * np.log(expected)).sum()
    spread = {"shared_diagonal": 3, "shared": 6, "spherical": 3, "diagonal": 9, "full": 18}
    parameters = 2 + 9 + 27 + spread[covariance]
    assert_close(fit.probabilities, expected, absolute=1e-9)
    assert_close(fit.probabilities_of(frame), expected, absolute=1e-9)
    assert_close(fit.bic, -2 * np.log(joint.sum(axis=1)).sum() + parameters * np.log(120))
    assert_close([fit.icl - fit.bic, fit.entropy], [2 * doubt, 1 - doubt / 120 / np.log(3)])


def test_missing_numbers_lead_to_the_maximum_of_the_likelihood():
    frame = planted(60, questions=0, missing=0.3)[0].dropna(how="all")
    values = ((frame - 50) / 3).to_numpy()
    patterns = [
        (seen, values[(np.isnan(values) != seen).all(axis=1)][:, seen])
        for seen in np.unique(~np.isnan(values), axis=0)
    ]

    def deviance(parameters):
        root = np.zeros((3, 3))
        root[np.tril_indices(3)] = parameters[3:]
        return -sum(
            np.sum(multivariate_normal.logpdf(rows, parameters[:3][x], root[x] @ root[x].T))
            for x, rows in patterns
        )

    best = minimize(deviance, [0, 0, 0, 1, 0, 1, 0, 0, 1])
    assert_close(mixture(values, 1, covariance="full").log_likelihood, -best.fun, 1e-5)


@pytest.mark.parametrize(
    ("rows", "numbers", "questions"),
    [(300, 3, 0), (400, 0, 8), (300, 3, 3), (300, 30, 0), (30_000, 3, 4)],
)
def test_planted_classes_are_found_with_their_number(rows, numbers, questions):
    frame, truth = planted(rows, numbers, questions, missing=0.03, apart=6)
    fit = best_mixture(frame, range(1, 6), starts=6)
    assert fit.k == 3
    assert (fit.labels == truth).mean() > 0.95


def test_neither_the_order_of_rows_nor_pooling_changes_the_fit():
    frame = planted(missing=0.1, apart=1)[0]
    counts = np.random.default_rng(1).integers(0, 4, len(frame))
    rows = np.random.default_rng(2).permutation(np.arange(len(frame)).repeat(counts))
    pooled = mixture(frame, 4, counts, weight_type="frequency")
    copied = mixture(frame.iloc[rows], 4)
    assert_close(copied.probabilities, pooled.probabilities.iloc[rows], absolute=1e-9)
    assert_close(copied.bic, pooled.bic, 1e-9)


def test_sampling_weights_count_for_their_effective_size_at_any_scale():
    frame = planted(apart=1)[0]
    weights = np.random.default_rng(1).lognormal(size=len(frame))
    fit, scaled = (mixture(frame, 4, weights * x, weight_type="sampling") for x in (1, 3456.7))
    size = weights.sum() ** 2 / (weights**2).sum()
    likelihood = size * np.average(np.log(joint_densities(frame, fit).sum(1)), weights=weights)
    assert_close(fit.bic, -2 * likelihood + fit.parameters * np.log(size))
    assert_close(scaled.probabilities, fit.probabilities, absolute=1e-9)
    assert_close(scaled.bic, fit.bic, 1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_rounding_makes_no_classes(seed):
    random = np.random.default_rng(seed)
    scores = np.rint(random.normal(size=(600, 3)) + 0.6 * random.normal(size=(600, 1)))
    assert best_mixture(scores.clip(-1, 1), range(1, 6)).k == 1


def test_a_class_that_collapses_on_copies_is_not_proper():
    values = np.r_[np.random.default_rng(0).normal(size=(100, 2)), np.full((30, 2), 9.0)]
    assert not mixture(values, 2, covariance="full", starts=1).proper
    fit = mixture(values, 2)
    assert fit.proper
    assert by_first_appearance(fit.labels) == [0] * 100 + [1] * 30


def test_numbers_with_two_values_count_as_answers():
    flags = (planted(numbers=0, questions=6)[0] == "a") * 1.0
    fit, words = mixture(flags, 2), mixture(flags.map({0: "no", 1: "yes"}.get), 2)
    assert_close(fit.bic, words.bic)
    assert_close(fit.probabilities_of(flags[:1]), words.probabilities[:1], absolute=1e-9)


def test_an_unseen_answer_counts_as_none_and_an_empty_row_gets_the_shares():
    frame = planted()[0]
    fit, row = mixture(frame, 3), frame[:1]
    assert_close(
        fit.probabilities_of(row.assign(q0="z")), fit.probabilities_of(row.assign(q0=None))
    )
    assert_close(fit.probabilities_of(row.mask(row.notna())).iloc[0], fit.shares)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k is 0"),
        ({"k": []}, "k is empty"),
        ({"k": 2, "covariance": "ful"}, 'Did you mean "full"'),
        ({"k": 2, "starts": 0}, "starts is 0"),
        ({"k": 2, "axes": -1}, "axes is -1"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        mixture(planted()[0], **options)


@pytest.mark.parametrize(("numbers", "questions"), [(0, 6), (3, 3), (12, 0)])
def test_a_study_gives_the_model_of_python_and_assigns_by_it(numbers, questions):
    frame = planted(200, numbers, questions, missing=0.03)[0]
    frame["flag"] = np.arange(200) % 2
    keys = {"kind": "table", "columns": list(frame), "k": 3, "validation": False}
    results, fit = al.run(frame, algorithms=["mixture"], **keys), mixture(frame, 3)
    assert_close(results.memberships.filter(like="probability_"), fit.probabilities, absolute=1e-9)
    assert_close(results.quality[["BIC", "ICL"]], [[fit.bic, fit.icl]])
    assigned = results.assign(frame[:50])
    assert assigned["cluster"].tolist() == (fit.labels[:50] + 1).tolist()
    assert_close(assigned.filter(like="probability_"), fit.probabilities[:50], absolute=1e-8)
    assert (assigned["distance"] >= 0).all()


def test_sequences_are_refused():
    frame = planted(40, 0, 4)[0]
    with pytest.raises(InputError, match="mixture is for kind: table"):
        al.run(frame, kind="sequences", columns=list(frame), algorithms=["mixture"])


def test_a_passive_answer_is_left_out_as_a_missing_one_is():
    frame = planted(200, 0, 6)[0]
    keys = {"kind": "table", "columns": list(frame), "k": 3, "validation": False}
    results = al.run(frame, algorithms=["mixture"], factorial={"passive": ["d"]}, **keys)
    expected = mixture(frame.mask(frame == "d"), 3)
    assert_close(results.quality["BIC"], [expected.bic])
    assert results.assign(frame)["cluster"].tolist() == (expected.labels + 1).tolist()


def with_heap_and_outlier():
    frame, truth = planted(questions=0, apart=6.0)
    spends = np.random.default_rng(1).lognormal(size=len(frame))
    frame["spent"] = np.where(truth == 1, spends, 0)
    frame.loc[0, "x0"] = 200
    return frame, truth


def test_a_robust_mixture_bounds_outliers_and_asks_about_heaps():
    frame, _ = with_heap_and_outlier()
    numbers = frame.drop(columns="spent")
    bound = numbers.mean() + 4 * numbers.std(ddof=0)
    by_hand = numbers.clip(upper=bound, axis=1).assign(spent=np.where(frame.spent, "some", "none"))
    robust, plain = (
        mixture(x, 3, covariance="shared", robust=x is frame) for x in (frame, by_hand)
    )
    assert robust.log_likelihood == pytest.approx(plain.log_likelihood, rel=1e-6)
    assert_close(robust.probabilities, plain.probabilities, absolute=1e-3)


def test_a_robust_mixture_is_the_default_and_assigns_its_own_cases_as_it_did():
    frame, _ = with_heap_and_outlier()
    keys = {"k": 3, "choose": {"algorithm": "mixture"}, "validation": {"resamples": 10}}
    results = al.run(frame, kind="table", columns=list(frame), typing_tool=False, **keys)
    shown = ["cluster", "probability_1", "probability_2"]
    assigned, own = (x[shown].astype(float) for x in (results.assign(frame), results.memberships))
    assert_close(assigned, own, absolute=1e-9)  # new cases get nine decimals
    estimates = results.table("class-profiles")
    assert list(estimates.estimate[estimates.column == "spent"]) == ["0", "over 0"]


def test_a_short_search_keeps_the_best_fit_that_it_is_told_of():
    frame, _ = planted(rows=400, numbers=6, questions=0)
    table = al.Table.from_frame(frame)
    best = mixture(table, 7, covariance="shared", starts=200)
    alone, told = (
        fit_mixtures(table, [7], covariance="shared", starts=1, known=known)[0]
        for known in ([], [best.model])
    )
    assert alone.log_likelihood < best.log_likelihood - 0.5 < told.log_likelihood
