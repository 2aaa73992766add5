"""How a sample was drawn: in which strata, by which units, and out of how many."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from analysis_lib.arrays import Floats, Indices, distinct_codes, first_rows
from analysis_lib.data.frames import index_of
from analysis_lib.data.tables.columns import Spelt, read_numbers
from analysis_lib.data.tables.table import as_frame, known_names, spelt_names
from analysis_lib.data.text import BLANKS, natural_order
from analysis_lib.errors import InputError, listing
from analysis_lib.printing import Printable


@dataclass(frozen=True, eq=False)
class Stage:
    """Units drawn within groups: within strata, or within the units of the stage before."""

    unit_of_row: Indices
    group_of_unit: Indices
    populations: Floats
    """The units that each group holds; infinite where that is not known."""

    @cached_property
    def drawn(self) -> Indices:
        return np.bincount(self.group_of_unit)

    @property
    def fractions(self) -> Floats:
        return self.drawn / self.populations

    @property
    def group_of_row(self) -> Indices:
        return self.group_of_unit[self.unit_of_row]


@dataclass(frozen=True, eq=False, repr=False)
class SampleDesign(Printable):
    """The stages by which the rows of a sample were drawn."""

    stages: tuple[Stage, ...]
    row_index: Any = None
    """The index of the DataFrame, on which an `Estimator` aligns the Series that it is given."""

    def _overview(self) -> tuple[str, Any]:
        rows = f"{len(self.stages[0].unit_of_row):,} rows"
        return f"Design of {rows}, in {self.n_units:,} units and {self.n_strata:,} strata", None

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        strata: Iterable[str] = (),
        units: Iterable[str] = (),
        population: Iterable[str] = (),
    ) -> Self:
        """Read a design from a DataFrame. Each argument names one column, or several.

        Parameters
        ----------
        strata
            Several columns are crossed.
        units
            What was drawn at each stage; the rows themselves, at a stage that has no column.
            Units of the same name in two strata are different units.
        population
            For each stage, the number of units that they were drawn from. Without it, units count
            as drawn with replacement, and later stages need no mention.
        """
        index, frame = index_of(frame), as_frame(frame, "frame")
        strata, units, population = (
            known_names(spelt_names(names), list(frame.columns), "design")
            for names in (strata, units, population)
        )
        if len(population) > len(units) + 1:
            raise InputError(
                f"There are population counts for {len(population)} stages. Name under `units` "
                "what was drawn at each stage but the last.",
                "design",
            )
        groups, stages = crossed_codes(frame, strata, "design"), []
        for depth in range(max(len(population), 1)):
            own = np.arange(len(frame))
            if depth < len(units):
                own = crossed_codes(frame, [*strata, *units[: depth + 1]], "design")
            counts = frame[population[depth]] if population else None
            stages.append(_stage(frame, [*strata, *units[:depth]], groups, own, counts))
            groups = own
        return cls(tuple(stages), index)

    @property
    def n_strata(self) -> int:
        return len(self.stages[0].populations)

    @property
    def n_units(self) -> int:
        """The number of primary units."""
        return len(self.stages[0].group_of_unit)

    @property
    def weights(self) -> Floats | None:
        """The inverse of each row's chance of being drawn, if population counts tell it."""
        if np.isinf(self.stages[0].populations).any():
            return None
        return np.prod([1 / each.fractions[each.group_of_row] for each in self.stages], axis=0)

    def strata_and_units(self, rows: Indices) -> tuple[Indices, Indices | None]:
        """Return some rows' strata and, unless each row was drawn alone, their primary units."""
        first = self.stages[0]
        is_clustered = self.n_units < len(first.unit_of_row)
        return first.group_of_row[rows], first.unit_of_row[rows] if is_clustered else None


def crossed_codes(frame: Any, columns: Sequence[str], key: str) -> Indices:
    """Number the combinations of some columns' values, in their natural order, from 0."""
    codes = np.zeros(len(frame), np.intp)
    for name in columns:
        own, count = _natural_codes(frame[name])
        if own.min(initial=0) < 0:
            empty = frame.index[own < 0]
            raise InputError(
                f'Column "{name}" has no value in row {listing(empty, quote=False)}. '
                "Fill it in for every row.",
                key,
            )
        codes = distinct_codes(codes * count + own if codes.any() else own)[1]
    return codes


def _natural_codes(column: Any) -> tuple[Indices, int]:
    """Return the rank of each cell's value, or -1 if it is empty, and the number of ranks."""
    if column.dtype.kind in "iu":
        codes, values = column.factorize(sort=True)
        return codes, len(values)
    spelt = Spelt(column)
    rank = {label: at for at, label in enumerate(natural_order(set(spelt.labels) - BLANKS))}
    return np.array([*(rank.get(label, -1) for label in spelt.labels), -1])[spelt.places], len(rank)


def spelt_groups(columns: Any, rows: Indices) -> list[str]:
    """Spell the groups to which some rows of a DataFrame belong, such as `North / rural`."""
    return [" / ".join(map(str, cells)) for cells in columns.iloc[rows].to_numpy(object)]


def _stage(frame: Any, naming: list[str], groups: Indices, units: Indices, counts: Any) -> Stage:
    """Make a stage, and check it. The columns `naming` tell its groups apart."""

    def named(faulty: Indices) -> str:
        if not naming:
            return "The sample"
        spelt = spelt_groups(frame[naming], first_rows(groups)[faulty])
        return f"{' / '.join(naming)} {listing(spelt, most=5)}"

    group_of_unit = np.empty(units.max(initial=-1) + 1, np.intp)
    group_of_unit[units] = groups
    populations = np.full(groups.max(initial=-1) + 1, np.inf)
    if counts is not None:
        populations = _populations(counts, groups, named)
    stage = Stage(units, group_of_unit, populations)
    if len(over := np.flatnonzero(stage.drawn > stage.populations)[:1]):
        raise InputError(
            f'{named(over)} has {stage.drawn[over[0]]:,} units, but "{counts.name}" says that they '
            f"were drawn from {stage.populations[over[0]]:g}. Give the population's count.",
            "design",
        )
    if len(lonely := np.flatnonzero((stage.drawn == 1) & (stage.populations > 1))):
        raise InputError(
            f"{named(lonely)}: only one unit was drawn there, and a sampling error needs two. "
            "Merge it with a similar one or, if it holds no other unit, give it a `population` "
            "of 1.",
            "design",
        )
    return stage


def _populations(counts: Any, groups: Indices, named: Callable[[Indices], str]) -> Floats:
    """Read the count of each group from a column in which all its rows must agree."""
    rows, given = first_rows(groups), read_numbers(counts)
    if len(empty := counts.index[np.isnan(given)]):
        raise InputError(
            f'Column "{counts.name}" has no count in row {listing(empty, quote=False)}. '
            "Fill it in for every row.",
            "design",
        )
    if len(odd := np.flatnonzero(given != given[rows][groups])):
        raise InputError(
            f'{named(groups[odd[:1]])} has two counts in "{counts.name}": '
            f"{given[rows[groups[odd[0]]]]:g}, and {given[odd[0]]:g} in row "
            f"{counts.index[odd[0]]}. Give all its rows the same one, or declare the strata.",
            "design",
        )
    return given[rows]
