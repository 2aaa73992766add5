"""The figures of a table, drawn from results in memory."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.describe.profile_names import answer_title
from analysis_lib.describe.traits import TableTraits

FRAME = pd.DataFrame(
    {
        "x": [1, 3, np.nan, 10, 12, 14],
        "y": [2, 1, 4, 3, 7, 5],
        "z": [0, 1, 0, 2, 0, 1],
        "pet": ["cat", "cat", None, "cat", "dog", "dog"],
    },
    index=list("abcdef"),
)
LABELS = np.array([0, 0, 0, 1, 1, 1])


def written(canvas):
    return {text.get_text(): text.get_position() for text in canvas.axes[0].texts}


def test_each_figure_shows_in_a_notebook():
    analysis = al.famd(FRAME)
    figures = [
        al.plot_scree(analysis),
        al.plot_factor_map(analysis, LABELS),
        al.plot_correlation_circle(analysis, axes=(1, 3)),
        al.plot_category_map(analysis),
        al.plot_profiles(analysis, LABELS),
    ]
    assert all("<svg" in figure._repr_svg_() for figure in figures)


def test_the_factor_map_places_the_rows_on_the_axes_asked_for_even_if_not_kept():
    numbers = FRAME[["x", "y", "z"]]
    canvas = al.plot_factor_map(al.pca(numbers, axes=1), axes=(3, 1))
    places = al.pca(numbers, axes=3).row_coordinates[["axis_3", "axis_1"]]
    assert any(np.allclose(x.get_xydata(), places) for x in canvas.axes[0].lines[2:])
    assert canvas.axes[0].get_xlabel().startswith("Axis 3")
    assert set(written(canvas)) == set("abcdef")


def test_the_numbers_of_clusters_with_one_centre_do_not_hide_each_other():
    points = np.array([[1, 0], [-1, 0], [0, 2], [0, -2], [3, 3], [-3, -3]])
    canvas = al.plot_factor_map(al.pca(points), [0, 0, 1, 1, 2, 2], names=[])
    inches = canvas.axes[0].transData.transform(list(written(canvas).values())) / canvas.dpi
    assert len(inches) == 3
    assert min(np.linalg.norm(a - b) for a, b in combinations(inches, 2)) > 0.18


def test_traits_are_weighted_means_over_the_rows_that_answered():
    table = al.Table.from_frame(FRAME, [3, 1, 1, 1, 1, 1])
    traits = TableTraits(table, ["x", "pet"]).of(LABELS, 2)
    names = [trait.name for trait in traits.each]
    assert names == ["x", "pet: (missing)", "pet: cat", "pet: dog"]
    np.testing.assert_allclose(traits.means, [[1.5, 1 / 5, 1, 0], [12, 0, 1 / 3, 2 / 3]])
    deviation = np.std([1, 1, 1, 3, 10, 12, 14])
    np.testing.assert_allclose(traits.gaps[:, 0], np.array([1.5 - 6, 12 - 6]) / deviation)


def test_profiles_show_one_of_two_answers():
    canvas = al.plot_profiles(FRAME[["x", "pet"]], LABELS)
    assert {x.get_text() for x in canvas.axes[0].get_yticklabels()} == {"x", "pet: cat"}
    assert {"2.00", "12.0", "8.00", "100%", "33%", "60%"} == set(written(canvas))


def test_a_table_of_counts_has_a_joint_map_and_profiles():
    analysis = al.ca(pd.DataFrame([[9, 1], [7, 3], [2, 8]], list("pqr"), ["bus", "car"]))
    assert set(written(al.plot_category_map(analysis))) == {*"pqr", "bus", "car"}
    assert {"80%", "20%", "60%", "40%"} == set(written(al.plot_profiles(analysis, [0, 0, 1])))


@pytest.mark.parametrize(
    ("draw", "options", "advice"),
    [
        ("plot_category_map", {}, "Use plot_correlation_circle"),
        ("plot_correlation_circle", {"axes": (0, 1)}, "from 1 to 2"),
        ("plot_factor_map", {"labels": [0, 1]}, "2 labels for 6 rows"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_refused(draw, options, advice):
    with pytest.raises(al.InputError, match=advice):
        getattr(al, draw)(al.pca(FRAME[["y", "z"]]), **options)


def test_an_answer_that_repeats_its_question_stands_alone():
    assert answer_title("tea.time", "Not.tea time") == "Not.tea time"
    assert answer_title("age", "teenage") == "age: teenage"


def test_five_cards_share_a_slide_and_a_star_is_explained_only_where_there_is_one(tmp_path):
    random, groups = np.random.default_rng(0), np.arange(200) % 5
    frame = pd.DataFrame(random.normal(size=(200, 12)) + 9 * random.normal(size=(5, 12))[groups])
    frame = frame.add_prefix("x").assign(noise=random.normal(size=200))
    keys = {"k": 5, "algorithms": ["ward"], "validation": False, "typing_tool": False}
    al.run(frame, kind="table", columns=[*frame][:-1], supplementary=["noise"], **keys).save(
        tmp_path
    )
    assert [path.name for path in tmp_path.glob("figures/cluster-cards*")] == ["cluster-cards.svg"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "noise*</span>" not in page  # on no card: only the profiles show it
    assert page.count("A star marks") == 1
