"""The safe export holds no trace of a rare person or a rare category."""

import re
from base64 import b64decode
from itertools import product

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.data.cases import Cases
from analysis_lib.describe.disclosure import SafeClusters, coarsened, publishable
from analysis_lib.report.blocks import SINGLE_CASES, Reveals, Section, Text
from analysis_lib.report.safe.aggregates import Cells
from analysis_lib.report.safe.export import safe_files

from studies import careers, typologia

QUICK = {"k": 3, "validation": {"draws": 19, "resamples": 5}, "refits": 0, "show_ids": True}
TRACES = ["person-", "astronaut", "Zanzibar", "987654", "987,654", "9.88e", "m27"]


def every_byte(folder):
    """Return the names and the content of all the files, with what the page embeds decoded."""
    text = "".join(f"{x.name} {x.read_text('utf-8')}" for x in folder.rglob("*") if x.is_file())
    embedded = re.findall(r"base64,([\w+/=]+)", text)
    return re.sub(r"base64,[\w+/=]+", "", text) + "".join(b64decode(x).decode() for x in embedded)


def people(seed, n=150):
    """Ordinary people, three of whom live in a rare place, and one of whom is very rich."""
    random = np.random.default_rng(seed)
    frame = careers(n).assign(id=[f"person-{row}" for row in range(n)])
    frame["place"], frame["income"] = random.choice(["north", "south"], n), random.normal(30, 5, n)
    rare = random.choice(n, 3, replace=False)
    frame.loc[rare, "place"], frame.loc[rare[0], "income"] = "Zanzibar", 987654
    return frame, rare[0], random


def sequences(seed):
    frame, rare, random = people(seed)
    frame = frame.astype({f"m{month}": object for month in range(1, 25)})
    frame.loc[rare, "m1":"m24"] = random.choice(["astronaut", frame.m1[0]], 24)
    frame.loc[rare, "m27"] = "astronaut"  # nobody else is seen for so long
    columns = [*(f"m{month}" for month in range(1, 25)), "m27"]
    return frame, {"kind": "sequences", "columns": columns, "missing": {"right": "delete"}}


def table(seed):
    frame, rare, random = people(seed)
    frame["job"] = random.choice(["baker", "nurse", "driver"], len(frame))
    frame["hours"] = random.normal(10 * frame.job.factorize()[0])
    frame.loc[rare, ["job", "hours"]] = "astronaut", 987654  # who becomes a cluster
    return frame, {"kind": "table", "columns": ["job", "hours", "place"], "algorithms": "ward"}


@pytest.mark.parametrize(("make", "seed"), list(product([sequences, table], [1, 2])))
def test_a_rare_person_and_a_rare_category_leave_no_trace(tmp_path, make, seed):
    frame, keys = make(seed)
    keys |= {"id": "id", "weights": "weight", "covariates": ["sex", "income"], "by": "sex"}
    keys |= {"predictors": ["sex", "place"]} if make is sequences else {}
    results = al.run(frame, **keys, **QUICK | {"k": 3 + seed})
    results.save(tmp_path / "all")
    results.save_safe(tmp_path / "safe")
    page = (tmp_path / "all/report.html").read_text("utf-8")
    assert all(trace in page for trace in TRACES[:3]), "the full report does show them"
    safe = every_byte(tmp_path / "safe")
    assert not [trace for trace in TRACES if trace.lower() in safe.lower()]
    manifest = pd.read_csv(tmp_path / "safe/manifest.csv", index_col=0)
    released = manifest[manifest.status == "released"]
    files = {x.relative_to(tmp_path / "safe").as_posix() for x in tmp_path.glob("safe/**/*.*")}
    assert set(released.index) == files - {"manifest.csv"}
    assert released["smallest unweighted count"].min() >= 10
    assert manifest.status.str.contains("shows single cases").any()
    sizes = pd.read_csv(tmp_path / "safe/tables/clusters.csv").n
    assert sizes.min() >= 10 and sizes.sum() == len(frame)


def test_a_block_that_does_not_declare_what_it_reveals_is_withheld(tmp_path):
    frame, keys = table(1)
    *work, parts = al.run(frame, **keys, k=3, validation=False)._work()
    declared = {"undeclared": None, "single": SINGLE_CASES, "nine": Reveals(9), "ten": Reveals(10)}
    blocks = [Text(f"block {name}.", reveals=reveals) for name, reveals in declared.items()]
    files = safe_files(*work, [*parts, [Section("new", "New", 30, blocks)]], least=10)
    files["report.html"](page := tmp_path / "report.html")
    assert set(re.findall(r"block (\w+)\.", page.read_text("utf-8"))) == {"ten"}


def test_no_small_count_follows_from_a_total():
    counts = np.random.default_rng(1).choice([0, 1, 4, 9, 10, 11, 60], (2000, 4))
    counts = counts[counts.sum(axis=1) >= 10]
    shown = publishable(counts, 10)
    rest = np.where(shown, 0, counts).sum(axis=1)
    assert (counts[shown] >= 10).all()
    assert ((rest == 0) | (rest >= 10)).all()
    assert publishable(np.array([50, 30, 3]), 10).tolist() == [True, False, False]
    assert publishable(np.array([50, 6, 6]), 10).tolist() == [True, False, False]


