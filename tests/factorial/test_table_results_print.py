"""The results of the analyses of tables and of samples print what a reader looks for."""

import pandas as pd
import pytest

import analysis_lib as al

from planted import planted_points

SQUARE = pd.DataFrame({"near": [0.0, 0, 10, 10], "far": [0.0, 2, 0, 2]})
PEOPLE = pd.DataFrame({"region": list("nnnnnnss"), "age": [20.0, 30, 40, 50, 60, 70, 40, 50]})


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (lambda: al.pca(SQUARE, 1, standardise=False), ["PCA", "1 of 2", "25.000", "96.2%"]),
        (lambda: al.pca(SQUARE, 2, standardise=False).variables, ["near", "5.000"]),
        (lambda: al.pca(SQUARE, 2, standardise=False).rotate(), ["varimax", "25, 1", "far"]),
        (lambda: al.pca(SQUARE, 1).adequacy, ["KMO = 0.500", "df = 1"]),
        (lambda: al.pca(SQUARE, 1).projection, ["2 columns on 1"]),
        (lambda: al.kmeans(SQUARE, 2), ["2 clusters", "squares of 4", "10.000"]),
        (lambda: al.cohesion(al.table_distances(SQUARE), [0, 0, 1, 1]), ["2 clusters", "0.667"]),
        (lambda: al.classifiability(planted_points(300, 3)[0]), ["Classifiable", "recur: 3"]),
        (lambda: al.allocate(30, [100, 200], names=["n", "s"]), ["30 units", "20", "10.000"]),
        (lambda: al.draw_sample(PEOPLE, 5, strata="region"), ["5 rows", "stand for 8"]),
        (lambda: al.SampleDesign.from_frame(PEOPLE, "region"), ["8 rows", "2 strata"]),
        (lambda: al.Estimator(al.SampleDesign.from_frame(PEOPLE)), ["8 rows"]),
        (lambda: al.Estimator(al.SampleDesign.from_frame(PEOPLE)).means(PEOPLE.age), ["45.0"]),
    ],
)
def test_a_result_prints_its_main_figures(result, words):
    text = repr(result())
    assert [word for word in words if word not in text] == []
    assert len(text) < 3000 and "array(" not in text
