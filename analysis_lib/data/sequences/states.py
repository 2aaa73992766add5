"""From cells of text to codes of states."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Codes, Indices
from analysis_lib.data.cases import content_ranks
from analysis_lib.data.sequences.periods import Counting
from analysis_lib.data.text import BLANKS, as_label, find_label, natural_order
from analysis_lib.errors import InputError, listing, look_up, suggestion

EMPTY = -1
MISSING_STATE = "*"
MOST_STATES = 1000
NO_STATES = BLANKS | {MISSING_STATE, "%", "?"}
"""TraMineR writes % after the end of a sequence, and Weka writes ? for a missing value."""


class UndeclaredStates(InputError):
    """Cells hold `values` that are not among the declared `states`."""

    values: set[str]
    states: list[str]


class StateGrid(NamedTuple):
    """What every layout is read into, before its empty cells are settled."""

    codes: Codes
    """(rows, positions): places among the states, and -1 for an empty cell."""
    states: list[str]
    positions: list[str]
    notes: list[str]
    counting: Counting | None = None


def encode_states(
    frame: Any,
    alphabet: Iterable[object] | None,
    missing_codes: Iterable[object] = (),
    recode: Mapping[Any, object] | None = None,
) -> tuple[Codes, list[str]]:
    """Return the code of each cell (-1 if it is empty) and the states that the codes stand for.

    A declared state is a state whatever it is called, `NA` included. Cells that hold one of
    `missing_codes` are empty. `recode` renames values, once, so `alphabet` lists the new names.
    """
    columns = [_factorized(column) for _, column in frame.items()]
    spell = lru_cache(None, typed=True)(as_label)  # the same few values fill every column
    spellings = [list(map(spell, values.tolist())) for _, values in columns]
    renamed = _renaming(missing_codes, recode or {})
    meaning = {
        label: renamed.get(find_label(label, renamed) or "", label)
        for label in set().union(*spellings)
    }
    spellings = [[meaning[label] for label in labels] for labels in spellings]
    found = set(meaning.values())
    states = _observed(found) if alphabet is None else declared_states(alphabet)

    code_of = dict.fromkeys(NO_STATES, EMPTY)
    for label in found:
        if (state := find_label(label, states)) is not None:
            code_of[label] = states.index(state)
    unknown = len(states)
    codes = np.empty(frame.shape, np.int16, order="F")
    for place, ((cells, _), labels) in enumerate(zip(columns, spellings, strict=True)):
        codes[:, place] = np.array([*(code_of.get(x, unknown) for x in labels), EMPTY], np.int16)[
            cells
        ]
    if (codes == unknown).any():
        cells = np.argwhere(codes == unknown)
        raise _undeclared(frame, cells, meaning, found - set(code_of), states)
    return np.ascontiguousarray(codes), states


def _factorized(column: Any) -> tuple[Any, Any]:
    """Return the place of each cell among the values that occur, in the narrowest type."""
    places, values = column.array.factorize()
    return places.astype(np.min_scalar_type(-1 - len(values)), copy=False), values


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


def settle_empty_cells(
    codes: Codes, n_states: int, left: str = "keep", gaps: str = "keep", right: str = "delete"
) -> Codes:
    """Keep as the missing state, or delete, the empty cells before, among and after the states.

    Later cells move up into the place of deleted ones. A row without any state stays empty.
    Unobserved cells are kept, or at the end deleted, until `completed` fills them in.
    """
    keep_left, keep_gaps, keep_right = (
        look_up({"keep": True, "delete": False, "unobserved": is_inner}, rule, "missing")
        for rule, is_inner in ((left, True), (gaps, True), (right, False))
    )
    empty = codes == EMPTY
    if not empty.any():
        return codes
    begun = np.logical_or.accumulate(~empty, axis=1)
    goes_on = np.logical_or.accumulate(~empty[:, ::-1], axis=1)[:, ::-1]
    kept = np.where(begun, np.where(goes_on, keep_gaps, keep_right), goes_on & keep_left)
    codes = np.where(empty & kept, np.int16(n_states), codes)
    if keep_left and keep_gaps:
        return codes
    return np.take_along_axis(codes, np.argsort(codes == EMPTY, axis=1, kind="stable"), axis=1)


def missing_rules(missing: Mapping[str, Any] | None) -> tuple[Any, dict[str, str]]:
    """Split the setting `missing` into its codes and the rules for `settle_empty_cells`."""
    rules = dict(missing or {})
    for key in rules:
        if key not in (known := ("left", "gaps", "right", "codes")):
            raise InputError(f'missing has no key "{key}". {suggestion(key, known)}', "missing")
    return rules.pop("codes", ()), rules


def translated(codes: Codes, new_codes: Codes) -> Codes:
    """Replace each code by its entry in `new_codes`; empty cells stay empty."""
    return np.append(new_codes, EMPTY).astype(np.int16)[codes]


def sequence_ranks(codes: Codes, alphabet: tuple[str, ...]) -> Indices:
    """Rank sequences by the names of their states, so that the order of the list settles no tie."""
    in_order = natural_order(state for state in alphabet if state != MISSING_STATE)
    if in_order == list(alphabet[: len(in_order)]):
        return content_ranks(codes)
    places = {state: place for place, state in enumerate([*in_order, MISSING_STATE])}
    return content_ranks(translated(codes, np.array([places[state] for state in alphabet])))


def places_in(known: tuple[str, ...], states: tuple[str, ...]) -> tuple[tuple[str, ...], Codes]:
    """Return a known alphabet, with the missing state if need be, and the states' places in it."""
    if MISSING_STATE in states and MISSING_STATE not in known:
        known += (MISSING_STATE,)
    if new := [state for state in states if state not in known]:
        raise InputError(
            f"The distance was fitted without the state {listing(new)}. "
            f"Recode it. {suggestion(new[0], known)}",
            "states",
        )
    return known, np.array([known.index(state) for state in states], np.int16)


def _renaming(missing_codes: Iterable[object], recode: Mapping[Any, object]) -> dict[str, str]:
    if isinstance(missing_codes, str) or not isinstance(missing_codes, Iterable):
        missing_codes = [missing_codes]
    renamed = {as_label(old): "" if new is None else as_label(new) for old, new in recode.items()}
    missing = dict.fromkeys(map(as_label, missing_codes), "")
    if both := [label for label in missing if renamed.get(label)]:
        raise InputError(
            f"{listing(both)} is both a missing code and recoded. Keep one of the two.", "recode"
        )
    return {old: missing.get(new, new) for old, new in renamed.items()} | missing


def _observed(found: set[str]) -> list[str]:
    states = natural_order(found - NO_STATES)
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


def _undeclared(
    frame: Any, cells: Any, meaning: dict[str, str], labels: set[str], states: list[str]
) -> InputError:
    row, column = cells[0]
    written = as_label(frame.iloc[row, column])
    label = meaning.get(written, written)
    others = natural_order(labels - {label})
    error = UndeclaredStates(
        f'Row {frame.index[row]}, column "{frame.columns[column]}" holds "{written}", '
        + (f'recoded as "{label}", ' if label != written else "")
        + "which is not a declared state. "
        + (f"Nor is {listing(others)}. " if others else "")
        + (f"{len(cells):,} cells are concerned. " if len(cells) > 1 else "")
        + f"{suggestion(label, states)} Correct the data, or add the state to the list.",
        "states",
    )
    error.values, error.states = {x for x, meant in meaning.items() if meant in labels}, states
    return error
