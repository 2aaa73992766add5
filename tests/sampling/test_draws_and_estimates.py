"""Draws and estimates, against enumeration, definitions and repeated sampling."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from analysis_lib.data.cases import Cases
from analysis_lib.data.design import SampleDesign
from analysis_lib.errors import InputError
from analysis_lib.sampling.allocation import allocate, quota_table
from analysis_lib.sampling.draws import draw_sample
from analysis_lib.sampling.estimates import Estimator
from analysis_lib.sampling.sizes import margin_of_error, sample_size
from analysis_lib.validation.resampling import Population

DESIGNS = {
    "simple": {"size": 300},
    "systematic": {"size": 300, "systematic": True},
    "stratified": {"size": 300, "strata": "region", "allocation": "neyman", "variable": "score"},
    "cluster": {"size": 40, "units": "school"},
    "two-stage": {"size": 60, "strata": "region", "units": "school", "per_unit": 5},
}


def pupils(n=2003, schools=150):
    random = np.random.default_rng(4)
    school = random.integers(schools, size=n)
    region = np.digitize(school, [0.5 * schools, 0.8 * schools])
    score = 2 * region + random.normal(size=schools)[school] + random.normal(0, 1 + region)
    return pd.DataFrame({"region": region, "school": school, "score": score})


def coverage(options, draws):
    """Return how often the intervals of a share, and of two domains' means, hold the truth."""
    frame = pupils()
    is_high = (frame.score > 2).to_numpy(int)
    truth, hits = np.r_[is_high.mean(), frame.score.groupby(is_high).mean()], []
    for seed in range(draws):
        draw = draw_sample(frame, **options, seed=seed)
        counts = {f"count{depth}": each for depth, each in enumerate(draw.populations)}
        sample, classes = frame.iloc[draw.rows].assign(**counts), is_high[draw.rows]
        columns = options.get("strata", ()), options.get("units", ()), list(counts)
        design = SampleDesign.from_frame(sample, *columns)
        np.testing.assert_allclose(design.weights, draw.weights)
        share = Estimator(design).proportions(classes)
        means = Estimator(design, domains=classes).means(sample.score)
        hits.append((np.r_[share.low, means.low] < truth) & (truth < np.r_[share.high, means.high]))
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("name", DESIGNS)
def test_intervals_cover_about_95_times_in_100(name):
    # A rate has a standard error of 0.015 here; these bounds are three of them away.
    np.testing.assert_allclose(coverage(DESIGNS[name], 200), 0.95, atol=0.046)


def test_a_domains_total_and_its_variance_are_unbiased_over_all_two_stage_samples():
    values = np.array([[1.0, 4, 2], [7, 3, 9], [0, 5, 6]])
    domains = np.array([[0, 1, 1], [0, 0, 0], [1, 0, 1]])
    totals, variances = [], []
    for units in combinations(range(3), 2):
        for rows in product(combinations(range(3), 2), repeat=2):
            picked = np.repeat(units, 2), np.ravel(rows)
            frame = pd.DataFrame({"unit": picked[0], "units": 3, "rows": 3})
            design = SampleDesign.from_frame(frame, units="unit", population=["units", "rows"])
            found = Estimator(design, domains=domains[picked]).totals(values[picked])
            totals.append(found.values[0])
            variances.append(found.errors[0] ** 2)
    assert np.mean(totals) == pytest.approx(values[domains == 0].sum())
    assert np.mean(variances) == pytest.approx(np.var(totals))


def test_a_share_has_the_logit_interval_whatever_the_scale_of_the_weights():
    design, flags = SampleDesign.from_frame(pd.DataFrame(index=range(21))), np.arange(21) < 1
    # The odds are 1 to 20, the error of their logarithm is 21 / 20, and t is 2.085963.
    odds = np.exp(2.085963 * 1.05 * np.array([-1, 1])) / 20
    for weight in (1, 1000):
        found = Estimator(design, np.full(21, weight)).proportions(flags)
        assert np.r_[found.low, found.high] == pytest.approx(odds / (1 + odds), rel=1e-6)


def test_a_mean_within_one_unit_has_no_error_to_give():
    design = SampleDesign.from_frame(pd.DataFrame({"unit": [1, 1, 2, 3]}), units="unit")
    found = Estimator(design, domains=[0, 0, 1, 1]).means([1, 2, 3, 5])
    assert found.values.tolist() == [1.5, 4]
    assert np.isnan(found.errors).tolist() == [True, False]


