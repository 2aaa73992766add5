"""Diaries, logs, panels, channels and units of time, from the settings to the report."""

import json

import pandas as pd
import pytest
from matplotlib.colors import to_hex

import analysis_lib as al

from studies import checked, problems_of, write_config

DAYS = {
    "early": [("04:00", "06:00", "sleep"), ("06:00", "14:30", "work"), ("14:30", "04:00", "home")],
    "late": [("04:00", "11:10", "sleep"), ("11:10", "22:00", "home"), ("22:00", "04:00", "work")],
}


def run(frame, **keys):
    return al.run(frame, kind="sequences", k=2, algorithms=["pam"], validation=False, **keys)


def study_of(folder, text, **keys):
    (folder / "data.csv").write_text(text, encoding="utf-8")
    return write_config(folder, data={"kind": "sequences", "path": "data.csv"} | keys)


def diaries(*kinds):
    rows = [(n, *episode) for n, kind in enumerate(kinds) for episode in DAYS[kind]]
    return pd.DataFrame(rows, columns=["id", "start", "end", "state"])


def panel(years, *careers):
    rows = [(n, *pair) for n, own in enumerate(careers) for pair in zip(years, own, strict=True)]
    return pd.DataFrame(rows, columns=["id", "year", "state"])


def medoids_of(results):
    return results.table("medoids").sequence.tolist()


def test_a_diary_is_told_in_hours_and_one_new_diary_falls_on_the_same_day(tmp_path):
    results = run(diaries("early", "early", "late"), layout="spells", unit="10 minutes")
    assert medoids_of(results) == ["SL/2h-WO/8h30-HO/13h30", "SL/7h10-HO/10h50-WO/6h"]
    assert results.table("mean-times")["work"].tolist()[:2] == pytest.approx([8.5, 6])
    new = results.assign(diaries("late"))
    assert (new.cluster.tolist(), new.distance.tolist()) == ([2], [0])
    results.save(tmp_path)
    report = next(tmp_path.rglob("report.html")).read_text(encoding="utf-8")
    assert "They run over 24 hours in steps of 10 minutes, from 04:00 to 03:50" in report
    assert "SL/2h stands for “sleep: 2 hours”" in report
    assert "Position" not in report


@pytest.mark.parametrize(
    ("years", "medoids"),
    [([2008, 2010, 2012], ["A/4y-B/2y", "B/6y"]), ([2004, 2006, 2011], ["A/2-B/1", "B/3"])],
)
def test_new_cases_fall_on_the_waves_of_the_study(years, medoids):
    results = run(
        panel(years, "AAB", "AAB", "BBB"), layout="long", time="year", missing={"gaps": "keep"}
    )
    assert medoids_of(results) == medoids
    new = results.assign(panel(years[::2], "BB"))
    assert (new.cluster.tolist(), new.distance.tolist()) == ([2], [2])  # B * B against B B B


def test_a_typology_of_format_1_keeps_the_years_between_its_waves(tmp_path):
    frame = panel([2008, 2010], "AA", "AA", "BB")
    run(frame, layout="long", time="year", unit=1, missing={"gaps": "keep"}).save(tmp_path)
    stored = json.loads((path := next(tmp_path.rglob("typology.json"))).read_text(encoding="utf-8"))
    stored["format_version"], stored["reading"]["unit"] = 1, None
    path.write_text(json.dumps(stored), encoding="utf-8")
    assert al.Typology.load(path).assign(frame).distance.tolist() == [0, 0, 0]


def test_a_log_is_counted_in_events_and_its_ties_are_noted(tmp_path):
    text = "id,at,state\n1,2024-01-02,B\n1,2024-01-01,A\n2,2024-03-01,B\n2,2024-03-01,C\n"
    read = checked(study_of(tmp_path, text, layout="events", time={"column": "at"}))
    axis = read.settings.time_axis(read.dataset.data)
    assert axis.extent == "2 events, from event 1 to event 2"
    assert "share a time in 1 of the 2 cases, as in row 4" in read.dataset.notes[0]


def test_a_row_of_units_under_the_header_is_pointed_out(tmp_path):
    notes = checked(
        study_of(tmp_path, "a,b\n-,-\n" + "A,B\nB,B\n" * 11, columns=["a", "b"])
    ).dataset.notes
    assert notes == [
        'No other case has the states of row 2: "-". If it holds titles or units, delete it.'
    ]


