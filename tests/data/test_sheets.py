"""Files as people save them."""

import csv
import io
import random

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.data.files.csv_output import inert, write_columns, write_csv
from analysis_lib.data.files.matrix_file import read_matrix
from analysis_lib.data.files.sheet import read_sheet
from analysis_lib.data.files.ticks import separator_of

CLEAN = "id,weight,t1\n007,1.5,été\n8,1200.25,NA\n"
FORMS = {
    "clean": CLEAN.encode(),
    "marked": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "french": "id;weight;t1\n007;1,5;été\n8;1 200,25;NA\n".encode(),
    "grouped": 'id,weight,t1\n007,1.5,été\n8,"1,200.25",NA\n'.encode(),
    "titled": f"A survey, wave 1,,\n\n{CLEAN}\n,,\n".encode(),
    "padded": " ID , Weight , T1 \n 007 , 1.5 , été \n\n8,1200.25,NA \n".encode(),
    "trailing delimiter": CLEAN.replace("\n", ",\n").encode(),
    "spaces": '"id" "weight" "t1"\n"1" "007" 1.5 "été"\n"2" "8" 1200.25 NA\n'.encode(),
    "padded quotes": 'id, weight, t1\n"007" , "1.5", "été"\n8, "1,200.25", NA\n'.encode(),
    "excel's hint": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "header on two lines": CLEAN.replace("weight", '"weight\n"').encode(),
    "write.csv": '"","id","weight","t1"\n"1","007",1.5,"été"\n"2","8",1200.25,NA\n'.encode(),
    "write.table": '"id","weight","t1"\n"1","007",1.5,"été"\n"2","8",1200.25,NA\n'.encode(),
}


def sheet_of(tmp_path, content, **options):
    (tmp_path / "data.csv").write_bytes(content)
    return read_sheet(tmp_path / "data.csv", ["weight", "t1"], **options)


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_reads_as_the_clean_file(tmp_path, content):
    sheet = sheet_of(tmp_path, content)
    assert sheet.ids("id") == ["007", "8"]
    assert sheet.numbers("weight", "weights").tolist() == [1.5, 1200.25]
    assert sheet.text("t1", "columns").tolist() == ["été", "NA"]


def test_an_ambiguous_comma_names_the_key_that_settles_it(tmp_path):
    content = b'weight,t1\n"1,234",A\n2,B\n'
    with pytest.raises(al.InputError, match=r'Row 2.*"1,234".*decimal'):
        sheet_of(tmp_path, content).numbers("weight", "weights")
    assert sheet_of(tmp_path, content, decimal=",").numbers("weight", "weights").iloc[0] == 1.234


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,weight,t1\n1,1,A\n\n2,heavy,B\n", 'Row 4, column "weight" holds "heavy"'),
        (b"id,weight,t1\n1,1,A\n2,1,5,B\n", "Row 3 of data.csv has more cells"),
        (b"id,weight,t1\n1,1,A\n2,1,B\n1,1,C\n", "Rows 2 and 4 of data.csv have the same id"),
        (b'id,weight,t1\n1,1,A\n2,1,"B\n3,1,C\n', "Row 3 of data.csv has an unclosed quot"),
        (b'id,weight,t1\n1,1,"A\nB"\n2,?,B\n', 'Row 3, column "weight"'),
        (b"id,weight,t1\n1,1,A\n2,1,B\nTotal,2,\n", 'Row 4 of data.csv is called "Total"'),
        (b"id;weight;t1\n1;1.234;A\n2;7;B\n", "the point may mark decimals or thousands"),
        (b"id,weight,t1\n1,1.5,A\n2,1.2.3,B\n", 'holds "1.2.3"'),
        (b"PK\x03\x04\x00\x00", "not a text file"),
        (b"id,weight,t1\n", "no rows"),
        (b"", "no rows"),
    ],
)
def test_faults_are_placed(tmp_path, content, message):
    with pytest.raises(al.InputError, match=message):
        sheet = sheet_of(tmp_path, content)
        sheet.ids("id")
        sheet.numbers("weight", "weights")


def test_the_columns_of_a_matrix_are_matched_to_its_rows(tmp_path):
    (tmp_path / "costs.csv").write_text(",C,A,B\nA,2,0,1\nB,3,1,0\nC,0,2,3\n")
    labels, values = read_matrix(tmp_path / "costs.csv", None, "substitution")
    assert (labels, values.tolist()) == (list("ABC"), [[0, 1, 2], [1, 0, 3], [2, 3, 0]])


