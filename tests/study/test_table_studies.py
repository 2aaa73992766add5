"""Studies of tables and of counts, from the file to the report."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, f_oneway

from analysis_lib.data.simulated.tables import simulate_commuting, simulate_shoppers
from analysis_lib.plots.labels import free_places

from reference import needs_shared, read_data
from studies import ROOT, Results, problems_of, run_in_process, run_study, write_study

NUMBERS = ["weekly_spend", "trips_a_month", "minutes_a_trip", "km_to_shop"]


def table_study(folder, frame, **keys):
    return write_study(folder, frame, **{"kind": "table", "columns": list(frame)} | keys)


def words_of(results):
    """Return the text of a report, which must never show an undefined number."""
    text = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", results.report)
    assert not re.search(r"\b(nan|NaN|inf)\b", text)
    return text


@needs_shared
def test_the_retailers_give_the_figures_of_the_course(tmp_path):
    frame = read_data("retailers.csv")
    keys = {"id": "name", "show_ids": True, "columns": {"from": "attr_rur", "to": "rendemt"}}
    keys |= {"factorial": {"axes": 7, "rotation": "varimax"}}
    results = run_in_process(
        table_study(tmp_path, frame, choose={"algorithm": "ward", "k": 4}, **keys)
    )
    assert results.table("eigenvalues").eigenvalue[:2].round(3).tolist() == [4.744, 1.032]
    assert round(results.table("adequacy").KMO.item(), 3) == 0.782
    assert results.memberships.cluster.value_counts().tolist() == [6, 6, 4, 4]
    assert results.table("schedule").coefficient.iloc[-1] == pytest.approx(133)
    assert all(x in words_of(results) for x in ("133.000", "0.782", "A PCA is warranted", "METRO"))
    groups = [each for _, each in frame.chif_af.groupby(results.memberships.cluster)]
    anova = results.table("anova").set_index("variable")
    assert anova.F["chif_af"] == pytest.approx(f_oneway(*groups).statistic)
    assert set(anova.use) == {"descriptive"}


@pytest.mark.workflow
def test_the_example_finds_the_four_simulated_kinds_of_shopper(example):
    results = Results(example[0] / "shoppers")
    frame = pd.read_csv(ROOT / "config/data/simulated_shoppers.csv")
    crossed = pd.crosstab(results.memberships.cluster, frame.main_shop, frame.weight, aggfunc="sum")
    assert sorted(crossed.idxmax(axis=1)) == sorted(crossed.columns)
    missing = results.table("columns").set_index("column").missing
    assert missing.to_dict() == frame[missing.index].isna().sum().to_dict()
    values = results.table("test-values-of-categories").set_index(["cluster", "category"])
    online, cluster = crossed.online, crossed.online.idxmax()
    found = values.loc[cluster, "main_shop=online"]
    assert found["Cla/Mod"] == pytest.approx(100 * online[cluster] / online.sum())
    assert found["Mod/Cla"] == pytest.approx(100 * online[cluster] / crossed.loc[cluster].sum())
    assert values.use[cluster, "area=city"] == "test"
    assert "Simulated data" in words_of(results)


@pytest.mark.workflow
def test_the_example_finds_the_four_simulated_ways_to_work(example):
    results = Results(example[0] / "commuting")
    counts = pd.read_csv(ROOT / "config/data/simulated_commuting.csv", index_col=0)
    assert pd.factorize(results.memberships.cluster)[0].tolist() == [
        *np.repeat(range(4), [4, 3, 3, 4])
    ]
    test = chi2_contingency(counts)
    assert results.table("independence")["χ²"].item() == pytest.approx(test.statistic)
    np.testing.assert_allclose(
        results.table("attractions").iloc[:, 1:], counts / test.expected_freq
    )
    assert "Simulated data" in words_of(results)


@pytest.mark.workflow
def test_the_explorer_draws_bars_for_a_table(example, open_report):
    page = open_report(example[0] / "shoppers" / "report.html")
    page.click("nav >> text=Other solutions")
    page.select_option("select[name=k]", "6")
    assert page.locator(".panel .bars").count() == 6
    assert page.locator(".panel .track i").first.bounding_box()["width"] > 0


def test_flawed_columns_are_mended_and_mentioned_and_no_row_is_lost(tmp_path):
    frame = simulate_shoppers(120)[NUMBERS].assign(country=1)
    frame = frame.assign(metres=frame.km_to_shop * 1000, weekly_spend=frame.weekly_spend.fillna(90))
    frame.loc[:2, "weekly_spend"], frame.loc[3, "trips_a_month"] = np.nan, -99
    results = run_in_process(
        table_study(tmp_path, frame, missing={"codes": [-99]}, algorithms="kmeans")
    )
    assert results.memberships.cluster.notna().sum() == 120
    text = words_of(results)
    assert "weekly_spend (3) and trips_a_month (1)" in text
    assert "do not vary were left out: country" in text
    assert re.search(r"singular, since among \S*km_to_shop\S* and \S*metres", text)
    assert len(results.table("iterations"))


@pytest.mark.workflow
def test_gower_needs_no_axes_and_dropped_rows_are_counted(tmp_path):
    frame = simulate_shoppers(150)[[*NUMBERS, "main_shop", "reads_labels"]]
    keys = {"factorial": False, "distances": {"gower": "gower"}, "algorithms": "pam"}
    results = run_study(table_study(tmp_path, frame, missing={"rows": "drop"}, **keys))
    incomplete = frame.isna().any(axis=1)
    assert results.memberships.cluster.isna().tolist() == incomplete.tolist()
    assert f"{incomplete.sum()} rows (missing values)" in words_of(results)
    assert "Distances between the medoids" in words_of(results)
    nearest = results.table("typical-members").groupby("cluster").row.first()
    assert nearest.tolist() == [f"row {x['medoid_row']}" for x in results.summary["clusters"]]


@pytest.mark.workflow
def test_the_names_of_a_few_people_stay_out_of_the_report_and_its_figures(tmp_path):
    names = [f"Zofia {letter}" for letter in "ABCDEFGHIJKL"]
    frame = simulate_shoppers(12)[NUMBERS].assign(name=names)
    results = run_study(table_study(tmp_path, frame, id="name", columns=NUMBERS, k=2))
    figures = [path.read_text(encoding="utf-8") for path in results.folder.glob("figures/*.svg")]
    assert "Zofia" not in "".join([results.report, results.said, *figures])
    assert results.memberships.name.tolist() == names


def test_a_cluster_made_by_a_skipped_question_is_pointed_out(tmp_path):
    frame = pd.DataFrame({"a": ["x", "y", None] * 10, "b": ["u", "v", "u"] * 10})
    keys = {"factorial": {"missing": "category"}}
    results = run_in_process(table_study(tmp_path, frame, algorithms="ward", k=3, **keys))
    assert "gathers cases with no answer to a" in words_of(results)


@pytest.mark.parametrize(
    ("column", "cells", "refusal"),
    [
        ("customer_id", np.arange(100) * 7 + 1000, '"customer_id".*identifier'),
        ("client", [f"C{n}" for n in range(100)], '"client".*identifier'),
        ("joined", [f"2020-01-{n % 9 + 1:02}" for n in range(100)], '"joined" holds dates'),
        ("income", [*range(40), "twelve", *range(59)], '(?i)row 42.*"income".*twelve'),
    ],
)
def test_a_column_that_cannot_be_analysed_is_refused_by_name(tmp_path, column, cells, refusal):
    frame = simulate_shoppers(100)[NUMBERS].assign(**{column: cells})
    assert re.search(refusal, " ".join(problems_of(table_study(tmp_path, frame)).split()))


def test_a_negative_count_is_refused_with_its_row(tmp_path):
    frame = simulate_commuting()
    frame.loc[2, "bus"] = -1
    study = write_study(tmp_path, frame, kind="contingency", columns={"from": "car", "to": "home"})
    assert 'Row 4, column "bus" is negative' in problems_of(study)


def test_labels_stay_in_the_frame_and_cover_no_other_label_point_or_leader():
    spots = np.random.default_rng(1).normal([3, 2], 0.6, (50, 2))
    half, frame = np.array([0.3, 0.06]), np.array([[0, 0], [6, 4]])
    places = free_places(spots, np.tile(half, (50, 1)), np.c_[spots, 0 * spots], frame, spots[0])
    assert len(places) > 35
    assert all((abs(a - b) >= 2 * half).any() for a, b in combinations(places.values(), 2))
    for at, centre in places.items():
        line = np.linspace(spots[at], np.clip(spots[at], centre - half, centre + half), 200)
        others = np.array([place for other, place in places.items() if other != at])
        assert (abs(line[:, None] - others) >= half - 0.02).any(axis=2).all()
        assert (abs(spots - centre) >= half).any(axis=1).all()
        assert (frame[0] <= centre - half).all() and (centre + half <= frame[1]).all()
