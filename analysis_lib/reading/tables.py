"""From a dataset's file to its table."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis_lib.arrays import Flags, Indices
from analysis_lib.data.codebook import Codebook, Variable
from analysis_lib.data.dataset import Dataset
from analysis_lib.data.files.margins import refuse_sums
from analysis_lib.data.files.numbers import is_number
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.data.files.ticks import ticks_of
from analysis_lib.data.tables.prepare import (
    Transform,
    apply_transforms,
    fit_transforms,
    formula,
    power_of,
    spelt_out,
)
from analysis_lib.data.tables.scales import centred, straight_lines
from analysis_lib.data.tables.table import Table
from analysis_lib.data.text import find_label
from analysis_lib.errors import InputError, listing
from analysis_lib.reading.attributes import read_weights, without_supplementary_rows
from analysis_lib.reading.codebook import as_answers, as_numbers, with_variables
from analysis_lib.reading.columns import (
    learnt,
    read_columns,
    strays,
    tick_variables,
    with_ticks_split,
)
from analysis_lib.settings.base import spelt
from analysis_lib.settings.dataset import Reading
from analysis_lib.settings.tables import Missing, TableSettings


def read_table(sheet: Sheet, settings: TableSettings) -> Dataset:
    """Read the active and the supplementary columns, and leave out the rows that cannot be used."""
    active, passive = _roles(sheet, settings)
    transforms = _transforms(sheet, settings, [*active, *passive])
    sheet, numbers = _typed(sheet, settings, active, passive, transforms)
    frame = read_columns(sheet, [*active, *passive], numbers)
    if _all_are_answers(settings):
        _refuse_measurements([frame[name] for name in active if name not in numbers])
    refuse_sums(frame, sheet.name)
    codebook = learnt(frame, sheet.codebook)
    frame, parts = with_ticks_split(frame, sheet, codebook, active), dict[str, Variable]()
    for name in filter(lambda name: codebook[name].separator, [*active, *passive]):
        parts |= (own := tick_variables(name, codebook[name]))
        passive += list(own) * (name in passive)
    building = [name for name in frame if name not in passive]
    used, left_out = unusable_rows(frame[building], settings.missing, sheet.name)
    weights = without_supplementary_rows(read_weights(sheet, settings, used), sheet, settings, used)
    frame = frame if used.all() else frame[used]
    centre = _to_centre(sheet, settings, [name for name in active if name in numbers])
    notes = [*straight_lines(frame[building], sheet.codebook, centre), *_notes(codebook, centre)]
    untransformed = {x: frame[x].to_numpy() for x in (*centre, *transforms) if x in numbers}
    fitted = fit_transforms(frame := centred(frame, centre), transforms, weights)
    frame = apply_transforms(frame, fitted)
    if not (settings.factorial or settings.distances):
        _refuse_all_but_numbers(frame[building])
    notes += [
        f"“{name}” stands for {formula(name, transform)}: its high values are the file’s low ones."
        for name, transform in fitted.items()
        if (power_of(transform) or 0) < 0
    ]
    declared = [
        x for x in frame if frame[x].dtype == "category" and sheet.codebook[x].is_categorical
    ]
    table = Table.from_frame(frame, weights, declared, settings.weight_type)
    in_order = [x for x in table.categorical if x in numbers or sheet.codebook[x].has_number_codes]
    prepared = {
        "numbers": [name for name in active if name in numbers],
        "categories": [name for name in active if name not in numbers],
        "centre": centre,
        "transform": fitted,
    }
    table, codebook = replace(table, in_order=tuple(in_order)), Codebook(codebook | parts)
    dataset = Dataset(table, len(sheet), left_out, notes, prepared)
    return set_apart(replace(dataset, codebook=codebook, untransformed=untransformed), passive)


def sources_of(dataset: Dataset) -> dict[str, Any]:
    """Return the file's columns that a table is made from, and what is done to them."""
    columns, prepared = set(dataset.data.columns), dataset.prepared
    centre = prepared["centre"] if columns & {*prepared["centre"]} else []

    def is_needed(name: str) -> bool:
        variable = dataset.codebook[name]
        parts = tick_variables(name, variable) if variable.separator else [name]
        return name in centre or not columns.isdisjoint(parts)

    read = {key: list(filter(is_needed, prepared[key])) for key in ("numbers", "categories")}
    transforms = {name: each for name, each in prepared["transform"].items() if name in columns}
    return read | {"centre": centre, "transform": transforms}


class NewRows(Reading):
    """The active columns of a typology, with their types and their fitted transforms."""

    missing: Missing
    numbers: list[str]
    categories: list[str]
    centre: list[str]
    transform: dict[str, Any]


def read_new_rows(
    sheet: Sheet, reading: NewRows, stored: Mapping[str, Variable]
) -> tuple[Dataset, dict[str, Flags]]:
    """Read rows as the study's were, and flag those with values that it never met."""
    names, codebook = [*reading.numbers, *reading.categories], Codebook(stored)
    if len(lacking := [name for name in names if not find_label(name, sheet.header)]) > 1:
        raise InputError(
            f"{sheet.name} lacks columns that the typology needs: {listing(lacking)}. "
            "Add them, with empty cells where the values are unknown."
        )
    frame = read_columns(sheet, names, reading.numbers)
    flags = strays(frame, codebook, sheet.name)
    frame = with_ticks_split(frame, sheet, codebook, names)
    used, left_out = unusable_rows(frame, reading.missing, sheet.name)
    frame = apply_transforms(centred(frame[used], reading.centre), reading.transform)
    coded = [name for name in frame if frame[name].dtype == "category"]
    table = Table.with_types(frame, frame.columns.difference(coded, sort=False), coded)
    return Dataset(table, len(sheet), left_out), {note: rows[used] for note, rows in flags.items()}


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


