"""From cells of text to codes of states."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from analysis_lib.arrays import Codes
from analysis_lib.data.text import as_label, find_label, natural_order
from analysis_lib.errors import InputError, listing, suggestion

EMPTY = -1
MISSING_STATE = "*"
MOST_STATES = 1000
# How R, TraMineR, SPSS, Stata and spreadsheets write an empty cell.
_BLANKS = {"", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", ".", "%"}


def encode_states(frame: Any, alphabet: Iterable[object] | None) -> tuple[Codes, list[str]]:
    """Return the code of each cell (-1 if it is empty) and the states that the codes stand for.

    A declared state is a state whatever it is called, `NA` included.
    """
    columns = [frame.iloc[:, place].factorize() for place in range(frame.shape[1])]
    spellings = [[as_label(value) for value in values] for _, values in columns]
    found = {label for labels in spellings for label in labels}
    states = _observed(found) if alphabet is None else declared_states(alphabet)

    code_of = dict.fromkeys([*_BLANKS, MISSING_STATE], EMPTY)
    for label in found:
        if (state := find_label(label, states)) is not None:
            code_of[label] = states.index(state)
    unknown = len(states)
    codes = np.empty(frame.shape, np.int16)
    for place, ((cells, _), labels) in enumerate(zip(columns, spellings, strict=True)):
        codes[:, place] = np.array([*(code_of.get(x, unknown) for x in labels), EMPTY])[cells]
    if (codes == unknown).any():
        raise _undeclared(frame, np.argwhere(codes == unknown), found - set(code_of), states)
    return codes, states


def declared_states(alphabet: Iterable[object]) -> list[str]:
    """Spell the declared states, refusing a repeated or reserved name."""
    states = [as_label(state) for state in alphabet]
    if twice := [state for state, count in Counter(states).items() if count > 1]:
        raise InputError(f"{listing(twice)} is declared twice. List each state once.", "states")
    if {"", MISSING_STATE} & set(states):
        raise InputError(
            f'An empty name and "{MISSING_STATE}" stand for missing cells. '
            "Leave them out of the states.",
            "states",
        )
    return states


def settle_empty_cells(codes: Codes, n_states: int) -> Codes:
    """Make the empty cells before a row's last state the missing state; later ones end the row."""
    state_follows = np.logical_or.accumulate(codes[:, ::-1] != EMPTY, axis=1)[:, ::-1]
    return np.where((codes == EMPTY) & state_follows, np.int16(n_states), codes)


def _observed(found: set[str]) -> list[str]:
    states = natural_order(found - _BLANKS - {MISSING_STATE})
    if len(states) > MOST_STATES:
        raise InputError(
            f"The columns hold {len(states):,} different values, and {MOST_STATES:,} states is "
            "the limit. Check that they hold states only, and no identifier or measurement.",
            "columns",
        )
    spellings = Counter(state.casefold() for state in states)
    if alike := [state for state in states if spellings[state.casefold()] > 1]:
        raise InputError(
            f"The values {listing(alike)} differ only by case. Declare the states: "
            "one spelling of each to pool them, or all of them to keep them apart.",
            "states",
        )
    return states


def _undeclared(frame: Any, cells: Any, labels: set[str], states: list[str]) -> InputError:
    row, column = cells[0]
    label = as_label(frame.iloc[row, column])
    others = natural_order(labels - {label})
    return InputError(
        f'Row {frame.index[row]}, column "{frame.columns[column]}" holds "{label}", '
        "which is not a declared state. "
        + (f"Nor is {listing(others)}. " if others else "")
        + (f"{len(cells):,} cells are concerned. " if len(cells) > 1 else "")
        + f"{suggestion(label, states)} Correct the data, or add the state to the list.",
        "states",
    )
