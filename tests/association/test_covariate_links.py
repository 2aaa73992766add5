"""Links to covariates against classical tests, brute force and invariants."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform

import analysis_lib as al
from analysis_lib.association.crosstab import independence_test
from analysis_lib.association.discrepancy import discrepancy_test
from analysis_lib.association.factors import link_kept, multifactor_test
from analysis_lib.association.positions import discrepancy_by_position
from analysis_lib.association.tree import regression_tree

from reference import assert_close


def between(points, weights=None, **options):
    return al.Distances.from_matrix(squareform(pdist(np.c_[points])), weights, **options)


def sample(n=60):
    random = np.random.default_rng(1)
    return random.integers(0, 3, (n, 3)), random.integers(0, 3, n), random.lognormal(0, 0.5, n)


def hamming(states, weights=None, weight_type=None):
    sequences = al.Sequences.from_wide(states, weights, weight_type=weight_type)
    return al.sequence_distances(sequences, "hamming")


def sum_of_squares(square, weights, inside):
    own = weights * inside
    return own @ square @ own / (2 * own.sum())


def test_on_a_line_it_is_the_analysis_of_variance():
    values, groups = np.random.default_rng(1).normal(size=600), np.arange(600) % 3
    got = discrepancy_test(between(values, euclidean=True), groups, 4000)
    parts = [values[groups == group] for group in range(3)]
    classical = stats.f_oneway(*parts)
    levene = stats.f_oneway(*[(part - part.mean()) ** 2 for part in parts])
    assert_close(got.statistics["F"], classical.statistic)
    assert_close(got.statistics["Levene"], levene.statistic)
    assert_close(got.statistics["Bartlett"], stats.bartlett(*parts).statistic)
    assert got.p_value == pytest.approx(classical.pvalue, abs=0.03)
    assert got.p_values["Levene"] == pytest.approx(levene.pvalue, abs=0.03)


def test_p_value_is_that_of_all_labellings_ties_included():
    distances, groups = between([0, 0, 1, 1, 2, 5, 5]), (0, 0, 1, 0, 1, 2, 2)
    square, ones = distances.to_numpy(), np.ones(7)

    def within(labels):
        return sum(sum_of_squares(square, ones, np.equal(labels, group)) for group in range(3))

    exact = np.mean(
        [within(labels) <= within(groups) + 1e-9 for labels in set(permutations(groups))]
    )
    assert discrepancy_test(distances, groups, 20_000).p_value == pytest.approx(exact, abs=0.005)


def test_each_labelling_is_judged_against_its_own_design_effect():
    values, groups = np.array([0.0, 3, 1, 4, 6, 2, 7, 5]), (0, 0, 0, 0, 1, 1, 1, 1)
    weights = np.array([3.3, 2.1, 0.4, 0.2, 0.3, 0.5, 0.1, 1.1])
    gaps = values - np.average(values, weights=weights)

    def statistic(labels):
        """The sum of squares between groups, over what independent cases would give."""
        sizes = np.bincount(labels, weights)
        leverages = (1 / sizes - 1 / sizes.sum())[list(labels)]
        effect = np.average(weights, weights=leverages * weights * gaps**2)
        return (np.bincount(labels, weights * gaps) ** 2 / sizes).sum() / effect

    exact = np.mean([statistic(x) >= statistic(groups) - 1e-9 for x in set(permutations(groups))])
    got = discrepancy_test(between(values, weights, euclidean=True), groups, 20_000)
    assert got.p_value == pytest.approx(exact, abs=0.012)


def test_each_share_of_the_permutations_is_drawn_afresh(monkeypatch):
    monkeypatch.setattr("analysis_lib.association.permutations._STREAM_CELLS", 8)  # two at a time
    # Two of the six labellings put the near points together.
    got = discrepancy_test(between([0, 1, 5, 6]), [0, 0, 1, 1], 1000)
    assert got.p_value == pytest.approx(1 / 3, abs=0.05)


def test_many_copies_are_permuted_one_by_one():
    distances = between([0, 0, 1, 1], [520, 480, 480, 520], weight_type="frequency")
    exact = stats.fisher_exact([[520, 480], [480, 520]]).pvalue
    assert discrepancy_test(distances, [0, 1, 0, 1], 4000).p_value == pytest.approx(
        exact, abs=0.015
    )
    several = multifactor_test(distances, {"x": [0, 1, 0, 1]}, 4000)
    assert several.total.p_value == pytest.approx(exact, abs=0.015)


def p_values(distances, groups, other):
    cases = distances.cases
    several = multifactor_test(distances, {"group": groups.astype(str), "other": other}, 200)
    table = independence_test(other, groups, cases.row_weights, weight_type=cases.weight_type)
    one = discrepancy_test(distances, groups, 200)
    return [*one.p_values.values(), *(x.p_value for x in several.terms.values()), table.p_value]


def test_row_order_and_the_scale_of_sampling_weights_move_no_p_value():
    states, groups, weights = sample()
    order, other = np.random.default_rng(2).permutation(60), np.arange(60) % 4
    got = p_values(hamming(states[order], weights[order] * 1000), groups[order], other[order])
    assert_close(got, p_values(hamming(states, weights), groups, other))


def test_a_frequency_weight_is_that_many_copies():
    states, groups, _ = sample()
    counts, other = np.arange(60) % 3 + 1, np.arange(60) % 4
    rows = np.repeat(np.arange(60), counts)
    got = p_values(hamming(states, counts, "frequency"), groups, other)
    assert_close(got, p_values(hamming(states[rows]), groups[rows], other[rows]))


@pytest.mark.parametrize("dimensions", [2, 30])
def test_screening_and_batching_move_no_p_value(monkeypatch, dimensions):
    random = np.random.default_rng(5)
    distances = between(random.normal(size=(400, dimensions)), random.lognormal(0, 0.5, 400))
    groups, other = random.choice(3, (2, 400), p=[0.02, 0.28, 0.7])
    in_full = p_values(distances, groups, other)
    monkeypatch.setattr("analysis_lib.association.permutations._FEWEST_SCREENED", 0)
    monkeypatch.setattr("analysis_lib.association.permutations._BATCH_CELLS", 70_000)
    assert p_values(distances, groups, other) == in_full


def test_rows_without_a_value_are_dropped_and_counted():
    states, groups, weights = sample()
    got = discrepancy_test(hamming(states, weights), [None] * 5 + list(groups[5:]))
    alone = discrepancy_test(hamming(states[5:], weights[5:]), groups[5:])
    assert got.dropped == 5
    assert_close([got.r2, got.p_value], [alone.r2, alone.p_value])


def test_groups_without_spread_and_cases_without_differences():
    apart = discrepancy_test(between([0] * 10 + [1] * 10), [0] * 10 + [1] * 10)
    assert (apart.r2, apart.p_value) == (1, 0.001)
    alike = between([0] * 4)
    assert np.isnan(discrepancy_test(alike, [0, 0, 1, 1]).p_value)
    assert np.isnan(multifactor_test(alike, {"x": [0, 0, 1, 1]}).total.p_value)
    assert len(regression_tree(alike, {"x": [0, 0, 1, 1]}).nodes) == 1


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([f"id{row}" for row in range(300)], "300 categories"),
        (["a"] * 300, 'only the value "a"'),
        ([None] * 300, "no value"),
        ([1, 2], "2 values for 300 rows"),
        ([np.inf] * 300, "infinite in row 0"),
    ],
)
def test_unusable_covariates_are_refused(column, message):
    with pytest.raises(al.InputError, match=message):
        independence_test(np.arange(300) % 2, column)


def test_many_numbers_are_cut_into_fifths():
    got = independence_test(np.arange(100) % 2, np.arange(100))
    assert got.levels == ("0 to 19", "20 to 39", "40 to 59", "60 to 79", "80 to 99")


def test_counts_get_pearsons_test():
    table = np.array([[20, 5, 9], [10, 15, 11]])
    got = independence_test([0, 0, 0, 1, 1, 1], [*"abcabc"], table.ravel(), weight_type="frequency")
    classical = stats.chi2_contingency(table)
    assert_close([got.chi_square, got.p_value], [classical.statistic, classical.pvalue])
    assert_close(got.cramers_v, stats.contingency.association(table))
    two_by_two = stats.chi2_contingency([[20, 14], [10, 26]], correction=False)
    assert_close(got.residuals[0, 0] ** 2, two_by_two.statistic)


def test_in_a_weighted_two_by_two_table_the_residual_is_the_test():
    states, groups, weights = sample()
    got = independence_test(states[:, 0] > 0, groups > 0, weights)
    x, y = (flags - np.average(flags, weights=weights) for flags in (states[:, 0] > 0, groups > 0))
    z = (weights * x * y).sum() / np.linalg.norm(weights * x * y)
    assert_close([got.residuals[1, 1], got.p_value], [z, 2 * stats.norm.sf(abs(z))])


def test_on_a_line_several_factors_are_a_regression():
    random = np.random.default_rng(4)
    x, z, noise = random.normal(size=(3, 300))
    y = 0.1 * x + noise
    got = multifactor_test(between(y, euclidean=True), {"x": x, "z": x + z}, 4000).terms["x"]
    full, reduced = (
        np.linalg.lstsq(np.c_[np.ones(300), *columns], y)[1][0] for columns in ([x, x + z], [x + z])
    )
    f = (reduced - full) / (full / 297)
    assert_close(got.f, f)
    assert got.p_value == pytest.approx(stats.f.sf(f, 1, 297), abs=0.03)


def test_a_repeated_covariate_adds_nothing():
    states, groups, weights = sample()
    got = multifactor_test(hamming(states, weights), {"a": groups, "b": 2 * groups})
    assert (got.terms["a"].df, got.terms["a"].r2, got.total.df) == (0, 0, 1)


def test_clusters_that_are_the_covariate_keep_all_of_its_link():
    states, groups, weights = sample()
    assert_close(link_kept(hamming(states, weights), [groups], groups).kept, [0, 1])


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_split_is_the_best_of_all(numeric, seed):
    random = np.random.default_rng(seed)
    weights, n_levels = random.random(300), 100 if numeric else 5
    distances = between(random.integers(0, 9, (300, 2)), weights)
    values = random.choice([np.nan, *range(n_levels)], 300)
    if numeric:
        sides = [x for cut in range(-1, n_levels) for x in (values <= cut, ~(values > cut))]
    else:
        sides = [np.isin(values, x) for size in range(1, 6) for x in combinations(range(5), size)]
    square = distances.to_numpy()
    within = min(
        sum_of_squares(square, weights, side) + sum_of_squares(square, weights, ~side)
        for side in sides
        if 0.05 < np.average(side, weights=weights) < 0.95
    )
    column = values if numeric else pd.Categorical(values)
    tree = regression_tree(distances, {"x": column}, 0, max_depth=2)
    assert_close([tree.r2, tree.nodes[0].r2], [1 - within / sum_of_squares(square, weights, 1)] * 2)


def test_many_levels_are_still_split():
    levels = np.arange(120) % 30
    tree = regression_tree(between(levels % 2), {"x": levels.astype(str)})
    assert_close(tree.r2, 1)


def test_rules_and_weightless_rows():
    distances = between([0, 0, 0, 9, 9, 5, 5], [1, 1, 1, 1, 1, 0, 0])
    tree = regression_tree(distances, {"age": [20, 30, None, 40, 50, 25, 35]}, 0)
    assert [node.rule for node in tree.nodes] == ["all", "age ≤ 30 or missing", "age > 30"]
    assert tree.leaves.tolist() == [1, 1, 1, 2, 2, 1, 2]


def test_positions_leave_out_sequences_that_have_ended():
    sequences = al.Sequences.from_wide([[*"AAA"], [*"AB", None], [*"AC", None], [*"BA", None]])
    got = discrepancy_by_position(sequences, [*"xxyy"], window=(0, 0))
    # At the first position the sums of squares are 3/4 in all and 1/2 within groups.
    assert_close(got.statistics["R2"], [1 / 3, 1 - 1 / (5 / 4), np.nan])
