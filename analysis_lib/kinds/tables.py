"""Tables of numbers and answers, and tables of counts."""

from dataclasses import replace
from typing import Any

import pandas as pd

from analysis_lib.arrays import Floats
from analysis_lib.clustering.mixtures.sweep import FittedMixture
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.tables.prepare import apply_transforms
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import find_label
from analysis_lib.describe.profiles import names_from_columns, names_from_counts
from analysis_lib.distances.space import Space
from analysis_lib.distances.table_space import table_space
from analysis_lib.errors import InputError, listing
from analysis_lib.factorial.methods import analyse
from analysis_lib.kinds.kind import Kind, NewCases, Settings
from analysis_lib.reading.counts import read_counts, rows_of_counts
from analysis_lib.reading.sources import Sources
from analysis_lib.reading.tables import read_table, unusable_rows
from analysis_lib.reuse.prototypes import Centres, MedoidRows, MixtureClasses
from analysis_lib.reuse.stored import StoredTypology
from analysis_lib.settings.dataset import Reading
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.tables import ContingencySettings, CountsReading, Missing, TableSettings


class _RowsAndColumns(Kind[Settings]):
    def check(self, dataset: Dataset, settings: Any, distances: list[Variant]) -> None:
        is_tried = any("factorial" in each.options for each in distances)
        if settings.factorial and (settings.supplementary or not is_tried):
            analyse(dataset.described, settings.factorial.options(), settings.supplementary)

    def space(self, data: Table, distance: Variant) -> Space:
        return table_space(data, distance.method, **distance.options)

    def prototypes(
        self, dataset: Dataset, space: Space, solution: Solution, distance: Variant
    ) -> tuple[Centres | MixtureClasses | MedoidRows, Floats]:
        found: Centres | MixtureClasses | MedoidRows
        if isinstance(solution.model, FittedMixture):
            found = MixtureClasses.of(solution.model.model)
        elif space.points is None:
            found = MedoidRows.of(dataset.data, space, solution, distance.method, distance.options)
        else:
            found = Centres.of(space, solution)
        return found, found.measure(dataset.data).distances


class _NewRows(Reading):
    """The active columns of a typology, with their types and their fitted transforms."""

    missing: Missing
    numbers: list[str]
    categories: list[str]
    transform: dict[str, Any]


class TableKind(_RowsAndColumns[TableSettings]):
    def sheet(self, sources: Sources, settings: TableSettings) -> Sheet:
        return sources.sheet(settings.path, settings.columns, settings)

    def dataset(self, sheet: Sheet, settings: TableSettings) -> Dataset:
        return read_table(sheet, settings)

    def names(
        self, dataset: Dataset, solution: Solution, attributes: Attributes, settings: TableSettings
    ) -> list[str]:
        return names_from_columns(dataset.data, solution.labels, ())

    def parts(self, settings: TableSettings) -> list[str]:
        return ["clusters", "variables", *["axes"] * bool(settings.factorial)]

    def stored_reading(self, dataset: Dataset, settings: TableSettings) -> dict[str, Any]:
        active, numeric = dataset.data.columns, dataset.data.numeric
        transforms = {name: each for name, each in dataset.prepared.items() if name in active}
        numbers = [x for x in active if x in numeric or "breaks" in transforms.get(x, {})]
        return settings.plain("id", "decimal", "missing") | {
            "numbers": numbers,
            "categories": [name for name in active if name not in numbers],
            "transform": transforms,
        }

    def read_new(self, sources: Sources, path: str, typology: StoredTypology) -> NewCases:
        reading = _NewRows(**typology.reading)
        names, codes = [*reading.numbers, *reading.categories], reading.missing.codes
        sheet = sources.sheet(path, names, reading)
        if len(lacking := [name for name in names if not find_label(name, sheet.header)]) > 1:
            raise InputError(
                f"{sheet.name} lacks columns that the typology needs: {listing(lacking)}. "
                "Add them, with empty cells where the values are unknown."
            )
        columns = {name: sheet.numbers(name, "columns", codes) for name in reading.numbers}
        columns |= {name: sheet.categories(name, "columns", codes) for name in reading.categories}
        frame = pd.DataFrame(columns)
        used, left_out = unusable_rows(frame, reading.missing, sheet.name)
        frame = apply_transforms(frame[used], reading.transform)
        coded = [name for name in frame if frame[name].dtype == "category"]
        table = Table.with_types(frame, frame.columns.difference(coded, sort=False), coded)
        return NewCases(sheet, Dataset(table, len(sheet), left_out), {})


class CountsKind(_RowsAndColumns[ContingencySettings]):
    def sheet(self, sources: Sources, settings: ContingencySettings) -> Sheet:
        return rows_of_counts(sources.sheet(settings.path, settings.columns, settings), settings)

    def dataset(self, sheet: Sheet, settings: ContingencySettings) -> Dataset:
        return read_counts(sheet, settings)

    def names(
        self,
        dataset: Dataset,
        solution: Solution,
        attributes: Attributes,
        settings: ContingencySettings,
    ) -> list[str]:
        return names_from_counts(dataset.data, solution.labels, ())

    def parts(self, settings: ContingencySettings) -> list[str]:
        return ["counts"]

    def stored_reading(self, dataset: Dataset, settings: ContingencySettings) -> dict[str, Any]:
        kept = settings.plain("id", "decimal", "rows", "columns", "weights")
        return kept if settings.rows else kept | {"columns": list(dataset.data.numeric)}

    def read_new(self, sources: Sources, path: str, typology: StoredTypology) -> NewCases:
        """An answer that the study never saw is not counted."""
        centres = typology.prototypes
        assert isinstance(centres, Centres)
        reading = CountsReading(**typology.reading)
        sheet = sources.sheet(path, reading.columns, reading)
        if reading.weights and find_label(reading.weights, sheet.header) is None:
            reading.weights = None
        dataset = read_counts(sheet := rows_of_counts(sheet, reading), reading, are_new=True)
        names = [number["name"] for number in centres.projection["numbers"]]
        counts = dataset.data.to_frame()
        counts = counts.rename(columns={find_label(name, counts): name for name in names})
        unseen = (counts.drop(columns=names, errors="ignore") > 0).any(axis=1).to_numpy()
        table = Table.with_types(counts.reindex(columns=names, fill_value=0), names)
        return NewCases(sheet, replace(dataset, data=table), {"unseen column, not counted": unseen})
