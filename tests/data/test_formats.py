"""Every format gives the cells of the clean CSV file."""

import gzip
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from openpyxl import Workbook

import analysis_lib as al
from analysis_lib.data.files.file_path import split_part
from analysis_lib.data.files.frames import sheet_of_frame
from analysis_lib.data.files.matrix_file import read_matrix
from analysis_lib.data.files.selection import rows_where
from analysis_lib.data.files.sheet import read_sheet
from analysis_lib.data.sequences.states import encode_states

SAVED_BY_R = Path(__file__).parent / "saved_by_r"
HEADER = ["id", "weight", "large", "state", "born", "seen"]
VALUES = [
    ["007", 1.0, 12345678901.0, "été", date(2020, 4, 3), datetime(2020, 4, 3, 10, 30)],
    ["8", 0.1, 2.0, None, None, None],
    ["9", None, 3.0, "job", date(1999, 12, 31), datetime(1999, 12, 31)],
]
CELLS = [
    ["007", "1", "12345678901", "été", "2020-04-03", "2020-04-03 10:30:00"],
    ["8", "0.1", "2", "", "", ""],
    ["9", "", "3", "job", "1999-12-31", "1999-12-31"],
]


def write_book(path, **sheets):
    book = Workbook()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def write_gzip(_, path):
    path.write_bytes(gzip.compress("\n".join(map(",".join, [HEADER, *CELLS])).encode()))


