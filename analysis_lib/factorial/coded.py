"""A table as centred points, which need not spell out its indicator columns.

Questions are bundled a few at a time. A row's answers to a bundle are one small number, which
picks a row of a short table of patterns; so the Burt table takes one histogram per pair of
bundles, and a projection one look-up per bundle.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from analysis_lib.arrays import Codes, Floats
from analysis_lib.compute.threads import strips

_MOST_PATTERNS = 256  # so that the histogram of two bundles stays in the cache
_STRIP = 8192


class Bundle(NamedTuple):
    """Row i has the coordinates `patterns[codes[i]]`."""

    codes: Codes
    patterns: Floats

    def joined(self, other: "Bundle") -> "Bundle":
        size, other_size = len(self.patterns), len(other.patterns)
        patterns = np.repeat(self.patterns, other_size, axis=0), np.tile(other.patterns, (size, 1))
        return Bundle(self.codes * np.int16(other_size) + other.codes, np.hstack(patterns))


@dataclass(frozen=True, eq=False)
class Coded:
    """Points whose first coordinates are numbers, and whose others stand for answers."""

    numbers: Floats
    bundles: tuple[Bundle, ...]

    @classmethod
    def of(cls, numbers: Floats, questions: Iterable[Bundle]) -> Self:
        most = min(_MOST_PATTERNS, len(numbers) ** 0.5)
        bundles: list[Bundle] = []
        for question in questions:
            if bundles and len(bundles[-1].patterns) * len(question.patterns) <= most:
                question = bundles.pop().joined(question)
            bundles.append(question)
        return cls(numbers, tuple(bundles))

    def spelt_out(self) -> Floats:
        """Return every coordinate of every row."""
        answers = [patterns.take(codes, axis=0) for codes, patterns in self.bundles]
        return np.hstack([self.numbers, *answers]) if answers else self.numbers

    def covariances(self, other: Self, masses: Floats) -> Floats:
        """Return the weighted products of these coordinates (down) with another's (across)."""
        top = np.zeros((self.numbers.shape[1], other.numbers.shape[1]))
        for rows in strips(len(masses), _STRIP):
            if other is self:  # a matrix times its own transpose takes half the work
                scaled = self.numbers[rows] * np.sqrt(masses[rows, None])
                top += scaled.T @ scaled
            else:
                top += (self.numbers[rows].T * masses[rows]) @ other.numbers[rows]
        if not self.bundles and not other.bundles:
            return top
        blocks = [[top, *(_by_numbers(each, self.numbers, masses).T for each in other.bundles)]]
        for down, bundle in enumerate(self.bundles, 1):
            if other is self:
                row = [above[down].T for above in blocks]
            else:
                row = [_by_numbers(bundle, other.numbers, masses)]
            row += [_by_bundle(bundle, each, masses) for each in other.bundles[len(row) - 1 :]]
            blocks.append(row)
        return np.block(blocks)

    def projected(self, vectors: Floats) -> Floats:
        """Return the coordinates of the rows along some vectors."""
        if not self.bundles:
            return self.numbers @ vectors
        widths = [self.numbers.shape[1], *(bundle.patterns.shape[1] for bundle in self.bundles)]
        first, *parts = np.split(vectors, np.cumsum(widths)[:-1])
        result = self.numbers @ first
        tables = [each.patterns @ part for each, part in zip(self.bundles, parts, strict=True)]
        for rows in strips(len(result), _STRIP):
            for bundle, table in zip(self.bundles, tables, strict=True):
                result[rows] += table.take(bundle.codes[rows], axis=0)
        return result

    def squared_norms(self) -> Floats:
        """Return each row's squared distance to the centre."""
        norms = np.einsum("ij,ij->i", self.numbers, self.numbers)
        for codes, patterns in self.bundles:
            norms += (patterns**2).sum(axis=1).take(codes)
        return norms


def _by_numbers(bundle: Bundle, numbers: Floats, masses: Floats) -> Floats:
    codes, size = bundle.codes.astype(np.intp), len(bundle.patterns)
    sums = [np.bincount(codes, column * masses, size) for column in numbers.T]
    return bundle.patterns.T @ np.reshape(sums, (-1, size)).T


def _by_bundle(down: Bundle, across: Bundle, masses: Floats) -> Floats:
    height, width = len(down.patterns), len(across.patterns)
    cells = down.codes.astype(np.int32) * width + across.codes
    histogram = np.bincount(cells, masses, height * width).reshape(height, width)
    return down.patterns.T @ histogram @ across.patterns
