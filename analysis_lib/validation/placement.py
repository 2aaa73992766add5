"""Where a sample of cases lies with respect to the centres of any clusters.

No case helps to fit the centre from which it is measured, since it would pull that centre its way
and so open a gap between clusters where there is none.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table
from analysis_lib.distances.space import Space
from analysis_lib.validation.discriminant import mahalanobis_to_centres, stretches
from analysis_lib.validation.resampling import Population, holds_counts, stream

PLACED_TO_SAMPLE = 10  # placing a case costs far less than clustering it
_LANDMARKS = 500
_MOST_NUMBERS = 100  # more columns have too many covariances to estimate
_FEWEST_STEPS = 10  # from end to end of a space of which only the distances are known
_NEIGHBOURS, _NEIGHBOURS_SHARE = 10, 1 / 30


class Placed(NamedTuple):
    squares: Floats
    """(cases, clusters): the squared distance to each centre."""
    steps: Floats
    """(clusters, clusters): how much the difference of two such squares can change when a case
    gives the next answer to one question, or has another state at one position."""


class Sample:
    """Up to ten times `size` people, of whom some serve as landmarks for the others."""

    def __init__(self, data: Any, space: Space, size: int, seed: int) -> None:
        random = stream(seed, "valleys")
        self.drawn = Population(data.cases).sample(PLACED_TO_SAMPLE * size, random)
        self.weights, self._data, self._space = self.drawn.weights, data, space
        self._landmarks = np.sort(random.permutation(len(self.weights))[:_LANDMARKS])
        self._cases = space.cases.of_row[self.drawn.rows]
        self._paths: dict[int, tuple[Floats, Floats]] = {}
        has_columns = isinstance(data, Table) and len(data.numeric) <= _MOST_NUMBERS
        self._columns = (
            _Columns(self.drawn.of(data)) if has_columns and not holds_counts(space) else None
        )

    def place(self, own: Indices) -> Placed:
        """Measure the people, given the cluster of each, by a table's columns or by distances."""
        if self._columns:
            return self._columns.place(own)
        shares, masses = self._members(own)
        means = self._squares @ shares.T
        squares = means - (shares * means[self._landmarks].T).sum(axis=1) / 2
        apart = shares @ squares[self._landmarks]
        apart = np.sqrt(np.maximum(apart - np.diag(apart)[:, None], 0))
        fitted, clusters = self._landmarks, own[self._landmarks]
        squares[fitted, clusters] *= stretches(masses[clusters], self.weights[fitted]) ** 2
        return Placed(squares, 2 * self._step * apart)

    def along_paths(self, own: Indices) -> tuple[Floats, Floats, Floats]:
        """Measure from each cluster's medoid along chains of near neighbours, which follow bends.

        Return the length of the shortest chain to each person (people, clusters), and the length
        and the fewest links between the medoids (clusters, clusters); infinite if there is none.
        """
        shares = self._members(own)[0]
        spreads = (shares @ self._squares[self._landmarks] / self._squares.max()).round(9)
        medoids = self._nodes[1][np.where(shares > 0, spreads, np.inf).argmin(axis=1)]
        lengths, links = np.array([self._paths_from(medoid) for medoid in medoids]).swapaxes(0, 1)
        nearest, rest = self._nearest_nodes
        return lengths.T[nearest] + rest[:, None], lengths[:, medoids], links[:, medoids]

    def _members(self, own: Indices) -> tuple[Floats, Floats]:
        """Return each landmark's share of each cluster, and each cluster's weight among them."""
        members = np.eye(own.max() + 1)[own[self._landmarks]].T * self.weights[self._landmarks]
        masses = members.sum(axis=1)
        return ratio(members, masses[:, None], undefined=0), masses

    @cached_property
    def _squares(self) -> Floats:
        """(people, landmarks): squared distances."""
        cases, of_person = np.unique(self._cases, return_inverse=True)
        ticks = self._space.measure.between(cases, self._nodes[0])
        return np.square(ticks[np.ix_(of_person, self._nodes[1])], dtype=np.float64)

    @cached_property
    def _step(self) -> float:
        """The least distance that occurs, unless the cases are so few that it spans many steps."""
        among = self._squares[self._landmarks]
        count = len(self._data.positions) if isinstance(self._data, Sequences) else _FEWEST_STEPS
        return float(min(among[among > 0].min(initial=np.inf), among.max() / count**2) ** 0.5)

    @cached_property
    def _nodes(self) -> tuple[Indices, Indices, Indices]:
        """The distinct cases among the landmarks, that of each landmark, and the first of each."""
        cases, firsts, of_landmark = np.unique(self._cases[self._landmarks], True, True)
        return cases, of_landmark, firsts

    @cached_property
    def _nearest_nodes(self) -> tuple[Indices, Floats]:
        nearest = self._squares.argmin(axis=1)
        return self._nodes[1][nearest], np.sqrt(self._squares[np.arange(len(nearest)), nearest])

    @cached_property
    def _graph(self) -> Any:
        from scipy.sparse import csr_array

        firsts = self._nodes[2]
        lengths = np.sqrt(self._squares[np.ix_(self._landmarks[firsts], firsts)])
        count = min(max(_NEIGHBOURS, int(_NEIGHBOURS_SHARE * len(firsts))), len(firsts) - 1)
        is_near = lengths <= np.partition(lengths, count)[:, [count]] * (1 + 1e-9)
        return csr_array((is_near | is_near.T) * np.maximum(lengths, 1e-100))

    def _paths_from(self, node: int) -> tuple[Floats, Floats]:
        from scipy.sparse.csgraph import dijkstra

        if node not in self._paths:
            links = dijkstra(self._graph, indices=node, unweighted=True)
            self._paths[node] = dijkstra(self._graph, indices=node), links
        return self._paths[node]