def test_an_id_in_full_width_digits_is_pointed_out(tmp_path):
    text = "id,time,state\n1,1,A\n\uff11,2,B\n2,1,B\n2,2,B\n"
    notes = checked(study_of(tmp_path, text, layout="long")).dataset.notes
    assert any("The ids “1” and “\uff11” are spelt almost alike" in note for note in notes)


def test_units_of_time_change_the_notation_and_no_cluster():
    frame = pd.DataFrame([[*"A" * 18, *"B" * 6]] * 2 + [list("B" * 24)]).add_prefix("m")
    plain = run(frame, columns=list(frame))
    aged = run(frame, columns=list(frame), time={"start": 18, "per_unit": 12, "label": "Age"})
    assert medoids_of(plain) == ["A/18-B/6", "B/24"]
    assert medoids_of(aged) == ["A/1y6m-B/6m", "B/2y"]
    assert aged.memberships.cluster.tolist() == plain.memberships.cluster.tolist()
    axes = al.plot_states(al.Sequences.from_wide(frame), time={"start": 18, "per_unit": 12}).axes[0]
    ticks = dict(
        zip(axes.get_xticks().round(9), (x.get_text() for x in axes.get_xticklabels()), strict=True)
    )
    assert ticks == {0: "18", 12: "19", 24: "20"}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"time": "Age"}, "The key time belongs to layout: long or events"),
        ({"time": {"start": "spring"}}, 'cannot start at "spring"'),
        ({"time": {"per_unt": 12}}, 'Did you mean "per_unit"?'),
        ({"time": {"per_unit": 0}}, "per_unit"),
    ],
)
def test_faulty_units_of_time_are_one_problem(tmp_path, keys, expected):
    said = problems_of(study_of(tmp_path, "a,b\nA,B\nB,B\n", columns=["a", "b"], **keys))
    assert expected in said
    assert "has 1 problem;" in said


def test_the_states_of_channels_take_labels_and_colours():
    frame = pd.DataFrame(
        [[1, 1, 1, 2], [1, 1, 1, 2], [2, 2, 1, 1]], columns=["w1", "w2", "h1", "h2"]
    )
    work = {1: {"label": "In work", "colour": "#008080"}, 2: "At school"}
    home = {1: "Alone", 2: {"label": "Couple", "code": "C", "colour": "#aa3377"}}
    channels = {
        "work": {"columns": ["w1", "w2"], "states": work},
        "home": {"columns": ["h1", "h2"], "states": home},
    }
    results = run(frame, channels=channels)
    assert medoids_of(results) == ["IW+AL/1-IW+C/1", "AS+AL/2"]
    names = [cluster["name"] for cluster in results.summary["clusters"]]
    assert names == ["In work; Couple", "At school; Alone"]
    assert results.assign(frame).cluster.tolist() == [1, 1, 2]
    parts = {name: frame[own["columns"]] for name, own in channels.items()}
    figure = al.plot_states(al.Sequences.from_channels(parts), states={"work": work, "home": home})
    legend = figure.legends[0]
    labels = [text.get_text() for text in legend.get_texts()]
    assert labels == ["In work + Alone", "In work + Couple", "At school + Alone"]
    assert to_hex(legend.get_patches()[0].get_facecolor()) == "#008080"
    alone = results.figure("cluster-distributions-channel-2").legends[0]
    assert to_hex(alone.get_patches()[1].get_facecolor()) == "#aa3377"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, "The states “work” and “work.” are spelt almost alike"),
        ({"kind": "table"}, "The answers “work” and “work.” to “a” are"),
        ({"recode": {"work.": "work"}, "covariates": ["c"]}, "“no” and “\uff4e\uff4f” of “c”"),
    ],
)
def test_near_twins_are_pointed_out_before_any_work(tmp_path, keys, expected):
    text = "a,b,c\nwork,home,no\nwork.,work,\uff4e\uff4f\nhome,home,yes\n"
    notes = checked(study_of(tmp_path, text, columns=["a", "b"], **keys)).dataset.notes
    assert [expected in note for note in notes] == [True]
