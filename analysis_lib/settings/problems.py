"""All that is wrong with a study, gathered so that the user can mend it in one go."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from analysis_lib.errors import InputError

Place = tuple[str | int, ...]


class Located(dict[str, Any]):
    """A mapping that knows its place in the config."""

    place: Place = ()


def located(value: Any, place: Place = ()) -> Any:
    """Copy settings that were given in Python into the plain values that YAML would give."""
    if hasattr(value, "columns"):  # a frame of costs
        value = value.to_dict("index")
    if isinstance(value, Mapping):
        mapping = Located({str(key): located(x, (*place, str(key))) for key, x in value.items()})
        mapping.place = place
        return mapping
    if isinstance(value, str | PurePath):
        return str(value)
    if isinstance(value, Iterable):
        return [located(each, (*place, at)) for at, each in enumerate(value)]
    return value.item() if hasattr(value, "item") else value


class StudyError(InputError):
    """The problems of a study, worded for the terminal."""


@dataclass
class Problems:
    """The problems found so far, each at a place in the config."""

    file: str
    root: Place = ()
    """The part of every place that the user did not write."""
    lines: dict[Place, int] = field(default_factory=dict)
    found: list[tuple[Place, str]] = field(default_factory=list)
    scope: Place = ()
    """Where the places that are given start from."""

    def within(self, *place: str | int) -> "Problems":
        """Return a view that notes its problems here, below a place."""
        return replace(self, scope=(*self.scope, *place))

    def add(self, place: Place, message: str) -> None:
        if (entry := ((*self.scope, *place), message)) not in self.found:
            self.found.append(entry)

    def any_within(self, key: str) -> bool:
        place = (*self.scope, key)
        return any(where[: len(place)] == place for where, _ in self.found)

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Note a refusal under `place` and the key that it blames, and carry on."""
        try:
            yield
        except InputError as error:
            self.add((*place, error.key) if error.key else place, str(error))

    def raise_any(self) -> None:
        if not self.found:
            return
        count = f"{len(self.found)} problem{'s' * (len(self.found) > 1)}"
        entries = sorted(self.found, key=lambda entry: self._line(entry[0]))
        messages = [f"{self._where(place)}\n  {message}" for place, message in entries]
        raise StudyError("\n\n".join([f"{self.file} has {count}; nothing was run.", *messages]))

    def _line(self, place: Place) -> int:
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)

    def _where(self, place: Place) -> str:
        keys = place[len(self.root) :] if place[: len(self.root)] == self.root else place
        path = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in keys)
        line = f", line {self._line(place)}" if self.lines else ""
        return self.file + line + (f": {path[1:]}" if keys else "")
