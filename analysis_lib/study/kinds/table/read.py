"""From a dataset's file to its table."""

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
from analysis_lib.study.jobs import Settings
from analysis_lib.study.stages.read import open_sheet, read_weights, without_supplementary_rows


def read_rows(settings: Settings) -> Sheet:
    """Return the table that has one row per case."""
    return open_sheet(settings)


def read_sample(sheet: Sheet, settings: Settings) -> Dataset:
    """Read the active and the supplementary columns, and leave out the rows that cannot be used."""
    frame, active = typed_columns(sheet, settings)
    refuse_sums(frame, sheet.name)
    used, left_out = unusable_rows(frame[active], settings, sheet.name)
    weights = without_supplementary_rows(read_weights(sheet, settings, used), sheet, settings, used)
    frame, passive = frame if used.all() else frame[used], _passive(sheet, settings)
    transforms = {passive.get(name, name): x for name, x in _transforms(sheet, settings).items()}
    prepared = fit_transforms(frame, transforms, weights)
    frame = apply_transforms(frame, prepared)
    declared = [
        name for name in frame if frame[name].dtype == "category" and settings["categorical"]
    ]
    table = Table.from_frame(frame, weights, declared, settings["weight_type"])
    _ = table.cases  # pooled once here, and stored with the table
    notes = [
        f"“{name}” stands for {formula(name, transform)}: its high values are the file’s low ones."
        for name, transform in prepared.items()
        if (power_of(transform) or 0) < 0
    ]
    return Dataset(table, len(sheet), left_out, notes, prepared)


def unusable_rows(
    active: pd.DataFrame, settings: Settings, file: str
) -> tuple[Flags, dict[str, Indices]]:
    """Return which rows are used, and the others by reason."""
    gaps = active.isna().to_numpy()
    reasons = {"no value in the active columns": gaps.all(axis=1)}
    if settings["missing"]["rows"] == "drop":
        reasons["missing values"] = gaps.any(axis=1) & ~gaps.all(axis=1)
    used = ~np.logical_or.reduce(list(reasons.values()))
    if not used.any():
        raise InputError(f"No row of {file} can be used: {' or '.join(reasons)}.", "columns")
    return used, {reason: np.flatnonzero(rows) for reason, rows in reasons.items() if rows.any()}


def typed_columns(sheet: Sheet, settings: Settings) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns as numbers or as categories, not yet transformed, and the active names."""
    passive = _passive(sheet, settings)
    active = [name for name in sheet.select(settings["columns"], "columns") if name not in passive]
    if settings["weights"] and (weights := sheet.find(settings["weights"], "weights")) in active:
        raise InputError(f'"{weights}" holds the weights. Leave it out of the columns.', "columns")
    if not active:
        raise InputError("Every column is supplementary. Leave some active.", "supplementary")
    coded = active if settings["categorical"] == "all" else settings["categorical"] or []
    coded, codes = sheet.select(coded, "categorical"), settings["missing"]["codes"]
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
    if settings["categorical"] == "all":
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


def _passive(sheet: Sheet, settings: Settings) -> dict[str, str]:
    """Supplementary columns keep the config's spelling, by which later stages know them."""
    return {sheet.find(name, "supplementary"): name for name in settings["supplementary"]}


def _transforms(sheet: Sheet, settings: Settings) -> dict[str, Transform]:
    """Return the transforms, fitted or not, under the header's spelling of their columns."""
    given = settings.get("transform") or {}
    return {sheet.find(name, "transform"): spelt_out(name, given[name]) for name in given}


def stand_in(settings: Settings) -> None:
    """A table's options cannot be checked without its file."""
