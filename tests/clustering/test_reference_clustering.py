"""Trees, PAM and indices against R's answers."""

import numpy as np
import pytest

import analysis_lib as al

from reference import assert_close, by_first_appearance, distances_of, each_case, sequences_of

# R's linkage: ours, whether it is squared, and whether R reports heights squared.
LINKAGES = {
    "ward.D": ("ward", False, False),
    "ward.D2": ("ward", True, False),
    "true-ward": ("ward", False, False),
    "true-ward-squared": ("ward", True, True),
    "centroid-squared": ("centroid", True, True),
    "median-squared": ("median", True, True),
    "gaverage": ("flexible_upgma", False, False),
}


def tree_of(case, name, weighted):
    method, squared, as_squares = LINKAGES.get(name, (name, False, False))
    tree = al.hierarchical(distances_of(case, weighted), method, squared=squared)
    return tree, tree.criterion if as_squares else tree.heights


@each_case("sequences/points", ".*/(un)?weighted(?<!silhouettes/unweighted)")
def test_trees_of_points(case):
    tree, heights = tree_of(case, case["id"].split("/")[0], case["params"]["weighted"])
    expected = case["expected"]
    assert_close(heights, expected["heights"], rel=1e-9)
    assert [by_first_appearance(tree.cut(k)) for k in range(2, 11)] == expected["labels_k2_to_k10"]
    if "merge" in expected and not case["id"].startswith("diana"):
        assert tree.linkage[:, :2].tolist() == np.sort(expected["merge"]).tolist()


def check_tree(case):
    params, stability = case["params"], case["stability"]
    cuts = case["expected"]["cuts"]
    check_indices(case, distances_of(case), cuts)
    if params["linkage"] in ("ward.D", "ward.D2"):
        return  # not weighted Ward: only the indices of its cuts are targets
    if params["linkage"] in ("flexible", "gaverage") and "unit_rows" not in params:
        return  # R works on rows here, and we on distinct cases
    tree, heights = tree_of(case, params["linkage"], params["tree_uses_weights"])
    for cut in cuts:
        if cut["exact"]:
            assert by_first_appearance(tree.cut(cut["k"])) == cut["labels"], cut["k"]
    exact = np.array(stability["exact_heights"])
    assert_close(heights[-30:][exact], np.array(case["expected"]["last_heights"])[exact])


def check_indices(case, distances, solutions):
    table = al.quality_range(distances, [solution["labels"] for solution in solutions])
    weights = distances.cases.row_weights
    for solution, (_, got) in zip(solutions, table.iterrows(), strict=True):
        labels = np.array(solution["labels"])
        # R gives a lone case an ASW of 1, and none at all beside a cluster lighter than 1.
        has_lone_case = np.bincount(labels, weights > 0).min() == 1
        for name, value in solution["indices"].items():
            if name != "ASW" or not (has_lone_case or value is None):
                loose = name.startswith("HG") and "HG and HGSD 1e-4" in case.get("tolerance", "")
                assert got[name] == pytest.approx(value, rel=1e-6, abs=1e-4 * loose), name
        widths = al.silhouettes(distances, labels)
        by_cluster = np.bincount(labels, widths * weights) / np.bincount(labels, weights)
        assert_close(by_cluster, solution["cluster_ASWw"], absolute=1e-7)


@each_case("sequences/mvad_hierarchical", "(?!aggregation).*")
def test_trees_of_mvad(case):
    check_tree(case)


@each_case("sequences/biofam_hierarchical", "(?!aggregation).*")
def test_trees_of_biofam(case):
    check_tree(case)


def check_aggregation(case):
    cases, expected = sequences_of(case["data"]).cases, case["expected"]
    assert len(cases) == expected["distinct"]
    assert len(cases) - len(cases.weights) == expected["zero_weight_distinct"]
    assert by_first_appearance(cases.of_row) == expected["unit_of_row"]
    assert_close(np.sort(cases.weights), np.sort([w for w in expected["weights"] if w]))


@each_case("sequences/mvad_hierarchical", "aggregation")
def test_aggregation_of_mvad(case):
    check_aggregation(case)


@each_case("sequences/biofam_hierarchical", "aggregation")
def test_aggregation_of_biofam(case):
    check_aggregation(case)


def check_pam(case):
    distances, solutions = distances_of(case), case["expected"]["solutions"]
    check_indices(case, distances, solutions)
    start = "build" if case["params"]["start"] == "BUILD" else "ward"
    fits = al.pam_range(distances, [solution["k"] for solution in solutions], start=start)
    for fit, solution in zip(fits, solutions, strict=True):
        assert fit.objective <= solution["objective"] * 1.001, solution["k"]
        if start == "build" and solution["medoid_sequences_exact"]:
            assert fit.objective == pytest.approx(solution["objective"], rel=1e-6)
            case_of = distances.cases.of_row
            assert set(case_of[fit.medoids]) == set(case_of[solution["medoids"]])


@each_case("sequences/points", "pam/.*")
def test_pam_of_points(case):
    check_pam(case)


@each_case("sequences/mvad_pam", ".*(build|from-ward)")
def test_pam_of_mvad(case):
    check_pam(case)


@each_case("sequences/biofam_pam", ".*(build|from-ward)")
def test_pam_of_biofam(case):
    check_pam(case)


def check_silhouettes(case):
    distances, labels, expected = distances_of(case), case["params"]["labels"], case["expected"]
    check_indices(case, distances, [expected | {"labels": labels}])
    assert_close(al.silhouettes(distances, labels), expected["ASWw"], absolute=1e-7)
    if "ASW" in expected:
        alone = np.bincount(labels)[labels] == 1
        wanted = np.where(alone, 0, expected["ASW"])
        assert_close(al.silhouettes(distances, labels, "ASW"), wanted, absolute=1e-7)


@each_case("sequences/points", "silhouettes/.*")
def test_silhouettes_of_points(case):
    check_silhouettes(case)


@each_case("sequences/mvad_pam", "silhouettes/.*")
def test_silhouettes_of_mvad(case):
    check_silhouettes(case)


@each_case("sequences/biofam_pam", "silhouettes/.*")
def test_silhouettes_of_biofam(case):
    check_silhouettes(case)
