"""Data at the edges: a result or a clear message, never a traceback or a page of NaN."""

import re

import numpy as np
import pandas as pd
import pytest

from studies import Results, problems_of, typologia, write_config, write_study

ABC = list("abc")


@pytest.mark.parametrize("kind", ["sequences", "table"])
@pytest.mark.parametrize("rows", [1, 6])
def test_identical_rows_leave_nothing_to_cluster(tmp_path, kind, rows):
    frame = pd.DataFrame([[1, 2, 3]] * rows, columns=ABC)
    assert "nothing to cluster" in problems_of(write_study(tmp_path, frame, kind=kind, columns=ABC))


@pytest.mark.workflow
@pytest.mark.xdist_group("degenerate")
def test_costs_that_tell_no_cases_apart_are_refused(tmp_path):
    frame = pd.DataFrame([list("AAB"), list("ABB"), list("BBB")], columns=ABC)
    free = {"d": {"method": "hamming", "substitution": [[0, 0], [0, 0]]}}
    write_study(tmp_path, frame, columns=ABC, distances=free, algorithms=["pam"])
    assert "Every distance is 0" in typologia("run", cwd=tmp_path, status=1)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Several awkward datasets in one study, with validation."""
    folder, random = tmp_path_factory.mktemp("edges"), np.random.default_rng(1)
    pd.DataFrame([list("AAB"), list("BBB")] * 5, columns=ABC).assign(g="x").to_csv(
        folder / "two.csv"
    )
    heavy = pd.DataFrame(random.normal(size=(30, 3)), columns=ABC).assign(
        w=np.r_[1e12, np.ones(29)]
    )
    heavy.to_csv(folder / "heavy.csv")
    patterns = pd.DataFrame(np.arange(12).repeat(3).reshape(12, 3), columns=ABC)
    patterns.sample(60_000, replace=True, random_state=1).to_csv(folder / "many.csv", index=False)
    shared = {"kind": "sequences", "columns": ABC, "validation": {"draws": 19, "resamples": 5}}
    study = write_config(
        folder,
        two=shared | {"path": "two.csv", "k": {"from": 2, "to": 5}, "covariates": ["g"]},
        heavy=shared | {"kind": "table", "path": "heavy.csv", "weights": "w", "k": [2, 3]},
        many=shared | {"path": "many.csv", "k": [11], "algorithms": ["pam"], "validation": False},
    )
    typologia("run", study, cwd=folder)
    return {name: Results(folder / "results" / name) for name in ("two", "heavy", "many")}


@pytest.mark.workflow
@pytest.mark.xdist_group("degenerate")
def test_no_report_shows_nan(results, open_report):
    for each in results.values():
        page = open_report(each.folder / "report.html")
        assert not re.search(
            r"\b(nan|NaN|inf|None)\b", page.locator("main").text_content().split('{"')[0]
        )
        assert each.memberships.cluster.notna().all()


@pytest.mark.workflow
@pytest.mark.xdist_group("degenerate")
def test_k_is_capped_and_identical_rows_stay_together(results):
    two = results["two"]
    assert two.memberships.cluster.tolist() == [1, 2] * 5
    assert "capped" in two.report


@pytest.mark.workflow
@pytest.mark.xdist_group("degenerate")
def test_eleven_clusters_of_many_copies_are_listed_in_order(results):
    many = results["many"]
    assert (many.summary["cases"], many.summary["distinct"]) == (60_000, 12)
    assert many.table("clusters").cluster.tolist() == list(range(1, 12))
    figure = (many.folder / "figures/cluster-sequences.svg").read_text(encoding="utf-8")
    assert re.findall(r">(\d+)\. ", figure) == [str(n) for n in range(1, 12)]
