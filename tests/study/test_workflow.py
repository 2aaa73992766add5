"""Whole studies, through the command and through plain Snakemake."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

import analysis_lib as al
from analysis_lib.study.planning.plan import plan_study

from reference import SHARED, cases_by_id, needs_shared, read_data
from studies import (
    BIN,
    NO_REPORT,
    ROOT,
    Results,
    careers,
    run_study,
    typologia,
    write_config,
    write_study,
)

pytestmark = pytest.mark.workflow


def test_the_example_finds_the_five_simulated_pathways(example):
    output, said = example
    results = Results(output / "careers")
    assert "careers: 5 clusters" in said
    assert str(output / "careers" / "report.html") in said
    assert len(results.memberships) == results.summary["cases"] == 800
    assert "Simulated data" in results.report
    assert "puts 100.0% of the study’s own cases back" in results.report  # PAM's own rule
    assert 'href="careers/report.html"' in (output / "index.html").read_text(encoding="utf-8")


@needs_shared
def test_the_manuals_study_of_mvad(tmp_path):
    dataset = yaml.safe_load((ROOT / "config/examples/mvad.yaml").read_text())["datasets"]["mvad"]
    shutil.copyfile(SHARED / "data/mvad.csv", tmp_path / "mvad.csv")
    results = run_study(write_config(tmp_path, data=dataset), *NO_REPORT)
    assert results.summary["distinct"] == 490
    states = read_data("mvad.csv").loc[:, "Sep.93":"Jun.99"].agg("-".join, axis=1)
    medoids = {states[cluster["medoid_row"] - 1] for cluster in results.summary["clusters"]}
    assert medoids == {states[row - 1] for row in (66, 467, 607, 641)}
    names = cases_by_id("sequences/mvad_pam")["cluster-names"]["expected"]["names"]
    assert set(results.memberships.cluster_name) == set(names)
    ward = results.quality.query("algorithm == 'ward' and k == 4")
    assert ward.ASWw.item() == pytest.approx(0.360, abs=5e-4)


def test_plain_snakemake_on_shuffled_rescaled_rows_gives_the_same_results(tmp_path):
    ours = run_study(write_study(tmp_path / "a b {c} é"))
    study = write_study(tmp_path / "plain")
    frame = careers().sample(frac=1, random_state=1)
    frame.assign(weight=frame.weight * 1000).to_csv(study.with_name("data.csv"), index=False)
    flags = "--cores=1", "--configfile", study, "--config", f"output={tmp_path / 'out'}"
    typologia("-s", ROOT / "Snakefile", *NO_REPORT, *flags, cwd=tmp_path, program=BIN / "snakemake")
    theirs = Results(tmp_path / "out" / "data")
    assert not (tmp_path / "out" / "careers").exists()
    pd.testing.assert_frame_equal(ours.quality, theirs.quality, rtol=1e-9)
    in_order = theirs.memberships.set_index("id").loc[ours.memberships.id].reset_index()
    pd.testing.assert_frame_equal(ours.memberships, in_order, rtol=1e-9)


def test_every_row_is_accounted_for_and_a_given_partition_is_judged(tmp_path):
    frame = careers().astype(object)
    frame.loc[0, "m1":], frame.loc[1, "weight"], frame.loc[2, "m20":] = "", 0, ""
    frame["id"] = [f"{row:03}" for row in range(len(frame))]
    given = {"method": "given", "column": "region"}
    study = write_study(tmp_path, algorithms=["pam", given], choose={"algorithm": "given"})
    frame.to_csv(tmp_path / "data.csv", index=False)
    results = run_study(study, *NO_REPORT)
    rows = results.memberships
    assert rows.id.tolist() == frame.id.tolist()
    assert np.isnan(rows.cluster[0])
    assert rows.note[0] == "no state observed"
    assert rows.cluster_name[1:].tolist() == frame.region[1:].tolist()
    assert (results.summary["left_out"], results.summary["zero_weight"]) == ({rows.note[0]: 1}, 1)
    used = frame[1:]
    distances = al.sequence_distances(al.Sequences.from_wide(used.loc[:, "m1":], used.weight))
    assert rows.silhouette[1:].tolist() == pytest.approx(al.silhouettes(distances, used.region))


def test_a_given_matrix_is_clustered_and_k_is_capped(tmp_path):
    places, names = np.array([0, 0, 1, 9, 9]), ["ash", "elm", "fir", "oak", "yew"]
    matrix = pd.DataFrame(np.abs(places[:, None] - places), names, names)
    matrix.iloc[::-1].to_csv(tmp_path / "trees.csv")
    typologia("init", "trees.csv", cwd=tmp_path)
    typologia("run", cwd=tmp_path)
    results = Results(tmp_path / "results" / "trees")
    assert results.memberships.id.tolist() == names[::-1]
    assert sorted(set(results.quality.k)) == [2, 3]
    assert "capped" in results.report
    assert results.summary["chosen"]["k"] == 2  # not one cluster for each distinct case
    assert results.table("partitions")["given/ward/2"].tolist() == [2, 2, 1, 1, 1]


def jobs_done(study):
    said = run_study(study).said
    titles = [
        line.split(": ")[-1].rsplit(" ", 2)[0] for line in said.splitlines() if line[:4] == "done"
    ]
    return {
        title for title in titles if not title.startswith(("drawing", "writing", "storing", "done"))
    }


def test_only_the_affected_jobs_rerun_and_nobodys_files_are_lost(tmp_path):
    distances = {"a": {"indel": 1}, "b": "hamming"}
    study = write_study(tmp_path, distances=distances, algorithms=["pam"], choose={"k": 4})
    folder = run_study(study).folder
    (folder / "figures" / "mine.svg").touch()
    assert (folder / "tables" / "transition-rates-4.csv").exists()
    assert "done" not in run_study(study).said

    distances["a"]["indel"] = 2
    write_study(tmp_path, distances=distances, algorithms=["pam"], choose={"k": 2})
    assert jobs_done(study) == {"distances, a", "pam on a", "choosing a solution"}
    assert (folder / "figures" / "mine.svg").exists()
    assert not (folder / "tables" / "transition-rates-4.csv").exists()

    before = (folder / "report.html").read_bytes()
    text = study.read_text()
    study.write_text(text.replace("weights: weight", "weights: wieght"))
    typologia("run", cwd=tmp_path, status=2)
    assert (folder / "report.html").read_bytes() == before

    study.write_text(text.replace("k: 2", "k: 3"))
    assert "choose" in typologia("run", "-pn", cwd=tmp_path)
    assert (folder / "report.html").read_bytes() == before

    careers(60).to_csv(tmp_path / "data.csv", index=False)
    os.utime(tmp_path / "data.csv", (1, 1))  # new data with an old date
    assert run_study(study, *NO_REPORT).summary["cases"] == 60


@pytest.mark.parametrize(
    ("keys", "rules"),
    [
        ({"title": "Another"}, {"export", "report", "typology"}),
        ({"k": [2, 3]}, {"cluster", "report"}),
        ({"id": None}, {"attributes", "typology"}),
    ],
)
def test_a_key_changes_the_settings_of_its_own_jobs(tmp_path, keys, rules):
    before = plan_study(write_study(tmp_path), None).jobs
    after = plan_study(write_study(tmp_path, **keys), None).jobs
    assert {job.split("/")[0] for job in before if before[job] != after[job]} == rules


def test_an_edit_to_the_library_changes_the_digests_of_the_jobs_that_use_it(tmp_path):
    for part in ("analysis_lib", "workflow", "reports"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("*.nb?"))
    study = write_study(tmp_path)
    program = (
        "from pathlib import Path; from analysis_lib.study.planning.plan import plan_study\n"
        f"for name, job in plan_study(Path({str(study)!r}), None).jobs.items(): print(name, job)"
    )

    def changed_by(file):
        with (tmp_path / file).open("a") as source:
            source.write("\n")
        jobs.append(
            set(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).splitlines())
        )
        return {line.decode().split()[0].split("/")[0] for line in jobs[-1] - jobs[-2]}

    jobs = [set()]
    changed_by("study.yaml")
    assert changed_by("analysis_lib/clustering/divisive.py") == {"cluster"}
    assert changed_by("analysis_lib/plots/trees.py") == {"section"}
    assert changed_by("reports/report.css") == {"report", "index"}


@pytest.mark.skipif(not shutil.which("uv"), reason="uv builds the wheel")
def test_a_wheel_runs_from_any_folder(tmp_path):
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", tmp_path, ROOT], check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    cache = {"PYTHONPATH": str(tmp_path / "site")}
    (folder := tmp_path / "elsewhere").mkdir()
    careers().to_csv(folder / "my careers.csv", index=False)
    for words in (["init", "my careers.csv"], ["check"], ["run"]):
        said = typologia(*words, cwd=folder, env=os.environ | cache)
    assert "my_careers/report.html" in said
    assert list((tmp_path / "site").rglob("*.nbi")), "the kernels that ran were not the wheel's"
    assert "exists already" in typologia("init", cwd=folder, status=2)
