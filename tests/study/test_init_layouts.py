"""`typologia init` on every layout. Each study that it writes is checked, and read back."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml
from sequence_text import written

from analysis_lib.errors import InputError
from analysis_lib.study.command.cli import main
from analysis_lib.study.init.starter import write_starter

from studies import checked

SAVED_BY_R = Path(__file__).parents[1] / "data" / "saved_by_r"
N, LENGTH = 30, 24


class Started:
    """What `init` made of a frame or a file."""

    def __init__(self, folder, data, **options):
        if isinstance(data, pd.DataFrame):
            data.to_csv(path := folder / "data.csv", index=False, **options)
            data = path
        self.said = "\n".join(write_starter(data, study := folder / "study.yaml"))
        self.study, self.text, self.read = study, study.read_text(encoding="utf-8"), checked(study)
        self.keys = next(iter(yaml.safe_load(self.text)["datasets"].values()))

    @property
    def rows(self):
        return written(self.read.dataset.data)


def careers(seed=0, length=LENGTH):
    """Everybody goes from A to B to C, each at their own times."""
    changes = np.sort(np.random.default_rng(seed).integers(1, length, (N, 2)))
    return ["A" * a + "B" * (b - a) + "C" * (length - b) for a, b in changes]


def wide(rows, name="t{}", first=1):
    return pd.DataFrame(map(list, rows)).rename(columns=lambda n: name.format(n + first))


def long(rows, time=lambda case, n: n + 1, names=("id", "time", "state")):
    cells = [
        (100 + case, time(case, n), x) for case, row in enumerate(rows) for n, x in enumerate(row)
    ]
    return pd.DataFrame(cells, columns=names)


def spells(rows, start, end, names=("id", "start", "end", "state")):
    """`start` and `end` spell the first and the last position of a spell, from 0."""
    cells = [
        (100 + case, start(case, row.index(x)), end(case, row.rindex(x)), x)
        for case, row in enumerate(rows)
        for x in sorted(set(row))
    ]
    return pd.DataFrame(cells, columns=names)


def month(n):
    return pd.Period("2020-01") + n


def hour(case, n):
    return pd.Timestamp("2024-03-05 04:00") + pd.Timedelta(days=case, hours=n)


def seen_at(case, n):
    return hour(case, 0) + pd.Timedelta(seconds=n**3 + case * n)


ROWS = careers()
LAYOUTS = {
    "wide": wide(ROWS),
    "wide, sorted as text": wide(ROWS).sort_index(axis=1),
    "wide, latest first": wide(ROWS).iloc[:, ::-1],
    "wide, round the century": wide(ROWS).rename(
        columns=lambda x: f"y{(89 + int(x[1:])) % 100:02}"
    ),
    "wide, by month": wide(ROWS).rename(columns=lambda x: month(int(x[1:])).strftime("%b%y")),
    "long": long(ROWS),
    "long, by wave": long(ROWS).sort_values(["time", "id"], ascending=[False, True]),
    "long, without telling names": long(ROWS, names=("nr", "k", "x")).rename(columns={"nr": "pid"}),
    "long, biennial": long(ROWS, lambda _, n: 1970 + 2 * n, ("person", "year", "job")),
    "long, by month": long(ROWS, lambda _, n: month(n)),
    "long, by interview": long(ROWS, lambda case, n: f"{1990 + n}-0{2 + (case + n) % 3}-1{n % 9}"),
    "long, by slot": long(ROWS, lambda case, n: f"{hour(case, n):%H:%M}"),
    "spells": spells(ROWS, lambda _, n: n + 1, lambda _, n: n + 1),
    "spells, end excluded": spells(ROWS, lambda _, n: n, lambda _, n: n + 1, ("id", "a", "b", "x")),
    "spells, by day": spells(
        ROWS,
        lambda _, n: f"{month(n).start_time:%d/%m/%Y}",
        lambda _, n: f"{month(n).end_time:%d/%m/%Y}",
    ),
    "spells, open": spells(
        ROWS, lambda _, n: month(n), lambda c, n: month(n) if n < 23 or c < 2 else ""
    ),
    "spells, to 9999": spells(
        ROWS, lambda _, n: month(n), lambda c, n: month(n) if n < 23 or c < 2 else "9999-12"
    ),
    "spells, by age": spells(ROWS, lambda c, n: 1960 + c + n, lambda c, n: 1960 + c + n).assign(
        born=lambda x: 1845 + x.id
    ),
    "diary": spells(
        ROWS,
        lambda c, n: f"{hour(c, n):%H:%M:%S}",
        lambda c, n: f"{hour(c, n + 1):%H:%M:%S}",
        ("caseid", "start", "stop", "activity"),
    ).assign(actline=lambda x: x.groupby("caseid").cumcount() + 1),
    "diary, with dates": spells(ROWS, hour, lambda case, n: hour(case, n + 1)),
    "events, numbered": long(ROWS, names=("session", "step", "page")),
    "events": long(ROWS, seen_at, ("case", "timestamp", "activity")).assign(event_id=range(720)),
    "events, by a spreadsheet's days": long(
        ROWS,
        lambda case, n: 45000.5 + n**3 / 999 + case * n / 77,
        ("case", "timestamp", "activity"),
    ),
    "diary, month first": spells(
        ROWS,
        lambda case, n: f"{hour(case % 2, n):%m/%d/%Y %H:%M}",
        lambda case, n: f"{hour(case % 2, n + 1):%m/%d/%Y %H:%M}",
    ),
    "strings": pd.DataFrame({"session": range(N), "path": map("-".join, ROWS)}),
    "strings of letters": pd.DataFrame({"path": ROWS}),
    "strings with arrows": pd.DataFrame({"path": map(" > ".join, ROWS)}),
    "strings of spells": pd.DataFrame(
        {"path": ["-".join(f"({x},{row.count(x)})" for x in sorted(set(row))) for row in ROWS]}
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_init_finds_the_same_careers_in_every_layout(tmp_path, layout):
    assert Started(tmp_path, LAYOUTS[layout]).rows == ROWS


@pytest.mark.parametrize("are_mingled", [False, True])
def test_channels_side_by_side_are_told_from_each_other_and_from_a_covariate(tmp_path, are_mingled):
    family, work = wide(careers(1, 12), "family{}"), wide(careers(2, 12), "work{}")
    frame = pd.concat([family, work], axis=1)
    if are_mingled:
        frame = frame[[name for pair in zip(family, work, strict=True) for name in pair]]
    frame.insert(0, "hh18", list("AB") * 15)
    started = Started(tmp_path, frame)
    sequences = started.read.dataset.data
    assert [channel.name for channel in sequences.channels] == ["family", "work"]
    assert written(sequences.of_channel(sequences.channels[1])) == careers(2, 12)
    assert started.keys["covariates"] == ["hh18"]


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_every_column_is_used_or_said_to_be_left_out(tmp_path, layout):
    frame = LAYOUTS[layout]
    case = frame.id if layout == "long" else frame.index
    covariates = {f"{letter}_at_home": case % 2 for letter in "abcdefghijklmno"}
    spare = {f"{letter}_constant": 1 for letter in "abcdefghijkl"} | {"seen": "2020-01-01"}
    started = Started(tmp_path, frame.assign(**covariates, **spare))
    assert started.keys["covariates"] == list(covariates)
    assert all(name in started.said and name in started.text for name in spare)


def test_the_other_reading_is_named_and_runs_once_it_is_uncommented(tmp_path):
    started = Started(tmp_path, wide(careers(length=12), "v{}"))
    assert started.keys["kind"] == "sequences"
    assert "could also be a table of cases" in started.said
    comment = started.text.partition("or instead:\n")[2]
    started.study.write_text("datasets:\n" + comment.replace("#   ", "  "), encoding="utf-8")
    assert checked(started.study).dataset.data.categorical == tuple(f"v{n}" for n in range(2, 12))


def test_a_battery_whose_answers_all_agree_alike_is_no_sequence(tmp_path):
    random = np.random.default_rng(3)
    own, noise = random.integers(1, 6, (200, 1)), random.integers(1, 6, (200, 8))
    answers = pd.DataFrame(np.where(random.random((200, 8)) < 0.75, own, noise)).add_prefix("q")
    started = Started(tmp_path, answers)
    assert started.keys["kind"] == "table"
    assert "could also be sequences" in started.said


def test_people_in_households_are_no_panel(tmp_path):
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"hhid": np.arange(120) // 3, "age": random.integers(1, 90, 120)})
    frame = frame.assign(**{x: random.choice(["yes", "no"], 120) for x in ("car", "pet", "job")})
    assert Started(tmp_path, frame).keys["kind"] == "table"


@pytest.mark.parametrize(
    ("frame", "key", "value"),
    [
        (LAYOUTS["spells"].assign(end=lambda x: x.end + 2), "priority", ["B", "A", "C"]),
        (long(ROWS, lambda _, n: f"{month(n).start_time:01/%m/%Y}"), "date_order", "dmy"),
    ],
)
def test_what_the_file_leaves_open_is_decided_aloud(tmp_path, frame, key, value):
    started = Started(tmp_path, frame)
    assert sorted(started.keys[key]) == sorted(value)
    assert key in started.said


@pytest.mark.parametrize("separator", [None, "-"])
def test_states_that_differ_by_case_are_pooled_aloud(tmp_path, separator):
    frame = wide(ROWS).replace({"A": "school", "B": "work", "C": "home"})
    frame.iloc[0, 0] = "School"
    started = Started(tmp_path, frame.agg("-".join, axis=1).to_frame("s") if separator else frame)
    assert started.read.dataset.data.alphabet == ("home", "school", "work")
    assert '"School" and "school" were taken for one state' in started.said


def test_a_file_that_no_study_could_read_gets_its_fault_and_no_study(tmp_path):
    frame = LAYOUTS["spells"].copy()
    frame.loc[4, "end"] = 0
    with pytest.raises(InputError, match=r"(?s)as spells.*The spell in row 6 ends \(0\) before"):
        Started(tmp_path, frame)
    assert not (tmp_path / "study.yaml").exists()


def test_a_traminer_object_brings_its_weights_labels_and_colours(tmp_path):
    started = Started(tmp_path, SAVED_BY_R / "odd.RData#careers")
    assert started.read.dataset.data.alphabet == ("A", "B")
    started.study.write_text(started.text.replace("# missing", "missing"), encoding="utf-8")
    assert written(checked(started.study).dataset.data) == ["A*B", "BB"]
    assert started.read.dataset.cases.row_weights.tolist() == pytest.approx([1.6, 0.4])
    styles = started.read.settings.styles()
    assert [(x["label"], x["colour"]) for x in styles.values()] == [
        ("At school", "#112233"),
        ("Busy", "#445566"),
    ]


def test_factors_of_0_and_1_are_answers(tmp_path):
    answers = np.random.default_rng(5).integers(0, 2, (40, 3)).astype(str)
    pd.DataFrame(answers, columns=list("abc")).astype("category").to_parquet(tmp_path / "x.parquet")
    assert Started(tmp_path, tmp_path / "x.parquet").read.dataset.data.categorical == tuple("abc")


def test_the_row_names_of_r_are_the_ids(tmp_path):
    (data := tmp_path / "data.csv").write_text(
        '"";"x";"y"\n"ash";1,5;2\n"elm";2,5;7\n"fir";0,5;3\n"oak";4,5;1\n'
    )
    assert Started(tmp_path, data).read.attributes.ids.tolist() == ["ash", "elm", "fir", "oak"]


def labelled_survey(folder, answers, first_question=None):
    random = np.random.default_rng(6)
    frame = pd.DataFrame(random.integers(1, 5, (40, 4)), columns=["v3", "v4", "v5", "v6"])
    frame.loc[0, "v3"] = 9
    values = dict.fromkeys(frame, dict(enumerate(answers, 1)) | {9: "Don't know"})
    frame = frame.assign(v1=random.permutation(40) * 7, v2=[1, 2] * 20)
    pyreadstat.write_sav(
        frame,
        path := folder / "data.sav",
        column_labels={"v1": "Respondent ID", "v2": "Gender", "v3": first_question},
        variable_value_labels=values | {"v2": {1: "Man", 2: "Woman"}},
    )
    return frame, Started(folder, path)


def test_labels_tell_the_id_the_background_and_a_scale(tmp_path):
    frame, started = labelled_survey(tmp_path, ["never", "rarely", "often", "always"])
    assert (started.keys["id"], started.keys["supplementary"]) == ("v1", ["v2"])
    expected = frame.loc[:, "v3":"v6"].replace(9, np.nan)
    np.testing.assert_array_equal(started.read.dataset.data.numbers, expected)


def test_a_question_that_speaks_of_time_makes_no_sequence_of_its_battery(tmp_path):
    answers = ["never", "rarely", "often", "always"]
    assert labelled_survey(tmp_path, answers, "I have no time to cook")[1].keys["kind"] == "table"


def test_answers_that_are_no_scale_stay_categories(tmp_path):
    started = labelled_survey(tmp_path, ["bus", "car", "train", "bike"])[1]
    assert started.read.dataset.data.numeric == ()
    assert "# numeric: {from: v3, to: v6}" in started.text


def test_a_word_among_numbers_is_taken_for_no_answer(tmp_path):
    frame = pd.DataFrame(
        np.random.default_rng(7).normal(size=(20, 3)).round(2), columns=list("xyz")
    )
    started = Started(tmp_path, frame.astype(object).replace({frame.x[0]: "refused"}))
    assert started.keys["missing"] == {"codes": ["refused"]}


@pytest.mark.parametrize("is_triangle", [False, True])
def test_a_matrix_is_found_whole_or_as_a_triangle(tmp_path, is_triangle):
    points, names = np.array([0, 1, 5, 9.5]), list("abcd")
    square = abs(points[:, None] - points)
    cells = np.where(np.tri(4, k=-1), square, np.nan) if is_triangle else square
    frame = pd.DataFrame(cells, pd.Index(names, name="town"), names).reset_index()
    assert Started(tmp_path, frame).read.dataset.data.to_numpy().tolist() == square.tolist()


def test_the_command_takes_an_encoding_and_writes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wide(ROWS).replace("A", "škola").to_csv("data.csv", index=False, encoding="cp1250")
    assert main(["init", "data.csv", "--encoding", "cp1250"]) == 0
    assert "škola" in checked(tmp_path / "study.yaml").dataset.data.alphabet


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        (["start"], {"start": "start", "end": False}),
        (["stamp_start"], {"start": "stamp_start", "end": False}),
        (["time"], {"start": "time", "end": False}),
        (["start", "duration"], {"start": "start", "duration": "duration"}),
        (["line", "duration"], {"start": False, "order": "line", "day_start": "04:00"}),
        (["duration"], {"start": False, "duration": "duration"}),
    ],
)
def test_a_diary_without_ends_is_recognised(tmp_path, columns, keys):
    frame = spells(rows := careers(), hour, lambda case, n: hour(case, n + 1))
    frame = frame.assign(
        duration=(frame.end - frame.start).dt.seconds // 60,
        line=frame.groupby("id").cumcount() + 1,
        stamp_start=frame.start,
        start=frame.start.dt.strftime("%H:%M"),
        time=lambda x: x.start,
    )
    started = Started(tmp_path, frame[["id", *columns, "state"]])
    assert started.keys.items() >= (keys | {"layout": "spells"}).items()
    assert started.rows == rows


def test_spells_that_only_start_run_to_the_last_start(tmp_path):
    frame = spells(rows := careers(), lambda _, n: month(n), lambda _, n: n).drop(columns="end")
    last = max(row.index("C") for row in rows)
    assert Started(tmp_path, frame).rows == [row[: last + 1] for row in rows]