def test_formulas_are_defused_but_numbers_are_not():
    cells = ["=1+1", "@x", "-A", "-3", "+3361", "a=b"]
    assert list(map(inert, cells)) == ["'=1+1", "'@x", "'-A", "-3", "+3361", "a=b"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"weight;t1\n1.234;0,5\n7;1\n", [1234, 7]),
        (b"weight;t1\n1.234;0.5\n7;1\n", [1.234, 7]),
        (b"weight;t1\n1,234;0.5\n7;1\n", [1234, 7]),
        (b"weight;t1\n1,234;A\n7;B\n", [1.234, 7]),
        (b"weight;t1\n1.234;A\n1.000,5;B\n", [1234, 1000.5]),
        ("weight,t1\n−1'234.5,A\n+1e-3,B\n".encode(), [-1234.5, 0.001]),
    ],
)
def test_the_decimal_mark_is_that_of_the_column_or_else_of_the_file(tmp_path, content, expected):
    assert sheet_of(tmp_path, content).numbers("weight", "weights").tolist() == expected


def test_case_tells_codes_apart_but_not_words(tmp_path):
    sheet = sheet_of(tmp_path, b"weight,t1\nRED,a\nred,A\nRed,AaBb\nNA,aabb\n")
    assert sheet.categories("weight", "columns").cat.codes.tolist() == [0, 0, 0, -1]
    assert sheet.categories("t1", "columns").nunique() == 4


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-le"])
def test_another_encoding_is_named_as_the_cause_and_read_by_its_key(tmp_path, encoding):
    content = "weight,t1\n1,šťastně\n".encode(encoding)
    with pytest.raises(al.InputError, match="encoding") as refusal:
        sheet_of(tmp_path, content)
    assert refusal.value.key == "encoding"
    assert sheet_of(tmp_path, content, encoding=encoding).text("t1", "").tolist() == ["šťastně"]


def test_an_unknown_encoding_is_refused(tmp_path):
    with pytest.raises(al.InputError, match='no encoding "ansi1"'):
        sheet_of(tmp_path, CLEAN.encode(), encoding="ansi1")


ANSWERS = "R_1,1,2\nR_2,3,4\nR_3,5,1\n"
QUESTIONS = 'Response ID,I like cooking,"I eat out,\noften"\n'
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3)) + "\n"


@pytest.mark.parametrize("below", [QUESTIONS + IMPORT_IDS, QUESTIONS, f"\n{QUESTIONS}"])
def test_the_rows_under_a_survey_tools_header_are_labels(tmp_path, below):
    sheet = sheet_of(tmp_path, f"ResponseId,weight,t1\n{below}{ANSWERS}".encode())
    assert sheet.numbers("weight", "").tolist() == [1, 3, 5]
    assert sheet.codebook.title("t1") == "I eat out, often"
    assert sheet.stored.index[0] == 3 + (below != QUESTIONS) and sheet.notes


@pytest.mark.parametrize("first", ["R_0,no answer,no answer", "R_0,kg,cm", "R_0,,not at all"])
def test_a_first_case_with_words_among_numbers_is_no_row_of_labels(tmp_path, first):
    assert len(sheet_of(tmp_path, f"id,weight,t1\n{first}\n{ANSWERS}".encode())) == 4


def test_surveymonkeys_items_are_named_after_their_question(tmp_path):
    lines = [
        "Respondent ID,Collector ID,Age,Rate these,,",
        ",,Response,Bus,Train,Car",
        "1,7,30,1,2,3",
    ]
    sheet = sheet_of(tmp_path, "\n".join(lines).encode())
    assert sheet.header[2:] == ["Age", "Rate these - Bus", "Rate these - Train", "Rate these - Car"]
    assert len(sheet) == 1


def test_rows_of_empty_cells_are_remembered_but_blank_lines_are_not(tmp_path):
    sheet = sheet_of(tmp_path, b"weight,t1\n\n1,A\n,\n2,B\n\n3,C\n,\n")
    assert [rows.tolist() for rows in sheet.skipped.values()] == [[4]]


