"""The section on covariates claims no more than the data bear out."""

import numpy as np
import pandas as pd
import pytest
from written import Written, findings_of

import analysis_lib as al
from analysis_lib.describe.profiles import table_profiles
from analysis_lib.distances.table_space import table_space
from analysis_lib.report.covariates import section as covariates

from reference import assert_close


def written(points, labels, columns, weights=None):
    table = al.Table.from_frame(pd.DataFrame(points), weights)
    findings = findings_of(table, labels, columns, table_space(table))
    return Written(findings, covariates, settings=None)


def two_clusters(n, seed=1):
    random, labels = np.random.default_rng(seed), np.arange(n) % 2
    return random, labels, random.normal(size=(n, 6)) + np.eye(6)[0] * 3 * labels[:, None]


def test_links_are_ranked_and_headlined_net_of_chance():
    random, labels, points = two_clusters(400)
    years, sex = random.integers(5, 22, 400) * 1.0, random.integers(2, size=400)
    points[:, 1] += 0.13 * years
    points[:, 2] += 1.3 * sex
    report = written(points, labels, {"years": years.astype(str), "sex": sex})
    both = report.tables["covariates"].set_index("covariate")
    r2 = both["pseudo-R²"]
    assert r2["years"] > r2["sex"]
    assert list(both.index) == ["sex", "years"]
    adjusted = 1 - (1 - r2) * 399 / (400 - np.array([2, 17]))
    assert_close(both["net of chance"], adjusted)
    assert f"“sex”, which explains {adjusted['sex']:.1%}" in report.text("covariates")


def test_under_weights_chance_is_what_shuffling_gives():
    random, labels, points = two_clusters(300)
    weights, groups = random.lognormal(0, 0.7, 300), random.integers(12, size=300)
    row = written(points, labels, {"x": groups}, weights).tables["covariates"].iloc[0]
    chance = 1 - (1 - row["pseudo-R²"]) / (1 - row["net of chance"])
    gaps = points - np.average(points, axis=0, weights=weights)

    def r2(groups):
        masses = np.eye(12)[groups].T * weights
        return ((masses @ gaps) ** 2).sum(axis=1) @ (1 / masses.sum(axis=1))

    shuffled = np.mean([r2(random.permutation(groups)) for _ in range(500)])
    assert chance == pytest.approx(shuffled / (weights @ gaps**2).sum(), rel=0.07)


def test_chance_does_not_count_as_a_part_of_a_link_that_the_clusters_lose():
    random, labels, points = two_clusters(400)
    # The groups have to do with the clusters, and with nothing else.
    groups = np.where(random.random(400) < 0.3, labels, random.integers(2, size=400))
    groups = groups * 10 + random.integers(10, size=400)
    both = written(points, labels, {"x": groups}).tables["covariates"]
    assert both.kept[0] > 0.8


def test_no_trait_rests_on_two_people():
    labels = np.repeat([0, 1], [190, 10])
    points = np.random.default_rng(1).normal(size=(200, 2)) + 5 * labels[:, None]
    faith = np.array(["common"] * 198 + ["rare"] * 2)
    work = np.array(["no"] * 170 + ["yes"] * 30)
    traits = written(points, labels, {"faith": faith, "work": work}).tables["covariate-traits"]
    assert traits["more common here"][1] == "work: yes (100% against 15%)"


def test_a_covariate_of_many_groups_leaves_room_for_the_others():
    random, labels, points = two_clusters(300)
    columns = {"years": labels * 8.0 + random.integers(9, size=300), "sex": np.arange(300) // 150}
    together = written(points, labels, columns).tables["covariates-together"]
    assert together.covariate.tolist() == ["years", "sex", "all together"]


def test_where_there_is_no_table_of_several_covariates_a_sentence_says_why():
    _, labels, points = two_clusters(200)
    seldom = np.where(np.arange(200) < 60, np.arange(200) % 3, np.nan)
    report = written(points, labels, {"side": labels, "seldom": seldom})
    assert "covariates-together" not in report.tables
    assert "“seldom” would leave under half of the cases" in report.text("covariates")


def weighted_survey():
    random, labels, points = two_clusters(300)
    answers = np.where(random.random(300) < 0.4 + 0.1 * labels, "yes", "no")
    frame = pd.DataFrame(points).assign(owner=answers)
    return al.Table.from_frame(frame, random.lognormal(0, 0.8, 300)), labels, answers


def test_one_link_has_one_p_value():
    table, labels, answers = weighted_survey()
    points = table.numbers
    both = written(points, labels, {"owner": answers}, table.weights).tables["covariates"]
    assert_close(table_profiles(table, labels)["owner"].p_value, both["p, clusters"][0], rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_yes_and_no_get_opposite_test_values(seed):
    table, _, _ = weighted_survey()
    labels = np.random.default_rng(seed).integers(5, size=300)
    values = table_profiles(table, labels)["owner"].test_values
    assert_close(values[:, 0], -values[:, 1], rel=1e-9)


def test_under_a_design_too_one_link_has_one_p_value():
    random, school = np.random.default_rng(2), np.arange(300) // 15
    frame = pd.DataFrame(random.normal(size=(20, 2))[school] + random.normal(0, 0.4, (300, 2)))
    is_private = random.random(300) < random.beta(0.4, 0.4, 20)[school]
    frame = frame.add_prefix("x").assign(school=school, sector=np.where(is_private, "a", "b"))
    keys = {"columns": ["x0", "x1", "sector"], "supplementary": ["sector"], "k": [3]}
    keys |= {"covariates": ["sector"], "design": {"units": "school"}}
    results = al.run(frame, kind="table", validation=False, typing_tool=False, **keys)
    p = results.table("covariates")["p, clusters"][0]
    assert_close(results.table("chi-squares").p, [p], rel=1e-9)
    assert p > al.independence_test(results.memberships.cluster - 1, frame.sector).p_value


@pytest.mark.parametrize(("values", "groups", "effects"), [(10, 10, 9), (17, 5, 1)])
def test_a_number_is_read_alike_as_a_covariate_and_as_a_predictor(values, groups, effects):
    *_, points = two_clusters(340)
    frame = pd.DataFrame(points).add_prefix("x").assign(years=np.arange(340) % values)
    related = {"covariates": ["years"], "predictors": ["years"], "refits": 0, "validation": False}
    results = al.run(
        frame, kind="table", columns=[*frame][:-1], k=2, algorithms=["ward"], **related
    )
    assert len(results.table("covariate-composition")) == groups
    assert len(results.table("membership-effects")) == 2 * effects


def test_the_tree_cuts_no_covariate_that_has_no_link():
    random, labels, points = two_clusters(300)
    for _ in range(4):
        amounts = {f"x{n}": random.normal(size=300) for n in range(10)}
        tables = written(points, labels, amounts | {"side": labels}).tables
        both = tables["covariates"].set_index("covariate")
        assert {*tables["covariate-tree"]["split by"].dropna()} <= {
            *both.index[both["p, cases"] <= 0.01]
        }
