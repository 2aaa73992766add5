"""The clusters described anew, with every small cell hidden before anything is drawn.

Nothing is given for all the cases together but their number, so no hidden cell of one cluster
follows from the other clusters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.sequences.states import EMPTY
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.disclosure import SafeAnswers, SafeClusters, coarsened, publishable
from analysis_lib.plots.colours import MISSING_COLOUR
from analysis_lib.plots.sequences import StateKey
from analysis_lib.plots.state_panels import MOST_PANELS, Panel, state_distribution_plot
from analysis_lib.report.blocks import Figure, Reveals, Tabulation
from analysis_lib.report.wording import in_pages

HIDDEN = "hidden or not observed"
_DIGITS = 3


@dataclass
class Cells:
    """Figures by group, under the names of their rows; NaN where they are hidden."""

    names: list[list[str]] = field(default_factory=list)
    values: list[Floats] = field(default_factory=list)
    people: list[Floats] = field(default_factory=list)
    unsaid: list[tuple[int, str]] = field(default_factory=list)
    """Each group, with a label that its name must not hold."""
    rare: set[str] = field(default_factory=set)
    """The labels that too few people have, and that nothing may mention."""
    questions: list[SafeAnswers] = field(default_factory=list)

    def add(self, names: list[str], values: Floats, people: Floats) -> None:
        self.unsaid += [(group, names[-1]) for group in np.flatnonzero(np.isnan(values)).tolist()]
        if not np.isnan(values).all():
            self.names.append(names)
            self.values.append(values)
            self.people.append(people)

    def add_answers(
        self, groups: SafeClusters, title: str, codes: np.ndarray, levels: Sequence[str]
    ) -> None:
        shares, people = groups.shares(codes.astype(np.intp), len(levels))
        answers = SafeAnswers(codes.astype(np.intp), people)
        for earlier in self.questions:
            is_telling = groups.differ_by_few(answers, earlier)
            shares[is_telling] = people[is_telling] = np.nan
        self.questions.append(answers)
        totals = groups.crossed(codes.astype(np.intp), len(levels))[0].sum(axis=0)
        self.rare |= {x for x, count in zip(levels, totals, strict=False) if count < groups.least}
        for at, level in enumerate([*levels, "no answer"]):
            self.add([title, f"% {level}"], (100 * shares[:, at]).round(1), people[:, at])

    def add_numbers(self, groups: SafeClusters, title: str, values: Floats) -> None:
        means, people = groups.means(values)
        self.add([title, "mean"], np.array([float(f"{x:.{_DIGITS}g}") for x in means]), people)

    def table(
        self, name: str, caption: str, corners: list[str], titles: list[str], style: str = "n"
    ) -> list[Any]:
        if not self.values:
            return []
        rows = [[*names, *x.tolist()] for names, x in zip(self.names, self.values, strict=True)]
        columns = dict.fromkeys(corners, "") | dict.fromkeys(titles, style)
        reveals = Reveals(float(np.nanmin(self.people)))
        caption += " A dash stands for a figure that is hidden."
        return [Tabulation(name, caption, columns, rows, most_shown=200, reveals=reveals)]


def table_cells(groups: SafeClusters, table: Table) -> Cells:
    cells = Cells()
    for name in table.numeric:
        cells.add_numbers(groups, name, table.values_of(name))
    for name in table.categorical:
        cells.add_answers(groups, name, *table.answers_to(name))
    return cells


def count_cells(groups: SafeClusters, table: Table) -> Cells:
    """In a table of counts, the people are those who are counted."""
    counts = np.column_stack([groups.total(x * (table.weights > 0)) for x in table.numbers.T])
    shown, cells = np.where(publishable(counts, groups.least), counts, np.nan), Cells()
    shares = (100 * ratio(shown, counts.sum(axis=1, keepdims=True))).round(1)
    for at, name in enumerate(table.numeric):
        cells.add([name], shares[:, at], shown[:, at])
    cells.rare = {
        x for x, n in zip(table.numeric, counts.sum(axis=0), strict=True) if n < groups.least
    }
    return cells


@dataclass(frozen=True, eq=False)
class SafeStates:
    """One channel's state distributions and mean times, as far as they may be shown."""

    key: StateKey
    shares: Floats
    """(groups, positions, states): rounded, and NaN where hidden."""
    fewest: float
    times: Cells

    @classmethod
    def of(cls, groups: SafeClusters, sequences: Sequences, key: StateKey) -> "SafeStates":
        states = len(sequences.alphabet) - sequences.has_missing
        codes = np.where(sequences.codes < states, sequences.codes, EMPTY)
        rows = sequences.cases.of_row
        found = [groups.least_shares(column[rows].astype(np.intp), states) for column in codes.T]
        shares, people = (np.stack(each, axis=1) for each in zip(*found, strict=True))
        shares = coarsened(shares[..., :states], groups.total(groups.people), groups.least)
        lengths = np.stack([(codes == state).sum(axis=1)[rows] for state in range(states)], axis=1)
        fewest = np.nanmin(people[..., :states], initial=np.inf)
        return cls(key, shares, float(fewest), _mean_times(groups, lengths, key))

    def weights_and_labels(self) -> tuple[Floats, list[str]]:
        return np.nan_to_num(self.shares), self.key.labels

    def blocks(self, titles: list[str], notes: list[str]) -> list[Any]:
        is_shown = np.asarray(~np.isnan(self.shares).all(axis=0))
        states, seen = np.flatnonzero(is_shown.any(axis=0)), np.flatnonzero(is_shown.any(axis=1))
        caption = f"The mean number of {self.key.time.unit}s in each state."
        times = self.times.table("mean-times", caption, ["state"], titles, ".1f")
        if not len(states):
            return times
        # The axis covers the time in which enough people are seen, and not the longest life.
        period = slice(int(seen[0]), int(seen[-1]) + 1)
        key = self.key.of_states(states.tolist(), period, (HIDDEN, MISSING_COLOUR))
        shares = self.shares[:, period, states]
        rest = np.maximum(1 - np.nansum(shares, axis=2, keepdims=True), 0).round(9)
        weights, reveals = np.dstack([np.nan_to_num(shares), rest]), Reveals(self.fewest)
        panels = [Panel(*each) for each in zip(range(len(titles)), titles, notes, strict=True)]
        blocks: list[Any] = []
        for suffix, some in in_pages(panels, MOST_PANELS):
            figure = Figure.of(
                f"cluster-distributions{suffix}",
                state_distribution_plot(weights, some, key),
                "The state distribution of each cluster",
                "The share of each cluster in each state. Small shares are hidden, with part of "
                "the next smallest if they are still few together. The others are rounded, so "
                "that no change over time can be traced to a few people.",
            )
            figure.reveals = reveals
            blocks.append(figure)
        rows = [
            [title, position, *each]
            for title, group in zip(titles, shares.round(_DIGITS).tolist(), strict=True)
            for position, each in zip(key.positions, group, strict=True)
        ]
        columns = {"cluster": "", "position": ""} | {f"share of {x}": "f" for x in key.labels[:-1]}
        table = Tabulation("state-distributions", "", columns, rows, most_shown=0, reveals=reveals)
        return [*blocks, table, *times]


