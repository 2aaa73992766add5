"""Seeded samples from a frame: of rows or of whole units, in one stage or two, within strata."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats, Indices, first_rows, ratio
from analysis_lib.data.design import crossed_codes
from analysis_lib.data.tables.columns import read_numbers
from analysis_lib.data.tables.table import as_frame, known_names, spelt_names
from analysis_lib.errors import InputError
from analysis_lib.printing import Printable
from analysis_lib.sampling.allocation import Allocation, allocate, named_strata, strata_deviations

_SPARE = 10  # with this margin, a group hardly ever lacks early items


@dataclass(frozen=True, eq=False, repr=False)
class Draw(Printable):
    """The rows that were drawn, in the frame's order."""

    rows: Indices
    """Positions in the frame."""
    weights: Floats
    """The inverse of each row's chance of being drawn."""
    populations: tuple[Indices, ...]
    """By stage and row: the units that its stratum holds, then the rows that its unit holds."""
    allocation: Allocation

    def _overview(self) -> tuple[str, Any]:
        headline = f"{len(self.rows):,} rows drawn, which stand for {self.weights.sum():,.0f}"
        return headline, self.allocation._overview()[1]


def draw_sample(
    frame: Any,
    size: int,
    *,
    strata: Iterable[str] = (),
    allocation: str = "proportional",
    variable: Any = None,
    units: str | None = None,
    per_unit: int | None = None,
    systematic: bool = False,
    seed: int = 1,
) -> Draw:
    """Draw without replacement from a DataFrame. Only a systematic draw depends on row order.

    Parameters
    ----------
    size : int
        The number of rows or, with `units`, of units.
    strata : column name, or several to cross
    allocation : "proportional", "equal" or "neyman"
    variable : column name or (rows,) Series, optional
        For Neyman's allocation: the numbers whose spread decides. Units count by their totals.
    units : column name, optional
        Draw whole clusters of rows, such as schools, each with the same chance in its stratum.
    per_unit : int, optional
        Draw this many rows from each unit that was drawn, or all those of a smaller one.
    systematic : bool
        Take rows or units at even steps through the frame, from a random start in each stratum.

    Returns
    -------
    Draw
        With the positions of the `rows` that were drawn, and their `weights`.
    """
    frame = as_frame(frame, "frame")
    _check_options(units, per_unit, seed, allocation, variable)
    random, strata = np.random.default_rng(seed), spelt_names(strata)
    stratum_of_row, names = named_strata(frame, strata)
    if units is None:
        unit_of_row = np.arange(len(frame)) if systematic else _places_by_content(frame)
    else:
        named = known_names(units, list(frame.columns), "units")
        unit_of_row = crossed_codes(frame, [*strata, *named], "units")
    starts = first_rows(unit_of_row)
    stratum_of_unit = stratum_of_row[starts]

    deviations = None
    if variable is not None:
        if isinstance(variable, str):
            variable = frame[known_names(variable, list(frame.columns), "variable")[0]]
        values = read_numbers(variable)
        totals = np.bincount(unit_of_row, np.nan_to_num(values) if units else values)
        deviations = strata_deviations(stratum_of_unit, totals.astype(np.float64))
    held = np.bincount(stratum_of_unit)
    plan = allocate(size, held, allocation, deviations, names)

    if systematic:
        is_drawn = _at_even_steps(stratum_of_unit, starts, plan.sizes, random)
    else:
        is_drawn = _at_random(stratum_of_unit, plan.sizes, random)
    rows = np.flatnonzero(is_drawn[unit_of_row])
    if per_unit is None:
        return Draw(rows, plan.weights[stratum_of_row[rows]], (held[stratum_of_row[rows]],), plan)

    members = np.bincount(unit_of_row)
    taken = np.minimum(members, per_unit)
    rows = rows[np.argsort(_places_by_content(frame.iloc[rows]))]
    rows = np.sort(rows[_at_random(unit_of_row[rows], taken, random)])
    stratum, unit = stratum_of_row[rows], unit_of_row[rows]
    weights = plan.weights[stratum] * (members / taken)[unit]
    return Draw(rows, weights, (held[stratum], members[unit]), plan)


def _check_options(
    units: str | None, per_unit: int | None, seed: int, allocation: str, variable: Any
) -> None:
    if per_unit is not None and units is None:
        raise InputError("A number of rows per unit needs the column of `units`. Name it.", "units")
    if per_unit is not None and per_unit < 2:
        raise InputError(
            f"A sampling error needs two rows per unit, not {per_unit}. Raise it.", "per_unit"
        )
    if variable is not None and allocation != "neyman":
        raise InputError("Only the allocation `neyman` uses a variable. Ask for it.", "allocation")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Make it 0 or more.", "seed")


def _places_by_content(frame: Any) -> Indices:
    """Number the rows in an order that only their cells decide. Hashing beats sorting text."""
    from pandas.util import hash_pandas_object

    places = np.empty(len(frame), np.intp)
    places[np.argsort(hash_pandas_object(frame, index=False).to_numpy())] = np.arange(len(frame))
    return places


def _ranks_within(groups: Indices, keys: Indices) -> Indices:
    """Rank the items of each group from 0, by keys that all differ."""
    order, counts = np.argsort(groups * (keys.max() + 1) + keys), np.bincount(groups)
    ranks = np.empty(len(groups), np.intp)
    ranks[order] = np.arange(len(groups)) - np.repeat(np.cumsum(counts) - counts, counts)
    return ranks


def _at_random(groups: Indices, sizes: Indices, random: np.random.Generator) -> Flags:
    """Take the first items of each group in a random order, of which only the start is sorted."""
    keys, is_drawn = random.permutation(len(groups)), np.zeros(len(groups), bool)
    held = np.bincount(groups, minlength=len(sizes))
    wanted = np.minimum(sizes, held)
    reach = 2 * ratio(wanted + _SPARE, held, undefined=0).max() * len(groups)
    early = np.flatnonzero(keys < reach)
    if (np.bincount(groups[early], minlength=len(sizes)) < wanted).any():
        early = np.arange(len(groups))
    is_drawn[early] = _ranks_within(groups[early], keys[early]) < sizes[groups[early]]
    return is_drawn


def _at_even_steps(
    groups: Indices, places: Indices, sizes: Indices, random: np.random.Generator
) -> Flags:
    """Step by N / n, whole or not, so that the size is exact and all chances are equal."""
    held = np.bincount(groups)
    marks = _ranks_within(groups, places) * sizes[groups] + random.integers(held)[groups]
    return marks % held[groups] < sizes[groups]
