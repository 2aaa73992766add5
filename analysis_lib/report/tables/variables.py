"""A table's variables, before any analysis: what is missing, skewed, extreme or rare."""

from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, decreasing_order, ratio
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.tables.prepare import Transform, formula
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import file_name
from analysis_lib.describe.clusters import rows_by_cluster
from analysis_lib.describe.variables import Distribution, Suggestion, shape_errors
from analysis_lib.errors import listing
from analysis_lib.plots.variables import Sketch, answers_plot, distribution_plot
from analysis_lib.report.blocks import Figure, Group, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.pairs import number_pairs, question_pairs
from analysis_lib.settings.tables import TableSettings

_MOST_DRAWN, _MOST_CLASSES_DRAWN, _MOST_BARS = 6, 12, 20
_MOST_EXTREMES = 3  # at each end of a variable
_RARE, _OFTEN_MISSING = 0.02, 0.2
_PERCENTILES = (5, 10, 25, 50, 75, 90, 95)
_OVERVIEW = {
    "variable": "",
    "missing": ".1%",
    **dict.fromkeys(["mean", "SD", "minimum", "median", "maximum"], "n"),
    "skewness": ".2f",
    "kurtosis": ".2f",
    "normality p": "p",
}


class _Number(NamedTuple):
    """What is kept of a numeric variable, since its distributions are as long as the table."""

    name: str
    statistics: list[dict[str, float]]
    """Of all rows, then of each class."""
    suggestion: Suggestion | None
    extremes: Indices
    sketch: Sketch | None
    separation: float
    """About the share of its variance that lies between the clusters."""


def sections(findings: Findings, settings: TableSettings) -> list[Section]:
    data: Table = findings.dataset.described
    titles, members = findings.dataset.titles, rows_by_cluster(findings.chosen.labels, len(data))
    prepared = {titles[name]: x for name, x in findings.dataset.prepared["transform"].items()}
    names = {title: name for name, title in titles.items()}
    parts = [(slice(None), data.weights), *((rows, data.weights[rows]) for rows in members)]
    numbers = in_parallel(lambda name: _number(data, parts, name), data.numeric)
    answers = {name: _answer_weights(findings, name) for name in data.categorical}
    missing = {each.name: each.statistics[0]["missing"] for each in numbers}
    missing |= {name: x[:, 0].sum() / x.sum() for name, x in answers.items()}
    passive = set(findings.dataset.supplementary)
    settled = {*passive, *prepared, *map(titles.get, findings.dataset.prepared["centre"])}
    skewed = [each for each in numbers if each.suggestion and each.name not in settled]
    skewed.sort(key=lambda each: -round(abs(each.statistics[0]["skewness"]), 9))
    pairs = [*filter(None, [number_pairs(findings), question_pairs(data)])]

    summary = [_gaps(missing), *(sentence for sentence, _ in pairs)]
    blocks: list[Any] = [Text(" ".join(summary))]
    if prepared:
        changes = listing(map(_change, prepared, prepared.values()), 12, quote=False)
        blocks.append(Text(f"Throughout this report, {changes}."))
    if often := [f"“{x}”" for x in missing if missing[x] > _OFTEN_MISSING and x not in passive]:
        warning = f"Missing for over {_OFTEN_MISSING:.0%}: {listing(often, quote=False)}."
        blocks.append(Text(f"{warning} Such gaps can shape the clusters.", "warning"))
    if skewed:
        blocks += _suggestions(skewed, names)
    if numbers:
        blocks.append(Group("folded", _number_tables(numbers), "Centre, spread and shape"))
        blocks += _histograms(skewed, numbers, names) + _extremes(findings, numbers)
    if answers:
        blocks.append(
            Group("folded", _categories(data, answers, findings.chosen.titles), "The categories")
        )
    blocks += [group for _, group in pairs]
    return [Section("variables", "The variables", Order.VARIABLES, blocks)]


def _number(data: Table, parts: list[tuple[Any, Floats]], name: str) -> _Number:
    """Describe a column in each part of the table, given as its rows and their weights."""
    values, distributions, statistics = data.values_of(name), [], []
    for rows, weights in parts:
        own = values[rows]
        distributions.append(Distribution.of_checked(own, weights, data.frequency))
        missing = float(ratio(weights[np.isnan(own)].sum(), weights.sum()))
        statistics.append({"missing": missing} | _statistics(distributions[-1]))
    whole, *classes = distributions
    (low, high), is_counted = whole.box.whiskers, data.weights > 0
    highest = _largest(values, np.flatnonzero((values > high) & is_counted))
    lowest = _largest(-values, np.flatnonzero((values < low) & is_counted))
    sketch = Sketch.of(whole, classes[:_MOST_CLASSES_DRAWN]) if whole.sd > 0 else None
    mean = whole.moments.mean
    between = sum(x.n * (x.moments.mean - mean) ** 2 for x in classes if x.n)
    share = between / (whole.n * whole.moments.variance) if sketch else 0
    return _Number(name, statistics, whole.suggestion(), np.r_[highest, lowest], sketch, share)


