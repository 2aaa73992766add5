"""A table of numbers and categories, row by row as it was given."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis_lib.arrays import Codes, Floats, Indices
from analysis_lib.data.cases import (
    Cases,
    WeightType,
    are_frequencies,
    checked_weights,
    content_ranks,
    sample_size_of,
)
from analysis_lib.data.frames import index_of
from analysis_lib.data.tables.columns import (
    MOST_LEVELS,
    Answers,
    FrameColumns,
    Spelt,
    by_frequency,
    read_column,
    refuse_identifiers,
)
from analysis_lib.errors import InputError, listing, suggestion, wrong_kind


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of numbers and of answers to questions, with weights."""

    numbers: Floats
    """(rows, numeric columns): NaN where a number is missing."""
    numeric: tuple[str, ...]
    codes: Codes
    """(rows, categorical columns): places among the column's levels, -1 where there is none."""
    categorical: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    weights: Floats
    frequency: bool
    """Whether a weight counts copies of its row, rather than the people whom it represents."""
    size: float
    """The n of tests: the sum of frequency weights, or else the rows that weigh something."""
    row_names: NDArray[Any]
    """Whole numbers or text."""
    ordered: tuple[str, ...] = ()
    """The categorical columns whose levels are in a meaningful order."""
    row_index: Any = None
    """The index of the DataFrame that the rows came from, if they did."""
    in_order: tuple[str, ...] = ()
    """The categorical columns whose levels follow their codes, and so may be taken as ordered."""

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        weights: ArrayLike | None = None,
        categorical: Iterable[object] = (),
        weight_type: WeightType | None = None,
    ) -> Self:
        """Read a table, refusing identifiers, dates and stray text among numbers.

        Parameters
        ----------
        frame : (rows, columns) DataFrame or array
            Text, booleans and pandas categories are categorical; other columns are numeric.
        weights : (rows,) array, optional
        categorical : list of column names
            Columns to read as categories although they hold numbers.
        weight_type : "sampling" or "frequency", optional
            With "frequency", a weight counts copies of its row. The default is "sampling".
        """
        columns = FrameColumns(as_frame(frame))
        declared, answers = set(known_names(categorical, columns.places, "categorical")), {}
        for name, dtype in list(columns.dtypes.items()):
            if name in declared or dtype.kind not in "fiu":
                read = read_column(columns[name], name in declared)
                if isinstance(read, tuple):
                    answers[name] = read
                else:
                    columns.replace(name, read)
        numeric = [name for name in columns.places if name not in answers]
        table = cls._from_columns(columns, numeric, answers, weights, weight_type, index_of(frame))
        refuse_identifiers(table.numbers, [columns.labels[columns.places[x]] for x in numeric])
        return table

    @classmethod
    def with_types(
        cls,
        frame: Any,
        numeric: Iterable[str],
        categorical: Iterable[str] = (),
        weights: ArrayLike | None = None,
        weight_type: WeightType | None = None,
        most_levels: int = MOST_LEVELS,
    ) -> Self:
        """Read the named columns alone, as the types given: new rows for a fitted model, say."""
        columns = FrameColumns(as_frame(frame))
        numbers = list(dict.fromkeys(known_names(numeric, columns.places, "columns")))
        answers = {
            name: Spelt(columns[name]).categories(most_levels)
            for name in known_names(categorical, columns.places, "columns")
        }
        return cls._from_columns(columns, numbers, answers, weights, weight_type, index_of(frame))

    @classmethod
    def _from_columns(
        cls,
        columns: FrameColumns,
        numeric: list[str],
        answers: dict[str, Answers],
        weights: Any,
        weight_type: WeightType | None,
        row_index: Any,
    ) -> Self:
        """Read the numeric columns, and add the others' answers."""
        index = columns.frame.index.to_numpy()
        weights = checked_weights(weights, len(index), row_index)
        frequency = are_frequencies(weight_type)
        codes = np.array([codes for codes, _ in answers.values()], np.int16)
        return cls(
            numbers=columns.numbers(numeric),
            numeric=tuple(numeric),
            codes=codes.reshape(len(answers), len(index)).T,
            categorical=tuple(answers),
            levels=tuple(levels for _, levels in answers.values()),
            ordered=tuple(x for x in answers if getattr(columns.dtypes[x], "ordered", False)),
            weights=weights,
            frequency=frequency,
            size=sample_size_of(weights, frequency),
            row_names=index if index.dtype.kind in "iu" else np.array([*map(str, index)]),
            row_index=row_index,
        )

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return (
            f"<Table: {len(self):,} rows, {len(self.numeric)} numeric "
            f"and {len(self.categorical)} categorical columns>"
        )

    @property
    def weight_type(self) -> WeightType:
        return "frequency" if self.frequency else "sampling"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.numeric + self.categorical

    def to_frame(self) -> Any:
        """Return the columns as a DataFrame of numbers and of categories."""
        import pandas as pd

        numbers = {name: self.values_of(name) for name in self.numeric}
        answers = {x: pd.Categorical.from_codes(*self.answers_to(x)) for x in self.categorical}
        return pd.DataFrame(numbers | answers, self.row_index)

    def values_of(self, name: str) -> Floats:
        """Return the numbers of a numeric column."""
        return self.numbers[:, self._places[0][name]]

    def numbers_of(self, names: Sequence[str]) -> Floats:
        """Return the numbers of several columns; without a copy, if that is all of them."""
        if tuple(names) == self.numeric:
            return self.numbers
        return self.numbers.T[[self._places[0][name] for name in names]].T

    def answers_to(self, name: str) -> Answers:
        """Return the codes and the levels of a categorical column."""
        place = self._places[1][name]
        return self.codes[:, place], self.levels[place]

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        """By name, the place of each numeric column, and of each categorical one."""
        return [{x: at for at, x in enumerate(names)} for names in (self.numeric, self.categorical)]

    @cached_property
    def cases(self) -> Cases:
        """The distinct rows, in an order that those of rows, columns and levels cannot change."""
        parts = [self._number_ranks()] if self.numeric else []
        if self.categorical:
            parts.append(content_ranks(self._by_frequency(*parts)))
        ranks = parts[0] if len(parts) == 1 else content_ranks(np.column_stack(parts))
        return Cases.from_ranks(ranks, self.weights, self.weight_type, self.row_index)

    def answer_ranks(self) -> dict[str, Codes]:
        """Number each question's answers in a way that owes nothing to their labels or order."""
        if not self.categorical:
            return {}
        codes = self._by_frequency(self._number_ranks() if self.numeric else None)
        names = (self.categorical[at] for at in np.argsort(np.strings.lower(self.categorical)))
        return dict(zip(names, codes.T, strict=True))

    def _number_ranks(self) -> Indices:
        numbers = self.numbers[:, np.argsort(np.strings.lower(self.numeric))]
        numbers[np.isnan(numbers)] = np.inf
        return content_ranks(numbers)

    def _by_frequency(self, ranks: Indices | None = None) -> Codes:
        codes = self.codes[:, np.argsort(np.strings.lower(self.categorical))]
        return by_frequency(codes, self.weights, ranks)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Return the same table, with new names for some columns."""
        if all(names.get(name, name) == name for name in self.columns):
            return self
        fields = ("numeric", "categorical", "ordered", "in_order")
        new: Any = {key: tuple(names.get(x, x) for x in getattr(self, key)) for key in fields}
        table = replace(self, **new)
        vars(table)["cases"] = self.cases  # whose order depends on the names
        return table

    def without(self, names: Collection[str]) -> Self:
        """Return the other columns, which alone decide how rows are pooled."""
        if not names:
            return self
        numeric = tuple(name for name in self.numeric if name not in names)
        kept = [place for place, name in enumerate(self.categorical) if name not in names]
        return replace(
            self,
            numbers=self.numbers_of(numeric),
            numeric=numeric,
            codes=self.codes.T[kept].T,
            categorical=tuple(self.categorical[place] for place in kept),
            levels=tuple(self.levels[place] for place in kept),
        )

    def take(self, rows: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return some rows, by position or by mask, with their own weights or with new ones."""
        rows = np.arange(len(self))[np.asarray(rows)]
        index = None if self.row_index is None else self.row_index[rows]
        weights = checked_weights(
            self.weights[rows] if weights is None else weights, len(rows), index
        )
        return replace(
            self,
            numbers=self.numbers.T.take(rows, axis=1).T,
            codes=self.codes.T.take(rows, axis=1).T,
            weights=weights,
            size=sample_size_of(weights, self.frequency),
            row_names=self.row_names[rows],
            row_index=index,
        )

    def distinct(self) -> Self:
        """Return one row for each of `cases`, with its total weight. The sample size is kept."""
        weights = np.zeros(len(self.cases))
        weights[: len(self.cases.weights)] = self.cases.weights
        return replace(self.take(self.cases.first_rows, weights), size=self.size)

    def reweighted(self, weights: ArrayLike | None, weight_type: WeightType | None = None) -> Self:
        """Return the same rows with other weights, or another type of them; None keeps either."""
        if weights is None and weight_type in (None, self.weight_type):
            return self
        given = self.weights if weights is None else weights
        weights = checked_weights(given, len(self), self.row_index)
        frequency = are_frequencies(weight_type or self.weight_type)
        size = sample_size_of(weights, frequency)
        return replace(self, weights=weights, frequency=frequency, size=size)

    def rows_named(self, names: Iterable[object], key: str) -> Indices:
        """Return the positions of the rows that the setting `key` names."""
        if not (wanted := spelt_names(names)):
            return np.empty(0, np.intp)
        spelt = self.row_names.astype(str)
        if absent := sorted(set(wanted) - set(spelt)):
            raise InputError(f"There is no row {listing(absent)}. Name rows by their index.", key)
        return np.flatnonzero(np.isin(spelt, wanted))


def as_frame(data: Any, key: str = "data") -> Any:
    """Return a DataFrame as it is, and make one of anything else that has rows and columns."""
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return data
    try:
        return pd.DataFrame(data, copy=False)
    except (TypeError, ValueError):
        raise wrong_kind(key, data, "a DataFrame, or an array of rows and columns") from None


def spelt_names(names: Iterable[object]) -> list[str]:
    """Spell a list of names as text; a lone name counts as a list of one."""
    return [names] if isinstance(names, str) else [str(name) for name in names]


def known_names(names: Iterable[object], columns: Collection[str], key: str) -> list[str]:
    """Spell the names of some columns, refusing any that the table does not have."""
    spelt, known = spelt_names(names), set(columns)
    for name in spelt:
        if name not in known:
            raise InputError(f'There is no column "{name}". {suggestion(name, columns)}', key)
    return spelt