def write_zip(frame, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("wave 1/people.parquet", frame.to_parquet())
        archive.writestr("__MACOSX/wave 1/._people.parquet", "")
        archive.writestr("readme.txt", "About the survey")


WRITERS = {
    "zip": write_zip,
    "feather": pd.DataFrame.to_feather,
    "csv.gz": write_gzip,
    "XLSX": lambda _, path: write_book(path, data=[["A title"], [], HEADER, *VALUES]),
    "parquet": pd.DataFrame.to_parquet,
    "sav": lambda frame, path: pyreadstat.write_sav(frame, str(path)),
    "dta": lambda frame, path: pyreadstat.write_dta(frame, str(path)),
    "xpt": lambda frame, path: pyreadstat.write_xport(frame, str(path)),
    "rds": lambda _, path: path.write_bytes((SAVED_BY_R / "people.rds").read_bytes()),
}


def written(tmp_path, extension):
    WRITERS[extension](pd.DataFrame(VALUES, columns=HEADER), path := tmp_path / f"é.{extension}")
    return path


@pytest.mark.parametrize("extension", WRITERS)
def test_every_format_gives_the_same_cells(tmp_path, extension):
    sheet = read_sheet(written(tmp_path, extension))
    assert list(sheet.cells.columns) == HEADER
    assert sheet.cells.to_numpy().tolist() == CELLS
    if extension != "csv.gz":
        assert [x.kind for x in sheet.stored.dtypes] == list("OffOMM")


def test_a_frame_gives_the_cells_of_a_file():
    sheet = sheet_of_frame(pd.DataFrame(VALUES, columns=HEADER).set_index("id"), "the frame")
    assert (sheet.header, sheet.cells.to_numpy().tolist()) == (HEADER, CELLS)


@pytest.mark.parametrize("extension", WRITERS)
def test_a_damaged_file_is_refused_by_name(tmp_path, extension):
    path = written(tmp_path, extension)
    for content in (path.read_bytes()[:60], b"id,weight\n1,2\n", b""):
        path.write_bytes(content)
        with pytest.raises(al.InputError, match=path.name) as refusal:
            read_sheet(path)
        assert refusal.value.key == "path"


def test_stored_numbers_do_not_depend_on_the_decimal_key(tmp_path):
    write_book(tmp_path / "a.xlsx", data=[["stored", "typed"], [1.234, "1,5"], [2, "2"]])
    sheet = read_sheet(tmp_path / "a.xlsx", decimal=",")
    assert sheet.numbers("stored", "columns").tolist() == [1.234, 2]
    assert sheet.numbers("typed", "columns").tolist() == [1.5, 2]


def test_a_sheet_is_chosen_by_name_or_by_its_columns(tmp_path):
    write_book(tmp_path / "a.xlsx", notes=[["x", "y"], [1, 2]], data=[[], HEADER, *VALUES])
    assert read_sheet(tmp_path / "a.xlsx#Notes").cells.to_numpy().tolist() == [["1", "2"]]
    assert list(read_sheet(tmp_path / "a.xlsx", ["Weight"]).cells.index) == [3, 4, 5]
    with pytest.raises(al.InputError, match=r'"notes" and "data".*"a.xlsx#notes"'):
        read_sheet(tmp_path / "a.xlsx")
    with pytest.raises(al.InputError, match='Did you mean "data"'):
        read_sheet(tmp_path / "a.xlsx#date")


def test_only_a_file_that_has_parts_is_split():
    assert split_part("a#1/b#2.xlsx#Wave #3") == (Path("a#1/b#2.xlsx"), "Wave #3")
    assert split_part("wave#1.csv") == (Path("wave#1.csv"), None)


@pytest.fixture(params=["SPSS", "R"])
def survey(request, tmp_path):
    if request.param == "R":
        return read_sheet(SAVED_BY_R / "several.RData", ["t1"])
    pyreadstat.write_sav(
        pd.DataFrame({"t1": [1.0, 2, 9], "mood": [1.0, 2, 3]}),
        str(tmp_path / "a.sav"),
        variable_value_labels={"t1": {1: "school", 2: "job", 9: "refused"}, "mood": {1: "low"}},
        missing_ranges={"t1": [9]},
    )
    return read_sheet(tmp_path / "a.sav")


def test_values_are_their_labels_and_declared_missing_values_are_empty(survey):
    assert survey.text("t1", "columns").tolist() == ["school", "job", ""]
    assert not survey.holds_numbers("t1", "columns")
    assert survey.categories("t1", "columns", ["2"]).isna().tolist() == [False, True, True]


def test_a_scale_that_is_labelled_in_part_holds_numbers(survey):
    assert survey.holds_numbers("mood", "columns")
    assert survey.numbers("mood", "columns").tolist() == [1, 2, 3]


@pytest.mark.parametrize("states", [["job", "school"], ["2", "1"], ["Job", "1"]])
def test_states_are_declared_by_label_or_by_code(survey, states):
    codes, _ = encode_states(survey.as_declared(["t1"], states), states)
    assert codes.ravel().tolist() == [1, 0, -1]


def test_two_codes_with_one_label_stay_apart(tmp_path):
    labels = {"x": {1: "other", 2: "other"}}
    frame = pd.DataFrame({"x": [1, 2]})
    pyreadstat.write_dta(frame, str(tmp_path / "a.dta"), variable_value_labels=labels)
    assert read_sheet(tmp_path / "a.dta").text("x", "").tolist() == ["other (1)", "other (2)"]


def test_r_objects_are_named_like_sheets():
    cells = read_sheet(SAVED_BY_R / "several.RData#survey").cells[["count", "ok", "note"]]
    assert cells.to_numpy().tolist() == [["1", "TRUE", "a"], ["", "", ""], ["3", "FALSE", "c"]]
    labels, values = read_matrix(SAVED_BY_R / "several.RData#costs", None, "substitution")
    assert (labels, values.tolist()) == (["A", "B"], [[0, 1.5], [1.5, 0]])
    with pytest.raises(al.InputError, match="several tables"):
        read_sheet(SAVED_BY_R / "several.RData")


def test_costs_in_a_workbook(tmp_path):
    write_book(tmp_path / "a.xlsx", costs=[[], [None, None, 1, 2], [None, 1, 0], [None, 2, 1.5, 0]])
    labels, values = read_matrix(tmp_path / "a.xlsx", None, "substitution")
    assert (labels, values.tolist()) == (["1", "2"], [[0, 1.5], [1.5, 0]])


@pytest.mark.parametrize("rows", [4, 3000])
def test_stored_values_are_spelt_alike_whether_they_recur_or_not(tmp_path, rows):
    frame = pd.DataFrame({"x": [1e15, 0.5, None, *range(rows - 3)]})
    frame["q"] = pd.Categorical(["b", None, *["a"] * (rows - 2)], ["unused", "b", "a"])
    frame["none"] = pd.Categorical([None] * rows, ["unused"])
    frame.to_parquet(tmp_path / "data.parquet")
    cells = read_sheet(tmp_path / "data.parquet").cells
    assert cells.x.iloc[:4].tolist() == ["1000000000000000", "0.5", "", "0"]
    assert cells.q.iloc[:3].tolist() == ["b", "", "a"]
    assert set(cells.none) == {""}


def test_stored_numbers_read_as_their_text_would(tmp_path):
    frame = pd.DataFrame({"x": [0.1, None, -9, None], "y": [99, None, 99, None]})
    frame.to_parquet(tmp_path / "t.parquet")
    sheet = read_sheet(tmp_path / "t.parquet")
    assert sheet.cells.to_numpy().tolist() == [["0.1", "99"], ["-9", "99"]]
    assert sheet.numbers("x", "", ["-9.0"]).fillna(7).tolist() == [0.1, 7]
    assert sheet.holds_numbers("y", "")
    assert not sheet.holds_numbers("y", "", ["99"])


def test_a_file_in_an_archive_is_named_like_a_sheet(tmp_path):
    write_book(tmp_path / "b.xlsx", one=[["x"], [1]], two=[["x"], [2]])
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "b.xlsx", "b.xlsx")
        archive.writestr("c.csv", "x\n3\n")
    assert read_sheet(tmp_path / "a.zip#c.csv").numbers("x", "").tolist() == [3]
    assert read_sheet(tmp_path / "a.zip#b.xlsx#two").numbers("x", "").tolist() == [2]
    with pytest.raises(al.InputError, match=r'"a.zip#b.xlsx"'):
        read_sheet(tmp_path / "a.zip")


