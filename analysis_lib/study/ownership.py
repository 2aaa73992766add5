"""Which files in the output folder are ours. No other is ever overwritten or deleted."""

import json
from collections.abc import Iterable
from pathlib import Path

from analysis_lib.errors import InputError
from analysis_lib.study.jobs import replacing

RESULT_FILES = (
    "report.html",
    "summary.json",
    "memberships.csv",
    "quality.csv",
    "typology.json",
    "tables/partitions.csv",
    "tables/closeness.csv",
)
"""What rules write for each dataset, beside the report's figures and tables."""
_MARK, _MANIFEST = ".typologia", ".written.json"


def refuse_foreign_files(output: Path, datasets: Iterable[str]) -> None:
    """Refuse to write where a file that we did not write could be lost."""
    at_risk = [] if (output / _MARK).exists() else [output / "index.html"]
    for folder in (output / name for name in datasets):
        if not (folder / _MARK).exists():
            at_risk += [folder / name for name in RESULT_FILES]
            at_risk += [*folder.glob("figures/*.svg"), *folder.glob("tables/*.csv")]
    if foreign := [path for path in at_risk if path.exists()]:
        raise InputError(
            f"{foreign[0]} was not written by Typologia, and might be overwritten; "
            "nothing was run. Move it, or give another --output."
        )


def claim(output: Path, datasets: Iterable[str]) -> None:
    """Mark the folders that we are about to write to."""
    for folder in (output, *(output / name for name in datasets)):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARK).touch()


def record_drawn(folder: Path, names: Iterable[str]) -> None:
    """Note the figures and tables that are about to be written, and remove the earlier ones."""
    names, earlier = list(names), _drawn(folder)
    if foreign := [name for name in names if name not in earlier and (folder / name).exists()]:
        raise InputError(f"{folder / foreign[0]} was not written by Typologia. Move it.")
    for name in set(earlier) - set(names):
        (folder / name).unlink(missing_ok=True)
    with replacing(folder / _MANIFEST) as draft:
        draft.write_text(json.dumps(names), encoding="utf-8")


def withdraw(folder: Path) -> None:
    """Remove a dataset's results, which no longer follow from its config."""
    for name in (*RESULT_FILES, *_drawn(folder)):
        (folder / name).unlink(missing_ok=True)


def lacks_a_drawn_file(folder: Path) -> bool:
    return not all((folder / name).exists() for name in _drawn(folder))


def _drawn(folder: Path) -> list[str]:
    manifest = folder / _MANIFEST
    return json.loads(manifest.read_bytes()) if manifest.exists() else []
