"""Sequences laid side by side, one per lane of a vector, so that a row meets many at once."""

from collections.abc import Iterator

import numpy as np

from analysis_lib.arrays import Codes, Flags, Matrix
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import VECTOR_BYTES, aligned_zeros
from analysis_lib.compute.threads import strips


def padded_result(rows: Codes, columns: Codes, dtype: np.dtype) -> Matrix:
    """Allocate (rows, columns), with further columns up to a whole number of vectors."""
    lanes = VECTOR_BYTES // dtype.itemsize
    return np.empty((len(rows), -(-len(columns) // lanes) * lanes), dtype)


def wastes_lanes(rows: Codes, columns: Codes, lanes: int) -> bool:
    """Say whether the columns are so few that the two sides had better change places."""
    return 2 * len(columns) < min(len(rows), lanes)


def lane_tables(rows: Codes, columns: Codes, values: Matrix) -> Iterator[tuple[slice, int, Matrix]]:
    """Yield each block of columns, its greatest length and its table, which the next overwrites.

    The table holds `values[position, symbol, the lane's symbol]` as (symbol, position, lane), for
    the symbols of `rows`, and 0 after a lane's end. A single matrix serves every position.
    """
    lanes = VECTOR_BYTES // values.itemsize
    table = aligned_zeros((values.shape[1], columns.shape[1], lanes), values.dtype)
    symbols = _symbols_of(rows, len(table))
    for block in strips(len(columns), lanes):
        yield block, _spread(columns[block], symbols, values, table), table


@njit(cache=True, nogil=True)
def _symbols_of(rows: Codes, n_symbols: int) -> Flags:
    """Mark the symbols that occur."""
    occurs = np.zeros(n_symbols + 1, np.bool_)
    for symbol in rows.flat:
        occurs[np.uintp(symbol + 1)] = True
    return occurs[1:]


@njit(cache=True, nogil=True)
def _spread(block: Codes, symbols: Flags, values: Matrix, table: Matrix) -> int:
    """Fill the table of a block, and return its greatest length."""
    held = np.empty(len(block), np.uint32)
    for position in range(block.shape[1]):
        n_ended = 0
        for lane in range(len(block)):
            held[lane] = max(block[lane, position], 0)
            n_ended += block[lane, position] < 0
        if n_ended == len(block):
            return position
        matrix = position % len(values)
        for symbol in range(len(symbols)):
            if symbols[symbol]:
                for lane in range(len(block)):
                    table[symbol, position, lane] = values[matrix, symbol, held[lane]]
        for lane in range(len(block) if n_ended else 0):
            if block[lane, position] < 0:
                for symbol in range(len(symbols)):
                    table[symbol, position, lane] = 0
    return block.shape[1]
