"""From a dataset's files to its sequences, whatever their layout."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import TIE, Codes, Flags
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.sequences.case_sheet import CaseSheet, by_case, join
from analysis_lib.data.sequences.channels import ChannelCodes, combine_channels
from analysis_lib.data.sequences.episodes import lay_out
from analysis_lib.data.sequences.events import StateColumn, read_events
from analysis_lib.data.sequences.periods import MOST_POSITIONS
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import (
    EMPTY,
    StateGrid,
    UndeclaredStates,
    declared_states,
    encode_states,
    settle_empty_cells,
)
from analysis_lib.data.sequences.strings import read_strings
from analysis_lib.data.sequences.timeline import Timeline
from analysis_lib.data.sequences.unobserved import (
    Imputed,
    completed,
    marked,
    share_observed,
    with_holes,
)
from analysis_lib.data.text import as_label
from analysis_lib.errors import InputError, listing
from analysis_lib.reading.attributes import read_weights
from analysis_lib.reading.sources import Sources
from analysis_lib.settings.base import spelt
from analysis_lib.settings.sequences import Channel, SequenceReading, Strand

_FEW_CASES = 20


class _Read(NamedTuple):
    """The states of each channel, by case and position."""

    grids: list[StateGrid]
    settled: dict[str, Any]
    """What the times decided, as settings."""
    notes: list[str]


def read_rows(sources: Sources, path: str, settings: SequenceReading) -> Sheet:
    """Return the table that has one row per case: ids, weights and covariates."""
    id_column, times = settings.id or "id", settings.time_columns()
    named = [id_column, *times.values()] if times else settings.strands()[0].columns
    source = sources.sheet(path, named, settings)
    if not (second := settings.join):
        return by_case(source, id_column) if times else source
    if not times:
        source.ids(id_column)  # refuses a repeated id
    their_id = second.id or id_column
    other = sources.sheet(second.path, [their_id], settings, "join")
    return join(by_case(source, id_column), other, their_id)


def read_sequences(sheet: Sheet, settings: SequenceReading) -> Dataset:
    """Read one sequence per row of `read_rows`, and fill in the states that were not observed."""
    dataset = _as_observed(sheet, settings)
    sequences, imputed = completed(dataset.data, settings.rules())
    notes = dataset.notes + (_dropouts(imputed) if imputed else [])
    return replace(dataset, data=sequences, notes=notes, imputed=imputed)


def _as_observed(sheet: Sheet, settings: SequenceReading, end: int | None = None) -> Dataset:
    """Leave out the rows that hold no state, or too few. New cases have their study's `end`."""
    read, rules = _grids(sheet, settings), settings.rules()
    grids, notes = read.grids, [*read.notes, *_doubts(sheet, read.grids[0], settings)]
    channels: tuple[ChannelCodes, ...] = ()
    if names := settings.channels:
        by_name = dict(zip(names, grids, strict=True))
        encoded = {name: (grid.codes, tuple(grid.states)) for name, grid in by_name.items()}
        codes, states, channels = combine_channels(encoded, **rules)
        notes += [f"{name}: {note}" for name, grid in by_name.items() for note in grid.notes]
    else:
        states = grids[0].states
        codes = settle_empty_cells(grids[0].codes, len(states), **rules)
        notes += grids[0].notes
    used = (codes != EMPTY).any(axis=1)
    if not used.any():
        key = "state" if settings.time_columns() else "columns"
        advice = f"Check the key {key}{', and positions' if settings.positions else ''}."
        raise InputError(f"No row of {sheet.name} holds a state. {advice}", key)

    def pooled(weights: Any = None) -> Sequences:
        given = codes[used], states, grids[0].positions, weights, settings.weight_type
        return replace(Sequences.from_codes(*given), channels=channels, counting=grids[0].counting)

    left_out = {"no state observed": np.flatnonzero(~used)}
    if least := settings.missing.least_observed:
        shares = share_observed(marked(found := pooled(), rules, end))[found.cases.of_row]
        brief = np.flatnonzero(used)[shares < least * (1 - TIE)]
        left_out[f"observed for less than {100 * least:g}% of the time"], used[brief] = brief, False
        if not used.any():
            raise InputError(
                f"No case was observed for {100 * least:g}% of the time; the most is "
                f"{shares.max():.0%}. Lower least_observed.",
                "missing",
            )
    left_out = {reason: rows for reason, rows in left_out.items() if len(rows)}
    sequences, notes = pooled(read_weights(sheet, settings, used)), notes + _unobserved(grids)
    return Dataset(sequences, len(sheet), left_out, notes, _decided(read, settings))


