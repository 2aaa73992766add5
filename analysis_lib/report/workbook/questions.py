"""What the profile table holds: each question, with its answers or its mean in every cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices
from analysis_lib.data.codebook import Codebook, Variable
from analysis_lib.data.dataset import Covariate, Dataset
from analysis_lib.data.files.ticks import NOT_TICKED, TICKED, tick_name
from analysis_lib.data.sequences.sequences import Sequences
from analysis_lib.describe.banner import Banner, Bases, Compared, compared_shares
from analysis_lib.describe.spells import case_times
from analysis_lib.report.findings import Findings
from analysis_lib.report.sequences.channels import channels_of, state_key
from analysis_lib.settings.dataset import DatasetSettings

MOST_ANSWERS = 200
_SCALE_POINTS = range(4, 12)


class Line(NamedTuple):
    label: str
    kind: Literal["share", "box", "mean"]
    found: Compared
    has_index: bool = True


@dataclass
class Question:
    text: str
    is_active: bool
    """Whether it helped to form the clusters, which then differ on it by construction."""
    bases: Bases
    lines: list[Line]
    name: str = ""
    """That of its column."""


def banner_of(findings: Findings) -> Banner:
    cases, chosen = findings.dataset.cases, findings.chosen
    return Banner(chosen.labels.astype(np.intp), cases.row_weights, cases.frequency, chosen.k)


def questions_of(findings: Findings, settings: DatasetSettings) -> list[Question]:
    """Return what the clusters were made from and are set against, in the order of the file."""
    dataset, banner = findings.dataset, banner_of(findings)
    first, columns = [], {}
    if settings.kind == "sequences":
        first = list(_mean_times(dataset.data, banner, settings))
    elif settings.kind == "contingency":
        first = [_counts(dataset, banner)]
    elif settings.kind == "table":
        columns = dict(_columns(dataset))
    active = set(dataset.data.columns if columns else ())
    for name, each in findings.attributes.covariates.items() if findings.attributes else ():
        columns.setdefault(name, replace(each, values=each.values[dataset.used]))
    questions: dict[str, Question] = {}
    for name, column in columns.items():
        question = replace(_question(name, column, dataset, banner), is_active=name in active)
        if column.levels == (NOT_TICKED, TICKED) and (whole := _ticked_in(name, dataset.codebook)):
            line = question.lines[1]._replace(label=name.removeprefix(_stem(whole))[:-1])
            question = replace(question, name=whole, text=dataset.codebook[whole].label, lines=[])
            questions.setdefault(whole, question).lines.append(line)
        else:
            questions[name] = question
    places = {name: place for place, name in enumerate(dataset.codebook)}
    return first + sorted(questions.values(), key=lambda x: places.get(x.name, len(places)))


def _stem(question: str) -> str:
    return tick_name(question, "")[:-1]


def _ticked_in(name: str, codebook: Codebook) -> str | None:
    """Return the tick-all-that-apply question that a yes/no column was split from, if any."""
    return next((whole for whole in codebook if name.startswith(_stem(whole))), None)


def _columns(dataset: Dataset) -> Iterator[tuple[str, Covariate]]:
    """Yield a table's columns. Numbers are those of the file, before any centring or logarithm."""
    table = dataset.whole
    for name in table.numeric:
        yield name, Covariate(dataset.untransformed.get(name, table.values_of(name)), None)
    for name in table.categorical:
        codes, levels = table.answers_to(name)
        values = np.where(codes < 0, np.nan, codes)
        yield name, Covariate(values, levels, ordered=name in table.ordered)


def _question(name: str, column: Covariate, dataset: Dataset, banner: Banner) -> Question:
    values, variable = column.values, dataset.codebook[name]
    if (gaps := np.isnan(values)).any():
        banner, values = banner.among(~gaps), values[~gaps]
    bases = banner.bases()
    if column.levels is None:
        lines = _numbers(values, variable, banner, bases)
    elif name in dataset.prepared.get("transform", ()):  # cut or merged, unlike its codebook
        lines = _answers(values.astype(np.intp), column.levels, Variable(), False, banner, bases)
    else:
        is_ordered = column.ordered or variable.type == "ordered"
        lines = _answers(values.astype(np.intp), column.levels, variable, is_ordered, banner, bases)
    return Question(variable.label, False, bases, lines, name)


