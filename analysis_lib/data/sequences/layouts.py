"""DataFrames of spells and of channels, read for the constructors of `Sequences`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.arrays import Codes
from analysis_lib.data.cases import Cases
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.episodes import lay_out
from analysis_lib.data.sequences.states import EMPTY, StateGrid, encode_states
from analysis_lib.data.sequences.timeline import Timeline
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


def read_channel(channel: Any) -> StateGrid:
    """Return the rows of `Sequences`, or of anything that makes a DataFrame."""
    if isinstance(getattr(channel, "cases", None), Cases):
        codes = channel.codes[channel.cases.of_row]
        return StateGrid(codes, list(channel.alphabet), list(channel.positions), [])
    frame = pd.DataFrame(channel)
    return StateGrid(*encode_states(frame, None), list(map(str, frame.columns)), [])


def common_weighting(channels: Iterable[Cases]) -> Cases | None:
    """Return the cases of a channel with weights, if there is one; all such must agree."""
    weighted = [cases for cases in channels if (cases.row_weights != 1).any()]
    if not all(np.array_equal(x.row_weights, weighted[0].row_weights) for x in weighted):
        raise InputError("The channels' weights differ. Give one set.", "weights")
    return weighted[0] if weighted else None
