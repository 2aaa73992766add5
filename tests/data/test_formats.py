"""Every format gives the cells of the clean CSV file."""

import gzip
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from openpyxl import Workbook

import analysis_lib as al
from analysis_lib.data.files.file_path import split_part
from analysis_lib.data.files.matrix_file import read_matrix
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


WRITERS = {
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
    assert "unused" not in cells.q.cat.categories and set(cells.none) == {""}


def test_stored_numbers_read_as_their_text_would(tmp_path):
    frame = pd.DataFrame({"x": [0.1, None, -9, None], "y": [99, None, 99, None]})
    frame.to_parquet(tmp_path / "t.parquet")
    sheet = read_sheet(tmp_path / "t.parquet")
    assert sheet.cells.to_numpy().tolist() == [["0.1", "99"], ["-9", "99"]]
    assert sheet.numbers("x", "", ["-9.0"]).fillna(7).tolist() == [0.1, 7]
    assert sheet.holds_numbers("y", "")
    assert not sheet.holds_numbers("y", "", ["99"])
