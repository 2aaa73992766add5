"""Validation and its part of the report on awkward data of every kind, from config to page."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.pipeline.steps import analyse, at_once
from analysis_lib.report.conclusion import conclusion
from analysis_lib.report.pages import index_page, report_page
from analysis_lib.report.portraits import Portraits
from analysis_lib.report.validation.section import sections
from analysis_lib.report.validation.verdict import verdict_sentences
from analysis_lib.settings.dataset import Choose
from benchmarks.planted import paths

from studies import checked, write_study

QUICK = {"draws": 19, "resamples": 5}
TYPES = np.arange(90) % 3


def validated(folder, frame, **keys):
    study = write_study(folder, frame, **({"kind": "table", "validation": QUICK} | keys))
    findings = analyse(at_once, given := checked(study))
    heading = dict.fromkeys(("title", "dataset", "description"), "")
    blank = Portraits([[]] * findings.chosen.k, [])
    page = report_page(
        [*conclusion(findings, blank, Choose()), *sections(findings, given.settings)], heading
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    assert not re.search(r"\b(nan|None)\b", page[page.index("<main>") : page.index("</main>")])
    return findings


def mixed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(8 * np.eye(3)[TYPES] + random.normal(size=(90, 3)), columns=list("xyz"))
    frame["answer"], frame["constant"] = np.array(list("abc"))[TYPES], 1
    frame["aside"], frame["weight"] = random.choice(list("uv"), 90), random.uniform(0.5, 2, 90)
    frame.loc[:3, "x"], frame.loc[4, "answer"], frame.loc[6, "weight"] = np.nan, None, 0
    return frame


def test_a_mixed_table_with_gaps_and_supplementary_columns(tmp_path):
    keys = {"columns": {"from": "x", "to": "constant"}, "supplementary": ["aside"]}
    keys |= {"distances": {"axes": "euclidean", "gower": "gower"}, "weights": "weight"}
    keys["validation"] = QUICK | {"nulls": ["uniform"], "sample": 70}
    found = validated(tmp_path, mixed(), **keys)
    assert (found.verdict.name, found.chosen.k) == ("distinct", 3)
    assert (found.evidence.deciding, found.evidence.size) == (["unimodal"], 70)


def test_given_centres_and_a_single_solution(tmp_path):
    kmeans = {"method": "kmeans", "centres": [[0, 0], [8, 0], [0, 8]], "min_size": 5}
    found = validated(tmp_path, mixed(), columns=["y", "z"], algorithms=[kmeans], k=2)
    assert (found.verdict.name, found.chosen.k) == ("distinct", 3)
    assert np.nanmin(found.stability.reclassified) == np.nanmin(found.consistency) == 1


@pytest.mark.parametrize("link", [0, 3])
def test_a_count_table_is_distinct_only_if_its_rows_fall_into_types(tmp_path, link):
    means = 20 * (1 + link * (TYPES[:15, None] == TYPES[:6]))
    frame = pd.DataFrame(np.random.default_rng(1).poisson(means), columns=list("abcdef"))
    found = validated(tmp_path, frame, kind="contingency", columns=list("abcdef"))
    assert (found.verdict.name == "distinct") == bool(link)


def test_three_rows_are_too_few_to_be_distinct(tmp_path):
    found = validated(tmp_path, pd.DataFrame({"x": [0, 1, 9], "y": [2, 1, 7]}), columns=["x", "y"])
    assert found.verdict.name != "distinct"


def test_a_pair_of_outliers_is_no_cluster_and_is_warned_of_everywhere_if_asked_for(tmp_path):
    frame = pd.DataFrame({"x": np.r_[0:1:15j, 20:21:15j, 27, 27.1]})
    assert validated(tmp_path, frame, columns=["x"], k=[2, 3]).chosen.k == 2
    results = al.run(frame, kind="table", columns=["x"], k=3, validation=QUICK)
    results.save(tmp_path / "saved")
    assert any(each.startswith("Cluster 3 is tiny") for each in results.summary["warnings"])
    assert "Cluster 3 is tiny" in repr(results)
    assert "Cluster 3 is tiny" in index_page([results.summary], "", 1)
    page = (tmp_path / "saved/report.html").read_text(encoding="utf-8")
    assert page.count("Cluster 3 is tiny") == 2  # the conclusion and the methods


def test_the_claim_counts_unstable_clusters_whatever_their_mean(tmp_path):
    found = validated(tmp_path, mixed(), columns=["y", "z"], k=3)
    shaky = replace(found.stability, jaccards=np.array([[1, 1, 0.4]]))
    claim = verdict_sentences(replace(found, stability=shaky, evidence=None))[0]
    assert "1 of the 3 clusters is unstable" in claim
    assert "are stable" not in claim


def test_ragged_channels_with_gaps():
    random = np.random.default_rng(2)
    work = paths(random, 90, 3)
    work = work.codes[work.cases.of_row].astype(object)
    family = (np.arange(36) > random.integers(15, 20, (90, 1))).astype(int).astype(object)
    work[::4, 33:], family[::4, 33:], family[::7, 5] = None, None, None
    data = al.Sequences.from_channels({"work": work, "family": family})
    found = al.validate(data, k=[2, 3, 4], **QUICK)
    assert (found.verdict, found.k) == ("distinct", 3)
