"""R's survey package, PSPP's EXAMINE and the course's worked examples."""

from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from analysis_lib.data.design import SampleDesign
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.pairs import correlations, cramers_vs
from analysis_lib.describe.shape import shape_errors
from analysis_lib.describe.variables import Distribution
from analysis_lib.sampling.allocation import allocate
from analysis_lib.sampling.estimates import Estimator
from analysis_lib.sampling.sizes import margin_of_error, sample_size

from reference import assert_close, each_case, read_data


def confidence_of(z):
    return 2 * NormalDist().cdf(z) - 1


def assert_case(case, got):
    tolerance = case["tolerance"]
    for key, value in got.items():
        expected = np.array(case["expected"][key], float)
        absolute = tolerance["abs"][key] if isinstance(tolerance["abs"], dict) else tolerance["abs"]
        value = np.where(np.isnan(expected), np.nan, np.reshape(value, expected.shape))
        assert_close(value, expected, tolerance.get("rel", 0), absolute)


@each_case("tables/sampling")
def test_estimates_agree_with_survey(case):
    frame, params = read_data(case["data"]["file"]), case["params"]
    columns = (params.get(key, ()) for key in ("strata", "clusters", "fpc"))
    estimator = Estimator(SampleDesign.from_frame(frame, *columns), frame.get(params["weights"]))
    mean, total = estimator.means(frame.api00), estimator.totals(frame.api00)
    share = estimator.proportions(frame.awards == "Yes")
    got = {"design_effect": mean.design_effects, "df": mean.df}
    for name, found in {"mean": mean, "total": total, "proportion": share}.items():
        got |= {name: found.values, f"{name}_se": found.errors}
    assert set(got) == set(case["expected"])
    assert_case(case, got)


@each_case("tables/spss", "describe_.*")
def test_descriptions_agree_with_examine(case):
    values = read_data(case["data"]["file"])[case["data"]["columns"][0]]
    found = Distribution.of(values, case["params"].get("weights"), "frequency")
    got = found.moments._asdict() | {
        "n": found.n,
        "se_mean": found.mean_error,
        "ci95": found.mean_interval,
        "sd": found.sd,
        "median": found.box.median,
        "iqr": found.quantile(0.75) - found.quantile(0.25),
        "percentiles": [found.quantile(rank / 100) for rank in case["params"]["percentiles"]],
        "tukey_hinges": [found.box.hinges[0], found.box.median, found.box.hinges[1]],
    }
    got["se_skewness"], got["se_kurtosis"] = shape_errors(found.effective_n)
    assert set(got) == set(case["expected"])
    assert_case(case, got)


@each_case("tables/course", "shape_standard_errors")
def test_the_errors_of_skewness_and_kurtosis(case):
    errors = shape_errors(case["data"]["n"])
    assert_case(case, dict(zip(["se_skewness", "se_kurtosis"], errors, strict=True)))


@each_case("tables/course", "retailer_table")
def test_the_retailers_means_and_correlations(case):
    frame = read_data("retailers.csv")[case["data"]["columns"]]
    found = [Distribution.of(frame[name]) for name in frame]
    got = {"mean": [x.moments.mean for x in found], "sd": [x.sd for x in found]}
    assert_case(case, got | {"correlation": correlations(Table.from_frame(frame)).r})


@each_case("tables/course", "lodging_ca")
def test_cramers_v_is_the_lodging_tables_inertia_per_axis(case):
    counts = np.array(case["data"]["table"])
    cells = pd.DataFrame(list(np.ndindex(counts.shape)), columns=["job", "lodging"])
    table = Table.with_types(cells, [], cells.columns, counts.ravel())
    assert_case(case, {"chi2": cramers_vs(table, table.categorical)[0, 1] ** 2 * 3 * counts.sum()})


@each_case("tables/course", "margin_of_error_table")
def test_the_table_of_margins(case):
    def row(n, z):
        options = {"confidence": confidence_of(z)}
        return [100 * margin_of_error(n, proportion=p, **options) for p in case["data"]["p"]]

    table = [row(n, 2) for n in case["data"]["n"]]
    assert_case(case, {"margin_percent": table, "row_150_z_1_96": row(150, 1.96)})
    (erratum,) = case["errata"]
    assert np.array(table)[*erratum["index"]] == pytest.approx(erratum["correct"], abs=0.005)


@each_case("tables/course", "sample_sizes")
def test_sizes_and_allocations(case):
    data, expected, level = case["data"], case["expected"], {"confidence": confidence_of(1.96)}
    strata = data["strata"]
    got = {
        method: allocate(strata["n"], strata["N"], method, strata["sd"]).ideal
        for method in ("equal", "proportional", "neyman")
    }
    got["constant"] = margin_of_error(1, **level) ** 2
    got["n_proportion"] = got["constant"] / np.square(data["margins"])
    got["n_proportion_rounded_up"] = [sample_size(margin, **level) for margin in data["margins"]]
    assert_case(case, got)
    assert sample_size(2, sd=15, **level) == np.ceil(expected["n_mean"])
    finite = sample_size(margin_of_error(1068), population=data["finite"]["N"])
    assert finite == np.ceil(expected["n_finite"])
    assert allocate(600, strata["N"], "neyman", strata["sd"]).sizes.tolist() == [158, 189, 253]
