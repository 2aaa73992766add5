"""A table's variables, before any analysis: what is missing, skewed, extreme or rare."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analysis_lib.arrays import Floats, Indices, ratio
from analysis_lib.compute.threads import in_parallel
from analysis_lib.data.tables.prepare import Transform, formula
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import file_name
from analysis_lib.describe.clusters import rows_by_cluster
from analysis_lib.describe.shape import shape_errors
from analysis_lib.describe.variables import Distribution, Suggestion
from analysis_lib.errors import listing
from analysis_lib.factorial.coding import column_strips
from analysis_lib.plots.variables import Histogram, distribution_plot
from analysis_lib.report.blocks import Figure, Group, Order, Section, Tabulation, Text
from analysis_lib.report.findings import Findings
from analysis_lib.report.tables.categories import answer_weights, category_blocks
from analysis_lib.report.tables.pairs import number_pairs, question_pairs
from analysis_lib.report.wording import quoted
from analysis_lib.settings.tables import TableSettings

_MOST_DRAWN, _MOST_CLUSTERS_DRAWN = 6, 12
_MOST_EXTREMES = 3  # at each end of a variable
_OFTEN_MISSING = 0.2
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
    overall: dict[str, float]
    by_cluster: Floats
    """(clusters, statistics): the same figures."""
    suggestion: Suggestion | None
    extremes: Indices
    separation: float
    """About the share of its variance that lies between the clusters."""
    histogram: Histogram | None = None


def sections(findings: Findings, settings: TableSettings) -> list[Section]:
    data: Table = findings.dataset.described
    titles, members = findings.dataset.titles, rows_by_cluster(findings.chosen.labels, len(data))
    prepared = {titles[name]: x for name, x in findings.dataset.prepared["transform"].items()}
    names = {title: name for name, title in titles.items()}
    parts = [(slice(None), data.weights), *((rows, data.weights[rows]) for rows in members)]
    supplementary = set(findings.dataset.supplementary)
    settled = {*supplementary, *prepared, *map(titles.get, findings.dataset.prepared["centre"])}
    described = in_parallel(partial(_numbers, data, parts, settled), column_strips(data.numbers))
    numbers = [each for strip in described for each in strip]
    answers = {name: answer_weights(findings, name) for name in data.categorical}
    missing = {each.name: each.overall["missing"] for each in numbers}
    missing |= {name: x[:, 0].sum() / x.sum() for name, x in answers.items()}
    skewed = _most_skewed(numbers)
    pairs = [*filter(None, [number_pairs(findings), question_pairs(data)])]

    summary = [_gaps(missing), *(sentence for sentence, _ in pairs)]
    blocks: list[Any] = [Text(" ".join(summary))]
    if prepared:
        changes = listing(map(_change, prepared, prepared.values()), 12, quote=False)
        blocks.append(Text(f"Throughout this report, {changes}."))
    if often := [x for x in missing if missing[x] > _OFTEN_MISSING and x not in supplementary]:
        warning = f"Missing for over {_OFTEN_MISSING:.0%}: {quoted(often)}."
        blocks.append(Text(f"{warning} Such gaps can shape the clusters.", "warning"))
    if skewed:
        blocks += _suggestions(skewed, names)
    if numbers:
        blocks.append(Group("folded", _number_tables(numbers), "Centre, spread and shape"))
        blocks += _histograms(numbers, names) + _extremes(findings, numbers)
    if answers:
        blocks.append(
            Group(
                "folded", category_blocks(data, answers, findings.chosen.titles), "The categories"
            )
        )
    blocks += [group for _, group in pairs]
    return [Section("variables", "The variables", Order.VARIABLES, blocks)]


def _numbers(
    data: Table, parts: list[tuple[Any, Floats]], settled: set[Any], strip: slice
) -> list[_Number]:
    """Describe some columns in each part of the table, given as its rows and their weights."""
    columns, distributions, statistics = data.numbers.T[strip], [], []
    for rows, weights in parts:
        own = columns[:, rows]
        distributions.append(Distribution.of_columns(own, weights, data.frequency))
        missing = ratio(np.vecdot(np.isnan(own), weights), weights.sum())
        statistics.append({"missing": missing} | _statistics(distributions[-1]))
    whole, *clusters = distributions
    figures = np.array([list(each.values()) for each in statistics]).transpose(2, 0, 1)
    between = np.nansum([x.n * (x.moments.mean - whole.moments.mean) ** 2 for x in clusters], 0)
    shares = np.nan_to_num(ratio(between, whole.n * whole.moments.variance))
    (low, high), is_counted, is_skewed = whole.box.whiskers, data.weights > 0, whole.is_skewed
    numbers = {}
    for at, (name, values) in enumerate(zip(data.numeric[strip], columns, strict=True)):
        highest = _largest(values, np.flatnonzero((values > high[at]) & is_counted))
        lowest = _largest(-values, np.flatnonzero((values < low[at]) & is_counted))
        numbers[name] = _Number(
            name,
            dict(zip(statistics[0], figures[at, 0].tolist(), strict=True)),
            figures[at, 1:],
            whole.column(at).suggestion() if is_skewed[at] and name not in settled else None,
            np.concatenate([highest, lowest]),
            float(shares[at]),
        )
    # Whichever are drawn in the end are among the best of their own strip.
    own_numbers = list(numbers.values())
    for name in {x.name for x in (*_to_draw(own_numbers), *_most_separate(own_numbers))}:
        own_whole, *own_clusters = (x.column([*numbers].index(name)) for x in distributions)
        histogram = Histogram.of(own_whole, own_clusters[:_MOST_CLUSTERS_DRAWN])
        numbers[name] = numbers[name]._replace(histogram=histogram)
    return list(numbers.values())


def _most_skewed(numbers: list[_Number]) -> list[_Number]:
    skewed = [each for each in numbers if each.suggestion]
    return sorted(skewed, key=lambda each: -round(abs(each.overall["skewness"]), 9))


def _most_separate(numbers: list[_Number]) -> list[_Number]:
    varied = [each for each in numbers if each.overall["SD"] > 0]
    return sorted(varied, key=lambda each: -round(each.separation, 9))[:_MOST_DRAWN]


def _to_draw(numbers: list[_Number]) -> list[_Number]:
    """Pick the most skewed variables, then those that differ most between the clusters."""
    ranked = [*_most_skewed(numbers)[: _MOST_DRAWN // 3], *_most_separate(numbers)]
    return list({each.name: each for each in ranked}.values())[:_MOST_DRAWN]


def _largest(values: Floats, rows: Indices) -> Indices:
    return rows[np.argsort(-values[rows], kind="stable")[:_MOST_EXTREMES]]


def _statistics(each: Distribution) -> dict[str, Floats]:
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
    for name, overall, _, suggestion, *_ in skewed:
        assert suggestion is not None
        transform, left = suggestion
        keys = ", ".join(f"{key}: {value}" for key, value in transform.items())
        entry = transform["method"] if list(transform) == ["method"] else f"{{{keys}}}"
        rows.append([name, entry, overall["skewness"], left])
    text = (
        f"Markedly skewed: {quoted((x.name for x in skewed), 4)}. A few far "
        "values can then make clusters of their own. If they do, even them out under the dataset, "
        f"as in transform: {{{names[skewed[0].name]}: {rows[0][1]}}}."
    )
    columns = {"variable": "", "transform": "", "skewness now": ".2f", "skewness after": ".2f"}
    table = Tabulation("variables-transforms", "", columns, rows, [], 20)
    return [Text(text), Group("folded", [table], "Suggested transforms")]


def _number_tables(numbers: list[_Number]) -> list[Any]:
    overview = [[x.name, *(x.overall[key] for key in [*_OVERVIEW][1:])] for x in numbers]
    columns = {"variable": "", "cluster": ""} | dict.fromkeys(numbers[0].overall, "n")
    everything = [
        [each.name, cluster or "all", *figures]
        for each in numbers
        for cluster, figures in enumerate([each.overall.values(), *each.by_cluster.tolist()])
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


def _histograms(numbers: list[_Number], names: dict[str, str]) -> list[Group]:
    figures, varied = [], sum(each.overall["SD"] > 0 for each in numbers)
    for name, *_, histogram in _to_draw(numbers):
        assert histogram is not None
        canvas = distribution_plot(name, histogram)
        description = f"Histogram of {name}, with a box plot for each cluster"
        figures.append(Figure.of(f"variable-{file_name(names[name])}", canvas, description))
    note = (
        "The dashed curve is the normal one. Each box, for all cases or for one cluster, holds "
        "their middle half around the median; dots are extreme values."
    )
    if varied > len(figures):
        note += (
            f" Of {varied:,} variables, these are the "
            f"{'most skewed and the ' * any(x.suggestion for x in numbers)}"
            "ones that differ most between the clusters."
        )
    blocks = [Text(note, "note"), Group("grid", figures)]
    return [Group("folded", blocks, "Histograms and box plots, by cluster")] * bool(figures)


def _extremes(findings: Findings, numbers: list[_Number]) -> list[Group]:
    names, labels = findings.row_names, findings.chosen.labels
    rows: list[list[Any]] = []
    for name, whole, _, _, extremes, *_ in numbers:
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
