"""The numeric half of Molliere's strategy in the report: CCC curves and their reading."""

from typing import Any

import numpy as np

from analysis_lib.clustering.molliere.algorithms import CLASSES
from analysis_lib.clustering.molliere.classifiability import (
    GOOD_CCC,
    MOST_CLASSES,
    Classifiability,
    Curves,
    classifiability,
    factor_sweep,
    form_growth,
)
from analysis_lib.clustering.molliere.trimming import sub_populations
from analysis_lib.criteria.solutions import Run
from analysis_lib.data.tables.points import Points
from analysis_lib.distances.space import Space
from analysis_lib.errors import listing
from analysis_lib.plots.molliere import growth_plot, levels_plot
from analysis_lib.report.blocks import Figure, Group, Heading, Tabulation, Text
from analysis_lib.report.wording import formatted

_MOST_SWEPT, _MOST_NAMED = 5, 3
_FEWEST_LEVELS = 4


def numeric_blocks(space: Space, run: Run, seed: int) -> list[Any]:
    """Say whether the points of a run of `mclas1` or `mclas` are classifiable, and show why."""
    points, options = space.points, dict(run.details["options"])
    assert points is not None
    classes, most = options.pop("classes", CLASSES), max(MOST_CLASSES, run.solutions[-1].k + 1)
    around = range(max(classes - 2, 2), classes + 3)
    found = classifiability(points, **options, classes=around, most=most, seed=seed)
    heading = Heading("Are the cases classifiable?")
    if min(len(found.mclas1.ks), len(found.mclas.ks)) < _FEWEST_LEVELS:
        return [heading, Text("There are too few different cases to read a curve of the CCC.")]
    scope = f", on a sample of {found.mclas1.sampled:,} cases" if found.mclas1.sampled else ""
    figures = [
        _figure(
            "mclas1", found.mclas1, "CCC on many small groups", "mclas1, from four random starts."
        ),
        _figure(
            "mclas",
            found.mclas,
            "CCC on strong forms",
            "mclas, from runs into K clusters. Marks at K and K + 1 may echo K, and are left out.",
        ),
    ]
    text = (
        "The cubic clustering criterion (CCC) sets each level of a tree against evenly spread data "
        f"without clusters. Above {GOOD_CCC:g} it speaks for compact clusters. Each curve is one "
        f"tree on “{run.solutions[0].distance}”{scope}, and dots mark its peaks: trust only those "
        "that recur."
    )
    blocks = [
        heading,
        Text(_reading(found), "lead"),
        Text(text),
        Group("grid", figures),
        _values(found),
    ]
    more = [_growth(points, classes, seed), *(_sweep(points, seed) if space.analysis else [])]
    title = "How stable the forms are" + ", and how much the axes matter" * (len(more) > 1)
    blocks.append(Group("folded", [Group("grid", more)], title))
    return blocks if found.is_classifiable else blocks + _trimmed(points, classes, seed)


def _numbers(ks: list[int]) -> str:
    others = f" (and, lower, at {listing(sorted(ks[1:_MOST_NAMED]), quote=False)})"
    return f"{ks[0]} clusters" + others * (len(ks) > 1)


def _reading(found: Classifiability) -> str:
    height = f"a typical curve reaches {formatted(found.height, ',.1f')}"
    if found.is_classifiable and found.recurring:
        return f"Yes: {height}, and run after run marks {_numbers(found.recurring)}."
    if found.is_classifiable:
        return f"Yes: {height}. But no number of clusters recurs from run to run."
    reading = f"Not classifiable: {height}."
    if found.recurring:
        reading += (
            f" The curves do mark {_numbers(found.recurring)}, which may be a handy division, or "
            "a sign of clusters that overlap."
        )
    return reading


def _figure(name: str, curves: Curves, title: str, caption: str, bar: float = 0) -> Figure:
    named = dict(zip(curves.names, curves.values, strict=True))
    canvas = levels_plot(curves.ks, named, title, curves.marks, bar)
    return Figure.of(f"strategy-{name}", canvas, f"{title}, by number of clusters", caption)