@pytest.mark.parametrize(
    ("names", "are_ids"), [("ab", True), ("59", True), ("12", False), ("aa", False)]
)
def test_row_names_are_the_ids_unless_they_count_or_repeat(tmp_path, names, are_ids):
    sheet = sheet_of(
        tmp_path, '"";"weight";"t1"\n"{}";1,5;"A"\n"{}";2;"B"\n'.format(*names).encode()
    )
    assert sheet.id_column == ("" if are_ids else None)


@pytest.mark.parametrize(
    ("answers", "separator"),
    [
        (["bus", "train", "bus;train"], ";"),
        (["bus;", "train;", "train;bus;"], ";"),
        (["a|b", "a|c", "b|c", "a|b|c"], "|"),
        (["Car (own, hired)", "Bus", "Bus, Car (own, hired)"], ","),
        (["Yes", "Yes, often", "No", "No, never"], None),
        ([f"{a}, {b}" for a in ("Yes", "No") for b in ("often", "at times", "once")], None),
        (["Single; no children", "Single; children", "Married"], None),
    ],
)
def test_lists_of_ticks_are_told_from_answers_with_punctuation(answers, separator):
    assert separator_of(answers) == separator


@pytest.mark.parametrize("seed", range(40))
def test_any_table_comes_back_with_its_row_numbers(tmp_path, seed):
    draw = random.Random(seed)
    words = ["", "A", "007", "1.5", "é", "a b", *(['x"y', "a,b;c", "two\nlines"] * (seed % 2))]
    rows = [[draw.choice(words) for _ in range(3)] for _ in range(draw.choice([5, 300]))]
    written = [row[: 1 + max(n for n in range(3) if row[n] or not n)] for row in rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=draw.choice(",;\t|"))
    writer.writerows([["Title"], ["weight", "t1", "t2"], *(written if seed % 3 == 0 else rows)])
    cells = sheet_of(tmp_path, text.getvalue().encode()).cells
    found = dict(zip(cells.index, cells.to_numpy().tolist(), strict=True))
    assert found == {number: row for number, row in enumerate(rows, 3) if any(row)}


@pytest.mark.parametrize("mark", ".,")
def test_a_column_of_cells_that_all_differ_reads_like_any_other(tmp_path, mark):
    values = np.random.default_rng(1).normal(size=5000).tolist()
    lines = [f"{n:05}; {value!r}".replace(".", mark) for n, value in enumerate(values)]
    sheet = sheet_of(tmp_path, "\n".join(["t1;weight", *lines, "x;NA", "y;-99.0"]).encode())
    assert sheet.holds_numbers("weight", "weights")
    assert sheet.ids("t1")[:2] == ["00000", "00001"]
    assert len(sheet.categories("t1", "columns").cat.categories) == 5002
    if mark == ",":
        with pytest.raises(al.InputError, match="Row 5003"):
            sheet.numbers("weight", "weights")
    read = sheet.numbers("weight", "weights", ["-99.0"])
    np.testing.assert_array_equal(read, [*values, np.nan, np.nan])


MATRICES = {
    "labelled": "state,A,B,C\nA,0,1.5,2\nB,1.5,0,3\nC,2,3,0\n",
    "french": "Costs, by hand\n\n;A;B;C\nA;0;1,5;2\nB;1,5;0;3\nC;2;3;0\nSource: none\n",
    "above": "A,B,C\n0,1.5,2\n1.5,0,3\n2,3,0\n",
    "beside": "A,0,1.5,2\nB,1.5,0,3\nC,2,3,0\n",
    "bare": "0,1.5,2\n1.5,0,3\n2,3,0\n",
    "spaces": "0   1.5 2\n1.5 0   3\n2   3   0\n",
    "TraMineR": '"A->","B->","C->"\n"A->",0,1.5,2\n"B->",1.5,0,3\n"C->",2,3,0\n',
    "lower": ",A,B,C\nA,0\nB,1.5,0\nC,2,3,0\n",
    "lower, no diagonal": ",A,B,C\nA\nB,1.5\nC,2,3\n",
    "lower, bare": "0\n1.5,0\n2,3,0\n",
    "upper": ",A,B,C\nA,0,1.5,2\nB,,0,3\nC,,,0\n",
    "upper, no diagonal": ",A,B,C\nA,,1.5,2\nB,,,3\nC,,,\n",
    "upper, bare": "0,1.5,2\n,0,3\n,,0\n",
}


