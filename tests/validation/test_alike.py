"""Distances of one sweep that hardly differ are resampled and tested once."""

from functools import partial

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.data.simulated.careers import simulate_careers
from analysis_lib.distances.table_space import table_space
from analysis_lib.validation.alike import stand_ins

KEYS = {"kind": "sequences", "columns": {"from": "m1", "to": "m24"}, "k": [2, 3]}
KEYS["validation"] = {"draws": 19, "resamples": 5}


def _run(distances):
    return al.run(simulate_careers(120, months=24), distances=distances, **KEYS)._findings


def test_multiples_of_one_distance_get_the_figures_that_each_would_get_alone():
    # While two indels cost no more than a substitution, OM is a multiple of the same distance.
    swept = _run({"om": {"substitution": 2, "sweep": {"indel": [0.5, 1]}}})
    apart = _run({x: {"method": "om", "indel": y} for x, y in (("a", 0.5), ("b", 1))})
    assert len(swept.evidence.stand_ins) == 1
    assert not apart.evidence.stand_ins
    for one, other in zip(swept.solutions, apart.solutions, strict=True):
        assert swept.evidence.p_value(one.key) == apart.evidence.p_value(other.key)
        assert np.allclose(swept.jaccard(one), apart.jaccard(other))


def test_an_axis_that_sets_a_few_cases_apart_makes_another_distance():
    random = np.random.default_rng(1)
    values = random.normal(size=(400, 4)) * [10, 10, 0.01, 0.001]
    values[:4, 2] = 15
    table = al.Table.from_frame(pd.DataFrame(values))
    pipelines = {
        str(n): al.Pipeline(partial(table_space, factorial={"axes": n, "standardise": False}), {})
        for n in (2, 3, 4)
    }
    assert stand_ins(table, pipelines, 1) == {"2": "2", "3": "3", "4": "3"}
