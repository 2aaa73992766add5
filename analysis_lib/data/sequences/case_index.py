"""Tables with several rows per case: whose each row is, and what holds for a whole case."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis_lib.arrays import Indices
from analysis_lib.data.text import BLANKS
from analysis_lib.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class CaseIndex:
    """The cases that rows belong to, in the order in which their ids first appear."""

    ids: pd.Series
    """The id of each case, indexed as its first row is."""
    of_row: Indices
    first_rows: Indices

    @classmethod
    def from_ids(cls, ids: pd.Series) -> Self:
        of_row, distinct = ids.factorize()
        is_blank = distinct.isin(BLANKS)
        if is_blank.any() and not distinct[~is_blank].astype(str).str.contains(r"\d").all():
            is_blank = distinct == ""  # among words, NA may be Namibia
        if len(empty := ids.index[np.append(is_blank, True)[of_row]]):
            raise InputError(
                f'Column "{ids.name}" has no id in row {listing(empty, quote=False)}. '
                "Repeat the id on every row of a case.",
                "id",
            )
        first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(of_row), prepend=-1))
        return cls(ids.iloc[first_rows], of_row, first_rows)

    def __len__(self) -> int:
        return len(self.ids)

    def constant(self, column: pd.Series, key: str | None = None) -> pd.Series:
        """Return each case's one value in a column; some of its rows may leave it empty."""
        if len(column) == len(self):
            return column
        return column.iloc[self.telling_rows(column, key)].set_axis(self.ids.index)

    def telling_rows(self, column: pd.Series, key: str | None = None) -> Indices:
        """Return a row of each case that fills a column, if one does. All such must agree."""
        cells, values = column.factorize()
        is_filled = np.append(~values.isin(BLANKS), False)
        filled = np.flatnonzero(is_filled[cells])
        chosen = self.first_rows.copy()
        chosen[self.of_row[filled[::-1]]] = filled[::-1]
        if len(odd := filled[cells[filled] != cells[chosen][self.of_row[filled]]]):
            case = self.of_row[odd[0]]
            found = column.iloc[[chosen[case], odd[0]]].items()
            places = [f'"{value}" in row {row}' for row, value in found]
            raise InputError(
                f'Column "{column.name}" changes within the id "{self.ids.iloc[case]}": '
                f"{listing(places, quote=False)}. Give each case one value.",
                key,
            )
        return chosen
