"""The settings of tables: of cases, of counts and of distances."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from analysis_lib.distances.tables import TABLE_METHODS
from analysis_lib.factorial.coding import MissingAnswers
from analysis_lib.factorial.methods import STUDY_SETTINGS
from analysis_lib.settings.base import Columns, Model, Name, Names, OneOrMore
from analysis_lib.settings.dataset import DatasetSettings, Reading, distance_entries
from analysis_lib.settings.methods import Variant, method_type

TableDistance: Any = method_type(TABLE_METHODS, default="euclidean")
Axes = Annotated[int, Field(ge=1)]


class AxesSweep(Model):
    """Numbers of axes to try, each as a distance of its own."""

    axes: Annotated[list[Axes], Field(min_length=1), OneOrMore]


class FactorialSettings(Model):
    """What every factorial analysis may be told."""

    axes: Axes | None = None
    """The axes on which rows are clustered; by default, a few more than the usual rules keep."""
    sweep: AxesSweep | None = None

    def options(self) -> dict[str, Any]:
        """Return those that shape the axes."""
        return self.model_dump(
            include={"method", "standardise", "rare", "missing", "passive", "axes"}
        )

    def applied_to(self, distance: Variant) -> list[Variant]:
        """Return a Euclidean distance on the axes, once for each number of axes to try."""
        names = {distance.name: self.axes}
        if self.sweep:
            names = {f"{distance.name} axes={axes}": axes for axes in self.sweep.axes}
        return [
            replace(
                distance,
                name=name,
                options=distance.options | {"factorial": self.options() | {"axes": axes}},
                entry=distance.entry or distance.name,
                place=distance.place or ("factorial",),
            )
            for name, axes in names.items()
        ]


class TableFactorial(FactorialSettings):
    """The factorial analysis that comes before the clustering."""

    method: Literal["pca", "mca", "famd"] | None = None
    """By default, `pca` for numbers, `mca` for categories and `famd` for both."""
    standardise: bool = STUDY_SETTINGS["standardise"]
    """Whether PCA works on correlations, rather than on covariances."""
    rare: float = Field(default=STUDY_SETTINGS["rare"], ge=0, lt=0.5)
    """MCA and FAMD pool the answers to a question that hold less than this share."""
    missing: MissingAnswers = STUDY_SETTINGS["missing"]
    """In MCA and FAMD, a missing answer counts as the average one, or as a category of its own."""
    passive: dict[Name, Names] | Names = Field(default_factory=list)
    """Answers that shape no axis (specific MCA): those of any question, or some by question."""
    rotation: Literal["varimax", "quartimax", "equamax"] | None = None
    """A rotation that helps to read a PCA; it does not change the clusters."""
    rotated_axes: Annotated[int, Field(ge=2)] | None = None
    """How many axes to rotate; by default, those that Kaiser's rule keeps."""


class Missing(Model):
    """What counts as missing, and what becomes of a row that lacks a value."""

    codes: Names = Field(default_factory=list)
    """Codes or labels that stand for no answer, such as -99, in covariates too."""
    rows: Literal["keep", "drop"] = "keep"
    """On the axes, kept rows take the mean for a number, and the average for an answer."""


Function = Literal["log", "root", "inverse", "square", "cube"]


class Transform(Model):
    """What becomes of a column. Give one of `method`, `power`, `quantiles`, `breaks`, `merge`."""

    method: Function | None = None
    """A function: `log` is the natural logarithm, `root` the square root, `inverse` 1 / x."""
    power: float | None = None
    """Any other power."""
    shift: float | None = None
    """A number to add before the function or the power, such as 1 before the log of a count."""
    quantiles: Annotated[int, Field(ge=2, le=100)] | None = None
    """Cut into this many categories of like weight."""
    breaks: Annotated[list[float], Field(min_length=1), OneOrMore] | None = None
    """Cut at these values, each of which goes to the category below it."""
    labels: Names | None = None
    """The names of the categories of a cut, from the lowest."""
    merge: dict[Name, Names] | None = None
    """Each new category, with the old ones that it takes in."""