def test_resamples_for_validation_keep_units_whole_and_within_their_strata():
    frame = pd.DataFrame({"stratum": np.repeat([0, 1], 12), "unit": np.repeat(np.arange(8), 3)})
    design = SampleDesign.from_frame(frame, ["stratum"], ["unit"]).strata_and_units(np.arange(24))
    population = Population(Cases.from_ranks(np.arange(24), None), *design)
    times = np.bincount(population.resample(100, np.random.default_rng(1)).rows, minlength=24)
    assert not np.ptp(times.reshape(8, 3), axis=1).any()
    assert times.reshape(2, 12).sum(axis=1).tolist() == [12, 12]
    assert times.max() > 1


@pytest.mark.parametrize("name", [name for name in DESIGNS if name != "systematic"])
def test_a_draw_follows_the_seed_and_not_the_order_of_rows(name):
    def drawn(frame, seed):
        draw = draw_sample(frame, **DESIGNS[name], seed=seed)
        return dict(zip(frame.index[draw.rows], draw.weights, strict=True))

    frame = pupils()
    assert drawn(frame, 1) == drawn(frame.sample(frac=1, random_state=0), 1) != drawn(frame, 2)


def test_a_systematic_draw_steps_evenly_and_gives_all_rows_the_same_chance():
    frame = pd.DataFrame({"x": range(10)})
    draws = {tuple(draw_sample(frame, 3, systematic=True, seed=seed).rows) for seed in range(80)}
    assert {step for rows in draws for step in np.diff(rows)} == {3, 4}
    assert np.bincount(np.ravel(list(draws))).tolist() == [3] * 10


def test_allocations_stay_within_what_strata_hold_and_need():
    # Neyman asks for 50 of the first stratum's 10; the other 90 are shared 3 to 2.
    assert allocate(100, [10, 300, 200], "neyman", [50, 1, 1]).sizes.tolist() == [10, 54, 36]
    assert allocate(20, [1, 10, 989]).sizes.tolist() == [1, 2, 17]
    assert allocate(15, [5, 20], "neyman", [1, 0]).sizes.tolist() == [5, 10]
    assert allocate(10, [3, 9, 9], "equal").sizes.tolist() == [3, 4, 3]


def test_quotas_keep_their_margins():
    # Each cell's share is one half, so rounding the first ones up would give one sex everything.
    cells = pd.DataFrame(product("FM", range(6)), columns=["sex", "age"]).assign(people=50)
    quotas = quota_table(cells, ["sex", "age"], 6, "people").quota
    assert quotas.groupby("sex").sum().tolist() == [3, 3]
    assert quotas.groupby("age").sum().tolist() == [1] * 6


def design_of(**columns):
    return SampleDesign.from_frame(pd.DataFrame(columns), **{key: key for key in columns})


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda: sample_size(3), "write 0.03 for 3%"),
        (lambda: sample_size(0.03, sd=1, proportion=0.2), "not both"),
        (lambda: margin_of_error(500, population=400), "population of 400"),
        (lambda: allocate(90, [99, 7], "equal", names=["a", "b"]), 'takes 45 .* "b" holds 7'),
        (lambda: allocate(3, [9, 9], names=["a", "b"]), '"a" and "b".* Raise it to 4'),
        (lambda: allocate(9, [9, 9], "neyman", [1, np.nan], ["a", "b"]), 'Stratum "b"'),
        (lambda: draw_sample(pupils(), 151, units="school"), "only 150"),
        (lambda: draw_sample(pupils(), 50, strata="regoin"), 'Did you mean "region"'),
        (lambda: draw_sample(pupils(), 50, per_unit=3), "needs the column of `units`"),
        (lambda: draw_sample(pupils(), 50, allocation="neyman"), "Name the `variable`"),
        (lambda: design_of(strata=[*"aab"]), 'strata "b": only one unit'),
        (lambda: design_of(strata=[*"aabb"], units=[1, 1, 1, 2]), 'strata "a": only one unit'),
        (lambda: design_of(strata=["a", "", "a"]), "no value in row 1"),
        (lambda: design_of(strata=[*"aa"], population=[1, 1]), '"a" has 2 units'),
        (lambda: design_of(strata=[*"aa"], population=[5, 6]), "5, and 6 in row 1"),
    ],
)
def test_an_impossible_request_says_where(request_, message):
    with pytest.raises(InputError, match=message):
        request_()


def test_a_stratum_of_one_that_was_taken_whole_adds_no_error():
    design = design_of(strata=[*"aab"], population=[4, 4, 1])
    # N^2 (1 - f) s^2 / n = 16 * 0.5 * 2 / 2.
    assert Estimator(design).totals([1, 3, 99]).errors ** 2 == pytest.approx([8])
