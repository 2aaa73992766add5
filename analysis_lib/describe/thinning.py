"""Fewer cases that stand for many. No choice here depends on the order of the rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.cases import Cases
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.describe.clusters import members_by_cluster
from analysis_lib.sampling.weighted import WeightedSampler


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
    """Pool identical rows and, beyond `most` cases, draw some by weight.

    Each cluster keeps its weight. Half of the places are shared out equally among the clusters,
    so that a small one is described as well.
    """
    clusters, random = members_by_cluster(cases, labels), np.random.default_rng(seed)
    is_sample, total = sum(len(each.cases) for each in clusters) > most, cases.weights.sum()
    parts = []
    for label, (members, weights) in enumerate(clusters):
        count = max(round(most / 2 * (weights.sum() / total + 1 / len(clusters))), 1)
        if is_sample and len(members) > count:
            places, weights = WeightedSampler(weights, count).draw(random)
            members = members[places]
        parts.append((cases.first_rows[members], np.full(len(members), label), weights))
    rows, labels, weights = map(np.concatenate, zip(*parts, strict=True))
    return Picks(rows, labels, weights, is_sample)
