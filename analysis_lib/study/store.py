"""Files of work: the library's values as JSON and arrays, with nothing pickled."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from importlib import import_module
from inspect import isfunction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_PACKAGE = __name__.partition(".")[0]
_PLAIN = {str, int, float, bool, type(None)}


@dataclass(frozen=True)
class Stored:
    """Stands for the value in another file, which may be yet to make."""

    path: str
    """Within the folder of results."""
    made_by: str = ""
    """The job that decides its content, where the path does not say."""


class Recipe(NamedTuple):
    """All that a job does."""

    stage: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class Outline:
    """A value taken apart. Any object in `elsewhere`, by its id, is referred to and not held."""

    def __init__(self, value: Any, elsewhere: Mapping[int, Stored], is_telling: bool = True):
        self._elsewhere, self._root = elsewhere, value
        self._digest = hashlib.sha256()
        self._arrays: dict[str, Any] = {}
        self.inputs: dict[str, None] = {}
        self._text = json.dumps(self._of(value, is_telling)).encode()

    def digest(self, code: str) -> str:
        """Return a short digest of the value, and of the code that made it."""
        return hashlib.sha256(self._digest.digest() + code.encode()).hexdigest()[:16]

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, outline=np.frombuffer(self._text, np.uint8), **self._arrays)

    def _of(self, item: Any, is_telling: bool) -> Any:
        """What is not telling, such as a cached property, stays out of the digest."""
        if item is not self._root:
            item = self._elsewhere.get(id(item), item)
        tag, head, inner, untold = _taken_apart(item)
        if tag in ("array", "bytes"):
            array = np.frombuffer(item, np.uint8) if tag == "bytes" else item
            self._arrays[name := str(len(self._arrays))] = array
            if is_telling:
                self._digest.update(f"{array.dtype}{array.shape}{array.flags.fnc}".encode())
                self._digest.update(array.ravel("A").view(np.uint8).data)
            return [tag, name]
        if tag == "stored":
            self.inputs[item.path] = None
        if is_telling:
            self._digest.update(repr((tag, head, len(inner))).encode())
        parts = [self._of(each, is_telling) for each in inner]
        return [tag, head, parts, {name: self._of(x, False) for name, x in untold.items()}]


def _taken_apart(item: Any) -> tuple[str, Any, list[Any], dict[str, Any]]:
    """Return a value's tag, its plain content, its parts, and the attributes that tell nothing."""
    home = [type(item).__module__, type(item).__name__]
    if isinstance(item, np.ndarray | bytes):
        return "bytes" if isinstance(item, bytes) else "array", None, [], {}
    if isinstance(item, Stored):
        return "stored", [item.path, item.made_by], [], {}
    if is_dataclass(item):
        # A wide table has thousands of these, whose fields are mostly empty by default.
        empty = {
            x.name for x in fields(item) if getattr(item, x.name) is x.default and not x.default
        }
        names = [each.name for each in fields(item) if each.compare and each.name not in empty]
        untold = {name: value for name, value in vars(item).items() if name not in {*names, *empty}}
        return "dataclass", [*home, names], [getattr(item, name) for name in names], untold
    if hasattr(item, "model_dump"):
        return "model", [*home, item.model_dump(by_alias=True, exclude_unset=True)], [], {}
    if isfunction(item):
        return "function", [item.__module__, item.__name__], [], {}
    if isinstance(item, dict):
        return "dict", None, [*item.keys(), *item.values()], {}
    if type(item) is list and _PLAIN.issuperset(map(type, item)):  # a row of a table, say
        return "plain", item, [], {}
    if isinstance(item, list | tuple):
        tag = "record" if hasattr(item, "_fields") else type(item).__name__
        return tag, home if tag == "record" else None, list(item), {}
    if hasattr(item, "get_indexer"):  # a pandas index: a study knows its rows by their place
        item = None
    return "plain", item.item() if isinstance(item, np.generic) else item, [], {}


def save(path: Path, value: Any) -> None:
    """Write a value. A bare array, such as a matrix of distances, is later mapped into memory."""
    if isinstance(value, np.ndarray):
        with path.open("wb") as file:
            np.save(file, value)
    else:
        Outline(value, {}, is_telling=False).save(path)


def load(output: Path, path: str) -> Any:
    """Read a file of a folder of results, with all those that it refers to."""

    @cache
    def read(path: str) -> Any:
        if path.endswith(".json"):
            return json.loads((output / path).read_bytes())
        if isinstance(arrays := np.load(output / path, mmap_mode="r"), np.ndarray):
            return arrays
        with arrays:
            return _restored(json.loads(arrays["outline"].tobytes()), arrays, read)

    try:
        return read(path)
    finally:
        read.cache_clear()


def _restored(outline: list[Any], arrays: Any, read: Callable[[str], Any]) -> Any:
    if outline[0] == "plain":
        return outline[1]
    tag, head, *more = outline
    if not more:
        return arrays[head].tobytes() if tag == "bytes" else arrays[head]
    parts = [_restored(each, arrays, read) for each in more[0]]
    match tag:
        case "stored":
            return read(head[0])
        case "dataclass":
            made = _named(*head[:2])(**dict(zip(head[2], parts, strict=True)))
            vars(made).update({name: _restored(x, arrays, read) for name, x in more[1].items()})
            return made
        case "model":
            return _named(*head[:2]).model_validate(head[2])
        case "function":
            return _named(*head)
        case "record":
            return _named(*head)(*parts)
        case "dict":
            return dict(zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=True))
    return tuple(parts) if tag == "tuple" else parts if tag == "list" else head


@cache
def _named(module: str, name: str) -> Any:
    found = getattr(import_module(module), name) if module.startswith(f"{_PACKAGE}.") else None
    if getattr(found, "__module__", None) != module:
        raise ValueError(f"{module}.{name} is not Typologia's own.")
    return found
