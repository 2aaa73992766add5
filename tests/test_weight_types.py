"""Weights are sampling weights unless declared, and their scale then decides nothing."""

import inspect

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.clustering.ccc import point_indices
from analysis_lib.describe.profiles import table_profiles


def test_whole_weights_are_not_taken_for_frequencies():
    random = np.random.default_rng(0)
    labels, sex = random.integers(3, size=60), random.integers(2, size=60)
    weights = random.integers(500, 1501, size=60)
    found = al.independence_test(labels, sex, weights)
    assert found.test == "Rao-Scott"
    assert found.p_value > 0.05  # the two were drawn apart
    assert found.p_value == pytest.approx(al.independence_test(labels, sex, weights / 999).p_value)
    assert al.independence_test(labels, sex, weights, weight_type="frequency").p_value < 1e-20


RANDOM = np.random.default_rng(1)
ROWS, STATES = RANDOM.gamma(4, size=(60, 3)), RANDOM.integers(3, size=(60, 5))
LABELS, GROUPS, WEIGHTS = np.arange(60) % 3, RANDOM.integers(2, size=60), RANDOM.integers(1, 9, 60)


def distances(**weighting):
    return al.table_distances(ROWS, **weighting)


def profiles(**weighting):
    table = al.Table.from_frame(np.c_[ROWS, GROUPS], categorical=[3], **weighting)
    found = table_profiles(table, LABELS)
    return np.r_[found["0"].test_values, found["0"].p_value, found["3"].chi2]


FIGURES = {
    "quality": lambda **w: list(al.quality(distances(**w), LABELS).values()),
    "ccc": lambda **w: al.ccc(ROWS, LABELS, **w),
    "CH of points": lambda **w: point_indices(al.Points.from_array(ROWS, **w), [LABELS])[0]["CHsq"],
    "min_size": lambda **w: al.kmeans(ROWS, 8, min_size=12, **w).labels,
    "chi-square": lambda **w: al.independence_test(LABELS, GROUPS, **w).chi_square,
    "discrepancy": lambda **w: [
        *al.discrepancy_test(distances(**w), GROUPS, 9).statistics.values()
    ],
    "Bartlett": lambda **w: al.pca(ROWS, **w).adequacy.chi2,
    "test values": lambda **w: al.mca(STATES, 2, **w).categories.test_values,
    "ca": lambda **w: al.ca(ROWS, **w).independence.chi2,
    "cross table": lambda **w: al.ca(al.cross_table(LABELS, GROUPS, **w)).independence.p_value,
    "mean times": lambda **w: al.mean_times(al.Sequences.from_wide(STATES, **w), LABELS).errors,
    "frequency groups": lambda **w: al.frequency_groups(distances(**w), k=5)[0].f,
    "distribution": lambda **w: al.Distribution.of(ROWS[:, 0], **w).mean_error,
    "profiles": profiles,
}


@pytest.mark.parametrize("figure", FIGURES.values(), ids=FIGURES)
def test_only_frequencies_make_the_scale_of_weights_count(figure):
    plain = figure(weights=WEIGHTS)
    for scale in 1000, 0.001:
        np.testing.assert_allclose(figure(weights=WEIGHTS * scale), plain, rtol=1e-9)
    assert not np.allclose(figure(weights=WEIGHTS, weight_type="frequency"), plain)


def test_whatever_takes_weights_takes_their_type():
    indifferent = {"fit_transforms", "discriminant_check"}
    for name in set(al.__all__) - indifferent:
        if inspect.isfunction(function := getattr(al, name)):
            parameters = inspect.signature(function).parameters
            assert "weights" not in parameters or "weight_type" in parameters, name


def test_people_of_almost_no_weight_do_not_steady_the_clusters_of_a_crossed_table():
    random = np.random.default_rng(0)
    job = random.integers(12, size=20_000)
    mode = np.where(random.random(len(job)) < 0.12, job % 3, random.integers(5, size=len(job)))
    people = pd.DataFrame({"job": job, "mode": mode, "weight": 1e-6})
    people.loc[:399, "weight"] = 1
    keys = {"kind": "contingency", "rows": "job", "columns": ["mode"], "k": 3, "weights": "weight"}
    padded, alone = (al.run(x, algorithms=["ward"], **keys) for x in (people, people[:400]))
    assert padded.quality.jaccard[0] == pytest.approx(alone.quality.jaccard[0], abs=0.08)
