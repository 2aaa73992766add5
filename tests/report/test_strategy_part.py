"""What the report says of Molliere's strategy."""

from types import SimpleNamespace

import numpy as np
import pytest

from analysis_lib.clustering.algorithms import ALGORITHMS
from analysis_lib.criteria.choice import choose
from analysis_lib.criteria.evaluation import evaluate
from analysis_lib.data.dataset import Dataset
from analysis_lib.report.blocks import Figure, Text, walk
from analysis_lib.report.findings import Findings
from analysis_lib.report.molliere.section import sections
from analysis_lib.study.store import load, save

from planted import planted_points, point_space


@pytest.fixture
def report(tmp_path):
    def written(rows, *methods, ks=(2, 3, 4, 5)):
        space, path = point_space(rows), tmp_path / "runs"
        save(
            path,
            [evaluate(space, ALGORITHMS[m].run(space, list(ks)), "euclidean", m) for m in methods],
        )
        runs = load(tmp_path, "runs")
        choice = choose([each for run in runs for each in run.solutions], space.cases)
        findings = Findings(
            Dataset(space.points, len(rows)),
            runs,
            choice,
            None,
            {"euclidean": SimpleNamespace(space=space)},
        )
        blocks = list(walk(sections(findings, None)))
        text = " ".join(each.text for each in blocks if isinstance(each, Text))
        return text, {each.name for each in blocks if isinstance(each, Figure)}

    return written


def test_both_routes_find_planted_classes_and_are_compared(report):
    text, figures = report(planted_points(500, 4)[0], "mclas", "dynamic_clouds")
    assert "run after run marks 4 clusters" in text and "highest at 4 clusters" in text
    assert "4 match a cluster" in text and "no evidence that clusters exist" in text
    assert {"strategy-mclas1", "strategy-lerman", "strategy-comparison"} <= figures


def test_noise_gets_no_trimmed_curve(report):
    text, figures = report(np.random.default_rng(1).random((500, 3)), "mclas1")
    assert "Not classifiable" in text and "nothing that data without clusters do not" in text
    assert not figures & {"strategy-trimmed", "strategy-lerman"}


def test_a_handful_of_rows_gets_words_instead_of_curves(report):
    text, figures = report(np.arange(6.0) ** 2, "mclas", "dynamic_clouds", ks=(2, 3))
    assert "too few different cases" in text and figures == {"strategy-comparison"}


def test_other_algorithms_get_no_section(report):
    assert report(np.arange(9.0), "ward_kmeans") == ("", set())
