"""`typologia export`: a dataset's results, in a form to hand over."""

import json
from argparse import Namespace
from pathlib import Path

import numpy as np

from analysis_lib.data.files.decoding import check_readable
from analysis_lib.data.files.file_path import split_part
from analysis_lib.digests import file_digest
from analysis_lib.errors import InputError
from analysis_lib.pipeline.input_copy import InputCopy
from analysis_lib.publishing import records_in
from analysis_lib.reading.sources import Sources
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.study import Study
from analysis_lib.study.command.copies import new_copy, tell_copy
from analysis_lib.study.replication import SOURCE_FILE
from analysis_lib.study.results import Results


def export(options: Namespace) -> int:
    results = Results(options.results)
    if options.data and options.min_cell is not None:
        raise InputError("--min-cell goes with --safe. A copy of the data holds every person.")
    if options.data:
        _export_data(results, options.data, options.input)
        return 0
    results.save_safe(options.safe, *[options.min_cell] * (options.min_cell is not None))
    print(f"Wrote {options.safe / 'report.html'}, with its figures and tables.")
    print("Give manifest.csv to the output checker: this supports their check, and is not one.")
    return 0


def _export_data(results: Results, target: Path, moved: Path | None) -> None:
    with new_copy(target) as draft:
        start, settings = _source(results.folder, moved)
        file = split_part(Sources(start).locate(settings.path))[0]
        _refuse_changed(file, digest := results.summary["data"]["sha256"])
        names = [cluster["name"] for cluster in results.summary["clusters"]]
        listed = results.memberships["cluster"].to_numpy(float, na_value=np.nan)
        copy = InputCopy.read(start, settings, listed, names)
        column, notes = copy.write(draft)
        _refuse_changed(file, digest)
    tell_copy(target, copy, column, notes)


def _source(folder: Path, moved: Path | None) -> tuple[Path, DatasetSettings]:
    """Return the settings that these very results came from, and where their paths start."""
    written = {name: x for each in records_in(folder).values() for name, x in each["files"].items()}
    if SOURCE_FILE not in written:
        raise InputError(
            f"{folder} does not say which file it came from. Make it with `typologia run`; in "
            "Python, join the results' `memberships` to your frame."
        )
    for name in (SOURCE_FILE, "memberships.csv", "summary.json"):
        if not (folder / name).is_file() or file_digest(folder / name) != written.get(name):
            raise InputError(f"{folder / name} has changed since the run. Run the study again.")
    source = json.loads((folder / SOURCE_FILE).read_bytes())
    settings = Study.model_validate({"datasets": {"data": source["settings"]}}).datasets["data"]
    if moved:
        part = split_part(settings.path.replace("\\", "/"))[1]
        settings.path = str(split_part(moved.absolute())[0]) + f"#{part}" * bool(part)
    return (folder.parent / source["folder"]).resolve(), settings


def _refuse_changed(file: Path, digest: str) -> None:
    if not file.exists():
        raise InputError(f"The study's data are not at {file}. Give their place with --input FILE.")
    check_readable(file, "path")
    if file_digest(file) != digest:
        raise InputError(
            f"{file} has changed since the run, so its rows may not be those that were clustered. "
            "Run the study again, or give the file as it was with --input FILE."
        )
