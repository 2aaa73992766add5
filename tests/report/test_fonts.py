"""Figures in other scripts than Latin."""

import warnings

import pytest
from matplotlib.font_manager import get_font_names

import analysis_lib as al
from analysis_lib.plots.canvas import shortened


@pytest.mark.skipif("Droid Sans Fallback" not in get_font_names(), reason="no Chinese font")
@pytest.mark.parametrize("format", ["pdf", "png"])
def test_letters_that_the_main_font_lacks_come_from_another(format, caplog):
    sequences = al.Sequences.from_wide([["工作", "学校"], ["σχολείο", "ἐργασία"]])
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing")
        al.plot_states(sequences, [0, 1]).as_file(format)
    assert "findfont" not in caplog.text


def test_a_chinese_character_takes_the_room_of_two_letters():
    assert (shortened("工作学校", 8), shortened("工作学校", 6)) == ("工作学校", "工作…")
