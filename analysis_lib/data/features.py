"""What can be asked of a case: a column of a table, or a property of a sequence."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, get_args

import numpy as np

from analysis_lib.arrays import Codes, Floats, Indices, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.spells import spells_of
from analysis_lib.data.sequences.states import EMPTY, MISSING_STATE
from analysis_lib.data.tables.table import Table, known_names, spelt_names
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, look_up, suggestion

Property = Literal["duration", "state", "spell_length", "spell_start"]

USUAL_PROPERTIES = ("duration", "state")
MOST_POSITIONS = 120
_MOST_SPELLS = 5
_TITLES = {
    "duration": "time in",
    "spell_length": "length of spell {} in",
    "spell_start": "time before spell {} in",
}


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


@dataclass(frozen=True)
class Vocabulary:
    """The words in which readers know the columns or the states, and tell time."""

    labels: Mapping[str, str] = field(default_factory=dict)
    at: Callable[[int], str] | None = None
    """Say when a position is, as "at age 20"; by default, by its name."""
    duration: Callable[[float], str] = lambda count: f"{count:g} position{'s' * (count != 1)}"

    def state(self, state: str, channel: str = "") -> str:
        label = self.labels.get(state, "gaps" if state == MISSING_STATE else state)
        return label + f" ({channel})" * bool(channel)

    def when(self, feature: "Feature") -> str:
        if self.at:
            return self.at(feature.place)
        return feature.name.removeprefix(f"{feature.channel or 'state'} ")

    def title(self, feature: "Feature") -> str:
        """Name a feature as a question."""
        if feature.kind == "column":
            return self.labels.get(feature.name, feature.name)
        if feature.kind == "state":
            return f"{feature.channel or 'state'} {self.when(feature)}"
        start = _TITLES[feature.kind].format(feature.place + 1)
        return f"{start} {self.state(feature.state, feature.channel)}"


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


def named_features(data: Table | Sequences, names: Iterable[str], key: str) -> list[Feature]:
    """Return the features that the setting `key` names, among all that the data have."""
    kinds = get_args(Property) if isinstance(data, Sequences) else None
    every = {each.name: each for each in features_of(data, kinds, sys.maxsize)}
    if not (wanted := spelt_names(names)):
        raise InputError(f"{key} is empty. Name some, or leave it out.", key)
    for name in wanted:
        if name not in every:
            noun = "property" if kinds else "active column"
            raise InputError(f'There is no {noun} "{name}". {suggestion(name, every)}', key)
    return [feature for name, feature in every.items() if name in wanted]


def _properties(data: Sequences, kind: Any, channel: str, most_positions: int) -> list[Feature]:
    look_up(dict.fromkeys(get_args(Property)), kind, "properties")
    if kind == "state":
        return [
            Feature(f"{channel or 'state'} at {name}", data.alphabet, False, kind, channel, "", at)
            for at, name in enumerate(data.positions)
            if at % -(-len(data.positions) // most_positions) == 0
        ]
    spells = range(1 if kind == "duration" else _MOST_SPELLS)
    found = (Feature("", None, False, kind, channel, x, n) for x in data.alphabet for n in spells)
    return [replace(feature, name=Vocabulary().title(feature)) for feature in found]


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
    # New cases may have unobserved time, which is shared out as their observed time is.
    spans, some = some.lengths, replace(some, codes=some.codes.clip(EMPTY))
    scales = ratio(spans, some.lengths)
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
            return np.rint(np.bincount(owners, lengths, len(cases)) * scales)
        is_start, wanted = feature.kind == "spell_start", ranks == feature.place
        found = np.full(len(cases), np.nan if is_start else 0) * 1.0
        found[owners[wanted]] = (starts if is_start else lengths)[wanted]
        return found

    return [values(feature)[places] for feature in features]
