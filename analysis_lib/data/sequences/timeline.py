"""Where the rows of a long or spell table fall on a common axis of time."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.sequences.case_index import CaseIndex
from analysis_lib.data.sequences.periods import (
    Counting,
    DateOrder,
    Period,
    Unit,
    Window,
    check_size,
    first_ticks,
    periods_of,
    window_ends,
)
from analysis_lib.data.sequences.placing import Placed, place_rows
from analysis_lib.data.sequences.times import Scale
from analysis_lib.data.text import as_label
from analysis_lib.errors import InputError, listing, suggestion


@dataclass(frozen=True, eq=False)
class Timeline:
    """The rows' stretches of time, in ticks (see `Scale`), cut to the positions that are kept."""

    case_index: CaseIndex
    sources: Indices
    """The row of each stretch, from 0."""
    rows: pd.Index
    """The same, as messages name them."""
    starts: Indices
    stops: Indices
    """The tick that follows each stretch."""
    origins: Indices
    """The tick from which each case's time is counted."""
    step: Period
    """One position, in the unit in which `first` is counted."""
    first: int
    """The units that are completed when the first position begins."""
    positions: list[str]
    kept: Flags
    """False for the positions between the waves of a panel."""
    period: Period
    """One position, as users would give it."""
    scale: Scale
    counting: Counting | None
    settled: dict[str, Any]
    """The options that make other rows fall on the same axis."""
    notes: list[str]

    @classmethod
    def read(
        cls,
        case_index: CaseIndex,
        columns: dict[str, pd.Series],
        stated: Flags,
        unit: Unit | None = None,
        date_order: DateOrder | None = None,
        positions: Window = None,
        end_included: bool | None = None,
        day_start: str | None = None,
    ) -> Self:
        """Read the columns `time`, or those of `spell_columns`, and any `origin` (one row a case).

        Only the rows that are `stated`, which have a state, must have a time. If no `unit` is
        given, the positions of a long file are its waves.
        """
        window = lowest, highest = window_ends(positions)
        options = unit, date_order, window, end_included, day_start
        placed = place_rows(case_index, columns, stated, *options)
        (sources, starts, stops), step, period = placed.stretches, placed.step, placed.period
        owners, rows = case_index.of_row[sources], next(iter(columns.values())).index[sources]
        firsts = periods_of(starts, placed.origins[owners], step.unit)
        lasts = periods_of(
            np.where(placed.is_open, starts, stops - 1), placed.origins[owners], step.unit
        )
        is_panel = unit is None and "time" in columns and placed.scale != "clock"
        if is_panel and (gap := _spacing(firsts[stated[sources]], owners[stated[sources]])):
            step = period = Period(step.unit, gap)

        first = _first_unit(placed, step.size, int(firsts.min()), lowest, is_panel)
        last = int(lasts.max()) if highest is None else placed.naming.period(highest, is_last=True)

        def bound(units: int, stretch: Any) -> str:
            return f"{placed.naming.names(range(units, units + 1))[0]} (row {rows[stretch]})"

        since = lowest or bound(first, firsts.argmin())
        extent = f"Time runs from {since} to {highest or bound(last, lasts.argmax())}"
        check_size(len(case_index), 0, (last - first) // step.size, extent)
        names = placed.naming.names(range(first, last + 1, step.size))
        opens, closes = (
            first_ticks(units, placed.origins, step.unit)[owners]
            for units in (first, first + len(names) * step.size)
        )
        kept = np.ones(len(names), bool)
        if positions and not hasattr(positions, "keys"):
            kept = _listed(names, list(map(as_label, positions)))
        elif is_panel and "origin" not in columns:
            kept = _waves((firsts[stated[sources]] - first) // step.size, len(names))
        timeline = cls(
            case_index,
            sources,
            rows,
            starts.clip(opens, closes),
            np.where(placed.is_open, closes, stops).clip(opens, closes),
            placed.origins,
            step,
            first,
            names,
            kept,
            period,
            placed.scale,
            Counting(step.unit, str(columns["origin"].name)) if "origin" in columns else None,
            placed.settled | {"unit": period.written},
            placed.notes,
        )
        return timeline._with_waves_told() if is_panel else timeline

    @property
    def kept_positions(self) -> list[str]:
        return [name for name, is_kept in zip(self.positions, self.kept, strict=True) if is_kept]

    @property
    def window(self) -> Window:
        """The `positions` that give these again."""
        ends = {"from": self.positions[0], "to": self.positions[-1]}
        return ends if self.kept.all() else self.kept_positions

    def place_of(self, ticks: Indices, cases: Indices) -> Indices:
        """Return the position, from 0, in which each tick falls for its case."""
        units = periods_of(ticks, self.origins[cases], self.step.unit)
        return (units - self.first) // self.step.size

    def opening(self, places: Any, cases: Indices) -> Indices:
        """Return the tick at which each position begins for its case."""
        units = self.first + places * self.step.size
        return first_ticks(units, self.origins[cases], self.step.unit)

    def _with_waves_told(self) -> Self:
        if self.step.size == 1 and self.kept.all():
            return self
        spacing = f"{self.period.written} apart" if self.kept.all() else "unevenly spaced"
        note = (
            f"The positions are the waves, which are {spacing}: "
            f"{listing(self.kept_positions, quote=False)}. For every time in between, "
            f"set unit: {Period(self.step.unit).written}."
        )
        return replace(self, notes=[*self.notes, note])


def _spacing(units: Indices, owners: Indices) -> int:
    """Return the longest step that leads from any row of a case to all its others, or 0."""
    own = np.zeros(owners.max(initial=0) + 1, np.intp)
    own[owners] = units
    return int(np.gcd.reduce(units - own[owners]))


def _first_unit(
    placed: Placed, size: int, earliest: int, lowest: str | None, is_panel: bool
) -> int:
    """Begin where the window says, or at a wave, or on the grid of quarters or of slots."""
    if lowest is None:
        return (
            earliest
            if is_panel or placed.grid is None
            else earliest - (earliest - placed.grid) % size
        )
    wanted = placed.naming.period(lowest, is_last=False)
    return wanted + (earliest - wanted) % size if is_panel else wanted


def _waves(places: Indices, count: int) -> Flags:
    """Flag all positions but those between waves. A window may ask for more at either end."""
    kept = np.ones(count, bool)
    if len(places):
        kept[max(places.min(), 0) : max(places.max(), 0)] = False
        kept[places[(places >= 0) & (places < count)]] = True
    return kept if kept.any() else ~kept


def _listed(names: list[str], wanted: list[str]) -> Flags:
    for name in wanted:
        if name not in names:
            raise InputError(
                f'"{name}" is not a position here. List them from the earliest. '
                + suggestion(name, names),
                "positions",
            )
    return np.isin(names, wanted)
