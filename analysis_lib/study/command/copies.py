"""What `export --data` and `assign --data` share: a copy of a file, with its clusters."""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from analysis_lib.errors import InputError
from analysis_lib.pipeline.input_copy import InputCopy
from analysis_lib.publishing import new_file

_MOST_NOTES = 12


def new_copy(target: Path) -> AbstractContextManager[Path]:
    if target.exists():
        raise InputError(f"{target} exists already. Move it, or give another name after --data.")
    return new_file(target)


def tell_copy(target: Path, copy: InputCopy, column: str, notes: list[str]) -> None:
    rows = len(copy.clusters)
    print(f"Wrote {target}: the {rows:,} rows of {copy.file.name}, with the new column {column}.")
    if unplaced := np.isnan(copy.clusters).sum():
        print(f"  It is empty in the rows that were left out: {unplaced:,}.")
    tell_changes(notes)


def tell_changes(notes: list[str]) -> None:
    """Print what a format made change."""
    for note in notes[:_MOST_NOTES]:
        print(f"  {note}")
    if len(notes) > _MOST_NOTES:
        print(f"  There are {len(notes) - _MOST_NOTES:,} more such changes.")
