"""State sequences, pooled into distinct cases."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Codes, Indices
from analysis_lib.data.cases import Cases, WeightType, content_ranks
from analysis_lib.data.states import EMPTY, MISSING_STATE, encode_states, settle_empty_cells
from analysis_lib.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sequences of states, with weights. Identical rows are stored once."""

    codes: Codes
    """(distinct cases, positions): places in the alphabet, and -1 after a sequence's end."""
    alphabet: tuple[str, ...]
    positions: tuple[str, ...]
    cases: Cases

    @classmethod
    def from_wide(
        cls,
        frame: Any,
        weights: ArrayLike | None = None,
        alphabet: Iterable[object] | None = None,
        *,
        weight_type: WeightType | None = None,
    ) -> Self:
        """Read one sequence per row, with one column per position.

        Parameters
        ----------
        frame : (rows, positions) DataFrame or array
            States. Empty cells at the end of a row shorten its sequence; other empty cells
            become the missing state `*`, last in the alphabet.
        weights : (rows,) array, optional
        alphabet : list, optional
            The states, in the order that cost matrices follow. By default, those found, sorted.
        weight_type : "sampling" or "frequency", optional
            By default, weights that are all whole numbers are frequencies.
        """
        import pandas as pd

        frame = pd.DataFrame(frame)
        codes, states = encode_states(frame, alphabet)
        codes = settle_empty_cells(codes, len(states))
        if len(empty := frame.index[(codes == EMPTY).all(axis=1)]):
            raise InputError(
                f"There is no state in row {listing(empty, quote=False)}. Remove such rows."
            )
        return cls.from_codes(codes, states, map(str, frame.columns), weights, weight_type)

    @classmethod
    def from_codes(
        cls,
        codes: Codes,
        states: Iterable[str],
        positions: Iterable[str],
        weights: ArrayLike | None = None,
        weight_type: WeightType | None = None,
    ) -> Self:
        """Pool rows of codes. The code after that of the last state is the missing state."""
        if not codes.size:
            raise InputError("There are no sequences to analyse.")
        alphabet = tuple(states)
        if codes.max() == len(alphabet):
            alphabet += (MISSING_STATE,)
        cases = Cases.from_ranks(content_ranks(codes), weights, weight_type)
        distinct = np.ascontiguousarray(codes[cases.first_rows], np.int16)
        return cls(distinct, alphabet, tuple(positions), cases)

    def __len__(self) -> int:
        return self.cases.n_rows

    def __repr__(self) -> str:
        return (
            f"<Sequences: {len(self):,} rows, {len(self.cases):,} distinct, "
            f"{len(self.positions)} positions; states {listing(self.alphabet, quote=False)}>"
        )

    @cached_property
    def lengths(self) -> Indices:
        """The length of each distinct sequence."""
        return (self.codes != EMPTY).sum(axis=1)

    @property
    def has_missing(self) -> bool:
        """Whether the alphabet ends with the missing state."""
        return self.alphabet[-1] == MISSING_STATE

    def spells(self, row: int) -> list[tuple[int, int]]:
        """Return a row's spells, each as its state's code and its duration."""
        case = self.cases.of_row[row]
        codes = self.codes[case, : self.lengths[case]]
        starts = np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]])
        durations = np.diff(starts, append=len(codes))
        return list(zip(codes[starts].tolist(), durations.tolist(), strict=True))
