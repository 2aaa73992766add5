"""From a dataset's files to the state of each case at each position, whatever their layout."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis_lib.arrays import Codes
from analysis_lib.data.codebook import Codebook
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.sequences.case_sheet import (
    CaseSheet,
    StateFile,
    by_case,
    join,
    with_channel,
)
from analysis_lib.data.sequences.episodes import lay_out
from analysis_lib.data.sequences.events import StateColumn, read_events
from analysis_lib.data.sequences.periods import MOST_POSITIONS
from analysis_lib.data.sequences.states import EMPTY, StateGrid, encode_states
from analysis_lib.data.sequences.strings import read_strings
from analysis_lib.data.sequences.timeline import Timeline
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError
from analysis_lib.reading.codebook import channel_prefix
from analysis_lib.reading.sources import Sources
from analysis_lib.settings.base import spelt
from analysis_lib.settings.dataset import Reading
from analysis_lib.settings.sequences import Channel, SequenceReading

_WITHOUT = {
    "start": "If spells have only a duration, set start: false.",
    "end": "If each spell lasts until the next, set end: false; or name a column as duration.",
}


class Grids(NamedTuple):
    """The states of each channel, by case and position."""

    channels: list[StateGrid]
    settled: dict[str, Any]
    """What the times decided, as settings."""
    notes: list[str]


def read_rows(sources: Sources, path: str, settings: SequenceReading) -> Sheet:
    """Return the table that has one row per case: ids, weights and covariates."""
    id_column, times = settings.id or "id", settings.time_columns()

    def expected(own: Channel) -> Any:
        return [id_column, *times.values()] if times else own.columns

    here = next(own for own in settings.strands() if not own.path)
    source = sources.sheet(path, expected(here), settings)
    if not (times or settings.join or settings.channel_paths()):
        return source
    if not times:
        source.ids(id_column)  # refuses a repeated id
    cases = by_case(source, id_column)
    for name, own in (settings.channels or {}).items():
        if own.path:
            plain = Reading(**settings.plain("decimal", "encoding", "timezone"))
            file = _for_channel(sources, name).sheet(own.path, expected(own), plain, "channels")
            cases = with_channel(cases, name, file, has_one_row_each=not times)
    if second := settings.join:
        their_id = second.id or id_column
        cases = join(cases, sources.sheet(second.path, [their_id], settings, "join"), their_id)
    return cases


def _for_channel(sources: Sources, name: str) -> Sources:
    prefix = channel_prefix(name)
    own = {x.removeprefix(prefix): y for x, y in sources.codebook.items() if x.startswith(prefix)}
    return replace(sources, codebook=own)


def state_files(sheet: Sheet, settings: SequenceReading) -> list[StateFile]:
    """Return the file of each channel."""
    if not isinstance(sheet, CaseSheet):
        return [StateFile(sheet, np.arange(len(sheet)))] * len(settings.strands())
    main = StateFile(sheet.source, sheet.case_index.of_row)
    return [sheet.channel_files.get(name, main) for name in settings.channels or [""]]


def state_columns(file: Sheet, own: Channel) -> list[str]:
    if own.columns:
        return file.select(spelt(own.columns), "columns")
    return [file.find(own.state, "state")]


def channel_codebook(sheet: Sheet, settings: SequenceReading) -> Codebook:
    """Return what the channels' own files say of their states' columns."""
    files, channels = getattr(sheet, "channel_files", {}), settings.channels or {}
    return Codebook(
        (channel_prefix(name) + column, file.codebook[column])
        for name, (file, _) in files.items()
        for column in state_columns(file, channels[name])
    )


def read_grids(sheet: Sheet, settings: SequenceReading) -> Grids:
    """Read the states of the cases that `read_rows` returned."""
    files = state_files(sheet, settings)
    if settings.time_columns():
        assert isinstance(sheet, CaseSheet)
        return _from_rows(sheet, files, settings)
    read, grids = _from_strings if settings.layout == "strings" else _from_columns, []
    for file, own in zip(files, settings.strands(), strict=True):
        grid = read(file.sheet, own, settings)
        if own.path:
            codes = np.full((len(sheet), len(grid.positions)), EMPTY, np.int16)
            codes[file.case_of_row] = grid.codes
            grid = grid._replace(codes=codes)
        grids.append(grid)
    return Grids(_equally_long(grids) if settings.layout == "strings" else grids, {}, [])


def _encoded(
    file: Sheet, columns: list[str], own: Channel, settings: SequenceReading
) -> tuple[Codes, list[str]]:
    missing = settings.missing.codes
    cells = file.as_declared(columns, [*(own.states or ()), *own.recode, *missing])
    if own.path:
        cells = _named_after(cells, file)
    return encode_states(cells, own.states, missing, own.recode)


def _named_after(cells: Any, file: Sheet) -> Any:
    """Have messages say which file a row is in."""
    return cells.set_axis(cells.index.astype(str) + f" of {file.name}")


def _from_columns(file: Sheet, own: Channel, settings: SequenceReading) -> StateGrid:
    if len(columns := state_columns(file, own)) > MOST_POSITIONS:
        raise InputError(
            f"These are {len(columns):,} columns, and {MOST_POSITIONS:,} positions is the limit. "
            "Count in longer periods.",
            "columns",
        )
    return StateGrid(*_encoded(file, columns, own, settings), columns, [])


def _from_strings(file: Sheet, own: Channel, settings: SequenceReading) -> StateGrid:
    if len(columns := state_columns(file, own)) > 1:
        raise InputError("Strings stand in one column. Name only that one.", "columns")
    texts = file.text(columns[0], "columns")
    coding = own.states, settings.missing.codes, own.recode
    texts = _named_after(texts, file) if own.path else texts
    return read_strings(texts, *coding, **settings.plain("separator", "positions"))


def _equally_long(grids: list[StateGrid]) -> list[StateGrid]:
    positions = max((grid.positions for grid in grids), key=len)

    def widened(grid: StateGrid) -> StateGrid:
        more = [(0, 0), (0, len(positions) - len(grid.positions))]
        codes = np.pad(grid.codes, more, constant_values=EMPTY)
        return grid._replace(codes=codes, positions=positions)

    return list(map(widened, grids))


def _from_rows(cases: CaseSheet, files: list[StateFile], settings: SequenceReading) -> Grids:
    """Read several rows a case. Further files go below the first, empty in the other channels."""
    stack = [StateFile(cases.source, cases.case_index.of_row), *cases.channel_files.values()]
    case_index = cases.case_index
    times = {key: _times(stack, name, key) for key, name in settings.time_columns().items()}
    if len(stack) > 1:
        case_index = replace(case_index, of_row=np.concatenate([x.case_of_row for x in stack]))
    if settings.origin:
        times["origin"] = cases.text(settings.origin, "origin")
    columns = []
    for (file, _), own in zip(files, settings.strands(), strict=True):
        codes, states = _encoded(file, state_columns(file, own), own, settings)
        parts = [codes[:, 0] if x is file else np.full(len(x), EMPTY, np.int16) for x, _ in stack]
        columns.append(StateColumn(np.concatenate(parts), states, own.priority))
    options = settings.plain("date_order", "positions", "day_start")
    if settings.layout == "events":
        return Grids(*read_events(case_index, times["time"], columns, **options))
    stated = np.any([column.codes != EMPTY for column in columns], axis=0)
    options |= settings.plain("unit", "end_included")
    timeline = Timeline.read(case_index, times, stated, **options)
    grids = [lay_out(timeline, *column) for column in columns]
    return Grids(grids, timeline.settled | {"positions": timeline.window}, timeline.notes)


def _times(stack: list[StateFile], name: str, key: str) -> pd.Series:
    try:
        first, *others = [file.text(name, key) for file, _ in stack]
    except InputError as error:
        if name != key or key not in _WITHOUT or find_label(name, stack[0].sheet.header):
            raise
        raise InputError(f"{error} {_WITHOUT[key]}", key) from None
    if not others:
        return first
    named = [_named_after(x, file) for x, (file, _) in zip(others, stack[1:], strict=True)]
    return pd.concat([x.astype(str) for x in (first, *named)]).rename(first.name)
