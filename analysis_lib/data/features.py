"""What can be asked of a case: a column of a table, or a property of a sequence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.spells import spells_of
from analysis_lib.data.sequences.states import EMPTY, MISSING_STATE
from analysis_lib.data.tables.table import Table, known_names, spelt_names
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, look_up

Property = Literal["duration", "state", "spell_length", "spell_start"]

USUAL_PROPERTIES = ("duration", "state")
MOST_POSITIONS = 120
_MOST_SPELLS = 5


@dataclass(frozen=True)
class Feature:
    """A number or a category that each case has, or lacks."""

    name: str
    levels: tuple[str, ...] | None = None
    """None for a number."""
    ordered: bool = False
    kind: Literal["column", Property] = "column"
    channel: str = ""
    state: str = ""
    place: int = 0
    """The position, or the spell among those in the state, from 0."""


def features_of(
    data: Table | Sequences,
    properties: Iterable[str] | None = None,
    most_positions: int = MOST_POSITIONS,
) -> list[Feature]:
    """List some columns of a table, or some kinds of property of sequences; by default, the usual.

    In long sequences, states are read at `most_positions` evenly spaced positions.
    """
    if properties is not None and not (properties := spelt_names(properties)):
        raise InputError("properties is empty. Name some, or leave it out.", "properties")
    if isinstance(data, Table):
        names = known_names(properties or data.columns, data.columns, "properties")
        return [
            Feature(x, None if x in data.numeric else data.answers_to(x)[1], x in data.ordered)
            for x in sorted(set(names), key=lambda name: (name.lower(), name))
        ]
    channels = {x.name: data.of_channel(x) for x in data.channels} or {"": data}
    return [
        feature
        for kind in dict.fromkeys(properties or USUAL_PROPERTIES)
        for channel, own in channels.items()
        for feature in _properties(own, kind, channel, most_positions)
    ]


def _properties(data: Sequences, kind: Any, channel: str, most_positions: int) -> list[Feature]:
    look_up(dict.fromkeys(get_args(Property)), kind, "properties")
    if kind == "state":
        return [
            Feature(f"{channel or 'state'} at {name}", data.alphabet, False, kind, channel, "", at)
            for at, name in enumerate(data.positions)
            if at % -(-len(data.positions) // most_positions) == 0
        ]
    titles = {"duration": "time in", "spell_length": "length of spell {} in"}
    title = titles.get(kind, "time before spell {} in")
    return [
        Feature(name + f" ({channel})" * bool(channel), None, False, kind, channel, state, spell)
        for state in data.alphabet
        for spell in range(1 if kind == "duration" else _MOST_SPELLS)
        for name in [f"{title.format(spell + 1)} {'gaps' if state == MISSING_STATE else state}"]
    ]


def feature_table(
    data: Table | Sequences, features: Sequence[Feature], rows: Indices, weights: Floats
) -> Table:
    """Read the features of some rows. An answer that a feature does not list counts as missing."""
    if isinstance(data, Table):
        values = [_column(data, feature, rows) for feature in features]
    else:
        values = _of_sequences(data, features, rows)
    numbers = {x.name: each for x, each in zip(features, values, strict=True) if x.levels is None}
    answers = {x: each for x, each in zip(features, values, strict=True) if x.levels is not None}
    return Table(
        numbers=np.array([*numbers.values()], np.float64).reshape(-1, len(rows)).T,
        numeric=tuple(numbers),
        codes=np.array([*answers.values()], np.int16).reshape(-1, len(rows)).T,
        categorical=tuple(x.name for x in answers),
        levels=tuple(x.levels or () for x in answers),
        weights=weights,
        frequency=False,
        size=float(len(rows)),
        row_names=rows,
        ordered=tuple(x.name for x in answers if x.ordered),
    )


def _column(table: Table, feature: Feature, rows: Indices) -> Floats | Codes:
    if feature.levels is None:
        return table.values_of(feature.name)[rows]
    codes, levels = table.answers_to(feature.name)
    return _recoded(codes[rows], levels, feature.levels)


def _recoded(codes: Codes, levels: Sequence[str], known: Sequence[str]) -> Codes:
    if levels == known:
        return codes
    places = {label: place for place, label in enumerate(known)}
    found = [places.get(find_label(level, known) or "", EMPTY) for level in levels]
    return np.array([*found, EMPTY], np.int16)[codes]


def _of_sequences(data: Sequences, features: Sequence[Feature], rows: Indices) -> list[Any]:
    cases, places = np.unique(data.cases.of_row[rows], return_inverse=True)
    width = max([len(data.positions), *(x.place + 1 for x in features if x.kind == "state")])
    some = data.of_cases(cases, width)
    channels = {x.name: some.of_channel(x) for x in some.channels} | {"": some}

    @cache
    def spells_in(channel: str, state: str) -> tuple[Indices, Indices, Indices, Indices]:
        """Return the owners, the ranks within each owner, the lengths and the starts of spells."""
        (owners, states, lengths), starts = all_spells(channel)
        alphabet = channels[channel].alphabet
        own = states == (alphabet.index(state) if state in alphabet else EMPTY)
        ranks = np.arange(own.sum()) - np.searchsorted(owners[own], owners[own])
        return owners[own], ranks, lengths[own], starts[own]

    @cache
    def all_spells(channel: str) -> Any:
        spells = spells_of(channels[channel].codes)
        starts = np.cumsum(spells.durations) - spells.durations
        return spells, starts - starts[np.searchsorted(spells.owners, spells.owners)]

    def values(feature: Feature) -> Any:
        if feature.kind == "state":
            own = channels[feature.channel]
            return _recoded(own.codes[:, feature.place], own.alphabet, feature.levels or ())
        owners, ranks, lengths, starts = spells_in(feature.channel, feature.state)
        if feature.kind == "duration":
            return np.bincount(owners, lengths, len(cases))
        is_start, wanted = feature.kind == "spell_start", ranks == feature.place
        found = np.full(len(cases), np.nan if is_start else 0) * 1.0
        found[owners[wanted]] = (starts if is_start else lengths)[wanted]
        return found

    return [values(feature)[places] for feature in features]
