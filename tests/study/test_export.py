"""`typologia export --data`, read back by pyreadstat, pandas and openpyxl."""

from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from analysis_lib.pipeline.steps import analyse, at_once, store
from analysis_lib.publishing import publish
from analysis_lib.report.exports import export_files
from analysis_lib.study.command.cli import main
from analysis_lib.study.planning.plan import plan_study
from analysis_lib.study.replication import store_replication

from studies import checked, write_config

NAMES = ["Lôw", "=High"]
SCALE = {1: "Never", 2: "Rarely", 3: "Often", 9: "Refused"}
# The rows are low, high, of another wave, low, without an answer, high and low.
CLUSTERS = [1, 2, np.nan, 1, np.nan, 2, 1]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(folder, path, **keys):
    """Write what a run would for the export, without its jobs or its report."""
    keys = {"kind": "table", "k": 2, "algorithms": "pam", "validation": False} | keys
    study = write_config(folder, data={"path": path, "choose": {"names": NAMES}, **keys})
    found = analyse(at_once, data := checked(study))
    files = export_files(found, store(at_once, data, found), data.provenance)
    publish(folder / "results/data", "export", files)
    store_replication(plan_study(study, None), folder / "results", "data")


def export(name, *more, status=0):
    assert main(["export", "results/data", "--data", name, *more]) == status
    return name


def read_excel(name):
    return pd.read_excel(name, engine="openpyxl")


def same(found, expected):
    np.testing.assert_array_equal(np.array(found, float), expected)


def people():
    return pd.DataFrame(
        {
            "x": [1.0, 50, 2, 2, np.nan, 51, 1.5],
            "wave": [1, 1, 2, 1, 1, 1, 1],
            "often": [1, 3, 9, 2, np.nan, 9, 1],
            "age": [30, -1, 41, -8, 52, 60, 25],
            "born": [date(1990, 1, day) for day in range(1, 8)],
            "code": ["007", "=1+1", "é", "", "a,b", "x", "y"],
        }
    )


@pytest.fixture
def spss(tmp_path):
    pyreadstat.write_sav(
        people(),
        "in.sav",
        file_label="Wave file",
        note=["Made up."],
        column_labels={"often": "How often?", "age": "Âge"},
        variable_value_labels={"often": SCALE, "code": {"x": "Ex"}},
        missing_ranges={"often": [9], "age": [{"lo": -9, "hi": -1}], "code": ["y"]},
        variable_measure={"often": "ordinal", "x": "scale"},
        variable_format={"x": "DOLLAR10.2", "born": "EDATE10"},
        variable_display_width={"often": 17},
    )
    run(tmp_path, "in.sav", columns=["x"], where={"wave": 1})


def test_spss_comes_back_whole(spss):
    before, old = pyreadstat.read_sav("in.sav", user_missing=True)
    after, new = pyreadstat.read_sav(export("out.sav"), user_missing=True)
    same(after.pop("cluster"), CLUSTERS)
    pd.testing.assert_frame_equal(after, before)
    assert new.variable_value_labels["cluster"] == {1: "Lôw", 2: "=High"}
    assert new.variable_value_labels["often"] == SCALE
    assert new.missing_ranges["age"] == [{"lo": -9, "hi": -1}]
    assert (new.file_label, new.notes) == ("Wave file", ["Made up."])
    for key in (
        *("column_names_to_labels", "variable_value_labels", "missing_ranges"),
        *("original_variable_types", "variable_measure", "variable_display_width"),
    ):
        assert {x: y for x, y in getattr(new, key).items() if x != "cluster"} == getattr(old, key)


def test_spss_keeps_the_width_of_text_and_takes_a_name_with_a_sign(tmp_path):
    frame = people().assign(code=lambda x: x.code.str.ljust(40)).rename(columns={"age": "Z1"})
    pyreadstat.write_sav(frame, "in.sav", column_labels={"Z1": "Age"})
    (tmp_path / "in.sav").write_bytes((tmp_path / "in.sav").read_bytes().replace(b"Z1", b"@1"))
    run(tmp_path, "in.sav", columns=["x"])
    old, new = (pyreadstat.read_sav(name)[1] for name in ("in.sav", export("out.zsav")))
    assert old.column_names_to_labels["@1"] == new.column_names_to_labels["v1"] == "Age"
    assert new.variable_storage_width["code"] == old.variable_storage_width["code"] >= 40


