"""What each job will need, from the size of its data. The figures are measured, and rounded up."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, sqrt

from analysis_lib.distances.measure import STRIP

LARGE = 20_000
"""Distinct cases. Above, the default algorithms are those that need no matrix."""

_START_UP = 450e6  # Python with numba, pandas and matplotlib
_PER_FILE_BYTE, _PER_CELL, _PER_ROW = 2, 24, 600
_PER_LABEL = 30  # for each row of each solution
_PAIRS_PER_MINUTE = 2e8  # a tenth of the slowest kernel's speed on one core, to be safe
_SAMPLES_PER_BATCH = 10


@dataclass(frozen=True)
class Size:
    """How large a dataset is."""

    rows: int
    distinct: int
    cells: int
    file_bytes: int

    def needs(self, solutions: int = 0, matrix_bytes: int = 0, pairs: float = 0) -> dict[str, int]:
        """Return the megabytes and minutes of a job that holds the data, and what more is named."""
        data = _PER_CELL * self.cells + (_PER_ROW + _PER_LABEL * solutions) * self.rows
        memory = _START_UP + data + matrix_bytes
        minutes = 10 + self.cells / 1e7 + pairs / _PAIRS_PER_MINUTE
        return {"mem_mb": ceil(memory / 1e6), "runtime": ceil(minutes)}

    def reading_needs(self) -> dict[str, int]:
        return self.needs(matrix_bytes=_PER_FILE_BYTE * self.file_bytes)

    def linkage_bytes(self) -> int:
        """A linkage keeps a row of doubles for each live union: a third of the cases or less."""
        return 8 * self.distinct**2 // 3

    def blocks(self, split_above: int) -> list[tuple[int, int]]:
        """Cut the matrix's columns into blocks of equal work; none if it is small."""
        if self.distinct <= split_above:
            return []
        count, strips = ceil((self.distinct / split_above) ** 2), self.distinct / STRIP
        edges = {
            min(STRIP * ceil(strips * sqrt(n / count)), self.distinct) for n in range(count + 1)
        }
        return list(pairwise(sorted(edges)))

    def batches(self, samples: int, size: int, split_above: int) -> list[tuple[int, int]]:
        """Cut CLARA's samples into batches; none if the data are small."""
        if self.distinct <= max(split_above, size):
            return []
        return list(pairwise([*range(0, samples, _SAMPLES_PER_BATCH), samples]))
