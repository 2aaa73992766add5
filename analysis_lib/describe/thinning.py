"""Fewer cases that stand for many. No choice here depends on the order of the rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.describe.clusters import members_by_cluster

_MIXER = 0x2545F4914F6CDD1D  # any large odd number folds columns into one key


class Picks(NamedTuple):
    """Some rows, each with a positive weight."""

    rows: Indices
    labels: Indices
    weights: Floats
    is_sample: bool
    """Whether anything that weighs was left out."""

    def sequences_of(self, sequences: Sequences) -> Sequences:
        """Return the sequences of these rows, one case each."""
        cases = Cases(np.arange(len(self.rows)), self.weights, sequences.cases.frequency)
        return replace(
            sequences, codes=sequences.codes[sequences.cases.of_row[self.rows]], cases=cases
        )


def thinned(cases: Cases, labels: Indices, most: int, seed: int) -> Picks:
    """Pool identical rows and, beyond `most` cases, take some at even steps of weight.

    Each cluster keeps its weight. Half of the places are shared out equally among the clusters,
    so that a small one is described as well.
    """
    clusters, random = members_by_cluster(cases, labels), np.random.default_rng(seed)
    is_sample, total = sum(len(each.cases) for each in clusters) > most, cases.weights.sum()
    parts = []
    for label, (members, weights) in enumerate(clusters):
        count = max(round(most / 2 * (weights.sum() / total + 1 / len(clusters))), 1)
        if is_sample and len(members) > count:
            ends = np.cumsum(weights)
            marks = (np.arange(count) + random.random()) / count * ends[-1]
            places, hits = np.unique(np.searchsorted(ends, marks), return_counts=True)
            members, weights = members[places], hits * ends[-1] / count
        parts.append((cases.first_rows[members], np.full(len(members), label), weights))
    rows, labels, weights = map(np.concatenate, zip(*parts, strict=True))
    return Picks(rows, labels, weights, is_sample)


def people(cases: Cases) -> Indices:
    """Return how many people each row stands for in a test."""
    return np.ceil(cases.row_weights if cases.frequency else cases.row_weights > 0).astype(np.intp)


def drawn(cases: Cases, labels: Indices, columns: Iterable[Indices], most: int, seed: int) -> Picks:
    """Draw a simple random sample of at most `most` people, on which tests stay valid.

    `columns` holds all else that will be read of the rows, and so tells them apart.
    """
    counts = people(cases)
    if counts.sum() <= most:
        rows = np.flatnonzero(counts)
        return Picks(rows, labels[rows], cases.row_weights[rows], is_sample=False)
    keys = cases.of_row
    for column in (labels, *columns):
        keys = keys * _MIXER + column
    order = np.lexsort((cases.row_weights, keys))
    chosen = np.random.default_rng(seed).choice(counts.sum(), most, replace=False)
    places = np.searchsorted(np.cumsum(counts[order]), chosen, side="right")
    places, hits = np.unique(places, return_counts=True)
    rows = order[places]
    weights = hits if cases.frequency else cases.row_weights[rows]
    return Picks(rows, labels[rows], weights * (most / weights.sum()), is_sample=True)
