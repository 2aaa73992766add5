"""A typing tool: the few questions that put cases back in their clusters, and how well they do."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis_lib.arrays import Floats, Indices
from analysis_lib.compute.blas import one_blas_thread
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.cases import Cases
from analysis_lib.data.features import Feature, feature_table, features_of, named_features
from analysis_lib.data.frames import ByRow, index_of, labelled
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.data.tables.table import Table, as_frame
from analysis_lib.describe.clusters import checked_labels
from analysis_lib.describe.thinning import Picks, thinned
from analysis_lib.errors import InputError, check_counts, listing
from analysis_lib.factorial.coding import NO_ANSWER, Coding, fit_coding
from analysis_lib.factorial.projection import Projection
from analysis_lib.printing import Printable
from analysis_lib.reuse.scoring import (
    discriminant,
    forward_selection,
    size_keeping_constants,
    winners,
)
from analysis_lib.validation.resampling import people

FOLDS, LONGEST = 5, 12
ENOUGH, POINT = 0.9, 0.01
"""The rounded accuracy at which a tool is long enough, and a gap too small to matter."""
MOST_CASES, MOST_CASES_FOR_SIZES = 5000, 50_000
PER_UNIT = "(per unit)"
_MOST_POSITIONS = 24
_CLOSE_IN_FOLDS, _CLOSE = 0.003, 0.0002


@dataclass(frozen=True, eq=False, repr=False)
class TypingTool(Printable):
    """A score for each cluster from a few questions. A case joins the one that scores most."""

    features: list[Feature]
    """The questions that the tool asks, the most telling first."""
    ranking: list[Feature]
    """Those, and the next ones to add."""
    accuracies: Floats
    """For 1 question, 2 and so on: the share of the weight that cross-validation puts back."""
    confusion: Floats
    """(clusters, clusters given by the tool): shares of the weight, under cross-validation."""
    shares: Floats
    tool_shares: Floats
    """The share of each cluster, when the tool is applied to the cases that it was made from."""
    projection: Projection
    centres: Floats
    """The highest score is that of the nearest of these, on the projection's axes."""
    sample: int | None
    """The number of cases on which it was cross-validated, if those were not all."""

    @property
    def questions(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace())

    def assign(self, new: Any) -> ByRow:
        """Return the cluster, from 0, of Sequences, or of a Table or DataFrame of the questions."""
        from analysis_lib.distances.centres import nearest_targets

        index = index_of(new)
        if isinstance(new, Sequences):
            new = feature_table(new, self.features, np.arange(len(new)), np.ones(len(new)))
        coordinates = np.asarray(self.projection.transform(new))
        return labelled(nearest_targets(coordinates, self.centres), index)

    def points(self) -> Any:
        """Return the score sheet: a line for each answer, or for each unit of a number."""
        import pandas as pd

        sheet = self.score_sheet()
        index = pd.MultiIndex.from_tuples(sheet, names=["question", "answer"])
        return pd.DataFrame([*sheet.values()], index)

    def score_sheet(self) -> dict[tuple[str, str], Floats]:
        """Return the same points, by question and answer."""
        coding, slopes = self.projection.coding, self.projection.vectors @ self.centres.T
        lines, constant = {}, -(self.centres**2).sum(axis=1) / 2
        for number, slope in zip(coding.numbers, slopes, strict=False):
            lines[number.name] = {PER_UNIT: slope / number.scale}
            lines[number.name][NO_ANSWER] = slope * number.mean / number.scale
            constant = constant - lines[number.name][NO_ANSWER]
        first = len(coding.numbers)
        for each in coding.questions:
            own = each.patterns() @ slopes[first : (first := first + len(each.categories))]
            lines[each.name] = {answer: own[at] for answer, at in each.category_of.items()}
        rows = {("(constant)", ""): constant}
        rows |= {(x, answer): row for x in self.questions for answer, row in lines[x].items()}
        return {line: points - points.mean() for line, points in rows.items()}

    def _overview(self) -> tuple[str, Any]:
        import pandas as pd

        frame = pd.DataFrame({"adds": [x.name for x in self.ranking], "accuracy": self.accuracies})
        headline = f"{len(self.features)} questions put {self.accuracy:.1%} back in their cluster"
        return headline, frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="questions"))


