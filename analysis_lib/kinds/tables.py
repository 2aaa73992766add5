"""Tables of numbers and answers, and tables of counts."""

from dataclasses import replace
from typing import Any

from analysis_lib.arrays import Floats
from analysis_lib.clustering.mixtures.sweep import FittedMixture
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.files.sheet import Sheet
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
from analysis_lib.reading.tables import NewRows, read_new_rows, read_table, sources_of
from analysis_lib.reuse.prototypes import Centres, MedoidRows, MixtureClasses
from analysis_lib.reuse.stored import StoredTypology
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.tables import ContingencySettings, CountsReading, TableSettings


class _RowsAndColumns(Kind[Settings]):
    def check(self, dataset: Dataset, settings: Any, distances: list[Variant]) -> None:
        is_tried = any("factorial" in each.options for each in distances)
        if settings.factorial and (settings.supplementary or not is_tried):
            analyse(dataset.whole, settings.factorial.options(), dataset.passive)
        if getattr(settings.factorial, "passive", None) and not dataset.data.categorical:
            raise InputError("No active column holds answers. Remove this key.", "passive")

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


class TableKind(_RowsAndColumns[TableSettings]):
    def default_models(self, distances: list[Variant]) -> list[Variant]:
        # Whoever names a distance, axes or a scaling wants the clusters to follow them.
        factorial = distances[0].options.get("factorial") if len(distances) == 1 else None
        is_plain = factorial and not factorial.get("axes") and factorial.get("standardise", True)
        return [Variant("mixture", "mixture", {"robust": True})] * bool(is_plain)

    def sheet(self, sources: Sources, settings: TableSettings) -> Sheet:
        return sources.sheet(settings.path, settings.columns, settings)

    def dataset(self, sheet: Sheet, settings: TableSettings) -> Dataset:
        return read_table(sheet, settings)

    def names(
        self, dataset: Dataset, solution: Solution, attributes: Attributes, settings: TableSettings
    ) -> list[str]:
        return names_from_columns(dataset.described, solution.labels, dataset.supplementary)

    def parts(self, settings: TableSettings) -> list[str]:
        return ["clusters", "variables", *["axes"] * bool(settings.factorial)]

    def stored_reading(self, dataset: Dataset, settings: TableSettings) -> dict[str, Any]:
        missing = {"missing": {"rows": settings.missing.rows}}  # its codes are in the codebook
        return settings.plain("id", "decimal") | missing | sources_of(dataset)

    def read_new(self, sources: Sources, path: str, typology: StoredTypology) -> NewCases:
        reading = NewRows(**typology.reading)
        sheet = sources.sheet(path, [*reading.numbers, *reading.categories], reading)
        return NewCases(sheet, *read_new_rows(sheet, reading, typology.codebook))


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
        return names_from_counts(dataset.described, solution.labels, dataset.supplementary)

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
        if counts.columns.intersection(names).empty:
            raise InputError(
                f"{sheet.name} does not match the data that the typology was made from: it holds "
                f"{listing(counts, 3)}, and not {listing(names, 3)}. Check how it is coded."
            )
        table = Table.with_types(counts.reindex(columns=names, fill_value=0), names)
        return NewCases(sheet, replace(dataset, data=table), {"unseen column, not counted": unseen})
