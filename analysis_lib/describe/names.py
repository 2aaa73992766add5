"""Short codes for states, and the notation of a sequence."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analysis_lib.data.sequences.channels import ChannelCodes
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.text import as_label
from analysis_lib.describe.time_axis import TimeAxis

Styles = Mapping[str, Mapping[str, Any]]
"""The `label`, `code` and `colour` of states. A channel's name leads to its own `states`."""

_MOST_SPELLS = 8


def state_codes(alphabet: Sequence[str]) -> list[str]:
    """Abbreviate each state to the first capitals that tell it apart; short names stay."""

    def capitals(state: str, size: int) -> str:
        return "".join(filter(str.isalnum, state))[:size].upper()

    def code(state: str) -> str:
        if len(state) <= 3 or not state[0].isalpha():
            return state
        others = [other for other in alphabet if other != state]
        for size in range(2, 5):
            if all(capitals(other, size) != capitals(state, size) for other in others):
                return capitals(state, size)
        return state

    return [code(state) for state in alphabet]


def sequence_name(sequences: Sequences, row: int, codes: Sequence[str], axis: TimeAxis) -> str:
    """Write a row as its spells, such as `FE/22-EM/48`, leaving out the middle of a long one."""
    spells = [f"{codes[state]}/{axis.brief(length)}" for state, length in sequences.spells(row)]
    if len(spells) > _MOST_SPELLS:
        spells[_MOST_SPELLS - 3 : -2] = ["…"]
    return "-".join(spells)


def styled(alphabet: Sequence[str], styles: Styles, key: str) -> list[str | None]:
    """Return each state's label, code or colour, where the user has given one."""
    by_state = {as_label(state): style for state, style in styles.items()}
    return [by_state.get(state, {}).get(key) for state in alphabet]


def with_initials(styles: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Code numbered states by their labels, since a name such as 0/8-3/1 cannot be read."""
    initials = {}
    for state, style in styles.items():
        words = re.findall(r"[^\W_]+", style["label"] or "")
        if words and not style["code"] and not state[:1].isalpha():
            letters = "".join(word[0] for word in words[:4]) if words[1:] else words[0][:2]
            initials[state] = letters.upper()
    others = [state for state in styles if state not in initials]
    taken = Counter([*initials.values(), *styles, *(styles[state]["code"] for state in others)])
    taken.update(state.upper()[:size] for state in others for size in (2, 3, 4))
    unique = {state: {"code": code} for state, code in initials.items() if taken[code] == 1}
    return {state: style | unique.get(state, {}) for state, style in styles.items()}


def channel_styles(styles: Styles, channel: ChannelCodes) -> Styles:
    return styles.get(channel.name, {}).get("states", {})


def codes_in_use(sequences: Sequences, styles: Styles) -> list[str]:
    """Return each state's abbreviation: the user's, or else ours, or those of its parts."""
    parts = [
        np.take(_codes(channel.alphabet, channel_styles(styles, channel)), channel.codes)
        for channel in sequences.channels
    ]
    return _codes(sequences.alphabet, styles, ["+".join(x) for x in zip(*parts, strict=True)])


def _codes(alphabet: Sequence[str], styles: Styles, ours: Sequence[str] = ()) -> list[str]:
    pairs = zip(styled(alphabet, styles, "code"), ours or state_codes(alphabet), strict=True)
    return [given or own for given, own in pairs]
