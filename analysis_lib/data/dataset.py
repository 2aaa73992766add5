"""The cases that a study analyses, with an account of every row that it was given."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.codebook import Codebook
from analysis_lib.data.covariates import MOST_CODES, CodedCovariate
from analysis_lib.data.design import SampleDesign
from analysis_lib.data.sequences.unobserved import Imputed


@dataclass(frozen=True, eq=False)
class Dataset:
    """Data of any kind, made from the input rows that could be used."""

    data: Any
    """Sequences, say; whatever it is, it has `cases`."""
    n_input: int
    left_out: dict[str, Indices] = field(default_factory=dict)
    """The input rows that could not be used, by reason."""
    notes: list[str] = field(default_factory=list)
    """What readers of the report should know about how the file was read."""
    prepared: dict[str, Any] = field(default_factory=dict)
    """What reading decided from the data, in plain values: a table's transforms, say."""
    with_supplementary: Any = None
    """A table's columns and its supplementary ones, which describe clusters but form none."""
    imputed: Imputed | None = None
    """Which states of sequences were not observed, if any were filled in."""
    codebook: Codebook = field(default_factory=Codebook)
    """What the file's columns mean, in its order."""
    untransformed: dict[str, Floats] = field(default_factory=dict)
    """The numbers that were centred or transformed, as the file has them."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "codebook", Codebook(self.codebook))  # it is stored as a dict

    @property
    def whole(self) -> Any:
        """All the data by which clusters are described."""
        return self.data if self.with_supplementary is None else self.with_supplementary

    @cached_property
    def titles(self) -> dict[str, str]:
        """What readers call each column of a table."""
        return self.codebook.titles(getattr(self.whole, "columns", ()))

    @cached_property
    def described(self) -> Any:
        """The whole data for readers: a table's columns go by their titles."""
        return self.whole.renamed(self.titles) if self.titles else self.whole

    @property
    def passive(self) -> list[str]:
        """The names of the supplementary columns."""
        active = set(getattr(self.data, "columns", ()))
        return [name for name in self.titles if name not in active]

    @property
    def supplementary(self) -> list[str]:
        """Their titles."""
        return [self.titles[name] for name in self.passive]

    @property
    def cases(self) -> Cases:
        return self.data.cases

    @property
    def cells(self) -> int:
        """The number of values that the data hold, with one set for each row."""
        arrays = [getattr(self.whole, name, None) for name in ("codes", "numbers", "matrix")]
        return self.cases.n_rows * sum(each.shape[1] for each in arrays if each is not None)

    def by_input_row(self, values: np.ndarray) -> np.ndarray:
        """Return one value for each input row, masked for the rows that were left out."""
        if not self.left_out:
            return values
        spread = np.ma.masked_all(self.n_input, values.dtype)
        spread[self.used] = values
        return spread

    @property
    def used(self) -> Indices:
        """The input row of each row of the data."""
        return np.delete(
            np.arange(self.n_input), np.r_[(np.empty(0, int), *self.left_out.values())]
        )


@dataclass(frozen=True, eq=False)
class Covariate:
    """A variable that takes no part in the clustering, with one value per input row."""

    values: Floats
    """Numbers, or places among the levels; NaN where a value is missing."""
    levels: tuple[str, ...] | None
    title: str = ""
    """What readers call it, if not by its name."""
    ordered: bool = False

    def coded(self, name: str, rows: Indices) -> CodedCovariate:
        """Return the values of some rows, under the title if there is one."""
        coded = CodedCovariate.of_values(self.title or name, self.values[rows], self.levels)
        return replace(coded, ordered=coded.ordered or self.ordered, most_groups=MOST_CODES)


@dataclass(frozen=True, eq=False)
class Attributes:
    """What else is known of each input row."""

    id_name: str
    ids: np.ndarray
    are_shown: bool
    """Whether the report may print the ids."""
    covariates: dict[str, Covariate]
    design: SampleDesign | None = None
    places: Indices | None = None
    """Where each input row is among the file's, if some of those were skipped."""
    gaps: dict[str, Indices] = field(default_factory=dict)
    """The places of the skipped rows, by reason, if rows have no id but their place."""

    @property
    def n_listed(self) -> int:
        """The number of rows in a file of results."""
        return len(self.ids) + sum(map(len, self.gaps.values()))

    def listed(self, columns: dict[str, Any]) -> dict[str, Any]:
        """Put the ids before some columns, and give each skipped row its place and its `note`."""
        id_name = "id" if self.id_name in columns else self.id_name
        if not self.gaps:
            return {id_name: self.ids} | columns
        spread: dict[str, Any] = {id_name: np.arange(1, self.n_listed + 1).astype(str)}
        for name, values in columns.items():
            spread[name] = np.ma.masked_all(self.n_listed, np.asarray(values).dtype)
            spread[name][self.places] = values
        for reason, places in self.gaps.items() if "note" in spread else ():
            spread["note"][places] = reason
        return spread
