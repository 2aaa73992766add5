"""The command, plain Snakemake, a module and Python take one way, and give one result."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

import analysis_lib as al

from planted import planted_points
from studies import BIN, NO_REPORT, ROOT, Results, careers, typologia, write_config, write_study

QUICK = {"k": [2, 3, 4], "validation": {"draws": 19, "resamples": 5}}
CAREERS = {"kind": "sequences", "id": "id", "columns": {"from": "m1", "to": "m24"}}


def every_kind(seed):
    """Return a frame and its keys for each kind, with ties, gaps and whole weights."""
    random = np.random.default_rng(seed)
    people = careers(70).sample(frac=1, random_state=seed)
    people["weight"] = random.integers(500, 1500, 70)
    points, types = planted_points(60, 3, apart=4)
    survey = pd.DataFrame(points[:, :2].round(), columns=["x", "y"]).assign(
        answer=np.array(list("abc"))[types],
        aside=random.random(60),
        weight=people.weight.values[:60],
    )
    survey.loc[:2, "x"] = np.nan
    counts = random.poisson(9 + 30 * (np.arange(12)[:, None] % 3 == np.arange(5) % 3))
    places = random.normal(size=14) + 6 * (np.arange(14) % 2)
    table = {"kind": "table", "columns": ["x", "y", "answer"], "supplementary": ["aside"]}
    return {
        "sequences": (people, CAREERS | {"weights": "weight"}),
        "table": (survey, table | {"weights": "weight"}),
        "gower": (survey, table | {"distances": {"gower": "gower"}}),
        "counts": (pd.DataFrame(counts), {"kind": "contingency", "columns": list(range(5))}),
        "matrix": (pd.DataFrame(np.abs(places[:, None] - places)), {"kind": "distances"}),
    }


@pytest.mark.workflow
def test_the_command_plain_snakemake_and_python_agree_on_every_kind(tmp_path):
    (folder := tmp_path / "a b {c} é").mkdir()
    kinds, datasets = every_kind(seed=7), {}
    for name, (frame, keys) in kinds.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
        datasets[name] = keys | QUICK | {"path": f"{name}.csv"}
    study = write_config(folder, **datasets)
    typologia("run", *NO_REPORT, cwd=folder)
    flags = "--cores=1", "--configfile", study, "--config", "output=out é"
    typologia("-s", ROOT / "Snakefile", *NO_REPORT, *flags, cwd=tmp_path, program=BIN / "snakemake")
    assert not (tmp_path / "out é" / "careers").exists()
    for name, (frame, keys) in kinds.items():
        order = np.random.default_rng(1).permutation(len(frame))
        frame = frame if name == "matrix" else frame.iloc[order]
        if "weights" in keys:
            frame = frame.assign(weight=frame.weight / 7)
        python = al.run(frame, **keys, **QUICK)
        rows = python.memberships.loc[kinds[name][0].index]
        for theirs in Results(folder / "results" / name), Results(tmp_path / "out é" / name):
            assert rows.cluster.tolist() == theirs.memberships.cluster.tolist(), name
            assert rows.cluster_name.tolist() == theirs.memberships.cluster_name.tolist()
            for key in ("chosen", "verdict"):
                assert python.summary[key] == theirs.summary[key]
            for key in ("p_value", "jaccard"):
                expected = theirs.summary["validation"][key]
                assert python.summary["validation"][key] == (
                    expected and pytest.approx(expected, 1e-9)
                )
            pd.testing.assert_frame_equal(python.quality, theirs.quality, rtol=1e-9, atol=1e-12)


PARENT = """
onstart: shell("touch started")

rule all:
    input: "types/own/quality.csv"

module first:
    snakefile: {snakefile!r}
    config: {config!r}
use rule * from first as first_*

module second:
    snakefile: {snakefile!r}
    config: dict(study="study.yaml")
    prefix: "more"
use rule * from second as second_*

rule own:
    input: "types/data/summary.json", "more/results/data/summary.json"
    output: "types/{{name}}/quality.csv"
    shell: "cat {{input}} > {{output}}"
