"""Intermediate files: the library's dataclasses as JSON and arrays, with nothing pickled."""

import json
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

_PACKAGE = __name__.partition(".")[0]


def save(path: Path | str, value: Any) -> None:
    """Write dataclasses, arrays, dicts with text keys, lists, tuples and scalars to one file."""
    arrays: dict[str, Any] = {}

    def outline(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            arrays[name := str(len(arrays))] = item
            return {"array": name}
        if hasattr(item, "get_indexer"):
            return None  # a pandas index only labels results for callers in Python
        if is_dataclass(item):
            values = {each.name: outline(getattr(item, each.name)) for each in fields(item)}
            home = type(item).__module__.removeprefix(_PACKAGE)
            known = {name: outline(x) for name, x in vars(item).items() if name not in values}
            return {"class": [home, type(item).__name__], "fields": values, "known": known}
        if isinstance(item, dict):
            return {"dict": {key: outline(each) for key, each in item.items()}}
        if isinstance(item, tuple):
            return {"tuple": [outline(each) for each in item]}
        if isinstance(item, list):
            return [outline(each) for each in item]
        return item.item() if isinstance(item, np.generic) else item

    text = json.dumps(outline(value))
    with Path(path).open("wb") as file:
        np.savez(file, outline=np.frombuffer(text.encode(), np.uint8), **arrays)


def load(path: Path | str) -> Any:
    """Read what `save` wrote."""

    def restore(item: Any) -> Any:
        match item:
            case {"array": name}:
                return arrays[name]
            case {"class": [home, name], "fields": values, "known": known}:
                made = getattr(import_module(_PACKAGE + home), name)(**restore({"dict": values}))
                vars(made).update(restore({"dict": known}))  # cached properties
                return made
            case {"dict": values}:
                return {key: restore(each) for key, each in values.items()}
            case {"tuple": values}:
                return tuple(restore(values))
            case list():
                return [restore(each) for each in item]
        return item

    with np.load(path, allow_pickle=False) as arrays:
        return restore(json.loads(arrays["outline"].tobytes()))
