"""Time in which a case had a state that nobody recorded: after dropping out, or between waves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from analysis_lib.arrays import Codes, Flags, Floats, Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.sequences.states import EMPTY, MISSING_STATE, sequence_ranks

if TYPE_CHECKING:
    from analysis_lib.data.sequences.sequences import Sequences

Given = TypeVar("Given", bound="Sequences")

UNOBSERVED = -2
SHORT_GAP = 0.1
"""A gap of one position, or of up to this share of them all, takes the states beside it."""


@dataclass(frozen=True, eq=False)
class Imputed:
    """Which states of a dataset were filled in."""

    cells: NDArray[np.uint8]
    """(distinct cases as they were read, positions), eight flags to a byte."""
    case_of_row: Indices
    observed: Floats
    """The share of each row's time that was observed."""
    borrowed: Flags
    """The rows that needed a donor, since more than short gaps was unobserved."""
    dropped_out: Flags
    """The rows whose last position was unobserved."""

    def best_observed(self, cases: Cases, rows: Indices) -> Indices:
        """Replace each row by the most fully observed of those that now have the same states."""
        alike = (np.flatnonzero(cases.of_row == case) for case in cases.of_row[rows])
        return np.array([each[self.observed[each].argmax()] for each in alike])


def marked(sequences: Sequences, rules: Mapping[str, str], end: int | None = None) -> Codes:
    """Return the codes of the distinct cases, with `UNOBSERVED` where the rules say so.

    Sequences are read with the missing state in such cells, or end early if those are the last.
    Time after the `end`, by default the longest sequence's, is no part of the study.
    """
    codes = sequences.codes.copy()
    missing = codes == _missing_code(sequences)
    stated = ~missing & (codes != EMPTY)
    positions = np.arange(codes.shape[1])
    early = positions < stated.argmax(axis=1)[:, None]
    late = positions >= codes.shape[1] - stated[:, ::-1].argmax(axis=1)[:, None]
    late &= positions < (end or sequences.lengths.max())
    for key, cells in {"left": early, "gaps": missing & ~early & ~late, "right": late}.items():
        if rules.get(key) == "unobserved":
            codes[cells] = UNOBSERVED
    return codes


def share_observed(codes: Codes) -> Floats:
    """Return the share of each case's time that is not `UNOBSERVED`."""
    known = np.count_nonzero(codes >= 0, axis=1)
    return np.asarray(known / (known + np.count_nonzero(codes == UNOBSERVED, axis=1)))


def bridged(codes: Codes, longest: int | None = None) -> Codes:
    """Give each cell of a short gap the nearer of the states beside it; in a tie, the earlier.

    Given the `longest` that a gap may be, unobserved ends are filled too.
    """
    codes, width = codes.copy(), codes.shape[1]
    rows, columns = np.divmod(np.flatnonzero(codes == UNOBSERVED), width)
    firsts = np.flatnonzero((np.diff(columns, prepend=-2) != 1) | (np.diff(rows, prepend=-1) != 0))
    lengths = np.diff(firsts, append=len(rows))
    before = columns[firsts].repeat(lengths) - 1
    after = before + lengths.repeat(lengths) + 1
    has_before, has_after = before >= 0, after < width
    sources = np.where(
        has_before & (~has_after | (columns - before <= after - columns)), before, after
    )
    short = after - before - 1 <= (longest or max(1, int(SHORT_GAP * width)))
    kept = short & (has_before | has_after if longest else has_before & has_after)
    codes[rows[kept], columns[kept]] = codes[rows[kept], sources[kept]]
    return codes


def completed(sequences: Given, rules: Mapping[str, str]) -> tuple[Given, Imputed | None]:
    """Fill in the states that the rules call unobserved, and say which they were.

    Short gaps take the states beside them, and the rest comes from donors. The result depends on
    the cases and their weights, and not on the order of the rows.
    """
    cases = sequences.cases
    is_whole = _missing_code(sequences) == UNOBSERVED and sequences.codes.min() >= 0
    if is_whole or "unobserved" not in rules.values():
        return sequences, None
    codes, end = marked(sequences, rules), sequences.lengths.max()
    if not (cells := codes == UNOBSERVED).any():
        return sequences, None
    observed, codes = share_observed(codes), bridged(codes[:, :end])
    holes = codes == UNOBSERVED
    if holes.any():
        from analysis_lib.data.sequences.donors import from_donors

        weights = np.pad(cases.weights, (0, len(cases) - len(cases.weights)))
        codes = bridged(from_donors(codes, holes, weights), longest=end)

    codes = np.pad(codes, [(0, 0), (0, cells.shape[1] - end)], constant_values=EMPTY)
    ranks = sequence_ranks(codes, sequences.alphabet)[cases.of_row]
    pooled = Cases.from_ranks(ranks, cases.row_weights, cases.weight_type, cases.row_index)
    filled = replace(sequences, codes=codes[cases.of_row[pooled.first_rows]], cases=pooled)
    by_row: list[Any] = [
        each[cases.of_row] for each in (observed, holes.any(axis=1), cells[:, end - 1])
    ]
    return _without_unused_missing(filled), Imputed(np.packbits(cells, 1), cases.of_row, *by_row)


def with_holes(sequences: Sequences, rules: Mapping[str, str], end: int) -> Sequences:
    """Fill in the short gaps of new cases, which have no donors; the rest stays `UNOBSERVED`."""
    codes = marked(sequences, rules, end)
    codes[:, :end] = bridged(codes[:, :end])
    return _without_unused_missing(replace(sequences, codes=codes))


def filled_from(sequences: Sequences, holes: Flags, donor: Codes) -> Sequences:
    """Give the holes of all cases one donor's states or, beyond its end, the nearest states."""
    states = np.full(holes.shape[1], UNOBSERVED, np.int16)
    states[: len(donor)] = donor[: len(states)]
    return replace(sequences, codes=bridged(np.where(holes, states, sequences.codes), len(states)))


def _missing_code(sequences: Sequences) -> int:
    """Return the code of the state that is missing in every channel, or one that no cell has."""
    parts: list[Any] = [np.array(channel.alphabet)[channel.codes] for channel in sequences.channels]
    is_missing = (np.array(parts or [sequences.alphabet]) == MISSING_STATE).all(axis=0)
    return int(is_missing.argmax()) if is_missing.any() else UNOBSERVED


def _without_unused_missing(sequences: Given) -> Given:
    code = _missing_code(sequences)
    if code == UNOBSERVED or (sequences.codes == code).any():
        return sequences
    channels = []
    for channel in sequences.channels:
        parts = np.delete(channel.codes, code)
        alphabet = channel.alphabet[: None if channel.codes[code] in parts else -1]
        channels.append(replace(channel, alphabet=alphabet, codes=parts))
    return replace(
        sequences,
        codes=sequences.codes - (sequences.codes > code),
        alphabet=sequences.alphabet[:code] + sequences.alphabet[code + 1 :],
        channels=tuple(channels),
    )
