"""The kinds by name, and the distances that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis_lib.arrays import Matrix
from analysis_lib.data.dataset import Dataset
from analysis_lib.distances.matrix import Distances
from analysis_lib.distances.space import Space
from analysis_lib.kinds.kind import Kind
from analysis_lib.kinds.matrices import MatrixKind
from analysis_lib.kinds.sequences import SequenceKind
from analysis_lib.kinds.tables import CountsKind, TableKind
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.methods import Variant

_FOR_THE_STUDY_ALONE = ("where", "labels", "numeric", "categorical")
KINDS: dict[str, Kind[Any]] = {
    "sequences": SequenceKind(),
    "table": TableKind(),
    "contingency": CountsKind(),
    "distances": MatrixKind(),
}


@dataclass(frozen=True, eq=False)
class Dissimilarity:
    """One distance on some data, in a form that can be stored, as a space cannot."""

    kind: str
    data: Any
    distance: Variant
    matrix: Matrix | None = None

    @cached_property
    def space(self) -> Space:
        space = KINDS[self.kind].space(self.data, self.distance)
        if self.matrix is None:
            return space
        unit, euclidean = space.measure.unit, space.measure.euclidean
        return space.with_matrix(Distances(self.matrix, space.cases, unit, euclidean))


def stored_reading(dataset: Dataset, settings: DatasetSettings) -> dict[str, Any]:
    """Return how new cases are read. The codebook stands for the keys that amended it."""
    reading = KINDS[settings.kind].stored_reading(dataset, settings)
    kept = {key: x for key, x in reading.items() if key not in _FOR_THE_STUDY_ALONE}
    return kept | settings.plain("encoding", "timezone")
