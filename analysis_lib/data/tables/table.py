"""A table of numbers and categories, row by row as it was given."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis_lib.arrays import Codes, Floats, Indices
from analysis_lib.data.cases import Cases, WeightType, checked_weights, content_ranks
from analysis_lib.data.tables.columns import Spelt, read_column, read_numbers
from analysis_lib.errors import InputError, listing, look_up, suggestion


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
            By default, weights that are all whole numbers are frequencies.
        """
        frame = as_frame(frame)
        columns = _by_name(frame)
        declared = known_names(categorical, list(columns), "categorical")
        read = {name: read_column(column, name in declared) for name, column in columns.items()}
        return cls._from_columns(frame, read, weights, weight_type)

    @classmethod
    def with_types(
        cls,
        frame: Any,
        numeric: Iterable[str],
        categorical: Iterable[str] = (),
        weights: ArrayLike | None = None,
        weight_type: WeightType | None = None,
    ) -> Self:
        """Read the named columns alone, as the types given: new rows for a fitted model, say."""
        frame = as_frame(frame)
        columns = _by_name(frame)
        read: dict[str, Any] = {}
        for name in known_names(numeric, list(columns), "columns"):
            read[name] = read_numbers(columns[name])
        for name in known_names(categorical, list(columns), "columns"):
            read[name] = Spelt(columns[name]).categories()
        return cls._from_columns(frame, read, weights, weight_type)

    @classmethod
    def _from_columns(
        cls, frame: Any, read: dict[str, Any], weights: Any, weight_type: WeightType | None
    ) -> Self:
        weights = checked_weights(weights, len(frame))
        if weight_type is None:
            frequency = bool((weights == np.rint(weights)).all())
        else:
            frequency = look_up({"sampling": False, "frequency": True}, weight_type, "weight_type")
        numeric = tuple(name for name in read if not isinstance(read[name], tuple))
        categorical = tuple(name for name in read if isinstance(read[name], tuple))
        index = frame.index.to_numpy()
        return cls(
            numbers=_side_by_side([read[name] for name in numeric], len(frame), np.float64),
            numeric=numeric,
            codes=_side_by_side([read[name][0] for name in categorical], len(frame), np.int16),
            categorical=categorical,
            levels=tuple(read[name][1] for name in categorical),
            weights=weights,
            frequency=frequency,
            size=_sample_size(weights, frequency),
            row_names=index if index.dtype.kind in "iu" else np.array([*map(str, index)]),
        )

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return (
            f"<Table: {len(self):,} rows, {len(self.numeric)} numeric "
            f"and {len(self.categorical)} categorical columns>"
        )

    @property
    def columns(self) -> tuple[str, ...]:
        return self.numeric + self.categorical

    def to_frame(self) -> Any:
        """Return the columns as a DataFrame of numbers and of categories."""
        import pandas as pd

        numbers = {name: self.values_of(name) for name in self.numeric}
        answers = {x: pd.Categorical.from_codes(*self.answers_to(x)) for x in self.categorical}
        return pd.DataFrame(numbers | answers)

    def values_of(self, name: str) -> Floats:
        """Return the numbers of a numeric column."""
        return self.numbers[:, self.numeric.index(name)]

    def answers_to(self, name: str) -> tuple[Codes, tuple[str, ...]]:
        """Return the codes and the levels of a categorical column."""
        place = self.categorical.index(name)
        return self.codes[:, place], self.levels[place]

    @cached_property
    def cases(self) -> Cases:
        """The distinct rows, in an order that neither that of rows nor of columns can change."""
        parts = []
        if self.numeric:
            numbers = self.numbers[:, np.argsort(np.strings.lower(self.numeric))]
            parts.append(content_ranks(np.nan_to_num(numbers, copy=False, nan=np.inf)))
        if self.categorical:
            parts.append(
                content_ranks(self.codes[:, np.argsort(np.strings.lower(self.categorical))])
            )
        ranks = parts[0] if len(parts) == 1 else content_ranks(np.column_stack(parts))
        return Cases.from_ranks(ranks, self.weights, "frequency" if self.frequency else "sampling")

    def take(self, rows: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Return some rows, by position or by mask, with their own weights or with new ones."""
        rows = np.arange(len(self))[np.asarray(rows)]
        weights = checked_weights(self.weights[rows] if weights is None else weights, len(rows))
        return replace(
            self,
            numbers=self.numbers.T.take(rows, axis=1).T,
            codes=self.codes.T.take(rows, axis=1).T,
            weights=weights,
            size=_sample_size(weights, self.frequency),
            row_names=self.row_names[rows],
        )

    def distinct(self) -> Self:
        """Return one row for each of `cases`, with its total weight. The sample size is kept."""
        weights = np.zeros(len(self.cases))
        weights[: len(self.cases.weights)] = self.cases.weights
        return replace(self.take(self.cases.first_rows, weights), size=self.size)

    def reweighted(self, weights: ArrayLike) -> Self:
        """Return the same rows with other weights."""
        weights = checked_weights(weights, len(self))
        return replace(self, weights=weights, size=_sample_size(weights, self.frequency))

    def rows_named(self, names: Iterable[object], key: str) -> Indices:
        """Return the positions of the rows that the setting `key` names."""
        if not (wanted := spelt_names(names)):
            return np.empty(0, np.intp)
        spelt = self.row_names.astype(str)
        if absent := sorted(set(wanted) - set(spelt)):
            raise InputError(f"There is no row {listing(absent)}. Name rows by their index.", key)
        return np.flatnonzero(np.isin(spelt, wanted))


def as_frame(data: Any) -> Any:
    """Return a DataFrame as it is, and make one of anything else."""
    import pandas as pd

    return data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)


def spelt_names(names: Iterable[object]) -> list[str]:
    """Spell a list of names as text; a lone name counts as a list of one."""
    return [names] if isinstance(names, str) else [str(name) for name in names]


def known_names(names: Iterable[object], columns: Sequence[str], key: str) -> list[str]:
    """Spell the names of some columns, refusing any that the table does not have."""
    spelt = spelt_names(names)
    for name in spelt:
        if name not in columns:
            raise InputError(f'There is no column "{name}". {suggestion(name, columns)}', key)
    return spelt


def _by_name(frame: Any) -> dict[str, Any]:
    if not frame.shape[1]:
        raise InputError("There are no columns to analyse.", "columns")
    if twice := [name for name, count in Counter(map(str, frame.columns)).items() if count > 1]:
        raise InputError(f"Two columns are called {listing(twice)}. Rename one.", "columns")
    return {str(name): column for name, column in frame.items()}


def _side_by_side(columns: list[Any], n_rows: int, dtype: type) -> NDArray[Any]:
    """Keep each column in one piece, since tables are read a column at a time."""
    return np.array(columns, dtype).reshape(len(columns), n_rows).T


def _sample_size(weights: Floats, frequency: bool) -> float:
    return float(weights.sum() if frequency else np.count_nonzero(weights))
