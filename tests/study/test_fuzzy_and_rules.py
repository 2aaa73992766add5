"""Fuzzy clusters, rules and the typing tool in whole studies."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.data.simulated.careers import CAREER_STATES
from analysis_lib.data.simulated.tables import simulate_shoppers

from reference import assert_close
from studies import careers, run_study, typologia, write_study

CAREERS = {"kind": "sequences", "columns": {"from": "m1", "to": "m24"}, "weights": "weight"}
SHOPPERS = {"kind": "table", "columns": {"from": "weekly_spend", "to": "reads_labels"}}


def run(frame, keys, **more):
    return al.run(frame, **{"k": [4], "validation": False} | keys | more)


def test_the_second_cluster_is_the_nearest_of_the_others():
    frame = pd.DataFrame({"x": [0, 1, 2, 9, 10, 11, 12, 20, 21]})
    for algorithm in ("kmeans", "pam", "average", "fuzzy", "rules"):
        found = run(
            frame, {"kind": "table", "columns": ["x"]}, k=[3], algorithms=[algorithm]
        ).memberships
        low, middle, high = found.cluster[[0, 3, 8]]
        assert found.second_cluster.tolist() == [middle] * 3 + [low] * 2 + [high] * 2 + [middle] * 2


def test_a_fuzzy_study_gives_the_librarys_memberships_and_describes_by_them():
    frame = careers()
    results = run(
        frame, CAREERS, algorithms=[{"method": "fuzzy", "noise": True}], typing_tool=False
    )
    states = frame.loc[:, "m1":"m24"]
    fit = al.fuzzy(
        al.sequence_distances(al.Sequences.from_wide(states, frame.weight)), 4, noise=True
    )
    shares = results.memberships.filter(like="probability")
    assert_close(shares.iloc[:, :4], fit.memberships, absolute=1e-9)
    assert_close(shares.sum(axis=1), np.ones(len(frame)))
    masses, state = fit.memberships.mul(frame.weight, axis=0), states.m24[0]
    expected = (states == state).sum(axis=1) @ masses / masses.sum()
    assert_close(results.table("fuzzy-mean-times")[state], expected)
    assert results.typing_tool is None


@pytest.mark.parametrize(
    ("make", "keys", "centre"),
    [(careers, CAREERS, "medoid"), (simulate_shoppers, SHOPPERS, "mean")],
)
def test_new_cases_get_the_memberships_that_the_study_would_give(make, keys, centre):
    frame, algorithm = make(120), {"method": "fuzzy", "centre": centre, "noise": True}
    results = run(frame, keys, algorithms=[algorithm], typing_tool=False)
    own, given = (
        x.filter(regex=r"^cluster$|probability_\d")
        for x in (results.memberships, results.assign(frame))
    )
    assert_close(given.to_numpy(float), own.to_numpy(float), absolute=1e-8)


def test_rules_are_written_in_the_studys_words_and_assign_applies_them():
    frame, labels = careers(), {state: f"the {state}" for state in CAREER_STATES}
    keys = {"states": labels, "time": {"start": "2001-01"}, "typing_tool": False}
    algorithm = {"method": "rules", "properties": ["duration"]}
    results = run(frame, CAREERS, algorithms=[algorithm], k=[2], **keys)
    found = results.memberships
    name = next(x for x in found.cluster_name if x.startswith("over"))
    months, state = name.removeprefix("over ").split(" months in the ")
    is_over = (frame.loc[:, "m1":"m24"] == state).sum(axis=1) > int(months)
    assert (found.cluster_name == name).equals(is_over)
    assert results.assign(frame).cluster.equals(found.cluster)


def test_a_rule_on_a_transformed_column_says_so():
    frame = pd.DataFrame({"income": [1, 2, 3, 1000, 2000]})
    keys = {"kind": "table", "columns": ["income"], "transform": {"income": "log"}}
    definitions = run(frame, keys, algorithms=["rules"], k=[2]).table("rules").definition
    assert definitions.tolist() == ["log(income) is at most 4", "log(income) is over 4"]


def test_rules_found_on_a_sample_place_every_case():
    frame = simulate_shoppers(600)
    results = run(frame, SHOPPERS, algorithms=[{"method": "rules", "size": 100}])
    assert results.assign(frame).cluster.equals(results.memberships.cluster)


def test_the_short_typology_needs_only_its_columns_and_keeps_the_sizes():
    frame = simulate_shoppers(1500)
    results = run(frame, SHOPPERS, k=[6], algorithms=["kmeans"], typing_tool=3)
    given = results.typing_tool.assign(frame[results.typing_tool.stored.provenance["questions"]])
    gaps = given.cluster.value_counts() - results.memberships.cluster.value_counts()
    assert gaps.abs().max() <= 15
    assert given.atypical.mean() <= 0.01


def test_a_tool_for_sequences_takes_them_whole_or_as_answers():
    frame, labels = careers(), {state: f"the {state}" for state in CAREER_STATES}
    state = frame.m24[0]
    questions = {"state at m7": frame.m7.map(labels)}
    questions[f"time in {state}"] = (frame.loc[:, "m1":"m24"] == state).sum(axis=1)
    tool = run(frame, CAREERS, states=labels, typing_tool=[*questions]).typing_tool
    whole = tool.assign(frame).drop(columns="id")
    assert whole.cluster.nunique() == 4
    pd.testing.assert_frame_equal(tool.assign(pd.DataFrame(questions)).drop(columns="id"), whole)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"typing_tool": ["state at m77"]}, 'Did you mean "state at m7"'),
        ({"typing_tool": -1}, "typing_tool"),
        ({"algorithms": [{"method": "rules", "properties": ["spells"]}]}, "spell_start"),
        ({"algorithms": [{"method": "fuzzy", "fuzziness": 1}]}, "fuzziness"),
    ],
)
def test_slips_are_named(keys, message):
    with pytest.raises(ValueError, match=message):
        run(careers(), CAREERS, **keys)


@pytest.mark.workflow
def test_the_command_stores_them_all_and_withdraws_a_tool_that_is_no_longer_wanted(tmp_path):
    keys = {"algorithms": ["fuzzy", "rules"], "choose": {"algorithm": "rules", "k": 3}}
    results = run_study(write_study(tmp_path, typing_tool=2, **keys))
    assert results.table("rules").definition.tolist() == results.table("clusters").name.tolist()
    assert "Asking 2 questions" in results.report
    typologia(
        "assign",
        results.folder / "typing-tool.json",
        "data.csv",
        "--output",
        "new.csv",
        cwd=tmp_path,
    )
    given = pd.read_csv(tmp_path / "new.csv").cluster
    sizes = np.bincount(given - 1, careers().weight) / careers().weight.sum()
    assert_close(sizes, results.table("typing-confusion")["size by the tool"])
    run_study(write_study(tmp_path, typing_tool=False, **keys))
    assert not (results.folder / "typing-tool.json").exists()


def test_unobserved_time_is_shared_out_as_the_observed_time_is():
    frame = careers()
    keys = {"missing": {"right": "unobserved"}, "typing_tool": ["time in employment"]}
    tool = run(frame, CAREERS, k=[2], **keys).typing_tool
    new = pd.DataFrame([["employment"] * 24] * 2, columns=frame.loc[:, "m1":"m24"].columns)
    new.iloc[1, 6:] = None
    given = tool.assign(new)
    assert given.distance[0] == given.distance[1]
    assert given.note.tolist() == ["", "compared on the time observed"]
