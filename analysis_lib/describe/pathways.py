"""What a cluster of sequences mostly does, in words. It is read from its state distribution."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, decreasing_order, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.describe.names import Styles, channel_styles, styled
from analysis_lib.describe.time_axis import TimeAxis
from analysis_lib.errors import listing

_MOST_PHASES = 3
_SHORTEST = 0.1  # of the time, for a phase to count
_MIXED = 0.5  # of the time, under which the commonest states are no pathway
_LONGEST_NAME = 48


class Phase(NamedTuple):
    """A stretch of time in which one state is the commonest."""

    state: int
    start: int
    stop: int


def phases_of(weights: Floats, most: int = _MOST_PHASES) -> list[Phase]:
    """Cut (positions, states) weights into a few phases, the shortest giving way to the others."""
    positions = np.flatnonzero(weights.any(axis=1))
    states = weights[positions].round(9).argmax(axis=1).tolist()
    spells = [[state, len(list(run))] for state, run in groupby(states)]
    while len(spells) > 1:
        shortest = min(range(len(spells)), key=lambda at: spells[at][1])
        if len(spells) <= most and spells[shortest][1] >= _SHORTEST * len(states):
            break
        spells[shortest][0] = spells[shortest - 1 if shortest else 1][0]
        spells = [[x, sum(n for _, n in run)] for x, run in groupby(spells, lambda x: x[0])]
    stops = np.cumsum([length for _, length in spells], dtype=int).tolist()
    return [
        Phase(state, positions[stop - length], positions[stop - 1] + 1)
        for (state, length), stop in zip(spells, stops, strict=True)
    ]


def _fit(weights: Floats, phases: list[Phase]) -> float:
    """Return the share of the time that is spent in the state of its phase."""
    return float(
        ratio(sum(weights[x.start : x.stop, x.state].sum() for x in phases), weights.sum())
    )


def _name(weights: Floats, labels: Sequence[str], phases: list[Phase]) -> str:
    if not phases:
        return "Unobserved"
    has_commas = any("," in label for label in labels)  # which would blur where a label ends
    if _fit(weights, phases_of(weights)) < _MIXED:
        commonest = decreasing_order(weights.sum(axis=0))[:2]
        return f"Mixed: {(' / ' if has_commas else ' and ').join(labels[x] for x in commonest)}"
    *first, last = (labels[phase.state] for phase in phases)
    name = ("; " if has_commas else ", ").join([*first, f"then {last}"]) if first else last
    return name if len(name) <= _LONGEST_NAME or not first else _name(weights, labels, phases[1:])


def pathway_names(channels: Sequence[tuple[Floats, Sequence[str]]]) -> list[str]:
    """Name clusters from each channel's (clusters, positions, states) weights and its labels.

    Of several channels, each gives only the state that it ends in. Clusters that would share a name
    are told apart by the states that came before, or else by when they reach it.
    """
    clusters, kept = range(len(channels[0][0])), _MOST_PHASES if len(channels) == 1 else 1
    phases = [[phases_of(weights[n]) for weights, _ in channels] for n in clusters]

    def spelt(n: int, channel: int, most: int) -> str:
        weights, labels = channels[channel]
        return _name(weights[n], labels, phases[n][channel][-most:])

    parts = [[spelt(n, channel, kept) for channel in range(len(channels))] for n in clusters]
    for channel in range(len(channels)):
        for shared in set(map(tuple, parts)):
            fuller = {
                n: spelt(n, channel, _MOST_PHASES) for n in clusters if (*parts[n],) == shared
            }
            for n in fuller if len(set(fuller.values())) > 1 else ():
                parts[n][channel] = fuller[n]
    names = ["; ".join(own) for own in parts]
    turns = [sum(own[-1].start for own in phases[n] if own) for n in clusters]
    for name, count in Counter(names).items():
        twins = sorted((n for n in clusters if names[n] == name), key=turns.__getitem__)
        if 1 < count <= 3 and "Mixed:" not in name and len({turns[n] for n in twins}) == count:
            words = ("early", "late") if count == 2 else ("early", "midway", "late")
            for n, word in zip(twins, words, strict=True):
                names[n] = f"{name} ({word})"
    return [name[0].upper() + name[1:] for name in names]


def cluster_pathways(sequences: Sequences, labels: Indices, styles: Styles) -> list[str]:
    """Name clusters of sequences by the states that most of their members go through."""
    channels = [(sequences.of_channel(x), channel_styles(styles, x)) for x in sequences.channels]
    return pathway_names(
        [
            (state_weights(own, labels), _words(own, own_styles))
            for own, own_styles in channels or [(sequences, styles)]
        ]
    )


def _words(sequences: Sequences, styles: Styles) -> list[str]:
    given = styled(sequences.alphabet, styles, "label")
    words = [
        label or (state if state[0].isalpha() else f"State {state}")
        for state, label in zip(sequences.alphabet, given, strict=True)
    ]
    return [*words[:-1], "missing"] if sequences.has_missing else words


def pathway_in_words(weights: Floats, labels: Sequence[str], time: TimeAxis) -> str:
    """Say what the members of a cluster mostly do, and how many of them do it."""
    if not (phases := phases_of(weights)):
        return "Nothing was observed."
    times = ratio(weights.sum(axis=0), weights.sum())
    if (fit := _fit(weights, phases)) < _MIXED or len(phases) == 1:
        main = [at for at in decreasing_order(times)[:3] if times[at] >= _SHORTEST]
        spent = [f"{times[at]:.0%} in “{labels[at]}”" for at in main or [times.argmax()]]
        spent[0] = spent[0].replace(" in ", " of their time in ", 1)
        return (
            f"{'No one path dominates. ' * (fit < _MIXED)}They spend {listing(spent, quote=False)}."
        )
    later = [f"“{labels[x.state]}” from {time.moments[x.start]}" for x in phases[1:]]
    return (
        f"The commonest state is “{labels[phases[0].state]}” at first, then "
        f"{listing(later, quote=False)}. They spend {fit:.0%} of their time on this path."
    )
