"""What holds for every `al.` name: pandas' labels, lists of k, sentences for slips, and types."""

import inspect
import pickle
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_index_equal, assert_series_equal

import analysis_lib as al

from reference import assert_close
from studies import ROOT

RANDOM = np.random.default_rng(1)
INDEX = pd.Index(RANDOM.permutation(40), name="person")
NUMBERS = pd.DataFrame(RANDOM.gamma(4, size=(40, 3)), INDEX, ["x", "y", "size"])
STATES = pd.DataFrame(RANDOM.choice([*"ABC"], (40, 5)), INDEX).add_prefix("t")
WEIGHTS = pd.Series(RANDOM.integers(500, 1500, 40), INDEX)
LABELS = pd.Series(np.arange(40) % 3, INDEX)
SEX = pd.Series(RANDOM.choice([*"fm"], 40), INDEX, name="sex")


def sequences(weights=None):
    return al.Sequences.from_wide(STATES, weights)


@cache
def distances():
    return al.table_distances(NUMBERS)


@pytest.mark.parametrize(
    "result",
    [
        lambda: al.kmeans(NUMBERS, 3).labels,
        lambda: al.kmeans(al.pca(NUMBERS).row_coordinates, 3).distances,
        lambda: al.kmeans(NUMBERS, 3).distances_from(NUMBERS),
        lambda: al.ward(al.Points.from_array(NUMBERS)).cut(3),
        lambda: al.ward_kmeans(NUMBERS, [2], tree=al.ward(NUMBERS))[0].labels,
        lambda: al.hierarchical(al.sequence_distances(sequences())).cut(3),
        lambda: al.pam(al.Distances.from_matrix(distances().to_frame()), 3).labels,
        lambda: al.pca(al.Table.from_frame(NUMBERS)).scores,
        lambda: al.pca(NUMBERS).rotate().row_cos2,
        lambda: al.pca(NUMBERS).rows.to_frame("cos2"),
        lambda: al.mca(STATES).keeping(2).row_coordinates,
        lambda: al.factorial_analysis(NUMBERS.join(STATES)).row_coordinates,
        lambda: al.mca(STATES.head(30)).transform(STATES),
        lambda: al.ca(NUMBERS).coordinates()[0],
        lambda: al.ca(NUMBERS).attractions,
        lambda: al.silhouettes(distances(), LABELS.to_numpy()),
        lambda: al.clara(NUMBERS, [2])[0].labels,
        lambda: al.reference_distances(sequences(), [0, 1]),
        lambda: al.sequence_indicators(sequences())["entropy"],
        lambda: al.discriminant_check(NUMBERS, LABELS).posteriors,
    ],
)
def test_the_index_that_goes_in_comes_out(result):
    assert_index_equal(result().index, INDEX)


def test_the_names_of_columns_come_out():
    analysis, fit = al.pca(NUMBERS, 2), al.kmeans(NUMBERS, 3)
    for by_column in (analysis.loadings, analysis.rotate().loadings, analysis.communalities):
        assert list(by_column.index) == ["x", "y", "size"]
    assert list(analysis.row_coordinates) == list(analysis.loadings) == ["axis_1", "axis_2"]
    pd.testing.assert_frame_equal(
        fit.centres, NUMBERS.groupby(fit.labels).mean(), check_names=False
    )
    assert list(al.principal_coordinates(distances()).coordinates) == ["axis_1", "axis_2"]


def test_columns_are_matched_by_name():
    fit, backwards = al.kmeans(NUMBERS, 3), ["size", "y", "x"]
    assert_close(fit.distances_from(NUMBERS[backwards]).min(axis=1), fit.distances)
    again = al.kmeans(NUMBERS, 3, centres=fit.centres[backwards], iterations=0)
    assert_series_equal(again.labels, fit.labels)


def test_arrays_give_arrays():
    rows = NUMBERS.to_numpy()
    found = al.pca(rows).loadings, al.kmeans(rows, 2).centres, al.ward(rows).cut(2)
    assert all(type(x) is np.ndarray for x in (*found, al.ca(rows).row_coordinates))


