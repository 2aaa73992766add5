"""Ready-made matrices of distances."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError
from analysis_lib.kinds.kind import Kind, NewCases
from analysis_lib.reading.matrices import read_distances, with_row_names
from analysis_lib.reading.sources import Sources
from analysis_lib.reuse.prototypes import MedoidIds
from analysis_lib.reuse.stored import StoredTypology
from analysis_lib.settings.dataset import Reading
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.tables import DistancesSettings


class MatrixKind(Kind[DistancesSettings]):
    def sheet(self, sources: Sources, settings: DistancesSettings) -> Sheet:
        return with_row_names(sources.sheet(settings.path, settings.columns, settings), settings)

    def dataset(self, sheet: Sheet, settings: DistancesSettings) -> Dataset:
        return read_distances(sheet, settings)

    def space(self, data: Distances, distance: Variant) -> Space:
        return Space.of_distances(data)

    def names(
        self,
        dataset: Dataset,
        solution: Solution,
        attributes: Attributes,
        settings: DistancesSettings,
    ) -> list[str]:
        """Name clusters after their medoids, unless ids must stay out of the report."""
        if attributes.are_shown:
            return attributes.ids[dataset.used[solution.medoids]].tolist()
        return [f"Cluster {number + 1}" for number in range(solution.k)]

    def parts(self, settings: DistancesSettings) -> list[str]:
        return ["matrix"]

    def prototypes(
        self, dataset: Dataset, space: Space, solution: Solution, distance: Variant
    ) -> tuple[MedoidIds, Floats]:
        given, labels = dataset.data, dataset.prepared["labels"]
        ticks = given.between(given.cases.of_row, given.cases.of_row[solution.medoids])
        return MedoidIds(ids=[labels[row] for row in solution.medoids]), ticks * given.unit

    def stored_reading(self, dataset: Dataset, settings: DistancesSettings) -> dict[str, Any]:
        return settings.plain("id", "decimal")

    def read_new(self, sources: Sources, path: str, typology: StoredTypology) -> NewCases:
        """New cases bring one column for each medoid, named by its id."""
        medoids = typology.prototypes
        assert isinstance(medoids, MedoidIds)
        sheet = sources.sheet(path, medoids.ids, reading := Reading(**typology.reading))
        columns = [sheet.numbers(name, "columns") for name in sheet.select(medoids.ids, "columns")]
        distances = np.column_stack(columns)
        if len(rows := sheet.stored.index[(distances < 0).any(axis=1)]):
            raise InputError(f"Row {rows[0]} of {sheet.name} has a negative distance. Correct it.")
        if reading.id is None and sheet.header[0] not in medoids.ids:
            sheet = replace(sheet, id_column=sheet.header[0])
        notes = {"missing distance": np.isnan(distances).any(axis=1)}
        return NewCases(sheet, Dataset(distances, len(sheet)), notes)
