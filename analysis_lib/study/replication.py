"""What a run leaves beside its results, so that it can be repeated and its data found again."""

import json
import os
from itertools import chain, count
from pathlib import Path

from analysis_lib.publishing import publish, records_in, withdraw
from analysis_lib.study.planning.plan import Plan

SOURCE_FILE = ".source.json"
"""In a dataset's folder: its settings, and where their paths start from the folder above."""
REPLICATION_STAGES = {"study", "requirements", "source"}
_HEADING = """\
# The study as it was run, with its defaults spelt out. To repeat it:
#   typologia run THIS_FILE --output again
"""


def store_replication(plan: Plan, output: Path, dataset: str) -> list[Path | None]:
    """Write a dataset's source or, in the top folder, the study as run and its requirements.

    Return where any earlier ones were set aside.
    """
    as_run = plan.as_run
    try:
        start = Path(os.path.relpath(as_run["folder"], output.resolve())).as_posix()
    except ValueError:  # on another drive
        start = as_run["folder"]
    if dataset:
        source = json.dumps({"folder": start, "settings": as_run["datasets"][dataset]})
        _store(plan, output, output / dataset / SOURCE_FILE, "source", source.encode())
        return []
    quoted = start.replace("'", "''")
    study, pins = f"{_HEADING}folder: '{quoted}'\n{as_run['study']}", as_run["requirements"]
    return [
        _store(plan, output, output / "study.yaml", "study", study.encode()),
        _store(plan, output, output / "requirements.txt", "requirements", pins.encode()),
    ]


def _store(plan: Plan, output: Path, path: Path, stage: str, content: bytes) -> Path | None:
    """Write a file, under another name if the user has one of this name."""
    folder, study = path.parent, plan.study_in(output)
    records = records_in(folder)
    ours = [folder / name for name in records.get(stage, {}).get("files", ())]
    if any(each.is_file() and each.read_bytes() == content for each in ours):
        return None
    if {*map(Path.resolve, ours)} & {Path(source).resolve() for source in plan.sources}:
        publish(folder, stage, {})  # it is being run, so it is the user's from now on
    aside = withdraw(folder, [], output / "set-aside", study, records.keys() - {stage})
    endings = chain(["", "-as-run"], (f"-as-run-{n}" for n in count(2)))
    for each in (path.with_stem(path.stem + ending) for ending in endings):
        if each.is_file() and each.read_bytes() == content:
            break
        if not os.path.lexists(each):
            publish(folder, stage, {each.name: lambda x: x.write_bytes(content)}, study=study)
            break
    return aside
