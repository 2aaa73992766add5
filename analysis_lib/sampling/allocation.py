"""Sharing a sample among strata, or among the cells of a quota table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices, first_rows
from analysis_lib.data.cases import checked_numbers
from analysis_lib.data.design import crossed_codes, spelt_groups
from analysis_lib.data.frames import index_of
from analysis_lib.data.tables.columns import read_numbers
from analysis_lib.data.tables.table import as_frame, known_names, spelt_names
from analysis_lib.errors import InputError, listing, look_up
from analysis_lib.printing import Printable

_MOST_CELLS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Allocation(Printable):
    """Arrays have one value per stratum."""

    names: Sequence[str]
    populations: Floats
    ideal: Floats
    """What the rule gives, before bounds and rounding."""
    sizes: Indices

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        columns = {"population": self.populations.astype(int), "size": self.sizes}
        frame = pd.DataFrame(columns | {"weight": self.weights}, list(self.names))
        return f"{self.sizes.sum():,} units among {len(frame):,} strata", frame

    @property
    def weights(self) -> Floats:
        return self.populations / self.sizes


def allocate(
    size: int,
    populations: ArrayLike,
    method: str = "proportional",
    deviations: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> Allocation:
    """Share a sample equally, in proportion to the strata, or by Neyman's rule.

    Neyman's shares are in proportion to population times standard deviation. Every stratum gets
    two units, so that its variance can be estimated, and no more than it holds; the others make
    up the difference. An equal allocation that a stratum cannot supply is refused.

    Parameters
    ----------
    size : int
    populations : (strata,) array
        The units that each stratum holds.
    method : "proportional", "equal" or "neyman"
    deviations : (strata,) array, optional
        For Neyman's (1934) rule.
    names : list of str, optional

    Returns
    -------
    Allocation
        With each stratum's `sizes` and `weights`.
    """
    held = checked_numbers(populations, "populations")
    names = index_of(populations) if names is None else names
    names = spelt_names(range(1, len(held) + 1) if names is None or not len(names) else names)
    least = np.minimum(held, 2)
    _check_size(size, held, least, names)
    if method == "neyman":
        claims = held * _checked_deviations(deviations, names)
    else:
        rules = {"equal": np.ones(len(held)), "proportional": held, "neyman": held}
        claims = look_up(rules, method, "allocation")
    ideal = size * claims / claims.sum()
    if method == "equal" and len(short := np.flatnonzero(held < size // len(held))):
        found = [f'"{names[at]}" holds {held[at]:,.0f}' for at in short.tolist()]
        raise InputError(
            f"An equal allocation takes {size // len(held):,} from each stratum, but "
            f"{listing(found, 5, quote=False)}. Lower the size, merge strata, or allocate in "
            "proportion.",
            "size",
        )
    # Strata without variance still take what the others have no room for.
    bounded = _within_bounds(size, ideal + 1e-12 * held / held.sum(), least, held)
    return Allocation(names, held, ideal, _rounded(bounded, size))


def strata_deviations(strata: Indices, values: Floats) -> Floats:
    """Return each stratum's standard deviation over its known values; NaN if it has none."""
    import pandas as pd

    by_stratum = pd.Series(values).groupby(strata)
    return by_stratum.std().mask(by_stratum.count() == 1, 0).to_numpy()


def population_counts(column: Any, cells: Indices) -> Floats:
    """Add up a column of counts by cell."""
    counts = read_numbers(column)
    if len(bad := column.index[~(counts >= 0)]):
        raise InputError(
            f'Row {listing(bad, quote=False)}, column "{column.name}" is empty or negative. '
            "Give a count of 0 or more.",
            "counts",
        )
    if not counts.any():
        raise InputError(f'Column "{column.name}" holds only zeros. Check its name.', "counts")
    return np.bincount(cells, counts).astype(np.float64)


