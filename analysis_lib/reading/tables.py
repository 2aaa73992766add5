"""From a dataset's file to its table."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.files.margins import refuse_sums
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.tables.prepare import (
    Transform,
    apply_transforms,
    fit_transforms,
    formula,
    power_of,
    spelt_out,
)
from analysis_lib.data.tables.table import Table
from analysis_lib.errors import InputError, listing
from analysis_lib.reading.attributes import read_weights, without_supplementary_rows
from analysis_lib.settings.base import spelt
from analysis_lib.settings.tables import Missing, RowsAndColumns, TableSettings


def read_table(sheet: Sheet, settings: TableSettings) -> Dataset:
    """Read the active and the supplementary columns, and leave out the rows that cannot be used."""
    frame, active = typed_columns(sheet, settings)
    refuse_sums(frame, sheet.name)
    used, left_out = unusable_rows(frame[active], settings.missing, sheet.name)
    weights = without_supplementary_rows(read_weights(sheet, settings, used), sheet, settings, used)
    frame, passive = frame if used.all() else frame[used], passive_columns(sheet, settings)
    transforms = {passive.get(name, name): x for name, x in _transforms(sheet, settings).items()}
    prepared = fit_transforms(frame, transforms, weights)
    frame = apply_transforms(frame, prepared)
    has_codes = settings.categorical or _all_are_answers(settings)
    declared = [name for name in frame if frame[name].dtype == "category" and has_codes]
    table = Table.from_frame(frame, weights, declared, settings.weight_type)
    notes = [
        f"“{name}” stands for {formula(name, transform)}: its high values are the file’s low ones."
        for name, transform in prepared.items()
        if (power_of(transform) or 0) < 0
    ]
    return set_apart(Dataset(table, len(sheet), left_out, notes, prepared), passive.values())


def set_apart(dataset: Dataset, supplementary: Collection[str]) -> Dataset:
    """Take the supplementary columns out of the data, so that they do not even sway ties."""
    if not supplementary:
        return dataset
    return replace(
        dataset, data=dataset.data.without(supplementary), with_supplementary=dataset.data
    )


def unusable_rows(
    active: pd.DataFrame, missing: Missing, file: str
) -> tuple[Flags, dict[str, Indices]]:
    """Return which rows are used, and the others by reason."""
    gaps = active.isna().to_numpy()
    reasons = {"no value in the active columns": gaps.all(axis=1)}
    if missing.rows == "drop":
        reasons["missing values"] = gaps.any(axis=1) & ~gaps.all(axis=1)
    used = ~np.logical_or.reduce(list(reasons.values()))
    if not used.any():
        raise InputError(f"No row of {file} can be used: {' or '.join(reasons)}.", "columns")
    return used, {reason: np.flatnonzero(rows) for reason, rows in reasons.items() if rows.any()}


def typed_columns(sheet: Sheet, settings: TableSettings) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns as numbers or as categories, not yet transformed, and the active names."""
    passive = passive_columns(sheet, settings)
    active = [
        name for name in sheet.select(spelt(settings.columns), "columns") if name not in passive
    ]
    if settings.weights and (weights := sheet.find(settings.weights, "weights")) in active:
        raise InputError(f'"{weights}" holds the weights. Leave it out of the columns.', "columns")
    if not active:
        raise InputError("Every column is supplementary. Leave some active.", "supplementary")
    declared = None if settings.categorical == "all" else settings.categorical
    coded = active if _all_are_answers(settings) else spelt(declared)
    coded, codes = sheet.select(coded, "categorical"), settings.missing.codes
    for name, transform in _transforms(sheet, settings).items():
        if name not in active and name not in passive:
            raise InputError(
                f'"{name}" is not analysed. Add it to `columns` or to `supplementary`.', "transform"
            )
        if transform.keys() & {"merge", "recode"}:
            coded.append(name)
        elif transform.keys() & {"quantiles", "breaks"} and name in coded:
            coded.remove(name)  # it holds numbers until it is cut
    columns = {
        passive.get(name, name): sheet.numbers(name, "columns", codes)
        if name not in coded and sheet.holds_numbers(name, "columns", codes)
        else sheet.categories(name, "columns", codes)
        for name in [*active, *passive]
    }
    if _all_are_answers(settings):
        _refuse_measurements(sheet, [columns[name] for name in active if name in coded], codes)
    return pd.DataFrame(columns, copy=False), active


def _refuse_measurements(sheet: Sheet, columns: list[pd.Series], codes: list[str]) -> None:
    """Refuse to take a number that differs in nearly every row for the answer to a question."""
    many = [str(x.name) for x in columns if len(x.cat.categories) >= max(10, 0.8 * len(x))]
    if measured := [name for name in many if sheet.holds_numbers(name, "columns", codes)]:
        raise InputError(
            f"Every column is to be read as categories, as MCA needs, but there are measurements "
            f"in {listing(measured)}. Make these supplementary, cut them with a `transform`, or "
            "leave the method and `categorical` to their defaults.",
            "columns",
        )


def _all_are_answers(settings: TableSettings) -> bool:
    is_mca = settings.factorial and settings.factorial.method == "mca"
    return bool(is_mca or settings.categorical == "all")


def passive_columns(sheet: Sheet, settings: RowsAndColumns) -> dict[str, str]:
    """Supplementary columns keep the config's spelling, by which later stages know them."""
    return {sheet.find(name, "supplementary"): name for name in settings.supplementary}


def _transforms(sheet: Sheet, settings: TableSettings) -> dict[str, Transform]:
    """Return the transforms, fitted or not, under the header's spelling of their columns."""
    given = settings.plain("transform")["transform"]
    return {sheet.find(name, "transform"): spelt_out(name, given[name]) for name in given}