def labelled(tmp_path, codes, labels, extension="dta", **options):
    write, path = getattr(pyreadstat, f"write_{extension}"), tmp_path / f"a.{extension}"
    frame = pd.DataFrame({"x": codes, "id": range(len(codes))})
    write(frame, str(path), variable_value_labels={"x": labels}, **options)
    return read_sheet(path)


@pytest.mark.parametrize(
    ("codes", "labels", "numbers"),
    [
        ([0, 1, 2, 50], {0: "10", 1: "35", 2: "0.5"}, [10, 35, 0.5, 50]),
        ([1, 2, 3, 4], {1: "None", 2: "1", 3: "2", 4: "3"}, [0, 1, 2, 3]),
        ([1, 2, 3, 4], {1: "Low", 2: "2", 3: "3"}, [1, 2, 3, 4]),
    ],
)
def test_labels_that_are_numbers_are_the_values(tmp_path, codes, labels, numbers):
    sheet = labelled(tmp_path, codes, labels)
    assert sheet.holds_numbers("x", "") and sheet.numbers("x", "").tolist() == numbers


def test_a_word_among_number_labels_is_refused_as_in_a_csv_file(tmp_path):
    sheet = labelled(tmp_path, [0, 1, 2, 3], {0: "10", 1: "20", 2: "35", 3: "More"})
    with pytest.raises(al.InputError, match=r'Row 4.*"More"'):
        sheet.numbers("x", "")
    assert sheet.numbers("x", "", ["More"]).fillna(0).tolist() == [10, 20, 35, 0]


def test_spss_fills_the_codebook(tmp_path):
    sheet = labelled(
        tmp_path,
        [10, 1, 2, 98, 5, -3],
        {10: "Always", 1: "Never", 2: "Rarely", 98: "No idea"},
        "sav",
        column_labels={"x": "How often?"},
        missing_ranges={"x": [98, {"lo": -9, "hi": -1}]},
        variable_measure={"x": "ordinal", "id": "nominal"},
    )
    answers = sheet.categories("x", "")
    assert answers.cat.categories.tolist() == ["Never", "Rarely", "5", "Always"]
    assert answers.cat.ordered and sheet.codebook.title("x") == "How often?"
    assert sheet.numbers("x", "").fillna(0).tolist() == [10, 1, 2, 0, 5, 0]
    assert sheet.holds_numbers("id", "")
    again = sheet_of_frame(pd.read_spss(tmp_path / "a.sav"), "the frame")
    assert again.categories("x", "").equals(answers) and again.codebook.title("x") == "How often?"


def test_statas_special_missing_values_are_no_answers(tmp_path):
    labels = {1: "Yes", "a": "Refused"}
    sheet = labelled(tmp_path, [1, "a"], labels, missing_user_values={"x": ["a"]})
    assert sheet.text("x", "").tolist() == ["Yes", ""]
    assert sheet.codebook["x"].answers == {"1": "Yes"}