"""


@pytest.mark.workflow
def test_as_a_module_it_obeys_its_config_and_prefix_and_leaves_the_parent_alone(tmp_path):
    config = yaml.safe_load(write_study(tmp_path, k=[3], algorithms=["pam"]).read_text())
    write_study(tmp_path, k=[4], algorithms=["pam"])
    words = {"snakefile": str(ROOT / "Snakefile"), "config": config | {"output": "types"}}
    (tmp_path / "Snakefile").write_text(PARENT.format(**words))
    typologia("--cores=1", cwd=tmp_path, program=BIN / "snakemake")
    for folder, k in ("types", 3), ("more/results", 4):
        assert Results(tmp_path / folder / "data").summary["chosen"]["k"] == k
    assert (tmp_path / "started").exists() and (tmp_path / "types/own/quality.csv").exists()
    assert not (tmp_path / "results").exists()


@pytest.mark.workflow
def test_a_profile_is_not_the_study_and_snakemakes_own_report_and_lint_work(tmp_path):
    write_study(tmp_path, algorithms=["pam"])
    (tmp_path / "prof.yaml").write_text("cores: 2\n")
    assert "clusters by pam" in typologia("run", "--profile", "prof.yaml", cwd=tmp_path)
    typologia("run", "--report", "all.html", cwd=tmp_path)
    assert "report.html" in (tmp_path / "all.html").read_text(encoding="utf-8")
    said = typologia("run", "--lint", cwd=tmp_path, status=1)
    assert {line for line in said.splitlines() if line.lstrip().startswith("* ")} == {
        "    * Specify a conda environment or container for each rule.:"
    }


@pytest.mark.workflow
def test_a_schedulers_refusal_is_shown(tmp_path):
    write_study(tmp_path)
    (submit := tmp_path / "submit").write_text("#!/bin/sh\necho no such partition >&2\nexit 1\n")
    submit.chmod(0o755)
    flags = "--executor", "cluster-generic", "--cluster-generic-submit-cmd", submit, "--jobs", "2"
    said = typologia("run", *flags, "--seconds-between-status-checks=1", cwd=tmp_path, status=1)
    assert "no such partition" in said and "Error submitting" in said


@pytest.fixture(scope="module")
def shuffled():
    frame = careers(60).sample(frac=1, random_state=2).set_index("id", drop=False)
    frame.loc[frame.index[5], "m1":] = None
    return frame, al.run(frame, **CAREERS, weights=frame.weight[::-1], k=3, validation=False)


def test_memberships_and_assignments_are_on_the_frames_index(shuffled):
    frame, results = shuffled
    assert results.memberships.index.equals(frame.index)
    assert results.memberships.cluster.isna().tolist() == [row == 5 for row in range(60)]
    backwards = frame[::-1].copy()
    backwards["cluster"] = al.run(frame, **CAREERS, algorithms="pam", k=3, validation=False).assign(
        backwards
    )["cluster"]
    fitted = al.run(frame, **CAREERS, algorithms="pam", k=3, validation=False).memberships
    pd.testing.assert_series_equal(backwards.cluster[::-1], fitted.cluster)


def test_results_in_memory_are_those_that_they_save(shuffled, tmp_path):
    results = shuffled[1]
    results.save(tmp_path)
    saved = al.Results(tmp_path)
    assert saved.summary == results.summary
    assert saved.table_names == results.table_names
    pd.testing.assert_frame_equal(saved.table("closeness"), results.table("closeness"))
    assert results.figure("cluster-distributions").axes
    results.save(tmp_path)
    assert (tmp_path / "set-aside").exists()


@pytest.mark.parametrize("are_shown", [False, True])
def test_the_summary_holds_ids_only_if_they_may_be_shown(are_shown):
    frame = careers(40).assign(id=lambda x: "person-" + x.id.astype(str))
    summary = al.run(frame, **CAREERS, k=2, validation=False, show_ids=are_shown).summary
    assert ("person-" in json.dumps(summary)) == are_shown


def test_supplementary_columns_move_no_case():
    random = np.random.default_rng(0)  # few patterns of answers, and so many ties
    frame = pd.DataFrame(random.choice(["no", "yes"], (600, 7)), columns=list("cdefghi"))
    keys = {"kind": "table", "columns": list(frame), "k": [3, 5, 8], "validation": False}
    more = frame.assign(age=random.integers(18, 80, 600), area=random.choice(list("xyz"), 600))
    plain, beside = al.run(frame, **keys), al.run(more, **keys, supplementary=["age", "area"])
    pd.testing.assert_frame_equal(plain.memberships, beside.memberships, check_exact=True)
    pd.testing.assert_frame_equal(plain.quality, beside.quality, check_exact=True)


@pytest.mark.parametrize(
    ("frame", "keys", "expected"),
    [
        (careers(9), CAREERS | {"wieghts": "weight"}, 'al.run: wieghts\n.*Did you mean "weights"'),
        (careers(9), {"columns": ["m1"]}, "al.run: kind\n.*needed"),
        (3, CAREERS, "Give a DataFrame"),
    ],
)
def test_bad_input_in_python_gets_a_sentence(frame, keys, expected):
    with pytest.raises(al.InputError, match=expected):
        al.run(frame, **keys)


NEW_ALGORITHM = """
import numpy as np
import analysis_lib as al
from analysis_lib.clustering.algorithms import ALGORITHMS, Algorithm
from analysis_lib.clustering.partitions import Partitions

def slices(space, ks, *, axis: int = 0):
    ranks = space.points.coordinates[:, axis].argsort().argsort()[space.cases.of_row]
    return Partitions([space.cases.numbered(ranks * k // len(space.cases)) for k in ks])

ALGORITHMS["slices"] = Algorithm(slices, "points", "slices of one axis", "A made-up source.")
rows = np.random.default_rng(1).normal(size=(60, 2))
keys = {"kind": "table", "columns": [0, 1], "k": 3, "validation": {"draws": 19, "resamples": 5}}
results = al.run(rows, **keys, algorithms={"method": "slices", "sweep": {"axis": [0, 1]}})
assert results.assign(rows).cluster.nunique() == 3
results.save("saved")
"""


@pytest.mark.workflow
def test_a_new_algorithm_needs_only_its_function_and_its_line_in_the_registry(tmp_path):
    typologia("-c", NEW_ALGORITHM, cwd=tmp_path, program=BIN / "python")
    results = Results(tmp_path / "saved")
    assert results.quality.algorithm.tolist() == ["slices axis=0", "slices axis=1"]
    assert "The clusters come from slices of one axis, with axis" in results.report
    assert "A made-up source." in results.report
