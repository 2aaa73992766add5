"""Descriptions against their definitions."""

from functools import partial
from itertools import combinations, groupby

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import analysis_lib as al
from analysis_lib.describe import summaries
from analysis_lib.describe.indicators import sequence_indicators
from analysis_lib.describe.representatives import frequency_groups, representatives
from analysis_lib.describe.spells import sequence_strings
from analysis_lib.distances.subset import Subset

from reference import assert_close

SUMMARIES = [summaries.state_distribution, summaries.mean_times, summaries.transition_rates]


def spelt(words, weights=None, weight_type=None):
    width = max(map(len, words))
    codes = np.array([["ABC*".find(x) for x in word.ljust(width)] for word in words], np.int16)
    return al.Sequences.from_codes(codes, "ABC", map(str, range(width)), weights, weight_type)


def arrays(result):
    return [field for field in vars(result).values() if isinstance(field, np.ndarray)]


def random_words(n=60):
    random = np.random.default_rng(1)
    return np.array(
        ["A" + "".join(random.choice([*"AABC*"], random.integers(8))) for _ in range(n)]
    )


@pytest.mark.parametrize("summary", SUMMARIES)
def test_a_cluster_is_described_like_its_rows_alone(summary):
    words, labels = random_words(), np.arange(60) % 2
    weights = np.random.default_rng(2).integers(1, 9, 60)
    together = summary(spelt(words, weights, "frequency"), labels)
    for cluster in range(2):
        alone = summary(spelt(words[labels == cluster], weights[labels == cluster], "frequency"))
        for got, expected in zip(arrays(together), arrays(alone), strict=True):
            assert_close(got[cluster], expected[0])


@pytest.mark.parametrize("summary", SUMMARIES)
def test_a_frequency_weight_is_that_many_copies(summary):
    words, weights = random_words(), np.arange(60) % 3 + 1
    copies = summary(spelt(np.repeat(words, weights)))
    for got, expected in zip(
        arrays(summary(spelt(words, weights, "frequency"))), arrays(copies), strict=True
    ):
        assert_close(got, expected)


@pytest.mark.parametrize(
    ("describe", "line"),
    [
        (summaries.state_distribution, "0 0 0.750 0.250 0.000 0.512"),
        (summaries.mean_times, "B 1.250 0.500 0.250"),
        (summaries.transition_rates, "0 A 0.000 1.000 0.000"),
        (partial(summaries.transition_rates, by_position=True), "0 0 A 0.000 1.000 0.000"),
        (summaries.modal_sequences, "0 A B"),
        (summaries.frequent_sequences, "0 3.000 0.750"),
        (summaries.completeness, "0 0.000 2.000 False False"),
        (al.sequence_costs, "B 2.000 0.000 2.000 1.000"),
        (lambda x: representatives(al.sequence_distances(x)), "75.0% of the weight, within 0.2"),
        (lambda x: frequency_groups(al.sequence_distances(x), k=1), "0 4.000 0.500"),
    ],
)
def test_results_print_as_labelled_tables(describe, line):
    assert line in " ".join(repr(describe(spelt(["AB", "BB"], [3, 1], "frequency"))).split())


def test_a_weightless_cluster_has_empty_descriptions():
    sequences, labels = spelt(["AB", "BB", "CC"], [1, 1, 0]), [0, 0, 1]
    assert np.isnan(summaries.mean_times(sequences, labels).means[1]).all()
    assert not summaries.transition_rates(sequences, labels).weights[1].any()
    assert summaries.modal_sequences(sequences, labels).codes[1].tolist() == [-1, -1]
    assert not len(summaries.frequent_sequences(sequences, labels)[1].rows)


def test_padding_is_not_time():
    assert summaries.mean_times(spelt(["AB", "AABBC"])).means.sum() == 7 / 2


def test_a_modal_sequence_can_be_nobodys():
    modes = summaries.modal_sequences(spelt(["AAB", "ABA", "BAA", "AAA"]), [0, 0, 0, 1])
    assert modes.codes.tolist() == [[0, 0, 0]] * 2
    assert modes.observed.tolist() == [False, True]


def test_a_modal_sequence_is_nobodys_even_if_only_its_end_differs():
    words = ["C" * 40 + ending for ending in ("AAB", "ABA", "BAA")]
    assert not summaries.modal_sequences(spelt(words)).observed[0]


def test_sampling_weights_give_the_unbiased_deviation_of_times():
    weights = [0.5, 1.25, 2]
    got = summaries.mean_times(spelt(["AAA", "ABB", "BBB"], weights))
    assert_close(got.deviations[0, 0] ** 2, np.cov([3, 1, 0], aweights=weights))


def test_the_error_of_a_mean_time_rests_on_the_effective_size():
    got = summaries.mean_times(spelt(["AAA", "ABB", "BBB"], [1.0, 1.0, 4.5]))
    assert_close(got.errors[0, 0], got.deviations[0, 0] / np.sqrt(6.5**2 / 22.25))


