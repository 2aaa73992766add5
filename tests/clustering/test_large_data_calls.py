"""CLARA and Molliere's algorithms, called as `al.pam` and `al.kmeans` are."""

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.data.simulated.careers import simulate_careers

from reference import assert_close
from tabular import blobs

NAMES = ["clara", "dynamic_clouds", "mclas", "mclas1"]


def planted():
    rows, truth = blobs(300, 3, spread=12, shares=[0.6, 0.3, 0.1])
    frame = pd.DataFrame(rows, np.arange(300)[::-1] * 2).add_prefix("x")
    return frame, pd.Series(np.random.default_rng(1).uniform(1, 2, 300), frame.index), truth


@pytest.mark.parametrize("name", NAMES)
def test_planted_clusters_come_back_on_the_index_heaviest_first(name):
    frame, weights, truth = planted()
    three, one, two = getattr(al, name)(frame, [3, 1, 2], weights.sort_index())
    assert three.labels.equals(pd.Series(truth, frame.index))
    assert [one.labels.nunique(), two.labels.nunique()] == [1, 2]
    assert repr(three).startswith("3 clusters")
    if name.startswith("mclas"):
        gaps = frame.to_numpy() - three.centres[frame.columns].to_numpy()[truth]
        assert_close(three.objective, weights @ (gaps**2).sum(axis=1))
    else:
        square = al.table_distances(frame).to_numpy()
        assert_close(three.objective, weights @ square[np.arange(300), three.medoids[truth]])
    points = al.Points.from_array(frame.to_numpy(), weights.to_numpy())
    assert np.array_equal(getattr(al, name)(points, k=3).labels, truth)


@pytest.mark.parametrize(("name", "size"), [("clara", "size"), ("dynamic_clouds", "sample")])
def test_sequences_give_what_their_matrix_gives(name, size):
    frame = simulate_careers(300, months=20, detours=2)
    sequences, call = al.Sequences.from_wide(frame.loc[:, "m1":], frame.weight), getattr(al, name)
    direct = call(sequences, 4, method="om", indel=2, **{size: 80})
    stored = call(al.sequence_distances(sequences, "om", indel=2), 4, **{size: 80})
    assert np.array_equal(direct.labels, stored.labels)
    assert_close(direct.objective, stored.objective)


@pytest.mark.parametrize("name", NAMES)
def test_the_wrong_kind_of_input_gets_a_sentence(name):
    frame, weights, _ = planted()
    distances, call = al.table_distances(frame), getattr(al, name)
    slips = [("data.csv", 3), (distances.to_numpy(), 3), (distances, 3, weights)]
    for slip in [*slips, (frame, 0), (frame, 301), (frame, "3"), (frame, 2.5)]:
        with pytest.raises(al.InputError):
            call(*slip)
    with pytest.raises(al.InputError, match="seed"):
        call(frame, 3, seed=-1)


def test_strong_forms_match_series_on_their_index():
    first = pd.Series([0, 0, 1, 1], list("abcd"))
    second = pd.Series([1, 0, 0, 0], list("dcba"))
    assert al.strong_forms([first, second]).to_dict() == {"a": 0, "b": 0, "c": 1, "d": 2}
