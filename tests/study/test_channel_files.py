"""Channels that lie in files of their own give what the merged file gives."""

import json

import pandas as pd
import pyreadstat
import pytest
from sequence_text import written

import analysis_lib as al
from analysis_lib.study.command.cli import main

from studies import checked, problems_of, write_config

WORK = {"a": "JJN", "b": "NNJ", "c": "JJJ", "d": "NNN"}
HOME = {"z": "QQQ", "d": "PPS", "b": "PPP", "a": "SSS", "c": "SSP"}
BOTH = ["J+SJ+SN+S", "N+PN+PJ+P", "J+SJ+SJ+P", "N+PN+PN+S"]
POSITIONS = ["1", "2", "3"]
OWN = {"wide": {"columns": POSITIONS}, "strings": {"columns": "text"}}


def laid_out(rows, layout):
    wide = pd.DataFrame([[id_, *x] for id_, x in rows.items()], columns=["id", *POSITIONS])
    long = wide.melt("id", var_name="time", value_name="state")
    return {
        "wide": wide,
        "strings": pd.DataFrame({"id": rows.keys(), "text": map("-".join, rows.values())}),
        "long": long,
        "spells": long.assign(start=long.time, end=long.time).drop(columns="time"),
    }[layout]


def keys(layout="wide", path="home.csv"):
    own = OWN.get(layout, {"state": "state"})
    channels = {"work": own, "home": own | {"path": path}}
    return {"kind": "sequences", "layout": layout, "id": "id", "channels": channels}


def study(folder, layout="wide", home=HOME):
    laid_out(WORK, layout).to_csv(folder / "work.csv", index=False)
    laid_out(home, layout).to_csv(folder / "home.csv", index=False)
    return write_config(folder, data=keys(layout) | {"path": "work.csv"})


@pytest.mark.parametrize("layout", ["wide", "strings", "long", "spells"])
def test_cases_are_matched_by_id_although_the_columns_have_the_same_names(tmp_path, layout):
    dataset = checked(study(tmp_path, layout)).dataset
    assert written(dataset.data) == BOTH
    assert any("rows of home.csv; these play no part" in note for note in dataset.notes)


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_a_case_that_one_file_lacks_is_left_out(tmp_path, layout):
    dataset = checked(study(tmp_path, layout, {x: HOME[x] for x in "acd"})).dataset
    assert written(dataset.data) == [BOTH[0], *BOTH[2:]]
    assert {why: [*rows] for why, rows in dataset.left_out.items()} == {"no row in home.csv": [1]}


def test_a_fault_in_a_channels_file_names_that_file(tmp_path):
    path = study(tmp_path, "spells")
    (tmp_path / "home.csv").write_text("id,state,start,end\na,S,3,1\n")
    assert "The spell in row 2 of home.csv ends (1) before it starts" in problems_of(path)
    (tmp_path / "home.csv").write_text("id,state,start,end\nq,S,1,3\n")
    assert "No id of work.csv" in problems_of(path)


def test_new_cases_bring_their_own_files_in_codes_or_labels(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, rows, labels in (("work", WORK, "JN"), ("home", HOME, "PSQ")):
        coded = laid_out(rows, "wide").set_axis(["id", "t1", "t2", "t3"], axis=1)
        coded.iloc[:, 1:] = coded.iloc[:, 1:].map(lambda x, own=labels: str(own.index(x)))
        coded = coded.astype(dict.fromkeys(coded.columns[1:], int))
        values = {name: dict(enumerate(labels)) for name in coded.columns[1:]}
        pyreadstat.write_sav(coded, f"{name}.sav", variable_value_labels=values)
        coded.to_csv(f"{name}.csv", index=False)
    own = {"columns": ["t1", "t2", "t3"]}
    channels = {"work": own, "home": own | {"path": tmp_path / "home.sav"}}
    options = {"k": 2, "algorithms": "pam", "validation": False, "typing_tool": False}
    results = al.run("work.sav", kind="sequences", id="id", channels=channels, **options)
    (tmp_path / "typology.json").write_text(results._stored.typology)
    stored = json.loads((tmp_path / "typology.json").read_text())
    assert stored["reading"]["channels"]["home"]["path"] == "home.sav"

    assert main(["assign", "typology.json", "work.csv"]) == 2
    assert "--channel home=FILE" in capsys.readouterr().err
    assert main(["assign", "typology.json", "work.csv", "--channel", "home=home.csv"]) == 0
    assigned = pd.read_csv("assigned.csv")
    assert assigned.cluster.tolist() == results.memberships.cluster.tolist()
    assert assigned.note.isna().all()


def test_a_channel_may_be_a_frame():
    work, home = laid_out(WORK, "wide"), laid_out(HOME, "wide")
    results = al.run(work, **keys(path=home), k=2, algorithms="pam", validation=False)
    first, second, *others = results.memberships.cluster
    assert first != second and others == [first, second]
    assert results.assign(work, channels={"home": home}).cluster.tolist() == [first, second] * 2