@pytest.mark.parametrize(
    "result",
    [
        lambda mix: al.pca(NUMBERS, weights=mix(WEIGHTS)).eigenvalues,
        lambda mix: al.kmeans(NUMBERS, 3, mix(WEIGHTS)).centres,
        lambda mix: al.ccc(NUMBERS, mix(LABELS), mix(WEIGHTS)),
        lambda mix: al.Table.from_frame(NUMBERS, mix(WEIGHTS)).weights,
        lambda mix: al.mean_times(sequences(mix(WEIGHTS)), mix(LABELS)).means,
        lambda mix: al.quality_range(distances(), [mix(LABELS)]),
        lambda mix: al.discrepancy_test(distances(), mix(SEX), 10).r2,
        lambda mix: al.multifactor_test(distances(), mix(SEX.to_frame()), 10).total.r2,
        lambda mix: al.independence_test(LABELS, mix(SEX), mix(WEIGHTS)).weights,
        lambda mix: al.cross_table(LABELS, mix(SEX), mix(WEIGHTS)),
        lambda mix: al.multiple_choice_table(SEX, mix(STATES), mix(WEIGHTS)),
        lambda mix: al.Distribution.of(NUMBERS.x, mix(WEIGHTS)).moments,
        lambda mix: al.Sequences.from_channels({"a": sequences(), "b": mix(STATES)}).codes,
        lambda mix: (
            al.Estimator(al.SampleDesign.from_frame(NUMBERS), mix(WEIGHTS), mix(LABELS))
            .means(mix(NUMBERS.x))
            .values
        ),
    ],
)
def test_a_series_is_aligned_on_the_index(result):
    assert_close(result(lambda x: x.sort_index()), result(lambda x: x))


def test_a_series_may_cover_more_rows_on_any_kind_of_index():
    pairs = pd.MultiIndex.from_arrays([SEX, INDEX])
    table = al.Table.from_frame(NUMBERS.set_axis(pairs)[::-2], WEIGHTS.set_axis(pairs))
    assert table.weights.tolist() == WEIGHTS.tolist()[::-2]


@pytest.mark.parametrize(
    ("weights", "words"),
    [(WEIGHTS.drop(7), 'lacks "7"'), (WEIGHTS.rename({7: 8}), 'has "8" twice')],
)
def test_a_series_that_cannot_be_aligned_gets_a_sentence(weights, words):
    with pytest.raises(al.InputError, match=f"index of `weights` {words}"):
        al.pca(NUMBERS, weights=weights)


@pytest.mark.parametrize(
    "cut",
    [
        lambda k: al.pam(distances(), k),
        lambda k: al.kmeans(NUMBERS, k=k, weights=WEIGHTS, starts=2),
        lambda k: al.ward(NUMBERS).cut(k),
    ],
)
def test_a_list_of_k_gives_a_list_of_results(cut):
    for k, found in zip([4, 2], cut(np.array([4, 2])), strict=True):
        assert_series_equal(getattr(found, "labels", found), getattr(cut(k), "labels", cut(k)))


def test_one_k_will_do_for_a_list():
    for fit in al.pam_range(distances(), 3), al.ward_kmeans(NUMBERS, k=3):
        assert fit.labels.nunique() == 3


@pytest.mark.parametrize(
    "call",
    [al.ward, al.table_distances, lambda x: al.kmeans(x, 2), lambda x: al.ccc(x, LABELS)],
)
def test_distances_are_not_taken_for_coordinates(call):
    for square in distances().to_numpy(), distances().to_frame().round(2):
        with pytest.raises(al.InputError, match=r"Distances\.from_matrix"):
            call(square)
    call(al.Points.from_array(square))