def _mean_times(groups: SafeClusters, lengths: Indices, key: StateKey) -> Cells:
    """Hide a state that few have been in, and with it another, since the times add up."""
    means, people = np.stack([groups.means(x.astype(np.float64)) for x in lengths.T], axis=2)
    visitors = np.column_stack([groups.total(groups.people * (x > 0)) for x in lengths.T])
    unobserved = len(key.positions) - lengths.sum(axis=1)
    incomplete = groups.total(groups.people * (unobserved > 0))
    is_hidden = np.isnan(means) | (visitors < groups.least)
    behind_rest = np.column_stack([np.where(is_hidden, visitors, 0), incomplete]).max(axis=1)
    is_exposed = (behind_rest > 0) & (behind_rest < groups.least)
    next_rarest = np.where(is_hidden, np.inf, visitors).argmin(axis=1)
    is_hidden[is_exposed, next_rarest[is_exposed]] = True
    cells, shown = Cells(), np.where(is_hidden, np.nan, 1)
    for at, total in enumerate(visitors.sum(axis=0)):
        values = (shown * means)[:, at] * key.time.step
        cells.add([key.labels[at]], values.round(1), (shown * np.minimum(people, visitors))[:, at])
        if total < groups.least:
            cells.rare.add(key.labels[at])
    return cells
