"""Cases laid out for the EM loop, in blocks that are worked on at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis_lib.arrays import Codes, Flags, Floats, Indices, first_rows
from analysis_lib.compute.simd import DOUBLES, aligned_zeros
from analysis_lib.data.cases import content_ranks

_MOST_CELLS = 128
_CASES_PER_CELL = 24


class Observed(NamedTuple):
    """What a mixture knows of some cases."""

    numbers: Floats
    """(cases, numbers): NaN where one is missing."""
    answers: Codes
    """(cases, questions): a question's count of categories stands for no answer."""
    categories: list[int]

    def take(self, cases: Any) -> "Observed":
        return Observed(self.numbers[cases], self.answers[cases], self.categories)


class Blocks(NamedTuple):
    """Cases in places. Those of a block lack the same numbers, and spare places weigh nothing.

    Questions are bundled, so that one look-up serves several: a *cell* is a set of answers to a
    bundle. Categories are numbered through all questions, and one more stands for no answer.
    """

    numbers: Floats
    """(blocks, 1 + numbers, places): 1, then the numbers, with 0 for a missing one."""
    weights: Floats
    absent: Flags
    """(patterns, 1 + numbers)."""
    patterns: Indices
    """The first block of each pattern, and the end of the last."""
    cells: NDArray[np.uint32]
    """(places, bundles)."""
    members: Indices
    """(cells, questions of a bundle): the categories that make up each cell."""
    questions: Indices
    """The first category of each question, and the end of the last."""


def in_blocks(observed: Observed, weights: Floats) -> tuple[Blocks, Indices]:
    """Lay out some cases, and return the place of each."""
    missing = np.isnan(observed.numbers)
    pattern_of = content_ranks(missing) if missing.any() else np.zeros(len(missing), np.intp)
    sizes = np.bincount(pattern_of)
    patterns = np.r_[0, np.cumsum(-(-sizes // DOUBLES))]
    places = np.empty(len(missing), np.intp)
    spare = patterns[:-1] * DOUBLES - (np.cumsum(sizes) - sizes)
    places[np.argsort(pattern_of, kind="stable")] = np.arange(len(places)) + spare.repeat(sizes)

    def spread(values: NDArray[Any]) -> NDArray[Any]:
        placed = np.zeros((patterns[-1] * DOUBLES, *values.shape[1:]), values.dtype)
        placed[places if len(sizes) > 1 else slice(len(places))] = values
        return placed

    count = missing.shape[1]
    numbers = aligned_zeros((patterns[-1], 1 + count, DOUBLES), np.float64)
    known = spread(np.where(missing, 0, observed.numbers)).reshape(patterns[-1], DOUBLES, count)
    numbers[:, 0], numbers[:, 1:] = 1, known.transpose(0, 2, 1)
    absent = np.zeros((len(sizes), 1 + count), bool)
    absent[:, 1:] = missing[first_rows(pattern_of)]
    questions = np.cumsum([0, *observed.categories])
    cells, members = _bundled(observed.answers, questions)
    blocks = Blocks(numbers, spread(weights), absent, patterns, spread(cells), members, questions)
    return blocks, places


def _bundled(answers: Codes, questions: Indices) -> tuple[NDArray[np.uint32], Indices]:
    """Return each case's cell in each bundle, and each cell's categories."""
    columns, none = np.ascontiguousarray(answers.T), questions[-1]
    radices = (columns.max(axis=1, initial=0) + 1).tolist()
    most, cell_count = min(_MOST_CELLS, len(answers) // _CASES_PER_CELL), 0
    bundles: list[list[int]] = []
    for question, radix in enumerate(radices):
        if not bundles or cell_count * radix > most:
            bundles.append([])
            cell_count = 1
        bundles[-1].append(question)
        cell_count *= radix

    cells = np.zeros((len(bundles), len(answers)), np.uint32)
    members = [np.empty((0, max(map(len, bundles), default=0)), np.intp)]
    for cell, bundle in zip(cells, bundles, strict=True):
        for question in bundle:
            cell *= radices[question]
            cell += columns[question].view(np.uint16)
        cell += sum(map(len, members))
        codes = np.indices([radices[each] for each in bundle]).reshape(len(bundle), -1).T
        categories = codes + questions[bundle]
        members.append(np.full((len(codes), members[0].shape[1]), none))
        members[-1][:, : len(bundle)] = np.where(
            categories < questions[1:][bundle], categories, none
        )
    return cells.T, np.concatenate(members)
