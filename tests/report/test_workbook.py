"""The workbook, as openpyxl reads it."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.report.workbook import book
from analysis_lib.report.workbook.profile_sheet import letter_of

from studies import careers

AGREEMENT = ["Not at all", "No", "Neither", "Yes", "Very much"]
NAMES = ["=1+1", "<r>https://example.org</r>"]


def survey():
    """Two given clusters of 100, in which every figure is known."""
    return pd.DataFrame(
        {
            "sex": np.repeat(["man", "woman", "man", "woman"], [57, 43, 43, 57]),
            "cooks": np.repeat([3, 4, 5, 1, 2, 3], [20, 30, 50, 40, 40, 20]),
            "pet": np.repeat(["=cat", "007", "=cat", "007", None], [56, 44, 5, 15, 80]),
            "spends": np.r_[np.linspace(10, 30, 100), np.linspace(5, 15, 100)],
            "drinks": np.repeat(["tea;milk", "tea", "milk", "juice;milk"], 50),
            "group": np.repeat(["a", "b"], 100),
        }
    )


@pytest.fixture(scope="module")
def results():
    return al.run(
        survey(),
        kind="table",
        columns=["spends", "cooks"],
        supplementary=["pet", "drinks"],
        covariates=["sex"],
        labels={"cooks": {"label": "I like to cook", "values": AGREEMENT}, "sex": "=Sex"},
        numeric=["cooks"],
        transform={"spends": "log"},
        algorithms=[{"method": "given", "column": "group"}],
        choose={"names": NAMES},
        validation=False,
    )


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    results.save(folder := tmp_path_factory.mktemp("workbook"))
    return folder


def profile_of(folder):
    """Return the clusters' names, and the rows of the first sheet under each heading."""
    rows = list(openpyxl.load_workbook(folder / "tables.xlsx").worksheets[0].values)
    blocks = {"": (block := {})}
    for label, *cells in rows[4:]:
        if any(cell is not None for cell in cells):
            block[label] = cells
        else:
            blocks[label] = block = {}
    return rows[2][2::2], {heading: block for heading, block in blocks.items() if block}


@pytest.fixture(scope="module")
def profile(results, folder):
    """With the cells of the group `a` first, and its letter as A, whichever cluster it is."""
    names, blocks = profile_of(folder)
    assert list(names[:2]) == NAMES
    if results.memberships.cluster[0] == 1:
        return blocks
    swap = str.maketrans("AB", "BA")
    return {
        heading: {
            label: [
                x.translate(swap) if isinstance(x, str) else x
                for x in [*c[:1], *c[3:5], *c[1:3], *c[:4:-1]]
            ]
            for label, c in block.items()
        }
        for heading, block in blocks.items()
    }


def test_questions_come_in_the_order_of_the_file_with_their_text(profile):
    assert list(profile)[1:] == [
        "sex: =Sex",
        "cooks: I like to cook  (formed the clusters)",
        "pet",
        "spends  (formed the clusters)",
        "drinks",
    ]


def test_shares_have_their_letters_and_indices(profile):
    # z = 0.14 / sqrt(0.25 * 0.02) = 1.98
    assert profile["sex: =Sex"]["man"] == pytest.approx([0.5, 0.57, "B", 0.43, None, 114, 86])
    assert profile["sex: =Sex"]["woman"] == pytest.approx([0.5, 0.43, None, 0.57, "A", 86, 114])
    assert profile["drinks"]["milk"][:5] == pytest.approx([0.75, 0.5, None, 1, "A"])


def test_a_scale_has_boxes_and_a_mean_and_its_letters_are_descriptive(profile):
    lines = profile["cooks: I like to cook  (formed the clusters)"]
    assert list(lines)[:5] == AGREEMENT
    assert lines["Top two: Yes + Very much"] == pytest.approx([0.4, 0.8, "(B)", 0, None, 200, 0])
    assert lines["Mean (1 to 5)"][:5] == pytest.approx([3.05, 4.3, "(B)", 1.8, None])


def test_a_mean_is_in_the_units_of_the_file(profile):
    assert profile["spends  (formed the clusters)"]["Mean"][:4] == pytest.approx(
        [15, 20, "(B)", 10]
    )


def test_a_question_that_some_skipped_has_its_own_bases(profile):
    assert profile[""]["Unweighted base"][:4] == [200, 100, None, 100]
    assert profile["pet"]["Effective base of this question"][:5] == [120, 100, None, 20, "small"]
    assert profile["pet"]["=cat"][1:5] == pytest.approx([0.56, None, 0.25, None])  # z = 2.5
    assert "007" in profile["pet"]


def test_no_cell_is_a_formula_or_a_link_to_elsewhere(folder):
    with zipfile.ZipFile(folder / "tables.xlsx") as packed:
        content = b"".join(map(packed.read, packed.namelist()))
    assert b"=1+1" in content
    assert b"<f>" not in content
    assert b'TargetMode="External"' not in content


def test_every_table_has_a_sheet_with_its_numbers_whole(results, folder):
    sheets = openpyxl.load_workbook(folder / "tables.xlsx")
    for name in set(results.table_names) - {"partitions", "closeness"}:
        table, (_, header, *rows) = results.table(name), sheets[name[:31]].values
        assert len(rows) == len(table), name
        for place, (_, column) in enumerate(table.items()):
            if place and column.dtype.kind in "fi" and np.isfinite(column).any():
                known = np.flatnonzero(np.isfinite(column))
                cells = [rows[row][place] for row in known]
                assert cells == pytest.approx(column[known].tolist(), rel=1e-14), (name, header)


def test_the_same_results_give_the_same_bytes(results, folder, tmp_path):
    results.save(tmp_path)
    assert (tmp_path / "tables.xlsx").read_bytes() == (folder / "tables.xlsx").read_bytes()
    with zipfile.ZipFile(tmp_path / "tables.xlsx") as packed:
        assert {each.date_time[0] for each in packed.infolist()} == {1980}
        assert packed.read("docProps/core.xml").count(b">1980-") == 2


def test_sequences_show_their_mean_times_and_no_id(tmp_path):
    frame = careers().assign(id=lambda x: "person" + x.id.astype(str))
    keys = {"columns": {"from": "m1", "to": "m24"}, "id": "id", "weights": "weight"}
    results = al.run(frame, kind="sequences", k=2, validation=False, **keys)
    results.save(tmp_path)
    lines = next(block for heading, block in profile_of(tmp_path)[1].items() if heading)
    first = frame[results.memberships.cluster == 1]
    assert len(lines) > 2
    for state, cells in lines.items():
        times = (first.loc[:, "m1":"m24"] == state).sum(axis=1)
        assert cells[1] == pytest.approx(np.average(times, weights=first.weight))
    with zipfile.ZipFile(tmp_path / "tables.xlsx") as packed:
        texts = packed.read("xl/sharedStrings.xml").decode()
    assert not [each for each in frame.id if each in texts]
    assert "In tables/indicators.csv only" in texts


def test_formats_and_letters_are_those_of_a_spreadsheet():
    styles = {
        ".1%": "0.0%",
        ",.0f": "#,##0",
        "+.2f": "+0.00;-0.00;0.00",
        ".4g": "",
        ",": "#,##0",
    }
    assert {style: book.excel_format(style) for style in styles} == styles
    assert [letter_of(n) for n in (0, 25, 26, 199)] == ["A", "Z", "AA", "GR"]