class RowsAndColumns(Reading):
    """What tables of cases and tables of counts have in common."""

    supplementary: Names = Field(default_factory=list)
    """Columns that are placed on the axes and describe the clusters, but build neither."""
    supplementary_rows: Names = Field(default_factory=list)
    """The ids of rows that are left out of the fit, then projected and assigned."""


class TableSettings(RowsAndColumns, DatasetSettings):
    """A table with one row per case, and numbers or answers in its columns."""

    kind: Literal["table"]
    columns: Columns
    """The columns to analyse: a list, or `{from: first, to: last}`."""
    centre: bool | Columns = False
    """The numeric columns, or `true` for all, from which each row's mean over them is taken."""
    missing: Missing = Field(default_factory=Missing)
    """Codes for no answer, and whether incomplete rows are kept."""
    transform: dict[Name, Function | Transform] = Field(default_factory=dict)
    """Columns to transform, cut into categories or merge, before anything else sees them."""
    factorial: TableFactorial | Literal[False] = Field(default_factory=TableFactorial)
    """The factorial analysis; with `false`, Euclidean distance is on the standardised columns."""
    distances: Annotated[dict[str, TableDistance], Field(min_length=1)] | None = None
    """The distances to try, by name; by default, Euclidean distance on the axes kept."""

    @field_validator("factorial", mode="before")
    @classmethod
    def _factorial_is_a_mapping(cls, given: Any) -> Any:
        if given is not False and isinstance(given, int | str):
            raise ValueError(
                "Write this as {method: pca} or {axes: 5}; remove it for the analysis that suits "
                "the columns; or make it false for none."
            )
        return given

    @model_validator(mode="after")
    def _centres_need_plain_columns(self) -> Self:
        if (self.transform or self.centre) and any(
            getattr(x, "centres", None) for x in self.algorithms or ()
        ):
            raise ValueError(
                "Given centres are in the columns' own units, which transform and centre change. "
                "Transform the file and the centres yourself, or drop one of the two keys."
            )
        return self

    def distance_variants(self) -> list[Variant]:
        default = [Variant("euclidean", "euclidean")]
        return distance_entries(self.distances) if self.distances else default

    def completed(self, distance: Variant) -> list[Variant]:
        if distance.method != "euclidean" or "scale" in distance.options:
            return [distance]
        if self.factorial:
            return self.factorial.applied_to(distance)
        return [replace(distance, options=distance.options | {"scale": True})]


class CountsFactorial(FactorialSettings):
    """The correspondence analysis that comes before the clustering of the rows."""

    method: Literal["ca"] = "ca"
    normalisation: Literal["symmetrical", "row_principal", "column_principal", "principal"] = (
        "symmetrical"
    )
    """The scale of the maps: SPSS's is `symmetrical`, and FactoMineR's `principal`."""


class CountsReading(RowsAndColumns):
    """How a table of counts is read."""

    rows: Name | None = None
    """In a file of people, the question whose answers become the rows."""
    columns: Columns
    """The columns of counts; with `rows`, the question to cross, or a multiple choice's columns."""


class ContingencySettings(CountsReading, DatasetSettings):
    """A table of counts, given as such or made by crossing people's answers."""

    kind: Literal["contingency"]
    show_ids: bool = True
    """Whether the report may print the names of the rows, which are groups and not people."""
    factorial: CountsFactorial = Field(default_factory=CountsFactorial)
    """The axes to keep, and the scale of the maps."""

    def distance_variants(self) -> list[Variant]:
        return [Variant("chi2", "euclidean")]

    def completed(self, distance: Variant) -> list[Variant]:
        return self.factorial.applied_to(distance)


class DistancesSettings(DatasetSettings):
    """A square matrix of distances computed elsewhere, with one row and one column per case."""

    kind: Literal["distances"]
    columns: Columns | None = None
    """The columns of distances; by default, all those that no other key names."""
    euclidean: bool = False
    """Whether the distances are Euclidean, so that Ward, centroid and median square them."""

    def distance_variants(self) -> list[Variant]:
        return [Variant("given", "given")]
