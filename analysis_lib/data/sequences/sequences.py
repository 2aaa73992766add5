"""State sequences, pooled into distinct cases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Codes, Indices
from analysis_lib.data.cases import Cases, WeightType
from analysis_lib.data.frames import index_of
from analysis_lib.data.sequences.channels import ChannelCodes, combine_channels
from analysis_lib.data.sequences.periods import Counting, DateOrder, Unit, Window
from analysis_lib.data.sequences.spells import spells_of
from analysis_lib.data.sequences.states import (
    EMPTY,
    MISSING_STATE,
    StateGrid,
    encode_states,
    missing_rules,
    places_in,
    sequence_ranks,
    settle_empty_cells,
    translated,
)
from analysis_lib.data.sequences.unobserved import completed
from analysis_lib.data.tables.table import as_frame
from analysis_lib.errors import InputError, check_options, listing, wrong_kind


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sequences of states, with weights. Identical rows are stored once."""

    codes: Codes
    """(distinct cases, positions): places in the alphabet, and -1 after a sequence's end."""
    alphabet: tuple[str, ...]
    positions: tuple[str, ...]
    cases: Cases
    channels: tuple[ChannelCodes, ...] = ()
    """If there are several channels, what each state of the alphabet is made of."""
    counting: Counting | None = None
    """What the numbers of the positions count, if that is time from an origin, or events."""

    @classmethod
    def from_wide(
        cls,
        frame: Any,
        weights: ArrayLike | None = None,
        alphabet: Iterable[object] | None = None,
        *,
        weight_type: WeightType | None = None,
        missing: Mapping[str, Any] | None = None,
        recode: Mapping[Any, object] | None = None,
    ) -> Self:
        """Read one sequence per row, with one column per position.

        Parameters
        ----------
        frame : (rows, positions) DataFrame or array
            States.
        weights : (rows,) array, optional
        alphabet : list, optional
            The states, in the order that cost matrices follow. By default, those found, sorted.
        weight_type : "sampling" or "frequency", optional
            With "frequency", a weight counts copies of its row. The default is "sampling".
        missing : mapping, optional
            "keep" or "delete" for the empty cells on the `left`, in `gaps` and on the `right`; by
            default keep, keep and delete. Those kept become the missing state `*`, last in the
            alphabet. `codes` lists further values that stand for an empty cell. A third rule,
            "unobserved", fills the cells in, as a study does with gaps and dropouts.
        recode : mapping, optional
            New names for values. `alphabet` lists the new names.
        """
        index, frame = index_of(frame), as_frame(frame, "frame")
        missing_codes, rules = missing_rules(missing)
        codes, states = encode_states(frame, alphabet, missing_codes, recode)
        grid = StateGrid(codes, states, list(map(str, frame.columns)), [])
        return cls._from_grid(grid, rules, frame.index, weights, weight_type, index)

    @classmethod
    def from_strings(
        cls,
        strings: Any,
        weights: ArrayLike | None = None,
        alphabet: Iterable[object] | None = None,
        *,
        separator: str = "-",
        positions: Window = None,
        weight_type: WeightType | None = None,
        missing: Mapping[str, Any] | None = None,
        recode: Mapping[Any, object] | None = None,
    ) -> Self:
        """Read one sequence from each text, such as `A-A-B` or `(A,2)-(B,1)`; `*` is missing.

        With `separator=""`, each letter is a state. See `from_wide` and `from_spells` for the rest.
        """
        import pandas as pd

        from analysis_lib.data.sequences.strings import read_strings

        if np.ndim(strings) > 1 or not isinstance(strings, Iterable):
            raise wrong_kind("strings", strings, "a list or a Series of texts")
        column = pd.Series(strings, name=getattr(strings, "name", None) or "strings")
        missing_codes, rules = missing_rules(missing)
        grid = read_strings(column, alphabet, missing_codes, recode, separator, positions)
        return cls._from_grid(grid, rules, column.index, weights, weight_type, index_of(strings))

    @classmethod
    def from_long(
        cls,
        frame: Any,
        weights: str | None = None,
        alphabet: Iterable[object] | None = None,
        *,
        time: str = "time",
        **options: Any,
    ) -> Self:
        """Read one row per case and time, as a spell of that one time: see `from_spells`.

        Without a `unit`, the positions are the waves: 2008, 2010 and 2012 make three.
        """
        check_options("from_long", cls.from_spells, options)
        return cls.from_spells(frame, weights, alphabet, start=time, end=time, **options)

    @classmethod
    def from_spells(
        cls,
        frame: Any,
        weights: str | None = None,
        alphabet: Iterable[object] | None = None,
        *,
        id: str = "id",
        start: str | Literal[False] = "start",
        end: str | Literal[False] = "end",
        duration: str | None = None,
        order: str | None = None,
        state: str = "state",
        origin: str | None = None,
        unit: Unit | None = None,
        date_order: DateOrder | None = None,
        end_included: bool | None = None,
        day_start: str | None = None,
        positions: Window = None,
        priority: Iterable[object] = (),
        weight_type: WeightType | None = None,
        missing: Mapping[str, Any] | None = None,
        recode: Mapping[Any, object] | None = None,
    ) -> Self:
        """Read one row per spell. The result has one row per id, in order of first appearance.

        Parameters
        ----------
        weights, id, start, end, state, origin : str
            Columns of the DataFrame. Times are whole numbers, dates or times of day; with an
            `origin`, such as birth, positions are ages from 0. With `end=False`, a spell lasts
            until the next starts.
        duration, order : str, optional
            The column of lengths, in place of `end`. With `start=False`, spells follow one
            another, as `order` numbers them or else as the rows come.
        unit : str or int
            One position, such as "year", "month", "2 weeks" or "10 minutes"; a bare number if
            times are whole numbers. It takes the state that lasts longest in it.
        date_order : "dmy" or "mdy"
            Needed only if the dates leave it open.
        end_included : bool, optional
            Whether a spell covers its end. By default it does, unless that is a time of day.
        day_start : str, optional
            When a diary's day begins, such as "04:00", if the times do not show it.
        positions : mapping, optional
            The positions to keep, `from` and `to`. A spell without an end runs to the last.
        priority : list, optional
            The states that win an overlap, strongest first. Other overlaps are refused.
        alphabet, weight_type, missing, recode : optional
            As in `from_wide`; a position that no spell covers is empty.
        """
        from analysis_lib.data.sequences.layouts import StackedFrame
        from analysis_lib.data.sequences.spell_times import spell_columns

        rows, (codes, rules) = StackedFrame.of(frame, id), missing_rules(missing)
        encoded = encode_states(rows.column(state).to_frame(), alphabet, codes, recode)
        times = spell_columns(start, end, duration, order)
        names = {"time": times["start"]} if start and start == end else times
        timing = unit, date_order, positions, end_included, day_start
        grid = rows.spells(names, origin, encoded, priority, timing)
        return cls._from_grid(grid, rules, rows.firsts, rows.weights(weights), weight_type)

    @classmethod
    def from_events(
        cls,
        frame: Any,
        weights: str | None = None,
        alphabet: Iterable[object] | None = None,
        *,
        id: str = "id",
        time: str = "time",
        state: str = "state",
        date_order: DateOrder | None = None,
        day_start: str | None = None,
        positions: Window = None,
        priority: Iterable[object] = (),
        weight_type: WeightType | None = None,
        missing: Mapping[str, Any] | None = None,
        recode: Mapping[Any, object] | None = None,
    ) -> Self:
        """Read a log with a row per event. Each id's events, in the order of time, are its states.

        Times are timestamps, dates or numbers. Events at the same time follow `priority`, and then
        the alphabet. See `from_spells` for the other parameters.
        """
        from analysis_lib.data.sequences.layouts import StackedFrame

        rows, (codes, rules) = StackedFrame.of(frame, id), missing_rules(missing)
        encoded = encode_states(rows.column(state).to_frame(), alphabet, codes, recode)
        grid = rows.events(time, encoded, priority, (date_order, positions, day_start))
        return cls._from_grid(grid, rules, rows.firsts, rows.weights(weights), weight_type)

    @classmethod
    def _from_grid(
        cls,
        grid: StateGrid,
        rules: dict[str, str],
        rows: Any,
        weights: ArrayLike | None,
        weight_type: WeightType | None,
        row_index: Any = None,
    ) -> Self:
        codes = settle_empty_cells(grid.codes, len(grid.states), **rules)
        _refuse_empty_rows(codes, rows)
        pooled = cls.from_codes(codes, grid.states, grid.positions, weights, weight_type, row_index)
        return completed(replace(pooled, counting=grid.counting), rules)[0]

    @classmethod
    def from_channels(
        cls,
        channels: Mapping[str, Any],
        weights: ArrayLike | None = None,
        *,
        weight_type: WeightType | None = None,
    ) -> Self:
        """Combine parallel sequences, such as work and family, into states like "job+single".

        Parameters
        ----------
        channels : mapping of names to Sequences or DataFrames
            The same rows, matched on their index if they have one, over the same positions.
            A channel that ends before another is missing from then on.
        weights, weight_type : optional
            By default, those that the channels carry.
        """
        from analysis_lib.data.sequences.layouts import common_weighting, read_channel

        if not isinstance(channels, Mapping) or len(channels) < 2:
            raise InputError("Give a dict of two channels or more.", "channels")
        index = next((x for x in map(index_of, channels.values()) if x is not None), None)
        grids = {name: read_channel(channel, index, name) for name, channel in channels.items()}
        codes, alphabet, parts = combine_channels(
            {n: (x.codes, tuple(x.states)) for n, x in grids.items()}
        )
        _refuse_empty_rows(codes, np.arange(len(codes)))
        carried = {name: x.cases for name, x in channels.items() if isinstance(x, Sequences)}
        if weights is None:
            weights, carried_type = common_weighting(carried, index)
            weight_type = weight_type or carried_type
        first = next(iter(grids.values()))
        combined = cls.from_codes(codes, alphabet, first.positions, weights, weight_type, index)
        return replace(combined, channels=parts, counting=first.counting)

    @classmethod
    def from_codes(
        cls,
        codes: Codes,
        states: Iterable[str],
        positions: Iterable[str],
        weights: ArrayLike | None = None,
        weight_type: WeightType | None = None,
        row_index: Any = None,
    ) -> Self:
        """Pool rows of codes. The code after that of the last state is the missing state."""
        if not codes.size:
            raise InputError("There are no sequences to analyse.")
        alphabet = tuple(states)
        if codes.max() == len(alphabet):
            alphabet += (MISSING_STATE,)
        cases = Cases.from_ranks(sequence_ranks(codes, alphabet), weights, weight_type, row_index)
        distinct = np.ascontiguousarray(codes[cases.first_rows], np.int16)
        return cls(distinct, alphabet, tuple(positions), cases)

    def __len__(self) -> int:
        return self.cases.n_rows

    def __repr__(self) -> str:
        return (
            f"<Sequences: {len(self):,} rows, {len(self.cases):,} distinct, "
            f"{len(self.positions)} positions; states {listing(self.alphabet, quote=False)}>"
        )

    @cached_property
    def lengths(self) -> Indices:
        """The length of each distinct sequence."""
        return (self.codes != EMPTY).sum(axis=1)

    @property
    def has_missing(self) -> bool:
        """Whether the alphabet ends with the missing state."""
        return self.alphabet[-1] == MISSING_STATE

    def of_cases(self, cases: Indices, width: int) -> Self:
        """Return one unweighted row for each of some distinct cases, over `width` positions."""
        codes = self.codes[cases, :width]
        codes = np.pad(codes, [(0, 0), (0, width - codes.shape[1])], constant_values=EMPTY)
        positions = (*self.positions, *map(str, range(len(self.positions), width)))[:width]
        rows = Cases(np.arange(len(cases)), np.ones(len(cases)), frequency=True)
        return replace(self, codes=codes, positions=positions, cases=rows)

    def of_channel(self, channel: ChannelCodes) -> Self:
        """Return the same cases as one channel sees them, in which some may be alike."""
        codes = translated(self.codes, channel.codes)
        return replace(self, codes=codes, alphabet=channel.alphabet, channels=())

    def in_alphabet(self, alphabet: Iterable[str], channels: tuple[ChannelCodes, ...] = ()) -> Self:
        """Number the states as other sequences do, keeping the cases in their order.

        The missing state and new combinations of channels are added at the end.
        """
        alphabet = tuple(alphabet)
        names = [channel.name for channel in channels]
        if names != [channel.name for channel in self.channels]:
            raise InputError(
                f"The channels must be as in the first data: {listing(names) or 'none'}.",
                "channels",
            )
        if channels:
            new = [code for code, state in enumerate(self.alphabet) if state not in alphabet]
            channels = tuple(
                known.with_states(own, new)
                for known, own in zip(channels, self.channels, strict=True)
            )
            alphabet += tuple(self.alphabet[code] for code in new)
        alphabet, places = places_in(alphabet, self.alphabet)
        codes = self.codes if alphabet == self.alphabet else translated(self.codes, places)
        return replace(self, codes=codes, alphabet=alphabet, channels=channels)

    def spells(self, row: int) -> list[tuple[int, int]]:
        """Return a row's spells, each as its state's code and its duration."""
        _, states, durations = spells_of(self.codes[self.cases.of_row[[row]]])
        return list(zip(states.tolist(), durations.tolist(), strict=True))


def _refuse_empty_rows(codes: Codes, names: Any) -> None:
    if len(empty := names[(codes == EMPTY).all(axis=1)]):
        raise InputError(
            f"There is no state in row {listing(empty, quote=False)}. Remove such rows."
        )
