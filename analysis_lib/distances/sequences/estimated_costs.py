"""Ways to derive costs from the data (Studer and Ritschard 2016).

Each gives substitution costs and the indel cost that suits them. `missing_cost` is the price of
swapping the missing state for any other, or "estimated" to treat it like the rest.
"""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal

import numpy as np

from analysis_lib.arrays import Floats, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.transitions import as_rates, state_weights, transition_counts
from analysis_lib.distances.sequences.given import (
    check_count,
    check_positive,
    check_range,
    in_alphabet_order,
    states_meant,
)
from analysis_lib.errors import InputError, listing, look_up

MissingCost = float | Literal["estimated"] | None
Estimate = tuple[Floats, Any]

_BASE_COST = 2.0


def constant(
    sequences: Sequences, *, cost: float = _BASE_COST, missing_cost: MissingCost = None
) -> Estimate:
    """The same cost for every pair of states."""
    check_positive("cost", cost)
    costs = cost * (1 - np.eye(len(sequences.alphabet)))
    return _with_missing(sequences, costs, missing_cost, cost), 1.0


def trate(
    sequences: Sequences,
    *,
    cost: float = _BASE_COST,
    lag: int = 1,
    missing_cost: MissingCost = None,
) -> Estimate:
    """States are close if people often move between them."""
    check_positive("cost", cost)
    rates = _rates(sequences, lag)
    costs = _less_rates(cost, rates + rates.T)
    return _with_missing(sequences, costs, missing_cost, cost), costs.max() / 2


def dynamic_trate(
    sequences: Sequences,
    *,
    cost: float | None = None,
    transitions: Literal["both", "previous", "next"] = "both",
    missing_cost: MissingCost = None,
) -> Estimate:
    """States are close at a position if people often move between them around it."""
    sides = look_up({"both": [0, 1], "previous": [0], "next": [1]}, transitions, "transitions")
    cost = _BASE_COST * len(sides) if cost is None else cost
    check_positive("cost", cost)
    length = sequences.lengths.max()
    rates = as_rates(transition_counts(sequences, by_position=True)[0, : length - 1])
    rates = np.pad(rates + rates.transpose(0, 2, 1), [(1, 1), (0, 0), (0, 0)])
    if transitions == "both":  # the first and last positions count their one side twice
        rates[0], rates[-1] = rates[1], rates[-2]
    costs = _less_rates(cost, sum(rates[side : side + length] for side in sides))
    return _with_missing(sequences, costs, missing_cost, cost), 1.0


def future(sequences: Sequences, *, lag: int = 1, missing_cost: MissingCost = None) -> Estimate:
    """States are close if they lead to the same states."""
    rates = _rates(sequences, lag)
    profiles = ratio(rates, np.sqrt(rates.sum(axis=0)), undefined=0)
    costs = np.sqrt([((profiles - profile) ** 2).sum(axis=1) for profile in profiles])
    return _with_missing(sequences, costs, missing_cost, _BASE_COST), costs.max() / 2


def features(
    sequences: Sequences,
    *,
    features: dict[str, Any] | None = None,
    weights: list[float] | dict[str, float] | None = None,
    missing_cost: float | None = None,
) -> Estimate:
    """States are close if their attributes are alike, by Gower's dissimilarity."""
    if features is None or not len(features):
        raise InputError("Give features: for each, its value in every state.", "features")
    names = list(features)
    if isinstance(weights, dict):
        for name in weights:
            look_up(features, name, "feature")
        weights = [weights.get(name, 1) for name in names]
    weights = [1] * len(names) if weights is None else weights
    if len(weights) != len(names):
        raise InputError(f"Give one weight for each of {listing(names)}.", "weights")
    total, known = np.zeros((2, len(sequences.alphabet), len(sequences.alphabet)))
    for name, weight in zip(names, weights, strict=True):
        check_range("weights", weight)
        differences = _differences(sequences, name, features[name])
        total += weight * np.nan_to_num(differences)
        known += weight * ~np.isnan(differences)
    n_states = len(sequences.alphabet) - sequences.has_missing
    if len(pairs := np.argwhere(np.triu(known[:n_states, :n_states] == 0, 1))):
        states = listing(sequences.alphabet[state] for state in pairs[0])
        raise InputError(f"No feature is known for both {states}. Add one.", "features")
    costs = ratio(total, known, undefined=0)
    if missing_cost is not None:
        check_range("missing_cost", missing_cost)
    return _with_missing(sequences, costs, missing_cost, _BASE_COST), costs.max() / 2


