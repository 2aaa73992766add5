"""What the summaries of sequences return. Arrays have a leading axis of clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Codes, Flags, Floats, Indices
from analysis_lib.printing import Printable


@dataclass(frozen=True, eq=False, repr=False)
class StateDistribution(Printable):
    """The share of each state at each position."""

    shares: Floats
    """(clusters, positions, states); NaN where no case is observed."""
    weights: Floats
    """(clusters, positions): the weight that is observed."""
    entropy: Floats
    """(clusters, positions): from 0, all in one state, to 1, spread evenly over the alphabet."""
    states: tuple[str, ...]
    positions: tuple[str, ...]

    def _overview(self) -> tuple[str, Any]:
        values = np.dstack([self.shares, self.entropy])
        frame = _stacked(values, [*self.states, "entropy"], position=self.positions)
        return "Shares of the states, by position", frame


@dataclass(frozen=True, eq=False, repr=False)
class MeanTimes(Printable):
    """The time spent in each state, in positions, as (clusters, states)."""

    means: Floats
    deviations: Floats
    errors: Floats
    states: tuple[str, ...]

    def _overview(self) -> tuple[str, Any]:
        values = np.dstack([self.means, self.deviations, self.errors])
        frame = _stacked(values, ["mean", "deviation", "error"], state=self.states)
        return "Time in each state, in positions", frame


@dataclass(frozen=True, eq=False, repr=False)
class Transitions(Printable):
    """Moves between states, as (clusters, from, to) or (clusters, positions, from, to)."""

    weights: Floats
    rates: Floats
    states: tuple[str, ...]

    def _overview(self) -> tuple[str, Any]:
        steps = {"position": range(self.rates.shape[1])} if self.rates.ndim == 4 else {}
        return "Transition rates", _stacked(self.rates, self.states, **steps, origin=self.states)


@dataclass(frozen=True, eq=False, repr=False)
class ModalSequences(Printable):
    """The commonest state of each position."""

    codes: Codes
    """(clusters, positions): the commonest state, the first on ties; -1 where there is none."""
    shares: Floats
    observed: Flags
    """(clusters,): whether some member has this very sequence; if not, it is nobody's."""
    states: tuple[str, ...]
    positions: tuple[str, ...]

    def _overview(self) -> tuple[str, Any]:
        names = np.array([*self.states, ""])[self.codes]
        return "The commonest state, by position", _stacked(names, self.positions)


@dataclass(frozen=True, eq=False, repr=False)
class Frequent(Printable):
    """The distinct sequences of one cluster, each given by one of its rows, from the heaviest."""

    rows: Indices
    weights: Floats
    shares: Floats

    def _overview(self) -> tuple[str, Any]:
        frame = by_row(self.rows, weight=self.weights, share=self.shares)
        return f"The most frequent sequences hold {self.shares.sum():.1%} of the weight", frame


@dataclass(frozen=True, eq=False, repr=False)
class Completeness(Printable):
    """How much of each cluster is observed, and whether that sets it apart, as (clusters,)."""

    missing_shares: Floats
    mean_lengths: Floats
    made_by_missing: Flags
    made_by_length: Flags

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        return "Missing time and length", pd.DataFrame(vars(self)).rename_axis("cluster")


def by_row(rows: Indices, **columns: Any) -> Any:
    """Return a DataFrame about some rows of the data."""
    import pandas as pd

    return pd.DataFrame(columns, pd.Index(rows, name="row"))


def _stacked(values: np.ndarray, columns: Any, **levels: Any) -> Any:
    """Return a DataFrame with a row for each cluster and each entry of the further levels."""
    import pandas as pd

    levels = {"cluster": range(len(values))} | levels
    index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    return pd.DataFrame(values.reshape(len(index), len(columns)), index, list(columns))
