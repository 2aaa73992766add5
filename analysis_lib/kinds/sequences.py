"""State sequences."""

from copy import deepcopy
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from analysis_lib.arrays import Floats
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.files.matrix_file import read_matrix
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.describe.pathways import cluster_pathways
from analysis_lib.distances.sequences.estimated_costs import COST_METHODS
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space
from analysis_lib.errors import InputError, suggestion
from analysis_lib.kinds.kind import Kind, NewCases
from analysis_lib.reading.sequences import read_new_sequences, read_sequences, stand_in
from analysis_lib.reading.sources import Sources
from analysis_lib.reading.state_grids import read_rows, state_files
from analysis_lib.reading.traminer import with_stored_settings
from analysis_lib.reuse.prototypes import FeatureCentres, MedoidSequences
from analysis_lib.reuse.stored import StoredTypology
from analysis_lib.settings.methods import Variant
from analysis_lib.settings.sequences import SequenceReading, SequencesSettings


class SequenceKind(Kind[SequencesSettings]):
    def sheet(self, sources: Sources, settings: SequencesSettings) -> Sheet:
        return read_rows(sources, settings.path, settings)

    def with_file_settings(self, sheet: Sheet, settings: SequencesSettings) -> SequencesSettings:
        files = [file.sheet for file in state_files(sheet, settings)]
        return with_stored_settings(settings, sheet, files)

    def dataset(self, sheet: Sheet, settings: SequencesSettings) -> Dataset:
        return read_sequences(sheet, settings)

    def stand_in(self, settings: SequencesSettings) -> Dataset | None:
        return stand_in(settings)

    def with_files_read(
        self, distance: Variant, sources: Sources, settings: SequencesSettings
    ) -> Variant:
        options = deepcopy(distance.options)
        for costs in [options, *(options.get("channels") or {}).values()]:
            name = costs.get("substitution")
            if isinstance(name, str) and name not in COST_METHODS:
                costs["substitution"] = _costs_in(name, sources, settings)
        return replace(distance, options=options)

    def space(self, data: Sequences, distance: Variant) -> Space:
        measure = sequence_measure(data, distance.method, **distance.options)
        return Space(data.cases, measure, data=data)

    def names(
        self,
        dataset: Dataset,
        solution: Solution,
        attributes: Attributes,
        settings: SequencesSettings,
    ) -> list[str]:
        return cluster_pathways(dataset.data, solution.labels, settings.styles())

    def parts(self, settings: SequencesSettings) -> list[str]:
        return ["sequences", "description"]

    def prototypes(
        self, dataset: Dataset, space: Space, solution: Solution, distance: Variant
    ) -> tuple[MedoidSequences, Floats]:
        cases = dataset.cases
        ticks = space.measure.to_references(len(cases), cases.of_row[solution.medoids])
        found = MedoidSequences.of(dataset.data, space, solution, distance.method, distance.options)
        return found, ticks[cases.of_row] * float(space.measure.unit)

    def stored_reading(self, dataset: Dataset, settings: SequencesSettings) -> dict[str, Any]:
        kept = settings.plain(*SequenceReading.model_fields)
        kept |= deepcopy(dataset.prepared) | {"weights": None, "join": None}
        for name, path in settings.channel_paths().items():  # new cases bring their own files
            kept["channels"][name]["path"] = PureWindowsPath(path).name
        return kept

    def read_new(self, sources: Sources, path: str, typology: StoredTypology) -> NewCases:
        reading = SequenceReading(**typology.reading)
        sheet = read_rows(sources, path, reading)
        assert isinstance(typology.prototypes, MedoidSequences | FeatureCentres)
        dataset, unseen = read_new_sequences(sheet, reading, typology.prototypes.end)
        return NewCases(sheet, dataset, {"unseen state, counted as missing": unseen})


def _costs_in(name: str, sources: Sources, settings: SequencesSettings) -> dict[str, Any]:
    if not (path := sources.locate(name)).suffix and not path.exists():
        raise InputError(
            f'There are no costs called "{name}". {suggestion(name, COST_METHODS)} '
            "A number, a matrix or the path of a CSV file will do too.",
            "substitution",
        )
    with sources.opened(name, "substitution"):
        states, encoding = settings.states or (), settings.encoding
        labels, values = read_matrix(path, settings.decimal, "substitution", states, encoding)
    rows = [dict(zip(labels, row, strict=True)) for row in values.tolist()]
    return dict(zip(labels, rows, strict=True))
