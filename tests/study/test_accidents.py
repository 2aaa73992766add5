"""Runs that are killed, collide, or run out of disk."""

import os
import resource
import signal
import subprocess
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from studies import BIN, Results, run_study, typologia, write_config, write_study

pytestmark = [pytest.mark.workflow, pytest.mark.xdist_group("undisturbed")]

STAGES = ["cluster/om_pam", "section/sequences", "report"]


def started(folder, log, **options):
    """Start a run, and return once the job that writes this log has begun."""
    run = subprocess.Popen(
        [BIN / "typologia", "run"],
        cwd=folder,
        start_new_session=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    while not any(folder.glob(f"results/.work/data/logs/{log}*")):
        assert run.poll() is None, run.stdout.read()
        time.sleep(0.002)
    return run


def assert_same(results, expected):
    assert results.report == expected.report
    pd.testing.assert_frame_equal(results.memberships, expected.memberships)
    pd.testing.assert_frame_equal(results.quality, expected.quality)
    assert not list(results.folder.parent.rglob("*.part.*"))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return run_study(write_study(tmp_path_factory.mktemp("calm"), algorithms=["pam"]))


def test_a_run_killed_early_midway_and_last_ends_with_the_same_results(tmp_path, undisturbed):
    study = write_study(tmp_path, algorithms=["pam"])
    for stage in STAGES:
        run = started(tmp_path, stage)
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
    assert_same(run_study(study), undisturbed)


def test_ctrl_c_loses_nothing(tmp_path, undisturbed):
    study = write_study(tmp_path, algorithms=["pam"])
    run = started(
        tmp_path, "distances/om", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate()[0]
    assert run.returncode
    assert "Traceback" not in said
    assert_same(run_study(study), undisturbed)


@pytest.mark.parametrize("sign", [signal.SIGKILL, signal.SIGTERM])
def test_jobs_end_with_their_parent(tmp_path, sign):
    write_study(tmp_path, validation={"draws": 9999})  # minutes of work
    run = started(tmp_path, "nulls/")
    jobs = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(sign)
    said = run.communicate(timeout=30)[0]  # the jobs, too, hold this pipe open
    assert run.returncode and "Traceback" not in said
    assert jobs and not list(filter(is_working, jobs))
    assert ("The same command goes on" in said) == (sign == signal.SIGTERM)


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return bool(process.cmdline())
    return False


def test_a_job_killed_from_outside_fails_alone(tmp_path, undisturbed):
    study = write_study(tmp_path, algorithms=["pam"])
    run = started(tmp_path, "section/sequences")
    for process in psutil.Process(run.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if any("logs/section/sequences" in file.path for file in process.open_files()):
                process.kill()
    assert "drawing the sequences: The job was stopped from outside" in run.communicate()[0]
    assert (tmp_path / "results/data/memberships.csv").exists()
    assert_same(run_study(study), undisturbed)


def test_an_odd_machine_does_no_harm(tmp_path, monkeypatch):
    """It has no home to write in, a long temporary path, and a script named as a library."""
    monkeypatch.setenv("HOME", str(tmp_path / "numpy.py" / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    (far := tmp_path / ("far" * 40)).mkdir()
    monkeypatch.setenv("TMPDIR", str(far))
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    assert "done" in typologia("run", write_study(tmp_path), "--until", "distances", cwd=tmp_path)


def test_a_file_that_cannot_be_written_whole_is_never_a_result(tmp_path, undisturbed):
    study = write_study(tmp_path, algorithms=["pam"])

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    said = typologia("run", cwd=tmp_path, status=1, preexec_fn=little_room)
    assert "File too large" in said
    assert not (tmp_path / "results/data/report.html").exists()
    assert_same(run_study(study), undisturbed)


def test_one_dataset_fails_and_leaves_no_old_result_while_the_other_completes(tmp_path):
    pd.DataFrame({"x": [0, 1, 2, 10, 11, 12], "y": [0, 1, 0, 9, 9, 8]}).to_csv(tmp_path / "t.csv")
    sound = {"kind": "table", "path": "t.csv", "columns": ["x", "y"], "k": [2], "validation": False}
    sound |= {"factorial": False, "algorithms": ["kmeans"]}
    run_study(write_config(tmp_path, data=sound))
    write_config(
        tmp_path, data=sound | {"algorithms": [{"method": "kmeans", "min_size": 5}]}, other=sound
    )
    said = typologia("run", cwd=tmp_path, status=1)
    assert "Only one cluster is left" in said
    assert "logs/cluster/euclidean_kmeans" in said
    assert Results(tmp_path / "results/other").summary["chosen"]["k"] == 2
    left = [path.name for path in (tmp_path / "results/data").rglob("[!.]*") if path.is_file()]
    assert left == ["source.json"]  # the record of what this run read, which is no result
    assert not (tmp_path / "results/index.html").exists()
