"""Results follow from today's data, config and code, and a rerun loses nobody's files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.reading import sources
from analysis_lib.study.command.flags import Request
from analysis_lib.study.execution.job import run_job
from analysis_lib.study.output import take_output
from analysis_lib.study.planning.plan import plan_study

from studies import (
    ROOT,
    Results,
    careers,
    problems_of,
    run_study,
    stages_changed,
    typologia,
    write_study,
)

EXPORT_LOG = "results/.work/data/logs/export.log"
LAST = {"name", "typology", "section", "export", "report", "index"}


def planned(study):
    """Do all that precedes the jobs of a run."""
    plan = plan_study(study, output := study.parent / "results")
    take_output(plan, output, Request()).release()
    return plan


def exported(study, plan=None, is_forced=False):
    """Run the jobs that lead to the memberships, one after another."""
    output = study.parent / "results"
    for recipe, job in (plan or planned(study)).jobs.items():
        made = "data/memberships.csv" if job["stage"] == "export" else recipe[:-4]
        is_due = is_forced or not (output / made).exists()
        if is_due and job["stage"] not in ("section", "report", "index"):
            assert not run_job(output, recipe, "1")
    return Results(output / "data")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())


def jobs_done(study):
    lines = run_study(study).said.splitlines()
    titles = [line.split(": ")[-1].rsplit(" ", 2)[0] for line in lines if line[:4] == "done"]
    return {
        x
        for x in titles
        if not x.startswith(("drawing", "writing", "storing", "done", "nam", "making"))
    }


@pytest.mark.workflow
def test_only_the_affected_jobs_rerun_and_nobodys_files_are_lost(tmp_path):
    distances = {"a": {"indel": 1}, "b": "hamming"}
    study = write_study(tmp_path, distances=distances, algorithms=["pam"], choose={"k": 4})
    folder, first = run_study(study).folder, study.read_text()
    (folder / "figures" / "mine.svg").touch()
    assert (folder / "tables" / "transition-rates-4.csv").exists()
    assert "done" not in run_study(study).said

    distances["a"]["indel"] = 2
    write_study(tmp_path, distances=distances, algorithms=["pam"], choose={"k": 2})
    assert jobs_done(study) == {"distances, a", "pam on a", "choosing a solution"}
    assert (folder / "figures" / "mine.svg").exists()
    assert not (folder / "tables" / "transition-rates-4.csv").exists()

    before = (folder / "report.html").read_bytes()
    study.write_text(first.replace("weights: weight", "weights: wieght"))
    typologia("run", cwd=tmp_path, status=2)
    study.write_text(first)
    assert "rule export" in typologia("run", "-pn", cwd=tmp_path)
    assert (folder / "report.html").read_bytes() == before
    assert "out of date" in typologia("run", "--report", cwd=tmp_path, status=2)
    assert not jobs_done(study), "going back is free"
    assert (folder / "tables" / "transition-rates-4.csv").exists()
    assert "writing the report" in run_study(study, "--forcerun", "report").said
    assert not (tmp_path / "results/set-aside").exists()


def test_new_data_are_seen_without_snakemakes_metadata_and_with_an_old_date(tmp_path):
    exported(study := write_study(tmp_path))
    careers(60).to_csv(tmp_path / "data.csv", index=False)
    os.utime(tmp_path / "data.csv", (1, 1))
    assert exported(study).summary["cases"] == 60


def test_a_file_that_is_sorted_during_a_run_mixes_up_no_id(tmp_path):
    expected = exported(write_study(tmp_path / "calm")).memberships.set_index("id").cluster
    plan = planned(study := write_study(tmp_path / "busy"))
    careers().sort_values("weight").to_csv(study.with_name("data.csv"), index=False)
    for found in exported(study, plan), exported(study):
        assert found.memberships.set_index("id").cluster.to_dict() == expected.to_dict()
    assert found.memberships.id.tolist() != expected.index.tolist()


def test_a_file_is_parsed_once_and_refused_if_it_is_saved_meanwhile(tmp_path, monkeypatch):
    study, read, calls = write_study(tmp_path, covariates=["sex"]), sources.read_sheet, []
    monkeypatch.setattr(sources, "read_sheet", lambda *x, **y: calls.append(x) or read(*x, **y))
    exported(study)
    assert len(calls) == 1
    monkeypatch.setattr(
        sources, "read_sheet", lambda *x, **y: careers(9).to_csv(x[0]) or read(*x, **y)
    )
    assert "data.csv changed while it was being read" in problems_of(study)


def test_a_job_of_an_earlier_run_changes_nothing_in_a_later_one(tmp_path):
    old = planned(write_study(tmp_path, distances={"om": {"indel": 5}}))
    new = exported(write_study(tmp_path, distances={"om": {"indel": 1}}))
    stored = (new.folder / "typology.json").read_bytes()
    statuses = {
        job["stage"]: run_job(tmp_path / "results", recipe, "1")
        for recipe, job in old.jobs.items()
        if job["stage"] not in ("section", "report", "index")
    }
    assert (statuses["distances"], statuses["export"]) == (0, 1)
    assert "A later run" in (tmp_path / EXPORT_LOG).read_text()
    (new.folder / "typology.json").unlink()
    assert (exported(tmp_path / "study.yaml").folder / "typology.json").read_bytes() == stored


def test_a_run_never_replaces_its_own_input(tmp_path):
    earlier = exported(write_study(tmp_path)).folder / "memberships.csv"
    content = earlier.read_bytes()
    study = write_study(tmp_path, join="results/data/memberships.csv", covariates=["cluster"])
    with pytest.raises(al.InputError, match="Copy that file out of the results"):
        planned(study)
    assert earlier.read_bytes() == content


def test_an_edited_result_is_set_aside(tmp_path, capsys):
    path = exported(study := write_study(tmp_path)).folder / "memberships.csv"
    path.write_text(edited := path.read_text() + "my note\n")
    exported(study)
    assert "set-aside" in capsys.readouterr().err
    kept = [x for x in tmp_path.glob("results/set-aside/**/*") if x.is_file()]
    assert [each.read_text() for each in kept] == [edited]
    assert "my note" not in path.read_text()


def test_a_job_that_is_forced_replaces_its_own_files_but_none_saved_during_the_run(tmp_path):
    plan = planned(study := write_study(tmp_path))
    path = exported(study, plan).folder / "memberships.csv"
    exported(study, plan, is_forced=True)
    path.write_text("saved late")
    assert run_job(tmp_path / "results", plan.published("data")["export"], "1")
    assert "memberships.csv was edited" in (tmp_path / EXPORT_LOG).read_text()
    assert path.read_text() == "saved late"


def test_a_result_that_is_open_elsewhere_stops_the_run_before_any_is_removed(tmp_path, monkeypatch):
    def as_on_windows(path, _):
        if path.name == "quality.csv":
            raise PermissionError(13, "In use", str(path))

    before = exported(write_study(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(al.InputError, match=r"quality.csv is open"):
        patch.setattr(Path, "rename", as_on_windows)
        planned(write_study(tmp_path, k=[5]))
    assert Results(before.folder).summary == before.summary
    assert exported(tmp_path / "study.yaml").summary["chosen"]["k"] == 5


@pytest.mark.parametrize(
    "name", ["index.html", "data/report.html", "data/figures/dendrogram.svg", ".work/my/notes"]
)
def test_a_file_that_we_did_not_write_is_never_overwritten(tmp_path, name):
    (mine := tmp_path / "results" / name).parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(al.InputError, match=r"not \w+ by Typologia"):
        planned(write_study(tmp_path))
    assert mine.read_text() == "mine"


def test_a_second_run_is_refused_while_the_first_lasts(tmp_path):
    plan = planned(study := write_study(tmp_path))
    lock = take_output(plan, tmp_path / "results", Request())
    with pytest.raises(al.InputError, match="Another run"):
        planned(study)
    lock.release()


@pytest.mark.parametrize("has_record", [True, False])
def test_the_results_of_another_study_are_set_aside(tmp_path, has_record):
    first = exported(write_study(tmp_path).rename(tmp_path / "first.yaml"))
    if not has_record:
        shutil.rmtree(first.folder / ".written")
    assert exported(write_study(tmp_path, k=[5])).summary["chosen"]["k"] == 5
    aside = Results(tmp_path / "results/set-aside/data-1")
    pd.testing.assert_frame_equal(aside.memberships, first.memberships)


def test_work_that_has_long_been_unused_is_pruned(tmp_path):
    exported(write_study(tmp_path, distances={"old": "hamming"}))
    for path in tmp_path.glob("results/.work/**/*"):
        os.utime(path, (1, 1))
    exported(write_study(tmp_path, distances={"new": "lcs"}))
    names = {path.name.split(".")[0] for path in tmp_path.glob("results/.work/data/distances/*")}
    assert names == {"new"}


@pytest.mark.parametrize(
    ("keys", "stages"),
    [
        ({"title": "Another"}, {"typology", "export", "report", "index"}),
        ({"k": [2, 3]}, {"cluster", "choose", "typing", *LAST}),
        ({"id": None}, LAST),
        ({"covariates": ["sex"]}, LAST),
    ],
)
def test_a_key_changes_only_the_jobs_that_follow_from_it(tmp_path, keys, stages):
    before = plan_study(write_study(tmp_path), None)
    assert stages_changed(before, plan_study(write_study(tmp_path, **keys), None)) == stages


def test_an_edit_to_the_library_outdates_the_jobs_that_may_use_it(tmp_path):
    for part in ("analysis_lib", "workflow", "reports"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("*.nb?"))
    program = f"""
from pathlib import Path
from analysis_lib.digests import code_digest
from analysis_lib.study.planning.plan import plan_study

jobs = {{}}
for file in "study.yaml", "reports/report.css", "analysis_lib/clustering/divisive.py":
    Path(file).write_text(Path(file).read_text() + "\\n")
    code_digest.cache_clear()
    before, jobs = jobs, plan_study(Path({str(write_study(tmp_path))!r}), None).jobs
    print(*sorted({{job["stage"] for name, job in jobs.items() if name not in before}}))
"""
    said = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    everything, after_style, after_algorithm = said.splitlines()
    assert after_style == "export index report section"
    assert after_algorithm == everything