def _doubts(sheet: Sheet, grid: StateGrid, settings: SequenceReading) -> Iterator[str]:
    """Point out a second header that was read as a case, and weights that are going unused."""
    own = np.setdiff1d(grid.codes[0], [EMPTY])
    others = (np.isin(column[1:], own).any() for column in grid.codes.T)
    if len(grid.codes) > _FEW_CASES and len(own) and not any(others):
        yield (
            f"No other case has the states of row {sheet.stored.index[0]}: "
            f"{listing(np.take(grid.states, own), most=3)}. If it holds titles or units, delete it."
        )
    if sheet.stslist and sheet.stslist.weights and not settings.weights:
        yield f"The TraMineR object has weights. To use them, set weights: {sheet.stslist.weights}."


def _dropouts(imputed: Imputed) -> list[str]:
    if not (count := int(imputed.dropped_out.sum())):
        return []
    return [
        f"{count:,} of the sequences stop{'s' * (count == 1)} early. They count as dropouts, whose "
        "later states are filled in. If they really end there, set missing: {right: delete}."
    ]


def read_new_sequences(sheet: Sheet, settings: SequenceReading, end: int) -> tuple[Dataset, Flags]:
    """Count a state that the settings lack as an empty cell, and flag the cases that hold one."""
    settings, unseen = settings.model_copy(deep=True), np.zeros(len(sheet), bool)
    while True:
        try:
            dataset = _as_observed(sheet, settings, end)
            sequences = with_holes(dataset.data, settings.rules(), end)
            return replace(dataset, data=sequences), unseen[dataset.used]
        except UndeclaredStates as error:
            strands = settings.channels.values() if settings.channels else [settings]
            alike = [own for own in strands if list(own.states or ()) == error.states]
            if not (open_ := [own for own in alike if error.values - own.recode.keys()]):
                raise
            open_[0].recode |= dict.fromkeys(error.values)
            unseen |= _cases_holding(sheet, settings, open_[0], error.values)


def _cases_holding(
    sheet: Sheet, settings: SequenceReading, strand: Strand, values: set[str]
) -> Flags:
    source = sheet.source if isinstance(sheet, CaseSheet) else sheet
    dividers = f"[(),;]|{re.escape(settings.separator)}" if settings.layout == "strings" else None

    def holds(text: str) -> bool:
        parts = re.split(dividers, text) if dividers else [text]
        return not values.isdisjoint(map(as_label, parts))

    rows = np.zeros(len(source), bool)
    for name in source.select(spelt(strand.columns) or [strand.state], "columns"):
        cells = source.cells[name]
        rows |= cells.isin(list(filter(holds, cells.unique()))).to_numpy()
    return np.bincount(sheet.case_index.of_row, rows) > 0 if isinstance(sheet, CaseSheet) else rows


def _decided(read: _Read, settings: SequenceReading) -> dict[str, Any]:
    """Spell out what the data decided, so that any other rows are read just as these are."""
    grids, fixed = read.grids, {"time": settings.time_columns().get("time", "time")} | read.settled
    if settings.layout != "wide":
        fixed.setdefault("positions", {"from": grids[0].positions[0], "to": grids[0].positions[-1]})
    own = [{"states": grid.states} for grid in grids]
    if settings.layout == "wide":
        own = [{"states": grid.states, "columns": grid.positions} for grid in grids]
    if not (channels := settings.plain("channels")["channels"]):
        return fixed | own[0]
    pairs = zip(channels.items(), own, strict=True)
    return fixed | {"channels": {name: given | more for (name, given), more in pairs}}


