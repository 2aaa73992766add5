"""The cases that a study analyses, with an account of every row that it was given."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import Cases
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

    @property
    def described(self) -> Any:
        """All the data by which clusters are described."""
        return self.data if self.with_supplementary is None else self.with_supplementary

    @property
    def cases(self) -> Cases:
        return self.data.cases

    @property
    def cells(self) -> int:
        """The number of values that the data hold, with one set for each row."""
        arrays = [getattr(self.described, name, None) for name in ("codes", "numbers", "matrix")]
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


@dataclass(frozen=True, eq=False)
class Attributes:
    """What else is known of each input row."""

    id_name: str
    ids: np.ndarray
    are_shown: bool
    """Whether the report may print the ids."""
    covariates: dict[str, Covariate]
    design: SampleDesign | None = None
