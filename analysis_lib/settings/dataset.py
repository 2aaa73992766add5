"""The keys that every kind of dataset has."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.data.cases import WeightType
from analysis_lib.data.files.numbers import Decimal
from analysis_lib.data.text import find_label
from analysis_lib.regression.results import FEWEST_REFITS, REFITS
from analysis_lib.settings.base import Columns, Model, Name, Names, OneOrMore
from analysis_lib.settings.codebook import Condition, Labels
from analysis_lib.settings.methods import Variant, method_type, named_apart, variants
from analysis_lib.settings.validation import Validation, ValidationOrOff

MOST_CLUSTERS = 200
K = Annotated[int, Field(ge=2, le=MOST_CLUSTERS)]
ByStage = Annotated[list[Name], Field(max_length=2), OneOrMore]


def given(*, column: Name) -> None:
    """A partition made elsewhere, read from a column."""


AlgorithmEntry: Any = method_type({**ALGORITHMS, "given": given})


class Design(Model):
    """How the rows were drawn. The clusters' shares and means then get confidence intervals."""

    strata: Names = Field(default_factory=list)
    """The column of strata, or several to cross."""
    units: ByStage = Field(default_factory=list)
    """The column of primary units, such as schools, then perhaps that of a second stage's units."""
    population: ByStage = Field(default_factory=list)
    """The column that counts the units of a row's stratum, then perhaps those of its unit."""

    def columns(self) -> list[str]:
        return [*self.strata, *self.units, *self.population]


class KSpan(Model):
    """Numbers of clusters, both ends included."""

    first: K = Field(2, alias="from")
    last: K = Field(alias="to")

    @model_validator(mode="after")
    def _runs_upwards(self) -> Self:
        if self.first > self.last:
            raise ValueError(f"from is {self.first} and to is {self.last}. Swap them.")
        return self


class Anchor(Model):
    """What a name is tied to, so that it follows its cluster. Give one key."""

    most: Name | Annotated[dict[Name, Name], Field(min_length=1, max_length=1)] | None = None
    """The cluster with the most of a state or a column of numbers; or of `{question: answer}`, or
    `{channel: state}`."""
    least: Name | Annotated[dict[Name, Name], Field(min_length=1, max_length=1)] | None = None
    """The cluster with the least of it."""
    case: Name | None = None
    """The cluster of the case that has this id."""

    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        if sum(map(bool, (self.most, self.least, self.case))) != 1:
            raise ValueError("Tie a name to one thing, as in {most: work} or {case: 1042}.")
        return self


class Choose(Model):
    """The solution to keep. Whatever is left out is chosen by the rule."""

    distance: Name | None = None
    algorithm: Name | None = None
    k: K | None = None
    names: dict[Name, Anchor] | Names | None = None
    """A name for each cluster, from the largest; or some names, each tied to its cluster."""

    @property
    def fixed_k(self) -> int | None:
        """The number of clusters that `k` asks for, or else that the names imply."""
        return self.k or (len(self.names) if self.names and isinstance(self.names, list) else None)


class Reading(Model):
    """How any kind of file is read. A typology keeps such keys, to read new cases alike."""

    id: Name | None = None
    """The column that identifies rows; by default they are numbered from 1."""
    weights: Name | None = None
    """The column of weights; by default every row counts once."""
    weight_type: WeightType = "sampling"
    """Sampling weights are rescaled to a mean of 1; frequencies count copies of their row."""
    decimal: Decimal = None
    """The decimal mark, needed only where the file leaves it in doubt."""
    encoding: str | None = None
    """The encoding of the file's text, such as `cp1250`, if not UTF-8, UTF-16 or Windows-1252."""
    timezone: str | None = None
    """The time zone, such as `Europe/Paris`, of times that R saved without one."""
    where: dict[Name, Condition] = Field(default_factory=dict)
    """The rows to keep: by column, a value, a list of them, or `{from: first, to: last}`."""
    labels: dict[Name, Name | Labels] = Field(default_factory=dict)
    """By column, the text of its question, or a mapping that also labels its answers."""
    numeric: Literal["all"] | Columns | None = None
    """The columns to read as numbers, such as labelled scales; `all` is a table's active ones."""
    categorical: Literal["all"] | Columns | None = None
    """The columns whose numbers are codes of answers; columns of text need no mention."""

    def no_answer(self, column: str) -> list[str]:
        """Return the codes of `missing` that apply to a column: none, if it has its own."""
        own = self.labels.get(find_label(column, self.labels) or column)
        if isinstance(own, Labels) and own.missing is not None:
            return []
        return getattr(getattr(self, "missing", None), "codes", [])


