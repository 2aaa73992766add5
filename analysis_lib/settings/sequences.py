"""The settings of `kind: sequences`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from analysis_lib.data.sequences.periods import DateOrder
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.spell_times import spell_columns
from analysis_lib.describe.names import with_initials
from analysis_lib.describe.time_axis import TimeAxis
from analysis_lib.describe.time_units import time_axis
from analysis_lib.distances.sequences.methods import SEQUENCE_METHODS
from analysis_lib.settings.base import Columns, Model, Name, Names
from analysis_lib.settings.dataset import DatasetSettings, Reading, distance_entries
from analysis_lib.settings.methods import Variant, method_type

SequenceDistance: Any = method_type(SEQUENCE_METHODS, default="om")
Rule = Literal["keep", "delete", "unobserved"]

# The keys that only some layouts have.
_LAYOUTS_OF = {
    "columns": ["wide", "strings"],
    "separator": ["strings"],
    "time": ["long", "events"],
    **{key: ["spells"] for key in ("start", "end", "duration", "order", "end_included")},
    **{key: ["long", "spells"] for key in ("origin", "unit")},
    **{
        key: ["long", "spells", "events"]
        for key in ("state", "date_order", "day_start", "priority")
    },
    "positions": ["long", "spells", "events", "strings"],
}


def _as_hex(colour: str | None) -> str:
    if colour is None:
        raise ValueError('This is empty. Put quotation marks around a colour such as "#1b9e77".')
    if re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        return colour.lower()
    from matplotlib.colors import is_color_like, to_hex

    if not is_color_like(colour):
        raise ValueError(f'"{colour}" is not a colour. Give a name such as teal, or "#1b9e77".')
    return to_hex(colour)


class State(Model):
    """How a state is shown."""

    label: Name | None = None
    """Its name in legends."""
    code: Name | None = None
    """Its abbreviation in the names of clusters; for a numbered state, its label's initials."""
    colour: Annotated[str | None, AfterValidator(_as_hex)] = None


States = Annotated[list[Name] | dict[str, State | Name | None], Field(min_length=1)]


def _styles(states: States | None) -> dict[str, dict[str, Any]]:
    given = states if isinstance(states, dict) else {}
    styles = {x: own if isinstance(own, State) else State(label=own) for x, own in given.items()}
    return with_initials({state: style.plain() for state, style in styles.items()})


class TimeUnits(Model):
    """What the positions stand for, in figures, in prose and in the names of clusters."""

    start: float | str | None = None
    """When the first position is: a number, a time such as 04:00, or a month such as 1993-07."""
    per_unit: Annotated[float, Field(gt=0)] | None = None
    """The number of positions in one unit, such as 12 in a year or 6 in an hour."""
    label: Name | None = None
    """The title of the time axis, such as Age."""
    unit: Name | None = None
    """What durations are told in, such as year; by default, what the label says."""
    column: Name | None = None
    """The column of times, in a long or event file."""

    @model_validator(mode="after")
    def _starts_at_a_time(self) -> Self:
        time_axis(["1"], start=self.start, per_unit=self.per_unit)
        return self


class MissingStates(Model):
    """What becomes of empty cells: kept as the state `*`, deleted, or unobserved and filled in."""

    left: Rule | None = None
    """Those before the first state; by default unobserved if gaps are, and otherwise kept."""
    gaps: Rule | None = None
    """Those between states; by default unobserved, but kept in strings and event logs."""
    right: Rule | None = None
    """Those after the last state; by default unobserved, but deleted in strings and event logs,
    and where gaps are deleted."""
    least_observed: Annotated[float, Field(ge=0, le=1)] = 0
    """Cases that were observed for less than this share of the time are left out."""
    codes: Names = Field(default_factory=list)
    """Values that stand for an empty cell, such as -99."""


class Positions(Model):
    """The positions to keep, both ends included: dates, times of day, or else whole numbers."""

    first: Name | None = Field(None, alias="from")
    last: Name | None = Field(None, alias="to")


class Join(Model):
    """A second file, with one row per case."""

    path: str
    """The file, relative to the config file."""
    id: Name | None = None
    """Its column of ids, if that has another name than in the first file."""


def _path_alone(given: Any) -> Any:
    return {"path": given} if isinstance(given, str) else given


