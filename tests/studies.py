"""Small studies for tests, run through the real command or in this process."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from analysis_lib.data.simulated.careers import CAREER_STATES, simulate_careers
from analysis_lib.pipeline.run import Analysis
from analysis_lib.pipeline.steps import analyse, at_once
from analysis_lib.settings.problems import StudyError
from analysis_lib.study.planning.planner import read_study

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
NO_REPORT = ("--until", "export")  # drawing is half of a small study's time


def careers(n=90):
    return simulate_careers(n, months=24, seed=3)


def write_study(folder, frame=None, **keys):
    """Write a frame and a study of it, whose one dataset is called `data`."""
    folder.mkdir(parents=True, exist_ok=True)
    (careers() if frame is None else frame).to_csv(folder / "data.csv", index=False)
    dataset = {"kind": "sequences", "path": "data.csv", "k": [2, 3, 4], "validation": False}
    if frame is None:
        dataset |= {"id": "id", "weights": "weight", "states": list(CAREER_STATES)}
        dataset |= {"columns": {"from": "m1", "to": "m24"}}
    return write_config(folder, data=dataset | keys)


def write_config(folder, **datasets):
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump({"datasets": datasets}, sort_keys=False), encoding="utf-8")
    return path


def typologia(*words, cwd, status=0, program=BIN / "typologia", **options):
    """Run the command, and return all that it printed."""
    run = subprocess.run(
        [program, *map(str, words)], cwd=cwd, capture_output=True, text=True, **options
    )
    said = run.stdout + run.stderr
    assert run.returncode == status, said
    assert "Traceback" not in said
    return said


def run_study(study, *flags):
    """Run a study beside its file, and return the results of its dataset `data`."""
    said = typologia("run", study, *flags, cwd=study.parent)
    return Results(study.parent / "results" / "data", said)


def run_in_process(study):
    """Do as `run_study` does, at a fraction of its cost, where the workflow is not the point."""
    given, folder = checked(study), study.parent / "results" / "data"
    Analysis(given, analyse(at_once, given), None, []).save(folder)
    return Results(folder)


def checked(study):
    """Read and check a study, and return its first dataset."""
    return next(iter(read_study(study, {})[1].values()))


def stages_changed(before, after):
    """Name the stages that have a job in the second plan which the first lacks."""
    return {job["stage"] for recipe, job in after.jobs.items() if recipe not in before.jobs}


def problems_of(study):
    with pytest.raises(StudyError) as refusal:
        read_study(study, {})
    return str(refusal.value)


class Results:
    def __init__(self, folder, said=""):
        self.folder, self.said = folder, said
        self.summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
        self.memberships = pd.read_csv(folder / "memberships.csv", dtype={0: str})
        self.quality = pd.read_csv(folder / "quality.csv")
        page = folder / "report.html"
        self.report = page.read_text(encoding="utf-8") if page.exists() else None

    def table(self, name):
        return pd.read_csv(self.folder / "tables" / f"{name}.csv")