def test_complexity_and_turbulence_by_hand():
    got = sequence_indicators(spelt(["AABBCC"]))
    assert_close(got["complexity"], [(1 * 2 / 5) ** 0.5])
    # 8 subsequences; durations 2, 2, 2 have variance 0, where 1, 1, 4 would have 2.
    assert_close(got["turbulence"], [np.log2(8 * (2 + 1) / (0 + 1))])


def test_subsequences_are_those_found_by_listing():
    words = random_words()
    for word, got in zip(words, sequence_indicators(spelt(words))["subsequences"], strict=True):
        states = [state for state, _ in groupby(word.replace("*", ""))]
        assert got == len({x for size in range(9) for x in combinations(states, size)})


def test_turbulence_of_a_very_long_sequence_is_finite():
    # Two alternating states have F(n + 3) - 1 subsequences, with F the Fibonacci numbers.
    expected = 3003 * np.log2((1 + 5**0.5) / 2) - np.log2(5**0.5)
    assert_close(sequence_indicators(spelt(["AB" * 1500]))["turbulence"], [expected])


def test_a_wholly_missing_sequence_has_no_indicators():
    got = sequence_indicators(spelt(["***", "AB"]))
    assert np.isnan([got[name][0] for name in ("entropy", "turbulence", "transitions")]).all()
    assert got["transitions"][1] == 1


def test_strings():
    sequences = spelt(["A*AB", "C"])
    assert sequence_strings(sequences, "sts") == ["A-*-A-B", "C"]
    assert sequence_strings(sequences, "sps", [0], with_missing=False) == ["(A,2)-(B,1)"]
    with pytest.raises(al.InputError, match="no style"):
        sequence_strings(sequences, "wide")


def test_clusters_made_by_length_are_flagged():
    short = spelt(["AAAAAAAA", "BBBBBBBB", "AAAA", "BBBB"])
    assert summaries.completeness(short, [0, 1, 2, 2]).made_by_length.tolist() == [0, 0, 1]
    assert not summaries.completeness(short, [0, 1, 0, 1]).made_by_length.any()


def test_clusters_made_by_missingness_are_flagged():
    gappy = spelt(["AAAA", "BBBB", "A**A", "B**B"])
    got = summaries.completeness(gappy, [0, 1, 2, 2])
    assert got.missing_shares.tolist() == [0, 0, 0.5]
    assert got.made_by_missing.tolist() == [0, 0, 1]
    assert not summaries.completeness(gappy, [0, 1, 0, 1]).made_by_missing.any()


def on_a_line(points, weights=None):
    return al.Distances.from_matrix(squareform(pdist(np.c_[points])), weights)


def test_representatives_by_hand():
    [got] = representatives(on_a_line([0, 1, 9, 10], [3, 1, 1, 2]), criterion="frequency", count=2)
    assert got.rows.tolist() == [0, 3]
    assert_close(got.mean_distances, [1 / 4, 1 / 3])
    assert_close(got.discrepancies, [3 / 16, 2 / 9])
    assert_close(got.coverage, 5 / 7)  # a case at exactly the radius is not covered


def test_density_counts_weight_and_not_cases():
    [got] = representatives(on_a_line([0, 0.5, 10], [1, 1, 3]), count=1)
    assert got.rows.tolist() == [2]


def test_quartiles_of_a_frequency_group_are_weighted():
    [got] = frequency_groups(on_a_line([0, 1, 3, 7], [6, 1, 2, 1]), k=1)
    assert got.quantiles.tolist() == [[0, 0, 0, 3, 7]]


def test_identical_cases_have_one_representative_and_no_r2():
    distances = on_a_line([1, 1, 1])
    assert representatives(distances)[0].coverage == 1
    assert np.isnan(frequency_groups(distances)[0].r2)


def test_frequency_groups_share_a_boundary_case():
    [got] = frequency_groups(on_a_line([0, 1, 10], [1.5, 1, 1.5]), k=2)
    assert got.medoids.tolist() == [0, 2]
    assert_close(got.mean_distances, [0.5 / 2, 4.5 / 2])
    assert_close(got.r2, 1 - 5 / 15)


def test_the_first_axis_is_the_first_principal_component():
    random = np.random.default_rng(3)
    points, weights = random.normal(size=(300, 80)) * 0.9 ** np.arange(80), random.random(300)
    distances = al.Distances.from_matrix(squareform(pdist(points, "sqeuclidean")), weights)
    component = points @ np.linalg.eigh(np.cov(points.T, aweights=weights))[1][:, -1]
    axis = Subset.of(distances, np.arange(300)).first_axis()
    assert_close(abs(np.corrcoef(axis, component)[0, 1]), 1)
