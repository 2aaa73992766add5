"""CLARA against full PAM, and against R."""

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib.clustering.clara import clara
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.distances.sequences.methods import sequence_measure
from analysis_lib.distances.space import Space

from reference import each_case, sequences_of

KS = [2, 3, 5, 8]


def space_of(sequences, method="om"):
    return Space(sequences.cases, sequence_measure(sequences, method))


def careers_space(order=slice(None), scale=1):
    frame = simulate_careers(1500, months=30, detours=2).iloc[order]
    return space_of(al.Sequences.from_wide(frame.loc[:, "m1":], frame.weight * scale))


def test_every_row_joins_its_nearest_medoid_within_one_percent_of_pam():
    space = careers_space()
    found, square = clara(space, KS, size=400), space.distances.to_numpy()
    for labels, medoids, best in zip(*found[:2], al.pam_range(space.distances, KS), strict=True):
        own = square[medoids[labels], np.arange(len(labels))]
        assert np.array_equal(own, square[medoids].min(axis=0))
        assert own @ space.cases.row_weights <= 1.01 * best.objective
    assert found.details.rand.max(axis=1) == pytest.approx(1)


def test_row_order_and_the_scale_of_weights_change_nothing():
    order = np.random.default_rng(1).permutation(1500)
    plain, moved = (
        clara(x, KS, samples=3, size=200) for x in (careers_space(), careers_space(order, 37))
    )
    assert np.array_equal(np.array(plain.labels)[:, order], moved.labels)


def test_on_few_cases_it_is_pam():
    space = careers_space(slice(200))
    assert np.array_equal(clara(space, [4]).labels[0], al.pam(space.distances, 4).labels)


@each_case("sequences/extensions_resampling", "seqclararange")
def test_mean_distances_are_those_of_r(case):
    space, params = space_of(sequences_of(case["data"]), "lcs"), case["params"]
    found = clara(space, params["k"], samples=params["R"], size=params["sample.size"])
    theirs = np.mean([run["Avg dist"] for run in case["expected"]["three_runs"]], axis=0)
    assert found.details.mean_distances.min(axis=1) == pytest.approx(theirs, rel=0.03)
