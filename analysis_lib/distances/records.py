"""The plain form of a table that its distances are computed from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Codes, Floats
from analysis_lib.data.cases import Cases, WeightType, content_ranks
from analysis_lib.errors import InputError


@dataclass(frozen=True, eq=False)
class Records:
    """The columns of a table, with one row per distinct case."""

    numbers: Floats
    """NaN where a value is missing."""
    codes: Codes
    number_names: Sequence[str]
    code_names: Sequence[str]
    levels: Sequence[Sequence[Any]]
    """What the codes of each column stand for."""
    cases: Cases
    ordered: Sequence[str] = ()
    """The coded columns whose levels are in a meaningful order."""

    @classmethod
    def from_frame(
        cls, frame: Any, weights: ArrayLike | None = None, weight_type: WeightType | None = None
    ) -> Self:
        """Read numeric columns as numbers, and text, booleans and categoricals as codes."""
        import pandas as pd

        frame = pd.DataFrame(frame).rename(columns=str)
        if frame.empty or frame.columns.has_duplicates:
            raise InputError("Give a table with some rows, and columns that have distinct names.")
        numeric = [name for name in frame if frame[name].dtype.kind in "iuf"]
        coded = {name: pd.Categorical(frame[name]) for name in frame if name not in numeric}
        numbers = frame[numeric].to_numpy(np.float64, na_value=np.nan)
        if len(infinite := np.argwhere(np.isinf(numbers))):
            row, column = infinite[0]
            raise InputError(
                f'Column "{numeric[column]}" is infinite in row {frame.index[row]}. '
                "Give a number, or leave the cell empty."
            )
        codes = np.empty((len(frame), len(coded)), np.int16)
        for place, (name, column) in enumerate(coded.items()):
            if column.categories.dtype.kind in "mM" or len(column.categories) >= 2**15:
                raise InputError(f'Column "{name}" holds dates or identifiers. Leave it out.')
            codes[:, place] = column.codes
        ranks = content_ranks(np.hstack([numbers, codes]) if numeric else codes)
        cases = Cases.from_ranks(ranks, weights, weight_type)
        return cls(
            numbers[cases.first_rows],
            codes[cases.first_rows],
            numeric,
            list(coded),
            [column.categories.tolist() for column in coded.values()],
            cases,
            [name for name, column in coded.items() if column.ordered],
        )

    @property
    def names(self) -> list[str]:
        return [*self.number_names, *self.code_names]

    def values(self, name: str) -> Floats:
        """Return a column's numbers or its codes, with NaN where one is missing."""
        if name in self.number_names:
            return self.numbers[:, self.number_names.index(name)]
        codes = self.codes[:, self.code_names.index(name)]
        return np.where(codes < 0, np.nan, codes)

    def categories(self, name: str) -> tuple[np.ndarray, list[Any]]:
        """Return any column as codes and levels; the levels of numbers are their values."""
        if name in self.code_names:
            place = self.code_names.index(name)
            return self.codes[:, place], list(self.levels[place])
        values = self.values(name)
        levels = np.unique(values[~np.isnan(values)])
        return np.where(np.isnan(values), -1, np.searchsorted(levels, values)), levels.tolist()
