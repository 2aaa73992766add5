"""Several parallel sequences per case, as one sequence of combined states."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analysis_lib.arrays import Codes
from analysis_lib.data.sequences.states import (
    EMPTY,
    MISSING_STATE,
    MOST_STATES,
    places_in,
    settle_empty_cells,
)
from analysis_lib.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class ChannelCodes:
    """One strand of combined states."""

    name: str
    alphabet: tuple[str, ...]
    codes: Codes
    """For each combined state, the place of its part in this channel's alphabet."""

    def with_states(self, other: Self, combined: list[int]) -> Self:
        """Append some combined states of the same channel in other data."""
        alphabet, places = places_in(self.alphabet, other.alphabet)
        codes = np.append(self.codes, places[other.codes[combined]])
        return replace(self, alphabet=alphabet, codes=codes)


def combine_channels(
    encoded: Mapping[str, tuple[Codes, tuple[str, ...]]], **rules: str
) -> tuple[Codes, list[str], tuple[ChannelCodes, ...]]:
    """Turn each channel's codes and alphabet into those of the combinations that occur.

    The `rules` of `settle_empty_cells` concern the positions that are empty in every channel,
    so that channels never shift against each other.
    """
    if len({codes.shape for codes, _ in encoded.values()}) > 1:
        shapes = [f'"{name}" is {len(c):,} by {c.shape[1]}' for name, (c, _) in encoded.items()]
        raise InputError(
            f"Channel {listing(shapes, quote=False)}. Give each the same rows and positions.",
            "channels",
        )
    filled = np.any([codes != EMPTY for codes, _ in encoded.values()], axis=0)
    width = filled.shape[1]
    # Settling the numbers of the positions tells where each cell that is kept comes from.
    numbers = np.where(filled, np.arange(width, dtype=np.int16), EMPTY)
    sources = settle_empty_cells(numbers, width, **rules)
    alive = sources != EMPTY
    combined = np.zeros(alive.sum(), np.intp)
    channels: list[ChannelCodes] = []
    for name, (codes, alphabet) in encoded.items():
        padded = np.pad(codes, [(0, 0), (0, 1)], constant_values=EMPTY)
        cells = np.take_along_axis(padded, sources, axis=1)[alive]
        if (cells == EMPTY).any() and MISSING_STATE not in alphabet:
            alphabet += (MISSING_STATE,)
        pairs = combined * len(alphabet) + np.where(cells == EMPTY, len(alphabet) - 1, cells)
        occurs = np.bincount(pairs) > 0
        if occurs.sum() > MOST_STATES:
            raise InputError(
                f"The channels combine into more than {MOST_STATES:,} states, which is the limit. "
                "Pool some states, or leave out a channel.",
                "channels",
            )
        combined = (np.cumsum(occurs) - 1)[pairs]
        earlier, own = np.divmod(np.flatnonzero(occurs), len(alphabet))
        channels = [replace(channel, codes=channel.codes[earlier]) for channel in channels]
        channels.append(ChannelCodes(name, alphabet, own.astype(np.int16)))

    parts = [[channel.alphabet[code] for code in channel.codes] for channel in channels]
    states = ["+".join(labels) for labels in zip(*parts, strict=True)]
    if twice := [state for state, count in Counter(states).items() if count > 1]:
        raise InputError(
            f'{listing(twice)} names two combinations. Recode the states that contain "+".',
            "channels",
        )
    result = np.full(alive.shape, EMPTY, np.int16)
    result[alive] = combined
    return result, states, tuple(channels)
