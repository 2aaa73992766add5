"""Exploring and preparing the variables of a table."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis_lib.criteria.choice import Choice
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.files.sheet import read_sheet
from analysis_lib.data.tables.prepare import apply_transforms, fit_transforms
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.pairs import correlations, cramers_vs
from analysis_lib.describe.variables import Distribution
from analysis_lib.errors import InputError
from analysis_lib.reading.tables import read_table
from analysis_lib.report.blocks import Figure, walk
from analysis_lib.report.findings import Findings
from analysis_lib.report.pages import report_page
from analysis_lib.report.tables.variables import sections
from analysis_lib.settings.tables import TableSettings

PEOPLE = pd.DataFrame({"age": [20, 30, 40, 50, np.nan], "job": ["a", "b", "c", "b", None]})


def figures_of(found):
    return [*found.moments, *found.box.hinges, found.quantile(0.1), found.mode, found.normality]


def test_frequencies_are_copies_and_the_scale_of_sampling_weights_is_nothing():
    random = np.random.default_rng(1)
    values, counts = random.gamma(2, size=40).round(1), random.integers(0, 4, 40)
    copies = np.repeat(values, counts)
    found = Distribution.of(values, counts, "frequency")
    assert figures_of(found) == pytest.approx(figures_of(Distribution.of(copies)))
    assert found.normality == pytest.approx(stats.normaltest(copies).pvalue)
    assert found.quantile(0.37) == pytest.approx(np.quantile(copies, 0.37, method="weibull"))
    small, large = (Distribution.of(values, counts * x, "sampling") for x in (0.01, 700))
    assert figures_of(small) == pytest.approx(figures_of(large))


def test_whiskers_stop_at_the_last_value_within_reach():
    found = Distribution.of([1, 2, 3, 4, 5, 6, 7, 13, 14])  # the hinges are 3 and 7
    assert found.box.whiskers == (1, 13)
    assert found.extreme_share == pytest.approx(1 / 9)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda z: z, None),
        (np.exp, {"method": "log"}),
        (lambda z: (z + 1.5) ** 2, {"method": "root"}),
        (lambda z: 1 / (z + 3.8), {"method": "inverse"}),
        (lambda z: stats.norm.cdf(z) ** 0.25, {"method": "cube"}),
        (lambda z: np.where(z > 1, z, 0), {"quantiles": 5}),
    ],
)
def test_the_suggested_transform_undoes_the_skew(shape, expected):
    suggestion = Distribution.of(shape(stats.norm.ppf(np.arange(1, 2000) / 2000))).suggestion()
    assert (suggestion and suggestion.transform) == expected


def test_pairs_use_the_rows_that_have_both_values():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(1e6, 1, (80, 2)).cumsum(axis=1), columns=["x", "y"])
    frame = frame.assign(a=random.choice([*"pqr"], 80), b=random.choice([*"stuv"], 80))
    frame, counts = frame.mask(random.random(frame.shape) < 0.1), random.integers(0, 4, 80)
    table, copies = (
        Table.from_frame(frame, counts, weight_type="frequency"),
        frame.loc[frame.index.repeat(counts)],
    )
    line, found = stats.linregress(*copies[["x", "y"]].dropna().T.to_numpy()), correlations(table)
    got = [each[0, 1] for each in (found.slopes, found.intercepts, found.r, found.p_values)]
    assert got == pytest.approx(line[:4], rel=1e-6, abs=0)
    crossed = pd.crosstab(copies.a.to_numpy(), copies.b.to_numpy())
    assert cramers_vs(table, "ab")[0, 1] == pytest.approx(stats.contingency.association(crossed))


def test_fitted_transforms_are_plain_and_treat_each_row_alone():
    asked = {"age": {"quantiles": 2}, "job": {"merge": {"other": ["a", "c"]}}}
    fitted = json.loads(json.dumps(fit_transforms(PEOPLE, asked, [1, 1, 1, 0.5, 9])))
    assert fitted["age"] == {"breaks": [30], "labels": ["up to 30", "over 30"]}
    assert fit_transforms(PEOPLE, asked, [1, 1, 5, 1, 1])["age"]["breaks"] == [40]
    new = pd.DataFrame({"age": [30, 99, np.nan], "job": ["c", "new", None]})
    assert fit_transforms(new[1:], fitted) == fitted
    alone = [
        apply_transforms(new[at : at + 1], fitted).iloc[0].dropna().tolist() for at in range(3)
    ]
    assert alone == [["up to 30", "other"], ["over 30", "new"], []]


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("root", 2),
        ("inverse", 0.25),
        ("cube", 64),
        ({"power": 1.5}, 8),
        ({"method": "log", "shift": -3}, 0),
    ],
)
def test_functions(transform, expected):
    frame = pd.DataFrame({"x": [4.0]})
    assert apply_transforms(frame, fit_transforms(frame, {"x": transform})).x[0] == expected
    assert frame.x[0] == 4


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"age": {"method": "log", "shift": -30}}, 'Row 0, column "age" holds 20.* 2 rows'),
        ({"age": {"method": "log", "quantiles": 3}}, "Give one of"),
        ({"age": {"breaks": [40, 30]}}, "from the lowest"),
        ({"age": {"breaks": [30], "labels": ["young"]}}, "Give 2 different"),
        ({"job": {"merge": {"x": ["a", "d"]}}}, 'no category "d"'),
        ({"job": {"merge": {"x": ["a"], "y": ["a"]}}}, "into both"),
    ],
)
def test_an_impossible_transform_is_refused(asked, message):
    with pytest.raises(InputError, match=message):
        apply_transforms(PEOPLE, fit_transforms(PEOPLE, asked))


def test_the_reader_fits_transforms_and_takes_them_back(tmp_path):
    (tmp_path / "old.csv").write_text("Age,job\n20,1\n30,2\n40,3\n50,1\n-9,2\n")
    keys = {"kind": "table", "path": "old.csv", "columns": ["age", "job"], "categorical": "all"}
    keys["transform"] = {"age": {"quantiles": 2}, "job": {"merge": {"manual": [2, 3]}}}
    old = read_table(read_sheet(tmp_path / "old.csv"), TableSettings(**keys, missing={"codes": -9}))
    assert old.data.levels == (("up to 30", "over 30"), ("1", "manual"))
    assert old.data.codes[:, 0].tolist() == [0, 0, 1, 1, -1]
    new = pd.DataFrame({"Age": [31], "job": pd.Categorical(["3"])})
    taken_back = apply_transforms(new, old.prepared["transform"])
    assert taken_back.iloc[0].tolist() == ["over 30", "manual"]


def findings_of(frame, labels, weights=None, are_shown=False):
    k, ids = labels.max() + 1, np.char.add("person-", np.arange(len(frame)).astype(str))
    solution = Solution("d", "a", labels, {}, np.empty(0), np.arange(k), np.full(k, 1 / k))
    choice = Choice(solution, 1, 0)
    untouched = {"transform": {}, "centre": []}
    sample = Dataset(Table.from_frame(frame, weights), len(frame), prepared=untouched)
    return Findings(sample, [], choice, Attributes("id", ids, are_shown, {}), None)


def page_of(findings):
    found = sections(findings, TableSettings(kind="table", path="", columns=["x"]))
    return found, report_page(found, {"title": "", "dataset": "", "description": ""})


@pytest.mark.parametrize("are_shown", [False, True])
def test_awkward_columns_make_a_clean_section_that_names_rows_only_if_allowed(are_shown):
    frame = pd.DataFrame({"x": [1, 2, 3, 2, 1, 90.0], "y": [1, np.nan, 2, 5, 3, np.nan], "same": 7})
    frame = frame.assign(empty=np.nan, a=[*"ppqq", None, "p"], b=[*"sstts", None], c="only")
    labels, weights = np.array([0, 0, 0, 0, 2, 1]), [1, 1.5, 1, 1, 0, 0.2]
    found, page = page_of(findings_of(frame, labels, weights, are_shown))
    assert ">nan<" not in page.lower()
    assert ("person-5" in repr(found)) == are_shown


def test_200_variables_get_a_few_figures_and_whole_tables():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.lognormal(size=(100, 200)))
    found, page = page_of(findings_of(frame, random.integers(3, size=100)))
    assert sum(isinstance(block, Figure) for block in walk(found)) < 15
    assert len(page) < 1e6
    lengths = {x.name: len(x.rows) for x in walk(found) if hasattr(x, "rows")}
    assert (lengths["variables-statistics"], lengths["variables-correlations"]) == (800, 19900)


def test_a_distribution_prints_its_main_figures():
    headline, titles, figures = repr(Distribution.of([1, 2, 6])).splitlines()
    assert "n = 3" in headline
    shown = dict(zip(titles.split(), figures.split(), strict=True))
    assert (shown["mean"], shown["P50"], shown["maximum"]) == ("3.000", "2.000", "6.000")


def test_a_misspelt_weight_type_is_refused():
    with pytest.raises(InputError, match='Did you mean "frequency"'):
        Distribution.of([1, 2, 4], [3, 1, 2], "frequncy")


@pytest.mark.parametrize("frequency", [False, True])
def test_columns_described_together_are_described_as_each_alone(frequency):
    random = np.random.default_rng(3)
    columns, weights = random.gamma(2, size=(6, 50)), random.integers(0, 9, 50).astype(float)
    columns[1], columns[2], columns[3], columns[4, ::3] = columns[1].round(), 7, np.nan, np.nan
    together = np.array(figures_of(Distribution.of_columns(columns, weights, frequency)))
    for at, column in enumerate(columns):
        alone = Distribution.of(column, weights, "frequency" if frequency else "sampling")
        assert together[:, at] == pytest.approx(figures_of(alone), nan_ok=True)