def test_stata_comes_back_whole(tmp_path):
    frame = people().assign(
        often=pd.Series([1, 3, "r", 2, None, "r", 1], dtype=object),
        unasked=np.nan,
        pay=pd.Series([1.5, "a", 2.0, None, 3.0, 4.0, "b"], dtype=object),
    )
    labels = {1: "Never", 2: "Rarely", 3: "Often", "r": "Refused"}
    pyreadstat.write_dta(
        frame,
        "in.dta",
        file_label="Wave file",
        column_labels={"often": "How often?"},
        variable_value_labels={"often": labels, "wave": {1: "First"}},
        missing_user_values={"often": ["r"], "pay": ["a", "b"]},
        variable_format={"x": "%9.2f"},
    )
    run(tmp_path, "in.dta", columns=["x"], where={"wave": 1})
    before, old = pyreadstat.read_dta("in.dta", user_missing=True, output_format="dict")
    after, new = pyreadstat.read_dta(export("out.dta"), user_missing=True, output_format="dict")
    same(after.pop("cluster"), CLUSTERS)
    assert after == before
    frame = pd.read_stata("out.dta", convert_missing=True, convert_categoricals=False)
    assert list(map(str, frame.often)) == ["1", "3", ".r", "2", ".", ".r", "1"]
    assert list(map(str, frame.pay)) == ["1.5", ".a", "2.0", ".", "3.0", "4.0", ".b"]
    assert new.variable_value_labels["often"] == labels
    for key in ("column_names_to_labels", "original_variable_types", "missing_user_values"):
        assert {x: y for x, y in getattr(new, key).items() if x != "cluster"} == getattr(old, key)
    assert pd.read_stata("out.dta").cluster[:2].tolist() == NAMES
    after, new = pyreadstat.read_sav(export("out.sav"), user_missing=True)
    same(after.often, [1, 3, 11, 2, np.nan, 11, 1])
    assert new.variable_value_labels["often"][11] == "Refused"
    assert new.missing_ranges["pay"] == [{"lo": 11, "hi": 11}, {"lo": 12, "hi": 12}]


def test_each_column_of_stata_keeps_its_own_labels_whatever_its_name(tmp_path):
    # Named by column and count, the first and the eleventh set of labels would both be q110.
    names = ["q11", *"abcdefghi", "q1", "n" * 32]
    frame = pd.DataFrame({name: pd.Categorical([name] * 7) for name in names}).assign(y=people().x)
    frame.to_stata("in.dta", write_index=False)
    run(tmp_path, "in.dta", columns=["y"])
    assert pd.read_stata(export("out.dta")).iloc[0, :12].tolist() == names


def test_the_missing_codes_of_spss_become_those_of_stata(spss, capsys):
    frame = pd.read_stata(export("out.dta"), convert_missing=True, convert_categoricals=False)
    assert list(map(str, frame.often)) == ["1", "3", ".a", "2", ".", ".a", "1"]
    assert list(map(str, frame.age[:4])) == ["30", ".b", "41", ".a"]
    about = pyreadstat.read_dta("out.dta", user_missing=True)[1]
    assert about.variable_value_labels["often"] == {
        1: "Never",
        2: "Rarely",
        3: "Often",
        "a": "Refused",
    }
    assert pd.read_stata("out.dta").born[1] == datetime(1990, 1, 2)
    assert "In age, -8 is .a, -1 is .b." in capsys.readouterr().out


