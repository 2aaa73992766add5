"""`predictors`, `outcomes` and `by`, from a dataset's keys to its files."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al

from studies import ROOT

COLUMNS = ["cluster", "term", "level", "estimate", "std_error", "low", "high"]
REFITTED = [*COLUMNS, "refit_low", "refit_high"]


@pytest.fixture(scope="module")
def shoppers():
    frame = pd.read_csv(ROOT / "config/data/simulated_shoppers.csv").head(300)
    frame.loc[:4, "trips_a_month":"reads_labels"] = np.nan  # left out, but still in the design
    return frame.assign(unit=frame.index // 5)


def study(frame, **keys):
    columns = {"from": "trips_a_month", "to": "reads_labels"}
    plain = {"kind": "table", "columns": columns, "weights": "weight", "validation": False}
    return al.run(frame, **plain | {"k": 3, "algorithms": "ward_kmeans", "refits": 20} | keys)


def test_a_study_gives_the_effects_of_its_clusters_under_its_design(shoppers, tmp_path):
    keys = {"predictors": ["age", "household"], "outcomes": ["weekly_spend"], "by": "area"}
    results = study(shoppers, design={"units": "unit"}, **keys)
    results.save(tmp_path)
    effects, outcomes, shares = (
        pd.read_csv(tmp_path / f"tables/{name}.csv")
        for name in ("membership-effects", "outcome-effects", "group-shares")
    )
    assert list(effects) == [*REFITTED, "name"]
    assert list(outcomes.drop(columns="name")) == ["outcome", *REFITTED]
    assert (effects.refit_low <= effects.low + 1e-9).all()

    clusters = results.memberships.cluster
    labels, weights = clusters.fillna(1).astype(int) - 1, shoppers.weight * clusters.notna()
    design, known = al.SampleDesign.from_frame(shoppers, units="unit"), shoppers[keys["predictors"]]
    expected = al.membership_effects(labels, known, weights, design=design).table()
    np.testing.assert_allclose(effects[COLUMNS[3:]], expected[COLUMNS[3:]], 1e-5)
    expected = al.outcome_effects(labels, shoppers.weekly_spend, known, weights, design=design)
    np.testing.assert_allclose(outcomes[COLUMNS[3:]], expected.table()[COLUMNS[3:]], 1e-5)
    areas = al.Estimator(design, weights, shoppers.area.factorize(sort=True)[0])
    np.testing.assert_allclose(
        shares.query("cluster == 1").low, areas.proportions(labels == 0).low, 1e-5
    )

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for words in "more of “age”", "“weekly_spend”", "Each group, clustered alone":
        assert words in page


def test_models_change_no_cluster_and_row_order_changes_no_model(shoppers):
    first = study(shoppers, predictors=["age"])
    second = study(shoppers[::-1], predictors=["age"], outcomes=["area"])

    pd.testing.assert_frame_equal(first.memberships, study(shoppers).memberships)
    tables = (each._findings.models.membership.table() for each in (first, second))
    pd.testing.assert_frame_equal(*tables, atol=1e-9, rtol=0)


def test_a_given_partition_and_a_clustered_predictor_are_both_flagged(tmp_path):
    frame = pd.read_csv(ROOT / "config/data/simulated_careers.csv").head(150)
    al.run(
        frame,
        kind="sequences",
        columns={"from": "m1", "to": "m12"},
        algorithms=[{"method": "given", "column": "region"}],
        validation=False,
        predictors=["m12"],
        outcomes=["good_grades"],
        by="sex",
    ).save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")

    assert "The typology was not estimated again" in page
    assert "formed in part from “m12”" in page
    assert pd.read_csv(tmp_path / "tables/membership-effects.csv").refit_low.isna().all()
    assert (tmp_path / "figures/group-distributions.svg").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"predictors": ["agee"]}, r'predictors\n.*Did you mean "age"'),
        ({"predictors": ["age"], "outcomes": ["age"]}, r"outcomes\n.*among the predictors"),
        ({"by": "country"}, r'by\n.*"country" has only the value "UK"'),
        ({"predictors": ["name"]}, r'predictors\n.*"name" has 295 categories'),
        ({"refits": 5}, "refits"),
    ],
)
def test_a_column_that_cannot_serve_is_refused_before_any_work(shoppers, keys, message):
    frame = shoppers.assign(country="UK", name=["n0"] * 6 + [f"n{n}" for n in range(6, 300)])
    with pytest.raises(al.InputError, match=message):
        study(frame, **keys)


def test_a_short_scale_is_a_number_as_an_outcome_unless_declared(shoppers):
    frame = shoppers.assign(liking=shoppers.index % 5, brand=shoppers.index % 3)
    results = study(frame, outcomes=["liking", "brand"], categorical=["brand"], refits=0)
    families = [each.hard.family for each in results._findings.models.outcomes]
    assert families == ["linear", "multinomial"]
