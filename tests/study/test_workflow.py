"""Whole studies, through the command and through plain Snakemake."""

import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml

import analysis_lib as al

from reference import SHARED, cases_by_id, needs_shared, read_data
from studies import (
    ROOT,
    Results,
    careers,
    run_in_process,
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
    results = run_study(write_config(tmp_path, data=dataset))
    assert results.summary["distinct"] == 490
    states = read_data("mvad.csv").loc[:, "Sep.93":"Jun.99"].agg("-".join, axis=1)
    medoids = {states[cluster["medoid_row"] - 1] for cluster in results.summary["clusters"]}
    assert medoids == {states[row - 1] for row in (66, 467, 607, 641)}
    names = cases_by_id("sequences/mvad_pam")["cluster-names"]["expected"]["names"]
    assert set(results.table("medoids").sequence) == set(names)
    ward = results.quality.query("algorithm == 'ward' and k == 4")
    assert ward.ASWw.item() == pytest.approx(0.360, abs=5e-4)


def test_every_row_is_accounted_for_and_a_given_partition_is_judged(tmp_path):
    frame = careers().astype(object)
    frame.loc[0, "m1":], frame.loc[1, "weight"], frame.loc[2, "m20":] = "", 0, ""
    frame["id"] = [f"{row:03}" for row in range(len(frame))]
    given = {"method": "given", "column": "region"}
    study = write_study(tmp_path, algorithms=["pam", given], choose={"algorithm": "given"})
    frame.to_csv(tmp_path / "data.csv", index=False)
    results = run_in_process(study)
    rows = results.memberships
    assert rows.id.tolist() == frame.id.tolist()
    assert np.isnan(rows.cluster[0])
    assert rows.note[0] == "no state observed"
    assert rows.cluster_name[1:].tolist() == frame.region[1:].tolist()
    assert (results.summary["left_out"], results.summary["zero_weight"]) == ({rows.note[0]: 1}, 1)
    used = frame[1:]
    dropouts = {"right": "unobserved"}  # a study's default
    filled = al.Sequences.from_wide(used.loc[:, "m1":], used.weight, missing=dropouts)
    distances = al.sequence_distances(filled)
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