class Strand(Model):
    """Where the states of a dataset, or of one of its channels, are and how they are read."""

    columns: Columns | None = None
    """The wide layout's columns in the order of time, as a list or `{from: first, to: last}`;
    or the one column of strings."""
    state: Name = "state"
    """The column of states, in the long, spells and events layouts."""
    recode: dict[Name, Name | None] = Field(default_factory=dict)
    """New names for values, to rename or pool states; `states` lists the new names."""
    priority: Names = Field(default_factory=list)
    """The states that win where rows overlap, strongest first. Other overlaps are refused.
    In a log, the order of events that have the same time."""


class Channel(Strand):
    """One of several parallel sequences of each case."""

    states: States | None = None
    """This channel's states, in the order of its cost matrices, and with any labels and colours."""
    path: str | None = None
    """Its file, if that is not the dataset's: in the same layout, and matched on the id."""


class SequenceReading(Strand, Reading):
    """How sequences are read."""

    layout: Literal["wide", "long", "spells", "events", "strings"] = "wide"
    """A column per position; a row per case and time, spell or event; or text such as A-A-B."""
    states: States | None = None
    """The states, in the order of cost matrices: a list, or a mapping to label, code and colour."""
    time: Name | TimeUnits = "time"
    """The column of times in a long or event file; or, in any layout, what positions stand for."""
    start: Literal[False] | Name = "start"
    """The column in which spells start: whole numbers, dates or times of day; `false` if they
    have only a `duration`, and follow one another."""
    end: Literal[False] | Name = "end"
    """The column in which spells end. Where it is empty, they run to the `to` of `positions`.
    With `false`, each lasts until the next starts."""
    duration: Name | None = None
    """The column of the spells' lengths, in place of `end`; in a diary, minutes or 1:30."""
    order: Name | None = None
    """With `start: false`, the column that numbers the spells; by default, the rows' order."""
    end_included: bool | None = None
    """Whether a spell covers its end; false if the next one starts then, as in a diary."""
    day_start: Name | None = None
    """The time at which a diary's day begins, such as 04:00; needed if its times leave it open."""
    origin: Name | None = None
    """The column from which each case's time is counted, such as birth; by default the calendar."""
    unit: Name | None = None
    """One position, such as month, 2 years or 10 minutes; a bare number if times are numbers.
    It takes the state that lasts longest in it. By default, a long file has its waves."""
    date_order: DateOrder | None = None
    """Whether 03/04/2020 has the day or the month first; needed if the dates leave it open."""
    positions: Positions | Annotated[list[Name], Field(min_length=1)] | None = None
    """The positions to keep, or a list of waves; by default, from the first time to the last."""
    separator: str = "-"
    """What stands between the states of a string; "" if each letter is a state."""
    missing: MissingStates = Field(default_factory=MissingStates)
    """Codes for no state, and whether empty cells are kept, deleted or filled in."""
    channels: Annotated[dict[str, Channel], Field(min_length=1)] | None = None
    """Parallel sequences by name, such as work and family, which combine into one."""
    join: (
        Annotated[Join, BeforeValidator(_path_alone, json_schema_input_type=str | Join)] | None
    ) = None
    """A second file with weights, covariates, origins or partitions, matched on the id."""

    @model_validator(mode="after")
    def _with_the_rules_of_its_layout(self) -> Self:
        is_panel = self.layout not in ("strings", "events")
        self.missing.gaps = self.missing.gaps or ("unobserved" if is_panel else "keep")
        is_filled = self.missing.gaps == "unobserved"
        self.missing.left = self.missing.left or ("unobserved" if is_filled else "keep")
        is_panel &= self.missing.gaps != "delete"  # positions are then an order, and no longer time
        self.missing.right = self.missing.right or ("unobserved" if is_panel else "delete")
        if self.missing.least_observed and "unobserved" not in self.rules().values():
            raise ValueError(
                "missing has least_observed, but no empty cell counts as unobserved. "
                "Set its left, gaps or right to unobserved, or remove least_observed."
            )
        return self

    def rules(self) -> dict[str, str]:
        """Return what becomes of the empty cells on the left, in gaps and on the right."""
        return self.missing.plain("left", "gaps", "right")

    def time_columns(self) -> dict[str, str]:
        """Return the columns of times by their keys; none if each case has one row."""
        if self.layout == "spells":
            return spell_columns(self.start, self.end, self.duration, self.order)
        column = self.time if isinstance(self.time, str) else self.time.column or "time"
        return {"time": column} if self.layout in _LAYOUTS_OF["time"] else {}

    def channel_paths(self) -> dict[str, str]:
        """Return the file of each channel that has its own."""
        return {name: own.path for name, own in (self.channels or {}).items() if own.path}

    def own_strands(self) -> "list[Channel | SequenceReading]":
        """Return what holds the keys of each channel, to amend them."""
        return [*self.channels.values()] if self.channels else [self]

    def strands(self) -> list[Channel]:
        """Return each channel; a dataset without channels is its own."""
        if self.channels:
            return list(self.channels.values())
        own = {key: getattr(self, key) for key in Strand.model_fields}
        return [Channel(**own, states=list(self.states) if self.states else None)]


