"""YAML as people type it."""

import random
import re

import pytest

from analysis_lib.settings.problems import Problems, StudyError
from analysis_lib.settings.study import parse_study
from analysis_lib.study.yaml_file import read_yaml

SHARED = """\
title: Careers
datasets:
  first: &common
    kind: sequences
    path: data.csv
    columns: {from: m1, to: m3}
    states: {A: {label: At work}, B: Idle}
    distances: &distances
      om: {method: om, indel: 1.5, substitution: [[0, 1], [1, 0]]}
      rates: {substitution: trate, sweep: {indel: [0.5, 1]}}
    algorithms: [ward, {method: flexible, beta: -0.25}]
    k: {from: 2, to: 4}
  second:
    <<: *common
    path: other.csv
    choose: {k: 3, names: [a, b, c]}
  third: {kind: sequences, path: x.csv, columns: [a, b], distances: *distances}
  shops:
    kind: table
    path: shops.csv
    columns: [x, y]
    factorial: {method: pca, axes: 2}
"""
SLIPS = [
    *"[]{}:,-&*!|>'\"%@#?\t\n\\\x07é",
    *["", "~", "[]", "{}", "<<", "*common", "*distances", "[[1]]", "{a: b}", "{[a]: b}", "0", "-1"],
    *["1e999", "yes", "true", "kind", "method", "om", "sequences", "table", "path", "distances"],
    *["colums", "algoritms", "sweep", '"\\ud800"', '"\\UFFFFFFFF"', "\n---\n", "!!python/name:x"],
]


def study_of(tmp_path, text):
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    problems = Problems("study.yaml")
    study = parse_study(read_yaml(tmp_path / "study.yaml", problems), problems)
    problems.raise_any()
    assert study is not None
    return study


def test_aliases_and_merged_keys_are_spelt_out(tmp_path):
    first, second, third, _ = study_of(tmp_path, SHARED).datasets.values()
    assert (second.path, second.k, second.choose.k) == ("other.csv", first.k, 3)
    assert first.distance_variants() == second.distance_variants() == third.distance_variants()


@pytest.mark.parametrize("fault", ["indel: much", "indle: 1", "indle: much"])
def test_a_fault_in_an_alias_is_placed_at_each_use(tmp_path, fault):
    with pytest.raises(StudyError) as refusal:
        study_of(tmp_path, SHARED.replace("indel: 1.5", fault))
    for name in ("first", "second", "third"):
        assert f"line 9: datasets.{name}.distances.om.ind" in str(refusal.value)


def test_names_that_look_like_numbers_keep_their_spelling(tmp_path):
    text = SHARED.replace("[a, b]", "[2020.10, 1e3, 01, 1_000, 2020-01-01, 12:30]")
    columns = study_of(tmp_path, text).datasets["third"].columns
    assert columns == ["2020.10", "1e3", "01", "1_000", "2020-01-01", "12:30"]


@pytest.mark.parametrize(
    "typed", [r"C:\new\table.csv", r'"C:\new\table.csv"', r"'C:\new\table.csv'"]
)
def test_a_windows_path_keeps_its_backslashes(tmp_path, typed):
    study = study_of(tmp_path, SHARED.replace("shops.csv", typed))
    assert study.datasets["shops"].path == r"C:\new\table.csv"


def test_tabs_after_text_and_pasted_spaces_are_spaces(tmp_path):
    typed = SHARED.replace("kind: table", "kind:\ttable\t# note").replace("\n  ", "\t\n\u00a0 ")
    assert study_of(tmp_path, typed) == study_of(tmp_path, SHARED)


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)),
        "a0: &a0 {x: 1}\n"
        + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(12)),
        "a: &a {<<: *a}",
        "a: " + "[" * 40 + "]" * 40,
        "a: " + "[" * 100_000,
        "".join(" " * n + "a:\n" for n in range(1500)),
    ],
    ids=["aliases", "merges", "itself", "deep", "brackets", "indented"],
)
def test_a_config_that_would_never_end_is_refused(tmp_path, text):
    with pytest.raises(StudyError, match="levels deep"):
        study_of(tmp_path, text)


def mutated(draw):
    words = re.findall(r"[\w.*&<-]+|\s+|.", SHARED)
    places = [place for place, word in enumerate(words) if len(word.strip()) > 1]
    for _ in range(draw.randint(1, 3)):
        place = draw.choice(places) if draw.random() < 0.8 else draw.randrange(len(words))
        words[place] = draw.choice(SLIPS) if draw.random() < 0.6 else words[draw.choice(places)]
    return "".join(words)


def test_any_slip_gives_a_study_or_a_message(tmp_path):
    draw, refused = random.Random(1), 0
    for _ in range(300):
        try:
            study_of(tmp_path, mutated(draw))
        except StudyError as refusal:
            assert str(refusal).encode().startswith(b"study.yaml")
            refused += 1
    assert 100 < refused < 300
