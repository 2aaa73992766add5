"""A hierarchy of clusters, and its cuts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.clustering.agreement import overlaps
from analysis_lib.data.cases import Cases
from analysis_lib.data.frames import ByRow, labelled
from analysis_lib.errors import ks_of


@dataclass(frozen=True, eq=False)
class Tree:
    """A sequence of merges over leaves, each of which holds some distinct cases."""

    merges: Indices
    """(leaves - 1, 2): the nodes that each step joins. Step i makes node `leaves + i`."""
    criterion: Floats
    """The linkage's value at each step, on squared distances if `squared`."""
    leaf_of_case: Indices
    cases: Cases
    squared: bool = False
    labelled: bool = False
    """Whether cuts are Series, on the index of the data."""

    def __repr__(self) -> str:
        return f"<Tree: {self.cases.n_rows:,} rows on {self.n_leaves:,} leaves>"

    @property
    def n_leaves(self) -> int:
        return len(self.merges) + 1

    @property
    def heights(self) -> Floats:
        """The height of each merge, on the scale of the distances, as SciPy gives it."""
        if self.squared:
            return np.sign(self.criterion) * np.sqrt(np.abs(self.criterion))
        return self.criterion

    def nodes(self, k: int) -> Indices:
        """Return the node that holds each row, once the last k - 1 merges are undone."""
        self.cases.check_k(k)
        steps = self.n_leaves - k
        top = np.arange(self.n_leaves + steps)
        top[self.merges[:steps]] = self.n_leaves + np.arange(steps)[:, None]
        while not np.array_equal(higher := top[top], top):
            top = higher
        return top[self.leaf_of_case[self.cases.of_row]]

    def branches(self, k: int) -> list[int]:
        """List the nodes of the cut into k from left to right, as a dendrogram draws them."""
        nodes = [2 * self.n_leaves - 2]
        for step in range(self.n_leaves - 2, self.n_leaves - k - 1, -1):
            place = nodes.index(self.n_leaves + step)
            nodes[place : place + 1] = self.merges[step].tolist()
        return nodes

    def main_labels(self, k: int, labels: Indices) -> dict[int, int]:
        """Return, for each node of the cut into k, the label that most of its weight bears."""
        nodes, places = np.unique(self.nodes(k), return_inverse=True)
        heaviest = overlaps(places, labels, self.cases.row_weights).argmax(axis=1)
        return dict(zip(nodes.tolist(), heaviest.tolist(), strict=True))

    def cut(self, k: int | Iterable[int]) -> ByRow:
        """Return the cluster of each row among k, numbered from 0 by decreasing weight.

        A list of k gives a list of cuts.
        """
        if isinstance(k, Iterable):
            return [self.cut(each) for each in ks_of(k)]
        labels = self.cases.numbered(np.unique(self.nodes(k), return_inverse=True)[1])
        return labelled(labels, self.cases.row_index) if self.labelled else labels

    @property
    def linkage(self) -> Floats:
        """The tree over the input rows, in SciPy's format. Rows of one leaf join at height 0."""
        n_rows = self.cases.n_rows
        sizes = [1] * n_rows
        steps: list[tuple[int, int, float, int]] = []

        def join(first: int, second: int, height: float) -> int:
            sizes.append(sizes[first] + sizes[second])
            steps.append((min(first, second), max(first, second), height, sizes[-1]))
            return len(sizes) - 1

        name: dict[int, int] = {}
        for row, leaf in enumerate(self.leaf_of_case[self.cases.of_row].tolist()):
            name[leaf] = join(name[leaf], row, 0) if leaf in name else row
        for (first, second), height in zip(self.merges.tolist(), self.heights, strict=True):
            name[len(name)] = join(name[first], name[second], height)
        return np.array(steps, np.float64).reshape(-1, 4)
