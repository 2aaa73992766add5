"""The config of `kind: contingency`."""

from typing import Literal

from pydantic import Field

from analysis_lib.study.config.base import Columns, Name
from analysis_lib.study.config.dataset import Part
from analysis_lib.study.config.methods import Variant
from analysis_lib.study.kinds.table.config import FactorialSettings, RowsAndColumns


class CountsFactorial(FactorialSettings):
    """The correspondence analysis that comes before the clustering of the rows."""

    method: Literal["ca"] = "ca"
    normalisation: Literal["symmetrical", "row_principal", "column_principal", "principal"] = (
        "symmetrical"
    )
    """The scale of the maps: SPSS's is `symmetrical`, and FactoMineR's `principal`."""


class ContingencyDataset(RowsAndColumns):
    """A table of counts, given as such or made by crossing people's answers."""

    home = "analysis_lib.study.kinds.contingency"
    reading_keys = ("rows", "columns", "id", "supplementary", "supplementary_rows")

    kind: Literal["contingency"]
    show_ids: bool = True
    """Whether the report may print the names of the rows, which are groups and not people."""
    rows: Name | None = None
    """In a file of people, the question whose answers become the rows."""
    columns: Columns
    """The columns of counts; with `rows`, the question to cross, or a multiple choice's columns."""
    factorial: CountsFactorial = Field(default_factory=CountsFactorial)
    """The axes to keep, and the scale of the maps."""

    def distance_variants(self) -> list[Variant]:
        chi2 = Variant("chi2", "euclidean", self.display(), "chi2", ())
        return self.on_axes(chi2, self.factorial)

    def parts(self) -> dict[str, Part]:
        settings = self.display() | self.plain("factorial")
        return {"counts": Part("analysis_lib.report.tables.counts", settings)} | super().parts()
