"""Layouts, second files, missing values, channels and distances, as the config declares them."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis_lib.data.simulated.careers import CAREER_STATES
from analysis_lib.distances.sequences.methods import sequence_distances
from analysis_lib.kinds.registry import KINDS
from analysis_lib.reading.sequences import read_sequences
from analysis_lib.reading.sources import Sources
from analysis_lib.reading.state_grids import read_rows
from analysis_lib.settings.sequences import SequenceReading
from analysis_lib.study.planning.planner import read_study

from studies import (
    careers,
    checked,
    problems_of,
    run_in_process,
    write_config,
    write_study,
)

SPELLS = "id,start,end,state,sex\nb,1,4,A,f\na,2,3,B,m\nb,3,6,B,\nc,,,,f\n"
PEOPLE = "person;weight;team\na;1,5;x\nz;1;x\nb;0,5;y\n"
JOIN = {"path": "people.csv", "id": "person"}
WORK_AND_HOME = "w1,w2,w3,h1,h2,h3\njob,job,none,alone,pair,pair\n,none,job,,,alone\n"
CHANNELS = {"work": {"columns": ["w1", "w2", "w3"]}, "home": {"columns": ["h1", "h2", "h3"]}}


def study_of(folder, text, **keys):
    (folder / "data.csv").write_text(text)
    return write_config(folder, data={"kind": "sequences", "path": "data.csv"} | keys)


def spell_study(folder, people=PEOPLE, **keys):
    (folder / "people.csv").write_text(people)
    return study_of(folder, SPELLS, **{"layout": "spells", "priority": ["A"]} | keys)


def written(sample):
    sequences = sample.data
    rows = sequences.codes[sequences.cases.of_row]
    return [" ".join(sequences.alphabet[code] for code in row[row >= 0]) for row in rows]


def careers_as(layout, folder):
    """Write the same careers, some with holes, in any layout."""
    wide = careers(40).astype({"m1": object, "m9": object, "m24": object})
    wide.loc[3, "m1"] = wide.loc[5, "m9"] = wide.loc[7, "m24"] = None
    people, months = wide.loc[:, :"region"], wide.loc[:, "m1":].astype(object)
    long = wide.melt(list(people), var_name="time", value_name="state")
    long = long.assign(time=long.time.str[1:].astype(int)).sort_values(["id", "time"])
    runs = long.groupby(((long.state != long.state.shift()) | (long.time == 1)).cumsum())
    spells = runs.agg(id=("id", "min"), start=("time", "min"), end=("time", "max"))
    spells = spells.assign(state=runs.state.first()).dropna()
    dates = pd.period_range("2019-12", periods=25, freq="M")
    spells["start"] = dates[spells.start].start_time.strftime("%d/%m/%Y")
    spells["end"] = dates[spells.end].end_time.strftime("%d/%m/%Y")
    frame, keys = {
        "wide": (wide, {"columns": list(months)}),
        "long": (long.sort_values(["time", "id"], ascending=[False, True]), {}),
        "spells": (spells, {"unit": "month", "join": "people.csv"}),
        "strings": (people.assign(s=months.fillna("*").agg("-".join, axis=1)), {"columns": "s"}),
    }[layout]
    keys |= {"id": "id", "weights": "weight", "covariates": ["sex"], "states": list(CAREER_STATES)}
    if layout == "strings":
        keys["missing"] = {"gaps": "unobserved", "right": "unobserved"}
    study = write_study(folder, frame, layout=layout, **keys)
    people[::-1].to_csv(folder / "people.csv", index=False)
    return study


@pytest.mark.parametrize("layout", ["long", "spells", "strings"])
def test_every_layout_gives_the_cases_of_the_wide_one(tmp_path, layout):
    def content(name):
        found = checked(careers_as(name, tmp_path / name))
        sample, attributes = found.dataset, found.attributes
        sex, weights = attributes.covariates["sex"].values, sample.cases.row_weights
        arrays = attributes.ids, sex, weights, sample.data.codes, sample.cases.of_row
        return [sample.data.alphabet, sample.notes, *(each.tolist() for each in arrays)]

    assert content(layout) == content("wide")


def test_spells_with_a_second_file_give_the_results_of_the_wide_file(tmp_path):
    wide = run_in_process(careers_as("wide", tmp_path / "wide"))
    spells = run_in_process(careers_as("spells", tmp_path / "spells"))
    pd.testing.assert_frame_equal(spells.memberships, wide.memberships, check_exact=True)
    pd.testing.assert_frame_equal(spells.quality, wide.quality, check_exact=True)


def test_overlaps_and_unmatched_ids_are_counted(tmp_path):
    study = spell_study(tmp_path, join=JOIN, weights="weight", covariates=["sex", "team"])
    sample, attributes = checked(study).dataset, checked(study).attributes

    assert [path.name for path in read_study(study, {})[2].digests][1:] == [
        "data.csv",
        "people.csv",
    ]
    assert attributes.ids.tolist() == ["b", "a", "c"]
    assert written(sample) == ["A A A A B B", "A B B A B B"]  # b is the only donor
    assert sample.left_out["no state observed"].tolist() == [2]
    assert sample.cases.row_weights.tolist() == pytest.approx([0.5, 1.5])
    np.testing.assert_array_equal(attributes.covariates["sex"].values, [0, 1, 0])
    np.testing.assert_array_equal(attributes.covariates["team"].values, [1, 0, np.nan])
    for expected in ["no row for 1 of the 3 cases", "1 of the 3 rows", "positions concerned: 2"]:
        assert expected in " ".join(sample.notes)


def test_a_given_partition_may_come_from_the_second_file(tmp_path):
    study = spell_study(tmp_path, join=JOIN, algorithms=[{"method": "given", "column": "team"}])
    assert checked(study).sweep.fixed_ks == {"given": 2}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"priority": []}, 'id "b" at 3: "A" in row 2 and "B" in row 4'),
        ({"covariates": ["state"]}, 'changes within the id "b": "A" in row 2 and "B" in row 4'),
        ({"start": "strat"}, 'data.start\n  data.csv has no column "strat"'),
        ({"layout": "spell"}, 'Did you mean "spells"?'),
        ({"layout": "long", "end": "end"}, "The key end belongs to layout: spells"),
        ({"positions": {"from": "2020-01"}}, "Give a whole number"),
        ({"join": "nobody.csv"}, "data.join\n  "),
        ({"join": JOIN, "people": PEOPLE + "a;2;x\n"}, "Rows 2 and 5 of people.csv have the same"),
        ({"join": JOIN, "people": "person,x\n1,2\n"}, "No id of data.csv"),
        ({"join": JOIN, "people": "person,sex\na,m\n", "covariates": ["sex"]}, "is in both"),
        (
            {"join": JOIN, "people": "person,w\na,1\nc,1", "weights": "w"},
            '"b" is not in people.csv',
        ),
        ({"join": JOIN, "people": "person,w\nb,1\nc,1\na,-1\n", "weights": "w"}, "-1 in row 4"),
    ],
)
def test_one_fault_in_a_spell_study_is_one_problem(tmp_path, keys, expected):
    said = problems_of(spell_study(tmp_path, **keys))
    assert expected in said
    assert "has 1 problem;" in said


def test_new_rows_land_on_the_axis_of_the_study(tmp_path):
    header = "id,start,end,state\n"
    text = header + "1,01/01/2020,31/03/2020,A\n2,01/02/2020,30/04/2020,B\n"
    study = study_of(tmp_path, text, layout="spells", unit="month", priority="A")
    found = checked(study)
    stored = KINDS["sequences"].stored_reading(found.dataset, found.settings)
    fixed = SequenceReading(**json.loads(json.dumps(stored)))
    fixed.missing.left = "keep"  # to see where the spell lies

    (tmp_path / "data.csv").write_text(header + "9,01/03/2020,01/12/2021,B\n")
    sample = read_sequences(read_rows(Sources(tmp_path), "data.csv", fixed), fixed)

    assert sample.data.positions == ("2020-01", "2020-02", "2020-03", "2020-04")
    assert written(sample) == ["* * B B"]


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        ({}, "work work work home home"),
        ({"gaps": "keep", "right": "delete"}, "* work * home"),
        ({"gaps": "keep", "right": "keep"}, "* work * home *"),
        ({"left": "delete", "gaps": "keep", "right": "delete"}, "work * home"),
        ({"gaps": "delete"}, "* work home"),
    ],
)
def test_missing_codes_and_recoding(tmp_path, missing, expected):
    study = study_of(
        tmp_path,
        "a,b,c,d,e\n,1,-99,3,\n2,2,1,1,3\n",
        columns={"from": "a", "to": "e"},
        missing=missing | {"codes": [-99]},
        recode={1: "work", 2: "work", 3: "home"},
        states=["work", "home"],
    )
    assert written(checked(study).dataset) == [expected, "work work work work home"]


def test_deleting_empty_cells_keeps_channels_in_step(tmp_path):
    missing = {"left": "delete", "right": "delete"}
    study = study_of(tmp_path, WORK_AND_HOME, channels=CHANNELS, missing=missing)
    expected = ["job+alone job+pair none+pair", "none+* job+alone"]
    assert written(checked(study).dataset) == expected


@pytest.mark.parametrize(
    ("layout", "key", "text"),
    [
        ("spells", "state", "id,start,end,w,h\n1,1,2,a,\n1,1,1,,x\n1,2,2,,y\n2,1,1,b,x\n"),
        ("long", "state", "id,time,w,h\n1,1,a,x\n1,2,a,y\n2,1,b,x\n"),
        ("strings", "columns", "w,h\na-a,x-y\nb,x\n"),
    ],
)
def test_every_layout_may_have_channels(tmp_path, layout, key, text):
    study = study_of(tmp_path, text, layout=layout, channels={x: {key: x} for x in "wh"})
    assert written(checked(study).dataset) == [
        "a+x a+y",
        "b+x" if layout == "strings" else "b+x a+y",
    ]


def test_each_channel_has_its_own_costs_from_a_file_if_need_be(tmp_path):
    (tmp_path / "work.csv").write_text(",none,job\nnone,0,5\njob,5,0\n")
    costs = {"work": {"substitution": "work.csv"}, "home": {"weight": 3}}
    text = "w1,w2,w3,h1,h2,h3\njob,job,none,alone,pair,pair\njob,none,job,alone,pair,alone\n"
    distances = {"d": {"method": "hamming", "channels": costs}}
    found = checked(study := study_of(tmp_path, text, channels=CHANNELS, distances=distances))
    sequences = found.dataset.data
    square = sequence_distances(
        sequences, "hamming", **next(iter(found.sweep.distances.values())).options
    ).to_numpy()
    assert square[0, 1] == 2 * 5 + 3
    assert [*read_study(study, {})[2].digests][-1].name == "work.csv"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, "The key columns is needed"),
        ({"channels": CHANNELS, "states": ["job"]}, "Each channel has its own states"),
        ({"channels": CHANNELS | {"more": {}}}, 'columns is needed in the channel "more"'),
        ({"channels": CHANNELS | {"more": {"columns": ["w1"]}}}, "same rows and positions"),
        ({"channels": CHANNELS, "distances": {"d": {"channels": {"wrok": {}}}}}, '"work"?'),
    ],
)
def test_faulty_channels_are_explained(tmp_path, keys, expected):
    assert expected in problems_of(study_of(tmp_path, WORK_AND_HOME, **keys))


@pytest.mark.parametrize(
    ("method", "options"),
    {
        "om": {"substitution": {"method": "trate", "lag": 2}, "norm": "maxlength"},
        "lcs": {"norm": "gmean"},
        "lcp": {"norm": "auto"},
        "rlcp": {},
        "hamming": {"substitution": "future"},
        "dhd": {"substitution": {"method": "dynamic_trate", "transitions": "next"}},
        "om_spell": {"substitution": "indels_log", "expansion": 0.1, "duration_power": 0.5},
        "om_loc": {"expansion": 0.4, "context": 0.7},
        "om_slen": {"discount": 1, "average": "gmean", "indel": [1, 1, 2, 2, 3, 3]},
        "om_stran": {"origin_weight": 0.3, "transition_cost": "probability", "previous": True},
        "twed": {"stiffness": 0.01, "penalty": 0.2},
        "chi2": {"step": 4, "overlap": True},
        "euclid": {"step": 24, "norm": "auto"},
        "nms": {"length_weights": [1, 2], "proximity": np.eye(6).tolist()},
        "nms_mst": {"duration_power": 0.5},
        "svr_spell": {"duration_power": 0, "length_weights": [1, 0.5]},
    }.items(),
)
def test_every_distance_can_be_declared(tmp_path, method, options):
    distances = {"plain": method, "tuned": {"method": method} | options}
    found = checked(write_study(tmp_path, distances=distances)).sweep
    assert [(x.method, x.options) for x in found.distances.values()] == [
        (method, {}),
        (method, options),
    ]
    assert set(found.matrix_bytes) == set(distances)
