"""How much a typology owes to the choice of a distance and an algorithm."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats
from analysis_lib.clustering.agreement import (
    adjusted_rand,
    best_jaccards,
    companions_kept,
    overlaps,
)
from analysis_lib.criteria.solutions import Solution


class Rivals(NamedTuple):
    """The other solutions with as many clusters as the chosen one."""

    solutions: list[Solution]
    rands: Floats
    """The adjusted Rand index of each with the chosen one."""
    jaccards: Floats
    """(solutions, clusters): how well each finds each chosen cluster."""
    consistency: Floats
    """For each row, the mean share of its cluster that stays with it; NaN without rivals."""


def rivals_of(chosen: Solution, solutions: Sequence[Solution], weights: Floats) -> Rivals:
    """Compare a solution with the rest of a sweep."""
    others = [each for each in solutions if each.k == chosen.k and each.key != chosen.key]
    tables = [overlaps(chosen.labels, each.labels, weights) for each in others]
    kept = np.zeros(len(weights)) if others else np.full(len(weights), np.nan)
    for each, table in zip(others, tables, strict=True):
        kept += companions_kept(table)[chosen.labels, each.labels]
    jaccards = np.reshape([best_jaccards(table) for table in tables], (-1, chosen.k))
    rands = np.array([adjusted_rand(table) for table in tables])
    return Rivals(others, rands, jaccards, kept / max(len(others), 1))


def rand_matrix(solutions: Sequence[Solution], weights: Floats) -> Floats:
    """Return the adjusted Rand index between every two solutions."""
    matrix = np.eye(len(solutions))
    for row, column in combinations(range(len(solutions)), 2):
        table = overlaps(solutions[row].labels, solutions[column].labels, weights)
        matrix[row, column] = matrix[column, row] = adjusted_rand(table)
    return matrix
