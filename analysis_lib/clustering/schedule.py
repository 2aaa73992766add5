"""The agglomeration schedule of a tree, as SPSS prints it."""

from typing import NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.tree import Tree


class Schedule(NamedTuple):
    """One line per merge of rows. Rows count from 0; stages from 1, with 0 for none."""

    clusters: Indices
    """(stages, 2): the clusters joined, each named by its smallest row."""
    coefficients: Floats
    formed_at: Indices
    """(stages, 2): the stage that made each of the two clusters."""
    next_stage: Indices


def schedule(tree: Tree, *, ward: bool) -> Schedule:
    """List the merges of a tree; identical rows join first, at 0.

    The coefficient is the linkage's value, or for `ward` the within sum of squares so far.
    """
    n_rows = tree.cases.n_rows
    nodes = tree.linkage[:, :2].astype(np.intp)
    names = list(range(n_rows))
    for first, second in nodes.tolist():
        names.append(min(names[first], names[second]))
    name_of = np.array(names)
    nodes = np.take_along_axis(nodes, name_of[nodes].argsort(axis=1), axis=1)
    next_stage = np.zeros(len(names), np.intp)
    next_stage[nodes] = np.arange(1, n_rows)[:, None]
    values = np.r_[np.zeros(n_rows - tree.n_leaves), tree.criterion]
    return Schedule(
        name_of[nodes],
        np.cumsum(values) / 2 if ward else values,
        np.maximum(nodes - n_rows + 1, 0),
        next_stage[n_rows:],
    )