class _Columns:
    """A table's own columns, which show valleys that a few axes or a poor scaling would hide.

    Numbers are measured by their covariances within clusters, and each question on its own. An
    empty cell counts as the average.
    """

    def __init__(self, table: Table) -> None:
        self.weights, numbers, steps = table.weights, [], []
        for column in table.numbers.T:
            values = np.unique(column[seen := ~np.isnan(column)])
            if len(values) > 1:
                centred = np.where(
                    seen, column - np.average(column[seen], 0, self.weights[seen]), 0
                )
                deviation = np.sqrt(np.average(centred**2, weights=self.weights))
                numbers.append(centred / deviation)
                steps.append(np.median(np.diff(values)) / deviation)
        self.numbers, self.steps = np.transpose(numbers), np.array(steps)
        self.questions = [
            _Question.of(codes, self.weights)
            for codes in table.codes.T
            if len(np.unique(codes[codes >= 0])) > 1
        ]

    def place(self, own: Indices) -> Placed:
        k, weights = own.max() + 1, self.weights
        sizes = np.bincount(own, weights).astype(np.float64)
        squares, steps = np.zeros((len(own), k)), np.zeros((k, k))
        for answers, patterns in self.questions:
            table = np.bincount(own * len(patterns) + answers, weights, k * len(patterns))
            centres = ratio(table.reshape(k, -1) @ patterns, sizes[:, None], undefined=0)
            terms = ((patterns[:, None] - centres) ** 2).sum(axis=2)
            squares += terms[answers]
            steps = np.maximum(steps, np.ptp(terms[:, :, None] - terms[:, None], axis=0))
        squares[np.arange(len(own)), own] *= stretches(sizes[own], weights) ** 2
        if len(self.steps):
            _, more, slopes = mahalanobis_to_centres(self.numbers, own, weights, shrink=True)
            squares += len(own) * more
            moves = 2 * len(own) * np.abs(slopes[:, None] - slopes) * self.steps
            steps = np.maximum(steps, moves.max(axis=2))
        return Placed(squares, steps)


class _Question(NamedTuple):
    answers: Indices
    """Each person's answer, from 1; 0 for none."""
    patterns: Floats
    """The coordinates of no answer and of each answer, with a variance of 1 in each dimension."""

    @classmethod
    def of(cls, codes: Any, weights: Floats) -> "_Question":
        answers = np.unique(np.r_[-1, codes], return_inverse=True)[1][1:]
        shares = np.bincount(answers, weights)[1:] / weights[answers > 0].sum()
        scale = np.sqrt((len(shares) - 1) / (1 - shares @ shares))
        return cls(answers, scale * np.vstack([shares, np.eye(len(shares))]))
