"""Digests of data and code, by which a file's name can say what it holds."""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from analysis_lib.locations import BUNDLE, LIBRARY

_PRESENTING = ("plots", "report")
_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "matplotlib", "xlsxwriter")
_READERS = ("pyarrow", "pyreadstat", "python-calamine", "rdata")


def file_digest(path: Path | str) -> str:
    """Return the SHA-256 of a file's content."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest(presents: bool) -> str:
    """Return a digest of the code that computes or, if a job `presents` results, of all of it."""
    if presents:
        files = [path for folder in _PRESENTING for path in (LIBRARY / folder).rglob("*.py")]
        return _digest_of([*files, *(BUNDLE / "reports").glob("*.*")], code_digest(False))
    files = [x for x in LIBRARY.rglob("*.py") if x.relative_to(LIBRARY).parts[0] not in _PRESENTING]
    files.append(LIBRARY / "report" / "findings.py")  # the typology, too, is made from them
    return _digest_of(files, *map(version, ("typologia", *_LIBRARIES, *_READERS)))


def _digest_of(files: Iterable[Path], *more: str) -> str:
    return hashlib.sha256(" ".join([*sorted(map(file_digest, files)), *more]).encode()).hexdigest()
