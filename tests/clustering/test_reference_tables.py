"""Trees and k-means of tables against FactoMineR, R, PSPP and the course's SPSS output."""

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib.clustering.kmeans import kmeans
from analysis_lib.clustering.schedule import schedule
from analysis_lib.clustering.ward import ward, ward_kmeans
from analysis_lib.describe.column_profiles import number_profile, typical_members
from analysis_lib.distances.tables import table_distances

from reference import assert_close, by_first_appearance, each_case
from tabular import frame_of, numbers_of


def assert_printed(case, **found):
    for key, value in found.items():
        assert_close(value, case["expected"][key], rel=0, absolute=case["tolerance"]["abs"][key])


def assert_same_partition(labels, expected):
    assert by_first_appearance(labels) == by_first_appearance(expected)


def principal_coordinates(case):
    frame = frame_of(case)
    numbers = frame.select_dtypes("number")
    parts = [((numbers - numbers.mean()) / numbers.std(ddof=0)).to_numpy()]
    for name in frame.columns.difference(numbers.columns):
        flags = pd.get_dummies(frame[name]).to_numpy(float)
        parts.append((flags - flags.mean(axis=0)) / np.sqrt(flags.mean(axis=0)))
    table = np.hstack(parts) / np.sqrt(frame.shape[1] if case["params"]["analysis"] == "MCA" else 1)
    axes = np.linalg.svd(table, full_matrices=False)[2][: case["params"]["ncp"]]
    return (table @ axes.T).round(12)


@each_case("tables/clustering", "hcpc_.*")
def test_hcpc(case):
    rows, k, expected = principal_coordinates(case), case["params"]["k"], case["expected"]
    tree = ward(rows)
    assert_close(tree.criterion[::-1][:10] / 2 / len(rows), expected["inertia_gains"])
    assert_same_partition(tree.cut(k), expected["labels_tree"])
    (fit,) = ward_kmeans(rows, [k])
    assert_same_partition(fit.labels, expected["labels_consolidated"])
    assert_close(fit.objective / len(rows), expected["within_inertia_consolidated"])
    lloyd = kmeans(rows, k, centres=fit.initial_centres)
    assert_same_partition(lloyd.labels, expected["labels_consolidated_lloyd"])


@each_case("tables/clustering", "linkage_.*")
def test_schedules(case):
    method = case["params"]["linkage"]
    tree = al.hierarchical(table_distances(numbers_of(case)), method, squared=True)
    assert_close(
        schedule(tree, ward=method == "ward").coefficients, case["expected"]["coefficients"]
    )
    assert_same_partition(tree.cut(4), case["expected"]["labels_4"])


@each_case("tables/clustering", "ward_weights")
def test_weighted_ward(case):
    tree = ward(numbers_of(case), case["params"]["weights"])
    assert_close(tree.criterion / 2, case["expected"]["increases"])
    assert_same_partition(tree.cut(4), case["expected"]["labels_4"])


@each_case("tables/clustering", "kmeans_.*")
def test_kmeans_from_given_rows(case):
    rows, expected = numbers_of(case), case["expected"]
    centres = rows[case["params"]["initial_rows"]]
    fit = kmeans(rows, len(centres), centres=centres)
    assert fit.labels.tolist() == expected["lloyd"]["labels"]
    assert_close(fit.centres, expected["lloyd"]["centres"])
    assert_close(fit.objective, expected["lloyd"]["within_ss"])
    improved = kmeans(rows, len(centres), centres=centres, transfers=True)
    assert improved.objective <= expected["hartigan_wong"]["within_ss"] * (1 + 1e-6)


@each_case("tables/clustering", "silhouette")
def test_silhouettes_of_a_table(case):
    widths = al.silhouettes(table_distances(numbers_of(case)), case["params"]["labels"], "ASW")
    assert_close(widths, case["expected"]["widths"])


@each_case("tables/spss", "quick_cluster_.*")
def test_quick_cluster(case):
    rows, expected = numbers_of(case), case["expected"]
    fit = kmeans(rows, case["params"]["k"], start="separated")
    assert sorted(fit.initial_centres.tolist()) == sorted(
        rows[expected["initial_rows_as_set"]].tolist()
    )
    assert_same_partition(fit.labels, expected["labels"])
    assert_close(fit.objective, expected["within_ss"])


