"""The E step: each case is shared among the classes, and added to their sums.

Of a class's matrices, only the *terms* are used: the lower triangle, or without correlations the
first column and the diagonal.
"""

import math

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.clustering.mixtures.blocks import Blocks
from analysis_lib.compute.kernels import njit
from analysis_lib.compute.simd import (
    DOUBLES,
    SHORT_BYTES,
    VECTOR_BYTES,
    load,
    load_short,
    maximum,
    splat,
    splat_short,
    store,
)

LOG_2PI = math.log(2 * math.pi)
_SHORT = SHORT_BYTES // 8
_TRACE = 1e-4
"""Every class is credited with this much of a case in each category, so that none is impossible."""
_TAYLOR = tuple(1 / math.factorial(power) for power in range(7, -1, -1))

# Only other kernels call these, and they compile faster without a way in from Python.
part = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


@part
def expect(
    blocks: Blocks,
    forms: Floats,
    logs: Floats,
    correlated: bool,
    sums: Floats,
    measures: bool,
    posterior: Floats,
) -> float:
    """Fill in `sums`, and `posterior` unless it is empty. Return the log-likelihood if asked."""
    numbers, weights, cells, members = blocks.numbers, blocks.weights, blocks.cells, blocks.members
    k, side = forms.shape[:2]
    padded, terms = -(-k // _SHORT) * _SHORT, side * (side + 1) // 2
    cell_logs, cell_sums = _aligned(len(members) * padded), _aligned(len(members) * padded)
    for cell in range(len(members)):
        for member in range(members.shape[1]):
            for c in range(k):
                cell_logs[cell * padded + c] += logs[members[cell, member], c]
    for c in range(k):
        for j in range(sums.shape[1]):
            sums[c, j] = _TRACE if j >= side * side else 1e-100 if j == 0 else 0.0

    scores, lanes = _aligned(padded * DOUBLES), _aligned(k * terms * DOUBLES)
    tops, totals, factors = _aligned(DOUBLES), _aligned(DOUBLES), _aligned(k * terms)
    reduced, moments, likelihood = np.zeros((k, side, side)), np.zeros((1, side, side))[0], 0.0
    for pattern in range(len(blocks.absent)):
        absent, term = blocks.absent[pattern], 0
        for c in range(k):
            _integrate(forms[c], absent, reduced[c])
            for j in range(side):
                for i in range(0, j + 1, 1 if correlated or not j else j):
                    factors[term] = reduced[c, j, i] * (-0.5 if i == j else -1.0)
                    term += 1
        for block in range(blocks.patterns[pattern], blocks.patterns[pattern + 1]):
            first = block * DOUBLES
            _score_numbers(numbers, block, factors, correlated, k, scores)
            _score_answers(cells, first, cell_logs, padded, scores, tops)
            _exponentiate(scores, k, tops, totals)
            if measures:
                likelihood += _measure(scores, tops, totals, weights, first, posterior)
            for lane in range(DOUBLES):
                totals[lane] = weights[np.uintp(first + lane)] / totals[lane]
            _add_numbers(numbers, block, totals, correlated, k, scores, lanes)
            _add_answers(cells, first, cell_sums, padded, scores, tops)
        _collect(lanes, absent, reduced, correlated, moments, sums)

    for cell in range(len(members)):
        for member in range(members.shape[1]):
            column = side * side + members[cell, member]
            for c in range(k if column < sums.shape[1] else 0):
                sums[c, column] += cell_sums[cell * padded + c]
    return likelihood


@part
def _score_numbers(
    numbers: Floats, block: int, factors: Floats, correlated: bool, k: int, scores: Floats
) -> None:
    """Set the score of each class, for each case of a block, to -z'Qz / 2."""
    side, term = numbers.shape[1], 0
    z = block * side * DOUBLES
    for c in range(k):
        score = splat(scores, factors[np.uintp(term)])
        term += 1
        for j in range(1, side):
            inner = splat(scores, factors[np.uintp(term)])
            term += 1
            for i in range(1 if correlated else j, j + 1):
                inner += splat(scores, factors[np.uintp(term)]) * load(numbers, z + i * DOUBLES)
                term += 1
            score += inner * load(numbers, z + j * DOUBLES)
        store(scores, c * DOUBLES, score)


@part
def _score_answers(
    cells: Floats, first: int, cell_logs: Floats, padded: int, scores: Floats, spare: Floats
) -> None:
    """Add the log-probability of each case's answers, for a few classes at once."""
    for c in range(0, padded if cells.shape[1] else 0, _SHORT):
        for lane in range(DOUBLES):
            total = splat_short(scores, 0.0)
            for bundle in range(cells.shape[1]):
                total += load_short(cell_logs, cells[np.uintp(first + lane), bundle] * padded + c)
            store(spare, 0, total)
            for each in range(_SHORT):
                scores[np.uintp((c + each) * DOUBLES + lane)] += spare[each]


@part
def _exponentiate(scores: Floats, k: int, tops: Floats, totals: Floats) -> None:
    """Turn each score into exp(score - top), and sum those of each case."""
    top, total = load(scores, 0), splat(scores, 0.0)
    for c in range(1, k):
        top = maximum(top, load(scores, c * DOUBLES))
    for c in range(k):
        # A series for exp(x / 64), squared six times, is within 1e-13 of exp(x).
        x = maximum(load(scores, c * DOUBLES) - top, splat(scores, -60.0)) * splat(scores, 1 / 64)
        power = splat(scores, 0.0)
        for coefficient in _TAYLOR:
            power = power * x + splat(scores, coefficient)
        for _ in range(6):
            power *= power
        store(scores, c * DOUBLES, power)
        total += power
    store(tops, 0, top)
    store(totals, 0, total)


@part
def _measure(
    scores: Floats, tops: Floats, totals: Floats, weights: Floats, first: int, posterior: Floats
) -> float:
    likelihood, k = 0.0, posterior.shape[1] - 1
    for lane in range(DOUBLES):
        density = tops[lane] + math.log(totals[lane])
        likelihood += weights[first + lane] * density
        for c in range(k + 1):
            posterior[first + lane, c] = (
                scores[c * DOUBLES + lane] / totals[lane] if c < k else density
            )
    return likelihood


@part
def _add_numbers(
    numbers: Floats,
    block: int,
    scales: Floats,
    correlated: bool,
    k: int,
    scores: Floats,
    lanes: Floats,
) -> None:
    """Scale the scores into the weight that each class gets, and add the products to its lanes."""
    side, place = numbers.shape[1], 0
    z = block * side * DOUBLES
    for c in range(k):
        mass = load(scores, c * DOUBLES) * load(scales, 0)
        store(scores, c * DOUBLES, mass)
        for j in range(side):
            weighted = mass * load(numbers, z + j * DOUBLES)
            store(lanes, place, load(lanes, place) + weighted)
            place += DOUBLES
            for i in range(1 if correlated or not j else j, j + 1):
                store(lanes, place, load(lanes, place) + weighted * load(numbers, z + i * DOUBLES))
                place += DOUBLES


@part
def _add_answers(
    cells: Floats, first: int, cell_sums: Floats, padded: int, masses: Floats, spare: Floats
) -> None:
    for c in range(0, padded if cells.shape[1] else 0, _SHORT):
        for lane in range(DOUBLES):
            for each in range(_SHORT):
                spare[each] = masses[np.uintp((c + each) * DOUBLES + lane)]
            mass = load_short(spare, 0)
            for bundle in range(cells.shape[1]):
                place = cells[np.uintp(first + lane), bundle] * padded + c
                store(cell_sums, place, load_short(cell_sums, place) + mass)


@part
def _collect(
    lanes: Floats, absent: Floats, reduced: Floats, correlated: bool, moments: Floats, sums: Floats
) -> None:
    """Empty the lanes of one pattern's products into the sums, with those of the absent numbers."""
    side, place = len(absent), 0
    for c in range(len(sums)):
        for j in range(side):
            for i in range(0, j + 1, 1 if correlated or not j else j):
                short = load_short(lanes, place)
                for lane in range(_SHORT, DOUBLES, _SHORT):
                    short += load_short(lanes, place + lane)
                store(lanes, place, short)
                total, at = 0.0, np.uintp(place)
                for lane in range(_SHORT):
                    total += lanes[at + np.uintp(lane)]
                moments[j, i] = moments[i, j] = total
                store(lanes, place, splat(lanes, 0.0))
                place += DOUBLES
        _complete(moments, absent, reduced[c])
        for j in range(side):
            for i in range(0, j + 1, 1 if correlated or not j else j):
                sums[c, j * side + i] += moments[j, i]


@part
def _aligned(size: int) -> Floats:
    memory = np.zeros(size + DOUBLES)
    start = (VECTOR_BYTES - np.intp(memory.ctypes.data) % VECTOR_BYTES) // 8
    return memory[start : start + size]


@part
def _integrate(form: Floats, absent: Floats, reduced: Floats) -> None:
    """Integrate the absent numbers out of a form, in turn. Each one's own row is left as it was.

    That row is its regression on what remains, and adds nothing to z'Qz, since z is 0 there.
    """
    copy(form, reduced)
    for m in range(len(absent)):
        if absent[m]:
            for j in range(len(absent)):
                if reduced[m, j] and (j > m or not absent[j]):
                    slope = reduced[m, j] / reduced[m, m]
                    for i in range(len(absent)):
                        reduced[j, i] -= slope * reduced[m, i]
            reduced[0, 0] += math.log(reduced[m, m]) - LOG_2PI


@part
def _complete(moments: Floats, absent: Floats, reduced: Floats) -> None:
    """Fill in the expected products of the absent numbers, from the last that was integrated."""
    for m in range(len(absent) - 1, 0, -1):
        if absent[m]:
            square = moments[0, 0] / reduced[m, m]
            for i in range(len(absent)):
                moments[m, i] = 0.0
            for j in range(len(absent)):
                if reduced[m, j] and (j > m or not absent[j]):
                    slope = -reduced[m, j] / reduced[m, m]
                    for i in range(len(absent)):
                        moments[m, i] += slope * moments[j, i]
            for j in range(len(absent)):
                if j > m or not absent[j]:
                    square -= reduced[m, j] / reduced[m, m] * moments[m, j]
                moments[j, m] = moments[m, j]
            moments[m, m] = square


@part
def copy(source: Floats, target: Floats) -> None:
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]
