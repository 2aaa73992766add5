"""How sequences are shown. Parallel channels each get their own panels and colours."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from analysis_lib.arrays import ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import state_weights
from analysis_lib.plots.sequences import StateKey
from analysis_lib.report.blocks import (
    Figure,
    Group,
    Heading,
    Legend,
    Strip,
    Tabulation,
    Text,
    walk,
)
from analysis_lib.settings.sequences import SequencesSettings

_COMMON = 0.02  # of the time, for a pair of states to be worth a sentence


def state_key(sequences: Sequences, settings: SequencesSettings) -> StateKey:
    return StateKey.of(
        sequences, settings.styles(), settings.time_axis(sequences), settings.ordered
    )


def channels_of(sequences: Sequences, key: StateKey) -> dict[str, tuple[Sequences, StateKey]]:
    """Return each channel by itself. Plain sequences are their own, with no name."""
    apart = {x.name: (sequences.of_channel(x), key.channels[x.name]) for x in sequences.channels}
    return apart or {"": (sequences, key)}


def for_each_channel(
    sequences: Sequences, key: StateKey, write: Callable[[Sequences, StateKey], list[Any]]
) -> list[Any]:
    return [
        block
        for number, (name, own) in enumerate(channels_of(sequences, key).items())
        for block in of_channel(write(*own), name, number)
    ]


def of_channel(blocks: list[Any], name: str, number: int) -> list[Any]:
    """Say which channel some blocks are about. The files of the later ones get their number."""
    for block in walk(blocks) if name else ():
        if isinstance(block, Figure | Tabulation):
            block.name += f"-channel-{number + 1}" * bool(number)
            block.caption = f"Channel “{name}”. {block.caption}"
        elif isinstance(block, Heading):
            block.text += f": {name}"
        elif isinstance(block, Group) and block.layout == "folded":
            block.title += f": {name}"
    return blocks


def legends(key: StateKey, with_codes: bool = True) -> list[Legend]:
    def legend(title: str, own: StateKey) -> Legend:
        entries = zip(own.labels, own.codes if with_codes else own.labels, own.colours, strict=True)
        return Legend(
            [(x if x == code else f"{x} ({code})", hue) for x, code, hue in entries], title
        )

    return [legend(*each) for each in (key.channels or {"": key}).items()]


def case_strips(sequences: Sequences, row: int, key: StateKey) -> list[Strip]:
    """Draw one case, with a strip for each channel."""
    one = sequences.of_cases(sequences.cases.of_row[[row]], len(sequences.positions))
    return [
        Strip(
            [
                (
                    f"{own.labels[state]}: {key.time.duration(length)}",
                    f"{own.codes[state]}/{key.time.brief(length)}",
                    own.colours[state],
                    length,
                )
                for state, length in channel.spells(0)
            ],
            len(key.positions),
        )
        for channel, own in channels_of(one, key).values()
    ]


def link_blocks(sequences: Sequences, key: StateKey) -> list[Any]:
    """Cross the states of every two channels, by the time that is spent in both."""
    times, blocks = state_weights(sequences).sum(axis=(0, 1)), list[Any]()
    for (a, first), (b, second) in combinations(enumerate(sequences.channels, 1), 2):
        rows, columns = (key.channels[each.name].labels for each in (first, second))
        both = np.zeros((len(rows), len(columns)))
        np.add.at(both, (first.codes, second.codes), times[: len(first.codes)])
        both /= both.sum()
        expected = np.outer(both.sum(axis=1), both.sum(axis=0))
        size = min(both.any(axis=0).sum(), both.any(axis=1).sum())
        cramer = np.sqrt(ratio(ratio((both - expected) ** 2, expected, 0).sum(), size - 1, 0))
        excess = ratio(both - expected, np.sqrt(expected), 0) * (both >= _COMMON)
        row, column = np.unravel_index(excess.argmax(), both.shape)
        shares = ratio(both, both.sum(axis=1, keepdims=True))
        text = (
            f"The link between “{first.name}” and “{second.name}” is {cramer:.2f} (Cramér’s V, "
            f"from 0 for none to 1). “{columns[column]}” takes {shares[row, column]:.0%} of the "
            f"time in “{rows[row]}”, against {both[:, column].sum():.0%} of all the time."
        )
        caption = f"How the time in each state of “{first.name}” is spent in “{second.name}”."
        name, labels = f"channel-link-{a}-{b}", (rows, columns)
        blocks += [
            Text(text),
            Tabulation.of_matrix(name, caption, first.name, labels, shares, ".0%"),
        ]
    return blocks
