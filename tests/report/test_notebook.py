"""A study's results in Python, and figures from objects in memory."""

import re
import shutil

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import analysis_lib as al
from analysis_lib.settings.sequences import SequencesSettings

from studies import careers, problems_of, run_study, write_study

FOUR = al.Sequences.from_strings(["A-A", "A-B", "B-B", "B-A"], weights=[1, 3, 2, 2])
LINE = al.Distances.from_matrix(np.abs(np.subtract.outer([0, 1, 5, 7], [0, 1, 5, 7])))


def titles(figure):
    return [axes.get_title("left") for axes in figure.axes]


@pytest.mark.workflow
def test_a_figure_drawn_again_is_the_reports_own(example):
    for folder in (path.parent for path in example[0].glob("*/report.html")):
        results = al.Results(folder)
        assert sorted(results.figure_names) == sorted(x.stem for x in folder.glob("figures/*"))
        for name in results.figure_names[::7]:
            stored = (folder / "figures" / f"{name}.svg").read_text(encoding="utf-8")
            assert results.figure(name)._repr_svg_() == stored, name


@pytest.mark.workflow
def test_results_say_what_is_wrong(example, tmp_path):
    results = al.Results(example[0] / "careers")
    with pytest.raises(al.InputError, match='Did you mean "dendrogram"'):
        results.figure("dendogram")
    with pytest.raises(al.InputError, match='Did you mean "mean-times"'):
        results.table("mean times")
    with pytest.raises(al.InputError, match=r"Give one of its datasets: .*careers"):
        al.Results(example[0])
    copy = al.Results(shutil.copytree(results.folder, tmp_path / "careers"))
    assert copy.table("tables/clusters.csv").share.sum() == pytest.approx(1)
    with pytest.raises(al.InputError, match=r"is gone\. Run the study again"):
        copy.figure("dendrogram")


@pytest.mark.workflow
def test_other_formats_come_on_request_and_go_with_it(tmp_path):
    frame = careers(40).assign(id=[f"{n:03}" for n in range(40)])
    keys = {"id": "id", "columns": {"from": "m1", "to": "m24"}, "time_label": "Month"}
    study = write_study(tmp_path, frame, algorithms="pam", choose={"names": ["NA", "b"]}, **keys)
    plain = study.read_text()
    study.write_text(plain + "figures: jpeg\n")
    assert '"jpeg" is not possible here' in problems_of(study)
    study.write_text(plain + "figures: [pdf, png]\n")
    results = al.Results(run_study(study).folder)
    figures = results.folder / "figures"
    assert len(list(figures.iterdir())) == 3 * len(results.figure_names)
    assert Image.open(figures / "distribution.png").width == 7.2 * 300
    assert results.figure("distribution").axes[0].get_xlabel() == "Month"
    assert results.memberships.id.tolist() == frame.id.tolist()
    assert set(results.memberships.cluster_name) == {"NA", "b"}
    assert re.match(r"data: 2 clusters.*40 rows.*\n1 +NA ", repr(results), re.S)

    study.write_text(plain)
    assert "pam on om " not in run_study(study).said.partition("data: 2 clusters")[0]
    assert {path.suffix for path in figures.iterdir()} == {".svg"}


def test_a_pdf_embeds_truetype_whatever_the_users_settings(tmp_path):
    with mpl.rc_context({"pdf.fonttype": 3}):
        al.plot_states(FOUR).savefig(tmp_path / "a.pdf")
        assert mpl.rcParams["pdf.fonttype"] == 3
    content = (tmp_path / "a.pdf").read_bytes()
    assert b"/FontFile2" in content
    assert b"/Type3" not in content


def test_states_are_drawn_by_weight_for_named_groups():
    figure = al.plot_states(FOUR, ["x", "x", "y", None], states={"A": {"colour": "red"}})
    assert titles(figure) == ["x", "y"]
    assert [axes.texts[0].get_text() for axes in figure.axes] == [
        "50.0% weighted, n = 2",
        "25.0% weighted, n = 1",
    ]
    bands = figure.axes[0].collections[0]
    assert tuple(bands.get_facecolor()[-1]) == (1, 0, 0, 1)
    # In group x, A holds all the weight at first, then 1 of 4.
    assert set(bands.get_paths()[-1].vertices[:, 1]) == {0, 0.25, 1}


