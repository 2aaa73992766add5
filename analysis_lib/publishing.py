"""Files of results: each is written whole, and none that we cannot make again is ever lost."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from analysis_lib.digests import file_digest
from analysis_lib.errors import InputError

Files = dict[str, Callable[[Path], object]]
"""Each file's path within its folder, and the function that writes it."""

MARK = ".typologia"
_RECORDS = ".written"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary name that becomes `path` on success, so no file is ever half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.part.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Like `replacing`, for a file that the user names: it must not exist yet."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already. Move it, or give another --output.")
    try:
        with replacing(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def publish(folder: Path, stage: str, files: Files, **about: str) -> None:
    """Write files, with a record of their digests and of what they follow from."""
    if foreign := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder / foreign[0]} was not written by Typologia. Move it.")
    with ExitStack() as drafts:
        digests = {}
        for name, write in files.items():
            write(draft := drafts.enter_context(replacing(folder / name)))
            digests[name] = file_digest(draft)
        (folder / MARK).touch()
        with replacing(folder / _RECORDS / f"{stage}.json") as draft:
            draft.write_text(json.dumps(about | {"files": digests}), encoding="utf-8")


def records_in(folder: Path) -> dict[str, dict[str, Any]]:
    """Return, by stage, what was published in a folder."""
    paths = (folder / _RECORDS).glob("[!.]*.json")
    return {path.stem: json.loads(path.read_bytes()) for path in paths}


def current_stages(folder: Path, jobs: Mapping[str, str]) -> set[str]:
    """Name the stages whose files come from these jobs, and are as the jobs left them."""
    return {
        stage
        for stage, record in records_in(folder).items()
        if record.get("job", "") == jobs.get(stage)
        and all(_is_intact(folder / name, digest) for name, digest in record["files"].items())
    }


def refuse_foreign_files(folder: Path, names: Iterable[str]) -> None:
    """Refuse to write among the files of somebody else's folder, if any could be in the way."""
    if not (folder / MARK).exists() and (foreign := _at_risk(folder, names)):
        raise InputError(
            f"{foreign[0]} was not written by Typologia, and might be overwritten; "
            "nothing was run. Move it, or give another folder for the results."
        )


def withdraw(
    folder: Path, names: Iterable[str], aside: Path, study: str = "", keep: Iterable[str] = ()
) -> Path | None:
    """Make room for new results, by removing those of every stage but the ones to `keep`.

    What `study` wrote and nobody has touched is deleted. Anything else is moved to a new folder
    in `aside`, which is returned. `names` are the files that results are sure to have.
    """
    records, kept = records_in(folder), set(keep)
    known = {folder / name for record in records.values() for name in record["files"]}
    unknown = {folder / name for name in names if (folder / name).exists()} - known
    precious = set(_at_risk(folder, names)) - known if unknown else set()
    for record in (records[stage] for stage in records.keys() - kept):
        for name, digest in record["files"].items():
            if study and record.get("study") == study and _is_intact(folder / name, digest):
                (folder / name).unlink()
            elif (folder / name).exists():
                precious.add(folder / name)
    place = next(path for n in count(1) if not (path := aside / f"{folder.name}-{n}").exists())
    for path in precious:
        (target := place / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
    for stage in records.keys() - kept:
        (folder / _RECORDS / f"{stage}.json").unlink()
    return place if precious else None


def _at_risk(folder: Path, names: Iterable[str]) -> list[Path]:
    named = [path for name in names if (path := folder / name).exists()]
    is_a_report = "report.html" in names
    drawn = [*folder.glob("figures/*.*"), *folder.glob("tables/*.csv")] if is_a_report else []
    return named + drawn


def _is_intact(path: Path, digest: str) -> bool:
    return path.is_file() and file_digest(path) == digest
