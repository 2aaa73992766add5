"""The study as run, and the pinned requirements."""

import re
import shutil
from importlib.metadata import version

import pandas as pd
import pytest
import yaml

from analysis_lib.study.command.flags import Request
from analysis_lib.study.output import take_output
from analysis_lib.study.planning.plan import plan_study
from analysis_lib.study.store import Outline

from studies import careers, checked, typologia, write_config, write_study


def stored(study, output):
    """Do what a run does before its jobs."""
    take_output(plan_study(study, output), output, Request()).release()
    return output / "study.yaml"


def visible_files(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    shown = (path for path in paths if not any(part.startswith(".") for part in path.parts))
    return {path.as_posix(): (folder / path).read_bytes() for path in shown}


@pytest.mark.workflow
def test_running_the_stored_study_gives_the_same_bytes(tmp_path):
    careers(60).to_csv(tmp_path / "careers.csv", index=False)
    few = {"k": [2, 3], "validation": False}
    months = {"from": "m1", "to": "m12"}
    write_config(
        tmp_path,
        careers={"kind": "sequences", "path": "careers.csv", "columns": months, "weights": "weight"}
        | few,
        table={"kind": "table", "path": "careers.csv", "columns": ["m6", "m12", "m24"]} | few,
    )
    typologia("run", cwd=tmp_path)
    typologia("run", "results/study.yaml", "--output", "again", cwd=tmp_path)
    first, second = visible_files(tmp_path / "results"), visible_files(tmp_path / "again")
    assert {"study.yaml", "requirements.txt", "careers/tables.xlsx", "table/report.html"} < {*first}
    assert not [name for name in first | second if first.get(name) != second.get(name)]
    typologia("export", "again/careers", "--data", "labelled.dta", cwd=tmp_path)


def test_defaults_are_spelt_out(tmp_path):
    study = write_study(tmp_path, k=None, validation={"draws": 39})
    text = stored(study, tmp_path / "results").read_text(encoding="utf-8")
    content = yaml.safe_load(text)
    keys = content["datasets"]["data"]
    assert (content["seed"], content["folder"]) == (1, "..")
    assert keys["k"] == list(range(2, 11))
    assert keys["distances"] == {"om": {"method": "om", "substitution": 2, "indel": 1}}
    assert keys["algorithms"] == ["ward", "pam"]
    assert (keys["validation"]["draws"], keys["validation"]["resamples"]) == (39, 50)
    assert (keys["layout"], keys["weight_type"], keys["missing"]["left"]) == (
        "wide",
        "sampling",
        "unobserved",
    )
    assert keys["missing"]["gaps"] == "unobserved"
    assert str(tmp_path) not in text


WIDE = {"kind": "sequences", "columns": {"from": "m1", "to": "m6"}}
LONG = {"kind": "sequences", "path": "long.csv"}
TABLE = {"kind": "table", "columns": ["m1", "m24", "weight"]}
STUDIES = {
    "gaps": WIDE | {"path": "gaps.csv"},
    "long": LONG | {"layout": "long"},
    "spells": LONG | {"layout": "spells", "start": "time", "end": "time"},
    "events": LONG | {"layout": "events"},
    "channels": {
        "kind": "sequences",
        "channels": {"a": {"columns": ["m1", "m2"]}, "b": {"columns": ["m23", "m24"]}},
    },
    "sweeps": WIDE
    | {
        "distances": {"om": {"sweep": {"substitution": ["costs.csv", 1.5]}}},
        "algorithms": ["clara", {"method": "clara", "samples": 2}],
    },
    "texts": WIDE
    | {
        "title": "1e3",
        "description": "From:\nthe file a.csv\n",
        "recode": {"yes": "08", "1.50": "~"},
    },
    "table": TABLE,
    "two distances": TABLE | {"distances": {"axes": "euclidean", "gower": "gower"}},
    "no axes": TABLE | {"columns": ["weight"], "factorial": False, "transform": {"weight": "log"}},
    "counts": {"kind": "contingency", "rows": "m24", "columns": "m12"},
}


@pytest.mark.parametrize("name", STUDIES)
def test_the_stored_study_means_the_same_and_is_stored_as_it_is(name, tmp_path):
    frame = careers(40)
    frame.to_csv(tmp_path / "data.csv", index=False)
    frame.assign(m3=frame.m3[3:], m6=frame.m6[5:]).to_csv(tmp_path / "gaps.csv", index=False)
    long = frame.melt("id", ["m1", "m2", "m3"], "time", "state").replace(
        {"m1": 1, "m2": 2, "m3": 3}
    )
    long[2:].to_csv(tmp_path / "long.csv", index=False)
    states = sorted(set(frame.loc[:, "m1":"m6"].to_numpy().ravel()))
    costs = [[2 * (a != b) for a in states] for b in states]
    pd.DataFrame(costs, states, states).to_csv(tmp_path / "costs.csv")
    study = write_config(tmp_path, data={"path": "data.csv"} | STUDIES[name])
    if name == "texts":  # PyYAML leaves 1e3 and 08 bare
        study.write_text(re.sub(r": (1e3|08)$", r": '\1'", study.read_text(), flags=re.MULTILINE))
    as_run = stored(study, tmp_path / "results")
    before, after = checked(study), checked(as_run)
    for part in ("sweep", "candidates", "provenance"):
        assert getattr(after, part) == getattr(before, part)
    for key, distance in before.sweep.distances.items():  # 2 and 2.0 are other bytes
        assert repr(after.sweep.distances[key].options) == repr(distance.options)
    assert Outline(after.dataset, {}).digest("") == Outline(before.dataset, {}).digest("")
    assert after.settings.description == before.settings.description
    assert stored(as_run, tmp_path / "again").read_bytes() == as_run.read_bytes()


def test_requirements_are_pinned_by_name_alone(tmp_path):
    stored(write_study(tmp_path), tmp_path / "results")
    _, *lines = (tmp_path / "results/requirements.txt").read_text().splitlines()
    pins = dict(re.fullmatch(r"([a-z0-9-]+)==([\w.+]+)", line).groups() for line in lines)
    assert {"typologia", "numba", "llvmlite"} < pins.keys()
    assert "pytest" not in pins
    assert pins == {name: version(name) for name in pins}


def test_a_users_own_files_are_never_replaced(tmp_path):
    study = write_study(tmp_path)
    (tmp_path / "requirements.txt").write_text("mine")
    for k in (2, 3):
        before = write_study(tmp_path, k=k).read_bytes()
        assert stored(study, tmp_path).read_bytes() == before
        assert checked(tmp_path / "study-as-run.yaml").sweep.ks == [k]
    assert (tmp_path / "requirements.txt").read_text() == "mine"
    assert "numpy==" in (tmp_path / "requirements-as-run.txt").read_text()
    assert len(list(tmp_path.glob("*as-run*"))) == 2


def test_the_stored_study_can_be_run_and_edited_in_its_place(tmp_path):
    as_run = stored(study := write_study(tmp_path), results := tmp_path / "results")
    before = visible_files(results)
    stored(as_run, results)
    assert visible_files(results) == before
    as_run.write_bytes(edited := as_run.read_bytes().replace(b"seed: 1", b"seed: 2  # mine"))
    for each in (as_run, as_run, study):
        assert stored(each, results).read_bytes() == edited
    assert checked(results / "study-as-run.yaml").sweep.seed == 1


def test_an_edited_copy_is_set_aside_and_a_moved_package_runs(tmp_path):
    as_run = stored(study := write_study(tmp_path / "here"), results := tmp_path / "here/results")
    before = as_run.read_bytes()
    as_run.write_text("my notes")
    assert stored(study, results).read_bytes() == before
    assert [x.read_text() for x in results.glob("set-aside/*/study.yaml")] == ["my notes"]
    shutil.move(tmp_path / "here", tmp_path / "there")
    assert checked(tmp_path / "there/results/study.yaml").dataset.n_input == 90