@pytest.mark.parametrize("method", [al.pca, al.mca, al.famd])
def test_supplementary_columns_change_no_cluster(method):
    active = STATES.iloc[:, :3] if method is al.mca else NUMBERS // 3
    both = active.assign(a=WEIGHTS % 7)
    plain, beside = method(active, 2), method(both, 2, supplementary="a")
    assert plain.row_coordinates.equals(beside.row_coordinates)
    plain = al.table_distances(active, "matching")
    beside = al.table_distances(both, "matching", supplementary="a")
    assert al.hierarchical(plain).cut(5).equals(al.hierarchical(beside).cut(5))


def test_groups_keep_their_numbers_in_figures():
    def titles(labels):
        figure = al.plot_states(sequences(), labels)
        return [axes.get_title("left") for axes in figure.axes]

    assert titles(np.resize([10, 1, 2, 3], 40)) == ["1", "2", "3", "10"]
    assert titles(LABELS) == ["Cluster 1", "Cluster 2", "Cluster 3"]
    profiles = al.plot_profiles(NUMBERS, np.resize([10, 1, 2, 3], 40)).axes[0]
    assert [x.get_text() for x in profiles.get_xticklabels()] == ["1", "2", "3", "10", "All"]


def entry_points():
    for name in al.__all__:
        if not inspect.isclass(each := getattr(al, name)) or name == "Estimator":
            yield pytest.param(each, id=name)
        else:
            for method, function in inspect.getmembers(each, inspect.ismethod):
                if re.fullmatch("of|from_(?!codes|measure|dict).*", method):
                    yield pytest.param(function, id=f"{name}.{method}")


@cache
def sound_arguments():
    return {
        **dict.fromkeys(["data", "frame", "points", "covariates"], NUMBERS),
        **dict.fromkeys(["groups", "covariate", "rows", "columns"], SEX),
        **dict.fromkeys(["distances", "space"], distances()),
        **{"k": 2, "ks": [2], "size": 10, "n": 40, "margin": 0.1, "by": ["x"], "references": [0]},
        **{"labels": LABELS, "partitions": [LABELS], "values": NUMBERS.x, "choices": STATES},
        **{"sequences": sequences(), "analysis": al.pca(NUMBERS), "tree": al.ward(NUMBERS)},
        **{"transforms": {}, "fitted": {}, "populations": [20, 30], "correlations": NUMBERS.corr()},
    }


@pytest.mark.parametrize("function", list(entry_points()))
def test_a_wrong_kind_of_input_gets_a_sentence(function):
    sound, parameters = sound_arguments(), inspect.signature(function).parameters
    needed = [x for x, each in parameters.items() if each.default is each.empty and x != "options"]
    strangers = [None, "data.csv", 2.5, al.kmeans(NUMBERS, 2), sound["sequences"], distances()]
    for name in [*needed, *{"weights", "labels"} & {*parameters}]:
        frames = [STATES, NUMBERS.to_numpy(), SEX] if name != "data" else [[None]]
        for stranger in strangers + frames:
            with suppress(al.InputError):  # some strangers are sound; any other error fails
                function(**{x: sound.get(x) for x in needed} | {name: stranger})


def test_a_sentence_says_what_to_give_instead():
    with pytest.raises(al.InputError, match=r"DataFrame, but must be Distances, made by al\."):
        al.pam(NUMBERS, 2)
    with pytest.raises(al.InputError, match=r"one value per row, such as its \.labels"):
        al.quality(distances(), al.pam(distances(), 2))


def test_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(al.pam)) is al.pam


def test_importing_the_package_loads_no_numerical_library():
    script = "import sys, analysis_lib; assert not {'numpy', 'pandas'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_mypy_sees_the_type_of_every_name(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    api = pytest.importorskip("mypy.api")
    program = "import analysis_lib as al\n" + "".join(f"reveal_type(al.{x})\n" for x in al.__all__)
    report = api.run(
        [
            "--config-file=",
            f"--cache-dir={tmp_path}",
            "--no-site-packages",
            "--follow-imports=silent",
            "-c",
            program,
        ]
    )[0]
    assert len(re.findall(r'Revealed type is "(?!Any")', report)) == len(al.__all__)
    assert "Success" in report
