"""The part of a fitted analysis that places new rows on its axes."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.data.frames import ByRow, is_pandas, labelled, on_axes
from analysis_lib.data.tables.table import Table
from analysis_lib.factorial.coding import Coding, Number, Question
from analysis_lib.printing import Printable


class Placed(NamedTuple):
    """New rows on the axes, with what makes each one's place less sure."""

    coordinates: ByRow
    unseen: ByRow
    """An answer was unknown to the fit, so its question pulled the row in no direction."""
    incomplete: ByRow
    """A cell was empty or, in CA, the row had no count."""


@dataclass(frozen=True, eq=False, repr=False)
class Projection(Printable):
    """A coding of columns, and axes in the space that it spans."""

    coding: Coding
    vectors: Floats
    """(coded columns, axes): unit vectors."""

    def _overview(self) -> tuple[str, Any]:
        columns = len(self.coding.numbers) + len(self.coding.questions)
        return f"Projection of {columns:,} columns on {self.vectors.shape[1]} axes", None

    def transform(self, new: Any) -> ByRow:
        """Return the principal coordinates of new rows: a DataFrame, an array or a Table.

        Columns are found by name, and others are ignored. A missing number takes the fitted
        mean. An unseen answer counts as the average answer; `place` flags such rows.
        A DataFrame gives a DataFrame, on the same index.
        """
        coordinates = self.coding.apply(self._read(new)).projected(self.vectors)
        return on_axes(coordinates, new.index if is_pandas(new) else None)

    def place(self, new: Any) -> Placed:
        """Transform new rows, and flag those with unseen answers or empty cells."""
        table, index = self._read(new), new.index if is_pandas(new) else None
        flags = self.coding.unseen(table), self.coding.incomplete(table)
        return Placed(on_axes(self.transform(table), index), *(labelled(x, index) for x in flags))

    def _read(self, new: Any) -> Table:
        if isinstance(new, Table):
            self.coding.check(new)
            return new
        numeric = [number.name for number in self.coding.numbers]
        return Table.with_types(new, numeric, [each.name for each in self.coding.questions])

    def to_dict(self) -> dict[str, Any]:
        """Return plain values that JSON stores without loss."""
        return asdict(self.coding) | {
            "numbers": [number._asdict() for number in self.coding.numbers],
            "questions": [question._asdict() for question in self.coding.questions],
            "vectors": self.vectors.tolist(),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Rebuild the projection that `to_dict` described."""
        coding = Coding(
            tuple(Number(**number) for number in stored["numbers"]),
            tuple(Question(**question) for question in stored["questions"]),
            stored["question_weight"],
            stored["profiles"],
        )
        return cls(coding, np.array(stored["vectors"], np.float64))