class SequencesSettings(SequenceReading, DatasetSettings):
    """State sequences."""

    kind: Literal["sequences"]
    ordered: bool = False
    """Whether the states are ranked in the order of `states`, as income bands are. The clusters
    must then also stand out from one population with personal levels."""
    time_label: Name | None = None
    """The title of the time axis in figures, such as Age: short for `time: {label: Age}`."""
    distances: Annotated[dict[str, SequenceDistance], Field(min_length=1)] | None = None
    """The distances to try, by name: each a `method`, its options and a `sweep` of options."""

    @model_validator(mode="after")
    def _suits_its_layout(self) -> Self:
        strands: dict[str, Strand] = {**self.channels} if self.channels else {"": self}
        given = self.model_fields_set.union(*(x.model_fields_set for x in strands.values()))
        if isinstance(self.time, TimeUnits) and self.time.column is None:
            given -= {"time"}
        if isinstance(self.positions, list) and self.layout not in _LAYOUTS_OF["unit"]:
            raise ValueError(
                "Only long and spell files take a list of positions. Give from and to."
            )
        for key, layouts in _LAYOUTS_OF.items():
            if key in given and self.layout not in layouts:
                raise ValueError(
                    f"The key {key} belongs to layout: {' or '.join(layouts)}, but the layout is "
                    f"{self.layout}. Set the layout, or remove the key."
                )
        self.time_columns()  # refuses keys that do not go together
        if self.duration and self.end not in ("end", False):
            raise ValueError("A spell has an end or a duration. Remove one of the two keys.")
        are_chained = self.layout == "spells" and not (self.start and (self.end or self.duration))
        if self.channel_paths() and (self.layout == "events" or are_chained):
            raise ValueError(
                "Here a row's place in time depends on the other rows, so the channels must be in "
                "one file. Merge the files, or give each spell its start and its end."
            )
        if self.channels and len(self.channel_paths()) == len(self.channels):
            raise ValueError("One channel must be in the dataset's own file. Remove its path.")
        if self.channels and len(self.channels) < 2:
            raise ValueError("There is one channel. Give two or more, or do without channels.")
        own = sorted(self.model_fields_set & {*Strand.model_fields, "states"})
        if self.channels and own:
            raise ValueError(f"Each channel has its own {own[0]}. Move the key under channels.")
        needed = "columns" if self.layout in _LAYOUTS_OF["columns"] else "state"
        for name, strand in strands.items():
            if getattr(strand, needed) is None or (name and needed not in strand.model_fields_set):
                where = f' in the channel "{name}"' if name else ""
                raise ValueError(f"The key {needed} is needed{where}. Add it.")
        return self

    def distance_variants(self) -> list[Variant]:
        default = [Variant("om", "om", {"substitution": 2.0, "indel": 1.0})]
        return distance_entries(self.distances) if self.distances else default

    def styles(self) -> dict[str, dict[str, Any]]:
        """Return the label, the code and the colour of each state that has any.

        With channels, each channel's name leads to those of its `states`.
        """
        if self.channels:
            return {name: {"states": _styles(own.states)} for name, own in self.channels.items()}
        return _styles(self.states)

    def time_axis(self, sequences: Sequences) -> TimeAxis:
        """Return the positions of some sequences in their units of time."""
        units = TimeUnits() if isinstance(self.time, str) else self.time
        options = units.plain("start", "per_unit", "unit")
        label = units.label or self.time_label
        return time_axis(sequences.positions, sequences.counting, label=label, **options)
