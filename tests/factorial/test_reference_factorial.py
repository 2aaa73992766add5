"""The figures of FactoMineR, GPArotation, psych and vegan, and of SPSS in Jahidi's course."""

import numpy as np
import pandas as pd

from analysis_lib.distances.coordinates import principal_coordinates
from analysis_lib.factorial.ca import ca
from analysis_lib.factorial.mca import famd, mca
from analysis_lib.factorial.pca import pca, pca_from_correlations

from reference import assert_close, distances_of, each_case, read_data

SIGNED = {"coord", "cor", "v.test"}
MEASURES = {"coord": "coordinates", "cor": "correlations", "v.test": "test_values"}


def fitted(method, case, **options):
    params = case["params"]
    passive = [*params.get("sup_numeric", []), *params.get("sup_categorical", [])]
    passive += params.get("sup_columns", [])
    frame = read_data(case["data"]["file"])[list(dict.fromkeys(case["data"]["columns"] + passive))]
    return method(
        frame.iloc[params.get("rows", slice(None))],
        params.get("ncp", params.get("components")),
        params.get("weights"),
        weight_type="frequency",
        supplementary=passive,
        supplementary_rows=params.get("sup_rows", []),
        **options,
    )


def signs_of(got, expected):
    return np.sign((got * np.array(expected)).sum(axis=0))


def close(case, got, expected):
    assert_close(got, expected, case["tolerance"].get("rel", 0), case["tolerance"]["abs"])


def check_factominer(result, case):
    """Compare every array of a case, with one sign per axis."""
    expected, params = dict(case["expected"]), case["params"]
    active, extra = result.row_masses > 0, result.supplementary
    signs = signs_of(result.row_coordinates[active], expected["rows"]["coord"])
    eigenvalues = expected.pop("eigenvalues")
    close(case, result.eigenvalues[: 4 if result.method == "famd" else None], eigenvalues)
    if "chi2" in expected:
        close(case, result.independence.chi2, expected.pop("chi2"))
    if "eta2" in expected:
        close(case, list(result.eta2.values()), expected.pop("eta2"))
    if isinstance(expected.get("sup_numeric"), list):
        expected["sup_numeric"] = {"cor": expected["sup_numeric"]}

    def in_order(points, key):
        return points, [points.names.index(name) for name in params.get(key, points.names)]

    sets = {
        "rows": (result.rows, active),
        "sup_rows": (result.rows, ~active),
        "variables": in_order(result.variables, "numeric_order"),
        "numeric": in_order(result.variables, "numeric_order"),
        "categories": in_order(result.categories, "category_order"),
        "columns": in_order(result.categories, "category_order"),
        "sup_numeric": in_order(extra.variables, "sup_numeric"),
        "sup_categories": in_order(extra.categories, "sup_category_order"),
        "sup_columns": in_order(extra.categories, "sup_columns"),
    }
    for name, arrays in expected.items():
        points, chosen = sets[name]
        for key, values in arrays.items():
            if key == "eta2":
                got = [extra.eta2[question] for question in params["sup_categorical"]]
            elif key == "dist":
                got = result.row_distances[chosen]
            elif key == "contrib":
                got = 100 * points.contributions[chosen]
            else:
                got = getattr(points, {**MEASURES, "inertia": "inertias"}.get(key, key))[chosen]
            close(case, got * signs if key in SIGNED else got, values)


@each_case("tables/pca", "pca_.*")
def test_pca_is_factominers(case):
    check_factominer(fitted(pca, case, standardise=case["params"]["scale"]), case)


@each_case("tables/ca")
def test_ca_is_factominers(case):
    check_factominer(fitted(ca, case), case)


@each_case("tables/mca", "(?!mca_corrections).*")
def test_mca_is_factominers(case):
    check_factominer(fitted(mca, case), case)


@each_case("tables/famd")
def test_famd_is_factominers(case):
    check_factominer(fitted(famd, case), case)


@each_case("tables/mca", "mca_corrections")
def test_benzecris_and_greenacres_rates(case):
    result, expected = fitted(mca, case), case["expected"]
    close(case, result.adjusted_eigenvalues, expected["adjusted_eigenvalues"])
    close(case, 100 * result.benzecri_shares, expected["benzecri_percent"])
    close(case, 100 * result.greenacre_shares, expected["greenacre_percent"])