class DatasetSettings(Reading):
    """What all kinds of dataset have in common. Each kind adds its own keys and defaults."""

    kind: str
    path: str
    """The data file, relative to the config file."""
    title: str | None = None
    """The heading of this dataset's report; by default, the study's title."""
    description: str | None = None
    """A few words on where the data come from, for the report."""
    show_ids: bool = False
    """Whether the report may print ids. Leave it false if the rows are people."""
    design: Design | None = None
    """The strata and units by which the rows were drawn, for confidence intervals."""
    covariates: Names = Field(default_factory=list)
    """Columns that take no part in the clustering, to set against it."""
    predictors: Names = Field(default_factory=list)
    """Columns on which membership of the clusters is regressed."""
    outcomes: Names = Field(default_factory=list)
    """Columns that are each regressed on the clusters and the predictors."""
    by: Name | None = None
    """The column of the groups to compare."""
    refits: Literal[0] | Annotated[int, Field(ge=FEWEST_REFITS, le=9999)] = REFITS
    """How many random halves of the cases to cluster anew, for the effects' refitted intervals."""
    algorithms: Annotated[list[AlgorithmEntry], Field(min_length=1), OneOrMore] | None = None
    """The algorithms to try: each a name, or a mapping with `method`, options and a `sweep`."""
    k: KSpan | Annotated[list[K], Field(min_length=1), OneOrMore] | None = None
    """The numbers of clusters to try; by default from 2 to 10."""
    choose: Choose = Field(default_factory=Choose)
    """The solution to keep, and its clusters' names."""
    typing_tool: bool | Annotated[int, Field(ge=1)] | Annotated[list[Name], Field(min_length=1)] = (
        True
    )
    """The few questions that tell a new case's cluster: how many, which, or `false` for none."""
    validation: ValidationOrOff = Field(default_factory=Validation.model_construct)
    """How to test the typology against null models and by resampling; `false` not to."""

    @model_validator(mode="after")
    def _nulls_suit_the_kind(self) -> Self:
        if self.validation:
            self.validation.check_nulls(self.kind)
        return self

    @model_validator(mode="after")
    def _has_questions_to_ask(self) -> Self:
        if not isinstance(self.typing_tool, bool) and not self.has_typing_tool:
            raise ValueError("A typing tool needs a table or sequences. Remove typing_tool.")
        return self

    @property
    def has_typing_tool(self) -> bool:
        return bool(self.typing_tool) and self.kind in ("table", "sequences")

    @model_validator(mode="after")
    def _models_suit_the_kind(self) -> Self:
        if self.kind == "contingency" and (keys := [x for x, y in self.related().items() if y]):
            raise ValueError(
                f"{keys[0]} needs one row for each case, and here a row counts several. Remove it."
            )
        return self

    def related(self) -> dict[str, list[str]]:
        """Return the columns that are related to the clusters, by their key."""
        by = [] if self.by is None else [self.by]
        return {"predictors": self.predictors, "outcomes": self.outcomes, "by": by}

    def ks(self) -> list[int]:
        if isinstance(self.k, list):
            return sorted(set(self.k))
        if self.k:
            return list(range(self.k.first, self.k.last + 1))
        return sorted({*range(2, 11), min(max(self.choose.fixed_k or 2, 2), MOST_CLUSTERS)})

    def algorithm_variants(self) -> list[Variant]:
        """Spell out the algorithms that are listed, if any."""
        return named_apart(
            variant
            for number, entry in enumerate(self.algorithms or ())
            for variant in variants(entry.method, entry, ("algorithms", number))
        )

    def distance_variants(self) -> list[Variant]:
        """Spell out the distances that are listed, or else the kind's default."""
        raise NotImplementedError

    def completed(self, distance: Variant) -> list[Variant]:
        """Add to a distance what the other settings say of it."""
        return [distance]


def distance_entries(entries: dict[str, Any]) -> list[Variant]:
    """Spell out the sweeps of a `distances` mapping."""
    return [
        variant
        for name, entry in entries.items()
        for variant in variants(name, entry, ("distances", name))
    ]
