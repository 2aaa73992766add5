"""What holds for every model, and what is said where the data cannot support one."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import analysis_lib as al
from analysis_lib.data.covariates import covariates_of
from analysis_lib.regression.effects import typology_models
from analysis_lib.regression.sample import Sample


@pytest.fixture
def people():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "region": random.choice(["a", "b", "c"], 300),
            "age": random.normal(40, 10, 300).round(),
            "weight": random.uniform(0.5, 3, 300),
        }
    )
    frame["cluster"] = np.digitize(frame.age + random.normal(0, 15, 300), [35, 50])
    frame["income"] = 10 * frame.cluster + frame.age + random.normal(size=300)
    return frame.assign(rich=frame.income + random.normal(0, 20, 300) > 50)


def figures(frame, weights=None, **options):
    known, labels = frame[["region", "age"]], frame.cluster
    models = [al.membership_effects(labels, known, weights, **options)]
    models += [
        al.outcome_effects(labels, frame[y], known, weights, **options) for y in ("income", "rich")
    ]
    tables = [each.table(x) for each in models for x in ("effects", "means", "coefficients")]
    return np.vstack([x[["estimate", "std_error", "low", "high"]].to_numpy(float) for x in tables])


def test_row_order_and_the_scale_of_weights_change_nothing(people):
    shuffled = people.sample(frac=1, random_state=2)
    np.testing.assert_allclose(
        figures(shuffled, shuffled.weight * 1e4), figures(people, people.weight), 0, 1e-9
    )
    np.testing.assert_allclose(figures(people, np.full(300, 2.5)), figures(people), 0, 1e-9)


def test_a_frequency_of_three_is_three_copies_and_of_zero_none(people):
    counts = np.arange(300) % 4
    copies = people.loc[people.index.repeat(counts)]
    np.testing.assert_allclose(
        figures(people, counts, weight_type="frequency"), figures(copies), 0, 1e-9
    )


def test_with_one_category_effects_are_differences_of_shares(people):
    shares = pd.crosstab(
        people.region, people.cluster, people.weight, aggfunc="sum", normalize="index"
    )
    model = al.membership_effects(people.cluster, people[["region"]], people.weight)
    np.testing.assert_allclose(
        model.table().estimate, (shares - shares.loc["a"])[1:].stack(), 0, 1e-9
    )


@pytest.mark.parametrize("outcome", ["income", "rich"])
def test_without_predictors_adjusted_means_are_the_designs_means(people, outcome):
    people = people.assign(stratum=people.index % 3, unit=people.index % 30, units=40)
    people[outcome] = people[outcome].astype(float).where(people.index % 7 > 0)
    design = al.SampleDesign.from_frame(people, "stratum", "unit", "units")
    model = al.outcome_effects(people.cluster, people[outcome], None, people.weight, design=design)

    expected = al.Estimator(design, people.weight, people.cluster).means(people[outcome])
    np.testing.assert_allclose(model.table("means").estimate, expected.values, 1e-8)
    np.testing.assert_allclose(model.table("means").std_error, expected.errors, 1e-8)
    assert (model.n, model.n_missing, model.df) == (257, 43, 27)


def test_the_unit_of_a_number_only_scales_its_effect(people):
    years = al.membership_effects(people.cluster, people[["age"]]).table()
    seconds = al.membership_effects(people.cluster, people[["age"]] * 3e7 + 1e12).table()
    np.testing.assert_allclose(seconds[["estimate", "low"]] * 3e7, years[["estimate", "low"]], 1e-7)


def test_a_full_set_of_dummies_loses_its_last_with_a_sentence(people):
    dummies = pd.get_dummies(people.region)
    model = al.membership_effects(people.cluster, dummies)

    assert "“c” is left out: it follows from “a” and “b”" in model.notes[0]
    expected = al.membership_effects(people.cluster, dummies[["a", "b"]])
    pd.testing.assert_frame_equal(model.table(), expected.table())


def test_only_the_levels_that_cannot_be_told_apart_have_no_effect(people):
    known = people.assign(coast=people.region == "c")[["coast", "region", "age"]]
    model = al.outcome_effects(people.cluster, people.income, known)

    assert "Part of “region” follows from “coast”" in model.notes[0]
    expected = al.outcome_effects(people.cluster, people.income, people[["region", "age"]]).table()
    np.testing.assert_allclose(
        model.table().dropna(subset="estimate").low, expected.query("level != 'c'").low
    )


def test_a_rare_level_has_no_effect_and_is_never_the_reference(people):
    people.loc[:1, "region"] = "0 abroad"
    model = al.membership_effects(people.cluster, people[["region"]], people.weight)

    assert model.references == {"region": "a"}
    assert len(model.notes) == 1
    assert "“0 abroad” of “region”: it has fewer than 10 cases" in model.notes[0]
    for table in model.table(), model.table("coefficients"):
        assert table.estimate.isna().tolist() == (table.level == "0 abroad").tolist()


@pytest.mark.parametrize("weights", [None, np.resize([0.9, 1.1], 212)])
@pytest.mark.parametrize("names", [["a", "b"], ["b", "a"]])
def test_an_empty_cell_that_chance_explains_is_no_finding(weights, names):
    labels, group = np.r_[[0] * 184, [1] * 16, [0] * 12], np.repeat(names, [200, 12])
    model = al.membership_effects(labels, {"group": group}, weights)

    assert fisher_exact([[184, 16], [12, 0]]).pvalue > 0.5
    assert not any(each.is_clear for each in model.effects)
    assert f"no case with “group: {names[1]}” is in cluster 1" in model.notes[0]
    assert abs(model.effects[0].estimate) == pytest.approx(16 / 200 - 0.5 / 12.5, abs=1e-6)


def test_a_number_that_decides_the_cluster_gives_finite_effects(people):
    model = al.membership_effects(np.digitize(people.age, [35, 50]), people[["age", "region"]])

    assert "separation" in model.notes[0]
    assert model.table("coefficients").std_error.max() < 20
    assert model.effects[0].high < 0 < model.effects[2].low


def test_a_strong_predictor_is_not_taken_for_separation():
    random = np.random.default_rng(3)
    x = random.normal(size=2000)
    model = al.membership_effects(20 * x + random.logistic(size=2000) > 0, {"x": x})
    assert not model.notes
    assert model.coefficients[1].low < 20 < model.coefficients[1].high


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"income": 3.0}, "it is “3” for every case"),
        ({"income": np.nan}, "no case is left"),
        ({"age": lambda x: x.age.where(x.index < 5)}, "too few for"),
        ({"age": lambda x: x.age.where(x.cluster == 1)}, "in one cluster"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(people, change, reason):
    people = people.assign(**change)
    model = al.outcome_effects(people.cluster, people.income, people[["age"]])
    assert not model.effects
    assert reason in model.notes[-1]


def test_each_reading_of_membership_recovers_what_it_assumes():
    random = np.random.default_rng(4)
    shares = np.vstack([np.eye(3), random.dirichlet(np.ones(3), 400)])
    labels, ordered = shares.argmax(axis=1), np.sort(shares)
    is_clear = ordered[:, 2] >= 2 * ordered[:, 1]
    outcomes = {"graded": shares @ [1, 5, 3], "core": np.where(is_clear, labels, 9.0)}
    graded, core = typology_models(
        labels, Sample.of(403), [], covariates_of(outcomes, 403), shares
    ).outcomes

    np.testing.assert_allclose(graded.graded.table("means").estimate, [1, 5, 3], 1e-9)
    assert graded.hard.means[1].estimate < 4.5
    np.testing.assert_allclose(core.core.table("means").estimate, [0, 1, 2], 0, 1e-9)
    assert core.core.n == is_clear.sum()


def test_a_cluster_or_an_answer_of_a_few_cases_has_no_effect(people):
    labels = people.cluster.where(people.index > 3, 3)
    model = al.membership_effects(labels, people[["age"]])
    assert model.table().estimate.isna().tolist() == [False, False, False, True]
    assert "“3” of “cluster”: it has fewer than 10 cases" in model.notes[0]

    model = al.outcome_effects(people.cluster, people.index > 3)
    assert model.table().estimate.isna().all()


def test_a_predictor_called_cluster_is_kept_apart_from_the_clusters(people):
    model = al.outcome_effects(people.cluster, people.income, {"cluster": people.region})
    assert model.references == {"cluster": "0", "cluster (column)": "a"}