def _numbers(values: Floats, variable: Variable, banner: Banner, bases: Bases) -> list[Line]:
    """Give the mean and, if the numbers are the few points of a scale, the share at each."""
    mean = Line("Mean", "mean", banner.means(values, bases), bool((values >= 0).all()))
    points, labels = np.r_[np.unique(values), list(variable.scale)], variable.scale
    if not len(values) or (points % 1).any() or np.ptp(points) + 1 not in _SCALE_POINTS:
        return [mean]
    scale = range(int(points.min()), int(points.max()) + 1)
    shares = banner.shares(values.astype(np.intp) - scale[0], len(scale))
    names = [labels.get(point, str(point)) for point in scale]
    mean = mean._replace(label=f"Mean ({scale[0]} to {scale[-1]})")
    return [*_shares(names, shares, bases), *_boxes(names, shares, bases), mean]


def _answers(
    codes: Indices,
    levels: tuple[str, ...],
    variable: Variable,
    is_ordered: bool,
    banner: Banner,
    bases: Bases,
) -> list[Line]:
    """List the codebook's answers, given or not. Those of a scale get its boxes and its mean."""
    if len(levels) > MOST_ANSWERS:
        return []
    names = list(variable.answers.values())
    if is_listed := len(names) <= _SCALE_POINTS[-1] and [*levels] == [
        x for x in names if x in levels
    ]:
        codes = np.array([names.index(level) for level in levels], np.intp)[codes]
    else:
        names = list(levels)
    shares = banner.shares(codes, len(names))
    lines, points = _shares(names, shares, bases), list(variable.scale)
    if not is_ordered:
        return lines
    if not is_listed or len(points) < len(names):
        return lines + _boxes(names, shares, bases)
    if (np.diff(points) != 1).any():  # a code such as 9 for "Don't know" is on no scale
        return lines
    mean = banner.means(np.array(points)[codes], bases)
    label = f"Mean ({points[0]:g} to {points[-1]:g})"
    return [*lines, *_boxes(names, shares, bases), Line(label, "mean", mean, points[0] >= 0)]


def _shares(names: list[str], shares: Floats, bases: Bases) -> list[Line]:
    pairs = zip(names, shares, strict=True)
    return [Line(name, "share", compared_shares(own, bases)) for name, own in pairs]


def _boxes(names: list[str], shares: Floats, bases: Bases) -> list[Line]:
    """Name the answers in each box, since the top of a scale may be either of its ends."""
    ends = {"Top": [-2, -1], "Bottom": [0, 1]} if len(names) in _SCALE_POINTS else {}
    return [
        Line(
            f"{end} two: {' + '.join(names[at] for at in places)}",
            "box",
            compared_shares(shares[places].sum(axis=0), bases),
        )
        for end, places in ends.items()
    ]


def _mean_times(sequences: Sequences, banner: Banner, settings: Any) -> Iterator[Question]:
    key, bases = state_key(sequences, settings), banner.bases()
    for name, (strand, own) in channels_of(sequences, key).items():
        start = f"{name}: mean" if name else "Mean"
        times = key.time.step * case_times(strand.codes, len(strand.alphabet))
        lines = [
            Line(label, "mean", banner.means(time[strand.cases.of_row], bases))
            for label, time in zip(own.labels, times.T, strict=True)
        ]
        yield Question(f"{start} number of {key.time.unit}s in each state", True, bases, lines)


def _counts(dataset: Dataset, banner: Banner) -> Question:
    """The cases of a table of counts are what it counts."""
    table = dataset.data
    counts, width = table.numbers * (banner.weights > 0)[:, None], len(table.numeric)
    cells = Banner(banner.labels.repeat(width), counts.ravel(), True, banner.k)
    shares, bases = cells.shares(np.tile(np.arange(width), len(table)), width), cells.bases()
    names = [dataset.titles[name] for name in table.numeric]
    return Question("Share of the counts", True, bases, _shares(names, shares, bases))