def _largest(values: Floats, rows: Indices) -> Indices:
    return rows[np.argsort(-values[rows], kind="stable")[:_MOST_EXTREMES]]


def _statistics(each: Distribution) -> dict[str, float]:
    moments, errors = each.moments, shape_errors(each.effective_n)
    percentiles = {f"P{rank}": each.quantile(rank / 100) for rank in _PERCENTILES}
    return {
        "n": each.n,
        "mean": moments.mean,
        "SE of mean": each.mean_error,
        **dict(zip(["95% from", "95% to"], each.mean_interval, strict=True)),
        "median": each.box.median,
        "mode": each.mode,
        "variance": moments.variance,
        "SD": each.sd,
        "CV": each.variation,
        **dict(zip(["minimum", "maximum"], each.ends, strict=True)),
        "range": each.ends[1] - each.ends[0],
        "IQR": percentiles["P75"] - percentiles["P25"],
        **percentiles,
        **dict(zip(["lower hinge", "upper hinge"], each.box.hinges, strict=True)),
        "extreme": each.extreme_share,
        "skewness": moments.skewness,
        "SE of skewness": errors[0],
        "kurtosis": moments.kurtosis,
        "SE of kurtosis": errors[1],
        "normality p": each.normality,
    }


def _gaps(missing: dict[str, float]) -> str:
    if not missing[worst := max(missing, key=lambda name: missing[name])]:
        return "No value is missing."
    count, share = sum(map(bool, missing.values())), f"{100 * missing[worst]:.3g}%"
    where = f"{count:,} columns, most often in " * (count > 1)
    return f"Values are missing in {where}“{worst}” ({share})."


def _change(name: str, transform: Transform) -> str:
    if "recode" in transform:
        return f"“{name}” has merged categories"
    if "breaks" in transform:
        return f"“{name}” is cut into {len(transform['labels'])} ranges"
    return f"“{name}” stands for {formula(name, transform)}"


def _suggestions(skewed: list[_Number], names: dict[str, str]) -> list[Any]:
    rows = []
    for name, statistics, suggestion, *_ in skewed:
        assert suggestion is not None
        transform, left = suggestion
        keys = ", ".join(f"{key}: {value}" for key, value in transform.items())
        entry = transform["method"] if list(transform) == ["method"] else f"{{{keys}}}"
        rows.append([name, entry, statistics[0]["skewness"], left])
    text = (
        f"Markedly skewed: {listing((f'“{x.name}”' for x in skewed), 4, quote=False)}. A few far "
        "values can then make clusters of their own. If they do, even them out under the dataset, "
        f"as in transform: {{{names[skewed[0].name]}: {rows[0][1]}}}."
    )
    columns = {"variable": "", "transform": "", "skewness now": ".2f", "skewness after": ".2f"}
    table = Tabulation("variables-transforms", "", columns, rows, [], 20)
    return [Text(text), Group("folded", [table], "Suggested transforms")]


def _number_tables(numbers: list[_Number]) -> list[Any]:
    overview = [[x.name, *(x.statistics[0][key] for key in [*_OVERVIEW][1:])] for x in numbers]
    columns = {"variable": "", "cluster": ""} | dict.fromkeys(numbers[0].statistics[0], "n")
    everything = [
        [each.name, cluster or "all", *statistics.values()]
        for each in numbers
        for cluster, statistics in enumerate(each.statistics)
    ]
    note = (
        "Skewness and kurtosis are 0 for a normal curve. A small p says that the variable is not "
        "normal, which is to be expected where there are types. Percentiles, modes, coefficients "
        "of variation and standard errors, overall and by cluster, are in "
        "tables/variables-statistics.csv."
    )
    return [
        Tabulation("variables-numeric", "The numeric variables.", _OVERVIEW, overview),
        Tabulation("variables-statistics", "", columns, everything, most_shown=0),
        Text(note, "note"),
    ]


