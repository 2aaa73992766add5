"""A large file is parsed a piece at a time, wherever the cuts fall."""

import pytest

from analysis_lib.data.files import delimited
from analysis_lib.data.files.sheet import read_sheet


@pytest.mark.parametrize("note", ["café", '"two\nlines"'])
@pytest.mark.parametrize("size", [12, 40])
def test_the_pieces_give_the_cells_of_the_whole(tmp_path, monkeypatch, note, size):
    pieces = delimited._pieces
    monkeypatch.setattr(delimited, "_pieces", lambda content, _: pieces(content, size))
    lines = ["id,state,note", *(f"{n},s{n // 7}" + f",{note}" * (n % 4 > 0) for n in range(30))]
    (path := tmp_path / "a.csv").write_bytes("\n".join(lines).encode())
    cells = read_sheet(path).cells
    assert list(cells.state) == [f"s{n // 7}" for n in range(30)]
    assert [x.split() for x in cells.note] == [
        note.strip('"').split() * (n % 4 > 0) for n in range(30)
    ]