class _Design(NamedTuple):
    values: Floats
    owners: Indices
    """The feature of each column, in increasing order."""
    features: list[Feature]


@one_blas_thread()
def typing_tool(
    data: Any,
    labels: ArrayLike,
    questions: int | Iterable[str] | None = None,
    seed: int = 1,
    *,
    properties: Iterable[str] | None = None,
) -> TypingTool:
    """Find a few questions that put cases back in their clusters, and keep the clusters' sizes.

    Questions are added one at a time to a linear discriminant analysis, whose constants are then
    set so that each cluster gets its share of the weight. Cross-validation repeats all of this.

    Parameters
    ----------
    data : Sequences, Table or DataFrame
        The first two bring their weights.
    labels : (rows,) array
        The cluster of each row, numbered from 0.
    questions : int or list of str, optional
        How many to ask, or which. By default the fewest that reach 90%, or else the fewest that
        come within a point of the best of up to 12.
    seed : int
        For the five folds, and for the sample that stands for more than 5,000 distinct cases.
    properties : list of str, optional
        What may be asked, as for `rules`.

    Returns
    -------
    TypingTool
        With its `questions`, the `accuracies` of each length, the `confusion` table, the score
        sheet `points()`, and `assign` for new cases.
    """
    if not isinstance(data, Sequences | Table):
        data = Table.from_frame(as_frame(data))
    labels = checked_labels(labels, len(data))
    shares = np.bincount(labels, data.cases.row_weights) / data.cases.row_weights.sum()
    if np.count_nonzero(shares) < 2:
        raise InputError("A typing tool needs two clusters or more.", "labels")
    features, count = _candidates(data, questions, properties)
    picks = thinned(data.cases, labels, MOST_CASES, seed)
    design = _design(feature_table(data, features, picks.rows, picks.weights), features)
    if isinstance(questions, Iterable) and len(idle := {*features} - {*design.features}):
        names = listing(sorted(each.name for each in idle))
        raise InputError(f"All cases are alike in {names}. Leave it out.", "questions")

    folds, size = _folds(data.cases, labels, picks, seed)
    masses = np.eye(len(shares))[picks.labels].T * folds.sum(axis=0)
    order = _order(design, masses, size, max(count or 0, LONGEST))
    lengths = len(order)

    def tested(fold: Floats) -> list[Floats]:
        return _confusions(design, masses, fold, size * (1 - 1 / FOLDS), lengths)

    confusions = np.sum(in_parallel(tested, folds), axis=0)
    accuracies = confusions.trace(axis1=1, axis2=2)
    count = min(count or _long_enough(accuracies), lengths)
    ranked = [design.features[at] for at in order]
    if picks.is_sample:
        sample, picks = len(picks.rows), thinned(data.cases, labels, MOST_CASES_FOR_SIZES, seed)
    else:
        sample = None
    return TypingTool(
        ranked[:count],
        ranked,
        accuracies,
        confusions[count - 1],
        shares,
        *_fitted(feature_table(data, ranked[:count], picks.rows, picks.weights), picks, shares),
        sample,
    )


def _candidates(
    data: Table | Sequences, questions: int | Iterable[str] | None, properties: Iterable[str] | None
) -> tuple[list[Feature], int | None]:
    """Return the features to choose among, and how many to take if that is given."""
    if not isinstance(questions, Iterable):
        if questions is not None:
            check_counts(questions=questions)
        return features_of(data, properties, _MOST_POSITIONS), questions
    features = named_features(data, questions, "questions")
    return features, len(features)


def _coding(table: Table) -> Coding:
    return fit_coding(table, table.columns)[0]


