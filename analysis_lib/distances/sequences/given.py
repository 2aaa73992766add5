"""Checks on the numbers that users give to a distance between sequences."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.text import as_label, find_label
from analysis_lib.distances.square import checked_square
from analysis_lib.errors import InputError, listing, suggestion


def check_range(key: str, value: Any, lowest: float = 0, highest: float = np.inf) -> None:
    """Refuse anything but a finite number between two bounds, which are allowed."""
    if not (isinstance(value, Real) and lowest <= float(value) <= highest and value != np.inf):
        allowed = f"from {lowest} to {highest}" if highest < np.inf else f"of {lowest} or more"
        raise InputError(f"{key} is {value!r}, but must be a number {allowed}.", key)


def check_positive(key: str, value: Any) -> None:
    """Refuse anything but a finite number above 0."""
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise InputError(f"{key} is {value!r}, but must be above 0.", key)


def check_count(key: str, value: Any, highest: int) -> None:
    """Refuse anything but a whole number from 1 to `highest`."""
    if not (isinstance(value, int | np.integer) and 1 <= value <= highest):
        raise InputError(
            f"{key} is {value!r}, but must be a whole number from 1 to {highest}.", key
        )


def in_alphabet_order(sequences: Sequences, by_label: Any, key: str) -> list[Any]:
    """List the values of a mapping by state. It may leave out the missing state."""
    labelled = {as_label(label): value for label, value in by_label.items()}
    labels = [find_label(state, labelled) for state in sequences.alphabet]
    if sequences.has_missing and labels[-1] is None:
        labels.pop()
    if absent := [s for s, label in zip(sequences.alphabet, labels, strict=False) if label is None]:
        spare = [label for label in labelled if label not in labels]
        hint = f" {suggestion(absent[0], spare)}" if spare else ""
        raise InputError(f"No value is given for {listing(absent)}. Give one per state.{hint}", key)
    return [labelled[label] for label in labels if label is not None]


def states_meant(sequences: Sequences, given: int) -> tuple[str, ...]:
    """Return the states that a list of some length is about: all, or all but the missing one."""
    leaves_out_missing = sequences.has_missing and given != len(sequences.alphabet)
    return sequences.alphabet[:-1] if leaves_out_missing else sequences.alphabet


def rows_by_state(sequences: Sequences, given: Any, key: str) -> tuple[Any, tuple[str, ...]]:
    """Return the rows of a state-by-state matrix in the order of the alphabet, and their states."""
    if hasattr(given, "iloc"):
        given = given.to_dict("index")
    if isinstance(given, Mapping):
        rows = in_alphabet_order(sequences, given, key)
        if not all(hasattr(row, "items") for row in rows):
            raise InputError("Give each state a mapping of states to numbers.", key)
        given = [in_alphabet_order(sequences, row, key) for row in rows]
    states = states_meant(sequences, len(given))
    if len(given) != len(states):
        raise InputError(
            f"The matrix has {len(given)} rows for {len(states)} states. Give one row "
            f"and one column per state, in this order: {listing(states, most=30)}.",
            key,
        )
    return given, states


def given_matrix(sequences: Sequences, given: Any) -> Floats:
    """Return substitution costs. If the missing state has none, it takes the largest."""
    rows, states = rows_by_state(sequences, given, "substitution")
    matrix = checked_square(rows, "cost", states, "substitution")
    matrix = np.pad(
        matrix, (0, len(sequences.alphabet) - len(states)), constant_values=matrix.max()
    )
    np.fill_diagonal(matrix, 0)
    return matrix


def given_indels(sequences: Sequences, given: Any) -> Floats:
    """Return one indel cost per state. If the missing state has none, it takes the largest."""
    if hasattr(given, "items"):
        given = in_alphabet_order(sequences, given, "indel")
    if isinstance(given, str):
        raise InputError(f'The indel cost is "{given}", but must be a number.', "indel")
    if not isinstance(given, Iterable):
        given = [given] * len(sequences.alphabet)
    costs = np.array(given, np.float64)
    if costs.shape != (len(states := states_meant(sequences, len(costs))),):
        raise InputError(
            f"There are {costs.size} indel costs for {len(states)} states. "
            f"Give one number, or one per state in this order: {listing(states, most=30)}.",
            "indel",
        )
    if len(bad := costs[~(np.isfinite(costs) & (costs > 0))]):
        raise InputError(f"An indel cost is {bad[0]:g}, but must be above 0.", "indel")
    return np.pad(costs, (0, len(sequences.alphabet) - len(costs)), constant_values=costs.max())
