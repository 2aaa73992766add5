"""Files as people save them."""

import pytest

import analysis_lib as al
from analysis_lib.data.csv_output import inert
from analysis_lib.data.matrix_file import read_matrix
from analysis_lib.data.sheet import read_sheet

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
