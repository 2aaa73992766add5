"""What the config accepts, and what it says of the rest."""

import json

import jsonschema
import pytest
import yaml

from analysis_lib.settings.study import Study

from studies import ROOT, careers, checked, problems_of, typologia, write_study

FAULTY = """\
datasets:
  data:
    kind: sequences
    path: data.csv
    weights: weight
    columns: {from: m1, to: m24}
    states: [employment, FE, HE, joblessness, school, training]
    covariates: [sexe]
    algoritms: [ward]
    k: {from: 1, to: 4}
    distances:
      own:
        indle: 1
        substitution: [[0,1,1,1,1,1],[2,0,1,1,1,1],[1,1,0,1,1,1],[1,1,1,0,1,1],[1,1,1,1,0,1],
                       [1,1,1,1,1,0]]
"""


def test_all_problems_are_told_at_once_with_place_cause_and_fix(tmp_path):
    frame = careers().astype({"m3": str})
    frame.loc[4, "weight"], frame.loc[7, "m3"] = -1, "scool"
    write_study(tmp_path, frame).write_text(FAULTY)
    said = typologia("run", cwd=tmp_path, status=2)
    for expected in [
        "has 7 problems",
        "line 5: datasets.data.weights\n  The weight is -1 in row 6.",
        'line 7: datasets.data.states\n  Row 9, column "m3" holds "scool"',
        'Did you mean "school"?',
        'line 8: datasets.data.covariates\n  data.csv has no column "sexe". Did you mean "sex"?',
        'line 9: datasets.data.algoritms\n  There is no key "algoritms" here. Did you mean',
        "line 10: datasets.data.k.from",
        'line 13: datasets.data.distances.own.indle\n  There is no key "indle" here',
        "line 14: datasets.data.distances.own.substitution\n  The cost matrix is not symmetric",
    ]:
        assert expected in said
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"kind": "sequence"}, 'Did you mean "sequences"?'),
        ({"path": "nowhere.csv"}, "nowhere.csv cannot be read"),
        (
            {"algorithms": ["wrad"]},
            'algorithms[1]\n  There is no method "wrad". Did you mean "ward"',
        ),
        ({"algorithms": [{"method": "flexible", "beta": 2}]}, "less than 1"),
        ({"algorithms": [{"method": "given", "column": "team"}]}, 'no column "team"'),
        ({"distances": {"d": {"substitution": "trates"}}}, 'Did you mean "trate"?'),
        ({"distances": {"d": {"indel": [1, 2]}}}, "2 indel costs for 6 states"),
        ({"distances": {"d": {"sweep": {"indel": [1, -1]}}}}, "must be above 0"),
        ({"k": "many"}, "a whole number"),
        ({"k": {"from": 5, "to": 3}}, "Swap them"),
        ({"choose": {"k": 9}}, "No solution has 9 clusters"),
        ({"choose": {"algorithm": "diana"}}, "not among the algorithms tried"),
        ({"choose": {"k": 3, "names": ["a", "b"]}}, "2 names for 3 clusters"),
        ({"weight_type": "frequency"}, "a frequency is a whole number"),
        ({"id": "sex"}, "have the same id"),
        ({"columns": {"from": "m9", "to": "m2"}}, "Swap from and to"),
    ],
)
def test_one_fault_is_one_problem(tmp_path, keys, expected):
    said = problems_of(write_study(tmp_path, **keys))
    assert expected in said
    assert "has 1 problem;" in said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "datasets\n  This key is needed"),
        ("title: a\ntitle: b\n", "given again on line 2"),
        ("datasets:\n\tdata: 1\n", "not tabs"),
        ("datasets: {../up: {kind: sequences, path: x, columns: [a]}}", "name becomes that of"),
        ("a: &a [*a]", "aliases"),
    ],
)
def test_faulty_yaml_is_explained(tmp_path, text, expected):
    (tmp_path / "study.yaml").write_text(text)
    assert expected in problems_of(tmp_path / "study.yaml")


def test_states_keep_their_spelling(tmp_path):
    (tmp_path / "data.csv").write_text("a,b\nyes,no\non,01\nNA,1.0\n")
    (tmp_path / "study.yaml").write_text(
        "datasets: {data: {kind: sequences, path: data.csv, columns: [a, b],\n"
        "  states: [yes, no, on, 01, NA, 1], distances: {d: {indel: 1e-3}}}}"
    )
    found = checked(tmp_path / "study.yaml")
    assert found.settings.states == ["yes", "no", "on", "01", "NA", "1"]
    assert next(iter(found.sweep.distances.values())).options == {"indel": 0.001}
    assert found.sweep.ks == [2, 3]


def test_a_sweep_is_every_combination(tmp_path):
    sweep = {"indel": [0.5, 1], "substitution": ["trate", 2]}
    algorithms = ["ward", {"method": "ward", "squared": True}]
    study = write_study(tmp_path, distances={"d": {"sweep": sweep}}, algorithms=algorithms)
    assert set(checked(study).sweep.distances) == {
        f"d substitution={substitution} indel={indel}"
        for indel in sweep["indel"]
        for substitution in sweep["substitution"]
    }
    assert list(checked(study).sweep.algorithms) == ["ward", "ward squared=true"]


def test_the_schema_accepts_the_examples_and_refuses_a_misspelling():
    schema = json.loads(json.dumps(Study.model_json_schema()))
    for path in (ROOT / "config").rglob("*.yaml"):
        study = yaml.safe_load(path.read_text(encoding="utf-8"))
        jsonschema.validate(study, schema)
        next(iter(study["datasets"].values()))["wieghts"] = "w"
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(study, schema)


def test_names_add_their_number_to_the_default_ks(tmp_path):
    study = write_study(tmp_path, k=None, choose={"names": list("abcdefghijkl")})
    assert checked(study).sweep.ks == [*range(2, 11), 12]
