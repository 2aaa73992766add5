"""Kernels that compare the rows of a table: one row against a vector of others, one per lane.

Every pair adds up its columns in the same order, so distances are exactly symmetric.
"""

from typing import Any

import numpy as np

from analysis_lib.arrays import Flags, Floats, Matrix, frozen
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    DOUBLES,
    VECTOR_BYTES,
    aligned_zeros,
    load,
    maximum,
    minimum,
    splat,
    store,
    where_equal,
)

_SHORTS = VECTOR_BYTES // 2
_BAND = 18  # rows, in threes
_TRACE = 1e-200  # lost in any sum, yet it tells "only shared noes" from "nothing shared"


def in_lanes(rows: Matrix) -> Matrix:
    """Lay rows out as (blocks, columns, lanes), padding the last block with zeros."""
    lanes, width = VECTOR_BYTES // rows.itemsize, rows.shape[1]
    whole, rest = divmod(len(rows), lanes)
    blocks = aligned_zeros((whole + bool(rest), width, lanes), rows.dtype)
    blocks[:whole] = rows[: whole * lanes].reshape(whole, lanes, width).transpose(0, 2, 1)
    blocks[whole:, :, :rest] = rows[whole * lanes :].T
    return blocks


def squares_to_lanes(rows: Floats, blocks: Floats, count: int) -> Floats:
    """Return the squared distances from some rows to the first `count` rows of `in_lanes`."""
    return _squares(frozen(rows), blocks, False)[:, :count]


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    return squares_to_lanes(rows, in_lanes(columns), len(columns))


def euclidean_distances(rows: Floats, columns: Floats) -> Floats:
    return _squares(frozen(rows), in_lanes(columns), True)[:, : len(columns)]


def mean_differences(rows: Floats, columns: Floats, weights: Floats, one_sided: Flags) -> Floats:
    """Average the differences, each at most 1, skipping NaN, and two zeros where `one_sided`."""
    return _differences(frozen(rows), in_lanes(columns), weights, one_sided)[:, : len(columns)]


def mismatches(rows: Matrix, columns: Matrix) -> Matrix:
    """Count the places where two rows of 16-bit codes differ."""
    return _mismatches(frozen(rows), in_lanes(columns))[:, : len(columns)]


def unshared_bits(rows: Matrix, columns: Matrix) -> Floats:
    """Return Jaccard's distance between (cases, 2, words): the yeses, then the known answers."""
    return _unshared_bits(frozen(rows), frozen(columns.transpose(1, 2, 0)))


@njit(cache=True, nogil=True)
def _squares(rows: Floats, blocks: Floats, root: bool) -> Floats:
    """Take three rows at a time, and a band of them while a block of others is in the cache."""
    width, last, stride = rows.shape[1], len(rows) - 1, len(blocks) * DOUBLES
    out = np.empty((len(rows), stride))
    for top in range(0, len(rows), _BAND):
        bottom = min(top + _BAND, len(rows))
        for block in range(len(blocks)):
            for first in range(top, bottom, 3):
                second, third = min(first + 1, last), min(first + 2, last)
                to_first = to_second = to_third = splat(out, 0)
                for axis in range(width):
                    others = load(blocks, (block * width + axis) * DOUBLES)
                    gap = others - splat(out, rows[first, axis])
                    to_first += gap * gap
                    gap = others - splat(out, rows[second, axis])
                    to_second += gap * gap
                    gap = others - splat(out, rows[third, axis])
                    to_third += gap * gap
                store(out, first * stride + block * DOUBLES, to_first)
                store(out, second * stride + block * DOUBLES, to_second)
                store(out, third * stride + block * DOUBLES, to_third)
        if root:
            for row in range(top, bottom):
                line = out[row]
                for column in range(stride):
                    line[column] = np.sqrt(line[column])
    return out


@njit(cache=True, nogil=True, error_model="numpy")
def _differences(rows: Floats, blocks: Floats, weights: Floats, one_sided: Flags) -> Floats:
    width = rows.shape[1]
    out = np.empty((len(rows), len(blocks) * DOUBLES))
    masses = np.empty(out.shape[1])
    for row in range(len(rows)):
        line = out[row]
        for block in range(len(blocks)):
            total = mass = splat(out, 0)
            for axis in range(width):
                value = rows[row, axis]
                if np.isnan(value):
                    continue
                own, others = splat(out, value), load(blocks, (block * width + axis) * DOUBLES)
                weight = where_equal(others, others, splat(out, weights[axis]))  # 0 at NaN
                gap = minimum(maximum(own - others, others - own), splat(out, 1))  # 1 at NaN
                total += gap * weight
                if one_sided[axis] and value == 0:
                    weight *= gap + splat(out, _TRACE)
                mass += weight
            store(line, block * DOUBLES, total)
            store(masses, block * DOUBLES, mass)
        for column in range(len(line)):
            line[column] = line[column] / masses[column] if masses[column] else 1.0
    return out


@njit(cache=True, nogil=True)
def _mismatches(rows: Matrix, blocks: Matrix) -> Matrix:
    width = rows.shape[1]
    out = np.empty((len(rows), len(blocks) * _SHORTS), np.uint16)
    for row in range(len(rows)):
        for block in range(len(blocks)):
            left = splat(out, width)
            for axis in range(width):
                others = load(blocks, (block * width + axis) * _SHORTS)
                left -= where_equal(others, splat(out, rows[row, axis]), splat(out, 1))
            store(out, (row * len(blocks) + block) * _SHORTS, left)
    return out


@njit(cache=True, nogil=True, error_model="numpy")
def _unshared_bits(rows: Matrix, columns: Matrix) -> Floats:
    count = columns.shape[2]
    out, masses = np.zeros((len(rows), count)), np.empty(count)
    for row in range(len(rows)):
        line = out[row]
        masses[:] = 0
        for word in range(rows.shape[2]):
            yes, known = rows[row, 0, word], rows[row, 1, word]
            other_yes, other_known = columns[0, word], columns[1, word]
            for column in range(count):
                both = known & other_known[column]
                line[column] += _bit_count((yes ^ other_yes[column]) & both)
                either = _bit_count((yes | other_yes[column]) & both)
                masses[column] += either + (_TRACE if both else 0.0)
        for column in range(count):
            line[column] = line[column] / masses[column] if masses[column] else 1.0
    return out


@njit(cache=True, nogil=True)
def _bit_count(word: Any) -> Any:
    """Count set bits, in the form that the compiler turns into one instruction."""
    word -= word >> np.uint64(1) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + (word >> np.uint64(2) & pairs)
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int32(word * np.uint64(0x0101010101010101) >> np.uint64(56))
