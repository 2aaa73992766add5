"""Sizes, refusals, and jobs that are split or sent elsewhere."""

import resource

import numpy as np
import pandas as pd
import pytest

from analysis_lib.errors import InputError
from analysis_lib.pipeline.sweep import LARGE
from analysis_lib.study.command.flags import Request
from analysis_lib.study.output import take_output
from analysis_lib.study.planning.capacity import cgroup_limits
from analysis_lib.study.planning.plan import plan_study

from studies import NO_REPORT, careers, typologia, write_study


def many_sequences(n):
    return pd.DataFrame(
        np.random.default_rng(1).integers(0, 5, (n, 12)), columns=list("abcdefghijkl")
    )


def with_limits(study, limits):
    study.write_text(f"limits: {limits}\n{study.read_text()}")
    return study


@pytest.mark.parametrize(("kind", "expected"), [("sequences", "clara"), ("table", "mclas")])
def test_the_default_algorithm_suits_the_size(tmp_path, kind, expected):
    frame = many_sequences(LARGE + 100)
    plan = plan_study(write_study(tmp_path, frame, kind=kind, columns=list(frame)), None)
    assert plan.datasets["data"]["algorithms"] == [expected]
    assert plan.datasets["data"]["disk_mb"] < 50


def test_a_request_that_cannot_fit_is_refused_with_the_figure_and_the_alternative(tmp_path):
    frame = many_sequences(30_000)
    study = write_study(tmp_path, frame, columns=list(frame), algorithms=["pam"])
    plan = plan_study(with_limits(study, "{memory_gb: 1}"), None)
    expected = r"(?s)need about 2\.4 GB of memory, and 1\.0 GB can be had.*clara"  # 30,000² × 2
    with pytest.raises(InputError, match=expected):
        take_output(plan, tmp_path / "results", Request())
    assert not (tmp_path / "results").exists()


def test_a_limit_on_the_address_space_is_respected(tmp_path):
    frame = many_sequences(12_000)  # its jobs use 0.9 GB, and reserve over 2 GB more
    write_study(tmp_path, frame, columns=list(frame), algorithms=["pam"])

    def three_gigabytes():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))

    assert "under `ulimit -v` 3.0 GB can be had" in typologia(
        "check", cwd=tmp_path, status=2, preexec_fn=three_gigabytes
    )


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/jobs/7", "jobs/memory.max"),
        ("4:memory:/jobs/7", "memory/jobs/7/memory.limit_in_bytes"),
    ],
)
def test_the_limit_of_a_control_group_is_found_wherever_it_is_set(tmp_path, line, file):
    texts = {"proc/self/cgroup": f"3:cpu:/\n{line}\n", f"sys/fs/cgroup/{file}": "2000\n"}
    for name, text in (texts | {"sys/fs/cgroup/jobs/7/memory.max": "max\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cgroup_limits(tmp_path) == [2000]


def test_a_small_study_is_not_split(tmp_path):
    jobs = plan_study(write_study(tmp_path, algorithms=["ward", "clara"]), None).jobs
    assert not [job for job in jobs.values() if job["stage"] in ("block", "batch")]


@pytest.mark.workflow
def test_split_jobs_on_a_cluster_executor_give_a_local_runs_results(tmp_path):
    keys = {"columns": {"from": "m1", "to": "m24"}, "weights": "weight"}
    keys["algorithms"] = ["ward", {"method": "clara", "size": 60, "samples": 12}]
    write_study(tmp_path / "local", careers(700), **keys)
    typologia("run", *NO_REPORT, cwd=tmp_path / "local")
    with_limits(write_study(tmp_path / "far", careers(700), **keys), "{split_above: 250}")
    flags = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", "bash", "--jobs", "8"]
    flags += ["--seconds-between-status-checks", "1", "--max-status-checks-per-second", "100"]
    said = typologia("run", "--until", "cluster", *flags, cwd=tmp_path / "far")
    typologia("run", *NO_REPORT, cwd=tmp_path / "far")  # the last jobs are never split
    assert "block 2 of" in said
    assert "batch 2 of 2" in said
    for file in ("quality.csv", "tables/partitions.csv"):
        local, far = (pd.read_csv(tmp_path / x / "results/data" / file) for x in ("local", "far"))
        pd.testing.assert_frame_equal(local, far, rtol=1e-9)