@each_case("tables/course", "six_single_linkage")
def test_six_points_by_single_linkage(case):
    distances = table_distances(numbers_of(case))
    tree = al.hierarchical(distances, "single", squared=True)
    assert_printed(
        case,
        distances_upper_triangle=distances.to_numpy()[np.triu_indices(6, 1)] ** 2,
        heights=tree.criterion,
        labels_3=by_first_appearance(tree.cut(3)),
        labels_2=by_first_appearance(tree.cut(2)),
    )


@each_case("tables/course", "six_kmeans")
def test_six_points_from_the_first_rows(case):
    rows = numbers_of(case)
    fit = kmeans(rows, 3, start="first")
    order = pd.unique(fit.labels)
    assert_printed(
        case,
        labels=by_first_appearance(fit.labels),
        centres=fit.centres[order],
        squared_distances=fit.distances_from(rows)[:, order] ** 2,
    )
    assert_close(kmeans(rows, 3).objective, case["recomputed"]["best_within_ss"])


@each_case("tables/course", "retailer_ward(_from_distances)?")
def test_the_retailers_schedule(case):
    if squares := case["data"].get("squared_distances"):
        tree = al.hierarchical(al.Distances.from_matrix(np.sqrt(squares), euclidean=True))
    else:
        tree = ward(numbers_of(case))
    stages = schedule(tree, ward=True)
    sizes = {f"sizes_{k}": np.bincount(by_first_appearance(tree.cut(k))) for k in (4, 5)}
    assert_printed(case, merges=stages.clusters, coefficients=stages.coefficients, **sizes)


@each_case("tables/course", "retailer_ward_profiles")
def test_the_retailers_profiles(case):
    profiles = [number_profile(column, case["params"]["labels"]) for column in numbers_of(case).T]
    assert_printed(
        case,
        means=np.transpose([each.means for each in profiles]),
        sd=np.transpose([each.sample_deviations for each in profiles]),
        F=[each.f for each in profiles],
        p_value=[each.p_value for each in profiles],
    )


@each_case("tables/course", "retailer_quick_cluster")
def test_the_retailers_quick_cluster(case):
    rows = numbers_of(case)
    fit = kmeans(rows, 5, start="separated")
    starts = [rows.tolist().index(centre) for centre in fit.initial_centres.tolist()]
    order = [starts.index(row) for row in case["expected"]["initial_rows"]]
    profiles = [number_profile(column, fit.labels) for column in rows.T]
    assert_printed(
        case,
        initial_centres=fit.initial_centres[order],
        centre_moves=fit.moves[:, order],
        labels=np.argsort(order)[fit.labels],
        distances_to_centre=fit.distances,
        centres=fit.centres[order],
        sizes=fit.sizes[order],
        centre_distances_upper_triangle=fit.centre_distances[order][:, order][
            np.triu_indices(5, 1)
        ],
        ms_between=[each.mean_squares[0] for each in profiles],
        ms_within=[each.mean_squares[1] for each in profiles],
        F=[each.f for each in profiles],
    )


@each_case("tables/course", "retailer_drop_class")
def test_the_retailers_without_their_lone_class(case):
    rows, centres = numbers_of(case), case["params"]["centres"]
    fit = kmeans(rows, 4, centres=centres, iterations=0)
    assert_printed(case, sizes=fit.sizes)
    assert fit.centres.tolist() == centres
    dissolved = kmeans(rows, 5, start="separated", min_size=2)
    assert_same_partition(dissolved.labels, case["recomputed"]["labels"])


@each_case("tables/course", "retailer_centre_distances_from_distances")
def test_distances_to_centres_from_the_printed_matrix(case):
    squares = np.array(case["data"]["squared_distances"])
    centring = np.eye(len(squares)) - 1 / len(squares)
    variances, axes = np.linalg.eigh(-centring @ squares @ centring / 2)
    found = np.zeros(len(squares))
    points = axes[:, -7:] * np.sqrt(variances[-7:])  # the table has seven columns
    for rows, distances in typical_members(points, case["params"]["labels"], len(squares)):
        found[rows] = distances
    assert_printed(case, distances_to_centre=found)
