"""What holds for every distance between sequences, and the input that is refused."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.distances.sequences.methods import (
    SEQUENCE_METHODS,
    reference_distances,
    sequence_measure,
)
from analysis_lib.errors import options_of

from reference import assert_close

CAREERS = simulate_careers(200, 12, detours=2).loc[:, "m1":].to_numpy()
each_method = pytest.mark.parametrize("method", SEQUENCE_METHODS)


def wide(*rows, **options):
    """Read strings of one-letter states, in which a dot is an empty cell."""
    width = max(map(len, rows))
    return al.Sequences.from_wide([list(row.ljust(width, ".")) for row in rows], **options)


def spelt(sequences):
    rows = sequences.codes[sequences.cases.of_row]
    return ["".join(sequences.alphabet[code] for code in row if code >= 0) for row in rows]


def square(sequences, method="om", **options):
    return al.sequence_distances(sequences, method, **options).to_numpy()


def data_driven(method):
    """Choose the options with which a method learns most from its data."""
    wishes = {"substitution": "trate", "norm": "auto", "transition_cost": "probability", "step": 2}
    if method == "dhd":
        del wishes["substitution"]
    return {
        key: wish for key, wish in wishes.items() if key in options_of(SEQUENCE_METHODS[method].run)
    }


def in_two_channels(rows):
    return al.Sequences.from_channels({"now": rows, "mirrored": rows[:, ::-1]})


@each_method
@pytest.mark.parametrize("read", [al.Sequences.from_wide, in_two_channels])
@pytest.mark.parametrize("gaps_in", ["old", "new"])
def test_a_fitted_distance_ignores_the_other_rows(method, read, gaps_in):
    old, new = CAREERS[:100].copy(), CAREERS[[0, 1, 2, 3, 150, 151, 152]]
    {"old": old, "new": new}[gaps_in][-1, 3] = None
    options = data_driven(method)
    fitted = json.loads(json.dumps(sequence_measure(read(old), method, **options).fitted))

    among_new = square(read(new), method, **(options | fitted))
    alone = square(read(new[3:5]), method, **(options | fitted))

    assert_close(among_new[:4, :4], square(read(old), method, **options)[:4, :4])
    assert_close(alone, among_new[3:5, 3:5])


@each_method
def test_distances_to_references_are_columns_of_the_matrix(method):
    sequences, options = al.Sequences.from_wide(CAREERS), data_driven(method)
    rows = [7, 3, 190, 3]
    expected = square(sequences, method, **options)[:, rows]
    for references in (rows, al.Sequences.from_wide(CAREERS[rows])):
        assert_close(reference_distances(sequences, references, method, **options), expected)
    measure, cases = sequence_measure(sequences, method, **options), sequences.cases.of_row
    assert_close(measure.between(cases[rows], cases) * measure.unit, expected.T)


@each_method
def test_weights_equal_copies_whatever_the_order(method):
    weights, options = np.arange(30) % 3 + 1, data_driven(method)
    copies = np.repeat(np.arange(30), weights)[::-1]
    weighted = square(al.Sequences.from_wide(CAREERS[:30], weights), method, **options)
    copied = square(al.Sequences.from_wide(CAREERS[copies]), method, **options)
    assert_close(copied, weighted[np.ix_(copies, copies)], rel=1e-9)


@each_method
def test_empty_cells_at_the_end_change_nothing(method):
    options = data_driven(method)
    padded = square(wide("ABB..", "BAB..", "AAA.."), method, **options)
    assert_close(padded, square(wide("ABB", "BAB", "AAA"), method, **options))


@each_method
def test_one_position_or_one_state_is_enough(method):
    assert square(wide("A", "B"), method)[0, 1] > 0
    assert not square(wide("AA", "AA"), method).any()


def test_making_a_measure_imports_no_numba():
    script = (
        "import sys, analysis_lib as al, analysis_lib.distances.sequences.methods as d\n"
        "s = al.Sequences.from_wide([list('ABB'), list('BAA')])\n"
        "[d.sequence_measure(s, method) for method in d.SEQUENCE_METHODS]\n"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        (None, "*A*B"),
        ({"left": "delete"}, "A*B"),
        ({"gaps": "delete"}, "*AB"),
        ({"right": "keep"}, "*A*B**"),
        ({"left": "delete", "gaps": "delete", "right": "keep"}, "AB**"),
        ({"codes": ["B"]}, "*A"),
    ],
)
def test_empty_cells_are_kept_or_deleted(missing, expected):
    assert spelt(wide(".A.B..", missing=missing)) == [expected]


def test_recoding_happens_once_and_before_the_alphabet_is_checked():
    sequences = al.Sequences.from_wide(
        [[1.0, 2, -99, 3]], alphabet="32", recode={1: 2, "2": 3}, missing={"codes": [-99]}
    )
    assert spelt(sequences) == ["23*3"]


def test_a_channel_that_ends_early_is_missing():
    sequences = al.Sequences.from_channels({"work": wide("AAB", "B"), "home": wide("x..", "y..")})
    assert sequences.alphabet == ("A+x", "A+*", "B+y", "B+*")
    assert sequences.lengths[sequences.cases.of_row].tolist() == [3, 1]


def test_channels_add_up_with_the_base_costs_of_a_single_channel():
    mirrored = CAREERS[:, ::-1]
    for method in ("hamming", "dhd"):
        parts = [square(al.Sequences.from_wide(rows), method) for rows in (CAREERS, mirrored)]
        both = square(
            in_two_channels(CAREERS), method, channels={"now": {"weight": 3}}, link="mean"
        )
        assert_close(both, (3 * parts[0] + parts[1]) / 4)


def test_a_state_coded_0_has_log_indel_costs_like_any_other():
    costs = al.sequence_costs(al.Sequences.from_wide([[0, 0, 1], [0, None, None]]), "indels_log")
    assert_close(costs.indel, np.log([2 / 1.75, 2 / 1.25]))


def test_om_spell_accepts_sequences_of_one_spell():
    assert square(wide("AAA", "BBB"), "om_spell")[0, 1] == 2 + 0.5 * (2 + 2)


def test_a_cost_matrix_is_matched_by_label_and_may_be_uneven_by_rounding():
    costs = pd.DataFrame([[0, 1, 2], [1, 0, 5], [2, 5 + 1e-15, 0]], list("CBA"), list("CBA"))
    assert square(wide("AA", "AB", "CC"), "hamming", substitution=costs)[0].tolist() == [0, 5, 4]


def test_a_negative_normalised_distance_is_refused():
    with pytest.raises(al.InputError, match="negative"):
        square(wide("A", "A" * 30), "om_spell", norm="gmean")


@pytest.mark.parametrize(
    ("method", "options", "key", "words"),
    [
        ("om", {"indle": 5}, "indle", 'mean "indel"'),
        ("om", {"norm": "max"}, "norm", "maxlength|maxdist"),
        ("om", {"substitution": [[0, 1], [1.1, 0]]}, "substitution", "not symmetric"),
        ("om", {"substitution": "dynamic_trate"}, "substitution", "hamming and dhd"),
        ("om", {"substitution": {"method": "trate", "lag": 9}}, "lag", "from 1 to 7"),
        ("om", {"substitution": {"method": "trate", "lags": 2}}, "lags", 'mean "lag"'),
        ("om", {"substitution": "features"}, "features", "every state"),
        ("om", {"channels": {"work": {"weight": 2}}}, "channels", "several channels"),
        ("hamming", {}, "method", "from 3 to 8. Use om"),
        ("om_loc", {"expansion": 0.8}, "expansion", "from 0 to 0.5"),
        ("twed", {"stiffness": -1}, "stiffness", "0 or more"),
        ("chi2", {"step": 3, "overlap": True}, "step", "even"),
        ("nms", {"proximity": [[1, 2], [2, 1]]}, "proximity", "from 0 to 1"),
        ("nms", {"length_weights": [0]}, "length_weights", "positive"),
    ],
)
def test_bad_options_are_refused_before_computing(method, options, key, words):
    with pytest.raises(al.InputError, match=words) as error:
        sequence_measure(wide("ABA", "ABABB", "BBBBAAAA"), method, **options)
    assert error.value.key == key


@pytest.mark.parametrize(
    ("read", "words"),
    [
        (lambda: wide("AB", missing={"gap": "keep"}), 'mean "gaps"'),
        (lambda: wide("AB", missing={"gaps": "drop"}), '"keep", "delete" and "unobserved"'),
        (lambda: wide("AB", "..", missing={"right": "keep"}), "no state in row 1"),
        (lambda: wide("AB", alphabet="AB", recode={"B": "C"}), 'holds "B", recoded as "C"'),
        (lambda: al.Sequences.from_wide([[1, -99]], alphabet=[1, 2]), 'column "1" holds "-99"'),
        (lambda: al.Sequences.from_channels({"a": wide("AB"), "b": wide("A")}), "same rows"),
        (lambda: reference_distances(wide("AB"), wide("AC")), 'without the state "C"'),
        (lambda: reference_distances(wide("AB"), [1]), "from 0 to 0"),
    ],
)
def test_bad_data_are_refused(read, words):
    with pytest.raises(al.InputError, match=words):
        read()
