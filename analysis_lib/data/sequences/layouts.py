"""DataFrames of spells and of channels, read for the constructors of `Sequences`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.arrays import Codes
from analysis_lib.data.cases import Cases, WeightType
from analysis_lib.data.frames import aligned, labelled
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.episodes import lay_out
from analysis_lib.data.sequences.states import EMPTY, StateGrid, encode_states
from analysis_lib.data.sequences.timeline import Timeline
from analysis_lib.data.tables.table import as_frame
from analysis_lib.errors import InputError, suggestion


def read_spells(
    frame: pd.DataFrame,
    names: Mapping[str, Any],
    weights: str | None,
    encode: Callable[[pd.DataFrame], tuple[Codes, list[str]]],
    priority: Iterable[object],
    timing: tuple[Any, ...],
) -> tuple[StateGrid, pd.Index, pd.Series | None]:
    """Return the states, first rows and weights of the cases.

    `names` gives the column for each role, and `timing` the options of `Timeline.read`.
    """

    def column(name: str) -> pd.Series:
        if name not in frame.columns:
            known = map(str, frame.columns)
            raise InputError(f'There is no column "{name}". {suggestion(name, known)}')
        return frame[name]

    if not isinstance(weights, str | None):
        raise InputError("Give the weights as the name of a column.", "weights")
    case_index = CaseIndex.from_ids(column(names["id"]))
    times = {"start": column(names["start"]), "end": column(names["end"])}
    if names["start"] == names["end"]:
        times = {"time": column(names["start"])}
    if names["origin"]:
        times["origin"] = case_index.constant(column(names["origin"]), "origin")
    codes, states = encode(column(names["state"]).to_frame())
    timeline = Timeline.read(case_index, times, codes[:, 0] != EMPTY, *timing)
    by_case = case_index.constant(column(weights), "weights") if weights else None
    return lay_out(timeline, codes[:, 0], states, priority), case_index.ids.index, by_case


def read_channel(channel: Any, index: Any, name: str) -> StateGrid:
    """Return the rows of `Sequences`, or of anything that makes a DataFrame, on an index."""
    if isinstance(getattr(channel, "cases", None), Cases) and hasattr(channel, "alphabet"):
        codes = channel.codes[_in_order(channel.cases.of_row, channel.cases, index, name)]
        return StateGrid(codes, list(channel.alphabet), list(channel.positions), [])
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
