"""The config of `kind: distances`."""

from pathlib import Path
from typing import Any, Literal

from analysis_lib.study.config.base import Columns
from analysis_lib.study.config.dataset import DatasetSettings, Part
from analysis_lib.study.config.methods import Variant


class DistancesDataset(DatasetSettings):
    """A square matrix of distances computed elsewhere, with one row and one column per case."""

    home = "analysis_lib.study.kinds.distances"
    comparer = f"{home}.compare"
    reading_keys = ("columns", "id", "euclidean")
    names_from_ids = True

    kind: Literal["distances"]
    columns: Columns | None = None
    """The columns of distances; by default, all those that no other key names."""
    euclidean: bool = False
    """Whether the distances are Euclidean, so that Ward, centroid and median square them."""

    def distance_variants(self) -> list[Variant]:
        return [Variant("given", "given", {}, "given", ())]

    def parts(self) -> dict[str, Part]:
        return {"clusters": Part("analysis_lib.report.matrix", {})} | super().parts()

    def reading(self, folder: Path) -> dict[str, Any]:
        partitions = [each.options.get("column") for each in self.algorithm_variants()]
        named = [self.weights, *self.covariates, *(self.design.columns() if self.design else ())]
        others = [*named, *partitions] if self.columns is None else []
        return super().reading(folder) | {"other_columns": list(filter(None, others))}
