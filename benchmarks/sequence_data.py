"""The same sequences for us and for the peers, made only when a race wants them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import analysis_lib as al
from analysis_lib.data.simulated.careers import CAREER_STATES
from benchmarks.careers import careers
from benchmarks.shapes import Shape
from benchmarks.workers import Peer

_SCRIPTS = {"TraMineR": "traminer_sequences.R", "Sequenzo": "sequenzo_sequences.py"}
BOTH, TRAMINER, SEQUENZO = tuple(_SCRIPTS), ("TraMineR",), ("Sequenzo",)


@dataclass(frozen=True)
class SequenceData:
    source: Shape | int
    """A shape, or a number of careers."""
    folder: Path

    @cached_property
    def _made(self) -> tuple[Any, Path, list[str]]:
        if isinstance(self.source, Shape):
            return self.source.frame, self.source.file(self.folder), self.source.alphabet
        return *careers(self.source, self.folder)[:2], list(CAREER_STATES)

    @property
    def frame(self) -> Any:
        return self._made[0]

    @property
    def alphabet(self) -> list[str]:
        return self._made[2]

    @cached_property
    def cells(self) -> Any:
        return self.frame.filter(regex=r"^[mp]\d+$")

    @cached_property
    def sequences(self) -> Any:
        return al.Sequences.from_wide(self.cells, self.frame.weight, self.alphabet)

    @property
    def for_peers(self) -> dict[str, Any]:
        return {"path": self._made[1], "columns": list(self.cells), "alphabet": self.alphabet}

    def able(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Keep to TraMineR if lengths differ: Sequenzo takes the time after an end for a state."""
        return TRAMINER if self.cells.isna().any(axis=None) else names

    def peers(self, names: tuple[str, ...], task: str, **arguments: Any) -> list[Peer]:
        return [Peer(x, _SCRIPTS[x], task, {"data": self.for_peers} | arguments) for x in names]