def test_sequences_are_as_tall_as_their_weights_with_the_best_fitting_on_top():
    states = {"A": {"colour": "#ff0000"}, "B": {"colour": "#0000ff"}}

    def ends_in_a(*distances):
        figure = al.plot_sequences(FOUR, [0, 0, 0, 1], *distances, states=states)
        assert titles(figure) == ["Cluster 1", "Cluster 2"]
        return (figure.axes[0].images[0].get_array()[:, -1, 0] == 255).tolist()

    assert ends_in_a() == [True] * 100 + [False] * 500
    # On a line at 6, 0, 1 and 7, the row A-A lies nearest to the other cluster.
    places = np.array([6, 0, 1, 7])
    distances = al.Distances.from_matrix(np.abs(places[:, None] - places), weights=[1, 3, 2, 2])
    assert ends_in_a(distances) == [False] * 500 + [True] * 100


def test_a_long_name_takes_two_lines():
    names = ["Early marriage, then children", "SC/12-FE/24-JL/3-TR/12-EM/21", "x", "x"]
    assert titles(al.plot_states(FOUR, names)) == [
        "Early marriage, then\nchildren",
        "SC/12-FE/24-JL/3-TR/12-\nEM/21",
        "x",
    ]


def test_standard_scores_are_turned_so_that_higher_is_better():
    quality = pd.DataFrame({"k": [4, 2, 3], "ASWw": [0.3, 0.1, 0.2], "HC": [0.6, 0.2, 0.4]})
    figure = al.plot_quality(quality, ["ASWw", "HC"], standardised=True)
    curves = {line.get_label(): line.get_xydata() for line in figure.axes[0].lines}
    np.testing.assert_allclose(curves["ASWw"], [[2, -1], [3, 0], [4, 1]], atol=1e-12)
    np.testing.assert_allclose(curves["−HC"], [[2, 1], [3, 0], [4, -1]], atol=1e-12)


def test_the_tree_is_cut_between_its_merges():
    axes = al.plot_tree(al.hierarchical(LINE, "single"), 2, list("abcd")).axes[0]
    assert axes.lines[0].get_ydata()[0] == 3  # merges at 1, 2 and 4
    assert sorted(label.get_text() for label in axes.get_xticklabels()) == list("abcd")


def test_silhouettes_skip_a_label_that_no_row_has():
    axes = al.plot_silhouettes(LINE, [0, 0, 2, 2]).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1", "3"]
    # The row at 0 is 0.5 from its cluster, itself included, and 6 from the other.
    assert axes.patches[0].get_data().values[0] == pytest.approx(1 - 0.5 / 6)


def test_the_numbers_of_many_clusters_do_not_overlap():
    places = np.arange(120.0)
    distances = al.Distances.from_matrix(np.abs(places[:, None] - places))
    tree = al.hierarchical(distances, "ward")
    for figure in al.plot_tree(tree, 50), al.plot_silhouettes(distances, tree.cut(50)):
        figure.draw_without_rendering()
        boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
        assert len(boxes) > 10
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: al.plot_states(FOUR, [0, 1]), "2 labels for 4 rows"),
        (lambda: al.plot_states(FOUR, [None] * 4), "No row has a label"),
        (lambda: al.plot_states(FOUR, states={"C": "c"}), 'no state "C"'),
        (lambda: al.plot_states(FOUR, states={"A": {"color": "red"}}), 'mean "colour"'),
        (lambda: al.plot_states(FOUR, states={"A": {"colour": "rad"}}), "not a colour"),
        (lambda: al.plot_sequences(FOUR, distances=LINE), "two groups"),
        (lambda: al.plot_silhouettes(LINE, [0] * 4), "two clusters"),
        (lambda: al.plot_tree(al.hierarchical(LINE, "ward"), 2, ["a"]), "1 names for 4 rows"),
        (lambda: al.plot_quality(pd.DataFrame({"k": [2, 2], "HG": 0.5})), "one row for each k"),
        (lambda: al.plot_quality(pd.DataFrame({"k": [2], "HG": 0.5}), "hg"), 'mean "HG"'),
    ],
)
def test_bad_input_is_refused(draw, message):
    with pytest.raises(al.InputError, match=message):
        draw()


def test_numbered_states_take_their_labels_initials_unless_these_clash():
    states = {
        "0": "With parents",
        "1": "Married",
        "2": "Left home",
        "3": "Lost house",
        "4": {"label": "In work", "code": "W"},
        "5": "Schooling",
        "school": "At school",
    }
    config = SequencesSettings(kind="sequences", path="a.csv", columns=["a"], states=states)
    codes = [style["code"] for style in config.styles().values()]
    assert codes == ["WP", "MA", None, None, "W", None, None]