def _design(table: Table, features: list[Feature]) -> _Design:
    """Code the features that vary: numbers as standard scores, and answers as indicators."""
    coding, by_name = _coding(table), {feature.name: feature for feature in features}
    widths = {each.name: 1 for each in coding.numbers}
    widths |= {each.name: len(each.categories) for each in coding.questions}
    if not widths:
        raise InputError(f"All cases are alike in {listing(by_name)}.", "properties")
    owners = np.arange(len(widths)).repeat([*widths.values()])
    return _Design(coding.apply(table).spelt_out(), owners, [by_name[name] for name in widths])


def _folds(cases: Cases, labels: Indices, picks: Picks, seed: int) -> tuple[Floats, float]:
    """Return the picks' masses by fold, and their effective number.

    People are dealt to the folds in turn, cluster by cluster, so that copies of a case part ways
    just as separate rows would.
    """
    cells, of_row = np.unique(labels * len(cases) + cases.of_row, return_inverse=True)
    picked = picks.labels * len(cases) + cases.of_row[picks.rows]
    counts = np.bincount(of_row, people(cases))[np.searchsorted(cells, picked)]
    order = np.lexsort((np.random.default_rng(seed).random(len(counts)), picks.labels))
    ends = np.empty(len(counts))
    ends[order] = counts[order].cumsum()
    turns, masses = np.arange(FOLDS)[:, None], picks.weights / picks.weights.sum()
    dealt = (ends + turns) // FOLDS - (ends - counts + turns) // FOLDS
    return dealt / counts * masses, float(1 / (masses**2 / counts).sum())


def _order(design: _Design, masses: Floats, size: float, count: int) -> list[int]:
    return list(islice(forward_selection(design.values, design.owners, masses, size), count))


def _confusions(
    design: _Design, masses: Floats, fold: Floats, size: float, lengths: int
) -> list[Floats]:
    """Make tools of each length without a fold, and cross its clusters with those they give."""
    k, held = len(masses), masses * (fold / masses.sum(axis=0))
    rest = np.maximum(masses - held, 0).round(15)
    kept, is_held = rest.any(axis=0), fold > 0
    rest = rest[:, kept] / rest.sum()
    training = design._replace(values=design.values[kept])
    order, shares = _order(training, rest, size, lengths), rest.sum(axis=1)
    found, constants = [], _priors(shares)
    for length in range(1, lengths + 1):
        values = design.values[:, np.isin(design.owners, order[:length])]
        scores = discriminant(values[kept], rest).scores(values)
        constants = size_keeping_constants(
            scores[:, kept], rest.sum(axis=0), shares, constants, _CLOSE_IN_FOLDS
        )
        given = winners(scores[:, is_held] + constants[:, None])
        found.append(held[:, is_held] @ np.eye(k)[given])
    return found


def _priors(shares: Floats) -> Floats:
    return np.log(shares, out=np.full(len(shares), -1e6), where=shares > 0)


def _long_enough(accuracies: Floats) -> int:
    return (
        int(np.argmax(accuracies >= min(ENOUGH - POINT / 2, accuracies.max() - POINT) - 1e-9)) + 1
    )


def _fitted(table: Table, picks: Picks, shares: Floats) -> tuple[Floats, Projection, Floats]:
    """Return the shares that the tool gives, its axes, and its centres.

    A last axis, on which every case is at 0, moves each centre away by what its constant lacks.
    """
    coding, weights = _coding(table), picks.weights / picks.weights.sum()
    values = coding.apply(table).spelt_out()
    fit = discriminant(values, np.eye(len(shares))[picks.labels].T * weights)
    scores = fit.scores(values)
    constants = size_keeping_constants(scores, weights, shares, _priors(shares), _CLOSE)
    given = np.bincount(winners(scores + constants[:, None]), weights, len(shares))
    centres = np.c_[fit.centres, np.sqrt(2 * (constants.max() - constants))]
    projection = Projection(coding, np.pad(fit.axes, [(0, 0), (0, 1)]))
    return given.astype(np.float64), projection, centres