def test_one_person_who_moves_shows_as_no_step_of_one():
    working = np.array([40, 41, 40, 47, 48]) / 100
    rounded = coarsened(np.stack([working, 1 - working], axis=1)[None], np.array([100]), 10)
    assert rounded[0, :, 0].tolist() == [0.4, 0.4, 0.4, 0.5, 0.5]


@pytest.mark.parametrize(
    ("values", "mean"),
    [
        (np.arange(30.0), 14.5),
        (np.arange(30) < 3, np.nan),  # it would count three people
        (np.r_[np.arange(29.0), 1000], np.nan),
        (np.r_[np.arange(8.0), [np.nan] * 22], np.nan),
    ],
)
def test_a_mean_that_tells_of_few_people_is_hidden(values, mean):
    groups = SafeClusters.of(np.zeros(30, np.intp), Cases.from_ranks(np.arange(30), None), 10)
    np.testing.assert_equal(groups.means(values * 1.0)[0], [mean])


def test_heavy_weights_do_not_make_few_people_many():
    labels, weights = np.repeat([0, 1, 2], [40, 20, 3]), np.repeat([1, 1, 500], [40, 20, 3])
    assert SafeClusters.of(labels, Cases.from_ranks(np.arange(63), weights), 10).clusters == [0]
    counted = Cases.from_ranks(np.arange(63), weights, "frequency")
    assert SafeClusters.of(labels, counted, 10).clusters == [0, 1, 2]


@pytest.mark.workflow
def test_the_command_writes_to_a_new_folder_only(example, tmp_path):
    for name in ("careers", "commuting"):
        words = "export", example[0] / name, "--safe", name, "--min-cell", "20"
        assert "manifest.csv" in typologia(*words, cwd=tmp_path)
        manifest = pd.read_csv(tmp_path / name / "manifest.csv")
        assert manifest["smallest unweighted count"].min() >= 20
    assert "is not empty" in typologia(*words, cwd=tmp_path, status=2)


def test_a_drawing_hides_only_enough_of_a_state_that_nearly_all_are_in():
    groups = SafeClusters.of(np.zeros(100, np.intp), Cases.from_ranks(np.arange(100), None), 10)
    for few in (1, 4, 9):  # the drawing is the same, however few are elsewhere
        shares, _ = groups.least_shares(np.repeat([0, 1], [100 - few, few]), 2)
        np.testing.assert_allclose(shares[0], [0.9, np.nan, np.nan])
    shares, _ = groups.least_shares(np.repeat([0, 1, 2], [85, 12, 3]), 3)
    np.testing.assert_allclose(shares[0], [0.85, np.nan, np.nan, np.nan])


def test_the_findings_of_a_paper_can_leave_in_every_format(tmp_path):
    frame = people(1, 300)[0]
    keys = {"kind": "sequences", "columns": {"from": "m1", "to": "m24"}, "typing_tool": False}
    keys |= {"by": "sex", "covariates": ["sex"], "figures": ["pdf"], **QUICK, "k": [2, 3]}
    results = al.run(frame, **keys)
    results.save_safe(tmp_path / "safe")
    released = set(pd.read_csv(tmp_path / "safe/manifest.csv").query("status == 'released'").output)
    tables = {f"tables/{name}.csv" for name in ("group-shares", "why-this-k", "survival")}
    assert released >= {*tables, "figures/cluster-distributions.pdf"}
    page = (tmp_path / "safe/report.html").read_text("utf-8")
    assert all(warning in page for warning in results.summary["warnings"])


def test_groups_with_a_small_cell_stay_behind(tmp_path):
    frame, keys = sequences(1)
    al.run(frame, **keys, by="place", k=2, validation=False).save_safe(tmp_path / "safe")
    assert not list(tmp_path.glob("safe/*/group-*"))


def test_no_few_people_follow_from_two_questions_of_which_one_implies_the_other():
    groups = SafeClusters.of(np.repeat([0, 1], 100), Cases.from_ranks(np.arange(200), None), 10)
    rank, cells = np.tile(np.arange(100), 2), Cells()
    cells.add_answers(groups, "born here", rank < 60, ["no", "yes"])
    cells.add_answers(groups, "citizen", rank < np.repeat([62, 80], 100), ["no", "yes"])
    cells.add_answers(groups, "unrelated", rank * 37 % 100 < 62, ["no", "yes"])
    shown = {
        name: values
        for (name, answer), values in zip(cells.names, cells.values, strict=True)
        if answer == "% yes"
    }
    expected = {"born here": [60, 60], "citizen": [np.nan, 80], "unrelated": [62, 62]}
    np.testing.assert_equal(shown, expected)


def test_the_numbers_of_clusters_do_not_tell_the_size_of_a_pooled_one(tmp_path):
    frame = pd.DataFrame({"x": np.repeat([0, 100, 200, 300], [14, 12, 12, 3]) + np.arange(41) / 9})
    results = al.run(frame, kind="table", columns=["x"], k=4, algorithms="ward", validation=False)
    results.save_safe(tmp_path / "safe")
    titles = pd.read_csv(tmp_path / "safe/tables/clusters.csv").cluster
    assert [title[:2] for title in titles] == ["1.", "2.", "Ot"]
