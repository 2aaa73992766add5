"""Filling in the states of dropouts and gaps."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.data.sequences.unobserved import completed
from analysis_lib.data.simulated.careers import CAREER_STATES, simulate_careers

from reference import assert_close

RULES = {"gaps": "unobserved", "right": "unobserved"}


def frame_of(*rows):
    return pd.DataFrame([[None if x == "_" else x for x in row] for row in rows])


def texts(sequences):
    letters = np.array([*sequences.alphabet, ""])
    return ["".join(row) for row in letters[sequences.codes[sequences.cases.of_row]]]


def filled(rows, weights=None, **rules):
    return texts(al.Sequences.from_wide(frame_of(*rows), weights, missing=RULES | rules))


def panel(rows=900, width=20, seed=0):
    """Everyone starts in A, then leaves for B or C; 30% drop out, and there are gaps."""
    random, time = np.random.default_rng(seed), np.arange(width)
    later = random.choice([*"BC"], (rows, 1), p=[0.7, 0.3])
    whole = np.where(time < random.integers(8, 14, (rows, 1)), "A", later)
    ends = np.where(random.random((rows, 1)) < 0.3, random.integers(1, width, (rows, 1)), width)
    gaps = (random.random(whole.shape) < 0.05) & (time > 0)
    return whole, np.where((time >= ends) | gaps, "_", whole)


def test_a_short_gap_takes_the_nearer_state():
    rows = ["A__B" + "B" * 16, "A_B" + "B" * 17, "C" * 20]
    assert filled(rows) == ["AA" + "B" * 18, "AA" + "B" * 18, "C" * 20]


def test_a_dropout_goes_on_as_the_case_with_its_past():
    rows = ["AAAABBBB", "CCCCBBAA", "AA______", "CCCCB___", "A_____BB", "___CBBAA"]
    first, second = rows[:2]
    assert filled(rows, left="unobserved") == [first, second, first, second, first, second]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({}, "*AABB"),
        ({"gaps": "keep"}, "*A*BB"),
        ({"right": "delete"}, "*AAB"),
        ({"right": "keep"}, "*AAB*"),
        ({"left": "unobserved"}, "AAABB"),
        ({"left": "delete"}, "AABBB"),
    ],
)
def test_each_rule_concerns_its_own_cells(rules, expected):
    assert filled(["_A_B_", "AAABB"], **rules)[0] == expected


def test_python_keeps_traminers_reading_by_default():
    assert texts(al.Sequences.from_wide(frame_of("A_B_", "AABB"))) == ["A*B", "AABB"]


def test_time_that_nobody_reached_is_not_invented():
    assert filled(["AAB__", "AA___"]) == ["AAB", "AAB"]


def test_a_panel_without_a_complete_case_is_filled_period_by_period():
    rows = ["AABB____", "__BBCC__", "____CCDD", "XXYY____", "__YYZZ__", "____ZZWW"]
    result = filled(rows, left="unobserved")
    assert (result[0], result[3]) == ("AABBCCDD", "XXYYZZWW")
    assert all(len(row) == 8 and "*" not in row for row in result)


def test_channels_are_filled_together():
    work, home = frame_of("AABB", "AA__", "CCCC"), frame_of("XYYY", "XY__", "XXXX")
    both = al.Sequences.from_channels({"work": work, "home": home})
    result, imputed = completed(both, RULES)
    assert texts(result)[1] == "A+XA+YB+YB+Y"
    assert imputed.observed.tolist() == [1, 0.5, 1]


def test_observed_states_stay_and_dropouts_take_each_path_as_often_as_others():
    gaps = []
    for seed in range(5):
        whole, seen = panel(seed=seed)
        result = np.array([[*row] for row in filled(seen)])
        assert (result == seen)[seen != "_"].all()
        assert set(result.ravel()) == {*"ABC"}
        early = (seen[:, 8:] == "_").all(axis=1)
        gaps.append((result[early, -1] == "C").mean() - (whole[~early, -1] == "C").mean())
    assert np.abs(gaps).max() < 0.1  # the likeliest path would give -0.3


def test_row_order_pooling_and_the_scale_of_weights_change_nothing():
    seen, random = panel(300)[1], np.random.default_rng(1)
    counts = random.integers(1, 4, len(seen))
    rows = random.permutation(np.arange(len(seen)).repeat(counts))
    expected = np.array(filled(seen, counts))
    assert filled(seen[rows]) == expected[rows].tolist()
    assert filled(seen, counts * 0.37) == expected.tolist()


def test_a_case_without_weight_is_no_donor():
    assert filled(["AABB", "AACC", "AA__"], [0, 1, 1])[2] == "AACC"


def study(rows, **keys):
    frame = frame_of(*rows).add_prefix("t")
    keys = {"kind": "sequences", "columns": list(frame), "validation": False, "k": 2} | keys
    return al.run(frame, **keys)


TWO_TYPES = ["AAAAABBBBB"] * 6 + ["CCCCCBBAAA"] * 4 + ["CCCCBBBAAA", "AAAABBBBBB"]
EARLY = ["AA________"] * 5 + ["CC________"] * 3


def test_dropouts_make_no_cluster_of_their_own_unless_they_really_end():
    results = study(TWO_TYPES + EARLY)
    expected = [1 + (row[0] == "C") for row in TWO_TYPES + EARLY]
    assert results.memberships["cluster"].tolist() == expected
    assert results.memberships["share_observed"].tolist() == [1] * 12 + [0.2] * 8
    table = results.table("unobserved")
    assert_close(table["dropped out"], [5 / 12, 3 / 8, 8 / 20])
    assert_close(table["time filled in"], [4 / 12, 2.4 / 8, 6.4 / 20])
    ended = study(TWO_TYPES + EARLY, missing={"right": "delete"}, k=3).memberships["cluster"]
    assert set(ended[12:]).isdisjoint(ended[:12])


def test_late_entrants_make_no_cluster_of_their_own():
    late = ["________BB"] * 5 + ["________AA"] * 3
    expected = [1 + (row[-1] == "A") for row in TWO_TYPES + late]
    assert study(TWO_TYPES + late).memberships["cluster"].tolist() == expected
    kept = study(TWO_TYPES + late, missing={"gaps": "keep"}, k=3).memberships["cluster"]
    assert set(kept[12:]).isdisjoint(kept[:12])


def test_a_medoid_is_a_case_that_was_observed_if_any_is():
    clusters = study(EARLY + TWO_TYPES).summary["clusters"]
    assert all(each["medoid_row"] > len(EARLY) for each in clusters)


def test_strings_really_end():
    frame = pd.DataFrame({"path": [row.strip("_") for row in TWO_TYPES + EARLY]})
    keys = {"kind": "sequences", "columns": "path", "validation": False, "k": 3}
    clusters = al.run(frame, layout="strings", separator="", **keys).memberships["cluster"]
    assert set(clusters[12:]).isdisjoint(clusters[:12])


def test_cases_seen_too_briefly_are_left_out_in_their_place():
    results = study([*EARLY, "AAAAA_____", *TWO_TYPES], missing={"least_observed": 0.5})
    found = results.memberships
    assert found["cluster"].isna().tolist() == [True] * 8 + [False] * 13
    assert set(found["note"][:8]) == {"observed for less than 50% of the time"}
    new = results.assign(frame_of("AA________", "AAAAA_____").add_prefix("t"))
    assert new["cluster"].isna().tolist() == [True, False]


@pytest.mark.parametrize("method", ["om", "hamming", "chi2"])
def test_new_cases_are_compared_on_the_time_observed(method):
    results = study(TWO_TYPES + EARLY, distances={"d": {"method": method}}, k=2)
    new = frame_of("CC________", "A_AAAB____", "CCCCCBBAAA", "A______BBB").add_prefix("t")
    found = results.assign(new)
    assert found["cluster"].tolist() == [2, 1, 2, 1]
    assert_close(found["distance"], [0, 0, 0, 0], absolute=1e-6)
    assert found["note"].str.contains("time observed").tolist() == [True, True, False, True]
    assert found["closeness_1"][0] < 1
    pd.testing.assert_frame_equal(results.assign(new[1:2]).iloc[:, 1:], found[1:2].iloc[:, 1:])


def test_channels_in_a_study_lose_their_missing_state(tmp_path):
    rows = [row + row.translate(str.maketrans("ABC", "XYX")) for row in TWO_TYPES + EARLY]
    frame = frame_of(*rows).add_prefix("t")
    channels = {"work": {"columns": list(frame)[:10]}, "home": {"columns": list(frame)[10:]}}
    results = al.run(frame, kind="sequences", channels=channels, k=2, validation=False)
    expected = [1 + (row[0] == "C") for row in rows]
    assert results.memberships["cluster"].tolist() == expected
    assert results.assign(frame[::-1][:4])["cluster"].tolist() == expected[::-1][:4]
    results.save(tmp_path)
    assert "*" not in (tmp_path / "typology.json").read_text(encoding="utf-8")


def test_the_order_in_which_states_are_listed_moves_no_case():
    states = simulate_careers(150, months=12).loc[:, "m1":].astype(object)
    states.iloc[::3, 5:] = None

    def outcome(alphabet):
        found = al.Sequences.from_wide(states, None, alphabet, missing={"right": "unobserved"})
        filled = np.array(found.alphabet)[found.codes[found.cases.of_row]]
        return filled.tolist(), list(al.pam(al.sequence_distances(found), 6).labels)

    assert outcome(CAREER_STATES[::-1]) == outcome(CAREER_STATES)
