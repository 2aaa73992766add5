"""Links to covariates against R's answers."""

import numpy as np
import pytest

from analysis_lib.association.crosstab import independence_test
from analysis_lib.association.discrepancy import STATISTICS, discrepancy_test
from analysis_lib.association.factors import link_kept, multifactor_test
from analysis_lib.association.positions import discrepancy_by_position
from analysis_lib.association.tree import regression_tree

from reference import (
    assert_close,
    by_first_appearance,
    distances_of,
    each_case,
    read_data,
    sequences_of,
)

FILE = "sequences/association"


def read(case, weight_type="frequency"):
    """R's statistics read weights as frequencies, and its permutations as sampling weights."""
    params = case["params"]
    columns = read_data(case["data"]["file"])[params.get("variables") or params["variable"]]
    distances = distances_of(case, params.get("weighted", True), weight_type)
    return distances, columns, params, case["expected"]


def assert_same_p(got, expected, draws):
    allowed = 4 * np.sqrt(2 * expected * (1 - expected) / draws) + 2 / draws
    assert got == pytest.approx(expected, abs=allowed)


def check_test(case, column, draws, weighted, squared=None):
    expected = case["expected"]
    got = discrepancy_test(distances_of(case, weighted), column, 0, squared=squared)
    permuted = discrepancy_test(distances_of(case, weighted, "sampling"), column, squared=squared)
    for name, value in expected["statistics"].items():
        assert_close(got.statistics[name], value, absolute=1e-9)
    groups, anova = expected["groups"], expected["anova"]
    assert [*got.levels, "Total"] == list(map(str, groups["level"]))
    assert_close(got.weights, groups["weight"][:-1])
    assert_close([*got.discrepancies, got.total_discrepancy], groups["discrepancy"])
    assert_close(np.transpose([*got.anova.values()]), [anova[x] for x in ("SS", "df", "MSE")])
    for name, p in zip(STATISTICS, expected.get("p_values", []), strict=False):
        if name != "Bartlett" or not weighted:  # R does not recompute the groups' weights
            assert_same_p(permuted.p_values[name], p, draws)
    return got


@each_case(FILE, ".*/dissassoc/(?!livboth-random-sampling).*")
def test_discrepancy(case):
    distances, groups, params, _ = read(case)
    got = check_test(case, groups, params["R"], params["weighted"], params.get("squared"))
    assert got.dropped == (groups.isna() & (distances.cases.row_weights > 0)).sum()


@each_case(FILE, "mvad/test-variable.*")
def test_a_link_that_the_clusters_miss(case):
    distances, expected = distances_of(case, weight_type="sampling"), case["expected"]
    check_test(case, expected["test"], 1000, weighted=True)
    crossed = case["params"]["pam4"], expected["test"], distances.cases.row_weights
    table = independence_test(*crossed, weight_type="frequency")  # as R reads them
    assert_close(table.weights.T, expected["table"])
    assert_close([table.chi_square, table.df], [expected["chi_square"], expected["df"]])
    assert (
        independence_test(*crossed).p_value > expected["chi_square_p"]
    )  # unequal weights carry less information


@each_case(FILE, ".*/dissmfacw/.*")
def test_several_factors(case):
    distances, covariates, params, expected = read(case)
    got = multifactor_test(distances, covariates, 0, squared=params["squared"])
    terms = [*got.terms.values(), got.total]
    assert_close([term.r2 for term in terms], expected["R2"])
    assert_close([term.f for term in terms], expected["F"])


@each_case(FILE, ".*/seqtree/.*")
def test_trees(case):
    distances, covariates, params, expected = read(case, "sampling")
    # The case lets a split near its threshold of 0.01 come or go, and one has p = 0.0105.
    tree = regression_tree(
        distances, covariates, params["R"], alpha=0.005, max_depth=params["max.depth"]
    )
    assert [node.path for node in tree.nodes] == [node["path"] for node in expected["nodes"]]
    rules, case_of = {node.path: node.rule for node in tree.nodes}, distances.cases.of_row
    for got, node in zip(tree.nodes, expected["nodes"], strict=True):
        assert got.n_rows == node["cases"] == tree.rows_of(got).sum()
        assert_close([got.weight, got.discrepancy], [node["weight"], node["discrepancy"]])
        assert case_of[got.medoid] == case_of[node["medoid"]]
        if split := node.get("split"):
            assert_close(got.r2, split["R2"])
            levels = split["left_levels"]
            side = f"= {', '.join(levels)}" if levels else f"≤ {split['left_at_most']}"
            assert rules[got.path + "L"] == f"{split['variable']} {side}"
            if split["p_value"]:
                assert_same_p(got.p_value, split["p_value"], params["R"])
    assert by_first_appearance(tree.leaves) == expected["leaves"]
    assert_close(tree.r2, expected["R2"])


@each_case(FILE, ".*/seqdiff/.*")
def test_position_by_position(case):
    params, expected = case["params"], case["expected"]
    options = dict(params["seqdist.args"])
    got = discrepancy_by_position(
        sequences_of(case["data"]),
        read_data(case["data"]["file"])[params["variable"]],
        {"LCS": "lcs", "HAM": "hamming"}[options.pop("method")],
        window=params["cmprange"],
        **options,
    )
    assert list(got.positions) == expected["positions"]
    statistics = np.transpose([got.statistics[name] for name in expected["statistic_names"]])
    assert_close(statistics, expected["statistics"], absolute=1e-9)
    assert_close(np.c_[got.discrepancies, got.total_discrepancies], expected["discrepancy"])


@each_case("sequences/extensions", "clustassoc/.*")
def test_link_kept_by_typologies(case):
    distances, covariate, params, expected = read(case)
    got = link_kept(distances, params["partitions_k2_to_k6"], covariate)
    assert got.k.tolist() == expected["numcluster"]
    assert_close(got.remaining, expected["Remaining"])
    assert_close(1 - got.kept, expected["Unaccounted"])
    assert_close(got.bic, expected["BIC"], rel=0, absolute=1e-3)
