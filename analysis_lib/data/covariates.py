"""Covariates as numbered levels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from analysis_lib.arrays import TIE, Floats, Indices
from analysis_lib.data.text import as_label, natural_order
from analysis_lib.errors import InputError, listing

ABSENT = -1
MOST_LEVELS = 50
MOST_CODES = 10
"""In a study, more different numbers than this are amounts, and not the codes of groups."""
_CLASSES = 5


@dataclass(frozen=True, eq=False)
class CodedCovariate:
    """One value per row: a number, a category, or nothing."""

    name: str
    codes: Indices
    """The level of each row; -1 where it is missing."""
    categories: tuple[str, ...] = ()
    numbers: Floats | None = None
    """The distinct values of a numeric covariate, in increasing order."""
    ordered: bool = False
    most_groups: int = 20
    """More different numbers than this are cut into classes, where groups are needed."""

    @classmethod
    def of(cls, column: Any, n_rows: int, name: str | None = None) -> Self:
        """Read a Series, an array or a list. Its type says whether it is numeric or ordered."""
        if isinstance(column, cls):
            return column
        name = name or str(getattr(column, "name", None) or "covariate")
        if np.shape(column) != (n_rows,):
            raise InputError(
                f'"{name}" has {np.size(column):,} values for {n_rows:,} rows. Give one per row.',
                "covariates",
            )
        if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
            return cls._of_numbers(name, column.astype(np.float64))
        if isinstance(column, np.ndarray) and column.dtype.kind in "Ub":
            values, codes = np.unique(column, return_inverse=True)
            return cls._of_categories(name, codes, values)

        import pandas as pd

        series = pd.Series(column).infer_objects()
        if series.dtype.kind in "iuf":
            return cls._of_numbers(name, series.to_numpy(np.float64, na_value=np.nan))
        codes, values = series.factorize(sort=series.dtype == "category")
        if series.dtype != "category":
            return cls._of_categories(name, codes, values)
        return replace(cls._of_categories(name, codes, values, list), ordered=series.cat.ordered)

    @classmethod
    def of_values(cls, name: str, values: Floats, levels: tuple[str, ...] | None) -> Self:
        """Take numbers, or places among some levels; NaN is a missing value."""
        if levels is None:
            return cls._of_numbers(name, values)
        codes = np.nan_to_num(values, nan=ABSENT).astype(np.intp)
        return cls._of_categories(name, codes, levels, list)

    @classmethod
    def _of_numbers(cls, name: str, values: Floats) -> Self:
        if len(infinite := np.flatnonzero(np.isinf(values))):
            raise InputError(
                f'"{name}" is infinite in row {infinite[0]}. Give a number, or leave it empty.',
                "covariates",
            )
        numbers = np.unique(values[~np.isnan(values)])
        codes = np.where(np.isnan(values), ABSENT, np.searchsorted(numbers, values))
        return cls(name, codes, numbers=numbers, ordered=True)

    @classmethod
    def _of_categories(
        cls, name: str, codes: Indices, values: Any, arrange: Any = natural_order
    ) -> Self:
        labels = [as_label(value) for value in values]
        levels = dict.fromkeys(filter(None, labels))
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f'"{name}" has {len(levels):,} categories ({listing(levels, most=3)}), and '
                f"{MOST_LEVELS} is the limit. Pool them into fewer, or leave it out if it is an "
                "identifier.",
                "covariates",
            )
        categories = tuple(arrange(levels))
        places = [categories.index(label) if label else ABSENT for label in labels]
        return cls(name, np.array([*places, ABSENT])[codes], categories)

    def of_rows(self, rows: Indices) -> Self:
        """Return the values of some rows, among the same levels."""
        return replace(self, codes=self.codes[rows])

    def level(self, code: int) -> str:
        """Spell a level. A long number is rounded up, but never as far as the next one."""
        if self.numbers is None:
            return self.categories[code]
        number, following = [*self.numbers[code : code + 2].tolist(), np.inf][:2]
        if number != round(number, 4):
            scales = 10.0 ** np.arange(2, 12)
            ceilings = np.ceil(number * scales) / scales + 0.0  # adding 0 drops the sign of -0
            number = next(iter(ceilings[ceilings < following]), number)
        return f"{number:.12g}"

    def as_groups(self, weights: Floats) -> Self:
        """Keep the levels that weigh something; cut many numbers into classes of like weight."""
        known = self.codes != ABSENT
        totals = np.bincount(self.codes[known], weights[known], minlength=self.codes.max() + 1)
        present = np.flatnonzero(totals)
        classes = np.arange(len(present))
        if self.numbers is not None and len(present) > self.most_groups:
            middles = (np.cumsum(totals) - totals / 2)[present] / totals.sum()
            fifths = np.minimum(np.floor(middles * _CLASSES + TIE), _CLASSES - 1)
            classes = np.unique(fifths, return_inverse=True)[1]
        lowest = np.flatnonzero(np.diff(classes, prepend=-1))
        spans = zip(
            present[lowest].tolist(), present[np.roll(lowest, -1) - 1].tolist(), strict=True
        )
        names = tuple(" to ".join(dict.fromkeys(map(self.level, span))) for span in spans)
        recoded = np.full(len(totals) + 1, ABSENT)
        recoded[present] = classes
        return type(self)(self.name, recoded[self.codes], names, ordered=self.ordered)

    def columns(self, rows: Indices) -> Floats:
        """Return the design of some rows: a standardised number, or flags of all levels but one."""
        codes = self.codes[rows]
        if self.numbers is None:
            return (codes[:, None] == np.unique(codes)[1:]).astype(np.float64)
        values = self.numbers[codes, None] - self.numbers[codes].min()
        return (values - values.mean()) / (values.std() or 1)


def covariates_of(table: Any, n_rows: int) -> list[CodedCovariate]:
    """Read a DataFrame, or a mapping of names to columns."""
    if not hasattr(table, "items") or np.ndim(table) == 1 or not len(table.keys()):
        raise InputError(
            "Give the covariates as a DataFrame, or as a mapping of names to columns.", "covariates"
        )
    return [CodedCovariate.of(column, n_rows, str(name)) for name, column in table.items()]


def groups_of(column: Any, weights: Floats, name: str | None = None) -> CodedCovariate:
    """Read a covariate as two or more groups."""
    groups = CodedCovariate.of(column, len(weights), name).as_groups(weights)
    if len(groups.categories) < 2:
        found = f"only the value {listing(groups.categories)}" if groups.categories else "no value"
        raise InputError(
            f'"{groups.name}" has {found} among the rows that count, so there is nothing to '
            "compare. Leave it out.",
            "covariates",
        )
    return groups