def quota_table(frame: Any, by: Iterable[str], size: int, counts: str | None = None) -> Any:
    """Return the `share` and the `quota` of each combination of the columns `by`, as a DataFrame.

    A row of `frame` is one person, or as many as its column `counts` says. Every quota is within
    1 of its exact share, and so is the total of every category, wherever whole numbers allow it:
    with one column or two they always do.
    """
    import pandas as pd

    frame = as_frame(frame, "frame")
    by = known_names(by, list(frame.columns), "by")
    known_names(counts or (), list(frame.columns), "counts")
    if size < 1:
        raise InputError(f"The size is {size}. Make it 1 or more.", "size")
    cells = crossed_codes(frame, by, "by")
    if cells.max() >= _MOST_CELLS:
        raise InputError(
            f"{listing(by)} make {cells.max() + 1:,} cells, and {_MOST_CELLS:,} is the limit. "
            "Use fewer columns, or group their values.",
            "by",
        )
    people = np.bincount(cells) if counts is None else population_counts(frame[counts], cells)
    shares, labels = people / people.sum(), frame[by].iloc[first_rows(cells)]
    margins = [crossed_codes(labels, [name], "by") for name in by]
    quotas = _rounded_with_margins(size * shares, size, margins)
    return pd.DataFrame({"share": shares, "quota": quotas}, pd.MultiIndex.from_frame(labels))


def _check_size(size: int, held: Floats, least: Floats, names: Sequence[str]) -> None:
    if len(bad := np.flatnonzero(~(held >= 1) | (held != np.floor(held)))):
        raise InputError(
            f'Stratum "{names[bad[0]]}" holds {held[bad[0]]:g} units. Give a whole number above 0.',
            "counts",
        )
    if size > held.sum():
        raise InputError(
            f"The size is {size:,}, but there are only {held.sum():,.0f} to draw from. Lower it.",
            "size",
        )
    if size < least.sum():
        where = f" in each stratum ({listing(names, 5)})" if len(held) > 1 else ""
        raise InputError(
            f"The size is {size:,}, but a sampling error needs two units{where}. "
            f"Raise it to {least.sum():,.0f} or more{', or merge strata' * bool(where)}.",
            "size",
        )


def _checked_deviations(deviations: ArrayLike | None, names: Sequence[str]) -> Floats:
    values = checked_numbers([] if deviations is None else deviations, "deviations")
    if values.shape != (len(names),):
        raise InputError(
            "Neyman's allocation needs a standard deviation for each stratum. "
            "Name the `variable` whose mean is to be estimated.",
            "variable",
        )
    if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        raise InputError(
            f"Stratum {listing(np.take(names, bad))} has no standard deviation of 0 or more. "
            "Give it values, or allocate in proportion.",
            "variable",
        )
    if not values.any():
        raise InputError("The variable varies in no stratum. Name another one.", "variable")
    return values


def _within_bounds(size: int, claims: Floats, least: Floats, most: Floats) -> Floats:
    """Scale the claims so that, held between their bounds, they add up to the size."""
    low, high = (least / claims).min(), (most / claims).max()
    for _ in range(70):
        middle = np.sqrt(low * high)
        is_short = np.clip(middle * claims, least, most).sum() < size
        low, high = (middle, high) if is_short else (low, middle)
    return np.clip(high * claims, least, most)


def _rounded(amounts: Floats, total: int) -> Indices:
    """Round up the largest remainders, the first ones on ties."""
    whole = np.floor(amounts.round(6)).astype(np.intp)
    whole[np.argsort((whole - amounts).round(6), kind="stable")[: total - whole.sum()]] += 1
    return whole


def _rounded_with_margins(amounts: Floats, total: int, margins: list[Indices]) -> Indices:
    """Round as little as possible, while each margin goes to a neighbouring whole number."""
    from scipy.optimize import milp

    whole = np.floor(amounts.round(6))
    remainders = (amounts - whole).clip(0)
    members = np.vstack([np.ones(len(amounts)), *(x == np.unique(x)[:, None] for x in margins)])
    sums = (members @ remainders).round(6)
    raised = milp(
        -remainders.round(6),
        integrality=1,
        bounds=(0, np.ceil(remainders.round(6))),
        constraints=(members, np.floor(sums), np.ceil(sums)),
    ).x
    return _rounded(amounts, total) if raised is None else np.rint(whole + raised).astype(np.intp)


def named_strata(frame: Any, columns: Iterable[str]) -> tuple[Indices, list[str]]:
    """Return each row's stratum, and the strata's names."""
    columns = known_names(columns, list(frame.columns), "strata")
    strata = crossed_codes(frame, columns, "strata")
    return strata, spelt_groups(frame[columns], first_rows(strata))
