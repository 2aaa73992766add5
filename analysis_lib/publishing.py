"""Files of results: each is written whole, and none that we cannot make again is ever lost."""

import json
import os
import shutil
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
_VARYING = ("figures/*.*", "tables/*.csv", "typing-tool.json", ".*.json")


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
    """Write files, with a record of their digests and of what they follow from.

    They replace what the same stage wrote before, and nothing else.
    """
    record = folder / _RECORDS / f"{stage}.json"
    earlier = json.loads(record.read_bytes())["files"] if record.exists() else {}
    with ExitStack() as drafts:
        digests = {}
        for name, write in files.items():
            write(draft := drafts.enter_context(replacing(folder / name)))
            digests[name] = file_digest(draft)
        for name in files:
            if (path := folder / name).exists() and not _is_intact(path, earlier.get(name)):
                raise InputError(
                    f"{path} was edited, or not written by Typologia. Move it, and run again."
                )
        (folder / MARK).touch()
        with replacing(record) as draft:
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
    records = records_in(folder)
    known = {name for record in records.values() for name in record["files"]}
    unknown = [name for name in names if name not in known and (folder / name).exists()]
    is_precious = dict.fromkeys({*_at_risk(folder, unknown)} - {folder / x for x in known}, True)
    for stage in (outdated := records.keys() - set(keep)):
        is_ours = study and records[stage].get("study") == study
        for name, digest in records[stage]["files"].items():
            if (path := folder / name).exists():
                is_precious[path] = not (is_ours and _is_intact(path, digest))
    for path in is_precious:  # Windows refuses this if a file is open, and all is still in place
        path.rename(path)
    place = next(path for n in count(1) if not (path := aside / f"{folder.name}-{n}").exists())
    for path in is_precious:
        if is_precious[path]:
            (target := place / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
        else:
            path.unlink()
    for stage in outdated:
        (folder / _RECORDS / f"{stage}.json").unlink()
    return place if place.exists() else None


def _at_risk(folder: Path, names: Iterable[str]) -> list[Path]:
    """List the files of these names and, with a dataset's, all that may have come with them."""
    drawn = _VARYING if {"report.html", "summary.json"}.intersection(names) else ()
    named = [path for name in names if (path := folder / name).exists()]
    return named + [path for pattern in drawn for path in folder.glob(pattern)]


def _is_intact(path: Path, digest: str | None) -> bool:
    return path.is_file() and file_digest(path) == digest
