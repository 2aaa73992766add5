"""Clusters by rules against R, and their definitions against the clusters."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.data.features import Vocabulary, feature_table, features_of

from reference import (
    assert_close,
    by_first_appearance,
    distances_of,
    each_case,
    read_data,
    sequences_of,
)

OURS = {"spell.dur": "spell_length", "spell.age": "spell_start"}


@each_case("sequences/extensions", "seqpropclust/.*|wcPropertyClustering")
def test_the_clusters_are_rs(case):
    params, expected, distances = case["params"], case["expected"], distances_of(case)
    properties = [OURS.get(name, name) for name in params["properties"]]
    is_table = case["id"].startswith("wc")
    data = read_data(case["data"]["file"])[properties] if is_table else sequences_of(case["data"])
    options = {"min_share": params["min.size"], "max_depth": params["max.depth"]}
    fits = al.rules(distances, data, params["k"], properties=properties, **options)
    assert [by_first_appearance(fit.labels) for fit in fits] == expected["labels"]
    assert_close(fits[0].r2, expected["nodes"][0]["split"]["R2"], rel=1e-9)


def spelt(*words):
    cells = [[None if letter == "." else letter for letter in word] for word in words]
    return al.Sequences.from_wide(np.array(cells))


def test_the_properties_of_sequences():
    sequences = spelt("ABBAA", "BBB..")
    features = features_of(sequences, ["duration", "state", "spell_length", "spell_start"])
    found = feature_table(sequences, features, np.arange(2), np.ones(2)).to_frame()
    assert found["time in A"].tolist() == [3, 0]
    assert found["length of spell 2 in A"].tolist() == [2, 0]
    assert_close(found["time before spell 2 in A"], [3, np.nan])
    assert found["time before spell 1 in B"].tolist() == [1, 0]
    assert found["state at 3"].cat.codes.tolist() == [0, -1]


def test_definitions_of_sequences_are_plain_words():
    sequences = spelt(*["AAAAAA"] * 4, *["AAABBB"] * 3, *["BBBBBB"] * 2)
    fit = al.rules(al.sequence_distances(sequences, "hamming"), sequences, 3)
    assert fit.rules.definitions(Vocabulary({"A": "school"}, None, "{:g} months".format)) == [
        "over 4 months in school",
        "1 to 4 months in school",
        "never in school",
    ]
    assert fit.assign(spelt("CCCCCC", "BAAAAA", "AABB..")).tolist() == [2, 0, 1]


def test_channels_are_asked_about_one_by_one():
    work, home = [[*"EEE"], [*"UUU"]] * 2, [[*"SSM"]] * 2 + [[*"SSS"]] * 2
    sequences = al.Sequences.from_channels({"work": np.array(work), "home": np.array(home)})
    fit = al.rules(al.sequence_distances(sequences, "hamming"), sequences, 2, properties=["state"])
    assert sorted(fit.definitions) == ["in E (work) at 0", "in U (work) at 0"]
    assert len(set(zip(fit.labels, [0, 1, 0, 1], strict=True))) == 2


def by_groups(groups, weights=None):
    return al.Distances.from_matrix(np.not_equal.outer(groups, groups) * 1.0, weights)


def test_a_threshold_is_round_and_missing_values_are_spoken_of():
    frame = pd.DataFrame({"income": [1213.5, 1730.2, None, 2411.0, 3020.7]})
    fit = al.rules(by_groups([0, 0, 0, 1, 1]), frame, 2)
    assert fit.definitions == ["income is at most 2,000 or missing", "income is over 2,000"]
    assert fit.assign(pd.DataFrame({"income": [2000, 2000.5, None]})).tolist() == [0, 1, 0]


def test_answers_and_what_was_never_seen():
    scale = pd.Categorical([*"abcdeea"], [*"abcde"], ordered=True)
    frame = pd.DataFrame({"scale": scale, "town": [*"xyxyzyx"]})
    fit = al.rules(by_groups([0, 0, 0, 1, 1, 1, 0]), frame, 2)
    assert fit.definitions == ["scale is a to c", "scale is d or e"]
    assert fit.assign(pd.DataFrame({"scale": ["e", "new", None]})).tolist() == [1, 0, 0]


def mixed(n=150):
    random = np.random.default_rng(4)
    frame = pd.DataFrame(random.integers(6, size=(n, 3)) * 1.0, columns=[*"abc"])
    frame = frame.assign(d=random.choice([*"wxyz"], n), e=random.choice([*"pq"], n))
    return frame.mask(random.random(frame.shape) < [0.2, 0, 0.1, 0.2, 0]), np.arange(n) % 4


def fitted(frame, weights, k=9):
    return al.rules(al.table_distances(frame, "gower", weights), frame, k)


def test_any_case_meets_exactly_one_definition_and_these_are_the_clusters_that_were_grown():
    frame, weights = mixed()
    fit, table = fitted(frame, weights, 14), al.Table.from_frame(mixed(2000)[0])
    met = [np.all([each.holds(table) for each in rule], axis=0) for rule in fit.rules.conditions]
    assert (np.sum(met, axis=0) == 1).all()
    assert_close(fit.r2, al.quality(al.table_distances(frame, "gower", weights), fit.labels)["R2"])


def test_what_always_holds():
    frame, counts = mixed()
    fit, order = fitted(frame, counts), np.random.default_rng(1).permutation(len(frame))
    copies = fitted(frame.loc[frame.index.repeat(counts)].reset_index(drop=True), None)
    shuffled = fitted(frame.iloc[order, ::-1], counts[order] * 0.137)
    assert fit.definitions == copies.definitions == shuffled.definitions
    assert shuffled.labels.sort_index().equals(fit.labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": 2}, "only 2 of the 3 clusters"),
        ({"properties": ["durations"]}, 'Did you mean "duration"'),
        ({"min_share": 0.5}, "min_share"),
    ],
)
def test_what_cannot_be_done_is_said(options, message):
    sequences = spelt("AAA", "AAB", "BBB")
    with pytest.raises(al.InputError, match=message):
        al.rules(al.sequence_distances(sequences), sequences, 3, **options)
