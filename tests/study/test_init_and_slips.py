"""What `typologia init` guesses, and what the command says of a newcomer's slips."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from analysis_lib.errors import InputError
from analysis_lib.study.command.cli import main
from analysis_lib.study.init.starter import write_starter

from reference import SHARED, needs_shared
from studies import careers, checked, problems_of, write_config

SHOPS = "shop,staff,area,sales\nash,1,20,5\nelm,2,35,9\nfir,4,10,2\noak,3,50,7\n"


def started(data):
    """Return the dataset that `typologia init` writes for a file, and its text; it must check."""
    write_starter(data, study := data.with_name("study.yaml"))
    checked(study)
    text = study.read_text(encoding="utf-8")
    return next(iter(yaml.safe_load(text)["datasets"].values())), text


@needs_shared
@pytest.mark.parametrize(
    ("name", "expected", "offer"),
    [
        ("decathlon", {"kind": "table", "id": "name", "show_ids": False}, ""),
        ("decathlon", {"supplementary": ["Rank", "Points", "Competition"]}, ""),
        ("tea", {"kind": "table", "supplementary": ["age", "sex", "SPC"]}, ""),
        ("retailers", {"kind": "table", "columns": {"from": "attr_rur", "to": "rendemt"}}, ""),
        ("author", {"kind": "contingency", "columns": {"from": "a", "to": "z"}}, ""),
        ("biofam", {"kind": "sequences", "weights": None}, "# weights: wp00tbgs"),
        ("mvad", {"kind": "sequences", "weights": "weight"}, ""),
    ],
)
def test_init_recognises_real_files(tmp_path, name, expected, offer):
    dataset, text = started(shutil.copyfile(SHARED / f"data/{name}.csv", tmp_path / "data.csv"))
    assert {key: dataset.get(key) for key in expected} == expected
    assert offer in text


def test_init_takes_numbered_questions_for_a_table_and_leaves_out_dates(tmp_path):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(1, 6, (80, 4)), columns=["q1", "q2", "q3", "q4"])
    frame = frame.assign(seen=[f"2021-03-{n % 9 + 1:02}" for n in range(80)])
    frame = frame.assign(height=random.normal(170, 9, 80), weight=random.normal(70, 9, 80))
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    dataset, text = started(data)
    assert dataset["kind"] == "table"
    assert dataset["columns"] == ["q1", "q2", "q3", "q4", "height", "weight"]
    assert "# categorical: [q1, q2, q3, q4]" in text


def test_init_readies_numbered_states_for_labels_and_takes_a_year_but_no_id_as_covariate(tmp_path):
    rows = np.arange(60)
    frame = pd.DataFrame({f"t{n}": rows % 3 for n in range(4)})
    frame.assign(idhouse=rows // 2, born=1950 + rows % 25).to_csv(
        data := tmp_path / "data.csv", index=False
    )
    dataset, text = started(data)
    assert dataset["covariates"] == ["born"]
    text = text.replace("  1: ", "  1: Left home").replace("# time:", "time:")
    (study := tmp_path / "study.yaml").write_text(text.replace("# figures", "figures"))
    settings = checked(study).settings
    assert (settings.styles()["1"]["label"], settings.time.label) == ("Left home", "Age")


def survey():
    random = np.random.default_rng(2)
    return pd.DataFrame(random.integers(1, 6, (40, 6)), columns=list("abcdef"))


@pytest.mark.parametrize(("score", "missing"), [(3, {"codes": [99]}), (np.arange(61, 101), None)])
def test_init_takes_99_for_no_answer_unless_a_column_really_reaches_it(tmp_path, score, missing):
    frame = survey().assign(score=score)
    frame.loc[3, "a"] = 99
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    assert started(data)[0].get("missing") == missing


def test_every_key_that_init_offers_is_valid(tmp_path):
    survey().assign(sex=["f", "m"] * 20, shop_id=[4, 7] * 20).to_csv(
        data := tmp_path / "data.csv", index=False
    )
    dataset, text = started(data)
    assert (dataset["columns"], dataset["supplementary"]) == ({"from": "a", "to": "f"}, ["sex"])
    (study := tmp_path / "study.yaml").write_text(text.replace("\n    # ", "\n    "))
    assert checked(study).settings.choose.k == 3


@pytest.mark.parametrize(("header", "is_shown"), [("town", True), ("patient", False)])
def test_init_leaves_out_a_total_and_names_rows_of_counts_unless_they_are_people(
    tmp_path, header, is_shown
):
    text = f"{header},x,y,all\na,10,200,210\nb,30,5,35\nc,7,70,77\nd,50,9,59\n"
    (data := tmp_path / "data.csv").write_text(text)
    dataset = started(data)[0]
    assert (dataset["columns"], dataset["show_ids"]) == (["x", "y"], is_shown)


def shops_study(folder, text, kind="table", **keys):
    (folder / "data.csv").write_text(text)
    keys = {"id": "shop", "columns": ["staff", "area", "sales"]} | keys
    return write_config(folder, data={"kind": kind, "path": "data.csv"} | keys)


@pytest.mark.parametrize("kind", ["table", "contingency"])
@pytest.mark.parametrize(
    ("ending", "refusal"),
    [
        ("\nSource: our survey\n* provisional\n", "footnote, in row 7 and 8"),
        ("Figures are for the year 2020,,,\n", "footnote, in row 6"),
        ("```\n", "footnote, in row 6"),
        ("Mean (n = 4),2.5,28.75,5.75\n", 'Row 6 of data.csv is called "Mean'),
        ("Region,10,115,23\n", "Row 6 of data.csv is the sum"),
    ],
)
def test_a_footer_is_refused(tmp_path, kind, ending, refusal):
    assert refusal in problems_of(shops_study(tmp_path, SHOPS + ending, kind))


@pytest.mark.parametrize("ending", ["yew,,,\n", "the shop at the far end,10,1,1\n"])
def test_an_empty_case_or_a_long_name_is_no_footer(tmp_path, ending):
    assert checked(shops_study(tmp_path, SHOPS + ending)).dataset.n_input == 5


def test_a_column_of_totals_is_refused_among_counts(tmp_path):
    text = "shop,staff,area,sales\na,1,2,3\nb,5,2,7\nc,4,4,8\n"
    assert '"sales" is the sum' in problems_of(shops_study(tmp_path, text, "contingency"))


@pytest.mark.parametrize(("count", "fault"), [("-1", "negative"), ("inf", "infinite")])
def test_an_impossible_count_is_refused_where_it_stands(tmp_path, count, fault):
    study = shops_study(tmp_path, f"{SHOPS}yew,1,{count},2\n", "contingency")
    assert f'Row 6, column "area" is {fault}' in problems_of(study)


def test_init_refuses_a_footnote_before_it_becomes_a_state(tmp_path):
    (data := tmp_path / "data.csv").write_text("t1,t2,t3\nA,A,A\nB,B,B\nA,A,B\nNote: A is work\n")
    with pytest.raises(InputError, match="footnote, in row 5"):
        write_starter(data, tmp_path / "study.yaml")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("run data.csv", "typologia init data.csv"),
        ("init study.yaml", "typologia run study.yaml"),
        ("assign new.csv typology.json", "typology first"),
        ("assign . new.csv", "no typologies"),
    ],
)
def test_a_slip_on_the_command_line_is_met_with_advice(
    words, advice, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 2
    assert advice in capsys.readouterr().err


def measures(tmp_path, **columns):
    """Start a study of some columns, which stand between two measurements."""
    first, last = np.random.default_rng(1).normal(7, 1, (2, 80)).round(2)
    frame = pd.DataFrame({"jump": first, **columns, "discus": last})
    frame.to_csv(tmp_path / "data.csv", index=False)
    return started(tmp_path / "data.csv")[0]


@pytest.mark.parametrize(
    ("name", "low", "high", "is_weight"),
    [
        ("weight40", 0.2, 2.2, True),
        ("wt_final", 0.2, 2.2, True),
        ("Poids", 0.2, 2.2, True),
        ("Poids", 10, 5000, True),  # which gross the sample up
        ("Poids", 12.5, 16.5, False),  # the shot put
        ("wt", 2.5, 5.5, False),  # of cars
    ],
)
def test_init_tells_sampling_weights_from_a_measured_weight(tmp_path, name, low, high, is_weight):
    dataset = measures(tmp_path, **{name: np.geomspace(low, high, 80).round(3)})
    assert (dataset.get("weights") == name) == is_weight
    assert (name in dataset["columns"]) != is_weight


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([-7, 1, 2, 3, 4, 5], [-7]),
        ([-1, 1, 2, 3, 4, 5], [-1]),
        ([-2, -1, 0, 1, 2], None),
        ([-2, -1, *[1, 2] * 5], None),
        ([-1, *range(12)], None),
    ],
)
def test_init_tells_negative_codes_from_the_low_end_of_a_scale(tmp_path, values, codes):
    assert measures(tmp_path, mood=np.resize(values, 80)).get("missing", {}).get("codes") == codes


def test_init_finds_codes_for_no_answer_in_the_covariates_of_sequences(tmp_path):
    frame = careers(60).assign(origin=np.resize([-7, 1, 2, 3, 1], 60))
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    assert started(data)[0]["labels"] == {"origin": {"missing": [-7]}}
