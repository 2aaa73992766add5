"""All that is wrong with a study, gathered so that the user can mend it in one go."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from analysis_lib.errors import InputError

Place = tuple[str | int, ...]


class StudyError(InputError):
    """The problems of a study, worded for the terminal."""


@dataclass
class Problems:
    """The problems found so far, each at a place in the config."""

    file: str
    lines: dict[Place, int] = field(default_factory=dict)
    found: list[tuple[Place, str]] = field(default_factory=list)

    def add(self, place: Place, message: str) -> None:
        if (place, message) not in self.found:
            self.found.append((place, message))

    def any_within(self, place: Place) -> bool:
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
        path = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in place)
        return f"{self.file}, line {self._line(place)}" + (f": {path[1:]}" if place else "")