def _roles(sheet: Sheet, settings: TableSettings) -> tuple[list[str], list[str]]:
    """Return the active columns, and the supplementary ones."""
    passive = sheet.select(settings.supplementary, "supplementary")
    active = [x for x in sheet.select(spelt(settings.columns), "columns") if x not in passive]
    if settings.weights and (weights := sheet.find(settings.weights, "weights")) in active:
        raise InputError(f'"{weights}" holds the weights. Leave it out of the columns.', "columns")
    if not active:
        raise InputError("Every column is supplementary. Leave some active.", "supplementary")
    return active, passive


def _typed(
    sheet: Sheet,
    settings: TableSettings,
    active: list[str],
    passive: list[str],
    transforms: dict[str, Transform],
) -> tuple[Sheet, set[str]]:
    """Settle the columns' codes for no answer and their ticks, and tell which hold numbers."""
    names = [*active, *passive]
    sheet = with_variables(
        sheet, {x: sheet.codebook[x].with_missing(settings.no_answer(x)) for x in names}
    )
    merged = [name for name, x in transforms.items() if x.keys() & {"merge", "recode"}]
    cut = [name for name, x in transforms.items() if x.keys() & {"quantiles", "breaks"}]
    if settings.numeric == "all":
        kept = (
            []
            if settings.categorical == "all"
            else sheet.select(spelt(settings.categorical), "categorical")
        )
        sheet = as_numbers(sheet, [name for name in active if name not in kept])
    elif _all_are_answers(settings):
        sheet = as_answers(sheet, [x for x in active if sheet.codebook[x].type != "number"])
    sheet = as_answers(sheet, merged)
    numbers = {
        name
        for name in names
        if not sheet.codebook[name].separator
        and (name in cut or sheet.holds_numbers(name, "columns"))
    }
    ticks = {x: ticks_of(sheet, x) for x in names if x not in numbers and x not in merged}
    return with_variables(sheet, {name: x for name, x in ticks.items() if x}), numbers


def _to_centre(sheet: Sheet, settings: TableSettings, numbers: list[str]) -> list[str]:
    if settings.centre is False:
        return []
    wanted = numbers if settings.centre is True else sheet.select(spelt(settings.centre), "centre")
    if len(wanted) < 2 or not {*wanted} <= {*numbers}:
        others = [name for name in wanted if name not in numbers]
        raise InputError(
            "Centring takes two or more active columns of numbers"
            + f", and not {listing(others)}" * bool(others)
            + ". List a scale under numeric to have its answers read as numbers.",
            "centre",
        )
    return wanted


def _notes(codebook: Codebook, centre: list[str]) -> Iterator[str]:
    if centre:
        yield (
            f"The {len(centre)} columns from “{centre[0]}” to “{centre[-1]}” are centred: a value "
            "says how far an answer is above or below the same row’s mean over them."
        )
    for name, variable in codebook.items():
        if variable.separator:
            yield (
                f"“{name}” lists answers, separated by “{variable.separator}”. Each of the "
                f"{len(variable.answers)} counts as a yes/no column."
            )


def _refuse_measurements(columns: list[pd.Series]) -> None:
    """Refuse to take a number that differs in nearly every row for the answer to a question."""
    many = [x for x in columns if len(x.cat.categories) >= max(10, 0.8 * len(x))]
    if measured := [x.name for x in many if all(map(is_number, x.cat.categories[:10]))]:
        raise InputError(
            f"Every column is to be read as categories, as MCA needs, but there are measurements "
            f"in {listing(measured)}. Make these supplementary, cut them with a `transform`, or "
            "leave the method and `categorical` to their defaults.",
            "columns",
        )


def _refuse_all_but_numbers(active: pd.DataFrame) -> None:
    """Without axes, the default distance is on the columns as they are."""
    answers = [name for name, dtype in active.dtypes.items() if dtype == "category"]
    if faulty := answers or active.columns[active.isna().any()].tolist():
        raise InputError(
            "Without a factorial analysis, Euclidean distance needs a number in every cell, but "
            f"there are {'categories' if answers else 'missing values'} in {listing(faulty)}. "
            "Remove this key, or add distances: {gower: gower}"
            f"{'' if answers else ' or missing: {rows: drop}'}.",
            "factorial",
        )


def _all_are_answers(settings: TableSettings) -> bool:
    is_mca = settings.factorial and settings.factorial.method == "mca"
    return bool(is_mca or settings.categorical == "all")


def _transforms(sheet: Sheet, settings: TableSettings, analysed: list[str]) -> dict[str, Transform]:
    """Return the transforms, fitted or not, under the header's spelling of their columns."""
    given = settings.plain("transform")["transform"]
    transforms = {sheet.find(name, "transform"): spelt_out(name, given[name]) for name in given}
    if idle := [name for name in transforms if name not in analysed]:
        raise InputError(
            f'"{idle[0]}" is not analysed. Add it to `columns` or to `supplementary`.', "transform"
        )
    return transforms