@each_case("tables/pca", "rotation_.*")
def test_rotations_with_their_order_and_signs(case):
    result, expected = fitted(pca, case), case["expected"]
    rotated = result.rotate(case["params"]["rotation"])
    signs = signs_of(result.loadings, expected["unrotated"])
    close(case, result.loadings * signs, expected["unrotated"])
    close(case, rotated.matrix * signs[:, None], expected["transformation"])
    close(case, rotated.variances, expected["sums_of_squares"])
    for key in ("loadings", "score_coefficients", "scores"):
        close(case, getattr(rotated, key), expected[key])


@each_case("tables/pca", "kmo_bartlett")
def test_kmo_and_bartlett(case):
    found, expected = fitted(pca, case).adequacy, case["expected"]
    for key in ("kmo", "msa", "determinant", "chi2", "df"):
        close(case, getattr(found, key), expected[key])
    assert_close(found.p_value, expected["p_value"], absolute=0)
    close(case, found.anti_image, expected["anti_image_correlation"])
    # The case's "covariance" has a unit diagonal: it is ours, scaled to correlations.
    scales = np.sqrt(found.anti_image_covariances.diagonal())
    scaled = found.anti_image_covariances / np.outer(scales, scales)
    close(case, scaled, expected["anti_image_covariance"])


def check_course(case, got):
    for key in case["expected"].keys() - {"mean", "sd", "squared_distances"}:
        assert_close(got[key], case["expected"][key], 0, case["tolerance"]["abs"][key])
    for key in case["recomputed"].keys() - {"mean", "sd", "squared_distances"}:
        assert_close(got[key], case["recomputed"][key], absolute=1e-7)


@each_case("tables/course", "bank_pca|retailer_pca_from_correlations|retailer_table")
def test_the_courses_pca_with_spsss_own_signs(case):
    data, axes = case["data"], case["params"]["components"]
    if "file" in data:
        result = fitted(pca, case)
    else:
        result = pca_from_correlations(data["correlation"], data["n"], axes)
    rotated = result.rotate("varimax", 2)
    got = {
        "correlation": result.correlations,
        "eigenvalues": result.eigenvalues,
        "percent": 100 * result.shares,
        "loadings": result.loadings,
        "communalities": result.communalities,
        "kmo": result.adequacy.kmo,
        "msa": result.adequacy.msa,
        "bartlett_chi2": result.adequacy.chi2,
        "bartlett_df": result.adequacy.df,
        "varimax_loadings": rotated.loadings,
        "varimax_sums_of_squares": rotated.variances,
        "varimax_matrix": rotated.matrix,
    }
    check_course(case, got)


@each_case("tables/course", ".*_ca")
def test_the_courses_ca(case):
    data = case["data"]
    result = ca(pd.DataFrame(data["table"], data["rows"], data["columns"]), 2)
    rows, columns = result.coordinates("symmetrical")
    signs, deviations = (
        signs_of(rows, case["expected"]["row_scores"]),
        result.singular_value_deviations,
    )
    got = result.independence._asdict() | {
        "singular_values": result.singular_values,
        "inertias": result.eigenvalues,
        "total_inertia": result.inertia,
        "proportions": result.shares,
        "singular_value_sd": deviations,
        "singular_value_correlation": result.singular_value_covariances[0, 1] / deviations.prod(),
        "row_profiles": result.row_profiles,
        "col_profiles": result.column_profiles,
    }
    for side, points, scores in (("row", result.rows, rows), ("col", result.columns, columns)):
        got |= {
            f"{side}_mass": points.masses,
            f"{side}_scores": scores * signs,
            f"{side}_inertia": points.inertias,
            f"{side}_contributions": points.contributions,
            f"{side}_cos2": points.cos2,
        }
    check_course(case, got)
    if case["id"] == "cars_ca":
        assert result.independence.sparse_cells == 106


@each_case("sequences/association", "mvad/mds")
def test_principal_coordinates_are_vegans(case):
    found, expected = principal_coordinates(distances_of(case)), case["expected"]
    assert_close(found.eigenvalues, expected["eigenvalues"])
    signs = signs_of(found.coordinates, expected["points"])
    assert_close(found.coordinates * signs, expected["points"], 0, 1e-7)