@pytest.mark.parametrize("content", MATRICES.values(), ids=MATRICES)
def test_every_form_of_a_matrix_gives_the_same_costs(tmp_path, content):
    (tmp_path / "costs.csv").write_text(content)
    labels, values = read_matrix(tmp_path / "costs.csv", None, "substitution", "ABC")
    assert (labels, values.tolist()) == (list("ABC"), [[0, 1.5, 2], [1.5, 0, 3], [2, 3, 0]])


@pytest.mark.parametrize("content", [",0,1\n0,0,5\n1,5,0\n", "0,1\n0,5\n5,0\n"])
def test_the_labels_of_a_matrix_may_be_numbers(tmp_path, content):
    (tmp_path / "costs.csv").write_text(content)
    labels, values = read_matrix(tmp_path / "costs.csv", None, "substitution")
    assert (labels, values.tolist()) == (["0", "1"], [[0, 5], [5, 0]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0,1\n1,0\n", "no states are declared"),
        ("1\n2,3\n4,5,6\n", "square matrix"),
        ("", "square matrix"),
        (",A,B\nA,0,1\nB,1,0\nTotal,1,1\n", "costs.csv"),
        (",A,B\nA,0,1\nB,1,2\n", "Row 3 of costs.csv has no 0 on the diagonal"),
        (",A,B\nA,0,1\nB,x,0\n", 'Row 3, column "A" holds "x"'),
        (",A,B\nA,0,1\nC,1,0\n", 'no column for "C"'),
        (",A,B\nA,0,1\nA,1,0\n", "the same label"),
    ],
)
def test_a_faulty_matrix_is_explained(tmp_path, content, message):
    (tmp_path / "costs.csv").write_text(content)
    with pytest.raises(al.InputError, match=message):
        read_matrix(tmp_path / "costs.csv", None, "substitution")


def write_by_columns(path, header, rows):
    write_columns(path, header, zip(*rows, strict=True))


def test_masked_cells_are_empty_and_doubles_keep_every_digit(tmp_path):
    numbers, gaps = np.random.default_rng(1).lognormal(0, 9, 30_000), np.arange(30_000) % 3 == 0
    masked = [np.ma.array(x, mask=gaps) for x in (numbers, np.array(["@a", "b"] * 15_000, object))]
    write_columns(path := tmp_path / "out.csv", "abc", [np.arange(30_000).astype(str), *masked])
    ids, values, texts = zip(*csv.reader(path.read_text().split()[1:]), strict=True)
    assert list(ids) == list(map(str, range(30_000)))
    assert [float(x or 0) for x in values] == (numbers * ~gaps).tolist()
    assert texts == ("", "b", "'@a", "", "'@a", "b") * 5000


@pytest.mark.parametrize("write", [write_csv, write_by_columns])
def test_a_written_table_reads_back(tmp_path, write):
    rows = [["007", 1, 0.1, 'a "b", c\r', True], ["=x", None, float("nan"), "-3", None]] * 700
    write(tmp_path / "out.csv", ["id", "a,b", "@c", "d", "e"], rows)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["id", "a,b", "'@c", "d", "e"],
            *[["007", "1", "0.1", 'a "b", c\r', "True"], ["'=x", "", "", "-3", ""]] * 700,
        ]


@pytest.mark.parametrize("full_rows", [0, 150])
@pytest.mark.parametrize("last", [["4", "a", ""], ["4", "a,b", ""]])
def test_short_rows_end_in_empty_cells_and_keep_their_numbers(tmp_path, full_rows, last):
    lines = ["weight,t1,t2", *["1,x,y"] * full_rows, "2", "", "3,,z", f'4,"{last[1]}"']
    cells = sheet_of(tmp_path, "\r\n".join(lines).encode()).cells.iloc[full_rows:]
    assert cells.to_numpy().tolist() == [["2", "", ""], ["3", "", "z"], last]
    assert (cells.index - full_rows).tolist() == [2, 4, 5]


def test_an_unclosed_quotation_at_the_end_of_a_ragged_file_is_refused(tmp_path):
    with pytest.raises(al.InputError, match=r"Row 153 .* unclosed"):
        sheet_of(tmp_path, b"weight,t1\n1\n" + b"1,x\n" * 150 + b'2,"y')
