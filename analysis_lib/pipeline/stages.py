"""The stages from data to a named solution, each a plain function of values in memory."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from analysis_lib.arrays import Indices, Matrix
from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.clustering.clara import SIZE, best_of_samples, sample_medoids
from analysis_lib.clustering.partitions import Partitions
from analysis_lib.compute.threads import in_parallel, strips
from analysis_lib.criteria.choice import Choice, choose, most_clusters
from analysis_lib.criteria.solutions import Run
from analysis_lib.distances.measure import STRIP, Selection
from analysis_lib.errors import InputError
from analysis_lib.kinds.registry import Dissimilarity
from analysis_lib.settings.methods import Variant
from analysis_lib.validation.appraisal import Appraisals
from analysis_lib.validation.evidence import Evidence
from analysis_lib.validation.selection import choose_validated


def measure_block(dissimilarity: Dissimilarity, start: int, stop: int) -> Matrix:
    """Compute some columns of a large matrix, down to the diagonal, as (strip, row, column)."""
    measure, wanted = dissimilarity.space.measure, strips(stop, STRIP)[start // STRIP :]
    block = np.zeros((len(wanted), stop, STRIP), measure.dtype)

    def fill(columns: slice) -> None:
        ticks = measure.between(slice(0, columns.stop), columns)
        block[(columns.start - start) // STRIP, : len(ticks), : ticks.shape[1]] = ticks

    in_parallel(fill, wanted)
    return block


def measure_all(dissimilarity: Dissimilarity, blocks: list[Matrix]) -> Matrix:
    """Compute a matrix, or put it together from its blocks."""
    measure, size = dissimilarity.space.measure, len(dissimilarity.space.cases)
    waiting = dict(enumerate(strip for block in blocks for strip in block))
    blocks.clear()  # so that each block leaves memory with its last strip

    def stored(rows: Selection, columns: Selection) -> Matrix:
        assert isinstance(columns, slice)
        return waiting.pop(columns.start // STRIP)[rows, : columns.stop - columns.start].copy()

    measure = replace(measure, between=stored) if waiting else measure
    matrix = measure.fill(np.empty((size, size), measure.dtype))
    if not any(row.any() for row in matrix):
        raise InputError("Every distance is 0, so there is nothing to cluster. Check the costs.")
    return matrix


def search_samples(
    dissimilarity: Dissimilarity, clara: Variant, ks: list[int], seed: int, start: int, stop: int
) -> list[list[Indices]]:
    """Run PAM on some of CLARA's samples."""
    size = clara.options.get("size", SIZE)
    return sample_medoids(dissimilarity.space, ks, range(start, stop), size, seed)


def cluster(
    dissimilarity: Dissimilarity,
    algorithm: Variant,
    ks: list[int],
    seed: int,
    given: Partitions | None,
    batches: list[list[list[Indices]]],
) -> Run:
    """Find the partitions, unless they are `given`, and measure their quality."""
    from analysis_lib.criteria.evaluation import evaluate

    space = dissimilarity.space
    if given:
        found = given
    elif batches:
        drawn = [each for batch in batches for each in batch]
        found = best_of_samples(space, drawn, algorithm.options.get("size", SIZE), seed)
    else:
        found = ALGORITHMS[algorithm.method].bound(algorithm.options, seed)(space, ks)
    return evaluate(space, found, dissimilarity.distance.name, algorithm.name, seed)


def choose_solution(
    dissimilarities: Mapping[str, Dissimilarity],
    runs: list[Run],
    k: int | None,
    appraisals: list[Appraisals],
    evidence: Evidence | None,
    seed: int,
) -> Choice:
    """Apply the rule to the solutions of some runs, or to those that have k clusters."""
    candidates = [each for run in runs for each in run.solutions if k in (None, each.k)]
    if not candidates:
        raise InputError(f"No solution kept {k} clusters. Choose another k, or lower min_size.")
    cases = dissimilarities[candidates[0].distance].data.cases
    candidates = [each for each in candidates if each.k <= most_clusters(cases)] or candidates
    known = {key: found for each in appraisals for key, found in each.items()}
    choice = (
        choose_validated(candidates, cases, known, evidence) if known else choose(candidates, cases)
    )
    if not (solution := choice.solution).is_estimated:
        return choice
    from analysis_lib.criteria.sampled import sampled_silhouettes

    measure = dissimilarities[solution.distance].space.measure
    widths = sampled_silhouettes(cases, measure, solution.labels, seed)
    return replace(choice, solution=replace(solution, silhouettes=widths))
