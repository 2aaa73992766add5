"""From a dataset's states to its sequences, with an account of what was not observed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from analysis_lib.arrays import TIE, Flags
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.sequences.case_sheet import StateFile
from analysis_lib.data.sequences.channels import ChannelCodes, combine_channels
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import (
    EMPTY,
    StateGrid,
    UndeclaredStates,
    declared_states,
    settle_empty_cells,
)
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
from analysis_lib.reading.state_grids import (
    Grids,
    channel_codebook,
    read_grids,
    state_columns,
    state_files,
)
from analysis_lib.settings.sequences import Channel, SequenceReading

_FEW_CASES = 20


def read_sequences(sheet: Sheet, settings: SequenceReading) -> Dataset:
    """Read one sequence per row of `read_rows`, and fill in the states that were not observed."""
    dataset = _as_observed(sheet, settings)
    sequences, imputed = completed(dataset.data, settings.rules())
    notes = dataset.notes + (_dropouts(imputed) if imputed else [])
    codebook = channel_codebook(sheet, settings)
    return replace(dataset, data=sequences, notes=notes, imputed=imputed, codebook=codebook)


def _as_observed(sheet: Sheet, settings: SequenceReading, end: int | None = None) -> Dataset:
    """Leave out the rows that hold no state, or too few. New cases have their study's `end`."""
    read, rules = read_grids(sheet, settings), settings.rules()
    grids, notes = read.channels, [*read.notes, *_second_header(sheet, read.channels[0])]
    left_out, is_whole = {}, np.ones(len(sheet), bool)
    for name, lacking in _without_a_row(sheet, settings):
        if settings.layout == "spells":  # no spell of marriage, say, may be just what happened
            notes.append(f"{name} has no spell for {lacking.sum():,} of the {len(sheet):,} cases.")
            continue
        left_out[f"no row in {name}"] = np.flatnonzero(lacking & is_whole)
        is_whole &= ~lacking
        for grid in grids:
            grid.codes[lacking] = EMPTY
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

    left_out["no state observed"] = np.flatnonzero(~used & is_whole)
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


def _without_a_row(sheet: Sheet, settings: SequenceReading) -> Iterator[tuple[str, Flags]]:
    """Yield the name of each channel's file that lacks some cases, and flag these."""
    for file, case_of_row in state_files(sheet, settings) if settings.channel_paths() else ():
        if (lacking := np.bincount(case_of_row, minlength=len(sheet)) == 0).any():
            yield file.name, lacking


def _second_header(sheet: Sheet, grid: StateGrid) -> Iterator[str]:
    """Point out a row of titles that was read as a case."""
    own = np.setdiff1d(grid.codes[0], [EMPTY])
    others = (np.isin(column[1:], own).any() for column in grid.codes.T)
    if len(grid.codes) > _FEW_CASES and len(own) and not any(others):
        yield (
            f"No other case has the states of row {sheet.stored.index[0]}: "
            f"{listing(np.take(grid.states, own), most=3)}. If it holds titles or units, delete it."
        )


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
            strands = settings.own_strands()
            lacking = [
                place
                for place, own in enumerate(strands)
                if list(own.states or ()) == error.states and error.values - own.recode.keys()
            ]
            if not lacking:
                raise
            strands[place := lacking[0]].recode |= dict.fromkeys(error.values)
            file, own = state_files(sheet, settings)[place], settings.strands()[place]
            unseen[file.case_of_row[_rows_holding(file, own, settings, error.values)]] = True


def _rows_holding(
    file: StateFile, own: Channel, settings: SequenceReading, values: set[str]
) -> Flags:
    dividers = f"[(),;]|{re.escape(settings.separator)}" if settings.layout == "strings" else None

    def holds(text: str) -> bool:
        parts = re.split(dividers, text) if dividers else [text]
        return not values.isdisjoint(map(as_label, parts))

    rows = np.zeros(len(file.sheet), bool)
    for name in state_columns(file.sheet, own):
        cells = file.sheet.text(name, "columns")
        rows |= cells.isin(list(filter(holds, cells.unique()))).to_numpy()
    return rows


def _decided(read: Grids, settings: SequenceReading) -> dict[str, Any]:
    """Spell out what the data decided, so that any other rows are read just as these are."""
    grids = read.channels
    fixed = {"time": settings.time_columns().get("time", "time")} | read.settled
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


def _unobserved(grids: list[StateGrid]) -> list[str]:
    """Warn of positions that are empty for everybody, which a slip in the times often makes."""
    empty = np.all([(grid.codes == EMPTY).all(axis=0) for grid in grids], axis=0)
    if not empty.any():
        return []
    names = listing(np.array(grids[0].positions)[empty], most=5, quote=False)
    return [f"No case has a state at position {names}. Check that time is counted as you meant."]