def test_formats_without_labels_get_the_answers_in_words(spss, tmp_path):
    lines = (tmp_path / export("out.csv")).read_text(encoding="utf-8").splitlines()
    assert lines[:3] == [
        "x,wave,often,age,born,code,cluster,cluster_name",
        "1,1,Never,30,1990-01-01,007,1,Lôw",
        "50,1,Often,,1990-01-02,'=1+1,2,'=High",
    ]
    book = openpyxl.load_workbook(export("out.xlsx"))
    assert [x.value for x in book["Data"][3]] == [
        *(50, 1, "Often", None, datetime(1990, 1, 2), "=1+1", 2, "=High")
    ]
    assert "f" not in {cell.data_type for row in book["Data"] for cell in row}
    assert ("often", None, 9, "Refused", "no answer") in book["Codebook"].values


def test_parquet_keeps_codes_and_labels_and_can_be_copied_in_turn(spss, tmp_path):
    frame = pd.read_parquet(export("out.parquet"))
    same(frame.often, people().often)
    assert frame.attrs["variable_value_labels"]["often"]["9"] == "Refused"
    assert frame.attrs["missing_ranges"]["age"] == [{"lo": -9, "hi": -1}]
    (tmp_path / "results").rename(tmp_path / "earlier")
    run(tmp_path, "out.parquet", columns=["x"], where={"wave": 1})
    again = pd.read_parquet(export("again.parquet"))
    pd.testing.assert_frame_equal(again[frame.columns], frame)
    same(again.cluster_2, CLUSTERS)
    about = pyreadstat.read_sav(export("back.sav"), user_missing=True)[1]
    assert about.variable_value_labels["often"] == SCALE
    assert about.missing_ranges["often"] == [{"lo": 9, "hi": 9}]
    assert about.column_names_to_labels["age"] == "Âge"


def test_a_spreadsheets_csv_keeps_its_spelling_and_gets_types_elsewhere(tmp_path):
    rows = [
        "net pay;2nd;zip;by",
        "1,5;1;01234;-1",
        "50;2;75001;-2",
        ";;;",
        "2;1;10115;-3",
        "1;2;;-4",
    ]
    (tmp_path / "in.csv").write_text("\n".join(rows), encoding="utf-8")
    labels = {"2nd": {"values": {1: "Yes", 2: "No"}}, "by": {"missing": [-1, -2, -3, -4]}}
    run(tmp_path, "in.csv", columns=["net pay"], labels=labels)
    added = ["cluster;cluster_name", "1;Lôw", "2;'=High", ";", "1;Lôw", "1;Lôw"]
    copy = (tmp_path / export("out.csv")).read_text(encoding="utf-8").splitlines()
    assert copy == list(map(";".join, zip(rows, added, strict=True)))
    frame, about = pyreadstat.read_sav(export("out.sav"), user_missing=True)
    assert list(frame) == ["net_pay", "v2nd", "zip", "vby", "cluster"]
    same(frame.net_pay, [1.5, 50, np.nan, 2, 1])
    assert frame.zip[0] == "01234"
    assert about.column_names_to_labels["net_pay"] == "net pay"
    assert about.variable_value_labels["v2nd"] == {1: "Yes", 2: "No"}
    assert about.missing_ranges["vby"] == [{"lo": -4, "hi": -1}]


@pytest.mark.parametrize("layout", ["long", "spells", "events"])
def test_every_row_of_a_case_gets_its_cluster(layout, tmp_path):
    states = {"b": "WW", "a": "SS", "d": "SS", "e": ["", ""], "c": "SS"}
    rows = [[who, t + 1, t + 1, own[t], "x"] for t in (1, 0) for who, own in states.items()]
    rows.insert(1, ["a", 1, 1, "W", "y"])  # another country's case, with the same id
    frame = pd.DataFrame(rows, columns=["id", "time", "end", "state", "country"])
    frame.to_csv("in.csv", index=False)
    keys = {"start": "time"} if layout == "spells" else {}
    run(tmp_path, "in.csv", kind="sequences", layout=layout, where={"country": "x"}, **keys)
    expected = frame.id.map({"b": 2, "a": 1, "d": 1, "c": 1}).where(frame.country == "x")
    same(pd.read_csv(export("out.csv")).cluster, expected)


