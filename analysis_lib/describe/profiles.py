"""All the columns of a table, cluster by cluster."""

from collections.abc import Iterable

import numpy as np

from analysis_lib.arrays import Floats, Indices, decreasing_order, ratio
from analysis_lib.data.tables.table import Table
from analysis_lib.describe.column_profiles import (
    CategoryProfile,
    NumberProfile,
    category_profile,
    number_profiles,
)
from analysis_lib.describe.profile_names import UNREMARKABLE, names_from_profiles
from analysis_lib.errors import listing
from analysis_lib.factorial.coding import column_strips

Profiles = dict[str, NumberProfile | CategoryProfile]


def table_profiles(table: Table, labels: Indices, columns: Iterable[str] | None = None) -> Profiles:
    """Describe clusters, labelled from 0, by some columns or by all."""
    names, questions = table.columns if columns is None else list(columns), set(table.categorical)
    numeric = [name for name in names if name not in questions]
    weighting = table.weights, table.weight_type
    numbers, found = table.numbers_of(numeric), Profiles()
    for strip in column_strips(numbers):
        profiles = number_profiles(numbers.T[strip], labels, *weighting)
        found.update(zip(numeric[strip], profiles, strict=True))
    for name in questions.intersection(names):
        codes, levels = table.answers_to(name)
        found[name] = category_profile(codes, len(levels), labels, *weighting)
    return {name: found[name] for name in names}


def names_from_columns(
    table: Table, labels: Indices, supplementary: Iterable[str] = ()
) -> list[str]:
    """Name clusters by the active columns that set them apart most."""
    active = sorted(set(table.columns) - set(supplementary))
    levels = dict(zip(table.categorical, table.levels, strict=True))
    return names_from_profiles(int(labels.max()) + 1, table_profiles(table, labels, active), levels)


def cluster_counts(table: Table, labels: Indices, columns: list[str]) -> Floats:
    """Add up the active rows of a table of counts, as (clusters, columns)."""
    is_active = table.weights > 0
    sums = [np.bincount(labels, table.values_of(name) * is_active) for name in columns]
    return np.array(sums, np.float64).T


def names_from_counts(
    table: Table, labels: Indices, supplementary: Iterable[str] = ()
) -> list[str]:
    """Name clusters of rows by the two columns that they favour most, by standardised residual."""
    columns = sorted(set(table.numeric) - set(supplementary))
    counts = cluster_counts(table, labels, columns)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    names = []
    for residuals in ratio(counts - expected, np.sqrt(expected), undefined=0):
        favoured = [columns[at] for at in decreasing_order(residuals)[:2] if residuals[at] > 2]
        names.append(f"More {listing(favoured, quote=False)}" if favoured else UNREMARKABLE)
    return names
