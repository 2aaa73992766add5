"""A first study, written from a look at a data file."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis_lib.data.files.sheet import Sheet, read_sheet
from analysis_lib.errors import InputError, listing
from analysis_lib.locations import BUNDLE
from analysis_lib.study.init.columns import Column
from analysis_lib.study.init.guess import Guess
from analysis_lib.study.init.stacked import as_stacked
from analysis_lib.study.init.study_text import left_out_lines, study_text
from analysis_lib.study.init.tables import as_counts, as_matrix, as_table
from analysis_lib.study.init.wide import as_columns, as_strings, as_traminer
from analysis_lib.study.planning.planner import read_study


def write_starter(data: Path | None, study: Path, encoding: str | None = None) -> list[str]:
    """Write a study for a data file, and say what was guessed; without a file, the example.

    Nothing is overwritten, and no study is written that would not pass its check.
    """
    if data and data.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"init takes a data file. To run {data}: typologia run {data}")
    examples = [] if data else sorted((BUNDLE / "config" / "data").glob("simulated_*"))
    copies = {study.parent / "data" / source.name: source for source in examples}
    for path in (study, *copies):
        if path.exists() and (path == study or path.read_bytes() != copies[path].read_bytes()):
            raise InputError(
                f"{path} exists already. Move it, or write the study elsewhere with --output."
            )
    if data:
        text, remarks = _guessed_study(data, study, encoding)
    else:
        text, remarks = (BUNDLE / "config" / "config.yaml").read_text(encoding="utf-8"), []
    for path in (study, *copies):
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, source in copies.items():
        shutil.copyfile(source, path)
    study.write_text(text, encoding="utf-8")
    return remarks


def _guessed_study(data: Path, study: Path, encoding: str | None) -> tuple[str, list[str]]:
    sheet = read_sheet(data, encoding=encoding)
    taken, *others = guesses = readings_of(sheet)
    for guess in guesses:
        guess.keys = ({"encoding": (encoding, "")} if encoding else {}) | guess.keys
    try:
        _check(data, taken)
    except InputError as error:
        problems = str(error).split("\n\n")[1:] or [f"\n  {error}"]
        raise InputError(
            f"{sheet.name} seems to hold {taken.what}, but cannot be read so; no study was written."
            + "".join(problem[problem.index("\n") :] for problem in problems)
            + "\nMend the file or, if the guess is wrong, run `typologia init` without a file for "
            "an example to adapt."
        ) from None
    other = None
    for guess in others[:1]:
        with suppress(InputError):
            _check(data, guess)
            other = guess
    cases = f"{taken.n_cases:,} cases in " * (taken.n_cases != len(sheet))
    remarks = [f"{sheet.name} seems to hold {taken.what}: {cases}{len(sheet):,} rows."]
    remarks += [*taken.remarks, *(f"  {line}" for line in left_out_lines(taken))]
    if other:
        remarks.append(f"It could also be {other.what}: that reading is a comment in the study.")
    try:
        path = os.path.relpath(data.resolve(), study.resolve().parent)
    except ValueError:  # on Windows, from one drive to another
        path = str(data.resolve())
    return study_text(Path(path), taken, other), remarks


def readings_of(sheet: Sheet) -> list[Guess]:
    """Return the ways to read a file, the likeliest first. A plain table is the last resort."""
    columns = [Column(sheet, name) for name in sheet.usable]
    found = _readings(columns) if any(column.name for column in columns) else []
    if not found:
        raise InputError(
            f"{sheet.name} has only identifiers, dates and constant columns: "
            f"{listing(sheet.header)}. Run `typologia init` without a file for an example to adapt."
        )
    for guess in found:
        for name in dict.fromkeys(x for x in sheet.header if x not in sheet.usable):
            reason = "cannot be read" if name in sheet.unreadable else "two columns have the name"
            guess.left_out.setdefault(reason, []).append(name)
    return found


def _readings(columns: list[Column]) -> list[Guess]:
    if sure := as_traminer(columns) or as_matrix(columns):
        return [sure]
    special = [as_columns(columns), *as_stacked(columns), as_strings(columns), as_counts(columns)]
    found = [guess for guess in special if guess]
    if not (taken := next((guess for guess in found if guess.is_likely), None)):
        return [*filter(None, [as_table(columns)]), *found]
    found.remove(taken)
    return [taken, *found, *filter(None, [as_table(columns) if taken.is_doubtful else None])]


def _check(data: Path, guess: Guess) -> None:
    with TemporaryDirectory() as folder:
        draft = Path(folder, "study.yaml")
        draft.write_text(study_text(data.resolve(), guess, None), encoding="utf-8")
        read_study(draft, {})
