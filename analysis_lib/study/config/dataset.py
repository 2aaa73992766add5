"""The keys that every kind of dataset has."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.cases import WeightType
from analysis_lib.data.files.numbers import Decimal
from analysis_lib.study.config.base import Model, Name, Names, OneOrMore
from analysis_lib.study.config.design import Design
from analysis_lib.study.config.methods import Variant, method_type, named_apart, variants
from analysis_lib.study.config.validation import Validation, ValidationOrOff

MOST_CLUSTERS = 200
_LARGE_DEFAULTS = ("mclas", "clara")
K = Annotated[int, Field(ge=2, le=MOST_CLUSTERS)]


def given(*, column: Name) -> None:
    """A partition made elsewhere, read from a column."""


AlgorithmEntry: Any = method_type(
    {name: each.run for name, each in ALGORITHMS.items()} | {"given": given}
)


class Part(NamedTuple):
    """A job that writes sections of the report, by its module's `sections(findings, settings)`."""

    module: str
    settings: dict[str, Any]
    needs_attributes: bool = True
    """Whether it reads ids or covariates."""
    is_heavy: bool = False
    """Whether it computes on the distances, and so gains from several cores."""


class KSpan(Model):
    """Numbers of clusters, both ends included."""

    first: K = Field(2, alias="from")
    last: K = Field(alias="to")

    @model_validator(mode="after")
    def _runs_upwards(self) -> Self:
        if self.first > self.last:
            raise ValueError(f"from is {self.first} and to is {self.last}. Swap them.")
        return self


class Choose(Model):
    """The solution to keep. Whatever is left out is chosen by the rule."""

    distance: Name | None = None
    algorithm: Name | None = None
    k: K | None = None
    names: Names | None = None
    """A name for each cluster, from the largest to the smallest."""

    @property
    def fixed_k(self) -> int | None:
        """The number of clusters that `k` asks for, or else that the names imply."""
        return self.k or (len(self.names) if self.names else None)


class DatasetSettings(Model):
    """What all kinds of dataset have in common. Each kind adds its own keys and defaults."""

    home: ClassVar[str]
    """The package that holds this kind's `read` and `naming` modules."""
    comparer: ClassVar[str]
    """The module whose `space` measures this kind's cases."""
    reading_keys: ClassVar[tuple[str, ...]] = ()
    """This kind's keys that decide which cases there are."""
    names_from_ids: ClassVar[bool] = False
    """Whether the names of clusters may come from the ids of their medoids."""
    default_algorithms: ClassVar[tuple[str, ...]] = ("ward", "pam")
    _is_large: bool = False

    kind: str
    path: str
    """The data file, relative to the config file."""
    title: str | None = None
    """The heading of this dataset's report; by default, the study's title."""
    description: str | None = None
    """A few words on where the data come from, for the report."""
    id: Name | None = None
    """The column that identifies rows; by default they are numbered from 1."""
    show_ids: bool = False
    """Whether the report may print ids. Leave it false if the rows are people."""
    weights: Name | None = None
    """The column of weights; by default every row counts once."""
    weight_type: WeightType = "sampling"
    """Sampling weights are rescaled to a mean of 1; frequencies count copies of their row."""
    design: Design | None = None
    """The strata and units by which the rows were drawn, for confidence intervals."""
    decimal: Decimal = None
    """The decimal mark, needed only where the file leaves it in doubt."""
    covariates: Names = Field(default_factory=list)
    """Columns that take no part in the clustering, to set against it."""
    algorithms: Annotated[list[AlgorithmEntry], Field(min_length=1), OneOrMore] | None = None
    """The algorithms to try: each a name, or a mapping with `method`, options and a `sweep`."""
    k: KSpan | Annotated[list[K], Field(min_length=1), OneOrMore] | None = None
    """The numbers of clusters to try; by default from 2 to 10."""
    choose: Choose = Field(default_factory=Choose)
    """The solution to keep, and its clusters' names."""
    validation: ValidationOrOff = Field(default_factory=Validation.model_construct)
    """How to test the typology against null models and by resampling; `false` not to."""

    @model_validator(mode="after")
    def _nulls_suit_the_kind(self) -> Self:
        if self.validation:
            self.validation.check_nulls(self.kind)
        return self

    def ks(self) -> list[int]:
        if isinstance(self.k, list):
            return sorted(set(self.k))
        if self.k:
            return list(range(self.k.first, self.k.last + 1))
        return sorted({*range(2, 11), min(max(self.choose.fixed_k or 2, 2), MOST_CLUSTERS)})

    def take_large_defaults(self) -> None:
        self._is_large = True

    @property
    def is_large_default(self) -> bool:
        """Whether the algorithms are the defaults for data too large for a matrix."""
        return self._is_large

    def algorithm_variants(self) -> list[Variant]:
        if self.algorithms is None:
            names = _LARGE_DEFAULTS if self._is_large else self.default_algorithms
            return [Variant(name, name, {}, name, ()) for name in names]
        return named_apart(
            variant
            for number, entry in enumerate(self.algorithms)
            for variant in variants(entry.method, entry, ("algorithms", number))
        )

    def distance_variants(self) -> list[Variant]:
        raise NotImplementedError

    def reading(self, folder: Path) -> dict[str, Any]:
        """Return the settings that decide which cases there are."""
        settings = self.plain("weights", "weight_type", "decimal", *self.reading_keys)
        return settings | {"path": str(locate(folder, self.path))}

    def data_files(self, folder: Path) -> list[Path]:
        """Return the files that the cases are read from."""
        return [locate(folder, self.path)]

    def display(self) -> dict[str, Any]:
        """Return the settings that decide how results look."""
        return {}

    def check_analyses(self, data: Any) -> None:
        """Try whatever the report computes that no distance has tried."""

    def parts(self) -> dict[str, Part]:
        """Return the jobs that write the report's sections, by name."""
        parts = {"criteria": Part("analysis_lib.report.criteria", {})}
        methods = {each.method for each in self.algorithm_variants()}
        if "clara" in methods:
            parts["samples"] = Part("analysis_lib.report.clara", {}, needs_attributes=False)
        if methods & {"mclas1", "mclas", "dynamic_clouds"}:
            parts["strategy"] = Part(
                "analysis_lib.report.molliere.section", {}, False, is_heavy=True
            )
        if self.covariates:
            parts["covariates"] = Part(
                "analysis_lib.report.covariates.section", self.display(), is_heavy=True
            )
        if self.design:
            parts["estimates"] = Part("analysis_lib.report.estimates", self.plain("kind", "design"))
        return parts

    def with_files_read(self, distance: Variant, folder: Path) -> tuple[Variant, list[Path]]:
        """Replace any option that names a file by that file's content, and list those files."""
        return distance, []


def locate(folder: Path, path: str) -> Path:
    """Return the full path of a file that the config names, with either kind of slash."""
    # Links are not resolved, so that pointing one elsewhere is seen as new data.
    return (folder / Path(path.replace("\\", "/")).expanduser()).absolute()


def distance_entries(entries: dict[str, Model]) -> list[Variant]:
    """Spell out the sweeps of a `distances` mapping."""
    return [
        variant
        for name, entry in entries.items()
        for variant in variants(name, entry, ("distances", name))
    ]