def indels(sequences: Sequences, *, missing_cost: MissingCost = "estimated") -> Estimate:
    """Rare states cost more: inserting one costs the inverse of its share of the time."""
    shares = as_rates(state_weights(sequences)[0].sum(axis=0))
    rarest = shares[shares > 0].min()  # stands in for a state that never occurs
    return _from_indels(sequences, 1 / np.maximum(shares, rarest), missing_cost)


def indels_log(sequences: Sequences, *, missing_cost: MissingCost = "estimated") -> Estimate:
    """Rare states cost somewhat more: inserting one costs log(2 / (1 + its share of the time))."""
    shares = as_rates(state_weights(sequences)[0].sum(axis=0))
    if shares.max() == 1:
        raise InputError(
            "Only one state occurs, and indels_log would make it free. Use constant costs.",
            "substitution",
        )
    return _from_indels(sequences, np.array([math.log(2 / (1 + x)) for x in shares]), missing_cost)


COST_METHODS: dict[str, Callable[..., Estimate]] = {
    "constant": constant,
    "trate": trate,
    "dynamic_trate": dynamic_trate,
    "future": future,
    "features": features,
    "indels": indels,
    "indels_log": indels_log,
}


def _rates(sequences: Sequences, lag: int) -> Floats:
    check_count("lag", lag, max(sequences.lengths.max() - 1, 1))
    return as_rates(transition_counts(sequences, lag=lag)[0])


def _less_rates(cost: float, rates: Any) -> Floats:
    return np.maximum(cost - rates, 0) * (1 - np.eye(rates.shape[-1]))


def _from_indels(sequences: Sequences, indel: Floats, missing_cost: MissingCost) -> Estimate:
    costs = (indel[:, None] + indel) * (1 - np.eye(len(indel)))
    return _with_missing(sequences, costs, missing_cost, "estimated"), indel


def _with_missing(
    sequences: Sequences, costs: Floats, given: MissingCost, default: MissingCost
) -> Floats:
    cost = default if given is None else given
    if cost == "estimated":
        return costs
    check_range("missing_cost", cost)
    costs = costs.copy()
    if sequences.has_missing:
        costs[..., -1, :-1] = costs[..., :-1, -1] = cost
    return costs


def _differences(sequences: Sequences, name: str, given: Any) -> Floats:
    """Compare the states on one feature, from 0 to 1; NaN where it is unknown for either."""
    by_label = isinstance(given, dict) or (hasattr(given, "iloc") and given.index.dtype.kind != "i")
    values = in_alphabet_order(sequences, given, "features") if by_label else list(given)
    if len(values) != len(states := states_meant(sequences, len(values))):
        raise InputError(
            f'The feature "{name}" has {len(values)} values for {len(states)} states. '
            f"Give one per state, in this order: {listing(states, most=30)}.",
            "features",
        )
    values += [None] * (len(sequences.alphabet) - len(values))
    known = [value for value in values if value is not None and value == value]
    numeric = all(isinstance(value, Real) for value in known)
    numbers = np.array(
        [(v if numeric else known.index(v)) if v in known else np.nan for v in values], np.float64
    )
    gaps = np.abs(numbers[:, None] - numbers)
    return gaps / (np.nan_to_num(gaps).max() or 1) if numeric else np.sign(gaps)
