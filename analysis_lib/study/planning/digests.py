"""Digests of data and code, which tell Snakemake what its own triggers miss."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from analysis_lib.locations import BUNDLE, LIBRARY

_IMPORT = re.compile(r"^\s*from (analysis_lib[\w.]*) import", re.MULTILINE)


def file_digest(path: Path | str) -> str:
    """Return the SHA-256 of a file's content."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(paths: Iterable[Path]) -> str:
    """Return one short digest of several files, whatever their order and location."""
    return hashlib.sha256("".join(sorted(map(file_digest, paths))).encode()).hexdigest()[:16]


@cache
def code_digest(script: str, *modules: str) -> str:
    """Return a digest of a job's script, of some modules, and of all that these import."""
    waiting = [BUNDLE / "workflow" / "scripts" / f"{script}.py", *map(_source, modules)]
    found = set()
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _imported(path)
    return files_digest(found)


def with_code_digest(script: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Return a job's settings, sorted, with a digest of its script and of their `module`."""
    modules = [settings["module"]] if "module" in settings else []
    return dict(sorted((settings | {"code": code_digest(script, *modules)}).items()))


def templates_digest() -> str:
    return files_digest(path for path in (BUNDLE / "reports").rglob("*") if path.is_file())


def product_digest() -> str:
    """Return a digest of all the code and templates."""
    sources = {*LIBRARY.rglob("*.py"), *(BUNDLE / "workflow").rglob("*.py")}
    return files_digest(sources) + templates_digest()


def _source(module: str) -> Path:
    return LIBRARY.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _imported(path: Path) -> list[Path]:
    return [_source(module) for module in _IMPORT.findall(path.read_text(encoding="utf-8"))]
