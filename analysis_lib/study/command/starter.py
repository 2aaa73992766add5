"""A first study, written from a look at a data file."""

import json
import os
import re
import shutil
from pathlib import Path

from analysis_lib.data.files.sheet import read_sheet
from analysis_lib.errors import InputError
from analysis_lib.locations import BUNDLE
from analysis_lib.study.command.guess import Guess, guess_dataset

_YAML_WORDS = ("true", "false", "null", "yes", "no", "on", "off")
_ADVICE = {
    "sequences": """\
    distances:                 # also lcs, hamming, costs of your own, and sweeps
      om: {method: om, substitution: 2, indel: 1}
      # rates: {method: om, substitution: trate, sweep: {indel: [0.5, 1, 2]}}
    # algorithms: [ward, pam]  # by default, those that suit the size
""",
    "table": """\
    # factorial: {axes: 5, rotation: varimax}    # PCA, MCA or FAMD, by the types of the columns
    # missing: {codes: [-99], rows: drop}        # by default, incomplete rows are kept
    # algorithms: [ward, ward_kmeans]            # by default, those that suit the size
""",
    "contingency": """\
    # factorial: {axes: 3, normalisation: principal}
    # algorithms: [ward, ward_kmeans]            # by default, those that suit the size
""",
    "distances": """\
    # algorithms: [ward, pam]  # by default, those that suit the size
""",
}


def write_starter(data: Path | None, study: Path) -> None:
    """Write a study for a data file, or else the example with its data. Nothing is overwritten."""
    examples = [] if data else sorted((BUNDLE / "config" / "data").glob("*.csv"))
    copies = {study.parent / "data" / source.name: source for source in examples}
    for path in (study, *copies):
        if path.exists() and (path == study or path.read_bytes() != copies[path].read_bytes()):
            raise InputError(f"{path} exists already. Move it, or give another --output.")
    if data:
        text = _study_text(data, study, guess_dataset(read_sheet(data)))
    else:
        text = (BUNDLE / "config" / "config.yaml").read_text(encoding="utf-8")
    for path in (study, *copies):
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, source in copies.items():
        shutil.copyfile(source, path)
    study.write_text(text, encoding="utf-8")


def _yaml(value: object) -> str:
    """Write a value on one line, quoting any text that YAML could read otherwise."""
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml(each)}" for key, each in value.items()) + "}"
    text = str(value)
    is_plain = re.fullmatch(r"[^\W\d][\w./-]*", text) and text.lower() not in _YAML_WORDS
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _study_text(data: Path, study: Path, guess: Guess) -> str:
    name = re.sub(r"\W+", "_", data.name.partition(".")[0]).strip("_")[:60] or "data"
    path = Path(os.path.relpath(data.resolve(), study.resolve().parent)).as_posix()
    keys = {"kind": (guess.kind, guess.doubt), "path": (path, "")} | guess.keys
    lines = []
    for key, (value, comment) in (
        keys | {f"# {x}": each for x, each in guess.offers.items()}
    ).items():
        line = f"    {key}: {_yaml(value)}"
        lines.append(f"{line:<30} # {comment}" if comment else line)
    return (
        f"# Guessed from {_yaml(data.name)}: read it over. `typologia check` lists any problem.\n"
        f"title: {_yaml(name.replace('_', ' ').capitalize())}\n"
        f"seed: 1\ndatasets:\n  {_yaml(name)}:\n"
        + "\n".join(lines)
        + f"\n{_ADVICE[guess.kind]}"
        + "    k: {from: 2, to: 10}\n"
        + "    # choose: {k: 3, names: [first, second, third]}    # to keep another solution\n"
    )