def test_people_who_were_counted_get_the_cluster_of_their_group(tmp_path):
    pairs = ["az", "bz", "cy", "az", "bz", "cy", "ay", "bz", "az", "-y"]
    frame = pd.DataFrame(map(list, pairs), columns=["job", "vote"]).replace("-", "")
    frame.to_csv("in.csv", index=False)
    run(tmp_path, "in.csv", kind="contingency", rows="job", columns="vote")
    same(pd.read_csv(export("out.csv")).cluster, frame.job.map({"a": 1, "b": 1, "c": 2}))


def test_ids_and_a_named_sheet_are_found_after_a_move(tmp_path):
    with pd.ExcelWriter("in.xlsx") as book:
        people()[::-1].to_excel(book, sheet_name="Other")
        people().assign(who=list("gfedcba")).to_excel(
            book, sheet_name="Mine", index=False, startrow=2
        )
    run(tmp_path, "in.xlsx#Mine", columns=["x"], id="who", where={"wave": 1})
    (tmp_path / "in.xlsx").rename("moved.xlsx")
    export("out.xlsx", status=2)
    same(read_excel(export("out.xlsx", "--input", "moved.xlsx")).cluster, CLUSTERS)


@pytest.mark.parametrize("changed", ["in.sav", "results/data/memberships.csv"])
def test_a_file_that_changed_since_the_run_is_refused(changed, spss, tmp_path, capsys):
    with (tmp_path / changed).open("ab") as file:
        file.write(b"\n")
    export("out.sav", status=2)
    assert "has changed since the run" in capsys.readouterr().err
    assert not list(tmp_path.glob("*out.sav"))


def test_no_file_is_overwritten(spss, tmp_path, capsys):
    before = (tmp_path / "in.sav").read_bytes()
    export("in.sav", status=2)
    assert "exists already" in capsys.readouterr().err
    assert (tmp_path / "in.sav").read_bytes() == before
    with pytest.raises(SystemExit):
        export("out.rds")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("new.sav", pd.read_spss),
        ("new.dta", pd.read_stata),
        ("new.xlsx", read_excel),
        ("new.parquet", pd.read_parquet),
    ],
)
def test_assign_writes_the_same_formats(name, read, spss):
    assert main(["assign", "results/data/typology.json", "in.sav", "--output", name]) == 0
    frame = read(name)
    assert frame.cluster_name[:2].tolist() == NAMES
    assert frame.cluster[:2].tolist() == (NAMES if name in ("new.sav", "new.dta") else [1, 2])
    assert pd.isna(frame.cluster[4])


@pytest.mark.parametrize("target", ["wave.sav", "wave.dta", "wave.csv", "wave.xlsx"])
def test_a_new_wave_gets_its_clusters_in_every_row(tmp_path, target):
    old = pd.DataFrame({"x": [1.0, 1.1, 1.2, 8, 9], "q": [1.0, 1, 1, 3, 3]})
    labels = {"variable_value_labels": {"q": SCALE}, "missing_ranges": {"q": [9]}}
    pyreadstat.write_sav(old, "old.sav", **labels)
    run(tmp_path, "old.sav", columns=["x", "q"])
    (tmp_path / "new.csv").write_text("x,q,town\n8.5,3,Oslo\n,,\n1,1,Rome\n,9,Bern\n")
    assert main(["assign", "results/data", "new.csv", "--data", target]) == 0
    assert not (tmp_path / "assigned.csv").exists()
    if target.endswith((".sav", ".dta")):
        read = pyreadstat.read_sav if target.endswith(".sav") else pyreadstat.read_dta
        found, about = read(target)
        assert about.variable_value_labels["cluster"] == dict(enumerate(NAMES, 1))
        assert about.variable_value_labels["q"][3] == "Often"
    else:
        found = (pd.read_csv if target.endswith(".csv") else read_excel)(target)
    np.testing.assert_array_equal(found.cluster.astype(float), [2, np.nan, 1, np.nan])
    np.testing.assert_array_equal(found.x, [8.5, np.nan, 1, np.nan])
    assert found.town.fillna("").tolist() == ["Oslo", "", "Rome", "Bern"]
    assert main(["assign", "results/data", "new.csv", "--data", "new.csv"]) == 2
