"""A first study, written from a look at a data file."""

import os
import re
import shutil
from pathlib import Path

from analysis_lib.data.files.sheet import read_sheet
from analysis_lib.errors import InputError
from analysis_lib.locations import BUNDLE
from analysis_lib.study.command.guess import Guess, guess_dataset
from analysis_lib.study.command.yaml_text import yaml_text

_WIDTH, _COMMENT_COLUMN = 100, 30
_SEQUENCE_DISTANCES = """\
    distances:                 # also lcs, hamming, costs of your own, and sweeps
      om: {method: om, substitution: 2, indel: 1}
      # rates: {method: om, substitution: trate, sweep: {indel: [0.5, 1, 2]}}
"""
_ALGORITHMS = {"table": "[ward, ward_kmeans]", "contingency": "[ward, ward_kmeans]"}
_ROWS_A_CLUSTER = 6


def write_starter(data: Path | None, study: Path) -> list[str]:
    """Write a study for a data file, and say what was guessed; without a file, the example.

    Nothing is overwritten.
    """
    if data and data.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"init takes a data file. To run {data}: typologia run {data}")
    examples = [] if data else sorted((BUNDLE / "config" / "data").glob("*.csv"))
    copies = {study.parent / "data" / source.name: source for source in examples}
    for path in (study, *copies):
        if path.exists() and (path == study or path.read_bytes() != copies[path].read_bytes()):
            raise InputError(
                f"{path} exists already. Move it, or write the study elsewhere with --output."
            )
    remarks = []
    if data:
        sheet = read_sheet(data)
        guess = guess_dataset(sheet)
        text, remarks = _study_text(data, study, guess, len(sheet)), guess.remarks
    else:
        text = (BUNDLE / "config" / "config.yaml").read_text(encoding="utf-8")
    for path in (study, *copies):
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, source in copies.items():
        shutil.copyfile(source, path)
    study.write_text(text, encoding="utf-8")
    return remarks


def _study_text(data: Path, study: Path, guess: Guess, rows: int) -> str:
    name = re.sub(r"\W+", "_", data.name.partition(".")[0]).strip("_")[:60] or "data"
    path = Path(os.path.relpath(data.resolve(), study.resolve().parent)).as_posix()
    keys = {"kind": (guess.kind, guess.doubt), "path": (path, "")} | guess.keys
    keys |= {f"# {key}": entry for key, entry in guess.offers.items()}
    # Among few rows, the silhouette favours many clusters of one or two.
    most = 10 if guess.kind == "contingency" else min(max(rows // _ROWS_A_CLUSTER, 4), 10)
    algorithms = _ALGORITHMS.get(guess.kind, "[ward, pam]")
    return "".join(
        [
            f"# Guessed from {yaml_text(data.name)}: read it over. `typologia check` lists any ",
            "problem.\n# To use a key that starts with #, delete the # and the space after it.\n",
            f"title: {yaml_text(name.replace('_', ' ').capitalize())}\n",
            "seed: 1\n# figures: [svg, pdf, png]     # to have every figure in these formats\n",
            f"datasets:\n  {yaml_text(name)}:\n",
            *(_guessed(key, *entry) for key, entry in keys.items()),
            _SEQUENCE_DISTANCES * (guess.kind == "sequences"),
            _entry("# algorithms", algorithms, "by default, those that suit the size"),
            _entry("k", f"{{from: 2, to: {most}}}", "the numbers of clusters to try"),
            _entry("# choose", "{k: 3, names: [first, second, third]}", "to keep another solution"),
            _entry("# validation", "false", "quicker, but with no verdict"),
        ]
    )


def _guessed(key: str, value: object, comment: str) -> str:
    """Write a key on one line, or a mapping that awaits its values with a line for each."""
    if isinstance(value, dict) and all(each is None for each in value.values()):
        return _entry(key, "", comment) + "".join(f"      {yaml_text(x)}: \n" for x in value)
    return _entry(key, yaml_text(value), comment)


def _entry(key: str, value: str, comment: str) -> str:
    """Put a comment after its key or, where the line would be too long, above it."""
    line = f"    {key}: {value}"
    if not comment:
        return f"{line}\n"
    beside = f"{line + ' ':<{_COMMENT_COLUMN}} # {comment}\n"
    return beside if len(beside) <= _WIDTH else f"    # ({comment})\n{line}\n"
