"""Results that come from a matrix say, in a few lines, what was found."""

import numpy as np
import pytest

import analysis_lib as al

# The sum of squares is 104, of which 100 lie between the two sides.
LINE = np.array([0.0, 2, 10, 12])
SIDES = ["low", "low", "high", "high"]
DISTANCES = al.Distances.from_matrix(np.abs(LINE[:, None] - LINE), euclidean=True)
SEQUENCES = al.Sequences.from_wide([list("AAB"), list("ABB"), list("BBA"), list("BAA")])


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (al.pam, (DISTANCES, 2), "2 clusters around medoids, objective 4"),
        (al.principal_coordinates, (DISTANCES,), "104.000"),
        (al.discrepancy_test, (DISTANCES, SIDES), "2 groups explain 96.2%"),
        (al.multifactor_test, (DISTANCES, {"side": SIDES}), "covariates explain 96.2%"),
        (al.link_kept, (DISTANCES, [[0, 0, 1, 1]], SIDES), "covariate explains 96.2%"),
        (al.regression_tree, (DISTANCES, {"side": SIDES}, 0), "2 leaves explain 96.2%"),
        (al.independence_test, ([0, 0, 1, 1], SIDES), "V 1.000, Pearson p = 0.0455"),
        (al.discrepancy_by_position, (SEQUENCES, SIDES), "2 groups compared at 2 positions"),
    ],
)
def test_a_result_prints_its_main_figure_above_a_table(function, arguments, words):
    result = function(*arguments)
    assert words in repr(result)
    assert "<table" in result._repr_html_()