def _values(found: Classifiability) -> Tabulation:
    rows = [
        [method, name, k, value, bool(marked)]
        for method, curves in (("mclas1", found.mclas1), ("mclas", found.mclas))
        for name, values, marks in zip(curves.names, curves.values, curves.marks, strict=True)
        for k, value, marked in zip(curves.ks, values, marks, strict=True)
    ]
    columns = {"algorithm": "", "curve": "", "k": "d", "CCC": ".1f", "marked": ""}
    return Tabulation("strategy-ccc", "The CCC along each tree.", columns, rows, most_shown=0)


def _growth(points: Points, classes: int, seed: int) -> Figure:
    growth = form_growth(points, classes, seed=seed)
    ending = "The largest are still wearing away."
    if growth.settled_at:
        ending = f"The largest change little after {growth.settled_at} runs."
    return Figure.of(
        "strategy-forms",
        growth_plot(growth.largest, classes),
        "The weight in the largest strong forms, by number of runs",
        "Strong forms are groups that every run keeps together: "
        f"{growth.counts[-1]:,} after {len(growth.counts)} runs. {ending}",
    )


def _sweep(points: Points, seed: int) -> list[Figure]:
    width = points.coordinates.shape[1]
    if width < 3:
        return []
    counts = np.unique(np.geomspace(2, width, _MOST_SWEPT).round().astype(int)).tolist()
    swept = factor_sweep(points, counts, seed)
    ks = max((curves.ks for curves in swept.values()), key=len)
    medians = {
        f"{count} axes": np.r_[
            np.median(curves.values, axis=0), [np.nan] * (len(ks) - len(curves.ks))
        ]
        for count, curves in swept.items()
    }
    marks = [np.isin(ks, curves.recurring) for curves in swept.values()]
    caption = (
        "The median of four runs on the first axes, with the marks that recur. One more axis can "
        "reveal a cluster; too many flatten the curve."
    )
    canvas = levels_plot(ks, medians, "CCC by number of axes", marks, 0)
    return [Figure.of("strategy-axes", canvas, "The CCC for several numbers of axes", caption)]


def _trimmed(points: Points, classes: int, seed: int) -> list[Any]:
    parts = [
        part for part in sub_populations(points, classes, seed) if part.curves.height > -np.inf
    ]
    heading = Heading("Is a part of them more classifiable?")
    if not parts:
        return [heading, Text("No: removing the small strong forms leaves too few cases, or all.")]
    sampled = parts[0].curves.sampled
    text = (
        "Removing the small strong forms leaves the cores of any clusters. It also carves gaps "
        "into data without clusters, so the result counts only if it beats even and bell-shaped "
        "data that are trimmed alike, and marks the same number of clusters run after run."
    ) + (f" This was tried on a sample of {sampled:,} cases." if sampled else "")
    table = Tabulation(
        "strategy-trimming",
        "The highest CCC after trimming, and the bar that data without clusters set.",
        {
            "rows in the forms removed": "",
            "weight left": ".0%",
            "CCC": ".1f",
            "bar": ".1f",
            "counts": "",
        },
        [
            [
                f"up to {part.threshold}",
                part.share,
                part.curves.height,
                part.bar,
                "yes" if part.is_evidence else "no",
            ]
            for part in parts
        ],
    )
    folded = Group("folded", [table], "The trimmed data against data without clusters")
    best = next((part for part in parts if part.is_evidence), None)
    if best is None:
        return [
            heading,
            Text("No: trimming shows nothing that data without clusters do not.", "lead"),
            Text(text),
            folded,
        ]
    reading = (
        f"Yes: a core of {best.share:.0%} of the weight beats data without clusters, and marks "
        f"{_numbers(best.curves.recurring)}."
    )
    caption = "The horizontal line is the bar that data without clusters set."
    figure = _figure("trimmed", best.curves, "CCC after trimming", caption, best.bar)
    return [heading, Text(reading, "lead"), Text(text), figure, folded]