SINCE_1960 = (date(2020, 4, 1) - date(1960, 1, 1)).days
SINCE_1582 = (date(2020, 4, 1) - date(1582, 10, 14)).days


@pytest.mark.parametrize(
    ("extension", "display", "stored", "cell"),
    [
        ("dta", "%tdDD/NN/CCYY", SINCE_1960, "2020-04-01"),
        ("dta", "%-td", -1, "1959-12-31"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", (SINCE_1960 + 0.5) * 86_400_000, "2020-04-01 12:00:00"),
        ("dta", "%tcHH:MM", 16_200_000, "04:30:00"),
        ("dta", "%tw", 60 * 52 + 1, "2020-01-08"),
        ("dta", "%tmMon_CCYY", 60 * 12 + 3, "2020-04"),
        ("dta", "%tq", 60 * 4 + 1, "2020-Q2"),
        ("dta", "%ty", 2020, "2020"),
        ("sav", "EDATE10", SINCE_1582 * 86_400, "2020-04-01"),
        ("sav", "MOYR8", SINCE_1582 * 86_400, "2020-04"),
        ("sav", "MOYR8", (SINCE_1582 + 1) * 86_400, "2020-04-02"),
        ("sav", "QYR8", SINCE_1582 * 86_400, "2020-Q2"),
        ("sav", "TIME8", 26 * 3600, "26:00:00"),
        ("sav", "MONTH3", 4, "4"),
        ("xpt", "WORDDATE18.", SINCE_1960, "2020-04-01"),
        ("xpt", "MONYY7.", SINCE_1960, "2020-04"),
        ("xpt", "YYQ6.", SINCE_1960, "2020-Q2"),
        ("xpt", "DTDATE9.", SINCE_1960 * 86_400 + 1, "2020-04-01 00:00:01"),
        ("xpt", "BEST12.", SINCE_1960, str(SINCE_1960)),
    ],
)
def test_a_date_is_one_whatever_its_display(tmp_path, extension, display, stored, cell):
    write = getattr(pyreadstat, f"write_{extension}".replace("xpt", "xport"))
    frame, path = pd.DataFrame({"x": [stored, np.nan], "id": [1, 2]}), tmp_path / f"a.{extension}"
    write(frame, str(path), variable_format={"x": display})
    assert read_sheet(path).text("x", "").tolist() == [cell, ""]


@pytest.mark.parametrize("way", ["parquet", "feather", "frame"])
def test_pandas_types_and_index_are_kept(tmp_path, way):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["large", "small"], ["small", "large"], ordered=True),
            "flag": pd.Categorical([0, 1]),
            "month": pd.PeriodIndex(["2020-04", None], freq="M"),
            "zoned": pd.to_datetime(["2020-01-01", None]).tz_localize("Europe/Paris"),
            "clock": [time(4, 30), None],
            "lasted": [timedelta(hours=26), None],
            "key": pd.array([2**60 + 1, None], "Int64"),
            "nested": [[1], [2, 3]],
        },
        pd.RangeIndex(7, 9, name="id"),
    )
    frame.attrs["column_names_to_labels"] = {"size": "Size of the firm"}
    if way != "frame":
        getattr(frame, f"to_{way}")(tmp_path / f"a.{way}")
    sheet = sheet_of_frame(frame, "it") if way == "frame" else read_sheet(tmp_path / f"a.{way}")
    first = ["7", "large", "0", "2020-04", "2020-01-01", "04:30:00", "26:00:00", str(2**60 + 1)]
    assert sheet.cells[sheet.usable].to_numpy().tolist() == [first, ["8", "small", "1", *[""] * 5]]
    assert sheet.categories("size", "").cat.categories.tolist() == ["small", "large"]
    assert sheet.codebook.title("size") == "Size of the firm"
    assert not sheet.holds_numbers("flag", "")


@pytest.mark.parametrize("read", ["numbers", "categories", "ids"])
def test_a_failed_formula_is_refused_with_its_row(tmp_path, read):
    write_book(tmp_path / "a.xlsx", data=[["x", "y"], [1.5, 1], ["#DIV/0!", "#N/A"], ["#REF!", 3]])
    sheet = read_sheet(tmp_path / "a.xlsx")
    with pytest.raises(al.InputError, match='Row 3, column "x" holds "#DIV/0!"'):
        getattr(sheet, read)("x", "")
    with pytest.raises(al.InputError, match="Row 3"):
        sheet.as_declared(["x"], None)
    assert sheet.numbers("y", "").isna().tolist() == [False, True, False]


