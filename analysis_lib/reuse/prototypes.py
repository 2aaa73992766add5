"""What stands for each cluster, and how far any case is from it.

These models are the stored format: a change to their fields needs a new format version.
"""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from analysis_lib.arrays import Flags, Floats
from analysis_lib.criteria.memberships import centres_for
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.sequences.channels import ChannelCodes
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError


class Record(BaseModel):
    """A part of the stored format, checked on loading."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Measured(NamedTuple):
    distances: Floats
    """(rows, clusters); NaN for a row that cannot be measured."""
    notes: dict[str, Flags]


class MedoidSequences(Record):
    """Each cluster's medoid, with the distance and all the costs that it estimated."""

    type: Literal["sequences"] = "sequences"
    method: str
    options: dict[str, Any]
    positions: list[str]
    medoids: list[list[int]]
    """Places among the states that `options.estimates` lists."""

    @classmethod
    def of(
        cls, data: Sequences, space: Space, solution: Solution, method: str, options: dict
    ) -> Self:
        cases = data.cases.of_row[solution.medoids]
        return cls(
            method=method,
            options=options | space.measure.fitted,
            positions=list(data.positions),
            medoids=[data.codes[case, : data.lengths[case]].tolist() for case in cases],
        )

    def __len__(self) -> int:
        return len(self.medoids)

    def measure(self, data: Sequences) -> Measured:
        """Measure each length apart, so that one odd row neither stops nor sways the others."""
        from analysis_lib.distances.sequences.methods import reference_distances

        medoids, distances = self._sequences(), np.full((len(data.codes), len(self)), np.nan)
        notes: dict[str, Flags] = {}
        for length in np.unique(data.lengths):
            cases = np.flatnonzero(data.lengths == length)
            group = data.of_cases(cases, max(length, len(self.positions)))
            try:
                distances[cases] = reference_distances(group, medoids, self.method, **self.options)
            except InputError as error:
                notes[str(error)] = (data.lengths == length)[data.cases.of_row]
        return Measured(distances[data.cases.of_row], notes)

    def _sequences(self) -> Sequences:
        known = self.options["estimates"]
        codes = np.full((len(self), len(self.positions)), -1, np.int16)
        for row, medoid in zip(codes, self.medoids, strict=True):
            row[: len(medoid)] = medoid
        channels = [
            ChannelCodes(a, tuple(b), np.array(c, np.int16)) for a, b, c in known["channels"]
        ]
        medoids = Sequences.from_codes(codes, known["states"], self.positions)
        return replace(medoids, channels=tuple(channels))


class Centres(Record):
    """Each cluster's centre, with the coding and the axes that turn a row into a point."""

    type: Literal["centres"] = "centres"
    projection: dict[str, Any]
    centres: list[list[float]]

    @classmethod
    def of(cls, space: Space, solution: Solution) -> Self:
        assert space.projection is not None
        centres = centres_for(space, solution)
        return cls(projection=space.projection.to_dict(), centres=centres.tolist())

    def __len__(self) -> int:
        return len(self.centres)

    def measure(self, data: Table) -> Measured:
        from analysis_lib.distances.kernels.vectors import euclidean_distances
        from analysis_lib.factorial.projection import Projection

        projection = Projection.from_dict(self.projection)
        placed, notes = projection.place(data), {}
        for question in projection.coding.questions:
            is_given = data.answers_to(question.name)[0] >= 0
            note = f"unseen answer to {question.name}, counted as the average answer"
            notes[note] = is_given & (question.read(data) == len(question.categories))
        notes["missing value"] = placed.incomplete
        return Measured(euclidean_distances(placed.coordinates, np.array(self.centres)), notes)


class MedoidRows(Record):
    """Each cluster's medoid as a row of the table, with the distance and its ranges."""

    type: Literal["rows"] = "rows"
    method: str
    options: dict[str, Any]
    medoids: dict[str, list[float | str | None]]
    levels: dict[str, list[str]]
    """The answers that each categorical column had."""

    @classmethod
    def of(cls, data: Table, space: Space, solution: Solution, method: str, options: dict) -> Self:
        medoids = data.take(solution.medoids, np.ones(solution.k)).to_frame().astype(object)
        return cls(
            method=method,
            options=options | space.measure.fitted,
            medoids=medoids.where(medoids.notna(), None).to_dict("list"),
            levels={x: list(data.answers_to(x)[1]) for x in data.categorical},
        )

    def __len__(self) -> int:
        return len(next(iter(self.medoids.values())))

    def measure(self, data: Table) -> Measured:
        import pandas as pd

        from analysis_lib.distances.tables import table_measure, typed_table

        given = data.to_frame()[list(self.medoids)]
        types = {
            name: pd.CategoricalDtype(self.levels[name]) if name in self.levels else float
            for name in self.medoids
        }
        known = given.assign(
            **{x: given[x].cat.set_categories(self.levels[x]) for x in self.levels}
        )
        notes = {
            f"unseen answer to {x}, counted as missing": (known[x].isna() & given[x].notna()).values
            for x in self.levels
        }
        notes["missing value"] = given.isna().any(axis=1).to_numpy()
        usable = known.notna().any(axis=1).to_numpy()
        both = pd.concat([pd.DataFrame(self.medoids).astype(types), known[usable]])
        records = typed_table(both)
        measure, cases = table_measure(records, self.method, **self.options), records.cases
        ticks = measure.to_references(len(cases), cases.of_row[: len(self)])
        distances = np.full((len(given), len(self)), np.nan)
        distances[usable] = ticks[cases.of_row[len(self) :]] * measure.unit
        return Measured(distances, notes)


class MedoidIds(Record):
    """The id of each cluster's medoid. New cases must bring their distances to these."""

    type: Literal["ids"] = "ids"
    ids: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    def measure(self, data: Floats) -> Measured:
        return Measured(data, {})


Prototypes = MedoidSequences | Centres | MedoidRows | MedoidIds
