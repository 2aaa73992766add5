"""DataFrames of spells, of events and of channels, read for the constructors of `Sequences`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis_lib.arrays import Codes
from analysis_lib.data.cases import Cases, WeightType
from analysis_lib.data.frames import aligned, labelled
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.episodes import lay_out
from analysis_lib.data.sequences.events import StateColumn, read_events
from analysis_lib.data.sequences.states import EMPTY, StateGrid, encode_states
from analysis_lib.data.sequences.timeline import Timeline
from analysis_lib.data.tables.table import as_frame
from analysis_lib.errors import InputError, suggestion


@dataclass(frozen=True, eq=False)
class StackedFrame:
    """A frame with several rows for each case."""

    frame: pd.DataFrame
    case_index: CaseIndex

    @classmethod
    def of(cls, frame: Any, id_column: str) -> Self:
        frame = as_frame(frame, "frame")
        return cls(frame, CaseIndex.from_ids(_column(frame, id_column)))

    def column(self, name: str) -> pd.Series:
        return _column(self.frame, name)

    @property
    def firsts(self) -> pd.Index:
        """The first row of each case."""
        return self.case_index.ids.index

    def weights(self, name: str | None) -> pd.Series | None:
        if not isinstance(name, str | None):
            raise InputError("Give the weights as the name of a column.", "weights")
        return self.case_index.constant(self.column(name), "weights") if name else None

    def spells(
        self,
        names: dict[str, str],
        origin: str | None,
        encoded: tuple[Codes, list[str]],
        priority: Iterable[object],
        timing: tuple[Any, ...],
    ) -> StateGrid:
        """`names` are the columns of times, and `timing` holds the options of `Timeline.read`."""
        times = {key: self.column(name) for key, name in names.items()}
        if origin:
            times["origin"] = self.case_index.constant(self.column(origin), "origin")
        codes, states = encoded[0][:, 0], encoded[1]
        timeline = Timeline.read(self.case_index, times, codes != EMPTY, *timing)
        return lay_out(timeline, codes, states, priority)

    def events(
        self,
        time: str,
        encoded: tuple[Codes, list[str]],
        priority: Iterable[object],
        timing: tuple[Any, ...],
    ) -> StateGrid:
        """`timing` holds the options of `read_events`."""
        events = StateColumn(encoded[0][:, 0], encoded[1], priority)
        return read_events(self.case_index, self.column(time), [events], *timing).grids[0]


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        raise InputError(
            f'There is no column "{name}". {suggestion(name, map(str, frame.columns))}'
        )
    return frame[name]


def read_channel(channel: Any, index: Any, name: str) -> StateGrid:
    """Return the rows of `Sequences`, or of anything that makes a DataFrame, on an index."""
    if isinstance(getattr(channel, "cases", None), Cases) and hasattr(channel, "alphabet"):
        codes = channel.codes[_in_order(channel.cases.of_row, channel.cases, index, name)]
        return StateGrid(
            codes, list(channel.alphabet), list(channel.positions), [], channel.counting
        )
    frame = as_frame(aligned(channel, index, name), name)
    return StateGrid(*encode_states(frame, None), list(map(str, frame.columns)), [])


def common_weighting(channels: Mapping[str, Cases], index: Any) -> tuple[Any, WeightType | None]:
    """Return the weights that some channels carry, and their type; all such must agree."""
    weighted = [
        (_in_order(cases.row_weights, cases, index, name), cases.weight_type)
        for name, cases in channels.items()
        if (cases.row_weights != 1).any()
    ]
    if not all(np.array_equal(weights, weighted[0][0]) for weights, _ in weighted):
        raise InputError("The channels' weights differ. Give one set.", "weights")
    return weighted[0] if weighted else (None, None)


def _in_order(values: Any, cases: Cases, index: Any, name: str) -> Any:
    return np.asarray(aligned(labelled(values, cases.row_index), index, name))
