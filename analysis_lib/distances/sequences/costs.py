"""Substitution and indel costs, for one channel or several."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.distances.sequences.estimated_costs import COST_METHODS
from analysis_lib.distances.sequences.given import check_positive, given_indels, given_matrix
from analysis_lib.errors import InputError, check_options, look_up
from analysis_lib.printing import Printable

Substitution = float | str | list[list[float]] | dict[str, Any]
Indel = float | list[float] | dict[str, float] | None
ChannelCosts = dict[str, dict[str, Any]] | None
Link = Literal["sum", "mean"]


@dataclass(frozen=True, eq=False, repr=False)
class Costs(Printable):
    """The price of each edit, in the order of the alphabet."""

    substitution: Floats
    """(states, states), or (positions, states, states) if the costs vary with time."""
    indel: Floats
    """(states,)"""
    states: tuple[str, ...]

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        tables = self.substitution.reshape(-1, len(self.states), len(self.states))
        values = np.column_stack([tables.mean(axis=0), self.indel])
        averaged = f", on average over {len(tables)} positions" * (self.substitution.ndim == 3)
        frame = pd.DataFrame(values, list(self.states), [*self.states, "indel"])
        return f"Substitution and indel costs{averaged}", frame


def sequence_costs(
    sequences: Sequences,
    substitution: Substitution = "constant",
    indel: Indel = None,
    channels: ChannelCosts = None,
    link: Link = "sum",
) -> Costs:
    """Work out the costs of edits.

    Parameters
    ----------
    substitution : number, name, mapping or matrix
        One cost for all pairs of states; "constant", "trate", "dynamic_trate", "future",
        "features", "indels" or "indels_log"; such a name with options, as
        in `{"method": "trate", "lag": 2}`; or a matrix. A DataFrame or a mapping of mappings is
        matched by its labels. If the matrix leaves out the missing state, that state takes the
        largest cost.
    indel : number, list or mapping, optional
        One cost, or one per state. By default 1 with a constant substitution cost, each state's
        own with "indels" and "indels_log", and otherwise half the largest substitution cost.
    channels : mapping, optional
        With several channels, costs are made for each and added up. This gives a channel, by
        name, its own `weight`, `substitution` or `indel`.
    link : "sum" or "mean"
        "mean" divides the added costs by the total weight of the channels.

    Returns
    -------
    Costs
        `substitution` and `indel`, in the order of `states`. The ways to estimate them are those
        that Studer and Ritschard (2016) compare.
    """
    return fit_costs(sequences, substitution, indel, channels, link)[0]


def fit_costs(
    sequences: Sequences, substitution: Any, indel: Indel, channels: ChannelCosts, link: Link
) -> tuple[Costs, dict[str, Any]]:
    """Return the costs, and options that give the same costs whatever the data."""
    averaged = look_up({"sum": False, "mean": True}, link, "link")
    if not sequences.channels or _method_of(substitution) is None:
        if channels:
            raise InputError(
                "Costs by channel need sequences with several channels, "
                "and no matrix for the combined states.",
                "channels",
            )
        costs = _plain_costs(sequences, substitution, indel)
        return costs, _as_lists(costs)

    defaults = {"weight": 1, "substitution": substitution, "indel": indel}
    settings = {channel.name: dict(defaults) for channel in sequences.channels}
    for name, own in (channels or {}).items():
        for key in own:
            look_up(defaults, key, "channel setting")
        look_up(settings, name, "channel").update(own)
    for own in settings.values():
        check_positive("weight", own["weight"])
    scale = sum(own["weight"] for own in settings.values()) if averaged else 1
    matrix: Any = 0
    indels: Any = 0
    for channel, own in zip(sequences.channels, settings.values(), strict=True):
        costs = _plain_costs(sequences.of_channel(channel), own["substitution"], own["indel"])
        own.update(_as_lists(costs))
        matrix = (
            matrix + own["weight"] * costs.substitution[..., channel.codes[:, None], channel.codes]
        )
        indels = indels + own["weight"] * costs.indel[channel.codes]
    return Costs(matrix / scale, indels / scale, sequences.alphabet), {"channels": settings}


def _plain_costs(sequences: Sequences, substitution: Any, indel: Indel) -> Costs:
    if (options := _method_of(substitution)) is not None:
        name = options.pop("method")
        method = look_up(COST_METHODS, name, "substitution")
        check_options(name, method, options)
        matrix, automatic = method(sequences, **options)
    else:
        if _is_by_position(substitution):
            matrix = np.array([given_matrix(sequences, each) for each in substitution])
        else:
            matrix = given_matrix(sequences, substitution)
        automatic = matrix.max() / 2
    if indel is None:
        indel = automatic if np.any(automatic) else 1.0
    return Costs(matrix, given_indels(sequences, indel), sequences.alphabet)


def _method_of(substitution: Any) -> dict[str, Any] | None:
    """Spell out a method and its options, unless the costs are a matrix."""
    if isinstance(substitution, str):
        return {"method": substitution}
    if isinstance(substitution, Real) or substitution is None:
        check_positive("substitution", substitution)
        return {"method": "constant", "cost": substitution}
    if isinstance(substitution, Mapping) and isinstance(substitution.get("method"), str):
        return dict(substitution)
    return None


def _is_by_position(matrix: Any) -> bool:
    try:
        return isinstance(matrix, list | tuple | np.ndarray) and np.ndim(matrix[0]) == 2
    except (IndexError, ValueError):
        return False


def _as_lists(costs: Costs) -> dict[str, Any]:
    return {"substitution": costs.substitution.tolist(), "indel": costs.indel.tolist()}