def test_a_statistical_file_in_another_encoding_is_read_by_the_key(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"x": ["caf?"]}), str(path := tmp_path / "a.xpt"))
    path.write_bytes(path.read_bytes().replace(b"caf?", b"caf\xe9"))
    with pytest.raises(al.InputError, match="Name its encoding"):
        read_sheet(path)
    assert read_sheet(path, encoding="latin-1").text("x", "").tolist() == ["café"]


def from_r(name, **options):
    return read_sheet(SAVED_BY_R / f"odd.RData#{name}", **options)


def test_an_r_frame_is_read_but_for_the_columns_that_cannot_be():
    sheet = from_r("odd")
    assert sheet.ids(sheet.id_column) == ["Ann", "Bob", "Cy"]
    assert sheet.categories("size", "").cat.categories.tolist() == ["small", "large"]
    assert not sheet.holds_numbers("flag", "")
    assert sheet.numbers("scaled", "").tolist() == [-1, 0, 1]
    assert sheet.text("clock", "").tolist() == ["04:30:00", "26:00:00", ""]
    assert sheet.text("sex", "").tolist() == ["Male", "Female", "Male"]
    assert sheet.codebook.title("sex") == "Sex at birth"
    for column, message in {"a": "two columns", "nested": "lists", "moment": "timezone"}.items():
        with pytest.raises(al.InputError, match=message):
            sheet.text(column, "")
    assert read_sheet(SAVED_BY_R / "version2.rds").text("word", "").tolist() == ["café", "thé"]


def test_rs_times_are_those_of_the_clock_where_they_were_made():
    assert from_r("odd").text("day", "").tolist() == ["2020-01-01", "2020-07-01", ""]
    sheet = from_r("odd", timezone="Europe/Paris")
    for column in ("moment", "zoned"):
        assert sheet.text(column, "").tolist() == ["2020-01-01 00:30:00", "2020-07-01 12:00:00", ""]


def test_rs_tables_matrices_and_distances_are_read():
    assert from_r("counts").cells.to_numpy().tolist() == [["l", "0", "1"], ["s", "1", "1"]]
    assert from_r("states").cells.to_numpy().tolist() == [["A", "B"], ["B", ""]]
    points = np.array([0, 1, 5, 12])
    assert (from_r("distances").stored[list("abcd")] == abs(points[:, None] - points)).all(
        axis=None
    )


def test_a_traminer_object_keeps_its_attributes_and_its_marks_are_no_states():
    sheet = from_r("careers")
    assert sheet.cells.to_numpy().tolist() == [["A", "", "B", "2"], ["B", "B", "", "0.5"]]
    assert sheet.stslist[1:4] == (["A", "B"], ["At school", "Busy"], ["#112233", "#445566"])
    assert (sheet.stslist.start, sheet.stslist.weights) == (16, "weights")


@pytest.mark.parametrize(
    ("conditions", "ids"),
    [
        ({"x": ["2"]}, [1, 3]),
        ({"x": ["third", "1"]}, [0, 2]),
        ({"x": {"from": "Second"}, "id": {"to": "2"}}, [1, 2]),
        ({"day": {"from": "2020-03", "to": "2020-03"}}, [1, 2]),
        ({"written": {"to": "2020-03-01"}}, [0, 1]),
    ],
)
def test_where_keeps_rows_by_code_label_or_span(conditions, ids):
    days = ["2020-02-29 10:00", "2020-03-01 10:00", "2020-03-31 10:00", None]
    frame = pd.DataFrame(
        {"id": range(4), "x": [1, 2, 3, 2], "day": pd.to_datetime(days), "written": days}
    )
    frame.attrs["variable_value_labels"] = {"x": {1: "First", 2: "Second", 3: "Third"}}
    sheet = sheet_of_frame(frame, "the frame")
    assert rows_where(sheet, conditions).numbers("id", "").tolist() == ids
    assert len(rows_where(sheet, {"id": {"from": "1"}}, lambda _: ["3"])) == 2
    with pytest.raises(al.InputError, match='Did you mean "Second"'):
        rows_where(sheet, {"x": ["Secnod"]})
