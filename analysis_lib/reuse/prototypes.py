"""What stands for each cluster, and how far any case is from it.

These models are the stored format: a change to their fields needs a new format version.
"""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from analysis_lib.arrays import Flags, Floats
from analysis_lib.clustering.mixtures.shapes import Covariance
from analysis_lib.criteria.memberships import centres_for
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.features import Feature, feature_table
from analysis_lib.data.sequences.channels import ChannelCodes
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.unobserved import UNOBSERVED, filled_from
from analysis_lib.data.tables.table import Table
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError

_ESTIMATES = "shares", "means", "covariances", "answers"


class Record(BaseModel):
    """A part of the stored format, checked on loading."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Measured(NamedTuple):
    distances: Floats
    """(rows, clusters); NaN for a row that cannot be measured."""
    notes: dict[str, Flags]
    probabilities: Floats | None = None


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

    @property
    def end(self) -> int:
        """The number of positions on which new sequences are judged."""
        return max(map(len, self.medoids))

    def measure(self, data: Sequences) -> Measured:
        """Compare on the time observed: in the rest, a case takes each medoid's states in turn."""
        if not (holes := data.codes == UNOBSERVED).any():
            return self._measure(data)
        medoids, incomplete = self._sequences(), np.flatnonzero(holes.any(axis=1))
        data = data.in_alphabet(medoids.alphabet, medoids.channels)
        donors = [np.array(each, np.int16) for each in self.medoids]
        distances, notes, _ = self._measure(filled_from(data, holes, donors[0]))
        is_incomplete, some = (
            holes.any(axis=1)[data.cases.of_row],
            data.of_cases(incomplete, holes.shape[1]),
        )
        places = np.searchsorted(incomplete, data.cases.of_row[is_incomplete])
        for n, donor in enumerate(donors[1:], 1):
            found = self._measure(filled_from(some, holes[incomplete], donor))
            distances[is_incomplete, n] = found.distances[places, n]
        return Measured(distances, notes | {"compared on the time observed": is_incomplete})

    def _measure(self, data: Sequences) -> Measured:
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
        placed = projection.place(data)
        notes = _unseen(projection.coding, data, "the average answer")
        notes["missing value"] = placed.incomplete
        return Measured(euclidean_distances(placed.coordinates, np.array(self.centres)), notes)


class FeatureCentres(Record):
    """The centres of a typing tool, among a few features of sequences."""

    type: Literal["features"] = "features"
    features: list[Feature]
    centres: Centres
    end: int
    """The number of positions on which new sequences are judged."""

    def __len__(self) -> int:
        return len(self.centres)

    def measure(self, data: Sequences | Table) -> Measured:
        """Take whole sequences, or a table of the features."""
        if isinstance(data, Table):
            return self.centres.measure(data)
        answers = feature_table(data, self.features, np.arange(len(data)), np.ones(len(data)))
        distances, notes, _ = self.centres.measure(answers)
        is_incomplete = (data.codes == UNOBSERVED).any(axis=1)[data.cases.of_row]
        return Measured(distances, notes | {"compared on the time observed": is_incomplete})


class MixtureClasses(Record):
    """A whole model. A row's distance to a class says how unlikely it is there."""

    type: Literal["mixture"] = "mixture"
    columns: dict[str, Any]
    """How columns are coded, with the loadings of any axes as `vectors`."""
    two_valued: list[str]
    heaps: dict[str, float] = {}
    is_bounded: bool = False
    noise: float | None
    """The variance beyond the axes; None if the numbers are the columns themselves."""
    covariance: Covariance
    shares: list[float]
    means: list[list[float]]
    covariances: list[list[list[float]]]
    answers: list[list[float]]

    @classmethod
    def of(cls, model: Any) -> Self:
        from analysis_lib.factorial.projection import Projection

        variables = model.variables
        has_axes = variables.loadings is not None
        loadings = variables.loadings if has_axes else np.empty(0)
        return cls(
            columns=Projection(variables.coding, loadings).to_dict(),
            two_valued=variables.two_valued,
            heaps=variables.heaps,
            is_bounded=variables.is_bounded,
            noise=variables.noise if has_axes else None,
            covariance=model.covariance,
            **{name: getattr(model, name).tolist() for name in _ESTIMATES},
        )

    def __len__(self) -> int:
        return len(self.shares)

    def measure(self, data: Table) -> Measured:
        """Give -log(share times density), counted from the most that it could be for any row."""
        model = self._model()
        table = model.variables.table_of(data)
        probabilities, densities = model.evaluate(table)
        precisions = 1 / (2 * np.pi * np.linalg.eigvalsh(model.covariances))
        peak = np.log(np.maximum(precisions, 1)).sum(axis=1).max() / 2
        coding = model.variables.coding
        notes = _unseen(coding, table, "missing") | {"missing value": coding.incomplete(table)}
        distances = peak - densities[:, None] - np.log(probabilities)
        return Measured(distances, notes, probabilities)

    def _model(self) -> Any:
        from analysis_lib.clustering.mixtures.model import MixtureModel
        from analysis_lib.clustering.mixtures.variables import Variables
        from analysis_lib.factorial.projection import Projection

        stored = Projection.from_dict(self.columns)
        loadings = None if self.noise is None else stored.vectors
        readings = self.two_valued, self.heaps, self.is_bounded
        variables = Variables(stored.coding, *readings, loadings, self.noise or 0.0)
        shares, means, covariances, answers = (np.array(getattr(self, x)) for x in _ESTIMATES)
        covariances = covariances.reshape(len(self), variables.count, variables.count)
        return MixtureModel(variables, self.covariance, shares, means, covariances, answers)


def _unseen(coding: Any, data: Table, counted_as: str) -> dict[str, Flags]:
    """Flag, question by question, the answers for which a coding has no category."""
    return {
        f"unseen answer to {each.name}, counted as {counted_as}": (
            (data.answers_to(each.name)[0] >= 0) & (each.read(data) == len(each.categories))
        )
        for each in coding.questions
    }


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


Prototypes = MedoidSequences | Centres | FeatureCentres | MixtureClasses | MedoidRows | MedoidIds
