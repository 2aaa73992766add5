"""Making the output folder ready for a plan."""

import hashlib
import json
from pathlib import Path

from analysis_lib.study.jobs import replacing
from analysis_lib.study.ownership import claim, lacks_a_drawn_file, refuse_foreign_files, withdraw
from analysis_lib.study.planning.capacity import refuse_what_cannot_fit
from analysis_lib.study.planning.plan import WORK, Plan

_LAST_STARTED = f"{WORK}/started.json"


def check_output(plan: Plan, output: Path, is_local: bool) -> None:
    """Refuse a run that cannot fit, or that could cost the user a file. Nothing is written."""
    refuse_foreign_files(output, plan.datasets)
    refuse_what_cannot_fit(plan, output, is_local)


def prepare_output(plan: Plan, output: Path) -> None:
    """Withdraw the results that this plan outdates, so that no failure leaves them standing."""
    claim(output, plan.datasets)
    record = output / _LAST_STARTED
    before = json.loads(record.read_bytes()) if record.exists() else {}
    now = {name: _settings_of(plan, name) for name in plan.datasets}
    for name in plan.datasets:
        if before.get(name) != now[name]:
            withdraw(output / name)
            (output / "index.html").unlink(missing_ok=True)
        elif lacks_a_drawn_file(output / name):
            (output / name / "report.html").unlink(missing_ok=True)
    for folder in (output / WORK, *(output / name for name in plan.datasets)):
        for draft in folder.rglob(".*.part.*"):  # left by jobs that were killed
            draft.unlink(missing_ok=True)
    with replacing(record) as draft:
        draft.write_text(json.dumps(before | now), encoding="utf-8")


def _settings_of(plan: Plan, dataset: str) -> str:
    jobs = {
        key: job["settings"] for key, job in plan.jobs.items() if key.split("/")[1:2] == [dataset]
    }
    return hashlib.sha256(json.dumps(jobs, sort_keys=True).encode()).hexdigest()