def _histograms(
    skewed: list[_Number], numbers: list[_Number], names: dict[str, str]
) -> list[Group]:
    """Draw the most skewed variables, then those that differ most between the clusters."""
    ranked = [*skewed[: _MOST_DRAWN // 3], *sorted(numbers, key=lambda x: -round(x.separation, 9))]
    sketches = {x.name: x.sketch for x in ranked if x.sketch}
    figures = []
    for name in list(sketches)[:_MOST_DRAWN]:
        canvas = distribution_plot(name, sketches[name])
        description = f"Histogram of {name}, with a box plot for each cluster"
        figures.append(Figure.of(f"variable-{file_name(names[name])}", canvas, description))
    note = (
        "The dashed curve is the normal one. Each box, for all cases or for one cluster, holds "
        "their middle half around the median; dots are extreme values."
    )
    if len(sketches) > len(figures):
        note += (
            f" Of {len(sketches):,} variables, these are the "
            f"{'most skewed and the ' * bool(skewed)}"
            "ones that differ most between the clusters."
        )
    blocks = [Text(note, "note"), Group("grid", figures)]
    return [Group("folded", blocks, "Histograms and box plots, by cluster")] * bool(figures)


def _extremes(findings: Findings, numbers: list[_Number]) -> list[Group]:
    names, labels = findings.row_names, findings.chosen.labels
    rows: list[list[Any]] = []
    for name, (whole, *_), _, extremes, *_ in numbers:
        values = findings.dataset.described.values_of(name)
        for row in extremes:
            score = (values[row] - whole["mean"]) / whole["SD"]
            title = names[row] if names else int(findings.row_numbers[row])
            rows.append([name, title, int(labels[row]) + 1, values[row], score])
    rows.sort(key=lambda row: -round(abs(row[-1]), 9))
    caption = (
        f"Up to {_MOST_EXTREMES} values at each end of a variable that lie over 1.5 box lengths "
        "beyond its box, the farthest first. Check that they are not slips or codes."
    )
    columns = {"variable": "", "row": "", "cluster": "d"}
    columns |= {"value": "n", "SDs from the mean": "+.1f"}
    table = Tabulation("variables-extremes", caption, columns, rows, most_shown=20)
    return [Group("folded", [table], "Extreme values")] * bool(rows)


def _answer_weights(findings: Findings, name: str) -> Floats:
    """Return the weight of (classes, answers), no answer coming first."""
    data, chosen = findings.dataset.described, findings.chosen
    codes, levels = data.answers_to(name)
    width = len(levels) + 1
    places = chosen.labels.astype(np.intp) * width + codes + 1
    cells = np.bincount(places, data.weights, chosen.k * width)
    return cells.reshape(-1, width).astype(np.float64)


def _categories(data: Table, answers: dict[str, Floats], clusters: list[str]) -> list[Any]:
    overview, everything, bars = [], [], {}
    for (name, weights), levels in zip(answers.items(), data.levels, strict=True):
        known = np.vstack([weights.sum(axis=0), weights])[:, 1:]
        shares = ratio(known, known.sum(axis=1, keepdims=True))
        everything += [
            [name, level, *x] for level, x in zip(levels, shares.T.tolist(), strict=True)
        ]
        if not known.any():
            overview.append([name, 1.0, 0, None, None, ""])
            continue
        bars[name] = {level: x for level, x in zip(levels, shares[0], strict=True) if x}
        rare = listing((x for x, share in bars[name].items() if share < _RARE), 4, quote=False)
        mode, missing = decreasing_order(shares[0])[0], weights[:, 0].sum() / weights.sum()
        overview.append([name, missing, len(bars[name]), levels[mode], shares[0, mode], rare])
    columns = {"variable": "", "missing": ".1%", "categories": "d", "commonest": ""}
    columns |= {"its share": ".0%", f"under {_RARE:.0%}": ""}
    titles = {"variable": "", "category": ""} | dict.fromkeys(["all", *clusters], ".1%")
    caption = "Rare categories weigh heavily on the axes; a transform can merge them."
    blocks: list[Any] = [
        Tabulation("variables-categorical", caption, columns, overview),
        Tabulation("variables-frequencies", "", titles, everything, most_shown=0),
        Text(
            "Each category’s share, by cluster too, is in tables/variables-frequencies.csv.", "note"
        ),
    ]
    if bars:
        canvas = answers_plot(dict(list(bars.items())[:_MOST_BARS]))
        part = f"The first {_MOST_BARS} of {len(bars):,} variables." * (len(bars) > _MOST_BARS)
        blocks.insert(0, Figure.of("variables-answers", canvas, "Each category's share", part))
    return blocks
