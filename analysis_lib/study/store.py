"""Files of work: the library's values as a line of JSON and then its arrays. Nothing is pickled."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from importlib import import_module
from inspect import isfunction
from io import BufferedReader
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
        self._arrays: list[Any] = []
        self._records: list[Any] = []  # kept alive, so that no other value takes the id of one
        self._places: dict[int, int] = {}
        self.inputs: dict[str, None] = {}
        self._text = json.dumps(self._of(value, is_telling)).encode()

    def digest(self, code: str) -> str:
        """Return a short digest of the value, and of the code that made it."""
        return hashlib.sha256(self._digest.digest() + code.encode()).hexdigest()[:16]

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines([self._text, b"\n"])
            file.writelines(map(_content, self._arrays))

    def _of(self, item: Any, is_telling: bool) -> Any:
        """What is not telling, such as a cached property, stays out of the digest."""
        if item is not self._root:
            item = self._elsewhere.get(id(item), item)
        if id(item) in self._places and not is_telling:  # as the coding that all mixtures share
            return ["again", self._places[id(item)]]
        tag, head, inner, untold = _taken_apart(item)
        if tag in ("array", "bytes"):
            array = np.frombuffer(item, np.uint8) if tag == "bytes" else item
            self._arrays.append(array)
            form = [array.shape, array.dtype.str, "F" if array.flags.fnc else "C"]
            if is_telling:
                self._digest.update(repr(form).encode())
                self._digest.update(_content(array))
            return [tag, form]
        if tag == "stored":
            self.inputs[item.path] = None
        if is_telling:
            self._digest.update(repr((tag, head, len(inner))).encode())
        if tag == "plain":
            return [tag, head]
        parts = [self._of(each, is_telling) for each in inner]
        attributes = {name: self._of(x, False) for name, x in untold.items()}
        if tag == "dataclass":
            self._places[id(item)] = len(self._records)
            self._records.append(item)
        return [tag, head, parts, attributes]


def _content(array: Any) -> Any:
    return array.ravel("A").view(np.uint8).data


def _taken_apart(item: Any) -> tuple[str, Any, list[Any], dict[str, Any]]:
    """Return a value's tag, its plain content, its parts, and the attributes that tell nothing."""
    if type(item) in _PLAIN or (type(item) is list and _PLAIN.issuperset(map(type, item))):
        return "plain", item, [], {}  # a row of a table is taken whole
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
        with (output / path).open("rb") as file:
            if file.peek(1).startswith(b"["):
                return _restored(json.loads(file.readline()), _Source(file, read, []))
        return np.load(output / path, mmap_mode="r")

    try:
        return read(path)
    finally:
        read.cache_clear()


class _Source(NamedTuple):
    file: BufferedReader
    read: Callable[[str], Any]
    records: list[Any]
    """The dataclasses that have been restored so far."""


def _restored(outline: list[Any], source: _Source) -> Any:
    """Put a value together, in the order in which it was taken apart."""
    tag, head, *more = outline
    if tag == "plain":
        return head
    if tag == "again":
        return source.records[head]
    if tag in ("array", "bytes"):
        if source.file.readinto(_content(array := np.empty(*head))) < array.nbytes:
            raise EOFError(f"{source.file.name} is cut short. Delete it, and run again.")
        return array.tobytes() if tag == "bytes" else array
    parts = [_restored(each, source) for each in more[0]]
    match tag:
        case "stored":
            return source.read(head[0])
        case "dataclass":
            made = _named(*head[:2])(**dict(zip(head[2], parts, strict=True)))
            vars(made).update({name: _restored(x, source) for name, x in more[1].items()})
            source.records.append(made)
            return made
        case "model":
            return _named(*head[:2]).model_validate(head[2])
        case "function":
            return _named(*head)
        case "record":
            return _named(*head)(*parts)
        case "dict":
            return dict(zip(parts[: len(parts) // 2], parts[len(parts) // 2 :], strict=True))
    return tuple(parts) if tag == "tuple" else parts


@cache
def _named(module: str, name: str) -> Any:
    found = getattr(import_module(module), name) if module.startswith(f"{_PACKAGE}.") else None
    if getattr(found, "__module__", None) != module:
        raise ValueError(f"{module}.{name} is not Typologia's own.")
    return found