def stand_in(settings: SequenceReading) -> Dataset | None:
    """Make up sequences of the declared states, to check costs when the file cannot be read."""
    if not settings.states:
        return None
    states = declared_states(list(settings.states))
    codes = np.arange(len(states), dtype=np.int16).repeat(2).reshape(-1, 2)
    return Dataset(Sequences.from_codes(codes, states, ["1", "2"]), len(states))


def _grids(sheet: Sheet, settings: SequenceReading) -> _Read:
    source = sheet.source if isinstance(sheet, CaseSheet) else sheet
    channels, missing_codes = settings.strands(), settings.missing.codes

    def encoded(columns: list[str], own: Channel) -> tuple[Codes, list[str]]:
        cells = source.as_declared(columns, [*(own.states or ()), *own.recode, *missing_codes])
        return encode_states(cells, own.states, missing_codes, own.recode)

    if settings.layout == "strings":
        return _Read(_from_strings(source, settings), {}, [])
    if settings.layout == "wide":
        spans = [(source.select(spelt(own.columns), "columns"), own) for own in channels]
        if (longest := max(len(span) for span, _ in spans)) > MOST_POSITIONS:
            raise InputError(
                f"These are {longest:,} columns, and {MOST_POSITIONS:,} positions is the limit. "
                "Count in longer periods.",
                "columns",
            )
        return _Read([StateGrid(*encoded(span, own), span, []) for span, own in spans], {}, [])

    assert isinstance(sheet, CaseSheet)
    times = {key: source.text(name, key) for key, name in settings.time_columns().items()}
    if settings.origin:
        times["origin"] = sheet.text(settings.origin, "origin")
    by_row = [encoded([source.find(own.state, "state")], own) for own in channels]
    columns = [
        StateColumn(codes[:, 0], states, own.priority)
        for (codes, states), own in zip(by_row, channels, strict=True)
    ]
    options = settings.plain("date_order", "positions", "day_start")
    if settings.layout == "events":
        return _Read(*read_events(sheet.case_index, times["time"], columns, **options))
    stated = np.any([column.codes != EMPTY for column in columns], axis=0)
    options |= settings.plain("unit", "end_included")
    timeline = Timeline.read(sheet.case_index, times, stated, **options)
    grids = [lay_out(timeline, *column) for column in columns]
    return _Read(grids, timeline.settled | {"positions": timeline.window}, timeline.notes)


def _from_strings(source: Sheet, settings: SequenceReading) -> list[StateGrid]:
    grids = []
    for own in settings.strands():
        if len(columns := source.select(spelt(own.columns), "columns")) > 1:
            raise InputError("Strings stand in one column. Name only that one.", "columns")
        coding = own.states, settings.missing.codes, own.recode
        texts = source.text(columns[0], "columns")
        grids.append(read_strings(texts, *coding, **settings.plain("separator", "positions")))
    positions = max((grid.positions for grid in grids), key=len)

    def widened(grid: StateGrid) -> StateGrid:
        more = [(0, 0), (0, len(positions) - len(grid.positions))]
        codes = np.pad(grid.codes, more, constant_values=EMPTY)
        return grid._replace(codes=codes, positions=positions)

    return list(map(widened, grids))


def _unobserved(grids: list[StateGrid]) -> list[str]:
    """Warn of positions that are empty for everybody, which a slip in the times often makes."""
    empty = np.all([(grid.codes == EMPTY).all(axis=0) for grid in grids], axis=0)
    if not empty.any():
        return []
    names = listing(np.array(grids[0].positions)[empty], most=5, quote=False)
    return [f"No case has a state at position {names}. Check that time is counted as you meant."]
