"""Substitution and indel costs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.sequences import Sequences
from analysis_lib.data.text import as_label, find_label
from analysis_lib.data.transitions import as_rates, transition_counts
from analysis_lib.distances.square import checked_square
from analysis_lib.errors import InputError, listing, look_up, suggestion

Substitution = float | str | list[list[float]] | dict[str, dict[str, float]]
Indel = float | list[float] | dict[str, float] | None

_BASE_COST = 2.0


class Costs(NamedTuple):
    """The price of each edit, in the order of the alphabet."""

    substitution: Floats
    indel: Floats


def _constant(sequences: Sequences, cost: float = _BASE_COST) -> tuple[Floats, float]:
    return cost * (1 - np.eye(len(sequences.alphabet))), 1.0


def _transition_rates(sequences: Sequences) -> tuple[Floats, float]:
    rates = as_rates(transition_counts(sequences).sum(axis=0))
    costs = _BASE_COST - (rates + rates.T)
    np.fill_diagonal(costs, 0)
    indel = costs.max() / 2
    if sequences.has_missing:
        costs[-1, :-1] = costs[:-1, -1] = _BASE_COST
    return costs, indel


COST_METHODS: dict[str, Callable[[Sequences], tuple[Floats, Any]]] = {
    "constant": _constant,
    "trate": _transition_rates,
}


def sequence_costs(
    sequences: Sequences, substitution: Substitution = "constant", indel: Indel = None
) -> Costs:
    """Work out the costs of edits.

    Parameters
    ----------
    substitution : number, name or matrix
        One cost for all pairs of states; "constant" (2); "trate" (2 less the weighted rates of
        transition between the two states); or a matrix. A DataFrame or a mapping of mappings is
        matched by its labels. If the matrix leaves out the missing state, that state takes the
        largest cost.
    indel : number, list or mapping, optional
        One cost, or one per state. By default 1 with a constant substitution cost, and otherwise
        half the largest substitution cost.
    """
    if isinstance(substitution, str):
        matrix, automatic = look_up(COST_METHODS, substitution, "substitution")(sequences)
    elif isinstance(substitution, int | float | np.number):
        if not 0 < substitution < np.inf:
            raise InputError(f"The cost is {substitution}, but must be above 0.", "substitution")
        matrix, automatic = _constant(sequences, substitution)
    else:
        matrix = _given_matrix(sequences, substitution)
        automatic = matrix.max() / 2
    return Costs(matrix, _indels(sequences, (automatic or 1.0) if indel is None else indel))


def _in_alphabet_order(sequences: Sequences, by_label: Any, key: str) -> list[Any]:
    """List the values of a mapping by state. It may leave out the missing state."""
    labelled = {as_label(label): value for label, value in by_label.items()}
    labels = [find_label(state, labelled) for state in sequences.alphabet]
    if sequences.has_missing and labels[-1] is None:
        labels.pop()
    if absent := [s for s, label in zip(sequences.alphabet, labels, strict=False) if label is None]:
        spare = [label for label in labelled if label not in labels]
        hint = f" {suggestion(absent[0], spare)}" if spare else ""
        raise InputError(f"No cost is given for {listing(absent)}. Give one per state.{hint}", key)
    return [labelled[label] for label in labels if label is not None]


def _states_meant(sequences: Sequences, given: int) -> tuple[str, ...]:
    leaves_out_missing = sequences.has_missing and given != len(sequences.alphabet)
    return sequences.alphabet[:-1] if leaves_out_missing else sequences.alphabet


def _given_matrix(sequences: Sequences, given: Any) -> Floats:
    if hasattr(given, "iloc"):
        given = given.to_dict("index")
    if isinstance(given, Mapping):
        rows = _in_alphabet_order(sequences, given, "substitution")
        given = [_in_alphabet_order(sequences, row, "substitution") for row in rows]
    states = _states_meant(sequences, len(given))
    if len(given) != len(states):
        raise InputError(
            f"The cost matrix has {len(given)} rows for {len(states)} states. Give one row "
            f"and one column per state, in this order: {listing(states, most=30)}.",
            "substitution",
        )
    matrix = checked_square(given, "cost", states, "substitution")
    matrix = np.pad(
        matrix, (0, len(sequences.alphabet) - len(states)), constant_values=matrix.max()
    )
    np.fill_diagonal(matrix, 0)
    return matrix


def _indels(sequences: Sequences, given: Any) -> Floats:
    if hasattr(given, "items"):
        given = _in_alphabet_order(sequences, given, "indel")
    if isinstance(given, str):
        raise InputError(f'The indel cost is "{given}", but must be a number.', "indel")
    if not isinstance(given, Iterable):
        given = [given] * len(sequences.alphabet)
    costs = np.array(given, np.float64)
    if costs.shape != (len(states := _states_meant(sequences, len(costs))),):
        raise InputError(
            f"There are {costs.size} indel costs for {len(states)} states. "
            f"Give one number, or one per state in this order: {listing(states, most=30)}.",
            "indel",
        )
    if len(bad := costs[~(np.isfinite(costs) & (costs > 0))]):
        raise InputError(f"An indel cost is {bad[0]:g}, but must be above 0.", "indel")
    return np.pad(costs, (0, len(sequences.alphabet) - len(costs)), constant_values=costs.max())
